"""Which method a call means: one of the receiver's own that applies, or else an extension method that the file sees."""

from collections.abc import Sequence

from msgspec.structs import replace

from xreftui.languages.csharp.conversions import delegate_in, standard_conversion
from xreftui.languages.csharp.facts import FOR_TYPE
from xreftui.languages.csharp.namespaces import Namespaces, holds_extension
from xreftui.languages.csharp.overloads import Choice
from xreftui.semantics.classes import ancestry, class_of
from xreftui.semantics.contracts import Fit, Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import value_of_resolution
from xreftui.semantics.inference import method_of
from xreftui.semantics.overrides import overridden
from xreftui.semantics.resolution import Resolution, outside
from xreftui.semantics.values import (
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Outside,
    Product,
    Static,
    Union,
    Unknown,
    Value,
    name_of,
)
from xreftui.syntax import terms
from xreftui.syntax.tree import Link, Trait


def is_method(entity: Entity) -> bool:
    return entity.is_function and not entity.has(Trait.PROPERTY)


def unreduced(method: Entity) -> Entity:
    """An extension method with `this` among its parameters, which the reader puts right after it."""
    return method if method.definition.receiver is None else method.file.entity(method.at + 1)


class MethodCall:
    def __init__(
        self, semantics: Semantics, namespaces: Namespaces, file: File, at: int, *, reads_lambdas: bool
    ) -> None:
        self._semantics, self._namespaces, self._file = semantics, namespaces, file
        self._use, self._reads_lambdas = file.uses[at], reads_lambdas

    def resolve(self, named: Resolution) -> Resolution:
        """`named` is what the name means before its arguments are looked at."""
        is_group = bool(named.entities) and all(map(is_method, named.entities))
        if named.entities and not is_group and (self._use.arguments is None or self._is_delegate(named)):
            return named
        receiver = self._extensible_receiver()
        extensions = self._extensions(isinstance(receiver, Static)) if receiver is not None else []
        receiver = receiver.instance if isinstance(receiver, Static) else receiver
        if not (is_group or extensions):
            return named
        if named.entities and not is_group and receiver is not None:
            return self._with_extensions(named, list(named.entities), extensions, receiver)
        if self._use.arguments is None:
            return named if is_group or receiver is None else self._with_extensions(named, [], extensions, receiver)
        if is_group and not named.certain:
            return named
        methods = {unreduced(method): method for method in self._reachable(named)}
        choice = self._choice(self._use.arguments, named.receiver)
        if extensions and receiver is not None:
            attempts = choice.applicable(list(methods))
            if not any(attempt.fit > Fit.MAYBE for attempt in attempts):
                own = [methods[function] for function in choice.best(attempts)]
                if (extended := self._with_extensions(named, own, extensions, receiver)) is not named:
                    return extended
        if not is_group:
            return named
        chosen = choice.among(list(methods))
        value = method_of(self._semantics, chosen, named.receiver)
        resolution = self._one_of(named, [methods[function] for function in chosen], value)
        if self._may_lose_to_base(choice, chosen, named.receiver):
            return resolution.doubted(f"whether a base from outside has another `{self._use.name}`")
        return resolution

    def _may_lose_to_base(self, choice: Choice, chosen: list[Entity], receiver: Value | None) -> bool:
        """An override competes with all the overloads of its base, and beats unseen ones only if it fits exactly."""
        if receiver is None or not all(m.has(Trait.OVERRIDES) and not m.file.is_prelude for m in chosen):
            return False
        if not may_have_unseen_member(self._semantics, receiver):
            return False
        if any(overridden(self._semantics, method) for method in chosen):
            return False
        return not any(attempt.fit is Fit.EXACT for attempt in choice.applicable(chosen))

    def _is_delegate(self, named: Resolution) -> bool:
        return delegate_in(value_of_resolution(self._semantics, named)) is not None

    def _choice(self, arguments: Sequence[terms.Term], receiver: Value | None) -> Choice:
        given = self._use.type_arguments
        return Choice(self._semantics, self._file, arguments, receiver, given, reads_lambdas=self._reads_lambdas)

    def _reachable(self, named: Resolution) -> list[Entity]:
        """Static methods are called through their class, and the others through an object."""
        if self._use.link is not Link.MEMBER or self._may_be_type_or_value():
            return list(named.certain)
        is_static = isinstance(named.receiver, Static)
        return [method for method in named.certain if method.has(Trait.STATIC) == is_static] or list(named.certain)

    def _may_be_type_or_value(self) -> bool:
        before = self._use.receiver
        return isinstance(before, int) and self._file.uses[before].name == name_of(
            self._semantics.value_of(self._file, before)
        )

    def _one_of(self, named: Resolution, methods: list[Entity], value: Function) -> Resolution:
        if self._semantics.rules(self._file).are_one_overload(methods):
            return replace(named, certain=tuple(methods), value=value)
        values = (self._semantics.value_of(self._file, argument) for argument in self._use.arguments or ())
        because = next((value.because for value in values if isinstance(value, Unknown) and value.because), "")
        because = because or f"which overload of `{self._use.name}` is meant"
        return replace(named, certain=(), candidates=tuple(methods), because=because, are_overloads=True, value=value)

    # Extension methods

    def _extensible_receiver(self) -> Value | None:
        if self._use.link is not Link.MEMBER or self._use.is_import:
            return None
        receiver = self._semantics.value_of(self._file, self._use.receiver)
        return (
            Outside()
            if isinstance(receiver, Foreign) and "." in receiver.name
            else receiver
            if isinstance(receiver, Instance | Outside | Product | Union | Static)
            else None
        )

    def _extensions(self, is_for_type: bool) -> list[Entity]:
        program, use = self._semantics.program, self._use
        namesakes = [*program.definitions(use.name, "csharp"), *program.prelude_definitions(use.name, "csharp")]
        given = len(use.type_arguments)
        extensions = (
            entity
            for entity in namesakes
            if entity.definition.receiver is not None and entity.has(FOR_TYPE) == is_for_type
        )
        return [method for method in extensions if given in (0, len(method.definition.type_parameters))]

    def _with_extensions(
        self, named: Resolution, own: list[Entity], extensions: list[Entity], receiver: Value
    ) -> Resolution:
        """`own` are the methods of the receiver that may apply, and that come first if they do."""
        levels = self._applicable_levels(extensions, receiver)
        chosen = [method for level in levels for method in level]
        if not chosen:
            return named
        extended = self._one_of(
            outside().through(receiver, dispatches=False), chosen, method_of(self._semantics, chosen, receiver)
        )
        if not any(map(is_method, chosen)):
            extended = replace(extended, value=None)
        if own:
            because = f"whether the arguments fit its own `{self._use.name}`"
            return replace(named, certain=(), candidates=(*own, *chosen), because=because, value=UNKNOWN)
        if may_have_unseen_member(self._semantics, receiver) and not all(method.file.is_prelude for method in chosen):
            doubted = extended.doubted(
                f"whether `{name_of(receiver) or 'its type'}` has a `{self._use.name}` of its own"
            )
            return replace(doubted, dispatches=named.dispatches)
        return extended

    def _applicable_levels(self, extensions: list[Entity], receiver: Value) -> list[list[Entity]]:
        """The best of each namespace around the call, up to the first in which one certainly applies."""
        semantics, use, levels = self._semantics, self._use, []
        is_type = isinstance(semantics.value_of(self._file, use.receiver), Static)
        choice = self._choice((terms.New(use.receiver) if is_type else use.receiver, *(use.arguments or ())), None)
        for imported in self._namespaces.levels(self._file, use.scope):
            visible = [
                method
                for method in extensions
                if any(holds_extension(semantics, source, method) for source in imported)
            ]
            extensions = [method for method in extensions if method not in visible]
            methods = {unreduced(method): method for method in self._namespaces.within_reach(self._file, visible)}
            if use.arguments is None:
                levels.append([m for m in visible if self._may_extend(m, receiver)])
                continue
            # The receiver is converted to a base or an interface, and in no other way.
            attempts = [attempt for attempt in choice.applicable(list(methods)) if attempt.fits[0] is not Fit.CONVERTED]
            levels.append([methods[function] for function in choice.best(attempts)])
            if any(attempt.fit > Fit.MAYBE for attempt in attempts):
                break
        return levels

    def _may_extend(self, method: Entity, receiver: Value) -> bool:
        extended = self._semantics.type_of(method.file, method.definition.receiver)
        return (
            bool(method.definition.type_parameters)
            or standard_conversion(self._semantics, receiver, extended) is not Fit.NO
        )


def may_have_unseen_member(semantics: Semantics, receiver: Value) -> bool:
    """A type of the prelude is `partial` if it has more members than are listed."""
    classes = map(class_of, ancestry(semantics, receiver))
    is_partly_seen = (cls is None or (cls.file.is_prelude and cls.has(Trait.PARTIAL)) for cls in classes)
    return not isinstance(receiver, Product) and any(is_partly_seen)
