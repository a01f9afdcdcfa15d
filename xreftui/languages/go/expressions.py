"""Reads Go's expressions. `operations.py` evaluates the `Special` terms that are made here."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from tree_sitter import Node

from xreftui.languages.go.types import TypeReader, concrete
from xreftui.syntax import terms
from xreftui.syntax.reader import children, field, nth, required
from xreftui.syntax.terms import Builtin, Special, Term
from xreftui.syntax.tree import NOWHERE, Access, Sort, Want

_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">="})
_MAY_BE_TYPES = ("identifier", "selector_expression", "index_expression", "unary_expression", "type_elem")


class ExpressionReader(TypeReader):
    # The grammar takes the argument of `new` for a type, and it may be any expression.
    disguises: ClassVar = {rb"\bne(w)(?=\((?![\[*(<]|(?:map|chan|struct|interface|func)\b))": b"_"}
    parentheses = "parenthesized_expression literal_element"
    nulls = "nil"
    constants: ClassVar = {
        "int_literal iota": "int",
        "float_literal": "float64",
        "imaginary_literal": "complex128",
        "true false": "bool",
    }
    strings: ClassVar = {"interpreted_string_literal raw_string_literal": "string", "rune_literal": "int32"}

    @cached_property
    def import_names(self) -> set[str]:
        return set()

    def read_function(self, node: Node) -> None:
        """The signature and the body of the function that the reader is in."""
        raise NotImplementedError

    def on_selector_expression(self, node: Node) -> Term:
        name = required(node, "field")
        return self.member(self.read(field(node, "operand")), name)

    def on_qualified_type(self, node: Node) -> Term:
        """Among expressions the grammar cannot tell it from a selector."""
        package, name = required(node, "package"), required(node, "name")
        return self.member(self.use(package), name)

    def on_slice_type(self, node: Node) -> Term:
        return Special("type", (self.read_type(node),))

    on_array_type = on_map_type = on_channel_type = on_function_type = on_slice_type
    on_struct_type = on_interface_type = on_slice_type

    def on_type_elem(self, node: Node) -> Term:
        return self.first_child(node)

    on_parenthesized_type = on_type_elem

    def on_pointer_type(self, node: Node) -> Term:
        return Special("*", (self.first_child(node),))

    def on_func_literal(self, node: Node) -> Term:
        at = self.anonymous(node, Sort.FUNCTION)
        with self.inside(at):
            self.read_function(node)
        return terms.Defined(at)

    # Calls

    def on_call_expression(self, node: Node) -> Term:
        function, given = required(node, "function"), children(required(node, "arguments"))
        if type_arguments := field(node, "type_arguments"):
            return self._call_with_brackets(function, children(type_arguments), given)
        if function.type == "index_expression":
            return self._call_with_brackets(required(function, "operand"), [required(function, "index")], given)
        return self._call(self.read(function), given)

    def on_type_conversion_expression(self, node: Node) -> Term:
        written, operand = required(node, "type"), required(node, "operand")
        if written.type == "generic_type":
            bracketed = children(required(written, "type_arguments"))
            return self._call_with_brackets(required(written, "type"), bracketed, [operand])
        return self._call(self.read(written), [operand])

    def _call_with_brackets(self, function: Node, bracketed: list[Node], given: list[Node]) -> Term:
        """`f[x](y)` calls a generic function, or an element of a table. Failing the file, `Rules.call` tells."""
        callee, indices = self.read(function), [self.read(index) for index in bracketed]
        may_be_types = all(index.type in _MAY_BE_TYPES for index in bracketed)
        if may_be_types and not any(map(self._is_variable, (callee, *indices))):
            return self._call(callee, given, indices)
        if isinstance(callee, int):
            self.uses[callee].is_called_element = True
        return self._call(Special("index", (callee,)), given)

    def _is_variable(self, term: Term) -> bool:
        """Whether it is, or is selected from, a name that this file has declared as a variable."""
        while isinstance(term, int) and isinstance(self.uses[term].receiver, int):
            term = self.uses[term].receiver
        if not isinstance(term, int):
            return False
        scope, name = self.scope, self.uses[term].name
        while scope != NOWHERE and (at := self.bound(name, scope)) is None:
            scope = self.scopes[scope].parent
        return scope != NOWHERE and at is not None and self.definitions[at].sort in (Sort.VARIABLE, Sort.PARAMETER)

    def _call(self, callee: Term, given: list[Node], type_arguments: Sequence[Term] = ()) -> Term:
        """A call that is the only argument may give several, so their number rules no method out."""
        arguments = [self.read(argument) for argument in given]
        may_be_several = len(given) == 1 and given[0].type in ("call_expression", "type_conversion_expression")
        if may_be_several and not self._is_imported(callee):
            arguments.append(terms.Spread())
        return self.call(callee, arguments, type_arguments)

    def _is_imported(self, callee: Term) -> bool:
        receiver = self.uses[callee].receiver if isinstance(callee, int) else None
        if not isinstance(receiver, int) or self.uses[receiver].receiver is not None:
            return False
        return self.uses[receiver].name in self.import_names and not self._is_variable(receiver)

    def on_variadic_argument(self, node: Node) -> Term:
        self.read_children(node)
        return terms.Spread()

    # Operators

    def on_index_expression(self, node: Node) -> Term:
        return Special("index", (self.read(field(node, "operand")), self.read(field(node, "index"))))

    def on_generic_type(self, node: Node) -> Term:
        generic, arguments = required(node, "type"), required(node, "type_arguments")
        return Special("index", (self.read(generic), *map(self.read, children(arguments))))

    def on_type_instantiation_expression(self, node: Node) -> Term:
        return Special("index", tuple(map(self.read, children(node))))

    def on_slice_expression(self, node: Node) -> Term:
        return terms.Either((self.first_child(node),))

    def on_type_assertion_expression(self, node: Node) -> Term:
        self.read(field(node, "operand"))
        return terms.New(self.read_type(field(node, "type")))

    def on_unary_expression(self, node: Node) -> Term:
        operator = required(node, "operator").type
        operand = self.read(field(node, "operand"))
        if operator == "&" and isinstance(operand, int) and self.uses[operand].arguments is None:
            self.uses[operand].access = Access.ADDRESS
        return Special(operator, (operand,)) if operator in ("*", "<-") else operand

    def on_binary_expression(self, node: Node) -> Term:
        operator = required(node, "operator").type
        left, right = self.read(field(node, "left")), self.read(field(node, "right"))
        if operator in _COMPARISONS:
            return Builtin("bool")
        if operator in ("<<", ">>") or isinstance(right, Builtin):
            return terms.Either((left,)) if isinstance(left, int) else left
        return Special("operation", (left, right))

    # Composite literals

    def on_composite_literal(self, node: Node) -> Term:
        written, body = required(node, "type"), required(node, "body")
        type_ = self.read_type(written)
        self._read_elements(body, type_)
        return terms.New(concrete(type_) if written.type == "qualified_type" else type_)

    def _read_elements(self, body: Node, type_: Term) -> None:
        """The literals within one, which leave their types out, are read in turn."""
        pending = [(body, type_)]
        for literal, own_type in pending:
            for element in children(literal):
                is_keyed = element.type == "keyed_element"
                key, value = (_unwrapped(nth(element, 0)), nth(element, -1)) if is_keyed else (None, element)
                target = None
                if key and key.type == "literal_value":
                    pending.append((key, self._part_of(own_type, "key")))
                elif key:
                    target = self._read_key(key, own_type)
                if (value := _unwrapped(value)).type == "literal_value":
                    pending.append((value, self._part_of(own_type, "element")))
                    self.update(target)
                elif target is None:
                    self._list(value, own_type)
                else:
                    self.assign(target, self.read(value))

    def _list(self, element: Node, container: Term) -> None:
        """An element that is given as a type of another package is kept as a variable of that type with no name."""
        [value] = self.listed([self.read(element)])
        type_ = container.arguments[-1] if isinstance(container, Builtin) else None
        if isinstance(type_, int) and self.uses[type_].receiver is not None:
            variable = self.definitions[self.anonymous(element, Sort.VARIABLE)]
            variable.type, variable.value = type_, value

    def _read_key(self, key: Node, type_: Term) -> int | None:
        """A name is a field unless the type is a map or a slice, which for a named type is told when it is resolved."""
        if key.type == "identifier" and not isinstance(type_, Builtin):
            return self.member(Special("literal", (type_,)), key, Want.DATA)
        self.read(key)
        return None

    def _part_of(self, type_: Term, part: str) -> Term:
        if isinstance(type_, Builtin):
            return type_.arguments[0 if part == "key" else -1]
        if isinstance(type_, Special):  # literals nest to any depth, and terms must not
            self.deep.append(type_)
            type_ = terms.Deep(len(self.deep) - 1)
        return Special(part, (terms.New(type_),))


def _unwrapped(element: Node) -> Node:
    return nth(element, 0) if element.type == "literal_element" else element
