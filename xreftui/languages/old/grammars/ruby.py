"""Ruby."""

from xreftui.languages.old.rules import (
    COMMENT,
    NEVER,
    Call,
    Callback,
    Declare,
    Define,
    Extend,
    Grammar,
    Imports,
    Inherit,
    Lambda,
    Literal,
    Mark,
    Member,
    Store,
    When,
    Word,
)
from xreftui.syntax.tree import Link, Sort

_TESTS = (
    r"(RSpec\.)?[fx]?(describe|context|it|specify|test|scenario|shared_examples|before|after|setup|teardown|let!?)[\s(]"
)
_FUNCTION = Define(Sort.FUNCTION, "name/name | name", parameters="parameters/*", owner="object")

RUBY = Grammar(
    "tree_sitter_ruby.language",
    ".",
    {
        "identifier": Word(),
        "constant hash_key_symbol": Word(local=False),
        "simple_symbol global_variable": Word(1, local=False),
        "instance_variable": Word(1, local=False, link=Link.SELF),
        "class_variable": Word(2, local=False, link=Link.SELF),
        "comment uninterpreted": COMMENT,
        "string heredoc_body regex subshell delimited_symbol bare_string": Literal(code=":interpolation"),
        "method singleton_method": _FUNCTION,
        "alias": Define(Sort.FUNCTION),
        "class module": Define(Sort.TYPE, "name/name | name", bases="superclass/0"),
        "singleton_class": Extend(""),
        "block do_block": Lambda("parameters/*"),
        "lambda": Lambda("parameters/*", bindable=False),
        "assignment": Declare("left", values="right"),
        "for": Declare("pattern", after="value"),
        "exception_variable": Declare("0"),
        "operator_assignment": Store("left"),
        "scope_resolution": Member("scope", "name", Link.SCOPE),
        "call": [
            Member("receiver", "method"),
            Call("method", local=False),
            When(r"(include|extend|prepend)[ (]", Inherit("arguments/*")),
            When(r"attr_(reader|writer|accessor)[ (]", Declare("arguments/:simple_symbol", sort=Sort.FIELD)),
            When(r"(define_method|alias_method)[ (]:\w", Define(Sort.FUNCTION, "arguments/0")),
            When(r"require(_relative)?[ (]", Imports(r"""^\w+[ (]+["'](?P<module>[^"']*)""", "*")),
            When(_TESTS, Callback("method", "arguments/0", "block")),
        ],
        "array": Mark("*", listed=True),
    },
    through={"parenthesized_statements block_argument": "0", "element_reference": "object", "pair": "value"},
    patterns={
        "left_assignment_list destructured_left_assignment destructured_parameter rest_assignment": "*",
        "optional_parameter splat_parameter keyword_parameter hash_splat_parameter block_parameter": "name",
    },
    spreads="splat_argument hash_splat_argument forward_argument",
    dynamic=True,
    bare_calls=True,
    constructors=r"initialize\w*|method_missing|respond_to_missing\?|to_s|inspect|included|extended|inherited|\W+|.*\)",
    initialisers="initialize",
    selves="self",
    supers=NEVER,
    constructs=r"(?:\w*::)*([A-Z]\w*)\.new",
    overriding=NEVER,
    static=NEVER,
    interface=r"^module\b",
)
