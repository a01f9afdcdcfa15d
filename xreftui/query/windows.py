"""Matching many names at once, a bit per character.

Each name is seen through a window on its last 64 bytes, and a set of positions in it is one uint64. So a step of
`alignment.align` becomes a few integer operations over all names together.
"""

from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from xreftui.query.alignment import FIRST_MID_WORD, LATER_WORD, MID_WORD, SAME_WORD, WORST
from xreftui.runtime.spans import Bools, Ints
from xreftui.store.functions import Functions

Bits: TypeAlias = NDArray[np.uint64]
WIDTH = 64
ONE = np.uint64(1)


def _after_first(bits: Bits) -> Bits:
    return bits ^ -bits


class Windows:
    def __init__(self, functions: Functions, ids: Ints, ignore_case: bool) -> None:
        starts, ends = functions.bounds[ids], functions.bounds[ids + 1]
        shown = np.maximum(starts, ends - WIDTH)
        tape = functions.tape.data
        self.bytes: NDArray[np.uint8] = as_strided(tape, (len(tape) - WIDTH + 1, WIDTH), (1, 1))[shown]
        self.cut: Bools = shown > starts
        self.inside: Bits = (ONE << (ends - shown).astype(np.uint64)) - ONE
        self.fronts: Bits = (~self.cut).astype(np.uint64)  # where the name and the bare name begin
        if functions.qualifier.written:
            self.fronts |= ONE << (starts + functions.qualifier[ids] - shown).astype(np.uint64)
        self._ignore_case = ignore_case
        self._found: dict[int, Bits] = {}

    def _bits(self, flags: Bools) -> Bits:
        bits: Bits = np.packbits(flags.ravel(), bitorder="little").view("<u8") & self.inside
        return bits

    def _between(self, first: str, last: str) -> Bits:
        return self._bits(self.bytes - np.uint8(ord(first)) <= ord(last) - ord(first))

    @cached_property
    def _folded(self) -> NDArray[np.uint8]:
        return self.bytes | np.uint8(32)

    def find(self, byte: int) -> Bits:
        if byte not in self._found:
            folds = self._ignore_case and ord("a") <= byte <= ord("z")
            self._found[byte] = self._bits((self._folded if folds else self.bytes) == byte)
        return self._found[byte]

    @cached_property
    def word_starts(self) -> Bits:
        lower, upper = self._between("a", "z"), self._between("A", "Z")
        small = lower | self._between("0", "9") | self._bits(self.bytes > 127)
        return (small & ~((small | upper) << ONE)) | (upper & (~(upper << ONE) | (lower >> ONE)))

    def literal(self, term: bytes) -> Bits:
        """Where `term` begins as a substring."""
        found = self.find(term[0])
        for at, byte in enumerate(term[1:], 1):
            found = found & (self.find(byte) >> np.uint64(at))
        return found

    def last(self, length: int) -> Bits:
        """Where a suffix of `length` bytes begins."""
        return (self.inside ^ (self.inside >> ONE)) >> np.uint64(length - 1)

    def hold_in_order(self, term: bytes) -> Bools:
        reached = self.find(term[0])
        for byte in term[1:]:
            reached = _after_first(reached) & self.find(byte)
        return np.asarray(reached != 0)

    def align(self, term: bytes) -> tuple[Ints, Bools]:
        """Each name's cost, and whether words are left over after its best alignment."""
        starts, letter = self.word_starts, self.find(term[0])
        inner = ~starts
        heads = self.fronts | (((self.fronts & inner) + inner) & starts)
        # reached[c]: where the term so far can end at a cost of c or less. Costs past the last row add nothing.
        reached = np.empty((FIRST_MID_WORD + 1, len(starts)), np.uint64)
        reached[:LATER_WORD] = heads & letter
        reached[LATER_WORD:FIRST_MID_WORD] = (heads | starts) & letter
        reached[FIRST_MID_WORD] = letter
        for byte in term[1:]:
            reached = reached[np.arange(min(len(reached) + MID_WORD, WORST)).clip(max=len(reached) - 1)]
            beyond, following = _after_first(reached), reached << ONE
            carried = (following & inner) + inner  # the carry runs through the word and lands on the next one
            reached = following | (carried & starts)
            reached[LATER_WORD:] |= beyond[:-LATER_WORD] & starts
            reached[SAME_WORD:] |= (carried[:-SAME_WORD] ^ inner) & inner
            reached[MID_WORD:] |= beyond[:-MID_WORD]
            reached &= self.find(byte)
        cost = (reached == 0).sum(axis=0, dtype=np.uint8)
        ends = reached[np.minimum(cost, len(reached) - 1), np.arange(len(cost))]
        cost[ends == 0] = WORST
        return cost, (ends < starts) & (ends < (ends ^ starts))  # the top bit of `ends` is below that of `starts`
