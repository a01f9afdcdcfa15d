"""What a bare name means in PHP. Variables, constants, functions and classes each have names of their own."""

from collections.abc import Iterable

from xreftui.languages.php.composer import autoloaded_paths
from xreftui.languages.php.facts import CLOSURE, CONSTANT
from xreftui.model.reference import Kind
from xreftui.semantics.bindings import imported
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.resolution import Resolution, one_of, one_symbol, outside, unknown
from xreftui.semantics.values import Foreign, Module, Outside, Package, Static, Unknown
from xreftui.syntax import terms
from xreftui.syntax.tree import NOWHERE, Link, Sort, Use, Want


def is_wanted(entity: Entity, want: Want) -> bool:
    """`Want.DATA` is a name with a `$` or after `->`, and `Want.VALUE` is a constant's."""
    if want is Want.DATA:
        return entity.has(CLOSURE) or (entity.is_data and not entity.has(CONSTANT))
    if want is Want.VALUE:
        return entity.has(CONSTANT)
    if want is Want.FUNCTION:
        return entity.is_function and not entity.has(CLOSURE)
    return entity.is_type or want is Want.ANY


def is_named(name: str, use: Use) -> bool:
    """Only variables and constants mind their case."""
    return name == use.name or (use.want not in (Want.DATA, Want.VALUE) and name.lower() == use.name.lower())


def variable(semantics: Semantics, file: File, use: Use) -> Resolution:
    """The reader has defined each in its own function. One outside any function is shared with other files."""
    for scope, record in file.scopes_around(use.scope):
        is_class = record.owner != NOWHERE and file.entity(record.owner).sort is Sort.TYPE
        if not is_class and (
            bound := [entity for entity in file.bound(scope, use.name) if is_wanted(entity, Want.DATA)]
        ):
            return one_symbol(bound)
    others = [entity for entity in semantics.program.definitions(use.name, "php") if entity.definition.scope == 0]
    shared = one_of([entity for entity in others if is_wanted(entity, Want.DATA)], f"which file sets `${use.name}`")
    setters = {entity.file for entity in shared.candidates}
    if len(setters) == 1 and _includes(semantics, file, *setters):
        return one_symbol(shared.candidates)
    return Resolution(candidates=shared.candidates, because=shared.because, value=Unknown(f"the type of `${use.name}`"))


def _includes(semantics: Semantics, file: File, other: File) -> bool:
    return any(semantics.value_of(file, module) == Module(other.entity(0)) for _, module in file.syntax.modules)


def unqualified(semantics: Semantics, file: File, use: Use) -> Resolution:
    """An import comes first, and then the namespace. Functions and constants fall back on the global one."""
    namespace = ""
    for scope, record in file.scopes_around(use.scope):
        if record.package is None:
            declared_in_comment = (
                entity for entity in file.bound(scope, use.name) if entity.sort in (Sort.TYPE_PARAMETER, Sort.ALIAS)
            )
            if use.kind is Kind.COMMENT and use.want is Want.TYPE and (generic := list(declared_in_comment)):
                return one_symbol(generic)
            continue
        if binding := _import_of(file, file.syntax.bound_in(scope), use):
            return imported(semantics, binding, Want.ANY) or outside()
        namespace = record.package
        break
    own = in_namespace(semantics, file, namespace, use)
    if own is None and namespace and use.want is not Want.TYPE:
        own = in_namespace(semantics, file, "", use)
    if own is None and use.kind is Kind.COMMENT:  # a comment may name what it does not import, or no class at all
        return outside()
    return own or missing(semantics, namespace, use)


def _import_of(file: File, bound: Iterable[int], use: Use) -> Entity | None:
    want = Want.TYPE if use.want is Want.ANY else use.want
    for at in bound:
        definition = file.syntax.definitions[at]
        source = definition.value if definition.sort is Sort.IMPORT else None
        if isinstance(source, int) and file.uses[source].want is want and is_named(definition.name, use):
            return file.entity(at)
    return None


def qualified(semantics: Semantics, file: File, use: Use, namespace: terms.ModuleNamed) -> Resolution:
    """`Link.SCOPE` marks a qualifier. An import that names no class may name a namespace."""
    within, full_name = namespace.spelling, f"{namespace.spelling}.{use.name}".lstrip(".")
    own = in_namespace(semantics, file, within, use) if use.link is not Link.SCOPE else None
    if own is None and (use.link is Link.SCOPE or (use.is_import and use.want is Want.TYPE)):
        namesakes = semantics.program.definitions(use.name, "php")
        namespaces = [e for e in namesakes if e.sort is Sort.NAMESPACE and _namespace_of(e) == within.lower()]
        own = Resolution(tuple(namespaces), value=Package(full_name)) if namespaces else None
    return own or missing(semantics, within, use)


def missing(semantics: Semantics, namespace: str, use: Use) -> Resolution:
    if not semantics.program.catalog.is_whole:
        return unknown(use.name, f"where `{use.name}` is defined")
    full_name = f"{namespace}.{use.name}".lstrip(".")
    return outside(Static(Outside(full_name)) if use.want is Want.TYPE else Foreign(full_name))


def _namespace_of(entity: Entity) -> str | None:
    package = entity.file.scopes[entity.definition.scope].package
    return None if package is None else package.lower()


def in_namespace(semantics: Semantics, file: File, namespace: str, use: Use) -> Resolution | None:
    program = semantics.program

    def members(entities: list[Entity]) -> list[Entity]:
        return [e for e in entities if _namespace_of(e) == namespace.lower() and is_wanted(e, use.want)]

    namesakes = members(program.definitions(use.name, "php"))
    built_in = [] if namesakes else members(program.prelude_definitions(use.name, "php"))
    if not (namesakes or built_in) and use.want is not Want.VALUE:
        namesakes = members(program.definitions_in_any_case(use.name, "php"))
    if namesakes:
        return _loaded(semantics, file, namespace, namesakes)
    return one_symbol(built_in) if built_in else None


def _loaded(semantics: Semantics, file: File, namespace: str, namesakes: list[Entity]) -> Resolution:
    """Of several files that define a name, one program has only one: the asking file, or the one that is autoloaded."""
    own = [entity for entity in namesakes if entity.file is file] or namesakes
    if len({entity.file for entity in own}) > 1 and own[0].is_type:
        paths = autoloaded_paths(semantics.program, file.path, [*filter(None, namespace.split(".")), own[0].name])
        own = next(filter(None, ([entity for entity in own if entity.file.path == path] for path in paths)), own)
    is_one = all(entity.file is own[0].file for entity in own)
    return one_symbol(own) if is_one else one_of(own, f"which file's `{own[0].name}` is loaded")
