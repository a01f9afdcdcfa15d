"""Finds fields, methods and associated items, in the order in which the compiler does.

For `value.name()` the value is dereferenced step by step. At each step, methods that take it as it is come before those
that take a reference to it, and inherent methods and those of bounds come before those of the traits in scope.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xreftui.languages.rust import shapes
from xreftui.languages.rust.modules import module_around
from xreftui.languages.rust.names import Names, scopes_in_module
from xreftui.languages.rust.notation import REFERENCE
from xreftui.languages.rust.shapes import argument, built_in_name, generics_of, is_trait, unify
from xreftui.languages.rust.traits import Implementation, Traits, from_outside, made_by, members_named
from xreftui.semantics.classes import class_of, subject_of
from xreftui.semantics.contracts import Fit
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.generics import bind, substitute
from xreftui.semantics.memo import query
from xreftui.semantics.resolution import Resolution, either, one_symbol, outside, unknown
from xreftui.semantics.signatures import declared_type
from xreftui.semantics.values import (
    UNKNOWN,
    Bindings,
    Function,
    Instance,
    Outside,
    Product,
    Static,
    Union,
    Unknown,
    Value,
    may_hold_own_type,
    name_of,
)
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Sort, Trait

_MOST_STEPS = 10
_RECEIVER_WRAPPERS = (REFERENCE, "Box", "Rc", "Arc", "Pin")  # in which a method may take `self`


class Site(NamedTuple):
    """Where a member is named."""

    file: File
    scope: int
    name: str
    sorts: tuple[Sort, ...] = (Sort.FUNCTION,)
    arguments: Sequence[Term] | None = None
    is_pattern: bool = False  # nothing is dereferenced for it, so that no field can be passed over as private


class Candidate(NamedTuple):
    """An associated item that a type has, or may have."""

    entities: tuple[Entity, ...]  # several under different `cfg`s
    owner: Value  # the type
    bindings: Bindings
    fit: Fit
    trait: Value | None = None
    is_bound: bool = False  # the type is abstract, so that any impl of the trait may run

    @property
    def is_own(self) -> bool:
        return not self.entities[0].file.is_prelude


class Members:
    def __init__(self, names: Names, traits: Traits) -> None:
        self.names, self.traits = names, traits
        self.semantics, self.stack = traits.semantics, traits.stack

    def steps(self, value: Value) -> Iterator[tuple[Value, str]]:
        """A value and all that it dereferences to, each with what would have to be known to be sure of that."""
        step: Value | None = value
        doubt = ""
        for _ in range(_MOST_STEPS):
            if step is None:
                return
            yield step, doubt
            if isinstance(step, Outside):
                held = [part for part in step.arguments if step.name and may_hold_own_type(part)]
                doubt = f"whether `{name_of(step)}` dereferences to what it holds"
                step = held[0] if len(held) == 1 else Unknown(doubt) if held else None
            elif built_in_name(step) == "Array":
                step = self.traits.built_in("Slice", argument(step))
            else:
                step = self.traits.target(step)

    # Fields

    def field(self, site: Site, receiver: Value) -> Resolution:
        if isinstance(receiver, Union) and receiver.options:
            options = [option for option in receiver.options if built_in_name(option) != "Slice"] or receiver.options
            return either([self.field(site, option) for option in options], "which of several types it has")
        last = receiver
        for step, doubt in self.steps(receiver):
            if shapes.is_unknown(step):
                return unknown(site.name, step.because if isinstance(step, Unknown) else "")
            if isinstance(step, Product) and site.name.lstrip("-").isdigit():
                position = int(site.name)
                return outside(step.items[position] if -len(step.items) <= position < len(step.items) else UNKNOWN)
            if isinstance(step, Instance) and (fields := self._fields(site, step.cls)):
                bindings = bind(generics_of(made_by(step.cls)), step.arguments)
                held = self.traits.normalised(substitute(declared_type(self.semantics, fields[0]), bindings))
                found = Resolution(
                    tuple(fields), value=held if held != UNKNOWN else Unknown(f"the type of `{site.name}`")
                )
                return found.doubted(doubt) if doubt else found
            last = step
        if isinstance(last, Instance) and not last.cls.file.is_prelude and not isinstance(receiver, Outside):
            return unknown(site.name, f"where `{name_of(last)}` gets `{site.name}`")
        return outside(from_outside(receiver))

    def _fields(self, site: Site, cls: Entity) -> list[Entity]:
        if site.name.startswith("-"):  # counted from the end, in a pattern
            return cls.parameters[int(site.name) :][:1]
        return [field for field in members_named(cls, site.name, Sort.FIELD) if self._is_visible(field, site)]

    def _is_visible(self, member: Entity, site: Site) -> bool:
        if site.is_pattern or member.has(Trait.EXPORTED):
            return True
        return self.names.modules.is_visible(member, module_around(site.file, site.scope))

    # Methods

    def method(self, site: Site, receiver: Value) -> Resolution:
        options = receiver.options if isinstance(receiver, Union) and receiver.options else (receiver,)
        ways = [way for option in options if (way := self._method(site, option))]
        return either(ways, "which of several types it has") if ways else self._absent(site, receiver)

    def _method(self, site: Site, receiver: Value) -> Resolution | None:
        """None if no step has it in sight."""
        doubtful: list[Candidate] = []
        unseen: Value | None = None  # the first step that may have methods which are not in sight
        for step, doubt in self.steps(receiver):
            if isinstance(step, Union) and step.options:
                return self.method(site, step)
            if shapes.is_unknown(step) or (shapes.is_reference(step) and shapes.is_unknown(argument(step))):
                hidden = shapes.referent(step)
                return unknown(site.name, hidden.because if isinstance(hidden, Unknown) else "")
            if unseen is None and isinstance(shapes.referent(step), Outside):
                unseen = shapes.referent(step)
            for adjusted in (step, self.traits.built_in(REFERENCE, step)):
                found = self._taking(site, adjusted)
                if sure := [candidate for candidate in found if candidate.fit is Fit.EXACT]:
                    return self._chosen(site, doubtful + sure, unseen, doubt, None)
                doubtful += [c for c in found if not any(c.entities == other.entities for other in doubtful)]
            if unseen is None and self.traits.has_unseen_bounds(step):
                unseen = step
        if doubtful:
            return self._chosen(site, doubtful, unseen, "", None)
        return None if unseen is None else self._in_unseen(site, unseen)

    def _taking(self, site: Site, adjusted: Value) -> list[Candidate]:
        """The methods whose `self` is of that very type."""
        owners: list[tuple[Value, tuple[str, ...]]] = [(adjusted, ())]
        while len(owners) < 3 and (wrapper := built_in_name(owners[-1][0])) in _RECEIVER_WRAPPERS:
            owners.append((argument(owners[-1][0]), (*owners[-1][1], wrapper)))
        written = self._index(site).wrappers
        known = [(owner, around) for owner, around in owners if around in written and not shapes.is_unknown(owner)]
        for search in (self._inherent, self._from_traits):
            found = [
                candidate
                for owner, around in known
                for candidate in search(site, owner)
                if _wrappers_of_self(candidate.entities[0]) == around
            ]
            if found:
                return self._fitting_arguments(site, found, has_receiver=True)
        return []

    # Paths

    def associated(self, site: Site, owner: Value) -> Resolution:
        """`Type::name`."""
        if shapes.is_unknown(owner):
            return unknown(site.name, owner.because if isinstance(owner, Unknown) else "")
        found = self._inherent(site, owner) or self._from_traits(site, owner)
        unseen = owner if isinstance(owner, Outside) else None
        if not found:
            is_unseen = unseen or self.traits.has_unseen_bounds(owner)
            return self._in_unseen(site, owner) if is_unseen else self._absent(site, owner)
        found = self._fitting_arguments(site, found, has_receiver=False)
        return self._chosen(site, _surest(found), unseen, "", Static(owner))

    def qualified(self, site: Site, owner: Value, trait: Value) -> Resolution:
        """`<Type as Trait>::name`, where the type may be unknown."""
        cls = class_of(trait)
        found = [] if shapes.is_unknown(owner) else [*self._of_bounds(site, owner), *self._of_traits(site, owner)]
        found = [candidate for candidate in found if self._is_of(candidate, trait)]
        found = _surest(self._fitting_arguments(site, found, has_receiver=False))
        if len(found) == 1 and (found[0].fit is Fit.EXACT or not isinstance(owner, Outside)):
            return self._chosen(site, found, None, "", Static(owner))
        if isinstance(trait, Instance) and cls and (declared := self._of_bounds(site, trait)):
            bindings = declared[0].bindings | {shapes.self_parameter(declared[0].entities[0].parent or cls): owner}
            return self._chosen(site, [declared[0]._replace(bindings=bindings)], None, "", Static(owner))
        if isinstance(trait, Unknown):
            return unknown(site.name, trait.because)
        return Resolution(receiver=trait, dispatches=True, value=UNKNOWN)

    def has_inherent(self, site: Site, trait: Value) -> bool:
        """Whether an `impl dyn Trait` has it."""
        return any(
            not impl.definition.bases and class_of(subject_of(self.semantics, impl)) is class_of(trait)
            for impl in self._index(site).impls_for(trait)
        )

    def is_implemented(self, site: Site, trait: Outside) -> bool:
        """Whether an impl of a trait from outside has it."""
        traits = (self.traits.trait_of(impl) for impl in self._index(site).impls_for(trait))
        return any(isinstance(other, Outside) and name_of(other) == name_of(trait) for other in traits)

    def _is_of(self, candidate: Candidate, trait: Value) -> bool:
        return candidate.trait is not None and unify(trait, candidate.trait, {}) is not Fit.NO

    # Candidates

    def _inherent(self, site: Site, owner: Value) -> list[Candidate]:
        found = self._of_bounds(site, owner)
        for impl in self._index(site).impls_for(owner):
            if not impl.definition.bases and (applied := self.traits.applied(impl, owner)).fit is not Fit.NO:
                visible = [m for m in members_named(impl, site.name, *site.sorts) if self._is_visible(m, site)]
                # Inherent impls are mostly told apart by their types, so bounds that may hold are taken to.
                fit = unify(subject_of(self.semantics, impl), owner, dict.fromkeys(generics_of(impl), UNKNOWN))
                found += [Candidate(tuple(visible), owner, dict(applied.bindings), fit)] if visible else []
        known = [c for c in found if not shapes.is_unknown(self._subject(c))]
        return (
            [known[0]._replace(fit=Fit.EXACT)] if len(known) == 1 and not isinstance(owner, Outside) else known or found
        )

    def _subject(self, candidate: Candidate) -> Value:
        parent = candidate.entities[0].parent
        return subject_of(self.semantics, parent) if parent else UNKNOWN

    def _of_bounds(self, site: Site, owner: Value) -> list[Candidate]:
        found: dict[Entity, Candidate] = {}
        for bound in self.traits.bounds(owner) if shapes.is_abstract(owner) else ():
            if (
                isinstance(bound, Instance)
                and is_trait(bound)
                and (own := members_named(bound.cls, site.name, *site.sorts))
            ):
                candidate = Candidate(tuple(own), owner, shapes.trait_bindings(bound, owner), Fit.EXACT, bound, True)
                found.setdefault(bound.cls, candidate)
        return list(found.values())

    def _from_traits(self, site: Site, owner: Value) -> list[Candidate]:
        return [candidate for candidate in self._of_traits(site, owner) if self._is_in_scope(site, candidate.trait)]

    def _of_traits(self, site: Site, owner: Value) -> list[Candidate]:
        """Whether they are in scope or not."""
        index = self._index(site)
        implementations = [self.traits.applied(impl, owner) for impl in index.impls_for(owner) if impl.definition.bases]
        implementations = [found for found in implementations if found.fit is not Fit.NO]
        listed = {found.block for found in implementations}
        for trait in index.traits:
            if not (trait.file.is_prelude and isinstance(shapes.referent(owner), Outside) and trait.name != "ToString"):
                implementations += [i for i in self.traits.implementations(owner, trait) if i.block not in listed]
        candidates = (self._implemented(site, owner, implementation) for implementation in implementations)
        return [candidate for candidate in candidates if candidate]

    def _implemented(self, site: Site, owner: Value, implementation: Implementation) -> Candidate | None:
        """The impl's own item, or else the trait's."""
        trait, fit, block, bindings = implementation
        if block and (own := members_named(block, site.name, *site.sorts)):
            return Candidate(tuple(own), owner, dict(bindings), fit, trait)
        if (
            isinstance(trait, Instance)
            and is_trait(trait)
            and (provided := members_named(trait.cls, site.name, *site.sorts))
        ):
            return Candidate(tuple(provided), owner, shapes.trait_bindings(trait, owner), fit, trait)
        return None

    def _index(self, site: Site) -> "_Namesakes":
        return self.traits.kept((site.name, site.sorts), lambda: _Namesakes(self.traits, site.name, site.sorts))

    def _is_in_scope(self, site: Site, trait: Value | None) -> bool:
        """True where that cannot be told."""
        cls = class_of(trait) if trait else None
        return cls is None or site.file.is_prelude or _is_in_scope(self, site.file, site.scope, cls)

    def _fitting_arguments(self, site: Site, found: list[Candidate], *, has_receiver: bool) -> list[Candidate]:
        """The impls of a generic trait for one type differ in what they take."""
        if site.arguments is None or not (len(found) > 1 or any(self._is_conversion(c) for c in found)):
            return found
        values = [
            UNKNOWN
            if isinstance(term, terms.Defined)
            else self.traits.normalised(self.semantics.value_of(site.file, term))
            for term in site.arguments
        ]
        fits = [self._fit_of_arguments(candidate, values, has_receiver=has_receiver) for candidate in found]
        best = [candidate for candidate, fit in zip(found, fits, strict=True) if fit is Fit.EXACT]
        best = best if len({class_of(c.trait or UNKNOWN) for c in found}) == 1 else []
        possible = [candidate for candidate, fit in zip(found, fits, strict=True) if fit is not Fit.NO]
        is_standard = all(self._is_conversion(candidate) for candidate in found)
        if is_standard and not best and (built_in_name(found[0].owner) or not possible):
            return [*possible, self._declared_by_trait(site, found[0])]
        return best or possible or found

    def _is_conversion(self, candidate: Candidate) -> bool:
        """Whether it is of a generic trait of the standard library, of which that has impls too."""
        trait = candidate.trait
        return candidate.is_own and isinstance(trait, Instance) and bool(built_in_name(trait) and trait.arguments)

    def _declared_by_trait(self, site: Site, candidate: Candidate) -> Candidate:
        assert isinstance(candidate.trait, Instance)
        declared = self._implemented(site, candidate.owner, Implementation(Instance(candidate.trait.cls), Fit.EXACT))
        return declared or candidate

    def _fit_of_arguments(self, candidate: Candidate, values: list[Value], *, has_receiver: bool) -> Fit:
        function = candidate.entities[0]
        given = values if has_receiver or function.has(Trait.STATIC) else values[1:]
        free: Bindings = dict.fromkeys([*candidate.bindings, *generics_of(function)], UNKNOWN)
        fits = []
        for parameter, value in zip(function.parameters, given, strict=False):
            declared = declared_type(self.semantics, parameter)
            fit = unify(declared, value, free)
            is_blanket = class_of(declared) in free or is_trait(shapes.referent(declared))
            fits.append(Fit.MAYBE if is_blanket else fit)
        return min(fits, default=Fit.MAYBE)

    # Verdicts

    def _chosen(
        self, site: Site, found: list[Candidate], unseen: Value | None, doubt: str, path: Value | None
    ) -> Resolution:
        """Sound code means one of them, unless it means something that `unseen` has."""
        first = found[0] if len(found) == 1 else next((c for c in found if c.fit is Fit.EXACT), found[0])
        own = tuple(dict.fromkeys(entity for candidate in found if candidate.is_own for entity in candidate.entities))
        dispatched = next((candidate.trait for candidate in found if candidate.is_bound), None)
        if unseen is not None and not own and not (first.fit is Fit.EXACT and first.owner == unseen):
            return self._in_unseen(site, unseen)
        is_alike = len({class_of(candidate.trait or UNKNOWN) for candidate in found}) == 1 and first.trait is not None
        value = self._value_of(first, path or first.owner) if len(found) == 1 or is_alike else UNKNOWN
        if len(found) > 1 and own:
            doubt = doubt or f"which impl of `{site.name}` applies"
        elif unseen is not None and own and (isinstance(unseen, Outside) or first.fit is not Fit.EXACT):
            doubt = doubt or f"whether `{name_of(unseen) or 'an outside type'}` has a `{site.name}` of its own"
        resolution = Resolution(own or first.entities, receiver=dispatched, dispatches=bool(dispatched), value=value)
        return resolution.doubted(doubt) if doubt and own else resolution

    def _value_of(self, candidate: Candidate, receiver: Value) -> Value:
        entity = candidate.entities[0]
        if entity.is_function:
            return Function((entity,), tuple(candidate.bindings.items()), receiver)
        if entity.sort is Sort.ALIAS and entity.has(Trait.DECLARATION):
            return Static(Instance(entity, (candidate.owner,)))
        declared = substitute(declared_type(self.semantics, entity), candidate.bindings)
        return Static(declared) if entity.sort is Sort.ALIAS else declared

    def _in_unseen(self, site: Site, owner: Value) -> Resolution:
        """A member of an outside type, or of an outside trait that bounds a type."""
        if isinstance(owner, Outside):
            return outside(from_outside(owner))
        bounds = [bound for bound in self.traits.bounds(owner) if isinstance(bound, Outside | Unknown)]
        if hidden := next((bound for bound in bounds if isinstance(bound, Unknown)), None):
            return unknown(site.name, hidden.because)
        return Resolution(receiver=Outside(name_of(bounds[0])), dispatches=True, value=UNKNOWN)

    def _absent(self, site: Site, owner: Value) -> Resolution:
        """No impl in sight has it. The prelude lacks it, or a macro makes it, which may do so for a trait in scope."""
        steps = [step for step, _ in self.steps(owner)]
        is_own = any(isinstance(step, Instance) and not step.cls.file.is_prelude for step in steps)
        traits = [trait for trait in self._index(site).traits if not trait.file.is_prelude]
        in_scope = [trait for trait in traits if self._is_in_scope(site, Instance(trait))]
        declared = [member for trait in in_scope for member in members_named(trait, site.name, *site.sorts)]
        unscoped = [e for step in steps for c in self._of_traits(site, step) if c.is_own for e in c.entities]
        if is_own and (declared or unscoped):
            return one_symbol([*declared, *unscoped]).doubted(f"where `{name_of(steps[-1])}` gets `{site.name}`")
        return outside(from_outside(owner))


class _Namesakes:
    """The impls and the traits that have an item of one name."""

    def __init__(self, traits: Traits, name: str, sorts: tuple[Sort, ...]) -> None:
        program = traits.semantics.program
        namesakes = [*program.definitions(name, "rust"), *program.prelude_definitions(name, "rust")]
        items = [entity for entity in namesakes if entity.sort in sorts and entity.is_member]
        self.wrappers = {_wrappers_of_self(item) for item in items}
        self.traits: list[Entity] = []
        self._by_class: dict[Entity | None, list[Entity]] = defaultdict(list)  # None for those that may be for any
        for owner in dict.fromkeys(item.parent for item in items):
            if owner and owner.sort is Sort.EXTENSION:
                self._by_class[_sorting_class(subject_of(traits.semantics, owner))].append(owner)
            elif owner and owner.has(Trait.INTERFACE):
                self.traits.append(owner)

    def impls_for(self, owner: Value) -> list[Entity]:
        cls = _sorting_class(owner)
        if cls is None and not shapes.is_abstract(owner):
            return [impl for impls in self._by_class.values() for impl in impls if not impl.file.is_prelude]
        return [*(self._by_class.get(cls, ()) if cls else ()), *self._by_class.get(None, ())]


def _sorting_class(value: Value) -> Entity | None:
    cls = class_of(value)
    return cls if cls and cls.sort is Sort.TYPE and built_in_name(value) not in ("Integer", "Float") else None


def _surest(found: list[Candidate]) -> list[Candidate]:
    """Where one certainly applies, sound code has no other that does."""
    return [candidate for candidate in found if candidate.fit is Fit.EXACT] or found


def _wrappers_of_self(method: Entity) -> tuple[str, ...] | None:
    """`("Pin", "Reference")` for `self: Pin<&mut Self>`. None if it takes no `self`."""
    own = method.file.bound(method.definition.body, "self") if method.is_function else []
    if not own:
        return None
    wrappers, term = [], own[0].definition.type
    while isinstance(term, terms.Builtin | terms.Applied) and term.arguments:
        generic = term.type if isinstance(term, terms.Applied) else None
        name = (
            term.name
            if isinstance(term, terms.Builtin)
            else method.file.uses[generic].name
            if isinstance(generic, int)
            else ""
        )
        if name not in _RECEIVER_WRAPPERS:
            break
        wrappers.append(name)
        term = term.arguments[0]
    return tuple(wrappers)


@query(in_cycle=True)
def _is_in_scope(members: Members, file: File, innermost: int, trait: Entity) -> bool:
    """A trait is in scope by any name, or by none, and within its own body and its impls."""
    names = members.names
    if trait in names.modules.standard.bound(0, trait.name):
        return True
    for scope in scopes_in_module(file, innermost):
        owner = file.entity(file.scopes[scope].owner) if file.scopes[scope].owner > 0 else None
        if owner and (owner is trait or owner.sort is Sort.MACRO):
            return True
        if owner and owner.sort is Sort.EXTENSION and class_of(members.traits.trait_of(owner) or UNKNOWN) is trait:
            return True
        if names.brings_in(file, scope, trait):
            return True
    return trait.file.is_prelude and names.has_foreign_star(file, innermost)
