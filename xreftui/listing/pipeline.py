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
from typing import IO

from xreftui.batch import Batch
from xreftui.listing.parser import Parser
from xreftui.listing.report import ListingError, Report
from xreftui.processes import CORES, start_python, widen_pipe

LARGE = 8 << 20  # bytes; less is parsed sooner than a process starts
PROMISING = 1 << 17  # at this much of a stream that may be large, the process is started, to be ready in time
SLOT = 6 << 20
SLOTS = 4  # chunks in flight


def parse_stream(
    chunks: Iterator[bytes], size: int | None, parser: Parser, here: bool = False
) -> Iterator[list[Batch]]:
    """The batches of each chunk, then those that the end completes. `parser.report` is kept up to date.

    `size` is the total, if it is known. `chunks` may block, but must not raise. `here` keeps it in this process.
    """
    may_move = CORES > 1 and not here and (size is None or size > LARGE)
    parsed: list[bytes] = []
    remote, total = None, 0
    with contextlib.ExitStack() as cleanup:
        for chunk in chunks:
            total += len(chunk)
            if may_move and not remote and total >= PROMISING:
                try:
                    remote = cleanup.enter_context(contextlib.closing(_Remote(parser.format)))
                except OSError:
                    may_move, parsed = False, []
            yield parser.feed(chunk)
            if may_move:
                parsed.append(chunk)
            if remote and (size or total > LARGE // 8):
                yield from remote.parse(parsed, chunks, parser.report)
                return
    yield parser.finish()


def _scratch_file() -> IO[bytes]:
    if hasattr(os, "memfd_create"):
        return open(os.memfd_create("xreftui"), "r+b", buffering=0)
    import tempfile

    return tempfile.TemporaryFile(buffering=0)


class _Remote:
    def __init__(self, format: str | None) -> None:
        self._scratch = _scratch_file()
        self._process = start_python(serve, self._scratch.fileno(), format, keep=[self._scratch.fileno()])
        self._sent: queue.SimpleQueue[tuple[bytes, bool]] = queue.SimpleQueue()  # and whether its rows are wanted
        self._room = threading.Semaphore(SLOTS)

    def parse(self, parsed: list[bytes], chunks: Iterator[bytes], report: Report) -> Iterator[list[Batch]]:
        replies = self._process.stdout
        assert replies
        widen_pipe(replies.fileno())
        pieces = chain(((chunk, False) for chunk in parsed), ((chunk, True) for chunk in chunks))
        threading.Thread(target=self._send, args=[pieces], name="send", daemon=True).start()
        skipped: list[tuple[int, str]] = []
        try:
            while True:
                chunk, wanted = self._sent.get()
                batches, told, error = pickle.load(replies)
                self._room.release()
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
        except (EOFError, pickle.UnpicklingError):
            raise ListingError("the process that was parsing it ended early") from None

    def close(self) -> None:
        self._process.kill()
        with contextlib.suppress(OSError), self._process:  # closes the pipes and reaps it
            self._scratch.close()
        self._room.release()  # the sender finds the files closed, and ends

    def _send(self, pieces: Iterator[tuple[bytes, bool]]) -> None:
        requests = self._process.stdin
        assert requests
        fitting = ((chunk[at : at + SLOT], wanted) for chunk, wanted in pieces for at in range(0, len(chunk), SLOT))
        try:
            with contextlib.suppress(OSError, ValueError), requests:
                for number, (chunk, wanted) in enumerate(chain(fitting, [(b"", True)])):
                    self._room.acquire()
                    place = number % SLOTS * SLOT
                    if os.pwrite(self._scratch.fileno(), chunk, place) < len(chunk):
                        break
                    self._sent.put((chunk, wanted))
                    requests.write(b"%d %d\n" % (place, len(chunk)))
                    requests.flush()
        finally:
            self._sent.put((b"", True))  # if sending broke off, the reader now finds that no reply comes


def serve(scratch: int, format: str | None) -> None:
    """The second process: answers each request with batches, the report and any error. An empty one is the last."""
    os.nice(5)  # the screen, and the threads that feed this process, come first
    parser, told = Parser(format), 0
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
