"""What `--print quickfix` writes reads back as the references that it was written from."""

import pytest

from tests.building import printed, xreftui
from tests.listing.reading import check_any_input, clean

LINES = [
    "\tlock(a);",
    " * lock it first",
    "    lock(b);",
    '\tcase 1: lock("step 2: again");',
    '\tlock("\x1b[1m\x0c\x7f\u200b\x85");',
    "#define LOCK lock",
    "\tlock(c); /* <U+0041> */",
]


def exported(folder, listing):
    return xreftui("--root", ".", "--print", "quickfix", "-", stdin=listing, cwd=folder).stdout


def read_back(folder, listing):
    return [(row["line"], row["text"], row["status"]) for row in printed("--root", ".", "-", stdin=listing, cwd=folder)]


def test_an_export_reads_back_exact(tmp_path):
    (tmp_path / "a.c").write_text("\n".join(LINES))
    listing = "".join(f"a.c:{number}:{text}\n" for number, text in enumerate(LINES, 1))
    assert read_back(tmp_path, exported(tmp_path, listing)) == [(n, text, "exact") for n, text in enumerate(LINES, 1)]


def test_doubtful_rows_keep_their_text_and_their_doubt(tmp_path):
    (tmp_path / "a.c").write_text("void f(void) {\n\tlock(table, wait, 2);\n}\n")
    listing = "a.c:2:\tlock(table, wait, 1);\nb.c:9:\tlock(other);\n"
    quickfix = exported(tmp_path, listing)
    assert "[changed]" in quickfix and "[gone]" in quickfix
    assert read_back(tmp_path, quickfix) == read_back(tmp_path, listing)


def test_messages_stay_messages(tmp_path):
    (tmp_path / "a.c").write_text("int n;\n")
    listing = "a.c:1:5: warning: unused variable\n"
    assert read_back(tmp_path, exported(tmp_path, listing)) == [(1, "warning: unused variable", None)]


@pytest.mark.parametrize(
    ("listing", "texts"),
    [
        ("a.c:3:1:\tlock(a);\n", ["\tlock(a);"]),
        ("a.c:3:2:\tlock(a);\n", ["\tlock(a);"]),
        ("configure:3:1:  lock_dir=x\n", ["  lock_dir=x"]),
        ("a.S:3:1:\tcall lock\na.S:9:1:\tjmp lock\n", ["\tcall lock", "\tjmp lock"]),
        ("a.S:3:1:\tcall lock\na.S:9:1:\tret\n", ["1:\tcall lock", "1:\tret"]),
    ],
)
def test_a_column_before_indentation_is_told_from_a_label(listing, texts):
    assert clean(listing).texts == texts


def test_a_long_export_reads_the_same_in_bulk():
    reading = check_any_input('a.c:1:1:x\na.c:3:1:[gone] x\na.c:4:1:\t"1:\t␛"\n'.encode() * 300, 5000)
    assert reading.texts == ["x", "x", '\t"1: \x1b"'] * 300
