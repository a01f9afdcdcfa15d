"""Go."""

from xreftui.languages.old.rules import (
    COMMENT,
    NEVER,
    STRING,
    Block,
    Build,
    Call,
    Declare,
    Define,
    Grammar,
    Imports,
    Inherit,
    Lambda,
    Mark,
    Member,
    Store,
    When,
    Word,
)
from xreftui.syntax.tree import Access, Sort, Trait

_PARAMETERS = "parameters/*/name | parameters/*"
_RESULT = "result/:parameter_declaration/type | result"
_NESTED = "body/:literal_element/0/:keyed_element/key body/:keyed_element/value/0/:keyed_element/key"

GO = Grammar(
    "tree_sitter_go.language",
    ".",
    {
        "identifier": Word(),
        "type_identifier field_identifier package_identifier": Word(local=False),
        "comment": COMMENT,
        "interpreted_string_literal raw_string_literal rune_literal": STRING,
        "function_declaration method_declaration method_elem": Define(
            Sort.FUNCTION, type=_RESULT, parameters=_PARAMETERS, body="body", owner="receiver"
        ),
        "type_spec": [
            When(r"\w+(\[.*\])?\s+interface\b", Define(Sort.TYPE, bases="type/:type_elem/*", traits=Trait.INTERFACE)),
            When(r"(?!\w+(\[.*\])?\s+interface\b)", Define(Sort.TYPE)),
        ],
        "type_alias": Define(Sort.ALIAS, type="type"),
        "field_declaration": [
            When(r"\*?[\w.]+(\[\S+\])?\s*([`\"].*)?\Z", Inherit("type")),
            Declare("name", "type", sort=Sort.FIELD),
        ],
        "func_literal": Lambda(_PARAMETERS, _RESULT),
        "function_type": Lambda(bindable=False),
        "block if_statement for_statement expression_switch_statement type_switch_statement": Block(),
        "expression_case type_case communication_case default_case": Block(),
        "var_spec const_spec parameter_declaration variadic_parameter_declaration": Declare("name", "type", "value/*"),
        "short_var_declaration": Declare("left/*", values="right/*"),
        "range_clause receive_statement": Declare("left/*", after="right"),
        "type_switch_statement": Declare("alias/*", after="value"),
        "assignment_statement": Store("left/*", "right/*"),
        "inc_statement dec_statement": Store("0"),
        "composite_literal": [
            When(r"(?!map\[|\[)", Build("type", "body/:keyed_element/key")),
            When(r"map\[|\[", Build("type", _NESTED)),
        ],
        "keyed_element": Mark("value", stored="key"),
        "literal_value": Mark(":literal_element", listed=True),
        "type_assertion_expression": Build("type"),
        "selector_expression": Member("operand", "field"),
        "qualified_type": Member("package", "name"),
        "call_expression": Call("function", types="type_arguments/0", subscripts=True),
        "unary_expression": When("&", Mark("operand", Access.ADDRESS)),
        "import_spec": Imports(r"""^(?:(?P<alias>[\w.]+)\s*)?["`](?P<module>[^"`]*)"""),
    },
    through={
        "parenthesized_expression literal_element pointer_type": "0",
        "index_expression unary_expression": "operand",
        "generic_type": "type",
    },
    patterns={},
    spreads="variadic_argument",
    constructors="main|init|(Test|Benchmark|Example|Fuzz).*",
    selves=NEVER,
    supers=NEVER,
    overriding=NEVER,
    optional=r"\.\.\.",
)
