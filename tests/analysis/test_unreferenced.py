import pytest

from tests.analysis.test_by_name import make_checkout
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
