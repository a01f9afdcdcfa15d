"""Where formats put what they find. It keeps the report's lists distinct and bounded."""

from collections.abc import Iterable

from xreftui.listing.batch import Batch
from xreftui.listing.lines import Line
from xreftui.listing.report import Report
from xreftui.model.reference import Row, decode

_MATCHES = 8
_SYMBOLS = 200
_SENTENCES = 100
_SKIPPED = 10_000
_CLIP = 300


class Sink:
    def __init__(self) -> None:
        self.report = Report()
        self.rows: list[tuple[int, Row]] = []  # each with the number of its input line
        self.line_number = 0  # of the line being read
        self.found = False  # whether there has been any reference
        self.has_content = False  # whether any line has been more than white space
        self.no_hits = False  # whether the input says that its search found nothing
        self.doubts_numbers = False  # this is a build's log or a long text, where numbered lines are no hits
        self.just_skipped = b""  # the text of the line before, if that was skipped
        self.cause: str | None = None  # why there may be no references, where a format knows

    def add(self, row: Row) -> None:
        self.rows.append((self.line_number, row))
        self.found = True

    def take(self) -> list[Batch]:
        """The rows added since the last call."""
        rows, self.rows = self.rows, []
        return [Batch.from_rows([row for _, row in rows])] if rows else []

    def skip(self, line: Line) -> None:
        self.report.skipped_count += 1
        if len(self.report.skipped) < _SKIPPED:
            text = decode(line.text[:_CLIP]) + "…" * (len(line.text) > _CLIP)
            self.report.skipped.append((line.number, text))

    def unplaced(self, message: bytes) -> None:
        """A finding names no line, so it cannot be a row."""
        self.no_hits = False
        self.cause = "no references: the findings name no lines"
        self.incomplete(f"A finding with no line is left out: {decode(message[:_CLIP])}")

    def format(self, name: str) -> None:
        if name not in self.report.formats:
            self.report.formats.append(name)

    def symbol(self, name: bytes) -> None:
        _note(self.report.symbols, decode(name), _SYMBOLS)

    def matches(self, texts: Iterable[bytes]) -> None:
        for text in texts:
            if text.strip() and len(text) <= _CLIP:
                _note(self.report.matches, decode(text), _MATCHES)

    def incomplete(self, sentence: str) -> None:
        _note_sentence(self.report.incomplete, sentence, "More parts are incomplete than are listed here.")

    def warn(self, sentence: str) -> None:
        _note_sentence(self.report.warnings, sentence, "There are more warnings than are listed here.")


def _note(notes: list[str], note: str, limit: int) -> None:
    if len(notes) < limit and note not in notes:
        notes.append(note)


def _note_sentence(notes: list[str], sentence: str, overflow: str) -> None:
    sentence = sentence[: _CLIP * 2].encode(errors="replace").decode()
    if sentence not in notes:
        _note(notes, sentence if len(notes) < _SENTENCES else overflow, _SENTENCES + 1)
