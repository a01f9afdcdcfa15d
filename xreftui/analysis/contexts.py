"""Lends a question its context. It decides whether that is made from the index or from the files themselves."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from enum import Enum
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from xreftui.checkout.paths.ignore import walk
from xreftui.index.index import Finder, Index
from xreftui.model.languages import language_of
from xreftui.model.question import Inquiry

if TYPE_CHECKING:
    from xreftui.analysis.context import Context
    from xreftui.analysis.kept import Kept


class Limit(NamedTuple):
    """Of a checkout that is read into memory, for want of an index."""

    files: int
    bytes_of_code: int


TINY, SMALL = Limit(1000, 64 << 10), Limit(5000, 32 << 20)


class Need(Enum):
    """How far a question goes to get a context."""

    NOTHING = "no context"
    IF_CHEAP = "an index that is there, or a tiny checkout"
    AT_HAND = "an index that is there, or a small checkout"
    ANY = "the same, or else an index that is built, for one who waits"
    WHOLE = "the same, whoever asks"
    INDEX = "an index, which is built if need be"


_LIMITS = {Need.IF_CHEAP: TINY, Need.AT_HAND: SMALL, Need.ANY: SMALL, Need.WHOLE: SMALL}


class Contexts:
    """Safe to share among threads: while one has the kept resolver, another gets a new one."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._idle: list[Kept] = []
        self._lock = threading.Lock()
        self._last_finder: Finder | None = None

    def finder(self, inquiry: Inquiry) -> Finder:
        """The files are looked at once for each inquiry, however many questions it has."""
        finder = self._last_finder
        if finder is None or finder.inquiry is not inquiry or not finder.is_ready:
            finder = self._last_finder = self._index.finder(inquiry)
        return finder

    @contextmanager
    def lent(
        self, finder: Finder, need: Need, buffers: Mapping[str, bytes], also: str | None = None
    ) -> "Iterator[Context | None]":
        """None if the need is not met, or if the inquiry is cancelled first. It has the file `also` in any case."""
        inquiry, limit = finder.inquiry, _LIMITS.get(need)
        stamps = self._stamps(limit) if limit and not finder.is_ready else None
        if stamps is None and not finder.is_ready and self._may_build(need, inquiry):
            self._index.complete(inquiry)
            finder = self._last_finder = Finder(self._index, inquiry, is_ready=not inquiry.cancelled.is_set())
        if need is Need.NOTHING or (stamps is None and not finder.is_ready):
            yield None
            return
        from xreftui.analysis.kept import Kept

        with self._lock:
            kept = self._idle.pop() if self._idle else Kept(self._index)
        context = kept.context(finder, stamps, buffers, also)
        yield context
        context.report_broken_manifests()
        with self._lock:
            self._idle[:] = [kept]

    def _may_build(self, need: Need, inquiry: Inquiry) -> bool:
        is_allowed = self._index.may_build_unasked or self._index.exists()
        return need in (Need.INDEX, Need.WHOLE) or (need is Need.ANY and inquiry.patient and is_allowed)

    def _stamps(self, limit: Limit) -> dict[str, int] | None:
        """Those of all files, if they are within the limit."""
        paths = list(islice(walk(self._index.checkout.root), limit.files + 1))
        if len(paths) > limit.files:
            return None
        stamps, sizes = self._index.stamps_now(paths)
        code = sum(size for path, size in sizes.items() if language_of(path).grammar)
        return stamps if code <= limit.bytes_of_code else None
