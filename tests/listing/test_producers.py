"""Real producers on the demo project: every form of one search gives the same paths and lines."""

import re
import shutil
import subprocess

import pytest

from tests.conftest import DEMO, require
from tests.listing.reading import clean
from xreftui.model.reference import Kind

GIT = "git grep -nw"
SEARCHES = [
    *(f"grep -rnw {flags} grow ." for flags in ("", "-C2", "-Z", "-Z -A1", "--color=always", "--color=always -B3")),
    *(
        f"rg -nw {flags} grow ."
        for flags in ("", "-C2", "--heading", "--heading -C1", "-p", "-p -C2", "--color=always", "-0", "--json")
    ),
    *(f"rg -nw {flags} grow ." for flags in ("--vimgrep", "--column", "--heading --column", "--json -C1")),
    *(
        f"{GIT} {flags} grow"
        for flags in ("", "-p", "-W", "-C2", "-z", "--column", "--heading", "--heading --break -p", "--color=always -p")
    ),
    f"{GIT} grow HEAD",
    "git -c color.grep.filename= -c color.grep.lineNumber= -c color.grep.separator= grep -nw --color=always grow",
    f"{GIT} --heading -C1 grow HEAD",
]


def run(command, folder):
    program, *arguments = command.split()
    done = subprocess.run([require(program), *arguments], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    return done.stdout or done.stderr


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = shutil.copytree(DEMO / "src", tmp_path_factory.mktemp("project") / "src")
    for command in ("init", "add .", "-c user.name=t -c user.email=t@example.org -c commit.gpgsign=false commit -m t"):
        run(f"git {command}", folder)
    return folder


@pytest.fixture
def indexed(tmp_path):
    """A copy that the indexers may write to."""
    return shutil.copytree(DEMO / "src", tmp_path / "src")


@pytest.fixture(scope="module")
def hits():
    return {
        (path.name, number): text.rstrip()
        for path in (DEMO / "src").iterdir()
        for number, text in enumerate(path.read_bytes().split(b"\n"), 1)
        if re.search(rb"\bgrow\b", text)
    }


@pytest.fixture
def code(hits):
    """The hits outside comments and strings."""
    return {place for place, text in hits.items() if re.search(rb"\bgrow\(", text)}


@pytest.mark.parametrize("command", SEARCHES)
def test_every_form_of_a_search_agrees(project, hits, command):
    reading = clean(run(command, project))
    assert {(row.path, row.line): row.text for row in reading.rows} == hits
    assert reading.report.formats == ["rg-json" if "--json" in command else "grep"]
    assert reading.report.matches == (["grow"] if re.search("always|json|rg -nw -p", command) else [])


@pytest.mark.parametrize("command", ["grep -nw", "rg -nw", "rg -nw -C2", "rg -nw --column", "grep -nw --color=always"])
def test_a_search_of_one_file_has_no_path(project, hits, command):
    rows = clean(run(f"{command} grow pool.cpp", project)).rows
    assert [(row.path, row.line, row.text) for row in rows] == [
        (None, line, text) for (name, line), text in hits.items() if name == "pool.cpp"
    ]


@pytest.mark.parametrize("flags", ["-p", "-W", "-p --heading"])
def test_git_grep_gives_functions(project, hits, flags):
    functions = {row.text.strip(): row.function for row in clean(run(f"{GIT} {flags} grow", project)).rows}
    assert functions[b"if (!grow(initial))"] == "Pool"
    assert functions[b"bool Pool::grow() {"] == functions[b"return grow(doubled) || grow(1);"] == "grow"
    assert functions[b"bool grow();"] is None


def test_cscope_rows_all_come_through(indexed, code):
    output = run("cscope -R -k -L -0 grow", indexed)
    reading = clean(output)
    assert (len(reading.rows), set(reading.places)) == (output.count(b"\n"), code)
    fields = [line.split()[1].decode() for line in output.splitlines()]
    assert [function or "<global>" for function in reading.functions] == fields


def test_cscope_callees_and_text_searches_have_no_function(indexed):
    assert set(clean(run("cscope -R -k -L -2 main", indexed)).functions) == {None}
    assert set(clean(run("cscope -R -k -L -4 grow", indexed)).functions) == {None}


def test_cscope_line_mode_holds_several_queries(indexed):
    session = subprocess.run([require("cscope"), "-Rkl"], cwd=indexed, input=b"0grow\n2main\n", capture_output=True)
    apart = [clean(run(f"cscope -R -k -L {query}", indexed)).rows for query in ("-0 grow", "-2 main")]
    assert clean(session.stdout).rows == apart[0] + apart[1]


@pytest.mark.parametrize(("flag", "name"), [("-x", "global"), ("--result=cscope", "cscope"), ("--result=grep", "grep")])
def test_global(indexed, hits, code, flag, name, monkeypatch):
    monkeypatch.setenv("GTAGSFORCECPP", "1")
    run("gtags", indexed)
    reading = clean(run(f"global {flag} -r grow", indexed) + run(f"global {flag} grow", indexed))
    assert (set(reading.places), reading.report.formats) == (code, [name])
    assert all(row.text.strip() == hits[row.path, row.line].strip() for row in reading.rows)
    assert {row.function for row in reading.rows if row.text.endswith(b";")} == {None}
    assert reading.report.symbols == ([] if name == "grep" else ["grow"])


def test_ctags(indexed):
    output = run("ctags -x -R --kinds-c++=+p", indexed)
    reading = clean(output)
    assert (len(reading.rows), reading.report.formats) == (output.count(b"\n"), ["ctags"])
    for row in reading.rows:
        assert row.text.split() == (indexed / row.path).read_bytes().split(b"\n")[row.line - 1].split()
    kinds = {row.text: row.kind for row in reading.rows}
    assert (kinds[b"bool grow();"], kinds[b"bool Pool::grow() {"]) == (Kind.DECLARATION, Kind.DEFINITION)


@pytest.mark.parametrize("colour", ["never", "always"])
def test_gcc(tmp_path, colour):
    (tmp_path / "a.h").write_text("static inline void helper(void) { int spare; }\n")
    (tmp_path / "a.c").write_text('#include "a.h"\nint main(void) {\n  int n;\n}\nstatic int unused;\n')
    reading = clean(run(f"gcc -Wall -fdiagnostics-color={colour} -c a.c", tmp_path))
    assert [(row.path, row.line, row.function) for row in reading.rows] == [
        ("a.h", 1, "helper"),
        ("a.c", 3, "main"),
        ("a.c", 5, None),
    ]
    assert reading.texts[1].startswith("warning: unused variable")
