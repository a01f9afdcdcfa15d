"""Reads Go's declarations and statements."""

import re
from functools import cached_property

from tree_sitter import Node

from xreftui.languages.go.expressions import ExpressionReader
from xreftui.languages.go.names import assumed_name
from xreftui.model.reference import Kind, decode
from xreftui.syntax import terms
from xreftui.syntax.reader import IncompleteNodeError, child_of_type, children, field, fields, nth, required
from xreftui.syntax.terms import Builtin, Special, Term
from xreftui.syntax.tree import Link, Sort, Trait, Want

NARROWED = Trait.SPARE << 1  # the variable of a type switch, as one clause sees it

_WITH_OK = ("index_expression", "type_assertion_expression", "unary_expression")
_DOC_LINK = re.compile(rb"(?<![\w\]])\[\*?((?:[A-Za-z_]\w*\.){0,2}[A-Z]\w*)\](?![\w:(])|^//export (\w+)")


class GoReader(ExpressionReader):
    blocks = """block if_statement for_statement expression_switch_statement
        expression_case default_case communication_case"""

    @cached_property
    def _extensions(self) -> dict[str, int]:
        """The one that holds this file's methods, for each type that has no type parameters."""
        return {}

    @cached_property
    def _label_scopes(self) -> dict[int, int]:
        """By function. Labels have names of their own."""
        return {}

    def read_file(self, root: Node) -> None:
        self.scopes[0].package = ""
        super().read_file(root)
        for comment in (child for child in root.named_children if child.type == "comment"):
            self._read_links(comment)

    def _read_links(self, comment: Node) -> None:
        """`[Name]`, `[Type.Method]` and `[package.Name]` in a doc comment, and the function that cgo is to export."""
        for link in _DOC_LINK.finditer(self.data[comment.start_byte : comment.end_byte]):
            group, chain = link.lastindex or 0, None
            skip = link.start(group)
            for word in link[group].split(b"."):
                named = self.use(comment, spelling=decode(word), skip=skip)
                use = self.uses[named]
                use.kind, use.receiver, use.link = Kind.COMMENT, chain, Link.NONE if chain is None else Link.SCOPE
                chain, skip = named, skip + len(word) + 1

    # Packages

    def on_package_clause(self, node: Node) -> Term:
        """Only a package that can be imported is a symbol. An external test's clause has the name of the tested one."""
        name = nth(node, 0)
        self.scopes[0].package = text = self.text(name)
        if text == "main" or text.endswith("_test"):
            own = terms.ModuleNamed(".", 0)
            self.member(own, name, Want.TYPE, link=Link.SCOPE, spelling=text.removesuffix("_test"))
        else:
            self.define(name, Sort.NAMESPACE, node, traits=Trait.UNBOUND)
        return None

    def on_import_spec(self, node: Node) -> Term:
        """With no alias it binds the name in the package's own clause, which this file does not tell."""
        literal, alias = required(node, "path"), field(node, "name")
        self.string(literal)
        path = self.text(literal)[1:-1]
        name = assumed_name(path)
        skip = self.text(literal).rfind(name) if path.isascii() else 0
        package = self.member(self.module_named(path), literal, Want.TYPE, link=Link.SCOPE, spelling=name, skip=skip)
        self.uses[package].is_spelled = False
        self.import_names.add(self.text(alias) if alias else name)
        if alias and alias.type == "package_identifier":
            self.imports(alias, package)
        else:
            sign = self.text(alias) if alias else ""
            self.imports(alias or literal, package, traits=Trait.UNBOUND | Trait.UNSPELLED, spelling=sign)
        return None

    # Functions

    def on_function_declaration(self, node: Node) -> Term:
        name = required(node, "name")
        traits = Trait.UNBOUND if self.text(name) in ("init", "_") else 0
        with self.inside(self.define(name, Sort.FUNCTION, node, traits=traits)):
            self.read_type_parameters(node)
            self.read_function(node)
        return None

    def on_method_declaration(self, node: Node) -> Term:
        name, receiver = required(node, "name"), nth(required(node, "receiver"), 0)
        with self.inside(self._extension_for(required(receiver, "type"))) as extension:
            method = self.define(name, Sort.FUNCTION, node, traits=self.unbound_if_blank(name))
            with self.inside(method):
                type_ = self.read_variables(receiver, (field(node, "body") or name).start_byte)[0]
                self.read_function(node)
            if extension.receiver is None:
                extension.receiver = type_
        return None

    def _extension_for(self, receiver: Node) -> int:
        """The arguments of a receiver's type declare type parameters."""
        while receiver.type in ("pointer_type", "parenthesized_type"):
            receiver = nth(receiver, 0)
        if receiver.type != "generic_type":
            if (name := self.text(receiver)) not in self._extensions:
                self._extensions[name] = self.define(receiver, Sort.EXTENSION)
            return self._extensions[name]
        at = self.define(required(receiver, "type"), Sort.EXTENSION)
        with self.inside(at):
            for parameter in map(self.type_parameter, children(field(receiver, "type_arguments"))):
                self.definitions[parameter].bases = (Special("constraint", (terms.Defined(parameter),)),)
        return at

    def read_function(self, node: Node) -> None:
        """The outermost block of a function is one scope with its parameters."""
        self.read_signature(node)
        self.body_end = max(self.body_end, node.end_byte)
        for statements in children(field(node, "body")):
            self.read_body(statements)

    def on_return_statement(self, node: Node) -> Term:
        for values in children(node):
            self.returns(terms.Items(tuple(map(self.read, children(values)))))
        return None

    def on_label_name(self, node: Node) -> Term:
        if self.function not in self._label_scopes:
            with self.block():
                self._label_scopes[self.function] = self.scope
        scope = self._label_scopes[self.function]
        if node.parent and node.parent.type == "labeled_statement":
            self.define(node, Sort.OTHER, scope=scope)
        else:
            self.uses[self.use(node)].scope = scope
        return None

    # Types

    def on_type_spec(self, node: Node) -> Term:
        """A type that is no struct or interface keeps what it is defined by as its `type`."""
        name, written = required(node, "name"), required(node, "type")
        sort = Sort.ALIAS if node.type == "type_alias" else Sort.TYPE
        has_variants = sort is Sort.TYPE and self.scope == 0  # each build may have its own
        traits = self.unbound_if_blank(name) or (Trait.PARTIAL if has_variants else 0)
        at = self.define(name, sort, node, traits=traits, visible_from=name.start_byte if self.scope else 0)
        with self.inside(at) as definition:
            self.read_type_parameters(node)
            if sort is Sort.TYPE and written.type in ("struct_type", "interface_type"):
                self.read_members(at, written)
            else:
                definition.type = self.read_type(written)
        return None

    on_type_alias = on_type_spec

    # Variables and constants

    def on_const_declaration(self, node: Node) -> Term:
        """A constant with no value repeats the expression of the one above."""
        above: list[int] = []
        for spec in children(node):
            if spec.type != "const_spec":
                self.read(spec)
            elif field(spec, "value"):
                above = self._declare(spec)
            else:
                for at, repeated in zip(self._declare(spec), above, strict=False):
                    constant, earlier = self.definitions[at], self.definitions[repeated]
                    constant.type, constant.value = earlier.type, earlier.value
        return None

    def on_var_spec(self, node: Node) -> Term:
        self._declare(node)
        return None

    def _declare(self, spec: Node) -> list[int]:
        names, written, values = fields(spec, "name"), field(spec, "type"), children(field(spec, "value"))
        if not names:
            raise IncompleteNodeError
        if not written and self._define_function(names, values, spec):
            return []
        variables = [self._define_variable(name, spec) for name in names]
        with self.holding(variables[0]):
            type_, given = self.read_type(written), self._values(values, len(names))
        for at, value in zip(variables, given, strict=True):
            self.definitions[at].type = type_
            self.initialise(at, value)
        return variables

    def _define_variable(self, name: Node, whole: Node, sort: Sort = Sort.VARIABLE) -> int:
        """A local is not seen in its own declaration."""
        start = whole.end_byte if self.scope else 0
        return self.define(name, sort, whole, traits=self.unbound_if_blank(name), visible_from=start)

    def _define_function(self, names: list[Node], values: list[Node], whole: Node) -> bool:
        """A new variable that is bound to a function's literal is a function."""
        if len(names) != 1 or len(values) != 1 or values[0].type != "func_literal":
            return False
        with self.inside(self._define_variable(names[0], whole, Sort.FUNCTION)):
            self.read_function(values[0])
        return True

    def _values(self, values: list[Node], count: int) -> list[Term]:
        """What each of some targets gets: its own value, one of several results, or a value and its `ok`."""
        read = [self.read(value) for value in values]
        if len(read) != 1 or count == 1:
            return [*read, *[None] * count][:count]
        written = values[0]
        while written.type == "parenthesized_expression":
            written = nth(written, 0)
        if written.type in _WITH_OK:
            return [read[0], *[Builtin("bool")] * count][:count]
        return [terms.Item(read[0], position, read[0]) for position in range(count)]

    def on_short_var_declaration(self, node: Node) -> Term:
        names, values = children(required(node, "left")), children(required(node, "right"))
        if not (all(map(self._is_new, names)) and self._define_function(names, values, node)):
            self._bind(names, self._values(values, len(names)), node)
        return None

    def on_assignment_statement(self, node: Node) -> Term:
        targets, values = children(required(node, "left")), children(required(node, "right"))
        self._bind(targets, self._values(values, len(targets)), node)
        return None

    def on_receive_statement(self, node: Node) -> Term:
        targets = children(field(node, "left"))
        self._bind(targets, self._values([required(node, "right")], len(targets)), node)
        return None

    def on_range_clause(self, node: Node) -> Term:
        pair = Special("range", (self.read(required(node, "right")),))
        targets = children(field(node, "left"))
        self._bind(targets, [terms.Item(pair, position) for position in range(len(targets))], node)
        return None

    def on_inc_statement(self, node: Node) -> Term:
        self.update(self._written(nth(node, 0))[0])
        return None

    on_dec_statement = on_inc_statement

    def _is_new(self, name: Node) -> bool:
        return name.type == "identifier" and self.bound(self.text(name)) is None

    def _bind(self, targets: list[Node], values: list[Term], whole: Node) -> None:
        """`:=` declares the names that its own scope lacks, and assigns to the others."""
        declares = child_of_type(whole, ":=")
        for target, value in zip(targets, values, strict=True):
            if self.text(target) == "_":
                continue
            if declares and self._is_new(target):
                self.initialise(self._define_variable(target, whole), value)
                continue
            written, is_whole = self._written(target)
            if is_whole:
                self.assign(written, value, whole)
            else:
                self.update(written)

    def _written(self, target: Node) -> tuple[Term, bool]:
        """The name that a target writes to, and whether that is all of it, and not one of its elements."""
        written = whole = self.read(target)
        while isinstance(written, Special) and written.name == "index":
            written = written.operands[0]
        return written, written is whole

    def on_type_switch_statement(self, node: Node) -> Term:
        """In a clause that lists one type, the variable has that type."""
        operand, names = required(node, "value"), children(field(node, "alias"))
        with self.block():
            self.read(field(node, "initializer"))
            value = self.read(operand)
            for name in names:
                self.define(name, Sort.VARIABLE, value=value, visible_from=operand.end_byte)
            for clause in children(node):
                if clause.start_byte >= operand.end_byte:
                    self._read_type_case(clause, names)
        return None

    def _read_type_case(self, clause: Node, names: list[Node]) -> None:
        listed = fields(clause, "type")
        types = [self.read_type(written) for written in listed if self.text(written) != "nil"]
        with self.block():
            for name in names if len(listed) == len(types) == 1 else ():
                traits = NARROWED | Trait.UNSPELLED
                self.define(name, Sort.VARIABLE, type=types[0], traits=traits, visible_from=listed[0].end_byte)
            for statements in children(clause)[len(listed) :]:
                self.read(statements)


READERS = {"go": GoReader}
