"""What a parser has learned about its input besides the rows. Imports nothing heavy."""

from dataclasses import dataclass, field

from xreftui.model.errors import XreftuiError


class ListingError(XreftuiError):
    """The input cannot be read as a listing. The message names the cause but not the file."""


@dataclass(slots=True)
class Report:
    """Grows as input is parsed."""

    formats: list[str] = field(default_factory=list)  # in order of first appearance
    symbols: list[str] = field(default_factory=list)  # what the input says was searched for
    matches: list[str] = field(default_factory=list)  # texts that the producer marked as the match
    incomplete: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    skipped: list[tuple[int, str]] = field(default_factory=list)  # the first ones: input line number, clipped text
    skipped_count: int = 0
