"""The types that are built into C, as values of the resolver. Each is `Outside`, under a name that no class has."""

from xreftui.languages.c.lowering.expressions import BRACES, INTEGER, ZERO
from xreftui.languages.c.lowering.types import CALLABLE, POINTER, SCALAR_WORDS
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity
from xreftui.semantics.evaluation import as_type, value_of_resolution
from xreftui.semantics.members import member
from xreftui.semantics.values import Instance, Outside, Static, Union, Unknown, Value, bounded, union
from xreftui.syntax.tree import Sort, Want

_DEPENDENT = "::"  # begins the name of `typename T::name`, whose one argument is what `T` stands for
_MOST_STEPS = 100


def built_in(name: str, *arguments: Value) -> Outside:
    return Outside(name, arguments, is_exact=True)


def pointer_to(pointed: Value) -> Outside:
    return built_in(POINTER, pointed)


def pointed_to(value: Value) -> Value | None:
    """None unless it is a pointer or an array."""
    return value.arguments[0] if isinstance(value, Outside) and value.name == POINTER else None


def is_named(value: Value, *names: str) -> bool:
    return isinstance(value, Outside) and value.name in names


def is_scalar(value: Value) -> bool:
    """A number, a character or a truth value."""
    if not isinstance(value, Outside) or value.name == "void":
        return False
    return value.name in (INTEGER, ZERO) or value.name.partition(" ")[0] in SCALAR_WORDS


def is_built_in(value: Value) -> bool:
    return is_scalar(value) or is_named(value, POINTER, CALLABLE, BRACES, "void")


def is_type_parameter(value: Value) -> bool:
    return isinstance(value, Instance) and value.cls.sort is Sort.TYPE_PARAMETER


def class_in(value: Value) -> Entity | None:
    """Of an object, or of a type itself."""
    instance = value.instance if isinstance(value, Static) else value
    return instance.cls if isinstance(instance, Instance) and instance.cls.sort is Sort.TYPE else None


def is_dependent(value: Value) -> bool:
    return isinstance(value, Outside) and value.name.startswith(_DEPENDENT)


def dependent(owner: Value, name: str) -> Outside:
    """A member type that can be looked up only once a template's parameter is known."""
    return Outside(_DEPENDENT + name, (owner,))


def settled(semantics: Semantics, value: Value) -> Value:
    """With a dependent name looked up, now that it is needed. Templates may recur, so the look-ups are counted."""
    if not (is_dependent(value) or (isinstance(value, Union) and any(map(is_dependent, value.options)))):
        return value
    pending: list[tuple[Value, tuple[str, ...]]] = [
        (value, ())
    ]  # each with the members that are still to be taken of it
    types = []
    for owner, names in pending:
        if len(pending) > _MOST_STEPS:
            return Unknown("a type that templates work out")
        if isinstance(owner, Union):
            pending += [(option, names) for option in owner.options]
        elif isinstance(owner, Outside) and is_dependent(owner):
            pending.append((owner.arguments[0], (owner.name.removeprefix(_DEPENDENT), *names)))
        elif not names:
            types.append(owner)
        elif (cls := class_in(owner)) is None:
            return Unknown(f"the type `{names[0]}`")
        else:
            named = value_of_resolution(semantics, member(semantics, cls.file, owner, names[0], Want.TYPE))
            pending.append((bounded(as_type(named)), names[1:]))
    return union(types)
