"""Findings and frames from the command line: placed, filtered, marked, compared and exported."""

import json

import pytest

from tests.building import printed, xreftui
from tests.checkout.trees import tree
from tests.listing.samples import FIELD_SAMPLES

SOURCE = "def grind():\n    assert rye\n    assert oats\n    assert spelt\n"
FINDINGS = "a.py:{}:5: S101 Use of assert\n"
GCC = "a.c: In function ‘f’:\na.c:3:13: warning: unused ‘n’ [-Wunused]\nb.h:1:1: note: here\na.c:3:16: error: no\n"
C_FILES = {"a.c": "void f(void)\n{\n\tint n, m;\n}\n", "b.h": "int n;\n"}


@pytest.fixture
def rows(tmp_path):
    def run(listing, *arguments, fields):
        found = printed("--root", ".", "-", *arguments, stdin=listing, cwd=tmp_path)
        return [tuple(row[name] for name in fields.split()) for row in found]

    return run


def asserts(*lines):
    return "".join(map(FINDINGS.format, lines))


def test_the_fields_of_a_finding_read_back_the_same(tmp_path, rows):
    tree(tmp_path, C_FILES)
    assert rows(GCC, fields="column rule severity source depth function") == [
        (6, "-Wunused", "warning", "\tint n, m;", None, "f"),
        (1, None, "note", "int n;", 2, None),
        (9, None, "error", "\tint n, m;", None, "f"),
    ]
    first = xreftui("--root", ".", "-", "--print", "json", stdin=GCC, cwd=tmp_path).stdout
    assert xreftui("--root", ".", "-", "--print", "json", stdin=first, cwd=tmp_path).stdout == first


@pytest.mark.parametrize(
    ("query", "kept"),
    [("rule:-Wunused", 1), ("rule:unused", 1), ("rule:un*", 1), ("!rule:un", 3), ("severity:ERROR", 1)],
)
def test_rule_and_severity_filter(tmp_path, rows, query, kept):
    assert len(rows(GCC, "-q", query, fields="line")) == kept


def test_the_checkout_tells_a_message_from_source(tmp_path, rows):
    tree(tmp_path, {"a.c": "/*\n keep this short\n*/\n", "b.c": "int f(void);\n"})
    assert rows("a.c:2: keep this short\n", fields="status message") == [("exact", None)]
    assert rows("b.c:1:int long_gone(char *name);\n", fields="status message") == [("gone", None)]


def test_a_finding_in_a_nested_function_is_in_that_one(tmp_path, rows):
    tree(tmp_path, {"a.py": "def outer():\n    def inner():\n        assert rye\n"})
    assert rows(asserts(3), fields="function") == [("inner",)]


def test_a_mark_stays_on_its_line_among_findings_that_read_alike(tmp_path, rows):
    tree(tmp_path, {"a.py": SOURCE})
    xreftui("--root", ".", "-", "--marks", "r.marks", "--mark", "flagged", stdin=asserts(3), cwd=tmp_path)
    assert rows(asserts(2, 3, 4), "--marks", "r.marks", fields="mark") == [(None,), ("flagged",), (None,)]
    tree(tmp_path, {"a.py": "\n" + SOURCE.replace("    assert rye\n", "") + "    assert corn\n"})
    assert rows(asserts(3, 4, 5), "--marks", "r.marks", fields="mark") == [("flagged",), (None,), (None,)]
    [reopened] = printed("r.marks", "--root", ".", cwd=tmp_path)
    assert (reopened["rule"], reopened["current_line"], reopened["mark"]) == ("S101", 3, "flagged")


def test_the_mark_of_a_fixed_finding_goes_to_no_other(tmp_path, rows):
    tree(tmp_path, {"a.py": SOURCE})
    xreftui("--root", ".", "-", "--marks", "r.marks", "--mark", "done", stdin=asserts(2, 3), cwd=tmp_path)
    tree(tmp_path, {"a.py": SOURCE.replace("    assert rye\n", "")})
    assert rows(asserts(2), "--marks", "r.marks", fields="mark") == [("done",)]


def test_line_numbers_in_a_message_are_no_part_of_what_it_is(tmp_path, rows):
    tree(tmp_path, {"a.py": SOURCE, "old.txt": "a.py:2:5: F811 Redefinition of `rye` from line 1\n"})
    xreftui("--root", ".", "old.txt", "--marks", "r.marks", "--mark", "done", cwd=tmp_path)
    tree(tmp_path, {"a.py": "\n\n" + SOURCE})
    listing = "a.py:4:5: F811 Redefinition of `rye` from line 3\n"
    assert rows(listing, "--marks", "r.marks", "--since", "old.txt", fields="mark change") == [("done", "remaining")]


def test_a_baseline_gates_on_what_is_new(tmp_path, rows):
    tree(tmp_path, {"a.py": SOURCE})
    baseline = xreftui("--root", ".", "-", "--print", "json", stdin=asserts(2, 3, 4), cwd=tmp_path).stdout
    tree(tmp_path, {"base.jsonl": baseline, "a.py": "\n" + SOURCE})
    gate = ("--root", ".", "-", "--since", "base.jsonl", "-q", "is:new", "--print", "json")
    assert xreftui(*gate, stdin=asserts(3, 4, 5), cwd=tmp_path).returncode == 1
    tree(tmp_path, {"a.py": SOURCE.replace("    assert rye", "    assert corn\n    assert rye")})
    assert rows(asserts(2, 3, 4, 5), *gate[3:7], fields="source") == [("    assert corn",)]


def test_a_review_as_sarif_reads_back(tmp_path, rows):
    tree(tmp_path, C_FILES | {"sub dir/é#.c": "int x;\n"})
    listing = GCC + "$ rg\nsub dir/é#.c:1:int x;\n"
    xreftui("--root", ".", "-", "--marks", "r.marks", "--mark", "done", "-q", "rule:*", stdin=listing, cwd=tmp_path)
    sarif = xreftui("--root", ".", "-", "--marks", "r.marks", "--print", "sarif", stdin=listing, cwd=tmp_path).stdout
    first, _, plain = json.loads(sarif)["runs"][0]["results"]
    assert (first["ruleId"], first["level"], first["properties"]["mark"]) == ("-Wunused", "warning", "done")
    assert plain["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "sub%20dir/%C3%A9%23.c"
    fields = "current_path line column text message rule severity depth function status"
    assert rows(sarif, fields=fields) == rows(listing, fields=fields)


def test_rows_with_only_a_place_get_their_text_and_can_be_searched_by_it(tmp_path, rows):
    tree(tmp_path, {"a.py": SOURCE})
    assert rows("a.py:2\na.py:3\n", "-q", "text:oats", fields="text function status") == [
        ("    assert oats", "grind", None)
    ]


def test_java_frames_are_found_by_their_package_and_others_are_not_gone(tmp_path, rows):
    tree(tmp_path, {"src/main/mill/Race.java": "\n" * 20, "src/main/pond/Race.java": "\n" * 20})
    paths = ["src/main/mill/Race.java"] * 3 + [None, "src/main/mill/Race.java"]
    assert rows(FIELD_SAMPLES["mill java-stack"], fields="current_path status") == [(path, None) for path in paths]


def test_a_frame_with_only_a_name_is_placed_at_its_definition(tmp_path, rows):
    function = "static int {}(void)\n{{\n}}\n".format
    files = {"mill/a.c": "\n" + function("wheel_turn"), "mill/b.c": function("wheel_start")}
    tree(tmp_path, files | {"car/a.c": function("wheel_start")})
    assert rows(FIELD_SAMPLES["mill kernel-oops"], fields="function current_path line depth certainty") == [
        ("wheel_turn", "mill/a.c", 2, 1, "certain"),
        ("wheel_idle", None, None, 2, "possible"),
        ("wheel_start", "mill/b.c", 1, 3, "possible"),
        ("sluice_open", None, None, 4, None),
    ]


def test_a_clean_run_is_a_sarif_log_with_no_results():
    done = xreftui("--no-root", "-", "--print", "sarif", stdin="All checks passed!\n")
    assert (done.returncode, json.loads(done.stdout)["runs"][0]["results"]) == (1, [])


def test_the_checkout_overrules_the_function_in_a_hunks_header(tmp_path, rows):
    tree(tmp_path, {"a.py": "def outer():\n    def inner():\n        rye()\n    rye()\n"})
    diff = "--- a/a.py\n+++ b/a.py\n@@ -2,0 +3 @@ def outer():\n+        rye()\n"
    assert rows(diff, fields="current_line status function") == [(3, "exact", "inner")]
