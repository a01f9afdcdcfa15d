"""Finds bare names and the members of modules.

Types, values and macros each have names of their own, which `Want.TYPE`, `Want.VALUE` and `Want.MACRO` stand for.
A module sees nothing of the scopes around it, and a `*` brings in only what its importer may see.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from xreftui.languages.rust.macros import Macros
from xreftui.languages.rust.modules import Modules, module_around
from xreftui.languages.rust.notation import CONST_PARAMETER, HAS_CFG, HAS_NAMED_FIELDS, MACRO_USE, Form
from xreftui.languages.rust.shapes import built_in_name, members_named
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import CLASS_SORTS, Entity, File
from xreftui.semantics.evaluation import value_of_resolution
from xreftui.semantics.memo import query
from xreftui.semantics.resolution import Resolution, either, one_of, one_symbol, outside, unknown
from xreftui.semantics.values import Foreign, Instance, Module, Outside, Static, Union, Unknown, Value, union
from xreftui.syntax.terms import ModuleNamed, Special, Term
from xreftui.syntax.tree import Link, Sort, Trait, Use, Want

NAMESPACES = (Want.VALUE, Want.TYPE, Want.MACRO)


def is_in_namespace(entity: Entity, want: Want) -> bool:
    match entity.sort:
        case Sort.EXTENSION | Sort.FIELD:
            return False
        case Sort.MACRO:
            return want is Want.MACRO
        case Sort.TYPE | Sort.ENUMERATOR:
            return want is Want.TYPE or (want is Want.VALUE and not entity.has(HAS_NAMED_FIELDS))
        case Sort.TYPE_PARAMETER:
            return want is Want.TYPE or (want is Want.VALUE and entity.has(CONST_PARAMETER))
        case Sort.ALIAS | Sort.NAMESPACE | Sort.MODULE:
            return want is Want.TYPE
    return want is Want.VALUE


def as_resolution(name: str, module: Value) -> Resolution:
    if isinstance(module, Unknown):
        return unknown(name, module.because)
    if isinstance(module, Module) and module.entity:
        return Resolution((module.entity,), value=module)
    return outside(module)


class Names:
    def __init__(self, semantics: Semantics) -> None:
        self.semantics, self.stack = semantics, semantics.stack
        self.modules = Modules(semantics.program)
        self.macros = Macros(semantics.program, self.modules)

    # Bare names

    def look_up(self, file: File, use: Use, want: Want) -> Resolution | None:
        """None if nothing in sight has the name."""
        if want is Want.MACRO and (macro := self.macros.in_text(file, use)):
            return macro
        if use.is_import and not file.is_prelude and self.modules.cargo.is_edition_2015(file.folder):
            return self.from_root(file, use, want)
        hidden: Resolution | None = None
        for scope in scopes_in_module(file, use.scope):
            if own := self.defined(file, _visible(file, scope, use), want):
                return self._unless_left_out(file, use, own)
            if not file.scopes[scope].stars or self._begins_at_crate(file, use):
                continue
            starred = self.starred_in(file, scope, use.name, want, None)
            if starred and not starred.unknown:
                return starred
            hidden = hidden or starred
        return self._in_every_module(file, use, want) or hidden

    def _unless_left_out(self, file: File, use: Use, found: Resolution) -> Resolution:
        """In a build that lacks a `let`, its name means what it meant before."""
        variables = list(found.certain)
        while variables and variables[-1].has(HAS_CFG):
            start = variables[-1].definition.visible_from
            earlier = (_visible(file, at, replace(use, offset=start - 1)) for at in scopes_in_module(file, use.scope))
            if not (hidden := [entity for entity in next(filter(None, earlier), []) if entity.is_data]):
                break
            variables += hidden
        is_alone = len(variables) == len(found.certain)
        return found if is_alone else one_of(variables, f"which `cfg` decides what `{use.name}` is")

    def _begins_at_crate(self, file: File, use: Use) -> bool:
        """An import that begins with a crate's name cannot mean anything else that a `*` has."""
        return use.is_import and isinstance(self.modules.crate_named(file, use.name), Module | Foreign)

    def from_root(self, file: File, use: Use, want: Want) -> Resolution | None:
        """`::name`, which before the edition of 2018 was sought in the crate's root."""
        if self.modules.cargo.is_edition_2015(file.folder):
            root = self.modules.find(file, ModuleNamed("crate", use.scope))
            bound = file.bound(0, use.name) if root == Module(file.entity(0)) else []
            is_circular = any(entity.sort is Sort.IMPORT and _is_named_in(entity, use) for entity in bound)
            if not is_circular and (own := self.in_container(root, use.name, want, module_around(file, use.scope))):
                return own
        return self._in_every_module(file, use, want)

    def _in_every_module(self, file: File, use: Use, want: Want) -> Resolution | None:
        standard = self.modules.standard
        if want is Want.MACRO:
            return self._macro_of_other_crate(file, use)
        if file.is_prelude:
            return self._crate(file, use, want) or _in_module(self, standard.entity(0), use.name, want, file.entity(0))
        public = [e for e in standard.bound(0, use.name) if e.has(Trait.EXPORTED) and e.sort is not Sort.NAMESPACE]
        primitive = standard.bound(standard.bound(0, "primitive")[0].definition.body, use.name)
        return self.defined(standard, public + primitive, want) or self._crate(file, use, want)

    def _crate(self, file: File, use: Use, want: Want) -> Resolution | None:
        if want is not Want.TYPE:
            return None
        if crate := self.modules.crate_named(file, use.name):
            return as_resolution(use.name, crate)
        for root in self.modules.roots(module_around(file, use.scope)):
            for binding in root.file.bound(0, use.name):
                term = binding.definition.value
                if isinstance(term, ModuleNamed) and term.spelling.startswith("extern "):
                    return as_resolution(use.name, self.modules.find(root.file, term))
        return None

    def defined(self, file: File, bound: list[Entity], want: Want) -> Resolution | None:
        """What one scope defines or imports. It has a name twice only under different `cfg`s."""
        own = [entity for entity in bound if entity.sort is not Sort.IMPORT and is_in_namespace(entity, want)]
        ways = [way for entity in bound if entity.sort is Sort.IMPORT and (way := _imported(self, entity, want))]
        if own:  # an import from outside is then of another namespace
            ways = [one_symbol(own), *(way for way in ways if way.entities and want is not Want.MACRO)]
        return self._either(ways, f"which `cfg` decides what `{bound[0].name}` is") if ways else None

    def _either(self, ways: list[Resolution], because: str) -> Resolution | None:
        """A type that is the checkout's in some builds and lies outside in others has the members of both."""
        if not ways:
            return None
        found = either(ways, because)
        if found.candidates and not found.unknown and all(entity.sort is Sort.TYPE for entity in found.candidates):
            return replace(found, value=union(value_of_resolution(self.semantics, way) for way in ways))
        return found

    # Members of modules and enums

    def in_container(self, container: Value, name: str, want: Want, viewer: Entity) -> Resolution | None:
        """What a `use` can take from a module or an enum. None if it has no such thing in sight."""
        match container:
            case Module(Entity() as module):
                return _in_module(self, module, name, want, viewer)
            case Static(Instance(cls)) if cls.sort is Sort.TYPE:
                variants = [e for e in members_named(cls, name, Sort.ENUMERATOR) if is_in_namespace(e, want)]
                return one_symbol(variants) if variants else None
            case Union(options):
                ways = [way for option in options if (way := self.in_container(option, name, want, viewer))]
                return self._either(ways, f"which crate or `cfg` decides what `{name}` is")
            case Unknown(because):
                return unknown(name, because)
        return None

    def member(self, container: Value, name: str, want: Want, viewer: Entity) -> Resolution | None:
        """The same, or else something outside the checkout."""
        match container:
            case Foreign(path) | Static(Outside(path)):
                return outside(Foreign(f"{path}.{name}"))
            case Union(options):
                ways = [way for option in options if (way := self.member(option, name, want, viewer))]
                return self._either(ways, f"which crate or `cfg` decides what `{name}` is")
        return self.in_container(container, name, want, viewer)

    def starred_in(self, file: File, scope: int, name: str, want: Want, viewer: Entity | None) -> Resolution | None:
        """Two `*`s cannot both give a name that is used, so one that is not known counts only if no other has it."""
        record, importer = file.scopes[scope], module_around(file, scope)
        sees_all = viewer is None or self.modules.is_within(viewer, importer)
        stars = record.stars if sees_all else record.exported_stars
        ways = [way for star in stars if (way := self._through_star(file, star, name, want, importer))]
        known = [way for way in ways if not way.unknown] or ways
        return self._either(known, f"which `*` brings in `{name}`")

    def _through_star(self, file: File, star: Term, name: str, want: Want, importer: Entity) -> Resolution | None:
        match star:
            case Special(Form.EXPANSION, (int(invocation),)):
                return None if want is Want.MACRO else self._made_by_macro(file, invocation, name, want)
        return self.in_container(self.semantics.value_of(file, star), name, want, importer)

    def _made_by_macro(self, file: File, invocation: int, name: str, want: Want) -> Resolution | None:
        """An item whose name is written out in the body of a macro belongs to the module that uses the macro."""
        in_macros = self.macros.items_named(name)
        macros = self.semantics.resolve(file, invocation).certain if in_macros else ()
        items = [item for item in in_macros if item.parent in macros and is_in_namespace(item, want)]
        return one_symbol(items) if items else None

    def types_in_scope(self, file: File, scope: int, name: str) -> list[Resolution]:
        """All that one scope has by a name, which for `_` may be several traits."""
        own = self.defined(file, file.bound(scope, name), Want.TYPE)
        starred = self.starred_in(file, scope, name, Want.TYPE, None) if file.scopes[scope].stars else None
        return [way for way in (own, starred) if way]

    def has_foreign_star(self, file: File, scope: int) -> bool:
        """Whether a `*` brings in names from outside the checkout, of which there is no list."""
        return any(_has_foreign_star(self, file, at) for at in scopes_in_module(file, scope))

    # Macros

    def _macro_of_other_crate(self, file: File, use: Use) -> Resolution | None:
        """By `#[macro_use] extern crate`."""
        if file.is_prelude or not self.macros.named(use.name):
            return None
        here = module_around(file, use.scope)
        for root in self.modules.roots(here):
            terms = (binding.definition.value for binding in root.members if binding.has(MACRO_USE))
            crates = [self.modules.find(root.file, term) for term in terms if isinstance(term, ModuleNamed)]
            for crate in [Module(root), *crates]:
                if macro := self.in_container(crate, use.name, Want.MACRO, here):
                    return macro
        return None


def scopes_in_module(file: File, innermost: int) -> Iterator[int]:
    for scope, record in file.scopes_around(innermost):
        yield scope
        if record.owner > 0 and file.entity(record.owner).sort is Sort.NAMESPACE:
            return


def _visible(file: File, scope: int, use: Use) -> list[Entity]:
    """The items of an impl, trait or enum have no bare names, and a variable hides those before it."""
    if not (bound := file.bound(scope, use.name)):
        return bound
    owner = file.scopes[scope].owner
    if owner > 0 and file.entity(owner).sort in CLASS_SORTS:
        return [entity for entity in bound if entity.sort is Sort.TYPE_PARAMETER]
    seen = [
        e for e in bound if e.definition.visible_from <= use.offset and not (use.is_import and _is_named_in(e, use))
    ]
    latest = max((entity.definition.visible_from for entity in seen), default=0)
    is_value = use.want is not Want.TYPE and use.want is not Want.MACRO and not use.is_import
    return [entity for entity in seen if entity.definition.visible_from == (latest if is_value else 0)]


def _is_named_in(binding: Entity, use: Use) -> bool:
    """`use time::time` does not begin at what it binds."""
    term = binding.definition.value
    while isinstance(term, int) and binding.file.uses[term] is not use:
        term = binding.file.uses[term].receiver
    return isinstance(term, int)


@query(in_cycle=None)
def _imported(names: Names, binding: Entity, want: Want) -> Resolution | None:
    """What an import has in one namespace."""
    file, source = binding.file, binding.definition.value
    if not isinstance(source, int):
        return as_resolution(binding.name, names.semantics.value_of(file, source)) if want is Want.TYPE else None
    if binding.has(Trait.UNSPELLED) and want is not Want.TYPE:  # `use a::{self}`
        return None
    use = file.uses[source]
    if found := in_path(names, file, use, want):
        return found
    # If no namespace has it, then it is made by a macro, or it lies outside.
    if any(in_path(names, file, use, other) for other in NAMESPACES if other is not want):
        return None
    return missing(names, file, use)


def in_path(names: Names, file: File, use: Use, want: Want) -> Resolution | None:
    """A segment of a path that leads through modules and enums."""
    if use.link is Link.NONE:
        return names.look_up(file, use, want)
    if isinstance(use.receiver, ModuleNamed) and use.receiver.spelling == "::":
        return names.from_root(file, use, want)
    container = names.semantics.value_of(file, use.receiver)
    return names.member(container, use.name, want, module_around(file, use.scope))


def missing(names: Names, file: File, use: Use) -> Resolution:
    """A name that was not found lies outside if the place where it was sought takes names from there."""
    is_bare = use.link is Link.NONE or (isinstance(use.receiver, ModuleNamed) and use.receiver.spelling == "::")
    container = None if is_bare else names.semantics.value_of(file, use.receiver)
    module = container.entity if isinstance(container, Module) else None
    if module and module.file.is_prelude:
        return outside(Foreign(".".join([*names.modules.path_names(module), use.name])))
    if isinstance(container, Static) and built_in_name(container.instance):
        return outside(Foreign(use.name))
    namesakes = names.semantics.program.definitions(use.name, "rust")
    if is_bare and namesakes and not names.modules.roots(module_around(file, use.scope)):
        return unknown(use.name, f"which module declares {file.path}")
    if is_bare:
        is_crate = use.is_import and not namesakes
        may_lie_outside = is_crate or use.want is Want.MACRO or names.has_foreign_star(file, use.scope)
    else:
        may_lie_outside = module is not None and names.has_foreign_star(module.file, module.definition.body)
    # Only a type of the checkout can have an inherent impl there, so then a macro makes it.
    has_inherent_impl = any(entity.sort is Sort.EXTENSION and not entity.definition.bases for entity in namesakes)
    is_generated = has_inherent_impl and not any(entity.is_type for entity in namesakes)
    if may_lie_outside and not is_generated:
        return outside(Foreign(use.name))
    return unknown(use.name, f"where `{use.name}` is defined")


@query(in_cycle=None)
def _in_module(names: Names, module: Entity, name: str, want: Want, viewer: Entity) -> Resolution | None:
    file, body = module.file, module.definition.body
    bound = file.bound(body, name)
    # A `macro_rules!` has no path, unless it is imported or exported.
    named = [entity for entity in bound if entity.sort is not Sort.MACRO and names.modules.is_visible(entity, viewer)]
    if own := names.defined(file, named, want):
        return own
    if want is Want.MACRO and module.sort is Sort.MODULE and (macro := names.macros.exported_by(module, name)):
        return macro
    is_hidden = any(is_in_namespace(entity, want) for entity in bound if entity.sort not in (Sort.IMPORT, Sort.MACRO))
    return None if is_hidden or not file.scopes[body].stars else names.starred_in(file, body, name, want, viewer)


@query(in_cycle=False)
def _has_foreign_star(names: Names, file: File, scope: int) -> bool:
    for star in (
        names.semantics.value_of(file, term) for term in file.scopes[scope].stars if not isinstance(term, Special)
    ):
        module = star.entity if isinstance(star, Module) else None
        if isinstance(star, Foreign) or (module and module.file.is_prelude):
            return True
        if module and _has_foreign_star(names, module.file, module.definition.body):
            return True
    return False
