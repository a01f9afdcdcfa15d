"""Reads Ruby's literals, operators and flow of control."""

from bisect import bisect_left
from collections.abc import Sequence

from tree_sitter import Node

from xreftui.languages.ruby.assignments import AssignmentReader
from xreftui.languages.ruby.notation import BLOCK
from xreftui.syntax import terms
from xreftui.syntax.reader import children, field, nth, required
from xreftui.syntax.terms import Builtin, Either, Term
from xreftui.syntax.tree import Sort

_NEGATIONS = {"!=": "==", "!~": "=~"}


class ExpressionReader(AssignmentReader):
    # Values

    def on_binary(self, node: Node) -> Term:
        sign, first = required(node, "operator"), required(node, "left")
        operator, left = sign.type, self.read(first)
        if operator == "=~" and first.type == "regex":
            self.bind_captures(first)
        with self.branch(node):
            right = self.read(field(node, "right"))
        if operator in ("||", "or"):
            return Either((left, right))
        if operator in ("&&", "and"):
            return right
        result = self.operator(left, sign, _NEGATIONS.get(operator, operator))
        return None if operator in _NEGATIONS else result

    def on_element_reference(self, node: Node) -> Term:
        return self.element(node, "[]")

    def on_array(self, node: Node) -> Term:
        self.listed(self.read(item) for item in children(node))
        return Builtin("Array")

    on_string_array = on_symbol_array = on_right_assignment_list = on_array

    def on_hash(self, node: Node) -> Term:
        self.read_children(node)
        return Builtin("Hash")

    def on_range(self, node: Node) -> Term:
        self.read_children(node)
        return Builtin("Range")

    def on_heredoc_beginning(self, node: Node) -> Term:
        """Its body stands anywhere in the tree, like a comment, but its code belongs here."""
        following = bisect_left(self.heredocs, node.end_byte, key=lambda body: body.start_byte)
        return self.string(self.heredocs.pop(following)) if following < len(self.heredocs) else None

    def on_heredoc_body(self, node: Node) -> Term:
        return None

    def on_chained_string(self, node: Node) -> Term:
        return self.first_child(node)

    # The flow of control. Every statement has a value

    def on_then(self, node: Node) -> Term:
        with self.branch(node):
            return self._last(children(node))

    on_else = on_then

    def on_parenthesized_statements(self, node: Node) -> Term:
        return self._last(children(node))

    on_block_body = on_parenthesized_statements

    def _last(self, statements: Sequence[Node]) -> Term:
        value: Term = terms.Null()
        for statement in statements:
            value = self.read(statement)
        return value

    def on_body_statement(self, node: Node) -> Term:
        parts = children(node)
        clauses = [part for part in parts if part.type in ("rescue", "else", "ensure")]
        if not clauses:
            return self._last(parts)
        with self.branch(clauses[0].prev_sibling or node):
            values = [self._last([part for part in parts if part not in clauses])]
        values += [self.read(clause) for clause in clauses]
        return Either(tuple(values[:-1] if clauses[-1].type == "ensure" else values))

    on_begin = on_body_statement

    def on_rescue(self, node: Node) -> Term:
        classes = tuple(self.read(cls) for cls in children(field(node, "exceptions")))
        with self.branch(node):
            if variable := field(node, "variable"):
                self.assign_to(nth(variable, 0), terms.Special("rescued", classes) if classes else None, variable)
            return self.read(body) if (body := field(node, "body")) else terms.Null()

    def on_when(self, node: Node) -> Term:
        with self.branch(node):
            return self._last(children(node))

    def on_rescue_modifier(self, node: Node) -> Term:
        return self._one_of(children(node))

    def on_if(self, node: Node) -> Term:
        self.read(field(node, "condition"))
        return self._one_of([field(node, "consequence"), field(node, "alternative")])

    on_unless = on_elsif = on_conditional = on_if

    def on_if_modifier(self, node: Node) -> Term:
        value = self._one_of([field(node, "body")])
        self.read(field(node, "condition"))
        return value

    on_unless_modifier = on_if_modifier

    def on_case(self, node: Node) -> Term:
        self.read(subject := field(node, "value"))
        return self._one_of([part for part in children(node) if part != subject])

    on_case_match = on_case

    def _one_of(self, branches: Sequence[Node | None]) -> Term:
        values = []
        for part in filter(None, branches):
            with self.branch(part):
                values.append(self.read(part))
        return Either(tuple(values))

    def on_return(self, node: Node) -> Term:
        """In a block it leaves the method around that."""
        values = [self.read(value) for value in children(next(iter(children(node)), None))]
        block, methods = self.function, (scope for scope, o in self.owners() if o and not o.traits & BLOCK)
        self.function = self.scopes[next(methods)].owner
        if self.definitions[self.function].sort is Sort.FUNCTION:
            self.returns(values[0] if len(values) == 1 else Builtin("Array") if values else terms.Null())
        self.function = block
        return terms.Null()
