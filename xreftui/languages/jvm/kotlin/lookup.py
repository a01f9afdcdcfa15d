"""Finds what a name in an expression means.

Kotlin tries groups of candidates in order, and takes the first that has one which fits the call: locals, then for each
receiver its members and its extensions, then imports and the package. A group that only may fit does not end the
search.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from xreftui.languages.jvm.common import IMPLICIT_IT, MULTIPLATFORM, OBJECT
from xreftui.languages.jvm.interop import accessor_of
from xreftui.languages.jvm.kotlin.receivers import as_object, callee_of, receiver_of, receivers_at
from xreftui.languages.jvm.platform import PlatformRules
from xreftui.languages.jvm.types import array_element
from xreftui.model.reference import Kind
from xreftui.semantics.bindings import meaning_of, wanted
from xreftui.semantics.classes import as_ancestor, class_of, unseen_ancestors
from xreftui.semantics.contracts import Fit
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import instance_of, value_of_entity
from xreftui.semantics.members import constructors, inherited, member
from xreftui.semantics.modules import defined_in_package
from xreftui.semantics.overloads import applicability, fit
from xreftui.semantics.overrides import overridden
from xreftui.semantics.resolution import Resolution, either, one_of, one_symbol, outside, unknown
from xreftui.semantics.signatures import takes
from xreftui.semantics.symbols import symbol_of
from xreftui.semantics.values import (
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Intersection,
    Outside,
    Package,
    Static,
    Union,
    Unknown,
    Value,
    may_hold_own_type,
    name_of,
)
from xreftui.syntax.tree import NOWHERE, Access, Link, Sort, Trait, Use, Want


class _Group(NamedTuple):
    candidates: Resolution
    extended: Value | None = None  # if they are extensions, the object that they are tried on


class Lookup:
    """Of one use."""

    def __init__(self, rules: PlatformRules, file: File, use: Use) -> None:
        self._rules, self._semantics, self._file, self._use = rules, rules.semantics, file, use
        is_named = use.want is Want.ANY or use.arguments is not None
        self._wants = (Want.FUNCTION, Want.DATA) if is_named else (Want.DATA,)
        self._rejected: list[Entity] = []  # they have the name, and seem not to fit
        self._unseen = ""  # what is not known of a receiver that comes first, and that may have the name

    def resolve(self) -> Resolution:
        use = self._use
        receiver = None if use.link is Link.NONE else self._receiver(self._semantics.value_of(self._file, use.receiver))
        ways = []
        for group in self._of_bare_name() if receiver is None else self._of_member(receiver):
            chosen, how_well = self._fitting(group)
            if how_well is not Fit.NO:
                ways.append(self._unless_hidden(chosen))
            if how_well > Fit.MAYBE:
                break
        if ways:
            return either(ways, f"which `{use.name}` fits")
        if rejected := [entity for entity in self._rejected if not entity.file.is_prelude]:
            return one_of(rejected, f"which `{use.name}` fits")
        return self._not_found(receiver)

    def _receiver(self, value: Value) -> Value:
        return self._rules.type_argument(value) if isinstance(value, Union) else value

    def _unless_hidden(self, chosen: Resolution) -> Resolution:
        is_own_function = any(entity.is_function and not entity.file.is_prelude for entity in chosen.certain)
        return chosen.doubted(self._unseen) if self._unseen and is_own_function else chosen

    def _not_found(self, receiver: Value | None) -> Resolution:
        semantics, file, use = self._semantics, self._file, self._use
        if receiver is not None:
            missing = member(
                semantics, file, self._rules.boxed(as_object(semantics, receiver)), use.name, self._wants[0]
            )
            return outside() if missing.entities else missing
        for implicit in receivers_at(semantics, file, use):
            if implicit.value is None:
                return unknown(use.name, self._unseen)
        unbound = self._rules.unbound(file, use)
        if not semantics.program.catalog.is_whole:
            return unknown(use.name, f"where `{use.name}` is defined")
        return unbound if isinstance(unbound.value, Package) or not self._unseen else outside()

    # The groups

    def _of_bare_name(self) -> Iterator[_Group]:
        yield from map(_Group, self._locals())
        for value, owner in receivers_at(self._semantics, self._file, self._use):
            if value is None:
                call = callee_of(owner)
                lambda_ = f"the lambda of `{self._file.uses[call].name}`" if call is not None else "a lambda"
                self._unseen = self._unseen or f"whether {lambda_} has a receiver"
            elif isinstance(value, Static):
                yield from map(_Group, self._static_members(value))
            else:
                yield from self._of_object(self._receiver(value))
                if unseen := unseen_ancestors(self._semantics, value):
                    self._unseen = (
                        self._unseen or f"whether `{name_of(unseen[0]) or 'a base'}` has `{self._use.name}` too"
                    )
        yield from map(_Group, self._top_level())

    def _of_member(self, receiver: Value) -> Iterator[_Group]:
        semantics, name = self._semantics, self._use.name
        if isinstance(receiver, Package):
            own = (defined_in_package(semantics, self._file, receiver.name, name, want) for want in self._wants)
            yield from map(_Group, filter(None, own))
        if not isinstance(receiver, Static):
            yield from self._of_object(receiver)
            return
        yield from map(_Group, self._static_members(receiver))
        if self._use.want is Want.ANY:  # `Type::name` takes any object of that type
            for group in self._of_object(receiver.instance):
                yield group._replace(candidates=replace(group.candidates, receiver=receiver))
        if not isinstance(single := as_object(semantics, receiver), Static):
            yield from self._of_object(single)

    def _of_object(self, receiver: Value) -> Iterator[_Group]:
        """A member comes before any extension. An array has most of the extensions of a list."""
        yield from map(_Group, self._members(receiver))
        element = array_element(receiver)
        for seen_as in (receiver, self._rules.instance("List", element)) if element else (receiver,):
            for extensions in self._extensions():
                yield _Group(extensions, seen_as)

    def _members(self, receiver: Value) -> Iterator[Resolution]:
        semantics, use = self._semantics, self._use
        if isinstance(receiver, Unknown):
            yield unknown(use.name, receiver.because)
        if isinstance(receiver, Union):
            yield member(semantics, self._file, receiver, use.name, use.want)
        dispatches = use.link is not Link.SCOPE
        for part in receiver.parts if isinstance(receiver, Intersection) else (self._rules.boxed(receiver),):
            own = (inherited(semantics, part, use.name, want) for want in self._wants)
            yield from (members.through(part, dispatches=dispatches) for members in own if members)
            if use.arguments is None and (
                accessor := accessor_of(semantics, part, use.name, is_set=use.access is Access.WRITE)
            ):
                yield accessor.through(part, dispatches=dispatches)
            if hidden := next(
                (a for a in unseen_ancestors(semantics, part) if isinstance(a, Unknown) and a != part), None
            ):
                yield unknown(use.name, hidden.because)

    def _static_members(self, cls: Static) -> Iterator[Resolution]:
        """Nested classes, the entries of an enum, and what Java declares as static."""
        boxed = Static(self._rules.boxed(cls.instance))
        for members in filter(None, (inherited(self._semantics, boxed, self._use.name, want) for want in self._wants)):
            if static := [entity for entity in members.certain if entity.is_type or entity.has(Trait.STATIC)]:
                yield members.keeping(static).through(boxed, dispatches=False)
        enum = self._rules.builtin("Enum") if self._use.name == "entries" else None
        if enum and as_ancestor(self._semantics, cls.instance, enum):
            yield outside(self._rules.instance("List", cls.instance))

    def _extensions(self) -> Iterator[Resolution]:
        """All that is in scope and may be one: locals, the members of the implicit receivers, and the top level."""
        yield from self._locals()
        for value, _ in receivers_at(self._semantics, self._file, self._use):
            if isinstance(value, Instance):
                yield from filter(None, (inherited(self._semantics, value, self._use.name, w) for w in self._wants))
        yield from self._top_level()

    def _locals(self) -> Iterator[Resolution]:
        file, use = self._file, self._use
        if not file.syntax.defining(use.name):
            return
        for scope, record in file.scopes_around(use.scope):
            is_class = record.owner != NOWHERE and file.entity(record.owner).sort is Sort.TYPE
            bound = [e for e in file.bound(scope, use.name) if not is_class or e.sort is Sort.TYPE_PARAMETER]
            visible = [entity for entity in bound if self._is_visible(entity)] if scope else []
            for want in self._wants if visible else ():
                if kept := wanted(visible, want):
                    yield one_symbol(kept if want is Want.FUNCTION else kept[-1:])

    def _is_visible(self, local: Entity) -> bool:
        """A lambda has no `it` if the type that it is given as has no parameter."""
        if local.has(Trait.UNBOUND) or local.definition.visible_from > self._use.offset:
            return False
        function = local.parent
        if not (local.sort is Sort.PARAMETER and function and function.has(IMPLICIT_IT)):
            return True
        expected = self._rules.expected_signature(self._file, function.definition.expected)
        return expected is None or bool(expected.entities[0].definition.parameters)

    def _top_level(self) -> Iterator[Resolution]:
        """What is imported by name, then the file's package, then what is imported whole."""
        semantics, file, name = self._semantics, self._file, self._use.name
        if imports := [entity for entity in file.bound(0, name) if entity.sort is Sort.IMPORT]:
            yield from filter(None, (meaning_of(semantics, imports, want) for want in self._wants))
        stars = [semantics.value_of(file, star) for star in file.scopes[0].stars]
        implicit = map(Package, self._rules.implicit_packages)
        for source in (Package(file.scopes[0].package or ""), *stars, *implicit):
            if isinstance(source, Static):
                yield from self._static_members(source)
            elif isinstance(source, Package):
                yield from filter(
                    None, (defined_in_package(semantics, file, source.name, name, w) for w in self._wants)
                )

    # Which of a group fit

    def _fitting(self, group: _Group) -> tuple[Resolution, Fit]:
        candidates, extended = group
        if not candidates.entities:
            return self._unseen_candidates(candidates, extended)
        fits = {entity: self._fit(entity, candidates, extended) for entity in candidates.entities}
        kept = [entity for entity, how_well in fits.items() if how_well]
        if not kept:
            return candidates, Fit.NO
        if extended is None:
            return replace(candidates.keeping(kept), value=self._invoked(kept[0]) or candidates.value), max(
                fits.values()
            )
        sure = [entity for entity in kept if fits[entity] is not Fit.MAYBE]
        kept = [entity for entity in kept if not any(self._has_nearer_receiver(rival, entity) for rival in sure)]
        chosen = candidates.keeping(kept).through(
            candidates.receiver if isinstance(candidates.receiver, Static) else extended, dispatches=False
        )
        if all(self._fit_receiver(entity, extended) is Fit.MAYBE for entity in kept):
            chosen = chosen.doubted(f"whether `{self._use.name}` extends `{name_of(extended) or 'its receiver'}`")
        return chosen, max(fits.values())

    def _invoked(self, cls: Entity) -> Value | None:
        """Where no constructor can be meant, a call of a class runs the `invoke` of its object or its companion."""
        if cls.sort is not Sort.TYPE or self._use.arguments is None:
            return None
        single = as_object(self._semantics, Static(Instance(cls)))
        if isinstance(single, Static) or not inherited(self._semantics, single, "invoke", Want.FUNCTION):
            return None
        own = constructors(self._semantics, cls)
        reachable = (
            made for made in own if self._rules.is_accessible(self._file, self._use, made) and self._is_within(made)
        )
        has_default = not (own or self._use.arguments or cls.has(OBJECT | Trait.INTERFACE))
        return None if has_default or any(self._fit_arguments(made, None) for made in reachable) else single

    def _is_within(self, member: Entity) -> bool:
        """A private member is for the body of its class alone."""
        around = self._file.owners_around(self._use.scope)
        return not member.has(Trait.PRIVATE) or any(owner is member.parent for owner in around)

    def _unseen_candidates(self, candidates: Resolution, extended: Value | None) -> tuple[Resolution, Fit]:
        """An import from outside the checkout may not fit, and an unknown receiver may lack the name."""
        if candidates.unknown:
            return candidates, Fit.MAYBE
        if extended is None:
            return candidates, Fit.EXACT
        if self._use.link is Link.NONE:  # it comes again, with the top level
            return candidates, Fit.NO
        return outside(UNKNOWN if may_hold_own_type(extended) else Outside()), Fit.MAYBE

    def _fit(self, entity: Entity, candidates: Resolution, extended: Value | None) -> Fit:
        is_extension = entity.definition.receiver is not None
        if extended is not None and not is_extension:
            return Fit.SUBTYPE if self._holds_extension(entity) else Fit.NO
        if is_extension and extended is None:
            return Fit.SUBTYPE if self._is_link else Fit.NO
        if not self._rules.is_accessible(self._file, self._use, entity):
            return Fit.NO
        of_receiver = Fit.EXACT if extended is None else self._fit_receiver(entity, extended)
        if of_receiver is Fit.MAYBE and entity.file.is_prelude:
            return Fit.NO  # the prelude has few of the library's overloads
        how_well = of_receiver and min(of_receiver, self._fit_arguments(entity, extended or candidates.receiver))
        if not how_well:
            self._rejected.append(entity)
        return Fit(how_well)

    @property
    def _is_link(self) -> bool:
        return self._use.kind is Kind.COMMENT

    def _holds_extension(self, variable: Entity) -> bool:
        """A variable of the type `T.() -> R` is called like a method."""
        held = value_of_entity(self._semantics, variable, None) if variable.is_data else None
        return (
            self._use.arguments is not None and isinstance(held, Function) and bool(receiver_of(self._semantics, held))
        )

    def _fit_receiver(self, extension: Entity, receiver: Value) -> Fit:
        if extension.definition.receiver is None:
            return Fit.EXACT
        declared = self._semantics.type_of(extension.file, extension.definition.receiver)
        how_well = fit(self._semantics, self._file, receiver, declared)
        return Fit.NO if how_well is Fit.CONVERTED else how_well

    def _has_nearer_receiver(self, one: Entity, other: Entity) -> bool:
        own, theirs = (self._semantics.type_of(e.file, e.definition.receiver) for e in (one, other))
        is_narrower, is_wider = self._fit_receiver(other, own), self._fit_receiver(one, theirs)
        return is_narrower >= Fit.SUBTYPE and (is_wider is Fit.NO or is_narrower > is_wider >= Fit.SUBTYPE)

    def _fit_arguments(self, entity: Entity, receiver: Value | None) -> Fit:
        semantics, arguments = self._semantics, self._use.arguments
        if arguments is None:
            is_reference = self._use.want is Want.ANY and not self._is_link and wanted([entity], Want.FUNCTION)
            return self._fit_reference(entity) if is_reference else Fit.EXACT
        if entity.is_type:
            cls = class_of(instance_of(semantics, entity))
            made = constructors(semantics, cls) if cls and not cls.file.is_prelude else []
            return (
                max((self._fit_arguments(constructor, None) for constructor in made), default=Fit.SUBTYPE) or Fit.MAYBE
            )
        if not entity.is_function or entity.has(Trait.PROPERTY):
            return self._fit_called_value(value_of_entity(semantics, entity, receiver))
        if len(arguments) < len(entity.definition.parameters) and not self._has_defaults(entity):
            return Fit.NO
        return applicability(semantics, self._file, entity, arguments, receiver)

    def _fit_reference(self, function: Entity) -> Fit:
        """`::name` may mean a property instead. The function type that it is given as may have the object first."""
        if not (expected := self._rules.expected_signature(self._file, self._use.expected)):
            return Fit.MAYBE
        declared = expected.entities[0].definition
        count = len(declared.parameters) + (declared.receiver is not None)
        receiver = self._semantics.value_of(self._file, self._use.receiver)
        is_unbound = isinstance(receiver, Static) and not function.has(Trait.STATIC)
        counts = (
            {count - 1, count}
            if is_unbound and as_object(self._semantics, receiver) != receiver
            else {count - is_unbound}
        )
        return Fit.SUBTYPE if any(takes(function, [None] * own) for own in counts if own >= 0) else Fit.NO

    def _fit_called_value(self, value: Value) -> Fit:
        """A function type with a receiver may take that as its first argument."""
        if isinstance(value, Unknown | Outside | Foreign | Package):
            return Fit.MAYBE
        if not isinstance(value, Function):
            has_invoke = inherited(self._semantics, as_object(self._semantics, value), "invoke", Want.FUNCTION)
            return Fit.SUBTYPE if has_invoke else Fit.NO
        function, arguments = value.entities[0], self._use.arguments or ()
        takes_receiver = function.definition.receiver is not None and len(arguments) > len(function.parameters)
        if function.name or (
            takes_receiver and not isinstance(self._semantics.value_of(self._file, arguments[0]), Function)
        ):
            return Fit.SUBTYPE
        return applicability(self._semantics, self._file, function, arguments, None)

    def _has_defaults(self, function: Entity) -> bool:
        """An override, or an actual function, has those of the function that it stands for."""
        if not function.has(Trait.OVERRIDES | MULTIPLATFORM):
            return True
        own = symbol_of(self._semantics, function)
        related: Sequence[Entity] = [*own, *(base for part in own for base in overridden(self._semantics, part))]
        firsts = [
            e for e in related if not e.has(Trait.OVERRIDES) and (e.has(Trait.DECLARATION) or not e.has(MULTIPLATFORM))
        ]
        return not firsts or any(takes(first, self._use.arguments or ()) for first in firsts)
