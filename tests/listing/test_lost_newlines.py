"""Kythe and OpenGrok pages whose rows a text extractor has run together."""

import pytest

from tests.listing.reading import check_any_input, clean, read
from xreftui.model.reference import Kind

LEGEND = "reference, declaration → definition\nunreferenced\n"


@pytest.mark.parametrize("top", ["src/a.c\n", "References\nsrc/a.c\n", LEGEND + "References\nsrc/a.c\n"])
@pytest.mark.parametrize(
    "rows",
    [
        ["7 go();", "19 go(1);"],
        ["7 x = go(n)", "19 return go(1)"],
        ["7 go();", "7 go();", "25 if (n > 64 && go(n))"],
        ["7 f(go, 1,", "19 a = go + 4096 +", "25 x = go(2);"],
    ],
)
def test_kythe_rows_under_a_path(top, rows):
    reading = clean(top + " ".join(rows))
    assert [f"{row.line} {row.text.decode()}" for row in reading.rows] == rows
    assert {row.path for row in reading.rows} == {"src/a.c"} and not reading.report.warnings


def test_each_file_of_a_kythe_page_is_split():
    page = "Declarations\na.h\n3 int go(); 4 int go(int);\nReferences\na.c\n7 go(); 19 go(1);\nb.c\n2 go(); 5 go(2);\n"
    reading = clean(page)
    assert reading.places == [("a.h", 3), ("a.h", 4), ("a.c", 7), ("a.c", 19), ("b.c", 2), ("b.c", 5)]
    assert [row.kind for row in reading.rows] == [Kind.DECLARATION] * 2 + [Kind.REFERENCE] * 4


@pytest.mark.parametrize("top", ["References\na.c\n    ", "xref: /a.c\nLines Matching refs:go\n"])
@pytest.mark.parametrize(
    "text",
    [
        "for (go = 0; 10 > go; go++)",
        "go = go * 64 + go * 100 + go;",
        "go(); // after go() 20 times go",
        'go("go; 20 more", go);',
        "go = 64 if go else 0",
    ],
)
def test_a_lone_row_that_holds_numbers_is_whole(top, text):
    assert clean(f"{top}7 {text}\n").texts == [text]


@pytest.mark.parametrize("gap", [" ", "  "])
@pytest.mark.parametrize(
    ("top", "path"),
    [
        ("", None),
        ("Lines Matching refs:go  ", None),
        ('Lines Matching +refs:go +full:"a 12 b" ', None),
        ("xref: /src/a.c\nLines Matching refs:go\n", "/src/a.c"),
        ("xref: /src/a.c\nLines Matching refs:go ", "/src/a.c"),
        ("xref: /my src/a.c Home History Annotate Line# Raw Download Lines Matching refs:go ", "/my src/a.c"),
        ("Home xref: /src/a.c (revision 12ab) Lines Matching refs:go ", "/src/a.c"),
    ],
)
def test_opengrok_hits_on_one_line(top, path, gap):
    reading = clean(f"{top}7 go();{gap}in f() 19 go();{gap}in g()")
    assert (reading.places, reading.functions) == ([(path, 7), (path, 19)], ["f", "g"])
    assert (reading.texts, reading.report.warnings) == (["go();"] * 2, [])


@pytest.mark.parametrize(
    ("hits", "texts"),
    [
        ("7 import go", ["import go"]),
        ("7 import go 19 x = go", ["import go", "x = go"]),
        ("7 go() 19 go(1) served by {OpenGrok Last Index Update: Mon Mar 02 10:00:00 UTC 2026", ["go()", "go(1)"]),
    ],
)
def test_opengrok_hits_with_no_scopes_after_their_title(hits, texts):
    reading = clean(f"Lines Matching refs:go {hits}")
    assert (reading.texts, reading.report.symbols) == (texts, ["go"])


def test_many_pages_are_each_split_in_bulk_too():
    pages = "".join(
        f"xref: /a{n}.c\nLines Matching refs:go\n7 go();  in f() 19 go();  in g()\n"
        f"xref: /b{n}.c Lines Matching refs:go 7 go();  in f() 19 go = 1;\n"
        for n in range(60)
    )
    places = [(f"/{name}{n}.c", line) for n in range(60) for name in "ab" for line in (7, 19)]
    assert check_any_input(pages.encode(), 500).places == places


@pytest.mark.parametrize("hits", ["7 a(); 19 b();", "70 go();  in f() 90 go();  in f() 5 go();  in g()"])
def test_rows_that_cannot_be_parted_get_a_warning(hits):
    assert "run together" in clean(f"Lines Matching refs:go {hits}").report.warnings[0]


def test_a_search_page_on_one_line_is_refused_with_a_form_that_can_be_read():
    page = "Searched refs:go (Results 1 – 2 of 2) sorted by relevance /src/ H A D a.c 7 go(); H A D b.c 3 go();"
    assert "save it as HTML" in read(page).error
