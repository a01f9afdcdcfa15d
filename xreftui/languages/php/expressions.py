"""Reads PHP's expressions."""

import re
from functools import cached_property
from typing import ClassVar

from tree_sitter import Node

from xreftui.languages.php.facts import INCLUDES
from xreftui.languages.php.names import NameReader
from xreftui.model.reference import Kind
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, nth, required
from xreftui.syntax.terms import Builtin, Either, New, Special, Term, TypeOf, invoke
from xreftui.syntax.tree import NOWHERE, Link, Sort, Trait, Want

NAMES = ("name", "qualified_name", "relative_name")
_INCLUDED = re.compile(r"""\(?(?:(?:__DIR__|dirname\(__FILE__\))\s*\.\s*["']/|["'](?!/))([^"'$]+)["']\)?""")
_QUOTED_NAME = re.compile(r"""["']\\*[^\W\d]\w*(?:\\+\w+)*["']""")
_FILLING_FUNCTIONS = ("array_push", "array_unshift", "array_splice")
_CALLBACKS = {  # the position of the callback that each takes
    **dict.fromkeys(("array_map", "call_user_func", "call_user_func_array", "function_exists", "ob_start"), 0),
    **dict.fromkeys(("register_shutdown_function", "set_error_handler", "set_exception_handler"), 0),
    **dict.fromkeys(("array_filter", "array_reduce", "array_walk", "preg_replace_callback"), 1),
    **dict.fromkeys(("usort", "uasort", "uksort"), 1),
    "spl_autoload_register": 0,
}
_SUPERGLOBAL = re.compile(r"GLOBALS|_(?:GET|POST|SERVER|ENV|COOKIE|FILES|REQUEST|SESSION)")
_MOST_ELEMENTS = 20  # of a literal, for its type to be worked out


def element_of(iterable: Term) -> Term:
    return Special("element", (iterable,))


class ExpressionReader(NameReader):
    parentheses = "parenthesized_expression error_suppression_expression by_ref"
    nulls = "null"
    constants: ClassVar = {"integer": "int", "float": "float"}
    strings: ClassVar = {"string text nowdoc encapsed_string heredoc_body shell_command_expression": "string"}
    interpolations = (
        "variable_name dynamic_variable_name member_access_expression nullsafe_member_access_expression"
        " member_call_expression nullsafe_member_call_expression subscript_expression function_call_expression"
        " scoped_call_expression scoped_property_access_expression class_constant_access_expression"
    )

    @cached_property
    def variables(self) -> dict[tuple[int, str], int]:
        """Those so far, parameters among them, by scope and name."""
        return {}

    @cached_property
    def captured(self) -> set[tuple[int, str]]:
        """The variables that a closure's `use` takes from around it, each with the closure's scope."""
        return set()

    @cached_property
    def arrow_functions(self) -> set[int]:
        """Their scopes. They see all the variables around them."""
        return set()

    @cached_property
    def _tests(self) -> dict[int, tuple[Term, Term]]:
        """The variable and the class of each `instanceof`, by its node."""
        return {}

    # Variables

    def variable_scope(self) -> int:
        """That of the function, or else the file's: a namespace has no variables."""
        return 0 if self.function == NOWHERE else self.definitions[self.function].body

    def known_variable(self, name: str) -> int | None:
        scope = self.variable_scope()
        while (at := self.variables.get((scope, name))) is None:
            if scope not in self.arrow_functions and (scope, name) not in self.captured:
                return None
            scope = self.scopes[scope].parent
            scope = scope if self.definitions[self.scopes[scope].owner].sort is Sort.FUNCTION else 0
        return at

    def define_variable(self, node: Node, value: Term) -> int:
        at = self.define(node, Sort.VARIABLE, value=value, scope=self.variable_scope(), skip=1)
        self.variables[self.variable_scope(), self.definitions[at].name] = at
        return at

    def on_variable_name(self, node: Node) -> Term:
        """A function's variable is defined where it first stands, since a call may fill it by reference."""
        name = self.text(node)[1:]
        if name == "this":
            return terms.Own(self.scope)
        if _SUPERGLOBAL.fullmatch(name):
            return Builtin("array")
        if self.function != NOWHERE and self.known_variable(name) is None:
            self.define_variable(node, None)
        return self.use(node, Want.DATA, skip=1)

    def on_dynamic_variable_name(self, node: Node) -> Term:
        """In a string, `${name}` is `$name`."""
        inner = nth(node, 0)
        return self.use(inner, Want.DATA) if inner.type == "name" else self.read_children(node)

    def on_boolean(self, node: Node) -> Term:
        return terms.Null() if self.text(node).lower() == "false" else Builtin("bool")

    def on_heredoc(self, node: Node) -> Term:
        self.read_children(node)
        return Builtin("string")

    # Members and calls

    def _member(self, receiver: Term, name: Node, want: Want, link: Link = Link.MEMBER) -> Term:
        if name.type == "name":
            return self.member(receiver, name, want, link=link)
        self.read(name)
        return None

    def on_member_access_expression(self, node: Node) -> Term:
        name = required(node, "name")
        return self._member(self.read(field(node, "object")), name, Want.DATA)

    on_nullsafe_member_access_expression = on_member_access_expression

    def on_member_call_expression(self, node: Node) -> Term:
        name = required(node, "name")
        return self._call_method(self._member(self.read(field(node, "object")), name, Want.FUNCTION), node)

    def _call_method(self, method: Term, node: Node) -> Term:
        result = self.call_with(method, node)
        if isinstance(method, int) and self.uses[method].name == "assertInstanceOf":
            cls, variable, *_ = *(self.uses[method].arguments or ()), None, None
            self.narrow(variable, node.end_byte, self.until, Special("asserted", (method, cls, variable)))
        return result

    on_nullsafe_member_call_expression = on_member_call_expression

    def _class_before_colons(self, node: Node) -> tuple[Term, Link]:
        """Only after `static::` or an object may an override run."""
        word = self.text(node).lower() if node.type in ("relative_scope", "name") else ""
        if word in ("self", "parent", "static"):
            return New(self.name_of_type(node)), Link.MEMBER if word == "static" else Link.SCOPE
        return self.read_name(node, Want.TYPE) if node.type in NAMES else self.read(node), Link.MEMBER

    def on_scoped_call_expression(self, node: Node) -> Term:
        name, (cls, link) = required(node, "name"), self._class_before_colons(required(node, "scope"))
        return self._call_method(self._member(cls, name, Want.FUNCTION, link), node)

    def on_scoped_property_access_expression(self, node: Node) -> Term:
        name, (cls, link) = required(node, "name"), self._class_before_colons(required(node, "scope"))
        return self.member(cls, name, Want.DATA, link=link, skip=1) if name.type == "variable_name" else self.read(name)

    def on_class_constant_access_expression(self, node: Node) -> Term:
        name, (cls, link) = nth(node, 1), self._class_before_colons(nth(node, 0))
        if self.text(name).lower() == "class":
            return Either((cls,)) if nth(node, 0).type in NAMES else Special("class", (TypeOf(cls),))
        return self._member(cls, name, Want.VALUE, link)

    def on_function_call_expression(self, node: Node) -> Term:
        function = required(node, "function")
        callee = self.read_name(function, Want.FUNCTION) if function.type in NAMES else self.read(function)
        result = self.call_with(callee, node)
        if function.type in NAMES and isinstance(callee, int) and (arguments := self.uses[callee].arguments):
            name = self.uses[callee].name.lower()
            if name in _FILLING_FUNCTIONS:
                self.fill(arguments[0])
            elif name in _CALLBACKS:
                self._read_global_name(children(field(node, "arguments"))[_CALLBACKS[name] :][:1], Want.FUNCTION)
            elif name in ("defined", "constant"):
                self._read_global_name(children(field(node, "arguments"))[:1], Want.VALUE)
            elif name == "compact":
                self._read_compact(node)
            elif name == "assert" and (block := node.parent and node.parent.parent):
                self.narrow_by(nth(nth(required(node, "arguments"), 0), -1), True, node.end_byte, block.end_byte)
        return result

    def _read_global_name(self, arguments: list[Node], want: Want) -> None:
        """A string that names a function or a constant starts at the global namespace."""
        for string in (nth(argument, -1) for argument in arguments):
            if string.type in ("string", "encapsed_string") and _QUOTED_NAME.fullmatch(self.text(string)):
                span = string.start_byte + 1, string.end_byte - 1
                self.uses[self.read_name(string, want, span, within="")].kind = Kind.STRING

    def _read_compact(self, call: Node) -> None:
        """Its strings name variables."""
        for argument in children(field(call, "arguments")):
            if word := self.word_in(nth(argument, -1)):
                self.uses[self.use(word, Want.DATA)].kind = Kind.STRING

    def call_with(self, callee: Term, node: Node) -> Term:
        """`name(...)` calls nothing, but makes a closure."""
        listed = child_of_type(node, "arguments")
        if child_of_type(listed, "variadic_placeholder"):
            return callee
        return self.call(callee, [self._argument(argument, callee) for argument in children(listed)])

    def _argument(self, node: Node, callee: Term) -> Term:
        if node.type != "argument":
            return self.read(node)
        label, value = field(node, "name"), self.read(nth(node, -1))
        return self.label(label, callee, value) if label else value

    def on_variadic_unpacking(self, node: Node) -> Term:
        self.read_children(node)
        return terms.Spread()

    def on_object_creation_expression(self, node: Node) -> Term:
        written = nth(node, 0)
        if written.type == "anonymous_class":
            return self.read(written)
        if written.type == "name" and (word := self.text(written).lower()) in ("self", "static", "parent"):
            cls = self.name_of_type(written)
            self.call_with(use := self.member(cls, written, link=Link.CONSTRUCTOR, spelling=word), node)
            self.uses[use].is_spelled = word != "static"  # so that the index knows the files that have one
            return cls if word == "static" else New(cls)
        return self.call_with(self.read_name(written, Want.TYPE) if written.type in NAMES else self.read(written), node)

    # Arrays

    def on_array_creation_expression(self, node: Node) -> Term:
        elements = [element for element in children(node) if children(element)]
        values = self.listed(map(self._element, elements))
        if len(elements) == 2 and (method := self._callable(elements, values[0])) is not None:
            return method
        distinct = tuple(dict.fromkeys(values))
        return Builtin("array", (None, TypeOf(Either(distinct))) if 0 < len(distinct) <= _MOST_ELEMENTS else ())

    def _element(self, node: Node) -> Term:
        *key, value = children(node)
        self.read(key[0] if key else None)
        return element_of(self.first_child(value)) if value.type == "variadic_unpacking" else self.read(value)

    def _callable(self, elements: list[Node], receiver: Term) -> Term:
        """`[$this, 'name']` and `[Pool::class, 'name']` are how a method is passed."""
        first, word = nth(elements[0], 0), self.word_in(nth(elements[1], 0))
        is_class = first.type == "class_constant_access_expression" and self.text(nth(first, -1)) == "class"
        is_object = first.type in ("variable_name", "member_access_expression")
        if word is None or not (is_class or is_object) or any(element.named_child_count > 1 for element in elements):
            return None
        use = self.member(receiver, word, Want.FUNCTION)
        self.uses[use].kind = Kind.STRING
        return use

    def on_subscript_expression(self, node: Node) -> Term:
        whole, index = self.read(nth(node, 0)), next(iter(children(node)[1:]), None)
        is_bare_key = index is not None and index.type == "name" and node.parent and node.parent.type in self._builtins
        element = invoke(whole, "offsetGet", None if is_bare_key else self.read(index))
        if index is not None and index.type == "integer" and (text := self.text(index)).isdigit() and len(text) < 3:
            return terms.Item(whole, int(text), element)
        if index is not None and isinstance(whole, int) and (key := self.word_in(index)):
            return Special("keyed", (whole, terms.Labelled(f"[{self.text(key)}]", element)))
        return element

    # Operators

    def on_binary_expression(self, node: Node) -> Term:
        left, right, operator = required(node, "left"), required(node, "right"), required(node, "operator").type
        first = self.read(left)
        if operator == "instanceof":
            self._tests[node.id] = first, self.read_type(right)
            return Builtin("bool")
        if operator not in ("&&", "||", "and", "or", "??"):
            self.read(right)
            return Builtin("array" if operator == "+" else "string") if operator != "|>" else None
        if operator != "??":
            self.narrow_by(left, operator in ("&&", "and"), right.start_byte, right.end_byte)
        with self.branch(right):
            second = self.read(right)
        return Either((first, second)) if operator == "??" else Builtin("bool")

    def narrow_by(self, test: Node, outcome: bool, start: int, end: int) -> None:
        """Note what the `instanceof`s in a test tell, between two offsets at which it has had that outcome."""
        pending = [(test, outcome)]
        for node, holds in pending:
            operator = self.text(sign) if (sign := field(node, "operator")) else ""
            if node.id in self._tests and holds:
                variable, cls = self._tests[node.id]
                self.narrow(variable, start, end, Special("narrowed", (cls, variable)))
            elif len(pending) > _MOST_ELEMENTS:
                return
            elif node.type == "parenthesized_expression" or operator == "!":
                pending += [(part, holds != (operator == "!")) for part in children(node)]
            elif operator in (("&&", "and") if holds else ("||", "or")):
                pending += [(part, holds) for part in children(node)]

    def on_conditional_expression(self, node: Node) -> Term:
        test, chosen, other = required(node, "condition"), field(node, "body"), required(node, "alternative")
        values = [self.read(test)]
        for part, outcome in ((chosen, True), (other, False)):
            if part is not None:
                self.narrow_by(test, outcome, part.start_byte, part.end_byte)
                with self.branch(part):
                    values.append(self.read(part))
        return Either(tuple(values[-2:]))

    def on_match_expression(self, node: Node) -> Term:
        self.read(field(node, "condition"))
        results = []
        for arm in children(field(node, "body")):
            with self.branch(arm):
                self.read(tests := field(arm, "conditional_expressions"))
                if len(children(tests)) == 1:
                    self.narrow_by(children(tests)[0], True, arm.children[0].end_byte, arm.end_byte)
                results.append(self.read(field(arm, "return_expression")))
        return Either(tuple(results))

    def on_cast_expression(self, node: Node) -> Term:
        self.read(field(node, "value"))
        word = self.text(required(node, "type")).lower()
        return None if word == "object" else Builtin("array" if word == "array" else "string")

    def on_clone_expression(self, node: Node) -> Term:
        value = self.first_child(node)
        return value if isinstance(value, terms.Own) else Either((value,))

    def on_unary_op_expression(self, node: Node) -> Term:
        self.read_children(node)
        return Builtin("int")

    def on_update_expression(self, node: Node) -> Term:
        self.update(self.first_child(node))
        return Builtin("int")

    def on_throw_expression(self, node: Node) -> Term:
        self.read_children(node)
        return terms.Null()

    def on_yield_expression(self, node: Node) -> Term:
        yielded = next(iter(children(node)), None)
        if yielded is not None and yielded.type == "array_element_initializer":
            value = self._element(yielded)
        else:
            value = element_of(self.read(yielded))
        if self.function != NOWHERE:
            self.definitions[self.function].traits |= Trait.GENERATOR
            self.returns(value)
        return None

    def on_unset_statement(self, node: Node) -> Term:
        for target in children(node):
            self.update(self.read(target))
        return None

    def on_require_expression(self, node: Node) -> Term:
        """The path is known if it is a plain string, or one that is added to the folder of this file."""
        if self.function != NOWHERE:
            self.definitions[self.function].traits |= INCLUDES
        if path := _INCLUDED.fullmatch(self.text(nth(node, 0))):
            self.module_named("./" + path[1].removeprefix("./"))
        return self.read_children(node)

    on_require_once_expression = on_include_expression = on_include_once_expression = on_require_expression

    def _ignore(self, node: Node) -> Term:
        return None

    on_goto_statement = on_named_label_statement = on_declare_directive = _ignore

    def word_in(self, node: Node) -> Node | None:
        """The content of a string that is one word."""
        parts = children(node) if node.type in ("string", "encapsed_string") else []
        return parts[0] if len(parts) == 1 and self.text(parts[0]).isidentifier() else None
