import subprocess
from collections import Counter

import pytest

from tests.building import LOCKS, XREFTUI, printed, xreftui
from tests.conftest import DEMO


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "references", "in_function", "functions", "occurrences"),
    [
        ("getRegInfo", 24, 24, 15, 24),
        ("VRegInfo", 29, 24, 10, 29),
        ("getReg-selector", 34, 34, 10, 34),
        ("getReg-copies", 36, 36, 7, 36),
        ("MRI", 33, 0, 0, 37),
    ],
)
def test_real_listings_give_their_right_reading(llvm_listings, name, references, in_function, functions, occurrences):
    rows = printed(llvm_listings / f"{name}.txt")
    named = [row["function"] for row in rows if row["function"]]
    assert (len(rows), len(named), len(set(named))) == (references, in_function, functions)
    assert sum(row["occurrences"] for row in rows) == occurrences


def test_every_field_is_present_and_null_when_unknown():
    assert printed(stdin="./a.c:3:\tgrow();\n./a.c:3:\tgrow();\n") == [
        {"listing": "stdin", "path": "a.c", "line": 3, "text": "\tgrow();", "occurrences": 2}
        | dict.fromkeys(["function", "qualified_function", "kind", "status", "current_path", "current_line"])
        | dict.fromkeys(["mark", "note", "change", "marked_by", "marked_at", "function_lines", "answered_by"])
        | dict.fromkeys(["column", "symbol", "symbol_path", "symbol_line", "certainty", "via", "access", "depth"])
        | dict.fromkeys(["message", "rule", "severity", "source", "because", "edit"])
    ]


@pytest.mark.parametrize("mode", [[], ["--print", "json"]])
@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (None, 2, "no such file"),
        (b"", 1, "empty"),
        (bytes(range(256)) * 9, 2, "binary"),
        (b"Dear reader,\nhello.\n", 2, "no references"),
    ],
)
def test_bad_input_gets_one_line_and_its_status(tmp_path, mode, content, status, cause):
    if content is not None:
        (tmp_path / "in.txt").write_bytes(content)
    done = xreftui("in.txt", *mode)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1)
    assert done.stderr.startswith("xreftui: in.txt: ") and cause in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no terminal"),
        (["--print", "xml"], "invalid choice"),
        (["--print", "json", "-q", "is:dun"], "is:dun is not known"),
        (["--print", "json", "--root", "nowhere"], "no such folder"),
        (["--print", "json", "--file", "nowhere.c"], "no such file"),
        (["--print", "json", "--follow"], "never ends"),
        (["--print", "json", "--at", "a.c"], "PATH:LINE:COLUMN"),
        (["--print", "json", "--command", "echo broken >&2; exit 3"], "status 3: broken"),
        (["--unreferenced", "--relation", "derived"], "need -s"),
    ],
)
def test_a_mistake_is_named_in_one_line(arguments, cause):
    done = xreftui(*arguments, stdin=LOCKS)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr


def test_a_query_that_keeps_nothing_exits_with_1():
    done = xreftui("--print", "csv", "-q", "zzz", stdin=LOCKS)
    assert (done.returncode, done.stdout) == (1, "")


def test_near_misses_are_labelled_and_only_among_functions():
    near = xreftui("--print", "functions", "-q", "pool_drian", stdin=LOCKS)
    assert near.stdout == "1\tsrc/pool.c\tpool_drain\n" and "near misses" in near.stderr
    assert xreftui("--print", "json", "-q", "pool_drian", stdin=LOCKS).returncode == 1
    assert xreftui("--mark", "done", "--marks", "m", "-q", "pool_drian", stdin=LOCKS).returncode == 1


def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "big").write_text("".join(f"a.c:{n}:grow();\n" for n in range(1, 20_000)))
    with subprocess.Popen(
        [*XREFTUI, "big", "--print", "json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_folder_gives_its_listings_in_order_and_counts_the_rest(tmp_path):
    for name, text in {"b.txt": "b.c:1:x();\n", "a.txt": "a.c:1:x();\n", "notes.md": "Just some words.\n"}.items():
        (tmp_path / name).write_text(text)
    done = xreftui(".", "--print", "quickfix")
    assert (done.returncode, done.stdout) == (0, "a.c:1:1:x();\nb.c:1:1:x();\n")
    assert "passed over 1 file with no listing: notes.md" in done.stderr


def test_skipped_lines_are_told_on_standard_error():
    done = xreftui("--print", "json", stdin="a.c:1:x();\nwhat is this\na.c:2:y();\n")
    assert len(done.stdout.splitlines()) == 2
    assert "skipped 1 line, from line 2: what is this" in done.stderr


def test_the_demo_is_found_and_joined_to_its_sources():
    rows = printed("--demo")
    assert [(row["path"], row["function"]) for row in rows] == [(row["path"], row["function"]) for row in printed(DEMO)]
    assert Counter(row["status"] for row in rows) == {"exact": len(rows)}


def test_stale_lines_are_put_right_in_json_and_quickfix(demo):
    source = demo / "src/connections.cpp"
    source.write_text("\n\n\n" + source.read_text())
    listing = demo / "mutex_unlock.grep.txt"
    first = printed(listing)[0]
    assert (first["status"], first["current_line"], first["function"]) == ("moved", first["line"] + 3, "countRequest")
    assert xreftui(listing, "--print", "quickfix").stdout.startswith(f"demo/src/connections.cpp:{first['line'] + 3}:")


def test_a_listing_with_no_path_finds_its_file_or_is_given_it(demo):
    lines = enumerate((demo / "src/pool.cpp").read_text().splitlines(), 1)
    listing = "".join(f"{number} {text}\n" for number, text in lines if "grow" in text)
    for arguments in (["--root", demo], ["--root", demo, "--file", "src/pool.cpp"]):
        assert {(row["path"], row["current_path"]) for row in printed(*arguments, stdin=listing)} == {
            (None, "src/pool.cpp")
        }
    (demo / "src/twin.cpp").write_bytes((demo / "src/pool.cpp").read_bytes())
    told = xreftui("--root", demo, "--print", "json", stdin=listing).stderr
    assert "src/pool.cpp" in told and "src/twin.cpp" in told


def test_the_function_that_locks_and_never_unlocks_is_found():
    query = "has:mutex_lock !has:mutex_unlock kind:call"
    done = xreftui("--demo", "-s", "mutex_lock", "-s", "mutex_unlock", "-q", query, "--print", "functions")
    assert done.stdout == "1\tconnections.cpp\tcloseAllConnections\n"


@pytest.mark.parametrize("words", [["-s", "grow"], ["--functions"], ["--unreferenced"], ["--index"]])
def test_a_tree_whose_files_are_all_ignored_says_why_it_has_none(tmp_path, words):
    (tmp_path / "tree" / ".git").mkdir(parents=True)
    (tmp_path / "tree" / ".gitignore").write_text("/*\n")
    (tmp_path / "tree" / "pool.c").write_text("void grow(void) {}\n")
    done = xreftui("--root", str(tmp_path / "tree"), *words, *["--print", "json"] * (words != ["--index"]))
    assert "all are hidden, or left out by .gitignore" in done.stderr


def test_searches_that_find_nothing_say_so(tmp_path):
    assert "no files to search" in xreftui("-s", "grow", "--print", "json").stderr
    done = xreftui("--demo", "-s", "nonesuch", "--print", "json")
    assert done.returncode == 1 and "no mention of nonesuch" in done.stderr


def test_the_symbol_at_a_place_is_searched():
    call = next(row for row in printed("--demo", "-s", "countRequest") if row["kind"] == "call")
    place = f"{call['path']}:{call['line']}:{call['text'].index('countRequest') + 3}"
    (found,) = printed("--demo", "--at", place, "--relation", "definitions")
    assert (found["path"], found["qualified_function"]) == ("connections.cpp", "ConnectionTable::countRequest")


def test_a_migration_is_worked_through_from_a_script(demo):
    command = ["--command", "grep -rnw mutex_unlock src"]
    assert xreftui(*command, "--mark", "done", "-q", "path:pool", cwd=demo).returncode == 0
    pool = demo / "src/pool.cpp"
    pool.write_text("// one\n// two\n" + pool.read_text())
    rows = printed(*command, cwd=demo)
    assert {(row["path"] == "src/pool.cpp", row["mark"]) for row in rows} == {(True, "done"), (False, None)}
    xreftui(*command, "--mark", "done", cwd=demo)
    assert xreftui(*command, "--print", "markdown", "-q", "is:todo", cwd=demo).returncode == 1


def test_marks_are_kept_though_no_symbol_can_be_told():
    listing = "a.c:1:one();\na.c:2:two();\n"
    assert xreftui("-q", "two", "--mark", "done", stdin=listing).returncode == 0
    assert [row["mark"] for row in printed(stdin=listing)] == [None, "done"]


def test_since_tells_new_remaining_and_fixed_despite_drift(tmp_path):
    (tmp_path / "old").write_text("a.c f 1 old(1);\na.c g 5 old(2);\n")
    rows = printed("--since", "old", stdin="a.c g 25 old(2);\na.c h 30 old(3);\n")
    assert [(row["text"], row["change"]) for row in rows] == [
        ("old(2);", "remaining"),
        ("old(3);", "new"),
        ("old(1);", "fixed"),
    ]


def test_a_function_in_two_listings_is_printed_once(tmp_path):
    (tmp_path / "a").write_text("a.c f 1 lock();\n")
    (tmp_path / "b").write_text("a.c f 2 unlock();\n")
    assert xreftui("a", "b", "--print", "functions").stdout == "2\ta.c\tf\n"


def test_has_says_when_no_function_is_known():
    done = xreftui("-q", "has:lock", "--print", "json", stdin="a.c:1:lock();\n")
    assert done.returncode == 1 and "no functions are known" in done.stderr


def test_two_audits_of_the_same_lines_keep_their_own_marks(tmp_path):
    (tmp_path / "a.c").write_text("old_api(ctx, 1);\nold_api(ctx, 2);\n")
    xreftui("--command", "grep -Hn old_api a.c", "-q", "text:1", "--mark", "done")
    xreftui("--command", "grep -Hn ctx a.c", "--mark", "done")
    assert [row["mark"] for row in printed("--command", "grep -Hn old_api a.c")] == ["done", None]
