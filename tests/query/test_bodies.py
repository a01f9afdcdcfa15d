"""`has:` and `uses:` never take a word that was not searched for to be absent."""

import pytest

from tests.browse.keys import using
from tests.building import lines_kept, outline_of, printed, store_of, xreftui
from tests.checkout.trees import tree

SOURCE = """\
void locked(struct node *n) {
\tlock(&n->guard);
\thold(n);
}
void excused(struct node *n) {
\t/* the caller has the Guard */
\thold(n);
}
void careless(struct node *n) { hold(n); guarded(); }
int guard;
"""
LISTING = "a.c locked 3 hold(n);\na.c excused 7 hold(n);\n"


@pytest.fixture
def root(tmp_path):
    return tree(tmp_path, {"a.c": SOURCE}).root


@pytest.mark.parametrize(
    ("query", "functions"),
    [
        ("!uses:guard", ["excused", "careless"]),
        ("uses:guard", ["locked"]),
        ("!has:guard", ["careless"]),
        ("has:Guard", ["excused"]),
        ("!uses:guard !care", ["excused"]),
        ("uses:lock | uses:guarded", ["locked", "careless"]),
    ],
)
def test_a_word_that_was_not_searched_for_is_sought_in_the_source(root, query, functions):
    assert [row["function"] for row in printed("-s", "hold", "-q", query, cwd=root)] == functions


def test_the_same_holds_for_callers_for_all_functions_and_for_a_listing(root):
    for source in (["-s", "hold", "--relation", "callers"], ["--functions"], ["-"]):
        rows = printed(*source, "-q", "!uses:guard !care", stdin=LISTING, cwd=root)
        assert [row["function"] for row in rows] == ["excused"]


def test_with_no_source_it_is_refused(root):
    done = xreftui("--no-root", "-q", "!uses:guard", "--print", "json", stdin=LISTING, cwd=root)
    assert (done.returncode, done.stdout) == (2, "") and "!uses:guard cannot be judged" in done.stderr
    assert lines_kept(store_of(LISTING), "!uses:guard") == []
    assert "cannot be judged" in outline_of(store_of(LISTING), "!uses:guard").selection.remarks[0]


def test_a_function_whose_file_is_gone_is_not_said_to_lack_the_word(root):
    done = xreftui("-q", "!uses:guard", "--print", "functions", stdin=LISTING + "b.c lost 1 hold(n);\n", cwd=root)
    assert done.stdout == "1\ta.c\texcused\n" and "!uses:guard leaves out 1 function" in done.stderr


async def test_the_screen_reads_the_source_too(root):
    async with using("-s", "hold", "--root", root) as user:
        await user.press("/", *"uses:guard", "enter")
        assert user.browser.step.outline.total == 1
