"""Finds C and C++ function bodies by their braces, and reads the heads that the grammar cannot."""

import re
from typing import NamedTuple

from xreftui.checkout.syntax.c_macros import ARGUMENTS, MACRO, without_macros
from xreftui.checkout.syntax.reader import Span

_BRACE = re.compile(rb"[{}]")
_OPENS_BLOCK = re.compile(
    rb"""(?:\)(?:[\s&]|\[\[[^\]]*+\]\]|\b(?:const|volatile|override|final|noexcept|try|mutable|%b)\b)*+
    (?:(?:->|requires\b)[^;{}=]*+)?|=|\)\s*+:[^;{}]*,)\Z"""
    % MACRO,
    re.VERBOSE,
)
# A head that ends like a function's and is not: `struct __aligned(8) {`, `class ALIGN(8) T {`, `class A : B(x) {`.
_OPENS_SCOPE = re.compile(
    rb"""\A[^(]*\bnamespace\s
    |\b(?:class|struct|union|enum)\s++(?:(?:alignas|%b)\s*+%b[\s\w]*+\Z|[\w\s]++(?:<[^()]*>\s*)?:(?!:))"""
    % (MACRO, ARGUMENTS),
    re.VERBOSE,
)
_LONGEST_HEAD = 4000
_LEADING = re.compile(rb"(?:\s++|(?:public|protected|private|signals|slots|Q_SIGNALS|Q_SLOTS)\b[\w ]*+:(?!:))*+")
_TYPES = rb"<(?:[^<>(){};]++|<(?:[^<>(){};]++|<[^<>(){};]*+>)*+>)*+>"
_CALL = re.compile(
    rb"""((?:\w++\s*+(?:%(types)b\s*+)?::\s*+)*+)
    (operator\b\s*+(?:\(\s*\)|[^(]++)|(?:~\s*+)?\b[A-Za-z_$][\w$]*+)\s*+(?:%(types)b\s*+)?(%(arguments)b)|[=(]|\]\s*\(|\w++"""
    % {b"arguments": ARGUMENTS, b"types": _TYPES},
    re.VERBOSE,
)
_NOT_A_NAME = re.compile(rb"decltype|(?:__)?typeof(?:__)?|alignas|explicit|requires|sizeof|noexcept|void|int|char")
_STATEMENT = re.compile(rb"if|for|while|switch|return")
_CONTINUATION = re.compile(rb"\s*+(?:catch\b|:(?!:))")
_IS_MACRO = re.compile(MACRO)


class Head(NamedTuple):
    """The offsets of a function's written qualifiers, of its name, and of the end of its name."""

    qualifiers: int
    name: int
    end: int


def find_blocks(code: bytes) -> list[Span]:
    """The outermost function bodies and initialisers, with their braces. The last may run unclosed to the end."""
    # Where braces do not pair up, because of a macro or a slip, one in the first column is taken to end the body.
    by_column = code.count(b"{") > code.count(b"}")
    blocks = []
    depth = opened = 0
    previous = -1
    for match in _BRACE.finditer(code):
        at = match.start()
        opens = code[at] == ord("{")
        if depth:
            depth = depth + 1 if opens else 0 if by_column and code[at - 1] == ord("\n") else depth - 1
            if not depth:
                blocks.append((opened, at + 1))
        elif opens:
            boundary = max(previous, code.rfind(b";", previous + 1, at))
            head = code[boundary + 1 : at].strip()[-_LONGEST_HEAD:]
            # An empty head follows a constructor's `member{1}`, or old-style declarations of parameters.
            continues = not head and code[boundary] != ord("{")
            if continues or (_OPENS_BLOCK.search(head) and not _OPENS_SCOPE.search(head)):
                depth, opened = 1, at
        previous = at
    if depth:
        blocks.append((opened, len(code)))
    return blocks


def outline(code: bytes, blocks: list[Span]) -> tuple[bytes, list[Span]]:
    """`code` with its blocks emptied and its macros blanked, and the spans of it that are worth reading."""
    kept = bytearray(b" " * len(code))
    spans = []
    start = 0
    for opening, closed in blocks:
        kept[start : opening + 1] = without_macros(code[start : opening + 1])
        # The grammar can take an empty `{}` after a method for a field's initialiser, but not `{;}`.
        has_statement = code.find(b";", opening, closed - 1) >= 0 and not code[start:opening].rstrip().endswith(b"=")
        if has_statement:
            kept[opening + 1] = ord(";")
        spans.append((start, opening + 1 + has_statement))
        start = max(opening + 1, closed - 1)
    kept[start:] = without_macros(code[start:])
    return bytes(kept), [*spans, (start, len(code))]


def statement_start(code: bytes, offset: int) -> int:
    """Where the declaration that reaches `offset` begins."""
    start = 0
    for mark in b"};{":
        start = max(start, code.rfind(mark, start, offset) + 1)
    leading = _LEADING.match(code, start, offset)
    return leading.end() if leading else start


def head_start(code: bytes, brace: int) -> int:
    """Like `statement_start` for a function's body, passing over the braces of `f(T t = {})` and `: member{1}`."""
    start = statement_start(code, brace)
    while (start == brace or code[start] in b",)") and brace - start < _LONGEST_HEAD:
        closing = code.rfind(b"}", 0, start)
        opening = code.rfind(b"{", 0, max(closing, 0))
        if opening < 0 or code[closing + 1 : start].strip():
            break
        start = statement_start(code, opening)
    return start


def is_function_head(head: bytes) -> bool:
    """False for what leads to an initialiser or a lambda."""
    return b"(" in head and not head.rstrip().endswith(b"=")


def read_head(code: bytes, start: int, end: int) -> Head | None:
    """The first name before parentheses that is not a macro's, or else the last. None if this is no function."""
    found = None
    for match in _CALL.finditer(code, start, min(end, start + _LONGEST_HEAD)):
        if match[2] is None:
            if not match[0][:1].isalnum() and match[0][:1] != b"_" and not _in_template(code, start, match.start()):
                return found if match[0] == b"(" else None
        elif _STATEMENT.fullmatch(name := match[2].strip()):
            return None
        elif not _NOT_A_NAME.fullmatch(name):
            found = Head(match.start(1), match.start(2), match.start(2) + len(name))
            if match[1] or not _IS_MACRO.fullmatch(name) or code[match.end() : end].lstrip().startswith(b":"):
                break
    return found


def _in_template(code: bytes, start: int, offset: int) -> bool:
    return code.count(b"<", start, offset) > code.count(b">", start, offset)


def is_stray_statement(head: bytes) -> bool:
    """Whether `head` is a statement that belongs in a function, so that a body must have ended too early."""
    return bool(re.match(rb"(?:else\s+)?(?:if|for|while|switch)\s*\(", head))


def continues_function(code: bytes, end: int) -> bool:
    """Whether a handler, or the initialisers of an `#else` branch, follow the body that stops at `end`."""
    return bool(_CONTINUATION.match(code, end))
