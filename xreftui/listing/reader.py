"""Reads lines one at a time, choosing the format as it goes. This is the definition of what a listing means.

A line goes to the current format, failing that to the first format that it opens, and failing that it is skipped.
"""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module

from xreftui.listing import limits
from xreftui.listing.decoding import BINARY
from xreftui.listing.diagnosis import likely_cause
from xreftui.listing.formats import FORMATS, PLAIN
from xreftui.listing.formats.base import Format
from xreftui.listing.lines import ESCAPE, Line, Undecided, Window
from xreftui.listing.report import ListingError
from xreftui.listing.shapes import pattern
from xreftui.listing.sink import Sink

# A Markdown fence, vim's command or a shell prompt: what follows is another listing.
_BOUNDARY = pattern(
    rb"(?:```|~~~)[`~]*+ ?[\w+-]*+\Z|:(?:cl|lli)(?:i?st|i)?!?\Z"
    rb"|(?:\([\w.-]++\) )?(?:[$%]|\xe2\x9d\xaf|\xe2\x9e\x9c"
    rb"|[\w.-]++@[\w.-]++(?::[~/][^\s$#]*+| [^\s:]++ )[$#%]|\[[\w.-]++@[^\]]*+\][$#]|PS [^>]*+>|[A-Z]:\\[^>:]*+>\S*+)"
    rb"(?: |\Z)"
)
_TIME = pattern(rb"\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} [ \d]\d )\d\d:\d\d:\d\d|\[ *+\d++\.\d++\]")
# How the listings start that are opened most, and by the million. They are spared loading the other formats.
_IS_PLAIN = pattern(rb"xref: |[\w./+-]+\.\w++(?::\d++:(?:[A-Za-z_#/{}]|(?:\d++:)?(?:\t|  | \*[ /]))| \S++ \d++ )")
_PREAMBLE_LINES = 10


class Reader:
    def __init__(self, sink: Sink, forced: str | None) -> None:
        self.current: Format | None = None
        self.switches = 0  # how often `current` has changed
        self.line_count = 0
        self._sink = sink
        self._forced = forced is not None
        self._choices = [*{choice[2]: choice for choice in FORMATS if forced in (None, choice[0])}.values()]
        self._formats: dict[str, Format] = {}
        self._window = Window()
        self._unread = 0  # lines skipped since the format last changed
        self._skipped = Counter[int]()  # before the first reference, by the limit that they count towards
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

    def absorb(self, lines: bytes) -> int:
        """Offer the `lines` to the current format all at once. Returns how many bytes it took."""
        if not (self.current and self.idle) or ESCAPE in lines or BOM_UTF8 in lines:
            return 0
        taken = self.current.absorb(lines, self.line_count + 1)
        self.line_count += lines.count(b"\n", 0, taken)
        return taken

    def count(self, lines: int, found: bool, ends_blank: bool) -> None:
        """Account for lines that were read in bulk."""
        self.line_count += lines
        self._sink.found |= found
        self._sink.just_skipped = b""
        self._after_blank = ends_blank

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
            sink.just_skipped = b"" if understood else line.text
            if not understood:
                sink.skip(line)
                self._unread += 1
                sink.doubts_numbers |= self._unread > _PREAMBLE_LINES
                if not sink.found:
                    self._check_is_listing(line)

    def _check_is_listing(self, skipped: Line) -> None:
        if 0 in skipped.text:
            raise ListingError(BINARY)
        limit = limits.SKIPPED_LOG_LINES if _TIME.match(skipped.text) else limits.SKIPPED_LINES
        self._skipped[limit] += 1
        if self._skipped[limit] > limit and not self._forced:
            cause = likely_cause(self._sink.report, None)
            raise ListingError(f"{cause} (gave up after {limit:,} lines; --format, such as --format trace, reads on)")

    def _read(self, line: Line) -> bool:
        current, window = self.current, self._window
        if not (current and current.in_document) and _BOUNDARY.match(line.text):
            if current:
                current.close()
            self._formats.clear()
            vars(self).pop("_log_formats", None)
            self._switch(None)
            return True
        if (current and current.read(line, window)) or not line.text.strip(b"> "):  # a mail's quoted blank line
            return True
        for candidate in self._log_formats if _TIME.match(line.text) else self._candidates(line.text):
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
        self.current, self._unread = to, 0
        self._sink.doubts_numbers = bool(to and to.in_logs)
        self.switches += 1

    @cached_property
    def _log_formats(self) -> list[Format]:
        return [form for form in self._candidates() if form.in_logs]

    def _candidates(self, text: bytes = b"") -> Iterator[Format]:
        """Formats are imported only as detection reaches them."""
        for name, module, form in PLAIN if not self._forced and _IS_PLAIN.match(text) else self._choices:
            if form not in self._formats:
                make = getattr(import_module(f"xreftui.listing.formats.{module}"), form)
                self._formats[form] = make(name, self._sink, self._forced)
            yield self._formats[form]
