"""Reads any language that its table entry describes."""

import re
from functools import cache

from tree_sitter import Node, Query, QueryCursor

from xreftui.checkout.syntax.facts import Mention
from xreftui.checkout.syntax.grammars import Grammar
from xreftui.checkout.syntax.reader import Found, Reader, ancestors, load
from xreftui.model.reference import Kind, decode

_QUOTED = re.compile(r"string|char(acter)?_literal|rune_literal|regex|jsx_text|text_block")
_NOT_VIRTUAL = re.compile(r"\b(private|static)\s")
# A slot that gives its role only to a name that is not reached through one of these.
_NOT_THROUGH = {
    Kind.DEFINITION: {"attribute", "subscript", "selector_expression", "index_expression"},
    Kind.CALL: {"argument_list", "subscript"},
}


@cache
def _query(grammar: Grammar) -> Query:
    types = " ".join(f"({name})" for name in sorted(grammar.functions | grammar.lambdas))
    return Query(load(grammar), f"[{types}] @function (ERROR) @error")


class TableReader(Reader):
    def __init__(self, grammar: Grammar, data: bytes) -> None:
        super().__init__(grammar, data)
        self._root, self._end = self.parse(data, [(0, len(data))])
        captures = QueryCursor(_query(grammar)).captures(self._root)
        self.broken = [(node.start_byte, node.end_byte) for node in captures.get("error", [])]
        if self._end < len(data):
            self.broken.append((self._end, len(data)))
        self.functions = []
        self._names: dict[Node, Node] = {}  # function -> its name
        self._bound: dict[Node, Node] = {}  # a lambda's name -> the node that binds it
        for node in sorted(captures.get("function", []), key=lambda node: (node.start_byte, -node.end_byte)):
            if node.child_by_field_name("body"):
                self._add_function(node)

    def _add_function(self, node: Node) -> None:
        whole, name = node, node.child_by_field_name("name")
        if node.type in self.grammar.lambdas and (binding := self._binding(node)):
            whole, name = binding
            self._bound[name] = whole
        if name and not name.is_missing:
            self._names[node] = name
            bare = self.text(name).strip("'\"")
            qualified = self.grammar.separator.join([*self._scope(whole, namespaces=False), bare])
            start = self._with_decorators(whole).start_byte
            self.functions.append(Found(bare, qualified, start, whole.end_byte, name.start_byte))

    def _binding(self, node: Node) -> tuple[Node, Node] | None:
        """The node that gives the lambda `node` a name, and that name, unless a function encloses it."""
        parent = node.parent
        if parent and parent.type == "expression_list" and parent.named_child_count == 1:
            parent = parent.parent
        if not parent or parent.type not in self.grammar.bindings:
            return None
        if any(outer in self._names for outer in ancestors(parent)):
            return None
        name = parent.child_by_field_name(self.grammar.bindings[parent.type])
        return (parent, name.child_by_field_name("property") or name) if name else None

    @staticmethod
    def _with_decorators(node: Node) -> Node:
        return node.parent if node.parent and node.parent.type == "decorated_definition" else node

    def _scope(self, definition: Node, *, namespaces: bool) -> list[str]:
        """The names of what encloses `definition`, outermost first."""
        names = []
        if receiver := definition.child_by_field_name("receiver"):
            names.append(self._type_name(receiver))
        for node in ancestors(definition):
            if node in self._names:
                names.append(self.text(self._names[node]))
            elif field := self.grammar.classes.get(node.type):
                if name := node.child_by_field_name(field):
                    names.append(self._type_name(name))
            elif namespaces and node.type in self.grammar.namespaces and (name := node.child_by_field_name("name")):
                names.append(self.text(name))
        return names[::-1]

    def _type_name(self, node: Node) -> str:
        """`Pool`, from `Pool`, `&mut a::Pool<T>` or the receiver `(p *Pool[T])`."""
        text = self.text(node)
        words = re.findall(r"[\w$]+", re.split(r"(?<=\w)[<\[]", text)[0])
        return str(words[-1]) if words else text

    def mention(self, name: str, start: int, end: int) -> Mention:
        node = self._root.named_descendant_for_byte_range(start, end)
        if not node or end > self._end:
            return Mention(name, Kind.UNKNOWN)
        if "comment" in node.type or node.type == "hash_bang_line" or self._in_docstring(node):
            return Mention(name, Kind.COMMENT)
        if _QUOTED.search(node.type):
            return Mention(name, Kind.STRING)
        if name not in (text := self.text(node), text.removeprefix("#")) or "identifier" not in node.type:
            return Mention(name, Kind.REFERENCE)  # a keyword, or a part of `$name`
        passed, parent, slot = self.climb(node)
        if node in self._bound:
            return self._defined(name, Kind.DEFINITION, node, self._bound[node])
        role = self._role(passed, parent, slot) if parent else Kind.REFERENCE
        if parent and role in (Kind.DEFINITION, Kind.DECLARATION):
            return self._defined(name, role, node, parent)
        return Mention(name, role)

    @staticmethod
    def _in_docstring(node: Node) -> bool:
        string = node.parent if node.type == "string_content" else None
        statement = string and string.parent
        return bool(statement and statement.type == "expression_statement" and statement.child_count == 1)

    def _role(self, passed: list[Node], parent: Node, slot: str) -> Kind:
        role = self.grammar.roles.get(slot, Kind.REFERENCE)
        if role is Kind.DEFINITION and len(passed) == 2 and self.text(passed[1]) == f"self.{self.text(passed[0])}":
            method = next((self._names[node] for node in ancestors(parent) if node in self._names), None)
            return role if method and self.text(method) == "__init__" else Kind.REFERENCE
        if any(node.type in _NOT_THROUGH.get(role, ()) for node in passed):
            return Kind.REFERENCE
        if role is Kind.DEFINITION and parent.type in self.grammar.functions:
            return role if parent.child_by_field_name("body") else Kind.DECLARATION
        if slot == "field_declaration.type" and parent.child_by_field_name("name"):
            return Kind.REFERENCE  # only a field with no name embeds its type
        if slot == "token_tree" and self.data.startswith((b"(", b"!("), passed[0].end_byte):
            return Kind.CALL  # a macro's arguments are not parsed
        return role

    def _defined(self, name: str, role: Kind, node: Node, definition: Node) -> Mention:
        scope = self._scope(definition, namespaces=True)
        classes = self.grammar.classes
        holders = self.grammar.functions | self.grammar.lambdas | classes.keys()
        owner = next((outer for outer in ancestors(definition) if outer.type in holders), None)
        in_function = owner is not None and (owner.type not in classes or owner in self._names)
        if definition.type not in self.grammar.functions and role is not Kind.DECLARATION and node not in self._bound:
            if definition.type in classes:
                return Mention(name, role, tuple(scope), self._bases(definition))
            if node.parent and node.parent.type == "attribute":  # `self.name = ...` belongs to the class
                return Mention(name, role, tuple(scope[:-1]))
            return Mention(name, role, tuple(scope), is_local=in_function)
        head = decode(self.data[self._with_decorators(definition).start_byte : node.start_byte])
        function = Mention(name, role, tuple(scope), overrides=self._says_override(head), arity=self.arity(definition))
        if definition.child_by_field_name("receiver"):
            return function._replace(is_method=True)
        if not owner or in_function:
            return function
        return function._replace(
            bases=self._bases(owner),
            is_method=True,
            virtual=not _NOT_VIRTUAL.search(head) and name != "constructor",
            overrides=function.overrides or owner.child_by_field_name("trait") is not None,
        )

    def _says_override(self, head: str) -> bool:
        return bool(self.grammar.overriding and re.search(self.grammar.overriding, head))

    def _bases(self, owner: Node) -> tuple[str, ...]:
        """The names before the body of the class `owner` that are its direct bases."""
        bases = []
        stack = [child for child in owner.named_children if child != owner.child_by_field_name("body")]
        while stack:
            node = stack.pop()
            stack += node.named_children
            if node.type.endswith("identifier") and not node.named_child_count:
                passed, parent, slot = self.climb(node)
                if parent and self._role(passed, parent, slot) is Kind.DERIVED:
                    bases.append(self.text(node))
        return tuple(bases[::-1])
