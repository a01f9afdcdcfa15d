"""Reads PHP's names of classes, functions and constants, with their qualifiers, and its declared types."""

import re
from functools import cached_property

from tree_sitter import Node

from xreftui.model.reference import decode
from xreftui.syntax import terms
from xreftui.syntax.reader import Reader, children, nth
from xreftui.syntax.terms import Builtin, Special, Term
from xreftui.syntax.tree import Link, Want

_SEGMENT = re.compile(rb"[\w\x80-\xff]+")
_BUILTINS = {"array": "array", "iterable": "Traversable", "string": "string", "int": "int", "float": "float"}
_BUILTINS |= dict.fromkeys(("bool", "true"), "bool")
_NOTHING = ("null", "void", "never", "false")  # `false` mostly stands for a failure, and has no members
_ANYTHING = ("mixed", "object", "callable")


class NameReader(Reader):
    grammar = "tree_sitter_php.language_php"
    separator = "::"
    names = "name"
    namespace = ""  # that the reader is in, with dots between its parts

    @cached_property
    def imported(self) -> dict[str, str]:
        """The full name of each class or namespace that this namespace imports, by its short name in lower case."""
        return {}

    def read_name(self, node: Node, want: Want, span: tuple[int, int] | None = None, within: str | None = None) -> int:
        """A name with any qualifiers. `span` says where it is in the node; `within`, where it begins if not here."""
        start, end = span or (node.start_byte, node.end_byte)
        segments = [
            (decode(found[0]), found.start() - node.start_byte) for found in _SEGMENT.finditer(self.data, start, end)
        ]
        *qualifiers, (word, skip) = segments or [("", 0)]
        if within is None and self.data.startswith(b"\\", start):
            within = ""
        elif within is None and not qualifiers:
            return self.use(node, want, spelling=word, skip=skip)
        elif within is None:
            within = self._first_qualifier(node, *qualifiers.pop(0))
        for qualifier, at in qualifiers:
            self.member(terms.ModuleNamed(within, 0), node, Want.TYPE, link=Link.SCOPE, spelling=qualifier, skip=at)
            within = f"{within}.{qualifier}".lstrip(".")
        return self.member(terms.ModuleNamed(within, 0), node, want, spelling=word, skip=skip)

    def _first_qualifier(self, node: Node, word: str, skip: int) -> str:
        """The namespace that it names: an imported one, or one within the current one."""
        if word.lower() == "namespace":
            return self.namespace
        if word.lower() in self.imported:
            self.use(node, Want.ANY, spelling=word, skip=skip)
            return self.imported[word.lower()]
        self.member(terms.ModuleNamed(self.namespace, 0), node, Want.TYPE, link=Link.SCOPE, spelling=word, skip=skip)
        return f"{self.namespace}.{word}".lstrip(".")

    def name(self, node: Node) -> Term:
        """Where it is neither called nor a class, a name is a constant's."""
        return self.read_name(node, Want.VALUE) if node.end_byte > node.start_byte else None

    on_qualified_name = on_relative_name = name

    def keyword_type(self, word: str) -> tuple[Term] | None:
        """The type that a word stands for whatever the namespace, if it is such a word."""
        word = word.lower()
        if word in _BUILTINS:
            return (Builtin(_BUILTINS[word]),)
        if word in ("self", "static", "$this"):
            return (terms.Either((terms.Own(self.scope),)) if word == "self" else terms.Own(self.scope),)
        if word == "parent":
            return (Special("parent", (terms.Own(self.scope),)),)
        return (terms.Null(),) if word in _NOTHING else (None,) if word in _ANYTHING else None

    def name_of_type(self, node: Node) -> Term:
        if keyword := self.keyword_type(self.text(node)):
            return keyword[0]
        return self.read_name(node, Want.TYPE) if node.end_byte > node.start_byte else None

    type_qualified_name = type_relative_name = type_primitive_type = type_bottom_type = name_of_type
    type_relative_scope = name_of_type

    def type_named_type(self, node: Node) -> Term:
        return self.read_type(nth(node, 0))

    type_optional_type = type_named_type

    def type_union_type(self, node: Node) -> Term:
        return terms.Either(tuple(map(self.read_type, children(node))))

    type_type_list = type_disjunctive_normal_form_type = type_union_type

    def type_intersection_type(self, node: Node) -> Term:
        return terms.Both(tuple(map(self.read_type, children(node))))
