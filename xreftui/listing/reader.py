"""Reads lines one at a time, choosing the format as it goes. This is the definition of what a listing means.

A line goes to the current format, failing that to the first format that it opens, and failing that it is skipped.
"""

from collections.abc import Iterator
from importlib import import_module

from xreftui.listing import limits
from xreftui.listing.decoding import BINARY
from xreftui.listing.diagnosis import likely_cause
from xreftui.listing.formats import FORMATS
from xreftui.listing.formats.base import Format
from xreftui.listing.lines import Line, Undecided, Window
from xreftui.listing.report import ListingError
from xreftui.listing.shapes import pattern
from xreftui.listing.sink import Sink

# A Markdown fence or a shell prompt: what follows is another listing.
_BOUNDARY = pattern(
    rb"(?:```|~~~)[`~]*+ ?[\w+-]*+\Z|(?:\([\w.-]++\) )?(?:[$%]|\xe2\x9d\xaf|\xe2\x9e\x9c"
    rb"|[\w.-]++@[\w.-]++(?::[~/][^\s$#]*+| [^\s:]++ )[$#%]|\[[\w.-]++@[^\]]*+\][$#]|PS [^>]*+>|[A-Z]:\\[^>:]*+>\S*+)"
    rb"(?: |\Z)"
)


class Reader:
    def __init__(self, sink: Sink, forced: str | None) -> None:
        self.current: Format | None = None
        self.switches = 0  # how often `current` has changed
        self.line_count = 0
        self._sink = sink
        self._forced = forced is not None
        self._choices = [(name, module) for name, module in FORMATS if forced in (None, name)]
        self._formats: dict[str, Format] = {}
        self._window = Window()
        self._after_blank = True

    @property
    def idle(self) -> bool:
        """Whether every line so far has been read."""
        return not self._window.lines

    def push(self, raw: bytes) -> None:
        self.line_count += 1
        line = Line(self.line_count, raw, self._after_blank)
        self._after_blank = not line.text
        if line.text:
            self._sink.has_content = True
            self._window.lines.append(line)
            self._drain()

    def push_all(self, lines: bytes) -> None:
        """Push each of the newline-terminated `lines`."""
        if lines.isspace():
            self.line_count += lines.count(b"\n")
            self._after_blank = True
            return
        for raw in lines.split(b"\n")[:-1]:
            self.push(raw)

    def count(self, lines: int, found: bool) -> None:
        """Account for non-blank lines that were read in bulk."""
        self.line_count += lines
        self._sink.found |= found
        self._after_blank = False

    def finish(self) -> None:
        """Read the lines that were held back, as if the input ended here."""
        self._window.final = True
        self._drain()
        if self.current:
            self.current.close()

    def _drain(self) -> None:
        lines, sink = self._window.lines, self._sink
        while lines:
            line = lines[0]
            sink.line_number = line.number
            try:
                understood = self._read(line)
            except Undecided:
                return
            lines.popleft()
            if not understood:
                sink.skip(line)
                if not sink.found:
                    self._check_is_listing(line)

    def _check_is_listing(self, skipped: Line) -> None:
        if 0 in skipped.text:
            raise ListingError(BINARY)
        if self._sink.report.skipped_count > limits.SKIPPED_LINES and not self._forced:
            cause = likely_cause(self._sink.report, None)
            raise ListingError(f"{cause} (gave up after {limits.SKIPPED_LINES:,} lines; --format reads on)")

    def _read(self, line: Line) -> bool:
        current, window = self.current, self._window
        if not (current and current.in_document) and _BOUNDARY.match(line.text):
            self._formats.clear()
            self._switch(None)
            return True
        if current and current.read(line, window):
            return True
        for candidate in self._candidates():
            if candidate is not current and candidate.opens(line, window) and self._try(candidate, line):
                return True
        # A format that the user named needs no evidence. Its plainest form is listed last.
        return self._forced and any(self._try(candidate, line) for candidate in reversed(list(self._candidates())))

    def _try(self, candidate: Format, line: Line) -> bool:
        if not candidate.read(line, self._window):
            return False
        self._switch(candidate)
        if candidate.named_on_opening:
            self._sink.format(candidate.name)
        return True

    def _switch(self, to: Format | None) -> None:
        self.current = to
        self.switches += 1

    def _candidates(self) -> Iterator[Format]:
        """Formats are imported only as detection reaches them."""
        for name, module in self._choices:
            if module not in self._formats:
                form = import_module(f"xreftui.listing.formats.{module}").FORMAT
                self._formats[module] = form(name, self._sink, self._forced)
            yield self._formats[module]
