"""C#'s implicit conversions from one type to another."""

from xreftui.languages.csharp.facts import CONTRAVARIANT, COVARIANT, DELEGATE, IMPLICIT, REFERENCE_TYPE, VALUE_TYPE
from xreftui.languages.csharp.operators import as_product, builtin_name, unwrapped
from xreftui.semantics.classes import ancestry, as_ancestor, class_of, parts
from xreftui.semantics.contracts import Fit, Semantics
from xreftui.semantics.entities import Entity
from xreftui.semantics.generics import substitute
from xreftui.semantics.inference import receiver_bindings
from xreftui.semantics.memo import query
from xreftui.semantics.signatures import declared_type
from xreftui.semantics.values import (
    NULL,
    Foreign,
    Function,
    Instance,
    Outside,
    Package,
    Product,
    Union,
    Unknown,
    Value,
    name_of,
    parts_of,
)
from xreftui.syntax.tree import Sort, Trait

OPEN = Unknown("a type argument")  # that is yet to be inferred, and will be whatever fits

_REALS = ("Single", "Double", "Decimal")
_WIDER = {
    "SByte": ("Int16", "Int32", "Int64", *_REALS),
    "Byte": ("Int16", "UInt16", "Int32", "UInt32", "Int64", "UInt64", *_REALS),
    "Int16": ("Int32", "Int64", *_REALS),
    "UInt16": ("Int32", "UInt32", "Int64", "UInt64", *_REALS),
    "Char": ("UInt16", "Int32", "UInt32", "Int64", "UInt64", *_REALS),
    "Int32": ("Int64", "IntPtr", "Index", *_REALS),
    "UInt32": ("Int64", "UInt64", *_REALS),
    "Int64": _REALS,
    "UInt64": _REALS,
    "Single": ("Double",),
}
_SPANS = {"Span": ("Array",), "ReadOnlySpan": ("Array", "Span", "String")}


def is_vague(value: Value) -> bool:
    """Whether not even the name of its type is known."""
    return isinstance(value, Unknown | Foreign | Package) or (isinstance(value, Outside) and not value.name)


def identity(semantics: Semantics, one: Value, other: Value) -> Fit:
    """Whether they are one type: EXACT, MAYBE or NO."""
    one, other = as_product(semantics, one), as_product(semantics, other)
    if OPEN in (one, other):
        return Fit.EXACT
    if is_vague(one) or is_vague(other) or isinstance(one, Union) or isinstance(other, Union):
        is_own_against_outside = Outside in (type(one), type(other)) and any(map(_is_own, (one, other)))
        return Fit.NO if is_own_against_outside else Fit.MAYBE
    if type(one) is not type(other) or class_of(one) is not class_of(other) or name_of(one) != name_of(other):
        return Fit.NO
    if len(parts_of(one)) != len(parts_of(other)):
        return Fit.NO if isinstance(one, Product) else Fit.MAYBE
    return min(
        (identity(semantics, *pair) for pair in zip(parts_of(one), parts_of(other), strict=True)), default=Fit.EXACT
    )


def _is_own(value: Value) -> bool:
    return isinstance(value, Instance) and not value.cls.file.is_prelude


def conversion(semantics: Semantics, source: Value, target: Value) -> Fit:
    standard = standard_conversion(semantics, source, target)
    return standard if standard > Fit.MAYBE else max(standard, _user_defined(semantics, source, target))


def standard_conversion(semantics: Semantics, source: Value, target: Value) -> Fit:
    """SUBTYPE is to a base or an interface, and CONVERTED is any other."""
    source, target = as_product(semantics, source), as_product(semantics, target)
    if isinstance(source, Foreign | Package):
        source = Outside()
    if source == NULL:
        return _from_null(target)
    if isinstance(source, Union):
        fits = [standard_conversion(semantics, option, target) for option in source.options]
        return Fit.MAYBE if Fit.NO in fits and any(fits) else min(fits)
    if (same := identity(semantics, source, target)) is Fit.EXACT:
        return same
    if builtin_name(target) == "Object":
        return Fit.SUBTYPE
    if isinstance(source, Unknown) or isinstance(target, Unknown | Union):
        return Fit.MAYBE
    if builtin_name(target) == "Nullable" and unwrapped(target) != target:
        is_inferred_from_it = unwrapped(target) == OPEN and isinstance(source, Instance) and source == unwrapped(source)
        lifted = standard_conversion(semantics, unwrapped(source), unwrapped(target))
        return Fit.NO if is_inferred_from_it else min(lifted, Fit.CONVERTED)
    if builtin_name(target) in _WIDER.get(builtin_name(source), ()):
        return Fit.CONVERTED
    if builtin_name(source) in _SPANS.get(builtin_name(target), ()):
        elements = zip(parts_of(source), parts_of(target), strict=False)
        is_text = builtin_name(source) != "String" or all(
            p == OPEN or builtin_name(p) == "Char" for p in parts_of(target)
        )
        return min([Fit.CONVERTED if is_text else Fit.NO, *(_by_variance(semantics, *pair) for pair in elements)])
    if isinstance(source, Product) and isinstance(target, Product) and len(source.items) == len(target.items):
        return min(
            [Fit.CONVERTED, *(conversion(semantics, *pair) for pair in zip(source.items, target.items, strict=True))]
        )
    return max(same, _to_ancestor(semantics, source, target))


def _from_null(target: Value) -> Fit:
    cls = class_of(target)
    if cls is None:
        return Fit.NO if isinstance(target, Product) or target == OPEN else Fit.MAYBE
    if cls.has(VALUE_TYPE):
        return Fit.CONVERTED if builtin_name(target) in ("Nullable", *_SPANS) else Fit.NO
    return Fit.MAYBE if cls.sort is Sort.TYPE_PARAMETER and not cls.has(REFERENCE_TYPE) else Fit.SUBTYPE


def _to_ancestor(semantics: Semantics, source: Value, target: Value) -> Fit:
    if isinstance(target, Instance) and (seen := as_ancestor(semantics, source, target.cls)):
        if len(seen.arguments) != len(target.arguments):
            return Fit.MAYBE
        parameters = semantics.rules(target.cls.file).type_parameters(target.cls)
        triples = zip(parameters, seen.arguments, target.arguments, strict=False)
        return min([Fit.SUBTYPE, *(_type_argument(semantics, *triple) for triple in triples)])
    ancestors = ancestry(semantics, source)
    if any(isinstance(ancestor, Unknown | Function) for ancestor in ancestors):
        return Fit.MAYBE
    if _is_own(target):
        return Fit.NO
    if isinstance(target, Outside):
        named = max(identity(semantics, ancestor, target) for ancestor in ancestors)
        is_all_own = all(_is_own(a) or builtin_name(a) in ("Object", "Enum") for a in ancestors)
        return Fit.SUBTYPE if named is Fit.EXACT else Fit.NO if is_all_own else Fit.MAYBE
    has_unseen_bases = any(isinstance(ancestor, Outside) for ancestor in ancestors)
    is_sealed = not isinstance(target, Instance) or target.cls.has(Trait.FINAL)
    return Fit.MAYBE if has_unseen_bases and (isinstance(source, Outside) or not is_sealed) else Fit.NO


def _type_argument(semantics: Semantics, parameter: Entity, source: Value, target: Value) -> Fit:
    if parameter.has(COVARIANT):
        return _by_variance(semantics, source, target)
    return (
        _by_variance(semantics, target, source) if parameter.has(CONTRAVARIANT) else identity(semantics, source, target)
    )


def _by_variance(semantics: Semantics, source: Value, target: Value) -> Fit:
    """Only a reference converts within a generic type."""
    same, cls = identity(semantics, source, target), class_of(source)
    if same is Fit.EXACT or isinstance(source, Product) or (cls and cls.has(VALUE_TYPE)):
        return same
    return max(
        same,
        _reference_conversion(semantics, cls, source, target)
        if cls
        else min(standard_conversion(semantics, source, target), Fit.MAYBE),
    )


@query(in_cycle=Fit.MAYBE)
def _reference_conversion(semantics: Semantics, cls: Entity, source: Value, target: Value) -> Fit:
    """A query, as a type that derives from a variant one may lead back to the same question."""
    return standard_conversion(semantics, source, target)


def _user_defined(semantics: Semantics, source: Value, target: Value) -> Fit:
    """By an `implicit operator` of either type."""
    best = Fit.NO
    for owner in (*ancestry(semantics, unwrapped(source)), unwrapped(target)):
        for operator in _implicit_operators(semantics, owner.cls) if isinstance(owner, Instance) else ():
            bindings = receiver_bindings(semantics, operator, owner)
            taken, given = (
                substitute(declared_type(semantics, e), bindings) for e in (operator.parameters[0], operator)
            )
            steps = standard_conversion(semantics, source, taken), standard_conversion(semantics, given, target)
            best = max(best, min(Fit.CONVERTED, *steps))
    return best


@query(in_cycle=[])
def _implicit_operators(semantics: Semantics, cls: Entity) -> list[Entity]:
    members = (member for part in parts(semantics, cls) for member in part.members)
    return [member for member in members if member.has(IMPLICIT) and member.parameters]


def delegate_in(value: Value) -> Instance | None:
    """The type itself, or the one that an expression tree stands for."""
    if builtin_name(value) == "Expression" and parts_of(value):
        value = parts_of(value)[0]
    return value if isinstance(value, Instance) and value.cls.has(DELEGATE) else None


def common_type(semantics: Semantics, value: Value) -> Value:
    """Of several types, the one to which all the others convert."""
    options = value.options if isinstance(value, Union) else ()
    widest = (a for a in options if all(conversion(semantics, other, a) > Fit.MAYBE for other in options))
    return next(widest, value)
