"""The places that may look a definition up by a string, or load a module by one."""

import re
from collections.abc import Iterator

from xreftui.analysis.imports import importers_of
from xreftui.languages.table import conventions_of
from xreftui.model.test_paths import is_test
from xreftui.semantics.classes import ancestry, class_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.memo import query
from xreftui.semantics.overrides import class_of_member
from xreftui.semantics.program import Role
from xreftui.semantics.values import Instance, Module
from xreftui.syntax.tree import Sort

Line = tuple[File, int]


def quoting(semantics: Semantics, entity: Entity) -> Iterator[Line]:
    """A string that is exactly its name may be looked up, where the file uses reflection."""
    program, reflection = semantics.program, conventions_of(entity.file.path).reflection
    if not (reflection and entity.name.isidentifier()) or entity.is_local:
        return
    quoted = rf"""["'.:#]{entity.name}["']"""
    for file in program.files_among(program.having(entity.name), entity.file.dialect.family):
        if _matches(semantics, file, reflection):
            named = {file.uses[at].line for at in file.syntax.using(entity.name)}
            yield from ((file, line) for line, _ in _matches(semantics, file, quoted) if line not in named)


def computing(semantics: Semantics, entity: Entity, *, in_any_object: bool) -> Iterator[Line]:
    """A computed name may be its own if it starts alike, or if it is sought in its class or its module.

    With `in_any_object`, so may any that is sought in a file that names its class.
    """
    program, file, look_up = semantics.program, entity.file, conventions_of(entity.file.path).computed_look_up
    if not (look_up and entity.is_function and entity.name.isidentifier()) or entity.is_local:
        return
    cls = class_of_member(semantics, entity)
    owners = (class_of(ancestor) for ancestor in ancestry(semantics, Instance(cls))) if cls else ()
    own = {file.path, *(owner.file.path for owner in owners if owner and not owner.file.is_prelude)}
    knowing = set(program.having(cls.name) if cls and cls.name else ())
    knowing.update(importer.path for importer, _ in (() if cls else importers_of(semantics, file)))
    starts = [entity.name[: end.end()] for end in re.finditer(r"[^\W_]_+|[a-z](?=[A-Z])", entity.name)]
    program.look_up(starts, Role.ANY)
    for other in program.files_among(sorted(own.union(knowing, *map(program.having, starts))), file.dialect.family):
        for line, site in _matches(semantics, other, look_up):
            start, in_object, in_module = map(site.groupdict().get, ("start", "own", "here"))
            if in_object or in_module:
                may_have_it = other.path in own and bool(in_object) == bool(cls)
            else:
                is_in_owner = (in_any_object and bool(cls)) or _is_in(semantics, other, site, cls or file.entity(0))
                may_have_it = bool(start) or (other.path in knowing and is_in_owner)
            if may_have_it and entity.name.startswith(start or ""):
                yield other, line


def _is_in(semantics: Semantics, file: File, site: re.Match[str], owner: Entity) -> bool:
    """Whether a look-up names a class, or a module under whatever name its file imports that."""
    words = re.findall(r"\w+", site[0])
    imports = (entity for word in words for entity in file.named(word) if entity.sort is Sort.IMPORT)
    return owner.name in words or any(semantics.value_of(file, e.definition.value) == Module(owner) for e in imports)


def loading(semantics: Semantics, file: File, *, is_imported: bool) -> Iterator[Line]:
    """A file may be loaded where its name stands. One that nothing imports may be loaded anywhere."""
    program, loader = semantics.program, conventions_of(file.path).computed_import
    if not loader:
        return
    naming = (path for word in semantics.rules(file).names_of_module(file) for path in program.having(word))
    paths = naming if is_imported or is_test(file.path) else sorted(program.paths)
    for other in program.files_among(paths, file.dialect.family):
        yield from ((other, line) for line, _ in _matches(semantics, other, loader))


@query(in_cycle=[])
def _matches(semantics: Semantics, file: File, pattern: str) -> list[tuple[int, re.Match[str]]]:
    """Each with its line."""
    text = semantics.program.catalog.text(file.path).decode(errors="replace")
    return [(text.count("\n", 0, match.start()) + 1, match) for match in re.finditer(pattern, text)]
