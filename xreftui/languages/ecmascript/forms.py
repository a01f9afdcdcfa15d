"""The words on which the reader and the rules agree: traits, special terms, and members that have no spelled name."""

from enum import StrEnum

from xreftui.syntax.terms import Builtin, Special, Term
from xreftui.syntax.tree import Trait

OBJECT_LITERAL = Trait.SPARE  # of a type
WHOLE_MODULE = Trait.SPARE << 1  # of a default export: it is what `require` gives, as after `module.exports = …`
# Of a function that is a variable too. Its name has the type that is declared for it, or that its wrapper returns.
VARIABLE_FUNCTION = Trait.SPARE << 2
ES_MODULE = Trait.SPARE << 3  # of a file that has `import` or `export`
EXPRESSION = Trait.SPARE << 12  # of a function: it has a name, which only its own body sees
ATTACHED = Trait.SPARE << 4  # of an extension: its members are assigned to one object, and not to a prototype
EXPORT = Trait.EXPORTED | Trait.EXPORT_ONLY

DEFAULT = "default"
CALL_SIGNATURE = "()"
CONSTRUCT_SIGNATURE = "new()"
INDEX_SIGNATURE = "[]"
GLOBAL_OBJECTS = ("globalThis", "window", "global", "self")
GLOBALS = ""  # the package of what scripts and `declare global` define

_LONGEST_LITERAL = 60


class Form(StrEnum):
    """The names of special terms. Each comment gives the operands."""

    # Values
    AWAIT = "await"  # a value
    CLASS = "class"  # an object; gives its class
    ELEMENT = "element"  # something iterable
    NEW = "new"  # a call
    PLUS = "+"  # two values
    REQUIRE = "require"  # a module; gives its `module.exports`
    SUBSCRIPT = "subscript"  # an object and a key
    THIS = "this"  # an object literal; gives what `this` is in its methods
    # Tests
    AND = "and"  # two values
    EQUALS = "equals"  # two values
    IN = "in"  # a key and an object
    INSTANCEOF = "instanceof"  # an object and a class
    NOT = "not"  # a value
    OR = "or"  # two values
    TYPEOF = "typeof"  # a value
    # Types
    FAILED = "failed"  # a variable and a test; gives its type where that has failed
    PASSED = "passed"  # the same, where it has passed
    DOCUMENTED = "documented"  # a type in a doc comment, and the one to take if that names no known class
    INDEXED = "indexed"  # two types, as in `T[K]`
    INSTANCE = "instance"  # a value that constructs
    OWNER = "owner"  # a value that a member is assigned to
    PREDICATE = "predicate"  # the type that a guard proves, and its parameter; None for `this`
    # The types that the context of an expression gives it
    DECLARED = "declared"  # the target of an assignment
    EXPECTED_ELEMENT = "expected element"  # the type of an array, and a position
    EXPECTED_MEMBER = "expected member"  # an object literal, and a key
    EXPECTED_RESULT = "expected result"  # a function
    NO_SYMBOL = "no symbol"  # none; it is the receiver of labels, and of the names of the host's elements
    KEY = "key"  # an object literal; it is the receiver of the uses that its keys are


def special(form: Form, *operands: Term) -> Special:
    return Special(form.value, operands)


def literal(cls: str, text: str) -> Builtin:
    """The type of just one string, number or truth value. Its one type argument has that value, quoted, for a name."""
    return Builtin(cls, (tag(text),)) if len(text) <= _LONGEST_LITERAL else Builtin(cls)


def tag(text: str) -> Builtin:
    return Builtin(f"'{text}")


def text_of_literal(term: Term) -> str | None:
    match term:
        case Builtin(_, (Builtin(name),)) if name.startswith("'"):
            return name[1:]
    return None
