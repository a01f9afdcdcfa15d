"""What the lowering knows of files, definitions and uses, beyond what all languages have."""

from typing import cast

from xreftui.languages.c.lowering.columns import LOCALS
from xreftui.languages.c.lowering.heads import Head
from xreftui.languages.c.lowering.records import Named
from xreftui.languages.c.lowering.syntax import Lowered
from xreftui.semantics.entities import Entity, File
from xreftui.syntax.facts import DefinitionRow
from xreftui.syntax.tree import Sort, Trait

Path = tuple[str, ...]  # of namespaces and classes, from the outermost


def lowered(file: File) -> Lowered:
    return cast(Lowered, file.syntax)


def use_of(file: File, at: int) -> Named:
    return cast(Named, file.uses[at])


def is_cpp(file: File) -> bool:
    return lowered(file).columns.is_cpp


def has_row(entity: Entity) -> bool:
    """False for a file, a local, and what a `using` binds."""
    return 0 < entity.at < LOCALS


def row_of(entity: Entity) -> DefinitionRow:
    return lowered(entity.file).columns.row(entity.at)


def head_of(entity: Entity) -> Head:
    return lowered(entity.file).head(entity.at)


def scope_of(entity: Entity) -> Path:
    """The namespaces and classes around it, and then the qualifiers that it is written with."""
    return row_of(entity).scope if has_row(entity) else ()


def signature_of(entity: Entity) -> tuple[str, ...]:
    return head_of(entity).signature if entity.is_function else ()


def overload_of(entity: Entity) -> object:
    """What tells a function outside any class from its overloads."""
    return signature_of(entity), entity.is_function and not entity.has(Trait.METHOD) and bool(
        entity.definition.type_parameters
    )


def is_defined(entity: Entity) -> bool:
    return not entity.has(Trait.DECLARATION)


def is_out_of_line(entity: Entity) -> bool:
    """Whether it is written with a qualifier, outside the class or namespace that declares it."""
    return (
        has_row(entity) and bool(entity.definition.prefix) and lowered(entity.file).columns.container(entity.at) is None
    )


def is_specialisation(entity: Entity) -> bool:
    is_possible = entity.sort is Sort.TYPE and has_row(entity) and lowered(entity.file).columns.has_templates
    return is_possible and head_of(entity).specialises


def is_enum(entity: Entity) -> bool:
    return entity.sort is Sort.TYPE and has_row(entity) and head_of(entity).is_enum


def is_marker(entity: Entity) -> bool:
    """`#define name name` only says that there is such a function."""
    if entity.sort is not Sort.MACRO or entity.has(Trait.CALLABLE):
        return False
    return [entity.file.uses[at].name for at in entity.file.syntax.held_by(entity.at)] == [entity.name]


def ends_alike(path: Path, other: Path) -> bool:
    """As `Pool` and `lib::Pool` do: `using` lets the outer parts of a qualifier go unwritten."""
    return all(a == b for a, b in zip(reversed(path), reversed(other), strict=False))
