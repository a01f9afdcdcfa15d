"""Sorting every reference into a leaf, and every leaf into a branch of a listing. No filter applies here."""

import posixpath
from enum import StrEnum
from functools import cached_property

import numpy as np

from xreftui.model.calls import CallTree
from xreftui.model.question import Relation
from xreftui.model.reference import decode
from xreftui.outline.call_order import CallOrder
from xreftui.outline.findings import by_rule, by_trace, findings_of
from xreftui.outline.nesting import Classes, Folders
from xreftui.runtime.pace import Pace
from xreftui.runtime.spans import Ints, offsets
from xreftui.store.members import Members
from xreftui.store.snapshot import Snapshot

NO_FUNCTION = "(no function)"
NO_PATH = "(file not named)"


class Grouping(StrEnum):
    FUNCTION = "function"  # files, then functions
    FILE = "file"
    DIRECTORY = "directory"  # directories, then files
    TEXT = "text"  # lines that are the same but for white space
    CALLS = "calls"  # the nodes of a hierarchy
    RULE = "rule"
    TRACE = "trace"


_BY_NAME = {Grouping.RULE: by_rule, Grouping.TRACE: by_trace}


def stable_order(keys: Ints, places: Ints | None = None) -> Ints:
    """`places` (by default 0, 1, 2…) sorted by `keys`, then by themselves. Both are in `[0, 2**31)`.

    Sorting the two as one number is several times faster than an argsort.
    """
    packed = np.left_shift(keys, 32, dtype=np.int64)
    packed |= np.arange(len(keys), dtype=np.int32) if places is None else places
    packed.sort()
    return packed.astype(np.int32)


class Groups:
    def __init__(
        self, snapshot: Snapshot, grouping: Grouping, earlier: "Groups | None", by_folder: bool, by_finding: bool
    ) -> None:
        """`earlier`, from an older snapshot of the same store, saves work. `by_folder` puts files in path order, and
        `by_finding` puts notes in the leaves of their findings.
        """
        self.findings = findings_of(snapshot) if by_finding else None
        self.snapshot = snapshot
        self.grouping = grouping
        self.classes: Classes = earlier.classes if earlier else Classes()
        self.folders: Folders = earlier.folders if earlier else Folders()
        self.file_rank: Ints | None = None
        if by_folder and grouping is Grouping.FUNCTION:
            self.file_rank, self.folders_by_depth = self.folders.update(snapshot)
        if earlier and (earlier.grouping is not grouping or self.findings is not None or grouping in _BY_NAME):
            earlier = None
        self.leaf_of: Ints  # per reference
        self.leaf_branch: Ints
        self.branch_listing: Ints
        self.calls: CallTree | None = None
        self._directories: dict[tuple[int, str], int] = {}
        self._text_ids: dict[tuple[int, bytes], int] = earlier._text_ids if earlier else {}
        if grouping is Grouping.FUNCTION:
            self.leaf_of, self.leaf_branch = snapshot.function, snapshot.function_file
            self.branch_listing = snapshot.file_listing
        elif grouping is Grouping.DIRECTORY:
            self._by_directory()
        elif grouping is Grouping.CALLS:
            self._by_call()
        else:
            self.branch_listing = np.arange(len(snapshot.listings))
            if grouping is Grouping.TEXT:
                self._by_text(earlier)
            elif grouping in _BY_NAME:
                self._by_name(*_BY_NAME[grouping](snapshot))
            else:
                self.leaf_of, self.leaf_branch = snapshot.file, snapshot.file_listing
        if self.findings is not None:
            self.leaf_of = self.leaf_of[self.findings]
        self._directory_names = [name for _, name in self._directories]
        if snapshot.placed and grouping in (Grouping.FUNCTION, Grouping.DIRECTORY):
            earlier = None  # the checkout moves references between functions, and files between directories
        self.members: Members = self._members(earlier.members if earlier else None)
        self.counts: Ints = np.diff(self.members.bounds)
        self.in_place_order: Ints = self._place_order(earlier)

    def _by_directory(self) -> None:
        snapshot, known = self.snapshot, self._directories
        keys = (
            (listing, posixpath.dirname((snapshot.store.best_path(file) or "").replace("\\", "/")))
            for file, listing in enumerate(snapshot.file_listing.tolist())
        )
        self.leaf_of = snapshot.file
        self.leaf_branch = np.array([known.setdefault(key, len(known)) for key in keys], np.int32)
        self.branch_listing = np.array([listing for listing, _ in known], np.int32)

    def _by_call(self) -> None:
        snapshot = self.snapshot
        self.calls = snapshot.listings[0].calls
        self.call_order = CallOrder(self.calls or CallTree(Relation.CALLERS))
        of_detail = np.array([detail.node or 0 for detail in snapshot.details], np.int32)
        self.leaf_of = of_detail[snapshot.detail]
        self.leaf_branch, self.branch_listing = np.zeros(self.call_order.size, np.int32), np.zeros(1, np.int32)

    def _by_name(self, places: Ints, names: list[str]) -> None:
        """Each listing has a leaf for each of `names`."""
        snapshot = self.snapshot
        self.leaf_of, self._names = (snapshot.listing * len(names) + places).astype(np.int32), names
        self.leaf_branch = np.repeat(self.branch_listing, len(names))

    def _by_text(self, earlier: "Groups | None") -> None:
        snapshot, known, pace = self.snapshot, self._text_ids, Pace()
        parts = [earlier.leaf_of if earlier else np.zeros(0, np.int32)]
        listing_of = snapshot.listing
        for low in range(len(parts[0]), snapshot.count, 1024):
            refs = np.arange(low, min(low + 1024, snapshot.count))
            texts = (b"".join(text.split()) for text in snapshot.store.texts.many(refs))
            keys = zip(listing_of[refs].tolist(), texts, strict=True)
            parts.append(np.array([known.setdefault(key, len(known)) for key in keys], np.int32))
            pace.breathe()
        self.leaf_of = np.concatenate(parts)
        self.leaf_branch = np.zeros(len(known), np.int32)
        self.leaf_branch[self.leaf_of] = listing_of

    def _members(self, earlier: Members | None) -> Members:
        """New references mostly fall in new leaves, so only the tail of `earlier` is sorted again."""
        old = earlier or Members(np.zeros(0, np.int32), np.zeros(1, np.int64))
        seen = len(old.refs)
        first = int(self.leaf_of[seen:].min(initial=len(old.bounds) - 1))
        settled = old.bounds[first]
        tail = np.concatenate([old.refs[settled:], np.arange(seen, len(self.leaf_of), dtype=np.int32)])
        leaves = np.concatenate([self.leaf_of.take(old.refs[settled:]), self.leaf_of[seen:]]) - first
        bounds = offsets(np.bincount(leaves, minlength=len(self.leaf_branch) - first)) + settled
        refs = np.concatenate([old.refs[:settled], stable_order(leaves, tail)])
        return Members(refs, np.concatenate([old.bounds[:first], bounds], dtype=np.int32))

    def _place_order(self, earlier: "Groups | None") -> Ints:
        """The leaves that hold references: branches as listed, and a file's functions from its top down."""
        holding = self.counts > 0
        if self.calls:
            return np.array([node for node in self.call_order.preorder if node >= 0 and holding[node]], np.int32)
        settled: Ints = np.zeros(0, np.int32)
        if earlier and self.grouping is Grouping.FUNCTION and self.file_rank is None:
            grown = self.leaf_branch[int(self.leaf_of[len(earlier.leaf_of) :].min(initial=len(holding))) :]
            before = self.leaf_branch < grown.min(initial=len(self.branch_listing))
            settled = earlier.in_place_order[: np.count_nonzero(holding & before)]
            holding &= ~before
        leaves = np.flatnonzero(holding)
        branches = self.leaf_branch.take(leaves)
        key = np.left_shift(branches if self.file_rank is None else self.file_rank.take(branches), 32, dtype=np.int64)
        if self.grouping is Grouping.FUNCTION:
            key |= self.snapshot.store.line.data.take(self.members.refs.take(self.members.bounds.take(leaves)))
        return np.concatenate([settled, leaves.take(np.argsort(key, kind="stable"))], dtype=np.int32)

    @cached_property
    def leaf_class(self) -> Ints | None:
        """Per leaf: its class, or -1. None if no leaf has one."""
        if self.grouping is not Grouping.FUNCTION or not self.snapshot.store.functions.qualifier.written:
            return None
        return classes if ((classes := self.classes.update(self.snapshot)) >= 0).any() else None

    def first_ref(self, leaf: int) -> int:
        return int(self.members.refs[self.members.bounds[leaf]])

    def leaf_label(self, leaf: int) -> str:
        store = self.snapshot.store
        if self.grouping is Grouping.FUNCTION:
            return store.functions.name(leaf) or NO_FUNCTION
        if self.calls:
            return self.calls.nodes[leaf].symbol.name
        if self.grouping in _BY_NAME:
            return self._names[leaf % len(self._names)]
        if self.grouping is Grouping.TEXT:
            return decode(store.texts[self.first_ref(leaf)].strip()[:1000])
        return store.best_path(leaf) or NO_PATH

    def branch_label(self, branch: int) -> str:
        if self.grouping is Grouping.FUNCTION:
            return self.snapshot.store.best_path(branch) or NO_PATH
        return (self._directory_names[branch] or ".") + "/" if self.grouping is Grouping.DIRECTORY else ""
