"""What tells namesakes apart, in the languages that are read by table."""

import re

import pytest

from xreftui.languages.old import rules, table_reader
from xreftui.languages.old.grammars import GRAMMARS
from xreftui.languages.old.reader import load
from xreftui.languages.old.spelling import type_named
from xreftui.languages.old.table_reader import read_by_table
from xreftui.model.reference import Kind
from xreftui.syntax.facts import MANY, Facts, Import
from xreftui.syntax.tree import Access, Flow, Link, Sort, Trait


def read(grammar, code):
    facts = Facts.unpack(read_by_table(grammar, (("<?php " if grammar == "php" else "") + code + "\n").encode()).pack())
    assert not facts.broken
    return facts


def last_use(facts, name="it"):
    return facts.use(facts.using(name)[-1])


def defined(facts, name="it"):
    return facts.definition(facts.defining(name)[-1])


@pytest.mark.parametrize(
    ("grammar", "code", "expected"),
    [
        ("python", "def f(a: 'lib.Pool | None'): a.it()", "Pool"),
        ("python", "def f():\n a = lib.Pool(1)\n a.it()", "Pool"),
        ("python", "def f():\n a = Pool()\n if b: a = Heap()\n a.it()", ""),
        ("python", "def f(a: Pool):\n a = Big()\n a.it()", "Pool"),
        ("python", "def f(b: list[Pool]):\n for a in b: a.it()", "Pool"),
        ("python", "def f(b: dict[Key, Pool]):\n for a in b: a.it()", ""),
        ("python", "Pool().it()", "Pool"),
        ("java", "class A { void f() { Pool b, a = new Big(); a.it(); } }", "Pool"),
        ("java", "class A { void f(List<Pool> b) { for (var a : b) a.it(); } }", "Pool"),
        ("java", "class A { void f(Heap a) { ((Pool) a).it(); } }", "Pool"),
        ("java", "class A { void f() { { Heap a; } a.it(); } }", ""),
        ("rust", "fn f<'a>(a: &'a mut Box<dyn Pool>) { a.it() }", "Box<Pool"),
        ("rust", "fn f(a: Heap) { let a = Pool { b: 1 }; a.it() }", "Pool"),
        ("rust", "fn f(a: Pool) { let a: Heap = a.it(); }", "Pool"),
        ("rust", "fn f(a: Pool) { check!(a.it()) }", "Pool"),
        ("go", "func (a *Pool) f() { a.it() }", "Pool"),
        ("go", "func f() { b, a := 1, &lib.Pool{}; a.it() }", "Pool"),
        ("go", "func f(a map[string]*Pool) { a[k].it() }", "Pool"),
        ("javascript", "function f() { const a = new Pool(); a.it() }", "Pool"),
        ("javascript", "function f() { let a = new Pool(); a = g(); a.it() }", ""),
        ("typescript", "function f(a?: Pool | null) { a!.it() }", "Pool"),
        ("csharp", "class A { void F() { var a = new Pool(); a?.it(); } }", "Pool"),
        ("kotlin", "fun f(a: Pool?) { a?.it() }", "Pool"),
        ("ruby", "def f\n a = Lib::Pool.new\n a.it\nend", "Pool"),
        ("php", "function f(?Lib\\Pool $a) { $a->it(); }", "Pool"),
    ],
)
def test_a_receiver_has_the_type_that_the_source_shows(grammar, code, expected):
    facts = read(grammar, code)
    use = last_use(facts)
    assert (use.kind, use.link) == (Kind.CALL, Link.MEMBER)
    assert (facts.use(use.receiver) if use.receiver >= 0 else use).type == expected


@pytest.mark.parametrize(
    ("grammar", "code"),
    [
        ("python", "class A:\n def f(self): self.it(); super().up()"),
        ("java", "class A { void f() { this.it(); super.up(); } }"),
        ("javascript", "class A { f() { this.it(); super.up(); } }"),
        ("csharp", "class A { void f() { this.it(); base.up(); } }"),
        ("kotlin", "class A { fun f() { this.it(); super.up() } }"),
        ("php", "class A { function f() { $this->it(); parent::up(); } }"),
    ],
)
def test_calls_on_the_object_itself_and_on_its_base(grammar, code):
    facts = read(grammar, code)
    assert (last_use(facts).link, last_use(facts, "up").link) == (Link.SELF, Link.SUPER)
    assert facts.definition(last_use(facts).holder).name == "f"


@pytest.mark.parametrize(
    ("grammar", "code", "is_local"),
    [
        ("python", "def f(it): it()", True),
        ("python", "def f(it): pass\ndef g(): it()", False),
        ("python", "def f():\n global it\n it = 1", False),
        ("python", "[it for it in a]", True),
        ("rust", "fn f() { let it = it(); }", False),
        ("rust", "fn f() { match a { Some(it) => 1, None => it() }; }", False),
        ("go", "func f() { if it := 1; a { }; it() }", False),
        ("java", "class A { void f(int it) { it(); } }", False),
        ("javascript", "function f({ a: [it] }) { it() }", True),
        ("javascript", "function f() { const { it } = require('a'); it() }", False),
        ("php", "function f($it) { it(); }", False),
        ("lua", "function f() local it = 1; it = 2 end", True),
        ("shell", "f() { local it=1; it; }", False),
    ],
)
def test_a_local_hides_a_function_only_where_the_language_says(grammar, code, is_local):
    assert last_use(read(grammar, code)).local is is_local


@pytest.mark.parametrize(
    ("grammar", "code", "least", "most", "bases"),
    [
        ("python", "class A(lib.B[T], C):\n def it(self, a, b=1) -> R: pass", 1, 2, ("B", "C")),
        ("python", "class A:\n @staticmethod\n def it(a, *b) -> R: pass", 1, MANY, ()),
        ("java", "class A extends B<T> implements C { R it(int a, int... b) { } }", 1, MANY, ("B", "C")),
        ("rust", "impl lib::B for A { fn it(&mut self, a: u8) -> R { } }", 1, 1, ("B",)),
        ("go", "func (a A) it(b, c int, d ...T) (*R, error) { }", 2, MANY, ()),
        ("go", "type A interface { B; it(int) R }", 1, 1, ("B",)),
        ("typescript", "class A extends B implements C { it(a: T, b?: T): R { } }", 1, 2, ("B", "C")),
        ("csharp", "class A : B { R it(int a, int b = 1) { } }", 1, 2, ("B",)),
        ("kotlin", "class A : B(), C {\n fun it(a: T, b: T = 1): R { }\n}", 1, 2, ("B", "C")),
        ("php", "class A extends B { function it($a): R { } use C; }", 0, MANY, ("B", "C")),
    ],
)
def test_a_method_has_its_class_bases_arity_and_result(grammar, code, least, most, bases):
    method = defined(read(grammar, code))
    assert (method.scope, method.type, bool(method.traits & Trait.METHOD)) == (("A",), "R", True)
    assert (method.least, method.most, tuple(sorted(method.bases))) == (least, most, bases)


@pytest.mark.parametrize(
    ("grammar", "code"),
    [
        ("python", "class A:\n def __init__(self, a: Pool): self.it = a"),
        ("python", "class A:\n it: Optional[Pool] = None"),
        ("java", "class A { Pool a, it; }"),
        ("rust", "struct A { it: Pool }"),
        ("go", "type A struct { a, it *Pool }"),
        ("javascript", "class A { it = new Pool() }"),
        ("typescript", "class A { constructor(private it: Pool) { } }"),
        ("csharp", "class A { Pool it { get; } }"),
        ("kotlin", "class A(val it: Pool)"),
        ("ruby", "class A\n def initialize\n @it = Pool.new\n end\nend"),
        ("php", "class A { function __construct(private Pool $it) { } }"),
    ],
)
def test_a_field_has_its_class_and_type(grammar, code):
    field = defined(read(grammar, code))
    assert (field.sort, field.scope, field.type) == (Sort.FIELD, ("A",), "Pool")


@pytest.mark.parametrize(
    ("grammar", "code", "expected"),
    [
        ("python", "import a.b as c, d", [("a.b", "", "c"), ("d", "", "")]),
        ("python", "from ..a import (b as c,  # e, f\n d)", [("..a", "b", "c"), ("..a", "d", "d")]),
        ("python", "from . import *", [(".", "*", "")]),
        ("java", "import a.b.C; import static a.D.*;", [("a.b", "C", "C"), ("a.D", "*", "")]),
        ("rust", "use a::{b::{self, c as d}, e::*};", [("a", "b", "b"), ("a::b", "c", "d"), ("a::e", "*", "")]),
        ("go", 'import (\n a "b/c"\n "d"\n)', [("b/c", "", "a"), ("d", "", "")]),
        ("typescript", "import A, { type B as C } from './d'", [("./d", "default", "A"), ("./d", "B", "C")]),
        ("javascript", "import * as a from 'b'; export * from 'c'", [("b", "", "a"), ("c", "*", "")]),
        ("javascript", "const { a: b } = require('c'), d = require('e').f", [("c", "a", "b"), ("e", "f", "d")]),
        ("csharp", "using A.B; using C = D.E;", [("A.B", "*", ""), ("D", "E", "C")]),
        ("kotlin", "import a.B as C", [("a", "B", "C")]),
        ("ruby", "require_relative 'a/b'", [("a/b", "*", "")]),
        ("php", "use A\\{B, C as D};", [("A", "B", "B"), ("A", "C", "D")]),
        ("lua", 'local a = require "b.c"', [("b.c", "", "a")]),
        ("shell", '. "lib/a.sh"', [("lib/a.sh", "*", "")]),
    ],
)
def test_imports_have_their_aliases(grammar, code, expected):
    assert read(grammar, code).imports == [Import(*one) for one in expected]


@pytest.mark.parametrize(
    ("grammar", "code", "flow", "target"),
    [
        ("python", "run(target=a.it)", Flow.PASSED, "run"),
        ("python", "a.hook = it", Flow.STORED, "hook"),
        ("python", "hooks = {1: it}", Flow.LISTED, None),
        ("java", "class A { void f() { run(A::it); } }", Flow.PASSED, "run"),
        ("rust", "fn f() { Ops { hook: it }; }", Flow.STORED, "hook"),
        ("go", "var a = []Ops{{hook: it}}", Flow.STORED, "hook"),
        ("javascript", "run({ hook: it })", Flow.STORED, "hook"),
        ("csharp", "class A { void F() { new Ops { hook = it }; } }", Flow.STORED, "hook"),
        ("kotlin", "fun f() { run(::it) }", Flow.PASSED, "run"),
        ("lua", "a = { hook = it }", Flow.STORED, "hook"),
    ],
)
def test_a_function_is_passed_or_stored(grammar, code, flow, target):
    facts = read(grammar, code)
    use = last_use(facts)
    assert (use.kind, use.flow) == (Kind.REFERENCE, flow)
    assert (facts.use(use.target).name if use.target >= 0 else None) == target


def test_reads_writes_and_addresses():
    facts = read("go", "func f() { a.b = c; d++; g(&e.h); x = Ops{k: 1} }")
    found = {name: last_use(facts, name).access for name in "abcdhk"}
    assert [name for name in found if found[name] is Access.WRITE] == ["b", "d", "k"]
    assert (found["a"], found["c"], found["h"]) == (Access.READ, Access.READ, Access.ADDRESS)
    assert last_use(facts, "k").type == "Ops"


@pytest.mark.parametrize(
    ("grammar", "code", "count"),
    [("python", "it(a, # b\n c=1)", 2), ("python", "it(*a)", MANY), ("kotlin", "val a = it(1) { }", 2)],
)
def test_arguments_are_counted(grammar, code, count):
    assert last_use(read(grammar, code)).arguments == count


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *(("A | B", ""), ("(a: A) => B", ""), ("(A, B)", ""), ("Pool[]", "Array<Pool"), ("[]*lib.Pool", "Pool")),
        *(("Map<String, List<A>>", "Map<List"), ("Optional[list[A]]", "list<A"), ("Optional<A>", "Optional<A")),
    ],
)
def test_a_type_is_its_last_word_and_an_argument(text, expected):
    assert type_named(text) == expected


def test_only_the_functions_that_name_a_word_are_read_if_that_is_asked():
    code = b"def f():\n a()\ndef g(p: Pool):\n p.it()\n"
    whole, part = read_by_table("python", code), read_by_table("python", code, re.compile(b"it"))
    assert last_use(part)._replace(receiver=0) == last_use(whole)._replace(receiver=0)
    assert (bool(whole.using("a")), bool(part.using("a")), len(part.functions)) == (True, False, 2)


def test_a_walk_that_runs_out_of_time_says_so(monkeypatch):
    monkeypatch.setattr(table_reader, "WALK_SECONDS", -1)
    facts = read_by_table("python", b"def f():\n    g()\n")
    assert (facts.unread, facts.broken) == (1, [(1, 3)])


def test_deep_nesting_is_read():
    assert len(read("javascript", "it(" * 3000 + ")" * 3000).using("it")) == 3000


@pytest.mark.parametrize("name", sorted(GRAMMARS.keys() - {"javascript"}))  # that shares TypeScript's entry
def test_an_entry_names_only_what_its_grammar_has(name):
    """A new release of a grammar may rename a node."""
    grammar: rules.Grammar = GRAMMARS[name]
    loaders = [grammar.loader, *([GRAMMARS["javascript"].loader] if "typescript" in grammar.loader else [])]
    types = " ".join([*grammar.rules, *grammar.through, *grammar.patterns, grammar.spreads]).split()
    assert [one for one in types if not any(load(loader).id_for_node_kind(one, True) for loader in loaders)] == []
