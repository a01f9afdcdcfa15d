import difflib

from hypothesis import given
from hypothesis import strategies as st

from tests.listing.reading import clean, read
from tests.listing.samples import FIELD_SAMPLES

LINES = st.lists(st.sampled_from(["", "x", "-- y", "++ z", "$ ls", "```", "@@ -1 +1 @@", "> q", "a.c:3:1: error: e"]))


@given(LINES, LINES, st.integers(0, 3))
def test_every_added_line_is_a_row_at_its_new_number(old, new, context):
    diff = "".join(line + "\n" for line in difflib.unified_diff(old, new, "a/f.c", "b/f.c", n=context, lineterm=""))
    changes = difflib.SequenceMatcher(None, old, new).get_opcodes()
    added = [(at + 1, new[at].encode()) for how, _, _, *span in changes if how != "equal" for at in range(*span)]
    reading = clean(diff)
    assert [(row.line, row.text) for row in reading.rows if not row.detail.is_message] == added
    assert sum(row.detail.is_message for row in reading.rows) == sum(how == "delete" for how, *_ in changes)
    assert not reading.report.incomplete


def test_rows_have_the_function_of_their_hunk_and_a_removal_says_what_went():
    rows = clean(FIELD_SAMPLES["mill mailed-patch"]).rows
    assert [row.function for row in rows] == ["grind", "wheel_turn", *["wheel_start"] * 3]
    assert rows[1].text == b"removed 1 line: int unused;"


def test_new_deleted_and_quoted_files():
    diff = (
        '--- /dev/null\n+++ "b/\\303\\251.c"\n@@ -0,0 +1 @@\n+x\n\\ No newline at end of file\n'
        "--- a/old.c\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-x\n-y\n"
        "--- b/same.c\t2026-05-01\n+++ b/same.c\t2026-05-02\n@@ -1 +1 @@\n-x\n+y\n"
    )
    assert clean(diff).places == [("é.c", 1), ("old.c", 1), ("b/same.c", 1)]


def test_a_merge():
    diff = "--- a/f.c\n+++ b/f.c\n@@@ -1,3 -1,3 +1,3 @@@\n  a\n- b\n -c\n++d\n  e\n"
    assert [(row.line, row.text) for row in clean(diff).rows] == [(2, b"d")]


def test_a_hunk_that_is_cut_short_is_reported():
    reading = read("--- a/f.c\n+++ b/f.c\n@@ -1,1 +1,9 @@\n a\n+b\n")
    assert (reading.places, reading.report.incomplete) == ([("f.c", 2)], ["A hunk of f.c is cut short."])
