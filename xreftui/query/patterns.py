"""Regular expressions and globs. RE2 runs both: it never backtracks, and leaves the interpreter free meanwhile."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import re2

from xreftui.model.errors import XreftuiError
from xreftui.model.reference import decode
from xreftui.runtime.spans import Bools, Bytes, Ints

_GLOB_PART = re.compile(r"(?P<wild>\*\*/|\*+|\?)|\[(?P<bang>[!^]?)(?P<set>[\w.-]+)\]|.", re.DOTALL)
_WILD = {"**/": "(?:.*/)?", "*": "[^/]*", "?": "[^/]"}
_SEES_WHOLE_TEXT = re.compile(r"\\[AzC]|\(\?\w*-\w*m")  # so it would take a block of rows for one row
_MATCHES_BETWEEN_CHECKS = 500


class Pattern(NamedTuple):
    source: str
    ignore_case: bool

    @classmethod
    def of_glob(cls, glob: str, ignore_case: bool) -> "Pattern":
        """It matches whole parts of a path, wherever they begin; a folder that matches takes all that is in it."""

        def translate(part: re.Match[str]) -> str:
            if part["set"]:
                return f"[{'^' * bool(part['bang'])}{part['set']}]"
            return _WILD.get(part[0], ".*") if part["wild"] else re.escape(part[0])

        start = "^/?" if glob.startswith(("/", "./")) else "(?:^|/)"
        body = _GLOB_PART.sub(translate, glob.removeprefix("./").strip("/"))
        return cls(start + body + ("/" if glob.endswith("/") else "(?:/|$)"), ignore_case)

    def check(self) -> None:
        """Raises XreftuiError if it is no pattern."""
        _compiled(self)

    def is_in(self, text: str) -> bool:
        return _compiled(self).search(text.encode("utf-8", "replace")) is not None

    def spans(self, text: str) -> list[tuple[int, int]]:
        data = text.encode("utf-8", "replace")
        found = (match.span() for match in _compiled(self).finditer(data))
        return [(len(decode(data[:start])), len(decode(data[:end]))) for start, end in found if start < end]

    def scan(self, data: Bytes, bounds: Ints, check: Callable[[], None]) -> tuple[Bools, Bools]:
        """Of a block's rows: which match, and which must be tried again alone, once they are decoded."""
        found = np.zeros(len(bounds) - 1, np.bool_)
        if _SEES_WHOLE_TEXT.search(self.source):
            return found, ~found
        block, search, at, ends = data.tobytes(), _compiled(self).search, 0, list[int]()
        while at < len(block) and (match := search(block, at, len(block) - 1)):
            ends.append(end := block.index(b"\n", match.end()))
            at = end + 1
            if not len(ends) % _MATCHES_BETWEEN_CHECKS:
                check()
        found[bounds.searchsorted(ends, "right") - 1] = True
        unsure = np.zeros_like(found)
        unsure[bounds.searchsorted(np.flatnonzero(data > 127), "right") - 1] = True
        return found, unsure


@lru_cache(16)
def _compiled(pattern: Pattern) -> "re2._Regexp[bytes]":
    options = re2.Options()
    options.log_errors, options.never_nl, options.never_capture = False, True, True
    options.case_sensitive = not pattern.ignore_case
    try:
        re2.compile(source := pattern.source.encode("utf-8", "replace"), options)  # so that errors quote what was typed
        return re2.compile(b"(?m)" + source, options)
    except re2.error as error:
        why = decode(error.args[0])
        lacking = re.search(r"\(\?<?[=!]|\\[1-9]", pattern.source)
        raise XreftuiError("there is no lookaround, and no backreference" if lacking else why) from error
