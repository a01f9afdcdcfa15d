"""Expressions and types as a file writes them, in one form for all languages.

A `Term` is one of the classes below, or a number, or None. A number is the place of a `Use` in the file's uses, and
stands for the whole chain that ends at that name, with its call: in `a.b(c).d` the receiver of `d` is the use `b`.
None stands for anything that the reader does not describe, and is evaluated as unknown.
"""

from typing import TypeAlias

from msgspec import Struct


class _Node(Struct, array_like=True, omit_defaults=True, tag_field="tag", frozen=True, gc=False):
    pass


class Null(_Node, tag=0, frozen=True):
    """No object: `null`, `None` or `nil`, as a value or as a type."""


class Builtin(_Node, tag=1, frozen=True):
    """A type of the language's prelude, whatever that name means in the file. As a value, an object of that type."""

    name: str
    arguments: "tuple[Term, ...]" = ()  # types


class Defined(_Node, tag=2, frozen=True):
    """A definition that is written in place: a lambda, a class expression, a function type or a record type."""

    definition: int


class New(_Node, tag=3, frozen=True):
    """Some object of a type, as a cast or a struct's literal gives."""

    type: "Term"


class TypeOf(_Node, tag=4, frozen=True):
    """The type of a value."""

    value: "Term"


class Applied(_Node, tag=5, frozen=True):
    """A generic type with its arguments."""

    type: "Term"
    arguments: "tuple[Term, ...]"


class Either(_Node, tag=6, frozen=True):
    """A union of types, or a value that is one of several."""

    options: "tuple[Term, ...]"


class Both(_Node, tag=7, frozen=True):
    """An intersection of types."""

    parts: "tuple[Term, ...]"


class Items(_Node, tag=8, frozen=True):
    """A tuple of types or of values, or a function's several results."""

    items: "tuple[Term, ...]"


class Item(_Node, tag=9, frozen=True):
    """One item of a tuple, counted from 0. If `of` turns out to be no tuple, it is `otherwise`."""

    of: "Term"
    position: int
    otherwise: "Term" = None


class Call(_Node, tag=10, frozen=True):
    """A call of something that is no name, as in `make()()`. The call of a name is noted on its `Use`."""

    callee: "Term"
    arguments: "tuple[Term, ...]" = ()


class Field(_Node, tag=11, frozen=True):
    """A member that the source does not spell. `Call(Field(items, "iterator"))` is what a loop begins with."""

    receiver: "Term"
    name: str


class Own(_Node, tag=12, frozen=True):
    """`this` in that scope. As a type it is `Self`."""

    scope: int


class Parent(_Node, tag=13, frozen=True):
    """`super` in that scope."""

    scope: int


class ModuleNamed(_Node, tag=14, frozen=True):
    """A module as an import spells it. The language's `Rules.module` says which that is."""

    spelling: str
    scope: int


class Root(_Node, tag=15, frozen=True):
    """The nameless package that holds all others."""


class Expected(_Node, tag=16, frozen=True):
    """The type of the parameter that an argument of a call is passed to."""

    call: int
    position: int


class Labelled(_Node, tag=17, frozen=True):
    """An argument that names its parameter. With the label `LAST` it is for the last one, whatever its name."""

    label: str
    value: "Term"


class Spread(_Node, tag=18, frozen=True):
    """Any number of arguments."""


class Special(_Node, tag=19, frozen=True):
    """What only one language has. Its `Rules.special` evaluates it."""

    name: str
    operands: "tuple[Term, ...]" = ()


class Deep(_Node, tag=20, frozen=True):
    """A term that is kept in `Tree.deep`, so that no term nests further than the stack allows."""

    number: int


Term: TypeAlias = (
    int
    | Null
    | Builtin
    | Defined
    | New
    | TypeOf
    | Applied
    | Either
    | Both
    | Items
    | Item
    | Call
    | Field
    | Own
    | Parent
    | ModuleNamed
    | Root
    | Expected
    | Labelled
    | Spread
    | Special
    | Deep
    | None
)


LAST = ""


def invoke(receiver: Term, method: str, *arguments: Term) -> Term:
    """A call of a method that the source does not spell."""
    return Call(Field(receiver, method), arguments)
