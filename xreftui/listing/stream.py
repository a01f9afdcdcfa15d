"""Reading an open file or pipe in chunks.

Chunks start small, so that the first rows show at once, and grow, since parsing is cheaper in bulk. They end with a
line where that comes free, which saves the parser a copy.
"""

import os
import select
import time
from collections.abc import Iterator

from xreftui.runtime.processes import widen_pipe

FIRST_CHUNK = 1 << 17
LARGEST_CHUNK = 1 << 22
GATHER_SECONDS = 0.02  # how long a busy pipe is drained before its rows are published


class Stream:
    """Between chunks all its state is in its attributes, so another process can take it up from there."""

    def __init__(self, fd: int, size: int | None = None) -> None:
        """`size` is that of a regular file, and None for a pipe."""
        self.fd, self.size = fd, size
        self.given = 0
        self.handed_over = False
        self._rest = b""
        self._ended = False

    def chunks(self) -> Iterator[bytes]:
        """Until the end, or until it is handed over. A file that has grown can be read on by calling again."""
        if self.size is None:
            widen_pipe(self.fd)
        while not self.handed_over:
            wanted = min(max(self.given, FIRST_CHUNK), LARGEST_CHUNK)
            if not (chunk := self._from_pipe(wanted) if self.size is None else self._from_file(wanted)):
                return
            self.given += len(chunk)
            yield chunk

    def _from_file(self, wanted: int) -> bytes:
        wanted += os.pread(self.fd, 4096, self.given + wanted).find(b"\n") + 1
        return os.pread(self.fd, wanted, self.given)

    def _from_pipe(self, wanted: int) -> bytes:
        if self._ended:
            return b""
        select.select([self.fd], [], [])  # it may have been left non-blocking
        parts = [self._rest, os.read(self.fd, 1 << 20)]
        size, deadline = len(parts[-1]), time.monotonic() + GATHER_SECONDS
        while parts[-1] and size < wanted and select.select([self.fd], [], [], max(deadline - time.monotonic(), 0))[0]:
            parts.append(os.read(self.fd, 1 << 20))
            size += len(parts[-1])
        last = parts.pop()
        cut = last.rfind(b"\n") + 1 if size >= wanted else 0
        self._rest, self._ended = last[cut:] if cut else b"", not last
        return b"".join([*parts, memoryview(last)[: cut or None]])
