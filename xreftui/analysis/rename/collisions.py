"""Definitions that already have the new name, where two of one name cannot stand."""

import re
from collections.abc import Iterator

from xreftui.analysis.rename.linkage import linked_namesakes
from xreftui.languages.table import conventions_of
from xreftui.semantics.classes import ancestry, class_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity
from xreftui.semantics.members import declared_in
from xreftui.semantics.overrides import class_of_member, descendants
from xreftui.semantics.values import Instance
from xreftui.syntax.tree import Sort, Trait

_HEADER = re.compile(r"\.h(?:h|pp|xx)?$")


def rivals(semantics: Semantics, entity: Entity, name: str) -> Iterator[Entity]:
    """`entity` is a definition or an import that is to be called `name`."""
    file, scope = entity.file, entity.definition.scope
    yield from (rival for rival in file.bound(scope, name) if not rival.has(Trait.UNBOUND | Trait.EXPORT_ONLY))
    yield from linked_namesakes(semantics, entity, name)
    yield from _through_headers(semantics, entity, name)
    if cls := class_of_member(semantics, entity):
        yield from _in_related_classes(semantics, cls, name)
    elif entity.is_local:
        yield from _in_nested_scopes(entity, name)
    elif (package := semantics.rules(file).package_of(file, scope)) is not None and entity.sort is not Sort.IMPORT:
        for rival in semantics.program.definitions(name, file.dialect.family):
            is_hidden = entity.has(Trait.PRIVATE | Trait.STATIC) or rival.has(Trait.PRIVATE | Trait.STATIC)
            if not is_hidden and semantics.rules(rival.file).package_of(rival.file, rival.definition.scope) == package:
                yield rival


def _through_headers(semantics: Semantics, entity: Entity, name: str) -> Iterator[Entity]:
    """What a header defines may come to stand beside any other global, even a static one."""
    if conventions_of(entity.file.path).links_by_name and not (entity.is_local or entity.is_member):
        qualifiers = semantics.rules(entity.file).qualifiers_of
        for rival in semantics.program.definitions(name, entity.file.dialect.family):
            is_included = any(_HEADER.search(definition.file.path) for definition in (entity, rival))
            if is_included and not (rival.is_member or rival.is_local) and qualifiers(rival) == qualifiers(entity):
                yield rival


def _in_related_classes(semantics: Semantics, cls: Entity, name: str) -> Iterator[Entity]:
    """A member would hide or override one above it, or be overridden by one that a class below it has or inherits."""
    heirs = [cls, *descendants(semantics, cls)]
    related = dict.fromkeys(class_of(above) for heir in heirs for above in ancestry(semantics, Instance(heir)))
    for other in filter(None, related):
        yield from declared_in(semantics, other, name)


def _in_nested_scopes(local: Entity, name: str) -> Iterator[Entity]:
    """Several languages forbid a local to hide another of the same function."""
    file = local.file
    around = {scope for scope, _ in file.scopes_around(local.definition.scope)}
    for rival in (rival for rival in file.named(name) if rival.is_local and rival.parent is local.parent):
        scopes = {scope for scope, _ in file.scopes_around(rival.definition.scope)}
        if rival.definition.scope in around or local.definition.scope in scopes:
            yield rival
