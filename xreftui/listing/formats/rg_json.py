"""`rg --json`: one event a line. Only `match` events are references."""

import binascii
from typing import Any

from xreftui.listing.formats.base import Format
from xreftui.listing.formats.grep_fields import warn_of_binary
from xreftui.listing.formats.json_values import as_bytes, object_on, positive
from xreftui.listing.limits import LINE_NUMBER
from xreftui.listing.lines import Line, Window
from xreftui.listing.shapes import path_of
from xreftui.model.reference import Row

_EVENTS = ("begin", "match", "context", "end", "summary")


class RipgrepJson(Format):
    def opens(self, line: Line, window: Window) -> bool:
        return line.text.startswith(b"{") and b'"data"' in line.text

    def read(self, line: Line, window: Window) -> bool:
        event = object_on(line)
        kind, data = event.get("type"), event.get("data")
        if kind not in _EVENTS or not isinstance(data, dict):
            return False
        name = _bytes(data.get("path"))
        path = path_of(name) if name and name != b"<stdin>" else None
        if kind == "match":
            return self._match(path, data)
        if kind == "end" and data.get("binary_offset") is not None:
            warn_of_binary(path or "on standard input", self.sink)
        elif kind == "summary" and isinstance(stats := data.get("stats"), dict):
            self.sink.no_hits |= stats.get("matches") == 0
        return True

    def _match(self, path: str | None, data: dict[str, Any]) -> bool:
        number, text = positive(data.get("line_number")), _bytes(data.get("lines"))
        if number is None or text is None:
            self.sink.cause = "no references: the matches have no line numbers; run rg without -N"
            return False
        if isinstance(parts := data.get("submatches"), list):
            self.sink.matches(_bytes(part.get("match")) or b"" for part in parts if isinstance(part, dict))
        # A match under --multiline covers several lines, and the plain form lists each.
        for at, part in enumerate(text.removesuffix(b"\n").split(b"\n"), number):
            self.sink.add(Row(path, min(at, LINE_NUMBER), part.rstrip()))
        return True


def _bytes(value: object) -> bytes | None:
    """rg writes `{"text": …}`, or `{"bytes": BASE64}` for what is not UTF-8."""
    if not isinstance(value, dict):
        return None
    if isinstance(text := value.get("text"), str):
        return as_bytes(text)
    try:
        return binascii.a2b_base64(value["bytes"])
    except (KeyError, TypeError, ValueError):
        return None


FORMAT = RipgrepJson
