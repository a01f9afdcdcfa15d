"""Writing the calls of an outline as a tree or a graph. Names stay text, whatever they hold."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

from xreftui.model.calls import CallTree
from xreftui.model.question import Relation
from xreftui.model.reference import POSSIBLE, Reference, Symbol
from xreftui.outline.groups import NO_FUNCTION
from xreftui.outline.outline import Outline
from xreftui.runtime.pace import paced
from xreftui.runtime.printable import printable, printable_path


class _Calls(NamedTuple):
    tree: CallTree
    rows: dict[int, list[Reference]]  # for the nodes that the filter keeps, and those above them


class _Edge(NamedTuple):
    caller: int
    callee: int
    is_possible: bool
    via: str | None


def write_tree(outline: Outline, root: Path | None, out: TextIO) -> None:
    for tree, rows in _hierarchies(outline):
        children: dict[int, list[int]] = defaultdict(list)
        for node in sorted(rows):
            children[tree.nodes[node].parent].append(node)
        shared = _shared_names(tree.nodes[node].symbol for node in rows) if tree.relation is Relation.CALLEES else set()
        pending = [(node, "", "") for node in reversed(children[-1])]
        while pending:
            node, branch, indent = pending.pop()
            out.write(f"{branch}{printable(tree.nodes[node].symbol.name)}{_remarks(tree, node, rows[node], shared)}\n")
            for at, child in enumerate(reversed(children[node])):
                pending.append((child, indent + ("├─ " if at else "└─ "), indent + ("│  " if at else "   ")))


def _remarks(tree: CallTree, node: int, rows: list[Reference], shared: set[str]) -> str:
    """Where its calls are, and what sets it apart."""
    one = tree.nodes[node]
    if rows and one.parent >= 0:
        lines = ",".join(map(str, dict.fromkeys(row.best_line for row in rows)))
        place = f"{rows[0].best_path or ''}:{lines}"
    else:
        place = f"{one.symbol.path}:{one.symbol.line}" if one.symbol.is_defined and not one.symbol.is_file else ""
    said = [row.detail.edit for row in rows[:1] if row.detail.edit] + [POSSIBLE] * (not one.certain)
    said += [one.via if " " in one.via or one.via == "named" else f"via {one.via}"] if one.via else []
    said += [f"at {one.symbol.path}:{one.symbol.line}"] * (
        one.symbol.name in shared and bool(one.depth and one.symbol.line)
    )
    said += (
        ["recursion"] if tree.is_recursion(node) and one.repeats is not None else ["repeat"] * (one.repeats is not None)
    )
    return f"  {printable_path(place)}" * bool(place) + f"  ({printable(', '.join(said))})" * bool(said)


def _shared_names(symbols: Iterable[Symbol]) -> set[str]:
    return {name for name, count in Counter(symbol.name for symbol in set(symbols)).items() if count > 1}


def write_dot(outline: Outline, root: Path | None, out: TextIO) -> None:
    def quoted(text: str) -> str:
        return '"' + re.sub(r'[\\"]', r"\\\g<0>", re.sub(r"&(?=#?\w+;)", "&amp;", printable(text))) + '"'

    labels, edges = _graph(outline)
    out.write("digraph calls {\n  rankdir=LR;\n  node [shape=box];\n")
    out.writelines(f"  n{node} [label={quoted(label)}];\n" for node, label in enumerate(labels))
    for caller, callee, is_possible, via in edges:
        looks = ", ".join(["style=dashed"] * is_possible + ([f"label={quoted(via)}"] if via else []))
        out.write(f"  n{caller} -> n{callee}{f' [{looks}]' * bool(looks)};\n")
    out.write("}\n")


def write_mermaid(outline: Outline, root: Path | None, out: TextIO) -> None:
    def quoted(text: str) -> str:
        is_emphasis = re.search(r"(?<![^\W_])_.*_(?![^\W_])", text)  # Markdown is read in labels
        return '"' + re.sub(r"[^\w :./,]" + "|_" * bool(is_emphasis), lambda m: f"#{ord(m[0])};", printable(text)) + '"'

    labels, edges = _graph(outline)
    out.write("flowchart LR\n")
    out.writelines(f"  n{node}[{quoted(label)}]\n" for node, label in enumerate(labels))
    for caller, callee, is_possible, via in edges:
        out.write(f"  n{caller} {'-.->' if is_possible else '-->'}{f'|{quoted(via)}|' if via else ''} n{callee}\n")


def _graph(outline: Outline) -> tuple[list[str], list[_Edge]]:
    """A function is one node, however often it is met. Namesakes are labelled with their places."""
    numbers: dict[Symbol, int] = {}
    edges: dict[tuple[int, int], _Edge] = {}
    for tree, rows in _hierarchies(outline):
        for one in (tree.nodes[node] for node in sorted(rows)):
            own = numbers.setdefault(one.symbol, len(numbers))
            if one.parent >= 0:
                above = numbers[tree.nodes[one.parent].symbol]
                ends = (own, above) if tree.relation.points_at_root else (above, own)
                edges.setdefault(ends, _Edge(*ends, not one.certain, one.via))
    shared = _shared_names(numbers)
    labels = [
        f"{name} {path}{f':{line}' * bool(line)}" if name in shared and path else name
        for name, path, line, _ in numbers
    ]
    return labels, list(edges.values())


def _hierarchies(outline: Outline) -> Iterator[_Calls]:
    """Rows that belong to no hierarchy make one of a single level: each function under what it refers to."""
    store, refs = outline.store, outline.in_listing_order()
    found: dict[int, _Calls] = {}
    nodes: dict[tuple[int, int, Symbol], int] = {}
    for ref, row in paced(zip(refs.tolist(), store.references(refs), strict=True)):
        listing, detail = store.listing_of(store.file_of(ref)), row.detail
        if listing.id not in found:
            found[listing.id] = _Calls(listing.calls or CallTree(Relation.CALLERS), {})
        tree, rows = found[listing.id]
        node = -1 if detail.node is None else detail.node
        if not listing.calls:
            meant = Symbol(detail.symbol or ", ".join(listing.symbols) or listing.name)
            for symbol in (meant, Symbol(row.qualified_function or NO_FUNCTION, row.best_path or "")):
                if (key := (listing.id, node, symbol)) not in nodes:
                    nodes[key] = tree.add(
                        node, symbol, node < 0 or detail.certainty != POSSIBLE, detail.via if node >= 0 else None
                    )
                node = nodes[key]
        for above in tree.upwards(node):
            if above in rows:
                break
            rows[above] = []
        rows.get(node, []).append(row)
    return iter(found.values())
