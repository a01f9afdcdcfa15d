"""Applies the rules that say what a name does in an expression: see rules.py."""

import re
from functools import cache
from typing import TypeVar

from tree_sitter import Node

from xreftui.languages.old.drafts import Name
from xreftui.languages.old.reader import FIND
from xreftui.languages.old.rules import Build, Call, Grammar, Mark, Member, Rule, When, Word
from xreftui.languages.old.spelling import type_named
from xreftui.model.reference import Kind, decode
from xreftui.syntax.facts import MANY
from xreftui.syntax.tree import Access, Flow, Link

T = TypeVar("T")
_LONGEST_TYPE = 300  # bytes


@cache
def regex(pattern: str) -> re.Pattern[bytes]:
    return re.compile(pattern.encode())


class Table:
    """A grammar's entry, by single node types."""

    def __init__(self, grammar: Grammar) -> None:
        self.rules: dict[str, list[Rule]] = {}
        for types, rules in grammar.rules.items():
            for one in types.split():
                self.rules.setdefault(one, []).extend(rules if isinstance(rules, list) else [rules])
        self.words, self.calls, self.builds = self.of(Word), self.of(Call), self.of(Build)
        self.through = {one: FIND[path] for types, path in grammar.through.items() for one in types.split()}
        self.patterns = {one: FIND[path] for types, path in grammar.patterns.items() for one in types.split()}
        self.spreads = frozenset(grammar.spreads.split())
        # The way to an expression's last name.
        self.last = {one: FIND[rule.callee] for one, rule in self.calls.items()}
        self.last |= {one: FIND[rule.name] for one, rule in self.of(Member).items()} | self.through

    def of(self, sort: type[T]) -> dict[str, T]:
        """The first rule of that sort for each node type."""
        plain = [(one, rule) for one, rules in self.rules.items() for rule in rules]
        plain = [(one, rule.rule if isinstance(rule, When) else rule) for one, rule in plain]
        return {one: rule for one, rule in reversed(plain) if isinstance(rule, sort)}


class ExpressionReader:
    def __init__(self, grammar: Grammar, table: Table, data: bytes) -> None:
        self.grammar, self.table, self.data = grammar, table, data
        self.names: dict[int, Name] = {}  # by where their nodes start
        self._latin = data.decode("latin-1")  # has the same offsets, and is quicker to cut names from
        self._selves, self._supers = regex(grammar.selves), regex(grammar.supers)

    def text(self, node: Node) -> str:
        """On one line."""
        return decode(self.data[node.start_byte : node.end_byte]).replace("\n", " ")

    def is_all(self, pattern: str, node: Node) -> bool:
        return bool(regex(pattern).fullmatch(self.data, node.start_byte, node.end_byte))

    def word(self, node: Node, rule: Word) -> Name:
        start = node.start_byte
        if (name := self.names.get(start)) is None:
            text = self._latin[(first := start + rule.sigil) : node.end_byte]
            name = self.names[start] = Name(text if text.isascii() else decode(text.encode("latin-1")), first)
            if not rule.local:
                name.may_be_local, name.link = False, rule.link
                if rule.form:
                    name.is_use = self.is_all(rule.form, node)
        return name

    def last_node(self, node: Node) -> Node:
        """`c` in `a.b().c[i]`."""
        last = self.table.last
        while (find := last.get(node.type)) and (found := find(node)):
            node = found[0]
        return node

    def last_name(self, node: Node) -> Name | None:
        words = self.table.words
        rule = words.get(node.type) or words.get((node := self.last_node(node)).type)
        return self.word(node, rule) if rule else None

    def last_names(self, node: Node, path: str) -> list[Name]:
        return [name for found in FIND[path](node) if (name := self.last_name(found))]

    def bare(self, node: Node) -> Node:
        """Without the brackets and the like around it."""
        while (find := self.table.through.get(node.type)) and (found := find(node)):
            node = found[0]
        return node

    def type_at(self, node: Node, path: str) -> str:
        found = FIND[path](node)
        fits = found and found[0].end_byte - found[0].start_byte < _LONGEST_TYPE
        return type_named(self.text(found[0])) if fits else ""

    def type_of(self, value: Node) -> str:
        """The type that an expression shows by itself."""
        value = self.bare(value)
        if build := self.table.builds.get(value.type):
            return self.type_at(value, build.type)
        if value.type in self.table.calls:
            match = regex(self.grammar.constructs).match(self.data, value.start_byte, value.end_byte)
            if match and match.end() == self.last_node(value).end_byte:
                return decode(match[1])
        return ""

    def member(self, node: Node, rule: Member) -> None:
        for name in self.last_names(node, rule.name)[:1]:
            if not rule.receiver:
                name.link = rule.link
            for receiver in FIND[rule.receiver](node)[:1]:
                self.link(name, rule.link, receiver)

    def link(self, name: Name, link: Link, receiver: Node) -> None:
        span = receiver.start_byte, receiver.end_byte
        if self._selves.fullmatch(self.data, *span):
            name.link = Link.SELF
        elif self._supers.fullmatch(self.data, *span):
            name.link = Link.SUPER
        elif known := self.type_of(receiver):
            name.link, name.type = link, known
        elif (before := self.last_name(receiver)) is not name:
            name.link, name.receiver = link, before
            if not before:
                name.type = ""  # a call's type argument would pass for the receiver's type

    def call(self, node: Node, rule: Call) -> None:
        for callee in FIND[rule.callee](node)[:1]:
            name, arguments = self.last_name(callee), FIND[rule.arguments](node)
            if name and rule.block:
                name.arguments = min(MANY, name.arguments + len(FIND[rule.block](node)))
            is_element = self.data.endswith(b"]", 0, callee.end_byte) and not rule.subscripts
            if is_element or self.bare(callee).type in self.table.calls:
                name = None  # what it holds or returns is called
            if name and name.kind is not Kind.DERIVED:
                name.kind = Kind.CALL
                name.access = Access.WRITE if name.access is Access.WRITE else Access.NONE
                name.arguments = min(MANY, name.arguments + len(arguments))
                name.may_be_local &= rule.local
                if rule.types and not name.type:
                    name.type = self.type_at(node, rule.types)
            for argument in arguments:
                if passed := self.last_name(argument):
                    passed.flow, passed.target = Flow.PASSED, name
                elif name and self.bare(argument).type in self.table.spreads:
                    name.arguments = MANY

    def build(self, node: Node, rule: Build) -> None:
        for key in self.last_names(node, rule.keys):
            key.link, key.access, key.type = Link.MEMBER, Access.WRITE, self.type_at(node, rule.type)

    def mark(self, node: Node, rule: Mark) -> None:
        for name in self.last_names(node, rule.names):
            if rule.listed:
                name.flow = Flow.LISTED
            elif rule.stored:
                keys = self.last_names(node, rule.stored)
                name.flow, name.target = (
                    (Flow.STORED, keys[0]) if keys and keys[0].access is Access.WRITE else (Flow.LISTED, None)
                )
            elif rule.introduced:
                name.kind, name.local, name.access = Kind.DEFINITION, True, Access.NONE
            elif rule.label:
                name.local, name.access = True, Access.NONE
            elif name.kind is Kind.REFERENCE:
                name.access = rule.access
