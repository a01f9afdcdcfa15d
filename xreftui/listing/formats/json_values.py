"""Reading JSON that may be anything: within the limits, and with each value checked before use."""

from typing import Any

from xreftui.listing import limits
from xreftui.listing.lines import Line
from xreftui.listing.report import ListingError
from xreftui.listing.shapes import pattern

_TOKEN = pattern(rb'"(?:[^"\\]++|\\.)*+"?|([\[{])|([\]}])')


def depth_after(text: bytes, depth: int = 0) -> int:
    """The nesting at the end of `text`, given that at its start."""
    for token in _TOKEN.finditer(text):
        depth += (token.lastindex == 1) - (token.lastindex == 2)
        if depth > limits.NESTING:
            raise ListingError(f"the JSON is nested deeper than the limit of {limits.NESTING} levels")
    return depth


def load(text: bytes) -> Any:
    """The value in `text`, or None if it is not JSON. Stray bytes survive, to come back through `as_bytes`."""
    import json

    if text.count(b"[") + text.count(b"{") > limits.NESTING:
        depth_after(text)
    try:
        return json.loads(text.decode("utf-8", "surrogateescape"), strict=False)
    except ValueError:
        return None


def object_on(line: Line) -> dict[str, Any]:
    """The object that fills `line`; empty if there is none."""
    if not line.text.startswith(b"{"):
        return {}
    # The raw line keeps no-break spaces inside strings; the cleaned one mends those outside them.
    value = load(line.raw) or load(line.text)
    return value if isinstance(value, dict) else {}


def as_bytes(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return text.encode("utf-8", "replace")


def positive(value: Any) -> int | None:
    """`value` as a line number or a count, whether it was written as a number or as a string."""
    is_digits = isinstance(value, str) and value.isascii() and value.strip().isdigit() and len(value) < 12
    if is_digits or (isinstance(value, float) and value.is_integer()):
        value = int(value)
    return value if type(value) is int and 0 < value <= limits.LINE_NUMBER else None
