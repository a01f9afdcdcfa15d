"""Finds and hashes all the words of a text at once."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xreftui.runtime.spans import Ints, as_array

PADDING = b" " * 8  # must follow a text's last word
_LONGEST = 256  # bytes of a word that count, beside its length and its end
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)


@cache
def _ranges(members: bytes) -> list[tuple[np.uint8, np.uint8]]:
    """The first of each run of consecutive members, and how many follow it."""
    flags = np.zeros(258, np.bool_)
    flags[as_array(members).astype(int) + 1] = True
    return [(np.uint8(start - 1), np.uint8(length - 1)) for start, length in zip(*runs(flags), strict=True)]


def among(values: NDArray[np.uint8] | bytes, members: bytes) -> NDArray[np.bool_]:
    """Like `np.isin`, at a small part of the cost: comparing bytes is far quicker than looking them up."""
    values = as_array(values) if isinstance(values, bytes) else values
    found = np.zeros(len(values), np.bool_)
    for first, more in _ranges(members):
        found |= values - first <= more if more else values == first
    return found


def runs(flags: NDArray[np.bool_]) -> tuple[Ints, Ints]:
    """The start and length of each run of true values. The first and last value must be false."""
    edges = (flags[1:] != flags[:-1]).nonzero()[0]
    return edges[::2] + 1, edges[1::2] - edges[::2]


def hashes(text: bytes, starts: Ints, lengths: Ints) -> NDArray[np.uint64]:
    """64 bits for each span, whose upper bits are the best mixed."""
    eights: Any = np.ndarray(len(text) - 7, "<u8", text, strides=(1,))
    found: NDArray[np.uint64] = _mixed(eights[starts] & _MASKS.take(lengths, mode="clip"))
    longer = (lengths > 8).nonzero()[0]
    found[longer] = _mixed(found[longer] + lengths[longer].astype(np.uint64)) ^ eights[(starts + lengths)[longer] - 8]
    for done in range(8, _LONGEST, 8):
        if not len(longer := longer[lengths[longer] > done + 8]):
            break
        found[longer] = _mixed(found[longer]) ^ eights[starts[longer] + done]
    return _mixed(found)


def hashes_of(words: Sequence[bytes]) -> NDArray[np.uint64]:
    lengths = np.fromiter(map(len, words), np.intp, len(words))
    return hashes(b"".join([*words, PADDING]), lengths.cumsum() - lengths, lengths)


def _mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    values ^= values >> np.uint64(29)
    values *= _ODD
    values ^= values >> np.uint64(32)
    return values
