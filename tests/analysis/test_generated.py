"""What macros define is among the functions, fits globs, and is completed."""

import pytest

from tests.analysis.asking import rows, session_of
from tests.checkout.trees import tree

FILES = {
    "make.h": "#define GETTER(name) int get_##name(void) { return 1; }\n"
    "#define ENTRY_AS(name) int call##name(int n)\n#define ENTRY(name) ENTRY_AS(_##name)\n",
    "a.c": '#include "make.h"\nGETTER(size)\nENTRY(open)\n{\n  return get_size();\n}\nint plain(void) { return 0; }\n',
}


@pytest.fixture
def root(tmp_path):
    return tree(tmp_path, FILES).root


def test_the_functions_include_those_that_a_macro_makes_whole(root):
    listed = rows(root, "--functions", fields="line function")
    assert sorted(listed) == [(2, "get_size"), (3, "ENTRY(open)"), (7, "plain")]


def test_they_are_then_completed(root):
    with session_of(root, "--functions", "--print", "json") as session:
        completer = session.workspace.completer_of(session.checkout)
        assert (completer.complete("getsiz"), completer.complete("callop")) == (["get_size"], ["call_open"])


def test_among_too_many_files_it_says_that_they_are_left_out(root, monkeypatch):
    monkeypatch.setattr("xreftui.languages.table.MOST_FILES_EXPANDED", 1)
    with session_of(root, "--functions", "--print", "json") as session:
        assert session.store.count == 2 and "a macro makes whole are not listed" in session.warnings[0]


@pytest.mark.parametrize("most_files", [1, 300])
def test_a_glob_fits_them(root, monkeypatch, most_files):
    monkeypatch.setattr("xreftui.languages.table.MOST_FILES_EXPANDED", most_files)
    assert rows(root, "-s", "call_*", "--to", "get_*", fields="line symbol") == [(5, "get_size")]
