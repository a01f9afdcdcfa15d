"""What the screen shows of calls, classes and changes, in a small terminal."""

import subprocess
import threading

import pytest

from tests.conftest import require
from tests.ui.driving import browsing
from xreftui.analysis.analysis import Analysis

SMALL = 80, 24
WRITERS = "".join(
    f"static int write_{n}(int n)\n{{\n\treturn {n}00;\n}}\nstruct file_operations f{n} = {{ .write = write_{n} }};\n"
    for n in range(3)
)
KERNEL = {
    "fs.h": "struct file_operations { int (*write)(int); };\n#define TWICE(call) (call + call)\n",
    "drivers.c": '#include "fs.h"\n' + WRITERS,
    "vfs.c": """\
#include "fs.h"
int vfs_write(struct file_operations *f) { return f->write(1); }
int ksys_write(void) { return TWICE(vfs_write(0)); }
int sys_write(void) { return ksys_write(); }
""",
}
BEFORE = (
    "def gone():\n    return 'old'\n\n\ndef kept(n):\n    n += 1\n    return n\n\n\ndef user():\n    return kept(2)\n"
)
AFTER = "def kept(n):\n    n += 5\n    n *= 2\n    return n\n\n\ndef user():\n    return kept(2)\n"


@pytest.fixture
def project(tmp_path, monkeypatch):
    def write(files):
        for name, text in files.items():
            (tmp_path / "project" / name).write_text(text)

    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return write


def git(*words):
    author = "-c", "user.name=A", "-c", "user.email=a@example.invalid"
    return subprocess.run([require("git"), *author, *words], check=True, capture_output=True, text=True).stdout


@pytest.fixture
def edited(project):
    project({"a.py": BEFORE, "b.py": "def lost():\n    return 'whole file'\n"})
    for words in (["init"], ["add", "."], ["commit", "-m", "a"], ["rm", "b.py"]):
        git(*words)
    project({"a.py": AFTER})


async def test_a_call_through_a_pointer_keeps_its_name_and_previews_each_callee(project):
    project(KERNEL)
    async with browsing("-s", "sys_write", "--relation", "callees", "--depth", "3", size=SMALL) as screen:
        await screen.press("G")
        assert "file_operations.write?" in screen.cursor and "not known: what" in screen.text
        await screen.press("l", "j", "j")
        await screen.until("return 100;")
        assert "drivers.c:7" in screen.text and "f->write(1)" in screen.text
        await screen.press("enter")
        await screen.until("vfs.c:2")


async def test_the_class_and_the_count_give_way_to_a_name(project):
    name = "test_parse_access_symbol_at_end"
    project({"a.py": f"def f(): pass\nclass TestLexer:\n  def {name}(self):\n    f()\n    f()\n"})
    async with browsing("-s", "f", "--relation", "callers", size=SMALL) as screen:
        await screen.press("G")
        assert screen.cursor == f"▸ {name}"


async def test_about_a_row_expands_its_macro_on_another_thread(project, monkeypatch):
    threads, expansions = set(), Analysis.expansions
    monkeypatch.setattr(Analysis, "expansions", lambda *a: threads.add(threading.current_thread()) or expansions(*a))
    project(KERNEL)
    async with browsing("-s", "vfs_write", "--relation", "callers") as screen:
        await screen.press("G", "i")
        await screen.until("( vfs_write ( 0 ) + vfs_write ( 0 ) )")
    assert threads and threading.main_thread() not in threads


async def test_a_long_message_is_read_whole_under_the_rows(project):
    message = "Local variable `n` is assigned to but never used anywhere at all"
    project({"a.py": AFTER, "lint": f"a.py:2:5: F841 {message}\n"})
    async with browsing("lint", "--root", ".", size=SMALL) as screen:
        pane = " ".join(line[33:-1] for line in screen.text.splitlines())
        assert message in " ".join(pane.split())


async def test_a_long_notice_is_whole_and_leaves_the_keys(project):
    project({"a.py": "import outside\nclass A(outside.SomeFrameworkBaseClass, dict): pass\nclass B(A): pass\n"})
    async with browsing("-s", "B", "--relation", "bases", "--depth", "all", size=SMALL) as screen:
        *_, notice, status, keys = screen.text.splitlines()
        assert "the checkout" in notice and "refs" in status and "{ derived" in keys and "q quit" in keys
        await screen.press("j")
        assert "⚠ A derives" not in screen.text and screen.text.splitlines()[-3].startswith("╰")


async def test_changes_are_a_list_and_each_shows_its_old_and_new_text(edited):
    async with browsing("--affected", size=SMALL) as screen:
        await screen.until("- def gone():")
        assert screen.cursor.split() == ["gone", "deleted"] and "1 modified" in screen.text
        assert "user" not in screen.text and " gone ·" not in screen.text and "✗" not in screen.text
        await screen.press("j")
        await screen.until("2+     n += 5")
        assert "-     n += 1" in screen.text and "4      return n" in screen.text
        await screen.press("G", "i", "escape", "e")
        await screen.until("return 'whole file'")
        assert "lost is deleted, so there is nothing to edit" in screen.text and "⚠" not in screen.text
        await screen.press("R")
        await screen.until(lambda: screen.browser.step.reloaded)
        assert not screen.browser.message_is_error


async def test_a_row_of_a_diff_shows_the_lines_that_it_replaced(edited, project):
    project({"patch": git("diff", "a.py")})
    async with browsing("patch", "--root", ".", size=SMALL) as screen:
        await screen.until("- def gone():")
        await screen.press("enter", "G")
        await screen.until("-     n += 1")
        assert "2+     n += 5" in screen.text and "3+     n *= 2" in screen.text


async def test_a_place_opens_on_the_definition(project):
    project({"CHANGES.md": "Call work.\n", "a.py": "from b import work\nwork()\n", "b.py": "def work(): pass\n"})
    async with browsing("--at", "a.py:2:1", size=SMALL) as screen:
        await screen.until("b.py:1 ─")
