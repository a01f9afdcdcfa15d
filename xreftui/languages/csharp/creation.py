"""Reads what makes an object in C#: `new` in its forms, initialisers, tuples, lambdas and attributes."""

import re
from functools import cached_property

from tree_sitter import Node

from xreftui.languages.csharp.expressions import ExpressionReader, awaited, element_of, use_in
from xreftui.languages.csharp.facts import BY_REFERENCE, ENDS_WITHOUT_VALUE, MAY_BE_STATEMENT
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, nth, required
from xreftui.syntax.terms import Builtin, Either, New, Special, Term, TypeOf
from xreftui.syntax.tree import Sort, Trait

_STATEMENT_EXPRESSIONS = frozenset(
    f"{kind}_expression"
    for kind in (
        "invocation",
        "conditional_access",
        "assignment",
        "object_creation",
        "await",
        "throw",
        "prefix_unary",
        "postfix_unary",
    )
)


class CreationReader(ExpressionReader):
    def on_object_creation_expression(self, node: Node) -> Term:
        type_ = self.read_type(required(node, "type"))
        self.call_with(type_, field(node, "arguments"))
        self.read_against(field(node, "initializer"), New(type_))
        return New(type_)

    def on_implicit_object_creation_expression(self, node: Node) -> Term:
        use = self.construct(node.children[0], None, child_of_type(node, "argument_list"))
        self.uses[use].is_spelled = False  # so that the index knows the files that have one
        self.read_against(child_of_type(node, "initializer_expression"), Either((use,)))
        return Special("new", (use,))

    def on_initializer_expression(self, node: Node) -> Term:
        """It sets members and elements of an object, or adds to it. With no object, it lists an array's elements."""
        made = self.subject_of(node)
        if made is None:
            return Special("collection", self.listed(map(self.read, children(node))))
        for item in children(node):
            target = field(item, "left") if item.type == "assignment_expression" else None
            if target is not None and target.type in ("identifier", "element_binding_expression"):
                self._initialise_member(made, target, field(item, "right"))
            else:
                parts = children(item) if item.type == node.type else [item]
                self.call_unspelled(made, item, "Add", [self.read(part) for part in parts])
        return None

    def _initialise_member(self, made: Term, target: Node, written: Node | None) -> None:
        member = self.member_name(made, target) if target.type == "identifier" else self._indexed(made, target)
        if written is not None and written.type == "initializer_expression":
            self.read_against(written, member)
        else:
            self.assign(member, value := self.read(written))
            self.expect(value, TypeOf(member))

    def on_with_expression(self, node: Node) -> Term:
        copied = self.read(node.children[0])
        for item in children(node):
            if item.type == "with_initializer":
                self._initialise_member(copied, nth(item, 0), item.children[-1])
        return Either((copied,))

    def on_anonymous_object_creation_expression(self, node: Node) -> Term:
        """A member with no `Name =` takes the name of its value."""
        members: list[tuple[Node | None, Term]] = []
        parts = [part for part in node.children[2:-1] if not part.is_extra]
        for position, part in enumerate(parts):
            is_name = position + 1 < len(parts) and parts[position + 1].type == "="
            if not is_name and part.type not in ("=", ","):
                is_named = position >= 2 and parts[position - 1].type == "="
                members.append((parts[position - 2] if is_named else _last_name(part), self.read(part)))
        at = self.anonymous(node, Sort.TYPE, traits=Trait.FINAL)
        with self.inside(at):
            for name, value in members:
                if name is not None:
                    self.define(name, Sort.FIELD, type=TypeOf(value), skip=self.escape(name))
        return New(terms.Defined(at))

    def on_array_creation_expression(self, node: Node) -> Term:
        type_ = self.read_type(field(node, "type"))
        self.expect(self.read(child_of_type(node, "initializer_expression")), type_)
        return New(type_)

    def on_stackalloc_expression(self, node: Node) -> Term:
        return Builtin("Span", (TypeOf(element_of(self.on_array_creation_expression(node))),))

    def on_implicit_array_creation_expression(self, node: Node) -> Term:
        listed = self.read(child_of_type(node, "initializer_expression"))
        elements = listed.operands if isinstance(listed, Special) else (None,)
        return Builtin("Array", (Special("common", tuple(dict.fromkeys(elements))),))

    def on_collection_expression(self, node: Node) -> Term:
        return Special("collection", self.listed(map(self.read, children(node))))

    def on_collection_element(self, node: Node) -> Term:
        return self.first_child(node)

    def on_expression_element(self, node: Node) -> Term:
        return self.first_child(node)

    def on_spread_element(self, node: Node) -> Term:
        return element_of(self.first_child(node))

    def on_tuple_expression(self, node: Node) -> Term:
        elements = [element for element in children(node) if element.children]
        names = [field(element, "name") or self._inferred_name(element.children[-1]) for element in elements]
        values = tuple(self.read(element.children[-1]) for element in elements)
        return New(self.tuple_type(node, names, list(map(TypeOf, values)))) if any(names) else terms.Items(values)

    def _inferred_name(self, element: Node) -> Node | None:
        """An element takes the name of its value. No other file can see that name, so it matters only if this asks."""
        name = _last_name(element)
        return name if name is not None and self.data[name.start_byte : name.end_byte] in self._member_names else None

    @cached_property
    def _member_names(self) -> set[bytes]:
        return set(re.findall(rb"\.\s*(\w+)", self.data))

    # Functions

    def on_lambda_expression(self, node: Node) -> Term:
        parameters, body = field(node, "parameters"), field(node, "body") or child_of_type(node, "block")
        at = self.anonymous(node, Sort.FUNCTION, traits=Trait.ASYNC if "async" in self.modifiers(node) else 0)
        with self.inside(at) as function:
            self.read_attributes(node)
            function.type = self.read_type(field(node, "type"))
            if parameters is None:  # `delegate { }` stands for any signature
                function.parameters = (self.anonymous(node, Sort.PARAMETER, traits=Trait.VARIADIC),)
            elif parameters.type == "implicit_parameter":
                self.parameter(parameters, skip=self.escape(parameters))
            else:
                self.read_parameters(parameters)
            value = self.read(body)
            if body is not None and body.type != "block":
                self.returns(value)
                function.traits |= MAY_BE_STATEMENT if body.type in _STATEMENT_EXPRESSIONS else 0
            elif body is not None and self.data.find(b"throw", body.start_byte, body.end_byte) < 0:
                function.traits |= 0 if at in self._returned else ENDS_WITHOUT_VALUE
        return terms.Defined(at)

    on_anonymous_method_expression = on_lambda_expression

    def returns(self, value: Term) -> None:
        super().returns(value)
        function = self.definitions[self.function]
        if not function.name and function.type is None:
            self.expect(value, Special("returned", (terms.Defined(self.function),)))
        elif function.traits & Trait.ASYNC:
            self.expect(value, TypeOf(awaited(New(function.type))))

    def modifiers(self, node: Node) -> set[str]:
        return {self.text(child) for child in node.children if child.type == "modifier"}

    def read_parameters(self, listed: Node | None, sort: Sort = Sort.PARAMETER, scope: int | None = None) -> None:
        """The parser leaves the parts of a `params` parameter directly in the list."""
        if listed is None:
            return
        self.read_attributes(listed)
        for node in (*(child for child in children(listed) if child.type == "parameter"), listed):
            if not (name := field(node, "name")):
                continue
            words, type_ = self.modifiers(node), self.read_type(field(node, "type"))
            traits = BY_REFERENCE if words & {"ref", "out"} and "this" not in words else 0
            whole: Term = None
            if node is listed or "params" in words:
                traits, whole, type_ = Trait.VARIADIC, New(type_), _element_type(type_)
            if node is not listed:
                self.read_attributes(node)
            if child_of_type(node, "="):
                traits |= Trait.OPTIONAL
                self.expect(self.read(node.children[-1]), type_)
            at = self.define(name, sort, traits=traits, type=type_, value=whole, scope=scope, skip=self.escape(name))
            self._add_parameter(at)

    def _add_parameter(self, at: int) -> None:
        """The branches of an `#if` may each declare it."""
        parameter, function = self.definitions[at], self.definitions[self.function]
        first = self.bound(parameter.name, parameter.scope)
        if first is not None and first in function.parameters and parameter.name != "_":
            self.definitions[first].type = Either((self.definitions[first].type, parameter.type))
        else:
            function.parameters += (at,)

    def read_attributes(self, node: Node) -> tuple[Term, ...]:
        lists = (child for child in node.children if child.type == "attribute_list")
        return tuple(self.read(child) for listed in lists for child in children(listed) if child.type == "attribute")

    def on_attribute(self, node: Node) -> Term:
        """It calls a constructor, and `Name = value` then sets a member."""
        cls = self.read_type(required(node, "name"))
        arguments: list[Term] = []
        for argument in children(child_of_type(node, "attribute_argument_list")):
            name = field(argument, "name")
            if name and child_of_type(argument, "="):
                self._initialise_member(New(cls), name, nth(argument, -1))
            else:
                value = self.read(nth(argument, -1))
                arguments.append(self.label(name, use_in(cls), value) if name else value)
        if (use := use_in(cls)) is not None:
            self.uses[use].is_annotation = True
        return self.call(cls, arguments)


def _last_name(node: Node) -> Node | None:
    if node.type == "conditional_access_expression":
        node = node.children[-1]
    name = field(node, "name") if node.type in ("member_access_expression", "member_binding_expression") else node
    return name if name is not None and name.type == "identifier" else None


def _element_type(collection: Term) -> Term:
    """Of a `params` parameter."""
    if isinstance(collection, Special) and collection.name == "nullable":
        collection = collection.operands[0]
    if isinstance(collection, Builtin) and collection.arguments:
        return collection.arguments[0]
    return TypeOf(element_of(New(collection)))
