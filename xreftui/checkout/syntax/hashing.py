"""Finds and hashes all the words of a text at once."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xreftui.runtime.spans import Ints

PADDING = b" " * 8  # must follow a text's last word
_LONGEST = 256  # bytes of a word that count, beside its length and its end
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)


@cache
def _table(members: bytes) -> bytes:
    return bytes(byte in members for byte in range(256))


def among(values: NDArray[np.uint8] | bytes, members: bytes) -> NDArray[np.bool_]:
    """Like `np.isin`, at a tenth of the cost."""
    data = bytearray(values if isinstance(values, bytes) else values.data)
    return np.frombuffer(data.translate(_table(members)), np.bool_)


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
