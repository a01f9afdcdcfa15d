"""What `xreftui --print json` writes: one reference a line."""

from xreftui.listing.formats.json_values import bytes_at, load, positive
from xreftui.listing.shapes import path_of
from xreftui.listing.sink import Sink
from xreftui.model.reference import CERTAIN, POSSIBLE, SEVERITIES, Detail, Kind, Row, decode

_KINDS = {kind.label: kind for kind in Kind}


def read(text: bytes, sink: Sink) -> bool:
    fields = load(text)
    if not isinstance(fields, dict) or "path" not in fields or not isinstance(fields.get("text"), str):
        return False
    if not all(isinstance(fields.get(name), str | None) for name in ("path", "function", "kind")):
        return False
    path, function, message, rule, severity = (
        bytes_at(fields, name).replace(b"\n", b" ") if name != "path" else bytes_at(fields, name)
        for name in ("path", "function", "message", "rule", "severity")
    )
    line = positive(fields.get("line"))
    if not line and not (function and fields.get("line", 0) is None):  # a frame may have only a name
        return False
    is_message = fields.get("message") == fields["text"]
    detail = Detail(
        is_message=is_message,
        rule=decode(rule) or None,
        severity=decode(severity) if decode(severity) in SEVERITIES else None,
        depth=positive(fields.get("depth")) or None,
        trace=None if is_message else decode(message) or None,
        source=bytes_at(fields, "source").rstrip() or None if is_message else None,
        certainty=fields["certainty"] if fields.get("certainty") in (CERTAIN, POSSIBLE) else None,
    )
    sink.add(
        Row(
            path_of(path) if path else None,
            line,
            bytes_at(fields, "text").replace(b"\n", b" ").rstrip(),
            decode(function) or None,
            _KINDS.get(fields.get("kind"), Kind.UNKNOWN),
            positive(fields.get("occurrences")) or 1,
            positive(fields.get("column")),
            detail,
        )
    )
    return True
