"""What a use means: one symbol, some candidates, something outside the checkout, or something unknown."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from xreftui.semantics.entities import Entity
from xreftui.semantics.values import UNKNOWN, Value, union


class Resolution(Struct, frozen=True):
    """With no `certain`, `candidates` or `unknown`, the use means something outside the checkout.

    A use is ruled out for a symbol only if that is in none of the three, which must follow from a rule of the language.
    """

    certain: tuple[Entity, ...] = ()  # the definitions of one symbol, or before one is chosen, of its overloads
    candidates: tuple[Entity, ...] = ()  # beside `certain`, these replace it in some builds
    unknown: str = ""  # any definition of this name may be meant
    because: str = ""  # with `candidates` or `unknown`: what is not known
    are_overloads: bool = False  # the candidates are, so that one of them is certainly meant
    receiver: Value | None = None  # what it is a member of
    dispatches: bool = False  # the class of the receiver at run time decides, so an override may run in its place
    value: Value | None = None  # of what has no definition: a package, or something outside

    @property
    def entities(self) -> tuple[Entity, ...]:
        return self.certain + self.candidates

    @property
    def is_outside(self) -> bool:
        return not (self.certain or self.candidates or self.unknown)

    def through(self, receiver: Value, *, dispatches: bool) -> "Resolution":
        return replace(self, receiver=receiver, dispatches=dispatches)

    def doubted(self, because: str) -> "Resolution":
        """With nothing certain."""
        return replace(self, certain=(), candidates=self.entities, because=self.because or because, are_overloads=False)

    def keeping(self, entities: Sequence[Entity]) -> "Resolution":
        """Without its other definitions."""
        certain = tuple(entity for entity in self.certain if entity in entities)
        return replace(self, certain=certain, candidates=tuple(e for e in self.candidates if e in entities))


def one_symbol(entities: Iterable[Entity]) -> Resolution:
    return Resolution(tuple(entities))


def one_of(entities: Iterable[Entity], because: str) -> Resolution:
    return Resolution(candidates=tuple(dict.fromkeys(entities)), because=because)


def outside(value: Value = UNKNOWN) -> Resolution:
    return Resolution(value=value)


def unknown(name: str, because: str) -> Resolution:
    return Resolution(unknown=name, because=because)


def either(ways: Sequence[Resolution], because: str) -> Resolution:
    """What a use means that may go any of several ways. `because` says what would decide it."""
    first = ways[0]
    if len(ways) == 1:
        return first
    receivers = [way.receiver for way in ways if way.receiver is not None]
    receiver, dispatches = union(receivers) if receivers else None, any(way.dispatches for way in ways)
    if all(way.is_outside for way in ways):
        value = union(way.value or UNKNOWN for way in ways)
        return Resolution(receiver=receiver, dispatches=dispatches, value=value)
    if all(
        (way.certain, way.candidates, way.unknown) == (first.certain, first.candidates, first.unknown) for way in ways
    ):
        return replace(first, receiver=receiver, dispatches=dispatches)
    return Resolution(
        candidates=tuple(dict.fromkeys(entity for way in ways for entity in way.entities)),
        unknown=next((way.unknown for way in ways if way.unknown), ""),
        because=next((way.because for way in ways if way.because), because),
        receiver=receiver,
        dispatches=dispatches,
        value=UNKNOWN if any(way.is_outside for way in ways) else None,
    )
