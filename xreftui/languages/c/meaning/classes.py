"""The members of structs and classes: finding one, its declaration and its definitions, and what it overrides."""

from collections.abc import Sequence
from functools import cache

from msgspec.structs import replace

from xreftui.languages.c.meaning.macros.generated import Generated
from xreftui.languages.c.meaning.namespaces import likest
from xreftui.languages.c.meaning.templates import is_undecided, specialisations, specialised
from xreftui.languages.c.meaning.values import (
    class_in,
    dependent,
    is_built_in,
    is_dependent,
    is_type_parameter,
    pointed_to,
    settled,
)
from xreftui.languages.c.meaning.written import (
    ends_alike,
    has_row,
    is_cpp,
    is_defined,
    is_enum,
    is_out_of_line,
    is_specialisation,
    row_of,
    scope_of,
    signature_of,
)
from xreftui.semantics.classes import ancestry, as_ancestor, class_of, descends, own_instance, unseen_ancestors
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import instance_of
from xreftui.semantics.generics import substitute
from xreftui.semantics.inference import receiver_bindings
from xreftui.semantics.members import declared_in, inherited, member
from xreftui.semantics.overrides import class_of_member
from xreftui.semantics.resolution import Resolution, one_symbol, outside, unknown
from xreftui.semantics.values import UNKNOWN, Function, Instance, Static, Union, Unknown, Value, union
from xreftui.syntax.tree import Sort, Trait, Want

_MOST_RECURSIONS = 16


class Classes:
    def __init__(self, semantics: Semantics, generated: Generated) -> None:
        self._semantics, self._generated = semantics, generated
        self._out_of_line = cache(self._defined_out_of_line)

    def member(self, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
        """None leaves it to the general rule."""
        instance = receiver.instance if isinstance(receiver, Static) else receiver
        is_open = is_type_parameter(instance) or is_dependent(instance)
        if want is Want.TYPE and (is_open or (instance is not receiver and is_undecided(self._semantics, instance))):
            return outside(Static(dependent(instance, name)))
        if is_dependent(instance) or (isinstance(receiver, Static) and isinstance(instance, Union | Unknown)):
            return member(self._semantics, file, _as(receiver, settled(self._semantics, instance)), name, want)
        if (pointed := pointed_to(instance)) is not None:
            return member(self._semantics, file, pointed, name, want)
        if is_built_in(instance):  # which has no members, so the type was misread
            return unknown(name, "")
        if isinstance(instance, Union) and _are_variants(instance.options):
            return self._in_variants(instance, name, want)
        if class_in(instance) is None:
            return None
        declared = self.in_class(receiver, name, want) or self._in_specialised_base(instance, name, want)
        return declared or self._in_given_base(receiver, instance, name, want)

    def _in_specialised_base(self, instance: Value, name: str, want: Want) -> Resolution | None:
        """A trait that works through a pack derives from itself with one argument less."""
        semantics = self._semantics
        for _ in range(_MOST_RECURSIONS):
            chosen, rivals = specialised(semantics, instance) if isinstance(instance, Instance) else (instance, [])
            above = (
                base
                for base in ancestry(semantics, chosen)[1:]
                if (cls := class_in(base)) and specialisations(semantics, cls)
            )
            if rivals or (instance := next(above, UNKNOWN)) == UNKNOWN:
                return None
            if declared := self.in_class(instance, name, want):
                return declared
        return None

    def _in_given_base(self, receiver: Value, instance: Value, name: str, want: Want) -> Resolution | None:
        """In a base that the arguments of a template decide."""
        semantics, cls = self._semantics, class_in(instance)
        assert cls
        pairs = zip(ancestry(semantics, own_instance(semantics, cls)), ancestry(semantics, instance), strict=False)
        given = [base for written, base in pairs if is_type_parameter(written) or is_dependent(written)]
        # A type is sought while a dependent name is being settled, which must not begin anew.
        bases = given if want is Want.TYPE else [settled(semantics, base) for base in given]
        declared = (self.in_class(_as(receiver, base), name, want) for base in bases if class_in(base))
        return next(filter(None, declared), unknown(name, f"a base of `{cls.name}`") if bases else None)

    def _in_variants(self, variants: Union, name: str, want: Want) -> Resolution | None:
        """Of a struct that `#if` defines in several ways."""
        ways = [way for variant in variants.options if (way := self.in_class(variant, name, want))]
        if not ways:
            return unknown(name, "")
        return replace(ways[0], certain=tuple(dict.fromkeys(entity for way in ways for entity in way.certain)))

    def in_class(self, receiver: Value, name: str, want: Want) -> Resolution | None:
        """What a class declares or inherits."""
        semantics = self._semantics
        instance = receiver.instance if isinstance(receiver, Static) else receiver
        assert isinstance(instance, Instance)
        if not is_cpp(instance.cls.file):
            fields = inherited(semantics, instance, name, want) or self._enumerator(instance.cls, name)
            return fields and fields.through(receiver, dispatches=False)
        chosen, rivals = specialised(semantics, instance)
        ways = ((inherited(semantics, option, name, want), option) for option in (chosen, *rivals))
        declared, instance = next((way for way in ways if way[0]), (None, chosen))
        if declared is None:
            return self._injected(chosen, name) or self._enumerator(instance.cls, name)
        if declared.certain and declared.certain[0].is_type:
            return self._member_type(declared, instance, rivals)
        declared = self._with_specialised(declared, instance, rivals, name)
        dispatches = not isinstance(receiver, Static) and any(map(self.is_virtual, declared.entities))
        return declared.through(_as(receiver, instance), dispatches=dispatches)

    def as_called(self, method: Function) -> Function:
        """Without its variants in specialisations, whose parameters the receiver does not bind."""
        receiver = method.receiver.instance if isinstance(method.receiver, Static) else method.receiver
        classes = set(map(class_of, ancestry(self._semantics, receiver))) if receiver else set()
        own = tuple(e for e in method.entities if not (cls := e.parent) or cls in classes or cls.sort is not Sort.TYPE)
        return replace(method, entities=own or method.entities)

    def _injected(self, instance: Instance, name: str) -> Resolution | None:
        """A class has its own name, and those of its bases, for members."""
        ancestors = [instance] if instance.cls.name == name else ancestry(self._semantics, instance)
        named = next((a for a in ancestors if (cls := class_in(a)) and cls.name == name), None)
        return Resolution((named.cls,), value=Static(named)) if isinstance(named, Instance) else None

    def as_class(self, resolution: Resolution, receiver: Value) -> Resolution:
        """Where a name is that of constructors, it means their class."""
        if not (resolution.certain and resolution.certain[0].has(Trait.CONSTRUCTOR)):
            return resolution
        instance = receiver.instance if isinstance(receiver, Static) else receiver
        injected = self._injected(instance, resolution.certain[0].name) if isinstance(instance, Instance) else None
        return injected or resolution

    def _enumerator(self, enum: Entity, name: str) -> Resolution | None:
        """Those of a plain enum stand beside it, and can be named through it too."""
        namesakes = [entity for entity in enum.file.named(name) if entity.sort is Sort.ENUMERATOR]
        own = [entity for entity in namesakes if row_of(entity).type == enum.name and is_enum(enum)]
        return one_symbol(own) if own else None

    def _member_type(self, declared: Resolution, instance: Instance, rivals: list[Instance]) -> Resolution | None:
        """With the arguments of its class put in. One that is only declared there is defined elsewhere."""
        semantics, named = self._semantics, declared.certain[0]
        defined = [entity for entity in declared.certain if is_defined(entity) and not is_specialisation(entity)]
        if not (defined := defined or self._out_of_line(named)):
            return None  # such as `friend class Other;`
        types = [self._as_member(entity, named, instance) for entity in defined]
        for rival in dict.fromkeys([*rivals, *self._rivals(instance, named)]):
            own = [entity for entity in declared_in(semantics, rival.cls, named.name) if entity.is_type]
            types += [self._as_member(entity, entity, rival) for entity in own]
        return Resolution(tuple(defined), receiver=instance, value=Static(union(types)))

    def _as_member(self, named: Entity, declaration: Entity, owner: Instance) -> Value:
        is_nested = named.sort is Sort.TYPE and not named.definition.type_parameters
        plain = own_instance(self._semantics, named) if is_nested else instance_of(self._semantics, named)
        return substitute(plain, receiver_bindings(self._semantics, declaration, owner))

    def _rivals(self, instance: Instance, declared: Entity) -> list[Instance]:
        """The specialisations that may apply in the place of the class that declares a member."""
        owner = class_of_member(self._semantics, declared)
        if owner is None or not specialisations(self._semantics, owner):
            return []
        seen = as_ancestor(self._semantics, instance, owner)
        chosen, possible = specialised(self._semantics, seen) if seen else (None, [])
        return [*([chosen] if chosen and chosen.cls is not owner else []), *possible]

    def _with_specialised(
        self, declared: Resolution, instance: Instance, rivals: list[Instance], name: str
    ) -> Resolution:
        """A specialisation that may apply is a variant of its template, or else may replace it."""
        if not declared.certain:
            return declared
        first = declared.certain[0]
        classes = dict.fromkeys(rival.cls for rival in (*rivals, *self._rivals(instance, first)))
        others = [e for cls in classes for e in declared_in(self._semantics, cls, name) if e not in declared.certain]
        if not others:
            return declared
        alike = self._variants(first.parent) if first.parent else []
        variants = [entity for entity in others if entity.parent in alike]
        replacing = tuple(entity for entity in others if entity not in variants)
        because = f"which specialisation of `{instance.cls.name}` applies" if replacing else ""
        return replace(declared, certain=(*declared.certain, *variants), candidates=replacing, because=because)

    # Declarations and definitions

    def _defined_out_of_line(self, declaration: Entity) -> list[Entity]:
        """All of its name that are written with the name of its class before them."""
        semantics, program, path = self._semantics, self._semantics.program, scope_of(declaration)
        if not path or declaration.file.is_prelude:
            return []
        naming_class = set(program.having(path[-1]))
        namesakes = program.definitions_among(declaration.name, "c", naming_class.__contains__)
        owner = class_of_member(semantics, declaration)
        namesakes = [*namesakes, *(self._generated.members_outside(owner, declaration.name) if owner else ())]
        alike = [e for e in namesakes if has_row(e) and is_defined(e) and scope_of(e) and ends_alike(scope_of(e), path)]
        written = [entity for entity in alike if is_out_of_line(entity)]
        return [entity for entity in written if class_of_member(semantics, entity) is owner]

    def declarations(self, member: Entity) -> list[Entity]:
        """What its class says of a member that is defined outside it. Otherwise the member itself."""
        owner = class_of_member(self._semantics, member) if is_out_of_line(member) else None
        if owner is None:
            return [member]
        classes = [owner, *specialisations(self._semantics, owner)]
        declared = [e for cls in classes for e in declared_in(self._semantics, cls, member.name) if has_row(e)]
        return likest(member, list(filter(_may_be_defined_outside, declared))) or [member]

    def symbol(self, member: Entity) -> list[Entity]:
        """Overloads that differ only in `const` and in references count as one."""
        declaration = self.declarations(member)[0]
        owner = class_of_member(self._semantics, declaration)
        if owner is None or is_out_of_line(declaration):
            return [member]
        namesakes = [e for cls in self._variants(owner) for e in declared_in(self._semantics, cls, member.name)]
        alike = [e for e in namesakes if has_row(e) and self.signature(e) == self.signature(declaration)] or [
            declaration
        ]
        if not any(map(_may_be_defined_outside, alike)):
            return alike
        bodies = self._out_of_line(declaration)
        return [*alike, *(body for body in bodies if not set(self.declarations(body)).isdisjoint(alike))]

    def signature(self, member: Entity) -> tuple[str, ...]:
        """A partial specialisation may spell its parameters otherwise than the one method that it stands in for."""
        cls = member.parent
        if cls is None or not is_specialisation(cls) or (template := self._variants(cls)[0]) is cls:
            return signature_of(member)
        namesakes = declared_in(self._semantics, template, member.name)
        counterparts = {signature_of(e) for e in namesakes if len(signature_of(e)) == len(signature_of(member))}
        return counterparts.pop() if len(counterparts) == 1 else signature_of(member)

    def _variants(self, cls: Entity) -> list[Entity]:
        """Its definitions in its own file, with the partial specialisations that traits choose between."""
        if not has_row(cls) or _is_for_one_type(cls):
            return [cls]
        namesakes = [entity for entity in cls.file.named(cls.name) if has_row(entity) and entity.sort is Sort.TYPE]
        return [entity for entity in namesakes if scope_of(entity) == scope_of(cls) and not _is_for_one_type(entity)]

    # Overriding

    def is_virtual(self, method: Entity) -> bool:
        """It need not say so, if a method that it overrides does."""
        if not method.is_function or method.has(Trait.STATIC | Trait.CONSTRUCTOR):
            return False
        return method.has(Trait.VIRTUAL) or any(base.has(Trait.VIRTUAL) for base in self._hidden_by(method))

    def _hidden_by(self, method: Entity) -> list[Entity]:
        """The methods of its name and number of parameters in the classes above its own."""
        semantics, owner = self._semantics, class_of_member(self._semantics, method)
        above = filter(None, map(class_of, ancestry(semantics, Instance(owner))[1:])) if owner else ()
        namesakes = (entity for cls in above for entity in declared_in(semantics, cls, method.name))
        return [e for e in namesakes if e.is_function and row_of(e).most == row_of(method).most]

    def overrides(self, method: Entity, base: Entity) -> bool:
        semantics = self._semantics
        if not (method.has(Trait.METHOD) and base.has(Trait.METHOD)) or row_of(method).most != row_of(base).most:
            return False
        base = self.declarations(base)[0]
        if not self.is_virtual(base):
            return False
        method = self.declarations(method)[0]
        owner, above = class_of_member(semantics, method), class_of_member(semantics, base)
        if owner is None or above is None or owner is above:
            return False
        if descends(semantics, owner, above):
            is_alike = signature_of(method) == signature_of(base) or method in likest(base, self._overloads(method))
            return is_alike and base in likest(method, self._overloads(base))
        return self._may_override_unseen(method, owner, base)

    def _overloads(self, method: Entity) -> list[Entity]:
        return [entity for entity in method.file.bound(method.definition.scope, method.name) if entity.is_function]

    def _may_override_unseen(self, method: Entity, owner: Entity, base: Entity) -> bool:
        """What it overrides may lie beyond a base that the checkout lacks, such as a generated one."""
        if not method.has(Trait.OVERRIDES) or base.has(Trait.OVERRIDES) or signature_of(method) != signature_of(base):
            return False
        if not any(isinstance(a, Unknown) for a in unseen_ancestors(self._semantics, Instance(owner))):
            return False
        return not any(e.has(Trait.VIRTUAL) and not e.has(Trait.OVERRIDES) for e in self._hidden_by(method))


def _is_for_one_type(cls: Entity) -> bool:
    return is_specialisation(cls) and not cls.definition.type_parameters


def _may_be_defined_outside(member: Entity) -> bool:
    return not is_defined(member) or (member.sort is Sort.FIELD and member.has(Trait.STATIC))


def _as(receiver: Value, instance: Value) -> Value:
    """The type itself if the receiver is one, and otherwise an object."""
    if not isinstance(receiver, Static) or isinstance(instance, Unknown):
        return instance
    return union(map(Static, instance.options)) if isinstance(instance, Union) else Static(instance)


def _are_variants(options: Sequence[Value]) -> bool:
    classes = [cls for option in options if isinstance(option, Instance) and (cls := class_in(option))]
    return len(classes) == len(options) > 1 and len({(cls.name, scope_of(cls)) for cls in classes}) == 1
