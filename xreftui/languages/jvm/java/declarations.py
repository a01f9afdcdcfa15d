"""Reads Java's declarations: packages, imports, types and their members."""

from functools import cached_property
from typing import ClassVar

from tree_sitter import Node

from xreftui.languages.jvm.common import COMPONENT, PACKAGE_PRIVATE, PROTECTED, array_of
from xreftui.languages.jvm.java.javadoc import read_javadoc
from xreftui.languages.jvm.java.statements import StatementReader
from xreftui.model.reference import Kind
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, fields, nth, required
from xreftui.syntax.terms import Builtin, Term
from xreftui.syntax.tree import NOWHERE, Sort, Trait, Want

_MODIFIERS = {"static": Trait.STATIC, "final": Trait.FINAL, "abstract": Trait.DECLARATION}
_VISIBILITIES = {"public": 0, "protected": PROTECTED, "private": Trait.PRIVATE}
_KINDS_OF_TYPE = {
    "interface_declaration": Trait.INTERFACE,
    "annotation_type_declaration": Trait.INTERFACE,
    "record_declaration": Trait.FINAL,
}
_IMPLICIT_BASES = {
    "enum_declaration": "Enum",
    "record_declaration": "Record",
    "annotation_type_declaration": "Annotation",
}


class JavaReader(StatementReader):
    disguises: ClassVar = {
        rb"[\w>\]] +(@[\w.]+) *(?=\.\.\.)": b" "
    }  # an annotation on the dots of a variadic parameter

    @cached_property
    def _superclasses(self) -> dict[int, Term]:
        """By the scope of each class that extends one."""
        return {}

    @cached_property
    def _components(self) -> dict[int, list[int]]:
        """The fields of each record, by its scope."""
        return {}

    def read_file(self, root: Node) -> None:
        self.scopes[0].package = ""
        super().read_file(root)

    # Packages and imports

    def on_package_declaration(self, node: Node) -> Term:
        path = _path(nth(node, -1))
        self.scopes[0].package = ".".join(map(self.text, path))
        read_javadoc(self, node)
        self.mark_import(self.qualified(path, Want.TYPE))
        for annotation in children(node)[:-1]:
            self.read(annotation)
        return None

    def on_import_declaration(self, node: Node) -> Term:
        path = _path(nth(node, 0))
        if child_of_type(node, "asterisk"):
            self.star(self.qualified(path, Want.TYPE))
        else:
            self.imports(path[-1], self.qualified(path, Want.ANY if child_of_type(node, "static") else Want.TYPE))
        return None

    # Types

    def _traits(self, node: Node) -> int:
        """What a declaration's modifiers say. A member of an interface is public unless they say otherwise."""
        traits, visibility = 0, 0 if self._is_in_interface() else PACKAGE_PRIVATE
        modifiers = node.child(0)
        for modifier in modifiers.children if modifiers and modifiers.type == "modifiers" else ():
            traits |= _MODIFIERS.get(modifier.type, 0)
            visibility = _VISIBILITIES.get(modifier.type, visibility)
        return traits | visibility

    def _is_in_interface(self) -> bool:
        owner = self.scopes[self.scope].owner
        return owner != NOWHERE and bool(self.definitions[owner].traits & Trait.INTERFACE)

    def _annotate(self, at: int, node: Node) -> None:
        definition = self.definitions[at]
        definition.annotations = tuple(self.read(part) for part in children(child_of_type(node, "modifiers")))
        if any(isinstance(term, int) and self.uses[term].name == "Override" for term in definition.annotations):
            definition.traits |= Trait.OVERRIDES

    def on_class_declaration(self, node: Node) -> Term:
        name, traits = required(node, "name"), self._traits(node) & ~Trait.DECLARATION
        at = self.define(name, Sort.TYPE, node, traits=traits | _KINDS_OF_TYPE.get(node.type, 0))
        with self.inside(at) as cls:
            read_javadoc(self, node)
            with self.header():
                self._annotate(at, node)
                self._read_type_parameters(node)
                self._read_bases(at, node)
            if node.type == "record_declaration":
                self._read_record(node, name)
            else:
                self.read(field(node, "body"))
            if self.scope in self._superclasses and self.bound(cls.name) is None:  # its default constructor
                self.constructs(name, "super", self._superclasses[self.scope], ())
        return None

    on_interface_declaration = on_enum_declaration = on_class_declaration
    on_record_declaration = on_annotation_type_declaration = on_class_declaration

    def _read_type_parameters(self, node: Node) -> None:
        for parameter in children(field(node, "type_parameters")):
            at = None
            for part in children(parameter):
                if part.type == "type_identifier":
                    at = self.type_parameter(part)
                elif part.type == "type_bound" and at is not None:
                    self.definitions[at].bases = tuple(self.read_type(bound) for bound in children(part))
                else:
                    self.read(part)

    def _read_bases(self, at: int, node: Node) -> None:
        if implicit := _IMPLICIT_BASES.get(node.type):
            self.derive(at, [Builtin(implicit, (terms.Defined(at),) if implicit == "Enum" else ())])
        for superclass in children(field(node, "superclass")):
            self._superclasses[self.scope] = self.read_type(superclass)
            self.derive(at, [self._superclasses[self.scope]])
        for listed in children(child_of_type(node, "super_interfaces", "extends_interfaces")):
            self.derive(at, [self.read_type(interface) for interface in children(listed)])
        self.read(field(node, "permits"))

    def read_anonymous_class(self, body: Node, base: Term) -> Term:
        at = self.anonymous(body, Sort.TYPE, traits=Trait.FINAL)
        with self.inside(at) as cls:
            cls.bases = (base,)
            if isinstance(base, int):
                self.uses[base].kind, self.uses[base].scope = Kind.DERIVED, self.scope
            self.read(body)
        return terms.New(terms.Defined(at))

    def on_enum_constant(self, node: Node) -> Term:
        name, enum = required(node, "name"), terms.Defined(max(self.scopes[self.scope].owner, 0))
        at = self.define(name, Sort.ENUMERATOR, node, traits=Trait.STATIC)
        with self.holding(at):
            read_javadoc(self, node)
            self._annotate(at, node)
            self.constructs(field(node, "arguments") or name, "new", enum, self.arguments_of(node))
            if body := field(node, "body"):
                self.read_anonymous_class(body, enum)
        return None

    # Records

    def _read_record(self, node: Node, name: Node) -> None:
        """A component declares a field, and unless the body has them, an accessor and a constructor's parameter."""
        components = [part for part in children(field(node, "parameters")) if _parameter_name(part)]
        declared = self._components[self.scope] = [self._define_component(part) for part in components]
        body, first = field(node, "body"), len(self.definitions)
        self.read(body)
        members = children(body)
        methods = (member for member in members if member.type == "method_declaration")
        accessors = {required(m, "name").start_byte for m in methods if not children(field(m, "parameters"))}
        written = {method.name: method for method in self.definitions[first:] if method.offset in accessors}
        for part, at in zip(components, declared, strict=True):
            if accessor := written.get((component := self.definitions[at]).name):
                accessor.traits = accessor.traits & ~Trait.OVERRIDES | COMPONENT  # `@Override` may say just this
            else:
                traits = COMPONENT | Trait.VIRTUAL | Trait.DEFAULTED
                self.define(_parameter_name(part) or part, Sort.FUNCTION, traits=traits, type=component.type)
        canonical = {required(m, "name").start_byte for m in members if self._is_canonical(m, components)}
        for constructor in (definition for definition in self.definitions[first:] if definition.offset in canonical):
            for parameter in constructor.parameters:
                self.definitions[parameter].traits |= COMPONENT
        if not canonical:
            traits = Trait.CONSTRUCTOR | Trait.DEFAULTED | Trait.UNSPELLED
            with self.inside(self.define(name, Sort.FUNCTION, traits=traits)):
                self._take_components(node)

    def _define_component(self, node: Node) -> int:
        type_ = array_of(self._parameter_type(node), node.type == "spread_parameter")
        return self.define(
            _parameter_name(node) or node, Sort.FIELD, node, traits=COMPONENT | Trait.PRIVATE, type=type_
        )

    def _is_canonical(self, member: Node, components: list[Node]) -> bool:
        """That constructor repeats the components, with their names."""
        if member.type != "constructor_declaration":
            return member.type == "compact_constructor_declaration"
        own, theirs = children(field(member, "parameters")), components
        return [self._signature_text(part) for part in own] == [self._signature_text(part) for part in theirs]

    def _signature_text(self, parameter: Node) -> str:
        return "".join(self.text(part) for part in children(parameter) if part.type != "modifiers").replace(" ", "")

    def _take_components(self, record: Node) -> None:
        """As the parameters of the constructor that the reader is in."""
        components = [part for part in children(field(record, "parameters")) if _parameter_name(part)]
        declared = self._components.get(self.scopes[self.scope].parent, [])
        for part, at in zip(components, declared, strict=False):
            type_, traits = self.definitions[at].type, COMPONENT
            if part.type == "spread_parameter" and isinstance(type_, Builtin):
                type_, traits = type_.arguments[0], traits | Trait.VARIADIC
            self.parameter(_parameter_name(part) or part, type=type_, traits=traits)

    # Members

    def on_field_declaration(self, node: Node) -> Term:
        traits = self._traits(node) & ~Trait.FINAL | (Trait.STATIC if self._is_in_interface() else 0)
        declarators = [part for part in fields(node, "declarator") if field(part, "name")]
        declared = [self.define(required(part, "name"), Sort.FIELD, node, traits=traits) for part in declarators]
        if not declared:
            return self.read_children(node)
        with self.holding(declared[0]):
            read_javadoc(self, node)
            self._annotate(declared[0], node)
            shared = self.read_type(field(node, "type"))
        for at, declarator in zip(declared, declarators, strict=True):
            with self.holding(at):
                type_ = self.definitions[at].type = array_of(shared, self.dimensions(field(declarator, "dimensions")))
                self.initialise(at, self.read_initialiser(field(declarator, "value"), type_))
        return None

    on_constant_declaration = on_field_declaration

    def on_class_body(self, node: Node) -> Term:
        """An initialiser block is a function that has no name."""
        for member in node.named_children:
            if member.type in ("block", "static_initializer"):
                with self.inside(self.anonymous(member, Sort.FUNCTION)):
                    self.read(member)
            else:
                self.read(member)
        return None

    on_enum_body_declarations = on_class_body

    def on_method_declaration(self, node: Node) -> Term:
        name, body, traits = required(node, "name"), field(node, "body"), self._traits(node) & ~Trait.FINAL
        if not traits & (Trait.STATIC | Trait.PRIVATE):
            traits |= Trait.VIRTUAL
            if not body and self._is_in_interface() and not child_of_type(node.child(0), "default"):
                traits |= Trait.DECLARATION
        at = self.define(name, Sort.FUNCTION, node, traits=traits)
        with self.inside(at) as method:
            self._read_signature(at, node)
            method.type = array_of(self.read_type(field(node, "type")), self.dimensions(field(node, "dimensions")))
            self.read_body(body or field(node, "value"))
        return None

    on_annotation_type_element_declaration = on_method_declaration

    def on_constructor_declaration(self, node: Node) -> Term:
        name, body, superclass = required(node, "name"), field(node, "body"), self._superclasses.get(self.scope)
        at = self.define(name, Sort.FUNCTION, node, traits=self._traits(node) | Trait.CONSTRUCTOR)
        with self.inside(at):
            self._read_signature(at, node)
            if node.type == "compact_constructor_declaration" and node.parent and node.parent.parent:
                self._take_components(node.parent.parent)
            if body and superclass is not None and not child_of_type(body, "explicit_constructor_invocation"):
                self.constructs(name, "super", superclass, ())
            self.read_body(body)
        return None

    on_compact_constructor_declaration = on_constructor_declaration

    def on_explicit_constructor_invocation(self, node: Node) -> Term:
        keyword, cls = required(node, "constructor"), self.enclosing(Sort.TYPE)
        self.read(field(node, "object"))
        self.read(field(node, "type_arguments"))
        superclass = self._superclasses.get(self.definitions[cls or 0].body, Builtin("Object"))
        made = terms.Own(self.scope) if keyword.type == "this" else superclass
        return self.constructs(keyword, keyword.type, made, self.arguments_of(node))

    def _read_signature(self, at: int, node: Node) -> None:
        read_javadoc(self, node)
        self._annotate(at, node)
        self._read_type_parameters(node)
        self.read_parameters(field(node, "parameters"))
        for part in node.named_children:
            if part.type in ("throws", "annotation", "marker_annotation", "ERROR"):
                self.read(part)

    def read_parameters(self, parameters: Node | None) -> None:
        for node in children(parameters):
            if name := _parameter_name(node):
                traits = Trait.VARIADIC if node.type == "spread_parameter" else 0
                self.parameter(name, type=self._parameter_type(node), traits=traits)
            else:
                self.read(node)

    def _parameter_type(self, node: Node) -> Term:
        if node.type == "formal_parameter":
            return self.declared_type(node)
        parts = [(part.type, self.read(part)) for part in children(node)[:-1]]
        return next(
            (term for kind, term in parts if kind not in ("modifiers", "annotation", "marker_annotation")), None
        )


def _parameter_name(node: Node) -> Node | None:
    return (
        field(child_of_type(node, "variable_declarator") or node, "name") if node.type.endswith("_parameter") else None
    )


def _path(node: Node) -> list[Node]:
    """The names of `a.b.c`."""
    names = []
    while node.type == "scoped_identifier":
        names.append(required(node, "name"))
        node = required(node, "scope")
    return [node, *reversed(names)]
