"""Finding and ranking functions by name.

A set of characters per name rules most out. rapidfuzz decides among few names, and among those that `windows`
cannot see whole; `windows` decides among many, and prices them all.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from xreftui.model.reference import decode
from xreftui.query.alignment import WORST
from xreftui.query.language import Term, Test
from xreftui.query.windows import Windows
from xreftui.runtime.spans import Bools, Ints, as_array, gather, offsets
from xreftui.store.column import Column
from xreftui.store.functions import Functions

FEW = 500  # names; above this, making strings of them costs more than the windows do
BLOCK = 8192  # names a step, so that the windows stay in the processor's cache

# A match's penalty, least first. Ties go to the shorter name.
PER_COST = 2
WORDS_LEFT = 2  # `gocir` means getOrCreateConstIntReg before getOrCreateConstIntRegClass
SCATTERED = 3  # `set` means set_flag before scan_entry_table, but both before reset

NOT_ASCII = 1 << 31
_OTHER_BITS = {byte: 26 + (byte - ord("0")) % 4 for byte in b"0123456789"}
_CHARACTER_BITS = np.array(
    [1 << ((b | 32) - 97 if chr(b).isalpha() else _OTHER_BITS.get(b, 30)) for b in range(128)] + [NOT_ASCII] * 128,
    np.uint32,
)


class Matches(NamedTuple):
    ids: Ints  # rising
    penalty: Ints


class Names:
    """Searches over one store's functions. Not for two threads at once."""

    def __init__(self, functions: Functions) -> None:
        self._functions = functions
        self._characters = Column(np.uint32)
        self._word_starts = Column(np.uint64)
        self._described = self._parted = 0  # how many names each of those covers
        self._last: tuple[Term, int, Ints] | None = None  # the latest fuzzy term, how many names it saw, its matches

    def prepare(self, count: int, check: Callable[[], None], fully: bool) -> None:
        """Do ahead of time what searching the first `count` names would have to; `fully`, also what merely helps."""
        self._describe(count, check)
        check()
        import rapidfuzz.process  # noqa: F401

        self._word_starts.reserve(count, self._parted)
        for ids in _blocks(np.arange(self._parted, count)) if fully else ():
            check()
            self._word_starts[ids] = Windows(self._functions, ids, False).word_starts
            self._parted += len(ids)

    def _describe(self, count: int, check: Callable[[], None]) -> None:
        self._characters.reserve(count, self._described)
        while self._described < count:
            check()
            low, high = self._described, min(self._described + BLOCK, count)
            bounds = self._functions.bounds[low : high + 1]
            named = np.flatnonzero(bounds[1:] > bounds[:-1])
            if len(named):
                bits = _CHARACTER_BITS.take(self._functions.tape[bounds[0] : bounds[-1]])
                self._characters[low + named] = np.bitwise_or.reduceat(bits, bounds[named] - bounds[0])
            self._described = high

    def search(self, term: Term, count: int, check: Callable[[], None]) -> Matches:
        """The matches of `term`, read as if not negated, among the first `count` functions."""
        self._describe(count, check)
        ids = self._candidates(term, count)
        if not term.value.isascii():
            ids = ids[self._match_strings(term, ids)]
            return Matches(ids, np.zeros(len(ids), np.uint8))
        found = [Matches(ids[:0], np.zeros(0, np.uint8))]
        for block in _blocks(ids):
            check()
            found.append(self._search_block(term, block, many=len(ids) > FEW))
        matches = Matches(*map(np.concatenate, zip(*found, strict=True)))
        if term.test is Test.FUZZY:
            self._last = term, count, matches.ids
        return matches

    def _candidates(self, term: Term, count: int) -> Ints:
        wanted = _character_set(term.value) if term.value.isascii() else NOT_ASCII
        possible = self._characters[:count] & wanted == wanted
        if self._last and term.value.startswith(self._last[0].value):  # typing on can only narrow
            _, seen, matched = self._last
            return np.concatenate([matched[possible[matched]], np.flatnonzero(possible[seen:]) + seen])
        return np.flatnonzero(possible)

    def _search_block(self, term: Term, ids: Ints, many: bool) -> Matches:
        value = term.value.encode()
        windows = Windows(self._functions, ids, term.ignores_case)
        if many:
            matched = _match_windows(term.test, value, windows)
            unsure = np.flatnonzero(windows.cut & ~matched)
            matched[unsure] = self._match_strings(term, ids[unsure])
        else:
            matched = self._match_strings(term, ids)
        if np.count_nonzero(matched) < len(ids) // 2:
            ids, matched = ids[matched], matched[matched]
            windows = Windows(self._functions, ids, term.ignores_case)
        if len(ids) and ids[-1] < self._parted:
            windows.word_starts = self._word_starts.data.take(ids)
        cost, words_left = windows.align(value)
        scattered = windows.literal(value) == 0
        penalty = (
            np.minimum(cost, WORST) * PER_COST + words_left * np.uint8(WORDS_LEFT) + scattered * np.uint8(SCATTERED)
        )
        return Matches(ids[matched], penalty[matched])

    def _match_strings(self, term: Term, ids: Ints) -> Bools:
        if not len(ids):
            return np.zeros(0, np.bool_)
        value = term.value
        if term.test is Test.FUZZY:
            return _common_length(value, self._strings(ids, term), len(value)) > 0
        pairs = zip(self._strings(ids, term), self._strings(ids, term, bare=True), strict=True)
        return np.array([holds(term.test, value, name) or holds(term.test, value, bare) for name, bare in pairs])

    def _strings(self, ids: Ints, term: Term, bare: bool = False) -> list[str]:
        functions = self._functions
        starts, ends = functions.bounds[ids] + functions.qualifier[ids] * bare, functions.bounds[ids + 1] + 1
        joined = gather(functions.tape.data, starts, ends)
        joined[joined == ord("\n")] = ord(" ")
        joined[offsets(ends - starts)[1:] - 1] = ord("\n")
        text = decode(joined.tobytes())
        return (text.lower() if term.ignores_case else text).split("\n")[:-1]

    def near_misses(self, term: Term, count: int, check: Callable[[], None]) -> Matches:
        """The names that `term` is a typo for, or for a part of."""
        from rapidfuzz import fuzz, process
        from rapidfuzz.distance import OSA

        value, found = term.value, [Matches(np.zeros(0, np.int64), np.zeros(0, np.int64))]
        slips = 0 if len(value) < 4 else 1 if len(value) < 10 else 2  # in fewer letters, everything is near
        lacking = np.bitwise_count(np.uint32(_character_set(value)) & ~self._characters[:count])
        long_enough = np.diff(self._functions.bounds[: count + 1]) >= len(value) - slips
        for ids in _blocks(np.flatnonzero((lacking <= slips) & long_enough)) if slips else ():
            check()
            names = self._strings(ids, term)
            close = np.flatnonzero(_common_length(value, names, len(value) - slips))
            if not len(close):
                continue
            ids, names = ids[close], [names[at] for at in close]
            edits = process.cdist([value], self._strings(ids, term, bare=True), scorer=OSA.distance)[0]
            part = process.cdist([value], names, scorer=fuzz.partial_ratio)[0]
            near = (edits <= slips) | (part >= 100 * (1 - slips / len(value)) - 0.5)
            penalty = np.where(edits <= slips, edits, slips + 1 + (100 - part) // 4).astype(np.int64)
            found.append(Matches(ids[near], penalty[near]))
        return Matches(*map(np.concatenate, zip(*found, strict=True)))


def holds(test: Test, value: str, text: str) -> bool:
    """Whether `text` has `value` where `test` wants it."""
    if test is Test.PREFIX:
        return text.startswith(value)
    if test is Test.SUFFIX:
        return text.endswith(value)
    return text == value if test is Test.WHOLE else value in text


def _character_set(value: str) -> int:
    return int(np.bitwise_or.reduce(_CHARACTER_BITS[as_array(value.encode("utf-8", "replace"))]))


def _blocks(ids: Ints) -> Iterator[Ints]:
    return (ids[at : at + BLOCK] for at in range(0, len(ids), BLOCK))


def _common_length(value: str, names: list[str], at_least: int) -> Ints:
    """The longest subsequence that each name shares with `value`; 0 if it is under `at_least`."""
    from rapidfuzz import process
    from rapidfuzz.distance import LCSseq

    lengths: Ints = process.cdist([value], names, scorer=LCSseq.similarity, score_cutoff=at_least)[0]
    return lengths


def _match_windows(test: Test, value: bytes, windows: Windows) -> Bools:
    if test is Test.FUZZY:
        return windows.hold_in_order(value)
    found = windows.literal(value)
    if test in (Test.PREFIX, Test.WHOLE):
        found = found & windows.fronts
    if test in (Test.SUFFIX, Test.WHOLE):
        found = found & windows.last(len(value))
    return np.asarray(found != 0)
