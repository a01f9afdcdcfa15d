"""Reads Kotlin's functions and properties, and the modifiers and annotations that all declarations have."""

import re
from functools import cached_property

from tree_sitter import Node

from xreftui.languages.jvm.common import (
    INTERNAL,
    MULTIPLATFORM,
    OPERATOR,
    PATH,
    PROTECTED,
)
from xreftui.languages.jvm.kotlin.expressions import TYPES, UNIT, after
from xreftui.languages.jvm.kotlin.statements import StatementReader
from xreftui.syntax import terms
from xreftui.syntax.parsing import Parser
from xreftui.syntax.reader import child_of_type, children, required
from xreftui.syntax.terms import Special, Term
from xreftui.syntax.tree import NOWHERE, Link, Sort, Trait, Want

_BRACKETED = rb'\((?:[^()"]|"(?:[^"\\]|\\.)*"%s)*\)'
ANNOTATION = rb"@(?!file:)(?:\w+:)?[\w.]+\b(?:%s)?" % (_BRACKETED % (b"|" + _BRACKETED % (b"|" + _BRACKETED % b"")))
_KDOC_LINK = re.compile(
    rb"(?<![\w\])])\[(?:[^\]\n]*\]\[)?(%s)\](?![(\[:])|@(?:param|property|throws|exception|see|sample)\s+(%s)"
    % (PATH, PATH)
)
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
CONSTRUCTOR = Trait.CONSTRUCTOR | Trait.UNBOUND


class MemberReader(StatementReader):
    @cached_property
    def _primary(self) -> dict[int, int]:
        """The scope of each class's primary constructor, by the class's scope."""
        return {}

    @cached_property
    def _hidden_annotations(self) -> list[re.Match[bytes]]:
        """Those that a disguise has taken from the parser, and that are yet to be read."""
        return []

    def _note_hidden_annotations(self, start: int, end: int) -> None:
        gap = re.compile(rb"//.*|/\*(?s:.*?)\*/|%s" % ANNOTATION).finditer(self.data, start, end)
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
        at = self.define(keyword, Sort.FUNCTION, node, traits=self._traits(node) | CONSTRUCTOR, spelling="constructor")
        with self.inside(at):
            self._read_head(at, node)
            self._read_parameters(child_of_type(node, "function_value_parameters"))
            call = child_of_type(node, "constructor_delegation_call")
            if word := child_of_type(call, "this", "super"):
                made = terms.Own(self.scope) if word.type == "this" else Special("superclass", (terms.Own(self.scope),))
                self._delegate(word, word.type, made, child_of_type(call, "value_arguments"))
            self.read_body(child_of_type(node, "block"))
        return None

    def _delegate(self, place: Node, word: str, cls: Term, listed: Node | None) -> None:
        keyword = self.member(cls, place, link=Link.CONSTRUCTOR, spelling=word)
        self.read_call(keyword, [listed] if listed else [], place)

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
