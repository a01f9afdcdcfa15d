"""The implicit receivers at a place: the objects whose members have bare names there."""

from collections.abc import Iterator
from typing import NamedTuple

from xreftui.languages.jvm.common import COMPANION, OBJECT
from xreftui.semantics.classes import ancestry, class_of, own_instance, parts
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.generics import substitute
from xreftui.semantics.inference import signature
from xreftui.semantics.memo import query
from xreftui.semantics.signatures import declared_type
from xreftui.semantics.values import Function, Instance, Static, Union, Unknown, Value, explained, union
from xreftui.syntax import terms
from xreftui.syntax.tree import NOWHERE, Narrowing, Sort, Trait, Use


class Receiver(NamedTuple):
    value: Value | None  # None where it is not known whether a lambda has one
    owner: Entity  # the class, function or lambda that brings it in


def receivers_at(semantics: Semantics, file: File, use: Use) -> tuple[Receiver, ...]:
    """From the innermost. One that a smart cast has narrowed comes first."""
    around = receivers_in(semantics, file, use.scope)
    casts = (cast for cast in _casts_of_this(semantics, file) if cast.start <= use.offset < cast.end)
    narrowed = (semantics.type_of(file, cast.type) for cast in sorted(casts, key=lambda cast: -cast.start))
    return (*(Receiver(value, file.entity(0)) for value in narrowed), *around)


@query(in_cycle=[])
def _casts_of_this(semantics: Semantics, file: File) -> list[Narrowing]:
    return [cast for cast in file.syntax.narrowings if file.uses[cast.use].name == "this"]


@query(in_cycle=())
def receivers_in(semantics: Semantics, file: File, scope: int) -> tuple[Receiver, ...]:
    record = file.scopes[scope]
    outer = receivers_in(semantics, file, record.parent) if record.parent != NOWHERE else ()
    if record.owner == NOWHERE:
        return outer
    owner = file.entity(record.owner)
    if owner.sort is Sort.TYPE:
        if owner.has(Trait.STATIC):  # a nested class has no object of the classes around it
            outer = tuple(receiver for receiver in outer if _needs_no_object(receiver.value))
        return (*(Receiver(value, owner) for value in _of_class(semantics, owner)), *outer)
    if owner.definition.receiver is not None:
        return (Receiver(semantics.type_of(file, owner.definition.receiver), owner), *outer)
    return (*_of_lambda(semantics, owner), *outer) if owner.is_function and not owner.name else outer


def _needs_no_object(value: Value | None) -> bool:
    return isinstance(value, Static) or (isinstance(value, Instance) and value.cls.has(OBJECT))


def _of_class(semantics: Semantics, cls: Entity) -> Iterator[Value]:
    """Its object, its nested classes, and the companions of it and of the classes above it."""
    own = own_instance(semantics, cls)
    yield own
    yield Static(own)
    for ancestor in filter(None, map(class_of, ancestry(semantics, own))):
        if (ancestor is own.cls or not ancestor.has(Trait.INTERFACE)) and (
            companion := companion_of(semantics, ancestor)
        ):
            yield companion


@query(in_cycle=None)
def companion_of(semantics: Semantics, cls: Entity) -> Instance | None:
    companions = (m for part in parts(semantics, cls) for m in part.members if m.sort is Sort.TYPE and m.has(COMPANION))
    return next((own_instance(semantics, companion) for companion in companions), None)


def as_object(semantics: Semantics, value: Value) -> Value:
    """The name of an object, or of a class with a companion, is that object as a value."""
    if not (isinstance(value, Static) and isinstance(value.instance, Instance)):
        return value
    return value.instance if value.instance.cls.has(OBJECT) else companion_of(semantics, value.instance.cls) or value


def _of_lambda(semantics: Semantics, function: Entity) -> Iterator[Receiver]:
    """It has one if the function type that it is given as has."""
    file, written = function.file, function.definition.expected
    if written is None:
        return
    expected = semantics.type_of(file, written)
    options = expected.options if isinstance(expected, Union) else (expected,)
    signatures = [signature(semantics, file, option) for option in options]
    if values := [receiver for own in signatures if own and (receiver := receiver_of(semantics, own))]:
        is_agreed = len(values) == len(signatures)
        yield Receiver(
            explained(union(values), "the receiver of a lambda") if is_agreed else Unknown("the receiver of a lambda"),
            function,
        )
    elif not all(map(class_of, options)) and not all(signatures) and _may_give_receiver(semantics, function):
        yield Receiver(None, function)


def receiver_of(semantics: Semantics, function_type: Function) -> Value | None:
    entity = function_type.entities[0]
    if entity.definition.receiver is None:
        return None
    return substitute(semantics.type_of(entity.file, entity.definition.receiver), dict(function_type.bindings))


def callee_of(function: Entity) -> int | None:
    """The call that a lambda is passed to."""
    expected = function.definition.expected
    return expected.call if isinstance(expected, terms.Expected) else None


def _may_give_receiver(semantics: Semantics, function: Entity) -> bool:
    """Not if the call is of one of some functions that are at hand, and none of those takes such a lambda."""
    if (call := callee_of(function)) is None:
        return True
    name, program, family = function.file.uses[call].name, semantics.program, function.file.dialect.family
    namesakes = [*program.prelude_definitions(name, family), *program.definitions(name, family)]
    types = (declared_type(semantics, parameter) for entity in namesakes for parameter in entity.parameters)
    return not namesakes or any(isinstance(type_, Function) and receiver_of(semantics, type_) for type_ in types)
