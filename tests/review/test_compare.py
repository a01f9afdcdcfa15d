from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.review.listings import add, load, place, rows
from xreftui.listing.batch import Batch
from xreftui.model.reference import Change, Kind, Row
from xreftui.review.compare import compare
from xreftui.store.store import Store

OLD = ["a.c:f:old(x);", "a.c:f:old(y);", "a.c:g:old(x);", "b.c:h:old(z);"]


def changes(store):
    """A character a reference: `+` new, `=` remaining, `-` fixed."""
    return "".join(" +=-"[change] for change in store.change[: store.count])


def compared(now, then):
    store = load(now)
    compare(store, load(then))
    return changes(store), [store.reference(ref).line for ref in range(len(now), store.count)]


def test_drift_and_spacing_change_nothing():
    store = load([row._replace(text=row.text.replace(b"(", b" ( ")) for row in rows(OLD, 70)])
    compare(store, load(OLD))
    assert (changes(store), len(store.listings)) == ("====", 1)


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
    store = place(load(["a.c::old(y);", "a.c::old(x);", "a.c::old(w);"], name="now"), 0, "a.c", ["f", "g", "g"])
    compare(store, load([row._replace(path=listed) for row in rows(OLD[:3])]))
    assert (changes(store), store.reference(3).function) == ("==+-", "f")


def test_a_row_of_no_known_file_answers_for_one_reference_only():
    assert compared(["a.c::old(x);", "b.c::old(x);"], ["::old(x);"]) == ("=+", [])


def test_with_nothing_left_everything_is_fixed():
    store = Store()
    compare(store, load([Row("a.c", 4, b"  old(x);", "f", Kind.CALL, 2)], name="monday", symbols=("old",)))
    (listing,), found = store.listings, store.reference(0)
    assert (listing.earlier, listing.placed, listing.complete, listing.symbols) == (True, True, True, ("old",))
    assert found[:5] == ("monday", "a.c", 4, "  old(x);", "f")
    assert (found.kind, found.occurrences, found.change) == (Kind.CALL, 2, Change.FIXED)


def test_comparing_again_adds_nothing_and_withdraws_what_has_since_arrived():
    store, earlier = load(OLD[:2]), load(OLD)
    compare(store, earlier)
    version = store.version
    compare(store, earlier)
    assert (changes(store), store.version) == ("==--", version)
    store.append(store.listings[0], Batch.from_rows(rows(OLD)[3:]))
    compare(store, earlier)
    assert (changes(store), len(store.listings)) == ("==- =", 2)


def test_a_line_in_two_listings_remains_in_both():
    store = load(OLD[:1])
    add(store, OLD[:2])
    compare(store, load(OLD[:2]))
    assert changes(store) == "==="


specs = st.builds("{}.c:{}:old({});".format, st.sampled_from("ab"), st.sampled_from("fg"), st.sampled_from("xy"))


@given(st.lists(specs, max_size=15), st.lists(specs, max_size=15))
def test_the_result_is_the_difference_of_two_multisets(now, then):
    store = load(now)
    compare(store, load(then))
    found = {change: Counter() for change in Change}
    for row in map(store.reference, range(store.count)):
        found[row.change][f"{row.path}:{row.function}:{row.text}"] += 1
    assert found[Change.NEW] == Counter(now) - Counter(then)
    assert found[Change.REMAINING] == Counter(now) & Counter(then)
    assert found[Change.FIXED] == Counter(then) - Counter(now)


@pytest.mark.parametrize("removed", [13, 26, 42, 55, 90])
def test_of_identical_rows_with_no_functions_the_gaps_tell_which_is_fixed(removed):
    lines = [13, 26, 42, 55, 90]
    now = [Row("a.c", line - (line > removed), b"lock();") for line in lines if line != removed]
    assert compared(now, [Row("a.c", line, b"lock();") for line in lines]) == ("====-", [removed])
