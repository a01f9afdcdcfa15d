"""All the definitions that must keep one name."""

from collections.abc import Iterable, Iterator

from xreftui.analysis.context import Context
from xreftui.analysis.rename.linkage import is_linked, is_only_declared, linked_namesakes
from xreftui.languages.table import conventions_of
from xreftui.semantics.classes import ancestry, class_of, parts
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity
from xreftui.semantics.members import declared_in
from xreftui.semantics.overrides import class_of_member, overridden, overriders
from xreftui.semantics.symbols import family_of, symbol_of
from xreftui.semantics.usages import usages
from xreftui.semantics.values import Instance, Union
from xreftui.syntax.tree import Sort, Trait, Want

Family = dict[Entity, None]


def family(context: Context, entities: Iterable[Entity], *, joins_overloads: bool = False) -> Family:
    members: Family = dict.fromkeys(entities)
    pending = list(members)
    while pending and not context.cancelled.is_set():
        entity = pending.pop()
        tied = [*_tied_to(context, entity), *(_overloads(context.resolver, entity) if joins_overloads else ())]
        pending += (
            new := [other for other in dict.fromkeys(tied) if other not in members and not other.file.is_prelude]
        )
        members.update(dict.fromkeys(new))
    return members


def _tied_to(context: Context, entity: Entity) -> Iterator[Entity]:
    semantics = context.resolver
    yield from symbol_of(semantics, entity)
    yield from _spelled_by_one_word(semantics, entity)
    yield from semantics.rules(entity.file).sharing_name(entity)
    if is_linked(entity) and is_only_declared(semantics, entity) and not entity.file.dialect.overloads:
        namesakes = linked_namesakes(semantics, entity, entity.name)
        yield from (other for other in namesakes if is_only_declared(semantics, other))
    if entity.sort is Sort.TYPE:
        yield from _bearing_its_name(semantics, entity)
    elif entity.sort is Sort.PARAMETER:
        yield from _same_parameters(semantics, entity)
    elif entity.is_member:
        cls = class_of_member(semantics, entity)
        if cls and entity.is_function and entity.name.lstrip("~") == cls.name and _is_named_after_class(entity):
            yield cls
            return
        yield from overridden(semantics, entity)
        yield from overriders(semantics, entity)
        if entity.file.dialect.finds_members_by_name:
            yield from _reached_together(context, entity)
            yield from _in_related_classes(semantics, entity)
        if entity.file.dialect.finds_members_by_name and entity.file.dialect.structural:
            yield from _in_types_of_like_shape(semantics, entity)


def _spelled_by_one_word(semantics: Semantics, entity: Entity) -> Iterator[Entity]:
    """One word may define two things, or define a field and name its type, as an embedded field of Go does."""
    file = entity.file
    if not entity.has(Trait.UNSPELLED):
        twins = (other for other in file.named(entity.name) if other.definition.offset == entity.definition.offset)
        yield from (twin for twin in twins if twin.sort is not Sort.IMPORT and not twin.has(Trait.UNSPELLED))
    if entity.sort is Sort.FIELD:
        yield from _embedded_by(semantics, entity)
    elif entity.is_type and not file.dialect.bases_dispatch:
        fields = (e for e in semantics.program.definitions(entity.name, file.dialect.family) if e.sort is Sort.FIELD)
        yield from (field for field in fields if entity in _embedded_by(semantics, field))


def _embedded_by(semantics: Semantics, field: Entity) -> list[Entity]:
    file = field.file
    uses = (at for at in file.syntax.using(field.name) if file.uses[at].offset == field.definition.offset)
    return [entity for at in uses if file.uses[at].want is Want.TYPE for entity in semantics.resolve(file, at).certain]


def _is_named_after_class(method: Entity) -> bool:
    return method.is_constructor or method.name.startswith("~")


def _bearing_its_name(semantics: Semantics, cls: Entity) -> Iterator[Entity]:
    """A class's constructors and its destructor."""
    for name in (cls.name, f"~{cls.name}"):
        yield from filter(_is_named_after_class, declared_in(semantics, cls, name))


def _same_parameters(semantics: Semantics, parameter: Entity) -> Iterator[Entity]:
    """Where an argument may name its parameter, a call may reach any override."""
    function = parameter.parent
    if function and function.is_member and not function.is_constructor and conventions_of(function.file.path).labels:
        for method in family_of(semantics, [function]):
            yield from (other for other in method.parameters if other.name == parameter.name)


def _overloads(semantics: Semantics, function: Entity) -> list[Entity]:
    if not (function.is_function and function.file.dialect.overloads):
        return []
    if cls := class_of_member(semantics, function):
        return [other for other in declared_in(semantics, cls, function.name) if other.is_function]
    return [other for other in function.file.bound(function.definition.scope, function.name) if other.is_function]


def _reached_together(context: Context, member: Entity) -> Iterator[Entity]:
    """The members that one use means, as its object is of one of several types, or of several at once."""
    for file, at, _, _ in usages(context.resolver, member, context.cancelled):
        resolution = context.resolver.resolve(file, at)
        is_closed = not resolution.unknown and resolution.value is None
        is_of_several = isinstance(resolution.receiver, Union) and is_closed
        if member in resolution.certain or (is_of_several and member in resolution.candidates):
            yield from resolution.entities if is_of_several else resolution.certain


def _in_related_classes(semantics: Semantics, member: Entity) -> Iterator[Entity]:
    """Where an object is one table of members, a field of a class and one of its base are the same entry."""
    cls = class_of_member(semantics, member)
    if cls is None or member.name.startswith("#"):
        return
    above = _classes_above(semantics, cls)
    for other in semantics.program.definitions(member.name, member.file.dialect.family):
        own = class_of_member(semantics, other)
        is_alike = not member.file.dialect.separate_statics or member.has(Trait.STATIC) == other.has(Trait.STATIC)
        if own and is_alike and not other.is_type and (own in above or cls in _classes_above(semantics, own)):
            yield other


def _classes_above(semantics: Semantics, cls: Entity) -> set[Entity | None]:
    return set(map(class_of, ancestry(semantics, Instance(cls))))


def _in_types_of_like_shape(semantics: Semantics, member: Entity) -> Iterator[Entity]:
    """The namesakes in the types that can stand in for its own, or that its own can stand in for."""
    cls = class_of_member(semantics, member)
    if cls is None or member.has(Trait.STATIC | Trait.PRIVATE) or member.name.startswith("#"):
        return
    for other in semantics.program.definitions(member.name, member.file.dialect.family):
        own = class_of_member(semantics, other)
        is_visible = not other.has(Trait.STATIC | Trait.PRIVATE) and other.sort in (Sort.FIELD, Sort.FUNCTION)
        is_alike = is_visible and semantics.rules(member.file).may_stand_for(member, other)
        if own and is_alike and (_has_shape_of(semantics, own, cls) or _has_shape_of(semantics, cls, own)):
            yield other


def _has_shape_of(semantics: Semantics, cls: Entity, shape: Entity) -> bool:
    """Whether a type has every member that an interface asks for. An object's literal has no others."""
    if not shape.has(Trait.INTERFACE):
        return False
    own, asked = member_names(semantics, cls), member_names(semantics, shape)
    required = {name for name, is_required in asked.items() if is_required}
    return required <= own.keys() and (bool(required) or own.keys() <= asked.keys())


def member_names(semantics: Semantics, cls: Entity) -> dict[str, bool]:
    """Those that the checkout declares, inherited ones too, each with whether it is required."""
    classes = (ancestor for ancestor in _classes_above(semantics, cls) if ancestor and not ancestor.file.is_prelude)
    members = (member for ancestor in classes for part in parts(semantics, ancestor) for member in part.members)
    return {member.name: not member.has(Trait.OPTIONAL) for member in members if member.name}
