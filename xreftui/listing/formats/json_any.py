"""Any JSON, as one document or as a value a line. It finds where each value ends, and offers it to the readers.

A document that is no listing is taken too, so that its lines are not read as something else.
"""

from functools import cached_property
from importlib import import_module

from xreftui.listing import limits
from xreftui.listing.formats.document import Document
from xreftui.listing.formats.json_values import load, nesting
from xreftui.listing.lines import NO_BREAK_SPACE, Line, Window
from xreftui.listing.shapes import pattern

# The name for --format, the module, and what a value must hold to be worth that module's import and its time.
# Each module's `read(text, sink)` says whether the value is its own.
_READERS = (
    ("sarif", "sarif", b'"runs"'),
    ("rg-json", "rg_json", b'"data"'),
    ("opengrok", "opengrok_rest", b'"results"'),
    ("xreftui", "own_json", b'"text"'),
    ("json", "json_records", b""),
)
_START = pattern(rb'\{\s*+(?:"[^"]*+"\s*+:|\Z)|\[\s*+(?:[\[{]|\]?\Z)')
_MEMBER = pattern(rb'["{\[\]]')


class Json(Document):
    _depth = 0
    _by_line = ""  # the reader that took the last line as a whole value

    @property
    def limit(self) -> int:
        return limits.JSON_BYTES

    @cached_property
    def _readers(self) -> list[tuple[str, str, bytes]]:
        return [reader for reader in _READERS if not self.forced or reader[0] == self.name]

    def opens(self, line: Line, window: Window) -> bool:
        return bool(_START.match(line.text) and (len(line.text) > 1 or _MEMBER.match(window.following())))

    def read(self, line: Line, window: Window) -> bool:
        if self.in_document or not line.text.startswith(b'{"'):
            return super().read(line, window)
        is_small = line.text.endswith(b"}") and line.text.count(b"{") + line.text.count(b"[") < limits.NESTING
        if is_small and (name := self._offer(line.raw)):
            self._by_line = name
            return True
        # A broken line of JSON Lines must not swallow the sound ones after it.
        return not (self._by_line and nesting(line.raw)[1] is None) and super().read(line, window)

    def ends(self, line: Line) -> bool:
        self._depth, closed = nesting(line.raw, self._depth)
        return closed is not None

    def absorb(self, lines: bytes, first: int) -> int:
        if self.in_document:
            depth, closed = nesting(lines[:-1], self._depth)
            if closed is not None:  # that line is left to `read`
                lines = lines[: -len(lines.split(b"\n", closed)[-1])]
                depth = nesting(lines[:-1], self._depth)[0]
            if lines:
                self.keep(first, lines[:-1])
                self._depth = depth
            return len(lines)
        is_rg = self._by_line == "rg-json" and import_module("xreftui.listing.formats.rg_json").read(lines, self.sink)
        return len(lines) if is_rg else 0

    def parse(self, document: bytes) -> bool:
        self._depth = 0
        if self._offer(document):
            return True
        what = "is not from OpenGrok, rg, ruff, ESLint, cargo or xreftui, and is not SARIF"
        self.sink.cause = (
            self.sink.cause or f"no references: this JSON {what if load(document) else 'is broken or cut short'}"
        )
        return False

    def _offer(self, value: bytes) -> str:
        """The name of the reader that takes `value`, if any does."""
        # No-break spaces inside strings are the producer's. If there is no plain space, all may be a web page's.
        for text in dict.fromkeys((value, value.replace(NO_BREAK_SPACE, b" "))):
            for name, module, sign in self._readers:
                if sign in text and import_module(f"xreftui.listing.formats.{module}").read(text, self.sink):
                    self.sink.format(name)
                    return name
        return ""
