"""What Java, Kotlin, C# and Go each tie to a name, in a rename and in the search for dead code."""

import pytest

from tests.analysis.asking import rows
from tests.rewrite.projects import read, write

RIGHT = {
    "the constructors and the finaliser of a class": {
        "a.cs": "class ^ { public @(int n) {} static @() {} ~@() {} static @ Make() => new @(1); }"
    },
    "a class, from its constructor": {"a.cs": "partial class @ { public ^() {} }\npartial class @ { @(int n) {} }"},
    "an explicit implementation": {
        "a.cs": "interface I { void ^(); }\nclass A : I { void I.@() {} void F(I i) => i.@(); }"
    },
    "a member with an inferred name": {
        "a.cs": "class A { public int ^; int F(A a) { var b = new { a.@ }; var c = (a.@, 1); return b.@ + c.@; } }"
    },
    "an element of a tuple that an override repeats": {
        "a.cs": "abstract class A { public abstract (int ^, int N) F(); }\n"
        "class B : A { public override (int @, int N) F() => (@: 1, N: 2); int G() => F().@; }"
    },
    "a private method below an outside class": {"a.cs": "class A : Controller { void ^() { @(); } }"},
    "a public method below a class of the library": {"a.cs": "class A : System.Exception { public void ^() {} }"},
    "a record's written accessor": {
        "A.java": "record A(int ^) { §Override public int @() { return @; } int f(A a) { return a.@(); } }"
    },
    "a record's canonical constructor": {"A.java": "record A(int ^) { A(int @) { this.@ = @; } }"},
    "a package's own method below an outside class": {"A.java": "class A extends Servlet { void ^() { @(); } }"},
    "a method that does not say it overrides": {"a.kt": "class A : Activity() {\n  fun ^() { @() }\n}\n"},
    "the field of a struct that is converted": {
        "a.go": "package a\ntype A struct{ ^ int }\ntype B struct{ @ int }\ntype C struct{ Grow int }\nvar _ = B(A{})\n"
    },
}
FIXED = {
    "`using` calls it": {"a.cs": "ref struct A { public void ^() {} }", "word": "Dispose"},
    "`foreach` or `await`": {
        "a.cs": "struct A { public int ^ { get; } public bool MoveNext() => true; }",
        "word": "Current",
    },
    "ASP.NET": {"a.cs": "class A { public void ^(HttpContext c) {} }", "word": "Invoke"},
    "may override a member of `MonoBehaviour`": {"a.cs": "class A : MonoBehaviour { void ^() {} }", "word": "Awake"},
    "has no grammar": {"a.cs": "class A { public int ^; }", "a.xaml": '<A Text="{Binding Size}"/>', "word": "Size"},
    "it is an operator": {"a.kt": "class A {\n  operator fun ^(n: Int) = n\n}\n", "word": "get"},
    "a directive": {"a.go": "package a\n//export Run\nfunc ^() {}\n", "word": "Run"},
    "another program": {"a.go": "package a\nfunc ^(n int) int\n", "word": "Run"},
    "needs this getter": {
        "A.java": "class A { int ^() { return 1; } void setSize(int n) {} }",
        "b.kt": "fun f(a: A) { a.size = 1 }\n",
        "word": "getSize",
    },
}
ATTRIBUTE = {"a.cs": "class {0}Attribute : System.Attribute {{}}", "b.cs": "[{0}] class B {{ int Note; }}"}
PROPERTY = {
    "a.kt": "class A {{\n  var {1} = 1\n}}\n",
    "B.java": "class B {{ void f(A a) {{ a.set{0}(a.get{0}()); }} }}",
}
GETTER = {"A.java": "class A {{ int get{0}() {{ return 1; }} }}", "b.kt": "fun f(a: A, note: Int) = a.{1} + note\n"}


@pytest.mark.parametrize("case", RIGHT)
def test_all_that_is_tied_to_the_symbol_is_renamed(project, case):
    project(RIGHT[case], "Grow").renames(to="Expand")


def test_a_method_with_the_name_of_an_operator_is_renamed(project):
    project({"a.kt": "class A {\n  fun ^(n: Int) = n\n}\n"}, "get").renames()


@pytest.mark.parametrize("cause", FIXED)
def test_a_name_that_a_convention_needs_stays(project, cause):
    files = dict(FIXED[cause])
    project(files, files.pop("word")).refuses(cause, to="getOther" if "getter" in cause else "Other")


@pytest.mark.parametrize(
    ("files", "asking", "new"),
    [
        (ATTRIBUTE, ("-s", "NoteAttribute"), "RemarkAttribute"),
        (ATTRIBUTE, ("--at", "b.cs:1:2"), "Remark"),
        (PROPERTY, ("-s", "A.note"), "remark"),
        (GETTER, ("-s", "A.getNote"), "getRemark"),
    ],
)
def test_a_use_by_another_word_is_renamed_in_its_own_form(project, files, asking, new):
    user = project({path: text.format("Note", "note") for path, text in files.items()})
    assert user.run("--replace", new, "--write", asking=asking) == 0, user.said
    assert read(user.root) == {path: text.format("Remark", "remark").encode() for path, text in files.items()}


def test_a_getter_that_kotlin_reads_as_a_property_stays_a_getter(project):
    user = project({path: text.format("Note", "note") for path, text in GETTER.items()})
    user.refuses("the new name has no such form", to="remark", asking=("-s", "A.getNote"))


def test_what_nameof_names_is_not_dead(tmp_path):
    write(tmp_path, {"a.cs": b"class A {\nstatic void Main() { _ = nameof(Kept); }\nvoid Kept() {}\nvoid Dead() {}\n}"})
    assert rows(tmp_path, "--unreferenced", fields="function") == ["Dead"]


def test_an_indexer_has_callers(tmp_path):
    using = b"class B {\nint F(A a) => a[0];\nint G(int[] a) => a[0];\n}"
    write(tmp_path, {"a.cs": b"class A { public int this[int at] => 1; }", "b.cs": using})
    assert rows(tmp_path, "--at", "a.cs:1:22", "--relation", "callers", fields="line certainty") == [(2, "certain")]
