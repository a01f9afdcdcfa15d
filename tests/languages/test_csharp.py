import random

import pytest

from tests.meaning.asking import resolver_of
from tests.meaning.marked import all_cases
from xreftui.languages.table import read_syntax
from xreftui.model.reference import Kind
from xreftui.syntax.tree import Access, Sort


def meanings(files, path, name):
    resolver = resolver_of(files)
    file = resolver.program.file(path)
    return [[e.file.path for e in resolver.resolve(file, at).certain] for at in file.syntax.using(name)]


def test_functions_have_their_names_and_lines():
    text = b"""namespace Lib;
    class Pool<T> {
        int Plain { get; set; }
        int Size => 1;
        Pool() {
            int Local() => 1;
        }
        ~Pool() { }
        int this[int at] => 1;
        public static T operator +(T a) => a;
        public static implicit operator int(Pool<T> a) => 1;
    }"""
    definitions = read_syntax("a.cs", text).definitions
    assert [(d.prefix + d.name, d.first_line, d.last_line) for d in definitions if d.sort is Sort.FUNCTION] == [
        ("Pool.Size", 4, 4),
        ("Pool.Pool", 5, 7),
        ("Pool.Pool.Local", 6, 6),
        ("Pool.~Pool", 8, 8),
        ("Pool.this[]", 9, 9),
        ("Pool.operator+", 10, 10),
        ("Pool.operator int", 11, 11),
    ]


@pytest.mark.parametrize(
    ("code", "kind", "access"),
    [
        ("a?.it();", Kind.CALL, Access.NONE),
        ("it += 1;", Kind.REFERENCE, Access.WRITE),
        ("(a, it) = b;", Kind.REFERENCE, Access.WRITE),
        ("F(ref it);", Kind.REFERENCE, Access.ADDRESS),
        ('F($"it {it}");', Kind.REFERENCE, Access.READ),
        ("F(nameof(it));", Kind.REFERENCE, Access.NONE),
    ],
)
def test_a_use_has_its_kind(code, kind, access):
    uses = read_syntax("a.cs", code.encode()).uses
    assert [(use.kind, use.access) for use in uses if use.name == "it"] == [(kind, access)]


@pytest.mark.parametrize("manifest", ["app/App.csproj", "Directory.Build.props"])
def test_a_manifest_imports_for_its_projects(manifest):
    files = {
        "app/App.csproj": "<Project />",
        manifest: '<Project><ItemGroup><Using Include="Shop" /></ItemGroup></Project>',
        "app/A.cs": "class A : Till {}",
        "app/Till.cs": "namespace Shop { class Till {} }",
    }
    assert meanings(files, "app/A.cs", "Till") == [["app/Till.cs"]]


def test_a_project_sees_its_own_type_and_those_of_the_projects_it_refers_to():
    files = {f"{name}/{name}.csproj": "<Project />" for name in ("one", "two")}
    files |= {f"{name}/Till.cs": "public partial class Till { Till next; }" for name in ("one", "two")}
    files["app/App.csproj"] = (
        '<Project><ItemGroup><ProjectReference Include="..\\two\\two.csproj" /></ItemGroup></Project>'
    )
    files["app/A.cs"] = "class A : Till {}"
    assert meanings(files, "one/Till.cs", "Till") == [["one/Till.cs"]]
    assert meanings(files, "app/A.cs", "Till") == [["two/Till.cs"]]


@pytest.mark.parametrize(
    "code",
    [
        "new A()" + ".F()" * 600,
        "new A()" + "?.F()" * 300,
        "G(" * 300 + "new A()" + ")" * 300 + ".F()",
        "G(" + "b ? new A() : " * 300 + "null).F()",
    ],
    ids=["chain", "conditional chain", "arguments", "conditions"],
)
def test_deep_code_loses_no_call(code):
    text = f"class A {{ A F() => this; A G(A a) => a; A G(int n) => null; void H(bool b) {{ {code}; }} }}"
    assert meanings({"a.cs": text}, "a.cs", "F") == [["a.cs"]] * code.count(".F()")


def test_damaged_code_is_read_and_resolved():
    chance = random.Random(1)
    texts = [text for case in all_cases() for path, text in case.files.items() if path.endswith(".cs")]
    for text in texts:
        cut, source = chance.randrange(len(text)), chance.randrange(len(text))
        damaged = text[:cut] + text[source : source + 8] + text[cut + chance.randrange(20) :]
        resolver = resolver_of({"a.cs": damaged})
        file = resolver.program.file("a.cs")
        for at, use in enumerate(file.uses):
            assert resolver.value_of(file, at) is not None
            assert not use.is_spelled or damaged.encode().startswith(use.name.encode(), use.offset)
