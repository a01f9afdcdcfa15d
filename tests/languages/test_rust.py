import random
from pathlib import Path

import pytest

from tests.meaning.asking import resolver_of
from tests.meaning.marked import read_cases
from xreftui.languages.rust.reader import RustReader
from xreftui.languages.table import KnownLanguages, read_syntax
from xreftui.model.reference import Kind
from xreftui.syntax.tree import Access, Link, Sort

CASES = read_cases(Path(__file__).parents[1] / "meaning/cases/rust.txt")


def resolve_all(files):
    resolver = resolver_of(files)
    for file in resolver.program.files_among(files, "rust"):
        for at, use in enumerate(file.uses):
            yield use, resolver.resolve(file, at)


def uses_of(name, text):
    return [use for use in read_syntax("a.rs", text.encode()).uses if use.name == name]


def test_functions_have_their_qualified_names_and_lines():
    text = b"""impl<T> Grow for &lib::Pool<T> {
        #[inline]
        fn it(&self) {
            let each = || ();
        }
    }
    mod inner { fn run() {} }
    cfg_if! { if #[cfg(unix)] { fn open() {} } else { impl Pool { fn r#type() {} } } }"""
    functions = [d for d in read_syntax("a.rs", text).definitions if d.sort is Sort.FUNCTION and d.name]
    assert [(d.prefix + d.name, d.first_line, d.last_line) for d in functions] == [
        ("Pool::it", 3, 5),
        ("run", 7, 7),
        ("open", 8, 8),
        ("Pool::type", 8, 8),
    ]


@pytest.mark.parametrize(
    ("code", "kind", "access"),
    [
        ("a.it", Kind.REFERENCE, Access.READ),
        ("a.it = 1", Kind.REFERENCE, Access.WRITE),
        ("a.it += 1", Kind.REFERENCE, Access.WRITE),
        ("Pool { it: 1 }", Kind.REFERENCE, Access.WRITE),
        ("&mut a.it", Kind.REFERENCE, Access.ADDRESS),
        ("Pool::it::<u8>()", Kind.CALL, Access.NONE),
        ("it!()", Kind.CALL, Access.NONE),
        ("check!(a.it())", Kind.CALL, Access.NONE),
        ("check!(<b on=a.it()/>)", Kind.CALL, Access.NONE),
        ("str![it()]", Kind.CALL, Access.NONE),
    ],
)
def test_what_a_use_does(code, kind, access):
    assert [(use.kind, use.access) for use in uses_of("it", f"fn f() {{ {code}; }}")] == [(kind, access)]


def test_a_shorthand_is_both_the_field_and_the_variable():
    assert [use.link for use in uses_of("it", "fn f() { Pool { it } }")] == [Link.MEMBER, Link.NONE]
    syntax = read_syntax("a.rs", b"fn f(Pool { it }: Pool) {}")
    [use], [definition] = syntax.using("it"), syntax.defining("it")
    assert syntax.uses[use].offset == syntax.definitions[definition].offset


def test_a_capture_is_code_within_a_string():
    text = b'fn f() { format!("a {it:?} {{b}}"); } // c'
    reader = RustReader(text)
    reader.read_file(reader.parser.parse_file().root)
    assert [(text[start:end], kind) for start, end, kind in sorted(reader.literals)] == [
        (b'"a {', Kind.STRING),
        (b':?} {{b}}"', Kind.STRING),
        (b"// c", Kind.COMMENT),
    ]


def test_a_capture_is_in_doubt_in_a_macro_that_is_not_known():
    text = 'fn f(it: u8) { println!("{it}"); show!("{it}"); assert_eq!("{it}", "{it}"); }'
    meanings = [meaning for use, meaning in resolve_all({"lib.rs": text}) if use.name == "it"]
    assert [(len(meaning.certain), len(meaning.candidates)) for meaning in meanings] == [(1, 0), (0, 1)]


def test_links_in_doc_comments_are_uses():
    text = """/// [`Self::it`], [a](Pool::it), [`Pool::it()`] and a[it], but not it.
    struct Pool { it: u8 }
    // [Pool::it]"""
    links = [(use.kind, meaning.certain) for use, meaning in resolve_all({"lib.rs": text}) if use.name == "it"]
    assert [(kind, [entity.qualified for entity in meant]) for kind, meant in links] == [
        (Kind.COMMENT, ["Pool::it"])
    ] * 3


def test_the_prelude_parses_and_every_name_in_it_is_found():
    resolver = resolver_of({})
    for path in KnownLanguages().prelude_paths("rust"):
        file = resolver.program.prelude("rust", path)
        lost = [
            use.name
            for at, use in enumerate(file.uses)
            if use.receiver is None and not resolver.resolve(file, at).certain
        ]
        assert (path, lost) == (path, [])


@pytest.mark.parametrize(
    "text",
    [
        "fn f() { a" + ".b()" * 3000 + "; }",
        "fn f() { " + "a!(" * 500 + "b" + ")" * 500 + "; }",
        "fn f() { " + "a!{ @ " * 500 + "b" + "}" * 500 + " }",
        "fn f(" + "(" * 500 + "b" + ",)" * 500 + ": " + "&" * 500 + "u8) { b.c(); }",
        "fn f() { let b = Some(1); " + "let b = b.map(|b| (b, b));" * 40 + " b.c(); }",
        "mod a { pub use super::c::*; } mod c { pub use super::a::*; } use a::b; type T = T; fn f(t: T) { t.b(); }",
        "struct A; impl std::ops::Deref for A { type Target = A; } fn f(a: A) { a.b(); }",
        "trait T { type O; } impl<X> T for X { type O = <Vec<X> as T>::O; } fn f(a: <u8 as T>::O) { a.b }",
    ],
    ids=["chain", "macros", "tokens", "pattern", "doubling", "imports", "deref", "projection"],
)
def test_depth_and_cycles_end(text):
    assert any(use.name == "b" for use, _ in list(resolve_all({"lib.rs": text})))


def test_damaged_texts_are_read_and_resolved():
    chance = random.Random(1)
    for case in CASES:
        path = chance.choice([path for path in case.files if path.endswith(".rs")])
        words = case.files[path].split(" ")
        for _ in range(4):
            words.insert(chance.randrange(len(words)), words.pop(chance.randrange(len(words))))
        damaged = " ".join(words[: chance.randrange(len(words) // 2, len(words) + 1)])
        for _, meaning in resolve_all(case.files | {path: damaged}):
            assert meaning.because or not (meaning.unknown or meaning.candidates)
