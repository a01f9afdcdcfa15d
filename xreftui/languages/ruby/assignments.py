"""Reads Ruby's variables and assignments."""

import re
from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from xreftui.languages.ruby.notation import BLOCK, CLASS_VARIABLE, CLOSURE, CONSTANT, EXAMPLE, GLOBAL, LOCAL
from xreftui.model.reference import decode
from xreftui.syntax import terms
from xreftui.syntax.reader import Reader, child_of_type, children, field, required
from xreftui.syntax.terms import Builtin, Either, Own, Special, Spread, Term
from xreftui.syntax.tree import NOWHERE, Access, Definition, Link, Scope, Sort, Trait, Want

_SIGILS = {"instance_variable": "@", "class_variable": "@@", "global_variable": "$"}
_LISTS = ("left_assignment_list", "destructured_left_assignment", "rest_assignment")
_CAPTURE = re.compile(rb"\(\?<([a-z_]\w*)>")
_IMPLICIT = re.compile(r"_\d|__(?:FILE|LINE|ENCODING)__")


class AssignmentReader(Reader):
    grammar = "tree_sitter_ruby.language"
    comments = "comment uninterpreted"
    names = ""
    loops = "while until while_modifier until_modifier"
    nulls = "nil false"
    constants: ClassVar[dict[str, str]] = {
        "integer": "Integer",
        "float": "Float",
        "true": "TrueClass",
        "character": "String",
    }
    strings: ClassVar[dict[str, str]] = {
        "string heredoc_body subshell bare_string": "String",
        "regex": "Regexp",
        "delimited_symbol": "Symbol",
    }
    interpolations = "interpolation"

    def read_file(self, root: Node) -> None:
        self.singleton_scopes: set[int] = set()  # the bodies of `class << self`
        self._variables: dict[tuple[int, str, int], int] = {}  # by scope, name and traits
        self._loose_scope = NOWHERE
        bodies = self.find(root, "heredoc_body") if b"<<" in self.data else []
        self.heredocs = sorted(bodies, key=lambda body: body.start_byte)  # that have not been read
        with self.block():
            super().read_file(root)
            while self.heredocs:
                self.string(self.heredocs.pop())

    # Where the reader is

    def owners(self) -> Iterator[tuple[int, Definition | None]]:
        """Each scope around the reader, with the definition whose body it is."""
        scope = self.scope
        while scope != NOWHERE:
            owner = self.scopes[scope].owner
            yield scope, self.definitions[owner] if owner != NOWHERE else None
            scope = self.scopes[scope].parent

    def own(self) -> Term:
        return Special("self", (Own(self.scope),))

    def nesting(self) -> int:
        """The scope that constants are defined in."""
        classes = (
            scope for scope, owner in self.owners() if owner and owner.sort is Sort.TYPE and not owner.traits & BLOCK
        )
        return next(classes, 0)

    def class_scope(self) -> tuple[int, bool]:
        """The scope that `def` binds in, and whether it defines a singleton method. In a block that is not known."""
        is_singleton = is_in_method = False
        for scope, owner in self.owners():
            is_singleton = is_singleton or scope in self.singleton_scopes
            if owner and owner.sort is not Sort.FUNCTION:
                return scope, is_singleton
            if owner and owner.traits & BLOCK and not is_in_method:
                break
            is_in_method = is_in_method or owner is not None
        return self.loose_scope(), False

    def class_around(self, block: int) -> int:
        """The body of the innermost class around a scope."""
        while (owner := self.scopes[block].owner) == NOWHERE or self.definitions[owner].sort is Sort.FUNCTION:
            block = self.scopes[block].parent
        return block

    def loose_scope(self) -> int:
        """For the methods and instance variables whose class is not known."""
        if self._loose_scope == NOWHERE:
            self._loose_scope = len(self.scopes)
            self.scopes.append(Scope(0, len(self.definitions)))
            traits = Trait.UNBOUND | Trait.UNSPELLED
            self.definitions.append(Definition("", Sort.EXTENSION, 0, 0, traits=traits, body=self._loose_scope))
            self._spans.append((0, 0))
        return self._loose_scope

    # Variables and constants

    def local(self, name: str, offset: int) -> int | None:
        """A block sees the locals around it, and a method or a class does not."""
        for scope, owner in self.owners():
            at = self._variables.get((scope, name, LOCAL))
            if at and self.definitions[at].offset <= offset:
                return at
            if owner and not owner.traits & (BLOCK | CLOSURE):
                break
        return None

    def declare(self, at: int) -> int:
        """Make a definition a local."""
        local = self.definitions[at]
        local.traits |= LOCAL
        self._variables[local.scope, local.name, LOCAL] = at
        return at

    def on_identifier(self, node: Node) -> Term:
        name = self.text(node)
        if self.local(name, node.start_byte):
            return self.use(node, Want.DATA)
        if not name or _IMPLICIT.fullmatch(name):
            return None
        return self.call(self.member(self.own(), node, Want.FUNCTION))

    def on_self(self, node: Node) -> Term:
        return self.own()

    def on_constant(self, node: Node) -> Term:
        return self.name(node)

    def on_scope_resolution(self, node: Node) -> Term:
        scope, name = field(node, "scope"), required(node, "name")
        return self.member(self.read(scope) if scope else terms.Root(), name, link=Link.SCOPE)

    def on_instance_variable(self, node: Node) -> Term:
        sigil = _SIGILS[node.type]
        link = Link.NONE if sigil == "$" else Link.MEMBER
        return self.member(Special(sigil, (Own(self.scope),)), node, Want.DATA, link=link, skip=len(sigil))

    on_class_variable = on_global_variable = on_instance_variable

    def _define_once(self, name: Node, whole: Node) -> None:
        """The first assignment to a variable with a sigil, in a class's body or in a file, defines it too."""
        sigil = _SIGILS[name.type]
        if sigil == "@":
            scope, traits = self._place_of_instance_variable()
        else:
            scope, traits = (0, GLOBAL) if sigil == "$" else (self.nesting() or self.loose_scope(), CLASS_VARIABLE)
        if (key := (scope, self.text(name), traits)) not in self._variables:
            sort = Sort.VARIABLE if sigil == "$" else Sort.FIELD
            self._variables[key] = self.define(
                name, sort, whole, scope=scope, traits=traits, value=terms.Null(), skip=len(sigil)
            )

    def _place_of_instance_variable(self) -> tuple[int, int]:
        """It is its method's class's. In the body of a class, it is that of the class itself."""
        is_in_block = False
        for scope, owner in self.owners():
            if owner and owner.traits & EXAMPLE:
                return self.class_around(scope), 0
            if owner and owner.sort is Sort.FUNCTION and not owner.traits & BLOCK:
                return owner.scope or self.loose_scope(), owner.traits & Trait.STATIC
            if owner and owner.sort in (Sort.TYPE, Sort.EXTENSION) and not is_in_block:
                return scope, Trait.STATIC
            is_in_block = is_in_block or owner is not None
        return self.loose_scope(), 0

    # Assignments

    def assign_to(self, target: Node, value: Term, whole: Node) -> None:
        if target.type == "identifier":
            self._assign_local(target, value, whole)
        elif target.type in _SIGILS:
            self.assign(self.read(target), value, whole)
            self._define_once(target, whole)
        elif target.type in ("constant", "scope_resolution"):
            self.initialise(self.define_constant(target, Sort.VARIABLE, whole), value)
        elif target.type == "call" and (name := field(target, "method")):
            self._call_setter(self.read(field(target, "receiver")), name, value)
        elif target.type in _LISTS:
            for part in children(target):
                self.assign_to(part, None, whole)
        elif target.type == "element_reference":
            self.element(target, "[]=")
        else:
            self.read(target)

    def _assign_local(self, name: Node, value: Term, whole: Node) -> None:
        if self.local(self.text(name), name.start_byte):
            self.assign(self.use(name, Want.DATA), value, whole)
        else:
            self.declare(self.define(name, Sort.VARIABLE, value=value))

    def _call_setter(self, receiver: Term, name: Node, value: Term) -> None:
        self.call(setter := self.member(receiver, name, Want.FUNCTION), [value])
        self.uses[setter].access = Access.WRITE

    def define_constant(self, target: Node, sort: Sort, whole: Node, traits: int = 0) -> int:
        """The `receiver` of `A::B` is `A`."""
        name, outer = field(target, "name") or target, field(target, "scope")
        receiver = self.read(outer) if outer else terms.Root() if name != target else None
        at = self.define(name, sort, whole, scope=self.nesting(), traits=CONSTANT | traits)
        constant = self.definitions[at]
        if name != target:
            constant.receiver = receiver
            written = self.text(outer).replace("::", ".") + "." if outer else "."
            constant.prefix = written[1:] if written.startswith(".") else constant.prefix + written
        return at

    def on_assignment(self, node: Node) -> Term:
        target, right = required(node, "left"), required(node, "right")
        if target.type in ("constant", "scope_resolution"):
            at = self.define_constant(target, Sort.VARIABLE, node)
            with self.holding(at):
                self.initialise(at, value := self.read(right))
        elif target.type == "identifier" and not self.local(self.text(target), target.start_byte):
            at = self.declare(self.define(target, Sort.VARIABLE))  # its own value already sees it
            self.initialise(at, value := self.read(right))
        else:
            self.assign_to(target, value := self.read(right), node)
        return value

    def on_operator_assignment(self, node: Node) -> Term:
        target, value = required(node, "left"), self.read(field(node, "right"))
        value = value if required(node, "operator").type in ("||=", "&&=") else None
        if target.type == "call" and (name := field(target, "method")):
            receiver = self.read(field(target, "receiver"))
            self._call_setter(receiver, name, value)
            return Either((self.call(self.member(receiver, name, Want.FUNCTION)), value))
        if target.type == "element_reference":
            return Either((self.element(target, "[]=", "[]"), value))
        count = len(self.uses)
        with self.branch(node):
            self.assign_to(target, value, node)
        is_noted = len(self.uses) > count and self.uses[-1].access is Access.WRITE and target.type in _SIGILS
        return len(self.uses) - 1 if is_noted else None

    def on_for(self, node: Node) -> Term:
        self.read(field(node, "value"))
        with self.branch(node, is_loop=True):
            self.assign_to(required(node, "pattern"), None, required(node, "pattern"))
            self.read(field(node, "body"))
        return None

    # Patterns

    def on_in_clause(self, node: Node) -> Term:
        with self.branch(node):
            self._bind_pattern(required(node, "pattern"))
            self.read(field(node, "guard"))
            return self.read(field(node, "body"))

    def on_match_pattern(self, node: Node) -> Term:
        self.read(field(node, "value"))
        self._bind_pattern(required(node, "pattern"))
        return None

    on_test_pattern = on_match_pattern

    def _bind_pattern(self, pattern: Node) -> None:
        pending = [pattern]
        for node in pending:
            is_shorthand = node.type == "hash_key_symbol" and node.next_named_sibling is None
            is_pinned = node.type.endswith("reference_pattern")
            if node.type == "identifier" or is_shorthand:
                self._assign_local(node, None, node)
            elif node.type.endswith(("_pattern", "_parameter")) and not is_pinned:
                pending += children(node)
            else:
                self.read(node)

    def bind_captures(self, regex: Node) -> None:
        """`/(?<name>…)/ =~ text` assigns to a local."""
        for capture in _CAPTURE.finditer(self.data, regex.start_byte, regex.end_byte):
            name, skip = decode(capture[1]), capture.start(1) - regex.start_byte
            if self.local(name, regex.start_byte):
                self.assign(self.use(regex, Want.DATA, spelling=name, skip=skip), None, regex)
            else:
                self.declare(self.define(regex, Sort.VARIABLE, spelling=name, skip=skip))

    # Operators

    def element(self, node: Node, *methods: str) -> Term:
        receiver, *_ = [self.read(part) for part in children(node)] or [None]
        return [self.operator(receiver, child_of_type(node, "[") or node, method) for method in methods][-1]

    def operator(self, receiver: Term, sign: Node, method: str) -> Term:
        """It has no arguments noted, so that it is a call only where it may run a method of the checkout."""
        if isinstance(receiver, Builtin) and receiver.name in ("Integer", "Float"):
            return None
        at = self.member(receiver, sign, Want.FUNCTION, spelling=method)
        self.uses[at].is_spelled, self.uses[at].access = False, Access.NONE
        return terms.Call(at, (Spread(),))
