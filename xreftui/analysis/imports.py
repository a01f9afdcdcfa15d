"""Which files each file imports, and which import it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.matching import CERTAIN, Match
from xreftui.semantics.memo import query
from xreftui.semantics.resolution import Resolution
from xreftui.semantics.values import Module, Package, Union, Unknown, Value
from xreftui.syntax import terms
from xreftui.syntax.tree import Link, Sort, Use


class Imported(NamedTuple):
    line: int
    column: int
    spelling: str
    paths: tuple[str, ...]  # none if it lies outside the checkout, or is not known
    match: Match = CERTAIN


@query(in_cycle=())
def imports_of(semantics: Semantics, file: File) -> tuple[Imported, ...]:
    """In order of their lines."""
    included = semantics.rules(file).included(file)
    if included is not None:
        doubt = Match(False, "which folders are on the include path")
        return tuple(
            Imported(line, 0, name, paths, doubt if len(paths) > 1 else CERTAIN) for line, name, paths in included
        )
    names = list(_names(semantics, file))
    leading = {name.line for name in names if name.paths}  # so a package with no file of its own needs no row there
    imports = [*(module for module in _modules(semantics, file) if module.paths or module.line not in leading), *names]
    return tuple(sorted((i for i in imports if file.path not in i.paths or len(i.paths) > 1), key=lambda i: i[:2]))


def _modules(semantics: Semantics, file: File) -> Iterator[Imported]:
    """Those that an import spells as a whole, such as by a path in quotes."""
    packages = {(line, term.spelling.rpartition(".")[0]) for line, term in file.syntax.modules}
    for line, term in file.syntax.modules:
        module = semantics.value_of(file, term)
        match = Match(False, module.because) if isinstance(module, Unknown) else CERTAIN
        match = Match(False, "which module of that name is meant") if isinstance(module, Union) else match
        paths = _paths_of(semantics, file, module)
        if paths or (line, term.spelling) not in packages:  # `os.path` says all that `os` does
            yield Imported(line, 0, term.spelling, paths, match)


def _names(semantics: Semantics, file: File) -> Iterator[Imported]:
    """Those that an import names part by part. A name taken from a module counts only if it is a module itself."""
    uses = {at: use for at, use in enumerate(file.uses) if use.is_import}
    qualifiers = {use.receiver for use in uses.values() if isinstance(use.receiver, int)}
    whole = [term for _, term in file.syntax.modules]
    for at in uses.keys() - qualifiers:
        chain = list(_chain(file, uses[at]))
        spelling, is_from_module = ".".join(use.name for use in reversed(chain)), chain[-1].receiver in whole
        if spelling == file.scopes[0].package or (is_from_module and _stands_for_its_module(uses[at])):
            continue  # the file's own package, or a part of the module's own name
        resolution = semantics.resolve(file, at)
        if isinstance(resolution.value, Package) and _stands_for_its_module(uses[at]):
            continue  # as each namespace in PHP's `use A\B\C` does
        if is_from_module:
            paths = tuple(entity.file.path for entity in resolution.entities if _is_own_module(entity))
        else:
            paths = _files_of(semantics, file, resolution)
        if paths or not is_from_module:
            match = Match(not (resolution.unknown or resolution.candidates), resolution.because)
            yield Imported(uses[at].line, uses[at].column, spelling, paths, match)


def _stands_for_its_module(use: Use) -> bool:
    return use.link is Link.SCOPE and isinstance(use.receiver, terms.ModuleNamed)


def _is_own_module(entity: Entity) -> bool:
    return entity.sort is Sort.MODULE and not entity.file.is_prelude


def _chain(file: File, use: Use) -> Iterator[Use]:
    yield use
    while isinstance(use.receiver, int):
        yield (use := file.uses[use.receiver])


def _files_of(semantics: Semantics, file: File, resolution: Resolution) -> tuple[str, ...]:
    meant, value = resolution.entities, resolution.value
    if not meant:
        return _paths_of(semantics, file, value) if isinstance(value, Package) else ()
    modules = (semantics.value_of(e.file, e.definition.value) for e in meant if e.sort is Sort.NAMESPACE)
    paths = [path for module in modules for path in _paths_of(semantics, file, module)]
    return tuple(dict.fromkeys(paths or (entity.file.path for entity in meant if not entity.file.is_prelude)))


def _paths_of(semantics: Semantics, file: File, module: Value) -> tuple[str, ...]:
    match module:
        case Module(Entity() as entity) if not entity.file.is_prelude:
            return (entity.file.path,)
        case Package(package):
            return files_of_package(semantics, file, package)
        case Union(options):
            return tuple(path for option in options for path in _paths_of(semantics, file, option))
    return ()


def files_of_package(semantics: Semantics, file: File, package: str) -> tuple[str, ...]:
    """`file` is the one that asks."""
    key = "files of package", file.dialect.family, package
    if key not in semantics.searches:
        rules, program = semantics.rules(file), semantics.program
        paths = (path for path in sorted(program.paths) if rules.may_be_in_package(path, package))
        files = program.files_among(paths, file.dialect.family)
        semantics.searches[key] = tuple(other.path for other in files if package in _packages(semantics, other))
    found: tuple[str, ...] = semantics.searches[key]
    return found


@query(in_cycle=frozenset())
def _packages(semantics: Semantics, file: File) -> frozenset[str | None]:
    """A file that declares a package is not also in the nameless one around that."""
    scopes = (at for at, scope in enumerate(file.scopes) if at == 0 or scope.package is not None)
    packages = {semantics.rules(file).package_of(file, at) for at in scopes}
    return frozenset(packages - {"", None} or packages)


def importers_of(semantics: Semantics, file: File) -> list[tuple[File, Imported]]:
    program, family = semantics.program, file.dialect.family
    if semantics.rules(file).included(file) is not None:  # an `#include` spells the file's name
        files = program.files_among(program.having(file.path.rpartition("/")[2]), family)
        return [(other, i) for other in files for i in imports_of(semantics, other) if file.path in i.paths]
    if (key := ("importers", family)) not in semantics.searches:
        by_path: dict[str, list[tuple[File, Imported]]] = {}
        for other in program.files_among(sorted(program.paths), family):
            for imported in imports_of(semantics, other):
                for path in imported.paths:
                    by_path.setdefault(path, []).append((other, imported))
        semantics.searches[key] = by_path
    importers: list[tuple[File, Imported]] = semantics.searches[key].get(file.path, [])
    return importers


def spelled(semantics: Semantics, spelling: str) -> Iterator[tuple[File, Imported]]:
    """The imports that spell a module in that way, or a name in it."""
    program = semantics.program
    word = max(re.findall(r"\w+", spelling), key=len, default=spelling)
    for file in program.files_among(program.having(word), ""):
        for imported in imports_of(semantics, file):
            own = imported.spelling.replace("::", ".").replace("\\", ".")
            if f"{own}.".startswith(spelling.replace("::", ".").replace("\\", ".") + "."):
                yield file, imported
