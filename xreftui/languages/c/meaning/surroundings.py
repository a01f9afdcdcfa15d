"""The functions, classes and namespaces in which the names of one scope are looked up."""

from collections.abc import Iterator
from typing import NamedTuple

from xreftui.languages.c.meaning.namespaces import GLOBAL, Levels
from xreftui.languages.c.meaning.values import class_in
from xreftui.languages.c.meaning.written import (
    Path,
    head_of,
    lowered,
    scope_of,
)
from xreftui.semantics.classes import subject_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.memo import query
from xreftui.syntax.tree import Sort

_MOST_OWNERS = 32


class Surroundings(NamedTuple):
    """What the names of one scope are looked up in."""

    owners: tuple[Entity, ...] = ()  # functions, classes and templates, from the inside out
    levels: Levels = GLOBAL
    is_in_unknown_class: bool = False


@query(in_cycle=Surroundings())
def surroundings(semantics: Semantics, file: File, scope: int) -> Surroundings:
    """A member that is defined outside its class goes on in that class, wherever it stands."""
    owners: list[Entity] = []
    written: Path = ()  # a qualifier that names no class
    pending = [owner for owner in file.owners_around(scope) if owner.at]
    lexical = _namespace_around(pending)
    while pending and pending[0].sort is not Sort.NAMESPACE and len(owners) < _MOST_OWNERS:
        owner = pending.pop(0)
        if owner.sort is not Sort.EXTENSION:
            owners.append(owner)
        elif cls := class_in(subject_of(semantics, owner)):
            pending = [cls, *(outer for outer in cls.file.owners_around(cls.definition.scope) if outer.at)]
        else:
            written = scope_of(owners[-1]) if owners else ()
    outermost = scope_of(owners[-1]) if owners and owners[-1].sort is not Sort.MACRO else lexical
    directed = _directed(file, scope, lexical)
    paths = [(*outer, *outermost) for outer in directed if outermost and outermost[0] not in outer]
    return Surroundings(tuple(owners), _levels([*paths, outermost], directed), bool(written))


def _namespace_around(owners: list[Entity]) -> Path:
    namespace = next((owner for owner in owners if owner.sort is Sort.NAMESPACE), None)
    if namespace is None:
        return ()
    return scope_of(namespace) if head_of(namespace).has_specifier("inline") else (*scope_of(namespace), namespace.name)


def _directed(file: File, scope: int, lexical: Path) -> frozenset[Path]:
    """The namespaces that `using namespace` may name. Each is spelled from those around it, or from an earlier one."""
    around, directed = {at for at, _ in file.scopes_around(scope)}, set[Path]()
    for using in lowered(file).usings:
        if using.namespace and (using.scope in around or file.entity(using.scope).sort is Sort.NAMESPACE):
            starts = {*_prefixes(lexical), *(path for path in directed if len(path) < 3)}
            directed.update((*start, *using.namespace) for start in starts if using.namespace[0] not in start)
    return frozenset(directed)


def _prefixes(path: Path) -> Iterator[Path]:
    return (path[:end] for end in range(len(path), -1, -1))


def _levels(innermost: list[Path], directed: frozenset[Path]) -> Levels:
    """What `using namespace` brings in counts as declared in the nearest namespace around both."""
    levels = [{path[: len(path) - up] for path in innermost if len(path) - up > 0} for up in range(len(innermost[-1]))]
    outer = {prefix for path in innermost for prefix in _prefixes(path)}.difference(*levels) - {()}
    levels += [outer, {()}]
    for path in directed:
        next(level for level in levels if any(prefix in level for prefix in _prefixes(path[:-1]))).add(path)
    return tuple(frozenset(level) for level in levels if level)
