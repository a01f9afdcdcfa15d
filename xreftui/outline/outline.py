"""What a selection keeps, in the order it is shown: listings, their branches, their leaves, their references.

A leaf's `position` is its place in that order, so every node of the tree is a range of positions. Nothing is made
per node or per reference, and an outline never changes.
"""

from collections.abc import Callable
from enum import StrEnum
from functools import cached_property

import numpy as np

from xreftui.index.index import Members
from xreftui.outline.groups import Grouping, Groups, stable_order
from xreftui.pace import Pace
from xreftui.query.evaluation import Selection
from xreftui.spans import Bools, Ints, offsets, ranges


class Order(StrEnum):
    PLACE = "place"
    NAME = "name"
    COUNT = "count"
    MATCH = "best match"  # place, where no name was matched


class Outline:
    def __init__(self, groups: Groups, selection: Selection, order: Order) -> None:
        self.groups = groups
        self.selection = selection
        self.index = groups.snapshot.index
        self.order = Order.PLACE if order is Order.MATCH and selection.penalty is None else order
        self._members, self._counts, leaves = self._kept()
        self.by_merit = leaves if self.order is Order.PLACE else leaves.take(stable_order(self._leaf_keys(leaves)))
        self.leaves = self._gathered(self.by_merit)  # by position
        self.before = offsets(self._counts.take(self.leaves))  # by position: the references in earlier leaves
        branch_of = groups.leaf_branch.take(self.leaves)
        firsts = np.flatnonzero(np.diff(branch_of, prepend=-1))
        self.branches: Ints = branch_of[firsts]
        self.branch_bounds: Ints = np.append(firsts, len(self.leaves))  # positions

    @property
    def total(self) -> int:
        return int(self.before[-1])

    @cached_property
    def function_count(self) -> int:
        """How many leaves are named functions, when grouped by function."""
        return int(np.count_nonzero(self.groups.snapshot.named.take(self.leaves)))

    def _kept(self) -> tuple[Members, Ints, Ints]:
        groups, selection = self.groups, self.selection
        members, counts, leaves = groups.members, groups.counts, groups.in_place_order
        if selection.refs is None and (selection.functions is None or groups.grouping is Grouping.FUNCTION):
            whole = leaves if selection.functions is None else leaves[selection.functions.take(leaves)]
            return members, counts, whole
        refs = members.refs[selection.mask(groups.snapshot).take(members.refs)]
        counts = np.bincount(groups.leaf_of.take(refs), minlength=len(counts))
        return Members(refs, offsets(counts)), counts, leaves[counts.take(leaves) > 0]

    def _leaf_keys(self, leaves: Ints) -> Ints:
        if self.order is Order.NAME:
            return _ranks_by_name(leaves, self.groups.leaf_label)
        if self.order is Order.COUNT:
            return self.groups.snapshot.count - self._counts[leaves]
        if self.groups.grouping is Grouping.FUNCTION or not len(leaves):
            return self._match_keys(leaves)
        counts = self._counts[leaves]
        refs = self._members.refs[ranges(self._members.bounds[leaves], counts)]
        return np.minimum.reduceat(self._match_keys(self.groups.snapshot.function[refs]), offsets(counts)[:-1])

    def _match_keys(self, ids: Ints) -> Ints:
        assert self.selection.penalty is not None
        functions = self.index.functions
        length = functions.bounds.data[1:].take(ids) - functions.bounds.data.take(ids)
        if functions.qualifier.written:
            length -= functions.qualifier[ids]
        keys: Ints = self.selection.penalty.take(ids) * 256 + np.minimum(length, 255)
        return keys

    def _gathered(self, leaves: Ints) -> Ints:
        """`leaves` with those of one branch, and the branches of one listing, brought together."""
        groups = self.groups
        several_listings = len(groups.snapshot.listings) > 1
        if not len(leaves) or (self.order is Order.PLACE and not several_listings):
            return leaves
        branch_of = groups.leaf_branch.take(leaves)
        key = _first_places(branch_of, len(groups.branch_listing))
        branches = np.flatnonzero(key < len(leaves))
        if self.order is Order.NAME:
            key[branches] = _ranks_by_name(branches, groups.branch_label)
        elif self.order is Order.COUNT:
            key[branches] = groups.snapshot.count - np.bincount(branch_of, self._counts[leaves])[branches]
        branches = branches[stable_order(key[branches])]
        listing_of = groups.branch_listing[branches]
        if self.order is Order.MATCH:
            listing_of = _first_places(listing_of, len(groups.snapshot.listings))[listing_of]
        key[branches[stable_order(listing_of)]] = np.arange(len(branches))
        return leaves.take(stable_order(key.take(branch_of)))

    def count(self, low: int, high: int) -> int:
        return int(self.before[high] - self.before[low])

    def leaf_count(self, leaf: int) -> int:
        return int(self._counts[leaf])

    def leaf_refs(self, position: int) -> Ints:
        return self._members.of(int(self.leaves[position]))

    def refs(self, low: int, high: int) -> Ints:
        """The references of the positions `[low, high)`, in the order shown."""
        leaves = self.leaves[low:high]
        return self._members.refs.take(ranges(self._members.bounds[leaves], self._counts[leaves]))

    def position_of(self, ref: int) -> int | None:
        """The position of the leaf that `ref` belongs to, even if `ref` itself is not kept."""
        if ref >= self.groups.snapshot.count:
            return None
        found = np.flatnonzero(self.leaves == self.groups.leaf_of[ref])
        return int(found[0]) if len(found) else None

    def positions(self, refs: Ints) -> Ints:
        """The positions of those of `refs` that are kept, rising."""
        return np.sort(self._position_by_leaf[self.groups.leaf_of[refs[self.kept[refs]]]])

    @cached_property
    def kept(self) -> Bools:
        """Per reference."""
        return self.selection.mask(self.groups.snapshot)

    @cached_property
    def _position_by_leaf(self) -> Ints:
        positions = np.zeros(len(self._counts), np.int32)
        positions[self.leaves] = np.arange(len(self.leaves), dtype=np.int32)
        return positions

    def in_listing_order(self) -> Ints:
        snapshot = self.groups.snapshot
        refs = np.flatnonzero(self.kept)
        return refs[stable_order(snapshot.file_listing[snapshot.function_file[snapshot.function[refs]]])]

    def next_where(self, wanted: Callable[[Ints], Bools], position: int, ref: int | None, step: int) -> int | None:
        """The nearest wanted reference after `ref` in `position` (before it if `step` is -1), going round the end.

        With no `ref`, the whole of that leaf lies ahead.
        """
        if not len(self.leaves):
            return None
        here = self.leaf_refs(position)
        if ref is not None:
            here = here[here > ref] if step > 0 else here[here < ref]
        stretches = [(position + 1, len(self.leaves)), (0, position + 1)]
        if step < 0:
            stretches = [(0, position), (position, len(self.leaves))]
        chunks = [(at, min(at + 4096, high)) for low, high in stretches for at in range(low, high, 4096)[::step]]
        for chunk in [None, *chunks]:
            refs = (here if chunk is None else self.refs(*chunk))[::step]
            if (found := wanted(refs)).any():
                return int(refs[found.argmax()])
        return None


def _first_places(values: Ints, size: int) -> Ints:
    """Per value below `size`: where it first stands in `values`; their length if nowhere."""
    places = np.full(size, len(values), np.int32)
    np.minimum.at(places, values, np.arange(len(values), dtype=np.int32))
    return places


def _ranks_by_name(ids: Ints, label: Callable[[int], str]) -> Ints:
    pace, names = Pace(), np.zeros(len(ids), "S96")
    for at, node in enumerate(ids.tolist()):
        names[at] = label(node).lower().encode("utf-8", "replace")
        pace.breathe()
    ranks = np.empty(len(ids), np.int32)
    ranks[np.argsort(names, kind="stable")] = np.arange(len(ids))
    return ranks
