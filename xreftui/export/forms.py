"""Writing an outline as text. In every form but JSON, which escapes them, controls are made visible."""

import csv
import json
import os
import re
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice, repeat
from pathlib import Path
from typing import TextIO

from xreftui.checkout.lines import quoted
from xreftui.export.brief import write_brief, write_source
from xreftui.export.graphs import write_dot, write_mermaid, write_tree
from xreftui.export.sarif import write_sarif
from xreftui.model.errors import XreftuiError
from xreftui.model.reference import POSSIBLE, Change, Mark, Reference, Status
from xreftui.outline.groups import NO_FUNCTION, NO_PATH
from xreftui.outline.outline import Outline
from xreftui.query.evaluation import twins
from xreftui.runtime.pace import Pace, paced
from xreftui.runtime.printable import printable, printable_path

FIELDS = (
    *("listing", "path", "line", "text", "function", "qualified_function", "occurrences", "kind"),
    *("status", "current_path", "current_line", "mark", "note", "change", "marked_by", "marked_at"),
    *("function_lines", "answered_by", "column", "symbol", "symbol_path", "symbol_line", "certainty", "via"),
    *("access", "depth", "message", "rule", "severity", "source", "because", "edit"),
)
_LOT = 512  # references whose source lines a worker reads in one job
_Value = str | int | tuple[int, int] | None
UNSURE = (Status.CHANGED, Status.AMBIGUOUS, Status.GONE)
# Vim's default 'errorformat' tries `"file" line: message` first, anywhere in the row.
_VIM_DECOY = re.compile(r"(?<=\d:) ")


def write(form: str, outline: Outline, root: Path | None, out: TextIO, left_out: Sequence[str] = ()) -> None:
    """`outline` must be grouped by function for the form "functions". The form "brief" ends with `left_out`."""
    if form == "brief":
        write_brief(_as_listed(outline), left_out, out)
    else:
        _WRITERS[form](outline, root, out)


def reachable_path(reference: Reference, root: Path | None) -> str | None:
    """A path that opens the reference's file from the current directory, as far as that is known."""
    if root is None or reference.current_path is None:
        return reference.best_path
    whole = os.path.join(root, reference.current_path)
    try:
        here = os.path.join(os.getcwd(), "")
    except OSError:
        return whole
    if whole.startswith(here):
        return whole.removeprefix(here)
    return os.path.relpath(whole, here) if here.startswith(os.path.join(root, "")) else whole


def values_of(reference: Reference, source: str | None) -> tuple[_Value, ...]:
    detail = reference.detail
    signatures = [
        signed for each in reference.verdicts if (signed := each.marked if each.mark else each.note and each.noted)
    ]
    return (
        *reference[:2],
        reference.line or None,
        *reference[3:7],
        reference.kind.label,
        reference.status.label,
        reference.current_path if reference.current_line else None,
        reference.current_line,
        reference.mark.label,
        reference.note,
        reference.change.label,
        ", ".join(dict.fromkeys(by for by, _ in signatures)) or None,
        max((at for _, at in signatures), default=None),
        reference.function_lines,
        detail.answered_by,
        reference.column,
        *(detail.symbol, detail.symbol_path, detail.symbol_line, detail.certainty, detail.via),
        *(detail.access, detail.depth),
        reference.text if detail.is_message else detail.trace,
        *(detail.rule, detail.severity, source, detail.because, detail.edit),
    )


def _as_listed(outline: Outline) -> Iterator[Reference]:
    return _distinct(paced(outline.store.references(outline.in_listing_order())))


def _distinct(references: Iterable[Reference]) -> Iterator[Reference]:
    """A call that leads to several definitions of one name has a row for each in a tree, and here needs one."""
    seen = set()
    for reference in references:
        if reference.detail.node is None:
            yield reference
        elif (key := (*reference[:3], reference.column, reference.detail._replace(node=None))) not in seen:
            seen.add(key)
            yield reference


def _with_sources(outline: Outline, root: Path | None) -> Iterator[tuple[Reference, str | None]]:
    """Each reference as listed, with its line in the checkout today."""
    references, asked = _as_listed(outline), deque[list[Reference]]()
    if root is None:
        yield from zip(references, repeat(None))
        return
    from xreftui.runtime.workers import imap

    def jobs() -> Iterator[tuple[Path, list[tuple[str | None, int | None]]]]:
        while lot := list(islice(references, _LOT)):
            asked.append(lot)
            yield root, [(reference.current_path, reference.current_line) for reference in lot]

    for sources in imap(quoted, jobs(), threading.Event(), on_crash=quoted):
        yield from paced(zip(asked.popleft(), sources, strict=True))


def _json(outline: Outline, root: Path | None, out: TextIO) -> None:
    for reference, source in _with_sources(outline, root):
        out.write(json.dumps(dict(zip(FIELDS, values_of(reference, source), strict=True))) + "\n")


def _sarif(outline: Outline, root: Path | None, out: TextIO) -> None:
    _check_paths(outline, "SARIF")
    write_sarif(_with_sources(outline, root), root, out)


def _functions(outline: Outline, root: Path | None, out: TextIO) -> None:
    store, pace, snapshot = outline.store, Pace(), outline.groups.snapshot
    same = {function: ids for ids in (twins(snapshot) if len(snapshot.listings) > 1 else ()) for function in ids}
    ranked = outline.by_merit.tolist()
    unwritten = set(ranked)
    for function in ranked:
        if function in unwritten and (name := store.functions.bare_name(function)):
            file = int(store.functions.file[function])
            path = store.paths[file] or store.best_path(file) or ""
            ids = unwritten.intersection(same.get(function, ()) if path else ()) or {
                function
            }  # one row for all listings
            unwritten -= ids
            out.write(f"{sum(map(outline.leaf_count, ids))}\t{printable_path(path)}\t{printable(name)}\n")
        pace.breathe()


def _check_paths(outline: Outline, form: str) -> None:
    """A frame that has only a name has no line either, and may stand as it is."""
    store = outline.store
    for file in range(len(store.paths)):
        if (
            store.best_path(file) is None
            and (outline.kept[refs := store.refs_of_file(file)] & (store.line[refs] > 0)).any()
        ):
            name = store.listing_of(file).name
            raise XreftuiError(f"{name} names no file, and {form} needs one; give it with --file")


def _quickfix(outline: Outline, root: Path | None, out: TextIO) -> None:
    _check_paths(outline, "a quickfix list")
    for reference in _as_listed(outline):
        text = printable(reference.text, "\t")
        if '"' in text:
            text = _VIM_DECOY.sub("\t", text)
        doubt = f"[{reference.status.label}] " if reference.status in UNSURE else ""
        path = printable_path(reachable_path(reference, root) or "")
        out.write(f"{path}:{reference.best_line}:{_byte_column(reference)}:{doubt}{text}\n")


def _byte_column(reference: Reference) -> int:
    """Vim counts a column in bytes, as `rg --vimgrep` does. It is 1 where none is known, or the line has changed."""
    if not reference.column or reference.status in UNSURE:
        return 1
    before = reference.code[: reference.column - 1]
    return reference.column + len(before.encode("utf-8", "replace")) - len(before)


def _csv(outline: Outline, root: Path | None, out: TextIO) -> None:
    def cell(value: _Value) -> _Value:
        if isinstance(value, tuple):
            return json.dumps(value)  # a spreadsheet would take `3-12` for a date
        if not isinstance(value, str):
            return value
        text = printable(value, "\t")
        return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text  # a spreadsheet would run it

    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(FIELDS)
    writer.writerows(map(cell, values_of(*each)) for each in _with_sources(outline, root))


def _markdown(outline: Outline, root: Path | None, out: TextIO) -> None:
    references = _distinct(paced(outline.store.references(outline.refs(0, len(outline.leaves)))))
    for listing, of_listing in groupby(references, lambda reference: reference.listing):
        out.write(f"# {_code(listing)}\n\n")
        for path, of_file in groupby(of_listing, lambda reference: reference.best_path):
            out.write(f"## {_code(path) if path else NO_PATH}\n\n")
            for function, of_function in groupby(of_file, lambda reference: reference.qualified_function):
                out.write(f"### {_code(function) if function else NO_FUNCTION}\n\n")
                out.writelines(_checklist(list(of_function)))
                out.write("\n")


def _checklist(references: list[Reference]) -> Iterator[str]:
    """One function's rows. A note that several of them share is written once."""
    if len(references) > 1 and (note := references[0].note) and all(each.note == note for each in references):
        yield f"{_prose(note)}\n\n"
        yield from map(_checklist_item, references)
        return
    first: dict[str, Reference] = {}
    for reference in references:
        yield _checklist_item(reference)
        if reference.note:
            earlier = first.setdefault(reference.note, reference)
            yield f"  - {_prose(reference.note) if earlier is reference else f'as at line {earlier.best_line}'}\n"


def _checklist_item(reference: Reference) -> str:
    tick = "x" if reference.mark is Mark.DONE or reference.change is Change.FIXED else " "
    states = [state for state in (reference.mark, reference.status, reference.change) if state]
    labels = "".join(f" **{state.label}**" for state in states if state.label not in ("done", "exact", "remaining"))
    labels += f" **{POSSIBLE}**" * (reference.detail.certainty == POSSIBLE)
    return f"- [{tick}] {reference.best_line}: {_code(reference.text.strip())}{labels}\n"


def _code(text: str) -> str:
    text = printable(text) or " "
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def _prose(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&#!|~$@]|^[-+=]|(?<=\d)[.)](?= |$)", r"\\\g<0>", printable(text).strip())


_WRITERS: dict[str, Callable[[Outline, Path | None, TextIO], None]] = {
    "json": _json,
    "functions": _functions,
    "quickfix": _quickfix,
    "csv": _csv,
    "markdown": _markdown,
    "tree": write_tree,
    "dot": write_dot,
    "mermaid": write_mermaid,
    "sarif": _sarif,
    "source": lambda outline, root, out: write_source(_as_listed(outline), root, out),
}
