"""Syntax colour, also for lines seen out of context.

One pattern a family of languages. Pygments would cost 0.3 ms a line, which is most of a frame for each new pane,
and its states go wrong on fragments.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from xreftui.model.languages import language_of
from xreftui.model.reference import decode
from xreftui.runtime.pace import paced

MOST_BYTES = 2 << 20  # of a file, in which long comments and strings are sought

_SHARED = "break case class const continue default else enum false for if import return static switch true try while"
_C = (
    "alignas asm auto bool catch char constexpr decltype delete do double explicit extern final float friend goto "
    "inline int long mutable namespace new noexcept nullptr NULL operator override private protected public register "
    "short signed sizeof struct template this throw typedef typename union unsigned using virtual void volatile"
)
_JAVA = (
    "abstract async await boolean byte catch char do double export extends final finally float from function "
    "implements instanceof int interface let long new null of package private protected public super synchronized "
    "this throw throws type typeof undefined var void yield"
)
_PYTHON = (
    "and as assert async await def del do done elif end esac except False fi finally from global in is lambda None "
    "nonlocal not or pass raise self then True with yield"
)
_RUST = (
    "as async await crate dyn fn impl in let loop match mod move mut pub ref self Self struct trait type unsafe "
    "use where"
)
_GO = "chan defer fallthrough func go goto interface map nil package range select struct type var"

_SLASH_COMMENT = r"//.*|/\*[\s\S]*?(?:\*/|\Z)|\A[ \t]*\*(?:[ \t/].*|$)"
_DOUBLE = r'"(?:\\.|[^"\\\n])*"?'
_SINGLE = r"'(?:\\.|[^'\\\n])*'"
_CHARACTER = r"'(?:\\[^'\n]{1,9}|\\'|[^'\\\n])'"
_BACKTICK = r"`[^`]*`?"
_TRIPLE = r'"""[\s\S]*?(?:"""|\Z)' + r"|'''[\s\S]*?(?:'''|\Z)"

_FAMILIES = {  # comments, strings, keywords
    "c": (_SLASH_COMMENT, f"{_DOUBLE}|{_CHARACTER}", _C),
    "java": (_SLASH_COMMENT, f"{_DOUBLE}|{_SINGLE}|{_BACKTICK}", _JAVA),
    "python": (r"(?<![^\s])#.*", f"{_TRIPLE}|{_DOUBLE}|{_SINGLE}", _PYTHON),
    "rust": (_SLASH_COMMENT, f"{_DOUBLE}|{_CHARACTER}", _RUST),
    "go": (_SLASH_COMMENT, f"{_DOUBLE}|{_CHARACTER}|{_BACKTICK}", _GO),
}


def family_of(path: str | None) -> str | None:
    """None for prose and unknown languages, which get no colour. A listing that names no file is taken for C."""
    return "c" if path is None else language_of(path).colours or None


@cache
def _lexer(family: str) -> tuple[re.Pattern[str], frozenset[str]]:
    comment, string, keywords = _FAMILIES[family]
    pattern = rf"(?P<comment>{comment})|(?P<string>{string})|(?P<number>\d[\w.]*)|(?P<keyword>^#\s*[a-z]+)|\w+"
    return re.compile(pattern, re.MULTILINE), frozenset(f"{_SHARED} {keywords}".split())


def tokens(text: str, family: str | None) -> Iterator[tuple[int, int, str]]:
    """The start, end and role of each stretch of `text` that has a colour."""
    if family is None:
        return
    pattern, keywords = _lexer(family)
    for token in pattern.finditer(text):
        start, end = token.span()
        if role := token.lastgroup or ("keyword" if token[0] in keywords else text.startswith("(", end) and "call"):
            yield start, end, role


@lru_cache(4)
def openings(data: bytes, family: str | None) -> dict[int, int]:
    """For each line of a file that begins inside a comment or a string, the line that opens it. Both from 0."""
    if family is None:
        return {}
    text, found, line, reached = decode(data[:MOST_BYTES]), dict[int, int](), 0, 0
    for token in paced(re.finditer("|".join(_FAMILIES[family][:2]), text, re.MULTILINE)):
        if further := token[0].count("\n"):
            line, reached = line + text.count("\n", reached, token.start()), token.start()
            found |= dict.fromkeys(range(line + 1, line + further + 1), found.get(line, line))
    return found
