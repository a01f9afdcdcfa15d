"""Reads Kotlin's declarations: packages, imports and classes."""

import re
from typing import ClassVar

from tree_sitter import Node

from xreftui.languages.jvm.common import (
    COMPANION,
    COMPONENT,
    MULTIPLATFORM,
    OBJECT,
)
from xreftui.languages.jvm.kotlin.expressions import PLAIN_TYPE_ARGUMENTS, after
from xreftui.languages.jvm.kotlin.members import ANNOTATION, CONSTRUCTOR, MemberReader
from xreftui.model.reference import Kind, decode
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, nth, required
from xreftui.syntax.terms import Builtin, Term
from xreftui.syntax.tree import Sort, Trait, Want

_SOFT_KEYWORDS = (
    b"abstract|actual|annotation|by|companion|const|data|delegate|dynamic|enum|expect|external|field|file|final|infix|init"
    b"|inline|inner|internal|open|operator|out|override|param|private|property|protected|public|sealed|suspend|value"
)
_FACADE = re.compile(rb'@file:\s*JvmName\("(\w+)"\)')
_BODIES = ("class_body", "enum_class_body")


class KotlinReader(MemberReader):
    disguises: ClassVar = {
        rb"(?m)^((?:%s *)+)" % ANNOTATION: b" ",  # at the top level it is taken for that of an expression
        rb"(@\w+(?:\([^()\n]*\))?)(?=\s+[gs]et\()": b" ",
        rb"\bclass \w+(?:<[^<>\n]*>)?(\s+)(?=(?:@?\w+(?:\([^()]*\))?\s+){0,5}constructor\b)": b" ",
        rb"\b(?=(?:%s)(?: = |[.?,)]))(\w)" % _SOFT_KEYWORDS: b"_",
        rb"(?m)^[ \t]+(?=[gs]et\((?![^()\n]*\)\s*[=:{]))(\w)": b"_",  # a call is taken for an accessor
        rb"[^\s{;,>]( )(?=\})": b";",  # a class's body on one line
        # `make<Pool>(a)` and `make<Pool> { }` are taken for two comparisons
        rb"(?<!class )\b(?!fun\b)[A-Za-z]\w*(%s)(?=\()" % PLAIN_TYPE_ARGUMENTS: b" ",
        rb"(?:\b[a-z]|=\s+[A-Z])\w*(%s)(?= ?\{)" % PLAIN_TYPE_ARGUMENTS: b" ",
    }

    def read_file(self, root: Node) -> None:
        self.scopes[0].package = ""
        if facade := _FACADE.search(self.data):
            self.definitions[0].annotations = (terms.ModuleNamed(decode(facade[1]), 0),)
        super().read_file(root)

    def on_source_file(self, node: Node) -> Term:
        end, self._block_end = 0, node.end_byte
        for part in node.named_children:
            self._note_hidden_annotations(end, part.start_byte)
            self.read(part)
            end = _last_token(part).end_byte
        self._read_hidden_annotations()
        return None

    # Packages and imports

    def on_package_header(self, node: Node) -> Term:
        path = children(nth(node, 0))
        self.scopes[0].package = ".".join(map(self.text, path))
        self.mark_import(self.qualified(path, Want.TYPE))
        return None

    def on_import(self, node: Node) -> Term:
        written = nth(node, 0)
        path, alias = children(written) or [written], after(node, "as")
        if child_of_type(node, "*"):
            self.star(self.qualified(path, Want.TYPE))
        else:
            self.imports(alias or path[-1], self.qualified(path, Want.ANY))
        return None

    # Classes

    def on_class_declaration(self, node: Node) -> Term:
        name, words = required(node, "name"), self._words(child_of_type(node, "modifiers"))
        traits = self._class_traits(node) | (Trait.INTERFACE if child_of_type(node, "interface") else 0)
        is_closed = not traits & (Trait.VIRTUAL | Trait.INTERFACE) and "enum" not in words
        is_nested = "inner" not in words and self.definitions[max(self.scopes[self.scope].owner, 0)].sort is Sort.TYPE
        traits |= (Trait.FINAL if is_closed else 0) | (Trait.STATIC if is_nested else 0)
        at = self.define(name, Sort.TYPE, node, traits=traits & ~Trait.VIRTUAL)
        if "enum" in words:
            self.derive(at, [Builtin("Enum", (terms.Defined(at),))])
        self._read_class(at, node)
        return None

    on_object_declaration = on_class_declaration

    def _class_traits(self, node: Node) -> int:
        """An expected class and the actual ones are parts of one."""
        traits = self._traits(node) | (OBJECT if child_of_type(node, "object") else 0)
        return traits | Trait.PARTIAL if traits & MULTIPLATFORM else traits & ~Trait.DECLARATION

    def on_companion_object(self, node: Node) -> Term:
        """Its members go by the name of the class around it, so it gets its own only after they are read."""
        name, traits = field(node, "name"), self._class_traits(node) | COMPANION | Trait.STATIC | Trait.FINAL
        traits |= self.definitions[max(self.scopes[self.scope].owner, 0)].traits & Trait.PARTIAL
        at = self.define(name or node, Sort.TYPE, node, traits=traits, spelling=None if name else "Companion")
        companion = self.definitions[at]
        companion.traits |= 0 if name else Trait.UNSPELLED
        own, companion.name = companion.name, ""
        self._read_class(at, node)
        companion.name = own
        return None

    def on_object_literal(self, node: Node) -> Term:
        self._read_class(at := self.anonymous(node, Sort.TYPE, traits=Trait.FINAL), node)
        return terms.New(terms.Defined(at))

    def _read_class(self, at: int, node: Node) -> None:
        with self.inside(at):
            self._read_head(at, node)
            if primary := child_of_type(node, "primary_constructor"):
                self._read_primary_constructor(primary, node)
            for specifier in children(child_of_type(node, "delegation_specifiers")):
                self._read_base(at, specifier)
            self.read(child_of_type(node, *_BODIES))

    def _read_base(self, at: int, specifier: Node) -> None:
        """Its arguments, and the object that it delegates to, see the parameters of the primary constructor."""
        for annotation in children(specifier)[:-1]:
            self.read(annotation)
        written = (children(specifier) or [specifier])[-1]
        type_, *rest = (
            children(written) if written.type in ("constructor_invocation", "explicit_delegation") else [written]
        )
        with self.header():
            self.derive(at, [base := self.read_type(type_)])
        with self.in_scope(self._primary.get(self.scope, self.scope)):
            if written.type == "constructor_invocation":
                self.read_call(base, rest, type_)
            else:
                for delegate in rest:
                    self.expect(self.read(delegate), base)
        if isinstance(named := base.type if isinstance(base, terms.Applied) else base, int):
            self.uses[named].kind = Kind.DERIVED

    def _read_primary_constructor(self, node: Node, cls: Node) -> None:
        """With `val` or `var` a parameter declares a property too, and in a data class a parameter of `copy`."""
        listed, body = children(child_of_type(node, "class_parameters")), self.scope
        traits = self._traits(node) | CONSTRUCTOR | Trait.UNSPELLED
        at, properties = self.define(node, Sort.FUNCTION, traits=traits, spelling="constructor"), []
        with self.inside(at):
            self._primary[body] = self.scope
            self._read_head(at, node)
            for written in listed:
                if (parameter := self._read_parameter(written, written, after(written, "="))) is not None:
                    properties += [(written, parameter)] if child_of_type(written, "val", "var") else []
        for written, parameter in properties:
            self.definitions[parameter].traits |= COMPONENT
            traits = self._traits(written) & ~Trait.VARIADIC | COMPONENT
            self.define(
                _name(written),
                Sort.FIELD,
                written,
                traits=traits,
                value=terms.Defined(parameter),
                type=self._property_type(parameter),
            )
        if "data" in self._words(child_of_type(cls, "modifiers")):
            self._define_copy(node, properties)

    def _property_type(self, parameter: int) -> Term:
        definition = self.definitions[parameter]
        return None if definition.traits & Trait.VARIADIC else definition.type

    def _define_copy(self, place: Node, properties: list[tuple[Node, int]]) -> None:
        traits = Trait.UNSPELLED | Trait.DEFAULTED
        with self.inside(self.define(place, Sort.FUNCTION, traits=traits, spelling="copy")) as copy:
            copy.type = terms.Own(self.scope)
            for written, parameter in properties:
                self.parameter(_name(written), type=self.definitions[parameter].type, traits=COMPONENT | Trait.OPTIONAL)

    def on_enum_entry(self, node: Node) -> Term:
        name, enum = _name(node), terms.Defined(max(self.scopes[self.scope].owner, 0))
        at = self.define(name, Sort.ENUMERATOR, node, traits=Trait.STATIC)
        with self.holding(at):
            self._read_head(at, node)
            listed = child_of_type(node, "value_arguments")
            self._delegate(listed or name, "new", enum, listed)
            if body := child_of_type(node, "class_body"):
                with self.inside(self.anonymous(body, Sort.TYPE)) as cls:
                    cls.bases = (enum,)
                    self.read(body)
        return None

    def on_type_alias(self, node: Node) -> Term:
        at = self.define(required(node, "type"), Sort.ALIAS, node, traits=self._traits(node))
        with self.inside(at) as alias:
            self._read_head(at, node)
            alias.type = self.read_type(after(node, "="))
        return None


def _name(declaration: Node) -> Node:
    return child_of_type(declaration, "identifier") or declaration


def _last_token(node: Node) -> Node:
    while node.child_count and (last := node.child(node.child_count - 1)):
        node = last
    return node
