"""Putting types in the place of type parameters."""

from collections.abc import Iterable, Sequence

from xreftui.semantics.entities import Entity
from xreftui.semantics.values import (
    UNKNOWN,
    Bindings,
    Function,
    Instance,
    Intersection,
    Outside,
    Product,
    Static,
    Union,
    Value,
    union,
)


def bind(parameters: Sequence[Entity], arguments: Sequence[Value]) -> Bindings:
    """A parameter with no argument is unknown."""
    return {parameter: arguments[at] if at < len(arguments) else UNKNOWN for at, parameter in enumerate(parameters)}


def substitute(value: Value, bindings: Bindings) -> Value:
    if not bindings:
        return value
    match value:
        case Instance(cls) if cls in bindings:
            return bindings[cls]
        case Instance(cls, arguments) if arguments:
            return Instance(cls, _each(arguments, bindings))
        case Outside(name, arguments, is_exact) if arguments:
            return Outside(name, _each(arguments, bindings), is_exact)
        case Static(instance):
            return Static(substitute(instance, bindings))
        case Product(items):
            return Product(_each(items, bindings))
        case Union(options):
            return union(_each(options, bindings))
        case Intersection(parts):
            return Intersection(_each(parts, bindings))
        case Function(entities, earlier, receiver):
            composed = bindings | {parameter: substitute(bound, bindings) for parameter, bound in earlier}
            return Function(entities, tuple(composed.items()), receiver)
    return value


def _each(values: Iterable[Value], bindings: Bindings) -> tuple[Value, ...]:
    return tuple([substitute(value, bindings) for value in values])
