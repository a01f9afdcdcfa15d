"""JSON that is a list of records, or a record a line. A producer is the routes to its fields."""

from typing import Any, NamedTuple

from xreftui.listing.formats.json_values import at, bytes_at, list_at, load, positive
from xreftui.listing.formats.messages import as_note, finding
from xreftui.listing.shapes import path_of
from xreftui.listing.sink import Sink
from xreftui.model.reference import Row, decode


class _Producer(NamedTuple):
    path: str
    line: str
    column: str
    text: str = ""  # quoted source; a producer with none has a "message"
    rule: str = ""
    severity: str = "severity"
    each: str = ""  # the list of a file's hits, if a record stands for a file
    lines_from: int = 1
    columns_from: int = 1


_PRODUCERS = (
    _Producer("filename", "location.row", "location.column", rule="code"),  # ruff
    _Producer("filePath", "line", "column", rule="ruleId", each="messages"),  # ESLint
    _Producer("file", "line", "column", "match", each="matches"),  # ugrep
    _Producer("file", "range.start.line", "range.start.column", "lines", lines_from=0, columns_from=0),  # ast-grep
    _Producer("file", "line", "column", rule="code", columns_from=0),  # mypy
    _Producer("path", "line", "column", rule="message-id", severity="type", columns_from=0),  # pylint
)
_CARGO_EVENTS = ("compiler-artifact", "build-script-executed", "build-finished")
_NUMBERED_SEVERITIES = {"1": "warning", "2": "error"}  # ESLint's


def read(text: bytes, sink: Sink) -> bool:
    value = load(text)
    if at(value, "reason") in _CARGO_EVENTS:
        sink.no_hits |= value.get("success") is True
        return True
    diagnostic = value["message"] if at(value, "reason") == "compiler-message" and "message" in value else value
    if isinstance(at(diagnostic, "spans"), list):
        return _read_rustc(diagnostic, sink)
    records = value if isinstance(value, list) else [value]
    producer = next((producer for producer in _PRODUCERS if records and _fits(producer, records[0])), None)
    if producer is None:
        sink.no_hits |= not records
        return not records
    sink.no_hits |= not sink.cause
    for record in records:
        path = bytes_at(record, producer.path)
        for hit in list_at(record, producer.each) if producer.each else [record]:
            if path and (found := _row(producer, path_of(path), hit)):
                sink.add(found)
            else:
                sink.unplaced(bytes_at(hit, "message") or path)
    return True


def _fits(producer: _Producer, record: Any) -> bool:
    if not bytes_at(record, producer.path):
        return False
    if producer.each:
        return isinstance(at(record, producer.each), list)
    return isinstance(at(record, producer.line), int) and isinstance(at(record, producer.text or "message"), str)


def _row(producer: _Producer, path: str, hit: Any) -> Row | None:
    line = positive(at(hit, producer.line), 1 - producer.lines_from)
    column = positive(at(hit, producer.column), 1 - producer.columns_from)
    if not line or at(hit, "cell") is not None:  # a notebook's lines are not its file's
        return None
    if producer.text:
        return Row(path, line, bytes_at(hit, producer.text).partition(b"\n")[0].rstrip(), column=column)
    severity = str(at(hit, producer.severity) or "")
    rule = decode(bytes_at(hit, producer.rule))
    return finding(path, line, column, bytes_at(hit, "message"), rule, _NUMBERED_SEVERITIES.get(severity, severity))


def _read_rustc(diagnostic: dict[str, Any], sink: Sink) -> bool:
    """A diagnostic, and those of its notes that have a place. One with no place at all is a closing summary."""
    for part in (diagnostic, *list_at(diagnostic, "children")):
        span = next((span for span in list_at(part, "spans") if at(span, "is_primary")), None)
        path, line = bytes_at(span, "file_name"), positive(at(span, "line_start"))
        if part is diagnostic and not (path and line):
            break
        if path and line and (part is diagnostic or at(span, "suggested_replacement") is None):
            rule, level = (decode(bytes_at(part, route)) for route in ("code.code", "level"))
            column = positive(at(span, "column_start"))
            found = finding(path_of(path), line, column, bytes_at(part, "message"), rule, level)
            sink.add(found if part is diagnostic else as_note(found))
    return True
