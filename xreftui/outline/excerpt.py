"""The rows of the reference pane: a node's references, with a header for each leaf when it spans several."""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from xreftui.outline.outline import Outline
from xreftui.outline.tree import Level, Node


class Entry(NamedTuple):
    position: int
    ref: int | None  # None for the leaf's header


class Excerpt:
    def __init__(self, outline: Outline, node: Node) -> None:
        self.outline, self.node = outline, node
        self._header = int(node.level is not Level.LEAF and (node.high - node.low > 1 or node.folded is not None))

    def first_row(self, position: int) -> int:
        return self.outline.count(self.node.low, position) + (position - self.node.low) * self._header

    def __len__(self) -> int:
        return self.first_row(self.node.high)

    def entry(self, row: int) -> Entry:
        positions = range(self.node.low, self.node.high)
        position = positions[bisect_right(positions, row, key=self.first_row) - 1]
        within = row - self.first_row(position) - self._header
        return Entry(position, int(self.outline.leaf_refs(position)[within]) if within >= 0 else None)

    def row_of(self, ref: int) -> int | None:
        """The row of `ref`, or of its nearest kept neighbour in its leaf; None if that leaf is not here."""
        position = self.outline.position_of(ref)
        if position is None or not self.node.low <= position < self.node.high:
            return None
        refs = self.outline.leaf_refs(position)
        return self.first_row(position) + self._header + min(int(np.searchsorted(refs, ref)), len(refs) - 1)

    def last_line(self, top: int, rows: int) -> int:
        """The greatest line number among the leaves that `rows` rows from `top` touch, to align numbers by."""
        first, last = (self.entry(min(row, len(self) - 1)).position for row in (top, top + rows))
        refs, store = self.outline.refs(first, last + 1), self.outline.store
        return int(max(store.line[refs].max(), store.current_line[refs].max()))
