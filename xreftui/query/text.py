"""Finding a string or a pattern in the references' texts.

Whole blocks of bytes are compared in numpy, which leaves the interpreter free for the screen. Texts never change,
so an answer is kept and only extended as references arrive.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from xreftui.model.reference import decode
from xreftui.runtime.pace import Pace
from xreftui.runtime.spans import Bools, Bytes, Ints
from xreftui.store.texts import Texts

if TYPE_CHECKING:
    from xreftui.query.patterns import Pattern

KEPT_ANSWERS = 8
FEW = 5000  # references; so few are quicker to recheck one by one than all the bytes are to scan
_COMMON_FIRST = b" \tetsrciaun_odlpm*,;()f"  # in source code; comparing a needle's rarest bytes first saves work
_WORD_BYTES = np.array([chr(byte).isalnum() or byte == ord("_") or byte > 127 for byte in range(256)])


class Needle(NamedTuple):
    value: str
    ignore_case: bool
    whole_word: bool = False

    def pattern(self) -> re.Pattern[str]:
        """The plain form of the search."""
        edges = (r"(?<!\w)", r"(?!\w)") if self.whole_word else ("", "")
        flags = re.IGNORECASE if self.ignore_case else 0
        return re.compile(edges[0] + re.escape(self.value) + edges[1], flags)

    def narrows(self, other: "Needle") -> bool:
        return other.value in self.value and not other.whole_word and other.ignore_case >= self.ignore_case


@lru_cache(64)
def word_pattern(word: str) -> re.Pattern[str]:
    return Needle(word, False, whole_word=True).pattern()


class TextSearch:
    """Searches over one store's texts. Not for two threads at once."""

    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self._answers: dict[Needle | Pattern, Bools] = {}

    def holding(self, needle: "Needle | Pattern", count: int, check: Callable[[], None]) -> Bools:
        """Which of the first `count` references hold `needle`. The result must not be changed."""
        known = self._answers.get(needle)
        if known is None:
            known = self._narrowed(needle)
        parts = [known]
        for first, data, bounds in self._texts.stretches(len(known), count):
            check()
            if isinstance(needle, Needle):
                parts.append(self._scan(needle, first, data, bounds))
            else:
                parts.append(self._recheck(needle.is_in, *needle.scan(data, bounds, check), first))
        self._answers.pop(needle, None)
        self._answers[needle] = found = np.concatenate(parts) if len(parts) > 1 else known
        if len(self._answers) > KEPT_ANSWERS:
            del self._answers[next(iter(self._answers))]
        return found[:count]

    def _narrowed(self, needle: "Needle | Pattern") -> Bools:
        for earlier, found in reversed(self._answers.items()):
            if not (isinstance(needle, Needle) and isinstance(earlier, Needle)):
                continue
            if needle.narrows(earlier) and np.count_nonzero(found) <= FEW:
                return self._recheck(needle.pattern().search, found.copy(), found, 0)
        return np.zeros(0, np.bool_)

    def _recheck(self, search: Callable[[str], object], found: Bools, unsure: Bools, first: int) -> Bools:
        pace, refs = Pace(), np.flatnonzero(unsure)
        for at, text in zip(refs.tolist(), self._texts.many(refs + first), strict=True):
            found[at] = bool(search(decode(text)))
            pace.breathe()
        return found

    def _scan(self, needle: Needle, first: int, data: Bytes, bounds: Ints) -> Bools:
        def holding(places: Ints) -> Bools:
            if len(places) > len(bounds):
                return np.asarray(np.diff(places.searchsorted(bounds)) > 0)
            found = np.zeros(len(bounds) - 1, np.bool_)
            found[bounds.searchsorted(places, "right") - 1] = True
            return found

        if not needle.value.isascii() or "\n" in needle.value:
            unsure = holding(np.flatnonzero(data > 127))
            return self._recheck(needle.pattern().search, unsure.copy(), unsure, first)
        places = _find(data, needle.value.encode(), needle.ignore_case)
        if not needle.whole_word:
            return holding(places)
        before, after = data[places - 1], data[places + len(needle.value)]  # `data` ends in a newline
        found = holding(places[~_WORD_BYTES[before] & ~_WORD_BYTES[after]])
        # A byte past ASCII may or may not be part of a letter.
        return self._recheck(needle.pattern().search, found, holding(places[(before | after) > 127]) & ~found, first)


def _find(data: Bytes, value: bytes, ignore_case: bool) -> Ints:
    """Every place in `data` where `value` begins."""

    def equal(some: Bytes, byte: int) -> Bools:
        return np.asarray((some | np.uint8(32) if ignore_case and chr(byte).islower() else some) == byte)

    room = max(len(data) - len(value) + 1, 0)
    order = sorted(range(len(value)), key=lambda at: _COMMON_FIRST.find(value[at]) % 256, reverse=True)
    likely = equal(data[order[0] :][:room], value[order[0]])
    for at in order[1:2]:
        likely &= equal(data[at:][:room], value[at])
    places = np.flatnonzero(likely)
    for at in order[2:]:
        places = places[equal(data[at:].take(places), value[at])]
    return places
