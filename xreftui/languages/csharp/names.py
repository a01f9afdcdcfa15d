"""Reads C#'s names and types, and the names in its doc comments."""

import re
from typing import ClassVar

from tree_sitter import Node

from xreftui.languages.csharp.facts import TUPLE
from xreftui.model.reference import Kind, decode
from xreftui.syntax import terms
from xreftui.syntax.reader import Reader, child_of_type, children, field, nth, required
from xreftui.syntax.terms import Builtin, Special, Term
from xreftui.syntax.tree import Access, Sort, Trait, Want

PREDEFINED = {
    "bool": "Boolean",
    "byte": "Byte",
    "char": "Char",
    "decimal": "Decimal",
    "double": "Double",
    "float": "Single",
    "int": "Int32",
    "long": "Int64",
    "nint": "IntPtr",
    "nuint": "UIntPtr",
    "object": "Object",
    "sbyte": "SByte",
    "short": "Int16",
    "string": "String",
    "uint": "UInt32",
    "ulong": "UInt64",
    "ushort": "UInt16",
    "void": "Void",
}
_DOC_LINK = re.compile(rb'\bcref\s*=\s*"(?:\w:)?([^"\n]*)"|<(?:type)?param(?:ref)?\s+name\s*=\s*"([^"\n]*)"')
_PART_OF_LINK = re.compile(rb"(\.?)((?!\d)[\w\x80-\xff]+)(?=(\{[^{}]*\})?)")
_WORDS_IN_LINKS = {*PREDEFINED, "ref", "out", "in", "this", "operator", "global"}


class NameReader(Reader):
    grammar = "tree_sitter_c_sharp.language"
    comments = "comment documentation_comment"
    # The parser takes the branches of `#if` only where each is whole, so the directives are hidden from it. Where two
    # branches are heads for one body, the first is shown as ended by a semicolon.
    disguises: ClassVar = {
        rb"\)[ \t\r]*\n[ \t]*(#)(?=[ \t]*el(?:se|if)\b.*\n\s*\w)": b";",
        rb"(?m)^[ \t]*;([ \t]*el(?:se|if)\b.*)": b" ",
        rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*(#[ \t]*(?:else\s+;|(?:if|elif|else|endif)\b.*))": b" ",
    }

    def __init__(self, data: bytes, only: re.Pattern[bytes] | None = None) -> None:
        super().__init__(data, only)
        self._doc_comments: list[Node] = []  # that wait for their declaration
        self._subjects: dict[int, Term] = {}

    def read_against(self, node: Node | None, subject: Term) -> Term:
        """A pattern with the value that it tests, a target with what it is given, or an initialiser with its object."""
        if node is not None:
            self._subjects[node.id] = subject
        return self.read(node)

    def subject_of(self, node: Node) -> Term:
        return self._subjects.pop(node.id, None)

    def escape(self, name: Node) -> int:
        """The length of the `@` that lets a keyword be a name."""
        return int(self.data.startswith(b"@", name.start_byte))

    # Names

    def name(self, node: Node) -> Term:
        return self.simple_name(node, Want.VALUE)

    def name_of_type(self, node: Node) -> Term:
        return None if self.text(node) == "dynamic" else self.simple_name(node, Want.TYPE)

    def on_generic_name(self, node: Node) -> Term:
        return self.simple_name(node, Want.VALUE)

    def type_generic_name(self, node: Node) -> Term:
        return self.simple_name(node, Want.TYPE)

    def simple_name(self, node: Node, want: Want) -> Term:
        name = nth(node, 0) if node.type == "generic_name" else node
        if name.end_byte == name.start_byte:
            return None
        return self._with_type_arguments(self.use(name, want, skip=self.escape(name)), node)

    def member_name(self, receiver: Term, node: Node, want: Want = Want.VALUE) -> Term:
        name = nth(node, 0) if node.type == "generic_name" else node
        return self._with_type_arguments(self.member(receiver, name, want, skip=self.escape(name)), node)

    def note_as_receiver(self, member: int) -> int:
        """The member after it tells whether `Color` in `Color.Red` is a property or that property's type."""
        if isinstance(receiver := self.uses[member].receiver, int):
            self.uses[receiver].target = member
        return member

    def _with_type_arguments(self, use: int, node: Node) -> Term:
        """Their number is part of a name, so the use keeps it even where nothing is called."""
        if node.type != "generic_name":
            return use
        listed = nth(node, -1)
        written = children(listed)
        arguments = tuple(map(self.read_type, written)) or (None,) * (listed.child_count - 1)
        self.uses[use].type_arguments = (None,) * len(arguments)
        return terms.Applied(use, arguments)

    def on_qualified_name(self, node: Node) -> Term:
        name = required(node, "name")
        return self.member_name(self.read_type(field(node, "qualifier")), name, Want.TYPE)

    def on_alias_qualified_name(self, node: Node) -> Term:
        alias, name = required(node, "alias"), required(node, "name")
        return self.member_name(
            terms.Root() if self.text(alias) == "global" else self.read_type(alias), name, Want.TYPE
        )

    # Types

    def on_predefined_type(self, node: Node) -> Term:
        return terms.Applied(self.type_predefined_type(node), ())

    def type_predefined_type(self, node: Node) -> Term:
        return Builtin(PREDEFINED.get(self.text(node), "Object"))

    def on_nullable_type(self, node: Node) -> Term:
        underlying = self.read_type(field(node, "type"))
        return None if underlying is None else Special("nullable", (underlying,))

    def on_array_type(self, node: Node) -> Term:
        self.read(rank := field(node, "rank"))
        return Builtin(
            "MultidimensionalArray" if child_of_type(rank, ",") else "Array", (self.read_type(field(node, "type")),)
        )

    def on_pointer_type(self, node: Node) -> Term:
        return self.read_type(field(node, "type"))

    on_ref_type = on_scoped_type = on_pointer_type

    def on_tuple_type(self, node: Node) -> Term:
        elements = children(node)
        types = [self.read_type(field(element, "type")) for element in elements]
        return self.tuple_type(node, [field(element, "name") for element in elements], types)

    def tuple_type(self, node: Node, names: list[Node | None], types: list[Term]) -> Term:
        """One whose elements have names is a nameless class with a field for each element."""
        if not any(names):
            return terms.Items(tuple(types))
        is_declared = node.type == "tuple_type"
        at = self.anonymous(node, Sort.TYPE, traits=TUPLE | Trait.FINAL | is_declared * Trait.OPEN)
        with self.inside(at):
            for name, type_ in zip(names, types, strict=True):
                if name is None:
                    self.definitions[self.anonymous(node, Sort.FIELD)].type = type_
                else:
                    self.define(name, Sort.FIELD, type=type_, skip=self.escape(name))
        return terms.Defined(at)

    # Doc comments

    def comment(self, node: Node) -> Term:
        if self.data.startswith((b"///", b"/**"), node.start_byte):
            self._doc_comments.append(node)
        return None

    def read_doc_comments(self) -> None:
        """Those before the declaration whose body the reader has just entered."""
        for comment in self._doc_comments:
            for link in _DOC_LINK.finditer(self.data, comment.start_byte, comment.end_byte):
                self._read_doc_link(comment, *link.span(link.lastindex or 0))
        self._doc_comments.clear()

    def _read_doc_link(self, comment: Node, start: int, end: int) -> None:
        """In `Pool{T}.Grow(Size)`, the names in braces are declared there, and those in brackets are types."""
        bracket = self.data.find(b"(", start, end)
        previous: Term = None
        declared: set[bytes] = set()
        for part in _PART_OF_LINK.finditer(self.data, start, end):
            word, skip = decode(part[2]), part.start(2) - comment.start_byte
            want = Want.TYPE if 0 <= bracket < part.start() else Want.VALUE
            if part[2] in declared:
                continue
            declared.update(re.findall(rb"\w+", part[3]) if part[3] and want is Want.VALUE else ())
            if word in _WORDS_IN_LINKS and self.bound(word) is None:
                previous = terms.Applied(Builtin(PREDEFINED[word]), ()) if word in PREDEFINED else None
                continue
            if part[1]:
                previous = self.note_as_receiver(self.member(previous, comment, want, spelling=word, skip=skip))
            else:
                previous = self.use(comment, want, spelling=word, skip=skip)
            use = self.uses[previous]
            use.kind, use.access = Kind.COMMENT, Access.NONE
            use.type_arguments = (None,) * (part[3].count(b",") + 1) if part[3] else ()
