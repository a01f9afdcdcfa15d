"""Names that C's preprocessor builds with `##`, which no search for the name can find."""

import re
from collections import defaultdict
from collections.abc import Mapping

from xreftui.checkout.root import Checkout
from xreftui.checkout.search import search
from xreftui.navigate.question import Inquiry
from xreftui.reference import decode

_DEFINE = re.compile(r"#[ \t]*define[ \t]+(\w+)\(([^)]*)\)((?:[^\n\\]++|\\\r?\n?)*+)")
_CALL = re.compile(r"\b(\w++)\s*+\((?=((?:[^()]++|\([^()]*+\))*+)\))")
_PASTE = re.compile(r"\b\w++(?:[\s\\]*+##[\s\\]*+\w++)++")
_WORD = re.compile(r"\w+")
_DEPTH = 4  # of macros that use macros; each level costs a search

_Macros = dict[str, set[tuple[str, str]]]  # name -> the parameters and body of each of its definitions
_Call = tuple[str, frozenset[str]]  # a macro, and the words that its parameters may stand for


def pasted(checkout: Checkout, names: Mapping[str, set[str]], inquiry: Inquiry) -> set[str]:
    """Those of each file's `names` that a macro used in that file can build from its arguments."""
    macros: _Macros = defaultdict(set)
    calls: dict[str, set[_Call]] = {}
    for path in names:
        text = decode(checkout.read(path) or b"")
        _learn(macros, text)
        found = {(match[1], frozenset(_WORD.findall(match[2]))) for match in _CALL.finditer(text)}
        calls[path] = {call for call in found if _is_relevant(call, macros, names[path])}
    built: set[str] = set()
    sought: set[str] = set()
    for _ in range(_DEPTH):
        unknown = {macro for some in calls.values() for macro, _ in some} - macros.keys() - sought
        sought |= unknown
        for path, lines in search(checkout, sorted(unknown), inquiry.cancelled):
            if any(b"define" in text for _, text in lines):
                _learn(macros, decode(checkout.read(path) or b""), unknown)
        for path, some in calls.items():
            inner: set[_Call] = set()
            for macro, arguments in some:
                for parameters, body in macros.get(macro, ()):
                    built |= _built(_WORD.findall(parameters), body, arguments, names[path])
                    inner |= {(m[1], arguments.union(_WORD.findall(m[2]))) for m in _CALL.finditer(body)}
            calls[path] = {call for call in inner if _is_relevant(call, macros, names[path] - built)}
    return built


def _learn(macros: _Macros, text: str, only: set[str] | None = None) -> None:
    for name, parameters, body in _DEFINE.findall(text):
        if only is None or name in only:
            macros[name].add((parameters, body))


def _is_relevant(call: _Call, macros: _Macros, names: set[str]) -> bool:
    """Whether this may be a macro, with an argument that is a whole part of one of `names`."""
    macro, arguments = call
    return (macro in macros or macro.isupper()) and any(
        word in name and re.search(rf"(?:\A|_|(?=[A-Z\d])){word}(?![a-z])", name)
        for name in names
        for word in arguments
    )


def _built(parameters: list[str], body: str, arguments: frozenset[str], names: set[str]) -> set[str]:
    argument = f"(?:{'|'.join(sorted(arguments))})"
    patterns = (
        "".join(argument if part in parameters else part for part in _WORD.findall(paste))
        for paste in _PASTE.findall(body)
    )
    return {name for pattern in patterns for name in names if re.fullmatch(pattern, name)}
