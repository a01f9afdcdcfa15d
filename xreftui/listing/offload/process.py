"""The far side of `pipeline`. It ends when its standard input closes, so it cannot outlive the first process.

Parsing, packing and sending each have a thread. Packing is nearly all numpy, and takes the screen's core when that
is idle.
"""

import os
import pickle
import queue
import socket
import sys
from itertools import chain

from xreftui.listing.batch import Batch
from xreftui.listing.parser import Parser
from xreftui.listing.report import ListingError
from xreftui.listing.stream import Stream
from xreftui.model.errors import reason
from xreftui.runtime.processes import or_exit, reuse_memory, widen_pipe
from xreftui.runtime.threads import start_thread


def serve(scratch: int, channel: int) -> None:
    os.nice(10)  # the screen comes first
    reuse_memory()
    stream, format, parsed = pickle.load(sys.stdin.buffer)
    (stream.fd,) = socket.recv_fds(socket.socket(fileno=channel), 1, 1)[1]
    _Remote(stream, Parser(format), scratch).start(parsed)
    os.read(0, 1)
    os._exit(0)


class _Remote:
    """A reply is two pickles: batches with their texts' places and any error, then how far parsing has come."""

    def __init__(self, stream: Stream, parser: Parser, scratch: int) -> None:
        self._stream, self._parser, self._scratch = stream, parser, scratch
        self._told = 0  # skipped lines already sent
        self._unpacked: queue.Queue[tuple[list[Batch], str | None, bytes]] = queue.Queue(2)
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()  # they wait here while the screen starts

    def start(self, parsed: list[bytes]) -> None:
        for work in (lambda: self._parse(parsed), self._pack, self._send):
            start_thread(or_exit, work)

    def _parse(self, parsed: list[bytes]) -> None:
        parser = self._parser
        try:
            for chunk in chain(parsed, self._stream.chunks(), [b""]):
                batches = parser.feed(chunk) if chunk else parser.finish()
                self._unpacked.put((batches, None, self._progress(more=bool(chunk))))
        except (ListingError, OSError) as error:
            self._unpacked.put(([], _words(error), self._progress(more=False)))

    def _progress(self, more: bool) -> bytes:
        report = self._parser.report
        everything, report.skipped = report.skipped, report.skipped[self._told :]
        pickled = pickle.dumps((report, self._stream.given, more))
        report.skipped, self._told = everything, len(everything)
        return pickled

    def _pack(self) -> None:
        with open(self._scratch, "wb") as texts:
            while True:
                batches, error, progress = self._unpacked.get()
                placed = []
                try:
                    for batch in batches:
                        batch.pack()
                        start = texts.tell()
                        placed.append((batch, slice(start, start + texts.write(batch.data))))
                        batch.data = b""
                    texts.flush()
                except OSError as fault:
                    placed, error = [], _words(fault)
                self._replies.put(pickle.dumps((placed, error), pickle.HIGHEST_PROTOCOL))
                self._replies.put(progress)

    def _send(self) -> None:
        widen_pipe(1)
        while True:
            sys.stdout.buffer.write(self._replies.get())
            sys.stdout.buffer.flush()


def _words(error: Exception) -> str:
    return reason(error) if isinstance(error, OSError) else str(error)
