"""Reading JSON that may be anything: within the limits, and with each value checked before use."""

import json
from typing import Any

import numpy as np

from xreftui.listing import limits
from xreftui.listing.report import ListingError
from xreftui.listing.shapes import pattern
from xreftui.runtime.spans import as_array

_NOT_STRUCTURE = bytes(byte for byte in range(256) if byte not in b'"[]{}\n')
_STRING = pattern(rb'"[^"\n]*+"?')
_STEP = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)], np.int8)


def nesting(lines: bytes, depth: int = 0) -> tuple[int, int | None]:
    """The depth after `lines`, given that before them, or else 0 and which of them is the first to end at no depth."""
    structure = lines.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE)
    marks = as_array(_STRING.sub(b"", structure.replace(b'""', b"")) + b"\n")
    depths = np.cumsum(_STEP[marks], dtype=np.int32) + depth
    line_ends = np.flatnonzero(marks == ord("\n"))
    closed = np.flatnonzero(depths[line_ends] <= 0)[:1].tolist()
    if depths[: line_ends[closed[0]] + 1 if closed else None].max() > limits.NESTING:
        raise ListingError(f"the JSON is nested deeper than the limit of {limits.NESTING} levels")
    return (0, closed[0]) if closed else (int(depths[-1]), None)


def load(text: bytes) -> Any:
    """The value in `text`, or None if it is not JSON. Stray bytes survive, to come back through `bytes_at`."""
    try:
        return json.loads(text.decode("utf-8", "surrogateescape"), strict=False)
    except (ValueError, RecursionError):
        return None


def at(value: Any, route: str) -> Any:
    """What lies along a `route` of keys with dots between them; None if anything on the way is missing."""
    for key in route.split("."):
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def list_at(value: Any, route: str) -> list[Any]:
    return found if isinstance(found := at(value, route), list) else []


def bytes_at(value: Any, route: str) -> bytes:
    return as_bytes(found) if isinstance(found := at(value, route), str) else b""


def as_bytes(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return text.encode("utf-8", "replace")


def positive(value: Any, plus: int = 0) -> int:
    """`value + plus` as a line number or a count, whether it was written as a number or as a string; else 0."""
    is_digits = isinstance(value, str) and value.isascii() and value.strip().isdigit() and len(value) < 12
    if is_digits or (isinstance(value, float) and value.is_integer()):
        value = int(value)
    return value + plus if type(value) is int and 0 < value + plus <= limits.LINE_NUMBER else 0
