"""Reads paths, types, generic parameters and their bounds."""

from tree_sitter import Node

from xreftui.languages.rust.notation import CONST_PARAMETER, REFERENCE, Form, special
from xreftui.syntax import terms
from xreftui.syntax.reader import Reader, child_of_type, children, field, nth, required
from xreftui.syntax.terms import Builtin, ModuleNamed, Term
from xreftui.syntax.tree import Link, Sort, Trait, Want

NAMELESS = Trait.UNBOUND | Trait.UNSPELLED
_SCOPED = ("scoped_identifier", "scoped_type_identifier")
_GENERIC = ("generic_type", "generic_type_with_turbofish")
_NO_TYPES = ("lifetime", "use_bounds")


class TypeReader(Reader):
    grammar = "tree_sitter_rust.language"
    separator = "::"
    comments = "line_comment block_comment"

    def raw_prefix(self, name: Node) -> int:
        """The length of the `r#` in `r#type`."""
        return 2 if self.data.startswith(b"r#", name.start_byte) else 0

    def use(self, name: Node, want: Want = Want.VALUE, *, spelling: str | None = None, skip: int = 0) -> int:
        return super().use(name, want, spelling=spelling, skip=skip or self.raw_prefix(name))

    # Paths

    def path(self, node: Node | None, want: Want, start: Term = None) -> Term:
        """A path as a value. With `start`, it goes on from there, as in the braces of a `use`."""
        segments: list[Node] = []
        while node is not None and node.type in _SCOPED:
            segments.append(required(node, "name"))
            node = field(node, "path")
        if node is None:
            start = ModuleNamed("::", self.scope)
        else:
            segments.append(node)
        for position, segment in reversed(list(enumerate(segments))):
            is_first = segment is node and start is None
            wanted = Want.TYPE if position else want
            start = self.first_segment(segment, wanted) if is_first else self.next_segment(start, segment, wanted)
        return start

    def first_segment(self, node: Node, want: Want) -> Term:
        if node.type in ("identifier", "type_identifier", "primitive_type"):
            if (word := self.data[node.start_byte : node.end_byte]) == b"Self":
                return special(Form.TYPE, self.own_type())
            return self.use(node, want) if word not in (b"", b"_") else None
        if node.type in ("self", "super", "crate") or (node.type == "metavariable" and self.text(node) == "$crate"):
            return ModuleNamed(self.text(node).lstrip("$"), self.scope)
        if node.type == "bracketed_type" and (inner := nth(node, 0)).type == "qualified_type":
            return special(Form.QUALIFIED, self.read_type(field(inner, "type")), self.read_type(field(inner, "alias")))
        if node.type == "bracketed_type":
            return special(Form.TYPE, self.read_type(nth(node, 0)))
        return special(Form.TYPE, self.read_type(node)) if node.type in _GENERIC else self.read(node)

    def next_segment(self, start: Term, node: Node, want: Want) -> Term:
        if node.type == "self":
            return start
        if node.type == "super":
            return ModuleNamed(f"{start.spelling}::super", self.scope) if isinstance(start, ModuleNamed) else None
        return self.member(start, node, want, link=Link.SCOPE) if node.end_byte > node.start_byte else None

    def own_type(self) -> Term:
        """`Self`, which in a trait is a type parameter."""
        owner = self.enclosing(Sort.TYPE, Sort.EXTENSION)
        parameter = None if owner is None else self.bound("Self", self.definitions[owner].body)
        return terms.Own(self.scope) if parameter is None else terms.Defined(parameter)

    # Types

    def type_type_identifier(self, node: Node) -> Term:
        return self.path(node, Want.TYPE)

    type_scoped_type_identifier = type_scoped_identifier = type_identifier = type_type_identifier
    on_type_identifier = on_scoped_type_identifier = type_type_identifier

    def type_primitive_type(self, node: Node) -> Term:
        return Builtin(self.text(node))

    def type_generic_type(self, node: Node) -> Term:
        generic = self.read_type(required(node, "type"))
        arguments = self.read_type_arguments(field(node, "type_arguments"), generic)
        return terms.Applied(generic, arguments) if arguments else generic

    type_generic_type_with_turbofish = type_generic_type

    def read_type_arguments(self, node: Node | None, generic: Term = None) -> tuple[Term, ...]:
        arguments: list[Term] = []
        for argument in children(node):
            if argument.type == "type_binding":
                name = self.member(generic, required(argument, "name"), Want.TYPE, link=Link.SCOPE)
                self.read_type_arguments(field(argument, "type_arguments"))
                arguments.append(special(Form.BINDING, name, self.read_type(field(argument, "type"))))
            elif argument.type == "trait_bounds" and arguments:  # `Item: Bound`
                bounded, bounds = arguments.pop(), terms.Both(tuple(self.read_bounds(argument)))
                if isinstance(bounded, int):
                    self.uses[bounded].link, self.uses[bounded].receiver = Link.SCOPE, generic
                    arguments.append(special(Form.BINDING, bounded, bounds))
            elif argument.type != "lifetime":
                arguments.append(self.read_type(argument))
        return tuple(arguments)

    def type_reference_type(self, node: Node) -> Term:
        return Builtin(REFERENCE, (self.read_type(field(node, "type")),))

    def type_pointer_type(self, node: Node) -> Term:
        return Builtin("Pointer", (self.read_type(field(node, "type")),))

    def type_array_type(self, node: Node) -> Term:
        element, length = self.read_type(field(node, "element")), field(node, "length")
        self.read(length)
        return Builtin("Array" if length else "Slice", (element,))

    def type_tuple_type(self, node: Node) -> Term:
        items = tuple(self.read_type(child) for child in children(node))
        return items[0] if len(items) == 1 and not child_of_type(node, ",") else terms.Items(items)

    type_unit_type = type_tuple_type

    def type_never_type(self, node: Node) -> Term:
        return terms.Null()

    def type_dynamic_type(self, node: Node) -> Term:
        return self.read_type(field(node, "trait"))

    type_abstract_type = type_dynamic_type

    def type_higher_ranked_trait_bound(self, node: Node) -> Term:
        return self.read_type(field(node, "type"))

    def type_bounded_type(self, node: Node) -> Term:
        bounds = self.read_bounds(node)
        return bounds[0] if len(bounds) == 1 else terms.Both(tuple(bounds))

    def type_function_type(self, node: Node) -> Term:
        """`fn(A) -> B`, and the traits `Fn(A) -> B` and so on."""
        self.read_type(field(node, "trait"))
        at = self.anonymous(node, Sort.FUNCTION)
        with self.inside(at) as function:
            for written in children(field(node, "parameters")):
                type_ = self.read_type(field(written, "type") if written.type == "parameter" else written)
                self.parameter(written, type=type_, traits=NAMELESS, spelling="")
            function.type = self.read_result(node)
        return terms.Defined(at)

    def read_result(self, function: Node) -> Term:
        written = field(function, "return_type")
        return terms.Items(()) if written is None else self.read_type(written)

    def on_lifetime(self, node: Node) -> Term:
        return None

    on_label = on_lifetime

    # Generic parameters

    def read_bounds(self, node: Node | None) -> list[Term]:
        bounds: list[Term] = []
        for written in children(node):
            bound = None if written.type in _NO_TYPES else self.read_type(written)
            if written.type not in (*_NO_TYPES, "removed_trait_bound"):
                bounds += bound.parts if isinstance(bound, terms.Both) else [bound]
        return bounds

    def read_generics(self, item: Node) -> None:
        """Those of the item whose body the reader is in, with its `where` clause."""
        for written in children(field(item, "type_parameters")):
            if written.type in ("type_parameter", "const_parameter"):
                name = required(written, "name")
                if (at := self.bound(self.text(name))) is not None:  # the same one, under another `cfg`
                    self.use(name, Want.TYPE)
                parameter = self.definitions[self.type_parameter(name) if at is None else at]
                parameter.bases = tuple(self.read_bounds(field(written, "bounds")))
                parameter.value = self.read_type(field(written, "default_type"))
                if written.type == "const_parameter":
                    parameter.traits |= CONST_PARAMETER
                    parameter.type = self.read_type(field(written, "type"))
                    self.read(field(written, "value"))
        for predicate in children(child_of_type(item, "where_clause")):
            self._add_bounds(self.read_type(field(predicate, "left")), self.read_bounds(field(predicate, "bounds")))

    def _add_bounds(self, bounded: Term, bounds: list[Term]) -> None:
        at = self._root_parameter(bounded)
        if at is None:
            return
        parameter = self.definitions[at]
        if isinstance(bounded, int) and self.uses[bounded].link is Link.SCOPE:
            parameter.annotations += (special(Form.PREDICATE, bounded, *bounds),)
        elif parameter.scope == self.scope:
            parameter.bases += tuple(bounds)
        else:
            parameter.bases += tuple(special(Form.ASSUMED, bound) for bound in bounds)

    def _root_parameter(self, path: Term) -> int | None:
        """The `T` of `T`, of `T::Item` and of `<T as Iterator>::Item`."""
        while not isinstance(path, terms.Defined):
            if isinstance(path, terms.Special) and path.operands:
                path = path.operands[0]
            elif isinstance(path, int) and self.uses[path].link is Link.SCOPE:
                path = self.uses[path].receiver
            elif isinstance(path, int):
                name, scopes = self.uses[path].name, (self.scope, self.scopes[self.scope].parent)
                bound = (at for scope in scopes if (at := self.bound(name, scope)) is not None)
                return next((at for at in bound if self.definitions[at].sort is Sort.TYPE_PARAMETER), None)
            else:
                return None
        return path.definition
