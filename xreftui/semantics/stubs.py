"""A stub declares the types of the module beside it. What both have is one symbol."""

from collections.abc import Iterable

from xreftui.semantics.entities import Entity
from xreftui.semantics.program import Program
from xreftui.syntax.tree import Sort


def with_stubs(program: Program, entity: Entity, beside: Iterable[str]) -> list[Entity] | None:
    """None unless one of the files `beside` its own has the definition too."""
    paths = [path for path in beside if path in program.paths]
    if not paths or entity.file.is_prelude or not _may_be_in_stub(entity):
        return None
    files = [entity.file, *filter(None, map(program.file, paths))]
    namesakes = (namesake for file in files for namesake in file.named(entity.name))
    parts = [part for part in namesakes if _may_be_in_stub(part) and _class_name(part) == _class_name(entity)]
    return parts if any(part.file is not entity.file for part in parts) else None


def _may_be_in_stub(entity: Entity) -> bool:
    is_in_class = entity.is_member and bool(_class_name(entity))
    is_symbol = entity.sort not in (Sort.IMPORT, Sort.MODULE, Sort.EXTENSION)
    return bool(entity.name) and is_symbol and not entity.is_local and (is_in_class or entity.definition.scope == 0)


def _class_name(entity: Entity) -> str:
    return entity.parent.name if entity.is_member and entity.parent else ""
