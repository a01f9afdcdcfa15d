"""Blanks the uses of macros that would derail the grammar, telling them by their spelling and their place."""

import re

from xreftui.checkout.syntax.c_text import blank

_ARGUMENTS = rb"\((?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))*+\)"
_MACRO = rb"(?:__\w+|_?[A-Z][A-Z0-9_]+|_[A-Z]\w*_)\b"
_KEYWORD_WITH_ARGUMENTS = re.compile(rb"__(?:attribute(?:__)?|declspec)\s*+" + _ARGUMENTS)
# At the start of a statement and with a line to itself: `REGISTER(a, b)` or `BEGIN_DECLS`, with no semicolon.
_STATEMENT = re.compile(
    rb"\n[ \t]*+(" + _MACRO + rb"(?:[ \t]*+" + _ARGUMENTS + rb")?)[ \t\r]*+(?=\n\s*+(?:[\w~}\[]|\Z))"
)
# Between a function's parameters and its body: `__acquires(lock)`, `NOTHROW`.
_TRAILER = re.compile(
    rb"\)(?:\s*+(?:const|noexcept|override)\b)*+((?:\s*+"
    + _MACRO
    + rb"(?:\s*+"
    + _ARGUMENTS
    + rb")?)++)\s*+(?=[{;=]|override)"
)
_CLASS = re.compile(
    rb"(?:class|struct)\s++((?:"
    + _MACRO
    + rb"(?:\s*+"
    + _ARGUMENTS
    + rb")?\s++)+)(?!final\b)[\w:]++\s*+(?:final\s*+)?[:{<]"
)
_WORDS = re.compile(rb"\b[A-Za-z_]\w*+(?:[\s*&]++[A-Za-z_]\w*+)++")
_IS_MACRO = re.compile(_MACRO)
_SPECIFIERS = frozenset(
    b"""static inline extern const volatile constexpr consteval constinit virtual explicit friend typedef mutable
    register restrict typename struct class union enum thread_local""".split()
)


def blank_macros(code: bytearray) -> None:
    """`code` has no comments, directives or function bodies."""
    for match in _KEYWORD_WITH_ARGUMENTS.finditer(bytes(code)):
        blank(code, *match.span())
    for pattern in (_CLASS, _STATEMENT, _TRAILER):
        for match in pattern.finditer(bytes(code)):
            blank(code, *match.span(1))
