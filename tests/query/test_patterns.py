import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.building import LOCKS, lines_kept, store_of, store_of_rows
from xreftui.model.reference import Row, decode
from xreftui.model.test_paths import is_test
from xreftui.query.language import parse

PATHS = ["a.c", "src/pool.c", "src/pool.cc", "src/net/socket.c", "lib/src/Pool.h", "tests/test_pool.py", "odd/a*b.c"]


def paths_kept(query):
    store = store_of_rows([Row(path, line, b"x") for line, path in enumerate(PATHS, 1)])
    return [PATHS[line - 1] for line in lines_kept(store, query)]


@pytest.mark.parametrize(
    ("query", "lines"),
    [
        (r"re:^(un|re)lock\(", [9, 12, 14, 40]),
        (r"re:&T\w+", [40]),
        (r"re:&t\S+\);$", [7, 9, 12, 40]),  # an escape is no capital
        (r're:"void \w+"', [3]),
        (r"!re:table|guard\)", [3]),
        ("re:relock", [40]),
        (r"re:;\s+\w", []),  # nothing matches across rows
    ],
)
def test_a_regular_expression_keeps_the_rows_that_it_matches(query, lines):
    assert lines_kept(store_of(LOCKS), query) == lines


@given(
    st.lists(st.lists(st.sampled_from([b"a", b"b", b" a", "é".encode(), b"\xe9"]), max_size=4), min_size=1),
    st.lists(st.sampled_from(["a", "b*", ".", "[^a]", "^", "$", r"\A", "|", "é", r"\s", "(ab)?"]), min_size=1),
)
def test_scanning_blocks_agrees_with_matching_each_row(rows, parts):
    texts, source = [b"".join(row) for row in rows], "".join(parts)
    store = store_of_rows([Row("a.c", line, text) for line, text in enumerate(texts, 1)])
    expected = [line for line, text in enumerate(texts, 1) if re.search(source, decode(text))]
    assert lines_kept(store, f"re:{source}") == expected


def test_a_pattern_that_would_backtrack_for_ever_is_answered():
    store = store_of_rows([Row("a" * 200 + ".c", 1, b"a" * 5000 + b"!"), Row("b.c", 2, b"aa")])
    assert lines_kept(store, "re:^(a+)+$") == [2]
    assert lines_kept(store, "path:" + "*a" * 30 + "*b") == []


@pytest.mark.parametrize(
    ("query", "why"), [("re:grow(", "missing )"), ("re:a(?!b)", "no lookaround"), ("re:(a{999}){999}", "repetition")]
)
def test_a_bad_pattern_is_a_problem_that_says_why(query, why):
    (problem,) = parse(query).problems
    assert problem.startswith(query) and why in problem


@pytest.mark.parametrize(
    ("query", "paths"),
    [
        ("path:*.c", ["a.c", "src/pool.c", "src/net/socket.c", "odd/a*b.c"]),
        ("path:src/*.c", ["src/pool.c"]),
        ("path:src/**/*.c", ["src/pool.c", "src/net/socket.c"]),
        ("path:src/*", ["src/pool.c", "src/pool.cc", "src/net/socket.c", "lib/src/Pool.h"]),
        ("path:./src/*.?", ["src/pool.c"]),
        ("path:pool.?", ["src/pool.c", "lib/src/Pool.h"]),
        ("path:P*.[ch]", ["lib/src/Pool.h"]),
        ("path:d/a*b", ["odd/a*b.c"]),  # as a plain part of the path
        ("!path:*.c*", ["lib/src/Pool.h", "tests/test_pool.py"]),
        ("is:test", ["tests/test_pool.py"]),
    ],
)
def test_paths_are_kept_by_globs_and_by_being_tests(query, paths):
    assert paths_kept(query) == paths


def test_tests_are_known_by_each_languages_conventions():
    tests = """a/test_x.py conftest.py x_test.go src/test/java/A.java a/PoolTest.kt b.spec.ts __tests__/a.js
    llvm/unittests/A.cpp net/selftests/a.c lib/list_kunit.c spec/a_spec.rb Pool.Tests/B.cs tests/a.rs"""
    others = "latest/a.c contest.c attest.py Latest.java drivers/spec/a.c testament.go protests/a.py"
    assert [path for path in (tests + " " + others).split() if is_test(path)] == tests.split()
