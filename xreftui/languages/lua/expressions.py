"""Reads Lua's expressions.

A table is a type with no name, whose `value` is where the members that it lacks are sought. These terms are Lua's own:

    Special("require", module)      what a module returns
    Special("index", metatable)     its `__index`
    Special("object", table)        that table, or one that inherits from it, as `self` is
    Special("made", table, call)    the result of a call, as a table of its own, since one function may make many
"""

import re
from abc import ABC, abstractmethod
from typing import ClassVar

from tree_sitter import Node

from xreftui.model.reference import Kind, decode
from xreftui.syntax import terms
from xreftui.syntax.reader import Reader, children, field, nth, required
from xreftui.syntax.terms import Defined, Special, Term
from xreftui.syntax.tree import NOWHERE, Access, Link, Scope, Sort, Trait, Want

OBJECT = Trait.SPARE  # of a table: a function makes it, and so may make many

_NAME = re.compile(r"[A-Za-z_]\w*")
_TEST = re.compile(r"describe|it|test|(?:before|after)_each|setup|teardown")
_DOCUMENTED = re.compile(rb"@(?:param|tparam(?:\[.*?\])?\s+\S+|string|number|int|bool|func|tab)(?:\[.*?\])?\s+(\w+)")
_AROUND_A_VALUE = ("expression_list", "assignment_statement", "variable_declaration", "field")
# The parser takes the `--[[` in `"--[["` for the start of a comment.
_COMMENT_SIGN_IN_STRING = (
    rb"""(?m)^(?=.*--\[)(?:[^"'\n-]|-(?!-)|"(?:\\.|(?!--\[)[^"\\\n])*+"|'(?:\\.|(?!--\[)[^'\\\n])*+')*+"""
    rb"""["'](?:\\.|[^\\\n])*?(--)(?=\[)"""
)
# Before Lua 5.5, `global` is a name like any other.
_GLOBAL_AS_NAME = rb"\bgloba(l)\b(?![ \t]*(?:<\s*const|\*\s*[\n;])|[ \t]+(?!(?:and|or|then|do|end|else|elseif|in)\b)\w)"
_LONGEST_TITLE = 100


class ExpressionReader(Reader, ABC):
    grammar = "tree_sitter_lua.language"
    disguises: ClassVar[dict[bytes, bytes]] = {_COMMENT_SIGN_IN_STRING: b"_", _GLOBAL_AS_NAME: b"_"}
    comments = "comment hash_bang_line"
    parentheses = "parenthesized_expression"
    nulls = "nil false"
    constants: ClassVar[dict[str, str]] = {"number": "number", "true": "boolean"}
    strings: ClassVar[dict[str, str]] = {"string": "string"}

    @abstractmethod
    def table_named(self, name: Node) -> int | None:
        """The table that this file has put in a variable or a field."""

    def on_dot_index_expression(self, node: Node) -> Term:
        table, name = required(node, "table"), required(node, "field")
        return self.member(self.read(table), name)

    def on_method_index_expression(self, node: Node) -> Term:
        table, name = required(node, "table"), required(node, "method")
        return self.member(self.read(table), name)

    def on_bracket_index_expression(self, node: Node) -> Term:
        table, key = self.read(required(node, "table")), required(node, "field")
        if name := self.name_in(key):
            return self.member(table, name)
        self.read(key)
        if isinstance(table, int) and node.parent and node.parent.type == "function_call":
            self.uses[table].is_called_element = True
        return None

    def name_in(self, key: Node) -> Node | None:
        """`t["name"]` is `t.name`."""
        content = field(key, "content") if key.type == "string" else None
        return content if content and _NAME.fullmatch(self.text(content)) else None

    def on_binary_expression(self, node: Node) -> Term:
        operator = required(node, "operator").type
        left, right = self.read(field(node, "left")), self.read(field(node, "right"))
        if operator == "or":
            self.listed([left, right])
            return terms.Either((left, right))
        return right if operator == "and" else terms.Builtin("string") if operator == ".." else None

    # Tables

    def new_table(self, node: Node, falls_back_on: Term = None) -> int:
        at = self.anonymous(node, Sort.TYPE, traits=OBJECT if self.function != NOWHERE else 0)
        self.open_body(at)
        self.definitions[at].value = falls_back_on
        return at

    def open_body(self, at: int) -> int:
        """A scope for members, which no code stands in."""
        self.definitions[at].body = len(self.scopes)
        self.scopes.append(Scope(self.definitions[at].scope, at))
        return self.definitions[at].body

    def on_table_constructor(self, node: Node) -> Term:
        table = self.new_table(node)
        for entry in children(node):
            key, value = field(entry, "name"), field(entry, "value")
            name = self.name_in(key) if key and entry.children[0].type == "[" else key
            if value is None:
                self.read(entry)
            elif name is None:
                self.read(key)
                self.listed([self.read(value)])
            else:
                self._define_entry(table, name, value, entry)
        return Defined(table)

    def _define_entry(self, table: int, name: Node, value: Node, entry: Node) -> None:
        body = self.definitions[table].body
        if value.type == "function_definition":
            at = self.define(name, Sort.FUNCTION, entry, scope=body, traits=Trait.VIRTUAL)
            self.read_function(at, value, Defined(table))
            return
        at = self.define(name, Sort.FIELD, entry, scope=body)
        self.initialise(at, self.read(value))
        if self.is_namesake(name, self.definitions[at].value):
            self.update(self.member(Defined(table), name))

    def is_namesake(self, name: Node, value: Term) -> bool:
        """`local grow = pool.grow` may be another name for a function. Then its own name is a use of that."""
        return (
            isinstance(value, int) and self.uses[value].arguments is None and self.uses[value].name == self.text(name)
        )

    # Functions and calls

    def on_function_definition(self, node: Node) -> Term:
        at = self.anonymous(node, Sort.FUNCTION)
        self.read_function(at, node)
        return Defined(at)

    def read_function(self, at: int, node: Node, owner: Term = None, *, colon: Node | None = None) -> None:
        """`function t:f()` is short for `t.f = function(self)`."""
        own = Special("object", (owner,)) if owner is not None else None
        with self.inside(at):
            if colon:
                self.define(colon, Sort.PARAMETER, spelling="self", traits=Trait.UNSPELLED, value=own)
            for position, name in enumerate(children(field(node, "parameters"))):
                if name.type == "identifier":
                    parameter = self.definitions[self.parameter(name)]
                    parameter.value = own if position == 0 and parameter.name == "self" else None
            self._read_documented_parameters(node)
            self.read_body(field(node, "body"))

    def _read_documented_parameters(self, function: Node) -> None:
        """`@param name` in the comments above its statement, and the typed forms that LDoc has of that."""
        statement = function
        while statement.parent and statement.parent.type in _AROUND_A_VALUE:
            statement = statement.parent
        comment = statement.prev_sibling
        while comment and comment.type == "comment":
            for tag in _DOCUMENTED.finditer(self.data, comment.start_byte, comment.end_byte):
                if self.bound(name := decode(tag[1])):
                    use = self.uses[self.use(comment, spelling=name, skip=tag.start(1) - comment.start_byte)]
                    use.kind, use.access = Kind.COMMENT, Access.NONE
            comment = comment.prev_sibling

    def on_function_call(self, node: Node) -> Term:
        name, arguments = required(node, "name"), children(field(node, "arguments"))
        word, callee = self.text(name) if name.type == "identifier" else "", self.read(name)
        is_test = _TEST.fullmatch(word) and not self._is_in_named_function()
        values = [
            self._test(node, word, arguments, argument)
            if is_test and argument.type == "function_definition"
            else self.read(argument)
            for argument in arguments
        ]
        result = self.call(callee, values)
        if word == "require" and arguments:
            return self._require(arguments[0])
        if word == "setmetatable" and len(arguments) == 2:
            return self._set_metatable(node, arguments[0], *values)
        return values[0] if word == "assert" and values else result

    def _is_in_named_function(self) -> bool:
        holder = self.definitions[max(self.holder, 0)]
        return holder.sort is Sort.FUNCTION and not holder.traits & Trait.UNBOUND

    def _test(self, call: Node, word: str, arguments: list[Node], callback: Node) -> Term:
        title = " ".join(self.text(arguments[0]).split()) if arguments[0] != callback else ""
        title = title if len(title) <= _LONGEST_TITLE else title[:_LONGEST_TITLE] + "…"
        at = self.define(call, Sort.FUNCTION, spelling=f"{word}({title})", traits=Trait.UNBOUND | Trait.UNSPELLED)
        self.read_function(at, callback)
        return Defined(at)

    def _require(self, name: Node) -> Term:
        content = field(name, "content") if name.type == "string" else None
        if content is None:
            return None
        spelling = self.text(content)
        module, last = self.module_named(spelling), re.split("[./]", spelling)[-1]
        skip = max(content.end_byte - content.start_byte - len(last.encode(errors="replace")), 0)
        self.mark_import(self.member(module, content, Want.TYPE, link=Link.SCOPE, spelling=last, skip=skip))
        return Special("require", (module,))

    def _set_metatable(self, call: Node, target: Node, value: Term, metatable: Term) -> Term:
        """A table that is not known, such as a parameter's, is from there on known by its metatable."""
        at = value.definition if isinstance(value, Defined) and target.type == "table_constructor" else None
        at = at or self.table_named(target)
        if at is None:
            at = self.new_table(call)
            self.narrow(value, call.end_byte, self.until, terms.TypeOf(Defined(at)))
        table, index = self.definitions[at], Special("index", (metatable,))
        is_second = isinstance(table.value, Special | terms.Either)
        table.value = terms.Either((table.value, index)) if is_second else index
        table.scope = self.scopes[table.body].parent = 0  # its fields are those of its class, which other files see
        if self.function == NOWHERE:
            self._note_base(metatable, nth(required(call, "arguments"), 1))
        return Defined(at)

    def _note_base(self, metatable: Term, written: Node) -> None:
        if isinstance(metatable, Defined) and written.type == "table_constructor":
            index = self.bound("__index", self.definitions[metatable.definition].body)
            metatable = self.definitions[index].value if index else None
        if isinstance(metatable, int) and self.uses[metatable].arguments is None:
            self.uses[metatable].kind = Kind.DERIVED
