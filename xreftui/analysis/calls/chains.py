"""The shortest chains of calls from some functions to others, by way of any that they must pass, as a tree."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from xreftui.analysis.calls.avoiding import Avoided
from xreftui.analysis.calls.level import functions_of
from xreftui.analysis.calls.search import Search
from xreftui.analysis.calls.walk import add_node
from xreftui.analysis.context import Context
from xreftui.analysis.globs import expanded
from xreftui.analysis.hits import call_hit, definition_hit
from xreftui.model.calls import CallTree
from xreftui.model.question import Hit, Question, Relation, Route
from xreftui.runtime.printable import plural
from xreftui.semantics.entities import Entity
from xreftui.semantics.graph import Call

NOT_FOLLOWED = "calls through local variables, and functions passed as arguments"
_FAR = 1 << 30


class Chains(NamedTuple):
    roots: list[Hit]
    calls: list[Hit]
    why_none: str = ""


class _Stop(NamedTuple):
    """A function on a chain, with how many of the route's names the chain has passed by then."""

    function: Entity
    stage: int


class _Step(NamedTuple):
    call: Call
    start: _Stop
    end: _Stop


def chains(context: Context, questions: list[Question], tree: CallTree, longest: int | None, route: Route) -> Chains:
    """Fills `tree` with the shortest chains. If all of those rest on a guess, the shortest certain ones come first."""
    assert tree.goal
    origin = " or ".join(name for question in questions for name in question.names[:3])
    stages = [[function for question in questions for function in functions_of(context, question)]]
    for text in (*route.via, tree.goal):
        stages.append(functions_of(context, Question(expanded(context, [text]), Relation.CALLERS)))
    if missing := [text for text, some in zip((origin, *route.via, tree.goal), stages, strict=True) if not some]:
        return Chains([], [], f"no function named {missing[0]} is defined")
    avoided = Avoided(context, expanded(context, route.avoid))

    def is_left_out(function: Entity) -> bool:
        return bool(route.leaves_out and route.leaves_out(function.file.path)) or function in avoided

    stages[:-1] = [[function for function in some if function not in avoided] for some in stages[:-1]]
    starts = [_Stop(function, 0) for function in stages[0]]
    steps = _steps(context, stages, longest, is_left_out, guesses=True)
    merits = _merits(steps, len(stages) - 1)
    if steps and all(merits[start].is_guess for start in starts if start in merits):
        steps += _steps(context, stages, longest, is_left_out, guesses=False)
        merits = _merits(steps, len(stages) - 1)
    starts = [start for start in starts if start in merits and merits[start].length <= (longest or _FAR)]
    if not starts:
        return Chains([], [], _why_none(origin, tree.goal, longest, route))
    return _laid_out(context, tree, starts, steps, merits)


def _why_none(origin: str, goal: str, longest: int | None, route: Route) -> str:
    within = f" of up to {plural(longest, 'call')}" if longest else ""
    via = f" by way of {', '.join(route.via)}" if route.via else ""
    lack = NOT_FOLLOWED + (", and what was left out" if route.leaves_out or route.avoid else "")
    return f"no chain{within} from {origin} to {goal}{via} found. Not followed: {lack}"


def _steps(
    context: Context,
    stages: list[list[Entity]],
    longest: int | None,
    is_left_out: Callable[[Entity], bool],
    *,
    guesses: bool,
) -> list[_Step]:
    """Those of the shortest chains from each stage to the next. There are none unless the last is reached."""
    steps: list[_Step] = []
    starts = stages[0]
    for stage, goals in enumerate(stages[1:]):
        is_last, ends = stage == len(stages) - 2, set(goals)
        # The nearest of several stops on the way may lead no further, so each is sought by itself.
        aims = [goals] if is_last else [[goal] for goal in goals]
        calls = [
            call for aim in aims for call in Search(context, is_left_out, guesses=guesses).run(starts, aim, longest)
        ]
        steps += (
            _Step(call, _Stop(call.caller, stage), _Stop(call.callee, stage + (call.callee in ends)))
            for call in calls
            if call.caller and call.callee
        )
        if not (starts := list(dict.fromkeys(call.callee for call in calls if call.callee and call.callee in ends))):
            return []
    return steps


class _Merit(NamedTuple):
    """Of the best way on from a stop. The least is the best."""

    is_guess: bool
    length: int

    def after(self, step: _Step) -> "_Merit":
        return _Merit(self.is_guess or not step.call.match.is_certain, self.length + 1)


def _merits(steps: list[_Step], last_stage: int) -> dict[_Stop, _Merit]:
    """A stop from which no goal is reached has none."""
    into: dict[_Stop, list[_Step]] = defaultdict(list)
    for step in steps:
        into[step.end].append(step)
    merits = {stop: _Merit(False, 0) for stop in into if stop.stage == last_stage}
    improved = list(merits)
    for stop in improved:
        for step in into[stop]:
            if (merit := merits[stop].after(step)) < merits.get(step.start, (True, _FAR)):
                merits[step.start] = merit
                improved.append(step.start)
    return merits


def _laid_out(
    context: Context, tree: CallTree, starts: list[_Stop], steps: list[_Step], merits: dict[_Stop, _Merit]
) -> Chains:
    """Depth first, so that a chain reads from top to bottom."""
    onward: dict[_Stop, list[_Step]] = defaultdict(list)
    for step in {(*step.call[:3], step.start.stage): step for step in steps if step.end in merits}.values():
        onward[step.start].append(step)
    roots, rows = list[Hit](), list[Hit]()
    pending = [(-1, start, list[Call]()) for start in sorted(starts, key=merits.__getitem__)[::-1]]
    while pending:
        parent, stop, calls = pending.pop()
        symbol, node = context.symbol(stop.function), len(tree.nodes)
        if parent < 0:
            hit = definition_hit(context, stop.function)
            roots.append(hit._replace(detail=hit.detail._replace(node=tree.add(-1, symbol))))
        else:
            hits = [call_hit(context, call, Relation.CALLEES) for call in sorted(calls, key=lambda call: call.at)]
            rows += add_node(tree, parent, symbol, hits, is_end=not merits[stop].length, stage=stop.stage)
        if tree.nodes[node].repeats is None and merits[stop].length:
            pending += [(node, end, calls) for end, calls in reversed(list(_by_callee(onward[stop], merits)))]
            tree.opened.add(node)
    return Chains(roots, rows)


def _by_callee(steps: list[_Step], merits: dict[_Stop, _Merit]) -> Iterator[tuple[_Stop, list[Call]]]:
    calls: dict[_Stop, list[Call]] = defaultdict(list)
    for step in sorted(steps, key=lambda step: merits[step.end].after(step)):
        calls[step.end].append(step.call)
    return iter(calls.items())
