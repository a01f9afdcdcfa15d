import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.review.listings import absent, add, load, mark, marks, place, refs, review, rows, shown, tidy
from xreftui.listing.batch import Batch
from xreftui.model.reference import Mark, Row, Status
from xreftui.store.store import Store

LOCKS = [
    "src/a.c:open:lock(&a);",
    "src/a.c:open:lock(&b);",
    "src/a.c:open:lock(&a);",
    "src/a.c:close:lock(&a);",
    "src/a.c::void lock(int *);",
]
FUNCTIONS = ["open", "open", "open", "close", None]
FAR = [f"a.c:f:lock(&table[{at}]);" for at in range(200)]


def relisted(path, functions=True):
    return [row._replace(path=path, function=row.function if functions else None) for row in rows(LOCKS)]


def test_marks_follow_lines_that_moved_and_were_respaced(path):
    mark(load(LOCKS), path, ".!x.x")
    spaced = [row._replace(text=b"\t" + row.text.replace(b"(", " (\u00a0".encode())) for row in rows(LOCKS, 500)]
    assert shown(load(spaced), path) == ".!x.x"


def test_marks_follow_functions_that_changed_places(path):
    mark(load(LOCKS), path, "x....")
    assert shown(load([LOCKS[3], *LOCKS[:3]]), path) == ".x.."


def test_identical_rows_are_counted_in_line_order_whatever_the_listing_order(path):
    mark(load(rows(LOCKS)[::-1]), path, "....x")
    assert shown(load(LOCKS), path) == "x...."


def test_a_line_listed_twice_is_one_row(path):
    store = load(rows(LOCKS) + rows(LOCKS))
    review(store, path).set_mark(refs(2), Mark.DONE)
    assert marks(store) == "..x....x.."
    assert shown(load(LOCKS), path) == "..x.."


@pytest.mark.parametrize("listed", ["src/a.c", "/proj/src/a.c", "C:\\proj\\src\\a.c", "a.c", "old/name.c", None])
@pytest.mark.parametrize("functions", [True, False])
@pytest.mark.parametrize("wanted", ["x..!.", "..x.!"])
def test_marks_show_with_a_checkout_and_without(tmp_path, listed, functions, wanted):
    def bare():
        return load(relisted(listed, functions))

    def placed():
        return place(bare(), 0, "src/a.c", FUNCTIONS)

    mark(bare(), tmp_path / "bare", wanted)
    assert shown(placed(), tmp_path / "bare") == wanted
    mark(placed(), tmp_path / "placed", wanted)
    assert shown(bare(), tmp_path / "placed") == wanted


@pytest.mark.parametrize("other", ["/proj/src/a.c", "C:\\proj\\src\\a.c", "src\\a.c", None])
def test_marks_carry_between_producers_that_name_the_file_differently(tmp_path, other):
    mark(load(relisted(other)), tmp_path / "1", "..x!.")
    assert shown(load(relisted("src/a.c", False), name="other"), tmp_path / "1") == "..x!."
    mark(load(relisted("src/a.c", False), name="other"), tmp_path / "2", "..x!.")
    assert shown(load(relisted(other)), tmp_path / "2") == "..x!."


def test_marks_stay_when_functions_arrive(path):
    store = load(relisted("/proj/src/a.c", False))
    opened = mark(store, path, "..x!.")
    place(store, 0, "src/a.c", FUNCTIONS)
    opened.attach()
    assert (marks(store), absent(opened)) == ("..x!.", 0)


def test_operators_are_one_function_however_spaced(path):
    mark(load(["a.cc:operator ==:return same(a);", "a.cc:f:return same(a);"]), path, "x.")
    assert shown(load(["a.cc:f:return same(a);", "a.cc:operator==:return same(a);"]), path) == ".x"


@pytest.mark.parametrize("wanted", ["x..", ".x.", "..x"])
def test_a_producer_that_names_the_wrong_function_loses_no_mark(tmp_path, wanted):
    listed = ["a.c:DEFINE_CALL:get(x);", "a.c:DEFINE_CALL:get(x);", "a.c:f:get(x);"]
    mark(load(listed), tmp_path / "1", wanted)
    assert shown(place(load(listed), 0, "a.c", ["read", "f", "f"]), tmp_path / "1") == wanted
    mark(place(load(listed), 0, "a.c", ["read", "f", "f"]), tmp_path / "2", wanted)
    assert shown(load(listed), tmp_path / "2") == wanted


def test_a_copy_of_the_file_in_another_folder_takes_no_mark(tmp_path):
    mark(load(["lib/a.c:f:get(x);"]), tmp_path / "1", "x")
    assert shown(load(["tools/lib/a.c:f:get(x);", "a.c:f:get(x);"]), tmp_path / "1") == ".."
    assert shown(load(["/p/tools/lib/a.c:f:get(x);", "/p/lib/a.c:f:get(x);"]), tmp_path / "1") == ".x"
    assert shown(load(["/p/lib/a.c:f:get(x);", "/q/lib/a.c:f:get(x);"]), tmp_path / "1") == ".."
    mark(load(["/p/tools/lib/a.c:f:get(x);", "/p/b.c:g:get(y);"]), tmp_path / "2", "xx")
    assert shown(load(["lib/a.c:f:get(x);", "b.c:g:get(y);"]), tmp_path / "2") == ".x"


def test_one_listed_name_found_in_two_folders_is_two_files(path):
    mark(place(load(["a.c:f:get(x);"]), 0, "src/a.c", ["f"]), path, "x")
    assert shown(place(load(["a.c:f:get(x);"]), 0, "lib/a.c", ["f"]), path) == "."


def test_an_unknown_path_matches_only_when_one_reference_fits(path):
    mark(load(["::get(x);", "::get(y);"]), path, "xx")
    store = load(["a.c:f:get(x);", "a.c:f:get(y);", "b.c:g:get(y);"], name="other")
    assert (absent(review(store, path)), marks(store)) == (1, "x..")


def test_marks_from_two_files_that_fit_one_row_of_no_file_ask_for_a_recheck(path):
    mark(load(["a.c:f:get(x);", "b.c:f:get(x);"]), path, "xx")
    assert shown(load([":f:get(x);"]), path) == "?"


def test_two_listings_without_paths_keep_their_marks_apart(path):
    def both():
        store = load(["::get(x);"], name="a.txt")
        add(store, ["::get(x);"], name="b.txt")
        return store

    mark(both(), path, ".x")
    assert shown(both(), path) == ".x"


@pytest.mark.parametrize("functions", [True, False])
def test_changed_text_asks_for_a_recheck_and_keeps_the_note(path, functions):
    mark(load(relisted("a.c", functions)), path, ".x...", "safe")
    edited = relisted("a.c", functions)
    edited[1] = edited[1]._replace(text=b"if (lock(&b, 0))")
    store = load(edited)
    assert (shown(store, path), store.notes) == (".?...", {1: "safe"})


def test_the_one_of_two_identical_rows_that_changed_gets_the_recheck(path):
    mark(load(LOCKS), path, "..x..")
    assert shown(load([*LOCKS[:2], "src/a.c:open:lock(&a, 1);", *LOCKS[3:]]), path) == "..?.."


@pytest.mark.parametrize("functions", [True, False])
def test_a_changed_row_is_found_in_a_long_function(path, functions):
    listed = [spec if functions else spec.replace(":f:", "::") for spec in FAR]
    mark(load(listed), path, "." * 90 + "x" + "." * 109)
    edited = [*listed[5:90], listed[90].replace("table", "slots"), *listed[91:]]
    assert shown(load(edited), path) == "." * 85 + "?" + "." * 109


@pytest.mark.parametrize("size", [3, 30, 200])
@pytest.mark.parametrize("removed", [1, 2, 3])
def test_a_removed_reference_leaves_its_neighbours_alone_and_its_mark_is_kept(path, size, removed):
    listed, at = FAR[:size], size // 2
    wanted = "." * at + "x" + "." * (size - at - 1)
    mark(load(listed), path, wanted)
    store = load(listed[:at] + listed[at + removed :])
    opened = review(store, path)
    assert (set(marks(store)), absent(opened)) == ({"."}, 1)
    opened.set_mark(refs(0), Mark.FLAGGED)
    tidy(opened)
    assert shown(load(listed), path) == "!" + wanted[1:]


def test_a_removed_reference_is_not_its_twin_in_another_function(path):
    mark(load(LOCKS), path, "...x.")
    assert shown(load(LOCKS[:3]), path) == "..."


def test_a_renamed_function_asks_for_a_recheck(path):
    mark(load(LOCKS), path, "...x.")
    assert shown(load([spec.replace("close", "shut") for spec in LOCKS]), path) == "...?."


def test_a_mark_on_another_symbol_is_not_a_changed_text(path):
    mark(load(["a.c:f:mutex_lock(&a);"], symbols=("mutex_lock",)), path, "x")
    assert shown(load(["a.c:f:mutex_unlock(&a);"], symbols=("mutex_unlock",)), path) == "."
    both = load(["a.c:f:mutex_lock(&a);"])
    add(both, ["a.c:f:mutex_unlock(&a);"])
    assert shown(both, path) == "x."


def test_more_identical_rows_ask_for_a_recheck(path):
    mark(load(LOCKS), path, "..xx.", "safe")
    store = load([LOCKS[0], *LOCKS])
    assert (shown(store, path), store.notes) == ("...?x.", {3: "safe", 4: "safe"})


def test_fewer_identical_rows_keep_every_note_until_they_are_resolved(path):
    opened = mark(load(LOCKS), path, "x.!..", "first")
    opened.set_note(refs(2), "second")
    store = load(LOCKS[1:])
    opened = review(store, path)
    assert marks(store) == ".?.."
    assert sorted(store.notes[1].split(" | ")) == ["first", "second"]
    opened.set_mark(refs(1), Mark.DONE)
    again = load(LOCKS[1:])
    assert (absent(review(again, path)), marks(again)) == (0, ".x..")


def test_without_functions_rows_that_changed_places_are_not_called_done(path):
    first = ["a.c::lock(&a);", "a.c::lock(&b);", "a.c::lock(&x);", "a.c::lock(&c);", "a.c::lock(&d);"]
    second = ["a.c::lock(&e);", "a.c::lock(&f);", "a.c::lock(&x);", "a.c::lock(&g);", "a.c::lock(&h);"]
    mark(load(first + second), path, "..x.......")
    assert shown(load(second + first), path) == ".......?.."


@pytest.mark.parametrize(("verdict", "wanted"), [(Mark.NONE, "."), (Mark.DONE, "x")])
def test_resolving_a_recheck_retires_an_entry_stored_under_other_names(path, verdict, wanted):
    mark(load(["/proj/a.c::get(x);"]), path, "!")
    store = load(["a.c:f:get(x, 1);"])
    opened = review(store, path)
    assert marks(store) == "?"
    opened.set_mark(refs(0), verdict)
    again = load(["a.c:f:get(x, 1);"])
    assert (absent(review(again, path)), marks(again)) == (0, wanted)
    opened.undo()
    assert (marks(store), shown(load(["/proj/a.c::get(x);"]), path)) == ("?", "!")


def test_a_stale_row_needs_a_recheck_only_if_it_changed_after_the_mark(tmp_path):
    def listing(status):
        return place(load(["a.c:f:get(x);"]), 0, "a.c", ["f"], status) if status else load(["a.c:f:get(x);"])

    for marked_as, wanted in ((Status.EXACT, "?"), (Status.CHANGED, "x"), (None, "x")):
        mark(listing(marked_as), tmp_path / str(marked_as), "x")
        assert shown(listing(Status.CHANGED), tmp_path / str(marked_as)) == wanted


def test_a_mark_made_in_mid_stream_survives_a_kill_before_its_twins_arrive(path):
    mark(load(LOCKS[:2], complete=False), path, "x.")
    assert shown(load(LOCKS), path) == "x...."


def test_a_mark_made_in_mid_stream_stays_when_earlier_lines_arrive_later(path):
    store = load(rows(LOCKS)[2:], complete=False)
    opened = mark(store, path, "x..")
    store.append(store.listings[0], Batch.from_rows(rows(LOCKS)[:2]))
    store.listings[0].complete = True
    opened.attach()
    assert (marks(store), shown(load(LOCKS), path)) == ("x....", "..x..")
    assert shown(load([*LOCKS[:3], *LOCKS[2:]]), path).count("x") == 0


def test_marking_in_mid_stream_spares_the_marks_of_rows_to_come(path):
    mark(load(LOCKS), path, "..!..")
    mark(load(LOCKS[:2], complete=False), path, "x.")
    assert shown(load(LOCKS), path) == "x.!.."


def test_a_minified_line_is_stored_short_and_told_apart_by_its_end(path):
    lines = [Row("a.js", at, b"get(x);" * 100_000 + end) for at, end in enumerate([b"1", b"2"])]
    mark(load(lines), path, ".x")
    assert path.stat().st_size < 1000
    assert shown(load([lines[1]]), path) == "x"


specs = st.builds("{}.c:{}:get({});".format, st.sampled_from("ab"), st.sampled_from("fg"), st.sampled_from("xyz"))


@given(st.lists(st.tuples(specs, st.booleans(), st.booleans()), max_size=20))
def test_removing_references_never_makes_another_one_done(tmp_path_factory, cases):
    path = tmp_path_factory.mktemp("marks") / "file"
    mark(load([spec for spec, _, _ in cases]), path, "".join(".x"[done] for _, done, _ in cases))
    kept = [(spec, done) for spec, done, stays in cases if stays]
    thinned = {spec for spec, _, stays in cases if not stays}
    store = Store()
    add(store, [spec for spec, _ in kept])
    for (spec, done), found in zip(kept, shown(store, path), strict=True):
        assert found in (".?" if spec in thinned else ".x"[done])


@pytest.mark.parametrize(("older", "wanted"), [(".x", "x"), (".!", "?")])
def test_an_older_verdict_on_a_row_adds_only_its_note_unless_it_is_a_flag(tmp_path, path, older, wanted):
    mark(load(["a.c:f:get(x);"] * 2), tmp_path / "old", older, "racy")
    mark(load(["a.c:f:get(x);"]), tmp_path / "new", "x")
    path.write_bytes((tmp_path / "new").read_bytes() + (tmp_path / "old").read_bytes())
    store = load(["a.c:f:get(x);"])
    assert (shown(store, path), store.notes) == (wanted, {0: "racy"})
