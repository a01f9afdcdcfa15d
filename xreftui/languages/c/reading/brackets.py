"""Mends C and C++ whose brackets do not pair up, as in the middle of an edit."""

import re

from xreftui.languages.c.reading.tokens import LITERAL_PATTERN
from xreftui.syntax.recovery import Mended, mend

_DIRECTIVE = rb"(?m:^)[ \t]*+\#(?:[^\n\\/]++|\\\r?\n?|/(?!\*))*+"
_NOT_CODE = re.compile(b"%b|%b" % (_DIRECTIVE, LITERAL_PATTERN.pattern), re.VERBOSE)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"()[]{}"))
_CLOSING = dict(zip(b"([{", b")]}", strict=True))


def with_paired_brackets(text: bytes) -> Mended:
    return mend(text, _brackets_pair_up, [match.span() for match in _NOT_CODE.finditer(text)])


def _brackets_pair_up(text: bytes) -> bool:
    awaited = []
    for bracket in _NOT_CODE.sub(b"", text).translate(None, _NOT_BRACKETS):
        if bracket in _CLOSING:
            awaited.append(_CLOSING[bracket])
        elif not awaited or awaited.pop() != bracket:
            return False
    return not awaited
