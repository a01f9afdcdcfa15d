"""Feeds that answer a question about a symbol, from the checkout or from listings already loaded."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.paths.words import plain_text
from xreftui.listing.batch import Batch
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Answerer, Hit, Inquiry, Question, Relation
from xreftui.model.reference import Kind, Placement, Reference, Row, Status
from xreftui.navigate.names import Name
from xreftui.query.text import Needle, TextSearch
from xreftui.session.feeds import Feed, FeedRun
from xreftui.store.listing import Listing
from xreftui.store.store import Store

USES = "References"
SECTIONS = {
    Kind.DEFINITION: "Definitions",
    Kind.DECLARATION: "Declarations",
    Kind.DERIVED: "Derived classes",
    Kind.OVERRIDE: "Overrides",
    Kind.REFERENCE: USES,
    Kind.COMMENT: "Comments and strings",
}
_RELATION_KINDS = {
    Relation.DEFINITIONS: Kind.DEFINITION,
    Relation.DECLARATIONS: Kind.DECLARATION,
    Relation.DERIVED: Kind.DERIVED,
    Relation.OVERRIDES: Kind.OVERRIDE,
}


class QuestionFeed(Feed):
    question: Question

    def __init__(self, question: Question) -> None:
        self.question = question
        names = ", ".join(question.names)
        self.name = names if question.relation not in _RELATION_KINDS else f"{question.relation} of {names}"
        if question.relation is Relation.RELATED:
            self.sections = tuple(SECTIONS.values())

    def why_empty(self, run: FeedRun) -> str:
        relation, names = self.question.relation, " or ".join(self.question.names)
        what = {Relation.DERIVED: "classes derived from", Relation.REFERENCES: "mention of"}
        what[Relation.RELATED] = what[Relation.REFERENCES]
        return f"no {what.get(relation, f'{relation} of')} {names} found {run.answered}"

    def _prepare(self, run: FeedRun) -> None:
        for listing in run.listings:
            listing.symbols = tuple(Name.parse(name).word for name in self.question.names)

    def _listing(self, run: FeedRun, kind: Kind) -> Listing:
        section = SECTIONS.get(Kind.COMMENT if kind is Kind.STRING else kind, USES)
        return run.listings[self.sections.index(section) if self.sections else 0]


class CheckoutFeed(QuestionFeed):
    """Asks each of `answerers` in turn, until one does not fail. `under` is a folder that confines the answer."""

    def __init__(self, question: Question, checkout: Checkout, answerers: list[Answerer], under: str = "") -> None:
        super().__init__(question)
        self._checkout, self._answerers, self._under = checkout, answerers, under
        self._quoted: bytes | None = None  # the line that the question's place was on

    def why_empty(self, run: FeedRun) -> str:
        return f"{super().why_empty(run)} in {self._checkout.root}"

    def run(self, run: FeedRun) -> None:
        self._prepare(run)
        self._keep_place()
        for answerer in self._answerers:
            run.answered, run.activity = answerer.label, "searching"
            answer: Iterable[list[Hit]] = answerer.answer(self.question, _inquiry(run))
            try:
                answer = answer if answerer is self._answerers[-1] else list(answer)  # whole, so that two never mix
                break
            except XreftuiError as error:
                run.warnings.append(f"{error}; searched {self._answerers[-1].label} instead")
        for hits in (hits for hits in answer if hits and hits[0].path.startswith(self._under)):
            for listing in run.listings:
                _add_hits(run, listing, [hit for hit in hits if self._listing(run, hit.kind) is listing])
            run.released.wait()

    def _keep_place(self) -> None:
        """When asked again after an edit, move the place to the nearest line that has its text."""
        if place := self.question.place:
            lines = plain_text(self._checkout.read(place.path) or b"").split(b"\n")
            self._quoted = self._quoted or b"".join(lines[place.line - 1 : place.line])
            same = (number for number, text in enumerate(lines, 1) if text == self._quoted)
            line = min(same, key=lambda number: abs(number - place.line), default=place.line)
            self.question = self.question._replace(place=place._replace(line=line))


class UnreferencedFeed(Feed):
    def __init__(self, checkout: Checkout, under: str) -> None:
        self._checkout, self._under = checkout, under
        self.name = f"unreferenced in {under}" if under else "unreferenced"

    def why_empty(self, run: FeedRun) -> str:
        return f"no unreferenced function found in {self._checkout.root / self._under}"

    def run(self, run: FeedRun) -> None:
        from xreftui.navigate.unreferenced import unreferenced

        run.answered, run.activity = "by name: candidates only", "searching"
        for hits in unreferenced(self._checkout, self._under, _inquiry(run)):
            _add_hits(run, run.listings[0], hits)


class LoadedFeed(QuestionFeed):
    """With no checkout, the rows of the loaded listings are all there is to search."""

    def __init__(self, question: Question, loaded: Store) -> None:
        super().__init__(question)
        self._loaded = loaded

    def run(self, run: FeedRun) -> None:
        self._prepare(run)
        run.answered, run.activity = "by name, from the loaded listings", "searching"
        wanted = _RELATION_KINDS.get(self.question.relation)
        rows = (row for row in self._rows() if wanted in (None, row.kind))
        for listing, some in groupby(rows, lambda row: self._listing(run, row.kind)):
            run.store.append(listing, Batch.from_rows(list(some)))
            run.changed()

    def _rows(self) -> Iterator[Row]:
        store, name = self._loaded, Name.parse(self.question.names[0]).word
        found = TextSearch(store.texts).holding(Needle(name, False, whole_word=True), store.count, lambda: None)
        about = {listing.name for listing in store.listings if name in listing.symbols}
        seen = set()
        for reference in store.references(np.flatnonzero(found)):
            if (key := (reference.path or reference.listing, reference.line)) not in seen:
                seen.add(key)
                # A listing's kinds speak of its own symbol only.
                kind = reference.kind if reference.listing in about else Kind.UNKNOWN
                if not kind and _heads_function(reference, name):
                    kind = Kind.DEFINITION
                yield Row(reference.path, reference.line, reference.text.encode(), reference.function, kind)


def _heads_function(reference: Reference, name: str) -> bool:
    """Whether the line lies in the function `name` and reads as its head, and not as a recursive call."""
    head = rf"(?!\s*(?:return|else)\b)[\w\s:*&<>,\[\]]*(?<!\w){re.escape(name)}\s*\([^;]*(?:\{{.*)?"
    return reference.function == name and re.fullmatch(head, reference.text[:1000]) is not None


def _inquiry(run: FeedRun) -> Inquiry:
    def progress(message: str) -> None:
        run.activity = message or "searching"
        run.changed()

    return Inquiry(run.reading.stop, progress, run.warnings.append, run.patient)


def _add_hits(run: FeedRun, listing: Listing, hits: list[Hit]) -> None:
    if not hits:
        return
    store, listing.placed = run.store, True
    rows = [Row(hit.path, hit.line, hit.text, hit.function and hit.function.name, hit.kind) for hit in hits]
    with store.lock:
        new = store.append(listing, Batch.from_rows(rows))
        placements = [Placement(Status.EXACT, hit.line, hit.function, hit.kind) for hit in hits]
        store.place(store.file_of(new.start), hits[0].path, np.arange(new.start, new.stop), placements)
    run.changed()
