"""A program written against the release keeps working: both versions run the same commands, and must agree.

Fields may be added to JSON, and columns to the end of CSV. A quickfix row may have its real column in place of 1.
Messages on standard error are free to change.
"""

import csv
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile

import pytest

from tests.building import printed, xreftui
from tests.checkout.trees import tree
from tests.conftest import PROJECT
from tests.review.project import SOURCES, Project

RELEASE = "5a15394"
FIRST_RELEASE = "9f7e6c7"  # which wrote version 1 of the marks format

CALLERS = "-s grow --relation callers --depth 2 -q '!path:server.cpp'"  # the release missed a constructor's call there

# Each is a shell script, run in a copy of the release's demo. `x` is the version under test.
SCRIPTS = [
    *(f"x . --root src --print {form}" for form in ("json", "csv", "functions", "quickfix", "markdown")),
    "x . --no-root --print json",
    "x --demo -q 'path:pool !kind:comment' --print csv",
    "gzip <mutex_unlock.grep.txt | x --format grep --highlight mutex_unlock --print json",
    "x mutex_lock.cscope.txt -q countreq --print functions",
    "x mutex_lock.cscope.txt -q countreqeust --print functions",
    "x grow.opengrok.txt --root src --file pool.cpp --print json",
    "x --command 'grep -nw run src/job.cpp src/server.cpp' -q 'text:pool kind:call' --print json",
    "cd src; x -s mutex_lock -s mutex_unlock -q 'has:mutex_lock !has:mutex_unlock' --print json",
    *(f"x --root src -s run --relation {name} --print json" for name in ("definitions", "declarations")),
    "x --root src -s run --relation overrides --print json | sort",
    """x --root src -s Job --relation derived --print json | sed 's/"depth": *1/"depth": null/'""",
    "x --root src --at connections.cpp:16:30 --print json",
    "x --root src --unreferenced --print json",
    "sed -i.old '1s/^/\\\n/; s/mutex_unlock(&/mutex_unlock( \\&/' src/queue.cpp; rm src/connections.cpp;"
    " x mutex_unlock.grep.txt --print json",
    "sed 1,2d mutex_unlock.grep.txt >a; sed '$d' mutex_unlock.grep.txt >b; x b --since a --print json",
    "x mutex_unlock.grep.txt -q path:queue --mark flagged && x mutex_unlock.grep.txt -q is:flagged --print json",
    "x run.kythe.txt --marks m --mark done && x run.kythe.txt --marks m -q path:job --mark todo --print markdown",
    "printf 'a.c:1:=1+1\\033[2J\\n' | x --print csv",
    "echo 'a.c:3:7: warning: unused variable x' | x --print json",
    *(f"cd src; x {CALLERS} --print {form}" for form in ("json", "tree", "dot", "quickfix")),
    "cd src; x --functions pool.cpp --print json",
    "git init -q; cd src; x --root . -s grow --print json",
    "git init -q; cd src; grep -nw grow *.cpp | x --print json",
]
FAILURES = [
    ("x --print json </dev/null", 1),
    ("x . -q text:nonesuch --print json", 1),
    ("x -s nonesuch --print json", 1),
    ("x absent --print json", 2),
    ("echo 'Dear reader,' | x --print json", 2),
    ("x --command 'cat mutex_unlock.grep.txt; exit 3' --print json", 2),
    ("x . --print nonesuch", 2),
    ("x -s run --no-root --print json", 2),
    ("x . -q kind:nonesuch --print json", 2),
]


def unpacked(commit, folder):
    command = ["git", "-C", PROJECT, "archive", commit, "xreftui", "demo_data"]
    if not shutil.which("git") or (archive := subprocess.run(command, capture_output=True)).returncode:
        pytest.skip("the release is not in this copy's git history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(folder)
    return folder


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    return unpacked(RELEASE, tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="session")
def first_release(tmp_path_factory):
    return unpacked(FIRST_RELEASE, tmp_path_factory.mktemp("first-release"))


@pytest.fixture
def both(release, tmp_path):
    """Gives a script's status and output under the release, then under today's code."""

    def start(script, code, name):
        here = shutil.copytree(release / "demo_data", tmp_path / name / "demo")
        private = {f"XDG_{kind}_HOME": str(tmp_path / name / kind) for kind in ("STATE", "CACHE")}
        return subprocess.Popen(
            ["bash", "-c", f'x() {{ {shlex.quote(sys.executable)} -P -m xreftui "$@"; }}; {script}'],
            cwd=here,
            env=os.environ | private | {"PYTHONPATH": str(code), "HOME": str(tmp_path / name)},
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(script):
        started = start(script, release, "then"), start(script, PROJECT, "now")
        outputs = [process.communicate()[0] for process in started]
        return [(process.returncode, output) for process, output in zip(started, outputs, strict=True)]

    return run


def assert_compatible(script, then, now):
    if "--print json" in script.rpartition(";")[2].rpartition("&&")[2]:
        old, new = ([json.loads(line) for line in text.splitlines()] for text in (then, now))
        for row in (*old, *new):
            row["marked_at"] = bool(row["marked_at"])  # the two runs mark at different moments
        assert [{field: row[field] for field in old[0]} for row in new] == old
    elif script.endswith("csv"):
        old, new = (list(csv.reader(io.StringIO(text))) for text in (then, now))
        assert [row[: len(old[0])] for row in new] == old
    elif script.endswith("quickfix"):
        assert re.sub(r"(?m)^([^:]*:\d+):\d+:", r"\1:1:", now) == then
    else:
        assert now == then


@pytest.mark.parametrize("script", SCRIPTS)
def test_the_output_is_as_released(both, script):
    (old_status, then), (status, now) = both(script)
    assert then and status == old_status == 0
    assert_compatible(script, then, now)


@pytest.mark.parametrize(("script", "expected"), FAILURES)
def test_the_status_is_as_released(both, script, expected):
    (old_status, then), (status, now) = both(script)
    assert (status, bool(now)) == (old_status, bool(then)) and status == expected
    assert_compatible(script, then, now)


def test_every_released_option_and_value_is_still_offered(both):
    (_, then), (_, now) = both("COLUMNS=999 x --help")

    def offered(text):
        lists = re.findall(r"^ +(--\w+) [^(\n]*: (\w+(?:, [\w-]+)+)", text, re.MULTILINE)
        return {
            *re.findall(r"(?<= )--?[a-z][\w-]*", text),
            *((f, v) for f, values in lists for v in values.split(", ")),
        }

    assert {("--print", "csv"), ("--format", "cscope"), "-s"} < offered(then) <= offered(now)


def test_the_two_versions_are_not_the_same_code(both, release):
    (_, then), (_, now) = both(f"{shlex.quote(sys.executable)} -Pc 'import xreftui; print(xreftui.__file__)'")
    assert then.startswith(str(release)) and now.startswith(str(PROJECT))


@pytest.mark.parametrize("marks", [[], ["--marks", "../audit.marks"]], ids=["default place", "named"])
@pytest.mark.parametrize("in_repository", [True, False], ids=["repository", "indexed tree"])
@pytest.mark.parametrize("version", ["first_release", "release"])
def test_marks_that_a_release_stored_from_a_subfolder_open_whole(request, tmp_path, version, in_repository, marks):
    if in_repository:
        Project(tmp_path)
    tree(tmp_path, SOURCES | {"lib/pool.c": SOURCES["src/pool.c"]})
    search, folder = ["-s", "take", *marks], tmp_path / "src"
    environment = os.environ | {"PYTHONPATH": str(request.getfixturevalue(version))}
    for query, state in (("shrink", "done"), ("push", "flagged")):
        command = [sys.executable, "-P", "-m", "xreftui", *search, "-q", query, "--mark", state]
        subprocess.run(command, cwd=folder, env=environment, check=True)
    assert xreftui("--index", cwd=tmp_path).returncode == 0

    def marked(*arguments, cwd):
        return [(row["path"], row["line"], row["mark"]) for row in printed(*arguments, cwd=cwd) if row["mark"]]

    done = [("src/pool.c", 12, "done"), ("src/pool.c", 14, "done")]
    assert marked(*search, cwd=folder) == [*done, ("src/queue.c", 3, "flagged"), ("src/queue.c", 4, "flagged")]
    assert xreftui(*search, "-q", "push", "--mark", "todo", cwd=folder).returncode == 0
    assert marked(*search, cwd=tmp_path / "lib") == done
    if marks:
        assert marked("audit.marks", cwd=tmp_path) == done
