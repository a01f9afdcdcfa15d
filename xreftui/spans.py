"""Vectorised operations on many byte ranges of one buffer. A span is `[start, end)`."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]


def as_array(data: bytes) -> Bytes:
    """`data` without a copy."""
    return np.frombuffer(data, np.uint8)


def offsets(lengths: Ints) -> Ints:
    """Where each of `lengths` starts when laid end to end, then the total."""
    result = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=result[1:])
    return result


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Every position of every span, in order."""
    bounds = offsets(lengths)
    positions: Ints = np.repeat(starts - bounds[:-1], lengths)
    positions += np.arange(bounds[-1])
    return positions


def gather(data: Bytes, starts: Ints, ends: Ints) -> Bytes:
    """The spans' bytes, end to end."""
    return data.take(ranges(starts, ends - starts))


def copy_spans(source: Bytes, starts: Ints, lengths: Ints, target: Bytes, places: Ints) -> None:
    """Copy each span to its place in `target`.

    numpy moves one wide item as fast as one byte. So a span goes as two items that overlap, its head and its tail,
    as wide as the largest power of two that fits in it.
    """
    powers = np.frexp(lengths.astype(np.float64))[1].astype(np.uint8)  # a length is below 2 ** power
    for power in np.flatnonzero(np.bincount(powers)[1:]).tolist():
        width, chosen = 1 << power, np.flatnonzero(powers == power + 1)
        items, slots = (np.ndarray(len(each) - width + 1, f"V{width}", each, 0, (1,)) for each in (source, target))
        start, place, tail = starts.take(chosen), places.take(chosen), lengths.take(chosen) - width
        slots[place] = items[start]
        slots[place + tail] = items[start + tail]
