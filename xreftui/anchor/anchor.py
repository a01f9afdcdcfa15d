"""Finds where a listing's rows are in today's version of one file. Pure: it reads nothing.

EXACT and MOVED need the same text, in the listed function, with order or spacing to single it out among its twins.
Whatever rests on less is CHANGED or AMBIGUOUS. No two rows are surely given the same line.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from xreftui.anchor.align import START, Open, Pair, align, beam_for
from xreftui.anchor.quotes import WORD, SourceLines, indentation, is_indented, squeeze
from xreftui.anchor.scopes import Scopes, Span, bare, within
from xreftui.model.reference import Row, Status, decode
from xreftui.source.source import Source

_CROWD = 500  # spacing says little about more identical rows than this, and would take long to weigh
_RIVALS = 16
_GROWTH, _SLACK = 3, 50  # a factor, and lines
_RENAMED = 70  # per cent alike, for a new function name to be taken for an old one


class Anchor(NamedTuple):
    """`rivals`, for an AMBIGUOUS row, stand for all the lines that it could be; none if it could be elsewhere."""

    status: Status
    line: int = 0
    rivals: tuple[int, ...] = ()


@dataclass(slots=True)
class _Hit:
    """One distinct row, and what is known of it so far."""

    line: int
    text: bytes
    function: str | None
    key: str = ""
    twins: list[int] = field(default_factory=list)  # shared by the hits of one function and key
    now: int = 0  # set once it is sure
    guess: Anchor | None = None


def anchor(rows: Sequence[Row], lines: SourceLines, source: Source, names: Sequence[str]) -> list[Anchor]:
    """An anchor for each of `rows`, which may be in any order and may repeat."""
    scopes = Scopes(lines, source)
    # A row that names its own "function" may be giving the symbol or the callee. If all do, that is the column's use.
    scoped = source.has_grammar and not all(_names_itself(row.text, row.function) for row in rows if row.function)
    undisturbed = all(lines.is_quoted(row.line, row.text) for row in rows)
    if undisturbed and (not scoped or _functions_allow(rows, lines, scopes)):
        return [Anchor(Status.EXACT, row.line) for row in rows]

    hits: dict[int, _Hit] = {}  # one per listed line, unless two rows quote it differently
    others: dict[tuple[int, bytes], _Hit] = {}
    chosen = []
    for row in rows:
        hit = _Hit(row.line, row.text, bare(row.function) if scoped else None, squeeze(row.text))
        first = hits.setdefault(row.line, hit)
        chosen.append(first if first.key == hit.key else others.setdefault((row.line, row.text), hit))
    _Anchoring(sorted([*hits.values(), *others.values()], key=lambda hit: hit.line), lines, source, scopes).run(names)
    return [
        Anchor(Status.EXACT if hit.now == hit.line else Status.MOVED, hit.now)
        if hit.now
        else hit.guess or Anchor(Status.GONE)
        for hit in chosen
    ]


def _names_itself(text: bytes, function: str | None) -> bool:
    return bool(function) and function in WORD.findall(decode(text))


def _functions_allow(rows: Sequence[Row], lines: SourceLines, scopes: Scopes) -> bool:
    """Whether rows whose text is all in place are so by more than chance, given the functions they name."""
    strays = [
        (row, name) for row in rows if (name := bare(row.function)) and not within([row.line], scopes.bodies(name))
    ]
    if not strays:
        return True
    listed = {row.line for row in rows}
    confirmed = listed - {row.line for row, _ in strays}
    for text, name in {(row.text, name) for row, name in strays}:
        bodies = scopes.bodies(name)
        if bodies and not confirmed.issuperset(within(lines.twins(text), bodies)):
            return False
    return all(
        _names_itself(row.text, name)
        or (len(listed) > 1 and (scopes.bodies(name) or scopes.around(name)))
        or within([row.line], scopes.around(name))
        for row, name in strays
    )


class _Anchoring:
    """The passes over the hits of one changed file, surest first."""

    def __init__(self, hits: list[_Hit], lines: SourceLines, source: Source, scopes: Scopes) -> None:
        self._hits = hits
        self._lines = lines
        self._source = source
        self._scopes = scopes
        self._taken: set[int] = set()

    def run(self, names: Sequence[str]) -> None:
        self._find_twins()
        self._pair_by_order()
        # The second round is for blocks that changed places, which the first had to leave out.
        for _ in range(2):
            self._pair_by_spacing()
        self._compare(names)
        self._follow_renames()
        self._look_elsewhere()

    def _find_twins(self) -> None:
        for hit, *rest in self._groups():
            twins = self._lines.twins(hit.text)
            function = hit.function
            if function:
                if own := within(twins, self._scopes.bodies(function)):
                    twins = own
                elif _names_itself(hit.text, function) and not self._is_header(hit, function):
                    function = None
                else:
                    twins = within(twins, self._scopes.around(function)) if twins else []
            for member in (hit, *rest):
                member.twins, member.function = twins, function

    def _is_header(self, hit: _Hit, function: str) -> bool:
        """Whether a row that names its function is likely its first line, changed since."""
        return bool(self._scopes.bodies(function)) and not self._lines.twins(hit.text)

    def _pair_by_order(self) -> None:
        """Pair identical rows with as many twins: in one function, or where the text or the spacing is proof enough."""
        groups = sorted(self._groups(), key=lambda group: group[0].function is None)
        for group in groups:
            twins = self._free(group[0].twins)
            if len(group) == len(twins):
                shifts = {twin - hit.line for hit, twin in zip(group, twins, strict=True)}
                if len(shifts) == 1 or len(group) > _CROWD or self._in_own_function(group[0]):
                    for hit, twin in zip(group, twins, strict=True):
                        self._settle(hit, twin)
            elif len(group) > _CROWD and twins:
                rivals = _sample(twins)
                for rank, hit in enumerate(group):
                    hit.guess = Anchor(Status.AMBIGUOUS, twins[min(rank, len(twins) - 1)], rivals)
                    hit.twins = []

    def _in_own_function(self, hit: _Hit) -> bool:
        return bool(hit.function and within(hit.twins[:1], self._scopes.bodies(hit.function)))

    def _pair_by_spacing(self) -> None:
        for group in self._groups():
            if group[0].twins:
                twins = self._free(group[0].twins)
                for hit in group:
                    hit.twins, hit.guess = twins, None
        beam = beam_for(sum(not hit.now and bool(hit.twins) for hit in self._hits))
        indented = any(is_indented(hit.text) for hit in self._hits)
        for before, run, after in list(self._runs()):
            run = [hit for hit in run if hit.twins]
            rows = [Open(hit.line, hit.twins, hit.function, indentation(hit.text) if indented else None) for hit in run]
            choices = align(rows, before, after, beam, self._lines.indentation)
            for hit, choice in zip(run, choices, strict=True):
                if choice.sure and choice.line and choice.line not in self._taken:
                    self._settle(hit, choice.line)
                elif choice.line or not choice.sure:
                    hit.guess = Anchor(Status.AMBIGUOUS, choice.likeliest, _sample(hit.twins))

    def _follow_renames(self) -> None:
        """Give the rows that a function has lost to an unlisted one that holds most of them, or has a like name."""
        listed = {hit.function for hit in self._hits}
        orphans = defaultdict(list)
        for hit in self._unplaced():
            if hit.function:
                orphans[hit.function].append(hit)
        for name, hits in orphans.items():
            homes = [self._homes(hit) for hit in hits]
            votes = Counter(home for found in homes for home in found if home not in listed)
            most = max(votes.values(), default=0)
            likely = [
                home
                for home, count in votes.items()
                if count == most and (2 * count > len(hits) > 2 or _alike(name, home))
            ]
            if len(likely) == 1:
                for hit, found in zip(hits, homes, strict=True):
                    if twins := self._free(found.get(likely[0], [])):
                        self._change(hit, twins[0])

    def _homes(self, hit: _Hit) -> dict[str, list[int]]:
        """The free lines with the hit's text, nearest the listed line, by function."""
        twins = self._lines.twins(hit.text)
        at = bisect_left(twins, hit.line)
        homes = defaultdict(list)
        for twin in self._free(twins[max(at - _RIVALS, 0) : at + _RIVALS]):
            if function := self._source.function_at(twin):
                homes[bare(function.name) or ""].append(twin)
        return homes

    def _compare(self, names: Sequence[str]) -> None:
        if not self._unplaced():
            return
        from xreftui.anchor.similar import Likeness

        likeness = Likeness(self._lines, names)
        # A line that may well be another row, unchanged, is not on offer.
        taken = self._taken | {hit.guess.line for hit in self._hits if hit.guess}
        found = []
        for before, run, after in self._runs():
            for hit in run:
                if not hit.guess:
                    neighbours = sorted(filter(None, (before, after)), key=lambda pair: abs(pair[0] - hit.line))
                    expected = [hit.line + now - listed for listed, now in neighbours]
                    found.append((hit, *likeness.closest(hit.text, self._room(hit, before, after), expected, taken)))
        for hit, _, closest in sorted(found, key=lambda entry: -entry[1]):
            free = self._free(closest)
            if len(free) == 1:
                self._change(hit, free[0])
            elif free:
                hit.guess = Anchor(Status.AMBIGUOUS, free[0], _sample(sorted(free)))

    def _room(self, hit: _Hit, before: Pair, after: Pair | None) -> list[Span]:
        """Where an edited row can be: in its function, or else between its neighbours."""
        if hit.function:
            return self._scopes.bodies(hit.function) or self._scopes.around(hit.function)
        first, last = before[1] + 1, after[1] - 1 if after and after[1] > before[1] else len(self._lines)
        # With a neighbour on one side only, the other bound is how far code plausibly grows between two rows.
        if after and before == START:
            first = max(first, after[1] - _GROWTH * (after[0] - hit.line) - _SLACK)
        elif not after and before != START:
            last = min(last, before[1] + _GROWTH * (hit.line - before[0]) + _SLACK)
        return [(first, last)]

    def _look_elsewhere(self) -> None:
        """A text where the row should not be may still be the row, if it is unique or between the row's neighbours."""
        for before, run, after in self._runs():
            for hit in run:
                twins = [] if hit.guess else self._lines.twins(hit.text)
                if len(twins) > 1:
                    at = bisect_left(twins, before[1])
                    twins = within(twins[at : at + _RIVALS], [(before[1], after[1])]) if before[0] and after else []
                if free := self._free(twins):
                    hit.guess = Anchor(Status.AMBIGUOUS, free[0])

    def _groups(self) -> list[list[_Hit]]:
        """The hits that are not sure yet, identical ones together."""
        groups = defaultdict(list)
        for hit in self._hits:
            if not hit.now:
                groups[hit.function, hit.key].append(hit)
        return list(groups.values())

    def _runs(self) -> Iterator[tuple[Pair, list[_Hit], Pair | None]]:
        """Each run of hits that are not sure yet, between its sure neighbours."""
        before: Pair = START
        run: list[_Hit] = []
        for sure, hits in groupby(self._hits, key=lambda hit: hit.now > 0):
            if sure:
                pairs = [(hit.line, hit.now) for hit in hits]
                if run:
                    yield before, run, pairs[0]
                before, run = pairs[-1], []
            else:
                run = list(hits)
        if run:
            yield before, run, None

    def _unplaced(self) -> list[_Hit]:
        return [hit for hit in self._hits if not hit.now and not hit.guess]

    def _free(self, lines: list[int]) -> list[int]:
        return [line for line in lines if line not in self._taken]

    def _settle(self, hit: _Hit, line: int) -> None:
        hit.now = line
        self._taken.add(line)

    def _change(self, hit: _Hit, line: int) -> None:
        hit.guess = Anchor(Status.CHANGED, line)
        self._taken.add(line)


def _sample(lines: list[int]) -> tuple[int, ...]:
    """Enough of the sorted `lines`, both ends among them, to tell whether they share a function."""
    return (*lines[:: len(lines) // _RIVALS + 1], lines[-1])


def _alike(name: str, other: str) -> bool:
    from rapidfuzz import fuzz

    return bool(fuzz.ratio(name, other) >= _RENAMED)
