"""What a node of the tree is called, with what the filter matched picked out."""

from xreftui.browse.step import Step
from xreftui.model.calls import CallTree
from xreftui.model.reference import Symbol
from xreftui.outline.groups import NO_FUNCTION, NO_PATH, Grouping
from xreftui.outline.tree import Level, Node
from xreftui.query.language import Test
from xreftui.ui.theme import Palette
from xreftui.ui.widgets.highlights import literal_spans, name_spans
from xreftui.ui.widgets.lines import Line, Span, cut, cut_front, cut_middle, plain, spanned, width_of


def node_label(step: Step, node: Node, palette: Palette, room: int, parent: Node | None = None) -> Line:
    """What the row of its `parent` says is left out."""
    groups = step.outline.groups
    if node.level is Level.ROOT:
        return cut(plain("All", palette.strong), room)
    if node.level is Level.LISTING:
        return cut(plain(groups.snapshot.listings[node.id].name, palette.heading), room)
    if groups.calls and node.id < 0:
        label = groups.call_order.bundles[node.id]
        label = label if len(label) < room else label.removeprefix("via ")
        return cut_front(plain(label, palette.syntax["keyword"]) + plain("?", palette.warning), room)
    if node.level is Level.LEAF or groups.calls:
        return leaf_label(step, node.id, palette, room, qualified=not (parent and parent.level is Level.CLASS))
    if node.level is Level.CLASS:
        name, style = step.outline.store.functions.name(node.id), palette.syntax["keyword"]
        name = name.removesuffix(step.outline.store.functions.word(node.id)).rstrip(":.")
        return cut_front(plain(name, style), room)
    path = groups.folders.paths[node.id] if node.level is Level.FOLDER else groups.branch_label(node.id)
    outer = groups.folders.paths[parent.id] if parent and parent.level is Level.FOLDER else ""
    return cut_front(path_label(step, path.removeprefix(outer), palette), room)


def name_width(step: Step, node: Node) -> int:
    """Of the part of a function's label that must not be cut, with its signs."""
    groups = step.outline.groups
    if node.level is Level.ROOT:
        return 0
    if not groups.calls:
        return len(step.outline.store.functions.word(node.id)) if node.level is Level.LEAF else 0
    if node.id < 0:
        return len(groups.call_order.bundles[node.id].removeprefix("via ")) + 1
    call = groups.calls.nodes[node.id]
    return len(call.symbol.name) - _bare_start(call.symbol) + (not call.certain) + 2 * (call.repeats is not None)


def _bare_start(symbol: Symbol) -> int:
    """Where its own name begins, after its class or its folder."""
    name = symbol.name[:500]
    if symbol.name == symbol.path:
        return name.rfind("/") + 1
    return max(name.rfind(":", 0, -1), name.rfind(".", 0, -1)) + 1 if "(" not in name and symbol.path else 0


def leaf_label(step: Step, leaf: int, palette: Palette, room: int, qualified: bool = True) -> Line:
    groups, query = step.outline.groups, step.view.criteria.query
    name = groups.leaf_label(leaf)[:500]
    if groups.calls:
        return _call_label(step, groups.calls, leaf, palette, room)
    if groups.grouping in (Grouping.TEXT, Grouping.RULE, Grouping.TRACE):
        matched = [(*span, palette.match) for span in literal_spans(name, query.wanted(Test.TEXT))]
        return cut(spanned(name, palette.text, matched), room)
    if groups.grouping is not Grouping.FUNCTION:
        return cut_front(path_label(step, name, palette), room)
    if name == NO_FUNCTION:
        return cut(plain(NO_FUNCTION, palette.syntax["comment"]), room)
    functions = step.outline.store.functions
    split = max(len(name) - len(functions.word(leaf)), 0)
    matched = [(*span, palette.match) for span in name_spans(name, split, query, step.outline.selection.near)]
    overload = plain(f":{functions.line[leaf]}", palette.muted) if functions.overloaded[leaf] else []
    style = palette.syntax["comment"] if functions.is_holder[leaf] else palette.text
    bare = spanned(name[split:], style, [(low - split, high - split, look) for low, high, look in matched])
    head = max((high - split for _, high, _ in matched if high <= len(name) - room // 2), default=0)
    bare = cut_middle(bare, room - width_of(overload), head) + overload
    return _qualified(spanned(name[:split], palette.muted, matched), bare, room) if qualified else bare


def _qualified(qualifier: Line, name: Line, room: int) -> Line:
    """The class or the folder gives way, and a stump of it would only be noise."""
    left = room - width_of(name)
    return cut_front(qualifier, left if left >= min(width_of(qualifier), 7) else 0) + name


def _call_label(step: Step, calls: CallTree, node: int, palette: Palette, room: int) -> Line:
    one = calls.nodes[node]
    name = one.symbol.name[:500]
    split = _bare_start(one.symbol)
    spans: list[Span] = [(0, split, palette.muted)]
    spans += [(*span, palette.match) for span in name_spans(name, split, step.view.criteria.query, False)]
    style = palette.text if one.symbol.path and one.repeats is None else palette.muted
    bare = spanned(name[split:], style, [(low - split, high - split, look) for low, high, look in spans])
    signs = [] if one.certain else plain("?", palette.warning)
    signs += [] if one.repeats is None else plain(" ↺" if calls.is_recursion(node) else " ↑", palette.primary)
    bare = cut_middle(bare, room - width_of(signs)) + signs
    label = _qualified(spanned(name[:split], style, spans), bare, room)
    order, place = step.outline.groups.call_order, one.symbol.path + f":{one.symbol.line}" * one.symbol.is_defined
    is_bundled = order.parents[node] < -1
    via = plain(f" via {one.via}", palette.muted) if one.via and not is_bundled else []
    if is_bundled and not one.via:  # they differ only in where they are
        return cut_front(plain(place, palette.text) + signs, room)
    if node in order.namesakes and one.symbol.path:
        where = cut_front(plain(place, palette.muted), max(room - width_of(label) - 1, room // 3))
        if width_of(label + where) >= room:
            label = cut_middle(bare, room - width_of(where) - 1)
        return label + plain(" ", palette.text) + where
    return label + via if width_of(label + via) <= room else label


def path_label(step: Step, path: str, palette: Palette) -> Line:
    if path == NO_PATH:
        return plain(path, palette.syntax["comment"])
    path = path[-500:]
    spans: list[Span] = [(0, max(path.rfind("/", 0, -1), path.rfind("\\")) + 1, palette.muted)]
    spans += [(*span, palette.match) for span in literal_spans(path, step.view.criteria.query.wanted(Test.PATH))]
    return spanned(path, palette.primary, spans)
