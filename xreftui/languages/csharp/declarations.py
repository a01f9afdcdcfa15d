"""Reads the members of C#'s types, and the type parameters that both may have."""

import re
from collections.abc import Mapping
from functools import cached_property, reduce
from operator import or_

from tree_sitter import Node

from xreftui.languages.csharp.facts import (
    ALLOWS_SPANS,
    CONTRAVARIANT,
    COVARIANT,
    DELEGATE,
    FIRST_HEAD,
    FOR_TYPE,
    HIDDEN,
    IMPLICIT,
    INDEXER,
    PROTECTED,
    PUBLIC,
    REFERENCE_TYPE,
    REPEATABLE,
    VALUE_TYPE,
)
from xreftui.languages.csharp.statements import StatementReader
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, required
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Link, Sort, Trait, Want

_MODIFIERS = {
    "public": PUBLIC,
    "static": Trait.STATIC,
    "const": Trait.STATIC,
    "async": Trait.ASYNC,
    "partial": REPEATABLE,
    "virtual": Trait.VIRTUAL,
    "abstract": Trait.VIRTUAL,
    "override": Trait.VIRTUAL | Trait.OVERRIDES,
}
_VARIANCES = {"out": COVARIANT, "in": CONTRAVARIANT}
_CONSTRAINTS = {
    "class": REFERENCE_TYPE,
    "class?": REFERENCE_TYPE,
    "struct": VALUE_TYPE,
    "unmanaged": VALUE_TYPE,
    "allows ref struct": ALLOWS_SPANS,
}
_CONDITION = re.compile(rb"^[ \t]*#[ \t]*if\b", re.MULTILINE)


class MemberReader(StatementReader):
    def _read_type_parameters(self, node: Node) -> None:
        for parameter in children(child_of_type(node, "type_parameter_list")):
            if name := field(parameter, "name"):
                self.read_attributes(parameter)
                variance = sum_of(_VARIANCES, {child.type for child in parameter.children})
                self.definitions[self.type_parameter(name)].traits |= variance
        for clause in (child for child in node.children if child.type == "type_parameter_constraints_clause"):
            name, *constraints = children(clause) or [clause]
            self.use(name, Want.TYPE)
            bounds = [self.read_type(written) for part in constraints if (written := field(part, "type"))]
            if (at := self.bound(self.text(name))) is not None:
                self.definitions[at].traits |= sum_of(_CONSTRAINTS, set(map(self.text, constraints)))
                self.definitions[at].bases += tuple(bound for bound in bounds if not self._is_keyword(bound))

    def _is_keyword(self, bound: Term) -> bool:
        return isinstance(bound, int) and self.uses[bound].name in ("notnull", "unmanaged", "default")

    def _member_traits(self, node: Node) -> int:
        words, owner = self.modifiers(node), self.definitions[max(self.scopes[self.scope].owner, 0)]
        traits = sum_of(_MODIFIERS, words)
        if child_of_type(node, "explicit_interface_specifier"):
            return traits | Trait.OVERRIDES
        if owner.traits & Trait.INTERFACE:
            return traits if words & {"static", "private", "sealed"} else traits | Trait.VIRTUAL
        if owner.sort is not Sort.TYPE or words & {"public", "internal"}:
            return traits
        return traits | (PROTECTED if "protected" in words else HIDDEN)

    @cached_property
    def _has_conditions(self) -> bool:
        return bool(_CONDITION.search(self.data))

    def on_field_declaration(self, node: Node) -> Term:
        self.read_doc_comments()
        self.read_attributes(node)
        if declaration := child_of_type(node, "variable_declaration"):
            self.declare(declaration, node, Sort.FIELD, self._member_traits(node))
        return None

    on_event_field_declaration = on_field_declaration

    def on_method_declaration(self, node: Node) -> Term:
        name, first = required(node, "name"), next(iter(children(field(node, "parameters"))), None)
        at = self.define(name, Sort.FUNCTION, node, skip=self.escape(name))
        if first is None or "this" not in self.modifiers(first):
            return self._function(node, at)
        self.anonymous(node, Sort.FUNCTION)
        self._function(node, at)
        if parameters := self.definitions[at].parameters:
            self._extend(at, parameters[0], parameters[1:])
        return None

    def _extend(self, at: int, receiver: int, parameters: tuple[int, ...]) -> None:
        """An extension member lacks its receiver among its parameters. The nameless function after it has them all."""
        method, unreduced = self.definitions[at], self.definitions[at + 1]
        method.receiver, method.parameters = self.definitions[receiver].type, parameters
        unreduced.type, unreduced.type_parameters = method.type, method.type_parameters
        unreduced.parameters = (receiver, *parameters)

    def on_extension_declaration(self, node: Node) -> Term:
        """Its members belong to the class around it, and see its receiver and its type parameters."""
        written, cls = child_of_type(node, "receiver_parameter") or node, self.scope
        with self.inside(self.anonymous(node, Sort.OTHER)) as block:
            self.read_doc_comments()
            self._read_type_parameters(node)
            name, type_ = field(written, "name"), self.read_type(field(written, "type"))
            receiver = self.define(name, Sort.PARAMETER) if name else self.anonymous(written, Sort.PARAMETER)
            self.definitions[receiver].type = type_
            for member in (child_of_type(node, "extension_body") or node).named_children:
                if not (name := field(member, "name")):
                    self.read(member)
                    continue
                traits = Trait.PROPERTY if member.type == "property_declaration" else 0
                traits |= FOR_TYPE if "static" in self.modifiers(member) else 0
                at = self.define(name, Sort.FUNCTION, member, traits=traits, scope=cls)
                self.definitions[self.anonymous(member, Sort.FUNCTION)].scope = cls
                self._function(member, at)
                self.definitions[at].type_parameters = block.type_parameters + self.definitions[at].type_parameters
                self._extend(at, receiver, self.definitions[at].parameters)
        return None

    on_local_function_statement = on_method_declaration

    def on_constructor_declaration(self, node: Node) -> Term:
        name = required(node, "name")
        traits = 0 if "static" in self.modifiers(node) else Trait.CONSTRUCTOR
        self._function(node, at := self.define(name, Sort.FUNCTION, node, traits=traits, skip=self.escape(name)))
        self.definitions[at].traits |= Trait.UNBOUND  # its name means its class
        return None

    def on_destructor_declaration(self, node: Node) -> Term:
        tilde, name = child_of_type(node, "~") or node, self.text(required(node, "name"))
        return self._function(node, self.define(tilde, Sort.FUNCTION, node, spelling=f"~{name}"))

    def on_operator_declaration(self, node: Node) -> Term:
        sign = required(node, "operator")
        return self._function(node, self.define(sign, Sort.FUNCTION, node, spelling=f"operator{self.text(sign)}"))

    def on_conversion_operator_declaration(self, node: Node) -> Term:
        written, traits = required(node, "type"), IMPLICIT if child_of_type(node, "implicit") else 0
        spelling = f"operator {self.text(written)}"
        return self._function(node, self.define(written, Sort.FUNCTION, node, traits=traits, spelling=spelling))

    def on_indexer_declaration(self, node: Node) -> Term:
        keyword = child_of_type(node, "this") or node
        return self._function(node, self.define(keyword, Sort.FUNCTION, node, spelling=INDEXER))

    def on_property_declaration(self, node: Node) -> Term:
        """One with code is a function, and one without is a field."""
        name, value = required(node, "name"), field(node, "value")
        if _has_code(node):
            at = self.define(name, Sort.FUNCTION, node, traits=Trait.PROPERTY, skip=self.escape(name))
            return self._function(node, at)
        at = self.define(name, Sort.FIELD, node, traits=self._member_traits(node), skip=self.escape(name))
        with self.holding(at):
            self.read_doc_comments()
            for part in (node, *children(field(node, "accessors"))):
                self.read_attributes(part)
            self.definitions[at].type = self.read_type(field(node, "type"))
            self.initialise(at, self.read_initialiser(value))
            self._read_interface_specifier(at, node)
        return None

    on_event_declaration = on_property_declaration

    def _function(self, node: Node, at: int) -> Term:
        is_member = node.type != "local_function_statement"
        self.definitions[at].traits |= (
            self._member_traits(node) if is_member else sum_of(_MODIFIERS, self.modifiers(node))
        )
        self.definitions[at].traits |= REPEATABLE if self._has_conditions else 0
        self.definitions[at].traits |= FIRST_HEAD if self.data.startswith(b"#", node.end_byte - 1) else 0
        self.definitions[at].traits |= 0 if _has_code(node) else Trait.DECLARATION
        self._read_signature(at, node)
        with self.inside(at) as function:
            function.annotations = self.read_attributes(node)
            initializer = child_of_type(node, "constructor_initializer")
            self._read_constructor_initializer(initializer)
            if function.traits & Trait.CONSTRUCTOR and not initializer:
                self.construct_base(required(node, "name"))
            for accessor in children(field(node, "accessors")):
                self._read_accessor(accessor, function.type)
            self._read_code(field(node, "body") or field(node, "value"))
            self._read_interface_specifier(at, node)
        return None

    def _read_signature(self, at: int, node: Node) -> None:
        with self.inside(at) as function:
            self.read_doc_comments()
            if function.name:
                self._read_type_parameters(node)
            function.type = self.read_type(field(node, "returns") or field(node, "type"))
            self.read_parameters(field(node, "parameters"))

    def _read_interface_specifier(self, at: int, node: Node) -> None:
        """`void IPool.Grow()` is reached only through that interface, which is kept among its `bases`."""
        if specifier := child_of_type(node, "explicit_interface_specifier"):
            self.definitions[at].bases = tuple(map(self.read_type, children(specifier)))
            self.definitions[at].traits |= Trait.UNBOUND

    def _read_constructor_initializer(self, node: Node | None) -> None:
        if keyword := child_of_type(node, "base", "this"):
            self.construct(keyword, self.read(keyword), child_of_type(node, "argument_list"))

    def construct_base(self, place: Node) -> None:
        """A constructor that calls no other begins with `base()`."""
        cls = self.definitions[self.enclosing(Sort.TYPE) or 0]
        if cls.bases and not cls.traits & (VALUE_TYPE | DELEGATE | Trait.INTERFACE):
            self.call(self.member(terms.Parent(self.scope), place, link=Link.CONSTRUCTOR, spelling="base"))

    def _read_accessor(self, node: Node, type_: Term) -> None:
        self.read_attributes(node)
        keyword, body = field(node, "name"), field(node, "body")
        with self.block():
            if keyword is not None and body is not None and keyword.type != "get":
                self.define(keyword, Sort.VARIABLE, traits=Trait.UNSPELLED, type=type_, spelling="value")
            self._read_code(body)

    def _read_code(self, body: Node | None) -> None:
        value = self.read_body(body)
        if body is not None and body.type != "block":
            self.returns(value)


def sum_of(traits: Mapping[str, int], words: set[str]) -> int:
    return reduce(or_, (traits[word] for word in words & traits.keys()), 0)


def _has_code(node: Node) -> bool:
    value, accessors = field(node, "value"), children(field(node, "accessors"))
    is_arrow = value is not None and value.type == "arrow_expression_clause"
    return is_arrow or any(field(part, "body") for part in (node, *accessors))
