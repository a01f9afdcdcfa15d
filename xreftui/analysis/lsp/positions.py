"""Between a server's URIs, lines and code units and the checkout's paths, lines and characters.

In the checkout a byte order mark is no character, lines end at `\\n`, and a byte that is not UTF-8 is one character.
"""

import os
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

from xreftui.analysis.lsp.line_ends import NEWLINE, LineEnd, LineTable
from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.paths.words import plain_text
from xreftui.model.errors import XreftuiError
from xreftui.model.reference import decode

_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_FILES_HELD = 32


class Spot(NamedTuple):
    """Where a name starts, counted from 1. Outside the checkout, `path` is the server's URI."""

    path: str
    line: int
    column: int
    inside: bool = True


class UnaskableError(XreftuiError):
    """The server is well, but cannot be asked about that place."""


class _File(NamedTuple):
    lines: LineTable  # as xreftui counts them
    server_lines: list[LineTable]  # under each rule that the server may have
    has_bom: bool
    stray_lines: set[int]  # from 0: those with bytes that are not UTF-8


class Positions:
    """For one question: it holds on to the files that it has read."""

    def __init__(self, checkout: Checkout, encoding: str, line_ends: Sequence[LineEnd]) -> None:
        self._checkout, self._line_ends = checkout, line_ends
        self._codec, self._unit = _UNITS[encoding]
        self._file = lru_cache(_FILES_HELD)(self._read)
        self.path_of = cache(self._path_of)
        self.mentioned: set[str] = set()  # the files that the server has named
        self.ambiguous: set[Spot] = set()  # under another rule for line ends, the server meant another such name

    def text(self, path: str, line: int) -> str | None:
        lines = self._file(path).lines
        return lines.text_of(line - 1) if 0 < line <= len(lines) else None

    def holds(self, spot: Spot, name: str) -> bool:
        """Whether `name` stands at `spot`, and the server can have meant no other."""
        text = self.text(spot.path, spot.line) if spot.inside else None
        return spot.column in occurrences(text or "", name) and spot not in self.ambiguous

    def word_at(self, spot: Spot) -> str:
        """The identifier that starts at `spot`, or else nothing."""
        text = self.text(spot.path, spot.line) if spot.inside else None
        word = re.compile(r"(?<![\w$])[\w$]+").match(text or "", spot.column - 1)
        return word[0] if word else ""

    def position(self, spot: Spot) -> dict[str, int]:
        """`spot` as the server counts."""
        if self.text(spot.path, spot.line) is None:
            raise UnaskableError(f"{spot.path} has no line {spot.line}")
        file = self._file(spot.path)
        offset = file.lines.start_of(spot.line - 1) + spot.column - 1
        readings = {self._line_and_units(lines, offset) for lines in file.server_lines}
        if len(readings) > 1:
            raise UnaskableError(f"{spot.path} has line ends that servers count in different ways")
        line, units = readings.pop()
        return {"line": line, "character": units}

    def spots(self, reply: Any, name: str) -> list[Spot]:
        """Where `name` stands in each of a reply's locations or links."""
        return [self.name_within(location, name) for location in locations_in(reply)]

    def spot(self, location: Any, name: str) -> Spot:
        """The start of a location, link or hierarchy item, which should be that of `name`."""
        uri, span = _uri_and_span(location)
        return self._locate(uri, span["start"], span["start"], name)

    def name_within(self, location: Any, name: str) -> Spot:
        """Where `name` first stands in a location that may span a whole definition; or else the location's start."""
        uri, span = _uri_and_span(location)
        return self._locate(uri, span["start"], span["end"], name)

    def _locate(self, uri: str, start: Any, end: Any, name: str) -> Spot:
        line, units = int(start["line"]), int(start["character"])
        path = self.path_of(uri)
        if path is None:
            return Spot(uri, line + 1, units + 1, inside=False)
        self.mentioned.add(path)
        file = self._file(path)
        readings = [
            self._reading(path, self._offset(lines, start), self._offset(lines, end), name)
            for lines in file.server_lines
            if 0 <= line < len(lines)
        ]
        if not readings:
            return Spot(path, line + 1, units + 1)  # no such line
        named = [spot for spot in readings if spot.column in occurrences(self.text(path, spot.line) or "", name)]
        if len(set(named)) > 1:
            self.ambiguous.add(named[0])
        return (named or readings)[0]

    def _reading(self, path: str, start: int, end: int, name: str) -> Spot:
        """The first `name` that starts between two offsets; or else the first offset."""
        file = self._file(path)
        match = _whole_word(name).search(file.lines.text, start, max(start, end) + len(name) + 1)
        is_within = match is not None and (match.start() == start or match.start() < end)
        offset = match.start() if match and is_within else start
        line = file.lines.line_at(offset)
        column = offset - file.lines.start_of(line) + 1
        # A server that read the file itself counts stray bytes, and a byte order mark, in its own way.
        if line in file.stray_lines or (file.has_bom and line == 0):
            column = nearest(occurrences(file.lines.text_of(line), name), column, len(name)) or column
        return Spot(path, line + 1, column)

    def _offset(self, lines: LineTable, position: Any) -> int:
        """A position past the end of its line, or of the text, stands for that end."""
        line = int(position["line"])
        if line >= len(lines):
            return len(lines.text)
        before = lines.text_of(line).encode(self._codec)[: max(int(position["character"]), 0) * self._unit]
        return lines.start_of(line) + len(before.decode(self._codec, "ignore"))

    def _line_and_units(self, lines: LineTable, offset: int) -> tuple[int, int]:
        line = lines.line_at(offset)
        before = lines.text[lines.start_of(line) : offset]
        return line, len(before.encode(self._codec)) // self._unit

    def _read(self, path: str) -> _File:
        raw = self._checkout.read(path) or b""
        data = plain_text(raw)
        text = decode(data)
        lines = LineTable(text, NEWLINE)
        server_lines = [lines if rule is NEWLINE else LineTable(text, rule) for rule in self._line_ends]
        byte_lines = data.split(b"\n") if text.encode() != data else []
        stray_lines = {number for number, line in enumerate(byte_lines) if decode(line).encode() != line}
        return _File(lines, server_lines, has_bom=raw[:3] != data[:3], stray_lines=stray_lines)

    def _path_of(self, uri: str) -> str | None:
        parts = urlsplit(uri)
        if parts.scheme != "file" or parts.netloc not in ("", "localhost"):
            return None
        real = Path(os.path.realpath(os.fsdecode(unquote_to_bytes(parts.path))))
        return real.relative_to(self._checkout.root).as_posix() if real.is_relative_to(self._checkout.root) else None


def locations_in(reply: Any) -> list[Any]:
    """A reply may be one location, a list of them, or null."""
    return [reply] if isinstance(reply, dict) else reply or []


def _uri_and_span(location: Any) -> tuple[str, Any]:
    uri = location.get("targetUri") or location["uri"]
    return uri, location.get("targetSelectionRange") or location.get("selectionRange") or location["range"]


def _whole_word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")


def occurrences(text: str, name: str) -> list[int]:
    """The columns at which `name` stands as a whole word."""
    return [match.start() + 1 for match in _whole_word(name).finditer(text)]


def nearest(starts: Sequence[int], column: int, length: int) -> int | None:
    """Of words of that length, the start of the one that holds `column` or comes closest to it."""
    return min(starts, key=lambda start: max(start - column, column - (start + length - 1), 0), default=None)
