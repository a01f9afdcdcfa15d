"""A review is found again: from another folder, for another search, after a rename, and from its file."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

from tests.building import xreftui
from tests.e2e.terminal import PROGRAM, Terminal
from tests.review.project import AUDIT, SOURCES

HERE = Path(__file__).parent
SHRINK = {"take(b);": ("done", None), "take(b + 1);": ("done", None)}
VERSION_1 = SHRINK | {"take(q);": ("flagged", None)}


@pytest.mark.parametrize("commits", [0, 1, 2])
def test_marks_follow_a_file_that_git_renamed(project, commits):
    project.mark("done", "shrink")
    project.git("mv", "src/pool.c", "lib/heap.c")
    if commits:
        project.commit()
    if commits > 1:
        project.git("mv", "lib/heap.c", "arena.c")
        project.commit()
    assert project.marked() == SHRINK
    project.mark("todo", "text:take(b)")
    assert list(project.marked()) == ["take(b + 1);"]


def test_marks_follow_a_file_that_was_added_and_renamed_on_a_merged_branch(project):
    project.git("checkout", "-qb", "theirs")
    project.git("mv", "src/pool.c", "src/heap.c")
    project.mark("done", "shrink")
    project.commit()
    project.git("mv", "src/heap.c", "src/arena.c")
    project.commit()
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--no-ff", "--no-edit", "theirs")
    assert project.marked() == SHRINK


def test_a_file_that_was_moved_without_git_asks_for_a_recheck(project):
    project.mark("done", "text:take(a) | text:lock);")
    (project.top / "src/pool.c").rename(project.top / "src/heap.c")
    assert project.marked() == dict.fromkeys(["take(a);", "void take(int *lock);"], ("recheck", None))


def test_marks_follow_a_function_to_another_file_but_not_to_a_copy(project):
    project.mark("done", "shrink")
    head, _, tail = SOURCES["src/pool.c"].partition("int shrink")
    (project.top / "src/small.c").write_text("int shrink" + tail)
    assert {row["path"] for row in project.rows() if row["mark"]} == {"src/pool.c"}
    (project.top / "src/pool.c").write_text(head)
    assert project.marked() == dict.fromkeys(SHRINK, ("recheck", None))
    project.mark("done", "shrink")
    assert project.marked() == SHRINK


def test_a_mark_whose_reference_is_gone_is_counted_and_can_be_seen(project):
    project.mark("flagged", "text:take(a)")
    (project.top / "src/pool.c").write_text(SOURCES["src/pool.c"].replace("\ttake(a);\n\tgive(a);\n", ""))
    assert "1 mark on references that are gone" in xreftui(*AUDIT, "--print", "json", cwd=project.top).stderr
    (row,) = project.rows("audit.marks", "-q", "is:flagged")
    assert (row["path"], row["function"], row["text"], row["status"]) == ("src/pool.c", "grow", "take(a);", "gone")
    project.mark("todo", "is:gone", ["audit.marks"])
    assert project.marked("audit.marks") == {}


def test_the_default_file_holds_when_a_symbol_is_added_or_the_folder_changes(project):
    project.mark("done", "shrink", ["-s", "take"], folder="src")
    assert project.marked("-s", "take") == project.marked("-s", "give", "-s", "take", folder="src") == SHRINK
    assert {row["path"] for row in project.rows("-s", "take", "--root", ".", folder="src")} == {"pool.c", "queue.c"}


def test_a_line_that_is_done_for_one_symbol_is_still_to_do_for_another(project):
    project.mark("done", "push", ["-s", "take"])
    assert project.marked("-s", "give") == {}


def test_a_namesake_file_in_another_folder_takes_no_mark(project):
    shutil.copy(project.top / "src/pool.c", project.top / "lib")
    project.mark("done", "shrink", ["-s", "take", "--root", "."], folder="src")
    assert project.marked("-s", "take", "--root", ".", folder="lib") == {}


def test_an_onward_step_searches_the_repository_and_its_marks_are_part_of_the_review(project):
    with Terminal(f"{PROGRAM} -s take --marks ../audit.marks -q grow", cwd=project.top / "src") as terminal:
        terminal.expect("1 of", "▸")
        terminal.send("\rd")
        terminal.expect("lib/lock.c")
        terminal.send("\x0f\t\tr")
        terminal.expect("› grow", lambda: "other" in terminal.cursor)
        terminal.send("!")
        terminal.expect("1 flagged")
        terminal.send("\x0f")
        terminal.expect("1 mark gone or elsewhere (M)")
        terminal.send("M/is:flagged\r")
        terminal.expect("1 of 7", "return grow(z);")
    rows = project.rows("audit.marks", folder="")
    assert [(row["path"], row["line"], row["status"]) for row in rows if row["mark"]] == [("lib/lock.c", 8, "exact")]
    assert len(rows) == len(project.rows("-s", "take", folder="src")) + 1


def test_a_review_reopens_its_listing_and_each_search_once(project):
    (project.top / "calls.txt").write_text("src/queue.c:5:\treturn grow(q);\n")
    project.mark("done", "push", ["calls.txt", "--marks", "audit.marks"])
    project.mark("done", "shrink", ["-s", "take", "--marks", "../audit.marks"], folder="src")
    project.mark("flagged", "text:take(a)")
    moved = project.top.rename(project.top.with_name("elsewhere"))
    rows = [json.loads(row) for row in xreftui(moved / "audit.marks", "--print", "json", cwd="/").stdout.splitlines()]
    assert len(rows) == len({(row["path"], row["line"]) for row in rows}) == 8
    assert sorted(row["mark"] for row in rows if row["mark"]) == ["done"] * 3 + ["flagged"]


def test_a_recorded_command_is_shown_and_runs_only_on_the_users_word(project):
    command, witness = "touch ran; grep -n -H take src/queue.c", project.top / "ran"
    project.mark("flagged", "text:take(q)", ["--command", command, "--marks", "audit.marks"])
    witness.unlink()
    done = xreftui("audit.marks", "--print", "json", cwd=project.top)
    assert command in done.stderr and len(done.stdout.splitlines()) == 1
    for keys, shown in (("\r", "1 flagged"), ("G\r", "give(q), take")):
        assert not witness.exists()
        with Terminal(f"{PROGRAM} audit.marks", cwd=project.top) as terminal:
            terminal.expect(command, "Run it")
            terminal.send(keys)
            terminal.expect(shown, lambda: "Run it" not in terminal.text)
            terminal.expect("2 refs" if keys != "\r" else "1 ref")
    assert witness.exists()


def test_a_review_from_someone_else_reads_no_listing_outside_the_checkout(project, tmp_path):
    (tmp_path / "private").write_text("a.c:1:secret();\n")
    project.mark("done", "shrink")
    with (project.top / "audit.marks").open("a") as file:
        file.write('{"search": {"listing": "../private"}}\n{"search": {"symbol": 7}}\n')
    done = xreftui("audit.marks", "--print", "json", cwd=project.top)
    assert "secret" not in done.stdout and "../private" in done.stderr and "cannot be repeated" in done.stderr


@pytest.mark.parametrize("name", ["audit.marks", "review"])
@pytest.mark.parametrize("search", [["-s", "take"], ["--command", "grep -rnw take . --exclude-dir=.git"]])
def test_a_marks_file_is_never_source(project, search, name):
    project.mark("done", "", [*search, "--marks", name])
    assert xreftui(*search, "--marks", name, "-q", "is:todo", "--print", "json", cwd=project.top).returncode == 1


def test_a_note_on_a_function_is_shown_and_exported_once(project):
    with Terminal(f"{PROGRAM} -s take --marks audit.marks -q shrink", cwd=project.top) as terminal:
        terminal.expect("2 of", "▸")
        terminal.send("cnever unlocks\r")
        terminal.expect("✎ the same", "✎ never unlocks", lambda: terminal.text.count("never unlocks") == 1)
    assert xreftui(*AUDIT, "--print", "markdown", cwd=project.top).stdout.count("never unlocks") == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("end", ["\r", "\r\n"])
def test_a_file_as_editors_save_it_reads_and_takes_marks(project, encoding, end):
    project.mark("done", "shrink")
    file = project.top / "audit.marks"
    file.write_bytes(file.read_text().replace("\n", end).encode(encoding))
    project.mark("flagged", "text:take(q)")
    assert project.marked() == VERSION_1


@pytest.mark.parametrize(("typed", "status"), [('"mark": "flaged"}', 2), ('"mark": "flagged"', 0)])
def test_a_last_line_that_cannot_be_read_is_named_and_kept(project, typed, status):
    project.mark("done", "shrink")
    line = '{"path": "src/queue.c", "text": "take(q);", "note": "by hand", ' + typed
    with (project.top / "audit.marks").open("a") as file:
        file.write(line)
    for query in ("push", "grow"):
        done = xreftui(*AUDIT, "-q", query, "--mark", "done", cwd=project.top)
        assert done.returncode == status and "audit.marks" in done.stderr
        assert line in (project.top / "audit.marks").read_text()


def test_a_named_version_1_file_opens_whole_and_takes_marks(project):
    shutil.copy(HERE / "version1-search.marks", project.top / "audit.marks")
    search = "-s", "take", "--marks", "../audit.marks"
    assert project.marked(*search, folder="src") == project.marked("../audit.marks", folder="src") == VERSION_1
    project.mark("todo", "push", search, folder="src")
    assert project.marked(*search, folder="src") == project.marked() == project.marked("audit.marks") == SHRINK


def test_a_named_version_1_file_from_the_top_opens_in_a_folder(project):
    marks = (HERE / "version1-search.marks").read_text().replace('"path": "', '"path": "src/')
    (project.top / "audit.marks").write_text(marks)
    assert project.marked("-s", "take", "--marks", "../audit.marks", folder="src") == VERSION_1


def test_a_version_1_file_in_its_default_place_opens_whole_and_is_left_as_it_is(project, private_home):
    digest = hashlib.sha256(f"{project.top / 'src'}\0take".encode()).hexdigest()[:12]
    old = private_home / "state/xreftui/marks" / f"src-take-{digest}.marks"
    old.parent.mkdir(parents=True)
    shutil.copy(HERE / "version1-search.marks", old)
    for search in (["-s", "take"], ["-s", "give", "-s", "take"], ["--command", "grep -nw take *.c"]):
        assert project.marked(*search, folder="src") == VERSION_1
    (shared,) = set(old.parent.iterdir()) - {old}
    assert project.marked("-s", "take") == project.marked(shared) == VERSION_1
    project.mark("todo", "push", ["-s", "take"], folder="src")
    assert project.marked("-s", "take", folder="src") == SHRINK
    assert old.read_bytes() == (HERE / "version1-search.marks").read_bytes()


def test_a_review_whose_folder_was_renamed_still_has_its_rows_to_do(project):
    project.mark("done", "shrink", ["-s", "take", "--root", ".", "--marks", "../audit.marks"], folder="src")
    project.git("mv", "src", "core")
    done = xreftui("audit.marks", "-q", "is:todo path:core", "--print", "json", cwd=project.top)
    assert len(done.stdout.splitlines()) == 4 and "src/ is no longer there" in done.stderr


def test_a_marks_file_in_a_folder_is_no_listing(project):
    (project.top / "reviews").mkdir()
    project.mark("done", "shrink", ["-s", "take", "--marks", "reviews/audit.marks"])
    assert "such as reviews/audit.marks" in xreftui("reviews", "--print", "json", cwd=project.top).stderr
