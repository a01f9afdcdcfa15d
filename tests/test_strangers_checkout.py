"""A checkout may be a stranger's: no program is taken from it, and its links lead no read outside."""

import os
import shlex
import subprocess

import pytest

from tests.building import printed, xreftui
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


def test_a_folders_name_is_no_option_for_ripgrep(root):
    require("rg")
    tree(root, {"--pre=./helper/b.c": "lock();\n"})
    assert len(printed("-s", "lock", cwd=root)) == 2 and not (root.parent / "ran").exists()


def test_nothing_that_its_git_config_names_is_run(tmp_path):
    """An archive, unlike a clone, may bring a `.git` folder. A search and marks that follow a rename both ask git."""
    root = tree(tmp_path / "root", {"a.c": "lock();\n", ".gitattributes": "* diff=x filter=x\n"}).root
    helper = tmp_path / "helper"
    script(helper, f": >{tmp_path}/ran")

    def git(*arguments):
        subprocess.run([require("git"), "-c", "user.name=A", "-c", "user.email=a@b", *arguments], cwd=root, check=True)

    for step in (("init", "-q"), ("add", "."), ("commit", "-qm", "One")):
        git(*step)
    assert xreftui("-s", "lock", "--mark", "done", cwd=root).returncode == 0
    tree(root, {".gitignore": "gen/\n", "gen/c.c": "lock(1);\n"})
    for step in (("mv", "a.c", "b.c"), ("add", "-f", "gen"), ("commit", "-qm", "Two")):
        git(*step)
    programs = "core.fsmonitor core.pager core.sshCommand diff.external diff.x.command diff.x.textconv gpg.program"
    for setting in (*programs.split(), "filter.x.clean", "filter.x.smudge", "filter.x.process"):
        git("config", setting, str(helper))
    for hook in ("post-index-change", "reference-transaction"):
        script(root / ".git/hooks" / hook, str(helper))
    (root / "b.c").touch()
    assert [(row["path"], row["mark"]) for row in printed("-s", "lock", cwd=root)] == [
        ("b.c", "done"),
        ("gen/c.c", None),
    ]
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
