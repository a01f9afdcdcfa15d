"""An editor's side of the language server protocol, in plain JSON."""

import json
import os
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from urllib.parse import unquote

from xreftui.serve.lsp import Server
from xreftui.session.workspace import Workspace


class Refusal(Exception):
    pass


class Editor:
    def __init__(self, root, sending, receiving):
        self.root, self.sending, self._receiving = root, sending, receiving
        self.notices, self._ids = [], count(1)

    def begin(self, process=None, **capabilities):
        answer = self.request("initialize", processId=process, rootUri=self.root.as_uri(), capabilities=capabilities)
        self.notify("initialized")
        return answer["capabilities"]

    def send(self, body):
        self.sending.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.sending.flush()

    def notify(self, method, **params):
        self.send(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode())

    def start(self, method, **params):
        number = next(self._ids)
        self.send(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}).encode())
        return number

    def receive(self):
        headers = dict(line.split(b": ", 1) for line in iter(lambda: self._receiving.readline().strip(), b""))
        assert headers, "the server has gone"
        return json.loads(self._receiving.read(int(headers[b"Content-Length"])))

    def reply_to(self, number):
        while "method" in (message := self.receive()) or message.get("id") != number:
            self.notices.append(message)
            if "method" in message and "id" in message:
                self.send(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": None}).encode())
        if "error" in message:
            raise Refusal(message["error"]["message"])
        return message["result"]

    def request(self, method, **params):
        return self.reply_to(self.start(method, **params))

    def document(self, path):
        return {"uri": (self.root / path).as_uri()}

    def at(self, method, path, line, character, **params):
        """The line is counted from 1, and the character from 0."""
        position = {"line": line - 1, "character": character}
        return self.request(f"textDocument/{method}", textDocument=self.document(path), position=position, **params)

    def open(self, path, text):
        self.notify(
            "textDocument/didOpen", textDocument=self.document(path) | {"languageId": "", "version": 0, "text": text}
        )

    def change(self, path, text):
        document = self.document(path) | {"version": next(self._ids)}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])

    def path(self, uri):
        return Path(unquote(uri.removeprefix("file://"))).relative_to(self.root).as_posix()

    def places(self, locations):
        starts = ((location["uri"], location["range"]["start"]) for location in locations)
        return [(self.path(uri), start["line"] + 1, start["character"]) for uri, start in starts]

    def messages(self):
        """Those shown to the user since the last look."""
        shown = [notice["params"]["message"] for notice in self.notices if notice.get("method") == "window/showMessage"]
        self.notices.clear()
        return shown


@contextmanager
def editor_of(root, **capabilities):
    """With the server in a thread of this process, which is quicker."""
    (server_in, sending), (receiving, server_out) = os.pipe(), os.pipe()
    with closing(Workspace()) as workspace, open(receiving, "rb") as replies, open(server_in, "rb") as requests:
        workspace.asks_servers = False
        server = Server(workspace, root)
        thread = threading.Thread(target=server.start_io, args=(requests, open(server_out, "wb")), daemon=True)  # noqa: SIM115
        thread.start()
        with open(sending, "wb") as stream:
            editor = Editor(root, stream, replies)
            editor.capabilities = editor.begin(**capabilities)
            yield editor
        thread.join(30)


@contextmanager
def server_process(root):
    command = [sys.executable, "-m", "xreftui", "--lsp"]
    with subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield process, Editor(root, process.stdin, process.stdout)
        finally:
            process.kill()
