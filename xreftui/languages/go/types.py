"""Reads Go's types and signatures.

A pointer has the members of what it points to, so the two are one type here. An array is a slice.
"""

from tree_sitter import Node

from xreftui.syntax import terms
from xreftui.syntax.reader import Reader, child_of_type, children, field, fields, nth, required
from xreftui.syntax.terms import Builtin, Special, Term
from xreftui.syntax.tree import Sort, Trait, Want

IN_BODY = Trait.SPARE  # of a type with no name: it is written in the body of a function

_NAMED_TYPES = ("type_identifier", "qualified_type", "generic_type", "interface_type")


def concrete(type_: Term) -> Term:
    """A type that is no interface, as is one that has a literal, or that members are reached in through a pointer."""
    return Special("concrete", (type_,))


class TypeReader(Reader):
    grammar = "tree_sitter_go.language"
    names = "identifier type_identifier"
    body_end = 0  # of the outermost function whose body the reader has entered

    def type_qualified_type(self, node: Node) -> Term:
        package, name = required(node, "package"), required(node, "name")
        return self.member(self.use(package, Want.TYPE), name, Want.TYPE)

    def type_generic_type(self, node: Node) -> Term:
        generic, arguments = required(node, "type"), required(node, "type_arguments")
        return terms.Applied(self.read_type(generic), tuple(map(self.read_type, children(arguments))))

    def type_pointer_type(self, node: Node) -> Term:
        pointed = nth(node, 0)
        type_ = self.read_type(pointed)
        return type_ if pointed.type == "type_identifier" else concrete(type_)

    def type_parenthesized_type(self, node: Node) -> Term:
        return self.read_type(nth(node, 0))

    type_negated_type = type_parenthesized_type

    def type_type_elem(self, node: Node) -> Term:
        options = tuple(map(self.read_type, children(node)))
        return options[0] if len(options) == 1 else terms.Either(options)

    type_type_constraint = type_type_elem

    def type_slice_type(self, node: Node) -> Term:
        self.read(field(node, "length"))
        return Builtin("Slice", (self.read_type(field(node, "element")),))

    type_array_type = type_implicit_length_array_type = type_slice_type

    def type_map_type(self, node: Node) -> Term:
        return Builtin("Map", (self.read_type(field(node, "key")), self.read_type(field(node, "value"))))

    def type_channel_type(self, node: Node) -> Term:
        return Builtin("Channel", (self.read_type(field(node, "value")),))

    # Structs and interfaces

    def type_struct_type(self, node: Node) -> Term:
        at = self.anonymous(node, Sort.TYPE, traits=IN_BODY if node.start_byte < self.body_end else 0)
        with self.inside(at):
            self.read_members(at, node)
        return terms.Defined(at)

    type_interface_type = type_struct_type

    def read_members(self, at: int, node: Node) -> None:
        if node.type == "struct_type":
            for declaration in children(child_of_type(node, "field_declaration_list")):
                self._read_fields(at, declaration)
            return
        self.definitions[at].traits |= Trait.INTERFACE
        for element in children(node):
            self._read_interface_element(at, element)

    def _read_fields(self, struct: int, declaration: Node) -> None:
        written, names = field(declaration, "type"), fields(declaration, "name")
        if written is None:
            self.read(declaration)
            return
        type_ = self.read_type(written)
        self.read(field(declaration, "tag"))
        for name in names:
            self.define(name, Sort.FIELD, declaration, type=type_, traits=self.unbound_if_blank(name))
        if not names:
            self.derive(struct, [type_])
            if child_of_type(declaration, "*"):
                *earlier, _ = self.definitions[struct].bases
                self.definitions[struct].bases = (*earlier, concrete(type_))

    def _read_interface_element(self, interface: int, element: Node) -> None:
        """A method, an embedded interface, or the types that a constraint allows, which are kept as its `type`."""
        if element.type == "method_elem" and (name := field(element, "name")):
            with self.inside(self.define(name, Sort.FUNCTION, element, traits=Trait.DECLARATION | Trait.VIRTUAL)):
                self.read_signature(element)
        elif element.named_child_count == 1 and element.named_children[0].type in _NAMED_TYPES:
            self.derive(interface, [self.read_type(element)])
        else:
            self.definitions[interface].type = self.read_type(element)

    def unbound_if_blank(self, name: Node) -> int:
        return Trait.UNBOUND if self.text(name) == "_" else 0

    # Signatures

    def type_function_type(self, node: Node) -> Term:
        at = self.anonymous(node, Sort.FUNCTION, traits=Trait.DECLARATION)
        with self.inside(at):
            self.read_signature(node)
        return terms.Defined(at)

    def read_type_parameters(self, node: Node) -> None:
        for declaration in children(field(node, "type_parameters")):
            parameters = [self.type_parameter(name) for name in fields(declaration, "name")]
            constraint = self.read_type(field(declaration, "type") or declaration)
            for at in parameters:
                self.definitions[at].bases = (constraint,)

    def read_signature(self, node: Node) -> None:
        """Of the function that the reader is in. Its parameters and results have their names in its body alone."""
        body, result = field(node, "body"), field(node, "result")
        start = body.start_byte if body else node.end_byte
        for declaration in children(field(node, "parameters")):
            self._read_parameters(declaration, start)
        if result and result.type == "parameter_list":
            types = [type_ for declaration in children(result) for type_ in self.read_variables(declaration, start)]
            self.definitions[self.function].type = types[0] if len(types) == 1 else terms.Items(tuple(types))
        else:
            self.definitions[self.function].type = self.read_type(result) if result else terms.Items(())

    def _read_parameters(self, declaration: Node, start: int) -> None:
        type_, names = self.read_type(field(declaration, "type") or declaration), fields(declaration, "name")
        traits = Trait.VARIADIC if declaration.type == "variadic_parameter_declaration" else 0
        for name in names:
            self.definitions[self.parameter(name, type=type_, traits=traits)].visible_from = start
        if not names:
            self.parameter(declaration, type=type_, traits=traits | Trait.UNSPELLED, spelling="")

    def read_variables(self, declaration: Node, start: int) -> list[Term]:
        """A receiver or some results, which need no names. Gives the type of each."""
        type_, names = self.read_type(field(declaration, "type") or declaration), fields(declaration, "name")
        for name in names:
            self.define(name, Sort.VARIABLE, type=type_, visible_from=start)
        return [type_] * max(len(names), 1)
