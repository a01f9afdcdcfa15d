"""The references' texts: spans of the blocks of bytes in which they were read."""

from bisect import bisect_right
from collections.abc import Iterator

import numpy as np

from xreftui.index.column import Column
from xreftui.spans import Ints

SMALL_BLOCK = 1 << 16  # a slow pipe gives a block a line; joining these keeps searches vectorised


class Texts:
    def __init__(self) -> None:
        self.start = Column(np.int32)
        self.end = Column(np.int32)
        self._blocks: list[bytes] = []
        self._first: list[int] = []  # per block: its first reference

    def append(self, first: int, data: bytes, starts: Ints, ends: Ints) -> None:
        """Add the texts of the references from `first` on."""
        last = first + len(starts)
        self.start.reserve(last)
        self.end.reserve(last)
        if self._blocks and len(self._blocks[-1]) + len(data) < SMALL_BLOCK:
            shift = len(self._blocks[-1]) + 1
            self._blocks[-1] += b"\n" + data
            starts, ends = starts + shift, ends + shift
        else:
            self._blocks.append(data)
            self._first.append(first)
        self.start[first:last] = starts
        self.end[first:last] = ends

    def __getitem__(self, ref: int) -> bytes:
        return self._blocks[bisect_right(self._first, ref) - 1][self.start[ref] : self.end[ref]]

    def many(self, refs: Ints) -> list[bytes]:
        """The texts of `refs`, faster than one at a time."""
        if not len(refs):
            return []
        low = bisect_right(self._first, int(refs.min())) - 1
        high = bisect_right(self._first, int(refs.max()))
        places = (np.searchsorted(self._first[low:high], refs, "right") + (low - 1)).tolist()
        spans = zip(places, self.start[refs].tolist(), self.end[refs].tolist(), strict=True)
        return [self._blocks[block][start:end] for block, start, end in spans]

    def blocks(self, low: int, high: int) -> Iterator[tuple[bytes, slice]]:
        """Each block that holds references in `[low, high)`, with those references."""
        for block in range(max(bisect_right(self._first, low) - 1, 0), len(self._first)):
            following = self._first[block + 1] if block + 1 < len(self._first) else high
            refs = slice(max(self._first[block], low), min(following, high))
            if refs.start >= high:
                return
            yield self._blocks[block], refs
