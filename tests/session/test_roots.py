"""Every question has the same root from any folder of a checkout."""

import pytest

from tests.browse.keys import using
from tests.building import printed, xreftui
from tests.checkout.test_tracked import git
from tests.checkout.trees import tree
from tests.e2e.terminal import PROGRAM, Terminal
from xreftui.session.roots import root_for

FILES = {
    "lib/u.py": "def helper():\n    pass\n\n\ndef unused():\n    pass\n",
    "app/m.py": "from lib.u import helper\n\n\ndef main():\n    print('é', helper())\n",
    "u.py": "def namesake():\n    pass\n",
}


@pytest.fixture
def top(tmp_path):
    tree(tmp_path, FILES)
    git(tmp_path, "init", "-q")
    git(tmp_path, "add", "-A")
    return tmp_path


def functions(*arguments, cwd):
    return [(row["path"], row["function"]) for row in printed(*arguments, cwd=cwd)]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        (["-s", "helper"], [("app/m.py", None), ("app/m.py", "main"), ("lib/u.py", "helper")]),
        (["--at", "u.py:1:5", "--relation", "callers"], [("app/m.py", "main")]),
        (["--at", "../app/m.py:5:16", "--relation", "definitions"], [("lib/u.py", "helper")]),
        (["--at", "app/m.py:5:16", "--relation", "definitions"], [("lib/u.py", "helper")]),
        (["--unreferenced"], [("lib/u.py", "unused"), ("u.py", "namesake")]),
        (["--unreferenced", "."], [("lib/u.py", "unused")]),
        (["--functions", "u.py"], [("lib/u.py", "helper"), ("lib/u.py", "unused")]),
        (["../app"], [("app/m.py", "main")]),
        (["-s", "helper", "--root", "."], [("u.py", "helper")]),
    ],
)
def test_a_subfolder_asks_the_whole_repository_and_its_paths_come_first(top, question, expected):
    assert functions(*question, cwd=top / "lib") == expected


def test_quickfix_and_pick_open_from_the_current_folder(top):
    rows = xreftui("-s", "helper", "--print", "quickfix", cwd=top / "lib").stdout.splitlines()
    assert [row.split(":")[:3] for row in rows] == [
        ["../app/m.py", "1", "19"],
        ["../app/m.py", "5", "17"],
        ["u.py", "1", "5"],
    ]
    with Terminal(f"{PROGRAM} -s main --pick >../picked", cwd=top / "lib") as terminal:
        terminal.expect("def main")
        terminal.send("\r\r")
        terminal.expect(lambda: (top / "picked").read_text())
    assert (top / "picked").read_text() == "../app/m.py:4\n"


def test_a_rename_and_its_undoing_reach_the_whole_repository(top):
    assert xreftui("-s", "helper", "--replace", "aid", "--write", cwd=top / "lib").returncode == 0
    assert {name: (top / name).read_text() for name in FILES} == {
        name: text.replace("helper", "aid") for name, text in FILES.items()
    }
    assert xreftui("--undo", cwd=top / "app").returncode == 0
    assert {name: (top / name).read_text() for name in FILES} == FILES


def test_the_index_and_trust_are_the_repositorys(top):
    assert xreftui("--index", cwd=top / "lib").stdout.startswith(f"{top}: 3 files")
    assert f"trusted {top}:" in xreftui("--trust", cwd=top / "lib").stderr


def test_outside_a_repository_the_nearest_index_is_the_root(tmp_path):
    tree(tmp_path, FILES)
    assert root_for(tmp_path / "lib") == tmp_path / "lib"
    assert xreftui("--index", cwd=tmp_path).returncode == 0
    assert functions("-s", "helper", "--relation", "callers", cwd=tmp_path / "lib") == [("app/m.py", "main")]
    with Terminal(PROGRAM, cwd=tmp_path / "lib") as terminal:
        terminal.expect("functions", "app", "lib")
    assert xreftui("--index", "--root", "lib", cwd=tmp_path).returncode == 0
    assert root_for(tmp_path / "lib") == tmp_path / "lib"


def test_a_repository_of_dotfiles_is_the_root_only_of_what_it_tracks(private_home):
    tree(private_home, ["bin/tool.py", "project/a.py"])
    git(private_home, "init", "-q")
    git(private_home, "add", "bin")
    assert [root_for(private_home / name) for name in ("bin", "project")] == [private_home, private_home / "project"]


def test_an_ignored_current_folder_is_said_not_to_be_searched(top):
    tree(top, {".gitignore": "out/\n", "out/x.py": "def built():\n    pass\n"})
    done = xreftui("-s", "built", "--print", "json", cwd=top / "out")
    assert done.returncode == 1 and "out/ is hidden or ignored" in done.stderr
    assert functions("out", cwd=top) == [("x.py", "built")]


def test_a_rename_from_an_ignored_folder_leaves_the_repository_around_it_alone(top):
    tree(top, {".gitignore": "out/\n", "out/x.py": "from lib.u import helper\n"})
    done = xreftui("-s", "helper", "--replace", "aid", "--write", cwd=top / "out")
    assert done.returncode == 2 and "out/ is hidden or ignored" in done.stderr
    assert (top / "lib/u.py").read_text() == FILES["lib/u.py"]


def test_a_listing_of_a_subfolder_renames_no_definition_that_is_used_beyond_it(top):
    def rename(row, name, *arguments):
        return xreftui("--highlight", name, "--replace", "new", "--write", *arguments, stdin=row, cwd=top / "lib")

    (top / "u.py").unlink()
    refused = rename("u.py:1:def helper():\n", "helper")
    assert refused.returncode == 2 and f"--root {top} takes it into account" in refused.stderr
    assert (top / "lib/u.py").read_text() == FILES["lib/u.py"]
    assert rename("u.py:1:def helper():\n", "helper", "--root", top, "--include", "unlisted").returncode == 0
    assert (top / "app/m.py").read_text() == FILES["app/m.py"].replace("helper", "new")
    assert xreftui("--undo", cwd=top).returncode == 0
    assert rename("u.py:5:def unused():\n", "unused").returncode == 0


async def test_the_screen_refuses_that_too(top, monkeypatch):
    (top / "lib/hits.txt").write_text("u.py:1:def helper():\n")
    monkeypatch.chdir(top / "lib")
    async with using("hits.txt", "--highlight", "helper") as user:
        await user.press(*"%new", "enter")
        await user.until(lambda: "app/m.py has the name too" in user.browser.message)
        assert not user.browser.dialog
