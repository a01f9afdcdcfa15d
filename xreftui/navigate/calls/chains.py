"""The shortest chains of calls from some functions to others, by a search from both ends."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from xreftui.model.calls import CallTree
from xreftui.model.question import Hit, Inquiry, Question, Relation
from xreftui.navigate.calls.graph import Call, Graph
from xreftui.navigate.calls.level import call_hit, definition_hit, functions_of
from xreftui.navigate.calls.walk import add_node
from xreftui.navigate.meaning.entities import Entity
from xreftui.navigate.meaning.linker import Linker
from xreftui.runtime.printable import plural

MOST_WORK = 4000  # for each of the two searches: files read, and functions followed
NOT_FOLLOWED = "calls through local variables, functions passed as arguments, names that macros build"

_Calls = dict[Entity, list[Call]]  # by caller


class Chains(NamedTuple):
    roots: list[Hit]
    calls: list[Hit]
    why_none: str = ""


class _Side:
    def __init__(self, ends: list[Entity], relation: Relation) -> None:
        self.relation, self.frontier, self.length = relation, ends, 0
        self.distance = dict.fromkeys(ends, 0)
        self.reached_by: dict[Entity, list[Call]] = defaultdict(list)


class _Search:
    def __init__(
        self, linker: Linker, inquiry: Inquiry, leaves_out: Callable[[str], bool] | None, *, guesses: bool
    ) -> None:
        self._program, self._inquiry, self._leaves_out, self._guesses = linker.program, inquiry, leaves_out, guesses
        self._graph = Graph(linker, inquiry, guesses=guesses)
        self._limit = len(self._program.files) + MOST_WORK
        self.followed = self.length = 0  # no chain of `length` calls or fewer has been missed
        self.is_cut_short = False

    def run(self, starts: list[Entity], goals: list[Entity], longest: int | None) -> list[Call]:
        ahead, behind = _Side(starts, Relation.CALLEES), _Side(goals, Relation.CALLERS)
        while ahead.frontier and behind.frontier and self.length != longest:
            side, other = (ahead, behind) if not self.length or self._is_cheaper(ahead, behind) else (behind, ahead)
            is_whole = self._advance(side, other)
            if met := [one for one in side.frontier if one in other.distance]:
                least = min(other.distance[one] for one in met)
                met = [one for one in met if other.distance[one] == least]
                self.length, self.is_cut_short = side.length + least, not is_whole
                return [*_back(ahead, met), *_back(behind, met)]
            if not is_whole:
                self.is_cut_short = True
                break
            self.length += 1
        return []

    def _is_cheaper(self, ahead: _Side, behind: _Side) -> bool:
        """Callees cost a few files for each function; callers, every file that has the function's name."""
        cost = 12 * len(ahead.frontier)
        if cost <= 4 * len(behind.frontier):
            return True
        self._program.look_up(one.name for one in behind.frontier)
        return cost <= sum(3 + len(self._program.paths(one.name)) for one in behind.frontier)

    def _advance(self, side: _Side, other: _Side) -> bool:
        """One more level. False if it was stopped on the way."""
        frontier, side.frontier, side.length = side.frontier, [], side.length + 1
        is_ahead = side.relation is Relation.CALLEES
        for one in frontier:
            self._inquiry.progress(f"seeking chains of {plural(self.length + 1, 'call')}")
            self.followed += 1
            for call in self._graph.callees(one) if is_ahead else self._graph.callers(one):
                found = call.callee if is_ahead else call.caller
                if not (found and found.is_code and call.is_call and (self._guesses or call.tie.is_certain)):
                    continue
                if self._leaves_out and found not in other.distance and self._leaves_out(found.file.path):
                    continue
                if found not in side.distance or (
                    is_ahead and side.length == 1 and other.distance.get(found) == 0 == side.distance[found]
                ):
                    side.distance[found] = side.length
                    side.frontier.append(found)
                if side.distance[found] == side.length:
                    side.reached_by[found].append(call)
            if len(self._program.files) + self.followed > self._limit or self._inquiry.cancelled.is_set():
                return one is frontier[-1] and not self._inquiry.cancelled.is_set() and not side.frontier
        return True


def _back(side: _Side, met: list[Entity]) -> Iterator[Call]:
    """The calls between a side's ends and where it met the other."""
    pending, seen = list(met), set(met)
    for one in pending:
        for call in side.reached_by.get(one, ()):
            yield call
            if (nearer := call.caller if side.relation is Relation.CALLEES else call.callee) and nearer not in seen:
                seen.add(nearer)
                pending.append(nearer)


def chains(
    linker: Linker,
    question: Question,
    tree: CallTree,
    inquiry: Inquiry,
    longest: int | None = None,
    leaves_out: Callable[[str], bool] | None = None,
) -> Chains:
    """Fills `tree` with the shortest chains, and if all of those rest on a guess, the shortest certain ones too."""
    assert tree.goal
    starts = functions_of(linker, question, inquiry)
    goals = functions_of(linker, Question((tree.goal,), Relation.CALLERS), inquiry)
    if not (starts and goals):
        return Chains([], [], f"no function named {tree.goal if starts else ' or '.join(question.names)} is defined")
    sure = _Search(linker, inquiry, leaves_out, guesses=False)
    calls = sure.run(starts, goals, longest)
    search = _Search(linker, inquiry, leaves_out, guesses=True)
    calls += search.run(starts, goals, sure.length if calls else longest)
    if not calls:
        within = f" of up to {plural(search.length, 'call')}" if search.is_cut_short or search.length == longest else ""
        stop = f"; the search stopped after {plural(search.followed, 'function')}" if search.is_cut_short else ""
        lack = NOT_FOLLOWED + (", and the paths left out" if leaves_out else "")
        return Chains(
            [],
            [],
            f"no chain{within} from {' or '.join(question.names)} to {tree.goal} found{stop}. Not followed: {lack}",
        )
    if search.is_cut_short:
        inquiry.warn(f"the search stopped after {plural(search.followed, 'function')}, so some chains may be missing")
    by_caller: _Calls = defaultdict(list)
    for call in {call[:3]: call for call in calls}.values():
        assert call.caller
        by_caller[call.caller].append(call)
    return _laid_out(tree, [one for one in starts if one in by_caller], set(goals), by_caller)


def _laid_out(tree: CallTree, starts: list[Entity], goals: set[Entity], by_caller: _Calls) -> Chains:
    """Depth first, so that a chain reads from top to bottom."""
    merit = dict.fromkeys(goals, (0, False))  # of the best way on: its length, and whether it rests on a guess

    def through(call: Call) -> tuple[int, bool]:
        length, is_guess = merit.get(call.callee, (len(by_caller), True)) if call.callee else (0, True)
        return length + 1, is_guess or not call.tie.is_certain

    while better := {
        one: best for one, calls in by_caller.items() if (best := min(map(through, calls))) < merit.get(one, (1 << 30,))
    }:
        merit |= better
    roots, rows = list[Hit](), list[Hit]()
    pending = [(-1, one, list[Call]()) for one in sorted(starts, key=merit.__getitem__)[::-1]]
    while pending:
        parent, one, calls = pending.pop()
        if parent < 0:
            hit, node = definition_hit(one), tree.add(-1, one.symbol)
            roots.append(hit._replace(detail=hit.detail._replace(node=node)))
        else:
            hits = [call_hit(call, Relation.CALLEES) for call in sorted(calls, key=lambda call: call.at)]
            rows += add_node(tree, parent, one.symbol, hits, is_end=one in goals)
            node = len(tree.nodes) - 1
        if tree.nodes[node].repeats is None and (parent < 0 or one not in goals):
            children: _Calls = defaultdict(list)
            for call in sorted(by_caller[one], key=through):
                assert call.callee
                children[call.callee].append(call)
            pending += [(node, callee, calls) for callee, calls in reversed(children.items())]
            tree.opened.add(node)
    return Chains(roots, rows)
