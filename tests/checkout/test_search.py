import os
import subprocess
import threading

import psutil
import pytest

from tests.checkout.trees import tree
from tests.conftest import require
from xreftui.checkout.paths.search import files_with, search

HIT = "grow();\n"
NEVER = threading.Event()


@pytest.fixture(params=["ripgrep", "built in"])
def engine(request, monkeypatch):
    """Runs a test with ripgrep on PATH and without."""
    if request.param == "ripgrep":
        require("rg")
    else:
        monkeypatch.setenv("PATH", "")


def paths(checkout, *words):
    found = [path for path, _ in search(checkout, words or ["grow"], NEVER)]
    assert found == list(files_with(checkout, words or ["grow"], NEVER))
    return found


def lines(checkout, *words):
    return [line for _, hits in search(checkout, words, NEVER) for line, _ in hits]


def test_hits_come_by_file_in_path_order(engine, tmp_path):
    checkout = tree(tmp_path, {"b.c": "x\n\tgrow(grow);  \r\nregrow\ngrow", "a/z.c": HIT, "a.c": "grow_ growth"})
    assert list(search(checkout, ["grow"], NEVER)) == [
        ("a/z.c", [(1, b"grow();")]),
        ("b.c", [(2, b"\tgrow(grow);"), (4, b"grow")]),
    ]


@pytest.mark.parametrize("padding", [0, 50])
def test_words_are_literal(engine, tmp_path, padding):
    checkout = tree(tmp_path, {"a.c": "a.b\naxb\n--files\nA::~A()\noperator[](i)\noperator[] (i)\nnaïve\nx--files\n"})
    words = ["a.b", "--files", "~A", "operator[]", "naïve", "", "a\nb", *(f"unused{n}" for n in range(padding))]
    assert lines(checkout, *words) == [1, 3, 4, 5, 6, 7]
    assert lines(checkout, "") == []


def test_letters_of_any_script_continue_a_word(engine, tmp_path):
    text = "égrow\ngrow名\ngrow\u0301\n“grow”\n→grow\ngrow٣\ngrow²\n".encode() + b"grow\xe9\n\xe9 grow\n"
    assert lines(tree(tmp_path, {"a.txt": text}), "grow") == [4, 5, 7, 9]


def test_byte_order_marks_are_understood(engine, tmp_path):
    checkout = tree(tmp_path, {"a.c": HIT.encode("utf-16"), "b.c": HIT.encode("utf-8-sig")})
    assert [hits for _, hits in search(checkout, ["grow"], NEVER)] == [[(1, b"grow();")]] * 2


def test_hidden_binary_and_linked_files_are_left_out(engine, tmp_path):
    late = HIT + "x\n" * 100_000 + "\0"
    checkout = tree(tmp_path, {"a/a.c": HIT, ".b.c": HIT, ".d/c.c": HIT, "early.o": "\0" + HIT, "late.o": late})
    (tmp_path / "link.c").symlink_to("a/a.c")
    (tmp_path / "link").symlink_to("a")
    os.mkfifo(tmp_path / "fifo")
    assert paths(checkout) == ["a/a.c"]


def test_odd_file_names_survive(engine, tmp_path):
    names = sorted(["-x.c", "a:1:b.c", "new\nline.c", "two words.c", "é.c", os.fsdecode(b"\xe9.c")])
    assert paths(tree(tmp_path, dict.fromkeys(names, HIT))) == names


def test_gitignore_counts_only_inside_a_repository(engine, tmp_path):
    checkout = tree(tmp_path, {".gitignore": "a.c\n", ".ignore": "b.c\n", "a.c": HIT, "b.c": HIT, "c.c": HIT})
    assert paths(checkout) == ["a.c", "c.c"]
    (tmp_path / ".git").mkdir()
    assert paths(checkout) == ["c.c"]


def test_ignore_files_above_the_root_count(engine, tmp_path, private_home):
    tree(private_home, {"config/git/ignore": "global.c\n"})
    tree(tmp_path, {".git/info/exclude": "excluded.c\n", ".gitignore": "*.o\n", ".rgignore": "made/\n"})
    checkout = tree(tmp_path / "sub", dict.fromkeys(["a.c", "a.o", "made/b.c", "excluded.c", "global.c"], HIT))
    assert paths(checkout) == ["a.c"]


def test_the_users_ripgrep_config_is_not_read(engine, tmp_path, private_home, monkeypatch):
    tree(private_home, {"rgrc": "--glob=!*.c\n"})
    monkeypatch.setenv("RIPGREP_CONFIG_PATH", str(private_home / "rgrc"))
    assert paths(tree(tmp_path, {"a.c": HIT})) == ["a.c"]


def test_the_walk_agrees_with_ripgrep(tmp_path, private_home):
    tree(private_home, {".gitconfig": "[core]\n\texcludesFile = ~/mine\n", "mine": "*.mine\n"})
    folders = [
        "",
        "a/",
        "a/b/",
        "a/build/",
        "build/",
        "docs/",
        "docs/x/y/",
        "inner/",
        "inner/a/",
        ".github/",
        "only/d/",
    ]
    names = ["f.c", "f.o", "keep.o", "top.c", "f.mine", "x1.t", "xa.t", "#h", "sp ace", ".hid", "docs", "won.c"]
    files = {folder + name: HIT for folder in folders for name in names if folder + name != "docs"}
    rules = {
        ".git/info/exclude": "f.c\n",
        ".gitignore": "# note\n*.o\n!keep.o\n/top.c\n/build/\ndocs/**/f.*\nx[0-9].t\n\\#h\n!.github\n!f.c\nwon.c  \n",
        ".ignore": "only/*\n!only/d\nonly/d/*.t\n",
        ".rgignore": "!won.c\r\n",
        "a/.gitignore": "!f.o\nb/top.c\ndocs/\n!.hid\nsp ace\n",
        "a/build/.gitignore": "*\n!*.c\n",
        "inner/.git/HEAD": "",
        "inner/.gitignore": "a/*.t\n{f,top}.{c,h}\n",
    }
    checkout = tree(tmp_path, files | rules)
    listed = subprocess.check_output([require("rg"), "--no-config", "--files"], cwd=tmp_path, text=True).splitlines()
    assert sorted(checkout.files()) == sorted(listed)
    assert sorted(paths(checkout)) == sorted(listed)
    assert 30 < len(listed) < len(files) - 30


def test_braces_and_jujutsu_mean_the_same_to_both_searches(engine, tmp_path):
    files = {".jj/x": "", ".gitignore": "*.{o,a}\n\\{x}\n"} | dict.fromkeys(["a.a", "a.c", "a.o", "x", "{x}"], HIT)
    assert paths(tree(tmp_path, files)) == ["a.c", "x"]


def test_more_folders_than_one_run_takes_stay_in_order(engine, tmp_path):
    names = [f"{'x' * 200}{number:03}/{name}" for number in range(200) for name in ("a/a.c", "b.c")] + ["z.c"]
    assert paths(tree(tmp_path, dict.fromkeys(names, HIT))) == names


def test_an_empty_checkout_has_no_hits(engine, tmp_path):
    assert paths(tree(tmp_path, {})) == []


def test_cancelling_ends_the_search(engine, tmp_path):
    cancelled = threading.Event()
    found = search(tree(tmp_path, {"a.c": HIT, "b.c": HIT}), ["grow"], cancelled)
    next(found)
    cancelled.set()
    assert list(found) == []


def fake_ripgrep(folder, script, monkeypatch):
    tree(folder, {"rg": f"#!/bin/sh\n{script}\n"})
    (folder / "rg").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def test_a_slow_ripgrep_streams_and_is_stopped(tmp_path, monkeypatch):
    fake_ripgrep(tmp_path / "bin", "printf './a.c\\0'; exec sleep 600", monkeypatch)
    cancelled = threading.Event()
    found = files_with(tree(tmp_path / "tree", {"a.c": HIT}), ["grow"], cancelled)
    assert next(found) == "a.c"
    cancelled.set()
    assert list(found) == []
    assert "sleep" not in [child.name() for child in psutil.Process().children()]


def test_the_walk_finishes_what_a_failing_ripgrep_left(tmp_path, monkeypatch):
    fake_ripgrep(tmp_path / "bin", "printf './a.c\\0'; echo broken >&2; exit 2", monkeypatch)
    assert paths(tree(tmp_path / "tree", {"a.c": HIT, "b.c": HIT})) == ["a.c", "b.c"]
