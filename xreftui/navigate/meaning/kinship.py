"""How definitions belong together: declarations with their bodies, methods with their overrides, and constructors."""

from functools import cache

from xreftui.model.reference import Kind
from xreftui.navigate.meaning.entities import Entity, File, Meaning, Sureness
from xreftui.navigate.meaning.resolver import Resolver
from xreftui.navigate.names import may_be_same
from xreftui.syntax.facts import MANY, UseRow
from xreftui.syntax.tree import Link, Sort, Trait


class Kinship:
    def __init__(self, resolver: Resolver) -> None:
        self._program, self._scopes = resolver.program, resolver.scopes
        self.declaration, self.definitions = cache(self._declaration), cache(self._definitions)
        self.overrides, self.overriders = cache(self._overrides), cache(self._overriders)
        self._implements = cache(self._has_methods)

    def _declaration(self, one: Entity) -> Entity:
        """For a C++ member that is defined outside its class, what the class says of it. Otherwise itself."""
        owner = self._scopes.parent(one) if one.file.is_c and one.is_defined and one.has(Trait.METHOD) else None
        inside = self._scopes.own_members(owner, one.name) if owner else []
        return one if one in inside else next(iter(_likest(one, inside)), one)

    def _definitions(self, one: Entity) -> list[Entity]:
        """Those that it declares, or else itself."""
        if one.is_defined or not (one.file.is_c and one.has(Trait.METHOD)):
            return [one]
        named = self._program.named(one.name, "c", beside=one.scope[-1])
        outside = [
            each for each in named if each.is_defined and each.has(Trait.METHOD) and may_be_same(each.scope, one.scope)
        ]
        return [each for each in outside if self.declaration(each) is one] or [one]

    def targets(self, meaning: Meaning, *, called: bool, arguments: int = MANY) -> list[Entity]:
        """The definitions that a meaning's candidates stand for."""
        found = self.called(meaning, arguments) if called else meaning.candidates
        return list(dict.fromkeys(each for one in found for each in self.definitions(one)))

    def called(self, meaning: Meaning, arguments: int) -> list[Entity]:
        """To call a class is to call a constructor."""
        found = []
        for one in meaning.candidates:
            made = self.constructors(one)
            found += [each for each in made if each.takes(arguments) or not one.file.dialect.overloads] or [one]
        return found

    def heirs(self, owner: Entity, constructor: Entity) -> list[Entity]:
        """A class, and those below it that inherit its constructor."""
        found = [owner]
        for one in found if owner.file.dialect.constructor else ():
            for file in map(self._program.file, self._program.paths(one.name)):
                below = (file.holder(use) for use in map(file.use, file.using(one.name)) if use.kind is Kind.DERIVED)
                found += [
                    each for each in below if each and each not in found and constructor in self.constructors(each)
                ]
        return found

    def likest(self, one: Entity, others: list[Entity]) -> list[Entity]:
        return _likest(one, others) if one.is_function and one.file.dialect.overloads else others

    def constructors(self, owner: Entity) -> list[Entity]:
        if owner.sort is not Sort.TYPE:
            return []
        name = owner.file.dialect.constructor
        found = self._scopes.members(owner, name) if name else self._scopes.own_members(owner, owner.name)
        return [one for one in found if one.is_function]

    def constructed(self, one: Entity) -> Entity | None:
        """The class whose constructor it is."""
        is_named = one.has(Trait.METHOD) and one.name == (one.file.dialect.constructor or one.scope[-1])
        return self._scopes.parent(one) if is_named else None

    def may_be_member(self, one: Entity, file: File, use: UseRow, sureness: Sureness) -> bool:
        """Whether a use of which little is known may mean `one`."""
        scopes, dialect = self._scopes, one.file.dialect
        if dialect.family != file.dialect.family or (one.is_type and file.is_c and use.link is not Link.SCOPE):
            return False
        if not scopes.is_member(one) and not (one.is_type and one.prefix):
            # A module may be held in a variable, and a function in an object's literal.
            return not file.is_c and (dialect.dynamic or use.link is Link.SCOPE) and sureness is Sureness.ANY
        is_counted = use.kind is Kind.CALL and dialect.counts_arguments and (file.is_c or use.link is not Link.SCOPE)
        if is_counted and not self.declaration(one).takes(use.arguments):
            return False
        if sureness is Sureness.ANY or not one.is_function:
            return sureness is Sureness.ANY
        owner = scopes.own_class(one)
        if file.is_c:
            return bool(owner and self.declaration(one).has(Trait.VIRTUAL) and scopes.has_unknown_base(owner))
        is_extension = dialect.open_classes and one.has(Trait.STATIC) and dialect.overloads
        return not owner or dialect.structural or is_extension or any(map(scopes.has_unknown_base, (owner, one)))

    def _overrides(self, method: Entity, base: Entity) -> bool:
        """Whether a call of `base` may run `method`."""
        scopes, dialect = self._scopes, method.file.dialect
        method, base = self.declaration(method), self.declaration(base)
        above = scopes.parent(base)
        if method is base or not (method.is_function and above) or dialect.family != base.file.dialect.family:
            return False
        if not self._is_virtual(base) or self.constructed(method) or (dialect.overloads and method.most != base.most):
            return False
        owner = scopes.own_class(method) if method.has(Trait.METHOD) else None
        if owner is above:
            return False
        lineage = [*(scopes.lineage(owner) if owner else ()), *(scopes.lineage(method) if not method.file.is_c else ())]
        if above in lineage and dialect.family != "go":
            rivals = scopes.own_members(above, base.name)
            return not dialect.overloads or base in _likest(method, rivals)
        if dialect.structural and (above.has(Trait.INTERFACE) or "Protocol" in above.bases):
            return self._implements(owner, above) if owner else dialect.dynamic
        # What it overrides is beyond a base that the checkout lacks, as a generated one.
        is_cut_off = owner and method.file.is_c and method.has(Trait.OVERRIDES) and scopes.has_unknown_base(owner)
        if not is_cut_off or base.has(Trait.OVERRIDES) or method.signature != base.signature:
            return False
        return not any(each.has(Trait.VIRTUAL) and not each.has(Trait.OVERRIDES) for each in self._inherited(method))

    def _inherited(self, method: Entity) -> list[Entity]:
        owner = self._scopes.parent(method)
        above = self._scopes.lineage(owner)[1:] if owner else []
        return [
            each for one in above for each in self._scopes.own_members(one, method.name) if each.most == method.most
        ]

    def _is_virtual(self, method: Entity) -> bool:
        if method.file.dialect.dynamic or method.has(Trait.VIRTUAL):
            return not (method.has(Trait.STATIC) and method.file.dialect.overloads) and self._scopes.is_member(method)
        return method.is_function and any(each.has(Trait.VIRTUAL) for each in self._inherited(method))

    def _has_methods(self, owner: Entity, interface: Entity) -> bool:
        scopes = self._scopes
        wanted = [each for one in scopes.lineage(interface) for each in one.file.within(one) if each.is_function]
        return scopes.has_unknown_base(owner) or all(scopes.members(owner, one.name) for one in wanted)

    def _overriders(self, base: Entity) -> list[Entity]:
        """The definitions, or failing those the declarations, of the methods that a call of it may run in its place."""
        if not self._is_virtual(self.declaration(base)):
            return []
        found = (one for one in self._program.named(base.name, base.file.dialect.family) if self.overrides(one, base))
        return list(dict.fromkeys(each for one in found for each in self.definitions(one)))

    def overridden(self, method: Entity) -> list[Entity]:
        named = self._program.named(method.name, method.file.dialect.family) if method.is_function else []
        return list(dict.fromkeys(self.declaration(one) for one in named if self.overrides(method, one)))

    def may_run(self, method: Entity, meaning: Meaning) -> bool:
        """Whether the object of a call may be of a class that has `method`."""
        scopes, owner = self._scopes, self._scopes.own_class(method)
        if not owner or method.file.dialect.structural or (not method.file.is_c and method.bases != owner.bases):
            return bool(meaning.classes)
        is_open = scopes.has_unknown_base(owner)
        return any(
            one in scopes.lineage(owner) or one.has(Trait.INTERFACE) or (is_open and not scopes.has_unknown_base(one))
            for one in meaning.classes
        )


def _likest(one: Entity, others: list[Entity]) -> list[Entity]:
    """Those of some overloads whose parameters are most like its own."""
    others = [each for each in others if each.is_function]
    others = [each for each in others if each.most == one.most] or others
    if len(others) < 2:
        return others

    def likeness(other: Entity) -> int:
        return sum(a == b for a, b in zip(one.signature, other.signature, strict=False))

    best = max(map(likeness, others))
    return [each for each in others if likeness(each) == best]
