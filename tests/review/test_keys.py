import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.building import store_of_rows
from xreftui.model.reference import Row
from xreftui.review.keys import Keys
from xreftui.review.rows import RowsByFile

PARTS = [b"a", b"b", b" ", b"\t", b"\x1f", b"\n", b"\xe9", "é".encode(), "\u2003".encode(), b"c" * 250]
TEXTS = st.lists(st.sampled_from(PARTS), max_size=3).map(lambda parts: b"".join(parts) + b";")
NAMES = st.sampled_from([None, "f", "Pool::f", "operator ==", "Pool::operator==", "é"])


def likeness(values):
    return [values.index(value) for value in values]


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(1, 4), TEXTS, NAMES), min_size=1))
def test_hashed_columns_tell_the_same_rows_texts_and_functions_apart(listed):
    store = store_of_rows([Row(*row) for row in listed])
    keys, files = Keys(store, store.count, len(store.paths)), [RowsByFile(store)[at] for at in range(len(store.paths))]
    assert np.diff(keys.bounds).tolist() == list(map(len, files))
    assert likeness(keys.text.tolist()) == likeness([text for rows in files for text in rows.texts])
    assert likeness([0, *keys.function.tolist()]) == likeness(
        [None, *(name for rows in files for name in rows.functions)]
    )
