"""A language server on standard input and output. `requests.py` answers; this keeps the connection and the buffers."""

import asyncio
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol
from pygls.uris import to_fs_path

from xreftui import __version__
from xreftui.analysis.analysis import Analysis
from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.paths.words import plain_text
from xreftui.model.blind_spots import BlindSpot, describe
from xreftui.model.question import Inquiry
from xreftui.runtime.failures import explain
from xreftui.serve.requests import Request, path_of
from xreftui.session.roots import root_for, root_for_here
from xreftui.session.workspace import Workspace

_TICK_SECONDS = 0.25
_TICKS_BETWEEN_LOOKS = 8  # at whether the editor is still there
_REQUESTS: dict[str, Callable[[Request, Any], object]] = {
    types.TEXT_DOCUMENT_DEFINITION: Request.definition,
    types.TEXT_DOCUMENT_DECLARATION: Request.declaration,
    types.TEXT_DOCUMENT_REFERENCES: Request.references,
    types.TEXT_DOCUMENT_IMPLEMENTATION: Request.implementation,
    types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY: Request.prepare_call_hierarchy,
    types.CALL_HIERARCHY_INCOMING_CALLS: Request.incoming_calls,
    types.CALL_HIERARCHY_OUTGOING_CALLS: Request.outgoing_calls,
    types.TEXT_DOCUMENT_PREPARE_TYPE_HIERARCHY: Request.prepare_type_hierarchy,
    types.TYPE_HIERARCHY_SUPERTYPES: Request.supertypes,
    types.TYPE_HIERARCHY_SUBTYPES: Request.subtypes,
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: Request.document_symbols,
    types.WORKSPACE_SYMBOL: Request.workspace_symbols,
    types.TEXT_DOCUMENT_HOVER: Request.hover,
    types.TEXT_DOCUMENT_PREPARE_RENAME: Request.prepare_rename,
}


class _Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls only logs a request whose parameters are malformed, and its sender would wait for ever."""
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "id" in data and "method" in data:
                self._send_response(data["id"], error=JsonRpcInvalidParams().to_response_error())
            raise


class Server(LanguageServer):
    """The editor sends whole texts, so that no mistake in counting columns can spoil a buffer."""

    def __init__(self, workspace: Workspace, root: Path | None) -> None:
        sync = types.TextDocumentSyncKind.Full
        super().__init__("xreftui", __version__, text_document_sync_kind=sync, protocol_cls=_Protocol)
        self._workspace, self._root = workspace, root
        self._analysis: Analysis | None = None
        self._uris: dict[str, str] = {}  # as the editor spells them: of the open files, and under "" the root's path
        self._asking = ThreadPoolExecutor(1)  # one request at a time, so that each has all that the last has learnt
        self._watching: asyncio.Task[None] | None = None
        self.is_shut_down = False
        handlers: dict[str, Callable[[Any], None]] = {
            types.INITIALIZE: self._begin,
            types.INITIALIZED: self._watch,
            types.SHUTDOWN: lambda params: setattr(self, "is_shut_down", True),
            types.TEXT_DOCUMENT_DID_OPEN: self._take_text,
            types.TEXT_DOCUMENT_DID_CHANGE: self._take_text,
            types.TEXT_DOCUMENT_DID_CLOSE: self._drop_text,
        }
        for method, handler in handlers.items():
            self.feature(method)(_plain(handler))
        for method, answer in (*_REQUESTS.items(), (types.TEXT_DOCUMENT_RENAME, self._rename)):
            self.feature(method)(self._handler(answer))

    @property
    def analysis(self) -> Analysis:
        if self._analysis is None:
            raise JsonRpcException("the server has not been initialised", types.ErrorCodes.ServerNotInitialized)
        return self._analysis

    def _begin(self, params: types.InitializeParams) -> None:
        uris = [params.root_uri, *(folder.uri for folder in params.workspace_folders or ())]
        given = next(filter(None, (to_fs_path(uri) for uri in uris if uri)), params.root_path)
        folder = Path(given).resolve() if given and os.path.isdir(given) else None
        checkout = Checkout(self._root or (root_for(folder) if folder else root_for_here()))
        self._analysis = self._workspace.analysis_of(checkout)
        self._uris[""] = given.rstrip("/") if given and folder == checkout.root else str(checkout.root)
        self._analysis.index.start()

    def _watch(self, params: object) -> None:
        self._watching = asyncio.ensure_future(self._keep_watch())

    async def _keep_watch(self) -> None:
        """Report the index's progress, and end with the editor's process."""
        window = self.client_capabilities.window
        is_seen = bool(self.process_id and _is_running(self.process_id))  # from a container, it may never be
        for tick in count():
            if self.analysis.index.progress and window and window.work_done_progress:
                await self._report_indexing(f"index-{tick}")
            if not tick % _TICKS_BETWEEN_LOOKS and is_seen and self.process_id and not _is_running(self.process_id):
                self._workspace.close()
                os._exit(1)
            await asyncio.sleep(_TICK_SECONDS)

    async def _report_indexing(self, token: str) -> None:
        with suppress(JsonRpcException):
            await self.work_done_progress.create_async(token)
        self.work_done_progress.begin(token, types.WorkDoneProgressBegin("Indexing", percentage=0))
        while progress := self.analysis.index.progress:
            message, percentage = f"{progress[0]:,} of {progress[1]:,} files", 100 * progress[0] // max(progress[1], 1)
            self.work_done_progress.report(token, types.WorkDoneProgressReport(message=message, percentage=percentage))
            await asyncio.sleep(_TICK_SECONDS)
        self.work_done_progress.end(token, types.WorkDoneProgressEnd())

    def _take_text(self, params: Any) -> None:
        uri = params.text_document.uri
        if (path := path_of(self.analysis, uri)) is not None:
            self._uris[path] = uri
            text = self.workspace.get_text_document(uri).source
            self.analysis.lay_over(path, plain_text(text.encode("utf-8", "replace")))

    def _drop_text(self, params: types.DidCloseTextDocumentParams) -> None:
        if (path := path_of(self.analysis, params.text_document.uri)) is not None:
            self._uris.pop(path, None)
            self.analysis.lay_over(path, None)

    def _rename(self, request: Request, params: types.RenameParams) -> types.WorkspaceEdit:
        edits = self.client_capabilities.workspace and self.client_capabilities.workspace.workspace_edit
        can_move_files = bool(edits and types.ResourceOperationKind.Rename in (edits.resource_operations or ()))
        return request.rename(params, can_move_files=can_move_files)

    def _handler(self, answer: Callable[[Request, Any], object]) -> Callable[[Any], Any]:
        async def handle(params: Any) -> object:
            warnings, blind_spots = list[str](), set[BlindSpot]()
            inquiry = Inquiry(
                threading.Event(), warn=warnings.append, report_blind_spot=blind_spots.add, every_use=True
            )
            request = Request(
                self.analysis.as_it_is_now(), inquiry, self.workspace.position_encoding or "utf-16", dict(self._uris)
            )
            try:
                result = await asyncio.get_running_loop().run_in_executor(self._asking, answer, request, params)
            except Exception as error:
                raise JsonRpcException(explain(error), types.LSPErrorCodes.RequestFailed) from error
            finally:
                inquiry.cancelled.set()
            if blind_spots:
                warnings.insert(0, f"the answer may be incomplete: {describe(blind_spots)}")
            if warnings:
                message = f"xreftui: {'; '.join(dict.fromkeys(warnings))}"
                self.window_show_message(types.ShowMessageParams(types.MessageType.Info, message))
            return result

        return handle


def _plain(method: Callable[[Any], None]) -> Callable[[Any], None]:
    """pygls sets attributes on a handler, which a bound method does not allow."""
    return lambda params: method(params)


def _is_running(process: int) -> bool:
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    except (OSError, OverflowError):
        pass
    return True


def serve(workspace: Workspace, root: Path | None) -> bool:
    """Until the editor goes. Says whether it asked the server to shut down first."""
    server = Server(workspace, root)
    server.start_io()
    return server.is_shut_down
