"""Finds the uses of some definitions in the whole checkout, under whatever names imports give them."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.matching import Match, match
from xreftui.semantics.overrides import class_of_member, classes_related_to
from xreftui.semantics.program import Role
from xreftui.semantics.resolution import Resolution
from xreftui.semantics.symbols import symbol_of
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import NOWHERE, Sort, Trait

_FEW_CLASSES = 8  # among which it is quicker to try each than to work out which are related


class Usage(NamedTuple):
    file: File
    at: int
    target: Entity
    match: Match


class _Uses:
    """All the uses of one word, arranged so that those of one definition are found without a look at the others."""

    def __init__(self, semantics: Semantics, files: Iterable[File], word: str, cancelled: threading.Event) -> None:
        self.by_entity: dict[Entity, list[tuple[File, int]]] = defaultdict(list)
        # Those that may mean a definition which their resolution does not list. Equal ones are judged once.
        # They are filed under the class whose heirs' members they may mean, or under None if they may mean any.
        self.open: dict[Entity | None, dict[object, list[tuple[File, int]]]] = defaultdict(lambda: defaultdict(list))
        for file in files:
            if cancelled.is_set():
                return
            for at in file.syntax.using(word):
                use, resolution = file.uses[at], semantics.resolve(file, at)
                for entity in resolution.entities:
                    self.by_entity[entity].append((file, at))
                if resolution.unknown or resolution.dispatches:
                    count = None if use.arguments is None else tuple(map(_shape, use.arguments))
                    alike = resolution, use.link, use.want, count, use.is_import
                    self.open[_class_dispatched_from(semantics, resolution)][alike].append((file, at))

    def open_to(self, semantics: Semantics, target: Entity) -> Iterator[list[tuple[File, int]]]:
        related = classes_related_to(semantics, target) if len(self.open) > _FEW_CLASSES else None
        for cls in list(self.open) if related is None else [None, *related]:
            yield from self.open.get(cls, {}).values()


def _class_dispatched_from(semantics: Semantics, resolution: Resolution) -> Entity | None:
    """The one class that has what a use names, if only a class below it can override that."""
    classes = {class_of_member(semantics, entity) for entity in resolution.entities if not entity.has(Trait.STATIC)}
    cls = classes.pop() if len(classes) == 1 and len(resolution.entities) == 1 and not resolution.unknown else None
    is_nominal = cls is not None and cls.sort is Sort.TYPE and not cls.file.dialect.structural
    return cls if cls and is_nominal and not cls.has(Trait.INTERFACE) else None


def _shape(argument: Term) -> object:
    """All of an argument that decides which parameter it goes to."""
    return argument.label if isinstance(argument, terms.Labelled) else isinstance(argument, terms.Spread)


def files_to_search(semantics: Semantics, target: Entity, word: str) -> list[str]:
    """The files in which `word` may name `target`."""
    if word == target.name and target.is_local and not target.is_member and target.sort is not Sort.PARAMETER:
        return [target.file.path]
    if word in target.file.dialect.unspelled_words:
        paths = [*semantics.program.having(word, Role.UNSPELLED), *semantics.program.having(word)]
        return sorted(set(paths), key=lambda path: path.split("/"))
    reach = semantics.rules(target.file).reach(target)
    return semantics.program.having(word) if reach is None else list(reach)


def usages(semantics: Semantics, target: Entity, cancelled: threading.Event) -> Iterator[Usage]:
    """Those of one definition. Asking about each of many namesakes costs little more than asking about one."""
    words = names_of(semantics, target)
    for word in words:
        uses = _uses_of_word(semantics, target, word, cancelled)
        for place in uses.by_entity.get(target, ()):
            yield from _judged(semantics, [place], target, words)
        for places in uses.open_to(semantics, target):
            if target not in semantics.resolve(*places[0]).entities:
                yield from _judged(semantics, places, target, words)
        is_unspelled = not any(uses.by_entity.get(twin) for twin in symbol_of(semantics, target))
        for expansion in semantics.rules(target.file).expansions(target, word, is_thorough=is_unspelled):
            yield from usages_in(semantics, expansion, word, {target: None})


def _uses_of_word(semantics: Semantics, target: Entity, word: str, cancelled: threading.Event) -> _Uses:
    paths, family = files_to_search(semantics, target, word), target.file.dialect.family
    is_shared = paths is semantics.program.having(word) or word in target.file.dialect.unspelled_words
    key = "uses", word, family, None if is_shared else tuple(paths)
    uses: _Uses = semantics.searches.get(key) or _Uses(
        semantics, semantics.program.files_among(paths, family), word, cancelled
    )
    if not cancelled.is_set():
        semantics.searches[key] = uses
    return uses


def _judged(semantics: Semantics, places: list[tuple[File, int]], target: Entity, words: list[str]) -> Iterator[Usage]:
    """`places` are alike in all that decides a match."""
    file, at = places[0]
    if found := match(semantics, file, file.uses[at], semantics.resolve(file, at), target):
        for file, at in places:
            note_alias(file, at, words)
            yield Usage(file, at, target, found)


def names_of(semantics: Semantics, target: Entity) -> list[str]:
    """The names that a search begins with."""
    rules = semantics.rules(target.file)
    own = rules.names_of_module(target.file) if target.sort is Sort.MODULE else [target.name]
    return list(dict.fromkeys([*own, *rules.other_names(target)]))


def note_alias(file: File, at: int, words: list[str]) -> None:
    """If a use is imported under another name, that name has to be sought too."""
    initialised = file.uses[at].initialises
    if initialised != NOWHERE and (alias := file.entity(initialised)).sort is Sort.IMPORT and alias.name not in words:
        words.append(alias.name)


def usages_by_file(
    semantics: Semantics, targets: Sequence[Entity], cancelled: threading.Event
) -> Iterator[tuple[str, list[Usage]]]:
    """Those of several definitions, as they are found: each file that has a name, with each use's surest match.

    A file comes again for each further name that the definitions turn out to have.
    """
    words = list(dict.fromkeys(word for target in targets for word in names_of(semantics, target)))
    wanted = dict.fromkeys(targets)
    for word in words:
        searches = {id(paths): paths for target in targets if (paths := files_to_search(semantics, target, word))}
        for path in sorted({path for paths in searches.values() for path in paths}, key=lambda path: path.split("/")):
            if cancelled.is_set():
                return
            file = semantics.program.file(path)
            found = list(usages_in(semantics, file, word, wanted)) if file else []
            for usage in found:
                note_alias(usage.file, usage.at, words)
            yield path, found
        expansions = (f for e in targets for f in semantics.rules(e.file).expansions(e, word, is_thorough=True))
        for expansion in dict.fromkeys(expansions):
            yield expansion.path, list(usages_in(semantics, expansion, word, wanted))


def usages_in(semantics: Semantics, file: File, word: str, targets: dict[Entity, None]) -> Iterator[Usage]:
    for at in file.syntax.using(word):
        if surest := _surest(semantics, file, at, semantics.resolve(file, at), targets):
            yield surest


def _surest(
    semantics: Semantics, file: File, at: int, resolution: Resolution, targets: dict[Entity, None]
) -> Usage | None:
    named = [entity for entity in resolution.entities if entity in targets]
    for target in named or (targets if resolution.unknown or resolution.dispatches else ()):
        if found := match(semantics, file, file.uses[at], resolution, target):
            # Which of some definitions a use means is no matter where all of them are asked about.
            is_settled = found.overloads and all(overload in targets for overload in found.overloads)
            return Usage(file, at, target, Match(True) if is_settled else found)
    return None
