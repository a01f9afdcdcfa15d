"""A place in a source file, in the terms of an answer: its column in characters, and its line as a hit."""

from xreftui.model.question import Hit
from xreftui.model.reference import NO_DETAIL, Detail, Kind, decode
from xreftui.source.source import Source


def character(source: Source, line: int, column: int) -> int:
    """The place from 1, in characters, of a byte of a line."""
    return len(decode(source.text_at(line)[:column])) + 1


def hit_at(
    source: Source, line: int, kind: Kind, *, answered_by: str = "", column: int = 0, detail: Detail = NO_DETAIL
) -> Hit:
    """With the function around the line, or else its holder. `column` is in characters."""
    function = source.function_at(line)
    holder = None if function else source.holder_at(line)
    return Hit(source.path, line, source.text_at(line), kind, function, holder, answered_by, column, detail)
