"""Reads Rust's items: functions, types, impls, modules and imports. `reading/` has the rest of the reader."""

from functools import cached_property

from tree_sitter import Node

from xreftui.languages.rust.notation import (
    HAS_CFG,
    HAS_NAMED_FIELDS,
    IS_STATIC_ITEM,
    MACRO_USE,
    PUB_CRATE,
    PUB_SUPER,
    REFERENCE,
    Form,
    special,
)
from xreftui.languages.rust.reading.macros import MacroReader
from xreftui.languages.rust.reading.types import NAMELESS
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, fields, required
from xreftui.syntax.terms import Builtin, ModuleNamed, Term
from xreftui.syntax.tree import NOWHERE, Sort, Trait, Want

_COMMENTS = ("line_comment", "block_comment")
_TYPES = ("struct_item", "enum_item", "union_item", "trait_item", "impl_item")
_VISIBILITIES = {"pub": Trait.EXPORTED, "pub(self)": 0, "pub(super)": PUB_SUPER}
# The part of a type that an impl for it is named after.
_NAMING_FIELDS = {
    "generic_type": "type",
    "reference_type": "type",
    "pointer_type": "type",
    "dynamic_type": "trait",
    "scoped_type_identifier": "name",
}


class RustReader(MacroReader):
    disguises = {  # noqa: RUF012
        rb'\b(unsafe)(?= extern (?:"[\w-]+" )?\{)': b" ",
        rb"\b(safe)(?= (?:fn|static) )": b" ",
        rb"\b(str|bool|char|[uif]\d+)(?=![(\[{])": b"m",  # a macro with the name of a primitive type
        rb"(~)": b"-",  # a token that only macros take
    }

    @cached_property
    def _attributes(self) -> dict[int, list[Node]]:
        """Those before each item, by its offset."""
        return {}

    @cached_property
    def _expanded(self) -> set[tuple[int, str]]:
        """The macros that have been used where items stand, each with its scope."""
        return set()

    # Lists of items and statements

    def read_statements(self, node: Node) -> Term:
        """The value is that of a last expression, or else none."""
        value: Term = terms.Null()
        attributes: list[Node] = []
        comments: list[Node] = []
        for child in node.named_children:
            if child.type in _COMMENTS:
                comments.append(child)
            elif child.type == "attribute_item":
                attributes.append(child)
            else:
                value = self._read_statement(child, attributes, comments)
                attributes, comments = [], []
        for attribute in attributes:
            self.read(attribute)
        for comment in comments:
            self.read_links(comment, self.own_type())
        return value

    on_source_file = on_declaration_list = on_field_declaration_list = on_enum_variant_list = read_statements

    def _read_statement(self, node: Node, attributes: list[Node], comments: list[Node]) -> Term:
        at = len(self.definitions)
        if attributes:
            self._attributes[node.start_byte] = attributes
        annotations = [macro for attribute in attributes for macro in self.read_attribute(attribute)]
        value = self.read(node)
        self._note_expansion(value)
        item = self.definitions[at] if at < len(self.definitions) and node.type.endswith("_item") else None
        if node.type == "let_declaration" and self._attribute(node, "cfg"):
            for variable in self.definitions[at:]:
                variable.traits |= HAS_CFG if variable.scope == self.scope else 0
        if item and annotations:
            item.annotations = tuple(annotations)
        for comment in comments:
            self.read_links(comment, terms.Own(item.body) if item and node.type in _TYPES else self.own_type())
        return value

    def _note_expansion(self, invocation: Term) -> None:
        """A macro that is used among the items of a module may make more of them."""
        if not isinstance(invocation, int) or self.uses[invocation].want is not Want.MACRO:
            return
        scope = self.scopes[self.scope]
        if scope.owner != NOWHERE and self.definitions[scope.owner].sort in (Sort.MODULE, Sort.NAMESPACE):
            name = self.uses[invocation].name
            if (self.scope, name) not in self._expanded:
                self._expanded.add((self.scope, name))
                scope.stars += (special(Form.EXPANSION, invocation),)
                scope.exported_stars += scope.stars[-1:]

    def on_block(self, node: Node) -> Term:
        with self.block():
            value = self.read_statements(node)
        return None if node.children and node.children[0].type == "label" else value

    def on_expression_statement(self, node: Node) -> Term:
        value = self.first_child(node)
        self._note_expansion(value)
        return terms.Null() if self.data.endswith(b";", 0, node.end_byte) else value

    def _attribute(self, item: Node, name: str) -> Node | None:
        written = (child_of_type(attribute, "attribute") for attribute in self._attributes.get(item.start_byte, ()))
        return next((one for one in written if one and one.child_count and self.text(one.children[0]) == name), None)

    def _item(self, node: Node, sort: Sort, traits: int = 0) -> int:
        name = required(node, "name")
        traits |= Trait.UNSPELLED if name.type == "metavariable" else 0
        return self.define(name, sort, node, traits=traits | self._visibility(node), skip=self.raw_prefix(name))

    def _visibility(self, item: Node) -> int:
        """What stands in a trait, in a trait's impl or in an enum is as public as that is."""
        written = item.child(0)
        if written is None or written.type != "visibility_modifier":
            owner = self.definitions[max(self.scopes[self.scope].owner, 0)]
            is_public = owner.traits & Trait.INTERFACE or (owner.sort is Sort.EXTENSION and owner.bases)
            return Trait.EXPORTED if is_public or Sort.ENUMERATOR is owner.sort or item.type == "enum_variant" else 0
        for path in children(written):
            self.path(path, Want.TYPE)
        return _VISIBILITIES.get("".join(self.text(written).split()), PUB_CRATE)

    def _associated(self, *, has_body: bool) -> int:
        """The traits that an item has by standing in a trait or in a trait's impl."""
        owner = self.definitions[max(self.scopes[self.scope].owner, 0)]
        traits = 0 if has_body else Trait.DECLARATION
        if owner.sort is Sort.EXTENSION and owner.bases:
            return traits | Trait.OVERRIDES
        return traits | (Trait.VIRTUAL if owner.traits & Trait.INTERFACE else 0)

    # Functions, constants and macros

    def on_function_item(self, node: Node) -> Term:
        body, modifiers = field(node, "body"), child_of_type(node, "function_modifiers")
        at = self._item(node, Sort.FUNCTION, self._associated(has_body=body is not None))
        self.read(modifiers)
        with self.inside(at) as function:
            function.traits |= Trait.ASYNC if child_of_type(modifiers, "async") else 0
            self.read_generics(node)
            self._read_parameters(field(node, "parameters"))
            if function.traits & Trait.METHOD and self.bound("self") is None:
                function.traits |= Trait.STATIC
            function.type = self.read_result(node)
            if body is not None:
                self.returns(self.read_body(body))
        return None

    on_function_signature_item = on_function_item

    def _read_parameters(self, node: Node | None) -> None:
        for written in children(node):
            own = child_of_type(written, "self")
            if own and written.type in ("self_parameter", "parameter"):
                type_ = self.read_type(field(written, "type")) if written.type == "parameter" else self.own_type()
                is_borrowed = written.children[0].type == "&"
                self.define(own, Sort.PARAMETER, type=Builtin(REFERENCE, (type_,)) if is_borrowed else type_)
            elif written.type == "parameter":
                self.read_parameter(written)
            elif written.type == "attribute_item":
                self.read(written)
            else:
                traits = NAMELESS | (Trait.VARIADIC if written.type == "variadic_parameter" else 0)
                self.parameter(written, type=self.read_type(written), traits=traits, spelling="")

    def on_const_item(self, node: Node) -> Term:
        value = field(node, "value")
        traits = Trait.STATIC | (IS_STATIC_ITEM if node.type == "static_item" else 0)
        at = self._item(node, Sort.VARIABLE, traits | self._associated(has_body=value is not None))
        with self.holding(at):
            self.definitions[at].type = self.read_type(field(node, "type"))
            self.initialise(at, self.read(value))
        return None

    on_static_item = on_const_item

    def on_macro_definition(self, node: Node) -> Term:
        exported = Trait.EXPORTED if self._attribute(node, "macro_export") else 0
        name = required(node, "name")
        with self.inside(
            self.define(name, Sort.MACRO, node, traits=Trait.CALLABLE | exported, skip=self.raw_prefix(name))
        ):
            self.definitions[self.scopes[self.scope].owner].value = self.read_rules(node)
        return None

    # Types

    def on_struct_item(self, node: Node) -> Term:
        with self.inside(self._item(node, Sort.TYPE, Trait.FINAL)):
            self.read_generics(node)
            self._read_fields(field(node, "body"))
        return None

    on_union_item = on_enum_item = on_struct_item

    def on_enum_variant(self, node: Node) -> Term:
        at = self._item(node, Sort.ENUMERATOR)
        if body := field(node, "body"):
            with self.inside(at):
                self._read_fields(body)
        self.read(field(node, "value"))
        return None

    def _read_fields(self, body: Node | None) -> None:
        owner = self.definitions[self.scopes[self.scope].owner]
        if body is None or body.type != "ordered_field_declaration_list":
            owner.traits |= HAS_NAMED_FIELDS if body else 0
            self.read(body)
            return
        owner.traits |= Trait.CALLABLE
        for attribute in (child for child in body.named_children if child.type == "attribute_item"):
            self.read(attribute)
        for position, written in enumerate(fields(body, "type")):
            type_, traits = self.read_type(written), Trait.UNSPELLED | Trait.EXPORTED
            owner.parameters += (self.define(written, Sort.FIELD, traits=traits, type=type_, spelling=str(position)),)

    def on_field_declaration(self, node: Node) -> Term:
        self.definitions[self._item(node, Sort.FIELD)].type = self.read_type(field(node, "type"))
        return None

    def on_type_item(self, node: Node) -> Term:
        aliased = field(node, "type")
        with self.inside(self._item(node, Sort.ALIAS, self._associated(has_body=aliased is not None))) as alias:
            self.read_generics(node)
            alias.type, alias.bases = self.read_type(aliased), tuple(self.read_bounds(field(node, "bounds")))
        return None

    on_associated_type = on_type_item

    def on_trait_item(self, node: Node) -> Term:
        at = self._item(node, Sort.TYPE, Trait.INTERFACE | HAS_NAMED_FIELDS)
        with self.inside(at):
            own = self.define(required(node, "name"), Sort.TYPE_PARAMETER, traits=NAMELESS, spelling="Self")
            self.definitions[own].bases = (terms.Own(self.scope),)
            self.read_generics(node)
            self.derive(at, self.read_bounds(field(node, "bounds")))
            self.read(field(node, "body"))
        return None

    def on_impl_item(self, node: Node) -> Term:
        written = name = required(node, "type")
        while name.type in _NAMING_FIELDS:
            name = required(name, _NAMING_FIELDS[name.type])
        at = self.define(name, Sort.EXTENSION, node, traits=Trait.UNSPELLED)
        with self.inside(at) as impl:
            self.read_generics(node)
            trait = field(node, "trait")
            implemented, impl.receiver = self.read_type(trait), self.read_type(written)
            if trait is not None and not child_of_type(node, "!"):
                self.derive(at, [implemented])
            self.read(field(node, "body"))
        return None

    # Modules and imports

    def on_mod_item(self, node: Node) -> Term:
        at = self._item(node, Sort.NAMESPACE, MACRO_USE if self._attribute(node, "macro_use") else 0)
        module, body = self.definitions[at], field(node, "body")
        if body is None:
            attribute = self._attribute(node, "path")
            path = child_of_type(field(attribute, "value"), "string_content") if attribute else None
            module.value = self.module_named(f"path {self.text(path)}" if path else f"mod {module.name}")
            return None
        with self.inside(at):
            self.read(body)
        return None

    def on_foreign_mod_item(self, node: Node) -> Term:
        return self.read_children(node)

    def on_extern_crate_declaration(self, node: Node) -> Term:
        name = required(node, "name")
        crate = ModuleNamed(f"extern {self.text(name)}", self.scope)
        traits = self._visibility(node) | (MACRO_USE if self._attribute(node, "macro_use") else 0)
        self.imports(field(node, "alias") or name, crate, traits=traits)
        return None

    def on_use_declaration(self, node: Node) -> Term:
        visibility = self._visibility(node)
        pending: list[tuple[Node, Term]] = [(required(node, "argument"), None)]
        for clause, start in pending:
            if clause.type in ("use_list", "scoped_use_list"):
                if clause.type == "scoped_use_list":
                    start, clause = self.path(field(clause, "path"), Want.TYPE, start), required(clause, "list")
                    self.mark_import(start)
                pending += [(inner, start) for inner in children(clause)]
            elif clause.type == "use_wildcard":
                paths = children(clause)
                self.star(self.path(paths[0], Want.TYPE, start) if paths else start, exported=bool(visibility))
            else:
                self._import(clause, start, visibility)
        return None

    def _import(self, clause: Node, start: Term, visibility: int) -> None:
        path = required(clause, "path") if clause.type == "use_as_clause" else clause
        source, last = self.path(path, Want.ANY, start), field(path, "name") or path
        if alias := field(clause, "alias"):
            self.imports(alias, source, traits=visibility)
        elif isinstance(source, int):
            traits = visibility | (Trait.UNSPELLED if last.type == "self" else 0)
            self.imports(last, source, traits=traits, spelling=self.uses[source].name)


READERS = {"rust": RustReader}
