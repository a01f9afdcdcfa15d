import random

import pytest

from tests.meaning.asking import resolver_of
from tests.meaning.marked import all_cases
from xreftui.languages.php.composer import read_prefixes
from xreftui.languages.table import read_syntax
from xreftui.model.reference import Kind
from xreftui.syntax.tree import Access, Sort


def test_functions_have_their_names_and_lines():
    text = b"""<?php namespace Lib;
    class Pool {
        function grow() {
            $each = fn () => 1;
        }
    }
    $save = function () {};
    describe('a pool', function () {
        it('grows', fn () => 1);
    });"""
    functions = [d for d in read_syntax("a.php", text).definitions if d.sort is Sort.FUNCTION and d.name]
    assert [(d.prefix + d.name, d.first_line, d.last_line) for d in functions] == [
        ("Pool::grow", 3, 5),
        ("save", 7, 7),
        ("describe('a pool')", 8, 10),
        ("it('grows')", 9, 9),
    ]


@pytest.mark.parametrize(
    ("code", "kind", "access"),
    [
        ("$a?->it();", Kind.CALL, Access.NONE),
        ("$a->it .= 'b';", Kind.REFERENCE, Access.WRITE),
        ("$a->it[1][] = 2;", Kind.REFERENCE, Access.WRITE),
        ("[$b, $a->it] = $c;", Kind.REFERENCE, Access.WRITE),
        ('echo "it $a[it] $a->it";', Kind.REFERENCE, Access.READ),
        ("class A { use it; }", Kind.DERIVED, Access.READ),
    ],
)
def test_a_use_has_its_kind(code, kind, access):
    uses = read_syntax("a.php", f"<?php {code}".encode()).uses
    assert [(use.kind, use.access) for use in uses if use.name == "it"] == [(kind, access)]


@pytest.mark.parametrize("text", ["[]", '{"autoload": 1}', '{"autoload": {"psr-4": {"A": 1}}}', "{"])
def test_a_broken_manifest_is_refused(text):
    with pytest.raises(ValueError, match=r"psr-4|Expecting"):
        read_prefixes(text.encode())


@pytest.mark.parametrize(
    "code",
    [
        "(new A)" + "->f()" * 600,
        "g(" * 300 + "new A" + ")" * 300 + "->f()",
        "/** @var " + "array<" * 3000 + " */ (new A)->f()",
        "/** @var " + "callable(" * 3000 + " */ (new A)->f()",
    ],
    ids=["chain", "arguments", "generics", "signatures"],
)
def test_deep_code_loses_no_call(code):
    resolver = resolver_of({"a.php": f"<?php class A {{ function f(): A {{}} }} function g($a): A {{}} {code};"})
    file = resolver.program.file("a.php")
    meant = [[entity.qualified for entity in resolver.resolve(file, at).certain] for at in file.syntax.using("f")]
    assert meant == [["A::f"]] * code.count("->f()")


def test_damaged_code_is_read_and_resolved():
    chance = random.Random(1)
    texts = [text for case in all_cases() for path, text in case.files.items() if path.endswith(".php")]
    for text in texts:
        cut, source = chance.randrange(len(text)), chance.randrange(len(text))
        damaged = text[:cut] + text[source : source + 8] + text[cut + chance.randrange(20) :]
        resolver = resolver_of({"a.php": damaged})
        file = resolver.program.file("a.php")
        for at, use in enumerate(file.uses):
            assert resolver.value_of(file, at) is not None
            assert not use.is_spelled or damaged.encode().startswith(use.name.encode(), use.offset)
