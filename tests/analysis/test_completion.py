from contextlib import closing

import pytest

from tests.checkout.trees import tree
from xreftui.analysis.completion import Completer
from xreftui.index.index import Index
from xreftui.model.question import Inquiry

FILES = {
    "a.cpp": "struct Pool { int size; void grow() {} void growAll() {} void regrow() {} };\nvoid get_row_of_work() {}",
    "b.py": "class Queue:\n    def grow(self, local): ...\n",
    "registers.h": "".join(f"#define KILN_REGISTER_{at} {at}\n" for at in range(1200)),
}


@pytest.fixture
def index(tmp_path):
    with closing(Index(tree(tmp_path, FILES))) as index:
        yield index


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("grow", ["Pool::grow", "Queue.grow", "Pool::growAll", "Pool::regrow", "get_row_of_work"]),
        ("groww", ["get_row_of_work"]),
        ("Pool.si", ["Pool::size"]),
        ("kiln_register_1199", ["KILN_REGISTER_1199"]),
        ("local", []),
        ("", []),
        ("(*[", []),
    ],
)
def test_the_whole_name_comes_first_and_scattered_letters_last(index, text, names):
    index.build(Inquiry())
    assert Completer(index).complete(text) == names


def test_new_names_are_taken_in(index):
    completer = Completer(index)
    assert completer.complete("grow") == []
    index.build(Inquiry())
    assert completer.complete("grow", 1) == ["Pool::grow"]


@pytest.mark.parametrize("is_built", [False, True])
def test_near_misses_are_slips_and_the_same_name_in_another_scope(index, is_built):
    if is_built:
        index.build(Inquiry())
    near = Completer(index).near
    assert near("gorw") == ["Pool::grow", "Queue.grow"]
    assert near("Heap::size") == ["Pool::size"]
    assert near("row_of") == ["get_row_of_work"]
    assert near("unheard") == [] and index.exists() == is_built
