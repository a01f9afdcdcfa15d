"""The references' texts, in packed blocks. Nothing else of a listing's bytes is kept."""

from bisect import bisect_right
from collections.abc import Iterator

import numpy as np

from xreftui.runtime.spans import Bytes, Ints, as_array
from xreftui.store.column import Column

SMALL_BLOCK = 1 << 16  # a slow pipe gives a block a line; joining these keeps searches vectorised
PAGE = 4096


class Texts:
    def __init__(self) -> None:
        self._start = Column(np.int32)  # within its block
        self._end = Column(np.int32)
        self._blocks: list[bytes | memoryview] = []
        self._warm = 0  # blocks
        self._first: list[int] = []  # per block: its first reference

    def append(self, first: int, data: bytes | memoryview, starts: Ints, ends: Ints) -> None:
        """Add the texts of the references from `first` on. `data` is a packed batch's, and is kept."""
        last = first + len(starts)
        self._start.reserve(last, first)
        self._end.reserve(last, first)
        if self._blocks and len(self._blocks[-1]) + len(data) < SMALL_BLOCK:
            skipped, shift = int(starts[0]), len(self._blocks[-1])  # repeats of an earlier row may come first
            self._blocks[-1] = b"".join([self._blocks[-1], data[skipped:]])
            starts, ends = starts + (shift - skipped), ends + (shift - skipped)
        else:
            self._blocks.append(data)
            self._first.append(first)
        self._start[first:last] = starts
        self._end[first:last] = ends

    def __getitem__(self, ref: int) -> bytes:
        return bytes(self._blocks[bisect_right(self._first, ref) - 1][self._start[ref] : self._end[ref]])

    def many(self, refs: Ints) -> list[bytes]:
        """The texts of `refs`, faster than one at a time."""
        if not len(refs):
            return []
        low = bisect_right(self._first, int(refs.min())) - 1
        high = bisect_right(self._first, int(refs.max()))
        places = (np.searchsorted(self._first[low:high], refs, "right") + (low - 1)).tolist()
        spans = zip(places, self._start[refs].tolist(), self._end[refs].tolist(), strict=True)
        return [bytes(self._blocks[block][start:end]) for block, start, end in spans]

    def stretches(self, low: int, high: int) -> Iterator[tuple[int, Bytes, Ints]]:
        """The references `[low, high)` in pieces: the first of each, its bytes, and bounds in them.

        Between two bounds lie a text and a newline, and perhaps the same again for its repeats.
        """
        while low < high:
            block = bisect_right(self._first, low) - 1
            stop = min([high, *self._first[block + 1 : block + 2]])
            bounds = np.append(self._start[low:stop], self._end[stop - 1] + 1)
            yield low, as_array(self._blocks[block])[bounds[0] : bounds[-1]], bounds - bounds[0]
            low = stop

    def warm(self) -> None:
        """Touch every page, so that the first search need not wait for blocks to be mapped in."""
        for block in self._blocks[self._warm :]:
            as_array(block)[::PAGE].max()
            self._warm += 1
