"""Brings the database into line with the checkout, reading only the files that differ."""

import fcntl
import os
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path

from xreftui.checkout.paths.ignore import walk
from xreftui.index.database import Database
from xreftui.index.segment import SLOTS, Job, Segment, read_segment
from xreftui.index.storage import Storage
from xreftui.index.survey import Layout, Survey
from xreftui.model.languages import language_of
from xreftui.runtime.workers import imap
from xreftui.source.source import C_GRAMMARS

JOB_BYTES = 2 << 20
FEW = 500  # files, which are read at once, without waiting for a turn
_FIRST_FILES, _FIRST_BYTES = 16, 128 << 10
_SPARE_SEGMENTS = 64
_POLL_SECONDS = 0.2


class Updater:
    """Safe to share among threads."""

    def __init__(self, root: Path, storage: Storage) -> None:
        self._root, self._storage = root, storage
        self.survey = Survey(root)
        self.progress: tuple[int, int] | None = None  # files read, and to be read, in a long update
        self.read = 0  # files, in all
        self._lock = threading.RLock()
        self._turn = threading.Lock()
        self._compared: tuple[Database, int, int] | None = None
        self._stale: list[str] = []

    def close(self) -> None:
        with self._lock:
            self.survey.close()

    def stale(self, *, look: bool = True) -> list[str]:
        """The files that the database lacks as they are now, or without `look`, as they were last seen."""
        with self._lock:
            if look:
                survey = self.survey
                if not survey.layout and (noted := self._storage.use(lambda database: database.note("layout"))):
                    survey.layout = Layout(*noted)
                before = survey.layout
                survey.refresh()
                if (layout := survey.layout) and layout != before:
                    self._storage.use(lambda database: database.set_note("layout", tuple(layout)))
            return self._storage.use(self._compare)

    def _compare(self, database: Database) -> list[str]:
        database.catch_up()
        if self._compared != (database, database.changes, self.survey.changes):
            now, kept = self.survey.stamps, database.stamps
            self._stale = [] if now == kept else [path for path, stamp in now.items() if kept.get(path) != stamp]
            if (self._stale or len(now) != len(kept)) and (gone := [path for path in kept if path not in now]):
                database.remove(gone)
            self._compared = database, database.changes, self.survey.changes
        return self._stale

    def begin(self, under: str) -> None:
        """Read the first few source files without waiting for a survey, so that there is something to show."""
        first = islice((path for path in walk(self._root, under) if language_of(path).grammar), _FIRST_FILES)
        for job in islice(self._jobs(first, _FIRST_BYTES), 1):
            self._add(read_segment(job))

    def update(self, stale: list[str], cancelled: threading.Event, first: str = "") -> Generator[None, None, None]:
        """Yields now and then. Source files are read first, beginning with those under `first`."""
        with ExitStack() as turn:
            is_long = len(stale) > FEW
            if is_long:
                total = len(stale)
                while not self._take_turn(turn):
                    if cancelled.wait(_POLL_SECONDS):
                        return
                    if not self._turn.locked():  # another program has it
                        self.progress = max(total - len(self.stale(look=False)), 0), total
                    yield
                turn.callback(setattr, self, "progress", None)
                stale = self.stale(look=False)
                self.progress = 0, len(stale)
            ordered = sorted(
                stale, key=lambda path: (not (family := _family(path)), not path.startswith(first), family)
            )
            for segments in imap(_read, self._jobs(ordered, JOB_BYTES), cancelled, lambda job: _retry(job, cancelled)):
                for segment in segments:
                    self._add(segment)
                    if is_long and self.progress:
                        self.progress = self.progress[0] + len(segment.paths), self.progress[1]
                yield

    def scattered(self) -> list[str]:
        """The files of segments that edits have left small or mostly empty, once there are many of those."""

        def find(database: Database) -> list[str]:
            segments = list(database.segments.values())
            alive = [[path for path, stamp in zip(*files, strict=True) if stamp is not None] for files in segments]
            thin = [
                paths
                for paths, files in zip(alive, segments, strict=True)
                if len(paths) < max(len(files.paths) // 2, 4)
            ]
            thin = [paths for paths in thin if sum(size_of(self._root, path) for path in paths) < JOB_BYTES // 8]
            return [path for paths in thin for path in paths] if len(thin) > _SPARE_SEGMENTS else []

        return self._storage.use(find)

    def _add(self, segment: Segment) -> None:
        self._storage.use(lambda database: database.add(segment, versioned=_family(segment.paths[0]) == "table"))
        self.read += len(segment.paths)

    def _take_turn(self, turn: ExitStack) -> bool:
        """Whether no other thread or program is in a long update. That only saves work: two at once do no harm."""
        with ExitStack() as trial:
            if not self._turn.acquire(blocking=False):
                return False
            trial.callback(self._turn.release)
            try:
                if not self._storage.in_memory:
                    file = trial.enter_context(open(self._storage.folder.path / "building", "wb"))
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
            except OSError:
                pass
            turn.enter_context(trial.pop_all())
            return True

    def _jobs(self, paths: Iterable[str], most_bytes: int) -> Iterator[Job]:
        job, size = Job(str(self._root), []), 0
        for path in paths:
            # tree-sitter takes several times as long.
            cost = size_of(self._root, path) * (4 if _family(path) == "table" else 1)
            if job.paths and (
                len(job.paths) == SLOTS or size + cost > most_bytes or _family(path) != _family(job.paths[0])
            ):
                yield job
                job, size = job._replace(paths=[]), 0
            job.paths.append(path)
            size += cost
        if job.paths:
            yield job


def size_of(root: Path, path: str) -> int:
    with suppress(OSError):
        return os.stat(f"{root}/{path}").st_size
    return 0


def _family(path: str) -> str:
    grammar = language_of(path).grammar
    return grammar and ("c" if grammar in C_GRAMMARS else "table")


def _read(job: Job) -> list[Segment]:
    return [read_segment(job)]


def _retry(job: Job, cancelled: threading.Event) -> list[Segment]:
    """After a crash: each file by itself, and the one that crashes again with its words alone."""
    singles = [job._replace(paths=[path]) for path in job.paths]
    read = imap(_read, singles, cancelled, lambda single: _read(single._replace(parse=False)))
    return [segment for segments in read for segment in segments]
