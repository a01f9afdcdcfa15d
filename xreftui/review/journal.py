"""A marks file: a header, then one entry a line, where a later line replaces an earlier one of the same identity.

Writers append under a lock on the file, so a kill can only tear the last line. A file with any other fault is never
written to.
"""

import fcntl
import os
import re
import stat
import tempfile
import time
import zlib
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path

from xreftui.model.errors import XreftuiError, reason
from xreftui.review.entry import LINE_START, Entry, Key, Place
from xreftui.review.pacing import BulkPace

VERSION = 1
HEADER = b'{"xreftui-marks": %d}\n' % VERSION
LOCK_SECONDS = 20.0
_ANY_HEADER = re.compile(rb'\{\s*"xreftui-marks"\s*:\s*([1-9]\d{0,8})\b')
_CONFLICT_MARKERS = (b"<<<<<<<", b"|||||||", b"=======", b">>>>>>>")
_WRITE_BYTES = 1 << 18


class Journal:
    """The entries of the file at `path`; with no path, entries held in memory."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.places: dict[Place, dict[Key, Entry]] = {}
        self.revisions: Counter[Place] = Counter()  # rises with every change to a place's entries
        self.readings = 0  # rises whenever someone else's changes are read
        self.fault: str | None = None  # why the file must not be written
        self._written = False
        self._stamp: tuple[int, ...] | None = None
        # Of the part of the file that has been read:
        self._size = self._digest = self._lines = 0
        self._headed = self._unended = False

    def __contains__(self, entry: Entry) -> bool:
        return self.places.get(entry.place, {}).get(entry.key) == entry

    def refresh(self) -> None:
        """Catch up with the file. Costs one `stat` if it has not changed."""
        if self.path is None:
            return
        try:
            status = self.path.stat()
            if not stat.S_ISREG(status.st_mode):
                self.fault = f"cannot keep marks in {self.path}: it is not a regular file"
            elif _stamp(status) != self._stamp:
                self._read(self.path.read_bytes())
                self._stamp = _stamp(status)
        except FileNotFoundError:
            if self._stamp is not None or self.fault:
                self._read(b"")
            self._stamp = None
        except OSError as error:
            self.fault = f"cannot read marks from {self.path}: {reason(error)}"
            self._stamp = None

    def check(self) -> None:
        if self.fault:
            raise XreftuiError(self.fault)

    @contextmanager
    def appending(self, entries: Sequence[Entry]) -> Iterator[None]:
        """Put `entries` on disk, and take them off again if the body fails, so several files can change as one."""
        if self.path is None:
            yield
            self._apply(entries)
            return
        try:
            with self._locked(self.path) as fd:
                try:
                    os.ftruncate(fd, self._size)  # drops a torn line
                    opening = HEADER if not self._headed else b""
                    size, digest = _write(fd, b"\n" * self._unended + opening, entries, self._digest)
                    yield
                except BaseException:
                    os.ftruncate(fd, self._size)
                    raise
                self._lines += len(entries) + (not self._headed)
                self._size += size
                self._digest, self._headed, self._unended, self._written = digest, True, False, True
                self._stamp = _stamp(os.fstat(fd))
        except OSError as error:
            raise XreftuiError(f"cannot save marks in {self.path}: {reason(error)}") from error
        self._apply(entries)

    def compact(self) -> None:
        """Rewrite a file that we wrote to, sorted, one line a mark. It is sound either way, so this may fail."""
        if self.path is None or not self._written:
            return
        with suppress(OSError, XreftuiError), self._locked(self.path) as old:
            status = os.fstat(old)
            if status.st_nlink > 1:  # a rename would part it from its other names
                return
            target = self.path.resolve()
            fd, temporary = tempfile.mkstemp(prefix=f".{target.name[:40]}.", dir=target.parent)
            try:
                if (mine := os.fstat(fd)).st_uid != status.st_uid or mine.st_gid != status.st_gid:
                    os.fchown(fd, status.st_uid, status.st_gid)
                os.fchmod(fd, stat.S_IMODE(status.st_mode))
                _write(fd, HEADER, self._sorted(), 0)
                os.replace(temporary, target)
                self._written = False
            finally:
                os.close(fd)
                Path(temporary).unlink(missing_ok=True)

    def _sorted(self) -> Iterator[Entry]:
        for place in sorted(self.places, key=lambda place: (place.path or "", place.listed or "")):
            entries = self.places[place].values()
            yield from sorted(entries, key=lambda e: (e.function or "", e.text, e.order, e.alike, e.before, e.after))

    @contextmanager
    def _locked(self, path: Path) -> Iterator[int]:
        """The file, open for appending, with every other writer shut out and all that they wrote read."""
        self.refresh()
        self.check()
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
        give_up = time.monotonic() + LOCK_SECONDS
        while time.monotonic() < give_up:
            fd = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
            try:
                if _lock(fd, path):
                    if not os.fstat(fd).st_mode & 0o222:  # the system would let root write it all the same
                        raise XreftuiError(f"cannot save marks in {path}: the file is read-only")
                    self.refresh()
                    self.check()
                    yield fd
                    return
            finally:
                os.close(fd)
            time.sleep(0.002)
        raise XreftuiError(f"cannot save marks in {path}: another program keeps it locked")

    def _forget(self) -> None:
        self.revisions.update(self.places.keys())
        self.places = {}
        self.fault = None
        self._size = self._digest = self._lines = 0
        self._headed = self._unended = False

    def _read(self, data: bytes) -> None:
        self.readings += 1
        if self.fault or self._unended or zlib.crc32(memoryview(data)[: self._size]) != self._digest:
            self._forget()
        self._apply(self._parse(data))
        self._digest = zlib.crc32(memoryview(data)[: self._size])

    def _parse(self, data: bytes) -> Iterator[Entry]:
        """The entries past the part already read."""
        stream = BytesIO(data)
        stream.seek(self._size)
        for raw in stream:
            line, ended = raw.removeprefix(BOM_UTF8).strip(), raw.endswith(b"\n")
            if self._headed and (entry := Entry.parse(line)):
                yield entry
            elif not ended and self._is_torn(raw):
                return
            elif header := _ANY_HEADER.match(line):
                if int(header[1]) > VERSION:
                    self.fault = f"{self.path} holds marks of version {int(header[1])}: it needs a newer xreftui"
                    return
                self._headed = True
            elif line.startswith(_CONFLICT_MARKERS):
                self.fault = self.fault or f"{self.path} has a merge conflict at line {self._lines + 1}"
            elif line and not self._headed:
                self.fault = self.fault or f"{self.path} is not a marks file: it lacks the header line"
                return
            elif line:
                self.fault = self.fault or f"{self.path} is damaged: line {self._lines + 1} is not a mark"
            self._size += len(raw)
            self._lines += 1
            self._unended = not ended

    def _is_torn(self, tail: bytes) -> bool:
        """Whether `tail` is the start of what a writer would have put there."""
        if not self._headed:
            return HEADER[:-2].startswith(tail)
        return LINE_START.startswith(tail[: len(LINE_START)])

    def _apply(self, entries: Iterable[Entry]) -> None:
        pace = BulkPace()
        for entry in entries:
            pace.breathe()
            self.revisions[entry.place] += 1
            held = self.places.setdefault(entry.place, {})
            if not entry.blank:
                held[entry.key] = entry
                continue
            held.pop(entry.key, None)
            if not held:
                del self.places[entry.place]


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _lock(fd: int, path: Path) -> bool:
    """Whether `fd` is now locked and is still the file at `path`, which compacting replaces."""
    try:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return os.path.samestat(os.fstat(fd), path.stat())
    except (BlockingIOError, FileNotFoundError):
        return False


def _write(fd: int, opening: bytes, entries: Iterable[Entry], digest: int) -> tuple[int, int]:
    """Write through to the disk. Returns the number of bytes, and `digest` carried on over them."""
    pace, pending, size = BulkPace(), bytearray(opening), 0

    def drain() -> None:
        nonlocal size, digest
        size, digest = size + len(pending), zlib.crc32(pending, digest)
        while pending:
            del pending[: os.write(fd, pending)]

    for entry in entries:
        pace.breathe()
        pending += entry.line()
        if len(pending) > _WRITE_BYTES:
            drain()
    drain()
    os.fsync(fd)
    return size, digest
