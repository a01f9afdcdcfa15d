"""Parsing a source's chunks, in a second process once they prove to be many.

In a thread, parsing and painting take turns at the interpreter's lock, and so at one core. A process has its own.
It takes over the open file or pipe, packs the texts into a scratch file that this process maps and keeps, and sends
back only columns. A parser cannot be moved, so the first chunks are parsed on both sides: here for the first
screen, and there to reach the same state. A named file is begun there before this process has even imported numpy.
"""

import contextlib
import mmap
import pickle
from collections.abc import Iterator

from xreftui.listing.batch import Batch
from xreftui.listing.limits import TOTAL_BYTES
from xreftui.listing.offload import standby
from xreftui.listing.offload.standby import LARGE, ParserProcess
from xreftui.listing.parser import Parser
from xreftui.listing.report import ListingError, Report
from xreftui.listing.sources import Reading
from xreftui.listing.stream import FIRST_CHUNK, Stream
from xreftui.runtime.processes import CORES

SCRATCH_BYTES = 2 * TOTAL_BYTES  # address space only: the file is sparse


def parse_chunks(chunks: Iterator[bytes], reading: Reading, parser: Parser) -> Iterator[list[Batch]]:
    """The batches of each chunk, then those that the end completes. `parser.report` is kept up to date.

    `chunks` may block, but must not raise. If it is reading `reading.stream`, that may be handed over.
    """
    parsed: list[bytes] = []
    for chunk in chunks:
        batches, stream = parser.feed(chunk), reading.stream
        if stream and CORES > 1:
            parsed.append(chunk)
            if _is_large(stream) and (handover := _Handover.begin(stream, parser.format, parsed)):
                reading.on_stop.append(handover.other.process.kill)
                with contextlib.closing(handover.other):
                    yield batches
                    yield from handover.batches(parser.report)
                next(chunks, None)  # the source may have something to say once its stream has ended
                return
            if _is_large(stream):
                reading.stream = None
        yield batches
    if reading.stream and reading.stream.size is None:
        standby.dismiss()  # the pipe was small after all
    yield parser.finish()


def _is_large(stream: Stream) -> bool:
    """A pipe counts as large sooner if a process is waiting anyway."""
    return max(stream.size or 0, stream.given) > LARGE or (
        stream.size is None and stream.given >= FIRST_CHUNK and standby.is_waiting()
    )


class _Handover:
    def __init__(self, other: ParserProcess, stream: Stream, format: str | None, parsed: list[bytes]) -> None:
        self.other, self._stream, self._parsed = other, stream, len(parsed)
        other.scratch.truncate(SCRATCH_BYTES)
        self._texts = memoryview(mmap.mmap(other.scratch.fileno(), SCRATCH_BYTES, access=mmap.ACCESS_READ))
        if not other.job:
            other.give(stream, format, parsed)
        stream.handed_over = True

    @classmethod
    def begin(cls, stream: Stream, format: str | None, parsed: list[bytes]) -> "_Handover | None":
        """None if the system will not have it, and then the stream is as it was."""
        other = None
        try:
            other = standby.take(stream, format)
            return cls(other, stream, format, parsed)
        except OSError:
            if other:
                other.close()
            return None

    def batches(self, report: Report) -> Iterator[list[Batch]]:
        replies = self.other.process.stdout
        assert replies
        skipped: list[tuple[int, str]] = []
        more = True
        while more:
            try:
                placed, error = pickle.load(replies)
                told, given, more = pickle.load(replies)
            except (EOFError, pickle.UnpicklingError):
                raise ListingError(f"the process that was parsing it {self.other.process.ending()}") from None
            skipped += told.skipped
            if self._parsed and more and not error:
                self._parsed -= 1
                continue
            self._stream.given = given
            for name in Report.__slots__:
                setattr(report, name, skipped if name == "skipped" else getattr(told, name))
            for batch, place in placed:
                batch.data = self._texts[place]
            yield [batch for batch, _ in placed]
            if error:
                raise ListingError(error)
