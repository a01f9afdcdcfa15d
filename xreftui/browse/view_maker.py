"""Making views off the screen's thread. The newest request wins."""

import contextlib
import threading
import time
from collections.abc import Callable

from xreftui.outline.view import Criteria, View
from xreftui.runtime.failures import explain
from xreftui.runtime.pace import let_screen_finish
from xreftui.runtime.threads import start_thread
from xreftui.session.session import Session

REST_RATIO = 7  # while data streams in, views take at most about an eighth of the time


class _SupersededError(Exception):
    pass


class ViewMaker:
    def __init__(self, ready: Callable[[], object]) -> None:
        self._ready = ready
        self._state = threading.Condition()
        self._wanted: tuple[Session, Criteria] | None = None
        self._pending = self._urgent = self._working = self._closed = False
        self._rested_at = 0.0
        self._made: tuple[Session, View | str] | None = None
        start_thread(self._work)

    def request(self, session: Session, criteria: Criteria, urgent: bool) -> None:
        with self._state:
            self._urgent |= urgent
            self._wanted, self._pending = (session, criteria), True
            self._state.notify()

    @property
    def busy(self) -> bool:
        return self._pending or self._working or self._made is not None

    def take(self) -> tuple[Session, View | str] | None:
        """The latest view not yet taken, or why it could not be made."""
        with self._state:
            made, self._made = self._made, None
            return made

    def close(self) -> None:
        with self._state:
            self._closed, self._wanted = True, None
            self._state.notify()

    def _work(self) -> None:
        while True:
            with self._state:
                self._state.wait_for(lambda: self._pending or self._closed)
                self._state.wait_for(lambda: self._urgent or self._closed, self._rested_at - time.monotonic())
                if self._wanted is None:
                    return
                wanted, self._working = self._wanted, True
                self._pending = self._urgent = False
            with contextlib.suppress(_SupersededError):
                self._serve(*wanted)
            self._working = False

    def _serve(self, session: Session, criteria: Criteria) -> None:
        def check() -> None:
            let_screen_finish()
            if self._wanted != (session, criteria):  # new data alone never abandons work, or none would finish
                raise _SupersededError

        started = time.monotonic()
        made: View | str
        try:
            made = session.viewer.view(criteria, session.functions_pending, check)
        except _SupersededError:
            raise
        except Exception as error:
            made = explain(error)
        self._rested_at = time.monotonic() + REST_RATIO * (time.monotonic() - started)
        with self._state:
            self._made = session, made
        self._ready()

        def give_way() -> None:
            let_screen_finish()
            if self._urgent:
                raise _SupersededError

        if not self._urgent:
            session.viewer.prepare(give_way, fully=session.loaded)
