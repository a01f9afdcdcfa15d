"""The rows of the tree: an outline with folds applied. It has any depth, and makes nodes only when asked."""

from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np

from xreftui.outline.outline import Outline
from xreftui.runtime.spans import Bools, Ints, offsets


class Level(IntEnum):
    """What a node stands for, outermost first."""

    ROOT = 0  # everything shown; with one listing it is that listing's row
    LISTING = 1
    FOLDER = 2
    BRANCH = 3
    CLASS = 4
    LEAF = 5


class Node(NamedTuple):
    level: Level
    id: int  # among those of its level
    low: int  # its positions in the outline
    high: int
    depth: int
    folded: bool | None = None  # None if it has no rows to hide
    unfetched: bool = False  # its children have yet to be asked of the session


class Folds(NamedTuple):
    """Which nodes are folded: none or all, but for exceptions."""

    all: bool | None = None  # None leaves it to the tree's shape
    exceptions: frozenset[tuple[Level, int]] = frozenset()

    def toggled(self, node: Node) -> "Folds":
        return Folds(self.all, self.exceptions ^ {(node.level, node.id)})


class Tree(Protocol):
    """Row 0 is the root."""

    shows_listings: bool
    folds: Folds

    def __len__(self) -> int: ...

    def node(self, row: int) -> Node: ...

    def rows_over(self, position: int) -> list[int]:
        """The rows of the nodes in sight that cover `position`, from the root inwards."""

    def row_of(self, node: Node) -> int | None:
        """The row of a node from an earlier tree, if it has one here."""

    def revealing(self, position: int) -> Folds:
        """The folds with those that hide `position` opened."""


class Tier(NamedTuple):
    """Inner nodes of one level, each a range of positions. Ranges nest, and the earlier tier is outside."""

    level: Level
    ids: Ints
    low: Ints
    high: Ints
    closed: Bools | bool = False  # its leaves tell nothing, so they get no rows


class RangeTree:
    """Inner nodes lie in arrays, in the order of their rows. Leaves are only positions, and cost nothing."""

    def __init__(self, outline: Outline, tiers: list[Tier], folds: Folds, folds_deep: bool = False) -> None:
        """Folding all folds the lowest files or listings; if it `folds_deep`, every folder and file below the top."""
        self._outline, self.folds = outline, folds
        self.shows_listings = any(tier.level is Level.LISTING for tier in tiers)
        low = np.concatenate([tier.low for tier in tiers])
        order = np.argsort(low, kind="stable") if len(tiers) > 1 else slice(None)
        ids, low, high, level, closed = (
            np.concatenate([np.broadcast_to(getattr(tier, name), len(tier.ids)) for tier in tiers])[order]
            for name in ("ids", "low", "high", "level", "closed")
        )
        folded = np.zeros(len(ids), np.bool_)
        if folds.all:
            some = np.flatnonzero(~closed & (level != Level.CLASS))
            lowest = np.append(low[some][1:], 1 << 40) >= high[some]
            folded[some] = high[some] - low[some] < len(outline.leaves) if folds_deep else lowest
        for at, id in folds.exceptions:
            folded ^= (ids == id) & (level == at)
        folded &= ~closed
        self._folded_nodes = [column[folded] for column in (level, ids, low, high)]
        shown = np.append(0, np.maximum.accumulate(high * folded))[:-1] <= low
        self._ids, self._low, self._high, self._level, self._closed, self._folded = (
            column[shown] for column in (ids, low, high, level, closed, folded)
        )
        self._ends = np.sort(self._high)
        self._hidden = offsets((self._high - self._low) * (self._closed | self._folded))  # leaves, before each node
        self._rows = np.arange(1, len(self._ids) + 1) + self._low - self._hidden[:-1]

    def __len__(self) -> int:
        return 1 + len(self._ids) + len(self._outline.leaves) - int(self._hidden[-1]) if self._outline.total else 0

    def node(self, row: int) -> Node:
        if row == 0:
            return Node(Level.ROOT, 0, 0, len(self._outline.leaves), 0)
        at = int(self._rows.searchsorted(row))
        if at < len(self._rows) and self._rows[at] == row:
            low, folded = int(self._low[at]), None if self._closed[at] else bool(self._folded[at])
            return Node(
                Level(self._level[at]), int(self._ids[at]), low, int(self._high[at]), self._depth(at, low), folded
            )
        low = row - 1 - at + int(self._hidden[at])
        return Node(Level.LEAF, int(self._outline.leaves[low]), low, low + 1, self._depth(at, low))

    def _depth(self, nodes_before: int, position: int) -> int:
        return nodes_before - int(self._ends.searchsorted(self._ends.dtype.type(position), "right"))

    def rows_over(self, position: int) -> list[int]:
        begun = int(self._low.searchsorted(position, "right"))
        over = np.flatnonzero(self._high[:begun] > position)
        rows = [0, *self._rows[over].tolist()]
        hidden = (self._closed[over] | self._folded[over]).any()
        return rows if hidden else [*rows, 1 + begun + position - int(self._hidden[begun])]

    def row_of(self, node: Node) -> int | None:
        found = self._rows[(self._ids == node.id) & (self._level == node.level)]
        return int(found[0]) if len(found) else None

    def revealing(self, position: int) -> Folds:
        level, ids, low, high = self._folded_nodes
        over = (low <= position) & (position < high)
        hiding = set(zip(map(Level, level[over].tolist()), ids[over].tolist(), strict=True))
        return self.folds._replace(exceptions=self.folds.exceptions ^ hiding)
