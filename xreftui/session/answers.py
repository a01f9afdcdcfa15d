"""Feeds that answer a question about a symbol, from the checkout or from listings already loaded."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from xreftui.analysis.names import Name
from xreftui.checkout.paths.words import plain_text
from xreftui.listing.batch import Batch
from xreftui.model.errors import XreftuiError
from xreftui.model.languages import is_prose
from xreftui.model.question import Answerer, Hit, Inquiry, Question, Relation, each_line_once
from xreftui.model.reference import Kind, Reference, Row
from xreftui.query.text import Needle, TextSearch
from xreftui.session.feeds import Feed, FeedRun
from xreftui.session.indexing import showing_progress
from xreftui.store.listing import Listing
from xreftui.store.store import Store

if TYPE_CHECKING:
    from xreftui.analysis.analysis import Analysis
    from xreftui.session.starts import Starts

_LOT_SECONDS = 0.05
_MOST_SYMBOLS = 200  # that a listing is said to be about
BY_SYNTAX = "by syntax"  # with namesakes told apart
USES = "References"
SECTIONS = {
    Kind.DEFINITION: "Definitions",
    Kind.DECLARATION: "Declarations",
    Kind.DERIVED: "Derived classes",
    Kind.OVERRIDE: "Overrides",
    Kind.REFERENCE: USES,
    Kind.COMMENT: "Comments and strings",
}
_OF_ANY_NAME = (Relation.REFERENCES, Relation.RELATED, Relation.DEFINITIONS, Relation.CALLERS, Relation.CALLEES)
_RELATION_KINDS = {
    Relation.DEFINITIONS: Kind.DEFINITION,
    Relation.DECLARATIONS: Kind.DECLARATION,
    Relation.DERIVED: Kind.DERIVED,
    Relation.OVERRIDES: Kind.OVERRIDE,
}


class QuestionFeed(Feed):
    question: Question

    def __init__(self, question: Question, starts: "Starts | None" = None) -> None:
        """With `starts`, it is asked about each definition that holds those rows, and its own names are not used."""
        self.question, self.starts = question._replace(names=(starts.name,)) if starts else question, starts
        names = ", ".join(self.question.names)
        self.name = (
            names if question.relation in (Relation.REFERENCES, Relation.RELATED) else f"{question.relation} of {names}"
        )
        if question.relation is Relation.RELATED:
            self.sections = tuple(SECTIONS.values())

    def why_empty(self, run: FeedRun) -> str:
        relation, names = self.question.relation, " or ".join(self.question.names)
        what = {Relation.DERIVED: "classes derived from", Relation.REFERENCES: "mention of"}
        what[Relation.RELATED] = what[Relation.REFERENCES]
        return f"no {what.get(relation, f'{relation} of')} {names} found {run.answered}"

    def _prepare(self, run: FeedRun, questions: Sequence[Question] = ()) -> None:
        names = [name for question in questions or [self.question] for name in question.names]
        words = dict.fromkeys(Name.parse(name).word for name in names if not self.question.relation.is_of_files)
        for listing in run.listings:
            listing.symbols = tuple(words)[:_MOST_SYMBOLS]

    def _listing(self, run: FeedRun, kind: Kind) -> Listing:
        section = SECTIONS.get(Kind.COMMENT if kind is Kind.STRING else kind, USES)
        return run.listings[self.sections.index(section) if self.sections else 0]


class CheckoutFeed(QuestionFeed):
    """Asks each of `answerers` in turn, until one does not fail. `under` is a folder that confines the answer."""

    def __init__(
        self,
        question: Question,
        analysis: "Analysis",
        answerers: list[Answerer],
        under: str = "",
        starts: "Starts | None" = None,
    ) -> None:
        super().__init__(question, starts)
        self._analysis, self._index, self._checkout = analysis, analysis.index, analysis.index.checkout
        self._answerers, self._under = answerers, under
        self.near_misses: list[str] = []  # where nothing was found
        self._quoted: bytes | None = None  # the line that the question's place was on

    def why_empty(self, run: FeedRun) -> str:
        near = f"; did you mean {', '.join(self.near_misses)}?" if self.near_misses else ""
        return f"{super().why_empty(run)} in {self._checkout.root}{near}"

    def run(self, run: FeedRun) -> None:
        self._keep_place()
        run.activity = "searching"
        with showing_progress(self._index, inquiry := run.inquiry(), wanted=run.patient):
            self._ask(run, self._questions(run, inquiry), inquiry)
        self._index.report_missing_parts(inquiry)
        if not any(listing.count for listing in run.listings) and not run.reading.stop.is_set():
            self._find_near_misses()

    def _questions(self, run: FeedRun, inquiry: Inquiry) -> list[Question]:
        """With globs expanded, or one for each start."""
        if self.starts:
            questions = self._analysis.questions_about(self.starts.lines(inquiry), self.question.relation, inquiry)
        elif self.question.place or self.question.relation.is_of_files:
            questions = [self.question]
        else:
            questions = [self.question._replace(names=self._analysis.expanded(self.question.names, inquiry))]
        self._prepare(run, questions)
        return questions

    def _ask(self, run: FeedRun, questions: list[Question], inquiry: Inquiry) -> None:
        for answerer in self._answerers:
            run.answered, run.activity = answerer.label, "searching"
            answers = (hits for question in questions for hits in answerer.answer(question, inquiry))
            answer: Iterable[list[Hit]] = each_line_once(answers) if len(questions) > 1 else answers
            try:
                answer = answer if answerer is self._answerers[-1] else list(answer)  # whole, so that two never mix
                break
            except XreftuiError as error:
                run.warnings.append(f"{error}; searched {self._answerers[-1].label} instead")
        for hits in _in_lots((hits for hits in answer if hits and hits[0].path.startswith(self._under)), run):
            answered_by = run.answered.removeprefix("by ")
            if answered_by == "name" and self._is_particular and any(hit.detail.certainty for hit in hits):
                run.answered = BY_SYNTAX
            sections = {kind: self._listing(run, kind) for kind in Kind}
            placed = (
                [sections[hit.kind or Kind.COMMENT if is_prose(hit.path) else hit.kind] for hit in hits]
                if self.sections
                else []
            )
            for listing in run.listings:
                if some := [hit for hit, to in zip(hits, placed, strict=True) if to is listing] if placed else hits:
                    run.store.append_hits(listing, some, answered_by)

    @property
    def _is_particular(self) -> bool:
        names, relation, place = self.question
        return (
            bool(place or self.starts)
            or relation is Relation.FAMILY
            or any(Name.parse(name).is_particular for name in names)
        )

    def _find_near_misses(self) -> None:
        if (
            len(names := self.question.names) == 1
            and self.question.relation in _OF_ANY_NAME
            and not (self.question.place or self.starts)
        ):
            self.near_misses = self._analysis.completer.near(names[0])

    def _keep_place(self) -> None:
        """When asked again after an edit, move the place to the nearest line that has its text."""
        if (place := self.question.place) and place.column:
            lines = plain_text(self._checkout.read(place.path) or b"").split(b"\n")
            self._quoted = self._quoted or b"".join(lines[place.line - 1 : place.line])
            same = (number for number, text in enumerate(lines, 1) if text == self._quoted)
            line = min(same, key=lambda number: abs(number - place.line), default=place.line)
            self.question = self.question._replace(place=place._replace(line=line))


class UnreferencedFeed(Feed):
    def __init__(self, analysis: "Analysis", under: str, excepted: Sequence[str] = ()) -> None:
        self._analysis, self._index, self._under, self._excepted = analysis, analysis.index, under, excepted
        self.name = f"unreferenced in {under}" if under else "unreferenced"

    def why_empty(self, run: FeedRun) -> str:
        return f"no unreferenced function found in {self._index.checkout.root / self._under}"

    def run(self, run: FeedRun) -> None:
        run.answered, run.activity = BY_SYNTAX, "searching"
        with showing_progress(self._index, inquiry := run.inquiry(), wanted=run.patient):
            for hits in _in_lots(self._analysis.unreferenced(self._under, inquiry, self._excepted), run):
                run.store.append_hits(run.listings[0], hits, hits[0].answered_by)
        self._index.report_missing_parts(inquiry)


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


def _in_lots(answer: Iterable[list[Hit]], run: FeedRun) -> Iterator[list[Hit]]:
    """The first file alone; then, for a screen, what has come since it last had time to draw."""
    lot, due = list[Hit](), 0.0
    for hits in answer:
        lot += hits
        if lot and time.monotonic() >= due:
            yield lot
            run.changed()
            run.released.wait()
            lot, due = [], time.monotonic() + _LOT_SECONDS
    if lot:
        yield lot
        run.changed()
