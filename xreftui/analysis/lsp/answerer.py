"""Answers questions from one language server, which it starts on first use and again after a failure.

Importing this module is cheap: pygls and the parsers load with the first question.
"""

import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

from xreftui.analysis.lsp.programs import ServerSpec
from xreftui.analysis.lsp.trust import is_trusted
from xreftui.analysis.lsp.waiting import CancelledError, Waiter
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Hit, Inquiry, Question

if TYPE_CHECKING:
    from xreftui.analysis.analysis import Analysis
    from xreftui.analysis.lsp.session import Session

TIMEOUT_SECONDS = 20.0
_ROUNDS = 3  # times that a question is put while the files or the index keep changing under it


class ServerAnswerer:
    """Safe to share among threads. `timeout` is the seconds of silence after which the server counts as hung."""

    def __init__(self, by_syntax: "Analysis", spec: ServerSpec, timeout: float = TIMEOUT_SECONDS) -> None:
        self.name, self.label = spec.name, f"by {spec.name}"
        self._by_syntax, self._checkout = by_syntax, by_syntax.index.checkout
        self._spec = spec
        self._timeout = timeout
        self._session: Session | None = None
        self._closed = False
        self._starting = threading.Lock()  # held through a handshake
        self._launching = threading.Lock()  # held only while a process is made, so `close` neither waits nor misses it

    @property
    def indexing(self) -> str | None:
        """What the server is busy with, such as "clangd is indexing: 12/340"."""
        session = self._session
        return session.indexing if session else None

    def answer(self, question: Question, inquiry: Inquiry) -> Iterator[list[Hit]]:
        """Yield hits a file at a time. A failure is raised before the first of them."""
        waiter = Waiter(inquiry, lambda: self.indexing)
        try:
            yield from self._ask(question, waiter)
        except CancelledError:
            return
        finally:
            waiter.show("")

    def close(self) -> None:
        with self._launching:
            self._closed = True
        self._stop()

    def _ask(self, question: Question, waiter: Waiter) -> Iterator[list[Hit]]:
        name = self._spec.name
        waiter.activity = f"{'asking' if self._session else 'starting'} {name}"
        waiter.tick()
        from xreftui.analysis.lsp.query import Query, TooManyChangesError

        try:
            for rounds_left in reversed(range(_ROUNDS)):
                is_running = self._session is not None
                query = Query(self._running(waiter), self._by_syntax, self._spec.serves, question, waiter)
                waiter.activity = f"asking {name}"
                try:
                    if query.run(is_running, last=not rounds_left):
                        return query.hits()
                except TooManyChangesError:
                    self._stop()
        except (KeyError, IndexError, TypeError, AttributeError, ValueError) as error:
            self._stop()
            raise XreftuiError(f"{name} sent a reply that does not follow the protocol") from error
        raise XreftuiError(f"the checkout keeps changing under {name}")

    def _running(self, waiter: Waiter) -> "Session":
        from xreftui.analysis.lsp.clangd import added_flags, refused_flags

        with waiter.holding(self._starting):
            if not is_trusted(self._checkout.root):  # trust may have been taken back since this server was chosen
                self._stop()
                raise XreftuiError(f"{self.name} is not asked, as this checkout is not trusted")
            if (session := self._session) and session.connection.usable:
                return session
            flags = added_flags(self._spec.command, self._checkout.root)
            while True:
                session = self._launch(flags)
                try:
                    session.initialize(waiter)
                    return session
                except BaseException as error:
                    self._stop()
                    refused = refused_flags(session.process.complaints()) if isinstance(error, XreftuiError) else set()
                    if refused.isdisjoint(flags):
                        raise
                    flags = [flag for flag in flags if flag not in refused]

    def _launch(self, flags: list[str]) -> "Session":
        from xreftui.analysis.lsp.session import Session

        self._stop()
        with self._launching:
            if self._closed:
                raise XreftuiError(f"{self._spec.name} was stopped")
            self._session = Session(self._spec.name, [*self._spec.command, *flags], self._checkout, self._timeout)
            return self._session

    def _stop(self) -> None:
        if session := self._session:
            session.connection.close()
