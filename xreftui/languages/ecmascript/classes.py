"""Reads the declarations of types: classes, interfaces, enums, aliases and namespaces."""

from tree_sitter import Node

from xreftui.languages.ecmascript.annotations import mapped_clause
from xreftui.languages.ecmascript.base import keywords
from xreftui.languages.ecmascript.bindings import BindingReader
from xreftui.languages.ecmascript.forms import (
    CALL_SIGNATURE,
    CONSTRUCT_SIGNATURE,
    GLOBALS,
    INDEX_SIGNATURE,
    Form,
    special,
    tag,
)
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, fields, required
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Sort, Trait, Want

_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_FIELDS = ("field_definition", "public_field_definition", "property_signature")
_SIGNATURES = {"call_signature": CALL_SIGNATURE, "construct_signature": CONSTRUCT_SIGNATURE}
_MODIFIERS = {
    "static": Trait.STATIC,
    "static get": Trait.STATIC,
    "override_modifier": Trait.OVERRIDES,
    "?": Trait.OPTIONAL,
}


class ClassReader(BindingReader):
    # Classes and interfaces

    def on_class_declaration(self, node: Node) -> Term:
        self.read_class(self._define_mergeable(required(node, "name"), node), node)
        return None

    on_abstract_class_declaration = on_class_declaration

    def on_class(self, node: Node) -> Term:
        name = field(node, "name")
        with self.block():
            at = self.define(name, Sort.TYPE, node) if name else self.anonymous(node, Sort.TYPE)
            self.read_class(at, node)
        return terms.Defined(at)

    def on_interface_declaration(self, node: Node) -> Term:
        name, scope = required(node, "name"), self.scopes[self.scope]
        if scope.stars:  # in `declare module "./pool"`, it adds to that module's type
            at = self.define(name, Sort.EXTENSION, node)
            self.definitions[at].receiver = self.member(scope.stars[0], name, Want.TYPE)
        else:
            at = self._define_mergeable(name, node, Trait.INTERFACE)
        with self.inside(at):
            self.read_type_parameters(node)
            self.derive(at, map(self.read_type, children(child_of_type(node, "extends_type_clause"))))
        self.read_members(at, field(node, "body"))
        return None

    def _define_mergeable(self, name: Node, whole: Node, traits: int = 0) -> int:
        """An interface is one with the classes and interfaces of its name in its scope."""
        earlier = self.bound(self.text(name))
        if self.is_typed and earlier is not None and self.definitions[earlier].sort is Sort.TYPE:
            traits |= Trait.PARTIAL
            self.definitions[earlier].traits |= Trait.PARTIAL
        return self.define(name, Sort.TYPE, whole, traits=traits)

    def read_class(self, at: int, node: Node) -> None:
        with self.holding(at):
            self.definitions[at].annotations = self.read_decorators(node.children)
        with self.block():
            self.bind_inner_name(at, node)
            with self.inside(at):
                self.read_type_parameters(node)
                for clause in children(child_of_type(node, "class_heritage")):
                    if clause.type == "implements_clause":
                        self.derive(at, map(self.read_type, children(clause)))
                    else:
                        self.derive(at, [self._superclass(clause)])
            self.read_members(at, field(node, "body"))

    def _superclass(self, clause: Node) -> Term:
        base = self.read(field(clause, "value") if clause.type == "extends_clause" else clause)
        arguments = self.read_type_arguments(clause)
        if not isinstance(base, int) or self.uses[base].arguments is not None:
            return special(Form.INSTANCE, base)
        return terms.Applied(base, arguments) if arguments else base

    # Members

    def read_members(self, owner: int, body: Node | None) -> None:
        with self.inside(owner):
            decorators: list[Node] = []
            for node in children(body):
                if node.type == "decorator":
                    decorators.append(node)
                    continue
                at = self._read_member(node)
                if at is not None and (written := [*decorators, *fields(node, "decorator")]):
                    with self.holding(at):
                        self.definitions[at].annotations = self.read_decorators(written)
                decorators = []

    def _read_member(self, node: Node) -> int | None:
        name, words, scope = field(node, "name") or field(node, "property"), keywords(node), self.scope
        traits = sum(_MODIFIERS.get(word, 0) for word in words)
        own: Term = terms.Own(scope)
        if traits & Trait.STATIC or node.type == "class_static_block":
            own = special(Form.CLASS, own)
        if name and node.type in _METHODS:
            return self.read_method(node, scope, own, traits)
        if node.type in _SIGNATURES:
            traits = Trait.DECLARATION | Trait.UNSPELLED
            self.read_function(self.define(node, Sort.FUNCTION, traits=traits, spelling=_SIGNATURES[node.type]), node)
            return None
        with self.block():
            self.this_in[self.scope] = own
            if name and node.type in _FIELDS:
                return self._read_field(node, self.name_of_key(name), scope, traits | self._virtuality(node, name))
            if node.type == "index_signature":
                self.note_no_symbol(name)
                self.read_type(field(node, "index_type") or child_of_type(node, "mapped_type_clause"))
                type_, traits = self.declared_type(field(node, "type")), traits | Trait.OPTIONAL | Trait.UNSPELLED
                self.define(node, Sort.FIELD, traits=traits, type=type_, scope=scope, spelling=INDEX_SIGNATURE)
            else:
                self.read(node)
        return None

    def _read_field(self, node: Node, name: Node, scope: int, traits: int) -> int:
        value = field(node, "value")
        if value:
            self.give_this(value, self.this_in[self.scope])
        at = self.define_by_value(name, value, node, scope, traits) if value else None
        if at is None:
            self.read_data(at := self.define(name, Sort.FIELD, node, traits=traits, scope=scope), node)
        return at

    def read_method(self, node: Node, scope: int, this: Term, traits: int = 0) -> int:
        name, words = self.name_of_key(required(node, "name")), keywords(node)
        owner = self.scopes[scope].owner
        is_constructor = self.text(name) == "constructor" and isinstance(this, terms.Own)
        traits |= Trait.CONSTRUCTOR if is_constructor else self._virtuality(node, name)
        traits |= Trait.PROPERTY if words & {"get", "set", "static get"} else 0
        traits |= 0 if node.type == "method_definition" else Trait.DECLARATION
        at = self.define(name, Sort.FUNCTION, node, traits=traits, scope=scope)
        self.give_this(node, this)
        self.read_function(at, node)
        if not self.definitions[owner].name and not traits & (Trait.DECLARATION | Trait.PROPERTY):
            self.expect(terms.Defined(at), self.expected_member(owner, name))
        return at

    def _virtuality(self, member: Node, name: Node) -> int:
        modifier = child_of_type(member, "accessibility_modifier")
        is_private = name.type == "private_property_identifier" or (modifier and self.text(modifier) == "private")
        return Trait.PRIVATE if is_private else Trait.VIRTUAL

    # Other types

    def on_type_alias_declaration(self, node: Node) -> Term:
        """One that names an object type is read as an interface."""
        name, written = required(node, "name"), required(node, "value")
        is_interface = written.type == "object_type" and children(written) and not mapped_clause(written)
        at = self.define(
            name, Sort.TYPE if is_interface else Sort.ALIAS, node, traits=Trait.INTERFACE if is_interface else 0
        )
        with self.inside(at) as alias:
            self.read_type_parameters(node)
            if is_interface:
                self.read_members(at, written)
            else:
                alias.type = self.read_type(written)
        return None

    def on_enum_declaration(self, node: Node) -> Term:
        at = self._define_mergeable(required(node, "name"), node, Trait.FINAL)
        with self.inside(at) as enum, self.block() as initialisers:
            initialisers.stars = (terms.Defined(at),)
            for member in children(field(node, "body")):
                name = self.name_of_key(field(member, "name") or member)
                type_ = terms.Applied(terms.Defined(at), (tag(self.text(name)),))
                self.define(name, Sort.ENUMERATOR, member, type=type_, scope=enum.body)
                self.read(field(member, "value"))
        return None

    # Namespaces

    def on_internal_module(self, node: Node) -> Term:
        name = required(node, "name")
        if name.type == "string":
            return self._ambient_module(node, name)
        parts = [name]
        while (outer := field(parts[0], "object")) and (last := field(parts[0], "property")):
            parts[:1] = [outer, last]
        with self.in_scope(self.scope):
            for part in parts:
                self.scope = self._open_namespace(part, node)
            self.read_statements(field(node, "body"))
        return None

    on_module = on_internal_module

    def _open_namespace(self, name: Node, whole: Node) -> int:
        """All the blocks of one namespace have one scope."""
        at = self.define(name, Sort.NAMESPACE, whole)
        first = self.namespaces.setdefault((self.scope, self.text(name)), at)
        self.definitions[at].body = self.definitions[first].body
        with self.inside(at) as namespace:
            return namespace.body

    def _ambient_module(self, node: Node, name: Node) -> Term:
        """In a module, `declare module "name"` adds to another module. In a script, it describes one."""
        module = self.read_specifier(name)
        at = self.define(name, Sort.NAMESPACE, node, traits=Trait.UNBOUND, spelling=self.unquoted(name), skip=1)
        with self.inside(at):
            if self.is_module:
                self.star(module)
            self.read_statements(field(node, "body"))
        return None

    def on_ambient_declaration(self, node: Node) -> Term:
        if not child_of_type(node, "global"):
            return self.read_children(node)
        with self.block() as scope:
            scope.package = GLOBALS
            self.read_statements(child_of_type(node, "statement_block"))
        return None

    def read_statements(self, body: Node | None) -> None:
        """With no scope of their own."""
        for statement in children(body):
            self.read(statement)
