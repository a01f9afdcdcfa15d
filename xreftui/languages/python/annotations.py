"""Reads Python's annotations."""

from typing import ClassVar

from tree_sitter import Node

from xreftui.syntax import terms
from xreftui.syntax.reader import Reader, child_of_type, children, field, fields, nth, required
from xreftui.syntax.terms import Either, Term, TypeOf
from xreftui.syntax.tree import Link, Sort, Trait


class AnnotationReader(Reader):
    grammar = "tree_sitter_python.language"
    parentheses = "parenthesized_expression"
    nulls = "none"
    constants: ClassVar = {"integer": "int", "float": "float", "true false": "bool"}
    strings: ClassVar = {"string": "str"}
    interpolations = "interpolation"

    def on_attribute(self, node: Node) -> Term:
        name = required(node, "attribute")
        return self.member(self.read(field(node, "object")), name)

    def type_identifier(self, node: Node) -> Term:
        named = self.use(node)
        return terms.Own(self.scope) if self.uses[named].name == "Self" else named

    def type_attribute(self, node: Node) -> Term:
        holder, name = required(node, "object"), required(node, "attribute")
        receiver = self.read_type(holder) if holder.type == "attribute" else self.read(holder)
        named = self.member(receiver, name, link=Link.SCOPE)
        return terms.Own(self.scope) if self.text(node).endswith(".Self") else named

    def type_type(self, node: Node) -> Term:
        return self.read_type(nth(node, 0))

    type_parenthesized_expression = type_type

    def type_member_type(self, node: Node) -> Term:
        return self.member(self.read_type(nth(node, 0)), nth(node, 1), link=Link.SCOPE)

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
