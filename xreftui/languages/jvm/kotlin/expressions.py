"""Reads Kotlin's expressions and types."""

import re
from functools import cached_property
from itertools import pairwise
from typing import ClassVar

from tree_sitter import Node

from xreftui.languages.jvm.common import IMPLICIT_IT, PATH, JvmReader, wildcard
from xreftui.model.reference import Kind, decode
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, nth, required
from xreftui.syntax.terms import Builtin, Special, Term
from xreftui.syntax.tree import Link, Sort, Trait, Tree, Want

BOOLEAN, STRING, UNIT = Builtin("boolean"), Builtin("String"), Builtin("void")
LABEL = Special("label")  # the receiver of the name in `this@name` and `return@name`
UNARY_OPERATORS = {"+": "unaryPlus", "-": "unaryMinus", "!": "not", "++": "inc", "--": "dec"}
OPERATORS = {
    "+": "plus",
    "-": "minus",
    "*": "times",
    "/": "div",
    "%": "rem",
    "..": "rangeTo",
    "..<": "rangeUntil",
    "<": "compareTo",
    ">": "compareTo",
    "<=": "compareTo",
    ">=": "compareTo",
    "+=": "plusAssign",
    "-=": "minusAssign",
    "*=": "timesAssign",
    "/=": "divAssign",
    "%=": "remAssign",
}

_KEYWORDS: dict[bytes, Term] = {
    b"true": BOOLEAN,
    b"false": BOOLEAN,
    b"null": terms.Null(),
    b"break": terms.Null(),
    b"continue": terms.Null(),
}
_TEMPLATE_NAME = re.compile(rb"\$([A-Za-z_\x80-\xff][\w\x80-\xff]*)")
_ANGLED = rb"<(?:[\w.?*, ]%s){1,200}>"
PLAIN_TYPE_ARGUMENTS = _ANGLED % (b"|" + _ANGLED % (b"|" + _ANGLED % b""))  # the reader's disguises hide a callee's
_HIDDEN_TYPE_ARGUMENTS = re.compile(rb"%s(?=\(| ?\{)" % PLAIN_TYPE_ARGUMENTS)
_TYPE_TOKEN = re.compile(rb"(?:in |out )?(%s)|[<>*]" % PATH)
_PRIMITIVES = ("Boolean", "Byte", "Short", "Char", "Int", "Long", "Float", "Double")
TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")


def after(node: Node, sign: str) -> Node | None:
    """The child that follows a keyword or a sign."""
    parts = [child for child in node.children if not child.is_extra]
    return next((following for child, following in pairwise(parts) if child.type == sign), None)


def _without_prefix(node: Node) -> Node:
    """The parser takes `!a.b()` for `(!a).b()`."""
    while node.type == "unary_expression" and not child_of_type(node, "++", "--"):
        node = required(node, "argument")
    return node


class ExpressionReader(JvmReader):
    grammar = "tree_sitter_kotlin.language"
    comments = "line_comment block_comment shebang"
    strings: ClassVar = {"character_literal": "char"}

    def read_statements(self, statements: list[Node]) -> Term:
        """Gives the value of the last."""
        raise NotImplementedError

    def bind(self, target: Node, value: Term, visible_from: int = 0) -> None:
        raise NotImplementedError

    def narrow_by(self, test: Node, outcome: bool, start: int, end: int) -> None:
        raise NotImplementedError

    @cached_property
    def lambda_labels(self) -> dict[int, str]:
        """By which `return@label` leaves each lambda."""
        return {}

    # Names

    def text(self, node: Node) -> str:
        return super().text(node).strip("`")

    def tree(self) -> Tree:
        """Backticks are no part of a name."""
        for use in self.uses:
            use.offset += use.is_spelled and self.data.startswith(b"`", use.offset)
        for definition in self.definitions:
            definition.offset += not definition.traits & Trait.UNSPELLED and self.data.startswith(
                b"`", definition.offset
            )
        return super().tree()

    def on_identifier(self, node: Node) -> Term:
        word = self.data[node.start_byte : node.end_byte]
        return _KEYWORDS.get(word) if word in _KEYWORDS or not word else self.use(node, Want.DATA)

    def on_this_expression(self, node: Node) -> Term:
        """It is a use, as what it means depends on the lambdas around it."""
        label, at = self.read_label(child_of_type(node, "identifier")), self.use(node, Want.DATA, spelling="this")
        self.uses[at].receiver = label
        return at

    def read_label(self, name: Node | None) -> Term:
        return self.member(LABEL, name, Want.ANY, link=Link.SCOPE) if name else None

    def on_navigation_expression(self, node: Node) -> Term:
        receiver, name = _without_prefix(nth(node, 0)), nth(node, -1)
        if receiver.type == "super_expression":
            return self._member_of_super(receiver, name)
        return self._selected(node, self.read(receiver), name) if receiver is not name else self.read(receiver)

    def _selected(self, node: Node, receiver: Term, name: Node) -> Term:
        if not child_of_type(node, "::"):
            return self.member(receiver, name, Want.DATA)
        if self.text(name) == "class":
            return Special("class literal", (receiver,))
        return self.member(receiver, name, Want.ANY) if receiver is not None else self.use(name, Want.ANY)

    def _member_of_super(self, keyword: Node, name: Node) -> Term:
        """`super<Base>` names the base, and `super@Outer` the class whose bases are meant."""
        base, label, scope = child_of_type(keyword, *TYPES), child_of_type(keyword, "identifier"), self.scope
        self.read_label(label)
        while label and scope > 0 and self.definitions[max(self.scopes[scope].owner, 0)].name != self.text(label):
            scope = self.scopes[scope].parent
        receiver = terms.New(self.read_type(base)) if base else terms.Parent(scope)
        return self.member(receiver, name, Want.DATA, link=Link.SCOPE)

    def on_callable_reference(self, node: Node) -> Term:
        name, written = nth(node, -1), child_of_type(node, *TYPES)
        receiver = Special("class", (terms.New(self.read_type(written)),)) if written else None
        return Special("class literal", (receiver,)) if name == written else self._selected(node, receiver, name)

    # Calls

    def on_call_expression(self, node: Node) -> Term:
        """The parser takes `f(a) { }` for a call of a call."""
        head, *parts = children(node) or [node]
        is_trailing = head.type == "call_expression" and [part.type for part in parts] == ["annotated_lambda"]
        if is_trailing and not child_of_type(head, "annotated_lambda"):
            head, *parts = *children(head), *parts
        return self.read_call(self._callee(head), parts, head) if parts else None

    def _callee(self, node: Node) -> Term:
        """Its last name is read at once, however deep it lies, so that the call is noted on that."""
        node = _without_prefix(node)
        return self.on_navigation_expression(node) if node.type == "navigation_expression" else self.read(node)

    def read_call(self, callee: Term, parts: list[Node], head: Node) -> Term:
        arguments: list[Term] = []
        given = [] if parts and parts[0].type == "type_arguments" else self._hidden_type_arguments(head)
        for part in parts:
            if part.type == "value_arguments":
                arguments += [self._argument(argument, callee) for argument in children(part)]
            elif part.type == "type_arguments":
                given = [self.read_type(argument) for argument in children(part)]
            elif part.type == "annotated_lambda":
                arguments.append(terms.Labelled(terms.LAST, self._passed(part, callee)))
            else:
                self.read(part)
        named = callee.type if isinstance(callee, terms.Applied) else callee
        if isinstance(named, int) and self.uses[named].arguments is not None:  # what a call gives is called
            return terms.Call(callee, tuple(arguments))
        if isinstance(named, int) and self.uses[named].want is Want.DATA:
            self.uses[named].want = Want.VALUE
        return self.call(callee, arguments, given)

    def _hidden_type_arguments(self, callee: Node) -> list[Term]:
        if not (hidden := _HIDDEN_TYPE_ARGUMENTS.match(self.data, callee.end_byte)):
            return []
        open_lists: list[list[Term]] = [[]]
        for token in _TYPE_TOKEN.finditer(self.data, hidden.start() + 1, hidden.end() - 1):
            if token[0] == b"<":
                open_lists.append([])
            elif token[0] != b">":
                open_lists[-1].append(self.path_in(callee, *token.span(1), Want.TYPE) if token[1] else None)
            elif len(open_lists) > 1 and open_lists[-2]:
                arguments = tuple(open_lists.pop())
                open_lists[-1][-1] = terms.Applied(open_lists[-1][-1], arguments)
        return open_lists[0]

    def _argument(self, node: Node, callee: Term) -> Term:
        parts = children(node)
        if node.type != "value_argument" or not parts:
            return self.read(node)
        for annotation in parts[: -2 if child_of_type(node, "=") else -1]:
            self.read(annotation)
        value = self._passed(parts[-1], callee)
        if child_of_type(node, "=") and len(parts) > 1:
            return self.label(parts[-2], callee.type if isinstance(callee, terms.Applied) else callee, value)
        return Special("spread", (value,)) if self.data.startswith(b"*", parts[-1].start_byte) else value

    def _passed(self, node: Node, callee: Term) -> Term:
        """A lambda is labelled with the name of the function that it is passed to, unless it has a label."""
        if node.type not in ("annotated_lambda", "labeled_expression", "lambda_literal"):
            return self.read(node)
        literal = node if node.type == "lambda_literal" else child_of_type(node, "lambda_literal")
        if literal is None:
            return self.read(node)
        for annotation in (part for part in children(node) if part.type == "annotation" and literal is not node):
            self.read(annotation)
        label = child_of_type(node, "label")
        own = self.text(label).rstrip("@") if label else self.uses[callee].name if isinstance(callee, int) else ""
        return self.on_lambda_literal(literal, own)

    def on_lambda_literal(self, node: Node, label: str = "") -> Term:
        at, listed = self.anonymous(node, Sort.FUNCTION), child_of_type(node, "lambda_parameters")
        self.lambda_labels[at] = label
        with self.inside(at) as function:
            for parameter in children(listed):
                self._lambda_parameter(parameter)
            if not child_of_type(node, "->"):
                function.traits |= IMPLICIT_IT
                self.parameter(node, traits=Trait.OPTIONAL | Trait.UNSPELLED, spelling="it")
            statements = [part for part in children(node) if part.type != "lambda_parameters"]
            self.returns(self.read_statements(statements))
        return terms.Defined(at)

    def _lambda_parameter(self, node: Node) -> None:
        name = child_of_type(node, "identifier") if node.type == "variable_declaration" else None
        if name:
            self.parameter(name, type=self.read_type(child_of_type(node, *TYPES)))
        else:  # it is taken apart
            self.bind(node, terms.Defined(self.parameter(node, traits=Trait.UNSPELLED | Trait.UNBOUND, spelling="")))

    def on_constructor_invocation(self, node: Node) -> Term:
        return self.read_call(self.on_user_type(nth(node, 0)), children(node)[1:], nth(node, 0))

    def on_annotation(self, node: Node) -> Term:
        read = [self.read_type(part) for part in children(node)]
        return read[-1] if read else None

    on_file_annotation = on_annotation

    # Operators

    def operator(self, place: Node, name: str, receiver: Term, *arguments: Term) -> Term:
        """The call that an operator stands for."""
        return self.call(self.member(receiver, place, spelling=name), arguments)

    def on_infix_expression(self, node: Node) -> Term:
        left, name, right = nth(node, 0), nth(node, 1), nth(node, 2)
        callee = self.member(self.read(left), name)
        return self.call(callee, [self._passed(right, callee)])

    def on_binary_expression(self, node: Node) -> Term:
        first, sign, second = required(node, "left"), required(node, "operator"), required(node, "right")
        left = self.read(first)
        if sign.type in ("&&", "||"):
            self.narrow_by(first, sign.type == "&&", second.start_byte, second.end_byte)
        right = self.read(second)
        if sign.type == "?:":
            return Special("choice", (left, right))
        if sign.type not in OPERATORS:
            return BOOLEAN
        if left == STRING and sign.type == "+":
            return STRING
        result = self.operator(sign, OPERATORS[sign.type], left, right)
        return BOOLEAN if OPERATORS[sign.type] == "compareTo" else Special("arithmetic", (left, right, result))

    def on_range_expression(self, node: Node) -> Term:
        first, second, sign = nth(node, 0), nth(node, -1), child_of_type(node, "..", "..<")
        return self.operator(sign, OPERATORS[sign.type], self.read(first), self.read(second)) if sign else None

    def on_in_expression(self, node: Node) -> Term:
        item, container = self.read(field(node, "left")), self.read(field(node, "right"))
        self.operator(child_of_type(node, "in", "!in") or node, "contains", container, item)
        return BOOLEAN

    def on_index_expression(self, node: Node, stored: tuple[Term, ...] = ()) -> Term:
        container, *indices = [self.read(part) for part in children(node)] or [None]
        if stored:
            self.update(container)
        return self.operator(child_of_type(node, "[") or node, "set" if stored else "get", container, *indices, *stored)

    def on_unary_expression(self, node: Node) -> Term:
        sign, operand = required(node, "operator"), self.read(field(node, "argument"))
        if sign.type in ("++", "--"):
            self.update(operand)
        name = UNARY_OPERATORS.get(sign.type)
        return Special("unary", (operand, self.operator(sign, name, operand))) if name else operand

    def on_annotated_expression(self, node: Node) -> Term:
        read = [self.read(part) for part in children(node)]
        return read[-1] if read else None

    on_spread_expression = on_annotated_expression

    def on_labeled_expression(self, node: Node) -> Term:
        if self.data.startswith((b"break@", b"continue@"), node.start_byte):
            return terms.Null()
        return self._passed(node, None) if child_of_type(node, "lambda_literal") else self.on_annotated_expression(node)

    def on_assignment(self, node: Node) -> Term:
        left, sign = required(node, "left"), required(node, "operator")
        value = self.read(field(node, "right"))
        if left.type == "index_expression" and sign.type == "=":
            self.on_index_expression(left, (value,))
        elif sign.type == "=":
            self.assign(target := self.read(left), value, node)
            self.expect(value, terms.TypeOf(target))
        else:
            self.update(target := self.read(left))
            self.operator(sign, OPERATORS.get(sign.type, ""), target, value)
            self.operator(sign, OPERATORS.get(sign.type[0], ""), target, value)
        return UNIT

    # Literals

    def on_number_literal(self, node: Node) -> Term:
        text = self.text(node)
        name = "long" if text.endswith("L") else "int"
        return Builtin(f"U{name.title()}" if "u" in text.lower() else name)

    def on_float_literal(self, node: Node) -> Term:
        return Builtin("float" if self.text(node).endswith(("f", "F")) else "double")

    def on_string_literal(self, node: Node) -> Term:
        """The parser leaves `$name` as text in some strings."""
        start = node.start_byte
        for part in node.named_children:
            name = _TEMPLATE_NAME.match(self.data, part.start_byte) if part.type == "string_content" else None
            if name or part.type == "interpolation":
                self.literals.append((start, part.start_byte, Kind.STRING))
                start = name.end() if name else part.end_byte
                self.use(part, Want.DATA, spelling=decode(name[1]), skip=1) if name else self.read(part)
        self.literals.append((start, node.end_byte, Kind.STRING))
        return STRING

    on_multiline_string_literal = on_string_literal

    # Types

    def on_user_type(self, node: Node) -> Term:
        named: Term = None
        arguments: list[Term] = []
        for part in children(node):
            if part.type == "identifier":
                named = self.use(part, Want.TYPE) if named is None else self.member(named, part, Want.TYPE)
                arguments = []
            elif part.type == "type_arguments":
                arguments = [self.read_type(argument) for argument in children(part)]
            else:
                self.read(part)
        closed = (wildcard(named, at) if argument is None else argument for at, argument in enumerate(arguments))
        return terms.Applied(named, tuple(closed)) if arguments else named

    def on_type_projection(self, node: Node) -> Term:
        """Or any node that only wraps a type."""
        read = [self.read_type(part) for part in children(node)]
        return read[-1] if read else None

    on_parenthesized_type = on_type_projection

    def on_nullable_type(self, node: Node) -> Term:
        inner = self.on_type_projection(node)
        is_primitive = isinstance(inner, int) and self.uses[inner].name in _PRIMITIVES
        return Special("boxed", (terms.New(inner),)) if is_primitive else inner

    def on_non_nullable_type(self, node: Node) -> Term:
        return terms.Both(tuple(self.read_type(part) for part in children(node) if part.type in TYPES))

    def on_function_type(self, node: Node) -> Term:
        listed = child_of_type(node, "function_type_parameters")
        at = self.anonymous(node, Sort.FUNCTION, traits=Trait.DECLARATION)
        function, types = self.definitions[at], []
        for part in children(node):
            if part == listed:
                types = [(written, self._parameter_type(written)) for written in children(part)]
            elif part.type not in TYPES:
                self.read(part)
            elif listed and part.start_byte < listed.start_byte:
                function.receiver = self.read_type(part)
            else:
                function.type = self.read_type(part)
        with self.inside(at):
            for written, type_ in types:
                name = child_of_type(written, "identifier") if written.type == "parameter" else None
                self.parameter(
                    name or written, type=type_, traits=0 if name else Trait.UNSPELLED, spelling=None if name else ""
                )
        return terms.Defined(at)

    def _parameter_type(self, node: Node) -> Term:
        return self.read_type(child_of_type(node, *TYPES) if node.type == "parameter" else node)
