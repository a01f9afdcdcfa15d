"""Names that C's preprocessor builds with `##`, which no search for the name can find."""

import re
from collections import defaultdict
from collections.abc import Mapping

from xreftui.index.index import Finder
from xreftui.model.reference import decode

_DEFINE = re.compile(r"#[ \t]*define[ \t]+(\w+)\(([^)]*)\)((?:[^\n\\]++|\\\r?\n?)*+)")
_DEFINED = re.compile(rb"define[ \t]+(\w+)\(")
_CALL = re.compile(r"\b(\w++)\s*+\((?=((?:[^()]++|\([^()]*+\))*+)\))")
_SPECIFIERS = re.compile(r"(?:\w+ )*")
_PASTE = re.compile(r"\b\w++(?:[\s\\]*+##[\s\\]*+\w++)++")
_WORD = re.compile(r"\w+")

_Macros = dict[str, set[tuple[str, str]]]  # name -> the parameters and body of each of its definitions
_Call = tuple[str, frozenset[str]]  # a macro, and the words that its parameters may stand for


def pasted(finder: Finder, names: Mapping[str, set[str]]) -> set[str]:
    """Those of each file's `names` that a macro used in that file can build from its arguments."""
    macros: _Macros = {}
    declaring: dict[str, set[_Call]] = defaultdict(set)
    others: dict[str, set[_Call]] = defaultdict(set)
    for path in names:
        text = decode(finder.index.checkout.read(path) or b"")
        _learn(macros, text)
        for call in _CALL.finditer(text):
            if _may_be_macro(call, macros):
                declares = _SPECIFIERS.fullmatch(text, text.rfind("\n", 0, call.start()) + 1, call.start())
                (declaring if declares else others)[path].add((call[1], _words_passed(call)))
    left = {path: set(some) for path, some in names.items()}
    # Macros at file level explain most names, which spares the costly search for the common ones in expressions.
    for calls in (declaring, others):
        followed: dict[str, set[_Call]] = defaultdict(set)
        while any(calls.values()):
            for path, some in calls.items():
                calls[path] = {call for call in some - followed[path] if _is_relevant(call[1], left[path])}
                followed[path] |= calls[path]
            _look_up({macro for some in calls.values() for macro, _ in some} - macros.keys(), macros, finder)
            calls = {path: _expand(some, macros, left[path]) for path, some in calls.items()}
    return {name for path, some in names.items() for name in some - left[path]}


def _look_up(unknown: set[str], macros: _Macros, finder: Finder) -> None:
    macros.update({macro: set() for macro in unknown})
    for path in finder.paths(sorted(unknown), defining=True):
        data = finder.index.checkout.read(path) or b""
        if any(word.decode() in unknown for word in _DEFINED.findall(data)):
            _learn(macros, decode(data), unknown)


def _expand(calls: set[_Call], macros: _Macros, names: set[str]) -> set[_Call]:
    """Take from `names` those that `calls` build. Returns the calls to which they pass their arguments on."""
    inner: set[_Call] = set()
    for macro, arguments in calls:
        for parameters, body in macros[macro]:
            slots = _WORD.findall(parameters.replace("...", " __VA_ARGS__"))
            names -= _built(slots, body, arguments, names)
            inner |= {
                (call[1], arguments | passed)
                for call in _CALL.finditer(body)
                if _may_be_macro(call, macros) and not (passed := _words_passed(call)).isdisjoint(slots)
            }
    return inner


def _learn(macros: _Macros, text: str, only: set[str] | None = None) -> None:
    for name, parameters, body in _DEFINE.findall(text):
        if only is None or name in only:
            macros.setdefault(name, set()).add((parameters, body))


def _may_be_macro(call: re.Match[str], macros: _Macros) -> bool:
    """Known as one, spelled as one, or in the first column, where no function is called."""
    return call[1] in macros or call[1].isupper() or call.string[call.start() - 1] == "\n"


def _words_passed(call: re.Match[str]) -> frozenset[str]:
    """The arguments that are single words: an expression is not pasted into a name."""
    return frozenset(word for part in call[2].split(",") if _WORD.fullmatch(word := part.strip("\\ \t\r\n")))


def _is_relevant(arguments: frozenset[str], names: set[str]) -> bool:
    """Whether an argument is a whole part of one of `names`."""
    return any(
        word in name and word != name and re.search(rf"(?:\A|_|(?=[A-Z\d])){word}(?![a-z])", name)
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
