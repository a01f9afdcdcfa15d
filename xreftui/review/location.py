"""Which file holds which marks. Without `--marks` it is one that the same work finds again from any folder."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from xreftui.checkout.paths.root import Checkout, prefix_of
from xreftui.model.errors import XreftuiError
from xreftui.model.marks_header import ENDING
from xreftui.model.reference import Signature
from xreftui.review import git
from xreftui.review.entry import Entry, Place, digest
from xreftui.review.marks_file import MarksFile
from xreftui.runtime.files import current_directory
from xreftui.runtime.folders import user_path
from xreftui.store.listing import Listing

LONGEST_NAME = 50  # characters; even at four bytes each, the file's name stays under the usual 255


class _MarksInUse(MarksFile):
    """Older marks may have paths that start at the folder of this run, which is recorded only with its first mark."""

    def __init__(self, path: Path, searches: Sequence[dict[str, Any]]) -> None:
        super().__init__(path, searches)
        self._own_folders = {search["folder"] for search in searches if "folder" in search}

    @property
    def folders(self) -> list[str]:
        return super().folders or sorted(self._own_folders)


class MarksFiles:
    """The marks files of one run. Each is read once, however many sessions show it."""

    def __init__(
        self,
        named: Path | None,
        top: Path,
        searches: Sequence[tuple[Path | None, dict[str, Any]]] = (),
        server: str | None = None,
    ) -> None:
        """`top` is the checkout's, or the working directory where there is none. A `server`'s URL stands in for it.

        Each of `searches` is recorded with the first mark that goes to the file of its listing.
        """
        self._named, self._top, self._searches, self._server = named, top, searches, server
        self._open: dict[str, MarksFile] = {}
        self._included: set[object] = set()

    def path_for(self, listing: Path | None) -> Path:
        """The named file; else one per listing file, and one per checkout for everything else."""
        return self._named or (_named(listing.name, [os.path.realpath(listing)]) if listing else self._shared)

    def open(self, path: Path) -> MarksFile:
        if (real := os.path.realpath(path)) not in self._open:
            own = [search for listing, search in self._searches if self.path_for(listing) == path]
            self._open[real] = _MarksInUse(path, own)
        return self._open[real]

    def is_shared(self, marks: MarksFile) -> bool:
        """Whether it is the one that all the checkout's searches use."""
        return marks.path == self._shared

    def sign(self) -> Signature:
        """No two edits are signed alike, which is how an undo knows its own."""
        return Signature(self._user, datetime.now().astimezone().isoformat(timespec="microseconds"))

    def tidy(self) -> None:
        for marks in self._open.values():
            marks.tidy()

    def include_version1(self, marks: MarksFile, listing: Listing, checkout: Checkout | None) -> None:
        """Show the marks that were kept for a subfolder as part of the checkout's. They are read where they lie.

        Version 1 kept a file for each folder and set of symbols. Outside a repository, a subfolder also has a file of
        its own from before the folder around it was the root. A search that has such marks is recorded at once, so that
        they are part of the review, from any folder.
        """
        if listing.file or (self._named and not self.is_shared(marks)):
            return
        here = checkout.root / checkout.here if checkout else current_directory() or self._top
        words = sorted({*listing.symbols, *listing.shared_words})
        if (marks, here, *words) in self._included:
            return
        self._included.add((marks, here, *words))
        marks.refresh()
        above = (up for up in here.parents if up.is_relative_to(self._top))
        for folder in dict.fromkeys([here, *above, *(self._top / folder for folder in marks.folders)]):
            files = list(_version1_files(folder, [sorted(set(listing.symbols)), *([word] for word in words)]))
            if folder != self._top and self.is_shared(marks) and (own_file := _shared_file(folder)).exists():
                files.append((own_file, []))
            for path, symbols in files:
                is_for_listing = not symbols or not set(symbols).isdisjoint(words)
                if (marks, path) not in self._included and (is_for_listing or self.is_shared(marks)):
                    self._included.add((marks, path))
                    marks.include(*_entries_from_top(path, Checkout(folder), self._top, symbols))
                if is_for_listing and self.is_shared(marks):
                    with suppress(XreftuiError), marks.locked() as fd:
                        marks.append(fd, [])

    @cached_property
    def _shared(self) -> Path:
        if self._server:
            return _named(self._server.partition("://")[2], [self._server, ""])
        return _shared_file(self._top)

    @cached_property
    def _user(self) -> str:
        return git.user_name(self._top)


def marks_folder() -> Path:
    return user_path("state", "marks")


def _readable(label: str) -> str:
    return re.sub(r"[^\w.-]+", "_", label).strip("._-")[:LONGEST_NAME]


def _named(label: str, identity: Sequence[str]) -> Path:
    digest = hashlib.sha256("\0".join(identity).encode("utf-8", "backslashreplace")).hexdigest()[:12]
    return user_path("state", f"marks/{_readable(label) or 'listing'}-{digest}{ENDING}")


def _shared_file(top: Path) -> Path:
    return _named(top.name, [str(top), ""])


def _version1_files(folder: Path, guesses: list[list[str]]) -> Iterator[tuple[Path, list[str]]]:
    """A file's name spells its symbols unless they are many, and its digest tells whether a guess is right."""
    with suppress(OSError):
        start = _readable(f"{folder.name}-x")[:-1]
        spelt = [name[len(start) :].split("-")[:-1] for name in os.listdir(marks_folder()) if name.startswith(start)]
        for symbols in filter(None, guesses + spelt):
            if (path := _named("-".join([folder.name, *symbols]), [str(folder), *symbols])).exists():
                yield path, symbols


def _entries_from_top(path: Path, folder: Checkout, top: Path, symbols: list[str]) -> tuple[list[Entry], list[str]]:
    """The entries and problems of a file whose paths start at `folder`. Version 1 has its `symbols` in its name."""
    older, entries = MarksFile(path), []
    older.refresh()
    prefix = folder.prefix or prefix_of(folder.root, top)
    words = [symbol.rpartition("::")[2] for symbol in symbols]
    for entry in older.entries:
        identity, place = entry.identity, entry.identity.place
        if place.path and not place.from_top and (identity.verified or folder.absolute(place.path)):
            listed = place.listed or (place.path if prefix else None)
            identity = identity._replace(place=Place(prefix + place.path, listed, folder.in_repository))
        if words:
            identity = identity._replace(symbols=tuple([word for word in words if word in identity.text] or words))
        entries.append(entry._replace(identity=identity, id=digest(path.name + entry.line)))
    return entries, older.problems
