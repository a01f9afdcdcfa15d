"""The reply of OpenGrok's `/api/v1/search`, compact or indented. It has tags but no scopes, and counts files."""

from typing import Any

from xreftui.listing.formats import opengrok_page as page
from xreftui.listing.formats.document import Document
from xreftui.listing.formats.json_values import as_bytes, depth_after, load, positive
from xreftui.listing.lines import NO_BREAK_SPACE, Line, Window
from xreftui.listing.shapes import path_of, pattern
from xreftui.model.reference import Row

# Any JSON document opens here, so that its lines are not taken for something else and its nesting is checked.
_START = pattern(rb'\{\s*+(?:"[^"]*+"\s*+:|\Z)|\[\s*+(?:[\[{]|\Z)')
_MEMBER = pattern(rb'["{\[]')
_BOLD = pattern(rb"<b>([^<]*+)</b>")


class OpenGrokRest(Document):
    _depth = 0

    def opens(self, line: Line, window: Window) -> bool:
        if not _START.match(line.text):
            return False
        if len(line.text) == 1:
            return bool(_MEMBER.match(window.following()))
        # A broken line of JSON Lines must not swallow the sound ones after it.
        return b'"result' in line.text or not (self.sink.found and line.text.startswith(b"{"))

    def ends(self, line: Line) -> bool:
        self._depth = max(0, depth_after(line.text, self._depth))
        return self._depth == 0

    def parse(self, document: bytes) -> bool:
        self._depth = 0
        reply = load(document.replace(NO_BREAK_SPACE, b" "))
        if not isinstance(reply, dict) or not isinstance(results := reply.get("results"), dict):
            what = "is broken or cut short" if reply is None else "is not from OpenGrok, rg --json or xreftui"
            self.sink.cause = self.sink.cause or f"no references: this JSON {what}"
            return False
        self.sink.format(self.name)
        self.sink.no_hits |= not results
        page.note_files(len(results), positive(reply.get("resultCount")) or 0, self.sink)
        for name, hits in results.items():
            path = path_of(as_bytes(name))
            if not all([self._hit(path, hit) for hit in hits] if isinstance(hits, list) and hits else [False]):
                page.note_no_line(path, self.sink)
        return True

    def _hit(self, path: str, hit: Any) -> bool:
        if not isinstance(hit, dict) or not isinstance(hit.get("line"), str):
            return False
        if (number := positive(hit.get("lineNumber"))) is None:
            return False
        markup, tag = as_bytes(hit["line"]).removeprefix(b"<html>"), hit.get("tag")
        self.sink.matches(page.unescape(match) for match in _BOLD.findall(markup))
        text = page.unescape(markup.replace(b"<b>", b"").replace(b"</b>", b"")).replace(b"\n", b" ").rstrip()
        self.sink.add(Row(path, number, text, None, page.kind_of(as_bytes(tag) if isinstance(tag, str) else None)))
        return True


FORMAT = OpenGrokRest
