"""A checkout may be a stranger's: no program is taken from it, and its links lead no read outside."""

import os
import shlex

import pytest

from tests.building import printed
from tests.checkout.trees import tree
from tests.conftest import require
from tests.e2e.terminal import PROGRAM, Terminal


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def root(tmp_path):
    """Its programs leave the file `ran` beside it."""
    root = tree(tmp_path / "root", {"sub/a.c": "lock();\n", ".git/HEAD": ""}).root
    for folder in ("", "bin/", "sub/"):
        for name in ("rg", "vim", "xclip", "helper"):
            script(root / f"{folder}{name}", f": >{tmp_path}/ran")
    return root


@pytest.mark.parametrize("entry", ["", ".", "{root}/bin", "{root}/../link"])
@pytest.mark.parametrize("folder", ["", "sub"])
def test_a_search_never_runs_the_checkouts_ripgrep(root, monkeypatch, entry, folder):
    (root.parent / "link").symlink_to(root / "bin")
    monkeypatch.setenv("PATH", entry.format(root=root), prepend=os.pathsep)
    assert len(printed("-s", "lock", cwd=root / folder)) == 1
    assert not (root.parent / "ran").exists()


def test_nor_is_the_editor_or_the_clipboard_taken_from_it(root, tmp_path):
    script(tmp_path / "mine/vim", f"helper; : >{tmp_path}/edited")
    path = shlex.quote(f":{root}/bin:{tmp_path}/mine")
    with Terminal(f"PATH={path} EDITOR=vim DISPLAY=:none {PROGRAM} -s lock", root) as terminal:
        terminal.expect("1 ref")
        terminal.send("ye")
        terminal.expect(lambda: (tmp_path / "edited").exists() or (tmp_path / "ran").exists())
    assert not (tmp_path / "ran").exists()


def test_a_home_folder_is_no_strangers(private_home, monkeypatch):
    tree(private_home, {"a.c": "lock();\n"})
    script(private_home / "bin/rg", f': >{private_home}/ran; exec {require("rg")} "$@"')
    monkeypatch.setenv("PATH", f"{private_home}/bin")
    assert printed("-s", "lock", cwd=private_home) and (private_home / "ran").exists()


@pytest.mark.parametrize("with_ripgrep", [True, False])
@pytest.mark.parametrize("name", [".gitignore", "sub/.ignore", ".rgignore", ".git/info/exclude"])
def test_an_ignore_file_linked_from_outside_is_not_read(tmp_path, monkeypatch, with_ripgrep, name):
    monkeypatch.setenv("PATH", os.path.dirname(require("rg")) if with_ripgrep else str(tmp_path / "none"))
    tree(tmp_path, {"outside": "a.c\n", "root/inside": "b.c\n", "root/.git/info/x": ""})
    root = tree(tmp_path / "root", {"sub/a.c": "lock();\n", "sub/b.c": "lock();\n"}).root
    (root / name).symlink_to(tmp_path / "outside")
    (root / "sub/.gitignore").symlink_to("../inside")
    assert [row["path"] for row in printed("-s", "lock", cwd=root)] == ["sub/a.c"]
