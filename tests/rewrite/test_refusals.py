"""`--write` changes all that it must, or refuses and changes nothing."""

import pytest

from tests.rewrite.projects import read
from xreftui.cli import main
from xreftui.languages.table import conventions_of
from xreftui.model.languages import LANGUAGES

FUNCTIONS = {
    "a.c": ("int ^(void) { return @(); }", "restrict"),
    "a.cpp": ("int ^() { return @(); }", "template"),
    "a.cs": ("class A { int ^() { return @(); } }", "foreach"),
    "a.go": ("package a\nfunc ^() { @() }", "defer"),
    "A.java": ("class A { void ^() { @(); } }", "synchronized"),
    "a.js": ("function ^() { @() }", "typeof"),
    "a.kt": ("fun ^() { @() }", "when"),
    "a.lua": ("local function ^() @() end", "elseif"),
    "a.php": ("<?php function ^() { @(); }", "ECHO"),
    "a.py": ("def ^():\n    @()", "class"),
    "a.rb": ("class A\n  def ^\n    @()\n  end\nend", "unless"),
    "a.rs": ("fn ^() { @() }", "impl"),
    "a.sh": ("^() {\n  @\n}", "esac"),
    "a.ts": ("function ^(): void { @() }", "enum"),
}


@pytest.mark.parametrize("path", FUNCTIONS)
def test_a_keyword_of_the_files_language_is_no_name(project, path):
    source, keyword = FUNCTIONS[path]
    user = project({path: source})
    user.refuses(f"`{keyword}` is a keyword", to=keyword)
    user.renames(to="fi" if path != "a.sh" else "class")  # a keyword of another language


def test_every_language_has_its_keywords():
    paths = [f"a.{language.extensions.split()[0]}" for language in LANGUAGES if language.grammar]
    assert [path for path in paths if "while" not in conventions_of(path).keywords.split()] == ["a.go"]


@pytest.mark.parametrize("name", ["", "1x", "a b", "a.b", "a$", "f()"])
def test_a_definition_gets_only_an_identifier(project, name):
    project({"a.py": "def @():\n    @()"}).refuses("is not an identifier" if name else "is empty", to=name)


def test_uses_alone_may_get_any_text_and_a_name_that_exists(project):
    files = {"a.c": "int grow(void);\nint expand(void);\nint f(void) { return @(); }"}
    project(files).renames("-q", "kind:call", to="pool->grow_by")
    project(files).renames("-q", "kind:call", to="expand")


@pytest.mark.parametrize(
    "files",
    [
        {
            "a.go": "package a\nfunc ^() {}",
            "go.mod": "module x.io/m",
            "b/b.go": 'package b\nimport a "x.io/m"\nvar _ = a.@',
        },
        {"a.rb": "class ^\nend"},
    ],
)
def test_a_first_letter_whose_case_matters_keeps_it(project, files):
    project(files, "Grow").refuses("`expand`", "--include", "possible")


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"a.py": "def f(items):\n    ^ = 0\n    for item in items:\n        @ += item\n"}, "a.py:3:9"),
        ({"a.py": "item = 1\ndef f(^):\n    return @ + item\n"}, "a.py:3:19"),
        ({"a.py": "def ^(): pass\ndef item(): pass\n"}, "a.py:2:5"),
        ({"a.py": "def ^(): pass\ndef f(item):\n    @()\n"}, "a.py:2:7"),
        ({"a.py": "def ^(): pass\n", "b.py": "from a import @\nfrom c import item\n"}, "b.py:2:15"),
        ({"a.py": "class A:\n    def ^(self): pass\nclass B(A):\n    def item(self): pass\n"}, "a.py:4:9"),
        ({"a.py": "class A:\n    def item(self): pass\nclass B(A):\n    def ^(self): pass\n"}, "a.py:2:9"),
        ({"A.java": "class A { int ^;\nvoid f(int item) { @ = item; } }"}, "A.java:2:12"),
        ({"a.c": "int ^(void) { return 0; }", "b.c": "int item(void) { return 0; }"}, "b.c:1:5"),
        ({"a.c": '#include "b.h"\nstatic int ^(void) { return 0; }', "b.h": "int item(void);"}, "b.h:1:5"),
        ({"a.c": "struct s { int ^;\nint item; };"}, "a.c:2:5"),
        ({"a.go": "package a\nfunc ^() {}", "b.go": "package a\nfunc item() {}"}, "b.go:2:6"),
    ],
)
def test_a_name_that_is_taken_is_refused_with_its_place(project, files, place):
    project(files).refuses(f"collide with the `item` at {place}", to="item")


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "def f(^):\n    return @.item\ndef g(item):\n    return item\n"},
        {"a.py": "class A:\n    def ^(self, item): pass\nclass B:\n    def item(self): pass\n"},
        {"a.py": "def ^(): pass\n", "b.py": "def item(): pass\n"},
        {"a.c": "static int ^(void) { return 0; }", "b.c": "static int item(void) { return 0; }"},
    ],
)
def test_the_same_name_in_another_scope_is_no_collision(project, files):
    project(files).renames(to="item")


def test_a_bare_name_of_several_symbols_lists_the_argument_for_each(project):
    user = project({"a b.py": "class A:\n    def @(self):\n        self.@()\n", "c.py": "def grow(): pass\n"})
    user.refuses("grow means 2 symbols")
    assert "--at 'a b.py:2:9'  A.grow\n" in user.said and "--at c.py:1:5  grow\n" in user.said
    user.renames(asking=("--at", "a b.py:2:9"))


def test_a_query_can_choose_among_the_symbols(project):
    project({"a.py": "def @(): @()\n", "b.py": "def grow(): grow()\n"}).renames("-q", "path:a.py")


@pytest.mark.parametrize("is_indexed", [False, True])
@pytest.mark.parametrize("count", [100, 101])
def test_no_guard_depends_on_the_number_of_files_or_on_an_index(project, count, is_indexed):
    files = {f"m{number}.py": "def f(d):\n    d.¿(1)\n    return 'get'\n" for number in range(count - 1)}
    user = project(files | {"a.py": "class A:\n    def @(self): pass\n"}, "get")
    if is_indexed:
        assert main(["--root", str(user.root), "--index"]) == 0
    user.refuses(f"{count - 1} rows are in doubt", to="fetch")
    user.renames("--exclude", "possible", to="fetch")


def test_a_checkout_too_large_to_read_whole_is_judged_alike(project):
    files = {f"data/{number}.txt": "" for number in range(1001)}
    files |= {"a.py": "class A:\n    def ^(self): pass\n", "b.py": "from a import A\nclass B(A): pass\n"}
    project(files | {"c.py": "from b import B\nclass C(B):\n    def @(self): pass\n"}).renames()


DOUBTFUL = {
    "the type of `d` is not known": {"a.py": "class A:\n    def ^(self): pass\ndef f(d): d.¿(1)\n"},
    "b.py:1": {"a.py": "def wrap(^=''): return @\n", "b.py": "def f(call): call(¿=' ')\n"},
    "the type of `p` is not known": {"a.c": "struct s { int ^; };\nstruct t { int grow; };\n#define OF(p) ((p)->¿)\n"},
    "the macro is used with several types": {
        "a.c": "struct s { int ^; };\nstruct t { int grow; };\n#define OF(p) ((p)->¿)\n"
        "int f(struct s *s, struct t *t) { return OF(s) + OF(t); }\n"
    },
    "may be a template": {"a.py": "class A:\n    ^ = 1\n    def f(self): return '{0.¿}'.format(self)\n"},
    "may be filled from the locals": {"a.py": "def f(^): return '%(¿)s' % locals()\n"},
    "a test may expect": {"a.py": "class ^: pass\n", "test_a.py": "import a\nassert repr(a.@).endswith('¿>')\n"},
    "may be run as a test": {
        "a.py": "def ^(): pass\n",
        "README.md": "It can grow.\n>>> ¿()\n",
        "pytest.ini": "[pytest]\naddopts = --doctest-glob=*.md\n",
    },
    "a keyword argument": {"a.py": "def f(^): pass\noptions = dict(¿=1)\nf(**options)\n"},
    "b.py:1: this key may become a keyword": {
        "a.py": "from b import OPTIONS\nclass A:\n    def __init__(self, ^): pass\nA(**OPTIONS)\n",
        "b.py": "OPTIONS = {'¿': 1}\n",
    },
    "looked up as a name": {"a.py": "def ^(): pass\ngetattr(m, '¿')\n"},
    "test_a.py:2": {"a.py": "def ^(): pass\n", "test_a.py": "from unittest import mock\nmock.patch('a.¿')\n"},
    "may name a member": {"a.js": "class A { ^() {} }\nfunction f(obj) { obj.on('¿') }\n"},
    "the file has no grammar": {"a.c": "int ^(void) { return 0; }", "entry.S": "call ¿"},
}


@pytest.mark.parametrize("cause", DOUBTFUL)
def test_a_doubt_is_refused_with_its_cause_until_it_is_settled(project, cause):
    project(DOUBTFUL[cause]).refuses(cause)
    project(DOUBTFUL[cause]).renames("--include", "possible", doubtful="expand")
    project(DOUBTFUL[cause]).renames("--exclude", "possible")


@pytest.mark.parametrize(
    ("cause", "word", "files"),
    [
        ("member of `dict`", "clear", {"a.py": "class A(dict):\n    def ^(self): self.@()\n"}),
        (
            "implements `io.Closer.Close`",
            "Close",
            {"a.go": "package a\ntype T int\nfunc (t T) ^() error { return t.@() }"},
        ),
        (
            "a.go:5 may give its type",
            "Run",
            {"a.go": 'package a\nimport "x.io/cron"\ntype T struct{}\nfunc (t T) ^() { t.@() }\nvar _ cron.Job = T{}'},
        ),
        (
            "a.go:5 may give its type",
            "Run",
            {
                "a.go": 'package a\nimport "x.io/cron"\ntype T struct{}\n'
                "func (t T) ^() { t.@() }\nfunc f() { t := &T{}; cron.Add(t) }"
            },
        ),
        ("an encoder", "Size", {"a.go": 'package a\ntype T struct {\n^ int\nB int `json:"b"`\n}\nvar _ = T{@: 1}'}),
        ("`Serialize` may go by", "size", {"a.rs": "#[derive(Serialize)]\nstruct S { ^: u8 }\nfn f(s: S) { s.@; }"}),
        ("`Getter` may go by", "size", {"A.java": "@Getter class A { int ^; int f() { return @; } }"}),
        ("another program", "sum", {"A.java": "class A {\nnative void ^();\nvoid f() { @(); } }"}),
        ("look for this name", "__version__", {"a.py": "^ = 1\nprint(@)\n"}),
        ("Makefile defines it", "SIZE", {"a.c": "#ifndef @\n#define ^ 1\n#endif\n", "Makefile": "CFLAGS = -DSIZE=2\n"}),
        ("only some builds", "sleep", {"a.c": "#ifdef WIN\n#define ^(n) Sleep(n)\n#endif\nvoid f(void) { @(1); }\n"}),
        ("outside the checkout", "Item", {"a.rs": "struct S;\nimpl Tr for S { type ^ = u8; fn f() -> Self::@ { 0 } }"}),
        ("is defined outside the checkout", "puts", {"a.c": "int ^(char *);\nint f(void) { return @(0); }"}),
        ("overrides a method outside", "run", {"A.java": "class A extends B { @Override void ^() { @(); } }"}),
        ("member of `Thread`", "run", {"a.py": "class A(Thread):\n    def ^(self): self.@()\n"}),
        ("calls it by itself", "__len__", {"a.py": "class A:\n    def ^(self): self.@()\n"}),
        ("`fixture` may register", "db", {"a.py": "@pytest.fixture\ndef ^(): @()\n"}),
    ],
)
def test_a_name_that_something_else_depends_on_is_in_doubt_and_its_uses_cannot_go_alone(project, cause, word, files):
    user, to = project(files, word), f"{word}2"
    user.refuses(cause, to=to)
    user.refuses("is left out, so its uses cannot be renamed", "--exclude", "possible", to=to)
    user.renames("--include", "possible", to=to)


@pytest.mark.parametrize(
    ("files", "word", "kept"),
    [
        (
            {"test_a.py": "import unittest\nclass A(unittest.TestCase):\n    def ^(self): pass\n"},
            "test_one",
            "test_two",
        ),
        ({"test_a.py": "class ^: pass\n"}, "TestOne", "TestTwo"),
        ({"a_test.go": "package a\nfunc ^() {}"}, "TestOne", "TestTwo"),
    ],
)
def test_a_test_keeps_the_prefix_by_which_it_is_found(project, files, word, kept):
    user = project(files, word)
    user.refuses("a test runner finds it by its", to="Testing" if "a_test.go" in files else "other")
    user.renames(to=kept)


@pytest.mark.parametrize("files", [{"a.rs": "#[test]\nfn ^() {}"}, {"ATest.java": "class ATest { @Test void ^() {} }"}])
def test_a_test_that_is_found_by_its_annotation_may_get_any_name(project, files):
    project(files, "test_one").renames()


@pytest.mark.parametrize(
    ("cause", "word", "files"),
    [
        ("member of `IList`", "Count", {"a.cs": "class A : IList { public int ^ { get; } }"}),
        ("`_A__size` is made of", "__size", {"a.py": "class A:\n    ^ = 1\nA._A__size\n"}),
        ("`_A__size` is made of", "A", {"a.py": "class ^:\n    __size = 1\n@._A__size\n"}),
        (
            "`HEAD` may paste",
            "head16",
            {"a.c": "struct ^ { int n; };\n#define HEAD(n) struct head##n\nint f() { return sizeof(HEAD(16)); }"},
        ),
        (
            "a test may expect",
            "Leaf",
            {
                "a.py": "class Node:\n    def show(self): return type(self).__name__\nclass ^(Node): pass\n",
                "test_a.py": "TREE = '- Leaf 1'\n",
            },
        ),
        ("given as a file", "write", {"a.py": "class A:\n    def ^(self, s): pass\nprint(file=A())\n"}),
        ("a.py:2 may put this name together", "do_run", {"a.py": "def ^(): pass\nglobals()['do_' + verb]()\n"}),
        ("nothing in the checkout reads", "method", {"a.ts": "const o = { ^: 'GET' }\nfetch('x', o)"}),
        ("a type from outside", "depth", {"a.ts": "import { O } from 'lib'\nconst o: O = { ^: 1 }"}),
    ],
)
def test_a_name_that_is_used_without_being_spelled_is_refused(project, cause, word, files):
    project(files, word).refuses(cause)


def test_a_class_that_reopens_a_built_in_one_is_refused(project):
    project({"a.rb": "class ^\nend\n"}, "Array").refuses("reopens the language's own `Array`", to="List")


PROSE = {"a.py": "def @():  # grow\n    return 'grow'\n", "CHANGES.md": "grow\n" * 30}


def test_comments_strings_and_prose_are_left_and_counted_in_one_line(project):
    user = project(PROSE)
    user.renames()
    left = "left 32 lines of comments, strings and prose; --include comments --include strings changes them too"
    assert user.said.splitlines()[:-1] == [f"xreftui: {left}"]


@pytest.mark.parametrize(
    ("arguments", "changed"),
    [
        (("--include", "comments"), {"a.py": "def @():  # @\n    return 'grow'\n", "CHANGES.md": "@\n" * 30}),
        (("--include", "strings"), {"a.py": "def @():  # grow\n    return '@'\n"}),
        (("-q", "kind:definition | kind:string"), {"a.py": "def @():  # grow\n    return '@'\n"}),
        (("-q", "!kind:comment"), {}),
    ],
)
def test_they_are_changed_when_asked_for(project, arguments, changed):
    project(PROSE | changed).renames(*arguments)


def test_a_query_narrows_a_family_and_is_told_what_it_leaves(project):
    files = {"a.py": "class A:\n    def @(self): pass\nclass B(A):\n    def ^(self): pass\n"}
    user = project(files | {"c.py": "from a import A\nclass C(A):\n    def grow(self): pass\n"})
    user.renames("-q", "!path:c.py")
    assert "the query leaves the old name on 1 line of code" in user.said


def test_a_listing_that_lacks_uses_of_what_it_renames_is_refused(project, tmp_path):
    user = project({"a.py": "def @(): pass\n", "b.py": "from a import @\n"})
    (tmp_path / "rows").write_text("a.py:1:def grow(): pass\n")
    listing = str(tmp_path / "rows"), "--highlight", "grow"
    user.refuses("b.py:1: it uses what is being renamed", asking=listing)
    user.renames("--include", "unlisted", asking=listing)


def test_a_stale_row_holds_the_others_back(project, tmp_path):
    user = project({"a.c": "void f(void) {\n\t@(1);\n\treturn ¿(0);\n}\n"})
    (tmp_path / "rows").write_text("a.c:2:\tgrow(1);\na.c:3:\treturn grow(10);\n")
    listing = str(tmp_path / "rows"), "--highlight", "grow"
    user.refuses("a.c:3: the line has changed", asking=listing)
    user.renames("--exclude", "changed", asking=listing)


def test_a_file_that_cannot_be_written_holds_the_others_back_if_it_has_code(project):
    user = project({"a.py": "def @(): pass\n", "b.py": "from a import grow\n", "c.py": "# grow\n"})
    for path in ("b.py", "c.py"):
        (user.root / path).chmod(0o444)
    user.refuses("b.py:1: the file is read-only")
    user.renames("-q", "!path:b.py")


def test_a_file_that_was_not_read_whole_holds_the_rename_back(project, monkeypatch):
    monkeypatch.setattr("xreftui.source.source.MAX_PARSED_BYTES", 100)
    user = project({"a.py": "def @(): pass\n", "big.py": "from a import grow\n" + "x = 1\n" * 100})
    user.refuses("some uses may be unseen: big.py", "--include", "possible")
    user.renames("-q", "!path:big.py")


def test_without_write_the_diff_is_printed_with_what_write_would_refuse(project):
    user = project({"a.py": "class A:\n    def @(self): pass\ndef f(x): x.¿()\n"})
    assert user.run("--replace", "expand") == 0
    assert "+    def expand(self)" in user.diff and "--write would refuse: 1 row is in doubt" in user.said
    assert user.run("--replace", "class") == 0
    assert "+    def class(self)" in user.diff and "--write would refuse: `class` is a keyword" in user.said
    assert read(user.root) == user.with_name("grow")
