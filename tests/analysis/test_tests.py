"""`--print tests`: which tests a change reaches, and how their runners name them.

Each project is one text, in which `== PATH` starts a file. The change is always that of `BEFORE` to `AFTER`.
"""

import os
import re
import subprocess
import sys
import textwrap

import pytest

from tests.analysis.asking import session_of, written
from tests.analysis.test_affected import edit
from tests.conftest import require

TOOLCHAINS = dict(os.environ)  # with the real home, where compilers keep their caches


def changed(root, project):
    parts = re.split(r"^== (\S+)\n", textwrap.dedent(project), flags=re.MULTILINE)[1:]
    return edit(root, dict(zip(parts[::2], parts[1::2], strict=True)), ("BEFORE", "AFTER"))


def chosen(root, project):
    return sorted(written(changed(root, project), "tests", "--affected").splitlines())


CONVERT = """
== lib.py
def convert(value):
    return "BEFORE"
"""
OTHER_TEST = """
== tests/test_other.py
def test_other():
    pass
"""

# In each, `test_hit` in tests/test_a.py depends on `convert`, and no other test does.
PYTHON = {
    "a helper": """
        == tests/test_a.py
        from lib import convert
        def helper(): return convert(1)
        def test_hit(): helper()
        def test_miss(): pass""",
    "a fixture, through another": """
        == tests/conftest.py
        import lib, pytest
        @pytest.fixture
        def low(): return lib.convert(1)
        @pytest.fixture
        def high(low): return low
        == tests/test_a.py
        def test_hit(high): pass
        def test_miss(): pass""",
    "a fixture that is named in a mark": """
        == tests/test_a.py
        import lib, pytest
        @pytest.fixture
        def low(): return lib.convert(1)
        @pytest.mark.usefixtures("low")
        def test_hit(): pass
        def test_miss(): pass""",
    "an automatic fixture": """
        == tests/test_a.py
        import lib, pytest
        @pytest.fixture(autouse=True)
        def low(): return lib.convert(1)
        def test_hit(): pass""",
    "a decorator's wrapper": """
        == wrap.py
        import lib
        def converted(function):
            def wrapper(value): return function(lib.convert(value))
            return wrapper
        @converted
        def show(value): pass
        == tests/test_a.py
        from wrap import show
        def test_hit(): show(1)""",
    "a callback": """
        == tests/test_a.py
        import lib
        def test_hit(): sorted([1], key=lib.convert)
        def test_miss(): pass""",
    "a table of callbacks": """
        == table.py
        import lib
        WAYS = {"a": lib.convert}
        def apply(name): return WAYS[name](1)
        == tests/test_a.py
        import table
        def test_hit(): table.apply("a")
        def test_miss(): pass""",
    "code that runs at import": """
        == settings.py
        import lib
        DEFAULT = lib.convert(1)
        == app.py
        import settings
        == tests/test_a.py
        import app
        def test_hit(): pass""",
    "a function that is wrapped at import": """
        == app.py
        import lib
        def lazy(function): return lambda: wrap(function)
        old_name = lazy(lib.convert)
        == tests/test_a.py
        import app
        def test_hit(): app.old_name()
        def test_miss(): pass""",
    "a callback that runs at import": """
        == app.py
        import lib
        ALL = list(map(lib.convert, [1]))
        == tests/test_a.py
        import app
        def test_hit(): pass""",
    "a default value": """
        == app.py
        import lib
        def run(value=lib.convert(1)): pass
        == tests/test_a.py
        import app
        def test_hit(): pass""",
    "a parameter of a test": """
        == tests/test_a.py
        import lib, pytest
        @pytest.mark.parametrize("value", [lib.convert(1)])
        def test_hit(value): pass""",
    "calling an object": """
        == kinds.py
        import lib
        class T:
            def __call__(self, value): return lib.convert(value)
        == tests/test_a.py
        from kinds import T
        def test_hit():
            t = T()
            t(1)
        def test_miss(): pass""",
    "an operator of a subclass that a factory makes": """
        == kinds.py
        import lib
        class Base:
            def __eq__(self, other): return lib.convert(other)
        class Leaf(Base): pass
        def make(): return Leaf()
        == tests/test_a.py
        import kinds
        def test_hit(): assert kinds.make() == 1
        def test_miss(): pass""",
    "a method whose name is computed": """
        == kinds.py
        import lib
        class Walker:
            def visit(self, kind): return getattr(self, "visit_" + kind)()
            def visit_leaf(self): return lib.convert(1)
            def visit_twig(self): return self.visit_leaf()
        == tests/test_a.py
        import kinds
        def test_hit(): kinds.Walker().visit("leaf")
        def test_miss(): pass""",
    "a function whose name is computed": """
        == commands.py
        import lib
        def do_show(): return lib.convert(1)
        == app.py
        import commands
        def run(name): return getattr(commands, f"do_{name}")()
        == tests/test_a.py
        import app
        def test_hit(): app.run("show")""",
    "a registered function": """
        == app.py
        import lib
        from web import App
        app = App()
        @app.route("/")
        def home(): return lib.convert(1)
        == tests/test_a.py
        from app import app
        def test_hit(): app.get("/")""",
    "a module that is imported by its name": """
        == plugin.py
        import lib
        lib.convert(1)
        == tests/test_a.py
        import importlib
        def test_hit(): importlib.import_module("plugin")""",
    "a program that a test starts": """
        == tool.py
        import lib
        if __name__ == "__main__":
            lib.convert(1)
        == tests/test_a.py
        import subprocess
        def test_hit(): subprocess.run(["python", "tool.py"])""",
}


@pytest.mark.parametrize("way", PYTHON)
def test_ways_to_reach_a_python_function(tmp_path, way):
    assert chosen(tmp_path, CONVERT + OTHER_TEST + textwrap.dedent(PYTHON[way])) == ["tests/test_a.py::test_hit"]


RUNNERS = {
    "pytest": (
        CONVERT
        + """
== tests/test_a.py
import lib, unittest
class Shared:
    def test_shared(self): lib.convert(1)
class TestOne(Shared):
    class TestInner:
        def test_inner(self): lib.convert(1)
    def test_miss(self): pass
class Case(unittest.TestCase):
    def setUp(self): lib.convert(1)
    def test_any(self): pass
""",
        [
            "tests/test_a.py::Case::test_any",
            "tests/test_a.py::TestOne::TestInner::test_inner",
            "tests/test_a.py::TestOne::test_shared",
        ],
    ),
    "junit": (
        """
        == src/main/java/p/Lib.java
        package p;
        public class Lib {
            static String convert() { return "BEFORE"; }
            public static class Box { @Override public String toString() { return convert(); } }
        }
        == src/test/java/p/Base.java
        package p;
        abstract class Base { @org.junit.jupiter.api.Test void shared() { Lib.convert(); } }
        == src/test/java/p/LibTest.java
        package p;
        import org.junit.jupiter.api.*;
        class LibTest extends Base {
            @Test
            void prints() { String text = "" + new Lib.Box(); }
            @Test
            void miss() {}
            @Nested
            class Inner {
                @BeforeEach
                void prepare() { Lib.convert(); }
                @Test
                void any() {}
            }
        }
        == src/test/java/p/SourceTest.java
        package p;
        class SourceTest {
            static String[] values() { return new String[] {Lib.convert()}; }
            @org.junit.jupiter.params.ParameterizedTest
            @org.junit.jupiter.params.provider.MethodSource("values")
            void each(String value) {}
        }
        """,
        ["p.LibTest#prints", "p.LibTest#shared", "p.LibTest$Inner#any", "p.SourceTest#each"],
    ),
    "go": (
        """
        == go.mod
        module x.test/m
        == lib/lib.go
        package lib
        func Convert() string { return "BEFORE" }
        type Box struct{}
        func (Box) String() string { return Convert() }
        == lib/lib_test.go
        package lib
        import ("fmt"; "testing")
        func TestPrint(t *testing.T) { t.Run("a", func(t *testing.T) { fmt.Sprint(Box{}) }) }
        func TestPrintNothing(t *testing.T) {}
        == app/app.go
        package app
        import "x.test/m/lib"
        func init() { lib.Convert() }
        == app/app_test.go
        package app_test
        import "testing"
        func TestAny(t *testing.T) {}
        == main_test.go
        package m
        import ("testing"; "x.test/m/lib")
        func TestMain(m *testing.M) { lib.Convert(); m.Run() }
        func TestTop(t *testing.T) {}
        """,
        [". -run ^TestTop$", "./app -run ^TestAny$", "./lib -run ^TestPrint$"],
    ),
    "cargo": (
        """
        == Cargo.toml
        [package]
        name = "m"
        version = "0.1.0"
        edition = "2021"
        == src/lib.rs
        pub mod text;
        == src/text.rs
        pub fn convert() -> &'static str { "BEFORE" }
        pub struct Guard;
        impl Drop for Guard { fn drop(&mut self) { convert(); } }
        #[cfg(test)]
        mod tests {
            use super::*;
            #[test]
            fn drops() { let _guard = Guard; }
            #[test]
            fn drops_nothing() {}
        }
        == tests/whole.rs
        #[test]
        fn converts() { assert!(!m::text::convert().is_empty()); }
        """,
        ["converts", "text::tests::drops"],
    ),
    "vitest": (
        """
        == lib.ts
        export function convert() { return "BEFORE" }
        == lib.test.ts
        import { beforeEach, describe, it, test } from "vitest"
        import { convert } from "./lib"
        describe("a (b)", () => {
          it("isn't slow", () => { convert() })
          it("misses", () => {})
          describe("set up", () => {
            beforeEach(() => { convert() })
            test("any", () => {})
          })
        })
        test.each([1])("takes %i", () => { convert() })
        """,
        ["lib.test.ts", r"""lib.test.ts -t 'a \(b\) isn'"'"'t slow'""", r"lib.test.ts -t 'a \(b\) set up any'"],
    ),
    "googletest": (
        """
        == lib.h
        inline const char *convert() { return "BEFORE"; }
        == lib_test.cc
        #include <gtest/gtest.h>
        #include "lib.h"
        TEST(Lib, Converts) { EXPECT_TRUE(convert()); }
        TEST(Lib, Misses) {}
        class Prepared : public testing::Test { void SetUp() override { convert(); } };
        TEST_F(Prepared, Any) {}
        class Each : public testing::TestWithParam<int> {};
        TEST_P(Each, Converts) { convert(); }
        INSTANTIATE_TEST_SUITE_P(Some, Each, testing::Values(1));
        """,
        ["*Each.Converts/*", "Lib.Converts", "Prepared.Any"],
    ),
}


@pytest.mark.parametrize("runner", RUNNERS)
def test_tests_are_named_as_their_runner_takes_them(tmp_path, runner):
    project, names = RUNNERS[runner]
    assert chosen(tmp_path, project) == names


@pytest.mark.parametrize(
    ("runner", "program", "command", "passed"),
    [
        ("pytest", "xargs", f"xargs {sys.executable} -B -m pytest -v -p no:cacheprovider", " PASSED"),
        ("go", "go", "xargs -L1 go test -v -vet=off", "\n--- PASS"),
        ("cargo", "cargo", "xargs cargo test --offline -- --exact", " ... ok"),
    ],
)
def test_the_runner_runs_just_those(tmp_path, runner, program, command, passed):
    require(program)
    project, names = RUNNERS[runner]
    environment = TOOLCHAINS | {"PYTHONPATH": ".", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    root, given = changed(tmp_path, project), "\n".join(names)
    done = subprocess.run(command.split(), cwd=root, env=environment, input=given, capture_output=True, text=True)
    assert (done.returncode, done.stdout.count(passed)) == (0, len(names)), done.stdout + done.stderr


@pytest.mark.parametrize("path", ["data/prices.json", "pyproject.toml", "requirements.txt", "tests/expected.md"])
def test_a_change_that_cannot_be_followed_chooses_every_test_and_says_why(tmp_path, path):
    assert chosen(tmp_path, f"== {path}\nBEFORE" + OTHER_TEST) == ["tests/test_other.py::test_other"]
    with session_of(tmp_path, "--affected") as session:
        assert f"the change of {path} cannot be followed" in session.warnings[0]


@pytest.mark.parametrize(
    "deleted",
    ["    def __len__(self): return 1\n", "    size: int\n", "@pytest.fixture\ndef box(): pass\n"],
)
def test_what_is_deleted_may_have_been_needed_with_no_name(tmp_path, deleted):
    files = {
        "lib.py": "@dataclass\nclass Box:\n    size: int\n    def __len__(self): return 1\n    def f(self): pass\n",
        "tests/conftest.py": "import pytest\n@pytest.fixture\ndef box(): pass\n",
        "tests/test_a.py": "from lib import Box\ndef test_hit(box): len(Box(1))\ndef test_miss(): pass\n",
    }
    assert written(edit(tmp_path, files, (deleted, "")), "tests", "--affected") == "tests/test_a.py::test_hit\n"


def test_a_named_function_expression_runs_where_it_stands(tmp_path):
    project = """
        == lib.js
        [1].forEach(function each() { return "BEFORE" })
        == lib.test.js
        require("./lib")
        it("loads", () => {})"""
    assert chosen(tmp_path, project) == ["lib.test.js -t loads"]


def test_prose_chooses_no_test(tmp_path):
    assert chosen(tmp_path, "== README.md\nBEFORE\n== LICENSE\nBEFORE" + OTHER_TEST) == []


def test_any_rows_name_their_tests(tmp_path):
    changed(tmp_path, CONVERT + textwrap.dedent(PYTHON["a helper"]))
    flags = "-s", "convert", "--relation", "callers", "--depth", "all"
    assert written(tmp_path, "tests", *flags) == "tests/test_a.py::test_hit\n"
