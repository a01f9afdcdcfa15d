"""Reads Ruby's definitions: classes, methods, and the calls that make or mix in either."""

import re
from collections.abc import Callable

from tree_sitter import Node

from xreftui.languages.ruby.calls import CallReader
from xreftui.languages.ruby.notation import (
    ATTRIBUTE,
    BLOCK,
    CLOSURE,
    GETTER,
    GROUP,
    HIDDEN,
    MODULE,
    MODULE_FUNCTION,
    SETTER,
)
from xreftui.model.reference import Kind, decode
from xreftui.syntax import terms
from xreftui.syntax.reader import children, field, nth, required
from xreftui.syntax.terms import Own, Special, Spread, Term
from xreftui.syntax.tree import Access, Link, Sort, Trait, Want

_GROUP = re.compile(r"[fx]?(?:describe|context|feature)|shared_(?:context|examples(?:_for)?)")
_DOCUMENTED = re.compile(rb"@(?:param|option)\s+(?:\[[^\]]*\]\s*)?[*&]*(\w+)")
_CONSTANTS = ("constant", "scope_resolution")
_ATTRIBUTES = {"attr": GETTER, "attr_reader": GETTER, "attr_writer": SETTER, "attr_accessor": GETTER | SETTER}
_MIXING = ("include", "prepend", "extend")
_REOPENING = ("class_eval", "module_eval", "class_exec", "module_exec")
_VISIBILITIES = {
    "private": HIDDEN,
    "private_class_method": HIDDEN,
    "module_function": MODULE_FUNCTION,
    **dict.fromkeys(("public", "protected", "public_class_method"), 0),
}
_OF_CONSTANTS = ("autoload", "private_constant", "public_constant", "deprecate_constant")
_CLASS_MAKERS = {"Class.new": 0, "Module.new": MODULE, "Struct.new": GETTER | SETTER, "Data.define": GETTER}


class RubyReader(CallReader):
    def read_file(self, root: Node) -> None:
        self._visibility: dict[
            int, int
        ] = {}  # by body: the traits that a bare `private` or its kin gives from there on
        super().read_file(root)

    # Classes

    def on_class(self, node: Node) -> Term:
        traits = Trait.PARTIAL | Trait.OPEN | (MODULE if node.type == "module" else 0)
        at = self.define_constant(required(node, "name"), Sort.TYPE, node, traits)
        if superclass := field(node, "superclass"):
            self._inherit(at, nth(superclass, 0))
        self._read_class_body(at, field(node, "body"))
        return None

    on_module = on_class

    def _inherit(self, at: int, superclass: Node) -> None:
        """It is evaluated around the class."""
        self.derive(at, [base := self.read(superclass)])
        self.definitions[at].bases = (Special("superclass", (base,)),)

    def _read_class_body(self, at: int, body: Node | None) -> None:
        with self.inside(at), self.block():
            self.read(body)

    def on_singleton_class(self, node: Node) -> Term:
        value = required(node, "value")
        holder = self._singleton_holder(value, node)
        if self.definitions[holder].sort is Sort.EXTENSION and not self.definitions[holder].name:
            holder = self._nameless(node, Sort.EXTENSION)
        with self.inside(holder), self.block():
            self.singleton_scopes.add(self.scope)
            self.read(field(node, "body"))
        return None

    def _singleton_holder(self, value: Node, whole: Node) -> int:
        """What holds the methods of `def value.name` and `class << value`."""
        scope, is_singleton = self.class_scope()
        holder = self.definitions[at := self.scopes[scope].owner]
        is_in_class_body = scope and self.scopes[self.scope].parent == scope and not is_singleton
        named = self.read(value)
        if is_in_class_body and self.text(value) in ("self", holder.name):
            return at
        return (
            self._extension(value, named, whole) if value.type in _CONSTANTS else self.scopes[self.loose_scope()].owner
        )

    def _nameless(self, node: Node, sort: Sort, traits: int = 0) -> int:
        traits |= BLOCK | Trait.OPEN | Trait.UNBOUND | Trait.UNSPELLED
        return self.define(node, sort, scope=self.nesting(), traits=traits, spelling="")

    def _extension(self, constant: Node, cls: Term, whole: Node) -> int:
        name = field(constant, "name") or constant
        at = self.define(name, Sort.EXTENSION, whole, scope=self.nesting(), traits=BLOCK | Trait.OPEN)
        self.definitions[at].receiver = cls
        with self.inside(at):
            return at

    def on_assignment(self, node: Node) -> Term:
        """`Point = Struct.new(:x)` defines a class."""
        target, value = required(node, "left"), required(node, "right")
        if target.type in _CONSTANTS and self._maker(value) in _CLASS_MAKERS:
            return self._make_class(
                self.define_constant(target, Sort.TYPE, node, Trait.PARTIAL | Trait.OPEN | BLOCK), value
            )
        return super().on_assignment(node)

    def _maker(self, call: Node) -> str:
        receiver, name = field(call, "receiver"), field(call, "method")
        is_named = receiver and name and receiver.type in _CONSTANTS
        return f"{self.text(receiver).removeprefix('::')}.{self.text(name)}" if receiver and name and is_named else ""

    def _make_class(self, at: int, call: Node) -> Term:
        maker, arguments = self._maker(call), children(field(call, "arguments"))
        made, traits = self.read(field(call, "receiver")), _CLASS_MAKERS[maker]
        self.call(self.member(made, required(call, "method"), Want.FUNCTION), [Spread()])
        if maker == "Class.new" and arguments:
            self._inherit(at, arguments.pop(0))
        elif traits & GETTER:
            self.definitions[at].bases = (Special("superclass", (made,)),)
        self.definitions[at].traits |= traits & MODULE
        with self.inside(at), self.block():
            for argument in arguments:
                self._attribute(argument, traits | Trait.LABEL_ONLY, is_written=True) if traits & GETTER else self.read(
                    argument
                )
            if block := field(call, "block"):
                self.read_block_parameters(block)
                self.read(field(block, "body"))
        return terms.Defined(at)

    def read_block_parameters(self, block: Node) -> None:
        for name in children(field(block, "parameters")):
            self.declare(self.define(name, Sort.VARIABLE)) if name.type == "identifier" else self.read(name)

    def read_block_body(self, body: Node | None, call: Node) -> None:
        """In RSpec and Minitest, `describe` makes a class below the one around it, and `shared_examples` a module."""
        receiver, name = field(call, "receiver"), field(call, "method")
        word = self.text(name) if name and (not receiver or self.text(receiver) == "RSpec") else ""
        if not _GROUP.fullmatch(word) or self.method() or body is None:
            return super().read_block_body(body, call)
        outer = self.scopes[self.class_around(self.scope)].owner
        is_shared, is_nested = word.startswith("shared"), self.definitions[outer].traits & GROUP
        at = self._nameless(body, Sort.TYPE, GROUP | (MODULE if is_shared else 0))
        if is_nested and self.definitions[outer].traits & MODULE:
            self.definitions[at].bases = (Special("superclass", (None,)),)
        elif not is_shared:
            self.definitions[at].bases = (
                Special("superclass", (terms.Defined(outer) if is_nested else Special("group"),)),
            )
        return self._read_class_body(at, body)

    # Methods

    def on_method(self, node: Node) -> Term:
        scope, is_singleton = self.class_scope()
        return self._read_method(self._define_method(required(node, "name"), node, scope, is_singleton), node)

    def on_singleton_method(self, node: Node) -> Term:
        scope = self.definitions[self._singleton_holder(required(node, "object"), node)].body
        return self._read_method(self._define_method(required(node, "name"), node, scope, True), node)

    def _define_method(self, name: Node, whole: Node, scope: int, is_singleton: bool, traits: int = 0) -> int:
        traits |= 0 if traits & ATTRIBUTE else SETTER if self.names_setter(name) else GETTER
        traits |= Trait.VIRTUAL | (Trait.STATIC if is_singleton else 0)
        traits |= self._visibility.get(self.scope, 0)
        spelling, skip = self.name_in(name) or (self.text(field(name, "name") or name), 0)
        if name.type == "simple_symbol" and not skip:  # an operator
            spelling, skip = spelling[1:], 1
        at = self.define(name, Sort.FUNCTION, whole, scope=scope, traits=traits, spelling=spelling, skip=skip)
        if not self.definitions[self.scopes[scope].owner].name:
            self.definitions[at].prefix = self._prefix(self.scope)
        return at

    def _read_method(self, at: int, node: Node) -> Term:
        with self.inside(at):
            self.read_parameters(field(node, "parameters"))
            self._read_documented_parameters(node)
            body = field(node, "body")
            self.returns(self.read_body(body) if body else terms.Null())
        return terms.Builtin("Symbol")

    def _read_documented_parameters(self, method: Node) -> None:
        """YARD's `@param name`. The comments above a body's first statement stand before that body."""
        comment = method.prev_sibling or (method.parent and method.parent.prev_sibling)
        while comment and comment.type == "comment":
            tag = _DOCUMENTED.search(self.data, comment.start_byte, comment.end_byte)
            if tag and self.bound(decode(tag[1])):
                use = self.uses[
                    self.use(comment, Want.DATA, spelling=decode(tag[1]), skip=tag.start(1) - comment.start_byte)
                ]
                use.kind, use.access = Kind.COMMENT, Access.NONE
            comment = comment.prev_sibling

    def on_alias(self, node: Node) -> Term:
        new, old = required(node, "name"), required(node, "alias")
        return self.read_children(node) if new.type == "global_variable" else self._alias(new, old, node)

    def _alias(self, new: Node, old: Node, whole: Node) -> Term:
        """It is a method that calls the old one."""
        scope, is_singleton = self.class_scope()
        with self.inside(self._define_method(new, whole, scope, is_singleton)) as alias:
            self.parameter(new, spelling="", traits=Trait.VARIADIC | Trait.UNSPELLED)
            self.returns(self.call(callee := self._own_method(old), [Spread()]))
            alias.annotations = (callee,)
            self.uses[callee].access = Access.WRITE if self.names_setter(old) else Access.NONE
        return None

    def _own_method(self, name: Node, receiver: Term = None) -> int:
        """One that is named for this very class, whatever overrides it."""
        at = self.named_method(receiver or self.own(), name)
        self.uses[at].link = Link.SCOPE
        if name.type == "setter":
            self.uses[at].name = self.text(nth(name, 0))
        return at

    def _instance(self) -> Term:
        """An object of the class that `def` would add to."""
        return self.own() if self.class_scope()[1] else Special("allocate", (self.own(),))

    def on_undef(self, node: Node) -> Term:
        for name in children(node):
            self.mark_import(self._own_method(name, self._instance()))
        return None

    def _attributes(self, names: list[Node], traits: int) -> None:
        for name in names:
            self._attribute(name, traits, is_written=bool(traits & SETTER))

    def _attribute(self, name: Node, traits: int, *, is_written: bool) -> None:
        """Its methods, and the variable that they read and write."""
        scope, is_singleton = self.class_scope()
        if not (named := self.name_in(name)):
            self.read(name)
            return
        with self.inside(self._define_method(name, name, scope, is_singleton, traits | ATTRIBUTE)):
            if traits & SETTER:
                self.parameter(name, spelling="", traits=Trait.OPTIONAL | Trait.UNSPELLED)
            self.returns(Special("attribute", (Own(self.scope), terms.Field(None, named[0]))))
        at = self.define(name, Sort.FIELD, scope=scope, spelling=named[0], skip=named[1], traits=ATTRIBUTE)
        self.definitions[at].traits |= (Trait.STATIC if is_singleton else 0) | (traits & Trait.LABEL_ONLY)
        self.definitions[at].value = None if is_written else terms.Null()

    # Calls that define

    def on_identifier(self, node: Node) -> Term:
        word = self.text(node)
        if word in _VISIBILITIES:
            self._visibility[self.scope] = _VISIBILITIES[word]
        return super().on_identifier(node)

    def on_call(self, node: Node) -> Term:
        receiver, name = field(node, "receiver"), field(node, "method")
        if self._maker(node) in _CLASS_MAKERS:
            return self._make_class(self._nameless(node, Sort.TYPE), node)
        word, arguments = self.text(name) if name else "", children(field(node, "arguments"))
        if name and receiver and receiver.type in _CONSTANTS and word in (*_MIXING, *_REOPENING):
            return self._reopen(node, receiver, name)
        if name and not receiver and arguments and (read := self._macro(word, node, arguments)):
            self.call(self.member(self.own(), name, Want.FUNCTION), [Spread()])
            read()
            return None
        result = super().on_call(node)
        if receiver and word == "extend":
            self._extend_includers(receiver, result)
        return result

    def _extend_includers(self, receiver: Node, call: Term) -> None:
        """`def self.included(base) = base.extend(ClassMethods)`."""
        hook = self.method()
        if not (hook and hook.name == "included" and hook.traits & Trait.STATIC and isinstance(call, int)):
            return
        if hook.parameters[:1] == (self.local(self.text(receiver), receiver.start_byte),):
            module = self.definitions[self.scopes[hook.scope].owner]
            module.annotations += tuple(Special("includers", (added,)) for added in self.uses[call].arguments or ())

    def _macro(self, word: str, call: Node, arguments: list[Node]) -> Callable[[], object] | None:
        """How to read the arguments of a call that the reader knows, if that is one."""
        are_names = all(map(self.name_in, arguments))
        is_in_class_body = self.scopes[self.scope].parent == self.class_scope()[0]
        if word in _ATTRIBUTES:
            return lambda: self._attributes(arguments, _ATTRIBUTES[word])
        if word in _MIXING and is_in_class_body:
            return lambda: self._mix_in(word, arguments)
        if word == "alias_method" and len(arguments) == 2 and are_names:
            return lambda: self._alias(arguments[0], arguments[1], call)
        if word == "define_method" and self.name_in(arguments[0]) and is_in_class_body and field(call, "block"):
            return lambda: self._method_from_block(arguments[0], call)
        is_in_group = is_in_class_body and self.definitions[self.scopes[self.class_scope()[0]].owner].traits & GROUP
        if word in ("let", "let!", "subject") and is_in_group and are_names and field(call, "block"):
            return lambda: self._method_from_block(arguments[0], call)
        if word in _VISIBILITIES and is_in_class_body:
            return lambda: self._set_visibility(word, arguments)
        if word in _OF_CONSTANTS and is_in_class_body:
            return lambda: self._name_constants(arguments)
        if word in ("require", "require_relative", "load") and len(arguments) == 1:
            return lambda: self._require(word, arguments[0])
        return None

    def _mix_in(self, word: str, modules: list[Node]) -> None:
        """Of several, the first comes first, so it is added last."""
        scope, is_singleton = self.class_scope()
        at = self.scopes[scope].owner
        for module in reversed([self.read(module) for module in modules]):
            bases = self.definitions[at].bases
            self.derive(at, [module])
            if word == "extend" or is_singleton:
                self.definitions[at].bases = bases
                self.definitions[at].annotations += (module,)
            elif word == "prepend":
                self.definitions[at].bases = (*bases, Special("prepend", (module,)))

    def _reopen(self, call: Node, constant: Node, name: Node) -> Term:
        """`Pool.include(Extra)` and `Pool.class_eval do … end` add to a class from outside its body."""
        cls, arguments, block = self.read(constant), children(field(call, "arguments")), field(call, "block")
        self.call(self.member(cls, name, Want.FUNCTION), [Spread()])
        with self.inside(self._extension(constant, cls, call)), self.block():
            if self.text(name) in _MIXING:
                self._mix_in(self.text(name), arguments)
            else:
                self.read(field(call, "arguments"))
            if block:
                self.read_block_parameters(block)
                self.read(field(block, "body"))
        return None

    def _method_from_block(self, name: Node, call: Node) -> None:
        scope, is_singleton = self.class_scope()
        at = self._define_method(name, call, scope, is_singleton, CLOSURE)
        self._read_method(at, required(call, "block"))

    def _set_visibility(self, word: str, arguments: list[Node]) -> None:
        scope = self.class_scope()[0]
        for argument in arguments:
            if named := self.name_in(argument):
                self.mark_import(self._own_method(argument, self.own() if "class" in word else self._instance()))
            else:
                self.read(argument)
            defined = field(argument, "name") if argument.type == "method" else None
            at = self.bound(named[0] if named else self.text(defined) if defined else "", scope)
            if at:
                self.definitions[at].traits = self.definitions[at].traits & ~HIDDEN | _VISIBILITIES[word]

    def _name_constants(self, arguments: list[Node]) -> None:
        for argument in arguments:
            if argument.type == "simple_symbol" and self.names_constant(argument):
                self.mark_import(self.named_constant(self.own() if self.nesting() else terms.Root(), argument))
            else:
                self.read(argument)

    def _require(self, word: str, path: Node) -> None:
        self.read(path)
        if path.type == "string" and [part.type for part in children(path)] == ["string_content"]:
            content = nth(path, 0)
            spelling = self.text(content).removesuffix(".rb")
            module = self.module_named(f"./{spelling}" if word == "require_relative" else spelling)
            folder, slash, stem = spelling.rpartition("/")
            skip = len((folder + slash).encode(errors="replace"))
            self.mark_import(self.member(module, content, Want.TYPE, link=Link.SCOPE, spelling=stem, skip=skip))


READERS = {"ruby": RubyReader}
