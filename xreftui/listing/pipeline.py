"""Parsing a stream of chunks, in a second process once it proves large.

In a thread, parsing and painting take turns at the interpreter's lock, and so at one core. A process has its own.
Chunks reach it through a shared scratch file, and only columns come back. A parser cannot be moved, so the first
chunks are parsed on both sides: here for the first screen, and there to reach the same state.
"""

import contextlib
import os
import pickle
import queue
import sys
import threading
from collections.abc import Iterator
from itertools import chain

from xreftui.batch import Batch
from xreftui.listing import standby
from xreftui.listing.parser import Parser
from xreftui.listing.report import ListingError, Report
from xreftui.listing.standby import LARGE, ParserProcess
from xreftui.processes import CORES, reuse_memory, widen_pipe

PROMISING = 1 << 17  # bytes; with a process already started, a stream moves to it at this much
SLOT = 5 << 20
SLOTS = 3  # chunks in the scratch file
BACKLOG = 12  # chunks parsed but not yet taken: about what is done while the screen starts

Reply = tuple[list[Batch], Report, str | None]


def parse_stream(
    chunks: Iterator[bytes], size: int | None, parser: Parser, here: bool = False
) -> Iterator[list[Batch]]:
    """The batches of each chunk, then those that the end completes. `parser.report` is kept up to date.

    `size` is the total, if it is known. `chunks` may block, but must not raise. `here` keeps it in this process.
    """
    may_move = CORES > 1 and not here and (size is None or size > LARGE)
    other = standby.take() if may_move else None
    parsed: list[bytes] = []
    total, enough = 0, 0 if size else PROMISING if other else LARGE
    try:
        for chunk in chunks:
            batches = parser.feed(chunk)
            if may_move:
                parsed.append(chunk)
                total += len(chunk)
            if may_move and total >= enough:
                try:
                    other = other or ParserProcess()
                except OSError:
                    may_move, parsed = False, []
                else:
                    with contextlib.closing(_Exchange(other, parser.format, parsed, chunks)) as exchange:
                        yield batches
                        yield from exchange.batches(parser.report)
                    return
            yield batches
        yield parser.finish()
    finally:
        if other:
            other.close()


class _Exchange:
    """One thread sends chunks and one receives replies, so that the other process works even while none is taken."""

    def __init__(self, other: ParserProcess, format: str | None, parsed: list[bytes], chunks: Iterator[bytes]) -> None:
        self._other = other
        self._sent: queue.SimpleQueue[tuple[bytes, bool]] = queue.SimpleQueue()  # and whether its rows are wanted
        self._replies: queue.SimpleQueue[Reply | None] = queue.SimpleQueue()
        self._slots, self._backlog = threading.Semaphore(SLOTS), threading.Semaphore(BACKLOG)
        pieces = chain(((chunk, False) for chunk in parsed), ((chunk, True) for chunk in chunks))
        threading.Thread(target=self._send, args=[format, pieces], name="send", daemon=True).start()
        threading.Thread(target=self._receive, name="receive", daemon=True).start()

    def batches(self, report: Report) -> Iterator[list[Batch]]:
        skipped: list[tuple[int, str]] = []
        while reply := self._replies.get():
            (batches, told, error), (chunk, wanted) = reply, self._sent.get()
            self._backlog.release()
            skipped += told.skipped
            if wanted:
                for name in Report.__slots__:
                    setattr(report, name, skipped if name == "skipped" else getattr(told, name))
                for batch in batches:
                    batch.data = chunk if batch.data is None else batch.data
                yield batches
            if error:
                raise ListingError(error)
            if not chunk:
                return
        raise ListingError("the process that was parsing it ended early")

    def close(self) -> None:
        """Wake the sender, which ends once it finds the process gone."""
        self._slots.release(SLOTS)
        self._backlog.release(SLOTS)

    def _send(self, format: str | None, pieces: Iterator[tuple[bytes, bool]]) -> None:
        requests = self._other.process.stdin
        assert requests
        fitting = ((chunk[at : at + SLOT], wanted) for chunk, wanted in pieces for at in range(0, len(chunk), SLOT))
        with contextlib.suppress(OSError, ValueError), requests:
            requests.write(f"{format or ''}\n".encode())
            for number, (chunk, wanted) in enumerate(chain(fitting, [(b"", True)])):
                self._backlog.acquire()
                self._slots.acquire()
                place = number % SLOTS * SLOT
                if os.pwrite(self._other.scratch.fileno(), chunk, place) < len(chunk):
                    return
                self._sent.put((chunk, wanted))
                requests.write(b"%d %d\n" % (place, len(chunk)))
                requests.flush()

    def _receive(self) -> None:
        replies = self._other.process.stdout
        assert replies
        try:
            with contextlib.suppress(OSError, ValueError, EOFError, pickle.UnpicklingError):
                widen_pipe(replies.fileno())
                while True:
                    self._replies.put(pickle.load(replies))
                    self._slots.release()
        finally:
            self._replies.put(None)


def serve(scratch: int) -> None:
    """The second process: takes a format, then answers each request with batches, the report and any error."""
    os.nice(5)  # the screen, and the threads that feed this process, come first
    reuse_memory()
    parser, told = Parser(sys.stdin.buffer.readline().decode().strip() or None), 0
    for request in sys.stdin.buffer:
        place, length = map(int, request.split())
        chunk, error = os.pread(scratch, length, place), None
        try:
            batches = parser.feed(chunk) if chunk else parser.finish()
        except ListingError as fault:
            batches, error = [], str(fault)
        for batch in batches:
            if batch.data is chunk:
                batch.data = None  # type: ignore[assignment]  # the other side still has it
        report = parser.report
        everything, report.skipped = report.skipped, report.skipped[told:]
        pickle.dump((batches, report, error), sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
        sys.stdout.buffer.flush()
        report.skipped, told = everything, len(everything)
