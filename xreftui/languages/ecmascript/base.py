"""What all the parts of the reader share: the state of the walk, and the steps by which they call one another."""

import re
from typing import ClassVar

from tree_sitter import Node

from xreftui.languages.ecmascript.forms import Form, literal, special
from xreftui.model.reference import Kind, decode
from xreftui.syntax import terms
from xreftui.syntax.reader import Reader, children
from xreftui.syntax.terms import Builtin, Either, Special, Term, TypeOf
from xreftui.syntax.tree import NOWHERE, Access, Sort, Trait, Want

LAMBDAS = ("arrow_function", "function_expression", "generator_function")
_LAST_WORD = re.compile(rb"(?<![\w$])[\w$]++\Z")
_NAME = re.compile(r"(?!\d)[\w$]+")


class BaseReader(Reader):
    is_typed: ClassVar[bool]  # it reads TypeScript

    names = "identifier type_identifier shorthand_property_identifier"
    comments = "comment hash_bang_line html_comment"
    parentheses = "parenthesized_expression non_null_expression jsx_expression computed_property_name"
    blocks = "statement_block for_statement"
    loops = "for_statement do_statement"
    nulls = "null undefined"
    constants: ClassVar = {"number": "Number", "true false": "Boolean"}
    strings: ClassVar = {"string template_string jsx_text": "String", "regex": "RegExp"}
    interpolations = "template_substitution"

    def __init__(self, data: bytes, only: re.Pattern[bytes] | None = None) -> None:
        super().__init__(data, only)
        self.this_in: dict[int, Term] = {}  # by the scopes that have a `this` of their own
        # By the ids of nodes that are yet to be read.
        self.named_lambdas: dict[int, int] = {}  # the definitions that they are
        self.passed_objects: set[int] = set()  # the object literals that are arguments, or lie in one
        self.lambda_this: dict[int, Term] = {}  # what `this` is in the function expressions that are members
        self.namespaces: dict[tuple[int, str], int] = {}  # the first block of each, by its scope and name
        self.is_module = False

    # Steps that later parts of the reader give

    def read_function(self, at: int, node: Node) -> None:
        """The signature and body of any function."""
        raise NotImplementedError

    def read_method(self, node: Node, scope: int, this: Term, traits: int = 0) -> int:
        raise NotImplementedError

    def read_members(self, owner: int, body: Node | None) -> None:
        """Those of a class, an interface or an object type."""
        raise NotImplementedError

    def define_by_value(self, name: Node, value: Node, whole: Node, scope: int, traits: int = 0) -> int | None:
        """Define a name as the function or class that it is bound to. None if the value is neither."""
        raise NotImplementedError

    # Where the reader is

    def scope_of_this(self) -> int:
        """The innermost scope that has a `this` of its own, or else the file's."""
        scope = self.scope
        while scope and scope not in self.this_in:
            scope = self.scopes[scope].parent
        return scope

    def give_this(self, value: Node, this: Term) -> None:
        """Say what `this` is in a value that is about to be read, if that is a function."""
        self.lambda_this[unwrapped(value).id] = this

    def is_in_function(self) -> bool:
        return self.holder != NOWHERE and self.definitions[self.holder].sort is Sort.FUNCTION

    def visible(self, name: str) -> int | None:
        """The innermost definition so far that a bare name can mean."""
        scope = self.scope
        while scope != NOWHERE:
            at, owner = self.bound(name, scope), self.definitions[max(self.scopes[scope].owner, 0)]
            is_member = owner.sort in (Sort.TYPE, Sort.EXTENSION)
            if at is not None and not is_member and not self.definitions[at].traits & Trait.EXPORT_ONLY:
                return at
            scope = self.scopes[scope].parent
        return None

    # Names in strings

    def unquoted(self, node: Node) -> str:
        return self.text(node)[1:-1] if node.type in ("string", "template_string") else self.text(node)

    def name_of_key(self, key: Node) -> Node:
        """The node that spells a key: the key itself, or what its quotes hold. A computed key is read here."""
        if key.type == "string" and key.named_child_count == 1 and _NAME.fullmatch(self.unquoted(key)):
            return key.named_children[0]
        if key.type in ("string", "computed_property_name"):
            self.read(key)
        return key

    def member_by_string(self, receiver: Term, key: Node, want: Want = Want.VALUE) -> int | None:
        """The use that a string is, where the language takes it for the name of a member."""
        is_name = key.type == "string" and key.named_child_count == 1 and _NAME.fullmatch(self.unquoted(key))
        return self.member(receiver, key.named_children[0], want) if is_name else None

    def note_no_symbol(self, name: Node | None) -> Term:
        """A name that nothing can be defined by, or mean: a label, or an element or attribute of the host in JSX."""
        if name:
            self.uses[self.member(special(Form.NO_SYMBOL), name)].access = Access.NONE
        return None

    on_statement_identifier = note_no_symbol

    def read_exactly(self, node: Node | None) -> Term:
        """As `read`, but a literal has the type of just that value."""
        value = self.read(node)
        if node and node.type in ("string", "number", "true", "false") and isinstance(value, Builtin):
            return literal(value.name, self.unquoted(node))
        return value

    def read_specifier(self, source: Node) -> Term:
        """The module that an import names. None if that is worked out as the program runs."""
        self.read(source)
        if source.type == "string" and (last := _LAST_WORD.search(self.data, source.start_byte, source.end_byte - 1)):
            at = self.member(
                special(Form.NO_SYMBOL), source, spelling=decode(last[0]), skip=last.start() - source.start_byte
            )
            self.uses[at].kind, self.uses[at].access = Kind.STRING, Access.NONE  # a file's name is not its export's
        is_constant = source.type in ("string", "template_string") and "${" not in self.text(source)
        return self.module_named(self.unquoted(source)) if is_constant else None

    # Contextual types

    def expect(self, value: Term, type: Term) -> None:
        """The type reaches the lambdas and object literals within arrays and conditions too."""
        pending = [(value, type)]
        for value, type in pending:
            match value:
                case Either(options) | Special(Form.OR | Form.AND, options):
                    pending += [(option, type) for option in options]
                case Builtin("Array", (TypeOf(Either(items)),)) | terms.Items(items):
                    pending += [
                        (item, special(Form.EXPECTED_ELEMENT, type, literal("Number", str(position))))
                        for position, item in enumerate(items)
                        if not isinstance(item, int)
                    ]
                case terms.New(terms.Defined(at)) | terms.Defined(at):
                    definition = self.definitions[at]
                    is_literal = not definition.traits & (Trait.INTERFACE | Trait.DECLARATION)
                    if is_literal and definition.expected is None:
                        definition.expected = type


def unwrapped(node: Node) -> Node:
    """Without the parentheses around it."""
    while node.type == "parenthesized_expression" and (inner := children(node)):
        node = inner[0]
    return node


def keywords(node: Node) -> set[str]:
    """The types of its children, among which are its modifiers."""
    return {child.type for child in node.children}
