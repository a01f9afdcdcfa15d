"""Reads C#'s declarations: namespaces, `using` directives and types."""

from tree_sitter import Node

from xreftui.languages.csharp.declarations import MemberReader, sum_of
from xreftui.languages.csharp.expressions import use_in
from xreftui.languages.csharp.facts import (
    DELEGATE,
    ENUM,
    POSITIONAL,
    PUBLIC,
    RECORD,
    VALUE_TYPE,
)
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, nth, required
from xreftui.syntax.terms import Builtin, Term
from xreftui.syntax.tree import NOWHERE, Link, Scope, Sort, Trait, Use, Want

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


class CSharpReader(MemberReader):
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
        traits = sum_of(_TYPE_MODIFIERS, words) | sum_of(_TYPE_KEYWORDS, {child.type for child in node.children})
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
                if not traits & Trait.PARTIAL and self.bound(cls.name) is None:  # its default constructor
                    self.construct_base(name)
        self._captured = captured
        return None

    on_struct_declaration = on_interface_declaration = on_record_declaration = on_class_declaration
    on_enum_declaration = on_delegate_declaration = on_union_declaration = on_class_declaration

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


def _parts_of(name: Node) -> list[Node]:
    """Those of `A.B.C`, or of `global::A.B.C`."""
    parts = []
    while name.type == "qualified_name":
        parts.append(required(name, "name"))
        name = required(name, "qualifier")
    return [field(name, "name") or name, *reversed(parts)]


READERS = {"csharp": CSharpReader}
