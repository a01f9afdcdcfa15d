"""The ways out of a function before its end: returns, throws and gotos, with the labels that those lead to."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from xreftui.languages.table import conventions_of
from xreftui.model.reference import Function
from xreftui.source.source import Source


def exits(source: Source, function: Function) -> list[int]:
    """Their lines, in order. Those of a named function inside it are that function's."""
    conventions = conventions_of(source.path)
    keywords = rf"(?<![\w.$])(?<!->)(?:{conventions.exits})(?![\w$])(?:(?<=goto)\s+(\w+))?"
    found = list(_in_code(source, function, "|".join(filter(None, (keywords, conventions.exit_signs)))))
    if labels := "|".join({match[1].decode() for _, match in found if match[1]}):
        found += _in_code(source, function, rf"(?m)(?:^|(?<=[;{{}}]))[ \t]*(?:::)?(?:{labels})[ \t]*:")
    return sorted({line for line, _ in found if source.function_at(line) == function})


def _in_code(source: Source, function: Function, pattern: str) -> Iterator[tuple[int, re.Match[bytes]]]:
    starts = source.line_offsets
    end = starts[min(function.last_line, len(starts) - 1)]
    for match in re.compile(pattern.encode()).finditer(source.data, starts[function.first_line - 1], end):
        if not source.literal_at(match.start()):
            yield bisect_right(starts, match.start()), match
