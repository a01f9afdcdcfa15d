"""The types of what C# writes with no name: operators, loops' elements, and the parts of a deconstruction."""

from collections.abc import Sequence

from xreftui.languages.csharp.facts import ENUM, POSITIONAL, TUPLE, VALUE_TYPE
from xreftui.semantics.calls import call_result
from xreftui.semantics.classes import class_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import File
from xreftui.semantics.evaluation import value_of_entity, value_of_resolution
from xreftui.semantics.generics import substitute
from xreftui.semantics.inference import receiver_bindings
from xreftui.semantics.members import constructors, inherited, member
from xreftui.semantics.signatures import declared_type
from xreftui.semantics.values import NULL, UNKNOWN, Instance, Outside, Product, Union, Unknown, Value, union
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Want

_PROMOTED = ("Decimal", "Double", "Single", "UInt64", "Int64", "UInt32")  # else both operands become Int32
NUMBERS = (*_PROMOTED, "Int32", "UInt16", "Int16", "Byte", "SByte", "Char")


def builtin(semantics: Semantics, file: File, name: str, *arguments: Value) -> Value:
    cls = semantics.rules(file).builtin(name)
    return Instance(cls, arguments) if cls else Outside(name, arguments)


def builtin_name(value: Value) -> str:
    """Empty unless its class is of the prelude."""
    return value.cls.name if isinstance(value, Instance) and value.cls.file.is_prelude else ""


def nullable(semantics: Semantics, file: File, underlying: Value) -> Value:
    """`T?` is another type only for a struct."""
    cls = class_of(underlying)
    is_struct = isinstance(underlying, Product) or (cls is not None and cls.has(VALUE_TYPE | TUPLE))
    return builtin(semantics, file, "Nullable", unwrapped(underlying)) if is_struct else underlying


def unwrapped(value: Value) -> Value:
    if isinstance(value, Union):
        return union(map(unwrapped, value.options))
    return (
        value.arguments[0]
        if isinstance(value, Instance) and builtin_name(value) == "Nullable" and value.arguments
        else value
    )


def member_value(semantics: Semantics, file: File, receiver: Value, name: str) -> Value:
    return value_of_resolution(semantics, member(semantics, file, receiver, name, Want.VALUE))


def element(semantics: Semantics, file: File, sequence: Value) -> Value:
    """What `foreach` gives: the `Current` of its enumerator."""
    is_async = inherited(semantics, sequence, "GetAsyncEnumerator", Want.FUNCTION)
    method = member_value(semantics, file, sequence, "GetAsyncEnumerator" if is_async else "GetEnumerator")
    return member_value(semantics, file, call_result(semantics, file, method, ()), "Current")


def as_product(semantics: Semantics, value: Value) -> Value:
    """A tuple without the names of its elements."""
    if isinstance(value, Instance) and value.cls.has(TUPLE):
        return Product(tuple(value_of_entity(semantics, field, value) for field in value.cls.members if field.is_data))
    return value


def deconstructed(semantics: Semantics, whole: Value, count: int) -> Value:
    """The elements of a tuple, the parameters of `Deconstruct`, or those of a record."""
    whole = as_product(semantics, unwrapped(whole))
    if isinstance(whole, Union):
        return union(deconstructed(semantics, option, count) for option in whole.options)
    if not isinstance(whole, Instance):
        return whole if isinstance(whole, Product | Unknown) else UNKNOWN
    written = inherited(semantics, whole, "Deconstruct", Want.FUNCTION)
    primary = [constructor for constructor in constructors(semantics, whole.cls) if constructor.has(POSITIONAL)]
    for function in (*(written.entities if written else ()), *primary):
        if len(function.parameters) == count:
            bindings = receiver_bindings(semantics, function, whole)
            return Product(tuple(substitute(declared_type(semantics, p), bindings) for p in function.parameters))
    return UNKNOWN


def operated(semantics: Semantics, file: File, sign: str, operands: Sequence[Term]) -> Value:
    values = [semantics.value_of(file, operand) for operand in operands]
    left, right = map(unwrapped, values)
    if sign == "??":
        return union([left, values[1]])
    for operand in (left, right):
        if defined := inherited(semantics, operand, f"operator{sign}", Want.FUNCTION):
            return call_result(semantics, file, value_of_resolution(semantics, defined), operands)
    names = builtin_name(left), builtin_name(right)
    if sign == "+" and "String" in names:
        return builtin(semantics, file, "String")
    if all(name in NUMBERS for name in names):
        widest = next((name for name in _PROMOTED if name in (names[:1] if sign[0] in "<>" else names)), "Int32")
        result = builtin(semantics, file, widest)
        return result if values == [left, right] else nullable(semantics, file, result)
    if left == right and (names[0] == "Boolean" or ((cls := class_of(left)) and cls.has(ENUM) and sign != "-")):
        return left
    return UNKNOWN if NULL in (left, right) else next((v for v in (left, right) if isinstance(v, Unknown)), UNKNOWN)
