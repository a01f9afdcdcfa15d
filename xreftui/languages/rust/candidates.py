"""The associated items of one name that one type has: in its inherent impls, by its bounds, and through traits."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from xreftui.languages.rust import shapes
from xreftui.languages.rust.modules import module_around
from xreftui.languages.rust.names import Names, scopes_in_module
from xreftui.languages.rust.notation import REFERENCE
from xreftui.languages.rust.shapes import built_in_name, generics_of, is_trait, members_named, unify
from xreftui.languages.rust.traits import Implementation, Traits
from xreftui.semantics.classes import class_of, subject_of
from xreftui.semantics.contracts import Fit
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.memo import query
from xreftui.semantics.signatures import declared_type
from xreftui.semantics.values import UNKNOWN, Bindings, Instance, Outside, Value, name_of
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Sort, Trait

RECEIVER_WRAPPERS = (REFERENCE, "Box", "Rc", "Arc", "Pin")  # in which a method may take `self`


class Site(NamedTuple):
    """Where a member is named."""

    file: File
    scope: int
    name: str
    sorts: tuple[Sort, ...] = (Sort.FUNCTION,)
    arguments: Sequence[Term] | None = None
    sees_private: bool = False  # in a pattern or a literal nothing is dereferenced, so no field is passed over

    def members_of(self, owner: Entity) -> tuple[Entity, ...]:
        return tuple(members_named(owner, self.name, *self.sorts))


class Candidate(NamedTuple):
    """An associated item that a type has, or may have."""

    entities: tuple[Entity, ...]  # several under different `cfg`s
    owner: Value  # the type
    bindings: Bindings
    fit: Fit
    trait: Value | None = None
    is_bound: bool = False  # the type is abstract, so that any impl of the trait may run
    is_for_any: bool = False  # its impl is for a type that is not known, as in a macro's `impl Trait for $type`
    is_unlikely: bool = False  # the bounds of its impl are not seen to hold

    @property
    def is_own(self) -> bool:
        return not self.entities[0].file.is_prelude

    @property
    def trait_name(self) -> object:
        """Equal for the candidates of one trait."""
        return self.trait and (class_of(self.trait) or name_of(self.trait))


class Namesakes:
    """The impls and the traits that have an item of one name."""

    def __init__(self, traits: Traits, site: Site) -> None:
        program = traits.semantics.program
        namesakes = [*program.definitions(site.name, "rust"), *program.prelude_definitions(site.name, "rust")]
        items = [entity for entity in namesakes if entity.sort in site.sorts and entity.is_member]
        self.wrappers = {wrappers_of_self(item) for item in items}
        self.traits: list[Entity] = []
        self._by_class: dict[Entity | None, list[Entity]] = defaultdict(list)  # None for those that may be for any
        for owner in dict.fromkeys(item.parent for item in items):
            if owner and owner.sort is Sort.EXTENSION:
                self._by_class[_sorting_class(subject_of(traits.semantics, owner))].append(owner)
            elif owner and owner.has(Trait.INTERFACE):
                self.traits.append(owner)

    def impls_for(self, owner: Value) -> list[Entity]:
        """Those that may be for a type."""
        cls = _sorting_class(owner)
        if cls is None and not shapes.is_abstract(owner):
            return [impl for impls in self._by_class.values() for impl in impls if not impl.file.is_prelude]
        return [*(self._by_class.get(cls, ()) if cls else ()), *self._by_class.get(None, ())]


class Candidates:
    def __init__(self, names: Names, traits: Traits) -> None:
        self.names, self.traits = names, traits
        self.semantics, self.stack = traits.semantics, traits.stack

    def namesakes(self, site: Site) -> Namesakes:
        return self.traits.kept((site.name, site.sorts), lambda: Namesakes(self.traits, site))

    def is_visible(self, member: Entity, site: Site) -> bool:
        if site.sees_private or member.has(Trait.EXPORTED):
            return True
        return self.names.modules.is_visible(member, module_around(site.file, site.scope))

    def inherent(self, site: Site, owner: Value) -> list[Candidate]:
        """With those of its bounds. An inherent impl stands in the crate of its type."""
        if isinstance(owner, Outside):
            return []
        impls = (impl for impl in self.namesakes(site).impls_for(owner) if not impl.definition.bases)
        tried = [candidate for impl in impls if (candidate := self._in_inherent_impl(site, owner, impl))]
        known = [*self.of_bounds(site, owner), *(candidate for candidate in tried if not candidate.is_for_any)]
        if len(likely := [candidate for candidate in known if not candidate.is_unlikely]) == 1:
            return [likely[0]._replace(fit=Fit.EXACT)]
        return likely or known or (tried if shapes.is_own_type(owner) else [])

    def _in_inherent_impl(self, site: Site, owner: Value, impl: Entity) -> Candidate | None:
        """Bounds that do not seem to hold still may, by impls that macros make."""
        subject, bindings = subject_of(self.semantics, impl), dict.fromkeys(generics_of(impl), UNKNOWN)
        visible = tuple(member for member in site.members_of(impl) if self.is_visible(member, site))
        if not visible or (fit := unify(subject, owner, {**bindings})) is Fit.NO:
            return None
        applied = self.traits.applied(impl, owner)
        fit = Fit.MAYBE if applied.fit is Fit.NO else fit
        return Candidate(
            visible,
            owner,
            dict(applied.bindings),
            fit,
            is_for_any=shapes.is_unknown(subject),
            is_unlikely=applied.fit is Fit.NO,
        )

    def of_bounds(self, site: Site, owner: Value) -> list[Candidate]:
        by_trait: dict[Entity, Candidate] = {}
        for bound in self.traits.bounds(owner) if shapes.is_abstract(owner) else ():
            if isinstance(bound, Instance) and is_trait(bound) and (declared := site.members_of(bound.cls)):
                bindings = shapes.trait_bindings(bound, owner)
                by_trait.setdefault(bound.cls, Candidate(declared, owner, bindings, Fit.EXACT, bound, is_bound=True))
        return list(by_trait.values())

    def of_traits_in_scope(self, site: Site, owner: Value) -> list[Candidate]:
        return [candidate for candidate in self.of_traits(site, owner) if self.is_in_scope(site, candidate.trait)]

    def of_traits(self, site: Site, owner: Value) -> list[Candidate]:
        namesakes = self.namesakes(site)
        tried = (self.traits.applied(impl, owner) for impl in namesakes.impls_for(owner) if impl.definition.bases)
        implementations = [implementation for implementation in tried if implementation.fit is not Fit.NO]
        listed = {implementation.block for implementation in implementations}
        for trait in namesakes.traits:
            # Of an outside type, the prelude can tell no more than that its method lies outside.
            if not (trait.file.is_prelude and isinstance(shapes.referent(owner), Outside)):
                implementations += [i for i in self.traits.implementations(owner, trait) if i.block not in listed]
        candidates = (self._implemented(site, owner, implementation) for implementation in implementations)
        return [candidate for candidate in candidates if candidate]

    def _implemented(self, site: Site, owner: Value, implementation: Implementation) -> Candidate | None:
        """The impl's own item, or else the trait's."""
        trait, fit, impl, bindings = implementation
        is_for_any = impl is not None and shapes.is_unknown(subject_of(self.semantics, impl))
        if impl and (own := site.members_of(impl)):
            return Candidate(own, owner, dict(bindings), fit, trait, is_for_any=is_for_any)
        if isinstance(trait, Instance) and is_trait(trait) and (provided := site.members_of(trait.cls)):
            return Candidate(provided, owner, shapes.trait_bindings(trait, owner), fit, trait)
        return None

    def is_in_scope(self, site: Site, trait: Value | None) -> bool:
        """True where that cannot be told, and for a type, whose trait need not be."""
        cls = class_of(trait) if trait and site.sorts != (Sort.ALIAS,) else None
        if cls is None or cls in self.names.modules.standard.bound(0, cls.name):
            return True
        return any(_has_trait(self, site.file, scope, cls) for scope in scopes_in_module(site.file, site.scope))

    # The impls of a generic trait for one type differ in what they take

    def fitting(self, site: Site, candidates: list[Candidate], *, has_receiver: bool) -> list[Candidate]:
        """Those that the arguments of a call leave."""
        conversions = [candidate for candidate in candidates if _is_conversion(candidate)]
        if site.arguments is None or (len(candidates) < 2 and not conversions):
            return candidates
        values = [self._argument(site.file, term) for term in site.arguments]
        if conversions:
            candidates = [c for c in candidates if c.is_own or c.trait_name != conversions[0].trait_name]
        fits = [(candidate, self._fit(candidate, values, has_receiver=has_receiver)) for candidate in candidates]
        exact = [candidate for candidate, fit in fits if fit is Fit.EXACT]
        if exact and len({candidate.trait_name for candidate in candidates}) == 1:
            return exact
        possible = [candidate for candidate, fit in fits if fit is not Fit.NO]
        if not conversions:
            return possible or candidates
        is_settled = possible and shapes.is_own_type(conversions[0].owner) and not any(map(shapes.is_vague, values))
        return possible if is_settled else [*possible, self._of_the_library(site, conversions[0])]

    def _argument(self, file: File, term: Term) -> Value:
        """A closure gets its type from the callee, and so cannot help to choose that."""
        is_closure = isinstance(term, terms.Defined)
        return UNKNOWN if is_closure else self.traits.normalised(self.semantics.value_of(file, term))

    def _of_the_library(self, site: Site, conversion: Candidate) -> Candidate:
        """Stands for the impls of the same trait that are derived, or that the standard library has."""
        assert isinstance(conversion.trait, Instance)
        implementation = Implementation(Instance(conversion.trait.cls), Fit.EXACT)
        return self._implemented(site, conversion.owner, implementation) or conversion

    def _fit(self, candidate: Candidate, values: list[Value], *, has_receiver: bool) -> Fit:
        function = candidate.entities[0]
        given = values if has_receiver or function.has(Trait.STATIC) else values[1:]
        free: Bindings = dict.fromkeys([*candidate.bindings, *generics_of(function)], UNKNOWN)
        fits = []
        for parameter, value in zip(function.parameters, given, strict=False):
            declared = declared_type(self.semantics, parameter)
            takes_many = class_of(declared) in free or is_trait(shapes.referent(declared))
            fit = Fit.MAYBE if takes_many else unify(declared, value, free)
            may_be_coerced = shapes.is_reference(declared) and shapes.is_reference(value)
            fits.append(max(fit, Fit.MAYBE) if may_be_coerced else fit)
        return min(fits, default=Fit.MAYBE)


def surest(candidates: list[Candidate]) -> list[Candidate]:
    """Where one certainly applies, sound code has no other that does."""
    return [candidate for candidate in candidates if candidate.fit is Fit.EXACT] or candidates


def _is_conversion(candidate: Candidate) -> bool:
    """Whether the checkout implements a generic trait of the standard library by it, such as `From<T>`."""
    trait = candidate.trait
    return candidate.is_own and isinstance(trait, Instance) and bool(built_in_name(trait) and trait.arguments)


def _sorting_class(value: Value) -> Entity | None:
    cls = class_of(value)
    return cls if cls and cls.sort is Sort.TYPE and built_in_name(value) not in ("Integer", "Float") else None


def wrappers_of_self(method: Entity) -> tuple[str, ...] | None:
    """`("Pin", "Reference")` for `self: Pin<&mut Self>`. None if it takes no `self`."""
    own = members_named(method, "self", Sort.PARAMETER)
    if not own:
        return None
    wrappers: list[str] = []
    term = own[0].definition.type
    while True:
        match term:
            case terms.Builtin(name, (inner,)) if name == REFERENCE:
                wrappers.append(name)
            case terms.Applied(int(generic), (inner,)) if method.file.uses[generic].name in RECEIVER_WRAPPERS:
                wrappers.append(method.file.uses[generic].name)
            case _:
                return tuple(wrappers)
        term = inner


@query(in_cycle=True)
def _has_trait(candidates: Candidates, file: File, scope: int, trait: Entity) -> bool:
    """A trait is in scope by any name, within its own body and its impls, and perhaps where a macro is used."""
    names, traits, record = candidates.names, candidates.traits, file.scopes[scope]
    owner = file.entity(record.owner) if record.owner > 0 else None
    if owner and (owner is trait or owner.sort is Sort.MACRO):
        return True
    if owner and owner.sort is Sort.EXTENSION:
        return class_of(traits.trait_of(owner) or UNKNOWN) is trait
    imports = [entity for entity in map(file.entity, file.syntax.bound_in(scope)) if entity.sort is Sort.IMPORT]
    if not (imports or record.stars or trait.file is file):
        return False
    aliases = [binding.name for binding in imports] if trait.file.is_prelude else traits.names_of(trait)
    for name in dict.fromkeys([trait.name, "_", *aliases]):
        for way in names.types_in_scope(file, scope, name):
            if trait in way.entities or (way.unknown and name == trait.name):
                return True
    return trait.file.is_prelude and names.has_foreign_star(file, scope)
