"""The rows of a hierarchy of calls. Each function is a leaf, which holds the calls that lead to it, and has children.

A function whose own calls the filter drops stays as a branch, for as long as any below it are kept.
"""

from xreftui.model.question import Relation
from xreftui.outline.outline import Outline
from xreftui.outline.tree import Folds, Level, Node

FEW = 20  # a bundle of which a filter keeps no more is open


class CallRows:
    shows_listings = False

    def __init__(self, outline: Outline, folds: Folds) -> None:
        self._outline, self._order, self.folds = outline, outline.groups.call_order, folds
        self._positions = {node: position for position, node in enumerate(outline.leaves.tolist())}
        self._below: dict[int, range] = {}  # the positions under each node that has any
        for node, position in self._positions.items():
            for above in self._order.upwards(self._order.parents[node]):
                self._below[above] = range(self._below[above].start if above in self._below else position, position + 1)
        self._rows: dict[int, int] = {}
        for node in self._order.preorder:
            parent, is_kept = self._order.parents[node], node in self._positions or node in self._below
            if is_kept and (parent == -1 or (parent in self._rows and not self._is_folded(parent))):
                self._rows[node] = len(self._rows) + 1
        self._nodes = list(self._rows)

    def __len__(self) -> int:
        return len(self._nodes) + 1 if self._nodes else 0

    def node(self, row: int) -> Node:
        if row == 0:
            return Node(Level.ROOT, 0, 0, len(self._positions), 0)
        node, calls = self._nodes[row - 1], self._order.calls
        depth = len(list(self._order.upwards(node))) - 1
        unfetched = node >= 0 and node not in calls.opened and calls.can_have_children(node)
        folded = self._is_folded(node) if node in self._below else unfetched or None
        position = self._positions.get(node)
        level, span = (
            (Level.BRANCH, self._below[node]) if position is None else (Level.LEAF, range(position, position + 1))
        )
        return Node(level, node, span.start, span.stop, depth, folded, unfetched)

    def rows_over(self, position: int) -> list[int]:
        return [0, *reversed([self._rows[node] for node in self._upwards(position) if node in self._rows])]

    def row_of(self, node: Node) -> int | None:
        return self._rows.get(node.id)

    def revealing(self, position: int) -> Folds:
        hiding = {(Level.LEAF, node) for node in self._upwards(position)[1:] if self._is_folded(node)}
        return self.folds._replace(exceptions=self.folds.exceptions ^ hiding)

    def _upwards(self, position: int) -> list[int]:
        return list(self._order.upwards(int(self._outline.leaves[position])))

    def _is_one_of_several_changes(self, node: int) -> bool:
        """These start folded, so that they can be read as a list."""
        calls = self._order.calls
        is_untouched = self.folds.all is not False and self._outline.selection.refs is None
        return (
            calls.relation is Relation.AFFECTED
            and self._order.parents[node] == -1
            and len(calls.roots) > 1
            and is_untouched
        )

    def _is_folded(self, node: int) -> bool:
        toggles = sum((level, node) in self.folds.exceptions for level in (Level.LEAF, Level.BRANCH))
        is_crowd = node < 0 and (self._outline.selection.refs is None or len(self._below[node]) > FEW)
        return bool(
            is_crowd or self._is_one_of_several_changes(node) or (self.folds.all and self._order.parents[node] != -1)
        ) != (toggles == 1)
