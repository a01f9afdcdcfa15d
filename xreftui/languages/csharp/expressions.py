"""Reads C#'s expressions."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from tree_sitter import Node

from xreftui.languages.csharp.facts import INDEXER
from xreftui.languages.csharp.names import NameReader
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, nth, required
from xreftui.syntax.terms import Builtin, Either, New, Special, Term, TypeOf, invoke
from xreftui.syntax.tree import Access, Link, Sort, Want

_TESTS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})
_INTEGERS = {"": "Int32", "u": "UInt32", "l": "Int64", "ul": "UInt64", "lu": "UInt64"}
_REALS = {"f": "Single", "m": "Decimal"}


def element_of(sequence: Term) -> Term:
    return Special("element", (sequence,))


def part_of(whole: Term, position: int, count: int) -> Term:
    """What deconstruction into `count` parts gives at one position."""
    return terms.Item(Special("deconstructed", (whole, *[None] * count)), position)


def awaited(task: Term) -> Term:
    return invoke(invoke(task, "GetAwaiter"), "GetResult")


def use_in(term: Term) -> int | None:
    """The use of a name, with or without type arguments."""
    named = term.type if isinstance(term, terms.Applied) else term
    return named if isinstance(named, int) else None


class ExpressionReader(NameReader):
    parentheses = "parenthesized_expression checked_expression ref_expression arrow_expression_clause"
    nulls = "null_literal"
    constants: ClassVar = {"boolean_literal": "Boolean"}
    strings: ClassVar = {
        "string_literal verbatim_string_literal raw_string_literal interpolated_string_expression": "String",
        "character_literal": "Char",
    }
    interpolations = "interpolation"

    @cached_property
    def _tested(self) -> dict[int, Term]:
        """What stands before each `?.` and `?[`, by the offset of what follows it."""
        return {}

    def store(self, target: Node, value: Term) -> Term:
        """Assign to a name, or to each part of a tuple."""
        raise NotImplementedError

    def expect(self, value: Term, type: Term) -> None:
        """`new(…)` and `[…]` take their types from where they go, as lambdas do."""
        match value:
            case Special("new", (int(use),)):
                self.uses[use].receiver = type
            case Special("collection", elements):
                for element in elements:
                    self.expect(element, TypeOf(element_of(New(type))))
            case Either(options) | Special("??" | "common", options):
                for option in options:
                    self.expect(option, type)
            case terms.Items(items):
                for position, item in enumerate(items):
                    self.expect(item, TypeOf(part_of(New(type), position, len(items))))
            case terms.Defined() if isinstance(type, terms.Expected):
                super().expect(value, Special("passed", (type,)))
            case _:
                super().expect(value, type)

    # Literals

    def on_integer_literal(self, node: Node) -> Term:
        text = self.text(node).lower()
        suffix = text[len(text.rstrip("ul")) :]
        return Builtin(_INTEGERS.get(suffix, "Int64")) if suffix else Special("zero" if text == "0" else "integer")

    def on_real_literal(self, node: Node) -> Term:
        return Builtin(_REALS.get(self.text(node)[-1:].lower(), "Double"))

    def on_this(self, node: Node) -> Term:
        return terms.Own(self.scope)

    def on_base(self, node: Node) -> Term:
        return terms.Parent(self.scope)

    # Members and calls

    def on_member_access_expression(self, node: Node) -> Term:
        name = required(node, "name")
        member = self.member_name(self.read(field(node, "expression")), name)
        if (use := use_in(member)) is not None:
            self.note_as_receiver(use)
        return member

    def type_member_access_expression(self, node: Node) -> Term:
        name = required(node, "name")
        return self.member_name(self.read_type(field(node, "expression")), name, Want.TYPE)

    def on_conditional_access_expression(self, node: Node) -> Term:
        condition, rest = required(node, "condition"), nth(node, -1)
        self._tested[rest.start_byte] = Special("unwrapped", (self.read(condition),))
        return self.read(rest)

    def on_member_binding_expression(self, node: Node) -> Term:
        return self.member_name(self._tested.get(node.start_byte), required(node, "name"))

    def on_element_binding_expression(self, node: Node) -> Term:
        return self._indexed(self._tested.get(node.start_byte), node)

    def on_element_access_expression(self, node: Node) -> Term:
        return self._indexed(self.read(field(node, "expression")), field(node, "subscript"))

    def _indexed(self, container: Term, listed: Node | None) -> Term:
        arguments = self._arguments(listed, None)
        if listed is not None:
            self.call_unspelled(container, listed, INDEXER, arguments)
        return invoke(container, INDEXER, *arguments)

    def call_unspelled(self, receiver: Term, place: Node, name: str, arguments: Sequence[Term] = ()) -> None:
        """Note a call that the compiler makes of some syntax."""
        use = self.member(receiver, place, spelling=name)
        self.uses[use].is_spelled = False
        self.call(use, arguments)

    def on_invocation_expression(self, node: Node) -> Term:
        function, listed = required(node, "function"), field(node, "arguments")
        if function.type == "identifier" and self.text(function) == "nameof":
            return self._read_nameof(listed)
        is_member = function.type == "member_access_expression"  # its name is not to be put off, however deep it lies
        return self.call_with(self.on_member_access_expression(function) if is_member else self.read(function), listed)

    def _read_nameof(self, listed: Node | None) -> Term:
        """It names its operand, and neither reads nor runs it."""
        for argument in children(listed):
            named = use_in(self.read(nth(argument, -1)))
            while named is not None:
                self.uses[named].access = Access.NONE
                named = use_in(self.uses[named].receiver)
        return Builtin("String")

    def call_with(self, callee: Term, listed: Node | None) -> Term:
        return self.call(callee, self._arguments(listed, use_in(callee)))

    def _arguments(self, listed: Node | None, callee: int | None) -> list[Term]:
        return [self._argument(argument, callee, position) for position, argument in enumerate(children(listed))]

    def _argument(self, node: Node, callee: int | None, position: int) -> Term:
        if node.type != "argument":
            return self.read(node)
        label, written = field(node, "name"), node.children[-1]
        value = self._reference(written, callee, position) if child_of_type(node, "ref", "out") else self.read(written)
        return self.label(label, callee, value) if label else value

    def _reference(self, written: Node, callee: int | None, position: int) -> Term:
        """An argument with `ref` or `out`. `out var x` has the type of its parameter."""
        if written.type == "declaration_expression" or self.text(written) == "_":
            declared, name = self.read_type(field(written, "type")), field(written, "name")
            if name and self.text(name) != "_":
                at = self.define(name, Sort.VARIABLE, type=declared, skip=self.escape(name))
                if declared is None and callee is not None:
                    self.definitions[at].type = terms.Expected(callee, position)
            return Special("reference", (None if declared is None else New(declared),))
        variable = self.read(written)
        if isinstance(variable, int):
            self.uses[variable].access = Access.ADDRESS
        return Special("reference", (variable,))

    def construct(self, keyword: Node, type_: Term, listed: Node | None) -> int:
        """A call of a constructor by `this`, `base` or `new`."""
        use = self.member(type_, keyword, link=Link.CONSTRUCTOR)
        self.call_with(use, listed)
        return use

    def first_child(self, node: Node) -> Term:
        """`this` is no named node."""
        keyword = None if node.named_child_count else child_of_type(node, "this")
        return self.read(keyword) if keyword else super().first_child(node)

    # Operators

    def on_assignment_expression(self, node: Node) -> Term:
        target, operator = required(node, "left"), required(node, "operator").type
        value = self.read(field(node, "right"))
        if operator in ("=", "??="):
            return self.store(target, value)
        self.update(written := self.read(target))
        self.expect(value, TypeOf(written))
        return Either((written,))

    def on_binary_expression(self, node: Node) -> Term:
        operator = required(node, "operator").type
        left, right = self.read(field(node, "left")), self.read(field(node, "right"))
        if operator in ("??", "==", "!="):
            self.expect(right, TypeOf(left))
        return Builtin("Boolean") if operator in _TESTS else Special(operator, (left, right))

    def on_prefix_unary_expression(self, node: Node) -> Term:
        operand, sign = self.first_child(node), node.children[0].type
        if sign in ("++", "--"):
            self.update(operand)
        elif sign == "&" and isinstance(operand, int):
            self.uses[operand].access = Access.ADDRESS
        return Builtin("Index") if sign == "^" else Either((operand,))

    def on_postfix_unary_expression(self, node: Node) -> Term:
        operand = self.first_child(node)
        if node.children[-1].type != "!":
            self.update(operand)
        return operand

    def on_conditional_expression(self, node: Node) -> Term:
        self.read(field(node, "condition"))
        return Special("common", (self.read(field(node, "consequence")), self.read(field(node, "alternative"))))

    def on_cast_expression(self, node: Node) -> Term:
        type_ = self.read_type(field(node, "type"))
        self.expect(self.read(field(node, "value")), type_)
        return New(type_)

    def on_as_expression(self, node: Node) -> Term:
        self.read(field(node, "left"))
        return New(self.read_type(field(node, "right")))

    def on_await_expression(self, node: Node) -> Term:
        return awaited(self.first_child(node))

    def on_throw_expression(self, node: Node) -> Term:
        self.expect(self.first_child(node), Builtin("Exception"))
        return terms.Null()

    on_throw_statement = on_throw_expression

    def on_default_expression(self, node: Node) -> Term:
        written = field(node, "type")
        return New(self.read_type(written)) if written else Special("default")

    def on_typeof_expression(self, node: Node) -> Term:
        self.read_type(field(node, "type"))
        return Builtin("Type")

    def on_sizeof_expression(self, node: Node) -> Term:
        self.read_type(field(node, "type"))
        return Builtin("Int32")

    def on_range_expression(self, node: Node) -> Term:
        self.read_children(node)
        return Builtin("Range")
