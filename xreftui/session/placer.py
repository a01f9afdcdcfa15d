"""Joining a store to a checkout: find each listed file, and have worker processes place its rows."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from xreftui.anchor.locate import Candidate, locate
from xreftui.anchor.place import place
from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.paths.words import Words
from xreftui.index.index import Index
from xreftui.index.sources import sources_at
from xreftui.model.question import Inquiry
from xreftui.model.reference import Placement, Row, Status
from xreftui.runtime.failures import naming_log
from xreftui.runtime.files import Stamp, stamp
from xreftui.runtime.pace import let_screen_finish
from xreftui.runtime.printable import plural
from xreftui.runtime.spans import Ints
from xreftui.runtime.workers import imap
from xreftui.store.members import Members
from xreftui.store.store import Store

_MOST_FILES, _MOST_BYTES = 128, 2 << 20  # in one job


class _File(NamedTuple):
    relative: str
    rows: list[Row]
    symbols: tuple[str, ...]


def _place_all(job: tuple[Path, list[_File]]) -> list[list[Placement]]:
    """Files are parsed far quicker together than one by one, and not at all if an index has them."""
    root, files = job
    symbols = {name for file in files for name in file.symbols}
    words = Words(symbols)
    is_about_them = all(words.occur_in(row.text) for file in files for row in file.rows)
    sources = sources_at(root).together([file.relative for file in files], symbols if is_about_them else None)
    return [place(source, file.rows, file.symbols) for source, file in zip(sources, files, strict=True)]


class RowPlacer:
    def __init__(
        self, store: Store, checkout: Checkout, index: Index, named_file: str | None, began: int, stop: threading.Event
    ) -> None:
        """`began` is when the store began to fill, in nanoseconds by the clock that dates files."""
        self._began = began
        self._store, self._checkout, self._named_file, self._stop = store, checkout, named_file, stop
        self._index = index
        self.visible: list[int] = []  # files to place first
        self.activity = ""
        self.choices: dict[int, list[Candidate]] = {}  # for files that a listing does not name and several fit
        self.guesses: dict[int, str] = {}  # for those that one file clearly fits: how well
        self._problems: dict[int, str] = {}
        self._missing: set[int] = set()
        self._located: dict[int, str | None] = {}
        self._placed: dict[int, tuple[int, tuple[str, ...]]] = {}  # per file: the rows and symbols it was placed with
        self._stamps: dict[int, Stamp | None] = {}

    @property
    def warnings(self) -> list[str]:
        warnings = list(self._problems.values())
        if missing := sorted(self._missing):
            first = self._store.paths[missing[0]]
            warnings.append(
                f"{plural(len(missing), 'listed file')} not found in {self._checkout.root}, such as {first}"
            )
        return warnings

    def choose(self, file: int, relative: str) -> None:
        """Settle which file a listing means. The next `run` places its rows."""
        self._located[file] = relative
        self._placed.pop(file, None)
        self._problems.pop(file, None)
        self.guesses.pop(file, None)

    def run(self, changed: Callable[[], None]) -> bool:
        """Place the files that have gained rows. Returns whether there were any."""
        store = self._store
        members = store.by_file()
        due = dict.fromkeys(file for file in range(len(members.bounds) - 1) if self._is_due(file, members))
        if not due:
            return False
        self._checkout.learn(path for file in due if (path := store.paths[file]))
        total, started = len(due), deque[tuple[int, str, Ints]]()
        for lot in imap(_place_all, self._jobs(due, members, started), self._stop, self._retry):
            for placements in lot:
                let_screen_finish()
                file, relative, refs = started.popleft()
                if placements:
                    store.place(file, relative, refs, placements)
                else:
                    self._problems[file] = naming_log(f"{relative} could not be parsed, so its rows stand as listed")
            self.activity = f"checking sources {total - len(due) - len(started):,}/{total:,}"
            changed()
        self.activity = ""
        return True

    def _retry(self, job: tuple[Path, list[_File]]) -> list[list[Placement]]:
        """After a crash, each file by itself."""
        singles: Iterator[list[list[Placement]]] = imap(
            _place_all, [(job[0], [file]) for file in job[1]], self._stop, lambda _: [[]]
        )
        return [placements for (placements,) in singles]

    def _is_due(self, file: int, members: Members) -> bool:
        listing = self._store.listing_of(file)
        if listing.placed or (self._store.paths[file] is None and not listing.complete):
            return False
        return self._placed.get(file) != (len(members.of(file)), listing.symbols)

    def _jobs(
        self, due: dict[int, None], members: Members, started: deque[tuple[int, str, Ints]]
    ) -> Iterator[tuple[Path, list[_File]]]:
        """They grow, so that what is on the screen is not kept waiting."""
        lot, size, room = list[_File](), 0, 1
        store, in_order = self._store, iter(list(due))
        while due:
            file = next((file for file in self.visible if file in due), None)
            if file is None:
                file = next(file for file in in_order if file in due)
            del due[file]
            refs = members.of(file)
            self._placed[file] = len(refs), store.listing_of(file).symbols
            if relative := self._find(file, refs):
                started.append((file, relative, refs))
                lot.append(self._job(file, relative, refs))
                size += known.size if (known := self._stamps[file]) else 0
            elif store.paths[file] is not None:
                # A trace passes through libraries, whose files the checkout never had.
                lost = [not store.details[detail].trace for detail in store.detail[refs].tolist()]
                self._missing.update([file] * any(lost))
                store.place(file, None, refs, [Placement(Status.GONE if gone else Status.UNKNOWN) for gone in lost])
            if lot and (len(lot) >= room or size >= _MOST_BYTES or not due):
                yield self._checkout.root, lot
                lot, size, room = [], 0, min(2 * room, _MOST_FILES)
            let_screen_finish()

    def _job(self, file: int, relative: str, refs: Ints) -> _File:
        store = self._store
        self._stamps[file] = stamp(self._checkout.root / relative)
        symbols = store.listing_of(file).symbols
        return _File(relative, store.rows(refs), symbols)

    def _find(self, file: int, refs: Ints) -> str | None:
        if (path := self._store.paths[file]) is not None:
            return self._checkout.resolve(path)
        if not self._store.line[refs].any():  # frames that have only a name
            return None
        if file not in self._located:
            self._located[file] = self._named_file or self._locate(file, refs)
        return self._located[file]

    def _locate(self, file: int, refs: Ints) -> str | None:
        self.activity = "finding the file"
        index = self._index
        files_with = index.files_by_word if index.finder(Inquiry(self._stop, patient=False)).is_ready else None
        located = locate(self._checkout, self._store.rows(refs), self._stop, files_with)
        name = self._store.listing_of(file).name
        if len(located.candidates) > (located.leader is not None):
            self.choices[file] = located.candidates
        if located.leader is None and located.candidates:
            fits = ", ".join(f"{fit.path} ({fit.found} of {fit.total} rows)" for fit in located.candidates)
            self._problems[file] = f"{name} names no file, and none clearly fits; choose with --file: {fits}"
        elif located.leader is None:
            self._problems[file] = (
                f"{name} names no file, and none in {self._checkout.root} fits it; name it with --file"
            )
        else:
            fit = next(fit for fit in located.candidates if fit.path == located.leader)
            self.guesses[file] = (
                f"{name} names no file; the likeliest is {fit.path}, which holds {fit.found} of {fit.total} of its rows"
            )
        return located.leader

    def carry(self, file: int, before: Stamp, after: Stamp | None) -> bool:
        """After a rewrite, which moves no line: if the rows of `file` were in place before it, they still are."""
        if is_placed := self._is_placed_in(file, before):
            self._stamps[file] = after
        return is_placed

    def _is_placed_in(self, file: int, version: Stamp | None) -> bool:
        if file in self._stamps:
            return file in self._store.current_paths and self._stamps[file] == version
        # A search's rows were placed as they were found, so they hold unless the file is newer than the search.
        return file in self._store.current_paths and version is not None and version.modified_ns < self._began

    def freshen(self, file: int) -> bool:
        """Place now the rows of `file`, in every listing, if it is new or has changed. Returns whether it was."""
        store = self._store
        path = store.paths[file]
        relative = store.current_paths.get(file) or (path and self._checkout.resolve(path))
        if not relative or store.listing_of(file).earlier:
            return False
        if self._is_placed_in(file, stamp(f"{self._checkout.root}/{relative}")):
            return False
        for same in {file, *(other for other, current in list(store.current_paths.items()) if current == relative)}:
            refs = store.refs_of_file(same)
            if store.listing_of(same).calls:  # a definition that a change has deleted is not looked for
                refs = refs[[not store.detail_of(ref).is_deleted for ref in refs.tolist()]]
            self._stamps[same] = stamp(self._checkout.root / relative)
            if len(refs):
                store.place(same, relative, refs, *_place_all((self._checkout.root, [self._job(same, relative, refs)])))
        return True
