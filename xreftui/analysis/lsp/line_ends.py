"""Where a server takes lines to end. xreftui's lines end at `\\n`; a server may see more of them in the same text."""

import os
import re
from bisect import bisect_right
from collections.abc import Sequence

LineEnd = re.Pattern[str]

NEWLINE = re.compile("\n")
PROTOCOL = re.compile("\r\n|[\r\n]")
ECMASCRIPT = re.compile("\r\n|[\r\n\u2028\u2029]")

LONE_CR = re.compile("\r(?!\n)")

_BY_PROGRAM = {
    "gopls": NEWLINE,
    "jedi-language-server": PROTOCOL,
    "pyright-langserver": PROTOCOL,
    "typescript-language-server": ECMASCRIPT,
}


def line_ends_of(command: Sequence[str]) -> tuple[LineEnd, ...]:
    """The rule of the server that `command` runs. For one that has not been tried, all the rules that it may have."""
    for program in map(os.path.basename, command):
        if program in _BY_PROGRAM:
            return (_BY_PROGRAM[program],)
    return PROTOCOL, NEWLINE, ECMASCRIPT


class LineTable:
    """The lines of a text under one rule. Lines count from 0, and offsets are in characters."""

    def __init__(self, text: str, line_end: LineEnd) -> None:
        self.text = text
        self._starts = [0, *(match.end() for match in line_end.finditer(text))]

    def __len__(self) -> int:
        return len(self._starts)

    def start_of(self, line: int) -> int:
        return self._starts[line]

    def line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def text_of(self, line: int) -> str:
        end = self._starts[line + 1] if line + 1 < len(self) else len(self.text)
        return self.text[self._starts[line] : end].removesuffix("\n")
