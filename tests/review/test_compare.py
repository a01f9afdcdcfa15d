from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.review.listings import add, load, place, rows
from xreftui.batch import Batch
from xreftui.index.index import Index
from xreftui.reference import Change, Kind, Row
from xreftui.review.compare import compare

OLD = ["a.c:f:old(x);", "a.c:f:old(y);", "a.c:g:old(x);", "b.c:h:old(z);"]


def changes(index):
    """A character a reference: `+` new, `=` remaining, `-` fixed."""
    return "".join(" +=-"[change] for change in index.change[: index.count])


def compared(now, then):
    index = load(now)
    compare(index, load(then))
    return changes(index), [index.reference(ref).line for ref in range(len(now), index.count)]


def test_drift_and_spacing_change_nothing():
    index = load([row._replace(text=row.text.replace(b"(", b" ( ")) for row in rows(OLD, 70)])
    compare(index, load(OLD))
    assert (changes(index), len(index.listings)) == ("====", 1)


def test_new_remaining_and_fixed_are_told_apart():
    assert compared([OLD[1], OLD[2], "c.c:k:old(z);"], OLD) == ("==+--", [1, 10])


def test_a_row_that_moved_to_another_function_is_fixed_and_new():
    assert compared(["a.c:g:old(x);"], ["a.c:f:old(x);"]) == ("+-", [1])


def test_neighbours_tell_which_of_identical_rows_went_or_came():
    then = [f"a.c::old({text});" for text in "xaxbxc"]
    assert compared(then[:2] + then[3:], then) == ("=====-", [7])
    assert compared(then, then[:2] + then[3:]) == ("==+===", [])


@pytest.mark.parametrize("listed", ["/proj/a.c", "C:\\proj\\a.c", None])
def test_a_listing_from_a_server_compares_with_a_search_of_the_checkout(listed):
    index = place(load(["a.c::old(y);", "a.c::old(x);", "a.c::old(w);"], name="now"), 0, "a.c", ["f", "g", "g"])
    compare(index, load([row._replace(path=listed) for row in rows(OLD[:3])]))
    assert (changes(index), index.reference(3).function) == ("==+-", "f")


def test_a_row_of_no_known_file_answers_for_one_reference_only():
    assert compared(["a.c::old(x);", "b.c::old(x);"], ["::old(x);"]) == ("=+", [])


def test_with_nothing_left_everything_is_fixed():
    index = Index()
    compare(index, load([Row("a.c", 4, b"  old(x);", "f", Kind.CALL, 2)], name="monday", symbols=("old",)))
    (listing,), found = index.listings, index.reference(0)
    assert (listing.earlier, listing.placed, listing.complete, listing.symbols) == (True, True, True, ("old",))
    assert found[:5] == ("monday", "a.c", 4, "  old(x);", "f")
    assert (found.kind, found.occurrences, found.change) == (Kind.CALL, 2, Change.FIXED)


def test_comparing_again_adds_nothing_and_withdraws_what_has_since_arrived():
    index, earlier = load(OLD[:2]), load(OLD)
    compare(index, earlier)
    version = index.version
    compare(index, earlier)
    assert (changes(index), index.version) == ("==--", version)
    index.append(index.listings[0], Batch.from_rows(rows(OLD)[3:]))
    compare(index, earlier)
    assert (changes(index), len(index.listings)) == ("==- =", 2)


def test_a_line_in_two_listings_remains_in_both():
    index = load(OLD[:1])
    add(index, OLD[:2])
    compare(index, load(OLD[:2]))
    assert changes(index) == "==="


specs = st.builds("{}.c:{}:old({});".format, st.sampled_from("ab"), st.sampled_from("fg"), st.sampled_from("xy"))


@given(st.lists(specs, max_size=15), st.lists(specs, max_size=15))
def test_the_result_is_the_difference_of_two_multisets(now, then):
    index = load(now)
    compare(index, load(then))
    found = {change: Counter() for change in Change}
    for row in map(index.reference, range(index.count)):
        found[row.change][f"{row.path}:{row.function}:{row.text}"] += 1
    assert found[Change.NEW] == Counter(now) - Counter(then)
    assert found[Change.REMAINING] == Counter(now) & Counter(then)
    assert found[Change.FIXED] == Counter(then) - Counter(now)


@pytest.mark.parametrize("removed", [13, 26, 42, 55, 90])
def test_of_identical_rows_with_no_functions_the_gaps_tell_which_is_fixed(removed):
    lines = [13, 26, 42, 55, 90]
    now = [Row("a.c", line - (line > removed), b"lock();") for line in lines if line != removed]
    assert compared(now, [Row("a.c", line, b"lock();") for line in lines]) == ("====-", [removed])
