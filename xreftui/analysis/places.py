"""A place in a source file, in the terms of an answer: its column in characters, and its line as a hit."""

import re
from collections.abc import Collection

from xreftui.languages.table import conventions_of
from xreftui.model.question import Hit, Place, Question, Relation
from xreftui.model.reference import NO_DETAIL, Detail, Kind, decode
from xreftui.source.source import Source

_IDENTIFIER = re.compile(r"(?<![\w$])([#@]*)((?:[^\W\d]|\$)[\w$]*)")
_ENDING = re.compile(r"[?!](?![=~]|\w)")  # as in `empty?`, but not in `a!=b`
TOP_LEVEL = "(top level)"  # stands for the caller of what no function calls


def byte_column(source: Source, line: int, column: int) -> int:
    """The place from 0, in bytes, of a character of a line, which counts from 1."""
    text = source.text_at(line)
    return len(text.decode("utf-8", "surrogateescape")[: column - 1].encode("utf-8", "surrogateescape"))


def character(source: Source, line: int, column: int) -> int:
    """The place from 1, in characters, of a byte of a line."""
    return len(decode(source.text_at(line)[:column])) + 1


def hit_at(
    source: Source, line: int, kind: Kind, *, answered_by: str = "", column: int = 0, detail: Detail = NO_DETAIL
) -> Hit:
    """With the function around the line, or else its holder. `column` is in characters."""
    function = source.function_at(line)
    if source.is_import_at(line):
        detail = detail._replace(is_import=True)
    holder = None if function else source.holder_at(line)
    return Hit(source.path, line, source.text_at(line), kind, function, holder, answered_by, column, detail)


def holders_of(source: Source, lines: Collection[int]) -> list[tuple[str, Place]]:
    """The name and the place of each function that holds one of some lines, or else of the macro, type or variable."""
    holders = dict.fromkeys(source.function_at(line) or source.holder_at(line) for line in sorted(lines))
    places = []
    for holder in filter(None, holders):
        rows = map(source.facts.definition, source.facts.defining(holder.name))
        column = next(row.column for row in rows if (row.line, row.last_line) == (holder.name_line, holder.last_line))
        places.append((holder.name, Place(source.path, holder.name_line, character(source, holder.name_line, column))))
    return places


def question_at(text: bytes, place: Place, relation: Relation, *, or_before: bool = False) -> Question | None:
    """About the identifier at a place in a file's text. With `or_before`, also one that ends there, as at a caret."""
    line = decode(b"".join(text.split(b"\n", place.line)[place.line - 1 : place.line]))
    words = list(_IDENTIFIER.finditer(line))
    there = [word for word in words if word.start() < place.column <= word.end()]
    there += [word for word in words if or_before and word.end() == place.column - 1]
    if not there:
        return None
    is_sigil = there[0][2].startswith("$") and conventions_of(place.path).has_sigils
    name, start = (there[0][2][1:], there[0].start(2) + 1) if is_sigil else (there[0][2], there[0].start(2))
    ending = _ENDING.match(line, there[0].end())
    if ending and ending[0] in conventions_of(place.path).endings and not (there[0][1] or name.startswith("$")):
        name += ending[0]
    return Question((name,), relation, place._replace(column=start + 1)) if name else None
