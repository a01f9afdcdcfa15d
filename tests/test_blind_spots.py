"""Code that is hard to read is read rightly, or the answer says that it was not. All goes through the command line."""

import importlib
import json
import os
import subprocess
from typing import NamedTuple

import pytest

from tests.building import XREFTUI
from tests.conftest import require
from tests.rewrite.projects import git, read, write

TARGET = b"def target():\n    pass\n"
CALLER = b"from lib import target\n\n\ndef caller():\n    target()\n\n\ncaller()\n"
CALLERS = ("-s", "target", "--relation", "callers")
RENAME = ("-s", "target", "--replace", "goal", "--write")
PARSING_MODULES = ["xreftui.syntax.parsing"]


class Answer(NamedTuple):
    status: int
    rows: list[tuple[str, int, str | None]]  # path, line and function, sorted
    said: list[str]  # on standard error


class Checkout:
    def __init__(self, root):
        self.root, self.launcher = root, []

    def commit(self, files):
        write(self.root, files)
        git(self.root, "init", "-q")
        git(self.root, "add", "-Af")
        git(self.root, "-c", "user.name=Ann", "-c", "user.email=ann@example.com", "commit", "-qm", "Add")

    def run(self, *arguments, folder=""):
        command = [*self.launcher, *XREFTUI, *arguments]
        return subprocess.run(command, input="", cwd=self.root / folder, capture_output=True, text=True)

    def ask(self, *arguments, folder=""):
        done = self.run(*arguments, "--print", "json", folder=folder)
        rows = [(row["path"], row["line"], row["function"]) for row in map(json.loads, done.stdout.splitlines())]
        return Answer(done.returncode, sorted(rows, key=lambda row: row[:2]), done.stderr.splitlines())

    def assert_admits(self, cause):
        """`target` is called only where xreftui cannot see, so nothing may rely on its having no caller."""
        callers = self.ask(*CALLERS)
        assert callers.rows == [] and len(callers.said) == 1 and callers.said[0].count(cause) == 1
        unreferenced = self.ask("--unreferenced")
        assert "target" not in [function for _, _, function in unreferenced.rows]
        assert len(unreferenced.said) == 1 and cause in unreferenced.said[0]
        renamed = self.run(*RENAME)
        assert renamed.returncode == 2 and cause in renamed.stderr
        assert (self.root / "lib.py").read_bytes() == TARGET


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path / "project")


@pytest.fixture
def set_limits(tmp_path, monkeypatch):
    """Sets a module's constants in every process that starts from now on, workers included."""
    statements = []

    def set_limits(module, **limits):
        for name, limit in limits.items():
            assert hasattr(importlib.import_module(module), name)
            statements.append(f"import {module}; {module}.{name} = {limit}\n")
        folder = write(tmp_path / "limits", {"sitecustomize.py": "".join(statements).encode()})
        monkeypatch.setenv("PYTHONPATH", str(folder))

    return set_limits


@pytest.mark.parametrize("path", ["app/m.py", ".github/scripts/m.py", "gen/m.py"])
def test_the_only_caller_is_found_wherever_it_is_tracked(checkout, path):
    checkout.commit({"lib/__init__.py": TARGET, path: CALLER, ".gitignore": b"gen/\n"})
    assert checkout.ask(*CALLERS, folder="lib") == (0, [(path, 5, "caller")], [])
    assert checkout.ask("--unreferenced", folder="lib")[:2] == (1, [])
    assert checkout.run(*RENAME, folder="lib").returncode == 0
    assert (checkout.root / path).read_bytes() == CALLER.replace(b"target", b"goal")


def test_a_sparse_checkout(checkout):
    checkout.commit({"lib.py": TARGET, "app/m.py": CALLER})
    git(checkout.root, "sparse-checkout", "set", "--cone", "other")
    checkout.assert_admits("is sparse, and lacks 1 file such as app/m.py")


@pytest.mark.parametrize("shut", ["app/m.py", "app/"])
def test_a_file_or_folder_that_may_not_be_read(checkout, shut):
    checkout.commit({"lib.py": TARGET, "app/m.py": CALLER})
    if os.geteuid() == 0:
        checkout.launcher = [require("setpriv"), "--bounding-set=-dac_override,-dac_read_search"]
    (checkout.root / shut).chmod(0)
    try:
        checkout.assert_admits(f"{shut} cannot be read (permission denied)")
    finally:
        (checkout.root / shut).chmod(0o700)
    assert checkout.ask(*CALLERS) == (0, [("app/m.py", 5, "caller")], [])


def test_a_file_too_large_to_parse(checkout, set_limits):
    checkout.commit({"lib.py": TARGET, "big.py": CALLER + b"x = 1\n" * 200, "other.py": b"y = 1\n" * 200})
    set_limits("xreftui.source.source", MAX_PARSED_BYTES=1000)
    checkout.assert_admits("big.py is too large to parse")
    assert "other.py" not in checkout.run(*CALLERS, "--print", "json").stderr  # it lacks the name
    assert [row[:2] for row in checkout.ask("-s", "target").rows] == [("big.py", 1), ("big.py", 5), ("lib.py", 1)]


@pytest.fixture
def out_of_time(checkout, set_limits):
    """`slow.py` has no time to be parsed. The definition was indexed before."""
    functions = b"".join(b"def f%d():\n    %s\n" % (n, b"pass" if n % 100 else b"target()") for n in range(300))
    checkout.commit({"lib.py": TARGET})
    assert checkout.run("--index").returncode == 0
    checkout.commit({"slow.py": b"from lib import target\n" + functions})
    for module in PARSING_MODULES:
        set_limits(module, PARSE_SECONDS=-1, SECONDS_A_BYTE=0)


def test_a_parse_that_runs_out_of_time_is_never_taken_for_whole(checkout, out_of_time):
    checkout.assert_admits("slow.py took too long to parse")


def test_a_parse_that_runs_out_of_time_is_tried_again(checkout, out_of_time, monkeypatch):
    assert checkout.ask(*CALLERS).rows == []
    monkeypatch.delenv("PYTHONPATH")
    assert [function for _, _, function in checkout.ask(*CALLERS).rows] == ["f0", "f100", "f200"]


def test_source_with_a_nul_is_read_and_renamed(checkout):
    files = {
        "lib.c": b"void target(void) {}\n",
        "use.c": b'void target(void);\nchar *s = "\0"; /* \0 */\nvoid caller(void) { target(); }\n',
        "image.png": b"\x89PNG\0 target\n",
    }
    checkout.commit(files)
    assert checkout.ask(*CALLERS) == (0, [("use.c", 3, "caller")], [])
    assert checkout.run(*RENAME).returncode == 0
    renamed = {path: text.replace(b"target", b"goal") for path, text in files.items() if path.endswith(".c")}
    assert read(checkout.root) == files | renamed


def test_other_encodings_and_line_ends_hide_no_call(checkout):
    files = {
        "lib.c": b"void target(void) {}\n",
        "shift_jis.c": 'void f(void) { puts("表"); target(); }\n'.encode("cp932"),
        "cr.c": b"// h\rint g(){\rtarget();}",
        "cr.py": b"# h\rdef target():\r    pass\rdef h():\r    target()\r",
        "utf16.c": "void k(void) { target(); }\n".encode("utf-16"),
    }
    checkout.commit(files)
    calls = checkout.ask(*CALLERS)
    assert [path for path, _, _ in calls.rows] == ["cr.c", "cr.py", "shift_jis.c", "utf16.c"] and calls.said == []
    assert checkout.run("--at", "lib.c:1:6", *RENAME[2:]).returncode == 0
    renamed = {path: files[path].replace(b"target", b"goal") for path in ("lib.c", "shift_jis.c", "cr.c")}
    assert read(checkout.root) == files | renamed | {"utf16.c": "void k(void) { goal(); }\n".encode("utf-16")}


class Layout(NamedTuple):
    """How a language writes a function of one statement."""

    head: str
    call: str = "target();"
    tail: str = "}"
    before: str = ""
    after: str = ""

    def function(self, name, *statements):
        return [self.head % name, *(f"    {statement}" for statement in statements), self.tail]


LAYOUTS = {
    "c": Layout("void %s(void) {"),
    "cpp": Layout("void %s() {"),
    "cs": Layout("void %s() {", before="class A {", after="}"),
    "go": Layout("func %s() {", "target()", before="package a"),
    "java": Layout("void %s() {", before="class A {", after="}"),
    "js": Layout("function %s() {"),
    "kt": Layout("fun %s() {", "target()"),
    "lua": Layout("function %s()", "target()", "end"),
    "php": Layout("function %s() {", before="<?php"),
    "py": Layout("def %s():", "target()", ""),
    "rb": Layout("def %s", "target()", "end"),
    "rs": Layout("fn %s() {"),
    "sh": Layout("%s() {", "target"),
    "ts": Layout("function %s() {"),
}
SLIPS = {
    "an open bracket": ["other(1,"],
    "an open string": ['other("text'],
    "an open block": ["if (ready) {"],
    "half a statement": ["value = other."],
    "a stray bracket": ["other(1))"],
    "a conflict": ["<<<<<<< HEAD", "CALL", "=======", "CALL", ">>>>>>> topic"],
}


def in_mid_edit(layout, slip):
    """A file whose function `edited` holds the slip, between sound functions that call `target`."""
    statements = [line.replace("CALL", layout.call.replace("target", "other")) for line in slip]
    lines = [
        *layout.function("target", layout.call.replace("target", "other")),
        *layout.function("first", layout.call),
        *layout.function("edited", *statements),
        *layout.function("second", layout.call),
        *layout.function("third", layout.call),
    ]
    lines = [layout.before, *("    " * bool(layout.after) + line for line in lines), layout.after, ""]
    return "\n".join(line.strip() if line.strip().startswith(("<<<", "===", ">>>")) else line for line in lines)


RUNS_ON = pytest.mark.xfail(strict=True, reason="Kotlin's grammar lets the string run to the end of the file")


@pytest.mark.parametrize(
    ("slip", "languages"),
    [
        *(pytest.param(slip, list(LAYOUTS), id=slip) for slip in SLIPS if slip != "an open string"),
        pytest.param("an open string", [name for name in LAYOUTS if name != "kt"], id="an open string"),
        pytest.param("an open string", ["kt"], id="an open string in Kotlin", marks=RUNS_ON),
    ],
)
def test_a_slip_in_one_function_costs_no_other_in_any_language(checkout, slip, languages):
    checkout.commit({f"{name}/a.{name}": in_mid_edit(LAYOUTS[name], SLIPS[slip]).encode() for name in languages})
    expected = [(f"{name}/a.{name}", function) for name in languages for function in ("first", "second", "third")]
    answer = checkout.ask(*CALLERS)
    assert ([(path, function) for path, _, function in answer.rows], answer.said) == (expected, [])


def test_both_sides_of_a_conflict_are_read_and_renamed(checkout):
    conflict = b"<<<<<<< HEAD\nfn ours() { target(); }\n=======\nfn theirs() { target(); }\n>>>>>>> topic\n"
    text = b"fn target() {}\n" + conflict + b"fn later() { target(); }\n"
    checkout.commit({"a.rs": text})
    assert checkout.ask(*CALLERS) == (0, [("a.rs", 3, "ours"), ("a.rs", 5, "theirs"), ("a.rs", 7, "later")], [])
    assert checkout.run(*RENAME).returncode == 0
    assert read(checkout.root) == {"a.rs": text.replace(b"target", b"goal")}


def test_a_name_on_the_line_of_a_syntax_error(checkout):
    checkout.commit({"lib.py": TARGET, "m.py": b"import lib\n\n\ndef caller():\n    x = = [lib.target ?\n"})
    cause = "m.py could not be parsed around line 5"
    (said,) = checkout.ask(*CALLERS).said
    assert cause in said and ("lib.py", 1, "target") not in checkout.ask("--unreferenced").rows
    renamed = checkout.run(*RENAME, "--include", "possible")
    assert renamed.returncode == 2 and cause in renamed.stderr and (checkout.root / "lib.py").read_bytes() == TARGET


def test_a_method_elsewhere_hides_no_call_of_the_c_librarys_function(checkout):
    files = {
        "a.c": b"#include <stdlib.h>\nvoid drop(void *p) { free(p); }\n",
        "pool.py": b"class Pool:\n    def free(self):\n        pass\n",
        "arena.cpp": b"struct Arena { void free(void *p) {} };\n",
    }
    checkout.commit(files)
    assert checkout.ask("-s", "free", "--relation", "callers") == (0, [("a.c", 2, "drop")], [])
    assert checkout.ask("-s", "Arena::free", "--relation", "callers").rows == []


def test_a_family_is_whole_at_any_depth(checkout):
    classes = [f"struct C{n} : C{n - 1} {{ void run() override {{}} }};\n" for n in range(1, 150)]
    text = "".join(["struct C0 { virtual void run() {} };\n", *classes, "void go(C149 &c) { c.run(); }\n"])
    checkout.commit({"a.cpp": text.encode()})
    for member in ("C0::run", "C149::run"):
        family = checkout.ask("-s", member, "--relation", "family")
        assert ([line for _, line, _ in family.rows], family.said) == (list(range(1, 152)), [])
    assert checkout.run("-s", "C75::run", "--replace", "start", "--write").returncode == 0
    assert read(checkout.root) == {"a.cpp": text.replace("run", "start").encode()}


def test_a_function_that_wraps_another_holds_its_calls(checkout):
    text = b"function go(x) {}\nlet save = debounce(200, async function (x) { go(x); });\n"
    checkout.commit({"a.js": text})
    assert checkout.ask("-s", "go", "--relation", "callers") == (0, [("a.js", 2, "save")], [])


def test_many_blind_spots_are_told_once_and_briefly(checkout, set_limits):
    checkout.commit({"lib.py": TARGET} | {f"m{n}.py": CALLER for n in range(9)})
    set_limits("xreftui.source.source", MAX_PARSED_BYTES=len(TARGET))
    (line,) = checkout.ask(*CALLERS, "--depth", "all").said
    assert line.count("is too large to parse") == 3 and "and 6 more" in line
