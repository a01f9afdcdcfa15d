"""What is known of an expression. A type is represented by an object of that type, so the two share these classes."""

from collections.abc import Iterable
from typing import TypeAlias

from msgspec import Struct

from xreftui.semantics.entities import Entity

_MOST_OPTIONS = 24


class Unknown(Struct, frozen=True):
    """It may be anything."""

    because: str = ""  # what is not known, such as "the type of `conn`"


class Instance(Struct, frozen=True):
    """An object of a class of the checkout or the prelude, or of a type parameter."""

    cls: Entity
    arguments: "tuple[Value, ...]" = ()


class Outside(Struct, frozen=True):
    """An object of a type that is defined outside the checkout, and that the prelude lacks."""

    name: str = ""  # empty if even that is not known
    arguments: "tuple[Value, ...]" = ()
    is_exact: bool = False  # it is of that very type, and so of none in the checkout that implements or extends it


class Foreign(Struct, frozen=True):
    """A module, type, function or variable outside the checkout. Which of those it is, is not known."""

    name: str
    is_module: bool = False


class Static(Struct, frozen=True):
    """A type itself, as in `Pool.make()`."""

    instance: "Value"


class Package(Struct, frozen=True):
    """A namespace that any file may add to. It may have nothing in the checkout, and then lies outside."""

    name: str


class Module(Struct, frozen=True):
    """A file or a namespace whose members are in one body."""

    entity: Entity | None  # None for a folder that is a module with no file of its own
    folders: tuple[str, ...] = ()  # in which its submodules lie


class Function(Struct, frozen=True):
    """A function with its overloads, a lambda, or an object of a function type."""

    entities: tuple[Entity, ...]
    bindings: "tuple[tuple[Entity, Value], ...]" = ()  # of the type parameters around it
    receiver: "Value | None" = None  # what it was reached through


class Product(Struct, frozen=True):
    """A tuple."""

    items: "tuple[Value, ...]"


class Union(Struct, frozen=True):
    options: "tuple[Value, ...]"


class Intersection(Struct, frozen=True):
    parts: "tuple[Value, ...]"


Value: TypeAlias = (
    Unknown | Instance | Outside | Foreign | Static | Package | Module | Function | Product | Union | Intersection
)
Bindings: TypeAlias = dict[Entity, Value]  # what type parameters stand for

UNKNOWN = Unknown()
PENDING = Unknown("a type that depends on itself")  # in a cycle, before anything is known. It adds nothing to a union
NULL = Union(())  # also what never has a value


def union(values: Iterable[Value]) -> Value:
    """One of some values. A null adds nothing, and an unknown one makes the whole unknown."""
    options: dict[Value, None] = {}
    is_pending = False
    for value in values:
        if not isinstance(value, Unknown):
            options.update(dict.fromkeys(value.options if isinstance(value, Union) else (value,)))
        elif value == PENDING:
            is_pending = True
        else:
            return value
    if is_pending and not options:
        return PENDING
    if len(options) > _MOST_OPTIONS:
        return UNKNOWN
    return next(iter(options)) if len(options) == 1 else Union(tuple(options))


def parts_of(value: Value) -> tuple[Value, ...]:
    """The values that it is made of."""
    match value:
        case Instance(arguments=parts) | Outside(arguments=parts) | Product(parts) | Union(parts) | Intersection(parts):
            return parts
        case Static(instance):
            return (instance,)
        case Function(bindings=bindings):
            return tuple(bound for _, bound in bindings)
    return ()


def is_array(value: Value) -> bool:
    """A prelude gives the class of arrays a name that is no identifier. Their element is a part of their type."""
    return (
        isinstance(value, Instance) and bool(value.arguments and value.cls.name) and not value.cls.name.isidentifier()
    )


def bounded(value: Value, most_parts: int = 400) -> Value:
    """Types that are built of one another can double at each step. Of one that is too large, only its class is kept."""
    pending = [value]
    for part in pending:
        pending += parts_of(part)
        if len(pending) > most_parts:
            return Instance(value.cls) if isinstance(value, Instance) else Unknown("a type that is too large")
    return value


def may_hold_own_type(value: Value) -> bool:
    """Whether code outside the checkout, given that value, may give back an object of one of the checkout's types."""
    match value:
        case Unknown() | Function() | Module():
            return True
        case Instance(cls) if not cls.file.is_prelude:
            return True
    return any(map(may_hold_own_type, parts_of(value)))


def explained(value: Value, because: str) -> Value:
    """With a cause, if it is unknown and has none yet."""
    return Unknown(because) if value in (UNKNOWN, NULL) else value


def name_of(value: Value) -> str:
    """Of its type, without qualifiers. Empty if it has none."""
    match value:
        case Instance(cls):
            return cls.name
        case Outside(name) | Foreign(name) | Package(name):
            return name.rpartition(".")[2]
        case Static(instance):
            return name_of(instance)
    return ""
