from itertools import groupby, pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.building import store_of_rows
from xreftui.model.reference import NO_DETAIL, Detail, Function, Kind, Placement, Row, Status

rows = st.builds(
    Row,
    st.sampled_from([None, "a.c", "b.c"]),
    st.integers(1, 3),
    st.sampled_from([b"", b"x", b"y();"]),
    st.sampled_from([None, "f", "g", "é"]),
    occurrences=st.integers(1, 2),
    column=st.integers(0, 2),
    detail=st.sampled_from([NO_DETAIL, Detail(is_message=True)]),
)


def everything(store):
    return list(store.references(np.arange(store.count)))


@given(st.lists(rows, max_size=30), st.lists(st.integers(0, 30), max_size=5))
def test_any_batching_merges_the_same_repeats_and_interns_each_function_once(rows, cuts):
    store = store_of_rows(*(rows[a:b] for a, b in pairwise([0, *sorted(cuts), 30])))
    runs = [list(run) for _, run in groupby(rows, lambda row: (*row[:3], row.detail))]
    assert [(r.path, r.line, r.text.encode(), r.function, r.occurrences) for r in everything(store)] == [
        (*run[0][:4], sum(row.occurrences for row in run)) for run in runs
    ]
    assert store.functions.count == len({(row.path, row.function) for row in rows})


def test_columns_keep_their_values_as_they_grow():
    store = store_of_rows(
        *([Row("a.c", at + n, b"t%d" % (at + n), f"f{at + n}") for n in range(900)] for at in range(1, 9000, 900))
    )
    assert [(r.line, r.text, r.function) for r in everything(store)] == [(n, f"t{n}", f"f{n}") for n in range(1, 9001)]


def test_placing_keeps_overloads_apart_and_a_lost_row_with_its_function():
    names = ["grow", "grow", "reset", "reset", "wrong"]
    store = store_of_rows([Row("/x/a.cc", line, b"t", name) for line, name in enumerate(names, 1)])
    one, two = (Function("grow", "Pool::grow", line, line + 3, line) for line in (10, 20))
    reset = Function("reset", "Pool::reset", 30, 40, 30)
    moved = [Placement(Status.MOVED, f.first_line + 1, f, Kind.CALL, True) for f in (one, two, reset)]
    store.place(0, "a.cc", np.arange(5), [*moved, Placement(Status.GONE), Placement(Status.EXACT, 5, scoped=True)])
    functions = store.function_column().tolist()
    assert functions[0] != functions[1] and functions[2] == functions[3]
    assert [(r.function, r.qualified_function, r.current_line) for r in everything(store)] == [
        ("grow", "Pool::grow", 11),
        ("grow", "Pool::grow", 21),
        ("reset", "Pool::reset", 31),
        ("reset", "Pool::reset", None),
        (None, None, 5),
    ]
    assert [row.function for row in store.rows(np.arange(5))] == names


def test_a_row_that_is_edited_away_keeps_its_last_known_function():
    store, reset = store_of_rows([Row("a.c", 2, b"x"), Row("a.c", 3, b"y")]), Function("reset", "reset", 1, 9, 1)
    kept = Placement(Status.EXACT, 2, reset, scoped=True)
    store.place(0, "a.c", np.arange(2), [kept, kept._replace(line=3)])
    store.place(0, "a.c", np.arange(2), [kept, Placement(Status.GONE)])
    assert store.function_of(0) == store.function_of(1) and store.reference(1).function == "reset"


def test_one_file_can_hold_messages_beside_quoted_lines():
    quoted, message = Row("a.c", 3, b"x"), Row("a.c", 3, b"x", column=7, detail=Detail(is_message=True))
    store = store_of_rows([quoted, message], [message._replace(line=4)])
    assert [(r.column, r.detail.is_message) for r in everything(store)] == [(None, False), (7, True), (7, True)]
    assert store.rows(np.arange(2)) == [quoted, message]
    assert store.details == [NO_DETAIL, message.detail]


def test_a_listing_with_no_columns_or_details_pays_for_none():
    store = store_of_rows([Row("a.c", 3, b"x")])
    assert not store.column.written and not store.detail.written
