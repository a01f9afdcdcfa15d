"""Lua."""

from xreftui.languages.old.rules import (
    COMMENT,
    NEVER,
    STRING,
    Block,
    Call,
    Callback,
    Declare,
    Define,
    Grammar,
    Imports,
    Lambda,
    Mark,
    Member,
    Store,
    When,
    Word,
)
from xreftui.syntax.tree import Sort

_TARGETS, _VALUES = ":variable_list/name", ":expression_list/*"
_REQUIRE = r"""(?P<alias>\w+)\s*=\s*require[\s(]*["'](?P<module>[^"']*)["']\)?"""

LUA = Grammar(
    "tree_sitter_lua.language",
    ".",
    {
        "identifier": Word(),
        "comment hash_bang_line": COMMENT,
        "string": STRING,
        "function_declaration": Define(
            Sort.FUNCTION, "name/field name/method | name", parameters="parameters/*", owner="name/table"
        ),
        "function_definition": Lambda("parameters/*"),
        "block for_statement": Block(),
        "variable_declaration": [
            Declare(f"{_TARGETS} 0/{_TARGETS}", values=f"0/{_VALUES}"),
            When(r"local\s+\w+\s*=\s*require\b", Imports(_REQUIRE + r"\Z")),
            When(r"local\s+\w+\s*=\s*require\b", Imports(_REQUIRE + r"\.(?P<names>\w+)\Z")),
        ],
        "assignment_statement": Declare(_TARGETS, values=_VALUES, local=False),
        "for_generic_clause for_numeric_clause": Declare(f"{_TARGETS} name", after=_VALUES),
        "field": [Store("name", "value", member=True), When(r"[\w.]+\Z", Mark("value", listed=True))],
        "dot_index_expression method_index_expression": Member("table", "field method"),
        "function_call": [
            Call("name"),
            When(
                r"(describe|it|test|(before|after)_each|setup|teardown)\s*\(",
                Callback("name", "arguments/0", "arguments/*"),
            ),
        ],
    },
    through={"parenthesized_expression": "0", "bracket_index_expression": "table"},
    patterns={},
    spreads="vararg_expression",
    dynamic=True,
    stores_functions=True,
    constructors=r"__\w+|.*\)",
    wrappers=r"(\w+\.)*(?!(x?pcall|\w*(map|filter|find|sort)|create)\Z)\w+",
    selves="self",
    supers=NEVER,
    overriding=NEVER,
)
