"""Marks follow what git renamed, whatever its settings say, and a repository makes it run nothing."""

import os
import shutil
import subprocess

import pytest

from tests.building import xreftui
from tests.conftest import require
from tests.review.project import AUDIT, SOURCES, Project
from xreftui.review.git import Renames

SHRINK = {"take(b);": ("done", None), "take(b + 1);": ("done", None)}
MOVED = {"src/pool.c": "lib/pond é.c", "src/queue.c": "lib/line.c"}
SETTINGS = """
[log]
follow = true
showSignature = true
diffMerges = first-parent
[diff]
renames = false
renameLimit = 1
relative = true
orderFile = absent
ignoreSubmodules = all
[color]
ui = always
[format]
pretty = fuller
[i18n]
logOutputEncoding = UTF-16
[core]
abbrev = 4
"""


def rename_and_edit(project):
    for old, new in MOVED.items():
        project.git("mv", old, new)
        (project.top / new).write_text(SOURCES[old] + "int more;\n")
    project.git("add", "-A")


def followed(top, paths=MOVED):
    renames = Renames(top)
    today = renames.follow(paths)
    assert renames.failures == []
    return today


def add_settings(project, settings):
    with (project.top / ".git/config").open("a") as config:
        config.write(settings)


@pytest.fixture
def outer(project, tmp_path):
    """Has `project` as its submodule `deps/inner`, and no sources of its own."""
    outer = Project(tmp_path / "outer")
    outer.git("rm", "-qr", "src", "lib")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(project.top), "deps/inner")
    outer.commit()
    return outer


def commit_in_submodule(outer, folder, old, new):
    outer.git("-C", folder, "mv", old, new)
    outer.git("-C", folder, "-c", "user.name=first", "-c", "user.email=first@example.invalid", "commit", "-qm", "move")
    outer.commit()


def test_marks_follow_with_log_follow(project):
    project.mark("done", "shrink")
    project.git("config", "log.follow", "true")
    rename_and_edit(project)
    project.commit()
    assert project.marked() == SHRINK


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize("place", ["repository", "user", "environment"])
def test_no_setting_changes_the_answer(project, place, is_committed, tmp_path, monkeypatch):
    rename_and_edit(project)
    if is_committed:
        project.commit()
    if place == "repository":
        add_settings(project, SETTINGS)
    elif place == "user":
        (tmp_path / ".gitconfig").write_text(SETTINGS + "[unclosed\n")
        monkeypatch.setenv("HOME", str(tmp_path))
    else:
        for name in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_CONFIG_COUNT", "GIT_GLOB_PATHSPECS"):
            monkeypatch.setenv(name, "1")
    assert followed(project.top) == MOVED


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a folder away")
def test_marks_follow_in_another_users_repository(project):
    project.mark("done", "shrink")
    rename_and_edit(project)
    project.commit()
    for path in (project.top, *project.top.rglob("*")):
        os.chown(path, 54321, 54321)
    assert project.marked() == SHRINK


def test_marks_follow_in_a_submodule_and_when_that_is_moved(outer):
    outer.mark("done", "shrink")
    commit_in_submodule(outer, "deps/inner", "src/pool.c", "src/pond.c")
    assert outer.marked() == SHRINK
    outer.git("mv", "deps/inner", "vendored")
    assert followed(outer.top, ["deps/inner/src/pool.c"]) == {"deps/inner/src/pool.c": "vendored/src/pond.c"}
    outer.commit()
    commit_in_submodule(outer, "vendored", "src/pond.c", "lib/lake.c")
    assert outer.marked() == SHRINK


def test_a_linked_work_tree_has_its_own_history(project, tmp_path):
    project.git("worktree", "add", "-q", str(tmp_path / "linked"))
    project.git("-C", str(tmp_path / "linked"), "mv", "src/pool.c", "pond.c")
    assert followed(tmp_path / "linked", ["src/pool.c"]) == {"src/pool.c": "pond.c"}


def test_a_deleted_file_and_a_repository_with_no_commit_are_no_failures(project, tmp_path):
    project.git("rm", "-q", "src/pool.c")
    project.commit()
    project.git("init", "-q", str(tmp_path / "new"))
    assert followed(project.top, ["src/pool.c", "never.c"]) == followed(tmp_path / "new") == {}


@pytest.mark.parametrize("is_partial_clone", [False, True])
def test_a_repository_makes_git_run_nothing(project, tmp_path, is_partial_clone):
    witness, script = tmp_path / "ran", tmp_path / "script"
    script.write_text(f"#!/bin/sh\ntouch '{witness}'\n")
    script.chmod(0o755)
    (project.top / ".gitattributes").write_text("* diff=own filter=own\n")
    rename_and_edit(project)
    project.commit()
    asking = [require("git"), "rev-parse", "HEAD~:src/pool.c"]
    blob = subprocess.run(asking, cwd=project.top, capture_output=True, text=True).stdout.strip()
    for hook in ("post-index-change", "reference-transaction", "fsmonitor-watchman"):
        shutil.copy(script, project.top / ".git/hooks" / hook)
    add_settings(
        project,
        f"[core]\nfsmonitor = {script}\npager = {script}\nalternateRefsCommand = {script}\n[gpg]\nprogram = {script}\n"
        f'[log]\nshowSignature = true\n[diff]\nexternal = {script}\n[filter "own"]\nclean = {script}\n'
        f'[diff "own"]\ntextconv = {script}\ncommand = {script}\n[protocol "ext"]\nallow = always\n'
        f'[remote "origin"]\nurl = ext::{script}\npromisor = true\n',
    )
    if is_partial_clone:
        (project.top / ".git/objects" / blob[:2] / blob[2:]).unlink()
    renames = Renames(project.top)
    assert renames.follow(MOVED) == ({} if is_partial_clone else MOVED)
    assert (witness.exists(), bool(renames.failures)) == (False, is_partial_clone)


def test_the_user_is_told_when_git_cannot_answer(project):
    project.mark("done", "shrink")
    rename_and_edit(project)
    add_settings(project, "[unclosed\n")
    said = xreftui(*AUDIT, "--print", "json", cwd=project.top).stderr
    assert "marks cannot follow files that were renamed" in said and "config" in said
