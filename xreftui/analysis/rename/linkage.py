"""Names that a linker joins, whichever files declare them."""

from xreftui.languages.table import conventions_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity
from xreftui.semantics.symbols import symbol_of
from xreftui.syntax.tree import Sort, Trait


def is_linked(entity: Entity) -> bool:
    """Whether it is a function or a global variable that every other file of its program can name."""
    is_global = entity.sort in (Sort.FUNCTION, Sort.VARIABLE) and not (entity.is_member or entity.is_local)
    is_external = is_global and not entity.has(Trait.STATIC | Trait.METHOD)
    return is_external and conventions_of(entity.file.path).links_by_name


def linked_namesakes(semantics: Semantics, entity: Entity, name: str) -> list[Entity]:
    """What a linker would take for `entity`, if that were called `name`."""
    if not is_linked(entity):
        return []
    qualifiers = semantics.rules(entity.file).qualifiers_of
    namesakes = filter(is_linked, semantics.program.definitions(name, entity.file.dialect.family))
    return [other for other in namesakes if qualifiers(other) == qualifiers(entity)]


def is_only_declared(semantics: Semantics, entity: Entity) -> bool:
    """Whether it declares a function, a variable or a struct that is defined outside the checkout."""
    is_global = entity.sort in (Sort.FUNCTION, Sort.VARIABLE) and not (entity.is_member or entity.has(Trait.METHOD))
    is_global = is_global or (entity.sort is Sort.TYPE and conventions_of(entity.file.path).links_by_name)
    return is_global and bool(entity.name) and all(part.has(Trait.DECLARATION) for part in symbol_of(semantics, entity))
