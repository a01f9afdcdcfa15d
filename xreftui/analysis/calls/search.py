"""Finds the calls on the shortest chains between functions, from both ends, always growing the cheaper side.

To list what a pointer holds, or what calls through it, can take thousands of files. So each side puts that off, and
the two sides may meet at the pointer itself.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from xreftui.analysis.context import Context
from xreftui.runtime.printable import plural
from xreftui.semantics import pointers
from xreftui.semantics.entities import Entity
from xreftui.semantics.graph import Call, Graph, Indirect
from xreftui.syntax.roles import Role
from xreftui.syntax.tree import Trait

_FILES_FOR_CALLEES = 25  # that those of one function take, as a rule


class _Side:
    def __init__(self, ends: list[Entity], *, is_ahead: bool) -> None:
        self.is_ahead, self.frontier, self.length = is_ahead, ends, 0
        self.put_off: list[Indirect] = []  # what they lead to belongs to `frontier` too
        self.distance = dict.fromkeys(ends, 0)
        self.reached_by: dict[Entity, list[Call]] = defaultdict(list)

    def calls_to(self, functions: Iterable[Entity | None]) -> Iterator[Call]:
        """Those between its ends and some functions that it has reached."""
        pending = list(seen := dict.fromkeys(filter(None, functions)))
        for one in pending:
            for call in self.reached_by.get(one, ()):
                yield call
                if (nearer := call.caller if self.is_ahead else call.callee) and nearer not in seen:
                    seen[nearer] = None
                    pending.append(nearer)


class Search:
    def __init__(self, context: Context, is_left_out: Callable[[Entity], bool], *, guesses: bool) -> None:
        self._context, self._inquiry, self._is_left_out, self._guesses = context, context.inquiry, is_left_out, guesses
        self._graph = Graph(context.resolver, context.cancelled, guesses=guesses)
        self.length = 0  # no chain of so many calls, or fewer, has been missed
        self.is_cut_short = False

    def run(self, starts: list[Entity], goals: list[Entity], longest: int | None) -> list[Call]:
        ahead, behind = _Side(starts, is_ahead=True), _Side(goals, is_ahead=False)
        while all(side.frontier or side.put_off for side in (ahead, behind)) and not self.is_cut_short:
            is_far_enough = longest and ahead.length + behind.length >= longest
            if not (sides := [side for side in (ahead, behind) if side.put_off or not is_far_enough]):
                break
            side = min(sides, key=self._cost) if ahead.length else ahead
            self._advance(side, behind if side is ahead else ahead)
            if found := self._met(ahead, behind, longest or 1 << 30):
                return found
            if not self.is_cut_short:
                self.length = max(ahead.length + behind.length - bool(ahead.put_off or behind.put_off), self.length)
        return []

    def _met(self, ahead: _Side, behind: _Side, longest: int) -> list[Call]:
        stored = defaultdict(list)
        for half in behind.put_off:
            stored[half.pointer.word].append(half)
        pairs = ((site, half) for site in ahead.put_off for half in stored[site.pointer.word])
        joined = [
            call
            for site, half in pairs
            if half.stored and site.pointer.may_be(half.pointer)
            for call in site.calling(half.stored)
        ]
        newest = (function for function in (*ahead.frontier, *behind.frontier) if ahead.distance.get(function))
        lengths = {f: ahead.distance[f] + behind.distance[f] for f in newest if f in behind.distance}
        across = ahead.length + behind.length - 1
        if (least := min([*lengths.values(), across if joined else longest + 1])) > longest:
            return []
        met, joined = [one for one, length in lengths.items() if length == least], joined * (across == least)
        before, after = [call.caller for call in joined], [call.callee for call in joined]
        return [*ahead.calls_to([*met, *before]), *joined, *behind.calls_to([*met, *after])]

    def _cost(self, side: _Side) -> int:
        """In files, of its next step."""
        resolver, role = self._context.resolver, Role.STORED if side.is_ahead else Role.CALLED
        if side.put_off:
            return sum(
                len(pointers.files_with(resolver, pointer, role)) for pointer in {h.pointer for h in side.put_off}
            )
        if side.is_ahead:
            return _FILES_FOR_CALLEES * len(side.frontier)
        shared = [function for function in side.frontier[:200] if not function.has(Trait.STATIC) or function.is_member]
        return 4 * len(side.frontier) + sum(len(resolver.program.having(function.name)) for function in shared)

    def _advance(self, side: _Side, other: _Side) -> None:
        """Follow what it has put off, or else go one level further."""
        graph = self._graph
        self._inquiry.progress(f"seeking chains of {plural(self.length + 1, 'call')}")
        steps: Iterable[Iterable[Call]]
        if side.put_off:
            steps, side.put_off, graph.put_off = map(graph.through, side.put_off), [], None
        else:
            steps = map(graph.callees if side.is_ahead else graph.callers, side.frontier)
            side.frontier, side.length, graph.put_off = [], side.length + 1, side.put_off
        for calls in steps:
            self.is_cut_short = self._inquiry.cancelled.is_set()
            if self.is_cut_short:
                return
            for call in calls:
                self._take(call, side, other)

    def _take(self, call: Call, side: _Side, other: _Side) -> None:
        found = call.callee if side.is_ahead else call.caller
        if not (found and found.is_code and call.is_call and (self._guesses or call.match.is_certain)):
            return
        if found not in other.distance and self._is_left_out(found):
            return
        is_own_goal = side.is_ahead and side.distance.get(found) == 0 == other.distance.get(found)
        if found not in side.distance or is_own_goal:
            side.distance[found] = side.length
            side.frontier.append(found)
        if side.distance[found] == side.length:
            side.reached_by[found].append(call)
