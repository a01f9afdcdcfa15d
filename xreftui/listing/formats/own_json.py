"""What `xreftui --print json` writes: one reference a line."""

from xreftui.listing.formats.base import Format
from xreftui.listing.formats.json_values import as_bytes, object_on, positive
from xreftui.listing.lines import Line, Window
from xreftui.listing.shapes import path_of
from xreftui.model.reference import Kind, Row, decode

_KINDS = {kind.label: kind for kind in Kind}


class OwnJson(Format):
    def opens(self, line: Line, window: Window) -> bool:
        return line.text.startswith(b"{") and b'"line"' in line.text and b'"text"' in line.text

    def read(self, line: Line, window: Window) -> bool:
        fields = object_on(line)
        path, text, function, kind = (fields.get(name) for name in ("path", "text", "function", "kind"))
        number = positive(fields.get("line"))
        if number is None or not isinstance(text, str) or "path" not in fields:
            return False
        if not all(isinstance(value, str | None) for value in (path, function, kind)):
            return False
        self.sink.add(
            Row(
                path_of(as_bytes(path)) if path else None,
                number,
                as_bytes(text).replace(b"\n", b" ").rstrip(),
                decode(as_bytes(function)).replace("\n", " ") if function else None,
                _KINDS.get(kind, Kind.UNKNOWN),
                positive(fields.get("occurrences")) or 1,
            )
        )
        return True


FORMAT = OwnJson
