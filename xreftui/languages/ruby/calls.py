"""Reads Ruby's calls, with their arguments and blocks."""

import re
from collections.abc import Sequence

from msgspec.structs import replace
from tree_sitter import Node

from xreftui.languages.ruby.expressions import ExpressionReader
from xreftui.languages.ruby.notation import BLOCK, EXAMPLE, GROUP, LENDS_BLOCK, MODULE, SETTER
from xreftui.syntax import terms
from xreftui.syntax.reader import children, field, fields
from xreftui.syntax.terms import Builtin, Special, Spread, Term
from xreftui.syntax.tree import NOWHERE, Access, Definition, Flow, Link, Sort, Trait, Want

_NAME = re.compile(r"[^\W\d]\w*[?!]?(?==?\Z)")
_SIGIL = re.compile(r":?(@@?)(?=\w)")
_TEST = re.compile(
    r"(RSpec\.)?[fx]?(describe|context|it|specify|test|scenario|shared_examples|before|after|setup|teardown|let!?)"
)
_EXAMPLES = (
    "it",
    "specify",
    "example",
    "scenario",
    "test",
    "before",
    "after",
    "around",
    "setup",
    "teardown",
    "subject",
)
_LONGEST_TITLE = 100
_SPREADS = ("splat_argument", "hash_splat_argument")
_SENDING = ("send", "__send__", "public_send")
_NAMING = ("method", "public_method", "respond_to?")
_TESTING = ("if", "unless", "elsif", "conditional", "if_modifier", "unless_modifier", "unary")
_PARAMETERS = {
    "identifier": 0,
    "optional_parameter": Trait.OPTIONAL,
    "splat_parameter": Trait.VARIADIC,
    "forward_parameter": Trait.VARIADIC,
    "keyword_parameter": Trait.LABEL_ONLY | Trait.OPTIONAL,
    "hash_splat_parameter": Trait.LABEL_ONLY | Trait.VARIADIC,
    "block_parameter": Trait.LABEL_ONLY | Trait.OPTIONAL | BLOCK,
}


class CallReader(ExpressionReader):
    def on_call(self, node: Node) -> Term:
        receiver, name = field(node, "receiver"), field(node, "method")
        return self.read_call(node, self.read(receiver) if receiver else self.own(), name)

    def read_call(self, node: Node, receiver: Term, name: Node | None) -> Term:
        word, arguments = self.text(name) if name else "call", children(field(node, "arguments"))
        if name is None:
            callee = self.member(receiver, field(node, "operator") or node, Want.FUNCTION, spelling=word)
        elif name.type == "super":
            callee = self._super(name)
        elif word == "new":
            callee = self._new(receiver, name)
        elif word in _SENDING and arguments and self.name_in(arguments[0]):
            self.call(self.member(receiver, name, Want.FUNCTION), [Spread()])
            callee = self.named_method(receiver, arguments.pop(0))
        else:
            callee = self.member(receiver, name, Want.FUNCTION)
        is_setter = self.uses[callee].access is Access.WRITE
        if word in _NAMING and arguments and self.name_in(arguments[0]):
            self.call(callee, [self.named_method(receiver, arguments[0]), *self.read_arguments(arguments[1:], callee)])
        else:
            self.call(callee, self.read_arguments(arguments, callee))
        self.uses[callee].access = Access.WRITE if is_setter else Access.NONE
        if block := field(node, "block"):
            self._read_block(block, node, callee)
        if word in ("raise", "fail") and not field(node, "receiver"):
            return self._raise(callee)
        return Special("new", (receiver,)) if word == "new" else callee

    def _new(self, cls: Term, name: Node) -> int:
        """It calls `initialize`, and a class may have a `new` of its own too."""
        self.member(cls, name, Want.FUNCTION)
        return self.member(Special("allocate", (cls,)), name, Want.FUNCTION, spelling="initialize")

    def _raise(self, call: int) -> Term:
        """`raise Failure, "why"` makes a `Failure`."""
        cls, *_ = self.uses[call].arguments or (None,)
        if isinstance(cls, int) and (named := self.uses[cls]).want is Want.VALUE and named.link is not Link.LABEL:
            made = replace(named, name="initialize", want=Want.FUNCTION, link=Link.MEMBER, is_spelled=False)
            made.receiver, made.flow, made.target = Special("allocate", (cls,)), Flow.NONE, NOWHERE
            self.uses.append(made)
            self.call(len(self.uses) - 1, [Spread()])
        return terms.Null()

    def on_super(self, node: Node) -> Term:
        """With no brackets, it passes on all the arguments of its method."""
        callee = self._super(node)
        is_setter = self.uses[callee].access is Access.WRITE
        self.call(callee, [Spread()])
        self.uses[callee].access = Access.WRITE if is_setter else Access.NONE
        return callee

    def _super(self, keyword: Node) -> int:
        method = self.method()
        name = method.name if method else "super"
        callee = self.member(terms.Parent(self.scope), keyword, Want.FUNCTION, spelling=name)
        self.uses[callee].is_spelled = False
        if method and name == "new":
            made = self.member(Special("allocate", (self.own(),)), keyword, Want.FUNCTION, spelling="initialize")
            self.call(made, [Spread()])
        if method:
            method.annotations += (callee,)
            self.uses[callee].access = Access.WRITE if method.traits & SETTER else Access.NONE
        return callee

    def method(self) -> Definition | None:
        owners = (owner for _, owner in self.owners() if owner and not owner.traits & BLOCK)
        return owner if (owner := next(owners)).sort is Sort.FUNCTION else None

    # Arguments

    def read_arguments(self, arguments: Sequence[Node], callee: int) -> list[Term]:
        """Keywords may go to parameters of their names or into one hash, so they are not counted."""
        values: list[Term] = []
        for argument in arguments:
            if argument.type in ("block_argument", "forward_argument"):
                self._block_argument(argument, callee)
                values += [Spread()] if argument.type == "forward_argument" else []
            elif argument.type == "pair":
                self._pair(argument, callee)
                values.append(Spread())
            else:
                value = self.read(argument)
                values.append(Spread() if argument.type in _SPREADS else value)
        return values

    def _block_argument(self, argument: Node, callee: int) -> None:
        """`&:name` calls that method of whatever the block is given."""
        value = next(iter(children(argument)), None)
        if value and self.name_in(value):
            self.call(self.named_method(None, value), [Spread()])
        elif value and (method := self._method_with_block(value)):
            method.annotations += (callee,)
            self.use(value, Want.DATA)
        elif value:
            self.read(value)
        elif method := self.method():
            method.annotations += (callee,)

    def _method_with_block(self, name: Node) -> Definition | None:
        """The one whose block a name holds."""
        at = self.local(self.text(name), name.start_byte) if name.type == "identifier" else None
        parameter = self.definitions[at] if at else None
        return self.definitions[self.scopes[parameter.scope].owner] if parameter and parameter.traits & BLOCK else None

    def on_pair(self, node: Node) -> Term:
        return self._pair(node, None)

    def _pair(self, pair: Node, callee: int | None) -> Term:
        key, value = field(pair, "key"), field(pair, "value")
        if key and key.type in ("hash_key_symbol", "simple_symbol"):
            self.member(callee, key, link=Link.LABEL, skip=key.type == "simple_symbol")
        else:
            self.read(key)
        if value:
            self.listed([self.read(value)])
        elif key and key.type == "hash_key_symbol":
            self.on_constant(key) if self.text(key)[0].isupper() else self.on_identifier(key)
        return None

    def on_hash_key_symbol(self, node: Node) -> Term:
        return self.member(None, node, link=Link.LABEL)

    # Symbols

    def name_in(self, literal: Node) -> tuple[str, int] | None:
        """The method that a symbol or a string names, and the bytes before that name."""
        if literal.type not in ("simple_symbol", "bare_symbol", "string", "delimited_symbol"):
            return None
        text = self.text(literal)
        inner = text.removeprefix(":").strip("'\"")
        return (name[0], text.index(name[0])) if (name := _NAME.match(inner)) else None

    def named_method(self, receiver: Term, literal: Node) -> int:
        name, skip = self.name_in(literal) or (self.text(literal).removeprefix(":"), literal.type == "simple_symbol")
        at = self.member(receiver, literal, Want.FUNCTION, spelling=name, skip=skip)
        if self.names_setter(literal):
            self.uses[at].access = Access.WRITE
        return at

    def names_constant(self, literal: Node) -> bool:
        return (named := self.name_in(literal)) is not None and named[0][0].isupper()

    def named_constant(self, outer: Term, literal: Node) -> int:
        name, skip = self.name_in(literal) or ("", 0)
        return self.member(outer, literal, link=Link.SCOPE, spelling=name, skip=skip)

    def names_setter(self, name: Node) -> bool:
        return re.search(r"\w=['\"]?\Z", self.text(name)) is not None

    def on_simple_symbol(self, node: Node) -> Term:
        """It may be sent to any object."""
        if sigil := _SIGIL.match(self.text(node)):
            self.member(Special(sigil[1]), node, Want.DATA, skip=sigil.end())
        elif self.names_constant(node):
            self.named_constant(None, node)
        elif self.name_in(node):
            is_key = node.parent is not None and node.parent.type in ("element_reference", "binary", "pattern")
            named = self.named_method(None, node)
            return Builtin("Symbol") if is_key else named
        return Builtin("Symbol")

    on_bare_symbol = on_simple_symbol

    # Blocks and parameters

    def _read_block(self, block: Node, call: Node, callee: int) -> None:
        title = self._title_of_test(call)
        traits = BLOCK | Trait.UNBOUND | Trait.UNSPELLED | (EXAMPLE if self._is_example(call) else 0)
        at = self.define(call if title else block, Sort.FUNCTION, spelling=title, traits=traits)
        self.definitions[at].expected, self.definitions[at].prefix = Special("block", (callee,)), ""
        with self.inside(at), self.branch(block, is_loop=True):
            self.read_parameters(field(block, "parameters"))
            self.read_block_body(field(block, "body"), call)

    def read_block_body(self, body: Node | None, call: Node) -> None:
        self.read_body(body)

    def _is_example(self, call: Node) -> bool:
        """It stands in a class, and in no method or other example."""
        name = field(call, "method")
        if name is None or field(call, "receiver") or self.text(name) not in _EXAMPLES:
            return False
        around = (owner for _, owner in self.owners() if owner)
        holder = next(o for o in around if o.sort is not Sort.FUNCTION or not o.traits & BLOCK or o.traits & EXAMPLE)
        return (holder.sort is Sort.TYPE and not holder.traits & MODULE) or bool(holder.traits & GROUP)

    def _title_of_test(self, call: Node) -> str:
        name, arguments = field(call, "method"), children(field(call, "arguments"))
        if name is None or name.end_byte - call.start_byte > _LONGEST_TITLE or self.method():
            return ""
        callee = self.data[call.start_byte : name.end_byte].decode(errors="replace")
        if not _TEST.fullmatch(callee):
            return ""
        title = " ".join(self.text(arguments[0]).split()) if arguments else ""
        return f"{callee}({title if len(title) <= _LONGEST_TITLE else title[:_LONGEST_TITLE] + '…'})"

    def on_lambda(self, node: Node) -> Term:
        with self.inside(self.anonymous(node, Sort.FUNCTION, traits=BLOCK)), self.branch(node, is_loop=True):
            self.read_parameters(field(node, "parameters"))
            self.read_body(field(field(node, "body") or node, "body"))
        return Builtin("Proc")

    def read_parameters(self, parameters: Node | None) -> None:
        """Those after an optional one are marked so too, since arguments are paired from the left."""
        pending, after_optional = children(parameters)[::-1], 0
        own_locals = fields(parameters, "locals") if parameters else []
        while pending:
            node = pending.pop()
            name, traits = field(node, "name") or node, _PARAMETERS.get(node.type)
            if node in own_locals:
                self.declare(self.define(node, Sort.VARIABLE, value=terms.Null()))
            elif node.type == "destructured_parameter":
                pending += reversed(children(node))
                after_optional = Trait.OPTIONAL
            elif traits is not None:
                spelling = None if name.type == "identifier" else ""
                at = self.declare(self.parameter(name, traits=traits | after_optional, spelling=spelling))
                self.read(field(node, "value"))
                after_optional = Trait.OPTIONAL if traits else after_optional
                self.definitions[at].traits |= Trait.UNSPELLED if spelling == "" else 0

    def on_identifier(self, node: Node) -> Term:
        """A block that is only called, or tested for, keeps its `self`."""
        if (method := self._method_with_block(node)) and (around := node.parent):
            is_called = (
                around.type == "call"
                and field(around, "receiver") == node
                and self.text(field(around, "method") or node) != "to_proc"
            )
            is_tested = around.type in _TESTING and node in (field(around, "condition"), field(around, "operand"))
            if not (is_called or is_tested):
                method.traits |= LENDS_BLOCK
        if self.text(node) == "new" and not self.local("new", node.start_byte):
            return self.read_call(node, self.own(), node)
        return super().on_identifier(node)
