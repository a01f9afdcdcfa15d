"""Reads PHP's assignments and its flow of control, by which a variable has the type of what was last stored in it."""

import re
from itertools import pairwise

from tree_sitter import Node

from xreftui.languages.php.docs import TagReader, tags_of
from xreftui.languages.php.expressions import ExpressionReader, element_of
from xreftui.syntax import terms
from xreftui.syntax.reader import children, field, fields, nth, required
from xreftui.syntax.terms import Builtin, Either, New, Special, Term, invoke
from xreftui.syntax.tree import Sort, Trait

_LEAVING = re.compile(rb"(?:return|throw|continue|break|exit|die)\b")


class StatementReader(ExpressionReader):
    branches = "else_clause case_statement default_statement finally_clause"
    loops = "do_statement for_statement"
    _doc_comment: Node | None = None  # the last one, until something takes it

    def comment(self, node: Node) -> Term:
        if self.data.startswith(b"/**", node.start_byte):
            self._doc_comment = node
        return None

    def take_doc_comment(self, node: Node) -> Node | None:
        """The one that stands right before a declaration or a statement."""
        comment, self._doc_comment = self._doc_comment, None
        if comment is None or comment.end_byte > node.start_byte:
            return None
        between = self.data[comment.end_byte : node.start_byte].split(b"\n")
        return comment if all(not line.strip() or line.strip().startswith((b"//", b"#")) for line in between) else None

    def on_compound_statement(self, node: Node) -> Term:
        for statement in node.named_children:
            comment = self.take_doc_comment(statement) if statement.type.endswith("statement") else None
            self.read(statement)
            self._read_variable_tags(comment, statement, node)
        return None

    on_program = on_colon_block = on_compound_statement

    def _read_variable_tags(self, comment: Node | None, statement: Node, block: Node) -> None:
        """`/** @var Pool $pool */` holds from the statement after it, or from where that has assigned to `$pool`."""
        for tag in tags_of(self.data, comment):
            if tag.name == "var":
                parts = TagReader(self, tag)
                variable, type_ = parts.variable(), parts.type()
                variable = parts.variable() if variable is None else variable
                if variable is not None:
                    start = self._end_of_assignment(self.uses[variable].name, statement)
                    self.narrow(variable, start, block.end_byte, type_)

    def _end_of_assignment(self, name: str, statement: Node) -> int:
        if statement.type == "foreach_statement" and (body := field(statement, "body")):
            is_its_own = f"${name}" in self.text(nth(statement, 1))
            return body.start_byte if is_its_own else statement.start_byte
        assignment = next(iter(children(statement)), statement)
        target = field(assignment, "left") if assignment.type == "assignment_expression" else None
        return statement.end_byte if target and f"${name}" in self.text(target) else statement.start_byte

    # Assignments

    def on_assignment_expression(self, node: Node) -> Term:
        target, value = required(node, "left"), self.read(field(node, "right"))
        self.store(target, value, node)
        return Either((value,))

    on_reference_assignment_expression = on_assignment_expression

    def on_augmented_assignment_expression(self, node: Node) -> Term:
        target, right = required(node, "left"), required(node, "right")
        with self.branch(node):
            value = self.read(right)
            if required(node, "operator").type == "??=":
                return Either((self.store(target, value, node), value))
        self.update(written := self.read(target))
        self.fill(written)
        return Either((written,))

    def store(self, target: Node, value: Term, whole: Node) -> Term:
        if target.type == "by_ref":
            target = nth(target, 0)
        if target.type == "list_literal":
            self._unpack(target, value, whole)
            return None
        if target.type == "subscript_expression":
            return self._store_element(target)
        if target.type == "variable_name" and (name := self.text(target)[1:]) != "this":
            if (known := self.known_variable(name)) is None:
                self.define_variable(target, value)
                return None
            self._let_vary(known)
        self.assign(written := self.read(target), value, whole)
        return written

    def _let_vary(self, at: int) -> None:
        """The declared type of a parameter is only that of its first value."""
        parameter = self.definitions[at]
        if parameter.sort is Sort.PARAMETER and parameter.type is not None:
            declared = Builtin("array", (None, parameter.type)) if parameter.traits & Trait.VARIADIC else parameter.type
            parameter.type, parameter.value = None, New(declared)

    def _store_element(self, target: Node) -> Term:
        first, element = len(self.uses), self.read(target)
        while target.type == "subscript_expression":
            target = nth(target, 0)
        for at in range(first, len(self.uses)):
            if self.uses[at].offset + len(self.uses[at].name) == target.end_byte:
                self.update(at)
                self.fill(at)
        return element

    def _unpack(self, targets: Node, value: Term, whole: Node) -> None:
        """`[$a, , 'key' => $b]`, where lists may lie within one another."""
        pending = [(targets, value)]
        for listed, source in pending:
            position, parts = 0, [part for part in listed.children if not part.is_extra]
            for part, following in pairwise(parts):
                position += part.type == ","
                element = invoke(source, "offsetGet", None)
                item = terms.Item(Either((source,)), position, element) if len(pending) == 1 else None
                if following.type == "=>":
                    self.read(part)
                elif part.type == "list_literal":
                    pending.append((part, item))
                elif part.is_named:
                    self.store(part, item, whole)

    def on_global_declaration(self, node: Node) -> Term:
        """Any file may store in a global, so what it holds is not known."""
        for name in children(node):
            self.captured.add((self.variable_scope(), self.text(name)[1:]))
            self.variables.setdefault((self.variable_scope(), self.text(name)[1:]), 0)
            self.assign(self.read(name), None, name)
        return None

    def on_static_variable_declaration(self, node: Node) -> Term:
        """It holds what an earlier call left in it."""
        self.read(field(node, "value"))
        self.define_variable(required(node, "name"), None)
        return None

    # The flow of control

    def on_return_statement(self, node: Node) -> Term:
        self.returns(self.first_child(node) if children(node) else terms.Null())
        return None

    def on_if_statement(self, node: Node) -> Term:
        test, body = required(node, "condition"), required(node, "body")
        self.read(test)
        self.narrow_by(test, True, body.start_byte, body.end_byte)
        last = (children(body) or [body])[-1] if body.type in ("compound_statement", "colon_block") else body
        leaves = node.type == "if_statement" and _LEAVING.match(self.data, last.start_byte)
        self.narrow_by(test, False, body.end_byte, self.until if leaves else node.end_byte)
        for part in (body, *fields(node, "alternative")):
            with self.branch(part):
                self.read(part)
        return None

    on_else_if_clause = on_if_statement

    def on_while_statement(self, node: Node) -> Term:
        test = required(node, "condition")
        self.in_loop(node)
        self.narrow_by(test, True, test.end_byte, node.end_byte)
        return None

    def on_foreach_statement(self, node: Node) -> Term:
        target, body = nth(node, 1), children(node)[2:]
        iterable = self.read(nth(node, 0))
        with self.branch(node, is_loop=True):
            if target.type == "pair":
                self.store(nth(target, 0), Special("key", (iterable,)), target)
            self.store(nth(target, 1) if target.type == "pair" else target, element_of(iterable), target)
            for part in body:
                self.read(part)
        return None

    def on_try_statement(self, node: Node) -> Term:
        for part in children(node):
            with self.branch(part):
                self.read(part)
        return None

    def on_catch_clause(self, node: Node) -> Term:
        caught = New(self.read_type(field(node, "type")))
        if name := field(node, "name"):
            self.store(name, caught, name)
        return self.read(field(node, "body"))
