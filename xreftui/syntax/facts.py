"""All that syntax tells about one file, as a plain value that depends on no question and on no other file.

Facts are kept in columns, so that a million of them cost no Python objects.
Lines end at `\\n` alone and count from 1; a column is a number of bytes from the start of its line.
A type is the last word of its name: `const lib::Pool<T> *` is `Pool`. See `UseRow.type` for its arguments.
"""

import marshal
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xreftui.model.reference import Function, Kind, decode
from xreftui.syntax.tree import Access, Flow, Link, Sort, Trait

Span = tuple[int, int]  # offsets: the first byte, and one past the last
Table = NDArray[np.void]

MANY = 255  # arguments: this many or more, or any number


class DefinitionRow(NamedTuple):
    """A definition or declaration of anything but a parameter or a local variable."""

    name: str  # as in `Function.name`
    sort: Sort
    line: int  # of the name
    column: int
    first_line: int
    last_line: int
    kind: Kind = Kind.DEFINITION  # or DECLARATION
    traits: int = 0  # the first eight bits
    prefix: str = ""  # `prefix + name` is the qualified name that users see: `Pool::`, `Pool.`
    scope: tuple[str, ...] = ()  # enclosing namespaces, classes and functions, then written qualifiers
    bases: tuple[str, ...] = ()  # of a type, or of the class in whose body a method stands
    type: str = ""  # declared, or returned
    least: int = 0  # arguments that a call must give, not counting `self`
    most: int = 0  # that it may give


class UseRow(NamedTuple):
    """A name in code, other than where a `DefinitionRow` has it. Keywords are none."""

    name: str
    line: int
    column: int
    kind: Kind = Kind.REFERENCE  # or CALL or DERIVED; DEFINITION or DECLARATION where it introduces a local
    holder: int = -1  # the innermost definition around it: a function, or else a macro, type or variable
    access: Access = Access.NONE
    arguments: int = 0  # of a call
    link: Link = Link.NONE
    receiver: int = -1  # the use before the link: `b` in `a.b[i].name` and in `a.b().name`
    # Of a local: its declared type, given at least where it is introduced and where it heads a chain.
    # After a link with no receiver: the type of what stands before it, as a cast or an initialiser tells.
    # Of a call: its first type argument, as in `cast<T>(x)`.
    # A declared type is followed by its first argument, if any: `unique_ptr<Pool`, as in `DefinitionRow.type`.
    type: str = ""
    local: bool = False  # it names a parameter or a variable of its function
    flow: Flow = Flow.NONE
    target: int = -1


class Import(NamedTuple):
    """`#include "a/b.h"` has only a module, as written. `from a.b import c as d` has all three; `*` is a name."""

    module: str
    name: str = ""
    alias: str = ""  # what this file calls it


# Texts are places in `Facts.words`; a tuple is one text, joined by tabs.
DEFINITION = np.dtype(
    [
        *(("name", "<i4"), ("sort", "u1"), ("line", "<i4"), ("column", "<i4"), ("first_line", "<i4")),
        *(("last_line", "<i4"), ("kind", "u1"), ("traits", "u1"), ("prefix", "<i4"), ("scope", "<i4")),
        *(("bases", "<i4"), ("type", "<i4"), ("least", "u1"), ("most", "u1")),
    ]
)
# `receiver` and `target` count back from the use itself, and are 0 for none.
USE = np.dtype(
    [
        *(("name", "<i4"), ("line", "<i4"), ("column", "<i4"), ("kind", "u1"), ("holder", "<i4"), ("access", "u1")),
        *(("arguments", "u1"), ("link", "u1"), ("receiver", "<i2"), ("type", "<i4"), ("local", "u1")),
        *(("flow", "u1"), ("target", "<i2")),
    ]
)
LITERAL = np.dtype([("start", "<i4"), ("end", "<i4"), ("kind", "u1")])
FARTHEST = 0x7FFF  # that a receiver or target can be
_KINDS = list(Kind)


def has_body(definitions: Table) -> NDArray[np.bool_]:
    """Which of them are functions that hold lines."""
    is_defined = (definitions["sort"] == Sort.FUNCTION.value) & (definitions["kind"] == Kind.DEFINITION.value)
    found: NDArray[np.bool_] = is_defined & (definitions["traits"] & Trait.DEFAULTED.value == 0)
    return found


@dataclass(frozen=True, eq=False)
class Facts:
    words: bytes  # texts between newlines; the first is empty, and a name is the first that has its spelling
    definitions: Table
    uses: Table  # in order of place
    literals: Table  # the comments and strings, by offsets, in order
    imports: Sequence[Import] = ()
    broken: Sequence[Span] = ()  # first and last lines of the stretches that were not read, or perhaps misread
    unread: bool = False  # time ran out, so nothing is known
    import_lines: Sequence[int] = ()
    tree: bytes = b""  # packed, where the columns only sum it up
    roles: bytes = b""  # of the same: its words for the index (see roles.py). They are not packed

    def number(self, text: str) -> int:
        """The place of `text` in `words`, or -1."""
        at = self.words.find(b"\n%b\n" % text.encode("utf-8", "surrogateescape"))
        return self.words.count(b"\n", 0, at) if at >= 0 else -1

    def text(self, number: int) -> str:
        return decode(self._texts[number]) if number else ""

    def definition(self, at: int) -> DefinitionRow:
        name, sort, line, column, first, last, kind, traits, prefix, scope, bases, type_, *arity = (
            self.definitions.item(at)
        )
        place, text = (line, column, first, last), self.text
        texts = text(prefix), self._parts(scope), self._parts(bases), text(type_)
        return DefinitionRow(text(name), Sort(sort), *place, _KINDS[kind], traits, *texts, *arity)

    def use(self, at: int) -> UseRow:
        name, line, column, kind, holder, access, count, link, receiver, type_, local, flow, target = self.uses.item(at)
        return UseRow(
            *(self.text(name), line, column, _KINDS[kind], holder, Access(access), count, Link(link)),
            *(at - receiver if receiver else -1, self.text(type_), bool(local), Flow(flow)),
            at - target if target else -1,
        )

    def defining(self, name: str) -> list[int]:
        """The definitions and declarations of `name`."""
        return self._named(self.definitions, name)

    def using(self, name: str) -> list[int]:
        return self._named(self.uses, name)

    def function(self, at: int) -> Function:
        """A definition of any sort, by its names and lines."""
        name, _, line, _, first, last, _, _, prefix, *_ = self.definitions.item(at)
        return Function(bare := self.text(name), self.text(prefix) + bare, first, last, line)

    @cached_property
    def functions(self) -> NDArray[np.intp]:
        """Those that have a body."""
        return self.by_start(has_body(self.definitions))

    def by_start(self, chosen: NDArray[np.bool_]) -> NDArray[np.intp]:
        """The chosen definitions in order of their start, outer before inner."""
        table, found = self.definitions, chosen.nonzero()[0]
        return found[np.lexsort((-table["last_line"][found], table["first_line"][found]))]

    def pack(self) -> bytes:
        """Bytes that compress well."""
        tables = [_planes(table, rising) for table, rising in zip(self._tables, _RISING, strict=True)]
        imports = [*map(tuple, self.imports)]
        return marshal.dumps(
            (self.words, tables, imports, list(self.broken), self.unread, [*self.import_lines], self.tree)
        )

    @classmethod
    def unpack(cls, data: bytes) -> "Facts":
        words, planes, imports, *rest = marshal.loads(data)
        definitions, uses, literals = map(_table, planes, (DEFINITION, USE, LITERAL), _RISING)
        return cls(words, definitions, uses, literals, [*map(Import._make, imports)], *rest)

    @property
    def _tables(self) -> tuple[Table, Table, Table]:
        return self.definitions, self.uses, self.literals

    @cached_property
    def _texts(self) -> list[bytes]:
        return self.words.split(b"\n")[1:]

    def _parts(self, number: int) -> tuple[str, ...]:
        return tuple(self.text(number).split("\t")) if number else ()

    def _named(self, table: Table, name: str) -> list[int]:
        found: list[int] = (table["name"] == self.number(name)).nonzero()[0].tolist()
        return found


NO_FACTS = Facts(b"\n\n", np.zeros(0, DEFINITION), np.zeros(0, USE), np.zeros(0, LITERAL))
_RISING = (("name", "line", "first_line", "last_line"), ("line", "holder"), ("start", "end"))  # packed as differences


def _planes(table: Table, rising: Sequence[str]) -> bytes:
    """The first bytes of all rows, then the second, and so on."""
    rows = np.frombuffer(bytearray(table.data), table.dtype)
    for column in rising:
        values = table[column].copy()
        rows[column][1:] = values[1:] - values[:-1]
    return rows.view(np.uint8).reshape(-1, table.itemsize).T.tobytes()


def _table(planes: bytes, dtype: np.dtype[np.void], rising: Sequence[str]) -> Table:
    table: Any = np.frombuffer(planes, np.uint8).reshape(dtype.itemsize, -1).T.copy().reshape(-1).view(dtype)
    for column in rising:
        table[column] = table[column].cumsum()
    return table  # type: ignore[no-any-return]
