"""Java."""

from xreftui.languages.old.rules import (
    COMMENT,
    STRING,
    Block,
    Build,
    Call,
    Declare,
    Define,
    Extend,
    Grammar,
    Imports,
    Lambda,
    Mark,
    Member,
    Store,
    Word,
)
from xreftui.syntax.tree import Link, Sort

_BASES = "superclass/* interfaces/0/* :extends_interfaces/0/*"

JAVA = Grammar(
    "tree_sitter_java.language",
    ".",
    {
        "identifier": Word(),
        "type_identifier": Word(local=False),
        "line_comment block_comment": COMMENT,
        "string_literal character_literal": STRING,
        "method_declaration constructor_declaration compact_constructor_declaration": Define(
            Sort.FUNCTION, type="type", parameters="parameters/*", body="body"
        ),
        "annotation_type_declaration": Define(Sort.TYPE),
        "class_declaration interface_declaration enum_declaration record_declaration": Define(Sort.TYPE, bases=_BASES),
        "annotation_type_element_declaration": Define(Sort.FIELD, type="type"),
        "enum_constant": Define(Sort.ENUMERATOR),
        "lambda_expression": Lambda("parameters", bindable=False),
        "static_initializer": Lambda(bindable=False),
        "block for_statement enhanced_for_statement catch_clause try_with_resources_statement switch_block": Block(),
        "field_declaration constant_declaration local_variable_declaration": Declare("declarator/name", "type"),
        "variable_declarator resource": Declare("name", "type", "value"),
        "formal_parameter": Declare("name", "type"),
        "enhanced_for_statement": Declare("name", "type", after="value", loop=True),
        "catch_formal_parameter": Declare("name", ":catch_type"),
        "instanceof_expression": Declare("name", "right"),
        "type_pattern record_pattern_component": Declare(":identifier", "0"),
        "assignment_expression": Store("left", "right"),
        "update_expression": Store("0"),
        "field_access": Member("object", "field"),
        "scoped_identifier scoped_type_identifier": Member("0", "-1"),
        "method_reference": Member("0", "1", Link.SCOPE),
        "method_invocation": [Member("object", "name"), Call("name", types="type_arguments/0", local=False)],
        "object_creation_expression": [Build("type"), Call("type"), Extend("", "type", ":class_body")],
        "cast_expression": Build("type"),
        "array_initializer": Mark("*", listed=True),
        "import_declaration": Imports(r"^import\s+(?:static\s+)?(?P<names>[^;]*)"),
    },
    through={"parenthesized_expression generic_type": "0", "array_access": "array"},
    patterns={"inferred_parameters": "*"},
    overloads=True,
    constructors="main",
    supers=r"(\w+\.)?super",
    overriding=r"@(java\.lang\.)?Override\b",
    optional=r"\.\.\.|\bthis\b",
)
