"""What is known about a parsed file, as plain data. Imports no tree-sitter."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from xreftui.model.reference import Function, Kind

_MOST_TELLING_FIRST = (
    Kind.OVERRIDE,
    Kind.DEFINITION,
    Kind.DERIVED,
    Kind.DECLARATION,
    Kind.CALL,
    Kind.REFERENCE,
    Kind.STRING,
    Kind.COMMENT,
    Kind.UNKNOWN,
)


class Mention(NamedTuple):
    """One whole-word occurrence of a name. The fields after `role` are for definitions and declarations."""

    name: str
    role: Kind  # never OVERRIDE: an override is a definition or a declaration too
    scope: tuple[str, ...] = ()  # enclosing namespaces, classes and functions, then written qualifiers
    bases: tuple[str, ...] = ()  # of the class that it names, or that it is a method of
    is_method: bool = False  # of `scope[-1]`; for C++'s `A::f`, A may be a namespace
    virtual: bool = False  # a method of the same name in a subclass overrides it
    overrides: bool = False  # the source says so
    arity: int | None = None  # of a function: its number of parameters where that tells overloads apart, or else 0
    is_local: bool = False  # a function's parameter or variable

    @property
    def kind(self) -> Kind:
        return Kind.OVERRIDE if self.overrides else self.role


def most_telling(kinds: Iterable[Kind]) -> Kind:
    return min(kinds, key=_MOST_TELLING_FIRST.index, default=Kind.UNKNOWN)


@lru_cache(maxsize=64)
def word_pattern(name: str) -> re.Pattern[bytes]:
    """Finds `name` with no ASCII word character on either side. It leads with the literal, which `re` seeks fast."""
    literal = re.escape(name.encode("utf-8", "surrogateescape"))
    return re.compile(rb"%b(?<!\w%b)(?!\w)" % (literal, literal))


class Facts:
    """The questions that a parsed file and a cached description of one both answer."""

    @property
    def has_grammar(self) -> bool:
        raise NotImplementedError

    @property
    def functions(self) -> list[Function]:
        """In order of their start, outer before inner."""
        raise NotImplementedError

    @property
    def broken(self) -> list[tuple[int, int]]:
        """First and last lines of the stretches in which a function may have been missed."""
        raise NotImplementedError

    def mentions_at(self, line: int, names: Sequence[str]) -> list[Mention]:
        raise NotImplementedError

    def kind_at(self, line: int, names: Sequence[str]) -> Kind:
        """The most telling kind among the whole-word occurrences of `names` on `line`."""
        return most_telling(mention.kind for mention in self.mentions_at(line, names))

    def function_at(self, line: int) -> Function | None:
        """The innermost named function that holds `line`."""
        starts, outer = self._nesting
        at = bisect_right(starts, line) - 1
        while at >= 0 and self.functions[at].last_line < line:
            at = outer[at]
        return self.functions[at] if at >= 0 else None

    def scoped_at(self, line: int) -> bool:
        """Whether `function_at(line)` is known, be it None."""
        if not self.has_grammar:
            return False
        return self.function_at(line) is not None or not any(first <= line <= last for first, last in self.broken)

    @cached_property
    def _nesting(self) -> tuple[list[int], list[int]]:
        """Per function: its first line, and the nearest earlier function that ends later, or -1."""
        functions = self.functions
        outer: list[int] = []
        for at, function in enumerate(functions):
            earlier = at - 1
            while earlier >= 0 and functions[earlier].last_line <= function.last_line:
                earlier = outer[earlier]
            outer.append(earlier)
        return [function.first_line for function in functions], outer
