"""Reads what binds names to values: variables, patterns, parameters and functions."""

import re
from collections.abc import Callable
from functools import cached_property

from tree_sitter import Node

from xreftui.languages.ecmascript.base import LAMBDAS, keywords, unwrapped
from xreftui.languages.ecmascript.expressions import ExpressionReader
from xreftui.languages.ecmascript.forms import VARIABLE_FUNCTION, Form, special
from xreftui.syntax import terms
from xreftui.syntax.reader import children, field, required
from xreftui.syntax.terms import Builtin, Either, Term, TypeOf
from xreftui.syntax.tree import NOWHERE, Sort, Trait

# These take a function, and return something else.
_NO_WRAPPERS = (
    r"(flatM|m)ap|filter|reduce\w*|find\w*|some|every|sort\w*|forEach|from|then|catch|finally|set[A-Z]\w+"
    r"|replace\w*|listen|on"
)
_WRAPPER = re.compile(rf"([\w$]+\.)*(?!({_NO_WRAPPERS})\Z)[\w$]+".encode())
_CALLED_NAME = re.compile(rb"(?<![\w$.])([\w$]+)\(")
_PARAMETER_PROPERTY = {"accessibility_modifier", "readonly", "override_modifier"}

Binder = Callable[[Node, Term], object]  # is given each name in a pattern, with its value


class BindingReader(ExpressionReader):
    def read_class(self, at: int, node: Node) -> None:
        raise NotImplementedError

    # Patterns

    def destructure(self, pattern: Node, whole: Term, bind: Binder) -> None:
        pending = [(pattern, whole)]
        while pending:
            pattern, value = pending.pop()
            if pattern.type == "object_pattern":
                pending += reversed([self._property_pattern(part, value) for part in children(pattern)])
            elif pattern.type == "array_pattern":
                pending += reversed(self._item_patterns(pattern, value))
            elif pattern.type in ("assignment_pattern", "object_assignment_pattern") and (
                left := field(pattern, "left")
            ):
                self.expect(default := self.read(field(pattern, "right")), TypeOf(value))
                pending.append((left, value if self.is_typed else Either((value, default))))
            else:
                bind(pattern, value)

    def _property_pattern(self, part: Node, whole: Term) -> tuple[Node, Term]:
        if part.type == "rest_pattern":
            return next(iter(children(part)), part), Either((whole,))
        key = field(part, "key") or field(part, "left") or part
        name = self.name_of_key(key)
        is_name = name.type not in ("computed_property_name", "string", "number", "ERROR")
        return field(part, "value") or part, self.member(whole, name) if is_name else None

    def _item_patterns(self, pattern: Node, whole: Term) -> list[tuple[Node, Term]]:
        items: list[tuple[Node, Term]] = []
        if not isinstance(whole, int):  # each item names it twice, which would double with each level
            self.deep.append(whole)
            whole = terms.Deep(len(self.deep) - 1)
        element, position = special(Form.ELEMENT, whole), 0
        for part in pattern.children:
            if part.type == ",":
                position += 1
            elif part.type == "rest_pattern":
                items += [(name, Builtin("Array", (TypeOf(element),))) for name in children(part)]
            elif part.is_named and not part.is_extra:
                items.append((part, terms.Item(whole, position, element)))
        return items

    def declare(self, pattern: Node, value: Term, sort: Sort, scope: int) -> None:
        """Define each name in a pattern."""

        def bind(name: Node, part: Term) -> None:
            if name.type in ("identifier", "shorthand_property_identifier_pattern"):
                self.define(name, sort, value=part, scope=scope)
            else:
                self.read(name)

        self.destructure(pattern, value, bind)

    # Variables

    def on_lexical_declaration(self, node: Node) -> Term:
        scope = self.scope_of_var() if node.type == "variable_declaration" else self.scope
        for declarator in children(node):
            name = field(declarator, "name")
            if name is None or name.is_missing:
                self.read(declarator)
            else:
                self.read_declarator(declarator, name, scope)
        return None

    on_variable_declaration = on_using_declaration = on_lexical_declaration

    def scope_of_var(self) -> int:
        scope = self.scope
        while self.scopes[scope].owner == NOWHERE and self.scopes[scope].package is None:
            scope = self.scopes[scope].parent
        return scope

    def read_declarator(self, node: Node, name: Node, scope: int) -> None:
        written, annotation = field(node, "value"), field(node, "type")
        if name.type != "identifier":
            type_, value = self.read_type(annotation), self.read(written)
            if annotation:
                self.expect(value, type_)
            self.declare(name, terms.New(type_) if annotation else value, Sort.VARIABLE, scope)
        elif not written or self.define_by_value(name, written, node, scope) is None:
            self.read_data(self.define(name, Sort.VARIABLE, node, scope=scope), node)

    def read_data(self, at: int, node: Node) -> None:
        """The type and the initialiser of a variable or a field."""
        written, definition = field(node, "value"), self.definitions[at]
        with self.holding(at):
            definition.type = self.declared_type(field(node, "type"))
            is_empty = not written and not (self.is_typed and definition.sort is Sort.FIELD)
            self.initialise(at, terms.Null() if is_empty else self.read_exactly(written))

    def declared_type(self, annotation: Node | None) -> Term:
        """None only if there is no annotation. `any` is one, and hides what the initialiser is."""
        type_ = self.read_type(annotation)
        return TypeOf(None) if annotation and type_ is None else type_

    def define_by_value(self, name: Node, value: Node, whole: Node, scope: int, traits: int = 0) -> int | None:
        inner, annotation = unwrapped(value), field(whole, "type")
        if inner.type == "class" and not annotation:
            at = self.define(name, Sort.TYPE, whole, scope=scope, traits=traits & ~Trait.VIRTUAL)
            self.read_class(at, inner)
        elif inner.type in LAMBDAS and not annotation:
            at = self.define(name, Sort.FUNCTION, whole, scope=scope, traits=traits)
            self.read_function(at, inner)
        elif self._wraps_lambda(name, inner):
            at = self.define(
                name, Sort.FUNCTION, whole, scope=scope, traits=traits | Trait.PROPERTY | VARIABLE_FUNCTION
            )
            with self.inside(at) as function:
                function.type = self.declared_type(annotation)
                self.returns(self.read(value))
        else:
            return None
        return at

    def _wraps_lambda(self, name: Node, value: Node) -> bool:
        """As in `debounce(200, () => {})` or `memo(forward(() => {}))`, or with a type, as in `(() => {}) as Hook`.

        Within a function, such a call most often gives data, unless the file calls that name.
        """
        pending = [(value, False)]
        for node, is_argument in pending:
            if node.type in LAMBDAS:
                is_called = (
                    not self.is_in_function() or self.data[name.start_byte : name.end_byte] in self._called_names
                )
                return not is_argument or is_called
            if node.type in ("parenthesized_expression", "as_expression", "satisfies_expression"):
                pending += [(part, is_argument) for part in children(node)[:1]]
            elif (callee := field(node, "function")) and _WRAPPER.fullmatch(self.data, *callee.byte_range):
                pending += [(argument, True) for argument in children(field(node, "arguments"))]
        return False

    @cached_property
    def _called_names(self) -> set[bytes]:
        return set(_CALLED_NAME.findall(self.data))

    # Functions

    def on_function_declaration(self, node: Node) -> Term:
        traits = Trait.DECLARATION if node.type == "function_signature" else 0
        self.read_function(self.define(required(node, "name"), Sort.FUNCTION, node, traits=traits), node)
        return None

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def read_function(self, at: int, node: Node) -> None:
        words, body = keywords(node), field(node, "body")
        with self.inside(at) as function:
            function.traits |= (Trait.ASYNC if "async" in words else 0) | (Trait.GENERATOR if "*" in words else 0)
            this = self.lambda_this.pop(node.id, None)
            if node.type != "arrow_function":
                self.this_in[self.scope] = this
            if node.type in LAMBDAS:
                self.bind_inner_name(at, node)
            self.read_type_parameters(node)
            single = field(node, "parameter")
            for parameter in [single] if single else children(field(node, "parameters")):
                self._read_parameter(parameter)
            function.type = self.declared_type(field(node, "return_type") or field(node, "type"))
            result = self.read_body(body)
            if body and body.type != "statement_block":
                self.read_result(result)

    def bind_inner_name(self, at: int, node: Node) -> None:
        """In `const a = function b() {}`, the function's own code knows it as `b` too."""
        name = field(node, "name")
        if name and name.start_byte != self.definitions[at].offset:
            self.imports(name, terms.Defined(at))

    def _read_parameter(self, node: Node) -> None:
        pattern = field(node, "pattern") or field(node, "left") or node
        default = field(node, "value") or field(node, "right") if pattern != node else None
        type_ = self.declared_type(field(node, "type"))
        words = keywords(node) if self.is_typed else set()
        if "decorator" in words:
            self.read_decorators(node.children)
        if pattern.type == "this":
            self.this_in[self.scope] = terms.New(type_)
            return
        traits = Trait.OPTIONAL if default or node.type == "optional_parameter" or not self.is_typed else 0
        if pattern.type == "rest_pattern" and children(pattern):
            pattern, traits = children(pattern)[0], Trait.VARIADIC
            type_ = None if type_ is None else special(Form.INDEXED, type_, Builtin("Number"))
        if pattern.type == "identifier":
            at = self.parameter(pattern, type=type_, traits=traits)
        else:
            at = self.parameter(pattern, type=type_, traits=traits | Trait.UNSPELLED | Trait.UNBOUND, spelling="")
            self.declare(pattern, terms.Defined(at), Sort.VARIABLE, self.scope)
        value, function = self.read(default), self.definitions[self.function]
        if default and self.is_typed and (function.name or type_ is not None):  # else its context may give it a type
            self.initialise(at, value)
        if words & _PARAMETER_PROPERTY:
            traits = Trait.VIRTUAL | (Trait.OPTIONAL if node.type == "optional_parameter" else 0)
            self.define(pattern, Sort.FIELD, node, traits=traits, type=type_, value=value, scope=function.scope)

    def read_decorators(self, nodes: list[Node]) -> tuple[Term, ...]:
        decorators = tuple(self.first_child(node) for node in nodes if node.type == "decorator")
        for decorator in decorators:
            if isinstance(decorator, int):
                self.uses[decorator].is_annotation = True
        return decorators

    def on_return_statement(self, node: Node) -> Term:
        self.read_result(self.first_child(node) if children(node) else terms.Null())
        return None

    def read_result(self, value: Term) -> None:
        if self.function == NOWHERE or (function := self.definitions[self.function]).traits & Trait.GENERATOR:
            return
        self.expect(value, special(Form.EXPECTED_RESULT, terms.Defined(self.function)))
        is_outer_this = isinstance(value, terms.Own) and function.body not in self.this_in
        self.returns(Either((value,)) if is_outer_this else value)
