"""A program written against the release keeps working: both versions run the same commands, and must agree.

Fields may be added to JSON, and columns to the end of CSV. Messages on standard error are free to change.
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

from tests.conftest import PROJECT

RELEASE = "9f7e6c7"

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
    *(f"x --root src -s run --relation {name} --print json" for name in ("definitions", "declarations", "overrides")),
    "x --root src -s Job --relation derived --print json",
    "x --root src --at connections.cpp:16:30 --print json",
    "x --root src --unreferenced --print json",
    "sed -i.old '1s/^/\\\n/; s/mutex_unlock(&/mutex_unlock( \\&/' src/queue.cpp; rm src/connections.cpp;"
    " x mutex_unlock.grep.txt --print json",
    "sed 1,2d mutex_unlock.grep.txt >a; sed '$d' mutex_unlock.grep.txt >b; x b --since a --print json",
    "x mutex_unlock.grep.txt -q path:queue --mark flagged && x mutex_unlock.grep.txt -q is:flagged --print json",
    "x run.kythe.txt --marks m --mark done && x run.kythe.txt --marks m -q path:job --mark todo --print markdown",
    "printf 'a.c:1:=1+1\\033[2J\\n' | x --print csv",
    "echo 'a.c:3:7: warning: unused variable x' | x --print json",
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


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    command = ["git", "-C", PROJECT, "archive", RELEASE, "xreftui", "demo_data"]
    if not shutil.which("git") or (archive := subprocess.run(command, capture_output=True)).returncode:
        pytest.skip("the release is not in this copy's git history")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(folder)
    return folder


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
    if script.endswith("json"):
        old, new = ([json.loads(line) for line in text.splitlines()] for text in (then, now))
        assert [{field: row[field] for field in old[0]} for row in new] == old
    elif script.endswith("csv"):
        old, new = (list(csv.reader(io.StringIO(text))) for text in (then, now))
        assert [row[: len(old[0])] for row in new] == old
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
        lists = re.findall(r"^ +(--\w+) .*: (\w+(?:, [\w-]+)+)", text, re.MULTILINE)
        return {
            *re.findall(r"(?<= )--?[a-z][\w-]*", text),
            *((f, v) for f, values in lists for v in values.split(", ")),
        }

    assert {("--print", "csv"), ("--format", "cscope"), "-s"} < offered(then) <= offered(now)


def test_the_two_versions_are_not_the_same_code(both, release):
    (_, then), (_, now) = both(f"{shlex.quote(sys.executable)} -Pc 'import xreftui; print(xreftui.__file__)'")
    assert then.startswith(str(release)) and now.startswith(str(PROJECT))
