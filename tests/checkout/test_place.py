import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.checkout.trees import place, tree
from xreftui.model.reference import Detail, Kind, Placement, Row, Status

LOCK = "\tlock(&m);"
PAD = "// padding\n"


def function(name, *body):
    """A C function: a header line, `body`, and a closing line."""
    return "\n".join([f"void {name}(void) {{", *body, "}\n"])


def row(line, text=LOCK, name=None):
    return Row("a.c", line, text.encode(), name)


@pytest.fixture
def placed(tmp_path):
    """(status, line, function) for each row in `source`; the function is "?" where the listing's own stands."""

    def run(source, *rows, names=("lock",), path="a.c"):
        tree(tmp_path, {path: source})
        return [
            (found.status.label, found.line, (found.function and found.function.name) if found.scoped else "?")
            for found in place(tmp_path, path, rows, names)
        ]

    return run


def test_an_unchanged_row_gains_its_function_and_kind(demo):
    rows = [Row("src/pool.cpp", 22, b"    return grow(doubled) || grow(1);")]
    [found] = place(demo, "src/pool.cpp", rows, ["grow"])
    assert (found.status, found.line, found.kind) == (Status.EXACT, 22, Kind.CALL)
    assert found.function.qualified == "Pool::grow"


def test_an_unreadable_file_is_all_gone(tmp_path):
    assert place(tmp_path, "missing.c", [row(1), row(2)], []) == [Placement(Status.GONE)] * 2


def test_identical_rows_keep_their_order_however_they_are_listed(placed):
    source = PAD * 3 + function("f", LOCK, "\tx();", "\ty();", LOCK)
    found = placed(source, row(4, name="f"), row(2, name="f"), row(4, name="f"))
    assert found == [("moved", 8, "f"), ("moved", 5, "f"), ("moved", 8, "f")]


def test_rows_follow_functions_that_changed_places(placed):
    source = function("g", LOCK) + function("f", LOCK)
    assert placed(source, row(2, name="f"), row(5, name="g")) == [("moved", 5, "f"), ("moved", 2, "g")]


def test_the_same_text_at_the_same_line_in_another_function_is_chance(placed):
    assert placed(function("g", LOCK), row(2, name="f"), row(5, name="g")) == [("gone", 0, "?"), ("moved", 2, "g")]
    assert placed(function("g", LOCK), row(2, name="f")) == [("ambiguous", 2, "?")]
    assert placed(function("g", LOCK) + function("f", LOCK), row(2, name="f")) == [("moved", 5, "f")]
    assert placed(function("g", LOCK) + function("f") + function("h", LOCK), row(2, name="f")) == [("gone", 0, "?")]


def test_a_renamed_function_is_followed_but_not_called_certain(placed):
    assert placed(function("drain_queue_locked", LOCK), row(7, name="drain_queue")) == [
        ("changed", 2, "drain_queue_locked")
    ]


def test_a_line_that_left_its_function_between_its_neighbours_is_not_called_gone(placed):
    source = function("f", "\tlock(&a);") + function("helper", LOCK) + function("g", "\tlock(&z);", LOCK)
    rows = [row(2, "\tlock(&a);", "f"), row(3, name="f"), row(6, "\tlock(&z);", "g"), row(7, name="g")]
    assert placed(source, *rows)[1] == ("ambiguous", 5, "?")


@pytest.mark.parametrize("shift", [0, 4])
@pytest.mark.parametrize(
    ("line", "text", "name", "enclosing"),
    [
        (5, "lock(&m);", "lock", "f"),  # the symbol or the callee
        (4, "void f(void) {", "lock", "f"),  # the function above
        (7, "lock(&n);", "retry", "f"),  # a label
        (10, "lock(&x)", "GUARD", None),  # a macro
    ],
)
def test_a_field_that_is_not_the_enclosing_function_is_corrected(placed, shift, line, text, name, enclosing):
    source = (
        function("lock", "\tspin();") + function("f", LOCK, "retry:", "\tlock(&n);") + "#define GUARD \\\n\tlock(&x)\n"
    )
    assert placed(PAD * shift + source, row(line, text, name)) == [
        ("moved" if shift else "exact", line + shift, enclosing)
    ]


@pytest.mark.parametrize("name", ["operator ==", "Pool::operator==", "Pool"])
def test_a_function_is_known_by_any_spelling(placed, name):
    source = function("f", LOCK) + "bool Pool::operator==(int n) {\n" + LOCK + "\n}\n"
    assert placed(source, row(40, name=name), path="a.cpp") == [("moved", 5, "operator==")]


def test_twins_that_nothing_tells_apart_are_ambiguous(placed):
    assert placed(PAD + function("f", LOCK, LOCK), row(2, name="f")) == [("ambiguous", 3, "f")]
    assert placed(PAD + function("f", LOCK) + function("g", LOCK), row(2)) == [("ambiguous", 3, "?")]
    assert [status for status, *_ in placed(function("f", LOCK), row(2), row(5))] == ["ambiguous"] * 2


def test_a_neighbour_singles_out_a_twin(placed):
    source = function("new", LOCK) + function("f", "\tlock(&first);", LOCK)
    assert placed(source, row(2, "\tlock(&first);"), row(3)) == [("moved", 5, "f"), ("moved", 6, "f")]


def test_spacing_tells_which_of_several_identical_rows_went(placed):
    gaps = [["\tx();"] * count for count in (1, 4, 9, 2)]
    source = PAD * 20 + function("f", LOCK, *gaps[0], LOCK, *gaps[1], "\ty = 0;", *gaps[2], LOCK, *gaps[3], LOCK)
    found = placed(source, *(row(line) for line in (2, 4, 9, 19, 22)))
    assert [line for _, line, _ in found] == [22, 24, 0, 39, 42]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("\tlock(&m,   1);\t/* why */", "lock(&m, 1);"),
        ("\tlock(/* which */ &m); // why", "lock( &m);"),
        ('\tlock("//a"); /* it goes\n on */', 'lock("//a");'),
        ("\tlock(&m, 1);\r", "lock(&m,\u00a01);"),
        (f"\t{'a' * 60}(lock, {'b' * 60});", f"…{'a' * 40}(lock, {'b' * 40}…"),
        (f"\t{'a' * 60}(lock, {'b' * 60});", f"{'a' * 46}(lock, {'b' * 46}"),
        (f"{' ' * 30}lock({'b' * 75});", f"…lock({'b' * 75});"),
    ],
)
def test_a_producers_rendering_of_a_line_is_still_that_line(placed, source, text):
    assert placed(function("f", source), row(2, text, "f")) == [("exact", 2, "f")]
    assert placed(PAD + function("f", source), row(2, text, "f")) == [("moved", 3, "f")]


def test_text_is_compared_across_encodings(placed):
    source = function("f", '\tlock("é");')
    for encoding in ("latin-1", "utf-16", "utf-8-sig"):
        assert placed(source.encode(encoding), row(2, '\tlock("é");')) == [("exact", 2, "f")]


def test_division_in_python_is_not_a_comment(placed):
    assert placed("total = lock(a) // 2\n", row(1, "total = lock(a)"), path="a.py") == [("changed", 1, None)]


def test_an_edited_line_is_changed(placed):
    source = PAD + function("f", "\tx();", "\tlock(&pool->mutex, 1);")
    assert placed(source, row(2, "\tlock(&pool->mutex);", "f")) == [("changed", 4, "f")]


def test_a_line_edited_in_place_to_drop_the_symbol_is_changed(placed):
    assert placed(function("f", "\tgrab(&pool->mutex, 1000);"), row(2, "\tlock(&pool->mutex, 1000);")) == [
        ("changed", 2, "f")
    ]


def test_a_deleted_line_is_not_taken_for_its_lookalike(placed):
    source = function("f", "\twork();", "\tunlock(&m);") + function("g", "\tlock(&n);")
    assert placed(source, row(2, name="f")) == [("gone", 0, "?")]


def test_a_file_with_no_grammar_is_anchored_by_text(placed):
    assert placed("intro\nlock it\n", row(1, "lock it", "f"), path="notes.txt") == [("moved", 2, "?")]


def test_a_message_keeps_its_line_and_its_function(placed):
    rows = [row(2, "warning", "f"), row(2, "warning"), row(2, "warning", "g"), row(4, "warning")]
    found = placed(function("f", LOCK), *(row._replace(detail=Detail(is_message=True)) for row in rows))
    assert found == [(None, 2, "f"), (None, 2, "f"), (None, 2, "?"), (None, 0, "?")]


def test_a_row_with_only_the_match_is_not_judged(placed):
    assert placed(function("f", LOCK), row(2, "lock"), row(2, "")) == [(None, 2, "f")] * 2


@pytest.mark.parametrize(("length", "status"), [(50_000, "moved"), (49_999, "ambiguous")])
def test_a_huge_file_of_identical_rows_is_placed(placed, length, status):
    found = placed("top\n" + "lock\n" * length, *(row(n, "lock") for n in range(1, 50_001)), names=(), path="a.txt")
    assert {entry[0] for entry in found} == {status}
    assert found[100][1] == 102


@given(
    st.lists(st.sampled_from(["lock(a);", "lock(b);", "lock(a, 1);", "work();"]), max_size=25),
    st.lists(st.sampled_from(["lock(a);", "lock(b);", "lock(b, 2);", "work();"]), max_size=25),
)
def test_sure_rows_have_their_text_and_a_line_of_their_own(tmp_path_factory, old, new):
    root = tree(tmp_path_factory.getbasetemp() / "edits", {"a.txt": "\n".join(new)}).root
    rows = [row(line, text) for line, text in enumerate(old, 1) if "lock" in text]
    sure = []
    for listed, found in zip(rows, place(root, "a.txt", rows, ["lock"]), strict=True):
        assert (found.line == 0) == (found.status is Status.GONE)
        assert found.line <= len(new)
        if found.status in (Status.EXACT, Status.MOVED):
            assert new[found.line - 1].encode() == listed.text
            assert (found.status is Status.EXACT) == (found.line == listed.line)
        if found.status in (Status.EXACT, Status.MOVED, Status.CHANGED):
            sure.append(found.line)
    assert len(sure) == len(set(sure))


def test_a_like_line_far_from_the_only_placed_neighbour_is_not_taken(placed):
    source = "lock(&table->outer);\n" + PAD * 400 + "lock(&anchor);\n"
    found = placed(source, row(395, "lock(&table->inner);"), row(400, "lock(&anchor);"))
    assert [status for status, _, _ in found] == ["gone", "moved"]
