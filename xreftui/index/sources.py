"""Reads files as they are now, with their stored facts where those are current, and otherwise with a parse."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence, Sized
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.paths.words import is_source, plain_text
from xreftui.index.database import Database
from xreftui.index.segment import SLOTS, parse, stamp_of
from xreftui.index.storage import Storage
from xreftui.index.updating import FEW, JOB_BYTES, size_of
from xreftui.model.blind_spots import BlindSpot
from xreftui.model.errors import reason
from xreftui.model.languages import is_code
from xreftui.model.question import Inquiry
from xreftui.runtime.failures import naming_log
from xreftui.runtime.workers import imap
from xreftui.source.source import Source
from xreftui.source.unread import hiding_words
from xreftui.syntax.facts import Facts

Result = TypeVar("Result")
Only = Collection[str] | None  # as in `read_facts`


class _Done(NamedTuple):
    results: list[Any]
    notices: list[str]
    blind_spots: list[BlindSpot]


class _Job(NamedTuple):
    root: Path
    paths: list[str]
    only: Only
    work: Callable[[Source], Any]


class Sources:
    """Safe to share among threads."""

    def __init__(self, checkout: Checkout, storage: Storage) -> None:
        self._checkout, self._storage = checkout, storage
        _OPEN[checkout.root] = self

    def close(self) -> None:
        _OPEN.pop(self._checkout.root, None)

    def one(self, path: str) -> Source | None:
        """None if it cannot be read. If its facts are not stored, it is parsed when first asked about."""
        return self.read(path, self._storage.exists()) if self._checkout.absolute(path) else None

    def together(self, paths: Sequence[str], only: Only) -> list[Source | None]:
        """`one` of each, with the parsing done at once, in this thread."""
        return _parsed([self.one(path) for path in paths], only)

    def map(
        self, work: Callable[[Source], Result], paths: Iterable[str], inquiry: Inquiry, only: Only
    ) -> Iterator[Result]:
        """`work` of each text file among `paths`, in order. It must pickle, as workers may be given it.

        It reports the code that it cannot read, and the files that have one of `only` where they were not parsed.
        """
        storage, jobs = self._storage, (_Job(self._checkout.root, lot, only, work) for lot in self._lots(paths))

        def retry(job: _Job) -> _Done:
            """After a crash: each file by itself, and the one that crashes again without a parse."""
            singles = [job._replace(paths=[path]) for path in job.paths]
            done = list(imap(_do, singles, inquiry.cancelled, lambda single: self._do(single, may_parse=False)))
            return _Done(
                [result for single in done for result in single.results],
                [notice for single in done for notice in single.notices],
                [spot for single in done for spot in single.blind_spots],
            )

        is_little = work is as_it_is or (isinstance(paths, Sized) and len(paths) <= FEW)
        is_quicker_here = storage.is_whole() and (is_little or storage.in_memory)
        for done in map(self._do, jobs) if is_quicker_here else imap(_do, jobs, inquiry.cancelled, retry):
            storage.notices += done.notices
            for spot in done.blind_spots:
                inquiry.report_blind_spot(spot)
            for result in done.results:
                if inquiry.cancelled.is_set():
                    return
                yield result
        storage.tell(inquiry.warn)

    def _lots(self, paths: Iterable[str]) -> Iterator[list[str]]:
        """They grow, so that the first result is quick and the later ones are cheap."""
        lot, size, room = list[str](), 0, 1
        for path in paths:
            lot.append(path)
            size += size_of(self._checkout.root, path)
            if len(lot) >= room or size >= JOB_BYTES:
                yield lot
                lot, size, room = [], 0, min(2 * room, SLOTS)
        if lot:
            yield lot

    def _do(self, job: _Job, may_parse: bool = True) -> _Done:
        if exists := self._storage.exists():
            self._storage.use(Database.catch_up)
        read = {path: self.read(path, exists) for path in job.paths}
        blind_spots = [self.why_unreadable(path) for path, source in read.items() if not source and is_code(path)]
        texts = [source for source in read.values() if source and is_source(source.data, source.path)]
        sources = list(filter(None, _parsed(texts, job.only))) if may_parse else [_with(one, None) for one in texts]
        for text, source in zip(texts, sources, strict=True):
            if text.has_grammar and not source.has_grammar:
                blind_spots.append(BlindSpot(source.path, naming_log("could not be parsed")))
            elif job.only:
                blind_spots.append(hiding_words(source, job.only))
        notices: list[str] = []
        self._storage.tell(notices.append)
        return _Done(list(map(job.work, sources)), notices, list(filter(None, blind_spots)))

    def why_unreadable(self, path: str) -> BlindSpot | None:
        """None for a file that has gone."""
        try:
            with open(os.open(self._checkout.root / path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
                file.read()
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return None
        except OSError as error:
            return BlindSpot(path, f"cannot be read ({reason(error)})")
        return None

    def read(self, path: str, exists: bool) -> Source | None:
        try:
            with open(os.open(f"{self._checkout.root}/{path}", os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
                data, stamp = plain_text(file.read() or b""), stamp_of(os.fstat(file.fileno()))
        except OSError:
            return None
        packed = exists and self._storage.use(lambda stored: stored.stamps.get(path) == stamp and stored.facts(path))
        return Source(path, data, Facts.unpack(packed) if packed else None)


_OPEN: WeakValueDictionary[Path, Sources] = WeakValueDictionary()
_KEPT: list[Sources] = []


def sources_at(root: Path) -> Sources:
    """For a job: those that this process has open, which a worker keeps from one job to the next."""
    _KEPT[:] = [sources := _OPEN.get(root) or Sources(Checkout(root), Storage(root))]
    return sources


def as_it_is(source: Source) -> Source:
    return source


def _do(job: _Job) -> _Done:
    return sources_at(job.root)._do(job)


def _parsed(sources: Sequence[Source | None], only: Only) -> list[Source | None]:
    found = iter(parse([(one.path, one.data) for one in sources if one and not one.is_read], only))
    return [one if not one or one.is_read else _with(one, next(found)) for one in sources]


def _with(source: Source, facts: Facts | None) -> Source:
    return Source(source.path, source.data, facts, has_grammar=facts is not None)
