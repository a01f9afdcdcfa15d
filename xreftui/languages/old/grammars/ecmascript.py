"""JavaScript and TypeScript."""

from xreftui.languages.old.rules import (
    COMMENT,
    STRING,
    Block,
    Build,
    Call,
    Callback,
    Declare,
    Define,
    Extend,
    Grammar,
    Imports,
    Lambda,
    Literal,
    Mark,
    Member,
    Promote,
    Store,
    When,
    Word,
)
from xreftui.syntax.tree import Sort

_FROM = r"""\bfrom\s*["'](?P<module>[^"']*)"""
_REQUIRE = r"""\s*=\s*(?:await\s+import|require)\(\s*["'](?P<module>[^"']*)["']\s*\)"""
_TESTS = r"[fx]?(describe|context|suite|it|test|specify|bench|(before|after)(Each|All)?)(\.\w+)*\s*[(`]"
# These take a function and return something else.
_NO_WRAPPERS = (
    r"(flatM|m)ap|filter|reduce\w*|find\w*|some|every|sort\w*|forEach|from|then|catch|finally|set[A-Z]\w+"
    r"|replace\w*|listen|on"
)
_FUNCTION = Define(Sort.FUNCTION, type="return_type", parameters="parameters/*", body="body")
_CLAUSES = ":class_heritage/:extends_clause/value :class_heritage/:implements_clause/* :extends_type_clause/type"
_BASES = f"{_CLAUSES} | :class_heritage/*"


def _grammar(loader: str, optional: str) -> Grammar:
    return Grammar(
        loader,
        ".",
        {
            "identifier shorthand_property_identifier shorthand_property_identifier_pattern": Word(),
            "type_identifier property_identifier private_property_identifier": Word(local=False),
            "comment hash_bang_line html_comment": COMMENT,
            "string regex jsx_text": STRING,
            "template_string": Literal(code=":template_substitution"),
            "function_declaration generator_function_declaration method_definition": _FUNCTION,
            "function_signature method_signature abstract_method_signature": _FUNCTION,
            "class_declaration abstract_class_declaration interface_declaration": Define(Sort.TYPE, bases=_BASES),
            "class": [Define(Sort.TYPE, bases=_BASES), When(r"class\s*(\{|extends\b)", Extend("", _BASES, "body"))],
            "enum_declaration": Define(Sort.TYPE),
            "enum_body": Declare("name :enum_assignment/name", sort=Sort.ENUMERATOR),
            "type_alias_declaration": Define(Sort.ALIAS, type="value"),
            "internal_module": Define(Sort.NAMESPACE, "name/property | name"),
            "type_parameter": Mark("name", introduced=True),
            "arrow_function function_expression generator_function": Lambda(
                "parameters/* parameter", "return_type", "name"
            ),
            "function_type constructor_type call_signature construct_signature class_static_block": Lambda(
                bindable=False
            ),
            "statement_block for_statement for_in_statement catch_clause": Block(),
            "variable_declarator": [
                Declare("name", "type", "value"),
                When(r"[\w$]+\s*=\s*(require|await)\b", Imports(r"^(?P<alias>[\w$]+)" + _REQUIRE + r"\Z")),
                When(r"[\w$]+\s*=\s*require\b", Imports(r"^(?P<alias>[\w$]+)" + _REQUIRE + r"\.(?P<names>[\w$]+)\Z")),
                When(r"\{", Imports(r"^(?P<names>\{[^{}]*\})" + _REQUIRE)),
            ],
            "field_definition public_field_definition property_signature": Declare(
                "name property", "type", "value", sort=Sort.FIELD
            ),
            "required_parameter optional_parameter": [
                Declare("pattern", "type", after="value"),
                When(r"(@.*\s)?(public|private|protected|readonly)\s", Promote("pattern", "type")),
            ],
            "for_in_statement": When(
                r"for\s*(await\s*)?\(\s*(const|let|var)\b", Declare("left", after="right", loop=True)
            ),
            "catch_clause": Declare("parameter"),
            "assignment_expression": Store("left", "right"),
            "augmented_assignment_expression update_expression": Store("left argument"),
            "pair": Store("key", "value", member=True),
            "array": Mark("*", listed=True),
            "object": Mark(":shorthand_property_identifier", listed=True),
            "member_expression nested_identifier": Member("object", "property"),
            "nested_type_identifier": Member("module", "name"),
            "call_expression": [
                Call("function", types="type_arguments/0"),
                When(_TESTS, Callback("function", "arguments/0", "arguments/*")),
            ],
            "new_expression": [Build("constructor"), Call("constructor")],
            "as_expression": Build("1"),
            "import_statement": [
                Imports(r"^import\s+(?:type\s+)?(?P<alias>[\w$]+)\s*(?:,.*)?" + _FROM, "default"),
                Imports(r"\*\s*as\s+(?P<alias>[\w$]+)\s*" + _FROM),
                Imports(r"(?P<names>\{.*\})\s*" + _FROM),
                Imports(r"^import\s+(?P<alias>[\w$]+)" + _REQUIRE),
            ],
            "export_statement": When(
                r"export\s*(type\s*)?[{*]", Imports(r"(?P<names>\{.*\}|\*(?:\s*as\s+\w+)?)\s*" + _FROM)
            ),
        },
        through={
            "parenthesized_expression non_null_expression await_expression satisfies_expression": "0",
            "subscript_expression": "object",
            "generic_type": "name",
        },
        patterns={
            "object_pattern array_pattern rest_pattern": "*",
            "pair_pattern": "value",
            "assignment_pattern object_assignment_pattern": "left",
        },
        mends={r"[<,/]\s*((?:in out|in|out) )(?=[A-Z]\w*(?: extends | =|[,>]))": " "} if optional else {},  # variance
        spreads="spread_element",
        dynamic=True,
        constructors=r"constructor|main|.*\)",
        wrappers=rf"([\w$]+\.)*(?!({_NO_WRAPPERS})\Z)[\w$]+",
        optional=optional,
    )


JAVASCRIPT = _grammar("tree_sitter_javascript.language", "")
TYPESCRIPT = _grammar("tree_sitter_typescript.language_typescript", r"=(?!>)|\?|\.\.\.|\bthis\s*:")
TSX = _grammar("tree_sitter_typescript.language_tsx", TYPESCRIPT.optional)
