"""Feeds that answer a question about a symbol, from the checkout or from listings already loaded."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from xreftui.batch import Batch
from xreftui.checkout.root import Checkout
from xreftui.checkout.words import plain_text
from xreftui.errors import XreftuiError
from xreftui.index.index import Index
from xreftui.index.listing import Listing
from xreftui.navigate.names import Name
from xreftui.navigate.question import Answerer, Hit, Inquiry, Question, Relation
from xreftui.query.text import Needle, TextSearch
from xreftui.reference import Kind, Placement, Reference, Row, Status
from xreftui.session.feeds import Feed, Intake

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

    def why_empty(self, intake: Intake) -> str:
        relation, names = self.question.relation, " or ".join(self.question.names)
        what = {Relation.DERIVED: "classes derived from", Relation.REFERENCES: "mention of"}
        what[Relation.RELATED] = what[Relation.REFERENCES]
        return f"no {what.get(relation, f'{relation} of')} {names} found {intake.answered}"

    def _prepare(self, intake: Intake) -> None:
        for listing in intake.listings:
            listing.symbols = tuple(Name.parse(name).word for name in self.question.names)

    def _listing(self, intake: Intake, kind: Kind) -> Listing:
        section = SECTIONS.get(Kind.COMMENT if kind is Kind.STRING else kind, USES)
        return intake.listings[self.sections.index(section) if self.sections else 0]


class CheckoutFeed(QuestionFeed):
    """Asks `server` if there is one, and searches by name if there is none or it fails."""

    def __init__(self, question: Question, checkout: Checkout, server: Answerer | None = None) -> None:
        super().__init__(question)
        self._checkout, self.server = checkout, server
        self._quoted: bytes | None = None  # the line that the question's place was on

    def why_empty(self, intake: Intake) -> str:
        return f"{super().why_empty(intake)} in {self._checkout.root}"

    def run(self, intake: Intake) -> None:
        from xreftui.navigate.by_name import ByName

        self._prepare(intake)
        self._keep_place()
        inquiry = _inquiry(intake)
        answer: Iterable[list[Hit]] | None = None
        if self.server:
            intake.answered, intake.activity = self.server.label, "asking"
            try:
                answer = list(self.server.answer(self.question, inquiry))  # whole, so that two answers never mix
            except XreftuiError as error:
                intake.warnings.append(f"{error}; searched by name instead")
        if answer is None:
            by_name = ByName(self._checkout)
            intake.answered, intake.activity = by_name.label, "searching"
            answer = by_name.answer(self.question, inquiry)
        for hits in answer:
            for listing in intake.listings:
                _add_hits(intake, listing, [hit for hit in hits if self._listing(intake, hit.kind) is listing])
            if hits:
                intake.released.wait()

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

    def why_empty(self, intake: Intake) -> str:
        return f"no unreferenced function found in {self._checkout.root / self._under}"

    def run(self, intake: Intake) -> None:
        from xreftui.navigate.unreferenced import unreferenced

        intake.answered, intake.activity = "by name: candidates only", "searching"
        for hits in unreferenced(self._checkout, self._under, _inquiry(intake)):
            _add_hits(intake, intake.listings[0], hits)


class LoadedFeed(QuestionFeed):
    """With no checkout, the rows of the loaded listings are all there is to search."""

    def __init__(self, question: Question, loaded: Index) -> None:
        super().__init__(question)
        self._loaded = loaded

    def run(self, intake: Intake) -> None:
        self._prepare(intake)
        intake.answered, intake.activity = "by name, from the loaded listings", "searching"
        wanted = _RELATION_KINDS.get(self.question.relation)
        rows = (row for row in self._rows() if wanted in (None, row.kind))
        for listing, some in groupby(rows, lambda row: self._listing(intake, row.kind)):
            intake.index.append(listing, Batch.from_rows(list(some)))
            intake.changed()

    def _rows(self) -> Iterator[Row]:
        index, name = self._loaded, Name.parse(self.question.names[0]).word
        found = TextSearch(index.texts).holding(Needle(name, False, whole_word=True), index.count, lambda: None)
        about = {listing.name for listing in index.listings if name in listing.symbols}
        seen = set()
        for reference in index.references(np.flatnonzero(found)):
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


def _inquiry(intake: Intake) -> Inquiry:
    def progress(message: str) -> None:
        intake.activity = message or "searching"
        intake.changed()

    return Inquiry(intake.reading.stop, progress, intake.warnings.append, intake.patient)


def _add_hits(intake: Intake, listing: Listing, hits: list[Hit]) -> None:
    if not hits:
        return
    index, listing.placed = intake.index, True
    rows = [Row(hit.path, hit.line, hit.text, hit.function and hit.function.name, hit.kind) for hit in hits]
    with index.lock:
        new = index.append(listing, Batch.from_rows(rows))
        placements = [Placement(Status.EXACT, hit.line, hit.function, hit.kind) for hit in hits]
        index.place(index.file_of(new.start), hits[0].path, np.arange(new.start, new.stop), placements)
    intake.changed()
