from hypothesis import given, settings
from hypothesis import strategies as st

from tests.building import store_of, store_of_rows
from xreftui.model.reference import Row, decode
from xreftui.query.text import Needle, TextSearch

TEXT = st.lists(
    st.sampled_from([b"a", b"A", b"b", b"_", b" ", b"@", b"`", "é".encode(), "→".encode(), b"\xc9"]), max_size=8
)
NEEDLE = st.builds(
    lambda value, word: Needle(value, value == value.lower(), word),
    st.text("aAb_`é", min_size=1, max_size=3),
    st.booleans(),
)


@settings(max_examples=400)
@given(
    st.lists(TEXT.map(b"".join), min_size=1, max_size=8), st.lists(NEEDLE, min_size=1, max_size=4), st.integers(0, 8)
)
def test_bulk_search_equals_the_plain_pattern_whatever_was_asked_before(texts, needles, seen):
    rows = [Row("a.c", line, text) for line, text in enumerate(texts, 1) for _ in range(1 + line % 2)]
    store = store_of_rows(rows[:seen], rows[seen:])
    search = TextSearch(store.texts)
    for needle in needles:
        search.holding(needle._replace(value=needle.value[:1]), min(seen, store.count), lambda: None)
        expected = [bool(needle.pattern().search(decode(text))) for text in texts]
        assert search.holding(needle, store.count, lambda: None).tolist() == expected


def test_paths_and_functions_around_a_text_are_not_searched():
    store = store_of(
        "lock.c lock_all 3 x = 1;\n" * 1 + "".join(f"lock.c lock_all {n} y = {n};\n" for n in range(4, 9000))
    )
    assert not TextSearch(store.texts).holding(Needle("lock", True), store.count, lambda: None).any()
