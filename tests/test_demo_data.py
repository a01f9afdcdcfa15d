"""The demo's listings are true to its sources, and the sources keep the features that the tour relies on."""

import re
import subprocess
from collections import Counter

import pytest

from tests.building import printed, xreftui
from tests.conftest import DEMO, require

SOURCES = {f"src/{path.name}": path.read_text().split("\n") for path in sorted((DEMO / "src").glob("*.*"))}
IN_C = [path for path in SOURCES if path.endswith((".c", ".cpp", ".h"))]


def opengrok(text):
    for row in text.splitlines():
        if row.startswith("xref: "):
            path = row.removeprefix("xref: /jobserver/")
        elif hit := re.fullmatch(r"(\d+) (.*?)(?:  in (.+)\(\))?(?:  function in \w+)?", row):
            yield path, int(hit[1]), hit[2], hit[3]


def cscope(text):
    for row in text.splitlines():
        path, function, line, code = row.split(" ", 3)
        yield path, int(line), code, function


def grep(text):
    for row in text.splitlines():
        path, line, code = row.split(":", 2)
        yield path, int(line), code, None


def kythe(text):
    for row in text.splitlines():
        if row.startswith("src/"):
            path = row
        elif hit := re.fullmatch(r" *(\d+) (.*)", row):
            yield path, int(hit[1]), hit[2], None


def rows_of(name):
    read = {"opengrok": opengrok, "cscope": cscope, "grep": grep, "kythe": kythe}[name.split(".")[1]]
    return list(read((DEMO / name).read_text()))


LISTINGS = ["grow.opengrok.txt", "mutex_lock.cscope.txt", "mutex_unlock.grep.txt", "run.kythe.txt"]


@pytest.fixture(scope="module")
def functions():
    """(path, first line, last line, name) of each function, by Universal Ctags."""
    command = [require("ctags"), "-x", "--language-force=C++", "--kinds-c++=f", "--_xformat=%F\t%n\t%e\t%N", *IN_C]
    tags = [tag.split("\t") for tag in subprocess.check_output(command, cwd=DEMO, text=True).splitlines()]
    return [(path, int(first), int(last), name) for path, first, last, name in tags if not name.startswith("__anon")]


def function_at(functions, path, line):
    return next((name for where, first, last, name in functions if where == path and first <= line <= last), None)


def test_the_folder_holds_only_the_listings_the_reports_and_the_sources():
    assert sorted(path.name for path in DEMO.iterdir()) == sorted([*LISTINGS, "last_commit", "reports", "src"])


@pytest.mark.parametrize("name", LISTINGS)
def test_a_listing_quotes_every_line_that_names_its_symbol(name):
    symbol = re.compile(rf"\b{name.split('.')[0]}\b")
    expected = {
        (path, number, text.strip())
        for path, lines in SOURCES.items()
        for number, text in enumerate(lines, 1)
        if symbol.search(text)
    }
    assert {(path, line, text.strip()) for path, line, text, _ in rows_of(name)} == expected
    assert 15 <= len(expected) <= 40


@pytest.mark.parametrize("name", LISTINGS[:2])
def test_a_listing_names_the_enclosing_functions(name, functions):
    for path, line, _, function in rows_of(name):
        assert function == function_at(functions, path, line)


def test_one_function_locks_and_never_unlocks(functions):
    locking, unlocking = (
        {function_at(functions, path, line) for path, line, _, _ in rows_of(name)} for name in LISTINGS[1:3]
    )
    assert locking - unlocking - {"mutex_lock"} == {"closeAllConnections"}


def test_one_function_is_dead(functions):
    uses = Counter(
        name
        for path, lines in SOURCES.items()
        for line, text in enumerate(lines, 1)
        for name in re.findall(r"\w+", text)
        if function_at(functions, path, line) not in (None, name) or f"= {name}}}" in text  # or stored in a table
    )
    ordinary = {name for *_, name in functions if name[0].islower() and not name.startswith(("main", "operator"))}
    assert {name for name in ordinary if not uses[name]} == {"compact"}


def test_the_demo_has_a_change_that_reaches_one_of_its_two_tests():
    require("git")
    edits = {row["function"]: row["edit"] for row in printed("--demo", "--affected") if row["edit"]}
    assert edits.items() >= {"is_slow": "modified", "is_idle": "deleted", "forward": "added"}.items()
    assert xreftui("--demo", "--affected", "--print", "tests").stdout == "test_alerts.py::test_two_seconds_are_slow\n"


def test_the_source_of_a_deleted_definition_is_its_old_text():
    require("git")
    source = xreftui("--demo", "--affected", "-q", "is_idle", "--print", "source").stdout
    assert source == "alerts.py:33 [deleted]\ndef is_idle(seconds: float) -> bool:\n    return seconds == 0\n\n"


def test_the_rename_of_the_tour_spares_a_namesake():
    diff = xreftui("--demo", "-s", "Panel.render", "--replace", "draw").stdout
    assert [line[1:].strip() for line in diff.splitlines() if line.startswith("+ ")] == [
        "abstract draw(): string;",
        "draw(): string {",
        'return `${new Clock().render("UTC")}: ${panel.draw()}`;',
    ]


def test_the_sources_compile():
    units = "".join(f'#include "{path}"\n' for path in SOURCES if path.endswith(".cpp"))
    command = [require("g++"), "-std=c++17", "-Wall", "-Wextra", "-fsyntax-only", "-xc++", "-"]
    result = subprocess.run(command, input=units, cwd=DEMO, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
