"""What a node of the tree is called, with what the filter matched picked out."""

from xreftui.outline.groups import NO_FUNCTION, NO_PATH, Grouping
from xreftui.outline.tree import Level, Node
from xreftui.query.language import Test
from xreftui.ui.highlights import literal_spans, name_spans
from xreftui.ui.lines import Line, Span, plain, spanned
from xreftui.ui.palette import Palette
from xreftui.ui.step import Step


def node_label(step: Step, node: Node, palette: Palette) -> tuple[Line, bool]:
    """The label, and whether it is a path, whose end matters most."""
    groups = step.outline.groups
    if node.level is Level.ROOT:
        return plain(step.title, palette.strong), False
    if node.level is Level.LISTING:
        return plain(groups.snapshot.listings[node.id].name, palette.heading), False
    if node.level is Level.BRANCH:
        return path_label(step, groups.branch_label(node.id), palette), True
    return leaf_label(step, node.id, palette), groups.grouping in (Grouping.FILE, Grouping.DIRECTORY)


def leaf_label(step: Step, leaf: int, palette: Palette) -> Line:
    groups, query = step.outline.groups, step.view.criteria.query
    name = groups.leaf_label(leaf)[:500]
    if groups.grouping is Grouping.TEXT:
        return spanned(
            name, palette.text, [(*span, palette.match) for span in literal_spans(name, query.wanted(Test.TEXT))]
        )
    if groups.grouping is not Grouping.FUNCTION:
        return path_label(step, name, palette)
    if not groups.snapshot.named[leaf]:
        return plain(NO_FUNCTION, palette.syntax["comment"])
    functions = step.outline.index.functions
    qualifier = len(name) - len(functions.bare_name(leaf) or "") if functions.qualifier[leaf] else 0
    spans: list[Span] = [(0, qualifier, palette.muted)]
    spans += [(*span, palette.match) for span in name_spans(name, qualifier, query, step.outline.selection.near)]
    overload = plain(f":{functions.line[leaf]}", palette.muted) if functions.overloaded[leaf] else []
    return spanned(name, palette.text, spans) + overload


def path_label(step: Step, path: str, palette: Palette) -> Line:
    if path == NO_PATH:
        return plain(path, palette.syntax["comment"])
    path = path[-500:]
    spans: list[Span] = [(0, max(path.rfind("/", 0, -1), path.rfind("\\")) + 1, palette.muted)]
    spans += [(*span, palette.match) for span in literal_spans(path, step.view.criteria.query.wanted(Test.PATH))]
    return spanned(path, palette.primary, spans)
