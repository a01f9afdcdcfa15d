import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from xreftui.runtime.spans import OVERRUN, as_array, copy_spans, offsets, pack_spans


@given(
    st.binary(max_size=30) | st.binary(min_size=200, max_size=300),
    st.lists(st.tuples(st.integers(0, 300), st.integers(0, 300))),
)
def test_copying_in_wide_items_equals_slicing_and_touches_nothing_between(data, pairs):
    spans = np.array([sorted(min(end, len(data)) for end in pair) for pair in pairs], np.int64).reshape(-1, 2)
    lengths = spans[:, 1] - spans[:, 0]
    places = offsets(lengths + 1)
    target = np.full(places[-1], ord("|"), np.uint8)
    copy_spans(as_array(data), spans[:, 0], lengths, target, places[:-1])
    assert target.tobytes() == b"".join(data[start:end] + b"|" for start, end in spans)
    packed = np.zeros(places[-1] + OVERRUN, np.uint8)
    pack_spans(as_array(data), spans[:, 0], lengths, packed, places[:-1])
    packed[places[1:] - 1] = ord("|")
    assert packed[: places[-1]].tobytes() == target.tobytes()


@pytest.mark.parametrize("longest", [20, 64, 65, OVERRUN, OVERRUN + 1, 200])
def test_packing_many_spans_equals_slicing(longest):
    random = np.random.default_rng(longest)
    data, lengths = random.bytes(5000), random.integers(0, longest + 1, 20_000)
    starts, places = random.integers(0, len(data) - lengths + 1), offsets(lengths)
    packed = np.zeros(places[-1] + OVERRUN, np.uint8)
    pack_spans(as_array(data), starts, lengths, packed, places[:-1])
    expected = b"".join(data[start : start + length] for start, length in zip(starts, lengths, strict=True))
    assert packed[: places[-1]].tobytes() == expected
