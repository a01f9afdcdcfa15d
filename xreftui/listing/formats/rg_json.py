"""`rg --json`: one event a line. Only `match` events are references."""

from typing import Annotated, Literal

import msgspec

from xreftui.listing.formats.grep_fields import characters, warn_of_binary
from xreftui.listing.limits import LINE_NUMBER
from xreftui.listing.shapes import path_of
from xreftui.listing.sink import Sink
from xreftui.model.reference import Kind, Row, decode


class _Text(msgspec.Struct, gc=False):
    text: str = ""
    encoded: bytes = msgspec.field(default=b"", name="bytes")  # in place of a text that is not UTF-8


class _Match(msgspec.Struct, gc=False):
    match: _Text | None = None
    start: Annotated[int, msgspec.Meta(ge=-1, lt=LINE_NUMBER)] = -1


class _Statistics(msgspec.Struct, gc=False):
    matches: int | None = None


class _Data(msgspec.Struct, gc=False):
    path: _Text | None = None
    lines: _Text | None = None
    line_number: Annotated[int, msgspec.Meta(gt=0, le=LINE_NUMBER)] | None = None
    submatches: tuple[_Match, ...] = ()
    binary_offset: int | None = None
    stats: _Statistics | None = None


class _Event(msgspec.Struct, gc=False):
    type: Literal["begin", "match", "context", "end", "summary"]
    data: _Data


_DECODER = msgspec.json.Decoder(_Event)


def read(lines: bytes, sink: Sink) -> bool:
    """Reads one event, or a block of lines that are all events."""
    try:
        events = _DECODER.decode_lines(lines if lines.isascii() else decode(lines))
    except (msgspec.DecodeError, RecursionError):
        return False
    if lines.endswith(b"\n") and len(events) != lines.count(b"\n"):
        return False
    if any(event.type == "match" and not (event.data.line_number and event.data.lines) for event in events):
        sink.cause = "no references: the matches have no line numbers; run rg without -N"
        return False
    name, path, matches = None, None, dict[bytes, None]()
    for event in events:
        data = event.data
        if data.path != name:
            name = data.path
            path = path_of(raw) if (raw := _bytes(name)) not in (b"", b"<stdin>") else None
        if event.type == "match" and (number := data.line_number):
            text, column = _bytes(data.lines), 0
            for found in data.submatches:
                matches[_bytes(found.match)] = None
                column = column or characters(text, found.start + 1)
            # A match under --multiline covers several lines, and the plain form lists each.
            for part in text.removesuffix(b"\n").split(b"\n"):
                sink.add(Row(path, number, part.rstrip(), None, Kind.UNKNOWN, 1, column))
                number, column = min(number + 1, LINE_NUMBER), 0
        elif event.type == "end" and data.binary_offset is not None:
            warn_of_binary(path or "on standard input", sink)
        elif event.type == "summary" and data.stats:
            sink.no_hits |= data.stats.matches == 0
    sink.matches(matches)
    return True


def _bytes(value: _Text | None) -> bytes:
    return (value.encoded or value.text.encode()) if value else b""
