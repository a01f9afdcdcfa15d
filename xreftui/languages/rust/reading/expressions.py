"""Reads expressions, and the statements that bind variables."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from xreftui.languages.rust.notation import Form, borrow, borrowed, special
from xreftui.languages.rust.reading.patterns import PatternReader
from xreftui.languages.rust.reading.types import NAMELESS
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, nth, required
from xreftui.syntax.terms import Builtin, Term, TypeOf
from xreftui.syntax.tree import NOWHERE, Access, Flow, Sort, Trait, Want

_OPERATORS = {
    "+": "Add",
    "-": "Sub",
    "*": "Mul",
    "/": "Div",
    "%": "Rem",
    "&": "BitAnd",
    "|": "BitOr",
    "^": "BitXor",
    "<<": "Shl",
    ">>": "Shr",
}
_HOLE = re.compile(r"\b_\b(?<!'_)")
_SUFFIX = re.compile(r"(?:[iu](?:8|16|32|64|128|size)|(?<=[\d_.])f(?:32|64))$")


class ExpressionReader(PatternReader):
    parentheses = "parenthesized_expression unsafe_block const_block else_clause"
    nulls = "continue_expression"
    constants = {"boolean_literal": "bool"}  # noqa: RUF012

    # Names and literals

    def on_identifier(self, node: Node) -> Term:
        return self.first_segment(node, Want.VALUE)

    def on_scoped_identifier(self, node: Node) -> Term:
        return self.path(node, Want.VALUE)

    def on_self(self, node: Node) -> Term:
        return self.use(node)

    def on_generic_function(self, node: Node) -> Term:
        function = self.read(field(node, "function"))
        self.read_type_arguments(field(node, "type_arguments"))
        return function

    def on_integer_literal(self, node: Node) -> Term:
        suffix = _SUFFIX.search(text := self.text(node))
        if suffix and not (text.startswith("0x") and suffix[0].startswith("f")):
            return Builtin(suffix[0])
        return Builtin("Integer" if node.type == "integer_literal" else "Float")

    on_float_literal = on_integer_literal

    def on_string_literal(self, node: Node) -> Term:
        self.string(node)
        is_bytes = self.data.startswith(b"b", node.start_byte)
        return borrow(Builtin("Array", (Builtin("u8"),)) if is_bytes else Builtin("str"))

    on_raw_string_literal = on_string_literal

    def on_char_literal(self, node: Node) -> Term:
        self.string(node)
        return Builtin("u8" if self.data.startswith(b"b", node.start_byte) else "char")

    def on_tuple_expression(self, node: Node) -> Term:
        return terms.Items(tuple(self.read_each(node)))

    on_unit_expression = on_tuple_expression

    def on_array_expression(self, node: Node) -> Term:
        items = self.listed(self.read_each(node))
        return Builtin("Array", (TypeOf(joined(items[: 1 if field(node, "length") else 4])),))

    def on_range_expression(self, node: Node) -> Term:
        return Builtin("Range", (TypeOf(joined(self.read_each(node))),))

    def on_struct_expression(self, node: Node) -> Term:
        path, given = self.path(required(node, "name"), Want.TYPE), []
        for initialiser in children(field(node, "body")):
            is_shorthand = initialiser.type == "shorthand_field_initializer"
            name = child_of_type(initialiser, "identifier") if is_shorthand else field(initialiser, "field")
            if name is None or name.type == "integer_literal":
                self._expect_rest(self.read_each(initialiser), path, initialiser)
                continue
            key = self.member(special(Form.FIELDS, path), name, Want.DATA)
            value = self.read(name if is_shorthand else field(initialiser, "value"))
            self.assign(key, value)
            given.append(terms.Labelled(self.uses[key].name, value))
        return special(Form.LITERAL, path, *given)

    def _expect_rest(self, values: list[Term], path: Term, initialiser: Node) -> None:
        """The `rest` of `Pool { ..rest }` is a `Pool`."""
        if initialiser.type == "base_field_initializer" and values:
            at = self.anonymous(initialiser, Sort.VARIABLE)
            self.definitions[at].type = path
            self.initialise(at, values[0])

    def read_each(self, node: Node | None) -> list[Term]:
        """The values of its children, among which there may be attributes."""
        read = [(child.type, self.read(child)) for child in children(node)]
        return [value for kind, value in read if kind != "attribute_item"]

    # Members and calls

    def on_field_expression(self, node: Node) -> Term:
        return self._member(node, Want.DATA)

    def _member(self, node: Node, want: Want) -> Term:
        name, receiver = required(node, "field"), self.read(field(node, "value"))
        if name.type == "integer_literal":
            return terms.Field(receiver, self.text(name))
        return self.member(receiver, name, want)

    def on_call_expression(self, node: Node) -> Term:
        function, written = required(node, "function"), None
        if function.type == "generic_function":
            function, written = required(function, "function"), field(function, "type_arguments")
        callee = self._member(function, Want.FUNCTION) if function.type == "field_expression" else self.read(function)
        type_arguments, arguments = self.read_type_arguments(written), self.read_each(field(node, "arguments"))
        if function.type == "parenthesized_expression" and not isinstance(callee, int):
            return terms.Call(callee, tuple(arguments))
        return self.call(callee, arguments, type_arguments)

    def call(self, callee: Term, arguments: Sequence[Term] = (), type_arguments: Sequence[Term] = ()) -> Term:
        """What is borrowed for a call is passed to it too."""
        result = super().call(callee, arguments, type_arguments)
        for lent in map(borrowed, arguments):
            if isinstance(lent, int) and isinstance(result, int):
                self.uses[lent].flow, self.uses[lent].target = Flow.PASSED, result
        return result

    def on_closure_expression(self, node: Node) -> Term:
        at = self.anonymous(node, Sort.FUNCTION, traits=Trait.ASYNC if child_of_type(node, "async") else 0)
        with self.inside(at) as closure:
            for written in required(node, "parameters").children[1:-1]:
                if written.type != "," and not written.is_extra:
                    self.read_parameter(written)
            closure.type = self.read_type(field(node, "return_type"))
            self.returns(self.read(field(node, "body")))
        return terms.Defined(at)

    def read_parameter(self, written: Node) -> None:
        """Of a function, or of a closure, where it may be a pattern alone."""
        is_typed = written.type == "parameter"
        pattern = field(written, "pattern") if is_typed else written
        type_ = self.read_type(field(written, "type")) if is_typed else None
        if pattern is not None and pattern.type == "mut_pattern":
            pattern = child_of_type(pattern, "identifier") or pattern
        if pattern is not None and pattern.type == "identifier":
            at = self.parameter(pattern, type=type_, skip=self.raw_prefix(pattern))
        else:
            at = self.parameter(written, type=type_, traits=NAMELESS, spelling="")
            self.bind(pattern, terms.Defined(at), written.end_byte)
        if not is_typed:
            self.definitions[at].value = special(Form.PARAMETER, terms.Defined(at))

    # Operators

    def on_reference_expression(self, node: Node) -> Term:
        value = self.read(field(node, "value"))
        is_raw = child_of_type(node, "raw") is not None
        is_named = isinstance(value, int) and self.uses[value].arguments is None
        if isinstance(value, int) and is_named and (is_raw or child_of_type(node, "mutable_specifier")):
            self.uses[value].access = Access.ADDRESS
        if isinstance(value, terms.Defined):  # a closure is called alike through a reference
            return value
        return Builtin("Pointer", (TypeOf(value),)) if is_raw else borrow(value)

    def on_unary_expression(self, node: Node) -> Term:
        sign, operand = node.children[0].type, self.read(nth(node, 0))
        if sign == "*":
            return special(Form.DEREF, operand)
        return special(Form.OPERATOR, Builtin("Neg" if sign == "-" else "Not"), operand)

    def on_binary_expression(self, node: Node) -> Term:
        trait = _OPERATORS.get(required(node, "operator").type)
        left, right = self.read(field(node, "left")), self.read(field(node, "right"))
        return special(Form.OPERATOR, Builtin(trait), left, right) if trait else Builtin("bool")

    def on_assignment_expression(self, node: Node) -> Term:
        target, value = self.read(field(node, "left")), self.read(field(node, "right"))
        self.assign(target, value, node)
        for item in target.items if isinstance(target, terms.Items) else ():
            self.update(item)
        return terms.Items(())

    def on_compound_assignment_expr(self, node: Node) -> Term:
        target = self.read(field(node, "left"))
        if isinstance(target, int) and self.uses[target].arguments is None:
            self.update(target)
        self.read(field(node, "right"))
        return terms.Items(())

    def on_type_cast_expression(self, node: Node) -> Term:
        self.read(field(node, "value"))
        return terms.New(self.read_type(field(node, "type")))

    def on_try_expression(self, node: Node) -> Term:
        return special(Form.TRY, self.read(nth(node, 0)))

    def on_await_expression(self, node: Node) -> Term:
        return special(Form.AWAIT, self.read(nth(node, 0)))

    def on_index_expression(self, node: Node) -> Term:
        return special(Form.INDEX, *self.read_each(node)[:2])

    # Variables

    def on_let_declaration(self, node: Node) -> Term:
        pattern, written = required(node, "pattern"), field(node, "type")
        type_, is_partial = self.read_type(written), written is not None and _HOLE.search(self.text(written))
        value, alternative = self.read(field(node, "value")), field(node, "alternative")
        self.read(alternative)
        if pattern.type == "identifier" and not (alternative and self.is_constant(pattern)):
            at = self.variable(pattern, node.end_byte, type=None if is_partial else type_, value=value)
            is_copy = isinstance(value, int) and self.uses[value].arguments is None
            if is_partial or (type_ is None and not is_copy):
                self.definitions[at].value = special(Form.LOCAL, terms.Defined(at), value, type_)
        else:
            self.bind(pattern, value if type_ is None else terms.New(type_), node.end_byte)
        return None

    def on_let_condition(self, node: Node) -> Term:
        self.bind(field(node, "pattern"), self.read(field(node, "value")), node.end_byte)
        return None

    # The flow of control

    def on_if_expression(self, node: Node) -> Term:
        with self.block():
            self.read(field(node, "condition"))
            consequence = self.read(field(node, "consequence"))
        return joined([consequence, self.read(field(node, "alternative"))])

    def on_match_expression(self, node: Node) -> Term:
        matched, values = self.shared(self.read(field(node, "value")), node), []
        for arm in children(field(node, "body")):
            if arm.type != "match_arm":
                self.read(arm)
                continue
            with self.block():
                self.read_guarded_pattern(field(arm, "pattern"), matched)
                values.append(self.read(field(arm, "value")))
        return joined(values)

    def read_guarded_pattern(self, node: Node | None, matched: Term) -> None:
        if node is not None and node.child_count:
            pattern = node.children[0]
            self.bind(pattern, matched, pattern.end_byte)
            self.read(field(node, "condition"))

    def on_while_expression(self, node: Node) -> Term:
        with self.block():
            return self.read_children(node)

    def on_for_expression(self, node: Node) -> Term:
        iterated = required(node, "value")
        item = special(Form.ITERATE, self.read(iterated))
        with self.block():
            self.bind(field(node, "pattern"), item, iterated.end_byte)
            self.read(field(node, "body"))
        return None

    def on_break_expression(self, node: Node) -> Term:
        self.read_children(node)
        return terms.Null()

    def on_return_expression(self, node: Node) -> Term:
        for value in self.read_each(node):
            self.returns(value)
        return terms.Null()

    def on_async_block(self, node: Node) -> Term:
        before, self.function = self.function, NOWHERE  # a `return` leaves only the block
        value = self.first_child(node)
        self.function = before
        return Builtin("Pending", (TypeOf(value),))


def joined(values: Sequence[Term]) -> Term:
    """The value of whichever branch is taken."""
    taken = [value for value in values if value != terms.Null()]
    if values and not taken:
        return terms.Null()
    return taken[0] if len(taken) == 1 else special(Form.JOIN, *taken)
