"""What a selection keeps, in the order it is shown: listings, their branches, their leaves, their references.

A leaf's `position` is its place in that order, so every node of the tree is a range of positions. Nothing is made
per node or per reference, and an outline never changes.
"""

from collections.abc import Callable
from enum import StrEnum
from functools import cached_property

import numpy as np

from xreftui.outline.groups import Grouping, Groups, stable_order
from xreftui.query.evaluation import Selection
from xreftui.runtime.pace import Pace
from xreftui.runtime.spans import Bools, Ints, offsets, ranges
from xreftui.store.members import Members


class Order(StrEnum):
    PLACE = "place"
    NAME = "name"
    COUNT = "count"
    MATCH = "best match"  # place, where no name was matched


class Outline:
    def __init__(self, groups: Groups, selection: Selection, order: Order, by_class: bool = False) -> None:
        self.groups = groups
        self.selection = selection
        self.store = groups.snapshot.store
        self.order = Order.PLACE if groups.calls or (order is Order.MATCH and selection.penalty is None) else order
        self._members, self._counts, self._as_placed = self._kept()
        self._keys = None if self.order is Order.PLACE else self._leaf_keys(self._as_placed)
        # Leaves are by position. Branch i has the positions from branch_bounds[i] to branch_bounds[i + 1].
        self.leaves, self.branches, self.branch_bounds = self._arranged()
        self.classes = self._gather_classes(groups.leaf_class) if by_class else None  # by position
        self.before = offsets(self._counts.take(self.leaves))  # by position: the references in earlier leaves
        by_function = groups.grouping is Grouping.FUNCTION
        self.function_count = (
            int(np.count_nonzero(groups.snapshot.is_function.take(self._as_placed))) if by_function else 0
        )

    @property
    def by_merit(self) -> Ints:
        """The leaves in order, but not gathered into branches."""
        return self._as_placed if self._keys is None else self._as_placed.take(stable_order(self._keys))

    @property
    def total(self) -> int:
        return int(self.before[-1])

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
        functions = self.store.functions
        length = functions.bounds.data[1:].take(ids) - functions.bounds.data.take(ids)
        if functions.qualifier.written:
            length -= functions.qualifier[ids]
        keys: Ints = self.selection.penalty.take(ids) * 256 + np.minimum(length, 255)
        return keys

    def _arranged(self) -> tuple[Ints, Ints, Ints]:
        groups, leaves = self.groups, self._as_placed
        branch_of = groups.leaf_branch.take(leaves)
        firsts = np.flatnonzero(np.concatenate([[True], branch_of[1:] != branch_of[:-1]])[: len(leaves)])
        branches, sizes = branch_of[firsts], np.diff(firsts, append=len(leaves))
        if not len(leaves) or (self._keys is None and len(groups.snapshot.listings) == 1):
            return leaves, branches, offsets(sizes)
        order = np.arange(len(branches)) if self._keys is None else stable_order(self._branch_keys(branches, firsts))
        listing_of = groups.branch_listing[branches[order]]
        if self.order is Order.MATCH:  # a listing ranks as its best branch does
            _, first_place, listing_of = np.unique(listing_of, return_index=True, return_inverse=True)
            listing_of = first_place[listing_of]
        order = order[stable_order(listing_of)]
        rank = np.empty(len(order), np.int64)
        rank[order] = np.arange(len(order))
        return leaves.take(_sorted_within(np.repeat(rank, sizes), self._keys)), branches[order], offsets(sizes[order])

    def _gather_classes(self, leaf_class: Ints | None) -> Ints | None:
        """Move the functions of each class up to the first of them."""
        if leaf_class is None or not len(members := np.flatnonzero((classes := leaf_class.take(self.leaves)) >= 0)):
            return None
        first = np.empty(len(leaf_class), np.int32)
        first[classes[members[::-1]]] = members[::-1]
        files = np.flatnonzero(np.diff(members.searchsorted(self.branch_bounds)))
        moving = ranges(self.branch_bounds[files], np.diff(self.branch_bounds)[files])
        order = stable_order(np.where(classes[moving] < 0, moving, first[classes[moving]]), moving)
        self.leaves = self.leaves.copy()
        self.leaves[moving], classes[moving] = self.leaves[order], classes[order]
        return classes

    def _branch_keys(self, branches: Ints, firsts: Ints) -> Ints:
        assert self._keys is not None
        if self.order is Order.NAME:
            return _ranks_by_name(branches, self.groups.branch_label)
        if self.order is Order.COUNT:
            return self.groups.snapshot.count - np.add.reduceat(self._counts.take(self._as_placed), firsts)
        return np.minimum.reduceat(self._keys, firsts)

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


def _sorted_within(groups: Ints, keys: Ints | None) -> Ints:
    """A stable argsort by `groups`, then `keys`: as one number, if the three fit in one."""
    if keys is None:
        return stable_order(groups)
    key_bits, place_bits = int(keys.max()).bit_length(), len(keys).bit_length()
    if int(groups.max()).bit_length() + key_bits + place_bits > 63:
        return np.lexsort((keys, groups))
    packed = groups << key_bits
    packed |= keys
    packed <<= place_bits
    packed |= np.arange(len(keys), dtype=np.int32)
    packed.sort()
    packed &= (1 << place_bits) - 1
    return packed


def _ranks_by_name(ids: Ints, label: Callable[[int], str]) -> Ints:
    pace, names = Pace(), np.zeros(len(ids), "S96")
    for at, node in enumerate(ids.tolist()):
        names[at] = label(node).lower().encode("utf-8", "replace")
        pace.breathe()
    ranks = np.empty(len(ids), np.int32)
    ranks[np.argsort(names, kind="stable")] = np.arange(len(ids))
    return ranks
