"""One loaded listing: what is known of it beside its references."""

from dataclasses import dataclass, field
from pathlib import Path

from xreftui.listing.report import Report
from xreftui.model.calls import CallTree


@dataclass(eq=False)
class Listing:
    id: int
    name: str
    file: Path | None = None  # None for a pipe, a command, a paste or a search
    report: Report = field(default_factory=Report)
    count: int = 0
    complete: bool = False  # all that its source holds today has been read
    symbols: tuple[str, ...] = ()
    inferred: bool = False  # `symbols` is a guess from the rows
    shared_words: tuple[str, ...] = ()  # the candidates for that guess
    placed: bool = False  # it came from the checkout, so its lines need no re-anchoring
    earlier: bool = False  # it holds the fixed references of --since
    calls: CallTree | None = None  # the hierarchy or the chains that its rows' `Detail.node` refer to
