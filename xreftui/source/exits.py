"""The ways out of a function before its end: returns, throws and gotos, with the labels that those lead to."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from xreftui.model.languages import language_of
from xreftui.model.reference import Function
from xreftui.source.source import Source

_KEYWORDS = {
    "c": "return|goto",
    "cpp": "return|goto|throw|co_return",
    "csharp": "return|goto|throw|yield break",
    "go": r"return|goto|panic(?=\()",
    "lua": r"return|goto|error(?=\()",
    "php": "return|goto|throw|exit|die",
    "python": "return|raise",
    "ruby": "return|raise|throw",
    "rust": "return|(?:panic|bail|ensure|unreachable|unimplemented|todo)(?=!)",
    "shell": "return|exit",
}
_MOST_LANGUAGES = "return|throw"
_PASSES_ERROR_ON = r"|(?<=[\w)\]])\?"  # Rust's `?`


def exits(source: Source, function: Function) -> list[int]:
    """Their lines, in order. Those of a named function inside it are that function's."""
    grammar = language_of(source.path).grammar
    keywords = rf"(?<![\w.$])(?<!->)(?:{_KEYWORDS.get(grammar, _MOST_LANGUAGES)})(?![\w$])(?:(?<=goto)\s+(\w+))?"
    found = list(_in_code(source, function, keywords + _PASSES_ERROR_ON * (grammar == "rust")))
    if labels := "|".join({match[1].decode() for _, match in found if match[1]}):
        found += _in_code(source, function, rf"(?m)(?:^|(?<=[;{{}}]))[ \t]*(?:::)?(?:{labels})[ \t]*:")
    return sorted({line for line, _ in found if source.function_at(line) == function})


def _in_code(source: Source, function: Function, pattern: str) -> Iterator[tuple[int, re.Match[bytes]]]:
    starts = source.line_offsets
    end = starts[min(function.last_line, len(starts) - 1)]
    for match in re.compile(pattern.encode()).finditer(source.data, starts[function.first_line - 1], end):
        if not source.literal_at(match.start()):
            yield bisect_right(starts, match.start()), match
