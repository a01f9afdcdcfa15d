"""The one way to a checkout's facts. It answers the same with a whole index, a part of one, or none.

Before each answer, what has changed is read again. Where that would take long, the checkout is searched instead.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

import numpy as np

from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.paths.search import files_with
from xreftui.index.database import Database
from xreftui.index.functions import FunctionRows, stored_functions
from xreftui.index.segment import ANY_WORD, PARTLY_READ, stamp_of, word_keys
from xreftui.index.sources import Only, Sources, as_it_is
from xreftui.index.storage import Storage
from xreftui.index.updating import FEW, Updater
from xreftui.model.errors import XreftuiError
from xreftui.model.languages import is_code
from xreftui.model.question import Inquiry
from xreftui.runtime.files import is_within
from xreftui.runtime.threads import start_thread
from xreftui.source.source import Source
from xreftui.source.unread import hiding_functions
from xreftui.syntax.facts import Facts

Result = TypeVar("Result")


class Figures(NamedTuple):
    files: int
    read: int  # of those, just now
    functions: int
    size: int  # in bytes
    place: Path


class Index:
    """Safe to share among threads. Making one costs nothing, and only `start`, `build` and `functions` build it."""

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self._storage = Storage(checkout.root)
        self._updater = Updater(checkout.root, self._storage)
        self._closed = threading.Event()
        self._background: threading.Thread | None = None
        self._sources = Sources(checkout, self._storage)
        self._surveyed_for: Inquiry | None = None  # the last for which the files were listed
        self.map, self.why_unreadable = self._sources.map, self._sources.why_unreadable

    @property
    def progress(self) -> tuple[int, int] | None:
        """While it is being built: how many files have been read, of how many."""
        return self._updater.progress

    @property
    def may_build_unasked(self) -> bool:
        """False for the home directory and the folders above it."""
        return not is_within(os.path.expanduser("~"), self.checkout.root)

    def exists(self) -> bool:
        return self._storage.exists()

    @property
    def folder(self) -> Path | None:
        """Where more that belongs to it may be kept. None if it is only in memory."""
        return None if self._storage.in_memory else self._storage.folder.path

    def is_whole(self) -> bool:
        return self._storage.is_whole()

    def start(self) -> None:
        """For a screen: watch for changes from now on, and build in the background, if that may be done unasked."""
        if self.may_build_unasked or self.exists():
            self._updater.survey.wants_watch = True
            if not (self._background and self._background.is_alive()):
                self._background = start_thread(self._build_quietly)

    def close(self) -> None:
        self._closed.set()
        self._sources.close()
        self._storage.close()
        self._updater.close()

    def build(self, inquiry: Inquiry) -> Figures:
        """Build or refresh it. Raises XreftuiError if it cannot be kept."""
        before = self._updater.read
        with closing(self._building(inquiry)) as building:
            for _ in building:
                if self._storage.in_memory:
                    raise XreftuiError(self._storage.refusal)
        paths = list(self._updater.survey.stamps)
        functions = sum(len(rows.table) for rows in stored_functions(self._storage, dict.fromkeys(paths)))
        place = self._storage.folder.path
        return Figures(len(paths), self._updater.read - before, functions, self._storage.use(Database.size), place)

    def finder(self, inquiry: Inquiry) -> "Finder":
        """For one question. What has changed is taken in first, unless an impatient asker would have to wait."""
        is_ready = False
        if self._storage.is_whole():
            stale = self._stale(inquiry)
            if inquiry.patient or len(stale) <= FEW:
                deque(self._updating(stale, inquiry), 0)
                is_ready = not inquiry.cancelled.is_set() and self._storage.is_whole()
            elif self._background:
                self.start()
        self._storage.tell(inquiry.warn)
        return Finder(self, inquiry, is_ready)

    def complete(self, inquiry: Inquiry) -> None:
        """For a question that a search cannot answer: block until the index is whole and fresh."""
        if not (self.may_build_unasked or self.exists()):
            raise XreftuiError(f"this needs an index, and {self.checkout.root} gets one only by --index")
        deque(self._building(inquiry), 0)

    @property
    def state(self) -> object:
        """Stays equal for as long as what is stored stays the same."""
        return self._storage.use(lambda database: (database, database.changes))

    def functions(self, under: str, inquiry: Inquiry) -> Iterator[FunctionRows]:
        """All that are defined at or below `under`. They come in path order, or for the impatient, as they are read."""
        given: list[str] = []
        if not inquiry.patient and not self._storage.use(lambda database: database.numbers):
            self._updater.begin(under)
            given = self._storage.use(lambda database: [path for path in database.numbers if is_under(path, under)])
            yield from stored_functions(self._storage, dict.fromkeys(given))
        wanted: dict[str, None] | None = None
        with closing(self._building(inquiry, under)) as building:
            for step, _ in enumerate(building):
                if wanted is None:
                    wanted = {path: None for path in self._updater.survey.stamps if is_under(path, under)}
                    for path in given:
                        wanted.pop(path, None)
                if not inquiry.patient and (step < 4 or step % 8 == 0):
                    yield from stored_functions(self._storage, wanted, self._updater.survey.stamps)
        while wanted and not inquiry.cancelled.is_set():
            yield from stored_functions(self._storage, wanted)
            if wanted:  # the database was lost on the way, or the files have gone
                deque(self._building(inquiry), 0)
                wanted = {path: None for path in wanted if path in self._updater.survey.stamps}

    def files_by_word(self, words: Sequence[str], *, defining: bool = False) -> list[set[str]] | None:
        """As stored: the files that have each word, or that define it, and now and then another.

        None if the index cannot tell, as for a number.
        """
        keys, counts = word_keys([word.encode("utf-8", "surrogateescape") for word in words])
        found = self._storage.use(lambda database: database.postings(keys, defining=defining))
        if not counts.all() or not self._storage.is_whole():
            return None
        parts = [part.tolist() for part in np.split(keys, counts.cumsum()[:-1]) if words]
        unread = self._storage.use(lambda database: database.marked(ANY_WORD))
        return [set.intersection(*(set(found.get(key, ())) for key in part)).union(unread) for part in parts]

    def report_missing_parts(self, inquiry: Inquiry) -> None:
        """What no question can see, such as the rest of a sparse checkout. It is quickest after the answer."""
        if not inquiry.cancelled.is_set():
            is_surveyed = self._surveyed_for is inquiry
            for spot in self._updater.survey.blind_spots if is_surveyed else self.checkout.blind_spots():
                inquiry.report_blind_spot(spot)

    def report_hidden_functions(self, under: str, inquiry: Inquiry) -> None:
        """The files at or below `under` in which a function may have been missed. It must be whole."""
        suspects = sorted(path for path in self.partly_read() if is_code(path) and is_under(path, under))
        for spot in filter(None, self.map(hiding_functions, suspects, inquiry, None)):
            inquiry.report_blind_spot(spot)

    def stamps(self) -> dict[str, int]:
        """As stored: each file, with a number that changes whenever the file does."""
        return self._storage.use(lambda database: cast(dict[str, int], dict(database.stamps)))

    def has(self, path: str) -> bool:
        return self._storage.use(lambda database: path in database.numbers)

    def stamps_now(self, paths: Iterable[str]) -> tuple[dict[str, int], dict[str, int]]:
        """The same of some files as they are now, and their sizes."""
        stamps, sizes = {}, {}
        for path in paths:
            with suppress(OSError):
                status = os.stat(f"{self.checkout.root}/{path}")
                stamps[path], sizes[path] = stamp_of(status), status.st_size
        return stamps, sizes

    def search(self, word: str) -> list[str]:
        """The files that have a word that is not indexed."""
        return list(files_with(self.checkout, [word], self._closed))

    def facts(self, path: str) -> Facts | None:
        """As stored, without a look at the file."""
        packed = self._storage.use(lambda database: database.facts(path) if path in database.numbers else None)
        return None if packed is None else Facts.unpack(packed)

    def source(self, path: str) -> Source | None:
        """The file as it is now; None if it cannot be read. If its facts are not stored, it is parsed when asked."""
        return self._sources.one(path)

    def read(self, path: str) -> bytes | None:
        """The text alone of a file that is known to lie in the checkout; None if it cannot be read."""
        return source.data if (source := self._sources.read(path, exists=False)) else None

    def text(self, path: str) -> bytes:
        return self.read(path) or b""

    def listed_source(self, path: str) -> Source | None:
        """`source`, quicker for a file that is stored, since that is known to lie in the checkout."""
        source = self._sources.read(path, self.exists())
        return source if source and ((source.is_read and source.has_grammar) or self.checkout.absolute(path)) else None

    def sources(self, paths: Iterable[str], inquiry: Inquiry, only: Only = None) -> Iterator[Source]:
        """The text files among `paths`, in order, with their facts."""
        return self._sources.map(as_it_is, paths, inquiry, only)

    def segments(self) -> list[int]:
        def numbers(database: Database) -> list[int]:
            database.catch_up()
            return list(database.segments)

        return self._storage.use(numbers) if self.exists() else []

    def names(self, segment: int, *, tables: bool = False) -> bytes:
        """What its files defined when they were read, a line each. `tables` are those of generated macros."""
        return self._storage.use(lambda database: database.listed(segment, "table_names" if tables else "names")) or b""

    def _stale(self, inquiry: Inquiry) -> list[str]:
        stale = self._updater.stale()
        self._surveyed_for = inquiry
        return stale

    def partly_read(self) -> frozenset[str]:
        """As stored: the files of which some or all was not read."""
        return self._storage.use(lambda database: database.marked(PARTLY_READ) | database.marked(ANY_WORD))

    def _building(self, inquiry: Inquiry, first: str = "") -> Generator[None, None, None]:
        """Yields after the survey, and then now and then."""
        storage, was_new = self._storage, True
        while was_new and not inquiry.cancelled.is_set():
            database = storage.use(lambda database: database)
            stale = self._stale(inquiry)
            yield
            yield from self._updating(stale or self._updater.scattered(), inquiry, first)
            was_new = storage.use(partial(_finish, database, not inquiry.cancelled.is_set()))
        storage.folder.make_room()
        self._storage.tell(inquiry.warn)

    def _updating(self, stale: list[str], inquiry: Inquiry, first: str = "") -> Iterator[None]:
        if stale:
            with closing(self._updater.update(stale, inquiry.cancelled, first)) as steps:
                for _ in steps:
                    if progress := self.progress:
                        inquiry.progress(f"indexing: {progress[0]:,} of {progress[1]:,} files")
                    self._storage.tell(inquiry.warn)
                    yield
            inquiry.progress("")

    def _build_quietly(self) -> None:
        try:
            deque(self._building(Inquiry(self._closed, warn=lambda notice: self._storage.notices.append(notice))), 0)
        except XreftuiError:
            if not self._closed.is_set():
                raise


class Finder:
    """Finds files for one question: through the index if that `is_ready`, and otherwise by search."""

    def __init__(self, index: Index, inquiry: Inquiry, is_ready: bool) -> None:
        self.index, self.inquiry, self._was_ready = index, inquiry, is_ready

    @property
    def is_ready(self) -> bool:
        """The index may be found damaged, and be discarded, in the middle of a question."""
        return self._was_ready and self.index.is_whole()

    @property
    def answered_by(self) -> str:
        return "index" if self.is_ready else "name"

    def paths(self, words: Sequence[str], *, defining: bool = False) -> Iterable[str]:
        """The files that have one of `words`, and perhaps others. With `defining`, those that only use it may lack."""
        by_word = self.index.files_by_word(words, defining=defining) if self.is_ready else None
        if by_word is None:
            return files_with(self.index.checkout, words, self.inquiry.cancelled)
        return sorted(set().union(*by_word), key=lambda path: path.split("/"))

    def sources(self, words: Sequence[str], *, defining: bool = False) -> Iterator[Source]:
        """Those files, with facts that are whole wherever one of `words` stands."""
        return self.index.sources(self.paths(words, defining=defining), self.inquiry, words)

    def map(self, work: Callable[[Source], Result], words: Sequence[str], *, defining: bool) -> Iterator[Result]:
        """`work` of each of `sources`, done on all cores."""
        return self.index.map(work, self.paths(words, defining=defining), self.inquiry, words)


def is_under(path: str, under: str) -> bool:
    return not under or path == under or path.startswith(under + "/")


def _finish(begun: Database, is_done: bool, database: Database) -> bool:
    """Note that every file has been read once. True if the database was replaced on the way, so that none has."""
    if database is begun and is_done and not database.note("whole"):
        database.set_note("whole", True)
    return database is not begun
