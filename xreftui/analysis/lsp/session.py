"""One run of a server: the handshake, what it can do, and how far its index has come."""

import os
import re
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from xreftui import __version__
from xreftui.analysis.lsp.connection import Connection, Json, one_line
from xreftui.analysis.lsp.documents import Documents
from xreftui.analysis.lsp.line_ends import PROTOCOL, line_ends_of
from xreftui.analysis.lsp.process import ServerProcess
from xreftui.analysis.lsp.programs import initial_options
from xreftui.analysis.lsp.waiting import Waiter
from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError

GRACE_SECONDS = 2.0  # how long an impatient question waits for the index
_CLANGD_GAP_SECONDS = 10.0  # clangd reports progress even for a complete index, so silence this long means none
_GAP_SECONDS = 0.5  # other servers may report none, or pause between one stage and the next

_FEATURES = ("callHierarchy", "declaration", "definition", "implementation", "references", "typeHierarchy")
_CAPABILITIES = {
    # clangd stores columns in an index that the user's editor shares, so only the usual encoding is offered.
    "general": {"positionEncodings": ["utf-16"]},
    "window": {"workDoneProgress": True},
    "workspace": {"symbol": {}, "workspaceFolders": True},
    "textDocument": {feature: {} for feature in _FEATURES},
}


class Session:
    def __init__(self, name: str, command: Sequence[str], checkout: Checkout, timeout: float) -> None:
        self.name = name
        self.checkout = checkout
        try:
            self.process = ServerProcess(command, checkout.root)
        except XreftuiError as error:
            raise XreftuiError(f"cannot start {name}: {error}") from error
        self.connection = Connection(name, self.process, timeout)
        self.documents = Documents(checkout, self.connection)
        self.turn = threading.Lock()  # held by the question that is using `documents`
        self.is_clangd = False
        self.encoding = "utf-16"
        self.line_ends = line_ends_of(command)
        self.missing_headers: dict[str, str] = {}  # clangd's first such complaint, by the URI of an open file
        self._capabilities: Json = {}
        self._tasks: dict[str | int, str] = {}  # replaced, never changed: other threads read it
        self._errors: dict[str | int, str] = {}  # that are shown as tasks, which end only when they are mended
        self._has_reported = False
        self._timeout, self._options = timeout, initial_options(command)
        self._quiet_since = time.monotonic()
        self._register(checkout.root)
        self.connection.listen()

    @property
    def indexing(self) -> str | None:
        tasks = self._tasks
        if not tasks or not self.connection.usable:
            return None
        detail = next(reversed(tasks.values()))
        return f"{self.name} is indexing" + (f": {detail}" if detail else "")

    def offers(self, feature: str) -> bool:
        return self._capabilities.get(f"{feature}Provider") not in (None, False)

    def initialize(self, waiter: Waiter) -> None:
        root = self.checkout.root
        params = {
            "processId": os.getpid(),
            "clientInfo": {"name": "xreftui", "version": __version__},
            "rootUri": root.as_uri(),
            "workspaceFolders": _folders(root),
            "capabilities": _CAPABILITIES,
        } | ({"initializationOptions": self._options} if self._options else {})
        reply = self.connection.request("initialize", params, waiter)
        self._capabilities = reply["capabilities"]
        self.encoding = self._capabilities.get("positionEncoding") or reply.get("offsetEncoding") or self.encoding
        self.is_clangd = (reply.get("serverInfo") or {}).get("name") == "clangd"
        self.connection.notify("initialized", {})
        if self.is_clangd:
            # It counts a lone CR as a line end in the positions that it gives, but not in those that it is given.
            self.line_ends, self.documents.replaces_lone_cr = (PROTOCOL,), True
            self.documents.wake(waiter)
        self._quiet_since = time.monotonic()

    def await_index(self, waiter: Waiter) -> str | None:
        """Wait for the index, as long as the asker will. Gives the reason if it is not whole."""
        since = time.monotonic()
        while (quiet := time.monotonic() - self._quiet_since) < self._gap() or self._tasks:
            if not self.is_clangd and quiet > self._timeout:  # clangd is silent through a long parse
                return f"{self.name} has stopped reporting its progress"
            self.connection.check(since)
            if not waiter.inquiry.patient and time.monotonic() - since > GRACE_SECONDS:
                return f"{self.name} is still indexing"
            waiter.pause()
        if self.is_clangd and not self._has_reported:
            return f"{self.name} has built no index (is compile_commands.json valid?)"
        return next(iter(self._errors.values()), None)

    def _gap(self) -> float:
        if not self.is_clangd:
            return _GAP_SECONDS
        return 0 if self._has_reported else _CLANGD_GAP_SECONDS

    def _register(self, root: Path) -> None:
        on = self.connection.on
        on("$/progress", self._note_progress)
        on("textDocument/publishDiagnostics", self._note_diagnostics)
        on("workspace/configuration", lambda params: [None] * len(params["items"]))
        on("workspace/workspaceFolders", lambda params: _folders(root))
        for method in ("window/workDoneProgress/create", "window/showMessageRequest", "client/registerCapability"):
            on(method, lambda params: None)

    def _note_progress(self, params: Json) -> None:
        self.connection.note_progress()
        token, value = params["token"], params["value"]
        tasks = {other: detail for other, detail in self._tasks.items() if other != token}
        errors = {other: error for other, error in self._errors.items() if other != token}
        if value["kind"] != "end" and (token in self._errors or re.match(r"(?i)error\b", value.get("title") or "")):
            errors[token] = one_line(f"{self.name} reports an error: {value.get('message') or value.get('title')}")
        elif value["kind"] != "end":
            percentage = f"{value['percentage']}%" if value.get("percentage") else ""
            tasks[token] = " ".join((value.get("message") or percentage).split())
        self._quiet_since = time.monotonic()
        self._errors, self._tasks = errors, tasks
        self._has_reported = True

    def _note_diagnostics(self, params: Json) -> None:
        missing = (found["message"] for found in params["diagnostics"] if found.get("code") == "pp_file_not_found")
        self.missing_headers[params["uri"]] = next(missing, "").partition("\n")[0]


def _folders(root: Path) -> Json:
    return [{"uri": root.as_uri(), "name": root.name}]
