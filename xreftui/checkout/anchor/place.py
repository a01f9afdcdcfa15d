"""Joins one file's rows to the checkout: where each is now, then its function and kind there. Runs in workers.

The function always comes from the current line, and only once that line is known, so a stale number renames nothing.
"""

from collections.abc import Sequence

from xreftui.checkout.anchor.anchor import Anchor, anchor
from xreftui.checkout.anchor.quotes import SourceLines, is_indented
from xreftui.checkout.anchor.scopes import bare
from xreftui.checkout.syntax.source import Source
from xreftui.model.languages import language_of
from xreftui.model.reference import Kind, Placement, Row, Status, decode


def place(source: Source | None, rows: Sequence[Row], names: Sequence[str]) -> list[Placement]:
    """A placement for each of a listing's `rows` in a file, which may be missing. `names` are the listing's symbols."""
    if source is None:
        return [Placement(Status.GONE)] * len(rows)
    # A listing that kept indentation kept comments too.
    verbatim = any(is_indented(row.text) for row in rows)
    lines = SourceLines(source.data, stripped=not verbatim and language_of(source.path).cscope)
    quoting = [not row.detail.is_message and _is_quotation(row, lines, names) for row in rows]
    anchors = iter(anchor([row for row, quotes in zip(rows, quoting, strict=True) if quotes], lines, source, names))
    return [
        _anchored(next(anchors), source, names) if quotes else _as_listed(row, len(lines), source, names)
        for row, quotes in zip(rows, quoting, strict=True)
    ]


def _is_quotation(row: Row, lines: SourceLines, names: Sequence[str]) -> bool:
    """False for a row with no text, or with only the match, as from `grep -o`: there is nothing to anchor it by."""
    return bool(row.text) and (decode(row.text) not in names or lines.is_quoted(row.line, row.text))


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
    if not 0 < row.line <= length:
        return Placement(Status.UNKNOWN)
    function = source.function_at(row.line)
    if row.function and bare(row.function) != bare(function.name if function else None):
        return Placement(Status.UNKNOWN, row.line)
    return Placement(Status.UNKNOWN, row.line, function, source.kind_at(row.line, names), source.scoped_at(row.line))
