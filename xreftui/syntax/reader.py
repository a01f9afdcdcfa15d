"""Walks a tree-sitter tree, and hands each node to the rule that a language has for its type.

A language subclasses `Reader`. Its rule for the nodes of type `call` is the method `on_call`, and where they stand for
a type, `type_call`. A rule reads the parts of its node, notes what it finds through the steps of `Builder`, and returns
the node's term. A node with no rule has its children read, so a name is never lost for want of a rule.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any, ClassVar

from tree_sitter import Node, Query, QueryCursor

from xreftui.model.reference import Kind
from xreftui.syntax import terms
from xreftui.syntax.builder import Builder
from xreftui.syntax.facts import NO_FACTS, Facts
from xreftui.syntax.parsing import OutOfTimeError, Parser, load
from xreftui.syntax.prepare import prepared
from xreftui.syntax.recovery import lines_of
from xreftui.syntax.summary import summary_of
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Want

_DEEPEST = 48  # nodes within one another; what lies deeper is read afterwards
_Rule = Callable[[Any, Node], Term]


class IncompleteNodeError(Exception):
    """A node lacks a part that sound code always has."""


class Reader(Builder):
    grammar: ClassVar[str]  # `module.function` that returns tree-sitter's grammar
    # Where the parser stumbles on sound code: a pattern that ends in a group -> what it is shown for each byte there.
    disguises: ClassVar[dict[bytes, bytes]] = {}

    # The commonest rules, as the types of node that each is for, between spaces.
    names: ClassVar[str] = "identifier"
    comments: ClassVar[str] = "comment"
    parentheses: ClassVar[str] = ""  # they stand for their first child
    blocks: ClassVar[str] = ""  # they open a scope
    branches: ClassVar[str] = ""
    loops: ClassVar[str] = ""
    nulls: ClassVar[str] = ""
    constants: ClassVar[dict[str, str]] = {}  # -> the type in the prelude that they have
    strings: ClassVar[dict[str, str]] = {}  # the same
    interpolations: ClassVar[str] = ""  # the code within a string

    _value_rules: ClassVar[dict[str, _Rule]]
    _type_rules: ClassVar[dict[str, _Rule]]

    def __init_subclass__(cls) -> None:
        common: list[tuple[Iterable[str], _Rule]] = [
            ([cls.names], cls.name),
            ([cls.comments], cls.comment),
            ([cls.parentheses], cls.first_child),
            ([cls.branches], cls.in_branch),
            ([cls.loops], cls.in_loop),
            ([cls.blocks], cls.in_block),
            ([cls.nulls], cls.null),
            (cls.constants, cls.constant),
            (cls.strings, cls.string),
        ]
        cls._value_rules = {kind: rule for kinds, rule in common for kind in " ".join(kinds).split()}
        cls._value_rules |= {name[3:]: getattr(cls, name) for name in dir(cls) if name.startswith("on_")}
        cls._type_rules = dict.fromkeys(cls.names.split(), cls.name_of_type)
        cls._type_rules |= {name[5:]: getattr(cls, name) for name in dir(cls) if name.startswith("type_")}
        cls._type_rules.pop("parameter")  # a step of the builder

    def __init__(self, data: bytes, only: re.Pattern[bytes] | None = None) -> None:
        """With `only`, which is quicker, the bodies of functions in which that has no match are not read."""
        super().__init__(data)
        for pattern, filler in self.disguises.items():
            data = re.sub(pattern, partial(_disguised, filler), data)
        self.disguised, self.parser = data, Parser(self.grammar, data)
        self._only = only
        self._depth = 0
        self._postponed: list[tuple[_Rule, Node, int, tuple[int, int, int, int]]] = []
        self._builtins = {
            kind: name for kinds, name in (self.constants | self.strings).items() for kind in kinds.split()
        }

    @classmethod
    def facts_of(cls, data: bytes, only: re.Pattern[bytes] | None = None, *, lone_cr_ends_line: bool = True) -> Facts:
        try:
            reader = cls(prepared(data, lone_cr_ends_line), only)
            root, unread = reader.parser.parse_file()
            reader.read_file(root)
        except OutOfTimeError:
            return replace(NO_FACTS, broken=[(1, data.count(b"\n") + 1)], unread=True)
        reader.data = data  # lines are counted in the file's own bytes
        return summary_of(reader.tree(), reader.literals, lines_of(data, unread), is_whole=only is None)

    def read_file(self, root: Node) -> None:
        """A language that has to finish something after the walk extends this."""
        self.note_comments(root)
        self.read(root)
        while self._postponed:
            rule, node, number, place = self._postponed.pop()
            self.scope, self.holder, self.function, self.until = place
            self.deep[number] = self._apply(rule, node)

    def read(self, node: Node | None) -> Term:
        """A statement or an expression."""
        if node is None:
            return None
        return self._apply(self._value_rules.get(node.type, Reader.read_children), node)

    def read_type(self, node: Node | None) -> Term:
        if node is None:
            return None
        rule = self._type_rules.get(node.type) or self._value_rules.get(node.type, Reader.read_child_types)
        return self._apply(rule, node)

    def _apply(self, rule: _Rule, node: Node) -> Term:
        if self._depth >= _DEEPEST and node.child_count:
            self._postponed.append((rule, node, len(self.deep), (self.scope, self.holder, self.function, self.until)))
            self.deep.append(None)
            return terms.Deep(len(self.deep) - 1)
        self._depth += 1
        self.offset = node.start_byte
        try:
            return rule(self, node)
        except IncompleteNodeError:
            return self.read_children(node)
        finally:
            self._depth -= 1

    def read_children(self, node: Node) -> Term:
        for child in node.named_children:
            self.read(child)
        return None

    def read_child_types(self, node: Node) -> Term:
        for child in node.named_children:
            self.read_type(child)
        return None

    def read_body(self, body: Node | None) -> Term:
        """A function's."""
        if body is None or (self._only and not self._only.search(self.data, body.start_byte, body.end_byte)):
            return None
        with self.branch(body):
            return self.read(body)

    def note_comments(self, root: Node) -> None:
        """Comments may stand between any two nodes, so they are found apart from the rules."""
        self.literals += [(node.start_byte, node.end_byte, Kind.COMMENT) for node in self.find(root, self.comments)]

    def find(self, root: Node, kinds: str) -> list[Node]:
        """All the nodes of some types, which are given between spaces."""
        pattern = "[{}] @node".format(" ".join(f"({kind})" for kind in kinds.split()))
        return QueryCursor(_query(self.grammar, pattern)).captures(root).get("node", [])

    # The common rules

    def name(self, node: Node) -> Term:
        return self.use(node) if node.end_byte > node.start_byte else None

    def name_of_type(self, node: Node) -> Term:
        return self.use(node, Want.TYPE) if node.end_byte > node.start_byte else None

    def comment(self, node: Node) -> Term:
        return None

    def null(self, node: Node) -> Term:
        return terms.Null()

    def constant(self, node: Node) -> Term:
        return terms.Builtin(self._builtins[node.type])

    def string(self, node: Node, kind: Kind = Kind.STRING) -> Term:
        start = node.start_byte
        for code in self._interpolated(node) if self.interpolations else ():
            self.literals.append((start, code.start_byte, kind))
            self.read(code)
            start = code.end_byte
        self.literals.append((start, node.end_byte, kind))
        return terms.Builtin(self._builtins[node.type]) if node.type in self._builtins else None

    def _interpolated(self, node: Node) -> Iterator[Node]:
        return (child for child in node.named_children if child.type in self.interpolations.split())

    def first_child(self, node: Node) -> Term:
        read = [self.read(child) for child in children(node)]
        return read[0] if read else None

    def in_block(self, node: Node) -> Term:
        with self.block(), self.branch(node, is_loop=node.type in self.loops.split()):
            return self.read_children(node)

    def in_branch(self, node: Node) -> Term:
        with self.branch(node):
            return self.read_children(node)

    def in_loop(self, node: Node) -> Term:
        with self.branch(node, is_loop=True):
            return self.read_children(node)


def _disguised(filler: bytes, match: re.Match[bytes]) -> bytes:
    return match[0][: match.start(1) - match.start()] + filler * len(match[1])


@cache
def _query(grammar: str, pattern: str) -> Query:
    return Query(load(grammar), pattern)


def children(node: Node | None) -> list[Node]:
    """The named ones, without comments."""
    return [child for child in node.named_children if not child.is_extra or child.is_error] if node else []


def field(node: Node, name: str) -> Node | None:
    return node.child_by_field_name(name)


def fields(node: Node, name: str) -> list[Node]:
    return [child for child in node.children_by_field_name(name) if child.is_named]


def required(node: Node, name: str) -> Node:
    """A field that sound code always has. Where it is missing, the node is read as if it had no rule."""
    child = node.child_by_field_name(name)
    if child is None or child.is_missing:
        raise IncompleteNodeError
    return child


def nth(node: Node, position: int) -> Node:
    """One of `children` that sound code always has, as with `required`."""
    try:
        return children(node)[position]
    except IndexError:
        raise IncompleteNodeError from None


def child_of_type(node: Node | None, *kinds: str) -> Node | None:
    """The first such child, be it a keyword or a sign."""
    return next((child for child in node.children if child.type in kinds), None) if node else None
