"""Ruby, Lua and shell: what marked texts cannot show."""

import random
from pathlib import Path

import pytest

from tests.meaning.asking import resolver_of
from tests.meaning.marked import read_cases
from xreftui.languages.shell.paths import expanded
from xreftui.languages.table import read_syntax
from xreftui.model.reference import Kind
from xreftui.syntax.tree import Access, Sort

CASES = {name: read_cases(Path(__file__).parents[1] / f"meaning/cases/{name}.txt") for name in ("ruby", "lua", "shell")}


def meanings(resolver, paths):
    described = []
    for file in resolver.program.files_among(sorted(paths), ""):
        for at, use in enumerate(file.uses):
            meant = resolver.resolve(file, at)
            described.append((use.name, repr(meant.certain), repr(meant.candidates), meant.unknown))
    return described


@pytest.mark.parametrize(
    ("path", "text", "functions"),
    [
        (
            "a.rb",
            "module Lib\nclass Pool\ndef size=(n)\nend\ndef self.make = 1\nend\nend\nclass Lib::Big; def a?; end; end",
            [("Lib.Pool.size", 3, 4), ("Lib.Pool.make", 5, 5), ("Lib.Big.a?", 8, 8)],
        ),
        ("a.rb", 'describe Pool do\nit "adds" do\nend\nend', [("describe(Pool)", 1, 4), ('it("adds")', 2, 3)]),
        (
            "a.lua",
            "function Lib.Pool:it()\nlocal function inner() end\nend\nLib.run = function() end\n"
            "local hooks = { open = function() end }\nsave = debounce(function() end)\nit('adds', function() end)",
            [
                ("Lib.Pool.it", 1, 3),
                ("Lib.Pool.it.inner", 2, 2),
                ("Lib.run", 4, 4),
                ("open", 5, 5),
                ("save", 6, 6),
                ("it('adds')", 7, 7),
            ],
        ),
        ("a.sh", "it() {\n:\n}\nfunction clean-up { :; }", [("it", 1, 3), ("clean-up", 4, 4)]),
    ],
)
def test_functions_have_their_qualified_names_and_lines(path, text, functions):
    named = [d for d in read_syntax(path, text.encode()).definitions if d.sort is Sort.FUNCTION and d.name]
    assert [(d.prefix + d.name, d.first_line, d.last_line) for d in named] == functions


@pytest.mark.parametrize(
    ("path", "text", "written", "called"),
    [
        ("a.rb", "a = 1; a += b; @c = a; d.e = 1; $f ||= 2", {"a", "c", "e", "f"}, {"b", "d", "e"}),
        ("a.lua", "local a; a = b(); c.d = a; e 'x'", {"a", "d"}, {"b", "e"}),
        ("a.sh", "a=1 b=1 c=1 d=1; a+=2; ((b++)); read -p x c; unset d; e $a", {"a", "b", "c", "d"}, {"read", "e"}),
    ],
)
def test_what_a_use_does(path, text, written, called):
    uses = read_syntax(path, text.encode()).uses
    assert {use.name for use in uses if use.access is Access.WRITE} == written
    assert {use.name for use in uses if use.kind is Kind.CALL} == called


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ('"$(dirname "$(readlink -f "$0")")/a.sh"', "<script>/../a.sh"),
        ("`dirname $0`/a.sh", "<script>/../a.sh"),
        ('"$(cd "$(dirname "$0")/.." >/dev/null 2>&1 && pwd)"/a.sh', "<script>/../../a.sh"),
        ("$lib/a.sh", "lib/a.sh"),
        ("${other}/b/a.sh", "*/b/a.sh"),
        ("~/a.sh", "*/a.sh"),
    ],
)
def test_a_sourced_path_is_expanded_as_far_as_it_is_known(text, path):
    assert expanded(text, {"lib": "lib"}) == path


@pytest.mark.parametrize("language", CASES)
def test_broken_text_is_read_and_resolved_with_each_name_at_its_place(language):
    rng = random.Random(1)
    for case in CASES[language]:
        for _ in range(3):
            files = {}
            for path, text in case.files.items():
                words = text.split(" ")
                words.insert(rng.randrange(len(words)), words.pop(rng.randrange(len(words))))
                files[path] = " ".join(words)[: rng.randrange(len(text) // 2, len(text) + 1)]
            resolver = resolver_of(files)
            meanings(resolver, files)
            for file in resolver.program.files_among(files, ""):
                assert all(files[file.path].startswith(use.name, use.offset) for use in file.uses if use.is_spelled)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.rb", "a" + ".b" * 2000),
        ("a.rb", "a { " * 300 + "b" + " }" * 300),
        ("a.rb", "class C0; end\n" + "".join(f"class C{n + 1} < C{n}; end\n" for n in range(150)) + "C150.new.b"),
        ("a.rb", "class A < B; include A; end; class B < A; def b = super; end; A.new.b"),
        ("a.rb", "class A; end; class A::A; end; A::A.b"),
        ("a.lua", "a = " + "{ a = " * 1000 + "b" + " }" * 1000),
        ("a.lua", "a" + ".b" * 2000 + " = 1"),
        ("a.lua", "local a = {}; a.__index = a; setmetatable(a, a); a:b()"),
        ("a.sh", "a " + "$(b " * 1000 + ")" * 1000),
    ],
    ids=lambda value: value[:20],
)
def test_depth_and_cycles_lose_no_name(path, text):
    assert "b" in {name for name, *_ in meanings(resolver_of({path: text}), [path])}
