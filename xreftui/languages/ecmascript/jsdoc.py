"""Reads doc comments: their links, the parameters that they name, and in JavaScript the types that they declare."""

import re
from bisect import bisect_left
from functools import cached_property

from tree_sitter import Node

from xreftui.languages.ecmascript.forms import Form, special
from xreftui.languages.ecmascript.imports import ImportReader
from xreftui.model.reference import Kind, decode
from xreftui.syntax import terms
from xreftui.syntax.parsing import Parser
from xreftui.syntax.reader import children, field
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import NOWHERE, Access, Link, Sort, Trait, Want

TYPESCRIPT_GRAMMAR = "tree_sitter_typescript.language_typescript"

_PATH = rb"[\w$]++(?:[.#][\w$]++)*+"
_LINK = re.compile(rb"(?:\{@link(?:code|plain)?\s+|@see +(?=%b *(?:\r?\n|\*/)))(%b)(?![:/-])" % (_PATH, _PATH))
_TAG = re.compile(
    rb"@(param|returns?|type|typedef|throws|typeParam|template|extends|implements|satisfies)\b"
    rb"(?: \{((?:[^{}\n]|\{[^{}\n]*\})+)\})? *\[?([\w$]*)"
)
_NAME = re.compile(rb"[\w$]+")
# What may stand between a comment and the definition that it is about.
_MODIFIERS = re.compile(rb"\s*(?:(?:export|default|declare|const|let|var)\s+|@[\w.]+(?:\(.*\))?\s+)*")
_CLOSURE_SIGNS = re.compile(rb"(?:^|(?<=[<|(, ]))[?!]|^\.\.\.|\.(?=<)|=$")  # that TypeScript's grammar lacks
_HEAD = b"type T="  # as long as the shortest tag with its brace


class DocReader(ImportReader):
    def read_doc_comments(self, root: Node) -> None:
        """After the code, when it is known what each is about."""
        self._root = root
        comments = [(start, end) for start, end, _ in self.literals if self.data.startswith(b"/**", start)]
        first_use, literal_count = len(self.uses), len(self.literals)
        for start, end in comments:
            if self.data.find(b"@", start, end) >= 0:
                self._read_doc_comment(start, end)
        del self.literals[literal_count:]
        for use in self.uses[first_use:]:
            use.kind, use.access = Kind.COMMENT, Access.NONE

    @cached_property
    def _by_start(self) -> list[tuple[int, int]]:
        """The definitions that can have a comment, in the order in which they begin."""
        described = (
            at
            for at, definition in enumerate(self.definitions)
            if definition.name and definition.sort is not Sort.EXTENSION
        )
        return sorted((self._spans[at][0], at) for at in described)

    def _read_doc_comment(self, start: int, end: int) -> None:
        subjects = self._subjects(end)
        definition = self.definitions[subjects[-1] if subjects else 0]
        self.scope = definition.scope if definition.body == NOWHERE else definition.body
        self.holder = subjects[-1] if definition.sort is Sort.FUNCTION else NOWHERE
        for link in _LINK.finditer(self.data, start, end):
            self._read_link(link)
        for tag in _TAG.finditer(self.data, start, end):
            self._read_tag(tag, subjects[-1] if subjects else None)

    def _subjects(self, comment_end: int) -> list[int]:
        """The definitions that begin right after a comment. A constructor function is two."""
        gap = _MODIFIERS.match(self.data, comment_end)
        assert gap
        position = bisect_left(self._by_start, (comment_end, 0))
        following = self._by_start[position : position + 2]
        return [at for start, at in following if start == following[0][0] <= gap.end()]

    def _name_at(self, name: re.Match[bytes], group: int, receiver: Term = None) -> int:
        spelling, skip = decode(name[group]), name.start(group) - self._root.start_byte
        link = Link.NONE if receiver is None else Link.MEMBER
        return self.member(receiver, self._root, Want.ANY, link=link, spelling=spelling, skip=skip)

    def _read_link(self, link: re.Match[bytes]) -> None:
        """A name that no scope has may be a member of the class around the comment."""
        names = list(_NAME.finditer(self.data, *link.span(1)))
        cls, first = self.enclosing(Sort.TYPE), decode(names[0][0])
        chain: Term = (
            terms.Own(self.scope)
            if cls is not None and self.visible(first) is None and self.bound(first, self.definitions[cls].body)
            else None
        )
        for name in names:
            chain = self._name_at(name, 0, chain)

    def _read_tag(self, tag: re.Match[bytes], subject: int | None) -> None:
        word, name = decode(tag[1]), decode(tag[3])
        type_ = special(Form.DOCUMENTED, self._type_at(*tag.span(2)), None) if tag[2] else None
        named = self.bound(name) if subject is not None and self.scope == self.definitions[subject].body else None
        is_parameter = named is not None and self.definitions[named].sort in (Sort.PARAMETER, Sort.TYPE_PARAMETER)
        if word in ("param", "typeParam", "template") and is_parameter:
            self._name_at(tag, 3)
        if self.is_typed or type_ is None:
            return
        if word == "typedef" and name:
            self._define_alias(name, tag.start(3), type_)
        elif word == "param" and named is not None and is_parameter and not self.data.startswith(b".", tag.end()):
            is_rest = bool(self.definitions[named].traits & Trait.VARIADIC)
            self.definitions[named].type = type_ if is_rest == tag[2].startswith(b"...") else None
        elif subject is not None and word in ("type", "return", "returns"):
            self._give_type(subject, type_, is_result=word != "type")

    def _give_type(self, at: int, type_: Term, *, is_result: bool) -> None:
        definition = self.definitions[at]
        if is_result and definition.sort is Sort.FUNCTION and not definition.traits & (Trait.CONSTRUCTOR | Trait.ASYNC):
            definition.type = special(
                Form.DOCUMENTED, type_, terms.TypeOf(terms.Either(tuple(self._returned.get(at, ()))))
            )
        elif not is_result and definition.sort is Sort.FUNCTION:
            definition.expected = type_
        elif not is_result and definition.sort in (Sort.VARIABLE, Sort.FIELD):
            definition.type = type_
            self.expect(definition.value, type_)

    def _define_alias(self, name: str, offset: int, type_: Term) -> None:
        """It belongs to the file, and other files may import it."""
        skip = offset - self._root.start_byte
        at = self.define(self._root, Sort.ALIAS, traits=Trait.EXPORTED, type=type_, scope=0, spelling=name, skip=skip)
        self._spans[at] = offset, offset + 1

    def _type_at(self, start: int, end: int) -> Term:
        """TypeScript's parser is shown the text in braces as the right side of an alias."""
        root = self._type_parser.parse_part(start - len(_HEAD), end)
        aliases = [] if root.has_error else children(root)
        return self.read_type(field(aliases[0], "value")) if aliases else None

    @cached_property
    def _type_parser(self) -> Parser:
        shown = bytearray(self.data)
        for tag in (tag for tag in _TAG.finditer(self.data) if tag[2]):
            written = _CLOSURE_SIGNS.sub(lambda sign: b" " * len(sign[0]), tag[2])
            shown[tag.start(2) - len(_HEAD) : tag.end(2)] = _HEAD + written
        return Parser(TYPESCRIPT_GRAMMAR, bytes(shown))
