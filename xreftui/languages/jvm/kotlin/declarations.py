"""Reads Kotlin's declarations: packages, imports, classes, functions and properties."""

import re
from functools import cached_property
from typing import ClassVar

from tree_sitter import Node

from xreftui.languages.jvm.common import (
    COMPANION,
    COMPONENT,
    INTERNAL,
    MULTIPLATFORM,
    OBJECT,
    OPERATOR,
    PATH,
    PROTECTED,
)
from xreftui.languages.jvm.kotlin.expressions import PLAIN_TYPE_ARGUMENTS, TYPES, UNIT, after
from xreftui.languages.jvm.kotlin.statements import StatementReader
from xreftui.model.reference import Kind, decode
from xreftui.syntax import terms
from xreftui.syntax.parsing import Parser
from xreftui.syntax.reader import child_of_type, children, field, nth, required
from xreftui.syntax.terms import Builtin, Special, Term
from xreftui.syntax.tree import NOWHERE, Link, Sort, Trait, Want

_SOFT_KEYWORDS = (
    b"abstract|actual|annotation|by|companion|const|data|delegate|dynamic|enum|expect|external|field|file|final|infix|init"
    b"|inline|inner|internal|open|operator|out|override|param|private|property|protected|public|sealed|suspend|value"
)
_BRACKETED = rb'\((?:[^()"]|"(?:[^"\\]|\\.)*"%s)*\)'
_ANNOTATION = rb"@(?!file:)(?:\w+:)?[\w.]+\b(?:%s)?" % (_BRACKETED % (b"|" + _BRACKETED % (b"|" + _BRACKETED % b"")))
_KDOC_LINK = re.compile(
    rb"(?<![\w\])])\[(?:[^\]\n]*\]\[)?(%s)\](?![(\[:])|@(?:param|property|throws|exception|see|sample)\s+(%s)"
    % (PATH, PATH)
)
_FACADE = re.compile(rb'@file:\s*JvmName\("(\w+)"\)')
_MODIFIERS = {
    "private": Trait.PRIVATE,
    "protected": PROTECTED,
    "internal": INTERNAL,
    "abstract": Trait.DECLARATION | Trait.VIRTUAL,
    "open": Trait.VIRTUAL,
    "sealed": Trait.VIRTUAL,
    "override": Trait.OVERRIDES | Trait.VIRTUAL,
    "expect": MULTIPLATFORM | Trait.DECLARATION,
    "actual": MULTIPLATFORM,
    "operator": OPERATOR,
    "vararg": Trait.VARIADIC,
}
_BODIES = ("class_body", "enum_class_body")
_CONSTRUCTOR = Trait.CONSTRUCTOR | Trait.UNBOUND


class KotlinReader(StatementReader):
    disguises: ClassVar = {
        rb"(?m)^((?:%s *)+)" % _ANNOTATION: b" ",  # at the top level it is taken for that of an expression
        rb"(@\w+(?:\([^()\n]*\))?)(?=\s+[gs]et\()": b" ",
        rb"\bclass \w+(?:<[^<>\n]*>)?(\s+)(?=(?:@?\w+(?:\([^()]*\))?\s+){0,5}constructor\b)": b" ",
        rb"\b(?=(?:%s)(?: = |[.?,)]))(\w)" % _SOFT_KEYWORDS: b"_",
        rb"(?m)^[ \t]+(?=[gs]et\((?![^()\n]*\)\s*[=:{]))(\w)": b"_",  # a call is taken for an accessor
        rb"[^\s{;,>]( )(?=\})": b";",  # a class's body on one line
        # `make<Pool>(a)` and `make<Pool> { }` are taken for two comparisons
        rb"(?<!class )\b(?!fun\b)[A-Za-z]\w*(%s)(?=\()" % PLAIN_TYPE_ARGUMENTS: b" ",
        rb"(?:\b[a-z]|=\s+[A-Z])\w*(%s)(?= ?\{)" % PLAIN_TYPE_ARGUMENTS: b" ",
    }

    @cached_property
    def _primary(self) -> dict[int, int]:
        """The scope of each class's primary constructor, by the class's scope."""
        return {}

    @cached_property
    def _hidden_annotations(self) -> list[re.Match[bytes]]:
        """Those that a disguise has taken from the parser, and that are yet to be read."""
        return []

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

    def _note_hidden_annotations(self, start: int, end: int) -> None:
        gap = re.compile(rb"//.*|/\*(?s:.*?)\*/|%s" % _ANNOTATION).finditer(self.data, start, end)
        self._hidden_annotations.extend(part for part in gap if part[0].startswith(b"@"))

    def _read_hidden_annotations(self) -> list[Term]:
        hidden, self._hidden_annotations[:] = self._hidden_annotations[:], []
        parser = Parser(self.grammar, self.data)
        starts = (
            part.start() + len(re.split(rb"[\w.]+(?:\(|$)", part[0])[0]) for part in hidden
        )  # after `@` or `@get:`
        return [
            self.first_child(parser.parse_part(start, part.end())) for start, part in zip(starts, hidden, strict=True)
        ]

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

    # What all declarations have

    def _words(self, modifiers: Node | None) -> set[str]:
        return {self.text(part) for part in children(modifiers) if part.type != "annotation"}

    def _traits(self, node: Node) -> int:
        """The members of an interface are open, and those of an expected class are expected."""
        words, traits = self._words(child_of_type(node, "modifiers", "parameter_modifiers")), 0
        for word in words:
            traits |= _MODIFIERS.get(word, 0)
        owner = self.definitions[max(self.scopes[self.scope].owner, 0)]
        if owner.sort is Sort.TYPE:
            traits |= Trait.VIRTUAL if owner.traits & Trait.INTERFACE and "private" not in words else 0
            traits |= owner.traits & (MULTIPLATFORM | Trait.DECLARATION) if owner.traits & Trait.DECLARATION else 0
        return traits

    def _read_head(self, at: int, node: Node) -> None:
        """Its doc comment, annotations and type parameters."""
        start = min([node.start_byte, *(hidden.start() for hidden in self._hidden_annotations)])
        self._spans[at] = min(start, self._spans[at][0]), self._spans[at][1]
        self._read_kdoc(start)
        written = (part for part in children(child_of_type(node, "modifiers")) if part.type == "annotation")
        self.definitions[at].annotations = (*self._read_hidden_annotations(), *map(self.read, written))
        for parameter in children(child_of_type(node, "type_parameters")):
            if name := child_of_type(parameter, "identifier"):
                self.read(child_of_type(parameter, "type_parameter_modifiers"))
                self._add_bound(self.type_parameter(name), parameter)
        for constraint in children(child_of_type(node, "type_constraints")):
            if name := child_of_type(constraint, "identifier"):
                self.use(name, Want.TYPE)
                self._add_bound(self.bound(self.text(name)), constraint)

    def _add_bound(self, parameter: int | None, node: Node) -> None:
        bound = self.read_type(child_of_type(node, *TYPES))
        if parameter is not None and bound is not None:
            self.definitions[parameter].bases += (bound,)

    def _read_kdoc(self, start: int) -> None:
        if comment := self.doc_comment_before(start):
            for link in _KDOC_LINK.finditer(self.data, comment.start_byte, comment.end_byte):
                self.link(comment, *link.span(link.lastindex or 0), Want.ANY)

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
        traits = self._traits(node) | _CONSTRUCTOR | Trait.UNSPELLED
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

    def _delegate(self, place: Node, word: str, cls: Term, listed: Node | None) -> None:
        keyword = self.member(cls, place, link=Link.CONSTRUCTOR, spelling=word)
        self.read_call(keyword, [listed] if listed else [], place)

    def on_type_alias(self, node: Node) -> Term:
        at = self.define(required(node, "type"), Sort.ALIAS, node, traits=self._traits(node))
        with self.inside(at) as alias:
            self._read_head(at, node)
            alias.type = self.read_type(after(node, "="))
        return None

    # Functions

    def on_function_declaration(self, node: Node) -> Term:
        traits = self._traits(node)
        if traits & Trait.VIRTUAL and not child_of_type(node, "function_body"):
            traits |= Trait.DECLARATION
        self._read_function(self.define(required(node, "name"), Sort.FUNCTION, node, traits=traits), node)
        return None

    def on_anonymous_function(self, node: Node) -> Term:
        self._read_function(at := self.anonymous(node, Sort.FUNCTION), node)
        return terms.Defined(at)

    def _read_function(self, at: int, node: Node) -> None:
        listed, body = child_of_type(node, "function_value_parameters"), child_of_type(node, "function_body")
        with self.inside(at) as function:
            self._read_head(at, node)
            self._read_receiver(at, node)
            self._read_parameters(listed)
            function.type = self.read_type(after(node, ":"))
            if function.type is None and not child_of_type(body, "="):
                function.type = UNIT
            self._read_function_body(body)

    def _read_receiver(self, at: int, node: Node) -> None:
        """An extension goes by the name of the type that it extends."""
        dot, definition = child_of_type(node, "."), self.definitions[at]
        written = child_of_type(node, *TYPES)
        if dot and written and written.start_byte < dot.start_byte:
            definition.receiver = self.read_type(written)
            if definition.name and (name := re.match(r"(?:\w+\.)*(\w+)", self.text(written))):
                definition.prefix += f"{name[1]}."

    def _read_function_body(self, body: Node | None) -> None:
        if child_of_type(body, "="):
            self.returns(self.read_body(body))
        else:
            self.read_body(body)

    def on_function_body(self, node: Node) -> Term:
        return self.read_statements(children(node))

    def _read_parameters(self, listed: Node | None) -> None:
        """A parameter's modifiers and its default stand beside it."""
        parts = children(listed)
        for position, node in enumerate(parts):
            if node.type == "parameter":
                before, following = parts[position - 1] if position else node, parts[position + 1 : position + 2]
                default = next((part for part in following if not part.type.startswith("parameter")), None)
                self._read_parameter(node, before if before.type == "parameter_modifiers" else None, default)
            elif node.is_error:
                self.read(node)

    def _read_parameter(self, node: Node, modifiers: Node | None, default: Node | None) -> int | None:
        if not (name := child_of_type(node, "identifier")):
            self.read_children(node)
            return None
        modifiers = child_of_type(node, "modifiers") if modifiers == node else modifiers
        self.read(modifiers)
        self._read_kdoc(node.start_byte)
        traits = (Trait.VARIADIC if "vararg" in self._words(modifiers) else 0) | (Trait.OPTIONAL if default else 0)
        if (function := self.definitions[self.function]).traits & (Trait.OVERRIDES | MULTIPLATFORM):
            is_expected = function.traits & Trait.DECLARATION and not function.traits & Trait.OVERRIDES
            traits |= 0 if is_expected else Trait.OPTIONAL  # its default is written elsewhere, if it has one
        type_ = self.read_type(child_of_type(node, *TYPES))
        self.expect(self.read(default), type_)
        return self.parameter(name, type=type_, traits=traits)

    def on_secondary_constructor(self, node: Node) -> Term:
        keyword = child_of_type(node, "constructor") or node
        at = self.define(keyword, Sort.FUNCTION, node, traits=self._traits(node) | _CONSTRUCTOR, spelling="constructor")
        with self.inside(at):
            self._read_head(at, node)
            self._read_parameters(child_of_type(node, "function_value_parameters"))
            call = child_of_type(node, "constructor_delegation_call")
            if word := child_of_type(call, "this", "super"):
                made = terms.Own(self.scope) if word.type == "this" else Special("superclass", (terms.Own(self.scope),))
                self._delegate(word, word.type, made, child_of_type(call, "value_arguments"))
            self.read_body(child_of_type(node, "block"))
        return None

    def on_anonymous_initializer(self, node: Node) -> Term:
        keyword, around = child_of_type(node, "init") or node, self._primary.get(self.scope, self.scope)
        at = self.define(keyword, Sort.FUNCTION, node, traits=Trait.UNBOUND, spelling="init")
        with self.in_scope(around), self.inside(at):
            self.read_body(child_of_type(node, "block"))
        return None

    # Properties

    def on_property_declaration(self, node: Node) -> Term:
        owner = self.scopes[self.scope].owner
        if owner == NOWHERE or self.definitions[owner].sort is Sort.FUNCTION:
            return self._read_local(node)
        declared = child_of_type(node, "variable_declaration")
        if not (declared and (name := child_of_type(declared, "identifier"))):
            return self._read_local(node)
        accessors = [part for part in children(node) if part.type in ("getter", "setter")]
        has_code, traits = any(child_of_type(part, "function_body") for part in accessors), self._traits(node)
        sort = Sort.FUNCTION if has_code else Sort.FIELD if owner else Sort.VARIABLE
        at = self.define(name, sort, node, traits=traits | Trait.PROPERTY if has_code else traits)
        primary, definition = self._primary.get(self.scope), self.definitions[at]
        has_scope = has_code or child_of_type(node, ".")
        with self.inside(at) if has_scope else self.holding(at):
            self._read_head(at, node)
            self._read_receiver(at, node)
            definition.type = self.read_type(child_of_type(declared, *TYPES))
            with self.in_scope(self.scope if primary is None or child_of_type(node, ".") else primary):
                self.initialise(at, self._initial_value(node))
            for accessor in accessors:
                self._read_accessor(at, accessor)
        return None

    def _initial_value(self, node: Node) -> Term:
        if delegate := child_of_type(node, "property_delegate"):
            return Special("delegated", (self.first_child(delegate),))
        return self.read(after(node, "="))

    def _read_accessor(self, at: int, node: Node) -> None:
        """It sees what the property stores as `field`."""
        self.read(child_of_type(node, "modifiers"))
        definition, body = self.definitions[at], child_of_type(node, "function_body")
        declared = self.read_type(child_of_type(node, *TYPES))
        with self.block():
            self.define(
                node,
                Sort.VARIABLE,
                traits=Trait.UNSPELLED,
                spelling="field",
                type=definition.type,
                value=terms.Either((definition.value,)),
            )
            if name := child_of_type(node, "identifier"):
                self.define(name, Sort.VARIABLE, type=declared, value=terms.Defined(at))
            if node.type == "getter" and definition.value is None:
                self._read_function_body(body)
            else:
                self.read_body(body)

    def _read_local(self, node: Node) -> Term:
        self.read(child_of_type(node, "modifiers"))
        target = child_of_type(node, "variable_declaration", "multi_variable_declaration")
        if target is None:
            return self.read_children(node)
        self.bind(target, self._initial_value(node), node.end_byte)
        return UNIT


def _name(declaration: Node) -> Node:
    return child_of_type(declaration, "identifier") or declaration


def _last_token(node: Node) -> Node:
    while node.child_count and (last := node.child(node.child_count - 1)):
        node = last
    return node
