"""Grows a tree of callers or callees from the hits of one level after another."""

from collections.abc import Callable, Iterable

from xreftui.model.calls import CallTree
from xreftui.model.question import Hit, Relation
from xreftui.model.reference import CERTAIN, Symbol


def add_level(tree: CallTree, node: int, hits: Iterable[Hit], leaves_out: Callable[[str], bool] | None) -> list[Hit]:
    """Give a node its children, and return their rows. Certain callers come first; callees keep the body's order."""
    roots = tree.roots if not tree.nodes[node].depth else set()
    groups: dict[Symbol, list[Hit]] = {}
    for hit in hits:
        if hit.leads_to and not (leaves_out and hit.leads_to.path and leaves_out(hit.leads_to.path)):
            # Which overload a call means is no matter where all of them are asked about.
            is_asked = tree.relation is Relation.CALLERS and hit.overloads and roots.issuperset(hit.overloads)
            row = hit._replace(detail=hit.detail._replace(certainty=CERTAIN)) if is_asked else hit
            groups.setdefault(hit.leads_to, []).append(row)
    order = list(groups)
    if tree.relation.points_at_root:
        order.sort(key=lambda symbol: not _is_certain(groups[symbol]))
    return [row for symbol in order for row in add_node(tree, node, symbol, groups[symbol])]


def add_node(
    tree: CallTree, parent: int, symbol: Symbol, hits: list[Hit], *, is_end: bool = False, stage: int = 0
) -> list[Hit]:
    via = hits[0].detail.via if all(hit.detail.via for hit in hits) else None
    node = tree.add(parent, symbol, _is_certain(hits), via, is_end=is_end, stage=stage)
    return [hit._replace(detail=hit.detail._replace(node=node, depth=tree.nodes[node].depth)) for hit in hits]


def _is_certain(hits: list[Hit]) -> bool:
    return any(hit.detail.certainty == CERTAIN for hit in hits)
