"""Renames in the languages whose programs can reach a name without spelling it in code."""

import pytest

RENAMED = {
    "a stub": {"a.py": "def ^(n): ...", "a.pyi": "def @(n: int) -> None: ..."},
    "a mixin": {"a.py": "class M:\n    def f(self): self.@()\nclass A(M):\n    def ^(self): ..."},
    "a method of a metaclass": {
        "a.py": "class M(type):\n    def ^(cls): ...\nclass A(metaclass=M): ...\nclass B(A): ...\nA.@()\nB.@()"
    },
    "a key that is tested for": {
        "a.ts": "export interface A { ^(): void }\ninterface B { b(): void }\n(x: A | B) => '@' in x && x.@();"
    },
    "members of an enum": {
        "a.py": "import enum\nclass E(enum.Enum):\n    A = 1\n    def ^(self): ...\nfor e in E: e.@()\nE['A'].@()"
    },
    "the rest of a list": {"a.py": "class A:\n    def ^(self): ...\nfirst, *rest = [A()]\nrest[0].@()"},
    "a plain wrapper": {"a.py": "def log(f):\n    def run(*a): return f(*a)\n    return run\n§log\ndef ^(): ...\n@()"},
    "typings": {"a.js": "export function ^() {}", "a.d.ts": "export function @(): void;"},
    "the type of an import": {"a.ts": "export function ^() {}", "b.ts": "type F = typeof import('./a').@;"},
    "a record by keys": {"a.ts": "interface A { ^: number }\nconst r: Record<keyof A, string> = { @: '' };\nr.@;"},
    "a qualified callback": {"a.php": "<?php namespace App; function ^() {} array_map('App\\@', []);"},
    "a defined constant": {"a.php": "<?php define('^', 1); echo @, defined('@'), constant('@');"},
    "an included variable": {"a.php": "<?php $^ = 1;", "b.php": "<?php require 'a.php'; echo $@;"},
    "a method of an exception": {"a.rb": "class Oops < StandardError\n  def ^; end\nend\nOops.new.@"},
}
REFUSED = {
    "may become a keyword": {"a.py": "def f(^): ...\nThread(target=f, kwargs={'¿': 1})"},
    "what is called": {"a.py": "class A:\n    def __init_subclass__(cls, ^): ...\nclass B(A, ¿=1): ..."},
    "unpacked data": {"a.py": "from dataclasses import dataclass\n§dataclass\nclass A:\n    ^: int\nA(**load())"},
    "`fetch`, which is outside": {"a.js": "fetch('u', { headers: { ^: 1 } });"},
    "a.js:2 may call it": {"a.js": "const commands = { ^() {} };\ncommands[process.argv[2]]();"},
    "a tool reads": {"vite.config.js": "export default { ^: [] };"},
    "has no grammar": {"a.js": "function ^() {}", "a.html": '<button onclick="¿()">'},
    "`compact`": {"a.php": "<?php function f() { $^ = 1; return compact('@'); }"},
    "`extract`": {"a.php": "<?php function f($row) { extract($row); echo $^; }"},
    "may be included": {"a.php": "<?php function f() { $^ = 1; include 'b.php'; }", "b.php": "<?= $¿ ?>"},
    "looked up as a name": {"a.php": "<?php class A { function ^() {} } route('A§¿');"},
    "`binding`": {"a.rb": "def f\n  ^ = 1\n  page.result(binding)\nend"},
    "its table is from outside": {"a.lua": "function love.^() end"},
    "a.lua:2 may call it": {"a.lua": "local commands = { ^ = function() end }\ncommands[arg[1]]()"},
    "`set`, which is outside": {"a.lua": "vim.keymap.set('n', { ^ = true })"},
}


@pytest.mark.parametrize("files", RENAMED.values(), ids=RENAMED)
def test_all_that_is_tied_to_the_name_changes(project, files):
    project(files).renames()


@pytest.mark.parametrize("cause", REFUSED)
def test_a_name_that_the_running_program_may_go_by_is_in_doubt(project, cause):
    project(REFUSED[cause]).refuses(cause)


def test_a_place_in_ruby_means_the_name_with_its_ending(project):
    project({"a.rb": "class A\n  def ^; end\nend\nA.new.@"}, "empty?").renames(to="blank?")


@pytest.mark.parametrize(
    ("text", "call"),
    [
        ("def f(grow:); end\n^ = 1\nf(grow:)", "f(grow: expand)"),
        ("def f(^:); end\ngrow = 1\nf(grow:)", "f(expand: grow)"),
    ],
)
def test_a_shorthand_in_ruby_is_written_out(project, text, call):
    user = project({"a.rb": text})
    assert user.run("--replace", "expand", "--write") == 0, user.said
    assert (user.root / "a.rb").read_text().endswith(call)
