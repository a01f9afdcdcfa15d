"""One question put to a running server, about the files as they are now, and its answer as hits."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from xreftui.analysis.analysis import Analysis
from xreftui.analysis.lsp.clangd import ClangdRelations
from xreftui.analysis.lsp.connection import RefusedError
from xreftui.analysis.lsp.hits import Hits
from xreftui.analysis.lsp.omissions import in_code, omitted
from xreftui.analysis.lsp.positions import Spot, nearest, occurrences
from xreftui.analysis.lsp.relations import Found, Relations, Subject, UnknownSymbolError
from xreftui.analysis.lsp.session import Session
from xreftui.analysis.lsp.waiting import Waiter
from xreftui.analysis.names import Name
from xreftui.analysis.places import character
from xreftui.model.blind_spots import BlindSpot
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Hit, Place, Question, Relation
from xreftui.runtime.printable import plural

_MOST_CHANGES = 16  # beyond this, a fresh server catches up sooner than one that is told of each file
_MOST_NAMESAKES = 30  # files that define a name which is asked about with no place; each costs the server a parse
_SOURCES_HELD = 64


class TooManyChangesError(Exception):
    """So much of the checkout has changed that the server should start again."""


class Query:
    def __init__(
        self, session: Session, by_syntax: Analysis, serves: Callable[[str], bool], question: Question, waiter: Waiter
    ) -> None:
        self._session, self._by_syntax, self._index, self._serves = session, by_syntax, by_syntax.index, serves
        self._question, self._waiter = question, waiter
        self._inquiry = replace(waiter.inquiry, progress=lambda message: None, warn=lambda message: None)
        self._names = [Name.parse(name).word for name in question.names]
        kind = ClangdRelations if session.is_clangd else Relations
        self._relations = kind(session, waiter, lru_cache(_SOURCES_HELD)(self._index.source))
        self._hits: list[Hit] = []

    def run(self, was_running: bool, last: bool) -> bool:
        """Ask. False means that things changed meanwhile, and a new query should ask again; never so if `last`."""
        session, waiter, blind_spots = self._session, self._waiter, self._relations.blind_spots
        subject = self._subject_at(self._question.place) if self._question.place else None
        suspects = self._files_with_names() if was_running else []
        with waiter.holding(session.turn):
            self._catch_up(suspects)
            # Parsed while the index is awaited. Some servers have no project until a file is open.
            candidates = [subject.spot.path] if subject else suspects or self._files_with_names()
            if path := next(filter(session.documents.may_open, candidates), None):
                session.documents.open(path)
        known = in_code(self._by_syntax, self._question, self._serves, self._inquiry)
        lack = session.await_index(waiter)
        with waiter.holding(session.turn):
            try:
                self._hits = self._ask(subject, known)
            except (UnknownSymbolError, RefusedError) as error:
                raise UnknownSymbolError(f"{error}; {lack}" if lack else str(error)) from error
            self._hits += omitted(self._relations, self._question, self._hits, known, self._names, self._serves)
            is_stale = self._catch_up(self._relations.positions.mentioned)
        began_late = not lack and session.indexing is not None
        if not last and (is_stale or (began_late and waiter.inquiry.patient)):
            return False
        if is_stale:
            blind_spots.add(BlindSpot(None, f"files changed while {session.name} answered"))
        if lack or began_late:
            blind_spots.add(BlindSpot(None, lack or f"{session.name} is still indexing"))
        for spot in self._relations.positions.ambiguous:
            blind_spots.add(BlindSpot(spot.path, "has line ends that servers count in different ways"))
        return True

    def hits(self) -> Iterator[list[Hit]]:
        for warning in dict.fromkeys(self._relations.warnings):
            self._waiter.inquiry.warn(warning)
        for blind_spot in self._relations.blind_spots:
            self._waiter.inquiry.report_blind_spot(blind_spot)
        files: dict[str, list[Hit]] = {}
        for hit in sorted(self._hits, key=lambda hit: (hit.path, hit.line, hit.column)):
            files.setdefault(hit.path, []).append(hit)
        yield from files.values()

    def _ask(self, subject: Subject | None, known: list[Hit]) -> list[Hit]:
        relations, relation = self._relations, self._question.relation
        hits = Hits(relations, self._question, self._names, known, self._waiter)
        if subject and relation is Relation.CALLEES:
            given = hits.of_callees(relations.callees(subject))
        else:
            found = relations.find(subject, relation) if subject else self._by_name()
            given = hits.of_callers(found) if relation is Relation.CALLERS else hits.of_lines(found)
        if hits.doubted:
            lines = plural(len(hits.doubted), "line")
            relations.warnings.append(f"{lines} where the name is not as {self._session.name} says, shown as possible")
        return given

    def _subject_at(self, place: Place) -> Subject:
        """The symbol at `place`, by the start of its name."""
        path = self._session.checkout.resolve(place.path)
        if path is None:
            raise XreftuiError(f"{place.path} is not a file of the checkout")
        text = self._relations.positions.text(path, place.line) or ""
        if not self._names:
            self._names = [word[0] for word in re.finditer(r"\w+", text) if word.start() < place.column <= word.end()]
        for name in self._names:
            if column := nearest(occurrences(text, name), place.column, len(name)):
                return Subject(name, Spot(path, place.line, column))
        raise XreftuiError(f"{' or '.join(self._names) or 'a name'} is not at {path}:{place.line}:{place.column}")

    def _by_name(self) -> Found:
        relations, relation, server = self._relations, self._question.relation, self._session.name
        named = {name: self._named(Name.parse(name)) for name in self._question.names}
        unknown = [name for name, subjects in named.items() if not subjects]
        complaint = f"{server} knows no symbol named {', '.join(unknown)}"
        if len(unknown) == len(named):
            raise UnknownSymbolError(complaint)
        if unknown:
            relations.warnings.append(complaint)
        subjects = sorted({subject for found in named.values() for subject in found}, key=lambda subject: subject.spot)
        inside = [subject for subject in subjects if subject.spot.inside]
        if not inside:
            raise UnknownSymbolError(f"{server} needs a place to ask about a symbol from outside the checkout")
        if outside := len(subjects) - len(inside):
            relations.warnings.append(f"left out: {plural(outside, 'symbol')} of that name from outside the checkout")
        if relation is not Relation.DEFINITIONS and (files := len({one.spot.path for one in inside})) > _MOST_NAMESAKES:
            raise XreftuiError(
                f"{files:,} files define that name, too many to ask {server} about unless it is qualified"
            )
        return relations.find_all(inside, relation)

    def _named(self, name: Name) -> list[Subject]:
        """Only clangd's own search by name is whole: others stop at a few matches, and take no qualifier."""
        qualified = "::".join([*name.qualifier, name.word])
        if self._session.is_clangd:
            return self._relations.named(qualified) or self._defined(name)
        return self._defined(name) or self._relations.named(qualified)

    def _defined(self, name: Name) -> list[Subject]:
        return [
            Subject(name.word, Spot(source.path, line, character(source, line, mention.column)))
            for source in self._index.finder(self._inquiry).sources([name.word], defining=True)
            if self._serves(source.path)
            for line, mentions in source.mentions(name.word).items()
            for mention in mentions
            if mention.definition and name.fits(source.path, mention.definition.scope)
        ]

    def _files_with_names(self) -> list[str]:
        """Where an edit may have added a mention. A definition is looked up too often to pay for this search."""
        if self._question.relation in (Relation.DEFINITIONS, Relation.CALLEES) and self._question.place:
            return []
        return list(filter(self._serves, self._index.finder(self._inquiry).paths(self._names)))

    def _catch_up(self, paths: Iterable[str]) -> bool:
        """Show the server the files that have changed since it read them. Says whether there were any."""
        documents = self._session.documents
        changed = documents.changed(paths)
        if len(changed) > _MOST_CHANGES:
            raise TooManyChangesError
        if changed:
            documents.close_all()
        for path in changed:
            documents.open(path)
            if self._session.offers("documentSymbol"):
                documents.await_parse(path, self._waiter)
        return bool(changed)
