"""Which tree an outline gets. A level that tells nothing is left out."""

import numpy as np

from xreftui.outline.groups import Grouping
from xreftui.outline.outline import Outline
from xreftui.outline.tree import Folds, Level, RangeTree, Tier, Tree
from xreftui.runtime.spans import Ints


def tree_of(outline: Outline, folds: Folds, sectioned: bool = False) -> Tree:
    """`sectioned` says that the listings are the sections of one answer, so that even a lone one is named."""
    groups, snapshot, bounds = outline.groups, outline.groups.snapshot, outline.branch_bounds
    listing, by_function = groups.branch_listing[outline.branches], groups.grouping is Grouping.FUNCTION
    tiers = []
    if sectioned or sum(each.count > 0 for each in snapshot.listings) > 1:
        tiers.append(_runs(Level.LISTING, listing, bounds))
    several = np.bincount(groups.branch_listing, minlength=len(snapshot.listings)) > 1
    shown = (several | (sectioned and by_function))[listing]
    closed = ~snapshot.has_functions[listing[shown]] & by_function
    tiers.append(Tier(Level.BRANCH, outline.branches[shown], bounds[:-1][shown], bounds[1:][shown], closed))
    return RangeTree(outline, tiers, folds)


def _runs(level: Level, ids: Ints, bounds: Ints) -> Tier:
    """A node for each run of equal `ids`. The i-th id covers the positions from `bounds[i]` to `bounds[i + 1]`."""
    firsts = np.flatnonzero(np.diff(ids, prepend=-2))
    return Tier(level, ids[firsts], bounds[firsts], bounds[np.append(firsts[1:], len(ids))][: len(firsts)])
