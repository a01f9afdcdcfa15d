"""Compilers, linters, debuggers and editors, as they really write."""

import json

import pytest

from tests.building import printed
from tests.checkout.trees import tree
from tests.listing.reading import FIELD, check_any_input, clean, read
from tests.listing.samples import FIELD_SAMPLES
from tests.listing.test_saved_forms import FORMS

EXPECTED = {
    f"{file.parent.name} {name}": rows
    for file in FIELD.glob("*/expected.json")
    for name, rows in json.loads(file.read_text()).items()
}


@pytest.mark.parametrize("name", FIELD_SAMPLES)
def test_each_sample_reads_right_in_every_saved_form(name):
    text, width = FIELD_SAMPLES[name], len(EXPECTED[name][0])
    reading = check_any_input(text.encode(), 97)
    assert [[row.path, row.line, row.text.decode().strip()][:width] for row in reading.rows] == EXPECTED[name]
    if len(reading.report.formats) == 1:
        assert read(text, reading.report.formats[0]).rows == reading.rows
    for form, change in FORMS.items():
        if form != "no-break spaces" or text[0] not in "[{":  # JSON strings are exact
            assert (form, read(change(text)).rows) == (form, reading.rows)


@pytest.mark.parametrize("folder", [file.parent for file in FIELD.glob("kiln/*/listing.txt")], ids=lambda at: at.name)
def test_listings_with_a_checkout(folder):
    expected = json.loads((folder / "expected.json").read_text())
    rows = printed("--root", folder, folder / "listing.txt")
    assert [{name: row[name] for name in expected[0]} for row in rows] == expected


@pytest.mark.parametrize(
    ("files", "listing", "fields", "expected"),
    [
        (
            {"gear.h": "extern void mesh __ARGS((int));\n", "gear.c": "void\nmesh(teeth)\nint teeth;\n{\n}\n"},
            "gear.h:1:extern void mesh __ARGS((int));\ngear.c:2:mesh(teeth)\n",
            ("function", "kind"),
            [(None, "declaration"), ("mesh", "definition")],
        ),
        (
            {"a.ts": "export const lift = throttle(async (sack) => {\n  await hoist(sack);\n}, 9);\n"},
            "a.ts:2:  await hoist(sack);\n",
            ("function",),
            [("lift",)],
        ),
        (
            {"a.rs": "cfg_mill! {\n    fn sift() {\n        shake(1);\n    }\n}\n"},
            "a.rs:3:        shake(1);\n",
            ("function",),
            [("sift",)],
        ),
        (
            {"a.py": "def grind():\n    dust = 1\n"},
            "a.py:2:Local variable dust is never used\n",
            ("current_line", "function", "status", "message"),
            [(2, "grind", None, "Local variable dust is never used")],
        ),
        (
            {"wet/a.c": "int wet;\n", "dry/b.c": "int dry;\n", "dry/a.c": "int a;\n"},
            "make[1]: Entering directory `/x/wet'\nmake[1]: Entering directory `/x/dry'\nb.c:1:5: warning: w\n"
            "make[1]: Leaving directory `/x/dry'\na.c:1:5: warning: w\n",
            ("current_path",),
            [("dry/b.c",), ("wet/a.c",)],
        ),
    ],
    ids=["c-proto-macro", "js-wrapped-function", "rust-macro-block", "lint-message", "make-subdir"],
)
def test_other_listings_with_a_checkout(tmp_path, files, listing, fields, expected):
    tree(tmp_path, files)
    assert [tuple(map(row.get, fields)) for row in printed("--root", tmp_path, "-", stdin=listing)] == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ruff-default", (1, "E401", None)),
        ("ruff-json", (1, "E401", "error")),
        ("ruff-github", (1, "E401", "error")),
        ("sarif", (1, "E401", "error")),
        ("pylint-column", (20, "E0602", None)),
        ("mypy-range", (20, "name-defined", "error")),
        ("gcc", (13, "-Wunused-variable", "warning")),
        ("gcc-analyzer", (29, "-Wanalyzer-use-of-uninitialized-value", "warning")),
        ("cppcheck", (15, "arrayIndexOutOfBoundsCond", "warning")),
        ("eslint-stylish", (7, "no-unused-vars", "warning")),
        ("eslint-json", (7, "no-unused-vars", "warning")),
        ("cargo-json", (9, "unused_variables", "warning")),
        ("rustc-arrow", (10, "E0382", "error")),
        ("tsc-pretty", (20, "TS2322", "error")),
        ("msvc", (0, "C4101", "warning")),
        ("maven", (22, None, "warning")),
        ("checkpatch-terse", (0, "SPDX_LICENSE_TAG", "warning")),
        ("coccicheck", (2, None, "warning")),
        ("smatch", (0, None, "error")),
    ],
)
def test_a_finding_carries_its_column_rule_and_severity(name, expected):
    row = read(FIELD_SAMPLES[f"mill {name}"]).rows[0]
    assert row.detail.is_message and (row.column, row.detail.rule, row.detail.severity) == expected


@pytest.mark.parametrize(
    ("name", "notes"),
    [("gcc", "...n"), ("gcc16-nested", ".nnn"), ("rustc-arrow", ".n"), ("tsc-pretty", ".n."), ("mypy-range", "..")],
)
def test_notes_are_told_from_findings(name, notes):
    assert "".join(".n"[row.detail.is_note] for row in read(FIELD_SAMPLES[f"mill {name}"]).rows) == notes


@pytest.mark.parametrize("form", ["{1}\n --> a.py:{0}:1\n\n", "a.py:{0}:1: {1}\n", "a.py:\n  {0}:1  {1}\n\n"])
def test_rules_that_ruff_gives_by_name(form):
    rules = ["unused-import", "assert", "utf8-encoding-declaration", "unsorted-imports"]
    messages = [f"{rule}{sign} It is so" for rule, sign in zip(rules, [":", ":", ":", " [*]"], strict=True)]
    rows = clean("".join(form.format(*each) for each in enumerate(messages, 1))).rows
    assert [row.detail.rule for row in rows] == rules


def test_a_note_of_mypy_elsewhere_stands_alone():
    rows = clean('a.py:3: error: No\na.py:3: note: Try\nb.py:9: note: Revealed type is "int"\n').rows
    assert [row.detail.is_note for row in rows] == [False, True, False]


@pytest.mark.parametrize(
    ("name", "message", "functions"),
    [
        ("python-traceback", "NameError: name 'gap'", ["run", "grind"]),
        ("log-traceback", "NameError: name 'gap'", ["run", "grind"]),
        ("pytest-short", "test_run: NameError", ["run", "grind"]),
        ("gdb-backtrace", "Program received signal SIGSEGV", ["wheel_start", "main"]),
        ("asan-report", "ERROR: AddressSanitizer: heap-use-after-free", ["wheel_turn", "wheel_start", "main"]),
        ("go-panic", "panic: runtime error", ["Shake", "main"]),
        ("java-stack", "java.lang.IllegalStateException: dry", ["main"]),
        ("node-stack", "TypeError: Cannot read", ["hoist", None, "lift"]),
        ("rust-backtrace", "index out of bounds", ["rust_begin_unwind", "panic_fmt", "panic_bounds_check", "sift"]),
        ("kernel-decoded", "BUG: KASAN", [None, None, "wheel_turn", "wheel_start"]),
        ("kernel-oops", "BUG: kernel NULL", ["wheel_turn", "wheel_idle", "wheel_start", "sluice_open"]),
    ],
)
def test_frames_keep_their_order_under_their_message(name, message, functions):
    frames = [row for row in read(FIELD_SAMPLES[f"mill {name}"]).rows if row.detail.trace][: len(functions)]
    assert [(row.detail.depth, row.function) for row in frames] == list(enumerate(functions, 1))
    assert all(row.detail.trace.startswith(message) for row in frames)


def test_a_trace_far_down_a_log_is_found():
    log = "2026-05-01 08:00:00 INFO ground a sack\n" * 21_000 + FIELD_SAMPLES["mill go-panic"]
    assert read(log).functions == ["Shake", "main"]


def test_a_panic_with_no_backtrace_is_its_own_frame():
    listing = "thread 'main' panicked at src/a.rs:3:5:\nno grain\nnote: run with `RUST_BACKTRACE=1` to see\n"
    assert [(row.path, row.line, row.detail.trace) for row in clean(listing).rows] == [("src/a.rs", 3, "no grain")]


@pytest.mark.parametrize(
    "listing",
    [
        "All checks passed!\n",
        "[]\n",
        "Success: no issues found in 2 source files\n",
        "\n0 matches\n0 matched lines\n4 files searched\n0.003 seconds\n",
    ],
)
def test_a_tool_that_found_nothing_is_no_error(listing):
    assert clean(listing).rows == []


@pytest.mark.parametrize(
    ("listing", "cause"),
    [
        ("12 | def coat(pot):\n13 |     return pot_a + tint\n", "no references"),
        ("1 #include <a.h>\n2 int a_b;\n3 void f(void) {\n4 a_b = 1;\n", "no references"),
        ("a.c:1\nb.c:14\nc.c:2\n", "--format places"),
        ("localhost:8080\nexample.org:443\n", "no references"),
        ('"name","age","city"\n"ann",31,"Ayr"\n"a.c",12,"Bath"\n', "CSV"),
        ("@@ -1,2 +1,2 @@\n-int a;\n+int b;\n", "part of a diff"),
        ("3c3\n< int a;\n---\n> int b;\n", "diff with -u"),
        (" a.c | 2 +-\n 1 file changed, 1 insertion(+)\n", "without --stat"),
        ("commit 0123456789abcdef\nAuthor: A\n\n    Fix a.c:3:1: error: x\n", "add -p"),
        ("#0  0x00007f01 in raise () from /lib/libc.so.6\n#1  0x00005501 in ?? ()\n", "build with -g"),
        ("error: could not find Cargo.toml\n", "name no file and line"),
        ('<html><div id="results"><h3>Error</h3><p class="pagetitle">Bad query</p></div></html>', "error page"),
        ("Home\nSort by relevance\nError\nUnable to parse your query\n", "error page, which says: Unable"),
    ],
)
def test_what_is_no_list_of_places_is_refused_for_its_true_cause(listing, cause):
    reading = read(listing)
    assert reading.rows == [] and cause in reading.error


@pytest.mark.parametrize(
    ("listing", "expected"),
    [
        ("a.c\x003\x005\x00int grow;\n", [(3, "int grow;", 5)]),
        ("a.c:3:7:/* é */ grow();\na.c:4:10:/* é */ grow();\n", [(3, "/* é */ grow();", 6), (4, "/* é */ grow();", 9)]),
        ("a.c\n1:0:int grow;\n30:812:grow();\n", [(1, "int grow;", 0), (30, "grow();", 0)]),
        ("a.c:3:900:[Omitted long line with 2 matches]\n", [(3, "", 0)]),
        ("a.c:3:grow(a [... 2 more matches]\n", [(3, "grow(a…", 0)]),
        ("a.c:3:x\n\n1 matches\n1 matched lines\n1 files contained matches\n", [(3, "x", 0)]),
    ],
)
def test_what_stands_around_a_hit_is_no_part_of_it(listing, expected):
    assert [(row.line, row.text.decode(), row.column) for row in clean(listing).rows] == expected


def test_opengrok_rows_with_no_gaps_and_tags_with_a_kind():
    page = "Searched refs:grow (Results 1 – 1 of 1)\n/a/\nHD\tB.java\t14 void grow(int a, method in class:Pool\n"
    [row] = clean(page).rows
    assert (row.path, row.text, row.kind.label) == ("/a/B.java", b"void grow(int a,", "definition")


@pytest.mark.parametrize(("files", "hits", "cut"), [(101, 10, True), (100, 10, False), (101, 11, False)])
def test_a_rest_reply_at_the_old_cap_is_probably_cut(files, hits, cut):
    results = {f"/{n}.c": [{"line": "x", "lineNumber": str(at + 1)} for at in range(hits)] for n in range(files)}
    report = clean(json.dumps({"resultCount": files, "results": results})).report
    assert any("probably cut" in sentence for sentence in report.incomplete) == cut


def test_a_very_long_message_or_frame_is_read_whole():
    words = "a.b (" * 100_000
    assert clean(f"a.c:3:1: error: {words}x [-Wlong]\n").texts == [f"error: {words}x [-Wlong]"]
    assert clean(f"#0  grind (sack=0x1 {words}) at a.c:3\n").places == [("a.c", 3)]
