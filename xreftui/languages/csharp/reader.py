"""Reads C#'s declarations: namespaces, `using` directives, types and their members."""

import re
from collections.abc import Mapping
from functools import cached_property, reduce
from operator import or_

from tree_sitter import Node

from xreftui.languages.csharp.expressions import use_in
from xreftui.languages.csharp.facts import (
    ALLOWS_SPANS,
    CONTRAVARIANT,
    COVARIANT,
    DELEGATE,
    ENUM,
    FIRST_HEAD,
    FOR_TYPE,
    HIDDEN,
    IMPLICIT,
    INDEXER,
    POSITIONAL,
    PROTECTED,
    PUBLIC,
    RECORD,
    REFERENCE_TYPE,
    REPEATABLE,
    VALUE_TYPE,
)
from xreftui.languages.csharp.statements import StatementReader
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, nth, required
from xreftui.syntax.terms import Builtin, Term
from xreftui.syntax.tree import NOWHERE, Link, Scope, Sort, Trait, Use, Want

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
_TYPE_MODIFIERS = {
    "public": PUBLIC,
    "partial": Trait.PARTIAL,
    "sealed": Trait.FINAL,
    "static": Trait.FINAL,
    "file": Trait.PRIVATE,
}
_TYPE_KEYWORDS = {
    "interface": Trait.INTERFACE,
    "record": RECORD,
    "struct": VALUE_TYPE | Trait.FINAL,
    "enum": ENUM | VALUE_TYPE | Trait.FINAL,
    "delegate": DELEGATE | Trait.FINAL,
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


class CSharpReader(StatementReader):
    _top_level = NOWHERE  # the scope of the statements that stand outside any class
    _captured: tuple[int, ...] = ()  # the parameters of the primary constructor of the class that the reader is in

    def read_file(self, root: Node) -> None:
        self.scopes[0].package = ""
        super().read_file(root)

    def on_global_statement(self, node: Node) -> Term:
        with self.in_scope(self.scope if self._top_level == NOWHERE else self._top_level):
            if self._top_level == NOWHERE:
                self.open_scope()
                self._top_level = self.scope
            return self.read_children(node)

    def _ignore(self, node: Node) -> Term:
        return None

    on_preproc_pragma = on_preproc_define = on_preproc_undef = on_attribute_target_specifier = _ignore

    # Namespaces

    def on_namespace_declaration(self, node: Node) -> Term:
        with self.in_scope(self.scope):
            return self.on_file_scoped_namespace_declaration(node)

    def on_file_scoped_namespace_declaration(self, node: Node) -> Term:
        """`namespace A.B` is `B` within `A`."""
        written = required(node, "name")
        for name in _parts_of(written):
            package = f"{self.scopes[self.scope].package or ''}.{self.text(name).lstrip('@')}".lstrip(".")
            value = terms.ModuleNamed(package, 0)
            at = self.define(name, Sort.NAMESPACE, node, value=value, skip=self.escape(name))
            with self.inside(at) as namespace:
                self.scopes[namespace.body].package = package
            self.scope = namespace.body
        for part in node.named_children:
            if part != written:
                self.read(part)
        return None

    def on_extern_alias_directive(self, node: Node) -> Term:
        self.imports(required(node, "name"), terms.Root())
        return None

    def on_using_directive(self, node: Node) -> Term:
        """One with `global` is exported, to the other files of its project."""
        alias, written, is_global = field(node, "name"), nth(node, -1), bool(child_of_type(node, "global"))
        named = self.read_type(written)
        self._anchor(named)
        if alias is not None and isinstance(named, terms.Applied) and isinstance(named.type, int):
            self.uses[named.type].type_arguments, named = named.arguments, named.type
        if alias is not None and isinstance(named, int):
            self.imports(alias, named, traits=Trait.EXPORTED if is_global else 0)
        elif alias is not None:
            self.define(alias, Sort.ALIAS, node, type=named, traits=Trait.EXPORTED if is_global else Trait.PRIVATE)
        elif self.scope == 0 and not child_of_type(node, "static"):
            self.mark_import(named)
            package = ".".join(self.text(name).lstrip("@") for name in _parts_of(written))
            self.star(terms.ModuleNamed(package, 0), exported=is_global)
        else:
            self.star(named, exported=is_global)
        return None

    def _anchor(self, named: Term) -> None:
        """The name in a directive is sought without the other directives of its scope."""
        at = use_in(named)
        while at is not None and self.uses[at].link is not Link.NONE:
            at = use_in(self.uses[at].receiver)
        if at is not None and self.scope == 0:
            self.uses[at].link, self.uses[at].receiver = Link.MEMBER, terms.Root()
        elif at is not None:
            self.uses[at].scope = len(self.scopes)
            self.scopes.append(Scope(self.scopes[self.scope].parent, package=self.scopes[self.scope].package))

    # Types

    def on_class_declaration(self, node: Node) -> Term:
        name, words = required(node, "name"), self.modifiers(node)
        traits = _sum_of(_TYPE_MODIFIERS, words) | _sum_of(_TYPE_KEYWORDS, {child.type for child in node.children})
        at = self.define(name, Sort.TYPE, node, traits=traits, skip=self.escape(name))
        parameters, captured = child_of_type(node, "parameter_list"), self._captured
        with self.in_scope(self.scope):
            if parameters and node.type in ("class_declaration", "struct_declaration"):
                self.open_scope()  # for the parameters, which the members hide
            with self.inside(at) as cls:
                first_use = len(self.uses)
                if not traits & DELEGATE:  # whose comment is about its signature
                    self.read_doc_comments()
                self._read_type_parameters(node)
                with self.in_scope(cls.scope):
                    cls.annotations = self.read_attributes(node)
                self._captured = ()
                if traits & DELEGATE:
                    self._read_signature(self.anonymous(node, Sort.FUNCTION), node)
                elif parameters:
                    self._read_primary_constructor(node, name, parameters)
                    self._prefer_captured(first_use)
                self._read_bases(at, node)
                self.read_type(field(node, "cases"))
                self.read(field(node, "body"))
        self._captured = captured
        return None

    on_struct_declaration = on_interface_declaration = on_record_declaration = on_class_declaration
    on_enum_declaration = on_delegate_declaration = on_union_declaration = on_class_declaration

    def _read_type_parameters(self, node: Node) -> None:
        for parameter in children(child_of_type(node, "type_parameter_list")):
            if name := field(parameter, "name"):
                self.read_attributes(parameter)
                variance = _sum_of(_VARIANCES, {child.type for child in parameter.children})
                self.definitions[self.type_parameter(name)].traits |= variance
        for clause in (child for child in node.children if child.type == "type_parameter_constraints_clause"):
            name, *constraints = children(clause) or [clause]
            self.use(name, Want.TYPE)
            bounds = [self.read_type(written) for part in constraints if (written := field(part, "type"))]
            if (at := self.bound(self.text(name))) is not None:
                self.definitions[at].traits |= _sum_of(_CONSTRAINTS, set(map(self.text, constraints)))
                self.definitions[at].bases += tuple(bound for bound in bounds if not self._is_keyword(bound))

    def _is_keyword(self, bound: Term) -> bool:
        return isinstance(bound, int) and self.uses[bound].name in ("notnull", "unmanaged", "default")

    def _read_primary_constructor(self, node: Node, name: Node, parameters: Node) -> None:
        """A record's parameters are its properties."""
        traits = Trait.CONSTRUCTOR | Trait.UNBOUND | Trait.UNSPELLED | POSITIONAL
        at, body = self.define(name, Sort.FUNCTION, parameters, traits=traits, skip=self.escape(name)), self.scope
        is_record = node.type == "record_declaration"
        with self.inside(at) as constructor:
            sort, scope = (Sort.FIELD, body) if is_record else (Sort.PARAMETER, self.scopes[body].parent)
            self.read_parameters(parameters, sort, scope)
        for parameter in constructor.parameters:
            self.definitions[parameter].traits |= POSITIONAL | (Trait.IMPLIED if is_record else 0)
        self._captured = () if is_record else constructor.parameters

    def _read_bases(self, at: int, node: Node) -> None:
        if self.definitions[at].traits & ENUM:
            self.definitions[at].bases = (Builtin("Enum"),)
            return
        if self.definitions[at].traits & DELEGATE:
            self.definitions[at].bases = (Builtin("Delegate"),)
        base: Term = None
        for part in children(child_of_type(node, "base_list")):
            arguments = part if part.type == "argument_list" else child_of_type(part, "argument_list")
            if arguments != part:
                self.derive(at, [base := self.read_type(field(part, "type") if arguments else part)])
            if arguments:
                first = len(self.uses)
                with self.block():
                    call = self.member(base, arguments, link=Link.CONSTRUCTOR, spelling="base")
                    self.call_with(call, arguments)
                self._prefer_captured(first)

    def read_initialiser(self, node: Node | None) -> Term:
        first, value = len(self.uses), super().read_initialiser(node)
        self._prefer_captured(first)
        return value

    def _prefer_captured(self, first_use: int) -> None:
        """In an initialiser, a parameter of the primary constructor hides a member, as in `int size = size;`."""
        scopes = {self.definitions[at].name: self.definitions[at].scope for at in self._captured}
        for use in self.uses[first_use:] if scopes else ():
            if use.link is Link.NONE and use.want is Want.VALUE and use.name in scopes and self._is_free(use):
                use.scope = scopes[use.name]

    def _is_free(self, use: Use) -> bool:
        """Whether no lambda or pattern between it and the reader's scope binds its name."""
        scope = use.scope
        while scope > self.scope and self.bound(use.name, scope) is None:
            scope = self.scopes[scope].parent
        return scope <= self.scope

    def on_enum_member_declaration(self, node: Node) -> Term:
        name = required(node, "name")
        at = self.define(name, Sort.ENUMERATOR, node, skip=self.escape(name))
        with self.holding(at):
            self.read_doc_comments()
            self.read_attributes(node)
            self.read(field(node, "value"))
        return None

    # Members

    def _member_traits(self, node: Node) -> int:
        words, owner = self.modifiers(node), self.definitions[max(self.scopes[self.scope].owner, 0)]
        traits = _sum_of(_MODIFIERS, words)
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
            self._member_traits(node) if is_member else _sum_of(_MODIFIERS, self.modifiers(node))
        )
        self.definitions[at].traits |= REPEATABLE if self._has_conditions else 0
        self.definitions[at].traits |= FIRST_HEAD if self.data.startswith(b"#", node.end_byte - 1) else 0
        self.definitions[at].traits |= 0 if _has_code(node) else Trait.DECLARATION
        self._read_signature(at, node)
        with self.inside(at) as function:
            function.annotations = self.read_attributes(node)
            self._read_constructor_initializer(child_of_type(node, "constructor_initializer"))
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


def _sum_of(traits: Mapping[str, int], words: set[str]) -> int:
    return reduce(or_, (traits[word] for word in words & traits.keys()), 0)


def _has_code(node: Node) -> bool:
    value, accessors = field(node, "value"), children(field(node, "accessors"))
    is_arrow = value is not None and value.type == "arrow_expression_clause"
    return is_arrow or any(field(part, "body") for part in (node, *accessors))


def _parts_of(name: Node) -> list[Node]:
    """Those of `A.B.C`, or of `global::A.B.C`."""
    parts = []
    while name.type == "qualified_name":
        parts.append(required(name, "name"))
        name = required(name, "qualifier")
    return [field(name, "name") or name, *reversed(parts)]


READERS = {"csharp": CSharpReader}
