import os

import platformdirs
import pytest

from xreftui.checkout import cache
from xreftui.checkout.cache import describe
from xreftui.checkout.syntax.reader import Reader
from xreftui.checkout.syntax.source import Source
from xreftui.model.reference import Kind

DATA = b"struct Big : Pool {\n  void grow() override {\n    shrink(); // grow\n  }\n};\nvoid cut() {\n"


def answers(facts, names=("grow", "Pool")):
    lines = [(facts.function_at(line), facts.scoped_at(line), facts.mentions_at(line, names)) for line in range(9)]
    return facts.has_grammar, facts.functions, lines


def entries():
    return [path for path in platformdirs.user_cache_path("xreftui").rglob("*") if path.is_file()]


def test_a_second_description_needs_no_parse(monkeypatch):
    expected = answers(Source("a.cc", DATA))
    assert answers(describe("a.cc", DATA)) == expected
    monkeypatch.delattr(Reader, "parse")
    assert answers(describe("moved/b.cc", DATA)) == expected


def test_other_content_language_and_names_get_their_own_answers():
    described = describe("a.cc", DATA)
    assert described.kind_at(3, ["shrink"]) == Kind.CALL
    assert describe("a.cc", b"\n" + DATA).kind_at(3, ["grow"]) == Kind.OVERRIDE
    assert describe("a.py", DATA).functions == []
    assert not describe("a.txt", DATA).has_grammar


@pytest.mark.parametrize("damage", [lambda entry: b"", lambda entry: entry[:-3], lambda entry: entry[:20] + entry[21:]])
def test_a_damaged_entry_is_replaced(damage):
    expected = answers(describe("a.cc", DATA))
    (entry,) = entries()
    whole = entry.read_bytes()
    entry.write_bytes(damage(whole))
    assert answers(describe("a.cc", DATA)) == expected
    assert entry.read_bytes() == whole


def test_a_folder_that_cannot_be_written_is_harmless(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert describe("a.cc", DATA).kind_at(2, ["grow"]) == Kind.OVERRIDE


def test_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(cache, "FOLDER_BYTES", 4096)
    for number in range(400):
        describe("a.c", b"int a%d;" % number).kind_at(1, ["a"])
    assert 100 < len(entries()) <= 256


def test_a_write_to_the_cache_does_not_look_at_all_that_is_there(monkeypatch):
    looked_at, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: looked_at.extend(os.listdir(path)) or scandir(path))
    for number in range(2000):
        describe("a.c", b"int a%d;" % number).kind_at(1, ["a"])
    assert 0 < len(looked_at) < 2000
