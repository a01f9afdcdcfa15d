"""What a node of the tree is called, with what the filter matched picked out."""

from xreftui.browse.step import Step
from xreftui.model.calls import CallTree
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
    left = (room - width_of(bare)) * qualified  # the class gives way, and a stump of it would only be noise
    return cut_front(spanned(name[:split], palette.muted, matched), left if left >= min(split, 7) else 0) + bare


def _call_label(step: Step, calls: CallTree, node: int, palette: Palette, room: int) -> Line:
    one = calls.nodes[node]
    name = one.symbol.name[:500]
    split = max(name.rfind(":", 0, -1), name.rfind(".", 0, -1)) + 1 if "(" not in name and one.symbol.is_defined else 0
    spans: list[Span] = [(0, split, palette.muted)]
    spans += [(*span, palette.match) for span in name_spans(name, split, step.view.criteria.query, False)]
    label = spanned(name, palette.text if one.symbol.is_defined and one.repeats is None else palette.muted, spans)
    signs = [] if one.certain else plain("?", palette.warning)
    signs += [] if one.repeats is None else plain(" ↺" if calls.is_recursion(node) else " ↑", palette.primary)
    label = (cut_front if split else cut_middle)(label, room - width_of(signs)) + signs
    order, place = step.outline.groups.call_order, one.symbol.path + f":{one.symbol.line}" * one.symbol.is_defined
    is_bundled = order.parents[node] < -1
    via = plain(f" via {one.via}", palette.muted) if one.via and not is_bundled else []
    if is_bundled and not one.via:  # they differ only in where they are
        return cut_front(plain(place, palette.text) + signs, room)
    if node in order.namesakes and one.symbol.path:
        where = cut_front(plain(place, palette.muted), max(room - width_of(label) - 1, room // 3))
        return cut_middle(label, room - width_of(where) - 1) + plain(" ", palette.text) + where
    return label + via if width_of(label + via) <= room else label


def path_label(step: Step, path: str, palette: Palette) -> Line:
    if path == NO_PATH:
        return plain(path, palette.syntax["comment"])
    path = path[-500:]
    spans: list[Span] = [(0, max(path.rfind("/", 0, -1), path.rfind("\\")) + 1, palette.muted)]
    spans += [(*span, palette.match) for span in literal_spans(path, step.view.criteria.query.wanted(Test.PATH))]
    return spanned(path, palette.primary, spans)
