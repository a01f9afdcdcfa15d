"""Reads assignments, and what JavaScript defines by them: members of objects, and classes made of prototypes."""

import re
from functools import cached_property

from tree_sitter import Node

from xreftui.languages.ecmascript.base import LAMBDAS, unwrapped
from xreftui.languages.ecmascript.classes import ClassReader
from xreftui.languages.ecmascript.forms import ATTACHED, GLOBAL_OBJECTS, GLOBALS, Form, special
from xreftui.model.reference import Kind, decode
from xreftui.syntax import terms
from xreftui.syntax.reader import children, field, required
from xreftui.syntax.terms import Special, Term, TypeOf
from xreftui.syntax.tree import Link, Sort, Trait

_WITH_PROTOTYPE = re.compile(rb"(?<![\w$])([\w$]+)\.prototype\b|\binherits\(([\w$]+)")
_SETS_FIELD = re.compile(rb"this\.[\w$]+\s*=(?!=)")
_OBJECT_CREATE = re.compile(rb"Object\.create")
_INHERITING = re.compile(rb"(?:\w+\.)?inherits\(|Object\.(?:setPrototypeOf|assign)\([\w$]+\.prototype,")


class AssignmentReader(ClassReader):
    @cached_property
    def _assigned_fields(self) -> list[tuple[int, Node, Node]]:
        """Each `this.name = …`: the scope of its class, the name, and the whole assignment."""
        return []

    def on_assignment_expression(self, node: Node) -> Term:
        target, written = required(node, "left"), required(node, "right")
        if target.type == "member_expression" and (name := field(target, "property")):
            return self._assign_member(node, required(target, "object"), name, written)
        value = self.read(written)
        self.store(target, value, node)
        return value

    def store(self, pattern: Node, value: Term, whole: Node) -> None:
        def write(name: Node, part: Term) -> None:
            target = self.use(name) if name.type == "shorthand_property_identifier_pattern" else self.read(name)
            self.write(target, part, whole)

        self.destructure(pattern, value, write)

    def write(self, target: Term, value: Term, whole: Node) -> None:
        self.assign(target, value, whole)
        if self.is_typed:
            self.expect(value, special(Form.DECLARED, target))
        if isinstance(target, Special) and target.name == Form.SUBSCRIPT:
            self.fill(target.operands[0])
            self.update(target.operands[0])

    def on_augmented_assignment_expression(self, node: Node) -> Term:
        operator, written = required(node, "operator").type, required(node, "right")
        target = self.read(field(node, "left"))
        with self.branch(written):
            value = self.read(written)
            if operator in ("||=", "??=", "&&="):
                self.write(target, value, node)
                return special(Form.OR, target, value)
        self.update(target)
        return special(Form.PLUS, target, value)

    def on_update_expression(self, node: Node) -> Term:
        self.update(self.read(field(node, "argument")))
        return terms.Builtin("Number")

    # Members that are defined by being assigned to

    def _assign_member(self, node: Node, owner: Node, name: Node, written: Node) -> Term:
        receiver = self.read_receiver(owner)
        if self._is_global_object(receiver) and not self.is_typed:
            return self._define_global(name, written, node)
        target = self.member(receiver, name)
        if self.text(name) == "prototype" and owner.type == "identifier":
            return self._assign_prototype(self._extension(owner, special(Form.INSTANCE, receiver)), written)
        home = self._home_of_member(owner, receiver, written)
        self.give_this(written, receiver)
        at = self._define_member(home, name, written, node) if home is not None else None
        value = self.read(written) if at is None else terms.Defined(at)
        if at is None and home is not None:
            self.define(
                name,
                Sort.FIELD,
                node,
                traits=self._traits_in(home),
                value=terms.Null(),
                scope=self.definitions[home].body,
            )
        elif at is None and isinstance(receiver, terms.Own) and not self.is_typed:
            self._assigned_fields.append((receiver.scope, name, node))
        self.write(target, value, node)
        return value

    def _is_global_object(self, receiver: Term) -> bool:
        use = self.uses[receiver] if isinstance(receiver, int) else None
        return bool(use and use.name in GLOBAL_OBJECTS and use.link is Link.NONE and self.visible(use.name) is None)

    def _define_global(self, name: Node, written: Node, whole: Node) -> Term:
        """As in `window.app = …`."""
        with self.in_scope(0), self.block() as globals_:
            globals_.package, scope = GLOBALS, self.scope
        at = self.define_by_value(name, written, whole, scope)
        if at is None:
            at = self.define(name, Sort.VARIABLE, whole, scope=scope)
            self.initialise(at, self.read(written))
        return terms.Defined(at)

    def _home_of_member(self, owner: Node, receiver: Term, written: Node) -> int | None:
        """The class or extension in which `owner.name = written` defines a member, if it does."""
        is_code = unwrapped(written).type in (*LAMBDAS, "class")
        if isinstance(receiver, terms.Own):
            is_new = is_code and not self.is_typed and self.definitions[self.function].traits & Trait.CONSTRUCTOR
            return self.scopes[receiver.scope].owner if is_new else None
        if not isinstance(receiver, int) or self.uses[receiver].arguments is not None:
            return None
        use, cls = self.uses[receiver], field(owner, "object")
        if use.name == "prototype" and cls and (is_code or not self.is_typed):
            return self._extension(field(cls, "property") or cls, special(Form.INSTANCE, use.receiver))
        if self.is_in_function():
            is_new = is_code and use.link is Link.NONE and self._is_made_here(use.name)
        else:
            is_new = is_code or (use.link is Link.NONE and self._is_made_here(use.name))
        return (
            self._extension(field(owner, "property") or owner, special(Form.OWNER, receiver), ATTACHED)
            if is_new
            else None
        )

    def _is_made_here(self, name: str) -> bool:
        """Whether a name is bound to a function, or in JavaScript to a class or an object literal."""
        at = self.visible(name)
        if at is None:
            return False
        definition = self.definitions[at]
        is_open = definition.sort is Sort.TYPE or isinstance(definition.value, terms.New)
        return (definition.sort is Sort.FUNCTION and definition.type is None) or (is_open and not self.is_typed)

    def _extension(self, name: Node, receiver: Term, traits: int = 0) -> int:
        at = self.define(name, Sort.EXTENSION, traits=traits | Trait.UNBOUND)
        with self.inside(at) as extension:
            extension.receiver = receiver
        return at

    def _define_member(self, home: int, name: Node, written: Node, whole: Node) -> int | None:
        return self.define_by_value(name, written, whole, self.definitions[home].body, self._traits_in(home))

    def _traits_in(self, home: int) -> int:
        return Trait.STATIC if self.definitions[home].traits & ATTACHED else Trait.VIRTUAL

    def define_assigned_fields(self) -> None:
        """At the end, when it is known which of those names their classes declare."""
        for scope, name, whole in self._assigned_fields:
            if self.bound(self.text(name), scope) is None:
                self.define(
                    name, Sort.FIELD, whole, traits=Trait.IMPLIED | Trait.VIRTUAL, value=terms.Null(), scope=scope
                )

    # Classes that are made of a function and its prototype

    def on_function_declaration(self, node: Node) -> Term:
        name = required(node, "name")
        if not self._is_constructor(name, node):
            return super().on_function_declaration(node)
        self._define_constructor(name, node, node, self.scope, 0)
        return None

    def define_by_value(self, name: Node, value: Node, whole: Node, scope: int, traits: int = 0) -> int | None:
        if value.type == "function_expression" and not traits & Trait.VIRTUAL and self._is_constructor(name, value):
            return self._define_constructor(name, value, whole, scope, traits)
        return super().define_by_value(name, value, whole, scope, traits)

    def _is_constructor(self, name: Node, function: Node) -> bool:
        """In JavaScript, a function whose prototype is used, or one that is no member and sets fields of `this`."""
        if self.is_typed:
            return False
        statements = children(field(function, "body")) if name.type == "identifier" else []
        return self.text(name) in self._with_prototypes or any(
            _SETS_FIELD.match(self.data, s.start_byte) for s in statements
        )

    @cached_property
    def _with_prototypes(self) -> set[str]:
        matches = _WITH_PROTOTYPE.findall(self.data) if b"prototype" in self.data or b"inherits" in self.data else []
        return {decode(owner or heir) for owner, heir in matches}

    def _define_constructor(self, name: Node, function: Node, whole: Node, scope: int, traits: int) -> int:
        at = self.define(name, Sort.TYPE, whole, scope=scope, traits=traits)
        with self.block():
            self.bind_inner_name(at, function)
            with self.inside(at) as cls:
                place = field(function, "name") or name
                constructor = self.define(place, Sort.FUNCTION, whole, traits=Trait.CONSTRUCTOR | Trait.UNBOUND)
                self.definitions[constructor].prefix = cls.prefix
                self.give_this(function, terms.Own(self.scope))
                self.read_function(constructor, function)
        return at

    def _assign_prototype(self, extension: int, written: Node) -> Term:
        """`Pool.prototype = { … }` gives members, and any other value gives a base."""
        if written.type == "object":
            self.read_properties(extension, written, terms.Own(self.definitions[extension].body))
            return terms.New(self.definitions[extension].receiver)
        with self.in_scope(self.definitions[extension].body):
            first_use, value = len(self.uses), self.read(written)
            self._derive_from(extension, TypeOf(value), first_use)
        return value

    def _derive_from(self, extension: int, base: Term, first_use: int) -> None:
        """The base is named by one of the uses from `first_use` on."""
        self.definitions[extension].bases = (base,)
        for use in self.uses[first_use:]:
            if use.arguments is None and use.name not in ("Object", "prototype"):
                use.kind = Kind.DERIVED

    def on_call_expression(self, node: Node) -> Term:
        given = children(field(node, "arguments")) if _INHERITING.match(self.data, node.start_byte) else []
        function = required(node, "function")
        if len(given) != 2 or "(" in self.text(function):
            call = self._note_base_constructor(super().on_call_expression(node))
            return self._created(node, call) if _OBJECT_CREATE.fullmatch(self.data, *function.byte_range) else call
        callee, heir = self.read(function), self.read(given[0])
        is_by_class = self.text(function).endswith("inherits")
        cls = given[0] if is_by_class else field(given[0], "object") or given[0]
        extension = self._extension(cls, special(Form.INSTANCE, heir) if is_by_class else TypeOf(heir))
        if is_by_class:
            with self.in_scope(self.definitions[extension].body):
                first_use = len(self.uses)
                self._derive_from(extension, special(Form.INSTANCE, self.read(given[1])), first_use)
        else:
            self._assign_prototype(extension, given[1])
        return self.call(callee, [heir, None])

    def _created(self, node: Node, call: Term) -> Term:
        """In JavaScript, `Object.create(base)` is an empty object literal with a base."""
        arguments = self.uses[call].arguments if isinstance(call, int) else None
        if not arguments or self.is_typed:
            return call
        at = self.object_literal(node)
        if arguments[0] != terms.Null():
            self.spread_into(at, arguments[0])
        return terms.New(terms.Defined(at))

    def _note_base_constructor(self, call: Term) -> Term:
        """In a constructor, `Base.call(this, …)` stands for `super(…)`."""
        use = self.uses[call] if isinstance(call, int) else None
        if use and use.name in ("call", "apply") and use.arguments and isinstance(use.arguments[0], terms.Own):
            is_in_constructor = self.definitions[self.function].traits & Trait.CONSTRUCTOR
            if (
                is_in_constructor
                and not self.is_typed
                and isinstance(use.receiver, int)
                and self.uses[use.receiver].link is Link.NONE
            ):
                use.link = Link.CONSTRUCTOR
        return call
