import re

import pytest

from tests.analysis.asking import rows
from tests.analysis.test_by_name import make_checkout
from tests.checkout.trees import committed, git
from xreftui.analysis.analysis import Analysis
from xreftui.index.index import Index
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Hit, Inquiry
from xreftui.model.reference import Function, Kind


def unreferenced(index, *arguments):
    return Analysis(index).unreferenced(*arguments)


def dead(root, files, under=""):
    batches = unreferenced(Index(make_checkout(root, files)), under, Inquiry())
    return [hit.function.qualified for batch in batches for hit in batch]


def test_a_candidate_is_a_definition_under_the_path_and_uses_count_from_anywhere(tmp_path):
    files = {"lib/a.c": "int\nlonely(void) {\n}\nint used(void) {}\n", "app/b.c": "int other(void) { used(); }"}
    assert list(unreferenced(Index(make_checkout(tmp_path, files)), "lib", Inquiry())) == [
        [Hit("lib/a.c", 2, b"lonely(void) {", Kind.DEFINITION, Function("lonely", "lonely", 1, 3, 2), None, "index", 1)]
    ]


@pytest.mark.parametrize(
    ("path", "text", "is_use"),
    [
        ("b.h", "int spare(int);", False),
        ("b.c", "/* spare() */", False),
        ("b.c", "int x = spare_part;", False),
        ("notes.md", "spare()", False),
        ("b.c", "struct ops o = { .run = spare };", True),
        ("b.c", "EXPORT(spare);", True),
        ("b.h", "#define RUN() spare(1)", True),
        ("b.c", 'void *p = lookup("spare");', True),
        ("b.S", "call spare", True),
    ],
)
def test_what_names_a_function(tmp_path, path, text, is_use):
    files = {"a.c": "int spare(int n) { return spare(n - 1); }", path: text}
    assert dead(tmp_path, files) == ([] if is_use else ["spare"])


def test_what_the_language_calls_is_left_out(tmp_path):
    files = {
        "a.cpp": """
            struct Pool { Pool() {} ~Pool() {} bool operator==(Pool) {} operator int() {} void idle() {} };
            TEST(Pool, Grows) {}
            int main() {}""",
        "b.py": "class A:\n    def __len__(self): ...\n",
        "c.rs": "impl Display for A { fn fmt(&self) {} }",
        "d.go": "package d\nfunc init() {}\n",
    }
    assert dead(tmp_path, files) == ["Pool::idle"]


def test_overrides_are_left_out_if_the_method_is_used_or_a_librarys(tmp_path):
    code = """
        struct Base { virtual void run() {}
                      virtual void rest() {} };
        struct Job : Base { void run() override {}
                            void rest() override {} };
        struct Fault : std::exception { const char *what() const override; };
        const char *Fault::what() const {}
        int main() { job->run(); }"""
    assert dead(tmp_path, {"a.cpp": code}) == ["Base::rest", "Job::rest"]


def test_one_overload_may_call_another(tmp_path):
    files = {"a.cpp": "void put(int) {}", "b.cpp": "void put(int);\nvoid put() { put(1); } int main() { put(); }"}
    assert dead(tmp_path, files) == []


def test_a_function_whose_name_is_used_only_for_a_namesake_is_a_candidate(tmp_path):
    files = {
        "a.c": "static void tidy(void) {}",
        "b.c": "static void tidy(void) {} int main(void) { tidy(); }",
        "c.cpp": "struct A { void lift() {} };\nstruct B { void lift() {} };\nint main(B b) { b.lift(); }",
        "d.py": "class A:\n  def turn(s): pass\nclass B:\n  def turn(s): pass\ndef main(x): x.turn()",
    }
    found = unreferenced(Index(make_checkout(tmp_path, files)), "", Inquiry())
    assert [(hit.path, hit.function.qualified) for hits in found for hit in hits] == [
        ("a.c", "tidy"),
        ("c.cpp", "A::lift"),
    ]


def test_names_that_a_framework_calls_can_be_left_out(tmp_path):
    index = Index(
        make_checkout(tmp_path, {"a.py": "def on_key(): pass\ndef lost(): pass\nclass V:\n  def get(s): pass"})
    )
    found = unreferenced(index, "", Inquiry(), ["on_*", "V::*"])
    assert [hit.function.name for hits in found for hit in hits] == ["lost"]


def test_names_built_by_token_pasting_are_left_out(tmp_path):
    files = {
        "include/attr.h": "#define FIELDS(n) { .show = n ## _show }\n#define ATTR(n) \\\n struct attr a = FIELDS(n)\n",
        "lib/a.c": """
            #define dispatch(what) on_##what()
            int size_show(void) {}
            int size_store(void) {}
            int on_open(void) {}
            int on_close(void) {}
            ATTR(size);
            int main(void) { dispatch(open); }""",
    }
    assert dead(tmp_path, files, "lib") == ["size_store", "on_close"]


def test_no_files_and_no_grammar_are_said_plainly(tmp_path):
    checkout = make_checkout(tmp_path, {"a.ex": "def spare; end"})
    warnings = []
    assert list(unreferenced(Index(checkout), "", Inquiry(warn=warnings.append))) == []
    assert "could not be classified" in warnings[0]
    with pytest.raises(XreftuiError, match="no files to search"):
        list(unreferenced(Index(checkout), "absent", Inquiry()))


# In each, the functions whose names have `dead` in them are the whole answer.
MARKED = {
    "tests, and what their runners call": {
        "tests/test_a.py": "def test_a(): pass\nclass TestB:\n  def setup_method(s): pass\ndef dead(): pass",
        "tests/conftest.py": "import pytest\n@pytest.fixture\ndef pool(): pass\ndef pytest_configure(c): pass",
        "src/test/ATest.java": "class ATest { @Test void runs() {}\n@BeforeEach void prepare() {}\nvoid dead2() {} }",
        "tests/a.c": "void test_grows(void) {}",
        "a_test.go": "package a\nfunc TestA(t *T) {}\nfunc BenchmarkA(b *B) {}\nfunc dead3() {}",
        "lib.rs": "#[test]\nfn runs() {}\n#[no_mangle]\nfn entry() {}\n#[inline]\nfn dead4() {}",
    },
    "decorators and annotations": {
        "a.py": "@app.route('/')\ndef home(): pass\nclass A:\n  @staticmethod\n  def dead(): pass",
        "A.java": "class A { @Bean Object pool() {}\n@Deprecated void dead2() {} }",
        "a.ts": "class A { @Get() home() {}\ndead3() {} }",
    },
    "overrides of outside methods": {
        "a.py": "import logging\nclass A(logging.Handler):\n  def emit(s, r): pass\nclass B:\n  def dead(s): pass",
        "A.java": "class A implements Runnable { public void run() {}\nprivate void dead2() {} }",
        "a.ts": "import { View } from 'web'\nclass A extends View { render() {}\nprivate dead3() {} }",
    },
    "what only dead code uses": {
        "a.py": "def dead(): dead_too(); used()\ndef dead_too(): dead()\ndef used(): pass\nused()",
        "a.c": "static void dead_helper(void) {}\nvoid dead_api(void) { dead_helper(); }\nEXPORT_SYMBOL(dead_api);",
    },
    "a conditional import": {
        "a.py": "try:\n  from fast import add\nexcept ImportError:\n  def add(): pass\nadd()",
        "b.py": "if X:\n  from c import sub\nelse:\n  from d import sub\nsub()",
        "c.py": "def sub(): pass",
        "d.py": "def sub(): pass\ndef dead(): pass",
    },
    "named function expressions, destructuring and mixins": {
        "a.ts": "export const tools = { pick() {},\ndrop() {} }\nsetTimeout(function later() {})\nfunction dead() {}",
        "b.ts": "import { tools } from './a'\nconst { pick, drop: lose } = tools\npick(); lose()",
        "c.ts": "const Mix = (Base) => class extends Base { greet() {} }\nclass C extends Mix(Object) {}\n"
        "new C().greet()",
        "d.js": "const save = function store() {}\nsave()\nconst timer = setInterval(() => {})",
    },
    "a default export under another name": {
        "a.ts": "export default function greet() {}\nexport function dead() {}",
        "b.ts": "import hello from './a'\nhello()",
    },
    "what a host program or a linker calls": {
        "a.c": "void *PyInit_pool(void) {}\nint JNI_OnLoad(void) {}\nvoid dead(void) {}\n"
        "__attribute__((constructor)) static void prepare(void) {}\nstatic void __attribute__((used)) kept(void) {}",
        "a.go": 'package main\nimport "C"\n//export grow\nfunc grow() {}\n// dead2 is idle.\nfunc dead2() {}',
    },
    "nameof": {"a.cs": "class A { static void Main() { _ = nameof(Named); }\nvoid Named() {}\nvoid dead() {} }"},
    "computed names": {
        "a.py": "class A:\n  def go(s, k): getattr(s, 'on_' + k)()\n  def on_key(s): pass\n  def dead(s): pass\n"
        "A().go(1)",
        "b.py": "import a\nprint(getattr(thing, name), a.A)",
        "ways.ts": "export function left() {}",
        "go.ts": "import * as all from './ways'\nall[way]()",
    },
    "entry points in a manifest": {
        "tool.py": "def run(): pass\ndef dead(): pass",
        "pyproject.toml": '[project.scripts]\ntool = "tool:run"',
    },
}


@pytest.mark.parametrize("case", MARKED)
def test_only_what_can_be_deleted_is_listed(tmp_path, case):
    files = {path: f"{text}\n" for path, text in MARKED[case].items()}
    make_checkout(tmp_path, files)
    expected = {name for text in files.values() for name in re.findall(r"dead\w*", text)}
    assert set(rows(tmp_path, "--unreferenced", fields="function")) == expected


# In each, the functions whose names have `open` in them are public, and those with `shut` are not.
VISIBILITY = {
    "c": {
        "include/a.h": "void open1(void);",
        "a.c": '#include "include/a.h"\nvoid open1(void) {}\nstatic void shut(void) {}',
    },
    "cpp": {"include/a.hpp": "inline void open1() {}", "a.cpp": "namespace {\nvoid shut() {}\n}"},
    "python": {
        "a.py": "def open1(): 1\ndef _shut1(): 1\nclass A:\n def open2(s): 1\nclass _B:\n def shut2(s): 1",
        "tests/a.py": "def shut3(): 1",
    },
    "javascript": {
        "a.js": "function open1() {}\nfunction shut() {}\nmodule.exports = { open1 }\nexports.open2 = () => 1"
    },
    "typescript": {
        "a.ts": "export function open1() {}\nfunction open2() {}\nexport { open2 as other }\nfunction shut1() {}\n"
        "export class A { open3() {}\nprivate shut2() {} }\nclass B { shut3() {} }"
    },
    "tsx": {"a.tsx": "export default function Open1() {}\nconst Shut = () => <a />"},
    "java": {
        "A.java": "public class A { public void open1() {}\nprotected void open2() {}\nvoid shut1() {}\n"
        "private void shut2() {} }\nclass B { public void shut3() {} }"
    },
    "kotlin": {"a.kt": "fun open1() {}\ninternal fun shut1() {}\nprivate class A {\nfun shut2() {}\n}"},
    "go": {
        "a.go": "package a\nfunc Open1() {}\nfunc shut1() {}",
        "internal/b.go": "package b\nfunc Shut2() {}",
        "cmd/c.go": "package main\nfunc Shut3() {}",
    },
    "rust": {
        "Cargo.toml": '[package]\nname = "a"',
        "src/lib.rs": "pub fn open1() {}\npub(crate) fn shut1() {}\nfn shut2() {}",
    },
    "csharp": {
        "a.cs": "public class A { public void Open1() {}\nprotected void Open2() {}\ninternal void Shut1() {}\n"
        "void Shut2() {} }\nclass B { public void Shut3() {} }"
    },
    "php": {"a.php": "<?php function open1() {}\nclass A { function open2() {}\nprivate function shut() {} }"},
    "ruby": {
        "a.rb": "class A\n def open1; end\n private def shut1; end\n def open2; end\n private\n def shut2; end\nend"
    },
    "lua": {"a.lua": "function open1() end\nlocal function shut() end"},
    "shell": {"a.sh": "open1() { :; }"},
}


@pytest.mark.parametrize("language", VISIBILITY)
def test_what_outside_code_may_use_is_listed_as_public(tmp_path, language):
    files = {path: f"{text}\n" for path, text in VISIBILITY[language].items()}
    hits = (hit for batch in unreferenced(Index(make_checkout(tmp_path, files)), "", Inquiry()) for hit in batch)
    names = re.findall(r"(?i)_?(?:open|shut)\d?", "".join(files.values()))
    assert {hit.function.name: hit.detail.is_public for hit in hits} == {name: "open" in name.lower() for name in names}


def test_a_sparse_checkout_lists_only_what_no_other_file_can_use(tmp_path):
    committed(
        tmp_path, {"a.c": "static void alone(void) {}\nvoid shared(void) {}\n", "app/b.c": "int main() { shared(); }"}
    )
    git(tmp_path, "sparse-checkout", "set", "--cone", "other")
    assert rows(tmp_path, "--unreferenced", fields="function") == ["alone"]
    assert rows(tmp_path, "--unreferenced", fields="function", query="is:public") == []
