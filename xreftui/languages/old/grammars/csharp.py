"""C#."""

from xreftui.languages.old.rules import (
    COMMENT,
    STRING,
    Block,
    Build,
    Call,
    Declare,
    Decorate,
    Define,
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
from xreftui.syntax.tree import Access, Sort

_PARAMETERS = "parameters/:parameter parameters/name"
_FUNCTION = Define(Sort.FUNCTION, type="returns | type", parameters=_PARAMETERS, body="body")
_BASES = ":base_list/:identifier :base_list/:generic_name :base_list/:qualified_name :base_list/*/type"
_KEYS = "initializer/:assignment_expression/left"

CSHARP = Grammar(
    "tree_sitter_c_sharp.language",
    ".",
    {
        "identifier implicit_parameter": Word(),
        "comment": COMMENT,
        "string_literal verbatim_string_literal raw_string_literal character_literal": STRING,
        "interpolated_string_expression": Literal(code=":interpolation"),
        "method_declaration constructor_declaration local_function_statement": _FUNCTION,
        "destructor_declaration": _FUNCTION._replace(spelling="~{}"),
        "operator_declaration": _FUNCTION._replace(name="operator", spelling="operator{}"),
        "conversion_operator_declaration": _FUNCTION._replace(name="type", spelling="operator {}"),
        "indexer_declaration": _FUNCTION._replace(name="'this", body="value accessors/*/body", spelling="{}[]"),
        "property_declaration event_declaration": Property(
            "value/'=> accessors/*/body", Define(Sort.FIELD, type="type")
        ),
        "class_declaration struct_declaration interface_declaration record_declaration": Define(
            Sort.TYPE, bases=_BASES
        ),
        "enum_declaration delegate_declaration": Define(Sort.TYPE),
        "enum_member_declaration": Define(Sort.ENUMERATOR),
        "namespace_declaration file_scoped_namespace_declaration": Define(Sort.NAMESPACE, "name/name | name"),
        "type_parameter": Mark("name", introduced=True),
        "lambda_expression anonymous_method_expression": Lambda(":implicit_parameter", bindable=False),
        "block for_statement foreach_statement catch_clause using_statement": Block(),
        "field_declaration event_field_declaration": Decorate(":variable_declaration"),
        "variable_declaration": Declare(":variable_declarator/name", "type"),
        "variable_declarator": Declare("name", values="1"),
        "parameter declaration_expression declaration_pattern catch_declaration": Declare("name", "type"),
        "parenthesized_variable_designation": Declare("name"),
        "foreach_statement": Declare("left", "type", after="right", loop=True),
        "assignment_expression": Store("left", "right"),
        "postfix_unary_expression prefix_unary_expression": When(r"\+\+|--|.*(\+\+|--)\Z", Store("0")),
        "member_access_expression": Member("expression", "name"),
        "qualified_name": Member("qualifier", "name"),
        "conditional_access_expression": Member("condition", "1/:member_binding_expression/name | 1/name"),
        "member_binding_expression": Member("", "name"),
        "invocation_expression": Call(
            "function", types="function/:type_argument_list/0 function/name/:type_argument_list/0"
        ),
        "object_creation_expression": [Build("type", _KEYS), Call("type", local=False)],
        "implicit_object_creation_expression": Build("", ":initializer_expression/:assignment_expression/left"),
        "cast_expression": Build("type"),
        "as_expression": Build("right"),
        "argument": [Mark("name", label=True), When(r"(ref|out)\s+[\w.]+\Z", Mark("-1", Access.ADDRESS))],
        "using_directive": [
            Imports(r"using\s+(?:static\s+)?(?P<module>[\w.]+)\s*;", "*"),
            Imports(r"using\s+(?P<alias>\w+)\s*=\s*(?P<names>[\w.]+)"),
        ],
    },
    through={
        "parenthesized_expression await_expression generic_name postfix_unary_expression": "0",
        "element_access_expression": "expression",
        "argument conditional_access_expression": "-1",
    },
    patterns={"tuple_expression": "*"},
    mends={
        r"(?m)^[ \t]*(#[ \t]*(?:else\s+;|(?:if|elif|else|endif)\b.*))": " "
    },  # or it reads only a condition's first branch
    overloads=True,
    constructors=r"Main|~.*|operator\b.*|this\[\]",
    supers="base",
    optional=r"=|\bparams\s|\bthis\s",
    variadic=r"\bparams\s",
)
