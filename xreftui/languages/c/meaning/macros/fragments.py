"""Lists of invocations in files of their own, which each includer gives a meaning by the macros that it defines."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from xreftui.languages.c.lowering.tokens import TOKEN
from xreftui.languages.c.meaning.macros.expansion import Macro, Token
from xreftui.languages.c.reading.tokens import LITERAL_PATTERN

ENDINGS = (".def", ".inc")
_DIRECTIVE = re.compile(r"^[ \t]*+#[ \t]*+(\w*)((?:[^\n\\]++|\\\r?\n?)*+)", re.MULTILINE)
_TEST = re.compile(r"\s*(!?)\s*defined[\s(]+(\w+)[\s)]*")


class Fragment(NamedTuple):
    tokens: list[Token]
    macros: dict[str, Macro]  # its own, which are mostly what it puts in for those that the includer leaves out


def read_fragment(data: bytes, is_defined: Callable[[str], bool]) -> Fragment:
    """Only tests of one macro are judged. Of any other test, all the branches are taken."""
    fragment, verdicts = Fragment([], {}), list[bool | None]()
    for verb, text in _parts(data):
        if verb in ("if", "ifdef", "ifndef"):
            test = _TEST.fullmatch({"if": "", "ifdef": "defined ", "ifndef": "!defined "}[verb] + text)
            verdicts.append((is_defined(test[2]) or test[2] in fragment.macros) != bool(test[1]) if test else None)
        elif verb in ("else", "elif") and verdicts:
            verdicts[-1] = None if verdicts[-1] is None else not verdicts[-1]
        elif verb == "endif":
            del verdicts[-1:]
        elif verb == "define" and False not in verdicts and (macro := _macro(text)):
            fragment.macros[macro.name] = macro
        elif not verb and False not in verdicts:
            fragment.tokens.extend(map(Token, TOKEN.findall(text)))
    return fragment


def _parts(data: bytes) -> Iterator[tuple[str, str]]:
    """Each directive by its verb, and the code between them with none. Strings are emptied."""
    code = LITERAL_PATTERN.sub(lambda literal: b" " if literal[0].startswith(b"/") else b' "" ', data).decode("latin-1")
    start = 0
    for directive in _DIRECTIVE.finditer(code):
        yield "", code[start : directive.start()]
        yield directive[1] or "nothing", directive[2]
        start = directive.end()
    yield "", code[start:]


def _macro(text: str) -> Macro | None:
    if (head := re.match(r"\s*(\w+)(?:\(([^)]*)\))?", text)) is None:
        return None
    listed = None if head[2] is None else [part.strip("\\ \t\r\n") for part in head[2].split(",") if part.strip()]
    parameters = None if listed is None else tuple(part.removesuffix("...") or "__VA_ARGS__" for part in listed)
    return Macro(head[1], parameters, "..." in (head[2] or ""), tuple(TOKEN.findall(text, head.end())))
