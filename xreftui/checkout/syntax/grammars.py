"""How each language's syntax tree is read, one table entry each. Imports no tree-sitter.

A *slot* is a place in a syntax tree: `parent.field`, or `parent` for any child that is in no field. To classify a name,
climb from it through the `through` slots, and look up the slot where that ends.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from xreftui.model.languages import language_of
from xreftui.model.reference import Kind


@dataclass(frozen=True, eq=False)
class Grammar:
    loader: str  # `module.function` that returns tree-sitter's grammar
    separator: str  # between the parts of a qualified name
    roles: Mapping[str, Kind]  # slot -> what a name in it does
    through: frozenset[str]  # slots whose parent stands for the name: `a.name`, `name<T>`, `*name`
    classes: Mapping[str, str]  # node type -> the field with its name; these qualify a function
    functions: frozenset[str] = frozenset()  # node types; one with no body is a declaration
    lambdas: frozenset[str] = frozenset()  # functions only where bound to a name outside any function
    bindings: Mapping[str, str] = field(default_factory=dict)  # node type that names a lambda -> the name's field
    namespaces: frozenset[str] = frozenset()  # node types with a `name` that is left out of qualified names
    overriding: str = ""  # a pattern for the text before a method's name that says it overrides
    constructors: str = ""  # a pattern for the names of functions that the language calls unasked
    overloads: bool = False
    preprocessed: bool = False  # C's preprocessor and declarators, which no table can describe


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _roles(**slots: str) -> dict[str, Kind]:
    return {slot: Kind[kind.upper()] for kind, words in slots.items() for slot in words.split()}


def _named(types: str) -> dict[str, str]:
    return dict.fromkeys(types.split(), "name")


def _c_family(loader: str) -> Grammar:
    return Grammar(
        loader,
        "::",
        _roles(
            definition="""function_definition.declarator type_definition.declarator alias_declaration.name
                enumerator.name namespace_definition.name concept_definition.name namespace_alias_definition.name
                parameter_declaration.declarator optional_parameter_declaration.declarator for_range_loop.declarator
                variadic_parameter_declaration.declarator declaration.declarator field_declaration.declarator
                struct_specifier.name class_specifier.name union_specifier.name enum_specifier.name
                type_parameter_declaration optional_type_parameter_declaration.name labeled_statement.label""",
            call="call_expression.function new_expression.type",
            derived="base_class_clause",
        ),
        _set(
            """qualified_identifier.name template_function.name template_type.name template_method.name
            field_expression.field dependent_name pointer_declarator.declarator reference_declarator
            array_declarator.declarator function_declarator.declarator parenthesized_declarator attributed_declarator
            init_declarator.declarator structured_binding_declarator variadic_declarator nested_namespace_specifier"""
        ),
        _named("class_specifier struct_specifier union_specifier"),
        _set("function_definition"),
        namespaces=_set("namespace_definition"),
        constructors=r"~.*|operator\b.*|w?main|w?WinMain|DllMain",
        overloads=True,
        preprocessed=True,
    )


def _ecmascript(loader: str) -> Grammar:
    return Grammar(
        loader,
        ".",
        _roles(
            definition="""function_declaration.name generator_function_declaration.name function_expression.name
                generator_function.name method_definition.name class_declaration.name class.name
                abstract_class_declaration.name interface_declaration.name type_alias_declaration.name
                enum_declaration.name enum_body.name enum_assignment.name internal_module.name variable_declarator.name
                field_definition.property public_field_definition.name property_signature.name formal_parameters
                required_parameter.pattern optional_parameter.pattern arrow_function.parameter type_parameter.name
                catch_clause.parameter""",
            declaration="function_signature.name method_signature.name abstract_method_signature.name",
            call="call_expression.function new_expression.constructor",
            derived="class_heritage extends_clause.value implements_clause extends_type_clause.type",
        ),
        _set(
            """member_expression.property generic_type.name nested_type_identifier.name non_null_expression
            object_pattern array_pattern rest_pattern pair_pattern.value assignment_pattern.left
            object_assignment_pattern.left"""
        ),
        _named("class_declaration class abstract_class_declaration interface_declaration"),
        _set("function_declaration generator_function_declaration method_definition"),
        lambdas=_set("arrow_function function_expression generator_function"),
        bindings={
            "variable_declarator": "name",
            "field_definition": "property",
            "public_field_definition": "name",
            "pair": "key",
            "assignment_expression": "left",
        },
        namespaces=_set("internal_module"),
        overriding=r"\boverride\s",
        constructors="constructor|main",
    )


CPP = _c_family("tree_sitter_cpp.language")
GRAMMARS = {
    "c": _c_family("tree_sitter_c.language"),
    "cpp": CPP,
    "python": Grammar(
        "tree_sitter_python.language",
        ".",
        _roles(
            definition="""function_definition.name class_definition.name assignment.left parameters lambda_parameters
                typed_parameter default_parameter.name typed_default_parameter.name for_statement.left
                for_in_clause.left named_expression.name as_pattern_target type_alias_statement.left""",
            call="call.function",
            derived="class_definition.superclasses",
        ),
        _set(
            """attribute.attribute pattern_list tuple_pattern list_splat_pattern dictionary_splat_pattern
            argument_list subscript.value type"""
        ),
        _named("class_definition"),
        _set("function_definition"),
        overriding=r"@(\w+\.)?override\b",
        constructors=r"__\w+__|main",
    ),
    "java": Grammar(
        "tree_sitter_java.language",
        ".",
        _roles(
            definition="""method_declaration.name constructor_declaration.name compact_constructor_declaration.name
                class_declaration.name interface_declaration.name enum_declaration.name record_declaration.name
                annotation_type_declaration.name annotation_type_element_declaration.name enum_constant.name
                variable_declarator.name formal_parameter.name catch_formal_parameter.name enhanced_for_statement.name
                resource.name""",
            call="method_invocation.name object_creation_expression.type",
            derived="superclass super_interfaces extends_interfaces",
        ),
        _set("generic_type scoped_type_identifier type_list"),
        _named("class_declaration interface_declaration enum_declaration record_declaration"),
        _set("method_declaration constructor_declaration compact_constructor_declaration"),
        overriding=r"@(java\.lang\.)?Override\b",
        constructors="main",
        overloads=True,
    ),
    "rust": Grammar(
        "tree_sitter_rust.language",
        "::",
        _roles(
            definition="""function_item.name struct_item.name enum_item.name union_item.name trait_item.name
                type_item.name const_item.name static_item.name mod_item.name macro_definition.name enum_variant.name
                field_declaration.name let_declaration.pattern parameter.pattern for_expression.pattern
                closure_parameters type_parameter.name""",
            declaration="function_signature_item.name associated_type.name",
            call="call_expression.function macro_invocation.macro",
            derived="impl_item.trait trait_item.bounds",
        ),
        _set(
            """scoped_identifier.name scoped_type_identifier.name field_expression.field generic_function.function
            generic_type.type reference_type.type trait_bounds tuple_pattern mut_pattern"""
        ),
        {"impl_item": "type", "trait_item": "name", "struct_item": "name", "enum_item": "name"},
        _set("function_item"),
        namespaces=_set("mod_item"),
        constructors="main",
    ),
    "go": Grammar(
        "tree_sitter_go.language",
        ".",
        _roles(
            definition="""function_declaration.name method_declaration.name type_spec.name type_alias.name
                const_spec.name var_spec.name field_declaration.name parameter_declaration.name
                variadic_parameter_declaration.name short_var_declaration.left range_clause.left""",
            declaration="method_elem.name",
            call="call_expression.function",
            derived="field_declaration.type interface_type",  # embedding
        ),
        _set(
            """selector_expression.field qualified_type.name generic_type.type pointer_type expression_list type_elem
            index_expression.operand"""
        ),
        {"type_spec": "name", "method_declaration": "receiver"},
        _set("function_declaration method_declaration"),
        lambdas=_set("func_literal"),
        bindings={"var_spec": "name"},
        constructors="main|init|(Test|Benchmark|Example|Fuzz).*",
    ),
    "javascript": _ecmascript("tree_sitter_javascript.language"),
    "typescript": _ecmascript("tree_sitter_typescript.language_typescript"),
    "tsx": _ecmascript("tree_sitter_typescript.language_tsx"),
}


def grammar_of(path: str) -> Grammar | None:
    return GRAMMARS.get(language_of(path).grammar)
