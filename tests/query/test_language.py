import pytest
from hypothesis import given
from hypothesis import strategies as st

from xreftui.query import language
from xreftui.query.language import parse


def read(text):
    return [[("!" * t.negated + t.test.value, t.value) for t in clause] for clause in parse(text).clauses]


@pytest.mark.parametrize(
    ("text", "test", "value"),
    [
        ("gocir", "fuzzy", "gocir"),
        ("'get", "substring", "get"),
        ("^get", "prefix", "get"),
        ("get$", "suffix", "get"),
        ("^get$", "whole", "get"),
        ("!get", "!substring", "get"),
        ("!'get", "!fuzzy", "get"),
        ("!^get", "!prefix", "get"),
        ("Pool::grow", "fuzzy", "Pool::grow"),
        ("path::append", "fuzzy", "path::append"),
        ("!path:a/b$", "!path", "a/b$"),
        ('text:"a | b"', "text", "a | b"),
        ('text:puts("x")', "text", 'puts("x")'),
        ('text:"still typing', "text", "still typing"),
        ('"path:x"', "fuzzy", "path:x"),
        ('^"operator =="$', "whole", "operator =="),
        ("operator|", "fuzzy", "operator|"),
        ("is:Done", "is", "done"),
    ],
)
def test_one_term(text, test, value):
    assert read(text) == [[(test, value)]]


def test_bars_bind_tighter_than_spaces():
    assert read("a b | c d") == [[("fuzzy", "a")], [("fuzzy", "b"), ("fuzzy", "c")], [("fuzzy", "d")]]


@pytest.mark.parametrize("text", ["", "  ", "path:", "!", "^", "'", '""', "|", "!is: text:"])
def test_an_empty_value_is_ignored(text):
    assert parse(text) == language.Query()


def test_an_unknown_value_is_a_problem_that_offers_the_known_ones():
    assert parse("is:do").problems == ("is:do is not known; try done",)
    assert "definition, declaration, call" in parse("kind:zzz").problems[0]


@given(st.text("ab:!'^$\"| \\pathis"))
def test_any_text_parses_to_terms_with_values(text):
    assert all(term.value for clause in parse(text).clauses for term in clause)
