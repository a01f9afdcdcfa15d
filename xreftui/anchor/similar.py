"""Finds what a line has become when no line has its text any more."""

import re
from bisect import bisect_left
from collections.abc import Collection, Sequence

from rapidfuzz import fuzz

from xreftui.anchor.quotes import CUT, SourceLines, squeeze
from xreftui.anchor.scopes import Span
from xreftui.checkout.paths.words import word_pattern

_ALIKE = 65  # per cent, for a line that still names the symbol or, if there is none, stands where expected
_ALIKE_UNAIDED = 80
_TIE = 3
_LONGEST = 2000  # characters compared: the cost is their square, and a minified file is one line
_SPANS = 10  # overloads tried on each side
_REACH = 40  # lines tried on each side of where the row should be


class Likeness:
    """Compares rows with the lines of one file. `names` are the listing's symbols."""

    def __init__(self, lines: SourceLines, names: Sequence[str]) -> None:
        self._lines = lines
        self._all_lines = range(1, len(lines) + 1)
        self._symbols = [word_pattern(name.encode("utf-8", "surrogateescape")) for name in names if name]
        self._naming: dict[re.Pattern[bytes], list[int]] = {}

    def closest(
        self, text: bytes, spans: Sequence[Span], expected: Sequence[int], taken: Collection[int]
    ) -> tuple[float, list[int]]:
        """The best score in the sorted `spans`, and the free lines that about reach it, likeliest first.

        A line that has lost the symbol counts only at an `expected` place: `unlock(a)` is not an edited `lock(a)`.
        """
        symbol = next((symbol for symbol in self._symbols if symbol.search(text)), None)
        pool = self._lines_naming(symbol) if symbol else self._all_lines
        tried: set[int] = set()
        nearest = bisect_left(spans, (expected[0],))
        for first, last in spans[max(nearest - _SPANS, 0) : nearest + _SPANS]:
            low, high = bisect_left(pool, first), bisect_left(pool, last + 1)
            at = min(max(bisect_left(pool, expected[0]), low), high)
            tried.update(pool[max(at - _REACH, low) : min(at + _REACH, high)])
            tried.update(line for line in expected if first <= line <= min(last, len(self._lines)))
        key = squeeze(text)
        scores = {}
        for line in tried:
            if line not in taken:
                aided = symbol.search(self._lines.text(line)) if symbol else line in expected
                least = _ALIKE if aided else _ALIKE_UNAIDED
                if score := _score(key, self._lines.key(line), least):
                    scores[line] = score
        best = max(scores.values(), default=0.0)
        close = sorted((line for line in scores if scores[line] > best - _TIE), key=lambda n: abs(n - expected[0]))
        return best, [line for line in close if line in expected] or close

    def _lines_naming(self, symbol: re.Pattern[bytes]) -> Sequence[int]:
        if symbol not in self._naming:
            self._naming[symbol] = [line for line in self._all_lines if symbol.search(self._lines.text(line))]
        return self._naming[symbol]


def _score(key: str, source: str, least: int) -> float:
    fragment = key.strip(CUT)
    compare = fuzz.partial_ratio if fragment != key and len(source) > len(fragment) else fuzz.ratio
    return float(compare(fragment[:_LONGEST], source[:_LONGEST], score_cutoff=least))
