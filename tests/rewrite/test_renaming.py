"""A rename takes all that the language ties to a symbol, and keeps all else."""

import pytest

from tests.rewrite.projects import git, read, write
from xreftui.cli import main

RIGHT = {
    "a dict's method": {"a.py": "class A:\n    def @(self): pass\ndef f(d: dict, a: A):\n    d.grow(1), a.@()\n"},
    "a family": {
        "a.py": "class A:\n    def @(self): pass\nclass B(A):\n    def ^(self): pass\n",
        "c.py": "from a import A\nclass C(A):\n    def @(self): super().@()\ndef f(c: C): c.@()\n",
        "d.py": "class D:\n    def grow(self): self.grow()\n",
    },
    "a family through an interface": {
        "A.java": "interface I { void @(); }\nclass A implements I { public void ^() {} }\n"
        "class B implements I { public void @() {} }\nclass C { void grow() {} void f(B b) { b.@(); grow(); } }"
    },
    "a method beside a field": {"A.java": "class A { int grow; int ^() { return grow; } void f() { grow++; @(); } }"},
    "a field beside a method": {"A.java": "class A { int ^; int grow() { return @; } void f() { @++; grow(); } }"},
    "a class's constructor": {"A.java": "class ^ { @(int n) {} static @ make() { return new @(1); } }"},
    "a class's destructor": {"a.cpp": "struct ^ { @(); ~@(); };\n@::@() {}\n@::~@() {}\n"},
    "a variable in a closure": {"a.py": "def f(^):\n    def g(): return @\n    def h(grow): return grow\n"},
    "an import under another name": {"a.py": "def ^(): pass\n", "b.py": "from a import @ as g\ndef grow(): g()\n"},
    "a field that a subclass sets": {
        "a.py": "class A:\n    ^ = 1\nclass B(A):\n    def __init__(self):\n        self.@ = 2\n"
    },
    "a parameter that is a field": {"a.ts": "class A { constructor(private ^: number) { f(@, this.@) } }"},
    "a keyword argument": {"a.py": "def wrap(^=''): return @\n", "b.py": "from a import wrap\nwrap(@=' ')\n"},
    "the value of a keyword argument": {"a.py": "def inner(grow): pass\ndef outer(^): return inner(grow=@)\n"},
    "a field of a dataclass": {
        "a.py": "from dataclasses import dataclass\n@dataclass\nclass A:\n    ^: int\nA(@=1).@\n"
    },
    "a list of exported names": {"a.py": "__all__ = [\n    '@',\n]\ndef ^(): pass\n"},
    "an annotation in a string": {"a.py": "class ^: pass\ndef f(a: 'list[@]'): pass\n"},
    "a name in a format string": {"a.rs": 'fn f(^: i32) { println!("{@} grow"); }'},
    "a member that offsetof names": {
        "a.c": "struct s { int ^; };\nint f(int grow) { return offsetof(struct s, @) + grow; }\n"
    },
    "a member in a macro's body": {
        "a.c": "struct s { int ^; };\nstruct t { int grow; };\n#define OF_S(p) ((p)->@)\n#define OF_T(p) ((p)->grow)\n"
        "int f(struct s *s, struct t *t) { return OF_S(s) + OF_T(t); }\n"
    },
    "a member in a macro that another invokes": {
        "a.c": "struct s { int ^; };\nstruct t { int grow; };\n#define OF(p) ((p)->@)\n#define TWICE(q) (2 * OF(q))\n"
        "int f(struct s *s) { return TWICE(s); }\n"
    },
    "a macro that each build defines": {
        "a.h": "#ifndef A_H\n#define A_H\n#if WIN\n#define ^ 1\n#elif MAC\n#define @ 2\n"
        "#else\n#define @ 3\n#endif\n#endif\n",
        "a.c": '#include "a.h"\nint n = @;\n',
    },
    "a macro of one build": {"a.c": "#ifdef WIN\n#define ^ 1\n#endif\n#ifdef WIN\nint n = @;\n#endif\n"},
    "an example in a document that is tested": {
        "Cargo.toml": '[package]\nname = "a"\nedition = "2021"\n',
        "README.md": "They grow.\n```rust\na::@();\n```\n",
        "src/lib.rs": '#![doc = include_str!("../README.md")]\npub fn ^() {}\n',
    },
    "a function that a decorator only wraps": {
        "a.py": "from functools import wraps\ndef logged(f):\n    return wraps(f)(lambda: f())\n@logged\n"
        "def ^(): pass\n"
    },
    "the title of a test": {
        "a.ts": "export class A { ^() {} }",
        "a.test.ts": "import { A } from './a'\ndescribe('grow', () => { jest.spyOn(console, 'log'); new A().@() })",
    },
    "a log of changes": {"A.java": "class A { void ^() {} }", "changes.xml": "<action>Add A.grow</action>"},
    "a canonical constructor": {
        "A.java": "record A(int ^) { A(int @) { this.@ = @; } A(long grow, int n) { this(n); } }"
    },
    "the fields of converted structs": {
        "a.go": "package a\ntype A struct{ ^ int }\ntype B struct{ @ int }\nvar b = B(A{})\n",
    },
    "a key that is read": {"a.ts": "const o = { ^: 1 }\nexport const n = o.@"},
    "a macro": {"a.c": "#define ^(n) (n + 1)\n#ifdef @\nint f(void) { return @(1); }\n#endif\n#undef @\n"},
    "a static import": {
        "p/S.java": "package p; public class S { public static void ^() {} }",
        "B.java": "import static p.S.@;\nclass B { void f() { @(); } }",
    },
    "a re-export": {
        "a.ts": "export function ^() {}",
        "b.ts": "export { @, @ as other } from './a'",
        "c.ts": "import { @, other } from './b'\n@(); other()",
    },
    "a link in a doc comment": {"A.java": "class A {\n/** {@link #@} grow */\nvoid f() {}\nvoid ^() {} }"},
    "a type parameter": {"A.java": "class A<^> { @ f() { return null; } <grow> void g(grow x) {} }"},
    "a member of an enum": {"a.rs": "enum E { ^, B }\nfn f(e: E) -> E { match e { E::@ => E::B, E::B => E::@ } }"},
    "a family through a trait": {
        "a.rs": "trait T { fn @(&self); }\nstruct A;\nimpl T for A { fn ^(&self) {} }\nfn f(t: &dyn T) { t.@() }"
    },
    "a family through a shape": {"a.ts": "interface I { ^: number }\nclass A { @ = 1 }\nconst i: I = new A()\n"},
    "a family through a class that inherits both": {
        "A.java": "class A { public void ^() {} }\ninterface I { void @(); }\nclass B extends A implements I {}"
    },
    "a family through an interface of Go": {
        "a.go": "package a\ntype I interface{ @() }\ntype T struct{}\nfunc (T) ^() {}\nvar _ I = T{}\n"
    },
    "an embedded field": {"a.go": "package a\ntype ^ struct{}\ntype B struct{ @ }\nvar b = B{@: @{}}\nvar _ = b.@\n"},
    "an attribute and its variable": {"a.rb": "class A\n  attr_reader :^\n  def f\n    §@ = 1\n  end\nend\nA.new.@\n"},
    "a local of the shell": {"a.sh": 'f() {\n  local ^=1\n  echo "$@"\n}\n'},
    "an example in a doc comment": {
        "Cargo.toml": '[package]\nname = "a"\nedition = "2021"\n',
        "src/lib.rs": "/// They grow.\n/// ```\n/// # use a::S;\n/// let grow = S.@();\n/// ```\n"
        "/// ```text\n/// S.grow()\n/// ```\npub struct S;\nimpl S { pub fn ^(&self) {} }\n",
    },
    "an example in a docstring": {
        "a.py": 'class A:\n    def ^(self):\n        """To grow:\n        >>> A().@()\n        """\n'
    },
    "the name of an example of Go": {
        "a.go": "package a\ntype T struct{}\nfunc (T) ^() {}\n",
        "a_test.go": "package a\nfunc ExampleT_@() {}\nfunc ExampleT_@_twice() {}\nfunc ExampleT_Growth() {}\n",
    },
    "a member of a container's subclass": {"a.py": "class A(dict):\n    def ^(self): self.@()\n"},
    "a method of an exception": {"A.java": "class A extends RuntimeException { void ^() { @(); } }"},
    "a member in a macro that nothing invokes": {
        "a.h": "struct s { int ^; };\n#define OF(p) ((p)->@)\n",
        "b.h": "struct t { int grow; };\n#define IN(p) ((p)->grow)\n",
    },
    "a word in a directive": {"a.c": "int ^;\n#include <grow.h>\n#if 0\n#error cannot grow\n#endif\n"},
    "a lifetime": {"a.rs": "fn f<'grow>(^: &'grow u8) -> u8 { *@ }"},
    "the object of a method": {"a.py": "class A:\n    def f(^):\n        return @.f, @\n"},
    "code with a NUL": {"a.c": "int ^(void) { return 0; }", "b.c": "/* \0 */ int @(void);\nint f(void) { @(); }"},
}


@pytest.mark.parametrize("case", RIGHT)
def test_all_that_is_the_symbol_is_renamed_and_nothing_else(project, case):
    word, to = ("Grow", "Expand") if case.endswith("of Go") else ("grow", "expand")
    project(RIGHT[case], word).renames(to=to)


def test_a_keyword_that_is_spelled_like_the_symbol_stays(project):
    project({"a.ts": "function ^(a: unknown): a is string { return @(a) }"}, "is").renames()


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (
            "a.ts",
            "function f(id) { const ^ = 1; return {id, @} }",
            "function f(id) { const @ = 1; return {id, grow: @} }",
        ),
        (
            "a.ts",
            "interface I { ^: number }\nfunction f({@}: I): I { return {@} }",
            "interface I { @: number }\nfunction f({@: grow}: I): I { return {@: grow} }",
        ),
        (
            "a.rs",
            "struct S { ^: u8 }\nfn f(grow: u8) -> S { S { @ } }",
            "struct S { @: u8 }\nfn f(grow: u8) -> S { S { @: grow } }",
        ),
        (
            "a.rs",
            "struct S { grow: u8 }\nfn f(^: u8) -> S { S { @ } }",
            "struct S { grow: u8 }\nfn f(@: u8) -> S { S { grow: @ } }",
        ),
    ],
)
def test_a_shorthand_keeps_its_other_half(project, path, before, after):
    user = project({path: before})
    assert user.run("--replace", "expand", "--write") == 0, user.said
    assert read(user.root) == {path: after.replace("@", "expand").encode()}


CRATE = {"Cargo.toml": '[package]\nname = "a"\nedition = "2021"\n', "src/lib.rs": "mod ^;\npub use @::f;\n"}
MOVING = {
    "a public class of Java": {
        "p/@.java": "package p;\npublic class ^ { @ next; }\n",
        "B.java": "import p.@;\nclass B extends @ {}\n",
    },
    "a module of Rust": CRATE | {"src/@.rs": "pub fn f() {}\n"},
    "a class that Composer loads": {
        "composer.json": '{"autoload": {"psr-4": {"App\\\\": "src/"}}}',
        "src/Jobs/@.php": "<?php\nnamespace App\\Jobs;\nclass ^ {}\n",
    },
}


@pytest.mark.parametrize("case", MOVING)
def test_a_file_that_bears_the_name_moves_and_undo_takes_it_back(project, case):
    user = project(MOVING[case])
    user.renames()
    assert main(["--root", str(user.root), "--undo"]) == 0
    assert read(user.root) == user.with_name("grow")


@pytest.mark.parametrize("case", MOVING)
def test_git_takes_the_diff_of_a_move(project, case):
    user = project(MOVING[case])
    git(user.root, "init")
    assert user.run("--replace", "expand") == 0 and "\nrename to " in user.diff
    git(user.root, "apply", stdin=user.diff.encode())
    assert read(user.root) == user.with_name("expand")


@pytest.mark.parametrize(
    "files",
    [
        {"grow.php": "<?php\nclass ^ {}\n"},
        {"grow.java": "class A { class ^ {} }"},
        CRATE | {"src/lib.rs": '#[path = "grow.rs"]\nmod ^;\n', "src/grow.rs": "fn f() {}\n"},
    ],
)
def test_a_file_that_has_the_name_by_choice_stays(project, files):
    project(files).renames()


def test_a_file_is_not_moved_over_another(project):
    project({"@.java": "public class ^ {}", "expand.java": ""}).refuses("expand.java exists already")


def test_a_module_with_a_folder_is_refused(project):
    project(CRATE | {"src/@/mod.rs": "pub fn f() {}\n"}).refuses("would have to be renamed by hand")


def test_a_moved_file_that_has_changed_since_stays_where_it_is(project, capfd):
    user = project({"@.java": "public class ^ {}"})
    user.renames()
    write(user.root, edited := {"expand.java": b"public class expand { int n; }"})
    assert main(["--root", str(user.root), "--undo"]) == 2
    assert "it has changed since it became expand.java" in capfd.readouterr().err and read(user.root) == edited
