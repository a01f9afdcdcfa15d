"""Classes and imports, as trees."""

import pytest

from tests.analysis.asking import rows, session_of, written
from tests.analysis.test_by_name import make_checkout

# In each, `top` imports `mid` on its line 2, which imports `low` on its line 2, and nothing imports `other`.
IMPORTS = {
    "c": {"low.h": "int low;", "mid.h": '\n#include "low.h"', "top.c": '\n#include "mid.h"', "other.h": ""},
    "cpp": {
        "include/p/low.hpp": "int low;",
        "include/p/mid.hpp": "\n#include <p/low.hpp>",
        "top.cc": '\n#include "p/mid.hpp"\n// #include "other.hpp"',
        "other.hpp": "",
    },
    "python": {
        "p/low.py": "a = 1",
        "p/mid.py": "\nfrom .low import a",
        "top.py": "\nfrom p import mid",
        "other.py": "",
    },
    "python, whole": {"low.py": "a = 1", "mid.py": "\nfrom low import *", "top.py": "\nimport mid", "other.py": ""},
    "javascript": {
        "low.js": "exports.a = 1",
        "mid.js": "\nconst { a } = require('./low')",
        "top.mjs": "\nawait import('./mid.js')",
        "other.js": "",
    },
    "typescript": {
        "low.ts": "export const a = 1",
        "mid.ts": "\nexport * from './low'",
        "top.ts": "\nimport { a } from './mid'",
        "other.ts": "",
    },
    "tsx": {
        "low.tsx": "export default 1",
        "mid.tsx": "\nimport a from './low'",
        "top.tsx": "\nimport './mid'",
        "other.tsx": "",
    },
    "java": {
        "a/Low.java": "package a; public class Low {}",
        "b/Mid.java": "package b;\nimport a.*;\npublic class Mid { public static int n; }",
        "c/Top.java": "package c;\nimport static b.Mid.n;\nclass Top {}",
        "b/Other.java": "package b; class Other {}",
    },
    "kotlin": {
        "a/low.kt": "package a\nfun low() {}",
        "b/mid.kt": "package b\nimport a.*\nclass Mid",
        "c/top.kt": "package c\nimport b.Mid as M",
        "b/other.kt": "package b\nclass Other",
    },
    "go": {
        "low/low.go": "package low",
        "mid/mid.go": 'package mid\nimport _ "x.test/m/low"',
        "top.go": 'package main\nimport "x.test/m/mid"',
        "other/other.go": "package other",
        "go.mod": "module x.test/m",
    },
    "rust": {
        "src/mid/low.rs": "pub fn low() {}",
        "src/mid.rs": "\npub mod low;",
        "src/lib.rs": "\nmod mid;",
        "src/other.rs": "",
        "Cargo.toml": '[package]\nname = "m"',
    },
    "csharp": {
        "Low.cs": "namespace A.B; public class Low {}",
        "Mid.cs": "\nusing A.B;\nnamespace C; public class Mid {}",
        "Top.cs": "\nusing static C.Mid;\nnamespace D; class Top {}",
        "Other.cs": "namespace A; class Other {}",
    },
    "php": {
        "Low.php": "<?php namespace A; class Low {}",
        "mid.php": "<?php namespace B;\nuse A\\Low;",
        "top.php": "<?php\nrequire_once __DIR__ . '/mid.php';",
        "Other.php": "<?php namespace A; class Other {}",
    },
    "ruby": {
        "lib/p/low.rb": "A = 1",
        "lib/mid.rb": "\nrequire 'p/low'",
        "top.rb": "\nrequire_relative 'lib/mid'",
        "other.rb": "",
    },
    "lua": {
        "p/low.lua": "return {}",
        "mid.lua": "\nlocal low = require 'p.low'",
        "top.lua": "\nrequire('mid')",
        "other.lua": "",
    },
    "shell": {"low.sh": "a=1", "mid.sh": "\n. ./low.sh", "top.sh": "\nsource mid.sh", "other.sh": ""},
}


@pytest.mark.parametrize("language", IMPORTS)
def test_imports_unfold_both_ways(tmp_path, language):
    low, mid, top, other, *_ = IMPORTS[language]
    make_checkout(tmp_path, IMPORTS[language])

    def lines(path, relation):
        return rows(tmp_path, "-s", path, "--relation", relation, "--depth", "all", fields="depth path line")

    assert sorted(lines(low, "importers")) == [(1, mid, 2), (2, top, 2)]
    assert sorted(lines(top, "imports")) == [(1, top, 2), (2, mid, 2)]
    assert lines(other, "importers") == []


@pytest.mark.parametrize(
    ("language", "spelling"),
    [("python", "p.low"), ("cpp", "p/low.hpp"), ("go", "x.test/m/low"), ("lua", "p.low"), ("csharp", "A.B")],
)
def test_a_module_is_named_as_an_import_spells_it(tmp_path, language, spelling):
    make_checkout(tmp_path, IMPORTS[language])
    assert rows(tmp_path, "-s", spelling, "--relation", "importers", fields="path") == [list(IMPORTS[language])[1]]


def test_rusts_use_imports_the_module_that_it_names(tmp_path):
    files = IMPORTS["rust"] | {
        "src/lib.rs": "mod mid;\nmod other;",
        "src/other.rs": "use crate::mid::low::{self, low};",
    }
    make_checkout(tmp_path, files)
    importers = rows(tmp_path, "-s", "src/mid/low.rs", "--relation", "importers", fields="path line")
    assert importers == [("src/mid.rs", 2), ("src/other.rs", 1)]


def test_a_module_from_outside_has_importers(tmp_path):
    make_checkout(tmp_path, {"a.py": "import os.path", "b.py": "from os import sep", "c.py": "import osmosis, a"})
    importers = rows(tmp_path, "-s", "os", "--relation", "importers", "--depth", "all", fields="depth path")
    assert sorted(importers) == [(1, "a.py"), (1, "b.py"), (2, "c.py")]


def test_a_go_import_with_no_manifest_is_possible(tmp_path):
    make_checkout(tmp_path, {path: text for path, text in IMPORTS["go"].items() if path != "go.mod"})
    importers = rows(tmp_path, "-s", "low/low.go", "--relation", "importers", fields="path certainty")
    assert importers == [("mid/mid.go", "possible")]


def test_a_cycle_of_imports_ends(tmp_path):
    make_checkout(tmp_path, {"a.py": "import b", "b.py": "import a"})
    assert rows(tmp_path, "-s", "a.py", "--relation", "imports", "--depth", "all", fields="path") == ["a.py", "b.py"]


def test_the_name_of_a_file_is_not_taken_for_a_member(tmp_path):
    files = {"inc/Walks.h": "struct Box { int h; };", "a.c": '#include "inc/Walks.h"\nint h(struct Box b) { b.h; }'}
    make_checkout(tmp_path, files | {"b.c": '#include "other.h"'})
    assert rows(tmp_path, "-s", "Walks.h", fields="path line") == [("a.c", 1)]
    assert rows(tmp_path, "-s", "Walks.h", "--relation", "importers", fields="path line") == [("a.c", 1)]
    assert rows(tmp_path, "-s", "Box.h", fields="path line", query="!kind:string") == [("a.c", 2), ("inc/Walks.h", 1)]


CLASSES = {
    "py": "class Top: pass\nclass Mid(Top): pass\nclass Low(Mid): pass\nclass Other: top: Top",
    "cpp": "struct Top {};\nstruct Mid : Top {};\nclass Low : public Mid {};\nstruct Other { Top top; };",
    "java": "interface Top {}\nclass Mid implements Top {}\nclass Low extends Mid {}\nclass Other { Top top; }",
    "kt": "interface Top\nopen class Mid : Top\nclass Low : Mid()\nclass Other(val top: Top)",
    "ts": "interface Top {}\nclass Mid implements Top {}\nclass Low extends Mid {}\nclass Other { top: Top }",
    "js": "class Top {}\nclass Mid extends Top {}\nclass Low extends Mid {}\nclass Other { top = Top }",
    "cs": "interface Top {}\nclass Mid : Top {}\nclass Low : Mid {}\nclass Other { Top top; }",
    "php": "<?php interface Top {}\nclass Mid implements Top {}\nclass Low extends Mid {}\nclass Other { Top $top; }",
    "rb": "module Top; end\nclass Mid; include Top; end\nclass Low < Mid; end\nclass Other; Top; end",
    "rs": "trait Top {}\ntrait Mid: Top {}\nimpl Mid for Low {} struct Low;\nstruct Other(Box<dyn Top>);",
    "go": "package a; type Top interface{ f() }\ntype Mid interface{ Top }\ntype Low struct{ Mid }\ntype Other []Top",
}


@pytest.mark.parametrize("ending", CLASSES)
def test_classes_unfold_both_ways(tmp_path, ending):
    make_checkout(tmp_path, {f"a.{ending}": CLASSES[ending] + "\n"})

    def lines(name, relation):
        return sorted(rows(tmp_path, "-s", name, "--relation", relation, "--depth", "all", fields="depth line"))

    assert lines("Top", "derived") == [(1, 2), (2, 3)]
    assert lines("Low", "bases") == [(1, 2), (2, 1)]


@pytest.mark.parametrize("form", ["tree", "dot", "mermaid"])
def test_a_printed_hierarchy_names_its_classes_and_files(tmp_path, form):
    make_checkout(tmp_path, {"a.py": CLASSES["py"], "b.py": "import a", "c.py": "import b"})
    classes = written(tmp_path, form, "-s", "Top", "--relation", "derived", "--depth", "all")
    files = written(tmp_path, form, "-s", "a.py", "--relation", "importers", "--depth", "all")
    assert all(name in classes for name in ("Top", "Mid", "Low")) and "Other" not in classes
    assert all(name in files for name in ("a.py", "b.py", "c.py"))
    assert "no function" not in classes + files


def test_a_class_from_outside_has_heirs_and_is_named_as_a_base(tmp_path):
    make_checkout(tmp_path, {"a.py": "from web import View\nclass Page(View): pass\nclass Home(Page): pass"})
    assert rows(tmp_path, "-s", "View", "--relation", "derived", "--depth", "all", fields="line") == [2, 3]
    with session_of(tmp_path, "-s", "Page", "--relation", "bases") as session:
        assert session.warnings == ["bases of Page: Page derives from View, outside the checkout"]
