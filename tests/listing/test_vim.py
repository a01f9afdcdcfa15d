"""vim's `:clist`, whose entry numbers look like the start of a path."""

import json
import subprocess

import pytest

from tests.building import printed
from tests.checkout.trees import tree
from tests.conftest import require
from tests.listing.reading import check_any_input, clean

ENTRIES = [
    ("src/a.c", 14, "go();"),
    ("src/a.c", 3, "warning: unused variable n"),
    ("a.py", 4, "F401 go imported but unused"),
    ("a.c", 9, "the go in a sentence"),
    ("Makefile", 4, "go: a.o"),
    ("my dir/b c.c", 5, "x = go(1) ? 2 : 3;"),
    ("my dir/Makefile", 6, "go 12:30: x"),
    ("2024 notes/a=b.c", 1, "go();"),
    ("src/a.c", 16, ""),
    ("bin/run", 7, "see b.c:3: error: no"),
    ("src/a.c", 20, "go();"),
]


def places_and_texts(reading):
    return [(row.path, row.line, row.text.decode()) for row in reading.rows]


@pytest.fixture(scope="module")
def printed_entries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vim")
    items = json.dumps([{"filename": path, "lnum": line, "text": f"\t{text}"} for path, line, text in ENTRIES])
    (folder / "list.vim").write_text(f"call setqflist({items})\nredir! > list.txt\nsilent clist\nredir END\nqa!\n")
    subprocess.run([require("vim"), "-u", "NONE", "-i", "NONE", "-N", "-es", "-S", "list.vim"], cwd=folder, check=True)
    return (folder / "list.txt").read_text().strip("\n").split("\n")


@pytest.mark.parametrize("first", range(len(ENTRIES)))
def test_a_list_with_no_columns_reads_from_any_entry_on(printed_entries, first):
    reading = check_any_input("\n".join(printed_entries[first:]).encode(), 7)
    assert (places_and_texts(reading), reading.report.skipped) == (ENTRIES[first:], [])


@pytest.mark.parametrize("before", ["x.c:1:go();\n", "x.c:1:2: warning: no\n", "x.c:1:go();\n:clist\n"])
def test_a_list_may_follow_another_listing(printed_entries, before):
    assert places_and_texts(clean(before + "\n".join(printed_entries)))[1:] == ENTRIES


def test_types_ranges_and_lines_that_name_no_place():
    reading = clean(" 1 a.c:15-17: go();\n 2: make: *** Error 1\n 3 a.c:18 error  12: bad\n 4 a.c:19 x: odd\n")
    assert places_and_texts(reading) == [("a.c", 15, "go();"), ("a.c", 18, "bad"), ("a.c", 19, "odd")]


@pytest.mark.parametrize(
    "listing",
    [
        "2024 notes/a.c:4: go();\n",
        "01 intro/a.c:4: go();\n",
        "1 intro/a.c:4:    go();\n",
        "1 intro/a.c:4: go();\n1 intro/a.c:5: go();\n",
        "1 intro/a.py:4: error: no\n1 intro/a.py:5: error: no\n",
    ],
)
def test_a_folder_may_start_with_a_number(listing):
    assert {row.path for row in clean(listing).rows} == {listing.partition(":")[0]}


def test_the_checkout_tells_an_entry_number_from_a_folder(tmp_path):
    tree(tmp_path, {"1 intro/a.c": " go();\n", "src/a.c": "go();\n"})
    for listing, path in (("1 intro/a.c:1: go();\n", "1 intro/a.c"), ("1 src/a.c:1: go();\n", "src/a.c")):
        assert [row["current_path"] for row in printed("--root", tmp_path, "-", stdin=listing)] == [path]
