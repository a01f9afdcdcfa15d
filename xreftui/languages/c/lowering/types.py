"""Parses types. References and `const` are left out, and an array is a pointer."""

from abc import ABC, abstractmethod
from typing import Protocol

from xreftui.languages.c.lowering.tokens import Tokens, is_name, spelled
from xreftui.syntax import terms
from xreftui.syntax.terms import Term

POINTER, CALLABLE = "*", "()"  # as types, each with one argument: what it points to, and what it returns
APPLIED = "applied"  # the `Special` for a template with its arguments
TAGS = frozenset(("struct", "union", "enum", "class", "typename"))
SCALAR_WORDS = frozenset(
    (
        *("void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "_Bool", "bool"),
        *("__signed__", "wchar_t", "char8_t", "char16_t", "char32_t"),
    )
)
QUALIFIERS = frozenset(
    (
        *("const", "volatile", "restrict", "__restrict", "__restrict__", "__volatile__", "_Atomic", "static", "extern"),
        *("inline", "__inline", "__inline__", "register", "typedef", "constexpr", "consteval", "constinit", "explicit"),
        *("mutable", "thread_local", "virtual", "friend"),
    )
)
TYPE_OF = frozenset(("decltype", "typeof", "__typeof", "__typeof__"))
AUTO = frozenset(("auto", "__auto_type"))
_ATTRIBUTES = frozenset(("__attribute__", "__attribute", "__declspec", "alignas", "_Alignas"))
_NO_TYPE = frozenset(("true", "false", "nullptr", "sizeof", "this", "operator", "new", "return", *AUTO))
_STATEMENT_WORDS = (
    "return else do case goto throw sizeof if while for switch co_return co_yield co_await using operator"
)
_KEYWORDS = frozenset(_STATEMENT_WORDS.split()).union(TAGS - {"class"}, SCALAR_WORDS, QUALIFIERS, TYPE_OF, AUTO)
_DEEPEST = 24  # types and expressions within one another


class Names(Protocol):
    """Gives the names that a parser meets their places among the file's uses."""

    def type_name(self, name: str, offset: int, scope: int, qualifier: Term) -> Term: ...

    def value_name(self, offset: int) -> Term: ...

    def introduces_local(self, offset: int) -> bool: ...

    def declared_at(self, offset: int) -> Term:
        """The variable or field whose declaration has its name there."""


def pointer_to(pointed: Term) -> Term:
    return terms.Builtin(POINTER, (pointed,))


def scalar(words: list[str]) -> str:
    """One spelling for each built-in type."""
    sign = "unsigned " if "unsigned" in words else "signed " if "signed" in words and "char" in words else ""
    rest = sorted(word for word in words if word not in ("signed", "__signed__", "unsigned", "int"))
    return sign + (" ".join(rest).replace("_Bool", "bool") or "int")


class TypeParser(ABC):
    """Spans are of tokens, and end one past their last. What cannot be parsed is None."""

    def __init__(self, tokens: Tokens, names: Names, scope: int) -> None:
        self.tokens, self.words, self.partner = tokens, tokens.words, tokens.partner
        self.names, self.scope = names, scope
        self.depth = 0

    @abstractmethod
    def expression(self, start: int, end: int) -> Term: ...

    @property
    def is_too_deep(self) -> bool:
        return self.depth > _DEEPEST

    def type_in(self, start: int, end: int) -> Term:
        """As in a cast, a template's argument, or a parameter."""
        if self.is_too_deep:
            return None
        if end == start + 1 and self.words[start] in ("true", "false"):  # these choose among specialisations
            return terms.Builtin(self.words[start])
        self.depth += 1
        written, after = self.specified(start, end)
        self.depth -= 1
        if written is None and self.words[start] not in AUTO and self.words[after] not in AUTO:  # an expression
            return None
        for at in self.tokens.forward(after, end):
            if self.words[at] in ("*", "["):
                written = pointer_to(written)
            elif self.words[at] == "(" and self.words[at - 1] not in _ATTRIBUTES:
                is_wrapper = self.words[self.partner[at] + 1] == "["
                return pointer_to(written) if is_wrapper else terms.Builtin(CALLABLE, (written,))
            elif self.words[at] in ("=", "{", ";"):
                break
        return written

    def specified(self, start: int, end: int) -> tuple[Term, int]:
        """The type that a declaration begins with, and where its declarators start."""
        words, at = self.words, start
        named: Term = None
        scalars: list[str] = []
        while at < end:
            word = words[at]
            if word in SCALAR_WORDS:
                scalars.append(word)
            elif word in TAGS:
                named = None  # what stood before it was a macro
            elif word in _ATTRIBUTES or (word == "[" and words[at + 1] == "["):
                at = max(self.partner[at + (word != "[")], at)
            elif word in TYPE_OF and self.tokens.opens(at + 1):
                named, at = self._type_of(at + 1), self.partner[at + 1]
            elif word not in QUALIFIERS:
                if named is not None or scalars or word in _NO_TYPE or not (is_name(word) or word == "::"):
                    break
                named, at = self.qualified(at, end)
                continue
            at += 1
        return (terms.Builtin(scalar(scalars)) if scalars else named), at

    def _type_of(self, opener: int) -> Term:
        start, end = opener + 1, self.partner[opener]
        return (
            self.type_in(start, end) if self.is_plainly_type(start, end) else terms.TypeOf(self.expression(start, end))
        )

    def is_plainly_type(self, start: int, end: int) -> bool:
        first = self.words[start]
        return first in SCALAR_WORDS or first in TAGS or first in QUALIFIERS or self.words[end - 1] in ("*", "&", "&&")

    def qualified(self, start: int, end: int) -> tuple[Term, int]:
        """A name such as `a::b<c>::d`, and where it ends."""
        words, at = self.words, start + (self.words[start] == "::")
        named: Term = terms.Root() if at > start else None
        while at < end and is_name(words[at]):
            at += words[at] == "template"
            named = self.names.type_name(spelled(words[at]), self.tokens.offsets[at], self.scope, named)
            at += 1
            if words[at] == "<" and self.tokens.opens(at):
                named, at = terms.Special(APPLIED, (named, *self.type_arguments(at))), self.partner[at] + 1
            if words[at] != "::" or at + 1 >= end or not is_name(words[at + 1]):
                break
            at += 1
        return named, max(at, start + 1)

    def type_arguments(self, opener: int) -> tuple[Term, ...]:
        return tuple([self.type_in(*span) for span in self.tokens.items(opener)])

    def start_of_name(self, last: int) -> int:
        """Of the qualified name that ends with a token, which is a name or the `>` of its arguments."""
        at = self.partner[last] - 1 if self.tokens.closes(last) else last
        while True:
            at -= self.words[at - 1] == "template" and self.words[at - 2] == "::"
            if self.words[at - 1] != "::":
                return at
            before = at - 2
            before = self.partner[before] - 1 if self.words[before] == ">" and self.tokens.closes(before) else before
            if not self.is_plain_name(before):
                return at - 1
            at = before

    def is_plain_name(self, at: int) -> bool:
        word = self.words[at]
        return is_name(word) and word not in _KEYWORDS

    def qualifier_of(self, name: int) -> Term:
        """What stands before the `::` of a name."""
        start = self.start_of_name(name)
        if self.words[start] == "::" and start + 1 == name:
            is_computed = self.words[start - 1] == ")" and self.words[self.partner[start - 1] - 1] in TYPE_OF
            return self._type_of(self.partner[start - 1]) if is_computed else terms.Root()
        return self.qualified(start, name - 1 - (self.words[name - 1] == "template"))[0]

    def declared(self, name: int, type_word: str) -> Term:
        """The type of a declared name, or what it returns. `type_word` is the last word of that type's name."""
        anchor = self.start_of_name(name)
        anchor = self._wrapper_of(anchor) or anchor
        if (start := self.start_of_type(anchor, type_word)) is None:
            return None
        return self.declarator(*self.specified(start, anchor), name)

    def declarator(self, written: Term, after: int, name: int) -> Term:
        """A type with the `*` and `[]` of one declared name. The type's own words end at `after`."""
        words, anchor = self.words, self.start_of_name(name)
        wrapper = self._wrapper_of(anchor)
        for at in self.tokens.backward(anchor if wrapper is None else wrapper):
            if at < after or words[at] == ",":
                break
            written = pointer_to(written) if words[at] == "*" else written
        if wrapper is not None:
            is_callable = words[self.partner[wrapper] + 1] == "("
            written = terms.Builtin(CALLABLE, (written,)) if is_callable else pointer_to(written)
        for at in self.tokens.forward(name + 1):
            if words[at] != "[" or words[at + 1] == "[" or words[name] == "operator":
                break
            written = pointer_to(written)
        return written

    def _wrapper_of(self, name: int) -> int | None:
        """The bracket of `(*name)`."""
        at = name - 1
        while self.words[at] in QUALIFIERS or self.words[at] in ("*", "&"):
            at -= 1
        return at if self.words[at] == "(" and at < name - 1 and self.tokens.opens(at) else None

    def start_of_type(self, declarator: int, type_word: str) -> int | None:
        """Macros may stand on both sides of a type, so it is found by the word that the reader took for it."""
        words = self.words
        for at in self.tokens.backward(declarator):
            if words[at] == ";" or (words[at] in AUTO and not type_word):
                return None
            if words[at] in TYPE_OF and words[at + 2] not in AUTO:
                return at
            if words[at] == type_word or (not words[at].isascii() and spelled(words[at]) == type_word):
                while words[at] in SCALAR_WORDS and (words[at - 1] in SCALAR_WORDS or words[at - 1] in QUALIFIERS):
                    at -= 1
                return self.start_of_name(at)
        return None
