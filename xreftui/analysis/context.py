"""What one question is answered from: a resolver, and the files as they were when it was asked."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from xreftui.analysis.catalogs import Catalog
from xreftui.analysis.files import Result
from xreftui.analysis.places import character
from xreftui.index.index import Finder
from xreftui.languages.table import KnownLanguages, conventions_of
from xreftui.model.blind_spots import BlindSpot
from xreftui.model.languages import is_code, language_of
from xreftui.model.question import Inquiry
from xreftui.model.reference import Symbol
from xreftui.semantics.entities import Entity
from xreftui.semantics.program import Program
from xreftui.semantics.resolver import Resolver
from xreftui.source.source import Source
from xreftui.source.unread import hiding_lines, hiding_words
from xreftui.syntax.tree import Sort, Trait

NAMELESS = "(no name)"


def new_resolver(catalog: Catalog) -> Resolver:
    languages = KnownLanguages()
    return Resolver(Program(catalog, languages), languages.rules_of)


class Context:
    """Without a `finder`, the catalog's files are all that there is to search."""

    def __init__(
        self, catalog: Catalog, inquiry: Inquiry, resolver: Resolver | None = None, finder: Finder | None = None
    ) -> None:
        self.catalog, self.inquiry, self._finder = catalog, inquiry, finder
        self.resolver = resolver or new_resolver(catalog)
        self.program, self.cancelled = self.resolver.program, inquiry.cancelled
        self.answered_by = finder.answered_by if finder else ""

    def source(self, path: str) -> Source:
        """That of a file that is binary, or has just gone, is empty."""
        return self.catalog.source(path) or Source(path, b"", has_grammar=False)

    def symbol(self, entity: Entity) -> Symbol:
        path, definition = entity.file.path, entity.definition
        if entity.sort is Sort.MODULE:
            return Symbol.of_file(path)
        column = character(self.source(path), definition.line, definition.column)
        return Symbol(entity.qualified or NAMELESS, path, definition.line, column)

    def paths_with(self, words: Collection[str]) -> list[str]:
        """In order: the files, in any language or none, that have one of `words`, and perhaps others."""
        paths = {path for word in words for path in self.program.having(word)}
        if self._finder and not self._finder.is_ready:
            paths.update(self._finder.paths(list(words)))
        elif not self._finder:
            paths.update(path for path in self.catalog.paths() if not language_of(path).grammar)
        return sorted(paths, key=lambda path: path.split("/"))

    def without_grammar(self, word: str) -> list[str]:
        """The files that have a word, and no grammar."""
        if (key := ("without grammar", word)) not in self.resolver.searches:
            self.resolver.searches[key] = [path for path in self.program.having(word) if not language_of(path).grammar]
        paths: list[str] = self.resolver.searches[key]
        return paths

    def map(self, work: Callable[[Source], Result], words: Sequence[str], *, defining: bool) -> Iterator[Result]:
        """With this it is the `Files` of a search by name."""
        paths = self.paths_with(words)
        yield from (work(self.source(path)) for path in paths if not self.cancelled.is_set())
        self.report_hidden_words(words, paths)

    # What an answer could not see

    def report_hidden_words(self, words: Collection[str], paths: Iterable[str] | None = None) -> None:
        """The files, among `paths` or all, that have one of `words` where they were not read."""
        key = "suspects", *words
        if paths is None and key not in self.resolver.searches:
            self.resolver.searches[key] = list(self.catalog.suspects(self.paths_with(words)))
        for path in filter(is_code, self.resolver.searches[key] if paths is None else self.catalog.suspects(paths)):
            if source := self.catalog.source(path):
                self._report(hiding_words(source, words))
            elif self._finder:
                self._report(self._finder.index.why_unreadable(path))

    def report_hidden_body(self, function: Entity) -> None:
        definition = function.definition
        self._report(hiding_lines(self.source(function.file.path), definition.first_line, definition.last_line))

    def report_unread_callers(self, function: Entity) -> None:
        """The files that have a function's name and could call it, though there is no reader for them."""
        for path in self.without_grammar(function.name) if not function.is_local else ():
            if self._is_unread_code_for(path, function):
                self._report(BlindSpot(path, "has the name, and is in a language or a script that is not read"))

    def can_name_unread(self, path: str, entity: Entity) -> bool:
        """Whether a file with no grammar is of a kind that can name a definition."""
        is_linked = conventions_of(entity.file.path).links_by_name
        if is_linked and language_of(path).colours == language_of(entity.file.path).colours:
            return True
        is_exported = is_linked and not (entity.is_member or entity.is_type or entity.has(Trait.STATIC))
        return is_exported or self._is_unread_code_for(path, entity)

    def _is_unread_code_for(self, path: str, entity: Entity) -> bool:
        language = language_of(entity.file.path)
        if not language.interpreters or "." in posixpath.basename(path):
            return language.grammar in language_of(path).calls.split()
        return bool(re.match(rb"#!.*\b(?:%b)" % language.interpreters.encode(), self.source(path).data))

    def report_broken_manifests(self) -> None:
        for path, fault in sorted(self.program.broken_manifests.items()):
            self.inquiry.warn(f"{path} is broken ({fault}), so what depends on it is only possible")

    def _report(self, spot: BlindSpot | None) -> None:
        if spot:
            self.inquiry.report_blind_spot(spot)
