"""Where a listing's bytes come from: a file, a pipe, a command or a paste.

A source yields chunks, and an empty chunk when it has caught up but may go on. Chunks start small, so that the
first rows show at once, and grow, since parsing is cheaper in bulk.
"""

import contextlib
import os
import select
import signal
import stat
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from xreftui.errors import XreftuiError, reason
from xreftui.processes import widen_pipe

FIRST_CHUNK = 1 << 17
LARGEST_CHUNK = 1 << 22
POLL_SECONDS = 0.2
GATHER_SECONDS = 0.02  # how long a busy pipe is drained before its rows are published
_EDGE = 256  # bytes compared to tell a rewritten file from one that grew


class RestartedError(Exception):
    """A followed file was truncated or replaced."""


@dataclass
class Reading:
    """One pass over a source."""

    stop: threading.Event = field(default_factory=threading.Event)
    warn: Callable[[str], None] = lambda message: None
    on_stop: list[Callable[[], None]] = field(default_factory=list)  # to be called by whoever sets `stop`


class Source:
    name: str
    file: Path | None = None
    streams = True  # it may take any time to end
    rereads = False  # a second pass gives what it holds by then
    optional = False  # found in a folder, so passed over if it is no listing

    def size(self) -> int | None:
        """In bytes, if that is known before reading."""
        return None

    def chunks(self, reading: Reading) -> Iterator[bytes]:
        raise NotImplementedError


class FileSource(Source):
    rereads = True

    def __init__(self, path: Path, follow: bool = False, optional: bool = False) -> None:
        self.name, self.file, self.streams, self.optional = path.name, path.absolute(), follow, optional
        self._path = self.file

    def size(self) -> int | None:
        return None if self.streams else self._path.stat().st_size

    def chunks(self, reading: Reading) -> Iterator[bytes]:
        with open(self._path, "rb", buffering=0) as file:
            fd, offset, tail = file.fileno(), 0, b""
            head = os.pread(fd, _EDGE, 0)
            while not reading.stop.is_set():
                length = min(max(offset, FIRST_CHUNK), LARGEST_CHUNK)
                length += os.pread(fd, 4096, offset + length).find(b"\n") + 1  # whole lines need no copying
                if chunk := os.pread(fd, length, offset):
                    offset, tail = offset + len(chunk), chunk[-_EDGE:]
                    yield chunk
                elif self.streams:
                    yield b""
                    self._await_growth(fd, offset, head, tail, reading.stop)
                else:
                    return

    def _await_growth(self, fd: int, offset: int, head: bytes, tail: bytes, stop: threading.Event) -> None:
        while not stop.wait(POLL_SECONDS):
            try:
                now = os.stat(self._path)
            except FileNotFoundError:  # between a rotation's two steps
                continue
            kept = os.pread(fd, len(head), 0) == head and os.pread(fd, len(tail), offset - len(tail)) == tail
            if not (kept and os.path.samestat(now, os.fstat(fd))):
                raise RestartedError
            if now.st_size > offset:
                return


class PipeSource(Source):
    """Can be read once. With `keep`, its bytes are kept, so that the listings beside it can be reloaded."""

    def __init__(self, name: str, open_pipe: Callable[[], int]) -> None:
        self.name, self._open = name, open_pipe
        self.keep = False
        self._kept: list[bytes] = []
        self._live: Iterator[bytes] | None = None
        self._turn = threading.Lock()

    def chunks(self, reading: Reading) -> Iterator[bytes]:
        given = 0
        while not reading.stop.is_set():
            if given < len(self._kept):
                given += 1
                yield self._kept[given - 1]
                continue
            with self._turn:  # an abandoned pass may still be waiting on the pipe
                if given < len(self._kept):
                    continue
                self._live = self._live or _drain(self._open())
                if (chunk := next(self._live, None)) is None:
                    return
                if self.keep:
                    self._kept.append(chunk)
                    continue
            yield chunk


class CommandSource(Source):
    rereads = True

    def __init__(self, command: str) -> None:
        self.name = command

    def chunks(self, reading: Reading) -> Iterator[bytes]:
        import tempfile

        with tempfile.TemporaryFile() as complaints:
            process = subprocess.Popen(
                self.name,  # the user's own command line, and nothing else
                shell=True,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=complaints,
                start_new_session=True,
            )

            def kill() -> None:
                if process.poll() is None:
                    with contextlib.suppress(OSError):
                        os.killpg(process.pid, signal.SIGKILL)

            reading.on_stop.append(kill)
            with process:
                assert process.stdout
                printed = False
                try:
                    for chunk in _drain(process.stdout.fileno()):
                        printed = True
                        yield chunk
                    status = process.wait()
                finally:
                    kill()
            complaints.seek(0)
            said = complaints.read(1 << 16).decode(errors="replace").strip().splitlines()
        # For grep and its kin, a silent 1 means "no match".
        if status not in (0, 1) or (status and said and not printed):
            raise XreftuiError(f"the command failed with status {status}" + (f": {said[0]}" if said else ""))
        for line in said[:20]:
            reading.warn(f"the command said: {line}")


class TextSource(Source):
    def __init__(self, name: str, text: str) -> None:
        self.name, self._data = name, text.encode("utf-8", "replace")

    def chunks(self, reading: Reading) -> Iterator[bytes]:
        yield self._data


def _drain(fd: int) -> Iterator[bytes]:
    widen_pipe(fd)
    given, rest = 0, b""
    while True:
        select.select([fd], [], [])  # the pipe may have been left non-blocking
        parts, wanted = [rest, os.read(fd, 1 << 20)], min(max(given, FIRST_CHUNK), LARGEST_CHUNK)
        size, deadline = len(parts[-1]), time.monotonic() + GATHER_SECONDS
        while parts[-1] and size < wanted and select.select([fd], [], [], max(deadline - time.monotonic(), 0))[0]:
            parts.append(os.read(fd, 1 << 20))
            size += len(parts[-1])
        last = parts[-1]
        cut = last.rfind(b"\n") + 1 if size >= wanted else 0  # whole lines need no more copying
        rest = last[cut:] if cut else b""
        if chunk := b"".join([*parts[:-1], memoryview(last)[: cut or None]]):
            given += len(chunk)
            yield chunk
        if not last:
            return


def open_sources(arguments: list[str], follow: bool = False, keep: bool = False) -> list[Source]:
    """The sources that command-line arguments name. Raises XreftuiError for one that cannot be read.

    `keep` says that they will be read again even if none of them can change.
    """
    sources: list[Source] = []
    for argument in dict.fromkeys(arguments):
        try:
            sources += _sources_at(argument, follow)
        except OSError as error:
            raise XreftuiError(f"{argument}: {reason(error)}") from error
    names = [source.name for source in sources]
    if len(set(names)) < len(names):
        for source in sources:
            if source.file and names.count(source.name) > 1:
                source.name = os.path.relpath(source.file)
    if keep or any(source.rereads for source in sources):
        for source in sources:
            if isinstance(source, PipeSource):
                source.keep = True
    return sources


def _sources_at(argument: str, follow: bool) -> list[Source]:
    if argument == "-":
        fd = os.dup(0)  # the screen will take descriptor 0 for the keyboard
        return [PipeSource("stdin", lambda: fd)]
    path, mode = Path(argument), os.stat(argument).st_mode
    if stat.S_ISDIR(mode):
        return [FileSource(file, follow, optional=True) for file in sorted(path.iterdir()) if file.is_file()]
    if stat.S_ISREG(mode) and not argument.startswith(("/dev/", "/proc/")):
        path.open("rb").close()
        return [FileSource(path, follow)]
    fd = os.open(argument, os.O_RDONLY | os.O_NONBLOCK)  # a named pipe need not have a writer yet
    return [PipeSource(argument, lambda: fd)]
