"""Kotlin."""

from xreftui.languages.old.rules import (
    COMMENT,
    NEVER,
    Block,
    Build,
    Call,
    Declare,
    Define,
    Extend,
    Grammar,
    Imports,
    Lambda,
    Literal,
    Mark,
    Member,
    Property,
    Store,
    When,
    Word,
)
from xreftui.syntax.tree import Link, Sort

_PARAMETERS = ":function_value_parameters/:parameter"
_TYPE = ":user_type :nullable_type"
_BASES = ":delegation_specifiers/*/:user_type :delegation_specifiers/*/*/:user_type"
_SOFT_KEYWORDS = "by|final|open|data|value|inner|actual|expect|operator|annotation|delegate|field|file|property|param"

KOTLIN = Grammar(
    "tree_sitter_kotlin.language",
    ".",
    {
        "identifier": Word(),
        "line_comment block_comment shebang": COMMENT,
        "string_literal multiline_string_literal character_literal": Literal(code=":interpolation"),
        "function_declaration": Define(
            Sort.FUNCTION, type="':/+", parameters=_PARAMETERS, body=":function_body", owner="'./-"
        ),
        "secondary_constructor": Define(Sort.FUNCTION, "'constructor", parameters=_PARAMETERS),
        "anonymous_initializer": Define(Sort.FUNCTION, "'init"),
        "class_declaration object_declaration": Define(Sort.TYPE, bases=_BASES),
        "companion_object": Extend(""),
        "object_literal": Extend("", _BASES),
        "type_alias": Define(Sort.ALIAS, "type", "-1"),
        "enum_entry": Define(Sort.ENUMERATOR, ":identifier"),
        "type_parameter": Mark(":identifier", introduced=True),
        "lambda_literal": Lambda(),
        "anonymous_function getter setter": Lambda(":identifier", bindable=False),
        "block for_statement catch_block when_expression": Block(),
        "property_declaration": [
            Property(
                ":getter/:function_body :setter/:function_body",
                Define(Sort.OTHER, ":variable_declaration/:identifier", ":variable_declaration/1"),
            ),
            Declare(
                ":variable_declaration/:identifier :multi_variable_declaration/*/:identifier",
                ":variable_declaration/1",
                "'=/+",
            ),
        ],
        "variable_declaration parameter class_parameter catch_block": Declare(":identifier", _TYPE),
        "for_statement": Declare(":variable_declaration/:identifier", after="'in/+", loop=True),
        "assignment": Store("left", "right"),
        "unary_expression": When(r"\+\+|--|.*(\+\+|--)\Z", Store("argument")),
        "navigation_expression": Member("0", "-1"),
        "callable_reference": Member(":user_type", "-1", Link.SCOPE),
        "call_expression": Call("0", ":value_arguments/*", ":annotated_lambda", ":type_arguments/0", local=False),
        "constructor_invocation": Call("0", ":value_arguments/*", local=False),
        "infix_expression": [Member("0", "1"), Call("1", "2")],
        "as_expression": Build("right"),
        "value_argument": Mark("'=/-", label=True),
        "import": Imports(r"^import\s+(?P<names>[^;\n]*)"),
    },
    through={
        "parenthesized_expression index_expression": "0",
        "unary_expression": "argument",
        "value_argument": "-1",
        "user_type": ":type_arguments/- | -1",
    },
    patterns={},
    mends={
        r"(@\w+(?:\([^()\n]*\))?)(?=\s+[gs]et\()": " ",
        r"\bclass \w+(?:<[^<>\n]*>)?(\s+)(?=(?:@?\w+(?:\([^()]*\))?\s+){0,5}constructor\b)": " ",
        rf"\b(?=(?:{_SOFT_KEYWORDS})(?: = |[.?,)]))(\w)": "_",
        r"(?m)^[ \w]*\b(?:class|interface|object)\b[^\n/\"]*( )(?=\}\r?$)": "\n",  # a body on one line
    },
    spreads="spread_expression",
    overloads=True,
    constructors="main|constructor|init",
    supers=r"super(<\w+>)?",
    constructs=r"(?:\w+\.)*([A-Z]\w*[a-z]\w*)",
    static=NEVER,
    optional=r"=|\bvararg\s",
    variadic=r"\bvararg\s",
)
