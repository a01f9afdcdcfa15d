"""Reads what declares C#'s locals: statements, patterns and query expressions."""

from tree_sitter import Node

from xreftui.languages.csharp.creation import CreationReader
from xreftui.languages.csharp.expressions import element_of, part_of
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, nth, required
from xreftui.syntax.terms import Builtin, Either, New, Term, TypeOf
from xreftui.syntax.tree import Scope, Sort

_DESIGNATIONS = ("parenthesized_variable_designation", "tuple_pattern")


class StatementReader(CreationReader):
    blocks = "block for_statement while_statement do_statement using_statement fixed_statement catch_clause else_clause"

    def local(self, name: Node | None, type_: Term, value: Term = None) -> None:
        """A variable, a discard, or several in brackets. Its scope is the whole of the block that it stands in."""
        if name is None:
            return
        if name.type in _DESIGNATIONS:
            self.read_against(name, value)
        elif self.text(name) != "_":
            self.define(name, Sort.VARIABLE, type=type_, value=value, skip=self.escape(name))

    def on_parenthesized_variable_designation(self, node: Node) -> Term:
        whole, names = self.subject_of(node), children(node)
        self._deconstruct(whole, node, len(names))
        for position, name in enumerate(names):
            self.local(name, None, part_of(whole, position, len(names)))
        return None

    on_tuple_pattern = on_parenthesized_variable_designation

    def _deconstruct(self, whole: Term, place: Node, count: int) -> None:
        if not isinstance(whole, terms.Items):
            self.call_unspelled(whole, place, "Deconstruct", [terms.Special("reference", (None,))] * count)

    def store(self, target: Node, value: Term) -> Term:
        if target.type == "declaration_expression":
            self.read_against(target, value)
        elif target.type == "tuple_expression":
            self._store_parts(target, value)
        elif target.type != "identifier" or self.text(target) != "_":
            self.assign(written := self.read(target), value)
            self.expect(value, TypeOf(written))
            return Either((written,))
        return value

    def _store_parts(self, targets: Node, value: Term) -> None:
        pending = [(targets, value)]
        for node, whole in pending:
            parts = [argument.children[-1] for argument in children(node) if argument.children]
            self._deconstruct(whole, node, len(parts))
            for position, part in enumerate(parts):
                if part.type == "tuple_expression":
                    pending.append((part, part_of(whole, position, len(parts))))
                else:
                    self.store(part, part_of(whole, position, len(parts)))

    def on_declaration_expression(self, node: Node) -> Term:
        """Or a pattern such as `Pool pool` or `var (a, b)`."""
        type_, subject = self.read_type(field(node, "type")), self.subject_of(node)
        name = field(node, "name") or child_of_type(node, *_DESIGNATIONS)
        self.local(name, type_, None if type_ is not None else Either((subject,)))
        return subject if type_ is None else New(type_)

    on_declaration_pattern = on_catch_declaration = on_declaration_expression

    # Statements

    def on_variable_declaration(self, node: Node) -> Term:
        self.declare(node, node, Sort.VARIABLE, 0)
        return None

    def declare(self, node: Node, whole: Node, sort: Sort, traits: int) -> None:
        type_ = self.read_type(field(node, "type"))
        for declarator in (child for child in children(node) if child.type == "variable_declarator"):
            written = declarator.children[-1] if child_of_type(declarator, "=") else None
            self.read(child_of_type(declarator, "bracketed_argument_list"))
            if not (name := field(declarator, "name")):
                self.local(child_of_type(declarator, *_DESIGNATIONS), None, self.read(written))
                continue
            at = self.define(name, sort, whole, traits=traits, type=type_, skip=self.escape(name))
            with self.holding(at):
                self.initialise(at, self.read_initialiser(written) if sort is Sort.FIELD else self.read(written))

    def read_initialiser(self, node: Node | None) -> Term:
        """Of a field or a property. The variables that it declares are its own."""
        if node is None:
            return None
        with self.block():
            return self.read(node)

    def on_if_statement(self, node: Node) -> Term:
        """The variables of its condition outlive it."""
        self.read(field(node, "condition"))
        self._read_embedded(field(node, "consequence"))
        return self.read(field(node, "alternative"))

    def _read_embedded(self, statement: Node | None) -> None:
        if statement is not None and statement.type != "block":
            with self.block():
                self.read(statement)
        else:
            self.read(statement)

    def on_foreach_statement(self, node: Node) -> Term:
        target, written = required(node, "left"), field(node, "type")
        with self.block():
            element = element_of(sequence := self.read(field(node, "right")))
            method = "GetAsyncEnumerator" if child_of_type(node, "await") else "GetEnumerator"
            self.call_unspelled(sequence, child_of_type(node, "in") or node, method)
            with self.block():
                if target.type != "identifier":
                    self.store(target, element)
                else:
                    self.local(target, self.read_type(written), element)
                self.read(field(node, "body"))
        return None

    def on_return_statement(self, node: Node) -> Term:
        if node.child_count > 2:
            self.returns(self.first_child(node))
        return None

    def on_yield_statement(self, node: Node) -> Term:
        self.expect(self.first_child(node), TypeOf(element_of(New(self.definitions[self.function].type))))
        return None

    def on_labeled_statement(self, node: Node) -> Term:
        return self.read(nth(node, -1))

    def on_goto_statement(self, node: Node) -> Term:
        return self.read_children(node) if child_of_type(node, "case") else None

    def on_switch_statement(self, node: Node) -> Term:
        """A pattern's variables belong to its section, and those that a statement declares to the whole switch."""
        subject = self.read(field(node, "value"))
        with self.block():
            shared, labels = self.scope, None
            for section in children(field(node, "body")):
                with self.in_scope(shared if labels is None else labels), self.block():
                    labels = self.scope  # the parser gives each label of a section a node of its own
                    for part in children(section):
                        self._read_in_section(part, subject, shared)
                        labels = None if part.type.endswith(("statement", "block")) else labels
        return None

    def _read_in_section(self, part: Node, subject: Term, shared: int) -> None:
        first = len(self.definitions)
        self.read_against(part, subject) if part.type.endswith("pattern") else self.read(part)
        if part.type in ("local_declaration_statement", "local_function_statement"):
            for definition in self.definitions[first:]:
                definition.scope = shared if definition.scope == self.scope else definition.scope

    # Patterns. Each gives the value that it tests, as what it is known to be if it matches.

    def on_switch_expression(self, node: Node) -> Term:
        subject, results = self.read(node.children[0]), []
        for arm in (child for child in children(node) if child.type == "switch_expression_arm"):
            with self.block():
                self.read_against(nth(arm, 0), subject)
                self.read(child_of_type(arm, "when_clause"))
                results.append(self.read(arm.children[-1]))
        return terms.Special("common", tuple(results))

    def on_is_pattern_expression(self, node: Node) -> Term:
        self.read_against(field(node, "pattern"), self.read(field(node, "expression")))
        return Builtin("Boolean")

    def on_is_expression(self, node: Node) -> Term:
        self.read(field(node, "left"))
        self.read_type_or_constant(required(node, "right"))
        return Builtin("Boolean")

    def read_type_or_constant(self, node: Node) -> Term:
        """Syntax cannot tell `x is Shape.Round` from `x is Shapes.Circle`."""
        if node.type == "qualified_name":
            return self.member_name(self.read_type(field(node, "qualifier")), required(node, "name"))
        return self.read(node)

    def on_constant_pattern(self, node: Node) -> Term:
        self.subject_of(node)
        self.read_type_or_constant(nth(node, 0))
        return None

    on_type_pattern = on_constant_pattern

    def on_and_pattern(self, node: Node) -> Term:
        return self.read_against(field(node, "right"), self.read_against(field(node, "left"), self.subject_of(node)))

    def on_or_pattern(self, node: Node) -> Term:
        subject = self.subject_of(node)
        for part in children(node):
            self.read_against(part, subject)
        return subject

    on_negated_pattern = on_slice_pattern = on_or_pattern

    def on_parenthesized_pattern(self, node: Node) -> Term:
        return self.read_against(nth(node, 0), self.subject_of(node))

    def on_var_pattern(self, node: Node) -> Term:
        self.local(nth(node, -1), None, subject := Either((self.subject_of(node),)))
        return subject

    def on_recursive_pattern(self, node: Node) -> Term:
        written, tested = field(node, "type"), self.subject_of(node)
        subject = New(self.read_type(written)) if written else terms.Special("unwrapped", (tested,))
        by_position = children(child_of_type(node, "positional_pattern_clause"))
        for position, part in enumerate(by_position):
            if len(children(part)) > 1:
                self.member_name(subject, nth(part, 0))
            self.read_against(nth(part, -1), part_of(subject, position, len(by_position)))
        for part in children(child_of_type(node, "property_pattern_clause")):
            path = self._member_path(subject, nth(part, 0)) if len(children(part)) > 1 else None
            self.read_against(nth(part, -1), path)
        self.local(field(node, "name"), None, subject)
        return subject

    def _member_path(self, subject: Term, path: Node) -> Term:
        names = []
        while path.type == "member_access_expression":
            names.append(required(path, "name"))
            path = required(path, "expression")
        for name in (path, *reversed(names)):
            subject = self.member_name(subject, name)
        return subject

    def on_list_pattern(self, node: Node) -> Term:
        subject, name = Either((self.subject_of(node),)), field(node, "name")
        for part in (part for part in children(node) if part != name):
            self.read_against(part, subject if part.type == "slice_pattern" else element_of(subject))
        self.local(name, None, subject)
        return subject

    # Query expressions

    def on_query_expression(self, node: Node) -> Term:
        """Each clause sees the variables of those before it, until `into` begins anew."""
        outer, result = self.scope, None
        for clause in children(node):
            if clause.type == "identifier":
                self.scope = outer
                self._range_variable(clause, None, result)
            elif clause.type in ("from_clause", "join_clause", "let_clause"):
                self._read_range_clause(clause)
            elif clause.type == "select_clause":
                result = self.first_child(clause)
            elif clause.type == "group_clause":
                element, key = self.read(nth(clause, 0)), self.read(nth(clause, -1))
                result = Builtin("IGrouping", (TypeOf(key), TypeOf(element)))
            else:
                self.read_children(clause)
        self.scope = outer
        return Builtin("IEnumerable", (TypeOf(result),))

    def _read_range_clause(self, clause: Node) -> None:
        name, written = required(clause, "name"), field(clause, "type")
        source, *rest = [part for part in children(clause) if part.start_byte > name.start_byte] or [
            child_of_type(clause, "this") or name
        ]
        value, type_ = self.read(source), self.read_type(written)
        value = value if clause.type == "let_clause" else element_of(value)
        self._range_variable(name, type_, value)
        for part in rest:
            if part.type == "join_into_clause":
                self._range_variable(nth(part, 0), None, Builtin("IEnumerable", (type_ or TypeOf(value),)))
            else:
                self.read(part)

    def _range_variable(self, name: Node, type_: Term, value: Term) -> None:
        self.open_scope()
        self.local(name, type_, value)

    def open_scope(self) -> None:
        """A block that lasts until the caller goes back to an outer scope."""
        self.scopes.append(Scope(self.scope))
        self.scope = len(self.scopes) - 1
