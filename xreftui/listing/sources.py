"""Where a listing's bytes come from: a file, a pipe, a command or a paste.

A source yields chunks, and an empty chunk when it has caught up but may go on.
"""

import contextlib
import itertools
import os
import signal
import stat
import subprocess
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from xreftui.listing.stream import Stream
from xreftui.model.errors import XreftuiError, reason

POLL_SECONDS = 0.2
_EDGE = 256  # bytes compared to tell a rewritten file from one that grew


class RestartedError(Exception):
    """A followed file was truncated or replaced."""


@dataclass
class Reading:
    """One pass over a source."""

    stop: threading.Event = field(default_factory=threading.Event)
    warn: Callable[[str], None] = lambda message: None
    on_stop: list[Callable[[], None]] = field(default_factory=list)  # to be called by whoever sets `stop`
    unfinished: bool = False  # a followed file ends in mid-line
    stream: Stream | None = None  # what the source is reading, if another process may take that over


class Source:
    name: str
    file: Path | None = None
    streams = True  # it may take any time to end
    rereads = False  # a second pass gives what it holds by then
    optional = False  # found in a folder, so passed over if it is no listing

    def chunks(self, reading: Reading) -> Iterator[bytes]:
        raise NotImplementedError


class FileSource(Source):
    rereads = True

    def __init__(self, path: Path, follow: bool = False, optional: bool = False) -> None:
        self.name, self.file, self.streams, self.optional = path.name, path.absolute(), follow, optional
        self._path = self.file

    def chunks(self, reading: Reading) -> Iterator[bytes]:
        with open(self._path, "rb", buffering=0) as file:
            fd, tail = file.fileno(), b""
            stream, head = Stream(fd, os.fstat(fd).st_size), os.pread(fd, _EDGE, 0)
            if not self.streams:
                reading.stream = stream
                yield from stream.chunks()
            while self.streams and not reading.stop.is_set():
                for chunk in stream.chunks():
                    tail = chunk[-_EDGE:]
                    yield chunk
                reading.unfinished = bool(tail) and not tail.endswith((b"\n", b"\r"))
                yield b""
                self._await_growth(fd, stream.given, head, tail, reading.stop)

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

    def __init__(self, name: str, fd: int) -> None:
        self.name, self._stream = name, Stream(fd)
        self.keep = False
        self._kept: list[bytes] = []
        self._turn = threading.Lock()

    def chunks(self, reading: Reading) -> Iterator[bytes]:
        if not self.keep:
            reading.stream = None if os.isatty(self._stream.fd) else self._stream
            yield from self._stream.chunks()
            return
        for given in itertools.count():
            if given == len(self._kept):
                with self._turn:  # an abandoned pass may still be waiting on the pipe
                    if given == len(self._kept):
                        self._kept += itertools.islice(self._stream.chunks(), 1)
            if given == len(self._kept):
                return
            yield self._kept[given]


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
                if process.returncode is None:  # until it is reaped, its group's number cannot be another's
                    with contextlib.suppress(OSError):
                        os.killpg(process.pid, signal.SIGKILL)

            reading.on_stop.append(kill)
            with process:
                assert process.stdout
                stream = reading.stream = Stream(process.stdout.fileno())
                try:
                    yield from stream.chunks()
                    status = process.wait()
                finally:
                    kill()
            complaints.seek(0)
            said = complaints.read(1 << 16).decode(errors="replace").strip().splitlines()
        # For grep and its kin, a silent 1 means "no match".
        if status not in (0, 1) or (status and said and not stream.given):
            raise XreftuiError(f"the command failed with status {status}" + (f": {said[0]}" if said else ""))
        for line in said[:20]:
            reading.warn(f"the command said: {line}")


class TextSource(Source):
    def __init__(self, name: str, text: str) -> None:
        self.name, self._data = name, text.encode("utf-8", "replace")

    def chunks(self, reading: Reading) -> Iterator[bytes]:
        yield self._data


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


def is_named_file(name: str) -> bool:
    """Whether `name` is a regular file that can be opened again later.

    `/dev/stdin` and `/dev/fd/3` may lead to one, but they name descriptors of this process, which are read as streams.
    """
    if not os.path.isfile(name):
        return False
    descriptors = os.path.realpath("/dev/fd")
    while os.path.realpath(folder := os.path.dirname(name)) != descriptors:
        if not os.path.islink(name):
            return True
        name = os.path.join(folder, os.readlink(name))
    return False


def _sources_at(argument: str, follow: bool) -> list[Source]:
    if argument == "-":
        fd = os.dup(0)  # the screen will take descriptor 0 for the keyboard
        return [PipeSource("stdin", fd)]
    path = Path(argument)
    if stat.S_ISDIR(os.stat(argument).st_mode):
        return [FileSource(file, follow, optional=True) for file in sorted(path.iterdir()) if file.is_file()]
    if is_named_file(argument):
        path.open("rb").close()
        return [FileSource(path, follow)]
    fd = os.open(argument, os.O_RDONLY | os.O_NONBLOCK)  # a named pipe need not have a writer yet
    return [PipeSource(argument, fd)]
