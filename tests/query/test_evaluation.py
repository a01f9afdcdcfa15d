import pytest

from tests.building import LOCKS, lines_kept, outline_of, store_of
from xreftui.model.reference import Change, Kind, Mark, Status


@pytest.mark.parametrize(
    ("query", "lines"),
    [
        ("", [3, 7, 9, 10, 12, 14, 31, 40]),
        ("pgrow", [10, 14]),
        ("^pool !drain", [10, 14]),
        ("!pool", [3, 7, 9, 12, 40]),
        ("drain$ | ^circuit$", [31, 40]),
        ("path:NET", []),
        ("path:net text:unlock", [9, 12]),
        ("text:table", [7, 9, 12, 40]),
        ("text:Table", [40]),
        ("drain | text:relock", [31, 40]),
        ("has:lock !has:unlock", [31]),
        ("!has:unlock", [31, 40]),
        ("has:unlock !text:unlock", [7, 10]),
    ],
)
def test_what_a_query_keeps(query, lines):
    assert lines_kept(store_of(LOCKS), query) == lines


def test_has_looks_across_listings_by_file_and_function():
    store = store_of("a.c f 1 lock();\na.c g 5 lock();\nb.c f 9 lock();\n", "a.c f 2 unlock();\n")
    assert lines_kept(store, "has:lock !has:unlock") == [5, 9]


def test_a_bare_term_matches_text_only_in_listings_without_functions():
    store = store_of("a.c:1:  grow(1);\na.c:2:  regrow();\n", "b.c other 3 grow();\nb.c growth 4 x();\n")
    assert lines_kept(store, "grow") == [1, 2, 4]
    assert lines_kept(store, "^grow") == [1, 4]
    assert lines_kept(store, "!grow") == [3]
    assert outline_of(store, "grow").selection.by_text


def test_states_select_by_mark_status_change_and_kind():
    store = store_of("".join(f"a.c:{n}:x();\n" for n in range(1, 6)))
    store.settled_mark[:4] = [Mark.DONE, Mark.FLAGGED, Mark.RECHECK, Mark.NONE]
    store.status[0], store.change[4], store.kind[1], store.notes[2] = Status.MOVED, Change.FIXED, Kind.CALL, "why"
    queries = ["is:todo", "is:done", "is:flagged", "is:moved", "is:fixed", "kind:call", "is:noted"]
    assert [lines_kept(store, query) for query in queries] == [[3, 4], [1], [2], [1], [5], [2], [3]]
    assert lines_kept(store, "", hide_done=True) == [2, 3, 4, 5]


def test_uses_is_not_fooled_by_a_comment():
    store = store_of("a.c f 1 lock();\na.c f 2 /* no unlock here */\n")
    store.kind[1] = Kind.COMMENT
    assert (lines_kept(store, "has:lock !has:unlock"), lines_kept(store, "uses:lock !uses:unlock")) == ([], [1, 2])


def test_a_section_without_functions_is_not_searched_as_text():
    store = store_of("a.h:1:void grow();\n", "a.c growth 3 grow();\n")
    store.listings[0].placed = True
    assert lines_kept(store, "grow") == [3] and not outline_of(store, "grow").selection.by_text
