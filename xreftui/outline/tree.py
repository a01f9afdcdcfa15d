"""The rows of the tree: an outline with folds applied, and levels that tell nothing left out."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from xreftui.outline.groups import Grouping
from xreftui.outline.outline import Outline
from xreftui.runtime.spans import Bools, Ints, offsets


class Level(IntEnum):
    ROOT = 0  # everything shown; with one listing it is that listing's row
    LISTING = 1
    BRANCH = 2
    LEAF = 3


class Node(NamedTuple):
    level: Level
    id: int  # of the listing, branch or leaf
    low: int  # its positions in the outline
    high: int
    depth: int
    folded: bool | None = None  # None if it has no rows to hide


class Folds(NamedTuple):
    """Which nodes are folded: none or all, but for exceptions."""

    all: bool = False
    exceptions: frozenset[tuple[Level, int]] = frozenset()

    def toggled(self, node: Node) -> "Folds":
        return Folds(self.all, self.exceptions ^ {(node.level, node.id)})

    def of(self, level: Level, ids: Ints, foldable_by_all: Bools | bool = True) -> Bools:
        excepted = np.isin(ids, [node for at, node in self.exceptions if at is level])
        return np.asarray(excepted != (self.all & foldable_by_all))


class Tree:
    """After the root, each branch has a stretch of rows: its listing's if it is the first, its own, its leaves'."""

    def __init__(self, outline: Outline, folds: Folds, sectioned: bool = False) -> None:
        self.outline, self.folds = outline, folds
        groups, branches = outline.groups, outline.branches
        snapshot = groups.snapshot
        self._listing: Ints = groups.branch_listing[branches]
        self.shows_listings = sectioned or sum(listing.count > 0 for listing in snapshot.listings) > 1
        self._opens_listing: Bools = (np.diff(self._listing, prepend=-1) != 0) & self.shows_listings
        shows_branches = np.bincount(groups.branch_listing, minlength=len(snapshot.listings)) > 1
        if sectioned and groups.grouping is Grouping.FUNCTION:
            shows_branches[:] = True
        self._has_row: Bools = shows_branches[self._listing]
        self._has_leaves: Bools = np.ones(len(branches), np.bool_)
        if groups.grouping is Grouping.FUNCTION:
            self._has_leaves = snapshot.has_functions[self._listing] | ~self._has_row
        # "Fold all" folds the lowest level that has rows under it.
        lowest = ~(self._has_row & self._has_leaves)
        self._listing_folded = folds.of(Level.LISTING, self._listing, lowest) & self.shows_listings
        self._folded = folds.of(Level.BRANCH, branches) & self._has_row
        self._row_shown = self._has_row & ~self._listing_folded
        self._leaves_shown = self._has_leaves & ~self._folded & ~self._listing_folded
        sizes = np.diff(outline.branch_bounds) * self._leaves_shown + self._opens_listing + self._row_shown
        self._first_row = offsets(sizes) + 1

    def __len__(self) -> int:
        return int(self._first_row[-1]) if self.outline.total else 0

    def node(self, row: int) -> Node:
        outline, bounds = self.outline, self.outline.branch_bounds
        if row == 0:
            return Node(Level.ROOT, 0, 0, len(outline.leaves), 0)
        at = int(np.searchsorted(self._first_row, row, "right")) - 1
        within, low, depth = row - int(self._first_row[at]), int(bounds[at]), int(self.shows_listings)
        if self._opens_listing[at]:
            if within == 0:
                end = at + int(np.count_nonzero(self._listing[at:] == self._listing[at]))
                return Node(
                    Level.LISTING, int(self._listing[at]), low, int(bounds[end]), 0, bool(self._listing_folded[at])
                )
            within -= 1
        if self._has_row[at]:
            if within == 0:
                folded = bool(self._folded[at]) if self._has_leaves[at] else None
                return Node(Level.BRANCH, int(outline.branches[at]), low, int(bounds[at + 1]), depth, folded)
            within, depth = within - 1, depth + 1
        return Node(Level.LEAF, int(outline.leaves[low + within]), low + within, low + within + 1, depth)

    def row_at(self, level: Level, position: int) -> int:
        """The row of the node at `level` that covers `position`, or of its nearest ancestor that has one."""
        at = int(np.searchsorted(self.outline.branch_bounds, position, "right")) - 1
        first = int(self._first_row[at]) + int(self._opens_listing[at])
        if level is Level.LEAF and self._leaves_shown[at]:
            return first + int(self._has_row[at]) + position - int(self.outline.branch_bounds[at])
        if level >= Level.BRANCH and self._row_shown[at]:
            return first
        if level >= Level.LISTING and self.shows_listings:
            return int(self._first_row[np.argmax(self._listing == self._listing[at])])
        return 0

    def row_of(self, level: Level, ref: int) -> int | None:
        """The row of the node at `level` that `ref` belongs to; None if the outline keeps nothing of that node."""
        outline = self.outline
        if level is Level.ROOT or ref >= outline.groups.snapshot.count:
            return 0 if level is Level.ROOT and len(self) else None
        if level is Level.LEAF:
            position = outline.position_of(ref)
            return None if position is None else self.row_at(level, position)
        branch = outline.groups.leaf_branch[outline.groups.leaf_of[ref]]
        if level is Level.BRANCH:
            found = np.flatnonzero(outline.branches == branch)
        else:
            found = np.flatnonzero(self._listing == outline.groups.branch_listing[branch])
        return self.row_at(level, int(outline.branch_bounds[found[0]])) if len(found) else None

    def revealing(self, position: int) -> Folds:
        """The folds with those that hide `position` opened."""
        at = int(np.searchsorted(self.outline.branch_bounds, position, "right")) - 1
        hiding = {(Level.LISTING, int(self._listing[at]))} if self._listing_folded[at] else set()
        if self._folded[at]:
            hiding.add((Level.BRANCH, int(self.outline.branches[at])))
        return Folds(self.folds.all, self.folds.exceptions ^ hiding)
