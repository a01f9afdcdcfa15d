"""Constructs in which a name does more than name a symbol, told from the syntax tree around it."""

import re

from tree_sitter import Node

_SHORTHANDS = ("shorthand_property_identifier", "shorthand_property_identifier_pattern", "shorthand_field_identifier")
_ANNOTATIONS = ("type", "literal_type")
_CALLS = ("call", "call_expression", "method_invocation", "invocation_expression", "function_call_expression")
_STATEMENT = re.compile(r"\w*(statement|definition|declaration|block|body|module|program)")
_LISTS_NAMES = re.compile(rb"__(all|slots|match_args)__\b")
_REFLECTS = re.compile(
    rb"""(?x) \b( (get|set|has|del)attr | patch(\.object|\.multiple)? | (attrgetter|methodcaller) | cast | TypeVar
    | NewType | ParamSpec | ForwardRef | [Gg]et(Declared)?(Method|Field|Property) | forName | spyOn | hasOwn\w*
    | defineProperty | Reflect\.\w+ | (public_)?send | respond_to\? | call_user_func\w* | (method|function)_exists
    | compact ) \Z"""
)
_PLAIN_DECORATORS = re.compile(
    rb"""(?x) @ (\w+\.)* ( (static|class|abstract)method | (cached_)?property | [sg]etter | deleter | overload
    | override | final | (lru_)?cache | wraps | (async)?contextmanager | dataclass | total_ordering ) \b"""
)


def is_shorthand(name: Node) -> bool:
    """Whether it is both a key and a variable, as in `{id, label}`."""
    parent = name.parent
    if name.type in _SHORTHANDS or (parent and parent.type == "shorthand_field_initializer"):
        return True
    if parent and parent.type == "anonymous_object_creation_expression":  # C#'s `new { id }`
        return not any(beside and beside.type == "=" for beside in (name.prev_sibling, name.next_sibling))
    return bool(parent and name.type == "hash_key_symbol" and parent.named_child_count == 1)


def is_destructured(name: Node) -> bool:
    return name.type == "shorthand_property_identifier_pattern"


def is_property(name: Node) -> bool:
    return name.type == "property_identifier"


def is_key(name: Node) -> bool:
    """Ruby writes a keyword argument as the key of a hash."""
    return name.type == "hash_key_symbol"


def has_unknown_decorator(name: Node) -> bool:
    """Whether the function that it names, or is a parameter of, is handed to a decorator that may read its names."""
    function = name.parent
    while function and "parameter" in function.type:
        function = function.parent
    if not (function and function.type == "function_definition" and function.parent):
        return False
    decorators = [child for child in function.parent.children if child.type == "decorator"]
    return not all(_PLAIN_DECORATORS.match(decorator.text or b"") for decorator in decorators)


def why_string_names(inside: Node, word: bytes) -> str:
    """How the program may use the word in a string as a name. Empty if nothing suggests that."""
    string = inside.parent if inside.parent and "string" in inside.parent.type else inside
    text, name = string.text or b"", re.escape(word)
    is_only_the_name = re.fullmatch(rb"""\w?["'`:]([\w.]+[.:])?%b["'`]?""" % name, text)
    parent = string.parent
    if parent and parent.type == "token_tree" and re.search(rb"\{%b[:}]|[:.]%b\$" % (name, name), text):
        return "a format string may capture it"
    if parent and parent.type == "subscript_expression" and is_only_the_name:
        return "the string may name a member"
    if parent and parent.type == "binary_expression" and is_only_the_name and parent.children[1].type == "in":
        return "the string may name a member"
    while parent:
        if parent.type in _ANNOTATIONS:
            return "the string is part of a type"
        if parent.type in _CALLS and _REFLECTS.search((parent.text or b"").partition(b"(")[0]) and is_only_the_name:
            return "the string is looked up as a name"
        if _STATEMENT.fullmatch(parent.type):
            return "the string is in a list of names" if _LISTS_NAMES.match(parent.text or b"") else ""
        parent = parent.parent
    return ""
