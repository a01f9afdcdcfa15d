"""The record of a rewrite, from which any later run can tell how far it came, and undo it.

It is JSON, a line each: a header, then each file before it is replaced, then the marks that were set. The ending of
its name is its `State`. Only its owner can read it, and it is changed only under `lock.sole_writer`.
"""

import json
import os
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError, reason
from xreftui.runtime.files import current_directory, is_within
from xreftui.runtime.folders import user_path

KEPT = 50  # journals of whole rewrites, and as many of undone ones


class State(StrEnum):
    PARTIAL = ".partial"  # the rewrite or its undoing is under way, or was cut short
    WHOLE = ".whole"
    STUCK = ".stuck"  # an undo had to leave some files, and said so
    ASIDE = ".aside"  # those could not be undone at another try either; it is kept for the user to read
    UNDONE = ".undone"  # only its header is left, to tell other runs that files have changed


UNDOABLE = (State.PARTIAL, State.WHOLE, State.STUCK)

_changed_here: set[str] = set()  # the names of the journals that this process has worked on


class Record(NamedTuple):
    path: str
    digest: str  # of the file once it is rewritten
    lines: list[tuple[int, bytes, bytes]]  # the number, the old text and the new
    new_path: str = ""  # if the file is moved once it is rewritten


class Contents(NamedTuple):
    records: list[Record]
    marks: Any  # the receipt for those that were set
    damaged: list[int]  # the numbers of the journal's lines that cannot be read


def rewrites_folder() -> Path:
    return user_path("state", "rewrites")


class Journal:
    def __init__(self, name: str, root: str, title: str, files: int) -> None:
        self.name, self.root, self.title, self.files = name, Path(root), title, files
        self._fd = -1

    @classmethod
    def begin(cls, root: Path, title: str, files: int) -> "Journal":
        """Its file is made by `writing`."""
        return cls(f"{time.time_ns():020}-{os.getpid()}", str(root), title, files)

    @classmethod
    def of(cls, checkout: Checkout, states: Collection[State] = UNDOABLE) -> Iterator["Journal"]:
        """Those that belong to the checkout, the latest first."""
        return (journal for journal in cls._all(states) if journal._belongs_to(checkout))

    @classmethod
    def changed_elsewhere(cls, checkout: Checkout, since_ns: int) -> "Journal | None":
        """One by which another process has rewritten or restored files in or around the checkout, since that time."""
        for journal in cls._all(list(State)):
            if journal.name in _changed_here:
                continue
            with suppress(OSError):
                is_recent = since_ns < journal.path.stat().st_mtime_ns <= time.time_ns()
                if is_recent and (is_within(journal.root, checkout.top) or is_within(checkout.root, journal.root)):
                    return journal
        return None

    @classmethod
    def _all(cls, states: Collection[State]) -> Iterator["Journal"]:
        for path in _journal_files(states):
            with suppress(OSError, ValueError, TypeError):  # with no header, it belongs to no checkout
                with open(path, "rb") as file:
                    header = json.loads(file.readline())
                yield cls(path.stem, **header)

    def _belongs_to(self, checkout: Checkout) -> bool:
        if is_within(checkout.root, self.root):
            return True
        if not is_within(self.root, checkout.top):
            return False
        # Outside a repository, a folder below the root may be another project, unless the user stands in it.
        here = current_directory()
        return checkout.in_repository or (here is not None and is_within(here, self.root))

    @property
    def state(self) -> State | None:
        """None if its file is gone, or not yet made."""
        return next((state for state in State if self._path_in(state).exists()), None)

    @property
    def path(self) -> Path:
        return self._path_in(self.state or State.PARTIAL)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Make its file, and hold that open for `add` and `add_marks`. Raises XreftuiError."""
        try:
            rewrites_folder().mkdir(0o700, parents=True, exist_ok=True)
            self._fd = os.open(self._path_in(State.PARTIAL), os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_EXCL, 0o600)
        except OSError as error:
            raise _unwritable(error) from error
        try:
            yield
        finally:
            os.close(self._fd)
            self._touch()

    def add(self, record: Record) -> None:
        """Raises XreftuiError."""
        if not os.lseek(self._fd, 0, os.SEEK_END):
            self._write({"root": str(self.root), "title": self.title, "files": self.files})
        lines = [(line, old.decode("latin-1"), new.decode("latin-1")) for line, old, new in record.lines]
        self._write([record.path, record.digest, lines, *filter(None, [record.new_path])])

    def add_marks(self, receipt: object) -> None:
        """Raises XreftuiError."""
        self._write({"marks": receipt})

    def read(self) -> Contents:
        records, marks, damaged = list[Record](), None, list[int]()
        lines = self.path.read_bytes().split(b"\n")
        for number, line in enumerate(lines[1:], 2):
            if not line:
                continue
            try:
                entry = json.loads(line)
                if isinstance(entry, dict):
                    marks = entry["marks"]
                else:
                    records.append(_record_of(entry))
            except (ValueError, TypeError, KeyError, AttributeError):
                # A kill or a full disk may cut the last line short. Its file was then never replaced.
                was_being_written = number == len(lines) and self.state is State.PARTIAL
                if not was_being_written and not line.startswith(b'{"marks"'):
                    damaged.append(number)
        return Contents(records, marks, damaged)

    def set_state(self, state: State) -> None:
        self.path.rename(self._path_in(state))
        if state is State.UNDONE:
            with open(self.path, "r+b") as file:
                file.truncate(len(file.readline()))
        self._touch()
        if state in (State.WHOLE, State.UNDONE):
            for old in _journal_files([state])[KEPT:]:
                old.unlink(missing_ok=True)

    def set_whole(self, whole: bool) -> None:
        self.set_state(State.WHOLE if whole else State.PARTIAL)

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)

    def _path_in(self, state: State) -> Path:
        return rewrites_folder() / f"{self.name}{state}"

    def _touch(self) -> None:
        """For `changed_elsewhere`. A file system's own clock is coarse, and may be another machine's."""
        _changed_here.add(self.name)
        now = time.time_ns()
        with suppress(OSError):
            os.utime(self.path, ns=(now, now))

    def _write(self, value: object) -> None:
        data = b"%b\n" % json.dumps(value).encode()
        try:
            while data:
                data = data[os.write(self._fd, data) :]
        except OSError as error:
            raise _unwritable(error) from error


def _journal_files(states: Collection[State]) -> list[Path]:
    """The latest first."""
    try:
        return sorted((path for path in rewrites_folder().iterdir() if path.suffix in states), reverse=True)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []


def _record_of(entry: Any) -> Record:
    fields: list[Any] = entry if len(entry) == 4 else [*entry, ""]
    path, digest, lines, new_path = fields
    changes = [(int(line), old.encode("latin-1"), new.encode("latin-1")) for line, old, new in lines]
    if any(line < 1 for line, _, _ in changes):
        raise ValueError("lines count from 1")
    return Record(os.fspath(path), digest, changes, os.fspath(new_path))


def _unwritable(error: OSError) -> XreftuiError:
    return XreftuiError(f"cannot write the rewrite's journal in {rewrites_folder()}: {reason(error)}")
