"""JSON-RPC with one server, through pygls. Every wait ends: in a reply, a cancellation or an XreftuiError.

Messages stay plain JSON: servers stray from the specification, and extend it, in ways that typed messages reject.
"""

import contextlib
import logging
import threading
import time
import uuid
from collections.abc import Callable
from concurrent import futures
from functools import partial
from typing import Any

from pygls import io_
from pygls.client import JsonRPCClient
from pygls.exceptions import JsonRpcException
from pygls.protocol import JsonRPCNotification, JsonRPCRequestMessage, JsonRPCResponseMessage, default_converter

from xreftui.analysis.lsp.process import ServerProcess
from xreftui.analysis.lsp.waiting import POLL_SECONDS, Waiter
from xreftui.model.errors import XreftuiError
from xreftui.runtime.threads import start_thread

Json = Any

_BUSY_FACTOR = 10  # how many timeouts a server gets that answers pings, but does not get on
_FAREWELL_SECONDS = 0.15
_TRY_AGAIN = (-32801, -32802)  # "content modified" and "server cancelled"
_ATTEMPTS = 5
_RETRY_SECONDS = 0.2
_MESSAGE_CHARACTERS = 300

_log = logging.getLogger("pygls")
_log.addHandler(logging.NullHandler())
_log.propagate = False


class RefusedError(XreftuiError):
    """The server is well, but answered a request with an error."""


class Connection:
    """`timeout` is the seconds of silence after which the server counts as hung."""

    def __init__(self, name: str, process: ServerProcess, timeout: float) -> None:
        self.name = name
        self._process = process
        self._timeout = timeout
        self._failure: str | None = None
        self._ended = False
        self._heard = self._advanced = self._pinged = time.monotonic()
        self._client = JsonRPCClient(converter_factory=_plain_converter)
        self._protocol = self._client.protocol
        self._protocol.set_writer(process)

    @property
    def usable(self) -> bool:
        return self._failure is None and not self._ended and self._process.alive

    def on(self, method: str, handler: Callable[[Json], Json]) -> None:
        """Have `handler` take the server's messages of that method, on the reading thread."""
        self._client.feature(method)(lambda params: handler(params))  # pygls sets attributes on what it is given

    def listen(self) -> None:
        start_thread(self._read)

    def note_progress(self) -> None:
        self._heard = self._advanced = time.monotonic()

    def notify(self, method: str, params: Json) -> None:
        self._protocol.notify(method, params)

    def request(self, method: str, params: Json, waiter: Waiter) -> Json:
        attempts = 0
        while True:
            try:
                return self._request_once(method, params, waiter)
            except JsonRpcException as error:
                attempts += 1
                if error.code not in _TRY_AGAIN or attempts == _ATTEMPTS:
                    raise RefusedError(one_line(f"{self.name} refused {method}: {error.message}")) from error
                waiter.pause(_RETRY_SECONDS * attempts)

    def check(self, since: float) -> None:
        """Raise, and stop the server, if it has died or has hung in a wait that began at `since`."""
        now = time.monotonic()
        silence = now - max(since, self._heard)
        stall = now - max(since, self._advanced)
        if self._failure is None and not self.usable:
            self._fail(self._process.ending())
        elif silence > self._timeout or stall > self._timeout * _BUSY_FACTOR:
            self._fail(f"did not answer in {stall:.0f} s, and was stopped")
        elif min(silence, now - self._pinged) > self._timeout / 4:
            # An unknown `$/` request has to be refused, and the refusal tells a long parse from a hang.
            self._pinged = now
            self._protocol.send_request("$/ping", {}).add_done_callback(self._note_life)
        if self._failure:
            raise XreftuiError(self._failure)

    def close(self) -> None:
        """Ask the server to leave, so that it can clean up, but wait only a moment."""
        polite = self.usable
        self._failure = self._failure or f"{self.name} was stopped"
        if polite:
            futures.wait([self._protocol.send_request("shutdown")], _FAREWELL_SECONDS)
            self.notify("exit", None)
        self._process.close(_FAREWELL_SECONDS if polite else 0)

    def _request_once(self, method: str, params: Json, waiter: Waiter) -> Json:
        waiter.tick()
        since, identity = time.monotonic(), str(uuid.uuid4())
        reply = self._protocol.send_request(method, params, msg_id=identity)
        try:
            while not futures.wait([reply], POLL_SECONDS).done:
                waiter.tick()
                self.check(since)
        finally:
            if not reply.done():
                self.notify("$/cancelRequest", {"id": identity})
        self.note_progress()
        return reply.result()

    def _note_life(self, _reply: Json) -> None:
        self._heard = time.monotonic()

    def _fail(self, how: str) -> None:
        self._failure = self._failure or one_line(f"{self.name} {how}")
        self._process.close()

    def _read(self) -> None:
        def garbled(_error: Exception, _source: object) -> None:
            self._fail("sent a message that is not JSON-RPC" if self._process.alive else self._process.ending())

        with contextlib.suppress(OSError, MemoryError, OverflowError), self._process.output as stream:
            io_.run(threading.Event(), stream, self._protocol, error_handler=garbled)
        self._ended = True


def _plain_converter() -> Any:
    """pygls's converter, made to leave parameters and results as they came, and to let them be absent."""
    converter = default_converter()  # type: ignore[no-untyped-call]

    def plain(data: Json, kind: Any, fields: tuple[str, ...]) -> Any:
        # A server's requests are answered at once, so none is left to cancel; pygls would cancel one of ours.
        data = {"method": "$/ignored"} if data.get("method") == "$/cancelRequest" else data
        return kind(**{field: data.get(field) for field in fields})

    for message, fields in (
        (JsonRPCRequestMessage, ("id", "method", "jsonrpc", "params")),
        (JsonRPCNotification, ("method", "jsonrpc", "params")),
        (JsonRPCResponseMessage, ("id", "jsonrpc", "result")),
    ):
        converter.register_structure_hook(message, partial(plain, fields=fields))
    return converter


def one_line(message: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in message).split())[:_MESSAGE_CHARACTERS]
