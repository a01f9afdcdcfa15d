"""The preprocessor's replacement of macros, with no configuration assumed."""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from xreftui.languages.c.lowering.tokens import is_name

MOST_TOKENS = 60_000  # that are made for one invocation, in all its variants
_DEEPEST = 60  # invocations in the arguments of one another
_MOST_PASSES = 8
_BEFORE_BODY = frozenset((")", "const", "override", "noexcept"))


class Token(NamedTuple):
    text: str
    origin: int = -1  # its offset in the invoking file, if it stands there as it is
    pieces: tuple[int, ...] = ()  # the origins of what it is pasted from, or made a string of
    hidden: frozenset[str] = frozenset()  # the macros that it came from, which are not replaced in it again
    is_pasted: bool = False


class Macro(NamedTuple):
    name: str
    parameters: tuple[str, ...] | None  # None if it takes no brackets
    is_variadic: bool
    body: tuple[str, ...]


Variants = Callable[[str, bool], Sequence[Macro]]  # the bodies of a name, by whether a bracket follows it


class Extent(Enum):
    """Which invocations within an expansion are expanded in turn."""

    ALL = auto()
    DECLARATIONS = auto()  # not those in the bodies of functions
    ARGUMENTS = auto()  # only those that are handed a part of the outermost one


class EndlessError(Exception):
    """An expansion is too deep or too large."""


def expansions(tokens: Sequence[Token], variants: Variants, extent: Extent) -> Iterator[list[Token]]:
    """Where `#if` gives a macro several bodies, each is taken in some expansion, the outer macros' first."""
    pending: list[dict[str, int]] = [{}]
    offered: set[str] = set()
    seen: set[tuple[str, ...]] = set()
    budget = MOST_TOKENS
    for choices in pending:
        expander = _Expander(variants, choices, budget, extent)
        expanded, budget = expander.expand(tokens, 0), expander.budget
        if (texts := tuple(token.text for token in expanded)) not in seen:
            seen.add(texts)
            yield expanded
        for name, count in expander.alternatives.items():
            if name not in offered:
                offered.add(name)
                pending += [choices | {name: choice} for choice in range(1, count)]
        del pending[_MOST_PASSES:]
        if budget < MOST_TOKENS // 2:
            return


class _Expander:
    def __init__(self, variants: Variants, choices: dict[str, int], budget: int, extent: Extent) -> None:
        self._variants, self._choices, self._extent = variants, choices, extent
        self.budget = budget
        self.alternatives: dict[
            str, int
        ] = {}  # how many bodies each macro has that was handed a part of the invocation

    def expand(self, tokens: Sequence[Token], depth: int) -> list[Token]:
        if depth > _DEEPEST:
            raise EndlessError
        expanded: list[Token] = []
        pending, braces = list(reversed(tokens)), 0  # those that are open in a function's body
        while pending:
            token = pending.pop()
            opens_body = token.text == "{" and bool(expanded) and expanded[-1].text in _BEFORE_BODY
            if braces or (opens_body and self._extent is Extent.DECLARATIONS):
                braces += (token.text == "{") - (token.text == "}")
            elif (replacement := self._replacement(token, pending, depth)) is not None:
                self.budget -= len(replacement) + 1
                if self.budget < 0:
                    raise EndlessError
                pending += reversed(replacement)
                continue
            expanded.append(token)
        return expanded

    def _replacement(self, name: Token, pending: list[Token], depth: int) -> list[Token] | None:
        """Takes the arguments off `pending`. None if the name is no invocation."""
        if name.text in name.hidden or not is_name(name.text):
            return None
        is_called = bool(pending) and pending[-1].text == "("
        if self._extent is Extent.ARGUMENTS and not (is_called and _is_handed_argument(pending)):
            return None
        macros = [macro for macro in self._variants(name.text, is_called) if is_called or macro.parameters is None]
        if not macros:
            return None
        macro = macros[min(self._choices.get(name.text, 0), len(macros) - 1)]
        given: dict[str, list[Token]] = {}
        hidden = name.hidden
        if macro.parameters is not None:
            if (bracketed := _take_bracket(pending)) is None:
                return None
            given, hidden = _arguments(macro, bracketed[1:-1]), hidden & bracketed[-1].hidden
        is_concerned = name.origin >= 0 or any(t.origin >= 0 or t.pieces for some in given.values() for t in some)
        if len(macros) > 1 and is_concerned:
            self.alternatives[macro.name] = len(macros)
        hidden |= {macro.name}
        return [
            Token(text, origin, pieces, own | hidden if own else hidden, is_pasted)
            for text, origin, pieces, own, is_pasted in self._substituted(macro, given, depth)
        ]

    def _substituted(self, macro: Macro, given: dict[str, list[Token]], depth: int) -> list[Token]:
        body = _with_optional_parts(macro, given)
        expanded: dict[str, list[Token]] = {}
        result: list[Token] = []
        can_paste = False  # the last operand was not empty
        for at, word in enumerate(body):
            is_pasted = at > 0 and body[at - 1] == "##"
            if word == "##" or (word == "#" and at + 1 < len(body) and body[at + 1] in given):
                continue
            if word not in given:
                operand = [Token(word)]
            elif at > 0 and body[at - 1] == "#":
                operand = [_as_string(given[word])]
            elif is_pasted or body[at + 1 : at + 2] == ("##",):
                operand = given[word]
            else:
                if word not in expanded:
                    expanded[word] = self.expand(given[word], depth + 1)
                operand = expanded[word]
            if (
                is_pasted and can_paste and result[-1].text == ","
            ):  # GNU's `, ## rest` drops the comma if there is no rest
                result += operand if operand else []
                del result[len(result) - (not operand) :]
            elif is_pasted and can_paste and operand:
                result += [_pasted(result.pop(), operand[0]), *operand[1:]]
            else:
                result += operand
            can_paste = bool(result) and (bool(operand) or (is_pasted and can_paste))
            if len(result) > self.budget:
                raise EndlessError
        return result


def _is_handed_argument(pending: list[Token]) -> bool:
    depth = 0
    for token in reversed(pending):
        depth += (token.text == "(") - (token.text == ")")
        if token.origin >= 0 or token.pieces or not depth:
            return bool(depth)
    return False


def _take_bracket(pending: list[Token]) -> list[Token] | None:
    depth = 0
    for at in range(len(pending) - 1, -1, -1):
        depth += (pending[at].text == "(") - (pending[at].text == ")")
        if not depth:
            bracketed = pending[at:][::-1]
            del pending[at:]
            return bracketed
    return None


def _arguments(macro: Macro, tokens: list[Token]) -> dict[str, list[Token]]:
    parameters = macro.parameters or ()
    arguments: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text == "(") - (token.text == ")")
        if token.text == "," and not depth and not (macro.is_variadic and len(arguments) == len(parameters)):
            arguments.append([])
        else:
            arguments[-1].append(token)
    return {name: arguments[at] if at < len(arguments) else [] for at, name in enumerate(parameters)}


def _with_optional_parts(macro: Macro, given: dict[str, list[Token]]) -> tuple[str, ...]:
    """`__VA_OPT__(part)` is that part if there are variadic arguments, and otherwise nothing."""
    body = macro.body
    while macro.is_variadic and macro.parameters and "__VA_OPT__" in body:
        start = body.index("__VA_OPT__")
        part = _take_bracket([Token(word) for word in reversed(body[start + 1 :])]) or []
        kept = [token.text for token in part[1:-1] if given[macro.parameters[-1]]]
        body = (*body[:start], *kept, *body[start + 1 + len(part) :])
    return body


def _origins(token: Token) -> tuple[int, ...]:
    return (token.origin,) if token.origin >= 0 else token.pieces


def _pasted(left: Token, right: Token) -> Token:
    return Token(left.text + right.text, pieces=_origins(left) + _origins(right), is_pasted=True)


def _as_string(tokens: list[Token]) -> Token:
    text = " ".join(token.text for token in tokens).replace("\\", "\\\\").replace('"', '\\"')
    return Token(f'"{text}"', pieces=tuple(origin for token in tokens for origin in _origins(token)))
