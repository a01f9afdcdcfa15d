"""Splits a line that holds many `12 text` rows, as text extractors leave a Kythe page.

Code holds numbers too, so the split is chosen as a whole: numbers never fall, one identifier is in every row, and
among such splits the one with the most believable cuts wins. The cost is O(n log n).
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from xreftui.listing.shapes import EVIDENCE_BYTES, NUMBER, pattern

_CUT = pattern(rb"(?<!\S)%s(?= )" % NUMBER)
_IDENTIFIER = pattern(rb"(?<!\w)[A-Za-z_]\w{0,200}+(?!\w)")
_OPERATOR_NEXT = pattern(rb" (?:[-+*/%&|^<>=!?:]{1,2}(?: |\Z)|[;,)\]])")
_STATEMENT_ENDS = (b";", b"{", b"}", b"()")  # the last also ends an OpenGrok scope
_ROW_START = pattern(rb" *+(?:[A-Za-z_#@~]|\*\w|/[/*]|\} \w)")  # what follows no number in code
_COMMENT_TO_END = pattern(rb"//|/\*(?!.*\*/)|\A\s*+\*\s|#\s")
_SYMBOLS_TRIED = 6  # the symbol is in every row, so it is among the commonest identifiers
_LONGEST_REPEAT = 2000

# A cut's worth. Any believable cut is worth about one row, so that the most rows win and the context breaks ties.
_AFTER_STATEMENT = 12
_PLAIN = 10
_BESIDE_OPERATOR = 8
_BETWEEN_OPERATORS = -1  # `+ 64 *` is arithmetic


class _Cut(NamedTuple):
    start: int
    end: int
    number: int
    worth: int


def split_rows(text: bytes, warn: Callable[[str], None] | None = None) -> list[tuple[int, bytes]]:
    """The line number and text of each row. `text` starts with a row."""
    rows, doubtful = _split(text)
    if warn and (doubtful or any(_holds_plain_break(code) for _, code in rows)):
        warn("Line breaks were lost, and not all could be found again, so some rows may be run together.")
    return rows


def has_plain_break(rows: list[tuple[int, bytes]]) -> bool:
    """Whether two of the `rows` are parted where no single line of code could have a number."""
    return any(_is_plain_break(before, after) for (_, before), (_, after) in pairwise(rows))


def _is_plain_break(before: bytes, after: bytes) -> bool:
    """A number stands between the end of a statement or a call, and a word, and is in no comment or string."""
    if not before.endswith((b";", b"{", b"}", b")")) or not _ROW_START.match(after):
        return False
    before = before[-EVIDENCE_BYTES:]
    return not (_COMMENT_TO_END.search(before) or before.count(b'"') % 2 or before.count(b"'") % 2)


def _holds_plain_break(code: bytes) -> bool:
    code = code[:_LONGEST_REPEAT]
    return any(_is_plain_break(code[: cut.start()].rstrip(), code[cut.end() :]) for cut in _CUT.finditer(code))


@lru_cache(maxsize=1)  # detection and reading ask about the same line
def _split(text: bytes) -> tuple[list[tuple[int, bytes]], bool]:
    cuts = _without_repeated_insides(text, [_cut(text, *match.span()) for match in _CUT.finditer(text)])
    if not cuts:
        return [(int(text), b"")], False
    best, places = (0, cuts[:1]), []
    if len(cuts) > 1:
        for symbol, count in Counter(_IDENTIFIER.findall(text)).most_common(_SYMBOLS_TRIED):
            if (count - 1) * _AFTER_STATEMENT <= best[0]:  # it is in too few rows to do better
                break
            starts = [match.start() for match in re.finditer(rb"%s(?!\w)(?<!\w%s)" % (symbol, symbol), text)]
            if (chain := _best_chain(cuts, starts))[0] > best[0]:
                best, places = chain, starts
    chosen = best[1]
    ends = [cut.start for cut in chosen[1:]] + [len(text)]
    rows = [(cut.number, text[cut.end + 1 : end].rstrip()) for cut, end in zip(chosen, ends, strict=True)]
    return rows, _leaves_rows(cuts, chosen, places)


def _cut(text: bytes, start: int, end: int) -> _Cut:
    before = text[max(0, start - 8) : start].rstrip()
    operators = bool(before and before[-1] in b"+-*/%&|^<>=?(,[") + bool(_OPERATOR_NEXT.match(text, end))
    if before.endswith(_STATEMENT_ENDS):
        worth = _AFTER_STATEMENT
    else:
        worth = (_PLAIN, _BESIDE_OPERATOR, _BETWEEN_OPERATORS)[operators]
    return _Cut(start, end, int(text[start:end]), worth)


def _without_repeated_insides(text: bytes, cuts: list[_Cut]) -> list[_Cut]:
    """A row comes once per occurrence on its line. Two equal rows are whole, so the numbers inside them are code."""
    next_equal: dict[int, int] = {}
    latest: dict[int, _Cut] = {}
    for cut in cuts:
        if cut.number in latest:
            next_equal[latest[cut.number].start] = cut.start
        latest[cut.number] = cut
    kept, whole_until, twin = [], 0, -1
    for cut in cuts:
        if cut.start < whole_until and cut.start != twin:
            continue
        kept.append(cut)
        other = next_equal.get(cut.start, 0)
        if 0 < other - cut.start <= _LONGEST_REPEAT and text.startswith(row := text[cut.start : other].rstrip(), other):
            twin, whole_until = other, other + len(row)
    return kept


def _best_chain(cuts: list[_Cut], places: list[int]) -> tuple[int, list[_Cut]]:
    """The worthiest non-falling chain from the first cut with one of `places` in every row, and its worth."""
    first = cuts[0]
    # The chains worth going on with, by their last number. Each is worth more than those before it.
    numbers, chains, previous = [first.number], [(0, 0)], {}
    for gap, members in groupby(range(1, len(cuts)), lambda index: bisect_left(places, cuts[index].start)):
        if gap in (0, len(places)):
            continue
        # Cuts with no place between them exclude each other, so none is entered before all have looked.
        entries = []
        for index in members:
            cut = cuts[index]
            if at := bisect_right(numbers, cut.number):
                worth, previous[index] = chains[at - 1]
                entries.append((cut.number, worth + cut.worth, index))
        for number, worth, index in entries:
            at = bisect_right(numbers, number)
            start = at - (numbers[at - 1] == number)
            if worth > chains[at - 1][0] or (worth == chains[at - 1][0] and start < at):
                stop = bisect_right(chains, (worth, len(cuts)), at)
                numbers[start:stop], chains[start:stop] = [number], [(worth, index)]
    chain = [chains[-1][1]]
    while chain[-1]:
        chain.append(previous[chain[-1]])
    return chains[-1][0], [cuts[index] for index in reversed(chain)]


def _leaves_rows(cuts: list[_Cut], chosen: list[_Cut], places: list[int]) -> bool:
    """Whether a number that follows a statement, and has the symbol after it, was left inside a row."""
    taken = set(chosen)
    return any(
        cut.worth == _AFTER_STATEMENT and cut not in taken and bisect_left(places, cut.start) < bisect_left(places, end)
        for cut, (_, end) in zip(cuts, pairwise([*(cut.start for cut in cuts), 1 << 62]), strict=True)
    )
