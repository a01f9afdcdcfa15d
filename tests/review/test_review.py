import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.review.listings import absent, add, load, mark, marks, place, refs, review, rows, shown, tidy
from xreftui.listing.batch import Batch
from xreftui.model.errors import XreftuiError
from xreftui.model.reference import Mark
from xreftui.review.location import MarksFiles
from xreftui.review.review import Review
from xreftui.store.store import Store

CALLS = ["a.c:f:get(x);", "a.c:f:get(x);", "a.c:g:get(y);", "b.c:h:get(x);"]


def test_looking_writes_nothing(tmp_path):
    opened = review(load(CALLS), tmp_path / "state" / "file")
    opened.set_mark(refs(0, 1), Mark.NONE)
    tidy(opened)
    assert (list(tmp_path.iterdir()), opened.undo()) == ([], None)


def test_a_note_and_a_mark_change_apart(path):
    opened = mark(load(CALLS), path, "x...", "why")
    opened.set_mark(refs(0), Mark.NONE)
    opened.set_note(refs(3), "later")
    opened.set_mark(refs(3), Mark.FLAGGED)
    store = load(CALLS)
    assert (shown(store, path), store.notes) == ("...!", {0: "why", 3: "later"})


def test_undo_goes_back_edit_by_edit_on_screen_and_on_disk(path):
    store = load(CALLS)
    opened = review(store, path)
    opened.set_mark(refs(1), Mark.FLAGGED)
    opened.set_mark(refs(3, 0, 1), Mark.DONE)
    opened.set_note(refs(1), "why")
    for restored, wanted in (([1], "xx.x"), ([0, 1, 3], ".!.."), ([1], "....")):
        assert opened.undo().tolist() == restored
        assert (marks(store), shown(load(CALLS), path), store.notes) == (wanted, wanted, {})
    assert opened.undo() is None


def test_filters_see_an_edit_only_after_settling_but_a_stored_mark_at_once(path):
    store = load(CALLS)
    opened = mark(store, path, "x...")
    mark(load(CALLS), path, "x..!")
    version = store.version
    opened.attach()
    assert (marks(store), marks(store, "settled_mark")) == ("x..!", "...!")
    assert store.version > version
    version = store.version
    opened.attach()
    assert store.version == version
    store.settle_marks()
    assert marks(store, "settled_mark") == "x..!"


@pytest.mark.parametrize("other", ["a.c", "/proj/a.c"])
def test_a_line_in_two_listings_shows_its_mark_in_both(path, other):
    store = load(CALLS)
    add(store, [f"{other}:g:get(y);"])
    opened = review(store, path)
    opened.set_mark(refs(2), Mark.DONE)
    assert (marks(store), marks(store, "settled_mark")) == ("..x.x", ".....")
    opened.set_mark(refs(4), Mark.NONE)
    assert marks(store) == "....."
    opened.undo()
    assert marks(store) == "..x.x"


def test_stored_marks_show_as_a_stream_arrives(path):
    mark(load(CALLS), path, ".x.!")
    store = load(CALLS[:1], complete=False)
    opened = review(store, path)
    assert (marks(store), absent(opened)) == (".", 2)
    store.append(store.listings[0], Batch.from_rows(rows(CALLS)[1:]))
    opened.attach()
    assert (marks(store), absent(opened)) == (".x.!", 0)


def test_an_edit_needs_no_attach_before_it(path):
    mark(load(CALLS), path, "x..x", "why")
    Review(load(CALLS), MarksFiles(path, path.parent), lambda: None).set_mark(refs(0), Mark.FLAGGED)
    store = load(CALLS)
    assert (shown(store, path), store.notes) == ("!..x", {0: "why", 3: "why"})


def test_an_edit_across_two_files_changes_both_or_neither(tmp_path):
    store = load(CALLS[:1], name="1")
    add(store, CALLS[3:], name="2")
    files = MarksFiles(None, tmp_path)
    for listing in store.listings:
        listing.file = tmp_path / listing.name
    first, second = (files.path_for(listing.file) for listing in store.listings)
    opened = Review(store, files, lambda: None)
    opened.set_mark(refs(0, 1), Mark.DONE)
    saved = first.read_bytes()
    second.chmod(0o444)
    with pytest.raises(XreftuiError, match="cannot save"):
        opened.set_mark(refs(0, 1), Mark.FLAGGED)
    assert (marks(store), first.read_bytes()) == ("xx", saved)


def test_fixed_references_take_no_marks(path):
    store = load(CALLS[:1])
    add(store, CALLS[:1]).earlier = True
    opened = review(store, path)
    opened.set_mark(refs(0, 1), Mark.DONE)
    opened.attach()
    assert marks(store) == "x."


def test_an_empty_store_has_nothing_to_mark(path):
    opened = review(Store(), path)
    opened.set_mark(refs(), Mark.DONE)
    assert (opened.undo(), path.exists()) == (None, False)


LISTED = [f"/p/{file}.c::get({text});" for file in "ab" for text in "xyxx"]
chosen = st.lists(st.integers(0, len(LISTED) - 1), min_size=1, max_size=4)
steps = st.one_of(
    st.tuples(st.just("mark"), chosen, st.sampled_from([Mark.NONE, Mark.DONE, Mark.FLAGGED])),
    st.tuples(st.just("note"), chosen, st.sampled_from([None, "a", "b"])),
    st.tuples(st.sampled_from(["undo", "attach", "close", "place", "grow"]), st.none(), st.none()),
)


@given(st.lists(steps, max_size=12))
def test_the_screen_and_the_file_agree_with_a_plain_list_through_any_session(tmp_path_factory, session):
    path = tmp_path_factory.mktemp("marks") / "file"
    store = load(LISTED[:5], complete=False)
    opened, states = review(store, path), [[(Mark.NONE, None)] * len(LISTED)]

    def state(of):
        return [(Mark(of.mark[ref]), of.notes.get(ref)) for ref in range(len(LISTED))]

    for verb, numbers, value in session:
        if numbers:
            numbers = [ref for ref in numbers if ref < store.count]
            getattr(opened, f"set_{verb}")(np.array(numbers, np.int64), value)
            new = list(states[-1])
            for ref in numbers:
                new[ref] = (value, new[ref][1]) if verb == "mark" else (new[ref][0], value)
            states += [new] * (new != states[-1])
        elif verb == "undo":
            assert (opened.undo() is None) == (len(states) == 1)
            states = states[:-1] or states
        elif verb == "place":
            place(store, 0, "a.c", ["f", "f", "g", "f"])
        elif verb == "grow":
            store.append(store.listings[0], Batch.from_rows(rows(LISTED)[store.count :]))
            store.listings[0].complete = True
        else:
            tidy(opened) if verb == "close" else opened.attach()
        assert state(store) == states[-1]
    again = load(LISTED)
    assert (absent(review(again, path)), state(again)) == (0, states[-1])
