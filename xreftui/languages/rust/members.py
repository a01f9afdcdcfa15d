"""Finds fields, methods and associated items, in the order in which the compiler does.

For `value.name()` the value is dereferenced step by step. At each step, methods that take it as it is come before those
that take a reference to it, and inherent methods and those of bounds come before those of the traits in scope.
"""

from collections.abc import Iterator

from xreftui.languages.rust import shapes
from xreftui.languages.rust.candidates import RECEIVER_WRAPPERS, Candidate, Candidates, Site, surest, wrappers_of_self
from xreftui.languages.rust.library import inherent_methods
from xreftui.languages.rust.notation import REFERENCE
from xreftui.languages.rust.shapes import argument, built_in_name, from_outside, generics_of, made_by, members_named
from xreftui.languages.rust.twins import twins_of
from xreftui.semantics.classes import class_of
from xreftui.semantics.contracts import Fit
from xreftui.semantics.entities import Entity
from xreftui.semantics.generics import bind, substitute
from xreftui.semantics.resolution import Resolution, either, one_symbol, outside, unknown
from xreftui.semantics.signatures import declared_type
from xreftui.semantics.values import (
    UNKNOWN,
    Function,
    Instance,
    Outside,
    Product,
    Static,
    Union,
    Unknown,
    Value,
    explained,
    may_hold_own_type,
    name_of,
)
from xreftui.syntax.tree import Sort, Trait

_MOST_STEPS = 10


class Members:
    def __init__(self, candidates: Candidates) -> None:
        self.candidates, self.traits, self.semantics = candidates, candidates.traits, candidates.semantics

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
                step = Unknown(doubt) if len(held) > 1 else next(iter(held), None)
            elif built_in_name(step) == "Array":
                step = self.traits.built_in("Slice", argument(step))
            else:
                step = self.traits.target(step)

    # Fields

    def field(self, site: Site, receiver: Value) -> Resolution:
        last = receiver
        for step, doubt in self.steps(receiver):
            if shapes.is_unknown(step):
                return _hidden(site, step)
            if isinstance(step, Union):
                options = [option for option in step.options if built_in_name(option) != "Slice"] or step.options
                return either([self.field(site, option) for option in options], "which of several types it has")
            if isinstance(step, Product) and site.name.lstrip("-").isdigit():
                position = int(site.name)
                return outside(step.items[position] if -len(step.items) <= position < len(step.items) else UNKNOWN)
            if isinstance(step, Instance) and (fields := self._fields(site, step.cls)):
                found = Resolution(tuple(fields), value=self._held_in(fields[0], step))
                return found.doubted(doubt) if doubt else found
            last = step
        if shapes.is_own_type(last) and not isinstance(shapes.referent(receiver), Outside):
            return unknown(site.name, f"where `{name_of(last)}` gets `{site.name}`")
        return outside(from_outside(receiver))

    def _fields(self, site: Site, cls: Entity) -> list[Entity]:
        if site.name.startswith("-"):  # counted from the end, in a pattern
            return cls.parameters[int(site.name) :][:1]
        twins = (twin for twin in cls.file.bound(cls.definition.scope, cls.name) if twin.sort is cls.sort)
        fields = (field for twin in twins for field in members_named(twin, site.name, Sort.FIELD))
        return [field for field in fields if self.candidates.is_visible(field, site)]

    def _held_in(self, field: Entity, holder: Instance) -> Value:
        bindings = bind(generics_of(made_by(field.parent or holder.cls)), holder.arguments)
        held = self.traits.normalised(substitute(declared_type(self.semantics, field), bindings))
        return explained(held, f"the type of `{field.name}`")

    # Methods

    def method(self, site: Site, receiver: Value) -> Resolution:
        return self._method(site, receiver) or self._absent(site, receiver)

    def _method(self, site: Site, receiver: Value) -> Resolution | None:
        """None if no step has it in sight."""
        doubtful: list[Candidate] = []
        unseen: Value | None = None  # the first step that may have methods which are not in sight
        for step, doubt in self.steps(receiver):
            inner = shapes.referent(step)
            if shapes.is_unknown(inner):
                return _hidden(site, inner)
            if isinstance(inner, Union):
                ways = [way for option in inner.options if (way := self._method(site, option))]
                return either(ways, "which of several types it has") if ways else None
            unseen = unseen or (inner if _has_unlisted_methods(inner) else None)
            for adjusted in (step, self.traits.built_in(REFERENCE, step)):
                found = self._taking(site, adjusted)
                if _library_has(site, adjusted):
                    return self._chosen(site, doubtful, inner) if doubtful else self._in_library(site, receiver, found)
                if sure := [candidate for candidate in found if candidate.fit is Fit.EXACT]:
                    rivals = [c for c in doubtful if not (c.is_for_any and c.trait_name == sure[0].trait_name)]
                    return self._chosen(site, rivals + sure, unseen, doubt=doubt)
                doubtful += [c for c in found if all(c.entities != other.entities for other in doubtful)]
            unseen = unseen or (step if self.traits.has_unseen_bounds(step) else None)
        if doubtful:
            return self._chosen(site, doubtful, unseen)
        return None if unseen is None else self._in_unseen(site, unseen)

    def _taking(self, site: Site, adjusted: Value) -> list[Candidate]:
        """The methods whose `self` is of that very type."""
        owners: list[tuple[Value, tuple[str, ...]]] = [(adjusted, ())]
        while len(owners) < 3 and (wrapper := built_in_name(owners[-1][0])) in RECEIVER_WRAPPERS:
            owners.append((argument(owners[-1][0]), (*owners[-1][1], wrapper)))
        written = self.candidates.namesakes(site).wrappers
        known = [(owner, around) for owner, around in owners if around in written and not shapes.is_unknown(owner)]
        found: list[Candidate] = []
        for search in (self.candidates.inherent, self.candidates.of_traits_in_scope):
            if all(candidate.is_for_any or candidate.is_unlikely for candidate in found):
                for owner, around in known:
                    found += [c for c in search(site, owner) if wrappers_of_self(c.entities[0]) == around]
        return _unless_hidden(self.candidates.fitting(site, found, has_receiver=True))

    # Paths

    def associated(self, site: Site, owner: Value) -> Resolution:
        """`Type::name`."""
        if shapes.is_unknown(owner):
            return _hidden(site, owner)
        found = self.candidates.inherent(site, owner)
        if all(candidate.is_for_any or candidate.is_unlikely for candidate in found):
            found += self.candidates.of_traits_in_scope(site, owner)
        if any(sign + site.name in (inherent_methods(owner) or ()) for sign in ("", "&", "::")):
            return self._in_library(site, owner, found, is_path=True)
        is_unseen = _has_unlisted_methods(owner) or self.traits.has_unseen_bounds(owner)
        if not found:
            return self._in_unseen(site, owner) if is_unseen else self._absent(site, owner)
        found = surest(_unless_hidden(self.candidates.fitting(site, found, has_receiver=False)))
        return self._chosen(site, found, owner if is_unseen else None, is_path=True)

    def qualified(self, site: Site, owner: Value, trait: Value) -> Resolution:
        """`<Type as Trait>::name`. Where the type does not tell which impl runs, it is the trait's item."""
        found = [] if shapes.is_unknown(owner) else self._of_one_trait(site, owner, trait)
        if len(found) == 1 and (found[0].fit is Fit.EXACT or not isinstance(owner, Outside)):
            return self._chosen(site, found, None, is_path=True)
        if isinstance(trait, Instance) and (declared := self.candidates.of_bounds(site, trait)):
            bindings = declared[0].bindings | {
                shapes.self_parameter(declared[0].entities[0].parent or trait.cls): owner
            }
            is_standard = not found and bool(built_in_name(trait) and built_in_name(owner))
            candidate = declared[0]._replace(owner=owner, bindings=bindings, is_bound=not is_standard)
            return self._chosen(site, [candidate], None, is_path=True)
        if isinstance(trait, Unknown):
            return _hidden(site, trait)
        return Resolution(receiver=trait, dispatches=True, value=UNKNOWN)

    def _of_one_trait(self, site: Site, owner: Value, trait: Value) -> list[Candidate]:
        for search in (self.candidates.of_bounds, self.candidates.of_traits):
            found = [c for c in search(site, owner) if c.trait and shapes.unify(trait, c.trait, {}) is not Fit.NO]
            if found:
                return surest(self.candidates.fitting(site, found, has_receiver=False))
        return []

    def is_implemented(self, site: Site, trait: Outside) -> bool:
        """Whether an impl of a trait from outside has it."""
        traits = (self.traits.trait_of(impl) for impl in self.candidates.namesakes(site).impls_for(trait))
        return any(isinstance(other, Outside) and name_of(other) == name_of(trait) for other in traits)

    # Verdicts

    def _chosen(
        self, site: Site, found: list[Candidate], unseen: Value | None, *, doubt: str = "", is_path: bool = False
    ) -> Resolution:
        """Sound code means one of them, unless it means something that `unseen` has."""
        first = surest(found)[0]
        if len(found) > 1 and {c.entities[0] for c in found} <= set(twins_of(self.candidates, first.entities[0])):
            found = [first]
        own = tuple(dict.fromkeys(entity for candidate in found if candidate.is_own for entity in candidate.entities))
        if unseen is not None and not own and not (first.fit is Fit.EXACT and first.owner == unseen):
            return self._in_unseen(site, unseen)
        is_alike = len(found) == 1 or (first.trait and len({candidate.trait_name for candidate in found}) == 1)
        value = self._value_of(first, Static(first.owner) if is_path else first.owner) if is_alike else UNKNOWN
        trait = next((candidate.trait for candidate in found if candidate.is_bound), None)
        resolution = Resolution(own or first.entities, receiver=trait, dispatches=trait is not None, value=value)
        doubt = doubt or _doubt_among(site, found, unseen)
        return resolution.doubted(doubt) if doubt and own else resolution

    def _value_of(self, candidate: Candidate, receiver: Value) -> Value:
        entity = candidate.entities[0]
        if entity.is_function:
            return Function((entity,), tuple(candidate.bindings.items()), receiver)
        if entity.sort is Sort.ALIAS and entity.has(Trait.DECLARATION):
            return Static(Instance(entity, (candidate.owner,)))
        declared = substitute(declared_type(self.semantics, entity), candidate.bindings)
        return Static(declared) if entity.sort is Sort.ALIAS else declared

    def _in_library(self, site: Site, owner: Value, found: list[Candidate], *, is_path: bool = False) -> Resolution:
        """An inherent method of a standard type, which hides those of the checkout's traits."""
        declared = surest([candidate for candidate in found if not candidate.is_own])
        return self._chosen(site, declared, None, is_path=is_path) if declared else outside(from_outside(owner))

    def _in_unseen(self, site: Site, owner: Value) -> Resolution:
        """A member of an outside type, or of an outside trait that bounds a type."""
        if not self.traits.has_unseen_bounds(owner):
            return outside(from_outside(owner))
        bounds = [bound for bound in self.traits.bounds(owner) if isinstance(bound, Outside | Unknown)]
        if hidden := next((bound for bound in bounds if isinstance(bound, Unknown)), None):
            return _hidden(site, hidden)
        return Resolution(receiver=Outside(name_of(bounds[0])), dispatches=True, value=UNKNOWN)

    def _absent(self, site: Site, owner: Value) -> Resolution:
        """No impl in sight has it. The prelude lacks it, or a macro makes it, which may do so for a trait in scope."""
        steps = [step for step, _ in self.steps(owner)]
        if not any(isinstance(step, Instance) and not step.cls.file.is_prelude for step in steps):
            return outside(from_outside(owner))
        traits = (trait for trait in self.candidates.namesakes(site).traits if not trait.file.is_prelude)
        in_scope = (trait for trait in traits if self.candidates.is_in_scope(site, Instance(trait)))
        declared = [member for trait in in_scope for member in site.members_of(trait)]
        out_of_scope = (c for step in steps for c in self.candidates.of_traits(site, step) if c.is_own)
        entities = dict.fromkeys([*declared, *(entity for c in out_of_scope for entity in c.entities)])
        because = f"where `{name_of(steps[-1])}` gets `{site.name}`"
        return one_symbol(entities).doubted(because) if entities else outside()


def _hidden(site: Site, owner: Value) -> Resolution:
    return unknown(site.name, owner.because if isinstance(owner, Unknown) else "")


def _has_unlisted_methods(value: Value) -> bool:
    return isinstance(value, Outside) and inherent_methods(value) is None


def _library_has(site: Site, adjusted: Value) -> bool:
    """Whether a standard type has an inherent method whose `self` is of that very type."""
    owner, sign = (argument(adjusted), "&") if shapes.is_reference(adjusted) else (adjusted, "")
    return sign + site.name in (inherent_methods(owner) or ())


def _unless_hidden(found: list[Candidate]) -> list[Candidate]:
    """A trait's item applies only if an inherent impl for a type that is not known does not."""
    if any(candidate.is_for_any and candidate.trait is None for candidate in found):
        return [candidate._replace(fit=Fit.MAYBE) for candidate in surest(found) + found[:1]]
    return found


def _doubt_among(site: Site, found: list[Candidate], unseen: Value | None) -> str:
    first = found[0]
    if len({candidate.entities for candidate in found}) > 1:
        return f"which impl of `{site.name}` applies"
    if unseen is not None and (isinstance(unseen, Outside) or first.fit is not Fit.EXACT):
        return f"whether `{name_of(unseen) or 'an outside type'}` has a `{site.name}` of its own"
    trait = class_of(first.trait) if first.trait else None
    if first.is_for_any and first.trait and (trait is None or trait.file.is_prelude):
        return f"which types a macro implements `{name_of(first.trait)}` for"
    return ""
