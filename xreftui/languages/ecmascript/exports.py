"""Under which names a file exports its definitions."""

from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.members import member
from xreftui.semantics.memo import query
from xreftui.semantics.resolution import Resolution
from xreftui.syntax import terms
from xreftui.syntax.tree import Sort, Trait, Want


@query(in_cycle=None)
def member_of_whole(semantics: Semantics, whole: Entity, name: str) -> Resolution | None:
    return member(semantics, whole.file, semantics.value_of(whole.file, whole.definition.value), name, Want.ANY)


@query(in_cycle={})
def aliases_in(semantics: Semantics, file: File) -> dict[int, list[str]]:
    """The names that definitions are given in place, as by `export default function name() {}`."""
    aliases: dict[int, list[str]] = {}
    for definition in file.syntax.definitions:
        if definition.sort is Sort.IMPORT and isinstance(definition.value, terms.Defined):
            aliases.setdefault(definition.value.definition, []).append(definition.name)
    return aliases


def is_exported_by_name(entity: Entity) -> bool:
    """As by `export { name as other }` or `module.exports = { name }`."""
    file = entity.file
    exports = (d for d in file.syntax.definitions if d.traits & Trait.EXPORTED)
    return any(isinstance(d.value, int) and file.uses[d.value].name == entity.name for d in exports)
