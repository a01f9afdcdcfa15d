"""What a server has been told about the checkout's files, and which of them have changed behind its back."""

import time
from collections.abc import Iterable

from xreftui.analysis.lsp.connection import Connection, Json
from xreftui.analysis.lsp.line_ends import LONE_CR
from xreftui.analysis.lsp.positions import UnaskableError
from xreftui.analysis.lsp.trust import untrusted_clone
from xreftui.analysis.lsp.waiting import Waiter
from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.paths.words import plain_text
from xreftui.model.errors import XreftuiError
from xreftui.model.languages import language_of
from xreftui.model.reference import decode
from xreftui.runtime.files import Stamp, stamp

_MOST_OPEN = 6  # clangd holds up to hundreds of megabytes for each


class Documents:
    """For one thread at a time."""

    def __init__(self, checkout: Checkout, connection: Connection) -> None:
        self._checkout = checkout
        self._connection = connection
        self._started = time.time_ns()
        self._open: list[str] = []  # least recently used first
        self._told: dict[str, Stamp] = {}
        self.replaces_lone_cr = False  # by a newline, in the text that the server is sent

    def may_open(self, path: str) -> bool:
        return untrusted_clone(self._checkout, path) is None

    def open(self, path: str) -> Json:
        """Have the server hold `path`, and give its identifier."""
        if path in self._open:
            self._open.remove(path)
        elif not self.may_open(path):
            raise UnaskableError(f"{path} is in another repository, which is not trusted")
        else:
            now, data = stamp(self._checkout.root / path), self._checkout.read(path)
            if now is None or data is None:
                raise XreftuiError(f"cannot read {path}")
            self._close_all_but(_MOST_OPEN - 1)
            self._send(path, decode(plain_text(data)))
            self._told[path] = now
        self._open.append(path)
        return self._identifier(path)

    def wake(self, waiter: Waiter) -> None:
        """Open an empty file that is not on disk: clangd starts to index only once some file is open."""
        path = "xreftui-empty.c"
        self._send(path, "")
        self._open.append(path)
        self.await_parse(path, waiter)

    def await_parse(self, path: str, waiter: Waiter) -> None:
        self._connection.request("textDocument/documentSymbol", {"textDocument": self._identifier(path)}, waiter)

    def changed(self, paths: Iterable[str]) -> list[str]:
        """Those of `paths`, and of the files ever opened, that the server knows in an older form."""
        stamps = {path: stamp(self._checkout.root / path) for path in {*paths, *self._told}}
        return sorted(path for path, now in stamps.items() if now and self._is_news(path, now) and self.may_open(path))

    def close_all(self) -> None:
        """Drop every parse, since any of them may include a file that changed."""
        self._close_all_but(0)

    def _is_news(self, path: str, now: Stamp) -> bool:
        return now != self._told[path] if path in self._told else now.changed_ns > self._started

    def _close_all_but(self, kept: int) -> None:
        while len(self._open) > kept:
            self._connection.notify("textDocument/didClose", {"textDocument": self._identifier(self._open.pop(0))})

    def _send(self, path: str, text: str) -> None:
        if self.replaces_lone_cr:
            text = LONE_CR.sub("\n", text)
        extension = path.rpartition(".")[2].lower()
        document = {"languageId": language_of(path).name or extension, "version": 1, "text": text}
        self._connection.notify("textDocument/didOpen", {"textDocument": self._identifier(path) | document})

    def _identifier(self, path: str) -> Json:
        return {"uri": (self._checkout.root / path).as_uri()}
