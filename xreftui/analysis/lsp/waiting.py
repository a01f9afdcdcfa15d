"""What a question does while it waits: it heeds cancellation, and reports what holds it up."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from xreftui.model.question import Inquiry

POLL_SECONDS = 0.02


class CancelledError(Exception):
    """Unwinds a question that is no longer wanted."""


class Waiter:
    """`indexing` gives the server's own activity, which is shown in preference to `activity`."""

    def __init__(self, inquiry: Inquiry, indexing: Callable[[], str | None]) -> None:
        self.inquiry = inquiry
        self.activity = ""
        self._indexing = indexing
        self._shown = ""

    def tick(self) -> None:
        if self.inquiry.cancelled.is_set():
            raise CancelledError
        self.show(self._indexing() or self.activity)

    def pause(self, seconds: float = POLL_SECONDS) -> None:
        self.inquiry.cancelled.wait(seconds)
        self.tick()

    def show(self, message: str) -> None:
        if message != self._shown:
            self._shown = message
            self.inquiry.progress(message)

    @contextmanager
    def holding(self, lock: threading.Lock) -> Iterator[None]:
        while not lock.acquire(timeout=POLL_SECONDS):
            self.tick()
        try:
            yield
        finally:
            lock.release()
