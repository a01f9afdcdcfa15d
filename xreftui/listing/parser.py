"""The incremental parser: bytes in, batches of rows out. Any chunking of the bytes gives the same rows and report."""

from contextlib import suppress

from xreftui.listing.batch import Batch
from xreftui.listing.bulk.reader import BulkReader
from xreftui.listing.decoding import Decoder
from xreftui.listing.diagnosis import likely_cause
from xreftui.listing.formats import NAMES
from xreftui.listing.reader import Reader
from xreftui.listing.report import ListingError
from xreftui.listing.sink import Sink


class Parser:
    """Reads one listing. A call that parsed rows before a fault returns them, and the next call raises."""

    def __init__(self, format: str | None = None) -> None:
        if format is not None and format not in NAMES:
            raise ListingError(f"unknown format {format!r}; the formats are {', '.join(NAMES)}")
        self.format = format
        self._decoder = Decoder()
        self._sink = Sink()
        self._reader = Reader(self._sink, format)
        self._bulk = BulkReader(self._reader, self._sink)
        self._finished = False
        self._error: ListingError | None = None
        self.report = self._sink.report

    def feed(self, data: bytes) -> list[Batch]:
        """The rows that `data` completes."""
        return self._parse(data, final=False)

    def finish(self) -> list[Batch]:
        """The remaining rows. A fault that follows them is noted in the report as well, since no call need follow."""
        return self._parse(b"", final=True)

    def _parse(self, data: bytes, *, final: bool) -> list[Batch]:
        if self._error:
            raise self._error
        if self._finished:
            return []
        self._finished = final
        batches: list[Batch] = []
        try:
            self._read(data, final, batches)
        except ListingError as error:
            self._error = error
        batches += self._sink.take()
        if self._error and not batches:
            raise self._error
        if self._error and final:
            self._sink.incomplete(f"Reading stopped early: {self._error}.")
        return batches

    def _read(self, data: bytes, final: bool, batches: list[Batch]) -> None:
        blocks = iter(self._decoder.blocks(data, final=final))
        while True:
            try:
                block = next(blocks, None)
            except ListingError:
                # The lines that came before the fault are sound, including those held back.
                with suppress(ListingError):
                    self._reader.finish()
                raise
            if block is None:
                break
            self._bulk.read(block, batches)
        if final:
            self._reader.finish()
            sink = self._sink
            if not sink.found and not sink.no_hits and sink.has_content:
                raise ListingError(sink.cause or likely_cause(self.report, self.format))
