from itertools import groupby, pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.building import index_of_rows
from xreftui.reference import Function, Kind, Placement, Row, Status

rows = st.builds(
    Row,
    st.sampled_from([None, "a.c", "b.c"]),
    st.integers(1, 3),
    st.sampled_from([b"", b"x", b"y();"]),
    st.sampled_from([None, "f", "g", "é"]),
    occurrences=st.integers(1, 2),
)


def everything(index):
    return list(index.references(np.arange(index.count)))


@given(st.lists(rows, max_size=30), st.lists(st.integers(0, 30), max_size=5))
def test_any_batching_merges_the_same_repeats_and_interns_each_function_once(rows, cuts):
    index = index_of_rows(*(rows[a:b] for a, b in pairwise([0, *sorted(cuts), 30])))
    runs = [list(run) for _, run in groupby(rows, lambda row: row[:3])]
    assert [(r.path, r.line, r.text.encode(), r.function, r.occurrences) for r in everything(index)] == [
        (*run[0][:4], sum(row.occurrences for row in run)) for run in runs
    ]
    assert index.functions.count == len({(row.path, row.function) for row in rows})


def test_columns_keep_their_values_as_they_grow():
    index = index_of_rows(
        *([Row("a.c", at + n, b"t%d" % (at + n), f"f{at + n}") for n in range(900)] for at in range(1, 9000, 900))
    )
    assert [(r.line, r.text, r.function) for r in everything(index)] == [(n, f"t{n}", f"f{n}") for n in range(1, 9001)]


def test_placing_keeps_overloads_apart_and_a_lost_row_with_its_function():
    names = ["grow", "grow", "reset", "reset", "wrong"]
    index = index_of_rows([Row("/x/a.cc", line, b"t", name) for line, name in enumerate(names, 1)])
    one, two = (Function("grow", "Pool::grow", line, line + 3, line) for line in (10, 20))
    reset = Function("reset", "Pool::reset", 30, 40, 30)
    moved = [Placement(Status.MOVED, f.first_line + 1, f, Kind.CALL, True) for f in (one, two, reset)]
    index.place(0, "a.cc", np.arange(5), [*moved, Placement(Status.GONE), Placement(Status.EXACT, 5, scoped=True)])
    functions = index.function_column().tolist()
    assert functions[0] != functions[1] and functions[2] == functions[3]
    assert [(r.function, r.qualified_function, r.current_line) for r in everything(index)] == [
        ("grow", "Pool::grow", 11),
        ("grow", "Pool::grow", 21),
        ("reset", "Pool::reset", 31),
        ("reset", "Pool::reset", None),
        (None, None, 5),
    ]
    assert [row.function for row in index.rows(np.arange(5))] == names


def test_a_row_that_is_edited_away_keeps_its_last_known_function():
    index, reset = index_of_rows([Row("a.c", 2, b"x"), Row("a.c", 3, b"y")]), Function("reset", "reset", 1, 9, 1)
    kept = Placement(Status.EXACT, 2, reset, scoped=True)
    index.place(0, "a.c", np.arange(2), [kept, kept._replace(line=3)])
    index.place(0, "a.c", np.arange(2), [kept, Placement(Status.GONE)])
    assert index.function_of(0) == index.function_of(1) and index.reference(1).function == "reset"
