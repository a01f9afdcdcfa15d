"""A marks file: a header, the review's searches, and its entries, one JSON object a line.

Writers append under a lock on the file, so a kill can only cut the last line short. No line that cannot be read is
ever dropped: one that was cut short is set aside where it stands, and any other keeps the file from being written.
"""

import fcntl
import json
import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

from xreftui.model.errors import XreftuiError, reason
from xreftui.model.marks_header import HEADER_KEY, saved_text
from xreftui.review.entry import Entry, Place, sorting_key
from xreftui.runtime.files import Stamp, replacing, stamp
from xreftui.runtime.pace import building, paced

VERSION = 2
HEADER = json.dumps({HEADER_KEY: VERSION})
LOCK_SECONDS = 20.0
LINES_AT_ONCE = 256
_CONFLICT_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
_ID = attrgetter("id")
_SET_ASIDE = "  # cut short"


class MarksFile:
    def __init__(self, path: Path, searches: Iterable[dict[str, Any]] = ()) -> None:
        """`searches` are recorded with the first write."""
        self.path = path
        self.places: dict[Place, dict[str, Entry]] = {}  # the entries that nothing replaces, by their ids
        self.changes: list[Place] = []  # a place is added whenever its entries change
        self.searches: dict[str, dict[str, Any]] = {}  # by their lines
        self.fault: str | None = None  # why the file must not be written
        self._to_record = [json.dumps({"search": search}, ensure_ascii=False) for search in searches]
        self._included: dict[str, Entry] = {}  # of other files, which are never written
        self._included_problems: list[str] = []
        self._made: set[str] = set()  # the ids of the entries that this run wrote
        self._cut: list[str] = []  # the lines that were cut short
        self._opening = HEADER + "\n"  # what must precede the next line
        self._wide = False  # it was saved as UTF-16 or UTF-32
        self._stamp: Stamp | None = None

    @property
    def entries(self) -> Iterator[Entry]:
        return (entry for entries in list(self.places.values()) for entry in entries.values())

    @property
    def problems(self) -> list[str]:
        cut = [f"{self.path} has a line that is cut short; mend it or delete it: {line[:100]}" for line in self._cut]
        return [self.fault or ""] * bool(self.fault) + cut + self._included_problems

    @property
    def folders(self) -> list[str]:
        """Where its searches were run, from the top of the checkout."""
        folders = {name for search in self.searches.values() if isinstance(name := search.get("folder"), str)}
        return sorted(name for name in folders if not name.startswith("/") and ".." not in name.split("/"))

    def include(self, entries: Iterable[Entry], problems: list[str]) -> None:
        """Show another file's `entries` as this one's, until lines here replace them."""
        self._included_problems += problems
        self._included.update((entry.id, entry) for entry in entries)
        self.refresh(anew=True)

    def refresh(self, anew: bool = False) -> None:
        """Catch up with the file. Costs one `stat` if it has not changed."""
        try:
            if not stat.S_ISREG(self.path.stat().st_mode):
                self.fault, self._stamp = f"cannot keep marks in {self.path}: it is not a regular file", None
            elif (now := stamp(self.path)) != self._stamp or anew:
                self._read(self.path.read_bytes())
                self._stamp = now
        except FileNotFoundError:
            if anew or self._stamp or self.fault:
                self._read(b"")
            self._stamp = None
        except OSError as error:
            self.fault, self._stamp = f"cannot read marks from {self.path}: {reason(error)}", None

    def check(self) -> None:
        if self.fault:
            raise XreftuiError(self.fault)

    @contextmanager
    def locked(self) -> Iterator[int]:
        """The file, open for `append`, with every other writer shut out and all that they wrote read.

        If the body fails, what it appended is taken off again, so several files can change as one.
        """
        self.refresh()
        self.check()
        give_up = time.monotonic() + LOCK_SECONDS
        with self._saving():
            if not self.path.exists():
                self.path.parent.mkdir(parents=True, exist_ok=True)
            while (fd := self._try_lock()) is None:
                if time.monotonic() > give_up:
                    raise XreftuiError(f"cannot save marks in {self.path}: another program keeps it locked")
                time.sleep(0.002)
        size = os.fstat(fd).st_size
        try:
            yield fd
        except BaseException:
            os.ftruncate(fd, size)
            self.refresh(anew=True)
            raise
        finally:
            os.close(fd)

    def append(self, fd: int, entries: list[Entry]) -> None:
        """Write through to the disk. `fd` is from `locked`."""
        self._write(fd, [entry.line for entry in entries])
        self._take_in(entries)

    def begin(self, lines: list[str]) -> bool:
        """Write `lines`, which are sorted, without holding them. False if the file has entries, and is left alone."""
        with self.locked() as fd:
            if is_empty := not self.places:
                self._write(fd, lines)
                self._stamp = None  # so they are read if they are ever wanted
        return is_empty

    def _write(self, fd: int, lines: list[str]) -> None:
        searches = sorted(line for line in set(self._to_record) if line not in self.searches)
        with self._saving(), open(fd, "w", encoding="utf-8", errors="backslashreplace", closefd=False) as out:
            out.write(self._opening)
            out.writelines(f"{line}\n" for line in searches)
            for at in paced(range(0, len(lines), LINES_AT_ONCE)):
                out.write("\n".join(lines[at : at + LINES_AT_ONCE]) + "\n")
            out.flush()
            os.fsync(fd)
        self._opening, self._stamp = "", stamp(fd)
        self.searches.update((line, json.loads(line)["search"]) for line in searches)

    def _take_in(self, entries: list[Entry]) -> None:
        self._made.update(map(_ID, entries))
        replaced = {id for entry in entries for id in entry.replaces}
        changed: dict[Place, None] = {}
        for place, held in paced(list(self.places.items())) if replaced else ():
            for id in replaced.intersection(held) if len(held) < len(replaced) else held.keys() & replaced:
                del held[id]
                changed[place] = None
        for place, same in paced(groupby(entries, attrgetter("identity.place"))):
            self.places.setdefault(place, {}).update({entry.id: entry for entry in same})
            changed[place] = None
        self.changes += changed

    @building()
    def tidy(self) -> None:
        """Sort a file that this run wrote to, and drop what is replaced. It is sound either way, so this may fail."""
        with suppress(OSError, XreftuiError):
            if self._made and self.path.stat().st_nlink == 1:  # a rename would part it from its other names
                with self.locked():
                    self._rewrite()

    def _rewrite(self) -> None:
        def write(lines: list[str]) -> None:
            out.write("\n".join([*lines, ""]).encode("utf-8", "backslashreplace"))

        with replacing(self.path, durable=True) as out:
            write([HEADER, *sorted(self.searches)])
            for _, places in groupby(sorted(self.places, key=_path_of), _path_of):
                # An entry that takes back only what this run made has nothing to say to any other copy of the file.
                kept = [
                    (sorting_key(identity), line)
                    for place in places
                    for identity, verdict, replaces, id, line in self.places[place].values()
                    if (verdict.mark or verdict.note or not self._made.issuperset(replaces))
                    and id not in self._included
                ]
                write([line for _, line in sorted(kept)])
            write([line + _SET_ASIDE for line in self._cut])

    @contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise XreftuiError(f"cannot save marks in {self.path}: {reason(error)}") from error

    def _try_lock(self) -> int | None:
        fd = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
        try:
            with suppress(BlockingIOError, FileNotFoundError):
                fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if os.path.samestat(status := os.fstat(fd), self.path.stat()):  # tidying replaces the file
                    if not status.st_mode & 0o222:  # the system would let root write it all the same
                        raise XreftuiError(f"cannot save marks in {self.path}: the file is read-only")
                    self.refresh()
                    self.check()
                    if not self._wide:
                        return os.dup(fd)
                    self._rewrite()
            return None
        finally:
            os.close(fd)

    def _read(self, data: bytes) -> None:
        from xreftui.review.migration import current_lines  # a listing with no marks opens without msgspec
        from xreftui.review.records import parse_record

        known = {entry.line: entry for entry in self.entries if entry.id not in self._included}
        self.fault, self.searches, self._cut, self._wide = None, {}, [], b"\0" in data[:4]
        lines = saved_text(data).replace("\r\n", "\n").replace("\r", "\n").split("\n")
        version, entries = 0, list(self._included.values())
        self._opening = "\n" * bool(lines[-1])
        lines = current_lines([line.strip().lstrip("\ufeff") for line in paced(lines)])
        for number, line in enumerate(paced(lines), 1):
            if not line:
                continue
            record = known.get(line) or parse_record(line)
            if isinstance(record, int):
                if (version := record) > VERSION:
                    self.fault = f"{self.path} holds marks of version {version}: it needs a newer xreftui"
                    break
            elif line.startswith(_CONFLICT_MARKERS):
                self.fault = self.fault or f"{self.path} has a merge conflict at line {number}"
            elif not version:
                if number == len(lines) and HEADER.startswith(line):
                    self._opening, version = HEADER[len(line) :] + "\n", VERSION
                else:
                    self.fault = self.fault or f"{self.path} is not a marks file: it lacks the header line"
                break
            elif isinstance(record, dict):
                self.searches[line] = record
            elif record:
                entries.append(record)
            elif line.endswith(_SET_ASIDE) or (number == len(lines) and line[0] == "{" and line[-1] != "}"):
                self._cut.append(line.removesuffix(_SET_ASIDE).rstrip())
                self._opening = self._opening if line.endswith(_SET_ASIDE) else _SET_ASIDE + "\n"
            else:
                self.fault = self.fault or f"{self.path} is damaged: line {number} is not a mark"
        self._opening += f"{HEADER}\n" * (version != VERSION)
        self._hold(entries)

    def _hold(self, entries: list[Entry]) -> None:
        replaced = {id for entry in entries for id in entry.replaces}
        earlier, self.places = self.places, {}
        standing = (entry for entry in paced(entries) if entry.id not in replaced)
        for place, of_place in groupby(standing, attrgetter("identity.place")):
            self.places.setdefault(place, {}).update({entry.id: entry for entry in of_place})
        every = earlier | self.places
        self.changes += [place for place in every if earlier.get(place, {}).keys() != self.places.get(place, {}).keys()]


def _path_of(place: Place) -> str:
    return place.path or ""
