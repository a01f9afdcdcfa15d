"""Reads TypeScript's types."""

from tree_sitter import Node

from xreftui.languages.ecmascript.base import BaseReader
from xreftui.languages.ecmascript.forms import Form, literal, special
from xreftui.model.reference import Kind
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, nth, required
from xreftui.syntax.terms import Builtin, Either, Term
from xreftui.syntax.tree import Sort, Trait, Want

PRIMITIVES: dict[str, Term] = {
    "string": Builtin("String"),
    "number": Builtin("Number"),
    "bigint": Builtin("Number"),
    "boolean": Builtin("Boolean"),
    "symbol": Builtin("Symbol"),
    "unique symbol": Builtin("Symbol"),
    "object": Builtin("Object"),
    "unknown": Builtin("Object"),
    "void": terms.Null(),
    "never": terms.Null(),
    "null": terms.Null(),
    "undefined": terms.Null(),
    "any": None,
}
_MOST_LITERALS = 12  # in a union; more are taken as any value of their class


class AnnotationReader(BaseReader):
    def read_type_parameters(self, node: Node) -> None:
        """Those of the definition whose body the reader is in."""
        for parameter in children(field(node, "type_parameters")):
            if name := field(parameter, "name"):
                definition = self.definitions[self.type_parameter(name)]
                if bound := field(parameter, "constraint"):
                    definition.bases = (self.read_type(bound),)
                definition.type = self.read_type(field(parameter, "value"))

    def read_type_arguments(self, node: Node) -> tuple[Term, ...]:
        return tuple(self.read_type(argument) for argument in children(field(node, "type_arguments")))

    def _inner_type(self, node: Node) -> Term:
        return self.read_type(nth(node, 0))

    type_type_annotation = type_opting_type_annotation = type_omitting_type_annotation = _inner_type
    type_adding_type_annotation = type_type_predicate_annotation = type_asserts_annotation = _inner_type
    type_parenthesized_type = type_readonly_type = type_optional_type = _inner_type
    type_constraint = type_default_type = _inner_type

    # Named types

    def type_predefined_type(self, node: Node) -> Term:
        return PRIMITIVES.get(self.text(node))

    def type_type_identifier(self, node: Node) -> Term:
        """The grammar takes a few keywords for names."""
        return PRIMITIVES.get(self.text(node)) or self.name_of_type(node)

    def type_nested_type_identifier(self, node: Node) -> Term:
        name = required(node, "name")
        return self.member(self.read_type(field(node, "module")), name, Want.TYPE)

    def type_member_expression(self, node: Node) -> Term:
        name = required(node, "property")
        return self.member(self.read_type(field(node, "object")), name, Want.TYPE)

    type_nested_identifier = type_member_expression

    def type_call_expression(self, node: Node) -> Term:
        """`import("./pool")`."""
        sources = children(field(node, "arguments"))
        return self.read_specifier(sources[0]) if sources and child_of_type(node, "import") else self.read(node)

    def type_this_type(self, node: Node) -> Term:
        return terms.Own(self.scope)

    def type_generic_type(self, node: Node) -> Term:
        name, listed = required(node, "name"), children(field(node, "type_arguments"))
        generic = self.read_type(name)
        if self.text(name) in ("Pick", "Omit") and len(listed) == 2:
            whole = self.read_type(listed[0])
            return terms.Applied(generic, (whole, self._keys_of(whole, listed[1])))
        return terms.Applied(generic, self.read_type_arguments(node))

    def _keys_of(self, whole: Term, node: Node) -> Term:
        """Strings that name members of a type."""
        keys: list[Term] = []
        for key in _operands(node, "union_type"):
            string = child_of_type(key, "string") if key.type == "literal_type" else None
            is_name = string and self.member_by_string(terms.New(whole), string) is not None
            keys.append(literal("String", self.unquoted(string)) if string and is_name else self.read_type(key))
        return Either(tuple(keys))

    # Types that are made of others

    def type_literal_type(self, node: Node) -> Term:
        return self.read_exactly(nth(node, 0))

    def type_template_literal_type(self, node: Node) -> Term:
        for part in children(node):
            if part.type == "template_type":
                self.read_type(part)
            else:
                self.literals.append((part.start_byte, part.end_byte, Kind.STRING))
        return Builtin("String")

    def type_union_type(self, node: Node) -> Term:
        options = [self.read_type(option) for option in _operands(node, "union_type")]
        if len(options) > _MOST_LITERALS:
            options = [_widened(option) for option in options]
        return Either(tuple(dict.fromkeys(options)))

    def type_intersection_type(self, node: Node) -> Term:
        return terms.Both(tuple(self.read_type(part) for part in _operands(node, "intersection_type")))

    def type_array_type(self, node: Node) -> Term:
        return Builtin("Array", (self._inner_type(node),))

    def type_tuple_type(self, node: Node) -> Term:
        """One of no fixed length is taken as an array."""
        items, is_open = [], False
        for item in children(node):
            is_labelled = item.type.endswith("_parameter")
            written = self.read_type(field(item, "type") if is_labelled else item)
            if is_labelled and (label := field(item, "name")):
                self.note_no_symbol(child_of_type(label, "identifier") or label)
            is_rest = item.type == "rest_type" or (is_labelled and self.text(item).startswith("..."))
            items.append(special(Form.INDEXED, written, Builtin("Number")) if is_rest else written)
            is_open = is_open or is_rest
        return Builtin("Array", (Either(tuple(items)),)) if is_open else terms.Items(tuple(items))

    type_rest_type = _inner_type

    def type_object_type(self, node: Node) -> Term:
        if clause := mapped_clause(node):
            return self._mapped_type(nth(node, 0), clause)
        if not children(node):
            return Builtin("Object")
        at = self.anonymous(node, Sort.TYPE, traits=Trait.INTERFACE)
        self.read_members(at, node)
        return terms.Defined(at)

    def _mapped_type(self, signature: Node, clause: Node) -> Term:
        """`{ [K in keyof T]: T[K] }` has the members of `T`. With other values, those have types that are not known."""
        name, keys, values = required(clause, "name"), required(clause, "type"), field(signature, "type")
        is_over_members = keys.type == "index_type_query"
        source = self._inner_type(keys) if is_over_members else self.read_type(keys)
        with self.block():
            self.define(name, Sort.ALIAS, type=None if is_over_members else source)
            self.read_type(field(clause, "alias"))
            value = self.read_type(values)
        if field(clause, "alias") or not values:
            return None
        if not is_over_members:
            return Builtin("Record", (source, value))
        is_same = self.text(values).endswith(f": {self.text(nth(keys, 0))}[{self.text(name)}]")
        return source if is_same else Builtin("Mapped", (source,))

    def type_function_type(self, node: Node) -> Term:
        at = self.anonymous(node, Sort.FUNCTION, traits=Trait.DECLARATION)
        self.read_function(at, node)
        return terms.Defined(at)

    type_constructor_type = type_function_type

    # Operators

    def type_type_query(self, node: Node) -> Term:
        operand = nth(node, 0)
        if self.text(operand).startswith("this.") and self.text(operand).count(".") == 1:
            return terms.TypeOf(self.member(terms.Own(self.scope), required(operand, "property")))
        return terms.TypeOf(self._queried(operand))

    def _queried(self, operand: Node) -> Term:
        """After `typeof`, `import("./pool")` is the module itself, and no promise of it."""
        if operand.type == "member_expression" and self.text(operand).startswith("import("):
            return self.member(self._queried(required(operand, "object")), required(operand, "property"))
        return self.read_type(operand) if operand.type == "call_expression" else self.read(operand)

    def type_index_type_query(self, node: Node) -> Term:
        """`keyof T` is a string that remembers whose members it names."""
        return Builtin("String", (Builtin("Mapped", (self._inner_type(node),)),))

    def type_lookup_type(self, node: Node) -> Term:
        key, whole = nth(node, 1), self._inner_type(node)
        return special(Form.INDEXED, whole, self._keys_of(whole, key))

    def type_conditional_type(self, node: Node) -> Term:
        """Which way it goes is not worked out."""
        with self.block():
            for part in ("left", "right"):
                self.read_type(field(node, part))
            consequence = self.read_type(field(node, "consequence"))
        return Either((consequence, self.read_type(field(node, "alternative"))))

    def type_infer_type(self, node: Node) -> Term:
        name, scope = nth(node, 0), self.scope
        while scope and self.scopes[scope].owner >= 0:  # it is bound in the block of the conditional type
            scope = self.scopes[scope].parent
        self.define(name, Sort.ALIAS, scope=scope)
        for bound in children(node)[1:]:
            self.read_type(bound)
        return None

    def type_asserts(self, node: Node) -> Term:
        asserted = nth(node, 0)
        if asserted.type == "type_predicate":
            return self.read_type(asserted)
        return special(Form.PREDICATE, None, self.read(asserted))

    def type_type_predicate(self, node: Node) -> Term:
        name = required(node, "name")
        parameter = self.read(name) if name.type == "identifier" else None
        return special(Form.PREDICATE, self.read_type(field(node, "type")), parameter)


def mapped_clause(object_type: Node) -> Node | None:
    members = children(object_type)
    return child_of_type(members[0], "mapped_type_clause") if len(members) == 1 else None


def _widened(term: Term) -> Term:
    return Builtin(term.name) if isinstance(term, Builtin) and term.name in ("String", "Number") else term


def _operands(node: Node, kind: str) -> list[Node]:
    """Those of a chain of one operator, from left to right."""
    operands, pending = [], [node]
    while pending:
        if (part := pending.pop()).type == kind:
            pending += reversed(children(part))
        else:
            operands.append(part)
    return operands
