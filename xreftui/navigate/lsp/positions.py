"""Between a server's URIs and code units and the checkout's paths and characters.

A byte order mark is no character, lines end at `\\n`, and a byte that is not UTF-8 is one character.
"""

import os
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.paths.words import plain_text
from xreftui.model.reference import decode

_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_FILES_HELD = 32


class Spot(NamedTuple):
    """Where a name starts, counted from 1. Outside the checkout, `path` is the server's URI."""

    path: str
    line: int
    column: int
    inside: bool = True


class Positions:
    """For one question: it holds on to the files that it has read."""

    def __init__(self, checkout: Checkout, encoding: str) -> None:
        self._checkout = checkout
        self._codec, self._unit = _UNITS[encoding]
        self.lines = lru_cache(_FILES_HELD)(self._read_lines)
        self.path_of = cache(self._path_of)
        self.mentioned: set[str] = set()  # the files that the server has named

    def text(self, path: str, line: int) -> str | None:
        lines = self.lines(path)
        return decode(lines[line - 1]) if 0 < line <= len(lines) else None

    def position(self, spot: Spot) -> dict[str, int]:
        before = (self.text(spot.path, spot.line) or "")[: spot.column - 1]
        return {"line": spot.line - 1, "character": len(before.encode(self._codec)) // self._unit}

    def spots(self, reply: Any, name: str) -> list[Spot]:
        """The starts of a reply's locations, links or hierarchy items, which should be those of `name`."""
        locations = [reply] if isinstance(reply, dict) else reply or []
        return [self.spot(location, name) for location in locations]

    def spot(self, location: Any, name: str) -> Spot:
        uri = location.get("targetUri") or location["uri"]
        span = location.get("targetSelectionRange") or location.get("selectionRange") or location["range"]
        line, units = int(span["start"]["line"]) + 1, int(span["start"]["character"])
        path = self.path_of(uri)
        if path is None:
            return Spot(uri, line, units + 1, inside=False)
        self.mentioned.add(path)
        text = self.text(path, line) or ""
        if line > 1 and text.isascii():
            return Spot(path, line, units + 1)
        # A server that read the file itself counts stray bytes, and a byte order mark, in its own way.
        column = len(text.encode(self._codec)[: units * self._unit].decode(self._codec, "ignore")) + 1
        return Spot(path, line, nearest(occurrences(text, name), column, len(name)) or column)

    def name_within(self, location: Any, name: str) -> Spot:
        """Where `name` stands in a location that may span a whole definition."""
        start = self.spot(location, name)
        if start.inside:
            for line in range(start.line, location["range"]["end"]["line"] + 2):
                for column in occurrences(self.text(start.path, line) or "", name):
                    if line > start.line or column >= start.column:
                        return Spot(start.path, line, column)
        return start

    def _read_lines(self, path: str) -> list[bytes]:
        data = self._checkout.read(path)
        return [] if data is None else plain_text(data).split(b"\n")

    def _path_of(self, uri: str) -> str | None:
        parts = urlsplit(uri)
        if parts.scheme != "file" or parts.netloc not in ("", "localhost"):
            return None
        real = Path(os.path.realpath(os.fsdecode(unquote_to_bytes(parts.path))))
        return real.relative_to(self._checkout.root).as_posix() if real.is_relative_to(self._checkout.root) else None


def occurrences(text: str, name: str) -> list[int]:
    """The columns at which `name` stands as a whole word."""
    return [match.start() + 1 for match in re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", text)]


def nearest(starts: Sequence[int], column: int, length: int) -> int | None:
    """Of words of that length, the start of the one that holds `column` or comes closest to it."""
    return min(starts, key=lambda start: max(start - column, column - (start + length - 1), 0), default=None)
