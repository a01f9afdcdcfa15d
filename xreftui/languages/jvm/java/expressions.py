"""Reads Java's expressions and types."""

from typing import ClassVar

from tree_sitter import Node

from xreftui.languages.jvm.common import GIVES_NOTHING, GIVES_VALUE, JvmReader, array_of, element_of, wildcard
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, fields, nth, required
from xreftui.syntax.terms import Builtin, Special, Term
from xreftui.syntax.tree import Access, Link, Sort, Want

BOOLEAN, STRING = Builtin("boolean"), Builtin("String")

_TESTS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})
_ANNOTATIONS = ("annotation", "marker_annotation")
_STATEMENT_EXPRESSIONS = (
    "method_invocation",
    "object_creation_expression",
    "assignment_expression",
    "update_expression",
)
_ENDLESS = ("throw_statement", "while_statement", "for_statement", "do_statement", "try_statement", "if_statement")


class ExpressionReader(JvmReader):
    grammar = "tree_sitter_java.language"
    nulls = "null_literal"
    constants: ClassVar = {"true false": "boolean"}
    strings: ClassVar = {"string_literal": "String", "character_literal": "char"}
    interpolations = "string_interpolation"

    def read_parameters(self, parameters: Node | None) -> None:
        raise NotImplementedError

    def read_anonymous_class(self, body: Node, base: Term) -> Term:
        raise NotImplementedError

    # Names

    def on_identifier(self, node: Node) -> Term:
        return self.use(node, Want.DATA) if node.end_byte > node.start_byte else None

    def on_this(self, node: Node) -> Term:
        return terms.Own(self.scope)

    def on_super(self, node: Node) -> Term:
        return terms.Parent(self.scope)

    def on_field_access(self, node: Node) -> Term:
        name = required(node, "field")
        if name.type == "this":
            return terms.New(self.read_type(field(node, "object")))
        return self._selected(node, required(node, "object"), name, Want.DATA)

    def _selected(self, node: Node, receiver: Node, name: Node, want: Want) -> int:
        """`A.super.name` is sought above `A` if that is a class around it, and otherwise in the interface `A`."""
        after = node.child(2)
        if after is None or after.type != "super":
            return self.member(self.read(receiver), name, want)
        named, scope = self.read_type(receiver), self.scope
        while scope > 0 and self.definitions[max(self.scopes[scope].owner, 0)].name != self.text(receiver):
            scope = self.scopes[scope].parent
        return self.member(terms.Parent(scope) if scope > 0 else terms.New(named), name, want, link=Link.SCOPE)

    def on_class_literal(self, node: Node) -> Term:
        return Builtin("Class", (Special("boxed", (terms.New(self.read_type(nth(node, 0))),)),))

    def on_array_access(self, node: Node) -> Term:
        array = self.read(field(node, "array"))
        self.read(field(node, "index"))
        return element_of(array)

    # Calls

    def on_method_invocation(self, node: Node) -> Term:
        name, receiver = required(node, "name"), field(node, "object")
        callee = self._selected(node, receiver, name, Want.FUNCTION) if receiver else self.use(name, Want.FUNCTION)
        given = [self.read_type(type_) for type_ in children(field(node, "type_arguments"))]
        return self.call(callee, self.arguments_of(node), given)

    def arguments_of(self, call: Node) -> list[Term]:
        return [self.read(argument) for argument in children(field(call, "arguments"))]

    def on_object_creation_expression(self, node: Node) -> Term:
        written, outer, body = required(node, "type"), None, None
        for part in children(node):
            if part.type == "class_body":
                body = part
            elif part.start_byte == node.start_byte:  # `outer.new Inner()`
                outer = self.read(part)
            elif part.end_byte <= written.start_byte:
                self.read_type(part)
        cls = self._named_type(written)
        named = cls.type if isinstance(cls, terms.Applied) else cls
        if outer is not None and isinstance(named, int):
            self.uses[named].link, self.uses[named].receiver = Link.SCOPE, outer
        made = self.call(cls, self.arguments_of(node))
        return self.read_anonymous_class(body, made) if body else made

    def _named_type(self, cls: Node) -> Term:
        """Its name is read at once, however deep it lies, so that the call is noted on that."""
        if cls.type == "generic_type":
            return self.on_generic_type(cls)
        return self.on_scoped_type_identifier(cls) if cls.type == "scoped_type_identifier" else self.read_type(cls)

    def on_array_creation_expression(self, node: Node) -> Term:
        element, dimensions = self.read_type(field(node, "type")), fields(node, "dimensions")
        count = 0
        for dimension in dimensions:
            count += self.dimensions(dimension)
        array = array_of(element, count)
        self.read_initialiser(field(node, "value"), array)
        return array

    def read_initialiser(self, node: Node | None, declared: Term) -> Term:
        if node is None or node.type != "array_initializer":
            return self.read(node)
        element = declared.arguments[0] if isinstance(declared, Builtin) and declared.arguments else None
        for item in self.listed(self.read(child) for child in children(node)):
            self.expect(item, element)
        return None

    def on_method_reference(self, node: Node) -> Term:
        receiver, *rest = children(node) or [node]
        if receiver is node:
            return None
        for given in (part for part in rest if part.type == "type_arguments"):
            self.read_child_types(given)
        if child_of_type(node, "new"):
            return Special("class", (terms.New(self._constructor_reference(receiver)),))
        is_type = receiver.type.endswith(("_type", "type_identifier"))
        value = Special("class", (terms.New(self.read_type(receiver)),)) if is_type else self.read(receiver)
        return self.member(value, nth(node, -1), Want.FUNCTION)

    def _constructor_reference(self, cls: Node) -> Term:
        """It stands for a call whose arguments are not written."""
        named = self.read_type(cls)
        return named if isinstance(named, Builtin) else self.call(named, [terms.Spread()])

    def on_lambda_expression(self, node: Node) -> Term:
        parameters, body = required(node, "parameters"), required(node, "body")
        at = self.anonymous(node, Sort.FUNCTION)
        with self.inside(at) as function:
            if parameters.type == "formal_parameters":
                self.read_parameters(parameters)
            else:
                for name in children(parameters) or [parameters]:
                    self.parameter(name)
            value = self.read(body)
            if body.type != "block":
                self.returns(value)
                function.traits |= 0 if body.type in _STATEMENT_EXPRESSIONS else GIVES_VALUE
            elif not function.traits & GIVES_VALUE and not any(last.type in _ENDLESS for last in children(body)[-1:]):
                function.traits |= GIVES_NOTHING
        return terms.Defined(at)

    # Operators

    def on_assignment_expression(self, node: Node) -> Term:
        left, operator = required(node, "left"), required(node, "operator")
        target, value = self.read(left), self.read(field(node, "right"))
        if operator.type == "=":
            self.assign(target, value, node)
            self.expect(value, terms.TypeOf(target))
        else:
            self.update(target)
        self._write_element(target)
        return terms.Either((target,))

    def on_update_expression(self, node: Node) -> Term:
        self.update(target := self.first_child(node))
        self._write_element(target)
        return terms.Either((target,))

    def _write_element(self, target: Term) -> None:
        while isinstance(target, Special) and target.name == "element":
            self.update(target := target.operands[0])

    def on_binary_expression(self, node: Node) -> Term:
        operator = required(node, "operator").type
        left, right = self.read(field(node, "left")), self.read(field(node, "right"))
        if operator in _TESTS:
            return BOOLEAN
        if operator == "+":
            return STRING if STRING in (left, right) else Special("sum", (left, right))
        return Special("promoted", (left,) if operator in ("<<", ">>", ">>>") else (left, right))

    def on_unary_expression(self, node: Node) -> Term:
        operator, operand = required(node, "operator").type, self.read(field(node, "operand"))
        return BOOLEAN if operator == "!" else Special("promoted", (operand,))

    def on_ternary_expression(self, node: Node) -> Term:
        self.read(field(node, "condition"))
        return Special("choice", (self.read(field(node, "consequence")), self.read(field(node, "alternative"))))

    def on_cast_expression(self, node: Node) -> Term:
        types = tuple(self.read_type(type_) for type_ in fields(node, "type"))
        target = types[0] if len(types) == 1 else terms.Both(types)
        self.expect(self.read(field(node, "value")), target)
        return terms.New(target)

    def on_decimal_integer_literal(self, node: Node) -> Term:
        return Builtin("long" if self.data[node.end_byte - 1] in b"lL" else "int")

    on_hex_integer_literal = on_octal_integer_literal = on_binary_integer_literal = on_decimal_integer_literal

    def on_decimal_floating_point_literal(self, node: Node) -> Term:
        return Builtin("float" if self.data[node.end_byte - 1] in b"fF" else "double")

    on_hex_floating_point_literal = on_decimal_floating_point_literal

    # Annotations

    def on_annotation(self, node: Node) -> Term:
        """A value with no name is for the element `value`."""
        named = self.read_type(required(node, "name"))
        for argument in children(field(node, "arguments")):
            key = field(argument, "key")
            element = self.member(named, key or argument, Want.FUNCTION, spelling=None if key else "value")
            self.uses[element].access, self.uses[element].is_spelled = Access.WRITE, key is not None
            self.read(field(argument, "value") if key else argument)
        return named

    on_marker_annotation = on_annotation

    # Types

    def on_type_identifier(self, node: Node) -> Term:
        return None if self.data[node.start_byte : node.end_byte] == b"var" else self.name_of_type(node)

    def on_integral_type(self, node: Node) -> Term:
        return Builtin(self.text(node))

    on_floating_point_type = on_boolean_type = on_void_type = on_integral_type

    def on_scoped_type_identifier(self, node: Node) -> Term:
        parts = self._without_annotations(node)
        if len(parts) != 2:
            return None
        outer = self.read_type(parts[0])
        return self.member(outer.type if isinstance(outer, terms.Applied) else outer, parts[1], Want.TYPE)

    on_scoped_identifier = type_field_access = on_scoped_type_identifier

    def on_generic_type(self, node: Node) -> Term:
        listed = children(nth(node, 1))
        generic = self._named_type(nth(node, 0))
        arguments = [self.read_type(argument) for argument in listed]
        closed = (wildcard(generic, at) if argument is None else argument for at, argument in enumerate(arguments))
        return terms.Applied(generic, tuple(closed)) if arguments else generic

    def on_annotated_type(self, node: Node) -> Term:
        """Or a wildcard, which stands for its bound."""
        types = [self.read_type(part) for part in self._without_annotations(node) if part.type != "super"]
        return types[-1] if types else None

    on_wildcard = on_annotated_type

    def on_array_type(self, node: Node) -> Term:
        return array_of(self.read_type(field(node, "element")), self.dimensions(field(node, "dimensions")))

    def dimensions(self, node: Node | None) -> int:
        """How many pairs of brackets it has. What stands in and between them is read."""
        if node is None:
            return 0
        self.read_children(node)
        return sum(child.type == "[" for child in node.children)

    def _without_annotations(self, node: Node) -> list[Node]:
        """Its other parts. The annotations are read."""
        parts = []
        for part in children(node):
            self.read(part) if part.type in _ANNOTATIONS or part.is_error else parts.append(part)
        return parts
