import base64
import json

import pytest

from tests.listing.reading import clean, published, read
from xreftui.model.reference import Detail, Kind, Row


@pytest.mark.parametrize(
    ("line", "path", "text"),
    [
        ("./a.c:3:x", "a.c", "x"),
        ("C:\\src\\a.c:3:x", "C:\\src\\a.c", "x"),
        ("a:b/c.c:3:x", "a:b/c.c", "x"),
        ("a.c:3:n ? 1:2:3:", "a.c", "n ? 1:2:3:"),
        ("a.S:3:2: mov", "a.S", "2: mov"),
        ("a.log:3:10:30:45 started at last", "a.log", "10:30:45 started at last"),
        ("v-1-2.c:3:x", "v-1-2.c", "x"),
        ("2026-10-15-notes.md:3:x", "2026-10-15-notes.md", "x"),
        ("lib-1-x/Makefile:3:x", "lib-1-x/Makefile", "x"),
        ("my dir/a (1).c:3:x", "my dir/a (1).c", "x"),
        ("app/[id]/page.tsx:3:x", "app/[id]/page.tsx", "x"),
        ("Makefile:3:all: x", "Makefile", "all: x"),
        ("(standard input):3:x", "(standard input)", "x"),
        (".gitignore:3:x", ".gitignore", "x"),
        ("a:1:b.c\x003:x", "a:1:b.c", "x"),
        ("a.c\x003\x00x", "a.c", "x"),
        ('"\\303\\251.c":3:x', "é.c", "x"),
        ("HEAD~2:src/a.c:3:x", "src/a.c", "x"),
        ("a.c:3:", "a.c", ""),
    ],
)
def test_grep_paths(line, path, text):
    assert clean(line).rows == [Row(path, 3, text.encode())]
    assert clean(f"z.c:1:z\n{line}").rows[1:] == [Row(path, 3, text.encode())]


@pytest.mark.parametrize(
    "row", ["a.c:3:x", "a.c:3:1:x", "3:x();", "a.c\n3:x", "a.c main 3 x();", "a.c:3:1: error: no", "x 3 a.c x();"]
)
def test_a_plain_row_is_published_with_its_newline(row):
    assert published(row) == []
    assert [found.line for found in published(row + "\n")] == [3]


def test_context_is_no_reference_even_where_it_holds_one():
    listing = "v-1-2.c-2-see b.c:9:x\nv-1-2.c:3:x\nv-1-2.c-4-b.c:9:x\n--\nMakefile-1-\tat 10:20:30\nMakefile:2:x\n"
    assert clean(listing).places == [("v-1-2.c", 3), ("Makefile", 2)]


def test_headings_that_look_like_rows():
    listing = "2024-notes.md\n3:x\n4-a.b\n5:x\n\n7:y.c\n1:x\nMakefile\n2:x\n"
    assert clean(listing).places == [("2024-notes.md", 3), ("2024-notes.md", 5), ("7:y.c", 1), ("Makefile", 2)]


def test_a_first_file_with_no_extension():
    assert clean("Kconfig:5:3:a b\n").rows == [Row("Kconfig", 5, b"a b", column=3)]
    assert clean("run:5: a b\na.c:1:x\n").places == [("run", 5), ("a.c", 1)]
    assert clean("HEAD:Kconfig\n5:a b\n").places == [("Kconfig", 5)]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("a.c main 3 f(); // see b.c:12:x", "cscope"),
        ("a.c main 3 // see b.c:12:x()", "cscope"),
        ("3 x = f(); // see b.c:12:x  in main()", "opengrok"),
        ("a_name_longer_than_its_column 3 some/long/folder/a.c return 12 + a_name_longer_than_its_column;", "global"),
    ],
)
def test_a_text_that_looks_like_another_format_does_not_decide(line, name):
    reading = clean(line)
    assert (reading.report.formats, reading.rows[0].line) == ([name], 3)


def test_one_files_text_may_start_with_a_number():
    assert clean("3:12: mov a\n9:ret\n").rows == [Row(None, 3, b"12: mov a"), Row(None, 9, b"ret")]


def test_a_binary_match_is_a_warning():
    reading = clean("a.c:1:x\nBinary file a.o matches\ngrep: b.o: binary file matches\n")
    assert [sentence.split()[3] for sentence in reading.report.warnings] == ["a.o", "b.o"]


def test_git_headers_name_functions_only():
    listing = (
        "a.c=1=static int first(int n)\na.c:2:  grow();\na.c:9:int grow(void)\na.c:10:  grow();\n"
        "a.c=20=out:\na.c:21:  grow();\na.c=30=struct pool {\na.c:31:  int grow;\n"
        "a.c=40=Pool::~Pool() {\na.c:41:  grow();\na.c:50:int grow(int);\nb.c:1:  grow();\n"
        "c.go=1=func (p *Pool) Reset(n int) {\nc.go:2:\tgrow()\n"
    )
    assert clean(listing).functions == ["first", "grow", "grow", None, None, "~Pool", None, None, "Reset"]


def test_cscope_names_with_spaces():
    assert clean("my dir/a b.c main 3 grow(1, 2 , 3);\n").rows == [Row("my dir/a b.c", 3, b"grow(1, 2 , 3);", "main")]


def test_cscope_keeps_a_recursive_call_in_its_function():
    assert clean("a.c walk 3 walk(n - 1);\na.c main 9 walk(3);\n").functions == ["walk", "main"]


def test_cscope_fields_that_are_not_the_enclosing_function():
    assert clean("a.c malloc 3 p = malloc(n);\na.c free 4 return free(p);\n").functions == [None, None]
    assert clean("a.c gr.* 3 int grow(int n) {\n").functions == [None]
    assert clean("a.h pool 3 struct pool {\n").functions == [None]
    assert clean("a.c grow 3 int grow(int n) {\n").functions == ["grow"]


def test_ctags_names_with_spaces_and_kinds():
    listing = (
        "operator ==      function     30 my dir/a.cpp     bool operator==(A a) {\n"
        "a_name_longer_than_its_column prototype     4 a.h              int a_name_longer_than_its_column();\n"
    )
    assert [(row.path, row.kind) for row in clean(listing).rows] == [
        ("my dir/a.cpp", Kind.DEFINITION),
        ("a.h", Kind.DECLARATION),
    ]


def test_rg_json_bytes_and_several_lines():
    def encoded(data):
        return {"bytes": base64.b64encode(data).decode()}

    data = {"path": encoded(b"\xe9.c"), "lines": encoded(b"a\xe9\r\nb\n"), "line_number": 3}
    assert clean(json.dumps({"type": "match", "data": data})).rows == [
        Row("\udce9.c", 3, b"a\xe9"),
        Row("\udce9.c", 4, b"b"),
    ]


def test_own_json_reads_back_past_a_broken_line():
    row = {"listing": "x", "path": None, "line": 3, "text": " a\xa0", "function": "f", "kind": "call", "occurrences": 2}
    reading = read(f'{json.dumps(row)}\n{{"path": "a.c", "li\n{json.dumps({**row, "line": 2**31})}\n{json.dumps(row)}')
    assert reading.rows == [Row(None, 3, " a\xa0".encode(), "f", Kind.CALL, 2)] * 2
    assert reading.report.skipped_count == 2


@pytest.mark.parametrize(
    ("scope", "function"),
    [
        ("In function 'f'", "f"),
        ("In member function ‘int A::m(char) const’", "m"),
        ("In destructor ‘A::~A()’", "~A"),
        ("In member function ‘bool A::operator<(const A&)’", "operator<"),
        ("In member function ‘void A::operator()(int)’", "operator()"),
        ("In instantiation of ‘std::function<int(char)> B<T>::get(T) [with T = f(int)]’", "get"),
        ("In function ‘void (* pick(int))(char)’", "pick"),
        ("In instantiation of ‘struct B<int>’", None),
        ("In lambda function", None),
        ("At global scope", None),
    ],
)
def test_diagnostics_take_the_bare_name_of_their_function(scope, function):
    listing = f"a.cc: In function ‘old’:\na.cc: {scope}:\na.cc:3:1: error: no\nb.cc:4:1: error: no\n"
    assert clean(listing).functions == [function, None]


def test_a_build_log_stays_diagnostics():
    reading = read("cc -c a.c\na.c:3:1: warning: a\nMakefile:9: *** stop\nb.c:4:2: error: b\n")
    assert (reading.texts, reading.report.formats) == (["warning: a", "*** stop", "error: b"], ["diagnostics"])


def test_clang_excerpts_are_context_and_messages_are_not_source():
    listing = b"a.c:3:9: error: expected ';'\n    grow()\n          ^\n          ;\n1 error generated.\n"
    assert clean(listing).rows == [
        Row("a.c", 3, b"error: expected ';'", column=9, detail=Detail(is_message=True, severity="error"))
    ]
