"""What may depend on a definition's name, beyond the code that spells it."""

import re

from xreftui.analysis.context import Context
from xreftui.analysis.entry_points import (
    annotation_names,
    why_called_unnamed,
    why_overriding_outside,
)
from xreftui.analysis.rename.family import family
from xreftui.analysis.rename.linkage import is_only_declared
from xreftui.languages.table import conventions_of
from xreftui.model.languages import is_prose, language_of
from xreftui.model.test_paths import is_test
from xreftui.semantics.classes import ancestry, class_of, owner_of
from xreftui.semantics.entities import Entity
from xreftui.semantics.usages import usages
from xreftui.syntax.tree import Sort, Trait


def why_name_is_fixed(context: Context, entity: Entity, new: str) -> str:
    """Empty if nothing is known to keep it from being called `new`."""
    semantics = context.resolver
    if special := semantics.rules(entity.file).why_name_is_fixed(entity):
        return special
    if any(part.file.is_prelude for part in semantics.rules(entity.file).definitions_of_symbol(entity) or ()):
        return f"it reopens the language's own `{entity.name}`"
    if is_only_declared(semantics, entity):
        return "it is only declared here, and is defined outside the checkout"
    if entity.sort is Sort.PARAMETER:
        return _why_parameter_is_fixed(context, entity)
    constructs = entity.is_constructor or entity.has(Trait.UNBOUND)  # as a static constructor does
    if (constructs and entity.parent and entity.name == entity.parent.name) or entity.name.startswith("~"):
        return ""
    if entity.is_function and (annotation := _naming_annotation(context, entity)):
        return f"`{annotation}` may register it by this name"
    if cause := _why_read_by_library(entity) or _why_bound_by_name(context, entity):
        return cause
    if prefix := _prefix_of_test(entity, entity.name):
        is_marked = bool(entity.definition.annotations) and not entity.file.dialect.dynamic
        is_found = is_marked or _prefix_of_test(entity, new) == prefix
        return "" if is_found else f"a test runner finds it by its `{prefix}`"
    cause = why_called_unnamed(semantics, entity) if entity.is_function else ""
    if entity.is_member and (entity.is_data or entity.sort is Sort.ALIAS):
        cause = why_overriding_outside(semantics, entity)
    return cause or _why_name_may_be_built(context, entity) or _why_key_is_for_others(context, entity)


def _prefix_of_test(entity: Entity, name: str) -> str:
    """By which a test runner would find it, if it had that name. Only a dynamic language's finds classes so."""
    conventions = conventions_of(entity.file.path)
    is_sought = entity.is_function or (entity.sort is Sort.TYPE and entity.file.dialect.dynamic)
    if not (is_sought and conventions.called_by_test_runner and is_test(entity.file.path)) or entity.is_local:
        return ""
    return prefix[0] if (prefix := re.match(conventions.test_prefixes, name)) else ""


def _naming_annotation(context: Context, function: Entity) -> str:
    """One that may go by the names of a function and its parameters."""
    conventions = conventions_of(function.file.path)
    harmless = f"{conventions.plain_annotations}|{conventions.nameless_annotations}"
    names = (name for name in annotation_names(function) if not re.fullmatch(harmless, name))
    return next((name for name in names if not _only_wraps(context, function, name)), "")


def _only_wraps(context: Context, function: Entity, decorator: str) -> bool:
    wrapper = conventions_of(function.file.path).mere_wrapper.encode()
    definitions = context.program.definitions(decorator, function.file.dialect.family) if wrapper else []
    return bool(definitions) and all(re.match(wrapper, _text_of(context, entity), re.DOTALL) for entity in definitions)


def _text_of(context: Context, entity: Entity) -> bytes:
    lines = range(entity.definition.first_line, entity.definition.last_line + 1)
    return b"\n".join(map(context.source(entity.file.path).text_at, lines))


def _why_read_by_library(member: Entity) -> str:
    """As by one that serialises objects, or that generates methods for fields."""
    if member.sort not in (Sort.FIELD, Sort.ENUMERATOR):
        return ""
    owners = (owner for owner in member.file.owners_around(member.definition.scope) if owner.sort is not Sort.MODULE)
    names = (name for entity in (member, *owners) for name in annotation_names(entity))
    reads_members = conventions_of(member.file.path).reads_members
    return next((f"`{name}` may go by its name" for name in names if name and re.fullmatch(reads_members, name)), "")


def _why_bound_by_name(context: Context, entity: Entity) -> str:
    conventions = conventions_of(entity.file.path)
    if not (entity.is_function or entity.is_local) and re.fullmatch(conventions.read_unasked, entity.name):
        return "the language or its tools look for this name"
    line = context.source(entity.file.path).text_at(entity.definition.line) if conventions.bound_by_name else b""
    if line and entity.sort is not Sort.TYPE_PARAMETER and re.search(conventions.bound_by_name.encode(), line):
        return "another program goes by this name"
    options = context.paths_with([f"D{entity.name}"]) if entity.sort is Sort.MACRO else ()
    defining = (path for path in options if not is_prose(path) and not language_of(path).grammar)
    option = re.compile(rb"[-/]D%b\b" % re.escape(entity.name.encode()))
    return next((f"{path} defines it with `-D`" for path in defining if option.search(context.catalog.text(path))), "")


def _why_parameter_is_fixed(context: Context, parameter: Entity) -> str:
    """Where arguments go by name, whoever calls a function unseen may use the names of its parameters."""
    function = parameter.parent
    if not (
        function and function.name and conventions_of(parameter.file.path).labels and parameter.file.dialect.dynamic
    ):
        return ""
    if parameter not in function.parameters:  # it takes the object
        return ""
    if annotation := _naming_annotation(context, function):
        return f"`{annotation}` may pass it by this name"
    is_language_hook = re.fullmatch(conventions_of(parameter.file.path).called_unasked, function.name)
    cause = "" if is_language_hook else why_called_unnamed(context.resolver, function)
    return f"`{function.name}` may be passed it by this name: {cause}" if cause else ""


def _why_key_is_for_others(context: Context, key: Entity) -> str:
    """Of an object with no class: one that the checkout never reads is there for code that is not at hand."""
    semantics, literal = context.resolver, key.parent
    if not (key.is_member and key.file.dialect.finds_members_by_name and literal) or not _is_literal(literal):
        return ""
    members = family(context, [key])
    if not all(member.parent and _is_literal(member.parent) for member in members):
        return ""
    places = {(member.file, member.definition.offset) for member in members}
    uses = (usage for member in members for usage in usages(semantics, member, context.cancelled))
    is_read = any((file, file.uses[at].offset) not in places for file, at, _, _ in uses)
    return "" if is_read else "nothing in the checkout reads this key by its name, so other code may"


def _is_literal(cls: Entity) -> bool:
    return cls.sort is Sort.TYPE and not cls.name and not cls.has(Trait.INTERFACE)


def _why_name_may_be_built(context: Context, member: Entity) -> str:
    """As by `getattr(self, "visit_" + kind)`, in its own file or in that of a class above."""
    owner, reflection = owner_of(context.resolver, member), conventions_of(member.file.path).reflection
    prefixes = [member.name[: found.end()] for found in re.finditer(r"[^_]_(?=.)|[a-z](?=[A-Z])", member.name)]
    if member.is_local and not member.is_member:
        return ""
    if not ((owner or member.is_function) and reflection and prefixes and member.file.dialect.finds_members_by_name):
        return ""
    start_of_name = re.compile(
        rf"""["'`](?:{"|".join(map(re.escape, prefixes))})(?:["'`]\s*[+.]|[#$]?\{{|%s)""".encode()
    )
    classes = (cls for cls in map(class_of, ancestry(context.resolver, owner) if owner else ()) if cls)
    for path in dict.fromkeys(entity.file.path for entity in (member, *classes) if not entity.file.is_prelude):
        text = context.catalog.text(path)
        if (found := start_of_name.search(text)) and re.search(reflection.encode(), text):
            line = text.count(b"\n", 0, found.start()) + 1
            return f"{path}:{line} may put this name together as the program runs"
    return ""
