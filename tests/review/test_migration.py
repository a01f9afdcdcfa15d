"""Marks open whole that the releases of format 1 and format 2, taken from git history, have just written."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.conftest import PROJECT, require

RELEASES = {1: "9f7e6c7", 2: "5a15394"}
FLAGGED = {"take(q);": ("flagged", None)}
MARKED = FLAGGED | {"take(b);": ("done", None)}
LISTING = "src/pool.c:12:\ttake(b);\nsrc/pool.c:14:\t\ttake(b + 1);\nsrc/queue.c:3:\ttake(q);\n"
MANY_SYMBOLS = [
    word for name in ("take", "give", "a_name_too_long_for_the_name_of_a_marks_file") for word in ("-s", name)
]


@pytest.fixture(scope="session")
def releases(tmp_path_factory):
    folders = {version: tmp_path_factory.mktemp("release") for version in RELEASES}
    for version, commit in RELEASES.items():
        archive = subprocess.run([require("git"), "-C", PROJECT, "archive", commit, "xreftui"], capture_output=True)
        if archive.returncode:
            pytest.skip("the releases are not in this copy's git history")
        subprocess.run(["tar", "-x", "-C", folders[version]], input=archive.stdout, check=True)
    return folders


def mark_with(release, search, folder, *edits):
    for state, query in edits or (("done", "text:take(b"), ("flagged", "text:take(q)"), ("todo", "text:take(b text:+")):
        command = [sys.executable, "-P", "-m", "xreftui", *search, "-q", query, "--mark", state]
        environment = os.environ | {"PYTHONPATH": str(release)}
        subprocess.run(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, check=True)


@pytest.mark.parametrize("version", RELEASES)
@pytest.mark.parametrize(
    ("search", "folder", "in_repository"),
    [
        (["-s", "take", "--marks", "../audit.marks"], "src", True),
        (MANY_SYMBOLS, "src", True),
        (["-s", "take"], "src", False),
        (["hits.txt"], "", True),
    ],
    ids=["named", "subfolder", "no repository", "listing"],
)
def test_a_releases_marks_open_whole_and_can_be_changed(
    releases, project, private_home, version, search, folder, in_repository
):
    (project.top / "hits.txt").write_text(LISTING if "hits.txt" in search else "")
    if not in_repository:
        shutil.rmtree(project.top / ".git")
    mark_with(releases[version], search, project.top / folder)
    (written,) = (*project.top.glob("*.marks"), *private_home.rglob("*.marks"))
    assert json.loads(written.read_text().partition("\n")[0]) == {"xreftui-marks": version}
    assert project.marked(*search, folder=folder) == project.marked(written, folder=folder) == MARKED
    project.mark("todo", "shrink", search, folder)
    assert project.marked(*search, folder=folder) == FLAGGED


def test_what_format_2_took_back_from_a_default_file_of_format_1_stays_so(releases, project):
    mark_with(releases[1], ["-s", "take"], project.top / "src")
    mark_with(releases[2], ["-s", "take"], project.top / "src", ("todo", "shrink"))
    assert project.marked("-s", "take") == project.marked("-s", "take", folder="src") == FLAGGED
