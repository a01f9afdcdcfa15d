"""Calls are kept between runs, and only those that a change may touch are worked out again."""

import pytest

from tests.analysis.asking import rows
from tests.checkout.trees import tree
from xreftui.analysis.calls import level

FILES = {
    "ops.h": "struct ops { int (*save)(void); };\nint flush(void);\n#define RUN(name) do_##name()\n",
    "disk.c": '#include "ops.h"\nint flush(void) { return 0; }\nstatic int save(void) { return flush(); }\n'
    "struct ops disk = { .save = save };\nint do_sync(void) { return flush(); }\n",
    "core.c": '#include "ops.h"\nint commit(struct ops *o) { return o->save(); }\n',
    "main.c": "int commit(void *);\nint main(void) { return commit(0); }\n",
    "other.c": "int other(void) { return 1; }\n",
}
EDITS = {
    "a new call": {"other.c": '#include "ops.h"\nint other(void) { return flush(); }\n'},
    "a call through the pointer": {"other.c": '#include "ops.h"\nint other(struct ops *o) { return o->save(); }\n'},
    "a pasted call": {"other.c": '#include "ops.h"\nint do_sync(void);\nint other(void) { return RUN(sync); }\n'},
    "a new store": {"other.c": '#include "ops.h"\nint keep(void) { return 1; }\nstruct ops net = { .save = keep };\n'},
    "a store by position": {"other.c": '#include "ops.h"\nint keep(void) { return 1; }\nstruct ops net = { keep };\n'},
    "a rival definition": {"other.c": "int commit(void *p) { return 1; }\n"},
    "a call that goes": {"core.c": '#include "ops.h"\nint commit(struct ops *o) { return 0; }\n'},
    "lines that move": {"disk.c": "\n\n" + FILES["disk.c"]},
    "a header": {"ops.h": FILES["ops.h"] + "inline int twice(void) { return flush(); }\n"},
    "a new file": {"new.c": '#include "ops.h"\nint fresh(void) { return flush(); }\n'},
}


def walks(root):
    asked = (["flush", "--relation", "callers"], ["main", "--relation", "callees"], ["commit", "--relation", "callees"])
    return [rows(root, "-s", *flags, "--depth", "all", fields="path line symbol certainty depth") for flags in asked]


@pytest.fixture
def worked_out(monkeypatch):
    names, original = [], level.level

    def noting(context, question):
        names.append(question.names[0])
        return original(context, question)

    monkeypatch.setattr(level, "level", noting)
    return names


@pytest.fixture
def root(tmp_path):
    root = tree(tmp_path / "kept", FILES).root
    walks(root)
    walks(root)  # the first question only built the index
    return root


@pytest.mark.parametrize("edit", EDITS)
def test_after_an_edit_the_walks_are_those_of_a_fresh_index(root, edit):
    before = walks(root)
    tree(root, EDITS[edit])
    fresh = walks(tree(root.parent / "fresh", FILES | EDITS[edit]).root)
    assert fresh != before
    assert walks(root) == fresh


def test_only_what_an_edit_touches_is_worked_out_again(root, worked_out):
    walks(root)
    tree(root, {"other.c": "int other(void) { return 2; }\nint more(void) { return other(); }\n"})
    walks(root)
    assert worked_out == []
    tree(root, {"other.c": "int main(void);\nint other(void) { return main(); }\n"})
    walks(root)
    assert "main" in worked_out and "flush" not in worked_out


def test_a_damaged_store_is_replaced(root, private_home):
    before = walks(root)
    for file in private_home.rglob("edges.sqlite*"):
        file.write_bytes(b"no database" * 1000)
    assert walks(root) == walks(root) == before
