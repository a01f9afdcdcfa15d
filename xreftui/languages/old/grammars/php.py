"""PHP."""

from xreftui.languages.old.rules import (
    COMMENT,
    STRING,
    Build,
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
    Outer,
    Promote,
    Store,
    When,
    Word,
)
from xreftui.syntax.tree import Link, Sort

_FUNCTION = Define(Sort.FUNCTION, type="return_type", parameters="parameters/*", body="body")
_BASES = ":base_clause/* :class_interface_clause/*"
_CODE = ":variable_name :member_access_expression :member_call_expression :subscript_expression"

PHP = Grammar(
    "tree_sitter_php.language_php",
    "::",
    {
        "name": Word(local=False),
        "variable_name": Word(1),
        "comment": COMMENT,
        "string text nowdoc": STRING,
        "encapsed_string heredoc_body shell_command_expression": Literal(code=_CODE),
        "function_definition method_declaration": _FUNCTION,
        "class_declaration interface_declaration trait_declaration enum_declaration": Define(Sort.TYPE, bases=_BASES),
        "anonymous_class": Extend("", _BASES),
        "use_declaration": Inherit(":name :qualified_name"),
        "namespace_definition": Define(Sort.NAMESPACE, "name/-1"),
        "enum_case": Define(Sort.ENUMERATOR),
        "const_element": Declare("0"),
        "property_declaration": Declare(":property_element/name", "type"),
        "anonymous_function arrow_function": Lambda("parameters/*", "return_type"),
        "simple_parameter variadic_parameter catch_clause static_variable_declaration": Declare("name", "type"),
        "property_promotion_parameter": [Declare("name", "type"), Promote("name", "type")],
        "assignment_expression": Declare("left", values="right"),
        "foreach_statement": Declare("1", after="0"),
        "global_declaration": Outer("*"),
        "augmented_assignment_expression update_expression": Store("left argument"),
        "member_access_expression nullsafe_member_access_expression": Member("object", "name"),
        "scoped_property_access_expression class_constant_access_expression": Member("0", "1", Link.SCOPE),
        "member_call_expression nullsafe_member_call_expression": [Member("object", "name"), Call("name")],
        "scoped_call_expression": [Member("scope", "name", Link.SCOPE), Call("name")],
        "function_call_expression": [
            Call("function"),
            When(
                r"(describe|it|test|(before|after)(Each|All))\(", Callback("function", "arguments/0", "arguments/*/-1")
            ),
        ],
        "object_creation_expression": [Build(":name :qualified_name"), Call(":name :qualified_name", ":arguments/*")],
        "argument": Mark("name", label=True),
        "namespace_use_declaration": Imports(r"^use\s+(?P<names>[^;]*)"),
        "require_expression require_once_expression include_expression include_once_expression": Imports(
            r"""["'](?P<module>[^"']*)["'][\s)]*\Z""", "*"
        ),
    },
    through={"parenthesized_expression subscript_expression": "0", "qualified_name argument": "-1"},
    patterns={"pair list_literal by_ref": "*"},
    spreads="variadic_unpacking variadic_placeholder",
    dynamic=True,
    constructors=r"__\w+|.*\)",
    selves=r"\$this|self|static",
    supers="parent",
    overriding=r"#\[\\?Override\b",
)
