"""The references' texts, end to end with a newline after each. Nothing else of a listing's bytes is kept."""

from collections.abc import Iterator

import numpy as np

from xreftui.index.column import Column
from xreftui.spans import OVERRUN, Bytes, Ints, as_array, offsets, pack_spans

STRETCH = 16384  # references that a search takes at a time; about what a processor's cache holds


class Texts:
    def __init__(self) -> None:
        self._tape = Column(np.uint8)
        self._bounds = Column(np.int64)  # text i, with its newline, is tape[bounds[i]:bounds[i + 1]]

    def append(self, first: int, data: bytes, starts: Ints, ends: Ints) -> None:
        """Add the texts of the references from `first` on, which are spans of `data`."""
        lengths, used = ends - starts, int(self._bounds[first])
        bounds = offsets(lengths + 1) + used
        self._tape.reserve(int(bounds[-1]) + OVERRUN, used)
        self._bounds.reserve(first + len(bounds), first + 1)
        pack_spans(as_array(data), starts, lengths, self._tape.data, bounds[:-1])
        self._tape[bounds[1:] - 1] = ord("\n")
        self._bounds[first : first + len(bounds)] = bounds

    def __getitem__(self, ref: int) -> bytes:
        text: bytes = self._tape[self._bounds[ref] : self._bounds[ref + 1] - 1].tobytes()
        return text

    def many(self, refs: Ints) -> list[bytes]:
        """The texts of `refs`, faster than one at a time."""
        if not len(refs):
            return []
        tape = self._tape.data.data
        spans = zip(self._bounds[refs].tolist(), self._bounds[refs + 1].tolist(), strict=True)
        return [tape[start : end - 1].tobytes() for start, end in spans]

    def stretches(self, low: int, high: int) -> Iterator[tuple[int, Bytes, Ints]]:
        """The references `[low, high)` in pieces: the first of each, its bytes, and its texts' bounds in them."""
        for first in range(low, high, STRETCH):
            bounds = self._bounds[first : min(first + STRETCH, high) + 1]
            yield first, self._tape[bounds[0] : bounds[-1]], bounds - bounds[0]
