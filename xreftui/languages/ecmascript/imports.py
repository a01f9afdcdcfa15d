"""Reads imports and exports, of ES modules and of CommonJS."""

from tree_sitter import Node

from xreftui.languages.ecmascript.assignments import AssignmentReader
from xreftui.languages.ecmascript.base import keywords, unwrapped
from xreftui.languages.ecmascript.forms import DEFAULT, ES_MODULE, EXPORT, WHOLE_MODULE, Form, special
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, nth, required
from xreftui.syntax.terms import Special, Term
from xreftui.syntax.tree import Access, Link, Sort, Trait, Want


class ImportReader(AssignmentReader):
    # ES modules

    def _note_es_module(self) -> None:
        if self.scope == 0:
            self.is_module = True
            self.definitions[0].traits |= ES_MODULE

    def on_import_statement(self, node: Node) -> Term:
        self._note_es_module()
        if clause := child_of_type(node, "import_require_clause"):
            source = required(clause, "source")
            self.imports(nth(clause, 0), self.required_from(self.read_specifier(source), source))
            return None
        module = self.read_specifier(required(node, "source"))
        for part in children(child_of_type(node, "import_clause")):
            if part.type == "identifier":
                self.imports(part, self.member(module, part, Want.ANY, spelling=DEFAULT))
            elif part.type == "namespace_import":
                self.imports(nth(part, 0), module)
            else:
                self._read_specifiers(part, module, 0)
        return None

    def _read_specifiers(self, listed: Node, module: Term, traits: int) -> None:
        """With no module, the names are the file's own."""
        for specifier in children(listed):
            if written := field(specifier, "name"):
                name, alias = self.name_of_key(written), field(specifier, "alias")
                value = self.use(name, Want.ANY) if module is None else self.member(module, name, Want.ANY)
                self.imports(self.name_of_key(alias) if alias else name, value, traits=traits)

    def on_import_alias(self, node: Node) -> Term:
        name, value = nth(node, 0), self.read_type(nth(node, 1))
        if isinstance(value, int):
            self.uses[value].want = Want.ANY
        self.imports(name, value)
        return None

    def on_export_statement(self, node: Node) -> Term:
        self._note_es_module()
        words, source = keywords(node), field(node, "source")
        module, default = self.read_specifier(source) if source else None, child_of_type(node, "default")
        self.read_decorators(node.children)
        if declaration := field(node, "declaration"):
            self._export_declaration(declaration, default)
        elif default:
            self._export_value(default, required(node, "value"), node, self.scope)
        elif "=" in words:
            self._export_whole(node.children[0], nth(node, 0), node, self.scope)
        elif clause := child_of_type(node, "export_clause"):
            self._read_specifiers(clause, module, EXPORT)
        elif clause := child_of_type(node, "namespace_export"):
            self.imports(self.name_of_key(clause.children[-1]), module, traits=EXPORT)
        elif "*" in words:
            self.star(module, visible=False, exported=True)
        return None

    def _export_declaration(self, node: Node, default: Node | None) -> None:
        first = len(self.definitions)
        self.read(node)
        declared = [at for at in range(first, len(self.definitions)) if self._is_declared_here(at)]
        for at in declared:
            if default:
                self.imports(default, terms.Defined(at), traits=EXPORT)
            else:
                self.definitions[at].traits |= Trait.EXPORTED

    def _is_declared_here(self, at: int) -> bool:
        return self.definitions[at].scope == self.scope and not self.definitions[at].traits & Trait.UNBOUND

    def _export_value(self, name: Node, written: Node, whole: Node, scope: int) -> int:
        """Export a value under a name that the file's own code does not have."""
        at = self.define_by_value(name, written, whole, scope, EXPORT)
        if at is not None:
            return at
        if self._is_name(unwrapped(written)):
            value = self.read(written)
            if isinstance(value, int):
                self.uses[value].want = Want.ANY
            with self.in_scope(scope):
                return self.imports(name, value, traits=EXPORT)
        at = self.define(name, Sort.VARIABLE, whole, traits=EXPORT, scope=scope)
        with self.holding(at):
            self.initialise(at, self.read(written))
        return at

    def _is_name(self, node: Node) -> bool:
        """Whether it stands for something that is defined elsewhere, so that to bind it gives that another name."""
        return node.type in ("identifier", "shorthand_property_identifier") or self._is_imported(node)

    def _export_whole(self, place: Node, written: Node, whole: Node, scope: int) -> int:
        """`export = value`, or `module.exports = value`."""
        if self._is_name(unwrapped(written)):
            value = self.read(written)
        else:
            value = terms.Defined(self._export_value(place, written, whole, scope))
        with self.in_scope(scope):
            return self.imports(place, value, traits=EXPORT | WHOLE_MODULE | Trait.UNSPELLED, spelling=DEFAULT)

    # CommonJS

    def _is_imported(self, node: Node) -> bool:
        """Whether it is `require(…)` or `await import(…)`, a member of that, or a member of a required module."""
        is_member = node.type == "member_expression"
        source = unwrapped(field(node, "object") or node) if is_member else node
        if source.type == "await_expression":
            called = field(source.children[-1], "function")
            return called is not None and called.type == "import"
        if source.type == "identifier" and is_member:
            return self._is_required_name(source)
        return source.type == "call_expression" and self.is_require(source)

    def _is_required_name(self, node: Node) -> bool:
        """Whether it is bound to what `require` gives."""
        at = self.visible(self.text(node))
        value = self.definitions[at].value if at is not None and self.definitions[at].sort is Sort.IMPORT else None
        return isinstance(value, int) and isinstance(self.uses[value].receiver, Special)

    def demote_reassigned_imports(self) -> None:
        """At the end: a variable that is given a module, and later something else, is no mere name for that module."""
        written = {use.name for use in self.uses if use.access is Access.WRITE and use.link is Link.NONE}
        for definition in self.definitions if written else ():
            if definition.sort is Sort.IMPORT and definition.name in written and not definition.traits & EXPORT:
                definition.sort = Sort.VARIABLE

    def read_declarator(self, node: Node, name: Node, scope: int) -> None:
        written = field(node, "value")
        is_unpacked = (
            written
            and written.type == "identifier"
            and name.type == "object_pattern"
            and self._is_required_name(written)
        )
        if not written or field(node, "type") or not (is_unpacked or self._is_imported(unwrapped(written))):
            return super().read_declarator(node, name, scope)

        def bind(alias: Node, value: Term) -> None:
            is_plain = not isinstance(value, terms.Either | terms.Item | terms.Builtin)
            if is_plain and alias.type in ("identifier", "shorthand_property_identifier_pattern"):
                with self.in_scope(scope):
                    self.imports(alias, value)
            else:
                self.declare(alias, value, Sort.VARIABLE, scope)

        return self.destructure(name, self.read(written), bind)

    def on_assignment_expression(self, node: Node) -> Term:
        target, written = required(node, "left"), required(node, "right")
        owner, name = field(target, "object"), field(target, "property")
        if not (owner and name):
            return super().on_assignment_expression(node)
        if self.is_module_exports(target):
            self.is_module = True
            self._assign_exports(name, written, node)
            return special(Form.REQUIRE, terms.Defined(0))
        if not self._is_exports(owner) or self.text(written) in ("void 0", "undefined"):
            return super().on_assignment_expression(node)
        self.is_module = True
        self.give_this(written, exports := self.read(owner))
        at = self._export_value(name, written, node, 0)
        return terms.Field(exports, self.definitions[at].name)

    def _is_exports(self, node: Node) -> bool:
        if node.type != "identifier":
            return self.is_module_exports(node)
        if (at := self.visible(self.text(node))) is None:
            return self.text(node) == "exports"
        return self.definitions[at].value == special(Form.REQUIRE, terms.Defined(0)) and not self._has_whole_export()

    def _has_whole_export(self) -> bool:
        default = self.bound(DEFAULT, 0)
        return default is not None and bool(self.definitions[default].traits & WHOLE_MODULE)

    def _assign_exports(self, place: Node, written: Node, whole: Node) -> None:
        """The properties of an object literal are the module's members."""
        while written.type == "assignment_expression" and self._is_exports(alias := required(written, "left")):
            self.read(alias)
            written = required(written, "right")
        if written.type != "object":
            self._export_whole(place, written, whole, 0)
            return
        for part in children(written):
            key, value = field(part, "key"), field(part, "value")
            if part.type == "method_definition":
                self.read_method(part, 0, terms.Defined(0), EXPORT)
            elif part.type == "shorthand_property_identifier":
                self._export_value(part, part, part, 0)
            elif part.type == "spread_element":
                spread = self.first_child(part)
                with self.in_scope(0):
                    self.star(spread, visible=False, exported=True)
            elif key and value:
                self.give_this(value, terms.Defined(0))
                self._export_value(self.name_of_key(key), value, part, 0)
            else:
                self.read(part)
