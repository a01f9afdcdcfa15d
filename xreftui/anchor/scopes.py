"""Where in a file a row can be, given the function that its listing names.

That name is not always the enclosing function: producers also give a macro, a class, a label, the callee or the
function above. All of those are words of the file, so a name that the file lacks is of a function that has gone.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from xreftui.anchor.quotes import WORD, SourceLines
from xreftui.model.reference import Function
from xreftui.source.source import Source

Span = tuple[int, int]  # first and last line

_REACH = 300  # how many lines a macro, struct or table is taken to run on from its name
_QUALIFIER = re.compile(r"^(?!operator\b)(?:[^:.]*?(?:::|\.))+?(?=operator\b|[^:.]+$)")


def bare(function: str | None) -> str | None:
    """A function's name as it is compared: with no qualifier and no spaces. None if it names nothing."""
    if not function or function.startswith(("<", "__anon")):
        return None
    return function if function.isidentifier() else "".join(_QUALIFIER.sub("", function).split())


def within(lines: list[int], spans: Sequence[Span]) -> list[int]:
    """Those of the sorted `lines` that are in the sorted, separate `spans`."""
    if len(lines) <= len(spans):
        return [line for line in lines if (at := bisect_left(spans, (line + 1,))) and line <= spans[at - 1][1]]
    return [line for first, last in spans for line in lines[bisect_left(lines, first) : bisect_right(lines, last)]]


class Scopes:
    """The stretches of one file that go with each of a listing's function names."""

    def __init__(self, lines: SourceLines, source: Source) -> None:
        self._lines = lines
        self._source = source
        self._around: dict[str, list[Span]] = {}
        self._defined: dict[str | None, list[Function]] = defaultdict(list)
        for function in source.functions:
            self._defined[bare(function.name)].append(function)
        self._bodies = {name: _merged(map(_span, functions)) for name, functions in self._defined.items()}

    def bodies(self, name: str) -> list[Span]:
        """The functions of that name."""
        return self._bodies.get(name, [])

    def around(self, name: str) -> list[Span]:
        """Where else a producer could have given `name`. Empty, with no bodies, if the file has lost it."""
        if name not in self._around:
            spans = [_span(method) for method in self._methods.get(name, ())]
            if name in self._bodies:
                spans += [(last + 1, self._next_header(last)) for _, last in self._bodies[name]]
            else:
                spans += map(self._reach, self._lines_by_word.get(max(WORD.findall(name), key=len, default=""), ()))
            self._around[name] = _merged(spans)
        return self._around[name]

    def _reach(self, line: int) -> Span:
        function = self._source.function_at(line)
        return _span(function) if function else (line, min(line + _REACH, self._next_header(line)))

    def _next_header(self, line: int) -> int:
        functions = self._source.functions
        at = bisect_right(functions, line, key=lambda function: function.first_line)
        return functions[at].name_line if at < len(functions) else len(self._lines)

    @cached_property
    def _methods(self) -> dict[str, list[Function]]:
        methods = defaultdict(list)
        for function in self._source.functions:
            for owner in WORD.findall(function.qualified.removesuffix(function.name)):
                methods[owner].append(function)
        return methods

    @cached_property
    def _lines_by_word(self) -> dict[str, list[int]]:
        return self._lines.by_word(range(1, len(self._lines) + 1))


def _span(function: Function) -> Span:
    return function.first_line, function.last_line


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for first, last in sorted(spans):
        if merged and first <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(last, merged[-1][1]))
        elif first <= last:
            merged.append((first, last))
    return merged
