"""Reads Python's expressions."""

import re

from tree_sitter import Node

from xreftui.languages.python.narrowing import NarrowingReader
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, fields, nth, required
from xreftui.syntax.terms import Builtin, Either, Special, Term, TypeOf, invoke
from xreftui.syntax.tree import NOWHERE, Sort, Trait

_TYPING = re.compile(
    r"(?:(?:typing|typing_extensions|t|te|tp|abc|cabc|collections\.abc)\.)?(cast|Union|Optional|Callable|Literal"
    r"|Annotated|[Tt]ype|[Tt]uple|[Ll]ist|[Dd]ict|[Ss]et|Iterable|Iterator|Sequence|(?:Mutable)?Mapping|Awaitable)"
)
_FILLING_METHODS = frozenset({"append", "appendleft", "add", "extend", "insert", "update", "setdefault", "put"})
_COMPREHENSIONS = {
    "list_comprehension": "list",
    "set_comprehension": "set",
    "dictionary_comprehension": "dict",
    "generator_expression": "Iterator",
}


def element_of(iterable: Term) -> Term:
    return invoke(invoke(iterable, "__iter__"), "__next__")


class ExpressionReader(NarrowingReader):
    def bind(self, target: Node, value: Term, whole: Node) -> None:
        """Assign to a name, an attribute or a pattern."""
        raise NotImplementedError

    def read_parameters(self, parameters: Node | None, *, has_self: bool) -> None:
        raise NotImplementedError

    # Names and calls

    def on_call(self, node: Node) -> Term:
        function, listed = required(node, "function"), required(node, "arguments")
        callee = self.read(function)
        given = [listed] if listed.type == "generator_expression" else children(listed)
        name = self.uses[callee].name if isinstance(callee, int) else ""
        is_cast = name == "cast" and len(given) == 2 and _TYPING.fullmatch(self.text(function))
        arguments: list[Term] = [Special("type", (self.read_type(given[0]),))] if is_cast else []
        arguments += [self._argument(argument, callee) for argument in given[len(arguments) :]]
        result = self.call(callee, arguments)
        if name in _FILLING_METHODS and isinstance(callee, int):
            self.fill(self.uses[callee].receiver)
        if function.type != "identifier":
            return result
        if name == "isinstance" and len(given) == 2:
            self.note_isinstance(node, given[0], *arguments)
        if name == "type" and len(given) == 1 and self.bound(name) is None:
            return self.member(arguments[0], function, spelling="__class__")
        return terms.Parent(self.scope) if name == "super" else result

    def _argument(self, node: Node, callee: Term) -> Term:
        if node.type == "keyword_argument" and (name := field(node, "name")):
            return self.label(name, callee, self.read(field(node, "value")))
        value = self.read(node)
        return terms.Spread() if node.type in ("list_splat", "dictionary_splat") else value

    def on_subscript(self, node: Node) -> Term:
        if self._is_form_of_typing(node):
            return Special("type", (self.read_type(node),))
        whole, indices = self.read(field(node, "value")), fields(node, "subscript")
        read = [self.read(index) for index in indices]
        if isinstance(whole, int) and (parent := node.parent) and field(parent, "function") == node:
            self.uses[whole].is_called_element = True
        if len(indices) == 1 and indices[0].type == "slice":
            return whole if not isinstance(whole, int) else Either((whole,))
        element = Special("subscript", (whole, *read))
        if len(indices) == 1 and (text := self.text(indices[0])).removeprefix("-").isdigit() and len(text) < 4:
            return terms.Item(whole, int(text), element)
        return element

    def _is_form_of_typing(self, subscript: Node) -> bool:
        """Its arguments are types, even where they are strings or lists, as in `Hook = Callable[["Pool"], None]`."""
        value = required(subscript, "value")
        form = _TYPING.fullmatch(self.text(value)) if value.end_byte - value.start_byte < 40 else None
        if not form or form[1] == "cast":
            return False
        own = self.bound(form[1]) or self.bound(form[1], 0)
        return value.type == "attribute" or own is None or self.definitions[own].sort is Sort.IMPORT

    def on_lambda(self, node: Node) -> Term:
        at = self.anonymous(node, Sort.FUNCTION)
        self.read_lambda(at, node)
        return terms.Defined(at)

    def read_lambda(self, at: int, node: Node) -> None:
        with self.inside(at):
            self.read_parameters(field(node, "parameters"), has_self=False)
            self.returns(self.read(field(node, "body")))

    def on_await(self, node: Node) -> Term:
        return Special("await", (self.first_child(node),))

    def on_yield(self, node: Node) -> Term:
        yielded = self.first_child(node)
        if self.function != NOWHERE:
            self.definitions[self.function].traits |= Trait.GENERATOR
            self.returns(element_of(yielded) if child_of_type(node, "from") else yielded)
        return None

    # Operators

    def on_boolean_operator(self, node: Node) -> Term:
        test, rest = required(node, "left"), required(node, "right")
        left = self.read(test)
        is_and = self.text(required(node, "operator")) == "and"
        self.narrow_by(test, is_and, rest.start_byte, rest.end_byte)
        with self.branch(rest):
            right = self.read(rest)
        return Either((right,)) if is_and else Either((left, right))

    def on_conditional_expression(self, node: Node) -> Term:
        chosen, test, other = nth(node, 0), nth(node, 1), nth(node, 2)
        self.read(test)
        self.narrow_by(test, True, chosen.start_byte, chosen.end_byte)
        self.narrow_by(test, False, other.start_byte, other.end_byte)
        return Either((self.read(chosen), self.read(other)))

    def on_binary_operator(self, node: Node) -> Term:
        operands = self.read(field(node, "left")), self.read(field(node, "right"))
        return Special(self.text(required(node, "operator")), operands)

    def on_comparison_operator(self, node: Node) -> Term:
        self.read_children(node)
        return Builtin("bool") if child_of_type(node, "is", "in", "is not", "not in") else None

    def on_not_operator(self, node: Node) -> Term:
        self.read_children(node)
        return Builtin("bool")

    # Containers

    def on_string(self, node: Node) -> Term:
        self.string(node)
        prefix = self.data[node.start_byte : node.start_byte + 3].lower().partition(b'"')[0].partition(b"'")[0]
        return Builtin("bytes" if b"b" in prefix else "str")

    def on_concatenated_string(self, node: Node) -> Term:
        return self.first_child(node)

    def on_list(self, node: Node) -> Term:
        return Builtin(node.type, (TypeOf(Either(self._items(node))),))

    on_set = on_list

    def on_tuple(self, node: Node) -> Term:
        items = self._items(node)
        is_spread = child_of_type(node, "list_splat", "parenthesized_list_splat")
        return Builtin("tuple", (TypeOf(Either(items)),)) if is_spread or len(items) > 16 else terms.Items(items)

    on_expression_list = on_tuple

    def _items(self, node: Node) -> tuple[Term, ...]:
        items = self.listed(self.read(child) for child in children(node))
        return items if len(items) <= 16 else tuple(dict.fromkeys(items))

    def on_list_splat(self, node: Node) -> Term:
        return element_of(self.first_child(node))

    def on_dictionary(self, node: Node) -> Term:
        pairs = [self._pair(child) for child in children(node)]
        keys, values = (tuple(dict.fromkeys(pair[at] for pair in pairs)) for at in (0, 1))
        return Builtin("dict", (TypeOf(Either(keys)), TypeOf(Either(self.listed(values)))))

    def _pair(self, node: Node) -> tuple[Term, Term]:
        if node.type == "pair":
            return self.read(field(node, "key")), self.read(field(node, "value"))
        self.read(node)
        return None, None

    def on_list_comprehension(self, node: Node) -> Term:
        body, outer = required(node, "body"), self.scope
        with self.block():
            for position, clause in enumerate(children(node)[1:]):
                if clause.type == "for_in_clause":
                    self._for_clause(clause, outer if position == 0 else self.scope)
                else:
                    self.read(clause)
                    for test in children(clause):
                        self.narrow_by(test, True, body.start_byte, body.end_byte)
                        self.narrow_by(test, True, clause.end_byte, node.end_byte)
            made = self._pair(body) if body.type == "pair" else (self.read(body),)
        return Builtin(_COMPREHENSIONS[node.type], tuple(map(TypeOf, made)))

    on_set_comprehension = on_dictionary_comprehension = on_generator_expression = on_list_comprehension

    def _for_clause(self, clause: Node, scope: int) -> None:
        """The first iterable is evaluated outside the comprehension."""
        with self.in_scope(scope):
            iterables = [self.read(iterable) for iterable in fields(clause, "right")]
        if target := field(clause, "left"):
            is_plain = len(iterables) == 1 and not child_of_type(clause, "async")
            self.bind(target, element_of(iterables[0]) if is_plain else None, target)
