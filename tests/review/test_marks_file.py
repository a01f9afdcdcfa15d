import json
import random
import resource
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.conftest import PROJECT, require
from tests.review.listings import absent, load, mark, marks, place, refs, review, shown, tidy
from xreftui.model.errors import XreftuiError
from xreftui.model.reference import Mark, Row
from xreftui.review import marks_file

CALLS = ["a.c:f:get(x);", "a.c:f:get(x);", "a.c:g:get(y);", "b.c:h:get(x);"]
# Marks each reference it is given in turn, and prints it once it shows.
WRITER = """
import sys
from pathlib import Path
from tests.review.listings import absent, tidy, load, refs, review
from tests.review.test_marks_file import many_rows
from xreftui.model.reference import Mark
opened = review(load(many_rows()), Path(sys.argv[1]))
for ref in map(int, sys.argv[2:]):
    opened.set_mark(refs(ref), Mark.DONE)
    print(ref, flush=True)
    if ref % 40 < 2:
        tidy(opened)
input()
"""


def many_rows(drift=0):
    """3,000 rows full of identical texts, with up to `drift` lines inserted before each."""
    texts, gaps, line, made = random.Random(1), random.Random(2), 0, []
    for at in range(3000):
        line += 1 + gaps.randint(0, drift)
        made.append(Row(f"src/{at // 60}.c", line, b"lock(&m%d);" % texts.randrange(4), f"f{at // 6}"))
    return made


def done(store):
    return {ref for ref, sign in enumerate(marks(store)) if sign == "x"}


@contextmanager
def writer(path, numbers):
    command = [sys.executable, "-c", WRITER, path, *map(str, numbers)]
    with subprocess.Popen(command, cwd=PROJECT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def disk_with_room_for(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_thousand_marks_survive_a_kill_and_lines_inserted_throughout(path):
    chosen = random.Random(3).sample(range(3000), 1000)
    with writer(path, chosen) as process:
        assert [int(process.stdout.readline()) for _ in chosen] == chosen
    for regenerated in (many_rows(5), [row._replace(function=None) for row in many_rows(5)]):
        store = load(regenerated)
        assert "?" not in shown(store, path)
        assert done(store) == set(chosen)


def test_a_kill_in_the_midst_of_marking_loses_nothing_that_was_shown(path):
    with writer(path, range(3000)) as process:
        seen = {int(process.stdout.readline()) for _ in range(80)}
        process.kill()
        seen.update(map(int, process.stdout.read().split()))
    store = load(many_rows())
    assert review(store, path).problems == []
    assert seen <= done(store) <= seen | {len(seen)}


def test_a_write_torn_at_any_byte_is_no_damage(path):
    mark(load(CALLS), path, "x...", "naïve")
    whole = path.read_bytes()
    for size in range(len(whole)):
        path.write_bytes(whole[:size])
        store = load(CALLS)
        opened = review(store, path)
        assert all("cut short" in problem for problem in opened.problems)
        kept = marks(store)
        opened.set_mark(refs(3), Mark.FLAGGED)
        again = load(CALLS)
        assert (review(again, path).problems, marks(again)) == (opened.problems, kept[:3] + "!")
    assert again.notes == {0: "naïve"}


def test_two_processes_that_write_and_tidy_one_file_lose_nothing(path):
    with writer(path, range(0, 400, 2)) as even, writer(path, range(1, 400, 2)) as odd:
        seen = {int(process.stdout.readline()) for process in (even, odd) for _ in range(200)}
    store = load(many_rows())
    assert (review(store, path).problems, done(store)) == ([], seen)


def test_an_edit_builds_on_what_another_instance_wrote_and_tidied(path):
    store = load(CALLS)
    first = mark(store, path, "x...")
    second = review(place(load(CALLS), 0, "src/a.c", ["f", "f", "g"]), path)
    second.set_note(refs(0), "theirs")
    tidy(second)
    first.set_mark(refs(0), Mark.FLAGGED)
    again = load(CALLS)
    assert (marks(store), shown(again, path), again.notes) == ("!...", "!...", {0: "theirs"})


def test_a_file_that_stays_locked_is_reported(path, monkeypatch):
    opened = mark(load(CALLS), path, "x...")
    monkeypatch.setattr(marks_file, "LOCK_SECONDS", 0.01)
    with marks_file.MarksFile(path).locked(), pytest.raises(XreftuiError, match="locked"):
        opened.set_mark(refs(1), Mark.DONE)


def test_a_full_disk_is_said_at_once_and_changes_nothing(path):
    store = load(CALLS)
    opened = mark(store, path, "x...")
    saved = path.read_bytes()
    with disk_with_room_for(len(saved) + 20):
        for edit in (lambda: opened.set_mark(refs(1, 2, 3), Mark.DONE), opened.undo):
            with pytest.raises(XreftuiError, match=r"cannot save marks in .*audit\.marks: file too large"):
                edit()
    with disk_with_room_for(20):
        tidy(opened)
    assert (marks(store), path.read_bytes(), list(path.parent.iterdir())) == ("x...", saved, [path])
    opened.set_mark(refs(2), Mark.DONE)
    assert shown(load(CALLS), path) == "x.x."


def test_a_read_only_file_shows_its_marks_and_takes_none(path):
    mark(load(CALLS), path, "x...")
    path.chmod(0o444)
    store = load(CALLS)
    with pytest.raises(XreftuiError, match=r"read-only|permission denied"):
        review(store, path).set_mark(refs(1), Mark.DONE)
    assert marks(store) == "x..."


def test_a_folder_is_no_marks_file(tmp_path):
    opened = review(load(CALLS), tmp_path)
    with pytest.raises(XreftuiError, match="not a regular file"):
        opened.set_mark(refs(0), Mark.DONE)


@pytest.mark.parametrize(
    ("spoil", "words", "readable"),
    [
        (lambda data: data + b"nonsense\n", "damaged: line 3", "x..."),
        (lambda data: data + b"nonsense", "damaged: line 3", "x..."),
        (lambda data: data + b"\xff\x00\n", "damaged", "x..."),
        (lambda data: data + b"[1]\n" + b"[" * 5000 + b"\n", "damaged", "x..."),
        (lambda data: data[:-9] + b"\n", "damaged: line 2", "...."),
        (lambda data: data.replace(b"[1, 2]", b"[3, 2]"), "damaged", "...."),
        (lambda data: data.replace(b'"a.c"', b"7"), "damaged", "...."),
        (lambda data: data.replace(b'"done"', b'"done", "by": "me"'), "damaged", "...."),
        (lambda data: data + b"<<<<<<< ours\n=======\n>>>>>>> theirs\n", "merge conflict at line 3", "x..."),
        (lambda data: data.replace(b": 2}", b": 3}", 1), "needs a newer xreftui", "...."),
        (lambda data: b"int main(void);", "not a marks file", "...."),
    ],
)
def test_a_faulty_file_is_reported_and_never_written(path, spoil, words, readable):
    earlier = mark(load(CALLS), path, "x...")
    sound = path.read_bytes()
    path.write_bytes(spoil(sound))
    store = load(CALLS)
    opened = review(store, path)
    assert [words in problem for problem in opened.problems] == [True]
    for instance in (opened, earlier):
        with pytest.raises(XreftuiError, match=words):
            instance.set_mark(refs(2), Mark.DONE)
        tidy(instance)
    assert (marks(store), path.read_bytes()) == (readable, spoil(sound))
    path.write_bytes(sound)
    opened.set_mark(refs(2), Mark.DONE)
    assert (marks(store), opened.problems) == ("x.x.", [])


def test_a_file_saved_by_another_editor_is_sound(path):
    mark(load(CALLS), path, "x...")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip())
    mark(load(CALLS), path, "x..!")
    assert shown(load(CALLS), path) == "x..!"


def test_any_text_comes_back_as_it_was(path):
    note = 'two\nlines "quoted" \\ \u2028 \x1b[31m <<<<<<< 日本語 $(x)'
    listed = [Row('odd\n"name\udcff.c', 1, b"get(\xe9, \x00);", "f")]
    tidy(mark(load(listed), path, "x", note))
    store = load(listed)
    assert (shown(store, path), store.notes) == ("x", {0: note})
    assert "日本語" in path.read_text("utf-8")


def test_closing_sorts_the_file_and_keeps_its_link_and_permissions(tmp_path, path):
    (tmp_path / "link").symlink_to(path)
    opened = review(load(CALLS), tmp_path / "link")
    for ref, state in ((3, Mark.DONE), (2, Mark.DONE), (0, Mark.DONE), (2, Mark.NONE), (3, Mark.FLAGGED)):
        opened.set_mark(refs(ref), state)
    path.chmod(0o640)
    tidy(opened)
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    assert [(line["path"], line["mark"]) for line in lines[1:]] == [("a.c", "done"), ("b.c", "flagged")]
    assert ((tmp_path / "link").is_symlink(), path.stat().st_mode & 0o777) == (True, 0o640)


def test_git_merges_the_marks_of_two_people(tmp_path):
    base, ours, theirs = (tmp_path / name for name in ("base", "ours", "theirs"))
    tidy(mark(load(CALLS), base, "x..."))
    for copy, wanted in ((ours, "x.!."), (theirs, "xx.x")):
        tidy(mark(load(CALLS), Path(shutil.copy(base, copy)), wanted))
    subprocess.run([require("git"), "merge-file", "--union", ours, base, theirs], check=True)
    assert shown(load(CALLS), ours) == "xx!x"


def test_verdicts_that_a_merge_left_at_odds_ask_for_a_recheck(tmp_path, path):
    mark(load(CALLS), tmp_path / "ours", "x..x", "fine")
    mark(load(["/p/" + spec for spec in CALLS]), tmp_path / "theirs", "!..x", "racy")
    path.write_bytes((tmp_path / "ours").read_bytes() + (tmp_path / "theirs").read_bytes())
    store = load(CALLS)
    assert (shown(store, path), store.notes[0]) == ("?..x", "fine | racy")


def test_a_version_1_file_is_read():
    store = load(
        [
            "src/pool.c:grow:    lock(&pool->mutex);",
            "src/pool.c:grow:    lock(&pool->mutex);",
            "src/pool.c:reset:    lock(&pool->mutex);",
            "src/queue.c:push:  lock(queue);",
            "src/queue.c:pop:  if (lock(queue))",
        ]
    )
    opened = review(store, Path(__file__).with_name("version1.marks"))
    assert (marks(store), opened.problems, absent(opened)) == (".x!.?", [], 1)
    assert store.notes == {2: "never unlocked — see the early return", 3: "ask about the timeout"}


@pytest.mark.parametrize(
    ("verdicts", "wanted", "note"),
    [
        ([("flagged", "racy"), ("done", None)], "?", "racy"),
        ([("flagged", "racy"), ("done", "fine")], "?", "racy | fine"),
        ([("flagged", "racy"), ("done", "racy"), ("done", "fine")], "x", "fine"),
        ([("flagged", "racy"), ("todo", None), ("done", "fine")], "x", "fine"),
    ],
)
def test_version_1_lines_that_no_one_edit_can_join_were_merged(path, verdicts, wanted, note):
    lines = [{"path": "a.c", "function": "g", "text": "get(y);", "mark": mark, "note": note} for mark, note in verdicts]
    path.write_text("".join(json.dumps(line) + "\n" for line in [{"xreftui-marks": 1}, *lines]))
    for ref in (0, 1):
        opened = review(store := load(CALLS), path)
        assert (marks(store)[2], set(store.notes[2].split(" | "))) == (wanted, set(note.split(" | ")))
        opened.set_mark(refs(ref), Mark.DONE)
        tidy(opened)


def test_a_scripts_first_marks_are_the_lines_that_the_screen_would_leave(tmp_path):
    specs = ["b.c:g:put(x);", "a.c:g:get(y);", "a.c::get(y);", "a.c:f:get( y);", "a.c:g:get(y);", "a.c:f:é"]
    written = []
    for is_watched in (True, False):
        store, path = load(specs), tmp_path / f"{is_watched}.marks"
        opened = review(store, path)
        opened.is_watched = is_watched
        assert opened.set_mark(refs(0, 1, 3, 4, 5), Mark.DONE) == 5
        tidy(opened)
        written.append([json.loads(line) | {"marked": None} for line in path.read_text().splitlines()])
        assert shown(load(specs), path) == "xx.xxx"
    assert written[0] == written[1]
