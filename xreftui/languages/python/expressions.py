"""Reads Python's expressions and annotations."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

from tree_sitter import Node

from xreftui.syntax import terms
from xreftui.syntax.reader import Reader, child_of_type, children, field, fields, nth, required
from xreftui.syntax.terms import Builtin, Either, Special, Term, TypeOf, invoke
from xreftui.syntax.tree import NOWHERE, Sort, Trait

_FILLING_METHODS = frozenset({"append", "appendleft", "add", "extend", "insert", "update", "setdefault", "put"})
_COMPREHENSIONS = {
    "list_comprehension": "list",
    "set_comprehension": "set",
    "dictionary_comprehension": "dict",
    "generator_expression": "Iterator",
}


def element_of(iterable: Term) -> Term:
    return invoke(invoke(iterable, "__iter__"), "__next__")


class ExpressionReader(Reader):
    grammar = "tree_sitter_python.language"
    parentheses = "parenthesized_expression"
    nulls = "none"
    constants: ClassVar = {"integer": "int", "float": "float", "true false": "bool"}
    strings: ClassVar = {"string": "str"}
    interpolations = "interpolation"

    def bind(self, target: Node, value: Term, whole: Node) -> None:
        """Assign to a name, an attribute or a pattern."""
        raise NotImplementedError

    def read_parameters(self, parameters: Node | None, *, has_self: bool) -> None:
        raise NotImplementedError

    @contextmanager
    def in_scope(self, scope: int) -> Iterator[None]:
        before, self.scope = self.scope, scope
        try:
            yield
        finally:
            self.scope = before

    # Names and calls

    def on_attribute(self, node: Node) -> Term:
        name = required(node, "attribute")
        return self.member(self.read(field(node, "object")), name)

    def on_call(self, node: Node) -> Term:
        function, listed = required(node, "function"), required(node, "arguments")
        callee = self.read(function)
        given = [listed] if listed.type == "generator_expression" else children(listed)
        result = self.call(callee, [self._argument(argument, callee) for argument in given])
        if isinstance(callee, int):
            use = self.uses[callee]
            if use.name == "super" and function.type == "identifier":
                return terms.Parent(self.scope)
            if use.name in _FILLING_METHODS:
                self.fill(use.receiver)
        return result

    def _argument(self, node: Node, callee: Term) -> Term:
        if node.type == "keyword_argument" and (name := field(node, "name")):
            return self.label(name, callee, self.read(field(node, "value")))
        value = self.read(node)
        return terms.Spread() if node.type in ("list_splat", "dictionary_splat") else value

    def on_subscript(self, node: Node) -> Term:
        whole, indices = self.read(field(node, "value")), fields(node, "subscript")
        read = [self.read(index) for index in indices]
        if isinstance(whole, int) and (parent := node.parent) and field(parent, "function") == node:
            self.uses[whole].is_called_element = True
        if len(indices) == 1 and indices[0].type == "slice":
            return whole if not isinstance(whole, int) else Either((whole,))
        element = Special("subscript", (whole, *read))
        if len(indices) == 1 and (text := self.text(indices[0])).removeprefix("-").isdigit() and len(text) < 4:
            return terms.Item(whole, int(text), element)
        return element

    def on_lambda(self, node: Node) -> Term:
        at = self.anonymous(node, Sort.FUNCTION)
        self.read_lambda(at, node)
        return terms.Defined(at)

    def read_lambda(self, at: int, node: Node) -> None:
        with self.inside(at):
            self.read_parameters(field(node, "parameters"), has_self=False)
            self.returns(self.read(field(node, "body")))

    def on_await(self, node: Node) -> Term:
        return Special("await", (self.first_child(node),))

    def on_yield(self, node: Node) -> Term:
        yielded = self.first_child(node)
        if self.function != NOWHERE:
            self.definitions[self.function].traits |= Trait.GENERATOR
            self.returns(element_of(yielded) if child_of_type(node, "from") else yielded)
        return None

    # Operators

    def on_boolean_operator(self, node: Node) -> Term:
        test, rest = required(node, "left"), required(node, "right")
        left = self.read(test)
        is_and = self.text(required(node, "operator")) == "and"
        self.narrow_by(test, is_and, rest.start_byte, rest.end_byte)
        with self.branch(rest):
            right = self.read(rest)
        return Either((right,)) if is_and else Either((left, right))

    def on_conditional_expression(self, node: Node) -> Term:
        chosen, test, other = nth(node, 0), nth(node, 1), nth(node, 2)
        self.read(test)
        self.narrow_by(test, True, chosen.start_byte, chosen.end_byte)
        return Either((self.read(chosen), self.read(other)))

    def on_binary_operator(self, node: Node) -> Term:
        operands = self.read(field(node, "left")), self.read(field(node, "right"))
        return Special(self.text(required(node, "operator")), operands)

    def on_comparison_operator(self, node: Node) -> Term:
        self.read_children(node)
        return Builtin("bool") if child_of_type(node, "is", "in", "is not", "not in") else None

    def on_not_operator(self, node: Node) -> Term:
        self.read_children(node)
        return Builtin("bool")

    def narrow_by(self, test: Node, outcome: bool, start: int, end: int) -> None:
        """Note what `isinstance` tells of the code between two offsets, if the test just read had that outcome."""
        pending = [(test, outcome)]
        for node, is_true in pending:
            parts = children(node)
            if node.type == "parenthesized_expression" and parts:
                pending.append((parts[0], is_true))
            elif node.type == "not_operator" and parts:
                pending.append((parts[0], not is_true))
            elif (
                node.type == "boolean_operator"
                and child_of_type(node, "and" if is_true else "or")
                and len(pending) < 16
            ):
                pending += [(part, is_true) for part in parts]
            elif node.type == "call" and is_true and self.data.startswith(b"isinstance(", node.start_byte):
                self._narrow_by_isinstance(node, start, end)

    def _narrow_by_isinstance(self, call: Node, start: int, end: int) -> None:
        recent = (use for use in reversed(self.uses[-64:]) if use.offset == call.start_byte)
        arguments = next((use.arguments for use in recent), None)
        if arguments and len(arguments) == 2:
            variable, classes = arguments
            self.narrow(variable, start, end, Either(classes.items) if isinstance(classes, terms.Items) else classes)

    # Containers

    def on_string(self, node: Node) -> Term:
        self.string(node)
        prefix = self.data[node.start_byte : node.start_byte + 3].lower().partition(b'"')[0].partition(b"'")[0]
        return Builtin("bytes" if b"b" in prefix else "str")

    def on_concatenated_string(self, node: Node) -> Term:
        return self.first_child(node)

    def on_list(self, node: Node) -> Term:
        return Builtin(node.type, (TypeOf(Either(self._items(node))),))

    on_set = on_list

    def on_tuple(self, node: Node) -> Term:
        items = self._items(node)
        is_spread = child_of_type(node, "list_splat", "parenthesized_list_splat")
        return Builtin("tuple", (TypeOf(Either(items)),)) if is_spread or len(items) > 16 else terms.Items(items)

    on_expression_list = on_tuple

    def _items(self, node: Node) -> tuple[Term, ...]:
        items = self.listed(self.read(child) for child in children(node))
        return items if len(items) <= 16 else tuple(dict.fromkeys(items))

    def on_list_splat(self, node: Node) -> Term:
        return element_of(self.first_child(node))

    def on_dictionary(self, node: Node) -> Term:
        pairs = [self._pair(child) for child in children(node)]
        keys, values = (tuple(dict.fromkeys(pair[at] for pair in pairs)) for at in (0, 1))
        return Builtin("dict", (TypeOf(Either(keys)), TypeOf(Either(self.listed(values)))))

    def _pair(self, node: Node) -> tuple[Term, Term]:
        if node.type == "pair":
            return self.read(field(node, "key")), self.read(field(node, "value"))
        self.read(node)
        return None, None

    def on_list_comprehension(self, node: Node) -> Term:
        body, outer = required(node, "body"), self.scope
        with self.block():
            for position, clause in enumerate(children(node)[1:]):
                if clause.type == "for_in_clause":
                    self._for_clause(clause, outer if position == 0 else self.scope)
                else:
                    self.read(clause)
                    for test in children(clause):
                        self.narrow_by(test, True, body.start_byte, body.end_byte)
            made = self._pair(body) if body.type == "pair" else (self.read(body),)
        return Builtin(_COMPREHENSIONS[node.type], tuple(map(TypeOf, made)))

    on_set_comprehension = on_dictionary_comprehension = on_generator_expression = on_list_comprehension

    def _for_clause(self, clause: Node, scope: int) -> None:
        """The first iterable is evaluated outside the comprehension."""
        with self.in_scope(scope):
            iterables = [self.read(iterable) for iterable in fields(clause, "right")]
        if target := field(clause, "left"):
            is_plain = len(iterables) == 1 and not child_of_type(clause, "async")
            self.bind(target, element_of(iterables[0]) if is_plain else None, target)

    # Annotations

    def type_identifier(self, node: Node) -> Term:
        named = self.use(node)
        return terms.Own(self.scope) if self.uses[named].name == "Self" else named

    def type_attribute(self, node: Node) -> Term:
        named = self.on_attribute(node)
        return terms.Own(self.scope) if self.text(node).endswith(".Self") else named

    def type_type(self, node: Node) -> Term:
        return self.read_type(nth(node, 0))

    type_parenthesized_expression = type_type

    def type_member_type(self, node: Node) -> Term:
        return self.member(self.read_type(nth(node, 0)), nth(node, 1))

    def type_union_type(self, node: Node) -> Term:
        return Either(tuple(self.read_type(child) for child in children(node)))

    type_binary_operator = type_union_type

    def type_string(self, node: Node) -> Term:
        """A forward reference is code."""
        content = child_of_type(node, "string_content")
        root = self.parser.parse_part(content.start_byte, content.end_byte) if content else None
        statements = children(root) if root and not root.has_error else []
        if len(statements) != 1 or statements[0].type != "expression_statement":
            self.string(node)
            return None
        return self.read_type(nth(statements[0], 0))

    def type_generic_type(self, node: Node) -> Term:
        return self._applied(nth(node, 0), children(nth(node, 1)))

    def type_subscript(self, node: Node) -> Term:
        return self._applied(required(node, "value"), fields(node, "subscript"))

    def _applied(self, generic: Node, arguments: list[Node]) -> Term:
        """A few forms of `typing` take arguments that are no types."""
        named, form = self.read_type(generic), self.text(generic).rpartition(".")[2]
        arguments = [nth(argument, 0) if argument.type == "type" else argument for argument in arguments]
        if form == "Literal":
            return TypeOf(Either(tuple(self.read(argument) for argument in arguments)))
        if form == "Annotated" and arguments:
            return [self.read_type(arguments[0]), *map(self.read, arguments[1:])][0]
        if form == "Callable" and len(arguments) == 2:
            return self._callable(*arguments)
        types = tuple(self.read_type(argument) for argument in arguments if argument.type != "ellipsis")
        is_fixed = form in ("tuple", "Tuple") and len(types) == len(arguments)
        return terms.Items(types) if is_fixed else terms.Applied(named, types)

    def _callable(self, parameters: Node, result: Node) -> Term:
        listed = children(parameters) if parameters.type == "list" else [parameters]
        types, returned = [self.read_type(node) for node in listed], self.read_type(result)
        at = self.anonymous(parameters, Sort.FUNCTION, traits=Trait.DECLARATION)
        with self.inside(at) as function:
            function.type = returned
            for node, type_ in zip(listed, types, strict=True):
                traits = Trait.UNSPELLED | (0 if parameters.type == "list" else Trait.VARIADIC)
                self.parameter(node, type=type_ if parameters.type == "list" else None, traits=traits, spelling="")
        return terms.Defined(at)
