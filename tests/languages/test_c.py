"""What the marked texts cannot show of C and C++: broken text, laziness, edits, and the limits of expansion."""

import random

import pytest

from tests.meaning.asking import findings, resolver_of, rows
from tests.meaning.marked import all_cases
from xreftui.languages.c.lowering.tokens import TOKEN
from xreftui.languages.c.meaning.macros.expansion import Extent, Macro, Token, expansions
from xreftui.languages.table import read_syntax
from xreftui.model.question import Question, Relation
from xreftui.semantics.symbols import symbol_of
from xreftui.syntax.tree import Access

CASES = [case for case in all_cases() if case.title.startswith(("c:", "cpp:", "c_macros:"))]


def spoiled(text, seeded):
    """Cut short, or with some of its words gone or swapped."""
    words = text.split(" ")
    for _ in range(3):
        a, b = seeded.randrange(len(words)), seeded.randrange(len(words))
        words[a], words[b] = seeded.choice([(words[b], words[a]), ("", words[b])])
    return " ".join(words)[: seeded.randrange(len(text) + 1) if seeded.random() < 0.3 else None]


def resolve_all(files):
    resolver = resolver_of(files)
    for file in resolver.program.files_among(files, "c"):
        held = [at for owner in range(len(file.syntax.definitions)) for at in file.syntax.held_by(owner)]
        for at in {*range(len(file.uses)), *held}:
            resolver.value_of(file, at)
            resolver.rules(file).access(file, at)
        for entity in map(file.entity, file.syntax.items()):
            assert entity in symbol_of(resolver, entity)
        assert file.syntax.outline() is not None


@pytest.mark.parametrize("case", CASES[::3], ids=lambda case: case.title)
def test_spoiled_text_is_resolved_without_a_fault(case):
    seeded = random.Random(case.title)
    resolve_all({path: spoiled(text, seeded) for path, text in case.files.items()})


@pytest.mark.parametrize(
    "expression",
    [
        "(" * 400 + "p" + ")" * 400 + "->next",
        "p" + "->next" * 400,
        "p" + "[0]" * 400 + ".next",
        "(" + "*" * 400 + "p).next",
    ],
    ids=["brackets", "members", "subscripts", "stars"],
)
def test_a_deep_expression_does_not_overflow_the_stack(expression):
    resolver = resolver_of({"a.c": f"struct a {{ struct a *next; }};\nvoid f(struct a *p) {{ {expression}; }}"})
    file = resolver.program.file("a.c")
    assert not resolver.resolve(file, file.syntax.using("next")[-1]).is_outside


@pytest.mark.parametrize(
    "text",
    [
        "A *f(A *); A *f(int); void g(A *a) { " + "f(" * 200 + "a" + ")" * 200 + "->grow(); }",
        "A *f(A *); A *f(int); void g(A *v0) { "
        + "".join(f"auto v{n + 1} = *&(f(v{n}));" for n in range(200))
        + "v200->grow(); }",
        "template <class T> struct L { using next = typename L<L<T>>::next; }; void g(L<A>::next a) { a.grow(); }",
        "template <class T> struct B : T::base {}; struct X { using base = B<X>; }; void g(B<X> b) { b.grow(); }",
    ],
    ids=["calls", "variables", "aliases", "bases"],
)
def test_types_that_rest_on_one_another_without_end_lose_no_call(text):
    resolver = resolver_of({"a.cpp": f"struct A {{ void grow(); }};\n{text}"})
    assert [row[:2] for row in rows(resolver, Question(("A::grow",), Relation.CALLERS))] == [("a.cpp", 2)]


def test_the_callers_of_a_function_are_found_without_parsing_them():
    files = {f"{n}.c": f'#include "a.h"\nvoid f{n}(struct a *p) {{ grow(p->size + 1); }}' for n in range(5)}
    resolver = resolver_of({**files, "a.h": "void grow(int);", "grow.c": "void grow(int n) {}"})
    assert len(rows(resolver, Question(("grow",), Relation.CALLERS))) == 5
    assert not any("code" in vars(resolver.program.file(path).syntax.columns.text) for path in files)


@pytest.mark.parametrize(
    ("edited", "is_same"),
    [
        ("struct a *make(int n) {\n  /* now */ return find(n, 2);\n}\nint size;", True),
        ("struct a **make(int n) { return 0; }\nint size;", False),
        ("struct a *make(long n) { return 0; }\nint size;", False),
        ('#include "b.h"\nstruct a *make(int n) { return 0; }\nint size;', False),
    ],
)
def test_only_an_edit_within_a_body_leaves_the_outline_as_it_was(edited, is_same):
    before = read_syntax("a.c", b"struct a *make(int n) { return 0; }\nint size;")
    assert (read_syntax("a.c", edited.encode()).outline() == before.outline()) == is_same


def expanded(definitions, invocation):
    """`definitions` are `name(parameters)=body`, between semicolons."""
    macros = {}
    for head, _, body in (definition.partition("=") for definition in definitions.split(";")):
        name, is_called, listed = head.strip().rstrip(")").partition("(")
        parameters = tuple(listed.replace("...", "__VA_ARGS__").split(",")) if is_called else None
        macros.setdefault(name, []).append(Macro(name, parameters, "..." in listed, tuple(TOKEN.findall(body))))
    tokens = [Token(word, origin) for origin, word in enumerate(TOKEN.findall(invocation))]
    variants = expansions(tokens, lambda name, _: macros.get(name, ()), Extent.ALL)
    return ["".join(token.text for token in variant) for variant in variants]


@pytest.mark.parametrize(
    ("definitions", "invocation", "variants"),
    [
        ("CAT(a,b)=a##b;N=1", "CAT(x,N)", ["xN"]),
        ("CAT(a,b)=a##b;JOIN(a,b)=CAT(a,b);N=1", "JOIN(x,N)", ["x1"]),
        ("CAT(a,b,c)=a##b##c", "CAT(x,,z)", ["xz"]),
        ("TEXT(a)=#a", "TEXT(x)", ['"x"']),
        ("LOG(f,...)=print(f,##__VA_ARGS__)", "LOG(x)+LOG(x,y,z)", ["print(x)+print(x,y,z)"]),
        ("LOG(f,...)=print(f __VA_OPT__(,) __VA_ARGS__)", "LOG(x)+LOG(x,y)", ["print(x)+print(x,y)"]),
        ("self(a)=self(a+1)", "self(x)", ["self(x+1)"]),
        ("PING(a)=PONG(a);PONG(a)=PING(a)", "PING(x)", ["PING(x)"]),
        ("ALIAS=REAL;REAL(a)=[a]", "ALIAS(x)+REAL", ["[x]+REAL"]),
        ("OUT(a)=IN(a);OUT(a)=no;IN(a)=a;IN(a)=-a", "OUT(x)", ["x", "no", "-x"]),
    ],
)
def test_macros_expand_as_the_preprocessor_has_it(definitions, invocation, variants):
    assert expanded(definitions, invocation) == variants


def test_a_macro_that_explodes_is_a_named_gap():
    doubling = [f"#define TWICE{n + 1}(a) TWICE{n}(a) TWICE{n}(a)" for n in range(40)]
    text = "\n".join(
        ["#define TWICE0(a) int a##_size;", *doubling, "TWICE40(pool)", "int f(void) { return pool_size; }"]
    )
    resolver = resolver_of({"a.c": text})
    file = resolver.program.file("a.c")
    assert not resolver.resolve(file, file.syntax.using("pool_size")[0]).entities
    assert "TWICE40" in resolver.program.broken_manifests["a.c"]


def test_a_macro_passes_on_what_it_does_to_its_argument():
    text = """struct time { int seconds; };
struct node { int state; struct time time; struct node *next; };
#define STORE(x, value) do { *(volatile __typeof__(x) *)&(x) = (value); } while (0)
#define SET(x, value) STORE(x, value)
#define LOAD(x) (*(volatile __typeof__(x) *)&(x))
#define WATCH(x) watch(&(x))
#define CLEAR(p) (p)->state = 0
void a(struct node *n) { SET(n->state, 1); }
void b(struct node *n) { SET(n->time.seconds, LOAD(n->state)); }
void c(struct node *n) { WATCH(n->state); CLEAR(n->next); n->time.seconds = 0; }
"""
    resolver = resolver_of({"a.c": text})

    def accesses(name):
        return [
            (row.line, row.access)
            for row in findings(resolver, Question((name,), Relation.REFERENCES))[0]
            if row.line > 7
        ]

    assert accesses("node.state") == [(8, Access.WRITE), (9, Access.READ), (10, Access.ADDRESS)]
    assert accesses("node.time") == [(9, Access.WRITE), (10, Access.WRITE)]
    assert accesses("node.next") == [(10, Access.READ)]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("get_size", "not written out at a.c:5"),
        ("size_show", "pastes the name together at a.c:6"),
        ("pool", "makes the name `pool_count`"),
        ("lock", ""),
        ("ADD", "makes the name `at_ADD`"),
    ],
)
def test_a_name_that_a_macro_pastes_cannot_be_changed(name, reason):
    text = """#define GETTER(name) int get_##name(void) { return 1; }
#define SHOWN(name) int (*shown)(void) = name##_show
#define COUNTED(name) int name, name##_count
int size_show(void) { return 1; }
GETTER(size)
SHOWN(size);
COUNTED(pool);
COUNTED(lock);
int a(void) { return pool_count + lock; }
#ifdef JUMPS
#define CASE(code) at_##code:
#else
#define CASE(code) case code:
#endif
enum code { ADD };
void *b(int code) { switch (code) { CASE(ADD) return &&at_ADD; } }
"""
    resolver = resolver_of({"a.c": text})
    (entity,) = findings(resolver, Question((name,), Relation.DEFINITIONS))[1].targets
    said = resolver.rules(entity.file).why_name_is_fixed(entity)
    assert reason in said and bool(said) == bool(reason)


def test_an_invocation_shows_its_expansion():
    resolver = resolver_of({"a.c": "#define GETTER(name) int get_##name(void);\nGETTER(size)\n"})
    file = resolver.program.file("a.c")
    assert resolver.rules(file).expansion_at(file, 2, 0) == ["int get_size ( void ) ;"]
