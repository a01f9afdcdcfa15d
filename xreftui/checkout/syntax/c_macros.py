"""Blanks the uses of macros that would derail the grammar, telling them by their spelling and their place."""

import re

from xreftui.checkout.syntax.c_text import blank

ARGUMENTS = rb"\((?:[^()]++|\((?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))*+\))*+\)"
MACRO = rb"(?:__\w++|_?[A-Z][A-Z0-9_]++|_[A-Z]\w*_)\b"
_PARTS = {
    b"arguments": ARGUMENTS,
    b"macro": MACRO,
    b"use": rb"%b(?:\s*+%b)?+" % (MACRO, ARGUMENTS),
    b"qualifier": rb"(?:const|volatile|noexcept|override|final|try|throw|requires|mutable|asm)\b",
}


def _pattern(template: bytes) -> re.Pattern[bytes]:
    return re.compile(template % _PARTS, re.VERBOSE)


# In each of these, group 1 is what to blank. They apply in order, as each clears the way for the next.
_RULES = (
    _pattern(rb"(__(?:attribute(?:__)?|declspec)\s*+%(arguments)b)"),
    # `class API Pool {`
    _pattern(rb"(?:class|struct)\s++((?:%(use)b\s++)+)(?!final\b)\w++(?:::\w++)*+\s*+(?:final\s*+)?(?:[{<]|:(?!:))"),
    # `namespace lib VISIBLE {`
    _pattern(rb"namespace\s++[\w:]++\s++(%(use)b)\s*+\{"),
    # Statements with no semicolon, each ending a line: `REGISTER(a, b)`, `module_init(f)`, `BEGIN_DECLS`.
    _pattern(
        rb"""(?:[;{}]|:(?<!::)|\A)((?:\s*+(?:
            %(macro)b\s*+%(arguments)b(?=[ \t\r]*+(?:\n\s*+(?:[\w~}\[]|\Z)|\Z|%(macro)b\s*+\())
                (?!\s*+(?:%(qualifier)b(?!\s*+\w++[\s*&]++\w)|(?!%(macro)b)\w++\s*+\())
            |(?!decltype|typeof|explicit|%(macro)b)\w++%(arguments)b
                (?=[ \t\r]*+\n(?:\s*\n)?\w)(?!\s*+(?:%(qualifier)b|__))
            |%(macro)b(?=[ \t\r]*+(?:\n\s*+(?:[\w~}\[]|\Z)|\Z))(?![ \t\r]*+\n[ \t]*+[\w:]++\s*+[(;=,\[])
        ))++)"""
    ),
    # `__printf(1, 2)`: parameters are never literals.
    _pattern(rb"""\b(%(macro)b[ \t]*+\([\d"][\d\s,"]*+\))(?!\s*+[{(])"""),
    # After the parameters: `__acquires(lock)`, `NOTHROW`.
    _pattern(rb"\)(?<!auto\))(?:\s*+%(qualifier)b)*+((?:\s*+%(use)b)++)\s*+(?=[{;=]|:(?!:)|%(qualifier)b)"),
    # `EXPORT(int) f()` and `DEPRECATED(why) int f()` lose their arguments, and leave a type or a surplus word.
    _pattern(rb"\b(?:%(macro)b|[A-Z]\w*_[A-Z]++)[ \t]*+(%(arguments)b)(?=\s*+[\w*])(?!\s*+%(qualifier)b(?!\s*+[\w*]))"),
    # `API ~Pool()`, `API operator bool()`
    _pattern(rb"\b(%(macro)b)\s++(?:~|operator\s++\w)"),
)
_HAS_MACRO = re.compile(rb"\b" + MACRO)
_WORD = re.compile(rb"\w++(?:::~?\w++)*+")
_WORDS = _pattern(rb"\b(\w++(?:::~?\w++)*+(?:[\s*&]++\w++(?:::~?\w++)*+)++)\s*+(%(arguments)b(?=\s*+[;=]))?")
_SPECIFIERS = frozenset(
    b"""static inline extern const volatile constexpr consteval constinit virtual explicit friend typedef mutable
    register restrict thread_local final""".split()
)
_TAGS = frozenset(b"struct class union enum typename".split())
_BUILT_IN = frozenset(b"void char short int long float double signed unsigned bool auto".split())


def without_macros(text: bytes) -> bytearray:
    """`text` lies between two function bodies, and has no comments or directives."""
    code = bytearray(text)
    if text.count(b"(") < 2 and not _HAS_MACRO.search(text):
        return code
    for rule in _RULES:
        for match in rule.finditer(bytes(code)):
            blank(code, *match.span(1))
    before = bytes(code)
    for match in _WORDS.finditer(before):
        if _HAS_MACRO.search(match[1]):
            _blank_surplus(code, before, match)
    return code


def _blank_surplus(code: bytearray, before: bytes, run: re.Match[bytes]) -> None:
    """A declaration has one type and one name. In `static int __init setup`, a third word must be an annotation."""
    words: list[re.Match[bytes]] = []
    macros = []  # places in `words`
    previous = b""
    for word in _WORD.finditer(before, *run.span(1)):
        text = word[0]
        if text in _SPECIFIERS:
            continue
        if text not in _TAGS and not (text in _BUILT_IN and any(seen[0] in _BUILT_IN for seen in words)):
            if previous not in _TAGS and _HAS_MACRO.fullmatch(text):
                macros.append(len(words))
            words.append(word)
        previous = text
    follower = before[run.end() : run.end() + 1]
    surplus = len(words) - (1 if not run[2] and follower in (b"*", b"&", b"<") else 2)
    last = len(words) - 1

    def likelihood(at: int) -> int:
        """Lowest first: between the type and the name, a trailing `__word`, a leading word, what may be the name."""
        if at != last:
            return 0 if at else 2
        return 1 if words[at][0].startswith(b"__") and follower != b"(" and not run[2] else 3

    for at in sorted(macros, key=likelihood)[: max(surplus, 0)]:
        if at != last or follower != b"(":
            blank(code, words[at].start(), run.end() if at == last and run[2] else words[at].end())
