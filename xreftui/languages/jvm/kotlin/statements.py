"""Reads Kotlin's flow of control, with the smart casts that it makes."""

from functools import cached_property

from tree_sitter import Node

from xreftui.languages.jvm.common import element_of
from xreftui.languages.jvm.kotlin.expressions import BOOLEAN, TYPES, UNIT, ExpressionReader, after
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, fields, nth, required
from xreftui.syntax.terms import Special, Term
from xreftui.syntax.tree import NOWHERE, Sort

_ASSERTIONS = (b"require(", b"check(", b"assertTrue(")  # the code after them runs only if their argument holds
_LEAVING = (b"return", b"throw ", b"break", b"continue", b"error(", b"fail(")
_MOST_TESTS = 16  # that are looked at in one condition


class StatementReader(ExpressionReader):
    _block_end = 0  # of the innermost block

    @cached_property
    def _type_tests(self) -> dict[int, tuple[Term, Term]]:
        """The value and the type of each `is`, by the offset at which it ends."""
        return {}

    def read_statements(self, statements: list[Node]) -> Term:
        value: Term = UNIT
        before, self._block_end = self._block_end, statements[-1].end_byte if statements else 0
        for statement in statements:
            value = self.read(statement)
            if self.data.startswith(_ASSERTIONS, statement.start_byte):
                call = child_of_type(statement, "call_expression") or statement
                for argument in children(child_of_type(call, "value_arguments"))[:1]:
                    self.narrow_by(argument, True, statement.end_byte, self._block_end)
        self._block_end = before
        return value

    def on_block(self, node: Node) -> Term:
        with self.block():
            return self.read_statements(children(node))

    def bind(self, target: Node, value: Term, visible_from: int = 0) -> None:
        """Define a local, or one for each component of a value."""
        if target.type == "multi_variable_declaration":
            for position, part in enumerate(children(target)):
                self.bind(part, terms.Item(Special("components", (value,)), position), visible_from)
        elif name := child_of_type(target, "identifier"):
            type_ = self.read_type(child_of_type(target, *TYPES))
            self.define(name, Sort.VARIABLE, type=type_, value=value, visible_from=visible_from or name.start_byte)
        for annotation in (part for part in children(target) if part.type == "annotation"):
            self.read(annotation)

    # Smart casts

    def on_is_expression(self, node: Node) -> Term:
        self._type_tests[node.end_byte] = self.read(field(node, "left")), self.read_type(field(node, "right"))
        return BOOLEAN

    def on_as_expression(self, node: Node) -> Term:
        value, type_ = self.read(field(node, "left")), self.read_type(field(node, "right"))
        self.expect(value, type_)
        if child_of_type(node, "as"):
            self.smart_cast(value, node.end_byte, self._block_end, type_)
        return terms.New(type_)

    def smart_cast(self, value: Term, start: int, end: int, type_: Term) -> None:
        """It keeps the type that it had, too."""
        self.narrow(value, start, end, Special("narrowed", (terms.New(type_), value)))

    def narrow_by(self, test: Node, outcome: bool, start: int, end: int) -> None:
        """Note what `is` tells of the code between two offsets, if the test just read had that outcome."""
        pending = [(test, outcome)]
        for node, is_true in pending:
            if node.type == "is_expression" and node.end_byte in self._type_tests:
                if is_true == bool(child_of_type(node, "is")):
                    value, type_ = self._type_tests[node.end_byte]
                    self.smart_cast(value, start, end, type_)
            elif len(pending) > _MOST_TESTS:
                continue
            elif node.type == "unary_expression" and child_of_type(node, "!"):
                pending += [(part, not is_true) for part in children(node)]
            elif node.type in ("parenthesized_expression", "value_argument") or child_of_type(
                node, "&&" if is_true else "||"
            ):
                pending += [(part, is_true) for part in children(node)]

    # Branches

    def on_if_expression(self, node: Node) -> Term:
        test, other = required(node, "condition"), after(node, "else")
        body = next((part for part in children(node) if part.start_byte >= test.end_byte and part != other), None)
        self.read(test)
        if body:
            self.narrow_by(test, True, body.start_byte, body.end_byte)
            self.narrow_by(test, False, body.end_byte, self._block_end if self._leaves(body) else node.end_byte)
        if other and self._leaves(other):
            self.narrow_by(test, True, node.end_byte, self._block_end)
        branches = self._branch(body), self._branch(other)
        return Special("choice", branches) if other else UNIT

    def _branch(self, node: Node | None) -> Term:
        """A cast in it says nothing of the code after it."""
        return self.read_statements([node] if node else [])

    def _leaves(self, branch: Node) -> bool:
        last = children(branch)[-1:] if branch.type == "block" else [branch]
        return any(self.data.startswith(_LEAVING, statement.start_byte) for statement in last)

    def on_when_expression(self, node: Node) -> Term:
        results, subject = [], None
        with self.block():
            for part in children(node):
                if part.type == "when_subject":
                    subject = self._read_subject(part)
                else:
                    results.append(self._read_entry(part, subject, node.end_byte))
        return Special("choice", tuple(dict.fromkeys(results)))

    def _read_subject(self, node: Node) -> Term:
        """Gives a use that names it, if there is one."""
        value = self.read(nth(node, -1))
        if not (declared := child_of_type(node, "variable_declaration")):
            return value
        self.bind(declared, value)
        name = child_of_type(declared, "identifier")
        return self.use(name) if name else None

    def _read_entry(self, entry: Node, subject: Term, end: int) -> Term:
        conditions, body = fields(entry, "condition"), after(entry, "->")
        tested = []
        for condition in (part for part in children(entry) if part != body):
            value = self.read(condition)
            if condition.type == "type_test" and child_of_type(condition, "is"):
                tested.append(value)
            elif condition.type == "type_test":
                self.smart_cast(subject, entry.end_byte, end, value)
            elif condition.type == "range_test":
                self.operator(condition, "contains", value, subject)
            elif subject is None and len(conditions) == 1:
                self.narrow_by(condition, True, condition.end_byte, entry.end_byte)
                self.narrow_by(condition, False, entry.end_byte, end)
        if tested and len(tested) == len(conditions):
            self.smart_cast(subject, conditions[-1].end_byte, entry.end_byte, terms.Either(tuple(tested)))
        return self._branch(body)

    on_type_test = on_range_test = ExpressionReader.on_annotated_expression

    def on_try_expression(self, node: Node) -> Term:
        results = [(part.type, self.read(part)) for part in children(node)]
        return Special("choice", tuple(value for kind, value in results if kind != "finally_block"))

    def on_catch_block(self, node: Node) -> Term:
        with self.block():
            self.bind(node, None)
            return self.read(child_of_type(node, "block"))

    # Loops and jumps

    def on_for_statement(self, node: Node) -> Term:
        target, source = child_of_type(node, "variable_declaration", "multi_variable_declaration"), after(node, "in")
        items = self.read(source)
        self.operator(child_of_type(node, "in") or node, "iterator", items)
        with self.block():
            if target:
                self.bind(target, element_of(items))
            for part in children(node):
                if part not in (target, source):
                    self._branch(part)
        return UNIT

    def on_while_statement(self, node: Node) -> Term:
        test = required(node, "condition")
        for part in children(node):
            self._branch(part)
        self.narrow_by(test, True, test.end_byte, node.end_byte)
        return UNIT

    def on_do_while_statement(self, node: Node) -> Term:
        """Its condition sees the variables of its body."""
        with self.block():
            for part in children(node):
                self.read_statements(children(part) if part.type == "block" else [part])
        return UNIT

    def on_return_expression(self, node: Node) -> Term:
        """With a label it gives a lambda its result. A function with a block has declared its own."""
        label = field(node, "label")
        self.read_label(label)
        values = [self.read(part) for part in children(node) if part != label]
        before, self.function = self.function, self._function_left(self.text(label) if label else None)
        self.returns(values[0] if values else UNIT)
        self.function = before
        return terms.Null()

    def _function_left(self, label: str | None) -> int:
        scope = self.scope
        while scope != NOWHERE:
            at = self.scopes[scope].owner
            if (
                at != NOWHERE
                and self.definitions[at].sort is Sort.FUNCTION
                and self.lambda_labels.get(at) in (None, label)
            ):
                return at
            scope = self.scopes[scope].parent
        return NOWHERE

    def on_throw_expression(self, node: Node) -> Term:
        self.read_children(node)
        return terms.Null()
