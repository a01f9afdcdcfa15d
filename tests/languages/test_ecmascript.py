import random

import pytest

from tests.building import xreftui
from tests.meaning.asking import findings, resolver_of
from tests.meaning.marked import all_cases
from xreftui.languages.table import read_syntax
from xreftui.model.question import Question, Relation
from xreftui.model.reference import Kind
from xreftui.syntax.tree import Access, Flow, Sort

TEXTS = [
    (path, text)
    for case in all_cases()
    if case.title.startswith(("javascript", "typescript"))
    for path, text in case.files.items()
    if not path.endswith(".json")
]


def holder_of(path, text, name):
    syntax = read_syntax(path, text.encode())
    at = syntax.uses[syntax.using(name)[-1]].holder
    holder = syntax.definitions[at]
    return holder.prefix + holder.name if at >= 0 and holder.sort is Sort.FUNCTION else None


def resolve_everything(files):
    resolver = resolver_of(files)
    return [
        resolver.resolve(file, at) for file in resolver.program.files_among(files, "") for at in range(len(file.uses))
    ]


@pytest.mark.parametrize("path", ["a.js", "a.ts", "a.tsx"])
@pytest.mark.parametrize(
    ("text", "holder"),
    [
        ("let save = debounce(200, async function (x) { go(x); });", "save"),
        ("const View = React.memo(forward(function () { go(); }));", "View"),
        ("const sizes = items.map((item) => go(item));", None),
        ("function f() { const done = stream.subscribe(() => go()); }", "f"),
        ("function f() { const save = debounce(() => go()); save(); }", "f.save"),
        ("function f() { const step = () => go(); }", "f.step"),
        ("function f() { stream.subscribe({ next: () => go() }); }", "f"),
        ("class Pool { handle = () => go(); }", "Pool.handle"),
        ("const api = { get() { go(); } };", "get"),
        ("Pool.prototype.grow = function () { go(); };", "grow"),
        ("exports.open = () => go();", "open"),
        ("module.exports = function run() { go(); };", "exports"),
        ("export default function () { go(); }", "default"),
        ("describe('Pool', () => { beforeEach(() => { go(); }); });", "beforeEach()"),
        ("describe('Pool', () => { function helper() { go(); } });", "helper"),
        ("test.each([1])('adds', async () => { go(); });", "test.each('adds')"),
    ],
)
def test_a_call_is_held_by_the_function_that_a_user_would_name(path, text, holder):
    assert holder_of(path, text, "go") == holder


@pytest.mark.parametrize("relation", [Relation.CALLERS, Relation.CALLEES])
@pytest.mark.parametrize(
    "declared",
    [
        "function put(n: number): void;\nfunction put(s: string): void;\nfunction put(it: any) {}\nconst io = null;",
        "declare function put(n: number): void;\ndeclare function put(s: string): void;",
    ],
)
def test_a_call_shows_once_however_many_signatures_there_are(relation, declared):
    resolver = resolver_of({"a.ts": f"{declared}\nfunction use() {{ put(1); }}"})
    rows, _ = findings(resolver, Question(("put" if relation is Relation.CALLERS else "use",), relation))
    assert [(row.word, row.match.is_certain) for row in rows] == [("put", True)]


@pytest.mark.parametrize("relation", [Relation.CALLERS, Relation.CALLEES])
def test_a_call_of_an_interface_shows_once_too(relation):
    text = "interface Log {\nput(n: number): void;\nput(s: string): void }\nfunction use(log: Log) { log.put(1); }"
    rows, _ = findings(
        resolver_of({"a.ts": text}), Question(("put" if relation is Relation.CALLERS else "use",), relation)
    )
    assert [row.word for row in rows] == ["put"]


@pytest.mark.parametrize(
    ("text", "kind", "access", "flow"),
    [
        ("run({ hook: it })", Kind.REFERENCE, Access.READ, Flow.STORED),
        ("run(it)", Kind.REFERENCE, Access.READ, Flow.PASSED),
        ("[it]", Kind.REFERENCE, Access.READ, Flow.LISTED),
        ("a.it++", Kind.REFERENCE, Access.WRITE, Flow.NONE),
        ("[a, { b: it }] = c", Kind.REFERENCE, Access.WRITE, Flow.NONE),
        ("new a.it", Kind.CALL, Access.NONE, Flow.NONE),
        ("class A extends lib.it {}", Kind.DERIVED, Access.READ, Flow.NONE),
        ("/** {@link it} */", Kind.COMMENT, Access.NONE, Flow.NONE),
    ],
)
def test_what_a_use_does(text, kind, access, flow):
    syntax = read_syntax("a.js", text.encode())
    use = syntax.uses[syntax.using("it")[0]]
    assert (use.kind, use.access, use.flow) == (kind, access, flow)


def test_a_broken_manifest_is_reported():
    resolver = resolver_of({"package.json": "{", "tsconfig.json": "[]", "a.ts": "import { a } from 'b'; a();"})
    file = resolver.program.file("a.ts")
    assert resolver.resolve(file, file.syntax.using("a")[-1]).unknown == "a"
    assert set(resolver.program.broken_manifests) == {"package.json", "tsconfig.json"}


@pytest.mark.parametrize(
    "files",
    [
        {"a.ts": "interface A extends Omit<A, 'x'> { y: A['y'] }\ndeclare const a: A; a.z; a.y.z;"},
        {"a.ts": "function f<T extends U, U extends T>(t: T) { t.z(); t(); for (const x of t) x.z; }"},
        {"a.ts": "type A = ReturnType<A> | Promise<A>; async function f(a: A) { (await a).z; }"},
        {"a.js": "module.exports = require('./b'); require('./b').z();", "b.js": "module.exports = require('./a');"},
        {"a.ts": "export * from './b'; import { z } from './b';", "b.ts": "export * from './a';"},
        {"tsconfig.json": '{"extends": "./tsconfig.json"}', "a.ts": "import { z } from 'b'; z();"},
    ],
)
def test_a_cycle_leads_to_no_definition(files):
    assert not any(entity.name == "z" for resolution in resolve_everything(files) for entity in resolution.entities)


@pytest.mark.parametrize(
    "text",
    [
        "it(" * 1200 + ")" * 1200,
        "it" + ".it()" * 1200,
        "x = " + "[{a: " * 500 + "it" + "}]" * 500,
        "const " + "[" * 1000 + "a" + "]" * 1000 + " = it",
        "if (it) {} else " * 1000 + "{}",
        "type T = " + "it | " * 1200 + "it",
        "x = " + "it + " * 1200 + "1",
    ],
    ids=["calls", "members", "literals", "patterns", "branches", "unions", "sums"],
)
def test_depth_loses_no_name(text):
    assert len(read_syntax("a.ts", text.encode()).using("it")) == text.count("it")
    assert resolve_everything({"a.ts": text})


def test_damaged_texts_are_read_and_resolved():
    chance = random.Random(1)
    for path, text in TEXTS:
        words = text.split(" ")
        cut, other = chance.randrange(len(words)), chance.randrange(len(words))
        words[cut], words[other] = words[other], words[cut]
        for damaged in (text[: chance.randrange(len(text))], " ".join(words)):
            data = damaged.encode()
            assert all(0 <= use.offset <= len(data) for use in read_syntax(path, data).uses)
            resolve_everything({path: data})


@pytest.mark.parametrize(
    ("place", "new", "files"),
    [
        (
            "cut.ts:1:17",
            "cut2",
            {"cut.ts": "export function cut@() {}", "index.ts": "export { cut@ } from './cut';"},
        ),
        (
            "a.tsx:1:21",
            "type2",
            {
                "a.tsx": "interface Options { type@?: string; size: number }\n"
                "function f(o: Options, pair: [type: string]) { return <input type={o.type@} />; }\n"
                "type Other = { type(): void };\n"
                "f({ type@: '', size: 1 }, ['']);\n"
            },
        ),
        (
            "a.ts:1:15",
            "id2",
            {"a.ts": "interface A { id@: 1; a: 1 }\ninterface B { id@: 2; b: 1 }\n(x: A | B) => 'id@' in x && x.id@;"},
        ),
    ],
    ids=["a file's name", "keywords and labels", "a union"],
)
def test_a_rename_changes_the_names_before_the_marks(tmp_path, place, new, files):
    for path, text in files.items():
        (tmp_path / path).write_text(text.replace("@", ""))
    done = xreftui("--at", place, "--replace", new, "--write", cwd=tmp_path)
    assert {path: (tmp_path / path).read_text() for path in files} == {
        path: text.replace("@", "2") for path, text in files.items()
    }, done.stderr
