"""Nothing needs a call that macOS lacks. Every process that these tests start has those calls taken away."""

import errno
import subprocess
import sys

import pytest
import xattr

from tests.building import printed, xreftui
from tests.conftest import PROJECT
from tests.rewrite.projects import git, read, write

POOL = b"int grow(int n) { return n; }\n\nint fill(int n) { return grow(n); }\n"
PRESSING = """
import asyncio, sys
from tests.browse.keys import using

async def main():
    async with using("--root", sys.argv[1], "-s", "grow", "-q", "kind:call") as user:
        await user.press(*sys.argv[2:])
        await user.until(lambda: len(user.browser.steps) > 1 or user.browser.message_is_error)
        await user.press()
        print(len(user.browser.steps), user.step.session.errors, user.step.outline.total > 0)

asyncio.run(main())
"""


@pytest.fixture(autouse=True)
def without_linux(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(PROJECT / "tests/without_linux"))


def python(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *arguments], cwd=PROJECT, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("import inotify_simple", "ModuleNotFoundError"),
        ("import os; os.listxattr", "AttributeError"),
        ("import ctypes; ctypes.CDLL(None).mallopt", "AttributeError"),
        ("from xreftui.index import watch; watch._is_local(watch.Path('/'))", "FileNotFoundError"),
    ],
)
def test_the_calls_are_really_gone(code, error):
    assert python(code).stderr.splitlines()[-1].startswith(error)


@pytest.mark.parametrize("keys", [["tab", "("], ["tab", "r"], ["S", *"fill", "enter"]], ids=["(", "r", "S"])
def test_the_screen_asks_questions_of_an_indexed_checkout(tmp_path, keys):
    git(write(tmp_path, {"pool.c": POOL}), "init")
    assert xreftui("--index", cwd=tmp_path).returncode == 0
    done = python(PRESSING, tmp_path, *keys)
    assert (done.stdout, done.stderr) == ("2 [] True\n", "")


def test_a_listing_large_enough_for_a_second_process_is_read(tmp_path):
    rows = "".join(f"src/pool.c:{line}:\tgrow(pool, {line}); /* {'-' * 80} */\n" for line in range(1, 50_001))
    (row,) = printed("-", "--no-root", "-q", "text:49999", stdin=rows, cwd=tmp_path)
    assert row["line"] == 49_999


def test_a_rewrite_of_more_files_than_may_be_open_keeps_their_extended_attributes(tmp_path):
    files = {f"{number}.c": b"void f%d(void) { grow(1); }\n" % number for number in range(300)}
    tagged = write(tmp_path, files) / "7.c"
    try:
        xattr.setxattr(tagged, "user.tag", b"red")
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        pytest.skip("this file system has no extended attributes")
    assert xreftui("-s", "grow", "--replace", "expand", "--write", cwd=tmp_path).returncode == 0
    assert read(tmp_path) == {path: text.replace(b"grow", b"expand") for path, text in files.items()}
    assert xattr.getxattr(tagged, "user.tag") == b"red"
    assert xreftui("--undo", cwd=tmp_path).returncode == 0
    assert read(tmp_path) == files and xattr.getxattr(tagged, "user.tag") == b"red"
