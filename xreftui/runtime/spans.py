"""Vectorised operations on many byte ranges of one buffer. A span is `[start, end)`."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]

OVERRUN = 128  # nearly every line of code is shorter
_TILE = 8192  # spans a step, so that their items stay in the processor's cache


def as_array(data: bytes | memoryview) -> Bytes:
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


def joined_spans(data: Bytes, starts: Ints, lengths: Ints) -> bytes:
    """Like `gather`, but quicker for spans of more than a few bytes."""
    places = offsets(lengths)
    target = np.empty(places[-1], np.uint8)
    if len(target):
        copy_spans(data, starts, lengths, target, places[:-1])
    return target.tobytes()


def pack_spans(source: Bytes, starts: Ints, lengths: Ints, target: Bytes, places: Ints) -> None:
    """`copy_spans` for rising `places`, in half the time, but it spoils the gaps and `OVERRUN` bytes past the end.

    Each span goes as one wide item, and the next span covers what is too much. That takes the items to be written in
    order, which numpy does but does not promise, so it is checked.
    """
    if len(source) >= OVERRUN:
        items, slots = _items(source, OVERRUN), _items(target, OVERRUN)
        safe = np.minimum(starts, len(items) - 1, dtype=np.intp)
        in_order = lengths == 0
        for at in range(0, len(starts), _TILE):
            tile = slice(at, at + _TILE)
            slots[places[tile]] = moved = items[safe[tile]]
            in_order[tile] |= target.take(places[tile]) == moved.view(np.uint8)[::OVERRUN]
        if in_order.all():
            rest = np.flatnonzero((starts >= len(items)) | (lengths > OVERRUN))
            starts, lengths, places = starts[rest], lengths[rest], places[rest]
    if len(starts):
        copy_spans(source, starts, lengths, target, places)


def _items(data: Bytes, width: int) -> NDArray[np.void]:
    """`data` as overlapping items, one starting at each byte."""
    return np.ndarray(len(data) - width + 1, f"V{width}", data, 0, (1,))


def copy_spans(source: Bytes, starts: Ints, lengths: Ints, target: Bytes, places: Ints) -> None:
    """Copy each span to its place in `target`.

    numpy moves one wide item as fast as one byte. So a span goes as two items that overlap, its head and its tail,
    as wide as the largest power of two that fits in it.
    """
    powers = np.frexp(lengths.astype(np.float64))[1].astype(np.uint8)  # a length is below 2 ** power
    for power in np.flatnonzero(np.bincount(powers)[1:]).tolist():
        width, chosen = 1 << power, np.flatnonzero(powers == power + 1)
        items, slots = _items(source, width), _items(target, width)
        start, place, tail = starts.take(chosen), places.take(chosen), lengths.take(chosen) - width
        slots[place] = items[start]
        slots[place + tail] = items[start + tail]
