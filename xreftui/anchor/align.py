"""Chooses among identical lines by order and spacing, and says how sure the choice is.

An edit shifts all that follows it, so neighbouring rows tend to have moved by the same amount. A reading of a run of
rows pays for each change of shift and for each row it leaves out. A row's choice is sure only if every reading that
treats it otherwise costs `_SURE` more. The search keeps a beam, so it is linear in the rows.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from heapq import nsmallest
from math import inf, log2
from typing import NamedTuple

Pair = tuple[int, int]  # a listed line, and its line now

START: Pair = (0, 0)

_SURE = 2.0
_EDIT = 2.0  # any change of shift: an unchanged one is rarely chance
_JUMP = 8.0  # the most that a change costs, since code is also moved about in blocks
_LEFT_OUT = 10.0  # more than one jump and less than two: a lone twin far from its neighbours is another line
_REINDENTED = 3.0
_DRIFT_LINES = 10  # over this many lines, a shift is expected to change by about one
_WORK = 60_000  # readings kept in all, over one file's rows
_WIDEST, _NARROWEST = 200, 6


class Open(NamedTuple):
    """A row that has yet to be placed."""

    line: int
    twins: list[int]
    function: str | None  # set if the twins were chosen by it; functions may change places
    indentation: int | None  # None if the listing did not keep it


class Choice(NamedTuple):
    line: int  # 0 for "none of them"
    sure: bool
    likeliest: int  # the best of the twins, even where none is better


def beam_for(rows: int) -> int:
    """How many readings to keep in a file with so many open rows. Ordinary files get a nearly exhaustive search."""
    return min(max(_WORK // (rows + 1), _NARROWEST), _WIDEST)


def align(
    rows: Sequence[Open], before: Pair, after: Pair | None, beam: int, indentation_at: Callable[[int], int]
) -> list[Choice]:
    """A choice for each of `rows`, which are in line order and lie between the placed rows `before` and `after`."""
    functions = {row.line: row.function for row in rows}
    layers = []
    reached = {before: 0.0}
    for row in rows:
        steps = []
        for last in reached:
            free = last == before or (row.function is not None and functions[last[0]] != row.function)
            for twin in _tried(row, last, after, free, reach=2 + beam // 25):
                reindented = row.indentation not in (None, indentation_at(twin))
                steps.append((last, (row.line, twin), _cost(last, (row.line, twin)) + _REINDENTED * reindented))
            steps.append((last, last, _LEFT_OUT * (2 if row.function else 1)))
        costs: dict[Pair, float] = {}
        for last, pair, cost in steps:
            costs[pair] = min(costs.get(pair, inf), reached[last] + cost)
        kept = {pair: costs[pair] for pair in nsmallest(beam, costs, key=costs.__getitem__)}
        layers.append((reached, [step for step in steps if step[1] in kept]))
        reached = kept

    remaining = {pair: _cost(pair, after) if after else 0.0 for pair in reached}
    choices = []
    for row, (reached, steps) in zip(reversed(rows), reversed(layers), strict=True):
        earlier: dict[Pair, float] = {}
        totals: dict[int, float] = {}
        for last, pair, cost in steps:
            cost += remaining.get(pair, inf)
            earlier[last] = min(earlier.get(last, inf), cost)
            line = 0 if pair == last else pair[1]
            totals[line] = min(totals.get(line, inf), reached[last] + cost)
        best, *others = sorted(totals, key=totals.__getitem__)
        sure = not others or totals[others[0]] - totals[best] >= _SURE
        choices.append(Choice(best, sure, best or (others or row.twins)[0]))
        remaining = earlier
    return choices[::-1]


def _tried(row: Open, last: Pair, after: Pair | None, free: bool, reach: int) -> set[int]:
    """The next few twins, and those around where each neighbour's shift points. Only a `free` row may go back."""
    twins = row.twins
    following = bisect_right(twins, last[1])
    tried = set(twins[following : following + reach])
    for listed, now in (last, after or last):
        pointed = bisect_left(twins, row.line + now - listed)
        tried.update(twins[max(pointed - reach, 0 if free else following) : pointed + reach])
    return tried


def _cost(last: Pair, pair: Pair) -> float:
    distance = pair[0] - last[0]
    change = abs(pair[1] - last[1] - distance)
    if last == START:
        # Being near the listed line breaks ties, and is never enough to be sure.
        return _SURE * change / (change + 50)
    if pair[1] <= last[1]:
        return _JUMP
    return min(_EDIT + log2(1 + change / (1 + distance / _DRIFT_LINES)), _JUMP) if change else 0.0
