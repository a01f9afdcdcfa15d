"""What the operators of the language make of values: awaiting, iterating, indexing and constructing."""

from xreftui.languages.ecmascript.forms import CONSTRUCT_SIGNATURE, INDEX_SIGNATURE, OBJECT_LITERAL
from xreftui.semantics.calls import call_result
from xreftui.semantics.classes import ancestry, as_ancestor, class_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import value_of_entity, value_of_resolution
from xreftui.semantics.inference import any_result, signature
from xreftui.semantics.members import inherited, member
from xreftui.semantics.values import (
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Intersection,
    Outside,
    Product,
    Static,
    Union,
    Unknown,
    Value,
    may_hold_own_type,
    parts_of,
    union,
)
from xreftui.syntax.tree import Sort, Trait, Want

TYPE_OPERATORS = ("Indexed", "Awaited", "InstanceType", "ReturnType")  # classes of the prelude


def builtin(semantics: Semantics, file: File, name: str, *arguments: Value) -> Value:
    cls = semantics.rules(file).builtin(name)
    return Instance(cls, arguments) if cls else UNKNOWN


def is_builtin(value: Value, *names: str) -> bool:
    return isinstance(value, Instance) and value.cls.file.is_prelude and value.cls.name in names


def is_type_parameter(value: Value) -> bool:
    return isinstance(value, Instance) and value.cls.sort is Sort.TYPE_PARAMETER


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Union) else (value,)


def literals_of(value: Value) -> set[str] | None:
    """The values that a type has, if it is a union of literals or of enumerators."""
    texts = set()
    for option in options_of(value):
        match option:
            case Instance(_, (Outside(name),)) if name.startswith("'"):
                texts.add(name[1:])
            case _:
                return None
    return texts or None


def argument_as(semantics: Semantics, file: File, value: Value, interface: str) -> Value | None:
    """The first type argument of a value, seen as an interface of the prelude. None if it is no such thing."""
    cls = semantics.rules(file).builtin(interface)
    seen = as_ancestor(semantics, value, cls) if cls else None
    return seen and (seen.arguments[0] if seen.arguments else UNKNOWN)


def operated(semantics: Semantics, value: Value) -> Value:
    """Applies one of `TYPE_OPERATORS`. One of a type parameter is put off, as a call may yet tell what that is."""
    is_put_off = any(is_type_parameter(operand) or is_builtin(operand, *TYPE_OPERATORS) for operand in parts_of(value))
    return value if is_put_off else settled(semantics, value)


def settled(semantics: Semantics, value: Value) -> Value:
    """With any operator that was put off applied to what is known now."""
    if isinstance(value, Union):
        return union(settled(semantics, option) for option in value.options)
    if not (isinstance(value, Instance) and is_builtin(value, *TYPE_OPERATORS)):
        return value
    file, operands = value.cls.file, [settled(semantics, operand) for operand in value.arguments] or [UNKNOWN]
    if value.cls.name == "Indexed":
        result = indexed(semantics, file, operands[0], operands[-1])
    elif value.cls.name == "Awaited":
        result = awaited(semantics, file, operands[0])
    elif value.cls.name == "InstanceType":
        result = instance_made_by(semantics, file, operands[0])
    else:
        function = signature(semantics, file, operands[0])
        result = any_result(semantics, function) if function else UNKNOWN
    return UNKNOWN if any(is_builtin(option, *TYPE_OPERATORS) for option in options_of(result)) else result


def member_value(semantics: Semantics, file: File, receiver: Value, name: str) -> Value:
    return value_of_resolution(semantics, member(semantics, file, receiver, name, Want.VALUE))


def awaited(semantics: Semantics, file: File, value: Value) -> Value:
    if isinstance(value, Union):
        return union(awaited(semantics, file, option) for option in value.options)
    if (promised := argument_as(semantics, file, value, "PromiseLike")) is not None:
        return (
            awaited(semantics, file, promised)
            if is_builtin(promised, "Promise") or isinstance(promised, Union)
            else promised
        )
    may_be_promise = isinstance(value, Outside) and may_hold_own_type(value)
    return UNKNOWN if may_be_promise or inherited(semantics, value, "then", Want.VALUE) else value


def element_of(semantics: Semantics, file: File, iterable: Value) -> Value:
    match iterable:
        case Union(options):
            return union(element_of(semantics, file, option) for option in options)
        case Product(items):
            return union(items)
        case Unknown():
            return iterable
    for interface in ("Iterable", "AsyncIterable"):
        if (element := argument_as(semantics, file, iterable, interface)) is not None:
            return element
    for method in ("[Symbol.iterator]", "[Symbol.asyncIterator]"):
        if inherited(semantics, iterable, method, Want.VALUE):
            iterator = call_result(semantics, file, member_value(semantics, file, iterable, method), ())
            return (
                argument_as(semantics, file, iterator, "Iterator")
                or argument_as(semantics, file, iterator, "AsyncIterator")
                or UNKNOWN
            )
    return UNKNOWN


def indexed(semantics: Semantics, file: File, whole: Value, key: Value) -> Value:
    """`whole[key]`, as a value or as a type."""
    names = literals_of(key)
    match whole:
        case Union(options):
            return union(indexed(semantics, file, option, key) for option in options)
        case Product(items) if is_builtin(key, "Number") or not names:
            positions = [int(name) for name in names or () if name.isdecimal() and int(name) < len(items)]
            return union([items[position] for position in positions] or items)
        case Unknown():
            return whole
    if names and not is_builtin(key, "Number"):
        return union(member_value(semantics, file, whole, name) for name in sorted(names))
    if (element := by_index_signature(semantics, whole)) is not None:
        return element
    cls = class_of(whole)
    if cls and cls.has(OBJECT_LITERAL) and cls.members and not (cls.definition.bases or cls.file.dialect.dynamic):
        return union(value_of_entity(semantics, field, whole) for field in cls.members)
    return UNKNOWN


def by_index_signature(semantics: Semantics, whole: Value) -> Value | None:
    for part in whole.parts if isinstance(whole, Intersection) else (whole,):
        if signature := inherited(semantics, part, INDEX_SIGNATURE, Want.VALUE):
            return value_of_resolution(semantics, signature.through(part, dispatches=False))
    return None


def construct_signature(semantics: Semantics, file: File, value: Value) -> Value | None:
    has_one = inherited(semantics, value, CONSTRUCT_SIGNATURE, Want.VALUE)
    return member_value(semantics, file, value, CONSTRUCT_SIGNATURE) if has_one else None


def instance_made_by(semantics: Semantics, file: File, cls: Value) -> Value:
    """What `new` makes of a value, whatever its arguments."""
    match cls:
        case Static(instance):
            return instance
        case Foreign(name):
            return Outside(name)
        case Union(options) if options:
            return union(instance_made_by(semantics, file, option) for option in options)
        case Intersection(parts):
            return Intersection(tuple(instance_made_by(semantics, file, part) for part in parts))
    for ancestor in ancestry(semantics, cls):  # the bound of a type parameter may be a constructor's type
        made = construct_signature(semantics, file, ancestor) or ancestor
        if isinstance(made, Function) and all(is_constructor_type(entity) for entity in made.entities):
            return any_result(semantics, made)
    return UNKNOWN


def is_constructor_type(function: Entity) -> bool:
    return function.has(Trait.DECLARATION) and function.name in ("", CONSTRUCT_SIGNATURE)
