"""What fills a session's store: a listing's bytes, or the answer to a question."""

import os
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from xreftui.checkout.paths.root import Checkout
from xreftui.listing.batch import Batch
from xreftui.listing.report import ListingError
from xreftui.listing.sources import Reading, Source
from xreftui.model.blind_spots import BlindSpot
from xreftui.model.errors import XreftuiError, reason
from xreftui.model.marks_header import ENDING
from xreftui.model.question import Inquiry, Question
from xreftui.model.reference import decode
from xreftui.runtime.pace import let_screen_finish
from xreftui.store.listing import Listing
from xreftui.store.store import Store
from xreftui.store.symbol import Sample, infer_symbol

if TYPE_CHECKING:
    from xreftui.index.index import Index
    from xreftui.listing.parser import Parser
    from xreftui.review.review import Review
    from xreftui.session.gaps import GapFiller

SCREENFUL = 200  # rows
SAMPLE = 200  # rows from which a symbol is inferred


@dataclass
class FeedRun:
    """One run of a feed: where its rows go, and what it has to tell."""

    store: Store
    listings: list[Listing]
    reading: Reading
    changed: Callable[[], None]
    patient: bool
    released: threading.Event  # until it is set, read no more than a first screen needs
    marks_names: tuple[str, ...]  # of the named marks file, which may end in anything
    index_for: "Callable[[list[str]], Index | None]"  # of the checkout that holds these paths, or that the user is in
    activity: str = ""
    jobs: int = 1  # not yet done: the run itself, and the nodes being opened
    caught_up: bool = False
    answered: str = ""  # completes "answered ...", for a question
    warnings: list[str] = field(default_factory=list)
    blind_spots: set[BlindSpot] = field(default_factory=set)
    error: str | None = None
    passed_over: bool = False  # it is one of a folder's files, and no listing

    def inquiry(self) -> Inquiry:
        usual = self.activity

        def progress(message: str) -> None:
            self.activity = message or usual
            self.changed()

        return Inquiry(self.reading.stop, progress, self.warnings.append, self.patient, self.blind_spots.add)

    @property
    def progress(self) -> str:
        stream = self.reading.stream
        return (self.activity or "reading") + (
            f" {min(stream.given / stream.size, 0.99):.0%}" if stream and stream.size else ""
        )


class Feed:
    name: str
    file: Path | None = None
    question: Question | None = None
    sections: tuple[str, ...] = ()  # the names of its listings, if it has several
    streams = True
    rereads = True
    may_be_empty = True  # finding nothing is an answer worth showing

    def why_empty(self, run: FeedRun) -> str:
        return f"{self.name}: empty, with no references"

    def run(self, run: FeedRun) -> None:
        """Block until all is read. Raises XreftuiError if it cannot be."""
        raise NotImplementedError

    def open_node(self, run: FeedRun, node: int) -> None:
        """Of a hierarchy: block until the children of one more node are read."""
        raise NotImplementedError

    def finish(self, run: FeedRun, checkout: Checkout | None, review: "Review") -> None:
        """Add what depends on the other feeds, once their rows are all read, placed and marked."""


class ListingFeed(Feed):
    _filler: "GapFiller | None" = None

    def __init__(self, source: Source, format: str | None = None, highlight: str | None = None) -> None:
        self._source, self._format, self._highlight = source, format, highlight
        self.name, self.file = source.name, source.file
        self.streams, self.rereads = source.streams, source.rereads
        self.may_be_empty = source.streams and source.file is not None  # it is followed

    def why_empty(self, run: FeedRun) -> str:
        waiting = f"{self.name}: no whole row yet. A saved page is read only without --follow."
        return waiting if self.may_be_empty else super().why_empty(run)

    def run(self, run: FeedRun) -> None:
        (listing,) = run.listings
        from xreftui.listing.parser import Parser

        parser = Parser(self._format)
        listing.report = parser.report
        run.activity = "reading"
        sample, named_at, self._filler = Sample(), 0, None
        try:
            for batch in self._batches(parser, run):
                new = run.store.append(listing, self._filled(self._without_marks(batch, run), run))
                if sample.size < SAMPLE or listing.count >= 2 * named_at:
                    refs = np.arange(new.start, new.stop, len(new) // SAMPLE + 1)
                    sample.add([decode(text[:4000]) for text in run.store.texts.many(refs)])
                    named_at = listing.count
                    is_search = not any(detail.is_message or detail.trace for detail in batch.details)
                    is_search &= "diff" not in parser.report.formats
                    self._name_symbols(listing, sample.shared_words() if is_search else [])
                run.changed()
                let_screen_finish()
        except OSError as error:
            raise XreftuiError(f"{self.name}: {reason(error)}") from error
        except XreftuiError as error:
            run.passed_over = self._source.optional and not listing.count
            raise XreftuiError(f"{self.name}: {error}") from error
        run.passed_over = self._source.optional and not listing.count
        if listing.report.symbols or not sample.size:
            self._name_symbols(listing, [])

    def _without_marks(self, batch: Batch, run: FeedRun) -> Batch:
        """A producer that searches the checkout also finds the review's own quotations of it."""
        endings = (ENDING, *run.marks_names)
        paths = {path for path in batch.paths if path and path.endswith(endings)}
        paths = {path for path in paths if path.endswith(ENDING) or os.path.basename(path) in run.marks_names}
        said = {f"left out the rows of {path}, which is a marks file" for path in paths}
        run.warnings += said.difference(run.warnings)
        return Batch.from_rows([row for row in batch.rows() if row.path not in paths]) if paths else batch

    def _filled(self, batch: Batch, run: FeedRun) -> Batch:
        if batch.detail is None or (batch.line.all() and not any(detail.has_gaps for detail in batch.details)):
            return batch
        if self._filler is None and (index := run.index_for([path for path in batch.paths if path])):
            from xreftui.session.gaps import GapFiller

            self._filler = GapFiller(index, run.inquiry())
        return Batch.from_rows(self._filler.fill(list(batch.rows()))) if self._filler else batch

    def _batches(self, parser: "Parser", run: FeedRun) -> Iterator[Batch]:
        from xreftui.listing.offload.pipeline import parse_chunks

        failures: list[Exception] = []

        def chunks() -> Iterator[bytes]:
            try:
                for chunk in self._source.chunks(run.reading):
                    run.caught_up = run.listings[0].complete = not chunk
                    if chunk:
                        yield chunk
                    else:
                        run.changed()
            except Exception as error:  # what was read before it is still parsed to the end
                failures.append(error)

        try:
            for batches in parse_chunks(chunks(), run.reading, parser):
                if run.reading.stop.is_set():
                    return
                yield from batches
                if run.listings[0].count > SCREENFUL:
                    run.released.wait()
        except ListingError:
            if not (failures or run.reading.stop.is_set()):
                raise
        if failures:
            raise failures[0]

    def _name_symbols(self, listing: Listing, shared: list[str]) -> None:
        report = listing.report
        stated = [self._highlight] if self._highlight else report.symbols or report.matches[: len(report.matches) == 1]
        listing.shared_words = tuple(shared)
        guess = infer_symbol(listing.shared_words, listing.count, self.name)
        listing.symbols, listing.inferred = tuple(stated or ([guess] if guess else [])), not stated
