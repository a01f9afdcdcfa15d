"""The reply of OpenGrok's `/api/v1/search`. It has tags but no scopes, and counts files."""

from typing import Any

from xreftui.listing.formats import opengrok_page as page
from xreftui.listing.formats.json_values import as_bytes, at, bytes_at, load, positive
from xreftui.listing.lines import NO_BREAK_SPACE
from xreftui.listing.shapes import path_of, pattern
from xreftui.listing.sink import Sink
from xreftui.model.reference import Row

_BOLD = pattern(rb"<b>([^<]*+)</b>")
# Up to 1.14, a query that matches more files than this gets so many hits of each at most, with no sign of it.
_FILES_SHOWN_WHOLE, _HITS_SHOWN = 100, 10


def read(text: bytes, sink: Sink) -> bool:
    reply = load(text.replace(NO_BREAK_SPACE, b" "))
    if not isinstance(results := at(reply, "results"), dict):
        return False
    sink.no_hits |= not results
    total = positive(reply.get("resultCount"))
    page.note_files(len(results), total, sink)
    most = max((len(hits) for hits in results.values() if isinstance(hits, list)), default=0)
    if max(total, len(results)) > _FILES_SHOWN_WHOLE and 0 < most <= _HITS_SHOWN:
        sink.incomplete("The reply is probably cut: with over 100 files, OpenGrok gives ten hits of each at most.")
    for name, hits in results.items():
        path = path_of(as_bytes(name))
        if not all([_hit(path, hit, sink) for hit in hits] if isinstance(hits, list) and hits else [False]):
            page.note_no_line(path, sink)
    return True


def _hit(path: str, hit: Any, sink: Sink) -> bool:
    if not isinstance(at(hit, "line"), str) or not (number := positive(hit.get("lineNumber"))):
        return False
    markup = bytes_at(hit, "line").removeprefix(b"<html>")
    sink.matches(page.unescape(match) for match in _BOLD.findall(markup))
    text = page.unescape(markup.replace(b"<b>", b"").replace(b"</b>", b"")).replace(b"\n", b" ").rstrip()
    sink.add(Row(path, number, text, None, page.kind_of(bytes_at(hit, "tag"))))
    return True
