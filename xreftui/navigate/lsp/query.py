"""One question put to a running server, about the files as they are now, and its answer as hits."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from xreftui.checkout.paths.search import files_with
from xreftui.checkout.paths.words import plain_text
from xreftui.checkout.syntax.source import Source, most_telling
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Hit, Place, Question, Relation
from xreftui.model.reference import Kind
from xreftui.navigate.lsp.clangd import ClangdRelations
from xreftui.navigate.lsp.positions import Positions, Spot, nearest, occurrences
from xreftui.navigate.lsp.relations import Found, Relations, Subject, UnknownSymbolError, name_parts
from xreftui.navigate.lsp.session import Session
from xreftui.navigate.lsp.waiting import Waiter
from xreftui.runtime.printable import plural

_MOST_CHANGES = 16  # beyond this, a fresh server catches up sooner than one that is told of each file


class TooManyChangesError(Exception):
    """So much of the checkout has changed that the server should start again."""


class Query:
    def __init__(self, session: Session, question: Question, waiter: Waiter) -> None:
        self._session = session
        self._question = question
        self._waiter = waiter
        self._names = [part for name in question.names for part in name_parts(name)[-1:]]
        self._relations = (ClangdRelations if session.is_clangd else Relations)(session, waiter)
        self._found: Found = []

    def run(self, serves: Callable[[str], bool] | None, last: bool) -> bool:
        """Ask. False means that things changed meanwhile, and a new query should ask again; never so if `last`.

        With `serves`, those of the server's files that hold the name are first searched for edits.
        """
        session, waiter, warnings = self._session, self._waiter, self._relations.warnings
        subject = self._subject_at(self._question.place) if self._question.place else None
        suspects = self._files_with_names(serves) if serves else []
        with waiter.holding(session.turn):
            self._catch_up(suspects)
            if subject:
                session.documents.open(subject.spot.path)  # parsed while the index is awaited
        lack = session.await_index(waiter)
        with waiter.holding(session.turn):
            try:
                self._found = self._relations.find(subject, self._question.relation) if subject else self._by_name()
            except UnknownSymbolError as error:
                raise UnknownSymbolError(f"{error}; {lack}" if lack else str(error)) from error
            is_stale = self._catch_up(self._relations.positions.mentioned)
        began_late = not lack and session.indexing is not None
        if not last and (is_stale or (began_late and waiter.inquiry.patient)):
            return False
        if is_stale:
            warnings.append(f"files changed while {session.name} answered, so lines may be off")
        if lack or began_late:
            warnings.insert(0, f"{lack or f'{session.name} is still indexing'}, so this answer may be partial")
        return True

    def hits(self) -> Iterator[list[Hit]]:
        kinds: dict[str, dict[int, list[Kind]]] = defaultdict(lambda: defaultdict(list))
        for spot, kind in self._found:
            if spot.inside:
                kinds[spot.path][spot.line].append(kind)
        warn = self._waiter.inquiry.warn
        for warning in dict.fromkeys(self._relations.warnings):
            warn(warning)
        if outside := len({spot[:2] for spot, _ in self._found if not spot.inside}):
            warn(f"left out: {plural(outside, 'line')} outside the checkout")
        gone = 0
        for path in sorted(kinds):
            self._waiter.tick()
            hits = self._hits_in(path, kinds[path])
            gone += len(kinds[path]) - len(hits)
            if hits:
                yield hits
        if gone:
            warn(f"left out: {plural(gone, 'line')} that {self._session.name} named but that cannot be read")

    def _hits_in(self, path: str, kinds: dict[int, list[Kind]]) -> list[Hit]:
        data = self._session.checkout.read(path)
        if data is None:
            return []
        lines, facts = plain_text(data).split(b"\n"), Source(path, plain_text(data))
        hits = []
        for line in sorted(line for line in kinds if 0 < line <= len(lines)):
            kind = most_telling(kinds[line])
            if kind is Kind.REFERENCE and any(use.role is Kind.CALL for use in facts.mentions_at(line, self._names)):
                kind = Kind.CALL
            hits.append(Hit(path, line, lines[line - 1].rstrip(), kind, facts.function_at(line)))
        return hits

    def _subject_at(self, place: Place) -> Subject:
        """The symbol at `place`, by the start of its name."""
        path = self._session.checkout.resolve(place.path)
        if path is None:
            raise XreftuiError(f"{place.path} is not a file of the checkout")
        text = Positions(self._session.checkout, self._session.encoding).text(path, place.line) or ""
        if not self._names:
            self._names = [word[0] for word in re.finditer(r"\w+", text) if word.start() < place.column <= word.end()]
        for name in self._names:
            if column := nearest(occurrences(text, name), place.column, len(name)):
                return Subject(name, Spot(path, place.line, column))
        raise XreftuiError(f"{' or '.join(self._names) or 'a name'} is not at {path}:{place.line}:{place.column}")

    def _by_name(self) -> Found:
        relations, relation, server = self._relations, self._question.relation, self._session.name
        named = {name: relations.named(name) if name_parts(name) else [] for name in self._question.names}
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
        return relations.find_all(inside, relation)

    def _files_with_names(self, serves: Callable[[str], bool]) -> list[str]:
        """Where an edit may have added a mention. A definition is looked up too often to pay for this search."""
        if self._question.relation is Relation.DEFINITIONS and self._question.place:
            return []
        return list(filter(serves, files_with(self._session.checkout, self._names, self._waiter.inquiry.cancelled)))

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
