"""Which tree an outline gets. A level that tells nothing is left out."""

from collections.abc import Iterator

import numpy as np

from xreftui.outline.call_rows import CallRows
from xreftui.outline.groups import Grouping
from xreftui.outline.outline import Order, Outline
from xreftui.outline.tree import Folds, Level, RangeTree, Tier, Tree
from xreftui.runtime.spans import Bools, Ints

MANY_LEAVES = 200  # a tree of folders that has more starts folded


def tree_of(outline: Outline, folds: Folds, sectioned: bool = False) -> Tree:
    """`sectioned` says that the listings are the sections of one answer, so that even a lone one is named."""
    if outline.groups.calls:
        return CallRows(outline, folds)
    groups, snapshot, bounds = outline.groups, outline.groups.snapshot, outline.branch_bounds
    listing, by_function = groups.branch_listing[outline.branches], groups.grouping is Grouping.FUNCTION
    tiers = []
    if sectioned or sum(each.count > 0 for each in snapshot.listings) > 1:
        tiers.append(_runs(Level.LISTING, listing, bounds))
    if has_folders := groups.file_rank is not None and outline.order is Order.PLACE:
        tiers += _folders(outline)
    several = np.bincount(groups.branch_listing, minlength=len(snapshot.listings)) > 1
    shown = (several | (sectioned and by_function))[listing]
    closed = ~snapshot.has_functions[listing[shown]] & by_function
    tiers.append(Tier(Level.BRANCH, outline.branches[shown], bounds[:-1][shown], bounds[1:][shown], closed))
    if outline.classes is not None:
        classes = _runs(Level.CLASS, outline.classes, np.arange(len(outline.leaves) + 1))
        tiers.append(_only(classes, (classes.ids >= 0) & (classes.high - classes.low > 1)))
    if folds.all is None:
        folds = folds._replace(all=has_folders and len(outline.leaves) > MANY_LEAVES)
    return RangeTree(outline, tiers, folds, folds_deep=has_folders)


def _folders(outline: Outline) -> Iterator[Tier]:
    """A folder that holds just one folder shares its row."""
    depths = (folders.take(outline.branches) for folders in outline.groups.folders_by_depth)
    runs = [_runs(Level.FOLDER, folders, outline.branch_bounds) for folders in depths]
    for outer, inner in zip(runs, [*runs[1:], None], strict=False):
        kept = outer.ids >= 0
        if inner:
            first = inner.low.searchsorted(outer.low, "right") - 1
            kept &= (inner.ids[first] < 0) | (inner.high[first] != outer.high)
        yield _only(outer, kept)


def _runs(level: Level, ids: Ints, bounds: Ints) -> Tier:
    """A node for each run of equal `ids`. The i-th id covers the positions from `bounds[i]` to `bounds[i + 1]`."""
    firsts = np.flatnonzero(np.append(True, ids[1:] != ids[:-1])[: len(ids)])
    return Tier(level, ids[firsts], bounds[firsts], bounds[np.append(firsts[1:], len(ids))][: len(firsts)])


def _only(tier: Tier, kept: Bools) -> Tier:
    return Tier(tier.level, tier.ids[kept], tier.low[kept], tier.high[kept])
