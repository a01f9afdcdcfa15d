"""Rust's types as values, and how two of them compare.

    &T, [T], *const T    an `Instance` of a type in the prelude
    dyn A, impl A + B    an `Instance` of the trait, or an `Intersection` of several
    fn(A), impl Fn(A)    a `Function`
    T::Item              a projection: an `Instance` of the trait's alias, with `T` as its one argument
    Item = T             a binding: an `Outside` named `Item=`, after the other arguments of its trait

Lifetimes are dropped, and `&mut T` is taken for `&T`.
"""

from collections.abc import Iterable

from xreftui.languages.rust.notation import REFERENCE
from xreftui.semantics.contracts import Fit
from xreftui.semantics.entities import Entity
from xreftui.semantics.values import (
    NULL,
    UNKNOWN,
    Bindings,
    Function,
    Instance,
    Intersection,
    Outside,
    Product,
    Union,
    Unknown,
    Value,
    may_hold_own_type,
    name_of,
    parts_of,
)
from xreftui.syntax.tree import NOWHERE, Sort, Trait

INTEGERS = frozenset(f"{sign}{size}" for sign in "iu" for size in (8, 16, 32, 64, 128, "size"))
_LITERAL_TYPES = {"Integer": INTEGERS, "Float": frozenset(("f32", "f64"))}
NUMBERS = frozenset((*INTEGERS, "f32", "f64", *_LITERAL_TYPES))
OPAQUE = Outside()  # of some type that is made of outside types alone
FILLED = Outside("", (UNKNOWN,))  # of some outside type that may hold the checkout's


def built_in_name(value: Value) -> str:
    """Empty unless its type is in the prelude."""
    return value.cls.name if isinstance(value, Instance) and value.cls.file.is_prelude else ""


def argument(value: Value, position: int = 0) -> Value:
    arguments = parts_of(value)
    return arguments[position] if position < len(arguments) else UNKNOWN


def is_reference(value: Value) -> bool:
    return built_in_name(value) == REFERENCE


def referent(value: Value) -> Value:
    """Without any references around it."""
    while is_reference(value):
        value = argument(value)
    return value


def is_trait(value: Value) -> bool:
    return isinstance(value, Instance) and value.cls.has(Trait.INTERFACE)


def is_projection(value: Value) -> bool:
    return isinstance(value, Instance) and value.cls.sort is Sort.ALIAS


def is_abstract(value: Value) -> bool:
    """Whether all that is known of it is its bounds."""
    if isinstance(value, Instance):
        return value.cls.sort in (Sort.TYPE_PARAMETER, Sort.ALIAS) or value.cls.has(Trait.INTERFACE)
    return isinstance(value, Intersection | Function)


def is_unknown(value: Value) -> bool:
    return isinstance(value, Unknown) or value == NULL


def is_own_type(value: Value) -> bool:
    """Whether it is a struct or an enum of the checkout."""
    return isinstance(value, Instance) and not value.cls.file.is_prelude and not is_abstract(value)


def is_vague(value: Value) -> bool:
    """Whether not even the name of its type is known."""
    return is_unknown(referent(value)) or _is_nameless(referent(value))


def from_outside(value: Value) -> Value:
    """What outside code can make of a value: a type of the checkout only if it was given one."""
    return UNKNOWN if may_hold_own_type(value) else OPAQUE


def binding(name: str, value: Value) -> Value:
    return Outside(f"{name}=", (value,))


def is_binding(value: Value) -> bool:
    return isinstance(value, Outside) and value.name.endswith("=")


def bindings_in(trait: Value) -> dict[str, Value]:
    return {name_of(part)[:-1]: argument(part) for part in parts_of(trait) if is_binding(part)}


def type_arguments(value: Value) -> tuple[Value, ...]:
    return tuple(part for part in parts_of(value) if not is_binding(part))


def generics_of(entity: Entity | None) -> list[Entity]:
    return [entity.file.entity(at) for at in entity.definition.type_parameters] if entity else []


def made_by(entity: Entity) -> Entity:
    """The enum of a variant. Anything else stands for itself."""
    return entity.parent or entity if entity.sort is Sort.ENUMERATOR else entity


def members_named(owner: Entity, name: str, *sorts: Sort) -> list[Entity]:
    bound = owner.file.bound(owner.definition.body, name) if owner.definition.body != NOWHERE else []
    return [member for member in bound if member.sort in sorts]


def self_parameter(trait: Entity) -> Entity:
    return trait.file.bound(trait.definition.body, "Self")[0]


def trait_bindings(trait: Instance, implementer: Value) -> Bindings:
    """What `Self` and the type parameters of a trait stand for."""
    unbound: Bindings = dict.fromkeys(generics_of(trait.cls), UNKNOWN)
    return unbound | dict(zip(unbound, type_arguments(trait), strict=False)) | {self_parameter(trait.cls): implementer}


def has_holes(value: Value) -> bool:
    """Whether more could be learnt of it."""
    if isinstance(value, Function):
        return False
    if isinstance(value, Instance) and not is_trait(value) and len(value.arguments) < len(generics_of(value.cls)):
        return True
    return is_unknown(value) or _is_nameless(value) or any(map(has_holes, parts_of(value)))


def _is_nameless(value: Value) -> bool:
    return isinstance(value, Outside) and not value.name


def merged(value: Value, other: Value) -> Value:
    """One type of which two things are known. Where they disagree, the first holds."""
    if is_unknown(value):
        return value if other in (NULL, UNKNOWN) and value != NULL else other
    if _is_nameless(value) and not is_unknown(other) and not (_is_nameless(other) and parts_of(value)):
        return other
    match value, other:
        case Instance(cls, arguments), Instance(other_cls, others) if cls is other_cls and not is_trait(value):
            return Instance(cls, _merged_each(arguments, others))
        case Outside(name, arguments), Outside(other_name, others) if name == other_name:
            return Outside(name, _merged_each(arguments, others))
        case Product(items), Product(others) if len(items) == len(others):
            return Product(_merged_each(items, others))
    return other if built_in_name(other) in _LITERAL_TYPES.get(built_in_name(value), ()) else value


def _merged_each(values: tuple[Value, ...], others: tuple[Value, ...]) -> tuple[Value, ...]:
    shared = tuple(map(merged, values, others))
    return shared + values[len(shared) :] + others[len(shared) :]


def unify(pattern: Value, actual: Value, bindings: Bindings) -> Fit:
    """Whether two types are one: NO, MAYBE or EXACT. The type parameters among `bindings` are filled in for that."""
    if isinstance(pattern, Instance) and pattern.cls in bindings:
        earlier = bindings[pattern.cls]
        bindings[pattern.cls] = merged(earlier, actual) if actual != NULL else earlier
        return Fit.EXACT if is_unknown(earlier) else unify(earlier, actual, {})
    if is_unknown(actual):
        _all(parts_of(pattern), [actual] * len(parts_of(pattern)), bindings)
        return Fit.MAYBE
    if is_unknown(pattern) or isinstance(pattern, Union) or isinstance(actual, Union):
        return Fit.MAYBE
    match pattern, actual:
        case Instance(cls, arguments), Instance(other, others) if cls is other and cls.sort is not Sort.ALIAS:
            missing = [UNKNOWN] * (len(arguments) - len(others))
            return _all(type_arguments(pattern), [*type_arguments(actual), *missing], bindings)
        case Instance(cls), _ if cls.sort is Sort.ALIAS:
            return Fit.EXACT if pattern == actual else Fit.MAYBE
        case Product(items), Product(others):
            return _all(items, others, bindings) if len(items) == len(others) else Fit.NO
        case Outside(name), Outside(other) if name and name_of(pattern) == name_of(actual):
            return min(Fit.EXACT if name == other else Fit.MAYBE, _all(parts_of(pattern), parts_of(actual), bindings))
        case Intersection(parts), Intersection(others):
            return unify(parts[0], others[0], bindings)
    return Fit.MAYBE if _may_be_same(pattern, actual) or _may_be_same(actual, pattern) else Fit.NO


def _all(patterns: Iterable[Value], actuals: Iterable[Value], bindings: Bindings) -> Fit:
    return min([unify(*pair, bindings) for pair in zip(patterns, actuals, strict=False)], default=Fit.EXACT)


def _may_be_same(value: Value, other: Value) -> bool:
    """An outside name may be an alias of a type of the standard library, and a literal has any type of its kind."""
    if isinstance(value, Outside):
        is_standard = bool(built_in_name(other)) and not is_abstract(other) and not is_reference(other)
        return is_standard or (not value.name and (is_reference(other) or not isinstance(other, Instance)))
    if isinstance(value, Function):
        return isinstance(other, Function)
    return built_in_name(other) in _LITERAL_TYPES.get(built_in_name(value), ())
