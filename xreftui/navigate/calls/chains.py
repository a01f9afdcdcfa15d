"""The shortest chains of calls from some functions to others, as a tree."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from xreftui.model.calls import CallTree
from xreftui.model.question import Hit, Inquiry, Question, Relation
from xreftui.navigate.calls.graph import Call
from xreftui.navigate.calls.level import call_hit, definition_hit, functions_of
from xreftui.navigate.calls.search import Search
from xreftui.navigate.calls.walk import add_node
from xreftui.navigate.meaning.entities import Entity
from xreftui.navigate.meaning.linker import Linker
from xreftui.runtime.printable import plural

MOST_WORK = 3600  # files read and words looked up
MOST_THOROUGH_WORK = 50_000
NOT_FOLLOWED = "calls through local variables, functions passed as arguments, names that macros build"

_Calls = dict[Entity, list[Call]]  # by caller


class Chains(NamedTuple):
    roots: list[Hit]
    calls: list[Hit]
    why_none: str = ""


def chains(
    linker: Linker,
    question: Question,
    tree: CallTree,
    inquiry: Inquiry,
    longest: int | None = None,
    leaves_out: Callable[[str], bool] | None = None,
    thorough: bool = False,
) -> Chains:
    """Fills `tree` with the shortest chains, and if all of those rest on a guess, the shortest certain ones too."""
    assert tree.goal
    starts = functions_of(linker, question, inquiry)
    goals = functions_of(linker, Question((tree.goal,), Relation.CALLERS), inquiry)
    if not (starts and goals):
        return Chains([], [], f"no function named {tree.goal if starts else ' or '.join(question.names)} is defined")
    search = Search(linker, inquiry, leaves_out, MOST_THOROUGH_WORK if thorough else MOST_WORK, guesses=True)
    calls = search.run(starts, goals, longest)
    stop = f"the search stopped after {plural(search.followed, 'function')}" + " (--depth all goes on)" * (not thorough)
    if (calls or search.is_cut_short) and not _has_certain_chain(calls, starts, goals):
        calls += Search(linker, inquiry, leaves_out, MOST_WORK // 4, guesses=False).run(starts, goals, longest)
    if not calls:
        within = f" of up to {plural(search.length, 'call')}" if search.is_cut_short or search.length == longest else ""
        stop = f"; {stop}" * search.is_cut_short
        lack = NOT_FOLLOWED + (", and the paths left out" if leaves_out else "")
        return Chains(
            [],
            [],
            f"no chain{within} from {' or '.join(question.names)} to {tree.goal} found{stop}. Not followed: {lack}",
        )
    if search.is_cut_short:
        inquiry.warn(f"{stop}, so some chains may be missing")
    by_caller: _Calls = defaultdict(list)
    for call in {call[:3]: call for call in calls}.values():
        assert call.caller
        by_caller[call.caller].append(call)
    return _laid_out(tree, [one for one in starts if one in by_caller], set(goals), by_caller)


def _has_certain_chain(calls: list[Call], starts: list[Entity], goals: list[Entity]) -> bool:
    reached: set[Entity | None] = set()
    while (
        new := {call.callee for call in calls if call.tie.is_certain and call.caller in (*starts, *reached)} - reached
    ):
        reached |= new
    return not reached.isdisjoint(goals)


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
