"""OpenGrok's REST search and `/raw/`. Its rows may be cut or missing with no sign, so each file says if they can be."""

import re
from collections.abc import Iterator, Mapping
from itertools import count
from urllib.parse import quote, urlencode

import msgspec

from xreftui.analysis.remote.client import Client
from xreftui.analysis.remote.engine import MOST_FILES, Found, Sought, decoded
from xreftui.listing.formats.opengrok_page import unescape
from xreftui.model.blind_spots import BlindSpot
from xreftui.model.question import Inquiry

PAGE = 200  # files
_FIELDS = {Sought.DEFINITIONS: ("def",), Sought.CODE: ("symbol",), Sought.TEXT: ("symbol", "full")}
# Up to 1.14.11, a query that matches more files than this gets only so many hits a file, from its first MiB.
_CAPPED_ABOVE, _CAPPED_HITS = 100, 10
_PROJECTLESS_FILES = 125  # where those versions stop, if they have no projects
_MOST_OTHER_CASES = 1000  # files that `full` may add, beyond as many as `symbol` gave
_SAFE_TAIL = 80  # a row is cut about 100 characters after its match


class _Row(msgspec.Struct, rename="camel"):
    line: str | None = None
    line_number: str | int | None = None
    tag: str | None = None


class _Page(msgspec.Struct, rename="camel"):
    result_count: int
    results: dict[str, list[_Row]]


class OpenGrok:
    def __init__(self, client: Client) -> None:
        self._client, self._name, self._projects = client, client.spec.name, client.spec.projects
        self._is_uncapped = False  # it has given more than an old version would
        self._seen_projects: set[str] = set()  # those of the files that it has named

    def search(self, word: str, sought: Sought, inquiry: Inquiry) -> Iterator[list[Found]]:
        """`symbol` is exact but misses files that have the word only in comments; `full` ignores case."""
        seen: set[str] = set()
        lacks: dict[str, None] = {}
        for field in _FIELDS[sought]:
            for page in self._pages(field, word, len(seen), lacks, inquiry):
                yield [found for found in page if found.path not in seen]
                seen.update(found.path for found in page)
        for lack in list(lacks)[:1]:
            inquiry.report_blind_spot(BlindSpot(None, lack))

    def has_project(self, name: str, inquiry: Inquiry) -> bool:
        """Listing the projects needs a token, but each file of one has the project's name in its path."""
        if name not in self._seen_projects:
            self._ask({"path": _escaped(name, "path"), "maxresults": 1, "projects": [name]}, inquiry)
        return name in self._seen_projects

    def read(self, path: str, inquiry: Inquiry) -> bytes:
        reply = self._client.request(f"/raw/{_quoted(path)}", inquiry)
        if reply.is_page:
            raise self._client.error("sent a web page, perhaps to log in, in place of the file")
        return reply.data

    def link(self, path: str, line: int) -> str:
        return f"{self._client.spec.url}/xref/{_quoted(path)}#{line}"

    def _pages(
        self, field: str, word: str, known: int, lacks: dict[str, None], inquiry: Inquiry
    ) -> Iterator[list[Found]]:
        """`known` is how many of its files an earlier, narrower query has given."""
        paths, total = set[str](), 0
        for start in count(0, PAGE):
            page, before = self._page(field, word, start, inquiry), len(paths)
            paths.update(page.results)
            total = max(total, page.result_count)
            if known and total > 2 * known + _MOST_OTHER_CASES:
                lacks[f"{total:,} files have that name in some case, too many to search for it in comments"] = None
                return
            most = max((sum(not row.tag for row in rows) for rows in page.results.values()), default=0)
            self._is_uncapped |= total > _CAPPED_ABOVE and most > _CAPPED_HITS
            is_whole = total <= _CAPPED_ABOVE or self._is_uncapped
            yield [_found(path, rows, is_whole) for path, rows in sorted(page.results.items())]
            if total == known:
                return
            if start + PAGE >= min(total, MOST_FILES) or len(paths) == before:
                break
            inquiry.progress(f"asking {self._name}: {len(paths):,} of {total:,} files")
        if len(paths) < total:
            why = "the most that are read; --project narrows it" if start + PAGE >= MOST_FILES else "and then no more"
            lacks[f"{self._name} gave {len(paths):,} of the {total:,} files that match, {why}"] = None
        elif total == _PROJECTLESS_FILES and not (self._is_uncapped or self._projects):
            lacks[f"{self._name} gave just {total} files, which is where an old OpenGrok with no projects stops"] = None

    def _page(self, field: str, word: str, start: int, inquiry: Inquiry) -> _Page:
        query = {field: _escaped(word, field), "start": start, "maxresults": PAGE, "sort": "fullpath"}
        page = self._ask(query | {"projects": self._projects}, inquiry)
        # A server that is set up with no projects searches everything, whichever are named.
        if self._projects and not all(_project_of(path) in self._projects for path in page.results):
            raise self._client.error(f"has no project named {' or '.join(self._projects)}")
        return page

    def _ask(self, query: Mapping[str, object], inquiry: Inquiry) -> _Page:
        target = urlencode(query, doseq=True, errors="replace")
        page = decoded(self._client, self._client.request(f"/api/v1/search?{target}", inquiry), _Page)
        self._seen_projects.update(map(_project_of, page.results))
        return page


def _project_of(path: str) -> str:
    return path.lstrip("/").partition("/")[0]


def _found(path: str, rows: list[_Row], is_whole: bool) -> Found:
    lines, is_exact = dict[int, bytes](), True
    for row in rows:
        if not row.line or not re.fullmatch(r"[1-9]\d{0,8}", str(row.line_number), re.ASCII):
            is_whole = False
            continue
        markup = row.line.encode()
        lines[int(row.line_number or 0)] = text = _plain(markup)
        # A tagged row has ctags's copy of the line, and other text than ASCII has been through a guessed encoding.
        is_cut = len(_plain(markup.partition(b"</b>")[2])) >= _SAFE_TAIL
        is_exact &= text.isascii() and not (is_cut or row.tag or markup.startswith(b"<html>"))
    return Found(path, sorted(lines.items()), is_exact, is_whole and bool(rows))


def _plain(markup: bytes) -> bytes:
    return unescape(re.sub(rb"^<html>|</?b>", b"", markup)).replace(b"\n", b" ").rstrip()


def _escaped(word: str, field: str) -> str:
    """For Lucene. The server itself escapes colons, but in `full` only pairs of them."""
    text = re.sub(r'[-+&|!(){}\[\]^"~*?\\/]', r"\\\g<0>", word)
    text = re.sub(r"(::)|:", lambda colons: colons[1] or r"\:", text) if field == "full" else text
    return f'"{text}"' if re.search(r"\s|^(AND|OR|NOT)$", text) else text


def _quoted(path: str) -> str:
    return quote(path.lstrip("/"), errors="surrogateescape")
