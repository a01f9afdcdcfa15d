"""The members of modules and packages."""

from xreftui.semantics.bindings import meaning_of, merged, wanted
from xreftui.semantics.classes import bodies
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.memo import query
from xreftui.semantics.resolution import Resolution, one_of, one_symbol, outside, unknown
from xreftui.semantics.values import Foreign, Module, Package, Unknown, Value
from xreftui.syntax.tree import Sort, Trait, Want


def module_member(semantics: Semantics, file: File, module: Module, name: str, want: Want) -> Resolution:
    """`file` is the one that asks."""
    exported = _exported(semantics, module.entity, name, want, False) if module.entity else None
    if exported and exported.entities:
        return exported
    if found := semantics.rules(file).submodule(module, name) or exported:
        return found
    if module.entity and module.entity.file.is_prelude:
        return outside(Foreign(name))
    where = module.entity.qualified if module.entity else module.folders[0]
    return unknown(name, f"where `{where}` gets `{name}`")


@query(in_cycle=None)
def _exported(semantics: Semantics, module: Entity, name: str, want: Want, by_star: bool) -> Resolution | None:
    file, body, rules = module.file, module.definition.body, semantics.rules(module.file)
    bound = [entity for entity in file.bound(body, name) if rules.is_importable(entity, by_star=by_star)]
    if own := meaning_of(semantics, bound, want):
        return own
    stars = [semantics.value_of(file, star) for star in file.scopes[body].exported_stars]
    return from_stars(semantics, file, stars, name, want)


def from_stars(semantics: Semantics, file: File, stars: list[Value], name: str, want: Want) -> Resolution | None:
    """What some modules or packages that are imported whole have for a name.

    One that lies outside the checkout counts only if no other has the name, and one that cannot be found always does.
    """
    ways = [way for star in stars if (way := _from_star(semantics, file, star, name, want))]
    inside = [way for way in ways if not way.is_outside]
    return merged(inside or ways, f"which `*` brings in `{name}`") if ways else None


def _from_star(semantics: Semantics, file: File, star: Value, name: str, want: Want) -> Resolution | None:
    match star:
        case Module(Entity() as module):
            return _exported(semantics, module, name, want, True)
        case Package(package):
            return defined_in_package(semantics, file, package, name, want)
        case Unknown(because):
            return unknown(name, because or "what a `*` imports")
    return None


def package_member(semantics: Semantics, file: File, package: str, name: str, want: Want) -> Resolution:
    """A name that the package does not define is a package within it, or something outside the checkout."""
    if found := defined_in_package(semantics, file, package, name, want):
        return found
    if not semantics.program.catalog.is_whole:
        return unknown(name, f"where `{name}` is defined")
    return outside(Package(f"{package}.{name}" if package else name))


def defined_in_package(semantics: Semantics, file: File, package: str, name: str, want: Want) -> Resolution | None:
    own_definitions, in_prelude = _package_definitions(semantics, file, package, name)

    def visible(entities: list[Entity]) -> list[Entity]:
        return wanted([entity for entity in entities if entity.file is file or not entity.has(Trait.PRIVATE)], want)

    namesakes = visible(own_definitions)
    if not namesakes:
        built_in = visible(in_prelude)
        return one_symbol(built_in) if built_in else None
    if _are_one(semantics, namesakes):
        return one_symbol(namesakes)
    if chosen := semantics.rules(file).choose(file, namesakes):
        return chosen
    own = [entity for entity in namesakes if entity.file is file]
    return one_symbol(own) if own else one_of(namesakes, f"which file's `{name}` is meant")


def _package_definitions(semantics: Semantics, file: File, package: str, name: str) -> list[list[Entity]]:
    """Those of the checkout, and those of the prelude. They are sought once, however many uses the name has."""
    rules, program, family = semantics.rules(file), semantics.program, file.dialect.family

    def in_package(entities: list[Entity]) -> list[Entity]:
        shared = (entity for entity in entities if entity.sort is not Sort.EXTENSION and not entity.has(Trait.UNBOUND))
        return [entity for entity in shared if rules.package_of(entity.file, entity.definition.scope) == package]

    key = "in package", rules, package, name
    if key not in semantics.searches:
        near = program.definitions_among(name, family, lambda path: rules.may_be_in_package(path, package))
        semantics.searches[key] = [in_package(near), in_package(program.prelude_definitions(name, family))]
    definitions: list[list[Entity]] = semantics.searches[key]
    return definitions


def _are_one(semantics: Semantics, namesakes: list[Entity]) -> bool:
    """Whether they can all stand in one program: as the parts of a class or a namespace, or as overloads."""
    first = namesakes[0]
    return (
        all(entity.file is first.file for entity in namesakes)
        or all(entity.sort is Sort.NAMESPACE for entity in namesakes)
        or all(entity.is_function and entity.file.dialect.overloads for entity in namesakes)
        or set(namesakes) <= set(bodies(semantics, first))
    )
