"""A symbol is all the definitions and declarations that a use means at once."""

from collections.abc import Iterable

from xreftui.semantics.classes import bodies
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity
from xreftui.semantics.members import declared_in, inherited
from xreftui.semantics.overrides import class_of_member, overridden, overriders
from xreftui.semantics.values import Instance
from xreftui.syntax.tree import Sort, Trait, Want


def symbol_of(semantics: Semantics, entity: Entity) -> list[Entity]:
    """The definitions and declarations that are one symbol with it: a getter and its setter, the parts of a class."""
    if special := semantics.rules(entity.file).definitions_of_symbol(entity):
        return [part for part in special if part.file.is_prelude == entity.file.is_prelude]
    if entity.has(Trait.PARTIAL):
        return list(bodies(semantics, entity))
    if entity.sort is Sort.PARAMETER and (function := entity.parent) and function.name:
        signatures = symbol_of(semantics, function)
        same = [parameter for other in signatures for parameter in other.parameters if parameter.name == entity.name]
        return same or [entity]  # `self` is not among them
    if entity.has(Trait.IMPLIED) and (owner := class_of_member(semantics, entity)):
        member = inherited(semantics, Instance(owner), entity.name, Want.ANY)
        if member and entity in member.certain:
            return list(member.certain)
    is_overloaded = entity.is_function and entity.file.dialect.overloads and not entity.has(Trait.PROPERTY)
    if is_overloaded or entity.definition.visible_from or entity.has(Trait.UNBOUND) or entity.sort is Sort.MODULE:
        return [entity]
    cls = class_of_member(semantics, entity) if entity.file.dialect.dynamic else None
    namesakes = (
        declared_in(semantics, cls, entity.name) if cls else entity.file.bound(entity.definition.scope, entity.name)
    )
    return [other for other in namesakes if other is entity or _are_one(entity, other)] or [entity]


def _are_one(entity: Entity, other: Entity) -> bool:
    dialect = entity.file.dialect
    if other.sort in (Sort.IMPORT, Sort.EXTENSION) or other.definition.visible_from or other.has(Trait.UNBOUND):
        return False
    if dialect.separate_statics and entity.has(Trait.STATIC) != other.has(Trait.STATIC):
        return False
    return other.sort is entity.sort or (dialect.class_body_is_scope and dialect.dynamic)


def symbols_of(semantics: Semantics, entities: Iterable[Entity]) -> list[Entity]:
    return list(dict.fromkeys(part for entity in entities for part in symbol_of(semantics, entity)))


def with_declarations(semantics: Semantics, entities: Iterable[Entity]) -> list[Entity]:
    """Some definitions, and the declarations of those that are members, which uses may be resolved to."""
    entities = list(entities)
    members = (entity for entity in entities if entity.is_member)
    declared = (other for member in members for other in symbol_of(semantics, member) if other.has(Trait.DECLARATION))
    return list(dict.fromkeys([*entities, *declared]))


def with_bodies(entities: Iterable[Entity]) -> list[Entity]:
    """The definitions among them, or if there are none, the declarations."""
    entities = list(entities)
    return [entity for entity in entities if not entity.has(Trait.DECLARATION)] or entities


def definitions_of(semantics: Semantics, entities: Iterable[Entity]) -> list[Entity]:
    """With each declaration replaced by what it declares. Of several such definitions, those that are given will do."""
    given, definitions = dict.fromkeys(entities), []
    for entity in given:
        declared = with_bodies(symbol_of(semantics, entity)) if entity.has(Trait.DECLARATION) else [entity]
        is_given = any(other in given and not other.has(Trait.DECLARATION) for other in declared)
        definitions += [other for other in declared if other in given or not is_given]
    return list(dict.fromkeys(definitions))


def functions_of(semantics: Semantics, entities: Iterable[Entity]) -> list[Entity]:
    """As `definitions_of`, but of the signatures of a function that has no body, the first stands for them all."""
    definitions = definitions_of(semantics, entities)
    signatures = (entity for entity in definitions if entity.is_function and entity.has(Trait.DECLARATION))
    firsts = {entity: next((e for e in symbol_of(semantics, entity) if e.is_function), entity) for entity in signatures}
    return list(dict.fromkeys(firsts.get(entity, entity) for entity in definitions))


def family_of(semantics: Semantics, entities: Iterable[Entity]) -> list[Entity]:
    """Some symbols, what they override, what overrides any of those, and so on."""
    family = symbols_of(semantics, entities)
    seen = set(family)
    for member in family:
        related = symbols_of(semantics, [*overridden(semantics, member), *overriders(semantics, member)])
        family += [entity for entity in related if entity not in seen]
        seen.update(related)
    return family
