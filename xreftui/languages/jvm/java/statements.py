"""Reads Java's statements: local variables, patterns and the flow of control."""

from functools import cached_property

from tree_sitter import Node

from xreftui.languages.jvm.common import GIVES_NOTHING, GIVES_VALUE, array_of, element_of
from xreftui.languages.jvm.java.expressions import BOOLEAN, ExpressionReader
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, fields, nth, required
from xreftui.syntax.terms import Special, Term
from xreftui.syntax.tree import NOWHERE, Sort, Want


class StatementReader(ExpressionReader):
    blocks = "block constructor_body for_statement catch_clause"

    _when_false: int | None = None  # the scope of the variables of a pattern that the condition being read negates

    @cached_property
    def _yielded(self) -> list[list[Term]]:
        """The results of each switch that the reader is in."""
        return []

    # Variables

    def local(self, name: Node, type_: Term, value: Term = None, whole: Node | None = None) -> int:
        return self.define(name, Sort.VARIABLE, whole, type=type_, value=value, visible_from=name.start_byte)

    def declared_type(self, node: Node) -> Term:
        """Of a declaration, whose annotations are read with it. Brackets may follow its name."""
        self.read(child_of_type(node, "modifiers"))
        return array_of(self.read_type(field(node, "type")), self.dimensions(field(node, "dimensions")))

    def on_local_variable_declaration(self, node: Node) -> Term:
        shared = self.declared_type(node)
        for declarator in fields(node, "declarator"):
            if name := field(declarator, "name"):
                type_ = array_of(shared, self.dimensions(field(declarator, "dimensions")))
                at = self.local(name, type_, whole=node)
                self.initialise(at, self.read_initialiser(field(declarator, "value"), type_))
        return None

    def on_resource(self, node: Node) -> Term:
        if (name := field(node, "name")) is None:
            return self.read_children(node)
        self.initialise(self.local(name, self.declared_type(node)), self.read(field(node, "value")))
        return None

    def on_try_with_resources_statement(self, node: Node) -> Term:
        """The resources are not seen in `catch` and `finally`."""
        parts = children(node)
        with self.block():
            for part in parts[:2]:
                self.read(part)
        for part in parts[2:]:
            self.read(part)
        return None

    def on_catch_formal_parameter(self, node: Node) -> Term:
        name = required(node, "name")
        self.read(child_of_type(node, "modifiers"))
        caught = [terms.New(self.read_type(type_)) for type_ in children(child_of_type(node, "catch_type"))]
        self.local(name, terms.TypeOf(Special("choice", tuple(caught))))
        return None

    def on_enhanced_for_statement(self, node: Node) -> Term:
        name, iterable = required(node, "name"), self.read(field(node, "value"))
        with self.block():
            self.local(name, self.declared_type(node), element_of(iterable))
            return self.read(field(node, "body"))

    # Patterns

    def on_instanceof_expression(self, node: Node) -> Term:
        self.read(field(node, "left"))
        type_ = self.read_type(field(node, "right"))
        is_negated = self._when_false is not None and _is_negated(node)
        with self.in_scope(self._when_false if is_negated and self._when_false is not None else self.scope):
            if name := field(node, "name"):
                self.local(name, type_)
            self.read(field(node, "pattern"))
        return BOOLEAN

    def on_type_pattern(self, node: Node) -> Term:
        return self._bind_pattern(node, None)

    def _bind_pattern(self, node: Node, value: Term) -> Term:
        name = nth(node, -1)
        types = [self.read_type(part) for part in children(node)[:-1]]
        if name.type == "identifier" and types:
            self.local(name, types[-1], value)
        return None

    def on_record_pattern(self, node: Node) -> Term:
        body, record = nth(node, -1), self.read_type(nth(node, 0))
        for position, part in enumerate(children(body)):
            if part.type == "record_pattern_component":
                self._bind_pattern(part, terms.Item(Special("components", (terms.New(record),)), position))
            else:
                self.read(part)
        return None

    def on_if_statement(self, node: Node) -> Term:
        """A pattern's variables are seen where it has matched: in one branch, or after the other if that leaves."""
        condition, body = required(node, "condition"), field(node, "consequence") or required(node, "body")
        if self.data.find(b"instanceof", condition.start_byte, condition.end_byte) < 0:
            return self.read_children(node)
        outer, before = self.scope, self._when_false
        with self.block():
            self._when_false = outer if node.type == "while_statement" or _may_leave(body) else self.scope
            with self.block():
                self.read(condition)
                self._when_false = before
                self.read(body)
            return self.read(field(node, "alternative"))

    on_while_statement = on_if_statement

    # The flow of control

    def on_switch_expression(self, node: Node) -> Term:
        selector = self.read(field(node, "condition"))
        self._yielded.append([])
        with self.block():
            for case in children(field(node, "body")):
                if case.type == "switch_rule":
                    with self.block():
                        self._read_case(case, selector)
                else:
                    self._read_case(case, selector)
        return Special("choice", tuple(dict.fromkeys(self._yielded.pop())))

    def _read_case(self, case: Node, selector: Term) -> None:
        for part in children(case):
            if part.type == "switch_label":
                self._read_label(part, selector)
            elif part.type == "expression_statement" and case.type == "switch_rule":
                self._yielded[-1].append(self.first_child(part))
            else:
                self.read(part)

    def _read_label(self, label: Node, selector: Term) -> None:
        """A bare name is a constant of the selector's enum, if it has one."""
        for part in children(label):
            if part.type != "identifier":
                self.read(part)
            elif self.text(part) != "default":
                self.member(Special("selector", (selector,)), part, Want.DATA)

    def on_yield_statement(self, node: Node) -> Term:
        value = self.first_child(node)
        if self._yielded:
            self._yielded[-1].append(value)
        return None

    def on_return_statement(self, node: Node) -> Term:
        returned = children(node)
        if self.function != NOWHERE and not (function := self.definitions[self.function]).name:
            function.traits |= GIVES_VALUE if returned else GIVES_NOTHING
        if returned:
            self.returns(self.first_child(node))
        return None

    def on_labeled_statement(self, node: Node) -> Term:
        """A label is no name of the program's."""
        for part in children(node)[1:]:
            self.read(part)
        return None

    on_break_statement = on_continue_statement = on_labeled_statement


def _is_negated(test: Node) -> bool:
    is_negated, node = False, test.parent
    while node and node.type in ("parenthesized_expression", "unary_expression", "binary_expression"):
        is_negated ^= node.type == "unary_expression"
        node = node.parent
    return is_negated


def _may_leave(statement: Node) -> bool:
    """False if it plainly runs on into what follows it."""
    last = children(statement)[-1:] if statement.type == "block" else [statement]
    return any(part.type not in ("expression_statement", "local_variable_declaration") for part in last)
