"""Numbers the distinct (path, function name) pairs of a block's rows, with no Python object for either."""

import numpy as np

from xreftui.listing.bulk.block import Block, Words
from xreftui.runtime.spans import Bytes, Ints

_WIDTH = 32
_KEEP = ((np.arange(_WIDTH) < np.arange(_WIDTH + 1)[:, None]) * 255).astype(np.uint8).view(np.uint64)
# Arbitrary odd numbers. A collision costs time only, since every match is verified.
_FACTORS = (0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 0xD6E8FEB86659FD93, 0xA0761D6478BD642F)


def group_rows(block: Block, path: Ints, name_start: Ints, name_length: Ints) -> tuple[Ints, Ints]:
    """Each row's group, numbered by first appearance, and each group's first row."""
    window = block.window(name_start, _WIDTH)
    changed = block.changes(name_start, name_length, window)
    changed[1:] |= path[1:] != path[:-1]
    runs = np.flatnonzero(changed)
    path, start, length = path.take(runs), name_start.take(runs), name_length.take(runs)

    first = _first_with_hash(_hash(block, path, start, length, window.take(runs, 0)))
    _part_collisions(block, first, path, start, length)
    is_first = first == np.arange(len(runs))
    run_group = (np.cumsum(is_first, dtype=np.int32) - 1).take(first)
    return run_group.take(np.cumsum(changed) - 1), runs[is_first]


def _hash(block: Block, path: Ints, start: Ints, length: Ints, window: Bytes) -> Words:
    words = window.view(np.uint64)
    words &= _KEEP.take(length, 0, mode="clip")
    hashes = (path.astype(np.int64) << 32 | length).view(np.uint64)
    long = np.flatnonzero(length > _WIDTH)
    hashes *= _FACTORS[-1]
    hashes[long] += block.word(start[long] + length[long], -8)
    for column, factor in zip(words.T, _FACTORS, strict=False):
        hashes ^= hashes >> 29
        hashes += column
        hashes *= factor
    return hashes


def _first_with_hash(hashes: Words) -> Ints:
    """For each hash, the first place that has it. The place rides in the low bits, as sorting beats argsort."""
    bits = len(hashes).bit_length()
    keys = hashes >> bits << bits | np.arange(len(hashes), dtype=np.uint64)
    keys.sort()
    places = (keys & (1 << bits) - 1).view(np.int64)
    keys >>= bits
    opens = np.concatenate(([True], keys[1:] != keys[:-1]))
    first = np.empty(len(hashes), np.intp)
    first[places] = places[opens].take(np.cumsum(opens) - 1)
    return first


def _part_collisions(block: Block, first: Ints, path: Ints, start: Ints, length: Ints) -> None:
    """Correct `first` where it points at a different pair with the same hash."""
    later = np.flatnonzero(first != np.arange(len(first)))
    earlier = first[later]
    same = (path[later] == path[earlier]) & (length[later] == length[earlier])
    named = np.flatnonzero(length[later] > 0)
    same[named] &= block.equal(start[later[named]], start[earlier[named]], length[later[named]])
    seen: dict[tuple[int, bytes], int] = {}

    def place_of(at: int) -> int:
        name = block.gather(start[at : at + 1], start[at : at + 1] + length[at])
        return seen.setdefault((int(path[at]), name.tobytes()), at)

    for at in later[~same].tolist():
        place_of(int(first[at]))
        first[at] = place_of(at)
