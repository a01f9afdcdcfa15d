import random
from pathlib import Path

import pytest

from tests.meaning.asking import resolver_of
from tests.meaning.marked import read_cases
from xreftui.languages.go.constraints import can_hold, constraint_in_name, is_ignored, read_header
from xreftui.languages.go.names import assumed_name
from xreftui.languages.table import read_syntax
from xreftui.model.reference import Kind
from xreftui.syntax.tree import Access, Sort

CASES = read_cases(Path(__file__).parents[1] / "meaning/cases/go.txt")


def resolve_all(files):
    resolver = resolver_of(files)
    for file in resolver.program.files_among(files, "go"):
        for at in range(len(file.uses)):
            yield file.uses[at], resolver.resolve(file, at)


def test_functions_have_their_qualified_names_and_lines():
    text = (
        b"package a\nfunc (p *Pool[T]) it() {\n\tcheck := func() {}\n}\nvar hook = func() {}\ntype I interface{ Run() }"
    )
    functions = [d for d in read_syntax("a.go", text).definitions if d.sort is Sort.FUNCTION]
    assert [(d.prefix + d.name, d.first_line, d.last_line) for d in functions] == [
        ("Pool.it", 2, 4),
        ("Pool.it.check", 3, 3),
        ("hook", 5, 5),
        ("I.Run", 6, 6),
    ]


def test_what_a_use_does():
    text = b"package a\nfunc f() { a.b = c; d++; g(&e.h); x[i] = Ops{k: 1}; y[0](); _ = new(z(1)) }"
    uses = read_syntax("a.go", text).uses
    assert {use.name for use in uses if use.access is Access.WRITE} == {"b", "d", "x", "k"}
    assert [use.name for use in uses if use.access is Access.ADDRESS] == ["h"]
    assert {use.name for use in uses if use.kind is Kind.CALL} == {"g", "new", "z"}
    assert [use.name for use in uses if use.is_called_element] == ["y"]


@pytest.mark.parametrize(
    ("constraint", "holds"),
    [
        ("linux && windows", False),
        ("unix && windows", False),
        ("android && !linux", False),
        ("amd64 && arm64", False),
        ("!(a || b) && b", False),
        ("a || b && !b", True),
        ("!linux && !windows && !amd64", True),
        ("", True),
        ("(" * 5000, True),
    ],
    ids=lambda value: str(value)[:30],
)
def test_whether_a_build_meets_a_constraint(constraint, holds):
    assert can_hold(constraint) is holds


def test_the_constraints_of_a_file():
    assert constraint_in_name("a/b_linux_arm64_test.go") == "(linux) && (arm64)"
    assert constraint_in_name("linux.go") == constraint_in_name("a_linux_b.go") == ""
    assert is_ignored(constraint_in_name("a/_b.go"))
    assert read_header(b"/* package b */\n// +build a,b c\n\npackage a") == ("a", "(a && b || c)")
    assert read_header(b"package a\n//go:build ignore\n") == ("a", "")


@pytest.mark.parametrize("path", ["yaml", "a.org/go-yaml", "a.org/yaml.v3", "a.org/yaml/v12"])
def test_the_customary_name_of_a_package(path):
    assert assumed_name(path) == "yaml"


@pytest.mark.parametrize(
    "text", ["", "module", "module a\nreplace b\n", "module a\n<<<<<<< ours\n", "module a\nuse (\n"]
)
def test_a_broken_go_mod_is_reported(text):
    resolver = resolver_of({"go.mod": text, "a.go": 'package a\nimport "a/b"'})
    resolver.resolve(resolver.program.file("a.go"), 0)
    assert list(resolver.program.broken_manifests) == ["go.mod"]


def test_damaged_texts_are_read_and_resolved():
    chance, resolved = random.Random(1), 0
    for case in CASES:
        files = {}
        for path, text in case.files.items():
            words = text.split(" ")
            for _ in range(3):
                words.insert(chance.randrange(len(words)), words.pop(chance.randrange(len(words))))
            files[path] = " ".join(words)[: chance.randrange(len(text) // 2, len(text) + 1)]
        resolved += len(list(resolve_all(files)))
    assert resolved > 100


@pytest.mark.parametrize(
    "body",
    [
        "var _ = T{}" + ".Next()" * 600 + ".Last()",
        "var _ = " + "(" * 600 + "T{}" + ")" * 600 + ".Last()",
        "type L []L\nvar _, _ = L" + "{" * 600 + "}" * 600 + ", T{}.Last()",
        "".join(f"type T{n + 1} struct{{ T{n or ''} }}\n" for n in range(300)) + "var _ = T300{}.Last()",
        "type A B\ntype B A\ntype C struct{ *C; A; T }\nvar _ = C{}.Last()",
    ],
    ids=["chain", "brackets", "literals", "embedding", "circles"],
)
def test_depth_loses_nothing(body):
    text = f"package a\ntype T struct{{}}\nfunc (T) Next() T\nfunc (T) Last() int\n{body}\n"
    [resolution] = [resolution for use, resolution in resolve_all({"a.go": text}) if use.name == "Last"]
    assert [entity.qualified for entity in resolution.certain] == ["T.Last"]


@pytest.mark.parametrize(
    ("code", "is_fixed"),
    [
        ("var _ other.Value = (*T)(nil)", True),
        ("func a() { other.Register(New()) }", True),
        ("func a() (int, other.Value) { return 0, &T{} }", True),
        ("func a(other.Value) { a(Outer{}) }", True),
        ("var _ = other.Options{Value: New()}", True),
        ("var _ = []other.Value{New()}", True),
        ("type Own interface{ other.Value }\nvar _ Own = New()", True),
        ("func (*T) Len() int\nfunc (*T) Less(a, b int) bool", True),
        ("func a() { fmt.Println(New()); other.Register(1) }", False),
        ("func a(any) *T { a(New()); return New() }", False),
    ],
)
def test_a_method_that_an_outside_interface_may_ask_for_keeps_its_name(code, is_fixed):
    text = f"""package a
import ("fmt"; "other.org/other")
type T struct{{}}
type Outer struct{{ *T }}
func New() *T {{ return nil }}
func (*T) Swap(a, b int) {{}}
{code}
"""
    resolver = resolver_of({"go.mod": "module a.org/a", "a.go": text})
    file = resolver.program.file("a.go")
    assert bool(resolver.rules(file).why_name_is_fixed(file.named("Swap")[0])) is is_fixed
