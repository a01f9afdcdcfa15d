"""Extension methods: tried where an object has no method of its own that fits, in the namespaces that a file sees."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from xreftui.languages.csharp.namespaces import Namespaces, holds_extension
from xreftui.semantics.classes import ancestry, class_of
from xreftui.semantics.contracts import Fit, Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.generics import substitute
from xreftui.semantics.inference import receiver_bindings
from xreftui.semantics.overloads import best_overloads, fit
from xreftui.semantics.resolution import Resolution, one_of, one_symbol
from xreftui.semantics.signatures import declared_type, paired, takes
from xreftui.semantics.values import UNKNOWN, Value, name_of
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Sort, Trait, Use


def applicability(
    semantics: Semantics, file: File, function: Entity, arguments: Sequence[Term], receiver: Value
) -> Fit:
    """The worst fit among the arguments of a call."""
    if not takes(function, arguments):
        return Fit.NO
    bindings = {
        name: bound for name, bound in receiver_bindings(semantics, function, receiver).items() if bound != UNKNOWN
    }
    fits = [
        fit(
            semantics,
            file,
            semantics.value_of(file, argument),
            substitute(declared_type(semantics, parameter), bindings),
        )
        for argument, parameter in zip(arguments, paired(function, arguments), strict=True)
        if parameter and not parameter.has(Trait.VARIADIC)
    ]
    return min(fits, default=Fit.EXACT)


def _extended_type(semantics: Semantics, method: Entity) -> Value:
    return semantics.type_of(method.file, method.definition.receiver)


def with_extensions(
    semantics: Semantics, namespaces: Namespaces, file: File, use: Use, receiver: Value, own: Resolution
) -> Resolution:
    """`own` is what the classes of the receiver have by that name."""
    program = semantics.program
    namesakes = [*program.definitions(use.name, "csharp"), *program.prelude_definitions(use.name, "csharp")]
    extensions = [entity for entity in namesakes if entity.definition.receiver is not None]
    if not extensions or (own.entities and use.arguments is None):
        return own
    own_fit = max((_own_fit(semantics, file, use, receiver, entity) for entity in own.entities), default=Fit.NO)
    if own_fit > Fit.MAYBE:
        return own
    chosen, is_settled = _nearest(semantics, file, use, receiver, extensions, namespaces.levels(file, use.scope))
    if not chosen:
        return own
    if own_fit is Fit.MAYBE:
        return replace(
            one_of([*own.entities, *chosen], f"whether the arguments fit its own `{use.name}`"),
            receiver=receiver,
            dispatches=True,
        )
    if not is_settled:
        resolution = one_of(chosen, f"which extension method `{use.name}` fits")
    elif _may_have_unseen_member(semantics, receiver) and not all(entity.file.is_prelude for entity in chosen):
        resolution = one_of(chosen, f"whether `{name_of(receiver) or 'its type'}` has a `{use.name}` of its own")
    else:
        resolution = one_symbol(chosen)
    return resolution.through(receiver, dispatches=False)


def _own_fit(semantics: Semantics, file: File, use: Use, receiver: Value, member: Entity) -> Fit:
    if not member.is_function or member.has(Trait.PROPERTY):
        return Fit.EXACT
    return Fit.NO if member.has(Trait.STATIC) else applicability(semantics, file, member, use.arguments or (), receiver)


def _nearest(
    semantics: Semantics, file: File, use: Use, receiver: Value, extensions: list[Entity], levels: Iterable[list[Value]]
) -> tuple[list[Entity], bool]:
    """Those that fit at the nearest level at which any does, and whether that level is certain."""
    chosen: list[Entity] = []
    count = 0
    for level in levels:
        visible = [
            method for method in extensions if any(holds_extension(semantics, imported, method) for imported in level)
        ]
        fits = {
            method: _extension_fit(semantics, file, use, receiver, method) for method in visible if method not in chosen
        }
        fitting = [method for method, how in fits.items() if how is not Fit.NO]
        if fitting and use.arguments is not None:
            fitting = _with_best_receiver(semantics, file, use, receiver, fitting, fits)
        chosen, count = chosen + fitting, count + bool(fitting)
        if any(how > Fit.MAYBE for how in fits.values()):
            break
    return chosen, count == 1


def _extension_fit(semantics: Semantics, file: File, use: Use, receiver: Value, method: Entity) -> Fit:
    """The receiver is converted to a base or an interface, and in no other way."""
    on_receiver = fit(semantics, file, receiver, _extended_type(semantics, method))
    if on_receiver in (Fit.NO, Fit.CONVERTED):
        return Fit.NO
    return (
        on_receiver
        if use.arguments is None
        else min(on_receiver, applicability(semantics, file, method, use.arguments, receiver))
    )


def _with_best_receiver(
    semantics: Semantics, file: File, use: Use, receiver: Value, methods: list[Entity], fits: dict[Entity, Fit]
) -> list[Entity]:
    """Of two that the other arguments do not tell apart, the one for the narrower type is the better."""
    methods = best_overloads(semantics, file, methods, use.arguments or (), receiver)
    types = {m: substitute(_extended_type(semantics, m), receiver_bindings(semantics, m, receiver)) for m in methods}

    def beats(method: Entity, rival: Entity) -> bool:
        is_narrower = fit(semantics, file, types[method], types[rival]) >= Fit.SUBTYPE
        return (
            is_narrower
            and fit(semantics, file, types[rival], types[method]) is Fit.NO
            and fit(semantics, file, receiver, types[method]) > Fit.MAYBE
        )

    return [method for method in methods if not any(beats(rival, method) for rival in methods)]


def _may_have_unseen_member(semantics: Semantics, receiver: Value) -> bool:
    """The prelude has all the members of its interfaces, but only some of those of its classes."""
    for ancestor in ancestry(semantics, receiver):
        cls = class_of(ancestor)
        if cls is None or (cls.file.is_prelude and cls.sort is Sort.TYPE and cls.has(Trait.PARTIAL)):
            return True
    return False
