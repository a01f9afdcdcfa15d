"""The terms in which a table entry describes a language: a rule for each type of node in its syntax trees.

Rules point at other nodes by *paths*. A step is a field (`name`), the children of a type (`:block`), a child by its
place (`0`, `-1`), all children (`*`), a token (`'=`), the next or last sibling (`+`, `-`) or the node itself (`.`).
`/` joins steps, a space joins what two paths find, and `|` tries the next path if the last found nothing.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from xreftui.model.reference import Kind
from xreftui.syntax.tree import Access, Link, Sort


class Word(NamedTuple):
    """A name."""

    sigil: int = 0  # characters before it, as in `$name`
    local: bool = True  # a name of this form can be a local variable's
    link: Link = Link.NONE
    form: str = ""  # a pattern for its text, if not every such node is a name


class Literal(NamedTuple):
    kind: Kind = Kind.STRING
    code: str = ""  # what is interpolated


class Docstring(NamedTuple):
    string: str


class Tokens(NamedTuple):
    """The unparsed arguments of a macro. They are parsed after all if one of the `items` keywords is among them."""

    items: str


class Define(NamedTuple):
    sort: Sort
    name: str = "name"
    type: str = ""
    parameters: str = ""
    body: str = ""  # if this is given and finds nothing, it is a declaration
    bases: str = ""
    owner: str = ""  # the type that it is a method of, where it does not stand in that type's body
    traits: int = 0
    spelling: str = "{}"  # of the name


class Property(NamedTuple):
    """Is a function if it has `code`, and else what `rule` says, if anything."""

    code: str
    rule: Define


class Extend(NamedTuple):
    """Holds methods of a type that is defined elsewhere. With `bases`, they implement those."""

    type: str  # if empty: a class with no name, or with no bases either the static part of the class around it
    bases: str = ""
    body: str = "."


class Promote(NamedTuple):
    """A constructor's parameter that is a field too."""

    name: str
    type: str


class Inherit(NamedTuple):
    """Adds bases to the class around it."""

    bases: str


class Decorate(NamedTuple):
    """The definition starts where this node does."""

    definition: str


class Lambda(NamedTuple):
    """Has variables of its own. It is a function where it is bound to a name outside any function."""

    parameters: str = ""
    type: str = ""
    name: str = ""  # its own, which makes it a function anywhere
    bindable: bool = True


class Callback(NamedTuple):
    """A call whose lambda is a function, named after the call and its title: `it('adds')`."""

    callee: str
    title: str
    function: str


class Block(NamedTuple):
    """The local variables that are introduced in it end with it."""


class Declare(NamedTuple):
    """Introduces fields in a class, locals in a function, and variables elsewhere. Other targets are written to."""

    targets: str
    type: str = ""
    values: str = ""  # one for each target
    after: str = ""  # code that does not see the new names yet, as the values do not
    loop: bool = False  # the last target is an element of that
    sort: Sort = Sort.OTHER  # if it does not depend on the place
    local: bool = True  # if not, in a function it only writes


class Outer(NamedTuple):
    """Says that these names are not the function's own."""

    names: str


class Store(NamedTuple):
    targets: str
    values: str = ""
    member: bool = False  # the target is a key in an initialiser


class Build(NamedTuple):
    """A value of a known type: a cast, a constructor's result, or an initialiser with keys."""

    type: str
    keys: str = ""


class Member(NamedTuple):
    receiver: str
    name: str
    link: Link = Link.MEMBER


class Call(NamedTuple):
    callee: str
    arguments: str = "arguments/*"
    block: str = ""  # a last argument that stands after the brackets
    types: str = ""
    local: bool = True  # a local variable can be called so
    subscripts: bool = False  # `a[b]()` may call `a`


class Mark(NamedTuple):
    """Says one thing about names."""

    names: str
    access: Access = Access.READ
    label: bool = False  # of an argument: it names the callee's parameter
    listed: bool = False
    stored: str = ""  # in this key
    introduced: bool = False  # as a type parameter is


class Imports(NamedTuple):
    """Each match of `pattern` in the node's text, by its groups `module`, `names` (`a as b, c::{d, e}`) and `alias`."""

    pattern: str
    name: str = ""  # what `alias` stands for, if not for the module


class When(NamedTuple):
    """A rule for the nodes whose text starts with a match of `pattern`."""

    pattern: str
    rule: tuple[object, ...]


Rule = tuple[object, ...]  # one of the above
NEVER = "(?!)"
COMMENT, STRING = Literal(Kind.COMMENT), Literal()


@dataclass(frozen=True, eq=False)
class Grammar:
    """A key of a mapping may hold several node types."""

    loader: str  # `module.function` that returns tree-sitter's grammar
    separator: str  # between the parts of a qualified name
    rules: Mapping[str, Rule | list[Rule]]
    through: Mapping[str, str]  # node type -> the child that it stands for: `(a)`, `a[i]`, `a<T>`, `await a`
    patterns: Mapping[str, str]  # node type -> its parts, which introduce names if it does
    # Where the parser stumbles on sound code: a pattern that ends in a group -> what it is shown for each byte there.
    mends: Mapping[str, str] = field(default_factory=dict)
    spreads: str = ""  # node types that stand for any number of arguments
    overloads: bool = False
    dynamic: bool = False  # a variable's type can change
    bare_calls: bool = False  # a name that is no variable is a call
    stores_functions: bool = False  # `a.b = function` is the usual way to define `a.b`, within a function too
    # The rest are regular expressions. These match the whole of a name or an expression:
    constructors: str = NEVER  # functions that the language calls unasked
    initialisers: str = NEVER  # methods in which storing in a member of `selves` defines it
    selves: str = "this"
    supers: str = "super"
    constants: str = NEVER  # in a pattern, these are compared and not introduced
    constructs: str = NEVER  # a callee that returns the type in its first group
    wrappers: str = NEVER  # a callee that is taken to return a function like the one it is given
    # These are sought in the text before a definition's name:
    overriding: str = r"\boverride\s"
    static: str = r"\bstatic\s"
    interface: str = r"\b(interface|trait)\s"
    # These are sought in the text of its parameters:
    optional: str = ""  # once for each that a call may leave out; if empty, any call may give any number
    variadic: str = r"\.\.\."
    receiver: str = ""  # at the start: a method's first parameter is its object, and without that it is static
