"""Turns the definitions that one scope has for a name into a resolution, seeing through imports."""

from collections.abc import Sequence

from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity
from xreftui.semantics.resolution import Resolution, either, one_symbol, outside, unknown
from xreftui.semantics.values import Module, Unknown
from xreftui.syntax import terms
from xreftui.syntax.tree import Sort, Trait, Want

_SPACES = (Sort.TYPE, Sort.ALIAS, Sort.TYPE_PARAMETER, Sort.NAMESPACE, Sort.MODULE)


def wanted(entities: Sequence[Entity], want: Want) -> list[Entity]:
    """Those of some namesakes in one scope that a name can mean, by where it stands."""
    match want:
        case Want.ANY:
            return list(entities)
        case Want.TYPE:
            return [entity for entity in entities if entity.sort in _SPACES]
        case Want.MACRO:
            return [entity for entity in entities if entity.sort is Sort.MACRO]
        case Want.FUNCTION:
            return [entity for entity in entities if _is_method(entity)]
    usable = [e for e in entities if e.sort is not Sort.MACRO and not (want is Want.DATA and _is_method(e))]
    return [entity for entity in usable if entity.sort not in _SPACES] or usable


def _is_method(entity: Entity) -> bool:
    """A property is named as data is."""
    return entity.sort is Sort.FUNCTION and not entity.has(Trait.PROPERTY)


def meaning_of(semantics: Semantics, bound: Sequence[Entity], want: Want) -> Resolution | None:
    """What the definitions of a name in one scope amount to. None if none of them is wanted."""
    bound = [entity for entity in bound if entity.sort is not Sort.EXTENSION and not entity.has(Trait.UNBOUND)]
    own = wanted([entity for entity in bound if entity.sort is not Sort.IMPORT], want)
    imports = (imported(semantics, entity, want) for entity in bound if entity.sort is Sort.IMPORT)
    ways = [way for way in imports if way]
    if not ways:
        return one_symbol(own) if own else None
    if own and not own[0].file.dialect.dynamic:  # then the import is of something else, such as a type of that name
        ways = [way for way in ways if way.entities and own[0].is_function and own[0].file.dialect.overloads]
    return merged([one_symbol(own), *ways] if own else ways, f"which import of `{bound[0].name}` is in force")


def merged(ways: list[Resolution], because: str) -> Resolution:
    """Several imports of one name. Where those are functions that can be overloaded, all are in force."""
    entities = list(dict.fromkeys(entity for way in ways for entity in way.certain))
    are_overloads = all(entity.is_function and entity.file.dialect.overloads for entity in entities)
    if are_overloads and all(way.certain for way in ways):
        return one_symbol(entities)
    return either(ways, because)


def imported(semantics: Semantics, binding: Entity, want: Want) -> Resolution | None:
    """What an import leads to in the end."""
    file, source = binding.file, binding.definition.value
    if isinstance(source, int) and file.uses[source].arguments is None:
        resolution = semantics.resolve(file, source)
        kept = wanted(resolution.entities, want)
        return resolution.keeping(kept) if kept or resolution.unknown or resolution.is_outside else None
    if isinstance(source, terms.Defined):
        return one_symbol(kept) if (kept := wanted([file.entity(source.definition)], want)) else None
    if source is None:
        return unknown(binding.name, f"what `{binding.name}` is imported from")
    match value := semantics.value_of(file, source):
        case Module(Entity() as module):
            return Resolution((module,), value=value)
        case Unknown(because):
            return unknown(binding.name, because or f"what `{binding.name}` is imported from")
    return outside(value)
