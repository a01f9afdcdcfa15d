"""The one way to a checkout's facts. It answers the same with a whole index, a part of one, or none.

Before each answer, what has changed is read again. Where that would take long, the checkout is searched instead.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence, Sized
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, overload
from weakref import WeakValueDictionary

import numpy as np

from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.paths.search import files_with
from xreftui.checkout.paths.words import is_source, plain_text
from xreftui.checkout.syntax.facts import Facts
from xreftui.checkout.syntax.source import Source
from xreftui.index.database import Database
from xreftui.index.functions import FunctionRows
from xreftui.index.segment import SLOTS, TOO_LARGE, parse, stamp_of, word_keys
from xreftui.index.storage import Storage
from xreftui.index.updating import FEW, JOB_BYTES, Updater
from xreftui.model.errors import XreftuiError
from xreftui.model.languages import language_of
from xreftui.model.question import Inquiry
from xreftui.runtime.failures import naming_log
from xreftui.runtime.pace import Pace
from xreftui.runtime.threads import start_thread
from xreftui.runtime.workers import imap

_ROWS_AT_ONCE = 1 << 16
_OPEN: "WeakValueDictionary[Path, Index]" = WeakValueDictionary()
_KEPT: "list[Index]" = []

Result = TypeVar("Result")
_Done = tuple[list[Any], list[str]]  # the results of a job, and what went wrong


class _Job(NamedTuple):
    root: Path
    paths: list[str]
    only: Collection[str] | None
    work: Callable[[Source], Any] | None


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
        _OPEN[checkout.root] = self

    @property
    def progress(self) -> tuple[int, int] | None:
        """While it is being built: how many files have been read, of how many."""
        return self._updater.progress

    @property
    def may_build_unasked(self) -> bool:
        """False for the home directory and the folders above it."""
        return not Path(os.path.realpath(os.path.expanduser("~"))).is_relative_to(self.checkout.root)

    def exists(self) -> bool:
        return self._storage.exists()

    def start(self) -> None:
        """For a screen: watch for changes from now on, and build in the background, if that may be done unasked."""
        if self.may_build_unasked or self.exists():
            self._updater.survey.wants_watch = True
            if not (self._background and self._background.is_alive()):
                self._background = start_thread(self._build_quietly)

    def close(self) -> None:
        self._closed.set()
        _OPEN.pop(self.checkout.root, None)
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
        functions = sum(len(rows.table) for rows in self._stored_functions(dict.fromkeys(paths)))
        place = self._storage.folder.path
        return Figures(len(paths), self._updater.read - before, functions, self._storage.use(Database.size), place)

    def finder(self, inquiry: Inquiry) -> "Finder":
        """For one question. What has changed is taken in first, unless an impatient asker would have to wait."""
        is_ready = False
        if self.exists() and self._is_whole():
            stale = self._updater.stale()
            if inquiry.patient or len(stale) <= FEW:
                deque(self._updating(stale, inquiry), 0)
                is_ready = not inquiry.cancelled.is_set() and self._is_whole()
            elif self._background:
                self.start()
        self._tell(inquiry)
        return Finder(self, inquiry, is_ready)

    def functions(self, under: str, inquiry: Inquiry) -> Iterator[FunctionRows]:
        """All that are defined at or below `under`. They come in path order, or for the impatient, as they are read."""
        given: set[str] = set()
        if not inquiry.patient and not self._storage.use(lambda database: database.numbers):
            self._updater.begin(under)
            first = dict.fromkeys(self._storage.use(lambda database: list(database.numbers)))
            given.update(first := {path: None for path in first if _is_under(path, under)})
            yield from self._stored_functions(first)
        wanted: dict[str, None] | None = None
        with closing(self._building(inquiry, under)) as building:
            for step, _ in enumerate(building):
                if wanted is None:
                    paths = self._updater.survey.stamps.keys()
                    wanted = (
                        dict.fromkeys(path for path in paths if _is_under(path, under))
                        if under
                        else dict.fromkeys(paths)
                    )
                    for path in given:
                        wanted.pop(path, None)
                if not inquiry.patient and (step < 4 or step % 8 == 0):
                    yield from self._stored_functions(wanted, as_surveyed=True)
        while wanted and not inquiry.cancelled.is_set():
            yield from self._stored_functions(wanted)
            if wanted:  # the database was lost on the way, or the files have gone
                deque(self._building(inquiry), 0)
                wanted = {path: None for path in wanted if path in self._updater.survey.stamps}

    def files_by_word(self, words: Sequence[str], *, defining: bool = False) -> list[set[str]] | None:
        """As stored: the files that have each word, or that define it, and now and then another.

        None if the index cannot tell, as for a number.
        """
        keys, counts = word_keys([TOO_LARGE, *(word.encode("utf-8", "surrogateescape") for word in words)])
        found = self._storage.use(lambda database: database.postings(keys, defining=defining))
        if not counts.all() or not self._is_whole():
            return None
        large, *parts = (part.tolist() for part in np.split(keys, counts.cumsum()[:-1]))
        unread = found.get(large[0], [])
        return [set.intersection(*(set(found.get(key, ())) for key in part)).union(unread) for part in parts]

    def facts(self, path: str) -> Facts | None:
        """As stored, without a look at the file."""
        packed = self._storage.use(lambda database: database.facts(path) if path in database.numbers else None)
        return None if packed is None else Facts.unpack(packed)

    def source(self, path: str) -> Source | None:
        """The file as it is now; None if it cannot be read. If its facts are not stored, it is parsed when asked."""
        return self._source(path, self.exists()) if self.checkout.absolute(path) else None

    def read(self, paths: Sequence[str], only: Collection[str] | None = None) -> list[Source | None]:
        """`source` of each, with the parsing done together, in this thread. See `read_facts` for `only`."""
        sources = [self.source(path) for path in paths]
        return self._parsed(sources, only)

    def sources(self, paths: Iterable[str], inquiry: Inquiry, only: Collection[str] | None = None) -> Iterator[Source]:
        """The text files among `paths`, in order, with their facts."""
        return self.map(None, paths, inquiry, only)

    @overload
    def map(
        self, work: None, paths: Iterable[str], inquiry: Inquiry, only: Collection[str] | None
    ) -> Iterator[Source]: ...
    @overload
    def map(
        self, work: Callable[[Source], Result], paths: Iterable[str], inquiry: Inquiry, only: Collection[str] | None
    ) -> Iterator[Result]: ...
    def map(
        self, work: Callable[[Source], Any] | None, paths: Iterable[str], inquiry: Inquiry, only: Collection[str] | None
    ) -> Iterator[Any]:
        """`work` of each of `sources`. It can be pickled, since it is done on all cores where that is quicker."""
        is_few = not work or (isinstance(paths, Sized) and len(paths) <= FEW)
        jobs = (_Job(self.checkout.root, lot, only, work) for lot in self._lots(paths))

        def retry(job: _Job) -> _Done:
            """After a crash: each file by itself, and the one that crashes again without a parse."""
            singles = [job._replace(paths=[path]) for path in job.paths]
            done = list(imap(_do, singles, inquiry.cancelled, lambda single: self._do(single, parse=False)))
            return [one for results, _ in done for one in results], [one for _, notices in done for one in notices]

        is_stored = self.exists() and self._is_whole() and (is_few or self._storage.in_memory)
        for results, notices in map(self._do, jobs) if is_stored else imap(_do, jobs, inquiry.cancelled, retry):
            self._storage.notices += notices
            for result in results:
                if inquiry.cancelled.is_set():
                    return
                yield result
        self._tell(inquiry)

    def segments(self) -> list[int]:
        def numbers(database: Database) -> list[int]:
            database.catch_up()
            return list(database.segments)

        return self._storage.use(numbers) if self.exists() else []

    def names(self, segment: int, *, tables: bool = False) -> bytes:
        """What its files defined when they were read, a line each. `tables` are those of generated macros."""
        return self._storage.use(lambda database: database.listed(segment, "table_names" if tables else "names")) or b""

    def _lots(self, paths: Iterable[str]) -> Iterator[list[str]]:
        """They grow, so that the first result is quick and the later ones are cheap."""
        lot, size, room = list[str](), 0, 1
        for path in paths:
            lot.append(path)
            size += self._updater.size(path)
            if len(lot) >= room or size >= JOB_BYTES:
                yield lot
                lot, size, room = [], 0, min(2 * room, SLOTS)
        yield from filter(None, [lot])

    def _do(self, job: _Job, parse: bool = True) -> _Done:
        exists = bool(self.segments())
        texts = [one for path in job.paths if (one := self._source(path, exists)) and is_source(one.data)]
        sources = self._parsed(texts, job.only) if parse else [_with(one, None) for one in texts]
        failed = [
            one.path for one, after in zip(texts, sources, strict=True) if after and one.has_grammar > after.has_grammar
        ]
        results = [job.work(one) if job.work else one for one in sources if one]
        return results, [*self._notices(), *(naming_log(f"{path} could not be parsed") for path in failed)]

    @staticmethod
    def _parsed(sources: Sequence[Source | None], only: Collection[str] | None) -> list[Source | None]:
        found = iter(parse([(one.path, one.data) for one in sources if one and not one.is_read], only))
        return [one if not one or one.is_read else _with(one, next(found)) for one in sources]

    def _is_whole(self) -> bool:
        return bool(self._storage.use(lambda database: database.note("whole")))

    def _source(self, path: str, exists: bool) -> Source | None:
        try:
            with open(os.open(f"{self.checkout.root}/{path}", os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
                data, stamp = plain_text(file.read() or b""), stamp_of(os.fstat(file.fileno()))
        except OSError:
            return None
        packed = exists and self._storage.use(
            lambda database: database.stamps.get(path) == stamp and database.facts(path)
        )
        return Source(path, data, Facts.unpack(packed) if packed else None)

    def _building(self, inquiry: Inquiry, first: str = "") -> Generator[None, None, None]:
        """Yields after the survey, and then now and then."""
        storage, was_new = self._storage, True
        while was_new and not inquiry.cancelled.is_set():
            database = storage.use(lambda database: database)
            stale = self._updater.stale()
            yield
            yield from self._updating(stale or self._updater.scattered(), inquiry, first)
            was_new = storage.use(partial(_finish, database, not inquiry.cancelled.is_set()))
        storage.folder.make_room()
        self._tell(inquiry)

    def _updating(self, stale: list[str], inquiry: Inquiry, first: str = "") -> Iterator[None]:
        if stale:
            with closing(self._updater.update(stale, inquiry.cancelled, first)) as steps:
                for _ in steps:
                    if progress := self.progress:
                        inquiry.progress(f"indexing: {progress[0]:,} of {progress[1]:,} files")
                    self._tell(inquiry)
                    yield
            inquiry.progress("")

    def _build_quietly(self) -> None:
        try:
            deque(self._building(Inquiry(self._closed, warn=lambda notice: self._storage.notices.append(notice))), 0)
        except XreftuiError:
            if not self._closed.is_set():
                raise

    def _stored_functions(self, wanted: dict[str, None], *, as_surveyed: bool = False) -> Iterator[FunctionRows]:
        """Those of the files in `wanted` that the database has, which are taken out of it."""

        def find(database: Database) -> list[tuple[str, int]]:
            numbers, stamps, now = database.numbers, database.stamps, self._updater.survey.stamps
            held = [path for path in wanted if path in numbers]
            return [(path, numbers[path]) for path in held if not as_surveyed or stamps[path] == now.get(path)]

        held = self._storage.use(find)
        sources = [(path, number) for path, number in held if language_of(path).grammar]
        numbers = np.array([number for _, number in sources], np.int64)
        starts = ((np.diff(numbers, prepend=-2) != 1) | (numbers % SLOTS == 0)).nonzero()[0].tolist()
        parts, rows, pace = list[FunctionRows](), 0, Pace()
        last: tuple[int, FunctionRows | None] = (-1, None)
        lost: set[str] = set()
        for start, stop in zip(starts, [*starts[1:], len(sources)], strict=False):
            pace.breathe()
            segment, slot = divmod(sources[start][1], SLOTS)
            if segment != last[0]:
                last = segment, self._storage.use(partial(_functions_of, segment))
            if last[1] is None:
                lost.update(path for path, _ in sources[start:stop])
            else:
                parts.append(last[1].of_files(slot, slot + stop - start))
                rows += len(parts[-1].table)
            if rows and (rows >= _ROWS_AT_ONCE or stop == len(sources)):
                yield FunctionRows.join(parts)
                parts, rows = [], 0
        for path, _ in held:
            if path not in lost:
                del wanted[path]

    def _notices(self) -> list[str]:
        notices, self._storage.notices = self._storage.notices, []
        return notices

    def _tell(self, inquiry: Inquiry) -> None:
        for notice in self._notices():
            inquiry.warn(notice)


class Finder:
    """Finds files for one question: through the index if that `is_ready`, and otherwise by search."""

    def __init__(self, index: Index, inquiry: Inquiry, is_ready: bool) -> None:
        self.index, self.inquiry, self.is_ready = index, inquiry, is_ready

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


def index_here(root: Path) -> Index:
    """For a job: the index that this process has open, which a worker keeps from one job to the next."""
    index = _OPEN.get(root) or Index(Checkout(root))
    _KEPT[:] = [index]
    return index


def _do(job: _Job) -> _Done:
    return index_here(job.root)._do(job)


def _is_under(path: str, under: str) -> bool:
    return not under or path == under or path.startswith(under + "/")


def _functions_of(segment: int, database: Database) -> FunctionRows | None:
    data = database.listed(segment, "functions")
    return None if data is None else FunctionRows.unpack(database.segments[segment].paths, data)


def _finish(begun: Database, is_done: bool, database: Database) -> bool:
    """Note that every file has been read once. True if the database was replaced on the way, so that none has."""
    if database is begun and is_done and not database.note("whole"):
        database.set_note("whole", True)
    return database is not begun


def _with(source: Source, facts: Facts | None) -> Source:
    return Source(source.path, source.data, facts, has_grammar=facts is not None)
