"""Reads expressions: names, calls, operators, literals and JSX."""

import re

from tree_sitter import Node

from xreftui.languages.ecmascript.annotations import AnnotationReader
from xreftui.languages.ecmascript.base import LAMBDAS, unwrapped
from xreftui.languages.ecmascript.forms import DEFAULT, EXPRESSION, OBJECT_LITERAL, Form, literal, special
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, fields, nth, required
from xreftui.syntax.terms import Builtin, Either, Special, Term, TypeOf
from xreftui.syntax.tree import NOWHERE, Access, Link, Sort, Trait

_FILLING_METHODS = frozenset({"push", "unshift", "splice", "add", "set", "fill"})
_TEST_FRAMEWORK = re.compile(
    rb"[fx]?(describe|context|suite|it|test|specify|bench|(before|after)(Each|All)?)(\.\w+)*(?=\s*[(`])"
)
_OPERATIONS = ("unary_expression", "binary_expression")
_LONGEST_TITLE = 100
_MOST_TESTS = 16  # that one condition is taken apart into
_BINARY_FORMS = {
    "||": Form.OR,
    "??": Form.OR,
    "&&": Form.AND,
    "+": Form.PLUS,
    "instanceof": Form.INSTANCEOF,
}


class ExpressionReader(AnnotationReader):
    # Names

    def on_this(self, node: Node) -> Term:
        return self.this_in.get(self.scope_of_this())

    def on_super(self, node: Node) -> Term:
        return terms.Parent(self.scope_of_this())

    def on_private_property_identifier(self, node: Node) -> Term:
        """As in `#size in pool`."""
        return self.member(None, node)

    def on_member_expression(self, node: Node) -> Term:
        name, owner = required(node, "property"), required(node, "object")
        if self.is_module_exports(node):
            self.is_module = True
            return special(Form.REQUIRE, terms.Defined(0))
        return self._awaiting(node, self.member(self.read_receiver(owner), name))

    on_nested_identifier = on_member_expression

    def is_module_exports(self, node: Node) -> bool:
        return node.end_byte - node.start_byte == len("module.exports") and self.text(node) == "module.exports"

    def read_receiver(self, node: Node) -> Term:
        """A cast to `any` quiets the compiler, and leaves the object what it was."""
        inner = unwrapped(node)
        if inner.type == "as_expression" and self.data.endswith(b" as any", 0, inner.end_byte):
            return self.read(nth(inner, 0))
        value = self.read(node)
        return value.operands[0] if isinstance(value, Special) and self._starts_with_await(node) else value

    def _awaiting(self, chain: Node, value: Term) -> Term:
        """The grammar takes `await a<T>().b` for `(await a)<T>().b`, so that `await` is moved to the end."""
        return special(Form.AWAIT, value) if self._starts_with_await(chain) else value

    def _starts_with_await(self, node: Node) -> bool:
        return self.data.startswith(b"await ", node.start_byte)

    def on_subscript_expression(self, node: Node) -> Term:
        key, whole = required(node, "index"), self.read_receiver(required(node, "object"))
        if (named := self.member_by_string(whole, key)) is not None:
            return self._awaiting(node, named)
        return self._awaiting(node, special(Form.SUBSCRIPT, whole, self.read_exactly(key)))

    def on_instantiation_expression(self, node: Node) -> Term:
        generic = self.read(nth(node, 0))
        self.read_type_arguments(node)
        return generic

    # Calls

    def on_call_expression(self, node: Node) -> Term:
        function, listed = required(node, "function"), required(node, "arguments")
        given = children(listed) if listed.type == "arguments" else []
        if given and (function.type == "import" or self.is_require(node)):
            return self._import_call(function, given)
        if function.type == "super":
            return self.call(self._super_constructor(function), self.read_arguments(given))
        self._name_test_callback(node, function, given)
        callee = self._read_callee(function)
        if isinstance(callee, Special) and callee.name == Form.SUBSCRIPT and isinstance(callee.operands[0], int):
            self.uses[callee.operands[0]].is_called_element = True
        if isinstance(callee, int) and self.uses[callee].name in _FILLING_METHODS:
            self.fill(self.uses[callee].receiver)
        arguments = self.read_arguments(given) if listed.type == "arguments" else self._template_arguments(listed)
        result = self.call(callee, arguments, self.read_type_arguments(node))
        return None if function.type in _OPERATIONS else self._awaiting(node, result)

    def _read_callee(self, function: Node) -> Term:
        """The grammar takes `!a<T>()` for `(!a)<T>()` too."""
        while function.type in _OPERATIONS and (operands := children(function)):
            for operand in operands[:-1]:
                self.read(operand)
            function = operands[-1]
        return self.read_receiver(function)

    def is_require(self, node: Node) -> bool:
        function = field(node, "function") if self.data.startswith(b"require", node.start_byte) else None
        return function is not None and self.text(function) == "require" and bool(children(field(node, "arguments")))

    def _import_call(self, function: Node, given: list[Node]) -> Term:
        module = self.read_specifier(given[0])
        self.read_arguments(given[1:])
        if function.type == "import":
            return Builtin("Promise", (TypeOf(module),))
        return self.required_from(module, function)

    def required_from(self, module: Term, place: Node) -> int:
        """What `require` gives is a use of the module's default export, if that is the whole of it."""
        self.is_module = True
        return self.member(special(Form.REQUIRE, module), place, spelling=DEFAULT)

    def _super_constructor(self, keyword: Node) -> int:
        cls = self.enclosing(Sort.TYPE)
        bases = self.definitions[cls].bases if cls is not None else ()
        return self.member(bases[0] if bases else None, keyword, link=Link.CONSTRUCTOR)

    def read_arguments(self, given: list[Node]) -> list[Term]:
        self.passed_objects.update(argument.id for argument in given if argument.type in ("object", "array"))
        arguments = [self.read_exactly(argument) for argument in given]
        return [
            terms.Spread() if node.type == "spread_element" else term
            for node, term in zip(given, arguments, strict=True)
        ]

    def _template_arguments(self, template: Node) -> list[Term]:
        self.read(template)
        return [terms.Spread()]

    def _name_test_callback(self, call: Node, function: Node, given: list[Node]) -> None:
        """The callback of a test is shown as the call, as in `it('adds')`."""
        callee = _TEST_FRAMEWORK.match(self.data, call.start_byte)
        lambdas = [node for node in given if node.type in LAMBDAS and not field(node, "name")] if callee else []
        if not (callee and lambdas) or self._is_in_ordinary_function():
            return
        if function.type == "member_expression" and function.end_byte > callee.end():
            return
        title = "" if given[0] == lambdas[0] else " ".join(self.text(given[0]).split())
        name = f"{callee[0].decode()}({title[:_LONGEST_TITLE]}{'…' if title[_LONGEST_TITLE:] else ''})"
        traits = Trait.UNBOUND | Trait.UNSPELLED
        self.named_lambdas[lambdas[0].id] = self.define(call, Sort.FUNCTION, traits=traits, spelling=name)

    def _is_in_ordinary_function(self) -> bool:
        return self.is_in_function() and not self.definitions[self.holder].name.endswith(")")

    def on_new_expression(self, node: Node) -> Term:
        cls = required(node, "constructor")
        callee = self.read(cls)
        if cls.type == "this":
            callee = self.member(special(Form.INSTANCE, callee), cls, link=Link.CONSTRUCTOR)
        arguments = self.read_arguments(children(field(node, "arguments")))
        return special(Form.NEW, self.call(callee, arguments, self.read_type_arguments(node)))

    def on_arrow_function(self, node: Node) -> Term:
        """A function expression with a name has that name, if it is bound to no other."""
        at = self.named_lambdas.pop(node.id, None)
        name = field(node, "name") if at is None else None
        if name:
            with self.block():
                self.read_function(at := self.define(name, Sort.FUNCTION, node, traits=EXPRESSION), node)
        else:
            self.read_function(at := at or self.anonymous(node, Sort.FUNCTION), node)
        return terms.Defined(at)

    on_function_expression = on_generator_function = on_arrow_function

    # Operators

    def on_await_expression(self, node: Node) -> Term:
        return special(Form.AWAIT, self.first_child(node))

    def on_yield_expression(self, node: Node) -> Term:
        yielded = self.first_child(node)
        self.returns(special(Form.ELEMENT, yielded) if child_of_type(node, "*") else yielded)
        return None

    def on_spread_element(self, node: Node) -> Term:
        return special(Form.ELEMENT, self.first_child(node))

    def on_sequence_expression(self, node: Node) -> Term:
        values = [self.read(part) for part in children(node)]
        return values[-1] if values else None

    def on_as_expression(self, node: Node) -> Term:
        value, parts = self.read(nth(node, 0)), children(node)
        if len(parts) == 1:  # `as const`
            match value:
                case Builtin("Array", (TypeOf(Either(items)),)) if (
                    len(items) <= 8 and b"..." not in self.data[node.start_byte : node.end_byte]
                ):
                    return terms.Items(items)
            return value
        self.expect(value, type_ := self.read_type(parts[1]))
        return terms.New(type_)

    def on_type_assertion(self, node: Node) -> Term:
        operand, written = nth(node, 1), nth(nth(node, 0), 0)
        if self.text(written) == "const":
            return self.read(operand)
        type_ = self.read_type(written)
        self.expect(self.read(operand), type_)
        return terms.New(type_)

    def on_satisfies_expression(self, node: Node) -> Term:
        written, value = nth(node, 1), self.read(nth(node, 0))
        self.expect(value, self.read_type(written))
        return value

    def on_unary_expression(self, node: Node) -> Term:
        operator, operand = required(node, "operator").type, self.read(field(node, "argument"))
        if operator == "delete":
            self.update(operand)
        if operator in ("!", "typeof"):
            return special(Form.NOT if operator == "!" else Form.TYPEOF, operand)
        return terms.Null() if operator == "void" else Builtin("Boolean" if operator == "delete" else "Number")

    def on_binary_expression(self, node: Node) -> Term:
        operator, rest = required(node, "operator").type, required(node, "right")
        if operator == "in":
            return self._has_key(required(node, "left"), self.read(rest))
        left = self.read_exactly(field(node, "left"))
        if operator in ("&&", "||", "??"):
            if operator != "??":
                self.narrow_by(left, operator == "&&", rest.start_byte, rest.end_byte)
            with self.branch(rest):
                return special(_BINARY_FORMS[operator], left, self.read(rest))
        right = self.read_exactly(rest)
        if operator in ("===", "==", "!==", "!="):
            equals = special(Form.EQUALS, left, right)
            return special(Form.NOT, equals) if operator.startswith("!") else equals
        if operator in _BINARY_FORMS:
            return special(_BINARY_FORMS[operator], left, right)
        return Builtin("Boolean" if operator in ("<", "<=", ">", ">=") else "Number")

    def _has_key(self, key: Node, whole: Term) -> Term:
        if (named := self.member_by_string(whole, key)) is None:
            return special(Form.IN, self.read(key), whole)
        self.uses[named].access = Access.NONE
        return special(Form.IN, literal("String", self.unquoted(key)), whole)

    def on_ternary_expression(self, node: Node) -> Term:
        ways = {True: required(node, "consequence"), False: required(node, "alternative")}
        test, values = self.read(field(node, "condition")), []
        for outcome, way in ways.items():
            self.narrow_by(test, outcome, way.start_byte, way.end_byte)
            with self.branch(way):
                values.append(self.read(way))
        return Either(tuple(values))

    def narrow_by(self, condition: Term, outcome: bool, start: int, end: int) -> None:
        """Note what a condition tells of the code between two offsets, if it had that outcome."""
        pending = [(condition, outcome)]
        for test, passed in pending:
            match test:
                case Special(Form.NOT, (operand,)):
                    pending.append((operand, not passed))
                case Special(Form.AND | Form.OR as form, operands) if passed == (form == Form.AND):
                    pending += [(operand, passed) for operand in operands if len(pending) < _MOST_TESTS]
                case _:
                    for variable in self._tested_by(test):
                        self.narrow(
                            variable, start, end, special(Form.PASSED if passed else Form.FAILED, variable, test)
                        )

    def _tested_by(self, test: Term) -> list[Term]:
        """The variables whose types a test may tell."""
        match test:
            case Special(Form.INSTANCEOF, (variable, _)) | Special(Form.IN, (_, variable)):
                return [variable]
            case Special(Form.EQUALS, (Special(Form.TYPEOF, (variable,)), _)):
                return [variable]
            case Special(Form.EQUALS, (int(discriminant), other)) if self.is_typed and other != terms.Null():
                return [self.uses[discriminant].receiver]
            case Special(Form.OR, (_, last)):
                return self._tested_by(last)
            case int(at) if (arguments := self.uses[at].arguments) is not None:
                return [arguments[0] if arguments else self.uses[at].receiver]
        return []

    # Arrays and objects

    def on_array(self, node: Node) -> Term:
        items = children(node)
        if node.id in self.passed_objects:
            self.passed_objects.update(item.id for item in items if item.type == "object")
        values = self.listed(self.read(item) for item in items)
        return Builtin("Array", (TypeOf(Either(values if len(values) <= 8 else tuple(dict.fromkeys(values)))),))

    def on_object(self, node: Node) -> Term:
        at = self.object_literal(node)
        self.read_properties(at, node, special(Form.THIS, terms.Defined(at)))
        return terms.New(terms.Defined(at))

    def object_literal(self, node: Node) -> int:
        at = self.anonymous(node, Sort.TYPE, traits=OBJECT_LITERAL)
        with self.inside(at):
            return at

    def read_properties(self, owner: int, node: Node, this: Term) -> None:
        """Define the properties of an object literal as members of `owner`."""
        # The lambdas among a call's options belong to the function around it, as those among its arguments do.
        is_passed = node.id in self.passed_objects
        names_lambdas, body = not (is_passed and self.is_in_function()), self.definitions[owner].body
        for part in children(node):
            key, value = field(part, "key") or field(part, "name") or part, field(part, "value")
            if part.type == "method_definition":
                self.read_method(part, body, this)
            elif part.type == "spread_element":
                self.spread_into(owner, self.first_child(part))
            elif part.type == "shorthand_property_identifier":
                self.define_property(owner, part, part, self.read(part))
            elif part.type == "pair" and value:
                name = self.name_of_key(key)
                if is_passed:
                    self.passed_objects.add(value.id)
                self.give_this(value, this)
                at = self.define_by_value(name, value, part, body, Trait.VIRTUAL) if names_lambdas else None
                if at is None:
                    self.define_property(owner, name, part, self.read_exactly(value))
                else:
                    self.expect(terms.Defined(at), self.expected_member(owner, name))
            else:
                self.read(part)

    def spread_into(self, owner: int, value: Term) -> None:
        """A later spread hides an earlier one."""
        self.definitions[owner].bases = (TypeOf(value), *self.definitions[owner].bases)

    def define_property(self, owner: int, name: Node, whole: Node, value: Term) -> None:
        """Its key is a use too: of the member of the type that the literal is given as."""
        self.define(name, Sort.FIELD, whole, traits=Trait.VIRTUAL, value=value, scope=self.definitions[owner].body)
        self.expect(value, self.expected_member(owner, name))
        if name.type not in ("computed_property_name", "string", "number"):
            key = self.member(special(Form.KEY, terms.Defined(owner)), name)
            self.assign(key, value)
            self.uses[key].until = 0  # it replaces no earlier value

    def expected_member(self, owner: int, name: Node) -> Term:
        return special(Form.EXPECTED_MEMBER, terms.Defined(owner), literal("String", self.text(name)))

    # JSX

    def on_jsx_opening_element(self, node: Node) -> Term:
        """An element calls its component with an object of its attributes."""
        component, attributes = self._component(node), fields(node, "attribute")
        type_arguments = self.read_type_arguments(node)
        props = self.object_literal(node) if attributes and component is not None else NOWHERE
        for attribute in attributes:
            name, *written = children(attribute) or [attribute]
            if attribute.type != "jsx_attribute":
                spread = self.first_child(name)
                if props != NOWHERE:
                    self.spread_into(props, spread)
                continue
            value = self.read_exactly(written[0]) if written else Builtin("Boolean")
            if props != NOWHERE and name.type == "property_identifier":
                self.define_property(props, name, attribute, value)
            elif name.type == "property_identifier":
                self.note_no_symbol(name)
        self.call(component, [terms.New(terms.Defined(props)) if props != NOWHERE else None], type_arguments)
        return None

    on_jsx_self_closing_element = on_jsx_opening_element

    def on_jsx_closing_element(self, node: Node) -> Term:
        if isinstance(component := self._component(node), int):
            self.uses[component].access = Access.NONE
        return None

    def _component(self, tag: Node) -> Term:
        """A name in lower case is no variable, but an element of the host."""
        name = field(tag, "name")
        if name is None or name.type == "jsx_namespace_name":
            return None
        is_intrinsic = name.type == "identifier" and (self.text(name)[:1].islower() or "-" in self.text(name))
        return self.note_no_symbol(name) if is_intrinsic else self.read(name)
