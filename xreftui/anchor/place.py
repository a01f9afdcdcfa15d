"""Joins one file's rows to the checkout: where each is now, then its function and kind there. Runs in workers.

The function always comes from the current line, and only once that line is known, so a stale number renames nothing.
"""

from collections.abc import Sequence

from xreftui.anchor.anchor import Anchor, anchor
from xreftui.anchor.quotes import SourceLines, is_indented
from xreftui.anchor.scopes import bare
from xreftui.listing.formats.messages import finding, reads_like_a_message
from xreftui.model.languages import PROSE, UNKNOWN, language_of
from xreftui.model.reference import NO_DETAIL, Kind, Placement, Row, Status, decode
from xreftui.source.source import Source

_SOURCE_BYTES = 1000  # of a longer line, a message keeps only so much


def place(source: Source | None, rows: Sequence[Row], names: Sequence[str]) -> list[Placement]:
    """A placement for each of a listing's `rows` in a file, which may be missing. `names` are the listing's symbols."""
    if source is None:
        return [Placement(Status.GONE)] * len(rows)
    # A listing that kept indentation kept comments too.
    verbatim = any(is_indented(row.text) for row in rows)
    lines = SourceLines(source.data, stripped=not verbatim and language_of(source.path).cscope)
    settled = [
        row._replace(function=None) if row.detail.guesses_function else _as_quotation(row, lines) for row in rows
    ]
    anchors = _anchors(settled, lines, source, names)
    if _are_messages(source.path, settled, anchors):
        settled = [finding(*row[:2], row.column, row.text)._replace(text=row.text) for row in rows]
        anchors = [None] * len(rows)
    placements = []
    for listed, row, found in zip(rows, settled, anchors, strict=True):
        placement = _anchored(found, source, names) if found else _as_listed(row, len(lines), source, names)
        detail = row.detail
        if detail.is_message and detail.source is None and placement.line:
            detail = detail._replace(source=lines.text(placement.line)[:_SOURCE_BYTES])
        if detail.is_message and detail.guesses_function:
            placement = _between_lines(placement, source, detail.old_text or b"")
        if placement.line and source.is_import_at(placement.line):
            detail = detail._replace(is_import=True)
        placements.append(placement if detail == listed.detail else placement._replace(detail=detail))
    return placements


def _between_lines(placement: Placement, source: Source, removed: bytes) -> Placement:
    """Lines that a diff removes at the edge of a function were a part of it only if they are indented within it."""
    function, line = placement.function, placement.line
    if not line or (function and function.first_line < line < function.last_line):
        return placement
    if not (function and function.first_line < line):
        above = next((above for above in range(line - 1, 0, -1) if source.text_at(above).strip()), 0)
        function = source.function_at(above) if above else None
    if function is None or line < function.last_line:
        return placement._replace(function=function)
    code = next((text for text in removed.split(b"\n") if text.strip() and not text.startswith(b"#")), None)
    is_within = _indent(code) > _indent(source.text_at(function.first_line)) if code else line == function.last_line
    return placement._replace(function=function if is_within else None)


def _indent(text: bytes) -> int:
    return len(text) - len(text.lstrip())


def _as_quotation(row: Row, lines: SourceLines) -> Row:
    """A row that was taken for a message is source after all if the file holds its text."""
    if not row.detail.is_message or not row.text:
        return row
    is_graded = row.detail.severity or row.detail.rule
    is_source = lines.is_quoted(row.line, row.text) or (not is_graded and lines.twins(row.text))
    return row._replace(detail=NO_DETAIL) if is_source else row


def _are_messages(relative: str, rows: Sequence[Row], anchors: Sequence[Anchor | None]) -> bool:
    """Whether rows that were taken for source are words about it: none is in the file, and none is like code."""
    return language_of(relative) not in (PROSE, UNKNOWN) and all(
        found
        and found.status in (Status.GONE, Status.CHANGED)
        and row.detail == NO_DETAIL
        and reads_like_a_message(row.text)
        for row, found in zip(rows, anchors, strict=True)
    )


def _anchors(rows: Sequence[Row], lines: SourceLines, source: Source, names: Sequence[str]) -> list[Anchor | None]:
    """None for a row that has nothing to anchor it by."""
    quotations = [_quotation(row, lines, names) for row in rows]
    anchors = iter(anchor([*filter(None, quotations)], lines, source, names))
    return [quotation and next(anchors) for quotation in quotations]


def _quotation(row: Row, lines: SourceLines, names: Sequence[str]) -> Row | None:
    """The row with the source that it quotes. A message is sought by its source, once that has left its line."""
    if row.detail.is_message:
        source = row.detail.source
        is_in_place = not source or len(source) >= _SOURCE_BYTES or lines.is_quoted(row.line, source)
        return None if is_in_place or not source else row._replace(text=source)
    if not row.text or (row.detail.borrows_text and lines.is_quoted(row.line, row.text)):
        return None
    # `grep -o` gives only the match.
    return row if decode(row.text) not in names or lines.is_quoted(row.line, row.text) else None


def _anchored(found: Anchor, source: Source, names: Sequence[str]) -> Placement:
    status, line, rivals = found
    if status is Status.GONE or (status is Status.AMBIGUOUS and not rivals):
        return Placement(status, line)
    function, kind, scoped = source.function_at(line), source.kind_at(line, names), source.scoped_at(line)
    if rivals:
        if any(source.function_at(rival) != function or not source.scoped_at(rival) for rival in rivals):
            function, scoped = None, False
        if any(source.kind_at(rival, names) != kind for rival in (rivals[0], rivals[-1])):
            kind = Kind.UNKNOWN
    holder = source.holder_at(line) if scoped and not function and not rivals else None
    return Placement(status, line, function, kind, scoped, holder)


def _as_listed(row: Row, length: int, source: Source, names: Sequence[str]) -> Placement:
    """The place of a row whose line cannot be checked. Its own function stands against the source's."""
    if not 0 < row.line <= max(length, 1):  # a finding about an empty file is at its line 1
        return Placement(Status.UNKNOWN)
    function = source.function_at(row.line)
    if row.function and bare(row.function) != bare(function.name if function else None):
        return Placement(Status.UNKNOWN, row.line)
    return Placement(Status.UNKNOWN, row.line, function, source.kind_at(row.line, names), source.scoped_at(row.line))
