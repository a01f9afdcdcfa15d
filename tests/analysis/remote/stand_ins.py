"""Stand-ins for OpenGrok and Zoekt on loopback, with the habits by which the real ones cut or alter answers.

`python -m tests.analysis.remote.stand_ins old|new|zoekt FOLDER [LATENCY]` serves a folder as one project.
"""

import base64
import copy
import html
import json
import re
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)


class Request(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        parts, server = urlsplit(self.path), self.server
        self.route, self.query, self.came = unquote(parts.path), parse_qs(parts.query), time.monotonic()
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:  # the client was stopped in mid-request
            self.drop()
            return
        self.body = json.loads(body or "{}")
        self.is_fetch = "/raw/" in self.route or bool(self.body.get("Opts", {}).get("Whole"))
        with server.lock:
            server.requests.append(copy.copy(self))  # a connection's handler is used again
            server.busy += 1
            server.busiest = max(server.busiest, server.busy)
        time.sleep(server.latency)
        with server.lock:
            server.busy -= 1
        if not server.fault(self):
            server.serve(self)

    do_POST = do_CONNECT = do_GET

    def reply(self, status, body=b"", kind="text/plain", **headers):
        if isinstance(body, dict):
            body, kind = json.dumps(body).encode(), "application/json"
        self.begin(status, {"Content-Type": kind, "Content-Length": len(body), **headers})
        self.wfile.write(body)
        return True

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def drop(self):
        self.close_connection = True
        return True

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    """`files` has the bytes of each `project/path`. `fault` may answer a request itself, and then returns True."""

    prefix, request_queue_size = "", 64

    def __init__(self, files=None, latency=0.0, tls=None):
        super().__init__(("127.0.0.1", 0), Request)
        self.files, self.latency, self.fault = files or {}, latency, lambda request: False
        self.requests, self.lock, self.busy, self.busiest = [], threading.Lock(), 0, 0
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}{self.prefix}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.socket.close()

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), OSError):
            raise

    def serve(self, request):
        request.reply(404, b"404 page not found")


class OpenGrok(StandIn):
    """From 1.14.12 on."""

    prefix, is_old, has_projects = "/source", False, True

    def serve(self, request):
        route = request.route.removeprefix(self.prefix) if request.route.startswith(self.prefix) else ""
        if route == "/api/v1/search" and request.command == "GET":
            return self._search(request)
        if route.startswith("/raw/") and route[5:] in self.files:
            return request.reply(200, self.files[route[5:]])
        return request.reply(404, b"<html>Not found</html>", "text/html")

    def _search(self, request):
        query = request.query
        field = next(field for field in ("symbol", "def", "full", "path") if field in query)
        term = query[field][0]
        bare = re.sub(r"\\.", "", term[1:-1] if term.startswith('"') else term)
        if term in ("AND", "OR", "NOT") or re.search(r'[-+&|!(){}\[\]^"~*?\\]', bare):
            return request.reply(400, b"<html>Bad request</html>", "text/html")
        word = re.sub(r"\\(.)", r"\1", term[1:-1] if term.startswith('"') else term)
        known = {path.partition("/")[0] for path in self.files}
        projects = query.get("projects", known) if self.has_projects else known  # an unknown one finds nothing
        paths = [path for path in self._matching(field, word) if path.partition("/")[0] in projects]
        paths = paths[:125] if self.is_old and not self.has_projects else paths
        start, size = int(query.get("start", [0])[0]), int(query.get("maxresults", [1000 if self.is_old else 125])[0])
        page, capped = paths[start : start + size], self.is_old and len(paths) > 100
        results = {f"/{path}": self._rows(path, field, word, capped) for path in page[:: -1 if self.is_old else 1]}
        counts = {"resultCount": len(paths), "startDocument": start, "endDocument": start + len(page) - 1}
        return request.reply(200, {"time": 1, **counts, "results": results})

    @cache  # noqa: B019
    def _matching(self, field, word):
        if field == "path":
            return sorted(path for path in self.files if word.lower() in path.lower().split("/"))
        pattern, needle = _pattern(field, word), word.lower().encode()
        texts = ((path, data.decode("utf-8", "replace")) for path, data in self.files.items() if needle in data.lower())
        return sorted(
            path for path, text in texts if pattern.search(text if field == "full" else COMMENT.sub("", text))
        )

    def _rows(self, path, field, word, capped):
        pattern, rows, hits = _pattern("symbol" if field == "def" else field, word), [], 0
        text = self.files[path][: 1 << 20 if capped else None].decode("utf-8", "replace")
        for number, line in enumerate(text.split("\n"), 1):
            if word.lower() in line.lower() and (match := pattern.search(line)) and not (capped and hits >= 10):
                hits += len(pattern.findall(line))
                parts = (line[: match.start()], match[0], line[match.end() :][:100])
                markup = "{}<b>{}</b>{}".format(*(html.escape(part, False) for part in parts))
                tag = "function" if _pattern("def", word).search(line) else None
                markup = "<html>" + " ".join(markup.split()) if tag else markup
                rows += [{"line": markup, "lineNumber": str(number), "tag": tag}] * bool(tag or field != "def")
        return rows or [{"line": "...", "lineNumber": "", "tag": None}]


def _pattern(field, word):
    whole = rf"(?<!\w){re.escape(word)}(?!\w)"
    if field == "def":
        return re.compile(rf"^(?:[\w#][^\n(=]*)?{whole}[^\n;]*(?:\{{.*)?$", re.MULTILINE)
    return re.compile(whole, re.IGNORECASE if field == "full" else 0)


class OldOpenGrok(OpenGrok):
    """Up to 1.14.11."""

    is_old = True


class Zoekt(StandIn):
    """Built without ctags. Each repository's name has a slash."""

    most_files, largest_file = None, 2 << 20

    def serve(self, request):
        if request.route != "/api/search":
            return super().serve(request)
        if request.command != "POST":
            return request.reply(405, {"Error": "Only POST is supported"})
        try:
            atoms = dict(atom.split(":", 1) for atom in request.body["Q"].split())
            flags = re.ASCII | (0 if atoms.pop("case", "") == "yes" else re.IGNORECASE)
            tests = {name: re.compile(atoms.get(name, "").encode(), flags) for name in ("repo", "file", "content")}
        except (ValueError, re.error) as error:
            return request.reply(400, {"Error": str(error)})
        files, options, matches = [], request.body["Opts"], 0
        for path, data in self.files.items() if "sym" not in atoms else ():
            if matches > options.get("TotalMaxMatchCount", 1_000_000):
                break  # as if each file were a shard: no counter tells of those that were not begun
            data = self._indexed(data)
            if "-content" in atoms and re.search(atoms["-content"].encode(), data):
                continue
            project, _, name = path.partition("/")
            file = {"Repository": f"team/{project}", "FileName": name, "LineMatches": None}
            if tests["repo"].search(file["Repository"].encode()) and tests["file"].search(name.encode()):
                if request.is_fetch:
                    files.append(file | {"Content": base64.b64encode(data).decode()})
                elif lines := self._lines(data, tests["content"]):
                    files.append(file | {"LineMatches": lines})
                    matches += len(lines)
        shown = files[::-1][: self.most_files] or None
        counts = {"Crashes": 0, "FileCount": len(files), "MatchCount": matches, "FilesSkipped": 0, "ShardsSkipped": 0}
        return request.reply(200, {"Result": counts | {"Files": shown}})

    def _indexed(self, data):
        if len(data) > self.largest_file:
            return b"NOT-INDEXED: exceeds the maximum size limit"
        if b"\0" in data:
            return b"NOT-INDEXED: contains binary content"
        return b"NOT-INDEXED: contains too few trigrams" if 0 < len(data) < 3 else data

    @cache  # noqa: B019
    def _lines(self, data, pattern):
        if not re.search(pattern.pattern.replace(rb"\b", b""), data, pattern.flags):
            return []
        found = [(number, line) for number, line in enumerate(data.split(b"\n"), 1) if pattern.search(line)]
        return [
            {"Line": base64.b64encode(line).decode(), "LineNumber": number, "LineFragments": fragments}
            for number, line in found[::-1]
            for fragments in [[{"LineOffset": match.start()} for match in pattern.finditer(line)]]
        ]


KINDS = {"old": OldOpenGrok, "new": OpenGrok, "zoekt": Zoekt}


def files_of(folder):
    files = (file for file in sorted(folder.rglob("*")) if file.is_file() and not file.name.startswith("."))
    return {f"{folder.name}/{file.relative_to(folder)}": file.read_bytes() for file in files}


if __name__ == "__main__":
    kind, folder, *latency = sys.argv[1:]
    with KINDS[kind](files_of(Path(folder)), *map(float, latency)) as server, suppress(KeyboardInterrupt):
        print(server.url, flush=True)
        threading.Event().wait()
