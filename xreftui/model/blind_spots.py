"""What an answer could not see, and the one line that says so."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

MOST_NAMED = 3  # in the one line; the rest are counted
ABSENT_SUBMODULE = "is a submodule that is not checked out"


class BlindSpot(NamedTuple):
    """Something that may hold a part of the answer, and that was not read, or not all of it."""

    path: str | None  # relative to the root; None for the checkout as a whole
    cause: str  # with a path it completes "PATH ...", as "is too large to parse" does; without one it is a clause

    def __str__(self) -> str:
        return f"{self.path} {self.cause}" if self.path else self.cause


def in_order(blind_spots: Iterable[BlindSpot]) -> list[BlindSpot]:
    """Each once: those of the whole checkout, and then one for each file, by path."""
    spots = sorted(set(blind_spots), key=lambda spot: (spot.path or "", spot.cause))
    return [next(same) for _, same in groupby(spots, lambda spot: spot.path or spot)]


def describe(blind_spots: Iterable[BlindSpot]) -> str:
    """The causes on one line, the same in whatever order they were met."""
    spots = in_order(blind_spots)
    named = [str(spot) for spot in spots[:MOST_NAMED]]
    if len(spots) > MOST_NAMED:
        named.append(f"and {len(spots) - MOST_NAMED:,} more")
    return "; ".join(named)
