"""Parsing a source's chunks, in a second process once they prove to be many.

In a thread, parsing and painting take turns at the interpreter's lock, and so at one core. A process has its own.
It takes over the open file or pipe, packs the texts into a scratch file that this process maps and keeps, and sends
back only columns. A parser cannot be moved, so the first chunks are parsed on both sides: here for the first
screen, and there to reach the same state.
"""

import contextlib
import gc
import mmap
import os
import pickle
import queue
import socket
import sys
import threading
from collections.abc import Iterator
from itertools import chain

from xreftui.batch import Batch
from xreftui.errors import reason
from xreftui.listing import standby
from xreftui.listing.limits import TOTAL_BYTES
from xreftui.listing.parser import Parser
from xreftui.listing.report import ListingError, Report
from xreftui.listing.sources import Reading
from xreftui.listing.standby import LARGE, ParserProcess
from xreftui.listing.stream import FIRST_CHUNK, Stream
from xreftui.processes import CORES, reuse_memory, widen_pipe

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
    yield parser.finish()


def _is_large(stream: Stream) -> bool:
    """A pipe counts as large sooner if a process is waiting anyway."""
    return max(stream.size or 0, stream.given) > LARGE or (
        stream.size is None and stream.given >= FIRST_CHUNK and standby.is_waiting()
    )


class _Handover:
    def __init__(self, other: ParserProcess, stream: Stream, format: str | None, parsed: list[bytes]) -> None:
        self.other, self._stream = other, stream
        requests = other.process.stdin
        assert requests
        other.scratch.truncate(SCRATCH_BYTES)
        self._texts = memoryview(mmap.mmap(other.scratch.fileno(), SCRATCH_BYTES, access=mmap.ACCESS_READ))
        socket.send_fds(other.channel, [b"!"], [stream.fd])
        widen_pipe(requests.fileno())
        pickle.dump((stream, format, parsed), requests)
        requests.flush()
        stream.handed_over = True

    @classmethod
    def begin(cls, stream: Stream, format: str | None, parsed: list[bytes]) -> "_Handover | None":
        """None if the system will not have it, and then the stream is as it was."""
        other = None
        try:
            other = standby.take()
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
                placed, told, self._stream.given, more, error = pickle.load(replies)
            except (EOFError, pickle.UnpicklingError):
                raise ListingError("the process that was parsing it ended early") from None
            skipped += told.skipped
            for name in Report.__slots__:
                setattr(report, name, skipped if name == "skipped" else getattr(told, name))
            for batch, place in placed:
                batch.data = self._texts[place]
            yield [batch for batch, _ in placed]
            if error:
                raise ListingError(error)


def serve(scratch: int, channel: int) -> None:
    """The second process. It ends when its standard input closes, so it cannot outlive the first."""
    os.nice(5)  # the screen comes first
    gc.freeze()
    reuse_memory()
    stream, format, parsed = pickle.load(sys.stdin.buffer)
    (stream.fd,) = socket.recv_fds(socket.socket(fileno=channel), 1, 1)[1]
    replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()  # they wait here while the screen starts

    def send() -> None:
        widen_pipe(1)
        while True:
            sys.stdout.buffer.write(replies.get())
            sys.stdout.buffer.flush()

    threading.Thread(target=send, daemon=True).start()
    watchdog = threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True)
    watchdog.start()
    for reply in _replies(stream, Parser(format), parsed, scratch):
        replies.put(reply)
    watchdog.join()


def _replies(stream: Stream, parser: Parser, parsed: list[bytes], scratch: int) -> Iterator[bytes]:
    report, told = parser.report, 0

    def reply(placed: list[tuple[Batch, slice]], more: bool, error: str | None = None) -> bytes:
        nonlocal told
        everything, report.skipped = report.skipped, report.skipped[told:]
        pickled = pickle.dumps((placed, report, stream.given, more, error), pickle.HIGHEST_PROTOCOL)
        report.skipped, told = everything, len(everything)
        return pickled

    try:
        for chunk in parsed:
            parser.feed(chunk)
        with open(scratch, "wb") as texts:
            for chunk in chain(stream.chunks(), [b""]):
                placed = []
                for batch in parser.feed(chunk) if chunk else parser.finish():
                    batch.pack()
                    start = texts.tell()
                    placed.append((batch, slice(start, start + texts.write(batch.data))))
                    batch.data = b""
                texts.flush()
                yield reply(placed, more=bool(chunk))
    except (ListingError, OSError) as error:
        yield reply([], False, reason(error) if isinstance(error, OSError) else str(error))
