"""Finds the functions whose name is in use, but only ever for something else."""

from collections.abc import Iterator
from itertools import chain

from xreftui.model.languages import is_prose
from xreftui.model.reference import Kind
from xreftui.navigate.meaning.entities import Entity, File
from xreftui.navigate.meaning.linker import Linker
from xreftui.source.unread import hiding_words
from xreftui.syntax.tree import Sort, Trait


def unmeant(linker: Linker, file: File, names: set[str]) -> Iterator[Entity]:
    """Those of a file's functions with one of `names` that have a namesake, and that no use may mean."""
    functions = [one for one in map(file.entity, file.source.facts.functions.tolist()) if one.name in names]
    functions = [one for one in functions if not _is_meant(linker, file, one)]
    linker.program.look_up((one.name for one in functions), defining=True)
    for one in functions:
        has_namesake = len(file.named(one.name)) > 1 or len(linker.program.paths(one.name, defining=True)) > 1
        if has_namesake and not _may_serve_library(linker, one) and not _is_meant_anywhere(linker, one):
            yield one


def _is_meant(linker: Linker, file: File, function: Entity, word: str = "") -> bool:
    uses = (at for at in file.using(word or function.name) if file.holder(file.use(at)) is not function)
    return any(not file.use(at).local and linker.tie(file, at, function) for at in uses)


def _is_meant_anywhere(linker: Linker, function: Entity) -> bool:
    """Doubt counts as a use: a string names it, and so do a macro and a file with no grammar."""
    word, is_private = function.name, function.file.is_c and linker.scopes.includes.is_private(function)
    for file in map(linker.program.file, (path for path in linker.program.paths(word) if not is_prose(path))):
        if _is_meant(linker, file, function) or hiding_words(file.source, [word]):
            return True
        if file is function.file or not is_private:
            roles = {mention.role for mention in chain(*file.source.mentions(word).values())}
            holders = (file.holder(file.use(at)) for at in file.using(word))
            if roles & {Kind.STRING, Kind.UNKNOWN} or any(one and one.sort is Sort.MACRO for one in holders):
                return True
    others = [] if function.file.is_c else linker.scopes.modules.other_names(function)
    return any(_is_meant(linker, file, function, name) for file, name in others)


def _may_serve_library(linker: Linker, function: Entity) -> bool:
    """Whether it may override or implement something outside the checkout, which calls it."""
    if not linker.scopes.is_member(function):
        return False
    owner, scopes = linker.scopes.own_class(function), linker.scopes
    if not owner or scopes.has_unknown_base(owner) or scopes.has_unknown_base(function):
        return True
    is_exported = function.file.dialect.family == "go" and function.name[:1].isupper()
    return is_exported or (function.has(Trait.OVERRIDES) and not linker.kinship.overridden(function))
