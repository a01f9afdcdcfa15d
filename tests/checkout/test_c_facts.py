"""What the reader of C and C++ tells beyond functions and kinds: what it takes to know which definition is meant."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.conftest import DEMO
from xreftui.model.reference import Kind
from xreftui.source.source import Source, read_facts
from xreftui.syntax.facts import MANY, Facts, Import
from xreftui.syntax.tree import Access, Flow, Link, Sort, Trait


def defined(code, name="it", path="a.cpp"):
    facts = Source(path, code.encode()).facts
    (at,) = facts.defining(name)
    return facts.definition(at)


def last_use(code, path="a.cpp"):
    """Of `it`, with names in place of numbers."""
    facts = Source(path, code.encode()).facts
    use = facts.use(facts.using("it")[-1])
    receiver, target = (facts.use(at).name if at >= 0 else None for at in (use.receiver, use.target))
    holder = facts.function(use.holder).qualified if use.holder >= 0 else None
    return use._replace(receiver=receiver, target=target, holder=holder)


def has(row, **fields):
    assert {name: getattr(row, name) for name in fields} == fields


@pytest.mark.parametrize(
    ("code", "fields"),
    [
        ("static struct kiln *it(int a, ...) {}", {"type": "kiln", "traits": Trait.STATIC, "least": 1, "most": MANY}),
        ("int it(void);", {"sort": Sort.FUNCTION, "kind": Kind.DECLARATION, "least": 0, "most": 0}),
        ("int it __P((int, int));", {"sort": Sort.FUNCTION, "kind": Kind.DECLARATION, "most": 2}),
        ("int other(void), *it(int);", {"sort": Sort.FUNCTION, "most": 1}),
        ("struct ops { long (*it)(struct file *, int); };", {"sort": Sort.FIELD, "scope": ("ops",), "most": 2}),
        ("struct a { union { struct b __rcu *x, *it; }; };", {"sort": Sort.FIELD, "scope": ("a",), "type": "b"}),
        ("struct a { struct { int it : 3; } inner; };", {"scope": ("a", "inner")}),
        ("struct a { __le32 it __packed; };", {"type": "__le32"}),
        ("typedef struct { int it; } kiln_t;", {"sort": Sort.FIELD, "scope": ("kiln_t",)}),
        ("typedef struct kiln *it;", {"sort": Sort.ALIAS, "type": "kiln"}),
        ("typedef int (*it)(int);", {"sort": Sort.ALIAS, "traits": Trait.CALLABLE}),
        ("static const struct ops it[] __used = {\n{ 1 },\n};", {"sort": Sort.VARIABLE, "type": "ops", "last_line": 3}),
        ("enum heat { LOW, it = 2 };", {"sort": Sort.ENUMERATOR, "type": "heat"}),
        ("#define it(a, b) \\\n a", {"sort": Sort.MACRO, "traits": Trait.CALLABLE, "most": 2, "last_line": 2}),
        ("#define it (a)", {"sort": Sort.MACRO, "traits": 0}),
        ("int f(void) { extern int it(int); }", {"sort": Sort.FUNCTION, "kind": Kind.DECLARATION}),
        ("namespace a::b { class API [[x]] it final : public c::Base<T>, D {}; }", {"bases": ("Base", "D")}),
        ("namespace a::b { struct it {}; }", {"sort": Sort.TYPE, "scope": ("a", "b"), "prefix": ""}),
        ("namespace { void it() {} }", {"traits": Trait.STATIC}),
        (
            "namespace a { Map<K, V> &P<T>::it(Map<K, V> m, int n = 1) {} }",
            {"scope": ("a", "P"), "least": 1, "most": 2},
        ),
        ("class P : B { virtual void it() = 0; };", {"traits": Trait.METHOD | Trait.VIRTUAL, "bases": ("B",)}),
        ("class P { std::unique_ptr<const a::Job> it; };", {"type": "unique_ptr<Job"}),
        ("auto it() -> a::Job * {}", {"type": "Job"}),
        ("using it = a::Job;", {"sort": Sort.ALIAS, "type": "Job"}),
        ("enum class Heat : int { it };", {"scope": ("Heat",)}),
        ('static opt<bool> it("name", Hidden);', {"sort": Sort.VARIABLE}),
    ],
)
def test_a_definition_has_its_sort_scope_type_and_arity(code, fields):
    has(defined(code), **fields)


@pytest.mark.parametrize(
    ("body", "fields"),
    [
        ("it(a, g(b, c), d[1]);", {"kind": Kind.CALL, "arguments": 3, "holder": "f", "link": Link.NONE}),
        ("it(make<A, B>());", {"arguments": 1}),
        ("it(a < b, c > 1);", {"arguments": 2}),
        ("p->a.b[i].it();", {"kind": Kind.CALL, "link": Link.MEMBER, "receiver": "b", "arguments": 0}),
        ("cast<T>(x)->it();", {"receiver": "cast"}),
        ("it<lib::Job>(x);", {"kind": Kind.CALL, "type": "Job"}),
        ("(*p->it)(1);", {"kind": Kind.CALL, "receiver": "p", "arguments": 1}),
        ("((struct oven *)p)->it = 1;", {"type": "oven", "receiver": None, "access": Access.WRITE}),
        ("(*p).it++;", {"receiver": "p", "access": Access.WRITE}),
        ("Pool<T>::it();", {"link": Link.SCOPE, "receiver": "Pool"}),
        ("this->it();", {"link": Link.SELF}),
        ("p->it <<= 1;", {"access": Access.WRITE}),
        ("--p->it;", {"access": Access.WRITE}),
        ("x = it == 1;", {"access": Access.READ, "flow": Flow.NONE}),
        ("*it = 1;", {"access": Access.READ}),
        ("p->it.a.b = 1;", {"access": Access.WRITE}),
        ("g(&p->it.a);", {"access": Access.ADDRESS}),
        ("p->it->a.b = 1;", {"access": Access.READ}),
        ("it->a = 1;", {"access": Access.READ}),
        ("g(&p->it);", {"access": Access.ADDRESS, "flow": Flow.PASSED, "target": "g"}),
        ("x = a & it;", {"access": Access.READ}),
        ("ops->read = (reader)it;", {"flow": Flow.STORED, "target": "read"}),
        ("auto *x = p->it();", {"flow": Flow.STORED, "target": "x"}),
        ("struct oven *a = 0, *it; it->heat();", {"local": True, "type": "oven"}),
        ("for (const Job &it : jobs) it.run();", {"local": True, "type": "Job"}),
        ("if (Job *it = next()) {} else { it->run(); }", {"local": True, "type": "Job"}),
        ("each([&](Job &it) { it.run(); });", {"local": True, "type": "Job"}),
        ("auto [a, it] = pair; g(it);", {"local": True}),
        ("Oven it; { Job it; } it.heat();", {"local": True, "type": "Oven"}),
        ("{ int it; } it = 1;", {"local": False}),
        ("int it; p->it = 1;", {"local": False}),
        ("if (a * it) {}", {"local": False, "kind": Kind.REFERENCE}),
        ("x = (struct oven){ .it = 1 };", {"type": "oven", "access": Access.WRITE}),
    ],
)
def test_a_use_has_its_chain_access_and_flow(body, fields):
    has(last_use(f"using namespace a;\nvoid f(struct kiln *p) {{ {body} }}"), **fields)


@pytest.mark.parametrize(
    ("code", "fields"),
    [
        ("void f(struct kiln *it) { it->heat = 1; }", {"local": True, "type": "kiln"}),
        ("void f(it) struct kiln *it; { it->heat = 1; }", {"local": True, "type": "kiln"}),
        ("void f(int it) {} void g(void) { it = 1; }", {"local": False, "holder": "g"}),
        ("struct ops table = { .read = &it };", {"flow": Flow.STORED, "target": "read", "holder": "table"}),
        ("struct ops table __ro = { .it = f };", {"link": Link.MEMBER, "type": "ops"}),
        ("struct ops table[] = { [2] = { .it = f } };", {"type": "ops"}),
        ("struct ops table = { .inner = { .a = 1, .it = f } };", {"receiver": "inner", "type": ""}),
        ("struct ops table = { { .it = f } };", {"receiver": None, "type": ""}),
        ("struct ops table = { 0, it };", {"flow": Flow.LISTED}),
        ("#define START(a) it((a), 0)", {"kind": Kind.CALL, "holder": "START", "arguments": 2}),
        ("#define START(it) it(1)", {"local": True}),
        ("struct kiln { struct it *next; };", {"holder": "kiln"}),
    ],
)
def test_uses_in_c_know_their_holder_and_their_table(code, fields):
    has(last_use(code, "a.c"), **fields)


def test_a_header_is_c_unless_it_has_what_only_cpp_has():
    code = "struct kiln { struct class *class; int new, private; };\nstatic int try(int this) { return this; }"
    assert [defined(code, name, "a.h").sort for name in ("class", "new", "try")] == [Sort.FIELD] * 2 + [Sort.FUNCTION]
    assert defined("class Kiln { int it(); };", path="a.h").scope == ("Kiln",)


def test_includes_are_kept_as_written():
    facts = Source("a.c", b'#include <a/b.h>\n # include "c.h" // d\n/* #include "e.h" */').facts
    assert facts.imports == [Import("a/b.h"), Import("c.h")]


def test_a_defaulted_function_is_defined_and_holds_no_line():
    source = Source("a.cpp", b"class P { P() = default; };")
    assert (source.functions, source.holder_at(1).name) == ([], "P")


def rows(facts):
    definitions, uses = map(facts.definition, range(len(facts.definitions))), map(facts.use, range(len(facts.uses)))
    return list(definitions), list(uses), facts.literals.tolist(), facts.imports, facts.broken


def test_packed_facts_come_back_the_same():
    facts = Source("pool.cpp", (DEMO / "src" / "pool.cpp").read_bytes()).facts
    assert rows(Facts.unpack(facts.pack())) == rows(facts) and len(facts.uses) > 50


WORDS = """it it P MACRO __x class struct enum union typedef namespace using template operator extern friend this auto
    override final public: if else for catch return int void const : :: ; , = < > ( ) { } [ ] ~ * & . -> ... 0 é"""
MARKS = ["\n", "\n#if 0\n", "\n#else\n", "\n#endif\n", "\n#define ", "\n#include ", "\n#", "/*", "*/", "//", '"', "'"]
MARKS += ["\\", 'R"(', "it() {", "(*it)", "struct {", "<<="]
TEXTS = st.lists(st.sampled_from(WORDS.split() + MARKS), max_size=30).map(lambda parts: " ".join(parts).encode())


@settings(max_examples=60)
@given(st.lists(TEXTS, min_size=2, max_size=4), st.sampled_from(["a.c", "a.h", "a.cpp"]))
@example([b"#define it \\", b"int it"], "a.c")
def test_a_file_reads_the_same_alone_and_beside_any_others(texts, path):
    together = read_facts([(path, text) for text in texts])
    assert list(map(rows, together)) == [rows(Source(path, text).facts) for text in texts]
    for facts, text in zip(together, texts, strict=True):
        assert all(one.first_line <= one.line <= one.last_line <= text.count(b"\n") + 1 for one in rows(facts)[0])
