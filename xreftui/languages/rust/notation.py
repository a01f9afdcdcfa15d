"""How the reader writes down what only Rust has, for the rules to read.

`terms.ModuleNamed` is spelled `self`, `crate`, `super`, `super::super` and so on, `::`, `extern NAME`, `mod NAME` or
`path FILE`. The fields of a tuple struct or a tuple variant are named `0`, `1` and so on, and are its `parameters`.
"""

from enum import StrEnum

from xreftui.syntax.terms import Builtin, Special, Term, TypeOf
from xreftui.syntax.tree import Trait

# `pub` is `Trait.EXPORTED`. An item with none of the three is private to its module.
PUB_CRATE = Trait.SPARE
PUB_SUPER = Trait.SPARE << 1
MACRO_USE = Trait.SPARE << 2  # a module whose macros stay in scope after its end
HAS_NAMED_FIELDS = Trait.SPARE << 3  # a struct, enum or trait whose name is no value
CONST_PARAMETER = Trait.SPARE << 4  # a generic parameter that is a value
FROM_TOKENS = Trait.SPARE << 5  # only its keyword and its name were read, in the arguments of a macro
IS_STATIC_ITEM = Trait.SPARE << 6  # a `static`, and not a `const`
HAS_CFG = Trait.SPARE << 7  # a variable that only some builds have

REFERENCE = "Reference"  # the prelude's type for both `&T` and `&mut T`


class Form(StrEnum):
    """The names of `terms.Special`, each with its operands."""

    TYPE = "type"  # (type): a type at the start of a path
    QUALIFIED = "as"  # (type, trait): `<T as Trait>`
    BINDING = "binding"  # (use, type): `Item = T` among the arguments of a trait
    ASSUMED = "assumed"  # (bound): one that a method puts on a type parameter of its impl or trait
    PREDICATE = "where"  # (type, bounds...): `T::Item: Bound`, among the annotations of `T`
    FIELDS = "fields"  # (path): an object that has the fields of a struct or a variant
    LITERAL = "literal"  # (path, Labelled...): `Pool { size: 1 }`
    PART = "part"  # (Field(matched value, name), path or None): what a pattern takes from a struct, variant or tuple
    ELEMENT = "element"  # (matched value): what a slice pattern takes
    LOCAL = "local"  # (Defined(variable), initialiser, type): later uses may tell what those leave open
    PARAMETER = "parameter"  # (Defined(parameter)): that of a closure, with no declared type
    JOIN = "join"  # (values...): branches, which all have one type
    DEREF = "*"  # (value)
    TRY = "?"  # (value)
    AWAIT = "await"  # (value)
    ITERATE = "for"  # (value): one of its items
    INDEX = "index"  # (value, index)
    OPERATOR = "operator"  # (Builtin(trait), operands...)
    EXPANSION = "expansion"  # (use of a macro): among the `stars` of a module, the items that it makes there
    # These stand as the `receiver` of a bare name.
    PERHAPS = "perhaps"  # (): only a macro knows whether it is code
    INERT = "inert"  # (): it is no code, as in `#[cfg(test)]`


def special(form: Form, *operands: Term) -> Special:
    return Special(form.value, operands)


def is_form(term: Term, form: Form) -> bool:
    return isinstance(term, Special) and term.name == form


def borrow(value: Term) -> Term:
    return Builtin(REFERENCE, (TypeOf(value),))


def borrowed(term: Term) -> Term:
    """The `value` of `&value`. None for any other term."""
    match term:
        case Builtin(name, (TypeOf(value),)) if name == REFERENCE:
            return value
    return None
