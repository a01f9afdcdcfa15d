import random
from pathlib import Path

import pytest

from tests.meaning.asking import resolver_of
from tests.meaning.marked import read_cases
from xreftui.languages.jvm.interop import accessor_names, property_names
from xreftui.languages.table import KnownLanguages, read_syntax
from xreftui.model.reference import Kind
from xreftui.semantics.values import Instance
from xreftui.syntax.tree import Access, Sort, Trait

CASES = [
    case for name in ("java", "kotlin") for case in read_cases(Path(__file__).parents[1] / f"meaning/cases/{name}.txt")
]


def resolve_all(files):
    resolver = resolver_of(files)
    return [
        (use, resolver.resolve(file, at))
        for file in resolver.program.files_among(files, "jvm")
        for at, use in enumerate(file.uses)
    ]


def functions_in(path, text):
    written = (d for d in read_syntax(path, text.encode()).definitions if not d.traits & Trait.UNSPELLED)
    return [(d.prefix + d.name, d.first_line, d.last_line) for d in written if d.sort is Sort.FUNCTION]


def test_the_functions_of_java():
    text = "class Pool {\n Pool() { }\n @Override\n void run() {\n new Part() { void go() {} };\n }\n static { }\n}"
    assert functions_in("A.java", text) == [("Pool.Pool", 2, 2), ("Pool.run", 3, 6), ("Pool.run.go", 5, 5)]


def test_the_functions_of_kotlin():
    text = """class Pool
        internal constructor(val a: Int) {
          val size
            @Name("size")
            get() = a
          constructor() : this(1)
          init { }
          companion object { fun make() = 1 }
        }\n@Name("drain")\nfun Pool.drain() {
          val open = 1
          get(open)
        }"""
    assert functions_in("a.kt", text) == [
        ("Pool.size", 3, 5),
        ("Pool.constructor", 6, 6),
        ("Pool.init", 7, 7),
        ("Pool.make", 8, 8),
        ("Pool.drain", 10, 14),
    ]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("A.java", "class A { void f() { a.b = c; d++; e[i] = !g(h); k += 1; new L(); } }"),
        ("a.kt", "fun f() { a.b = c; d++; e[i] = !g(h); k += 1; L() }"),
    ],
)
def test_what_a_use_does(path, text):
    uses = [use for use in read_syntax(path, text.encode()).uses if use.is_spelled]
    assert {use.name for use in uses if use.access is Access.WRITE} == {"b", "d", "e", "k"}
    assert {use.name for use in uses if use.kind is Kind.CALL} == {"g", "L"}


@pytest.mark.parametrize("case", CASES, ids=[case.title for case in CASES])
def test_each_name_stands_at_its_offset(case):
    for path, text in case.files.items():
        syntax = read_syntax(path, data := text.encode())
        spelled = [d for d in syntax.definitions if not d.traits & Trait.UNSPELLED]
        for record in [*spelled, *(use for use in syntax.uses if use.is_spelled)]:
            assert data.startswith(record.name.encode(), record.offset), record


@pytest.mark.parametrize(
    ("name", "getter", "setter"), [("size", "getSize", "setSize"), ("isOpen", "isOpen", "setOpen")]
)
def test_a_property_and_its_accessors(name, getter, setter):
    assert accessor_names(name) == (getter, setter)
    assert name in property_names(getter)
    assert name in property_names(setter)
    assert property_names("getURLPath") == ["urlPath"]
    assert property_names("settle") == []


def test_the_names_in_the_prelude_resolve():
    resolver = resolver_of({})
    for path in KnownLanguages().prelude_paths("jvm"):
        file = resolver.program.prelude("jvm", path)
        aliases = (file.entity(at) for at, d in enumerate(file.syntax.definitions) if d.sort is Sort.ALIAS)
        assert all(isinstance(resolver.type_of(file, alias.definition.type), Instance) for alias in aliases), path
        assert not any(resolver.resolve(file, at).unknown for at in range(len(file.uses))), path


@pytest.mark.parametrize("seed", range(4))
def test_broken_text_is_read_and_resolved(seed):
    chance, resolved = random.Random(seed), 0
    for case in chance.sample(CASES, 12):
        files = {}
        for path, text in case.files.items():
            words = text.split(" ")
            for _ in range(3):
                words.insert(chance.randrange(len(words)), words.pop(chance.randrange(len(words))))
            files[path] = " ".join(words[: chance.randint(len(words) // 2, len(words))])
        resolved += len(resolve_all(files))
    assert resolved


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("A.java", "class A { A go() { return this" + ".go()" * 1000 + "; } }"),
        ("a.kt", "class A {\n fun go(): A = this" + ".go()" * 1000 + "\n}\n"),
    ],
    ids=["java", "kotlin"],
)
def test_a_long_chain_is_certain(path, text):
    calls = [resolution for use, resolution in resolve_all({path: text}) if use.name == "go"]
    assert len(calls) == 1000
    assert all(call.certain for call in calls)


def test_classes_that_derive_from_one_another_are_resolved():
    files = {
        "A.java": "class A<T extends U, U extends T> extends B { void f(T t) { f(t); g(); } } class B extends A {}"
    }
    assert [bool(found.entities) for use, found in resolve_all(files) if use.name in "fg"] == [True, False]
