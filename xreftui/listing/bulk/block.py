"""A block of whole lines, and the questions that scans ask of all its lines at once.

numpy fetches 64 bytes from an arbitrary offset about as fast as 8. So each question fetches one window per line,
packs a comparison of it into one bit mask, and goes back only for the few lines that need more.
"""

import re
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xreftui.listing.lines import ESCAPE, NO_BREAK_SPACE
from xreftui.runtime.spans import OVERRUN, Bools, Bytes, Ints, as_array, offsets, pack_spans

Words: TypeAlias = NDArray[np.uint64]

REACH = 256  # how far a search goes; longer fields are left to the line reader
_MARGIN = 4 * REACH  # searches chained from a line's start or end stay within this
_TRIMMED = 24
_IS_SPACE = np.array([bytes([byte]).isspace() for byte in range(256)])
_EACH_BYTE = 0x0101010101010101


class Workspace:
    """Buffers that blocks share, since touching fresh memory costs more than the work done in it."""

    def __init__(self) -> None:
        self.padded: Bytes = np.zeros(0, np.uint8)
        self.flags: Bools = np.zeros(0, np.bool_)

    def reserve(self, size: int) -> None:
        if len(self.padded) < size:
            self.padded = np.zeros(size + size // 4, np.uint8)
            self.flags = np.empty(len(self.padded), np.bool_)


class Block:
    """Positions are offsets in `data`. `end` excludes trailing white space, and `newline` is where the line stops."""

    def __init__(self, data: bytes, workspace: Workspace) -> None:
        self.data = data
        workspace.reserve(len(data) + 2 * _MARGIN)
        self._padded = workspace.padded
        self._size = len(data)
        self._bytes[: len(data)] = as_array(data)
        self._flags = workspace.flags[: len(data)]
        self.newline = self.positions(ord("\n"))
        self.start = np.concatenate(([0], self.newline[:-1] + 1))
        self.end, self.clean = self.trim(self.start, self.newline)
        self._flag_unclean()

    def __len__(self) -> int:
        return len(self.newline)

    @property
    def _bytes(self) -> Bytes:
        return self._padded[_MARGIN:]

    def positions(self, byte: int) -> Ints:
        """Where `byte` is. Searching an eighth as many packed flags is quicker, and exact if none holds two."""
        flags = np.equal(as_array(self.data), byte, out=self._flags)
        packed = np.packbits(flags, bitorder="little")
        places = np.flatnonzero(packed != 0)
        masks = packed.take(places)
        below = masks - 1
        if (masks & below).any():
            return np.flatnonzero(flags)
        places <<= 3
        places += np.bitwise_count(below)
        return places

    def _flag_unclean(self) -> None:
        """Colours and no-break spaces are rewritten before a line is read, and a NUL may part its fields."""
        for byte in (ESCAPE, 0):
            if byte in self.data:
                self.clean[self.newline.searchsorted(self.positions(byte))] = False
        if NO_BREAK_SPACE[1] in self.data:
            places = self.positions(NO_BREAK_SPACE[1])
            self.clean[self.newline.searchsorted(places[self.byte(places, -1) == NO_BREAK_SPACE[0]])] = False

    def append(self, extra: bytes) -> int:
        """Make `extra` readable, though no part of `data`. Returns its position."""
        at = self._size
        self._size += len(extra)
        if self._size + 2 * _MARGIN > len(self._padded):
            self._padded = np.concatenate((self._padded, np.zeros(len(extra), np.uint8)))
        self._bytes[at : self._size] = as_array(extra)
        return at

    def byte(self, at: Ints, shift: int = 0) -> Bytes:
        return self._padded[_MARGIN + shift :].take(at)

    def word(self, at: Ints, shift: int = 0) -> Words:
        """The eight bytes from each of `at + shift`, the first in the lowest bits."""
        words: Words = self._view("<u8", shift)[at]
        return words

    def window(self, at: Ints, width: int, shift: int = 0) -> Bytes:
        """A row of `width` bytes from each of `at + shift`."""
        rows: Bytes = self._view(f"V{width}", shift)[at].view(np.uint8).reshape(-1, width)
        return rows

    def _view(self, dtype: str, shift: int) -> NDArray[Any]:
        offset = _MARGIN + shift
        return np.ndarray(len(self._padded) - offset - np.dtype(dtype).itemsize + 1, dtype, self._padded, offset, (1,))

    def gather(self, starts: Ints, ends: Ints) -> Bytes:
        bounds = offsets(ends - starts)
        joined = np.empty(bounds[-1] + OVERRUN, np.uint8)
        pack_spans(self._bytes, starts, ends - starts, joined, bounds[:-1])
        return joined[: bounds[-1]]

    def trim(self, starts: Ints, ends: Ints) -> tuple[Ints, Bools]:
        """`ends` less trailing white space, and where that is exact: very long runs of it are given up on."""
        ends = ends.copy()
        exact = np.ones(len(ends), np.bool_)
        open_ = np.flatnonzero(self.byte(ends, -1) <= ord(" "))
        if len(open_) > len(ends) // 2:  # CRLF: one cheap step settles nearly all
            ends -= (self.byte(ends, -1) == ord("\r")) & (ends > starts)
            open_ = np.flatnonzero(self.byte(ends, -1) <= ord(" "))
        if len(open_):
            spaces = _IS_SPACE.take(self.window(ends[open_], _TRIMMED, -_TRIMMED)[:, ::-1])
            ends[open_] = np.maximum(ends[open_] - spaces.argmin(1), starts[open_])
            exact[open_] = ~spaces.all(1)
        return ends, exact

    def distance(self, starts: Ints, byte: bytes, window: Bytes) -> Ints:
        """How far the next `byte` is from each of `starts`, given their `window`. REACH means not found."""
        width = window.shape[1]
        found = _first(window == ord(byte)).astype(np.intp)
        if len(far := np.flatnonzero(found == width)):
            found[far] = _first_of_many(self.window(starts[far], REACH) == ord(byte))
        return found

    def distance_back(self, ends: Ints, byte: bytes) -> Ints:
        """How many bytes lie between the last `byte` and each of `ends`. REACH means not found."""

        def within_32(ends: Ints) -> Bytes:  # reversed bytes, and packbits' own order of bits, count from the end
            return _trailing_zeros(np.packbits(self.window(ends, 32, -32) == ord(byte)).view(">u4").astype(np.uint32))

        found = within_32(ends).astype(np.intp)
        for passed in range(32, REACH, 32):
            if not len(far := np.flatnonzero(found == passed)):
                break
            found[far] += within_32(ends[far] - passed)
        return found

    def equal(self, starts: Ints, others: Ints, lengths: Ints) -> Bools:
        """Whether each pair of spans has the same bytes. Spans longer than REACH count as different."""
        return _first_of_many(self.window(starts, REACH) != self.window(others, REACH)) >= lengths

    def changes(self, starts: Ints, lengths: Ints, window: Bytes) -> Bools:
        """Whether each span differs from the one before, given their `window`. The first one does."""
        shared = _first(window[1:] != window[:-1])
        changed = np.ones(len(starts), np.bool_)
        np.not_equal(lengths[1:], lengths[:-1], out=changed[1:])
        changed[1:] |= shared < np.minimum(lengths[1:], window.shape[1])
        if len(long := np.flatnonzero((lengths > window.shape[1]) & ~changed)):
            changed[long] = ~self.equal(starts[long], starts[long - 1], lengths[long])
        return changed

    def number(self, at: Ints, then: bytes) -> tuple[Ints, Ints, Bools]:
        """The number at each of `at`, the position after the `then` that must follow it, and whether that is so.

        Reads up to seven digits with no leading zero, all at once: pairs, then fours, then the whole.
        """
        digits = self.word(at)
        digits ^= _EACH_BYTE * ord("0")
        count = _first(digits.view(np.uint8).reshape(-1, 8) > 9)
        valid = (digits.astype(np.uint8) - 1 < 9) & (count < 8)
        after = at + count
        valid &= self.byte(after) == ord(then)
        after += 1
        digits <<= (8 - count) * 8
        for bits, mask, scale in ((8, 0x00FF00FF00FF00FF, 10), (16, 0x0000FFFF0000FFFF, 100)):
            digits *= scale << bits | 1
            digits >>= bits
            digits &= mask
        digits *= 10_000 << 32 | 1
        digits >>= 32
        return digits.astype(np.int32), after, valid

    def texts(self, starts: Ints, ends: Ints) -> bytes:
        """The spans, each followed by a newline."""
        joined = self.gather(starts, ends + 1)
        joined[np.cumsum(ends + 1 - starts) - 1] = ord("\n")
        return joined.tobytes()

    def holding(self, sign: re.Pattern[bytes], starts: Ints, ends: Ints) -> Ints:
        """Which of the spans hold `sign`."""
        found = [match.start() for match in sign.finditer(self.texts(starts, ends))]
        return np.cumsum(ends + 1 - starts).searchsorted(found, "right")


def as_word(text: bytes) -> int:
    """What `Block.word` gives for up to eight bytes, with zeros after them."""
    return int.from_bytes(text[:8], "little")


def _trailing_zeros(masks: Ints) -> Bytes:
    below = masks - 1
    below &= ~masks
    counts: Bytes = np.bitwise_count(below)
    return counts


def _first(flags: Bools) -> Bytes:
    """The first true column in each row of 8, 32 or 64 flags; the width if there is none."""
    return _trailing_zeros(np.packbits(flags, bitorder="little").view(f"<u{flags.shape[1] // 8}"))


def _first_of_many(flags: Bools) -> Ints:
    """The same for any width."""
    first = flags.argmax(1)
    found: Ints = np.where((first > 0) | flags[:, 0], first, flags.shape[1])
    return found
