"""Remembers the results of queries, and lets them depend on one another in cycles and to any depth.

A result is kept with the file that the query is about, so that it goes when that file changes.
"""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, Protocol, TypeVar

_DEEPEST = 32  # queries within one another, each of which takes several frames of the stack
_MOST_ROUNDS = 4  # in which a cycle is run in search of results that confirm themselves
_NO_CYCLE = 1 << 30
_ABSENT = object()

Results = dict[object, Any]


class _Job(NamedTuple):
    results: Results
    key: Hashable
    compute: Callable[[], Any]
    in_cycle: Any  # its result for the queries that it depends on, if they depend on it in turn
    at_first: Any  # if not None, they are given this instead, and then its last result until that stays the same


class _Cyclic(NamedTuple):
    """The result of the query at which a cycle was entered. It does not hold for a way in by another of its members."""

    result: Any
    members: frozenset[Hashable]


class _TooDeepError(Exception):
    def __init__(self, job: _Job) -> None:
        self.job = job


class Stack:
    """The queries that are running. For one thread at a time."""

    def __init__(self) -> None:
        self.computed = 0  # how many have been run, which measures work alike on every machine
        self._depths: dict[Hashable, int] = {}
        self._head = _NO_CYCLE  # the depth of the outermost running query that the innermost has met again
        self._provisional: dict[Hashable, tuple[Any, int]] = {}  # results within a cycle, each with its head
        self._is_giving_up = False
        self._assumed: Results = {}  # what the queries of a cycle are taken to give, in this round
        self._relied_on: set[Hashable] = set()  # those whose assumed result has been used
        self._hoisted: Results = {}  # the results of those that were too deep, and so were run first

    def run(self, job: _Job) -> Any:
        key = job.key
        if key in self._depths:
            self._head = min(self._head, self._depths[key])
            if job.at_first is None or self._is_giving_up:
                return job.in_cycle
            self._relied_on.add(key)
            return self._assumed.setdefault(key, job.at_first)
        if key in self._provisional:
            result, head = self._provisional[key]
            self._head = min(self._head, head)
            return result
        if key in self._hoisted:
            return self._hoisted[key]
        known = job.results.get(key)
        if isinstance(known, _Cyclic) and known.members.isdisjoint(self._depths):
            return known.result
        if len(self._depths) >= _DEEPEST:
            raise _TooDeepError(job)
        return self._compute(job) if self._depths else self._run_outermost(job)

    def _run_outermost(self, job: _Job) -> Any:
        """A query that lies too deep is run first, from here, and then the one that led to it is begun again."""
        waiting = [job]
        try:
            while waiting:
                try:
                    self._hoisted[waiting[-1].key] = self._compute(waiting[-1])
                    waiting.pop()
                except _TooDeepError as error:
                    self._hoisted[waiting[-1].key] = waiting[-1].in_cycle
                    self._forget_cycles()
                    waiting.append(error.job)
            return self._hoisted[job.key]
        finally:
            self._hoisted.clear()
            self._forget_cycles()

    def _forget_cycles(self) -> None:
        self._provisional.clear()
        self._assumed.clear()
        self._relied_on.clear()
        self._head, self._is_giving_up = _NO_CYCLE, False

    def _compute(self, job: _Job) -> Any:
        depth = self._depths[job.key] = len(self._depths)
        outer_head, self._head = self._head, _NO_CYCLE
        self.computed += 1
        try:
            result = job.compute()
            if self._head == depth and self._relied_on:
                result = self._settled(job, depth, result)
        finally:
            del self._depths[job.key]
        if self._head < depth:
            self._provisional[job.key] = result, self._head
        elif self._head == depth:
            members = frozenset(self._take_provisional(depth))
            for member in (job.key, *members):
                self._assumed.pop(member, None)
                self._relied_on.discard(member)
            job.results[job.key], self._head = _Cyclic(result, members), _NO_CYCLE
        else:
            job.results[job.key] = result
        self._head = min(self._head, outer_head)
        return result

    def _settled(self, job: _Job, depth: int, result: Any) -> Any:
        """Run a cycle again on its own results until they hold, as for `node = node.parent` in a loop."""
        was_giving_up = self._is_giving_up
        for rounds in range(1, _MOST_ROUNDS + 1):
            results = {key: given for key, (given, head) in self._provisional.items() if head >= depth}
            relied_on = {key: given for key, given in (results | {job.key: result}).items() if key in self._relied_on}
            if all(self._assumed[key] == given for key, given in relied_on.items()):
                break
            self._assumed |= relied_on
            self._take_provisional(depth)
            self._is_giving_up = rounds == _MOST_ROUNDS
            result = job.compute()
            if self._head < depth:  # it has turned out to be part of a larger cycle
                break
        self._is_giving_up = was_giving_up
        return result

    def _take_provisional(self, depth: int) -> list[Hashable]:
        keys = [key for key, (_, head) in self._provisional.items() if head >= depth]
        for key in keys:
            del self._provisional[key]
        return keys


class _Asker(Protocol):
    @property
    def stack(self) -> Stack: ...


class _Subject(Protocol):
    results: Results

    def __hash__(self) -> int: ...


Asker = TypeVar("Asker", bound=_Asker)
Subject = TypeVar("Subject", bound=_Subject)
Rest = ParamSpec("Rest")
Result = TypeVar("Result")


def query(
    in_cycle: object,
    at_first: object = None,
) -> Callable[
    [Callable[Concatenate[Asker, Subject, Rest], Result]], Callable[Concatenate[Asker, Subject, Rest], Result]
]:
    """Remember the results of a function whose second argument is a file or an entity. It takes no keywords."""

    def decorate(compute: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(compute)
        def ask(asker: _Asker, subject: _Subject, *rest: Hashable) -> Any:
            key = (ask, subject, *rest)
            result = subject.results.get(key, _ABSENT)
            if result is _ABSENT or type(result) is _Cyclic:
                job = _Job(subject.results, key, lambda: compute(asker, subject, *rest), in_cycle, at_first)
                return asker.stack.run(job)
            return result

        return ask

    return decorate


def remembered(results: Results, asked: Callable[..., Any]) -> list[tuple[Any, Any]]:
    """The subjects that one query has been asked about, each with its result."""
    return [
        (key[1], result.result if isinstance(result, _Cyclic) else result)
        for key, result in results.items()
        if isinstance(key, tuple) and key[0] is asked
    ]
