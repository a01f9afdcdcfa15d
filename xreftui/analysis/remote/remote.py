"""One code-search server, of whichever kind it turns out to be, and the files fetched from it.

Files are kept in memory only, so nothing that a server says is ever a path on this machine.
"""

import threading
import time
from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from itertools import chain, islice

from xreftui.analysis.remote.client import Client, RemoteError, awaited, begun
from xreftui.analysis.remote.engine import Engine, Found, Sought
from xreftui.analysis.remote.opengrok import OpenGrok
from xreftui.analysis.remote.spec import RemoteSpec
from xreftui.analysis.remote.zoekt import Zoekt
from xreftui.checkout.paths.words import plain_text
from xreftui.index.segment import parse
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Inquiry
from xreftui.runtime.printable import plural
from xreftui.runtime.workers import imap
from xreftui.source.source import Source
from xreftui.syntax.facts import Facts

AT_ONCE = 4  # files that one reader is fetching
CACHE_BYTES = 256 << 20
_LOT_FILES, _LOT_SECONDS = 32, 0.03
_FAILURES_IN_A_ROW = 12  # after which the rest are not asked for
_NO_SUCH_API = (200, 404, 405)  # the first with a reply of some other form


class Unfetched(dict[str, str]):
    """Why each file could not be fetched."""

    def summary(self, consequence: str) -> str:
        path, why = next(iter(self.items()))
        return f"{plural(len(self), 'file')} could not be fetched, so {consequence}; for {path}, {why}"


class Remote:
    """Safe to share among threads."""

    def __init__(self, spec: RemoteSpec) -> None:
        self.spec = spec
        self._client = Client(spec)
        self._engine: Engine | None = None
        self._fetching = Inquiry()  # a file may be wanted by several, so only `close` stops a fetch
        self._files: OrderedDict[str, Future[bytes]] = OrderedDict()  # the least recently wanted first
        self._sizes: dict[str, int] = {}
        self._lock = threading.Lock()

    def close(self) -> None:
        self._fetching.cancelled.set()
        self._client.close()

    def search(self, word: str, sought: Sought, inquiry: Inquiry) -> Iterator[list[Found]]:
        """The first search also finds out the kind of server, so that no round trip goes to that alone."""
        if self._engine:
            return self._engine.search(word, sought, inquiry)
        refusals: list[RemoteError] = []
        for engine in (OpenGrok(self._client), Zoekt(self._client)):
            pages = engine.search(word, sought, inquiry)
            try:
                first = next(pages)
            except RemoteError as error:
                if error.status not in _NO_SUCH_API and not refusals:
                    raise
                refusals.append(error)
            else:
                if unknown := [name for name in self.spec.projects if not engine.has_project(name, inquiry)]:
                    raise self._client.error(f"has no project named {' or '.join(unknown)}")
                self._engine = engine
                return chain([first], pages)
        if refusals[0].status == 200:  # a login page says more than whatever a POST to it gets
            raise XreftuiError(f"{refusals[0]} (Zoekt needs -rpc)")
        if refusals[1].status in (404, 405):
            where = "OpenGrok's URL often ends in /source, and Zoekt needs -rpc"
            raise XreftuiError(f"{refusals[1]}: there is no search at {self.spec.url}; {where}")
        raise refusals[1]

    def link(self, path: str, line: int) -> str:
        if not self._engine:
            raise XreftuiError(f"{self.spec.name} has not answered yet")
        return self._engine.link(path, line)

    def read(self, path: str) -> bytes:
        """Blocks. Raises XreftuiError."""
        return self._fetch(path).result()

    def held(self, path: str) -> bytes | None:
        """The text of a file that has been fetched already."""
        future = self._files.get(path)
        return future.result() if future and future.done() and not future.exception() else None

    def forget(self, *, texts: bool) -> None:
        """Let files that failed be fetched again, and with `texts` all the others."""
        with self._lock:
            for path, future in list(self._files.items()):
                if future.done() and (texts or future.exception()):
                    del self._files[path]
                    self._sizes.pop(path, None)

    def texts(self, paths: Iterable[str], inquiry: Inquiry, unfetched: Unfetched) -> Iterator[tuple[str, bytes]]:
        """In order, less those that go into `unfetched`. `paths` is drawn only a few ahead."""
        waiting, begun_ones, failures = iter(paths), deque[tuple[str, Future[bytes]]](), 0
        while failures < _FAILURES_IN_A_ROW and not inquiry.cancelled.is_set():
            begun_ones += ((path, self._fetch(path)) for path in islice(waiting, AT_ONCE - len(begun_ones)))
            if not begun_ones:
                return
            path, future = begun_ones.popleft()
            try:
                data, failures = awaited(future, inquiry), 0
            except RemoteError as error:
                # Silence costs a whole timeout each time, so it is borne for less long than a refusal.
                unfetched[path], failures = str(error), failures + (1 if error.status else AT_ONCE)
            except XreftuiError:
                if not inquiry.cancelled.is_set():
                    raise
            else:
                yield path, data
        if not inquiry.cancelled.is_set():
            unfetched.update(dict.fromkeys(chain((path for path, _ in begun_ones), waiting), "it was not asked"))

    def sources(self, paths: Iterable[str], inquiry: Inquiry, unfetched: Unfetched) -> Iterator[Source]:
        """`texts`, parsed on all cores. Those that come together are parsed together, which is far quicker."""
        fetched = deque[tuple[str, bytes]]()

        def jobs() -> Iterator[list[tuple[str, bytes]]]:
            lot, due = list[tuple[str, bytes]](), 0.0
            for file in self.texts(paths, inquiry, unfetched):
                fetched.append(file)
                lot.append(file)
                if time.monotonic() >= due or len(lot) >= _LOT_FILES:
                    yield lot
                    lot, due = [], time.monotonic() + _LOT_SECONDS
            yield lot

        parsed: Iterator[list[Facts | None]] = imap(parse, jobs(), inquiry.cancelled, lambda lot: [None] * len(lot))
        for facts in chain.from_iterable(parsed):
            yield Source(*fetched.popleft(), facts, has_grammar=facts is not None)

    def _fetch(self, path: str) -> Future[bytes]:
        with self._lock:
            if path not in self._files:
                self._files[path] = begun(lambda: self._download(path))
            self._files.move_to_end(path)
            return self._files[path]

    def _download(self, path: str) -> bytes:
        if {".", ".."} & set(path.split("/")):  # it would lead out of the server's files
            raise RemoteError("that is not a path that a server holds", 404)
        if not self._engine:
            try:
                self.search("xreftui", Sought.CODE, self._fetching)
            except XreftuiError as error:
                raise RemoteError(str(error)) from None
        assert self._engine
        data = plain_text(self._engine.read(path, self._fetching))
        with self._lock:
            self._sizes[path] = len(data)
            size = sum(self._sizes.values())
            while size > CACHE_BYTES and self._files:
                size -= self._sizes.pop(self._files.popitem(last=False)[0], 0)
        return data
