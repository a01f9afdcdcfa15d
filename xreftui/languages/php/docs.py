"""Reads the tags of PHP's doc comments, and the types in them as PHPStan and Psalm write those."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from xreftui.languages.php.names import NameReader
from xreftui.model.reference import Kind, decode
from xreftui.syntax import terms
from xreftui.syntax.terms import Builtin, Special, Term
from xreftui.syntax.tree import Access, Sort, Trait, Want

_TAG = re.compile(rb"(?:(?<=[*{])|^)[ \t]*@(?:(phpstan|psalm)-)?([\w-]+)", re.MULTILINE)
_TOKEN = re.compile(
    rb"""(?:\s*\n\s*\*(?!/))*\s*(\$?[\w\\\x80-\xff][\w\\\x80-\xff-]*|::|\.\.\.|'[^'\n]*'|"[^"\n]*"|\S)"""
)
_OF_PHPUNIT = ("covers", "coversDefaultClass", "uses")
_DEEPEST = 12  # types within one another
_ARRAYS = ("array", "list", "non-empty-array", "non-empty-list")
_SCALARS = {
    "integer": "int",
    "boolean": "bool",
    "double": "float",
    "resource": "int",
    "scalar": "int",
    "numeric": "int",
}


class Tag(NamedTuple):
    name: str  # without `phpstan-` or `psalm-`
    comment: Node
    start: int  # of what follows its name
    end: int


def tags_of(data: bytes, comment: Node | None) -> Iterator[Tag]:
    """In order, but with those for PHPStan and Psalm last, as they refine the others."""
    if comment is None:
        return
    heads = list(_TAG.finditer(data, comment.start_byte, comment.end_byte))
    ends = [*(head.start() for head in heads[1:]), comment.end_byte - len("*/")]
    for head, end in sorted(zip(heads, ends, strict=False), key=lambda pair: bool(pair[0][1])):
        yield Tag(decode(head[2]), comment, head.end(), end)


def documented(declared: Term, in_comment: Term) -> Term:
    """A comment's type refines the declared one."""
    if declared is None or in_comment is None or isinstance(in_comment, terms.Own):
        return declared if in_comment is None else in_comment
    return declared if isinstance(declared, terms.Own) else Special("documented", (in_comment, declared))


class TagReader:
    """Reads one tag from left to right. Whatever the text, each step ends."""

    def __init__(self, reader: NameReader, tag: Tag) -> None:
        self._reader, self._comment, self._end = reader, tag.comment, tag.end
        self._start = self._stop = self._previous_stop = tag.start
        self._depth = 0
        self._is_absolute = tag.name in _OF_PHPUNIT  # its qualified names are full ones, with no backslash before them
        self.token = ""
        self.advance()

    def advance(self) -> None:
        match = _TOKEN.match(self._reader.data, self._stop, self._end)
        self._previous_stop = self._stop
        self.token = decode(match[1]) if match else ""
        self._start, self._stop = match.span(1) if match else (self._end, self._end)

    def take(self, *tokens: str) -> bool:
        if self.token not in tokens:
            return False
        self.advance()
        return True

    def _take_adjacent(self, token: str) -> bool:
        return self._start == self._previous_stop and self.take(token)

    def _peek(self) -> bytes:
        match = _TOKEN.match(self._reader.data, self._stop, self._end)
        return match[1] if match else b""

    # Names

    def _as_comment(self, first_use: int) -> None:
        for use in self._reader.uses[first_use:]:
            use.kind, use.access = Kind.COMMENT, Access.NONE

    def _word(self) -> tuple[str, int]:
        """The current token without any `$`, and where that is in the comment."""
        word, skip = self.token.removeprefix("$"), self._start - self._comment.start_byte + self.token.startswith("$")
        self.advance()
        return word, skip

    def define(self, sort: Sort, traits: int = 0, type_: Term = None) -> int | None:
        if not self.token.removeprefix("$").isidentifier():
            return None
        word, skip = self._word()
        return self._reader.define(self._comment, sort, traits=traits, type=type_, spelling=word, skip=skip)

    def variable(self) -> int | None:
        """A use of the variable that comes next, if one does."""
        while self.take("&", "..."):
            pass
        if not (self.token.startswith("$") and self.token[1:].isidentifier()) or self.token == "$this":
            return None
        word, skip = self._word()
        self._as_comment(use := self._reader.use(self._comment, Want.DATA, spelling=word, skip=skip))
        return use

    def name(self, want: Want = Want.TYPE) -> int:
        first = len(self._reader.uses)
        within = "" if self._is_absolute and "\\" in self.token else None
        use = self._reader.read_name(self._comment, want, (self._start, self._stop), within)
        self._as_comment(first)
        self.advance()
        return use

    def _member(self, cls: Term) -> None:
        if self.token.removeprefix("$").isidentifier() and self.token != "class" and self._peek() != b"*":
            want = Want.DATA if self.token.startswith("$") else Want.FUNCTION if self.is_before_bracket() else Want.ANY
            word, skip = self._word()
            self._as_comment(self._reader.member(cls, self._comment, want, spelling=word, skip=skip))
        elif self.token != "*":
            self.advance()
        self._take_adjacent("*")

    def link(self) -> None:
        """What follows `@see`: a class, `Class::member`, or `function()`."""
        if self._is_name() and self.is_before_bracket():
            self.name(Want.FUNCTION)
        elif self._is_name() and self._peek() != b":":
            self._named()

    def is_before_bracket(self) -> bool:
        return self._peek() == b"("

    def _is_name(self) -> bool:
        return self.token.replace("\\", "").isidentifier()

    # Types

    def type(self) -> Term:
        if self._depth >= _DEEPEST or (self.token.startswith("$") and self.token != "$this" and not self._depth):
            return None
        self._depth += 1
        options = [self._intersection()]
        while self.take("|"):
            options.append(self._intersection())
        self._depth -= 1
        options = [option for option in options if option != terms.Null()] or options
        return options[0] if len(options) == 1 else terms.Either(tuple(options))

    def _intersection(self) -> Term:
        parts = [self._suffixed()]
        while self.token == "&" and not self._peek().startswith((b"$", b".")):
            self.advance()
            parts.append(self._suffixed())
        return parts[0] if len(parts) == 1 else terms.Both(tuple(parts))

    def _suffixed(self) -> Term:
        self.take("?")
        type_ = self._primary()
        for _ in range(_DEEPEST):
            if not self._take_adjacent("["):
                break
            is_array = self.token == "]"
            self._listed("]")
            type_ = Builtin("array", (None, type_)) if is_array else None
        return type_

    def _primary(self) -> Term:
        if self.take("("):
            inner = self.type()
            if self.take("is"):  # `($a is T ? A : B)` is one of the two
                self.take("not")
                self.type()
                chosen = self.type() if self.take("?") else None
                inner = terms.Either((chosen, self.type() if self.take(":") else None))
            self.take(")")
            return inner
        if self.token.startswith(("'", '"')) or self.token.isdigit():
            self.advance()
            return Builtin("string")
        if self.token.startswith("$") and self.token != "$this":
            self.variable()
            return None
        return self._named() if self.token[:1].isalpha() or self.token[:1] in ("\\", "_", "$") else None

    def _named(self) -> Term:
        word = self.token.lower()
        keyword = self._reader.keyword_type(_SCALARS.get(word, word))
        if keyword or "-" in word or word in _ARRAYS:
            self.advance()
        named = keyword[0] if keyword else None if "-" in word or word in _ARRAYS else self.name()
        if self._take_adjacent("::"):
            self._member(terms.Applied(named, ()))
            return None
        if self._take_adjacent("("):
            return self._signature()
        if self._take_adjacent("{"):
            return self._shape()
        return _applied(word, named, self._listed(">") if self._take_adjacent("<") else ())

    def _listed(self, closing: str) -> tuple[Term, ...]:
        types: list[Term] = []
        while self.token != closing and (not types or self.take(",")):
            self.take("covariant", "contravariant", "*")
            types.append(self.type())
        self.take(closing)
        return tuple(types)

    def _shape(self) -> Term:
        """`array{A, B}` is a tuple, and `array{key: A}` a nameless class of arrays with a field `[key]`."""
        keys: list[str] = []
        types: list[Term] = []
        while not types or self.take(","):
            if self._peek() in (b":", b"?"):
                keys.append(self.token.strip("'\""))
                self.advance()
                self.take("?")
                self.take(":")
            types.append(self.type())
            if self.token == "," and self._peek() in (b"}", b"..."):
                self.advance()
        self.take("...")
        self.take("}")
        if len(keys) != len(types):
            return Builtin("array") if keys else terms.Items(tuple(types))
        reader = self._reader
        at = reader.anonymous(self._comment, Sort.TYPE, traits=Trait.FINAL | Trait.OPEN)
        with reader.inside(at) as shape:
            shape.bases = (Builtin("array"),)
            for key, type_ in zip(keys, types, strict=True):
                reader.define(self._comment, Sort.FIELD, traits=Trait.UNSPELLED, type=type_, spelling=f"[{key}]")
        return terms.Defined(at)

    def _signature(self) -> Term:
        """`callable(A): B`."""
        at = self._reader.anonymous(self._comment, Sort.FUNCTION, traits=Trait.OPEN)
        with self._reader.inside(at) as function:
            self.parameters()
            function.type = self.type() if self.take(":") else None
        return terms.Defined(at)

    def parameters(self) -> None:
        """Of the function that the reader is in, up to the closing bracket."""
        function = self._reader.definitions[self._reader.function]
        while self.token != ")" and (not function.parameters or self.take(",")):
            at = self._reader.anonymous(self._comment, Sort.PARAMETER, traits=Trait.OPTIONAL)
            self._reader.definitions[at].type = self.type()
            function.parameters += (at,)
            while self.token not in (",", ")", ""):
                self.advance()
        self.take(")")


def _applied(word: str, named: Term, arguments: tuple[Term, ...]) -> Term:
    if word in _ARRAYS:
        return Builtin("array", (None, *arguments)[-2:] if arguments else ())
    if word == "class-string":
        return Special("class", arguments[:1]) if arguments else None
    if word.endswith(("-string", "-int")) or word == "array-key":
        return Builtin("string")
    if isinstance(named, Builtin):
        return Builtin(named.name, arguments) if word == "iterable" else named
    return terms.Applied(named, arguments) if arguments and isinstance(named, int) else named
