"""Reads PHP's declarations: namespaces, imports, classes with their members, and functions."""

import re

from tree_sitter import Node

from xreftui.languages.php.docs import Tag, TagReader, documented, tags_of
from xreftui.languages.php.facts import BY_REFERENCE, CLOSURE, CONSTANT, MIXIN, PROMOTED
from xreftui.languages.php.statements import StatementReader
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, nth, required
from xreftui.syntax.terms import Builtin, New, Term
from xreftui.syntax.tree import NOWHERE, Access, Link, Sort, Trait, Want

_IMPORTED = {"function": Want.FUNCTION, "const": Want.VALUE}
_CLASS_TRAITS = {"interface_declaration": Trait.INTERFACE, "trait_declaration": MIXIN, "enum_declaration": Trait.FINAL}
_TEST = re.compile(rb"(describe|it|test|(?:before|after)(?:Each|All))\(")
_LONGEST_TITLE = 60
_LAMBDAS = ("anonymous_function", "arrow_function")
_LINKING_TAGS = ("see", "link", "uses", "covers", "coversDefaultClass")


class PhpReader(StatementReader):
    def read_file(self, root: Node) -> None:
        self.scopes[0].package = ""
        super().read_file(root)

    # Namespaces

    def on_namespace_definition(self, node: Node) -> Term:
        """It lasts until its closing brace, or with none, until the next one."""
        self.scope, self.namespace = 0, ""
        self.imported.clear()
        for name in children(field(node, "name")):
            self.namespace = f"{self.namespace}.{self.text(name)}".lstrip(".")
            at = self.define(name, Sort.NAMESPACE, node, value=terms.ModuleNamed(self.namespace, 0))
            with self.inside(at) as namespace:
                self.scopes[namespace.body].package = self.namespace
            self.scope = namespace.body
        return self.read(field(node, "body"))

    def on_namespace_use_declaration(self, node: Node) -> Term:
        shared, within = child_of_type(node, "namespace_name"), ""
        if shared:
            self.uses[self.read_name(shared, Want.TYPE, within="")].link = Link.SCOPE
            within = ".".join(map(self.text, children(shared)))
        for clause in children(field(node, "body") or node):
            if clause.type == "namespace_use_clause":
                self._import(clause, field(clause, "type") or field(node, "type"), within)
        return None

    def _import(self, clause: Node, keyword: Node | None, within: str) -> None:
        written, first = nth(clause, 0), len(self.uses)
        use = self.read_name(written, _IMPORTED[keyword.type] if keyword else Want.TYPE, within=within)
        for qualifier in range(first, use):
            self.mark_import(qualifier)
        name = field(clause, "alias") or (children(written) or [written])[-1]
        self.imports(name, use)
        if not keyword and isinstance(source := self.uses[use].receiver, terms.ModuleNamed):
            self.imported[self.text(name).lower()] = f"{source.spelling}.{self.uses[use].name}".lstrip(".")

    def _namespace_scope(self) -> int:
        """Functions and classes belong to it, wherever they are declared."""
        at = self.enclosing(Sort.NAMESPACE)
        return 0 if at is None else self.definitions[at].body

    # Classes

    def on_class_declaration(self, node: Node) -> Term:
        traits = _CLASS_TRAITS.get(node.type, Trait.FINAL if child_of_type(node, "final_modifier") else 0)
        at = self.define(required(node, "name"), Sort.TYPE, node, traits=traits, scope=self._namespace_scope())
        self._read_class(at, node)
        return None

    on_interface_declaration = on_trait_declaration = on_enum_declaration = on_class_declaration

    def on_anonymous_class(self, node: Node) -> Term:
        at = self.anonymous(node, Sort.TYPE, traits=Trait.FINAL | Trait.OPEN)
        self.call_with(self.member(terms.Defined(at), node, link=Link.CONSTRUCTOR, spelling="class"), node)
        self._read_class(at, node)
        return New(terms.Defined(at))

    def _read_class(self, at: int, node: Node) -> None:
        tags = list(tags_of(self.data, self.take_doc_comment(node)))
        with self.inside(at) as cls:
            self._read_templates(tags)
            cls.annotations = self._read_attributes(node)
            for clause in (child for child in children(node) if child.type.endswith("_clause")):
                self.derive(at, map(self.read_type, children(clause)))
            if node.type == "enum_declaration":
                cls.bases += (Builtin("BackedEnum"),)
            self._read_class_tags(at, tags)
            first = len(self.uses)
            self.read(field(node, "body"))
            if not cls.bases and not cls.traits & MIXIN and self.bound("__set") is None:
                self._define_dynamic_properties(node, first)

    def _define_dynamic_properties(self, cls: Node, first_use: int) -> None:
        """In a class that inherits nothing, the first assignment to an undeclared `$this->name` defines it."""
        for use in self.uses[first_use:]:
            is_own = isinstance(use.receiver, terms.Own) and self.scopes[use.scope].parent == self.scope
            if is_own and use.access is Access.WRITE and self.bound(use.name) is None:
                at = self.define(
                    cls,
                    Sort.FIELD,
                    traits=Trait.IMPLIED | Trait.VIRTUAL,
                    spelling=use.name,
                    skip=use.offset - cls.start_byte,
                )
                self._spans[at] = use.offset, use.offset + len(use.name)

    def _read_templates(self, tags: list[Tag]) -> None:
        owner = self.definitions[self.scopes[self.scope].owner]
        for tag in (tag for tag in tags if tag.name.startswith("template") and not tag.name.endswith("s")):
            parts = TagReader(self, tag)
            if self.bound(parts.token) is None and (at := parts.define(Sort.TYPE_PARAMETER)) is not None:
                owner.type_parameters += (at,)
                bound = parts.type() if parts.take("of", "as") else None
                self.definitions[at].bases = () if bound is None else (bound,)

    def _read_class_tags(self, at: int, tags: list[Tag]) -> None:
        for tag in tags:
            parts, name = TagReader(self, tag), tag.name.removeprefix("template-")
            if name in ("extends", "implements", "use"):
                self._give_type_arguments(at, parts.type())
            elif name.startswith("property"):
                parts.define(Sort.FIELD, Trait.VIRTUAL | Trait.DECLARATION, parts.type())
            elif name == "method":
                self._read_method_tag(parts)
            elif name == "type":
                alias = parts.define(Sort.ALIAS)
                parts.take("=")
                if alias is not None:
                    self.definitions[alias].type = parts.type()
            else:
                self._read_other_tag(tag)

    def _give_type_arguments(self, at: int, applied: Term) -> None:
        """`@extends Base<Pool>` refines the base of that name."""
        if isinstance(applied, terms.Applied) and isinstance(applied.type, int):
            cls, name = self.definitions[at], self.uses[applied.type].name
            cls.bases = tuple(
                terms.Applied(base, applied.arguments)
                if isinstance(base, int) and self.uses[base].name == name
                else base
                for base in cls.bases
            )

    def _read_method_tag(self, parts: TagReader) -> None:
        """`@method static Pool make(int $size)` declares a method that `__call` provides."""
        is_static = parts.take("static")
        returned = (terms.Own(self.scope) if is_static else None) if parts.is_before_bracket() else parts.type()
        at = parts.define(Sort.FUNCTION, Trait.VIRTUAL | Trait.DECLARATION, returned)
        if at is not None and parts.take("("):
            with self.inside(at):
                parts.parameters()

    def _read_other_tag(self, tag: Tag) -> None:
        if tag.name in _LINKING_TAGS:
            TagReader(self, tag).link()
        elif tag.name in ("throws", "mixin"):
            TagReader(self, tag).type()

    def on_use_declaration(self, node: Node) -> Term:
        """Traits. `insteadof` and `as` give the class a name for one trait's method."""
        owner, tags = self.scopes[self.scope].owner, list(tags_of(self.data, self.take_doc_comment(node)))
        traits = [self.read_type(name) for name in children(node) if name.type != "use_list"]
        self.derive(owner, traits)
        self._read_class_tags(owner, tags)
        for clause in children(child_of_type(node, "use_list")):
            source, last = nth(clause, 0), nth(clause, -1)
            is_qualified = source.type == "class_constant_access_expression"
            trait = self.read_type(nth(source, 0)) if is_qualified else terms.Both(tuple(traits))
            name = nth(source, 1) if is_qualified else source
            method = self.member(New(trait), name, Want.FUNCTION, link=Link.SCOPE)
            self.uses[method].is_import = True
            if clause.type == "use_instead_of_clause":
                self.read_type(last)
                self.define(name, Sort.IMPORT, value=method)
            elif last.type == "name" and last != source:
                self.define(last, Sort.IMPORT, value=method)
        return None

    def _read_attributes(self, node: Node) -> tuple[Term, ...]:
        groups = children(field(node, "attributes"))
        attributes = (attribute for group in groups for attribute in children(group))
        return tuple(self.call_with(self.read_type(nth(attribute, 0)), attribute) for attribute in attributes)

    # Constants and properties

    def _member_traits(self, node: Node) -> int:
        is_private = any(
            self.text(child).lower() == "private" for child in children(node) if child.type == "visibility_modifier"
        )
        return (0 if is_private else Trait.VIRTUAL) | (Trait.STATIC if child_of_type(node, "static_modifier") else 0)

    def _documented_type(self, node: Node) -> Term:
        """Of a property or a constant."""
        comment, in_comment = self.take_doc_comment(node), None
        for tag in tags_of(self.data, comment):
            if tag.name == "var":
                in_comment = TagReader(self, tag).type()
            else:
                self._read_other_tag(tag)
        self._read_attributes(node)
        return documented(self.read_type(field(node, "type")), in_comment)

    def on_const_declaration(self, node: Node) -> Term:
        type_, traits = self._documented_type(node), CONSTANT | self._member_traits(node)
        for element in (child for child in children(node) if child.type == "const_element"):
            at = self.define(nth(element, 0), Sort.VARIABLE, node, traits=traits, type=type_)
            with self.holding(at):
                self.initialise(at, self.read(nth(element, 1)))
        return None

    def on_enum_case(self, node: Node) -> Term:
        self._documented_type(node)
        with self.holding(self.define(required(node, "name"), Sort.ENUMERATOR, node, traits=CONSTANT)):
            return self.read(field(node, "value"))

    def on_property_declaration(self, node: Node) -> Term:
        """Other files may store anything in one that has no type, unless it is private."""
        type_, traits = self._documented_type(node), self._member_traits(node)
        for element in (child for child in children(node) if child.type == "property_element"):
            at = self.define(required(element, "name"), Sort.FIELD, node, traits=traits, type=type_, skip=1)
            with self.holding(at):
                default = field(element, "default_value")
                value = self.read(default) if default else terms.Null()
                self.initialise(at, None if traits & Trait.VIRTUAL else value)
                self._read_hooks(node, type_)
        return None

    def _read_hooks(self, node: Node, type_: Term) -> None:
        for hook in children(child_of_type(node, "property_hook_list")):
            with self.inside(self.anonymous(hook, Sort.FUNCTION)):
                self._read_attributes(hook)
                if not field(hook, "parameters"):
                    at = self.parameter(hook, type=type_, traits=Trait.UNSPELLED, spelling="value")
                    self.variables[self.scope, "value"] = at
                self._read_parameters(hook, {})
                self.read(field(hook, "body"))

    # Functions

    def on_function_definition(self, node: Node) -> Term:
        self._read_function(
            self.define(required(node, "name"), Sort.FUNCTION, node, scope=self._namespace_scope()), node
        )
        return None

    def on_method_declaration(self, node: Node) -> Term:
        name, traits = required(node, "name"), self._member_traits(node)
        if self.text(name).lower() == "__construct":
            traits = Trait.CONSTRUCTOR
        at = self.define(name, Sort.FUNCTION, node, traits=traits | (0 if field(node, "body") else Trait.DECLARATION))
        self._read_function(at, node)
        if any(isinstance(use, int) and self.uses[use].name == "Override" for use in self.definitions[at].annotations):
            self.definitions[at].traits |= Trait.OVERRIDES
        return None

    def on_anonymous_function(self, node: Node) -> Term:
        at = self.anonymous(node, Sort.FUNCTION)
        self._read_function(at, node)
        return terms.Defined(at)

    on_arrow_function = on_anonymous_function

    def on_assignment_expression(self, node: Node) -> Term:
        """Outside any function, a variable that is given a closure is a function."""
        target, right = required(node, "left"), required(node, "right")
        is_new = target.type == "variable_name" and self.known_variable(self.text(target)[1:]) is None
        if self.function != NOWHERE or right.type not in _LAMBDAS or not is_new:
            return super().on_assignment_expression(node)
        at = self.variables[0, self.text(target)[1:]] = self.define(
            target, Sort.FUNCTION, node, traits=CLOSURE, scope=0, skip=1
        )
        self._read_function(at, right)
        return terms.Defined(at)

    def on_function_call_expression(self, node: Node) -> Term:
        """The callback of a test is a function named after the call and its title. `define` defines a constant."""
        arguments = [nth(argument, -1) for argument in children(field(node, "arguments")) if children(argument)]
        if (
            self.text(required(node, "function")).lstrip("\\") == "define"
            and arguments
            and (word := self.word_in(arguments[0]))
        ):
            self.define(word, Sort.VARIABLE, node, traits=CONSTANT, scope=0)
        test = _TEST.match(self.data, node.start_byte)
        is_outermost = self.holder == NOWHERE or self.definitions[self.holder].traits & Trait.UNBOUND
        if not (test and is_outermost and arguments and arguments[-1].type in _LAMBDAS):
            return super().on_function_call_expression(node)
        title = " ".join(self.text(arguments[0]).split()) if len(arguments) > 1 else ""
        title = title if len(title) <= _LONGEST_TITLE else title[:_LONGEST_TITLE] + "…"
        callee = self.read_name(required(node, "function"), Want.FUNCTION)
        name = f"{test[1].decode()}({title})"
        at = self.define(node, Sort.FUNCTION, traits=Trait.UNBOUND | Trait.UNSPELLED, spelling=name)
        given = [self.read(argument) for argument in arguments[:-1]]
        self._read_function(at, arguments[-1])
        return self.call(callee, [*given, terms.Defined(at)])

    def _read_function(self, at: int, node: Node) -> None:
        tags = list(tags_of(self.data, self.take_doc_comment(node)))
        captured = [
            name if name.type != "by_ref" else nth(name, 0)
            for name in children(child_of_type(node, "anonymous_function_use_clause"))
        ]
        for name in captured:
            self.read(name)
        with self.inside(at) as function:
            self.captured.update((self.scope, self.text(name)[1:]) for name in captured)
            if node.type == "arrow_function":
                self.arrow_functions.add(self.scope)
            self._read_templates(tags)
            function.annotations = self._read_attributes(node)
            in_comment = self._read_function_tags(tags)
            function.type = documented(self.read_type(field(node, "return_type")), in_comment.get(""))
            self._read_parameters(node, in_comment)
            value = self.read_body(field(node, "body"))
            if node.type == "arrow_function":
                self.returns(value)

    def _read_function_tags(self, tags: list[Tag]) -> dict[str, Term]:
        """The type of each parameter by its name, and that of the result by the empty name."""
        types: dict[str, Term] = {}
        for tag in tags:
            if tag.name == "return":
                types[""] = TagReader(self, tag).type()
            elif tag.name == "param":
                parts = TagReader(self, tag)
                type_, variable = parts.type(), parts.variable()
                if variable is not None:
                    types[self.uses[variable].name] = type_
            else:
                self._read_other_tag(tag)
        return types

    def _read_parameters(self, function: Node, in_comment: dict[str, Term]) -> None:
        listed = field(function, "parameters")
        for node in listed.named_children if listed else ():
            if not (written := field(node, "name")):
                self.read(node)
                continue
            name = nth(written, 0) if written.type == "by_ref" else written
            type_ = documented(self._documented_type(node), in_comment.get(self.text(name)[1:]))
            self.read(default := field(node, "default_value"))
            traits = Trait.VARIADIC if node.type == "variadic_parameter" else Trait.OPTIONAL if default else 0
            if written.type == "by_ref" or field(node, "reference_modifier"):
                traits |= BY_REFERENCE
            if node.type == "property_promotion_parameter":
                traits |= PROMOTED
                scope = self.definitions[self.function].scope
                self.define(
                    name, Sort.FIELD, node, traits=PROMOTED | self._member_traits(node), type=type_, scope=scope, skip=1
                )
                self._read_hooks(node, type_)
            self.variables[self.scope, self.text(name)[1:]] = self.parameter(name, type=type_, traits=traits, skip=1)


READERS = {"php": PhpReader}
