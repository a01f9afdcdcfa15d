import json

import pytest

from tests.listing.reading import PAGES, clean, published, read
from xreftui.model.reference import Kind, Row

POOL = [("/demo/src/pool.cpp", line) for line in (7, 20, 31, 33, 48, 52, 104)]
FUNCTIONS = [None, "grow", "reset", "reset", "operator ==", "~Pool", "fail"]
DEFINED = [7, 20, 31, 48]


def pages(pattern):
    return pytest.mark.parametrize("page", sorted(PAGES.glob(pattern)), ids=lambda page: page.name)


@pages("opengrok*search*")
def test_search_pages_give_their_hits_and_say_what_is_missing(page):
    reading = clean(page.read_bytes())
    assert reading.places == [*POOL, ("/demo/src/pool.h", 12), ("/demo/tools/main.py", 3), ("/demo/tools/main.py", 9)]
    assert reading.functions == [*FUNCTIONS, None, None, None]
    assert [row.line for row in reading.rows if row.kind == Kind.DEFINITION] == [*DEFINED, 12, 3]
    assert [text.strip() for text in reading.texts[-3:]] == ["int grow;", "def grow(n):", "return grow(2)"]
    assert reading.report.symbols == ["grow"]
    assert reading.report.incomplete == [
        "The page shows 3 of 9 files.",
        "/demo/src/pool.cpp has more hits than the page shows.",
    ]


@pages("opengrok-more*")
def test_one_files_pages_give_their_hits(page):
    reading = clean(page.read_bytes())
    assert (reading.places, reading.functions, reading.report.incomplete) == (POOL, FUNCTIONS, [])
    assert [row.line for row in reading.rows if row.kind == Kind.DEFINITION] == DEFINED
    assert reading.texts[4] == "    int grow = a[i] * 2;"


@pages("kythe*")
def test_kythe_headings_are_kinds(page):
    assert [(row.path, row.line, row.kind.label) for row in clean(page.read_bytes()).rows] == [
        ("lib/Big.cpp", 9, "override"),
        ("include/Pool.h", 12, "declaration"),
        ("lib/Pool.cpp", 33, "reference"),
        ("lib/Pool.cpp", 33, "reference"),
        ("lib/Pool.cpp", 12045, "reference"),
        ("tools/main.cpp", 5, "reference"),
    ]


@pytest.mark.parametrize(
    ("name", "rows", "scoped", "functions"),
    [
        ("getRegInfo", 24, 24, 15),
        ("VRegInfo", 29, 24, 10),
        ("getReg-selector", 34, 34, 10),
        ("getReg-copies", 36, 36, 7),
    ],
)
def test_real_opengrok_listings(llvm_listings, name, rows, scoped, functions):
    text = (llvm_listings / f"{name}.txt").read_text()
    reading = clean(text)
    named = [function for function in reading.functions if function]
    assert (len(reading.rows), len(named), len(set(named))) == (rows, scoped, functions)
    assert clean(text.replace("  in ", " in ")).rows == reading.rows
    assert clean(text.replace("\n", " ")).rows == reading.rows


def test_real_kythe_listing_with_its_newlines_lost(llvm_listings):
    reading = clean((llvm_listings / "MRI.txt").read_bytes())
    lines = [row.line for row in reading.rows]
    assert (len(lines), len(set(reading.rows)), reading.report.warnings) == (37, 33, [])
    assert {line for line in lines if lines.count(line) == 2} == {567, 630, 1130, 1193}
    assert lines == sorted(lines)


@pytest.mark.parametrize(
    ("hit", "text", "function", "kind"),
    [
        ("  a();  in operator ()()", "  a();", "operator ()", Kind.UNKNOWN),
        ("a();  in operator new []()", "a();", "operator new []", Kind.UNKNOWN),
        ("// set in init()", "// set in init()", None, Kind.UNKNOWN),
        ("// set in init() only  in run()", "// set in init() only", "run", Kind.UNKNOWN),
        ("for x in items()", "for x in items()", None, Kind.UNKNOWN),
        (" * It ends here.  struct", " * It ends here.  struct", None, Kind.UNKNOWN),
        ("typedef struct", "typedef struct", None, Kind.UNKNOWN),
        ("int      label", "int      label", None, Kind.UNKNOWN),
        ("int grow(int);  prototype in Pool", "int grow(int);", None, Kind.DECLARATION),
        ("int n;  in run()  resultParameter", "int n;", "run", Kind.DEFINITION),
        ("a();\r  in run()", "a();", "run", Kind.UNKNOWN),
        ("  in run()", "", "run", Kind.UNKNOWN),
    ],
)
def test_scopes_and_tags_are_told_from_code(hit, text, function, kind):
    other = "f();  in g()"
    assert clean(f"1 {other}\n2 {hit}\n").rows[1] == Row(None, 2, text.encode(), function, kind)
    assert clean(f"2 {hit}\n3 {other}\n").rows[0] == Row(None, 2, text.encode(), function, kind)


def test_hits_with_no_scope_are_known_by_their_code():
    assert clean("3 def grow(n):\n9     return grow(2)\n").places == [(None, 3), (None, 9)]
    assert clean("3 may grow\n9 grows\n20 f();  in g()\n").places == [(None, 3), (None, 9), (None, 20)]


def test_only_a_doubtful_row_is_held_back():
    assert len(published("12 grow(1);  in run()\n13 eggs\n")) == 2
    assert published("12 eggs\n") == []


def test_hits_pasted_after_a_page_do_not_take_its_file():
    reading = clean("xref: /a.c\n30 f();  in g()\n4 h();  in k()\n")
    assert reading.places == [("/a.c", 30), (None, 4)]
    assert "start again after /a.c" in reading.report.warnings[0]


@pytest.mark.parametrize(
    ("page", "tool"),
    [
        ("   [1]Home\n   [7]/demo/src/\n   [8]H [9]A [10]D [11]pool.cpp [12]7 grow();\n", "lynx"),
        (
            "Searched refs:grow (Results 1 – 1 of 1)\n/demo/\n     7 grow();\nH A D a.c 8 grow();\n     9 grow();\n",
            "w3m",
        ),
    ],
)
def test_dumps_that_cannot_be_read_safely_name_a_form_that_can(page, tool):
    reading = read(page)
    assert reading.rows == []
    assert f"dumped by {tool}" in reading.error and "lynx -dump -nolist" in reading.error


@pytest.mark.parametrize(
    "data",
    [
        "Your search refs:nope did not match any files.\n",
        '{"resultCount": 0, "results": {}}',
        '{"data":{"stats":{"matches":0}},"type":"summary"}',
        ">> cscope: 0 lines\n>> ",
    ],
)
def test_a_search_that_found_nothing_is_no_error(data):
    assert clean(data).rows == []


def test_html_paths_emoji_and_context_rows():
    link = '<a class="s" href="/source/xref/my%20dir/a%2B.c?r=1#{0}"><span class="l">{0}</span> {1}</a><br/>'
    rows = [link.format(1, "context"), link.format(2, "<b>f</b>(&#55357;&#56832;)"), link.format(3, "<b>spans")]
    reading = clean("<html><pre>" + "".join(rows) + link.format(4, "two</b> rows") + link.format(5, "context"))
    assert reading.places == [("/my dir/a+.c", line) for line in (2, 3, 4)]
    assert reading.texts[0] == "f(😀)"


def test_rest_reply():
    hits = [
        {"line": "<html>  <b>grow</b>(a &lt;b&gt; &amp;lt;);\r", "lineNumber": "7"},
        {"line": "int <b>grow</b>;", "lineNumber": "9", "tag": "member in Pool"},
    ]
    reply = {"time": 3, "resultCount": 5, "results": {"/a.c": hits, "/b.bin": [{"line": "", "lineNumber": ""}]}}
    reading = clean(json.dumps(reply))
    assert reading.rows == [Row("/a.c", 7, b"  grow(a <b> &lt;);"), Row("/a.c", 9, b"int grow;", None, Kind.DEFINITION)]
    assert reading.report.matches == ["grow"]
    assert [sentence.split()[0] for sentence in reading.report.incomplete] == ["The", "/b.bin"]


@pytest.mark.parametrize(
    "rows",
    [
        ["10 a = grow(1) + 4096 ;", "20 b = grow(2);", "5000 c = grow(3);"],
        ["10 if (n > 64 && grow(n))", "70 grow(n * 100000 + 1);", "80 return grow(0);"],
        ["10 f(grow, 64 * grow);", "10 f(grow, 64 * grow);", "90 grow();", "95 grow();"],
        ["10 if (a(grow) &&", "11 *grow)) {", "12 grow = 100000 ;"],
    ],
)
def test_lost_newlines_are_not_put_at_numbers_in_the_code(rows):
    assert [f"{row.line} {row.text.decode()}" for row in clean(" ".join(rows)).rows] == rows


def test_lost_newlines_warn_where_rows_cannot_be_parted():
    assert "run together" in clean("50 a(grow); 60 b(grow); 70 c(grow); 7 d(grow);").report.warnings[0]


def test_a_long_page_with_lost_newlines():
    assert len(clean(" ".join(f"{line} x = grow(n, 64 + {line % 7} );" for line in range(1, 5001))).rows) == 5000
