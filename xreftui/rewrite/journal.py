"""The record of a rewrite, from which any later run can tell how far it came, and undo it.

It is JSON, a line each: a header, then each file just before it is replaced, then the marks that were set. Its name
ends in `.partial` until the rewrite is whole, and it is locked meanwhile.
"""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError, reason
from xreftui.runtime.folders import user_path

KEPT = 50  # journals of whole rewrites
_PARTIAL, _WHOLE = ".partial", ".whole"


class Record(NamedTuple):
    path: str
    digest: str  # of the file once it is rewritten
    lines: list[tuple[int, bytes, bytes]]  # the number, the old text and the new


def rewrites_folder() -> Path:
    return user_path("state", "rewrites")


class Journal:
    def __init__(self, name: str, root: str, title: str, files: int) -> None:
        self._stem, self.root, self.title, self.files = rewrites_folder() / name, Path(root), title, files
        self.name, self._fd = name, -1

    @classmethod
    def begin(cls, root: Path, title: str, files: int) -> "Journal":
        for old in sorted(rewrites_folder().glob(f"*{_WHOLE}"))[:-KEPT]:
            old.unlink(missing_ok=True)
        return cls(f"{time.time_ns():020}-{os.getpid()}", str(root), title, files)

    @classmethod
    def of(cls, checkout: Checkout, partial: bool = False) -> Iterator["Journal"]:
        """Those whose root holds the checkout's, or lies in its repository; the latest first."""
        with suppress(OSError):
            for name in sorted(os.listdir(rewrites_folder()), reverse=True):
                with suppress(OSError, ValueError, TypeError):
                    if name.endswith(_PARTIAL if partial else (_PARTIAL, _WHOLE)):
                        with open(rewrites_folder() / name, "rb") as file:
                            journal = cls(name.partition(".")[0], **json.loads(file.readline()))
                        is_beside = checkout.in_repository and journal.root.is_relative_to(checkout.top)
                        if is_beside or checkout.root.is_relative_to(journal.root):
                            yield journal

    @contextmanager
    def locked(self, new: bool = False) -> Iterator[None]:
        """Raises XreftuiError if another run is at work on it."""
        try:
            rewrites_folder().mkdir(0o700, parents=True, exist_ok=True)
            path = self._stem.with_suffix(_PARTIAL) if new else self._path
            self._fd = os.open(path, os.O_RDWR | os.O_APPEND | (os.O_CREAT | os.O_EXCL) * new, 0o600)
        except OSError as error:
            raise XreftuiError(f"cannot open the rewrite's journal in {rewrites_folder()}: {reason(error)}") from error
        try:
            try:
                fcntl.flock(self._fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                raise XreftuiError(f"another xreftui is at work on the rewrite {self.title}") from error
            yield
        finally:
            os.close(self._fd)

    def add(self, record: Record) -> None:
        """Raises OSError."""
        if not os.lseek(self._fd, 0, os.SEEK_END):
            self._write({"root": str(self.root), "title": self.title, "files": self.files})
        lines = [(line, old.decode("latin-1"), new.decode("latin-1")) for line, old, new in record.lines]
        self._write([record.path, record.digest, lines])

    def add_marks(self, receipt: object) -> None:
        os.write(self._fd, b"\n")  # a full disk may have cut the last line short
        self._write({"marks": receipt})

    def read(self) -> tuple[list[Record], Any]:
        """The files and the marks. A line that was cut short stands for nothing that was done."""
        records, marks = [], None
        for line in self._path.read_bytes().split(b"\n"):
            with suppress(ValueError):
                match json.loads(line):
                    case [path, digest, lines]:
                        changes = [(at, old.encode("latin-1"), new.encode("latin-1")) for at, old, new in lines]
                        records.append(Record(path, digest, changes))
                    case {"marks": receipt}:
                        marks = receipt
        return records, marks

    def set_whole(self, whole: bool) -> None:
        self._path.rename(self._stem.with_suffix(_WHOLE if whole else _PARTIAL))

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)

    @property
    def _path(self) -> Path:
        return whole if (whole := self._stem.with_suffix(_WHOLE)).exists() else self._stem.with_suffix(_PARTIAL)

    def _write(self, value: object) -> None:
        data = b"%b\n" % json.dumps(value).encode()
        while data:
            data = data[os.write(self._fd, data) :]
