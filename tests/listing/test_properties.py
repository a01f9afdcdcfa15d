import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.listing.reading import check_any_input, read, smallest_block
from tests.listing.samples import FIELD_SAMPLES, SAMPLES
from xreftui.listing.bulk import grouping
from xreftui.listing.formats import NAMES
from xreftui.listing.parser import Parser
from xreftui.listing.reader import Reader

one_of = st.sampled_from
CHUNKS = one_of([1, 2, 7, 64, 300])
SAMPLE_LINES = [line for text in SAMPLES.values() for line in text.encode().split(b"\n")]
SAMPLE_PARTS = st.builds(lambda line, a, b: line[:a] + line[b:], one_of(SAMPLE_LINES), *[st.integers(0, 40)] * 2)
ANY_LINE = one_of(SAMPLE_LINES) | SAMPLE_PARTS | st.binary(max_size=20).map(lambda data: data.replace(b"\n", b""))

# Fields around every width at which a scan changes its method.
LONG = [b"x" * size + end for size in (29, 30, 31, 61, 62, 63, 196, 253, 254, 300) for end in (b".c", b".h")]
PATHS = one_of([b"a.c", b"./a.c", b"lib/a.c", b"v-1-2.c", b"a b.c", b"Makefile", b"d/10", "é.c".encode(), b"", *LONG])
NAMES_ = one_of([b"f", b"g", b"<global>", b"<unknown>", b"<unknownx", b"operator ==", b"\xc3\xa9", b"", b"in", *LONG])
NUMBERS = one_of([b"1", b"7", b"12", b"30", b"4567", b"1234567", b"12345678", b"99999999999", b"0", b"07", b"", b"1x"])
WORDS = [b"f();", b" ", b"  ", b"\t", b"\r", b"in", b" in ", b"macro", b"struct", b"()", b"//", b"45:", b"\xc2\xa0"]
CUT = b"[Omitted long matching line]"
TEXTS = st.lists(one_of([*WORDS, b"\xe0\xa0\x80", b"\x1b[m\x1b[K", b" " * 30, b"f", CUT]), max_size=4).map(b"".join)
COLUMNS = one_of([b"3:", b"1:", b"1:[gone] ", b'1:"1:\t', "1:␛".encode()])
TAILS = one_of([b"", b"", b"  macro", b" local", b"  other", b"  function in Pool", b"\r", b" "])
PAGE_LINES = [
    b"xref: /a.c",
    b"xref: /b.py",
    b"xref: /a.c (revision 1)",
    b"Lines Matching refs:f",
    b"served by x",
    b"/d/",
]


def lines(form, *fields):
    return st.builds(lambda *values: form % values, *fields)


HEADED = lines(b"%s%s%s", NUMBERS, one_of([b":", b":", b"-"]), TEXTS | PATHS) | PATHS | one_of([b"--", b""])
BIG_FORMATS = {
    "cscope": (b"a.c <global> 1 x;", lines(b"%s %s %s %s", PATHS, NAMES_, NUMBERS, TEXTS)),
    "grep": (b"a.c:1:x", lines(b"%s:%s:%s", PATHS, NUMBERS, TEXTS) | lines(b"%s-%s-%s", PATHS, NUMBERS, TEXTS)),
    "vimgrep": (b"a.c:1:1:x", lines(b"%s:%s:%s%s", PATHS, NUMBERS, COLUMNS, TEXTS)),
    "context": (
        b"a.c-1-x\na.c:2:x",
        lines(b"%s:%s:%s", PATHS, NUMBERS, TEXTS) | lines(b"%s-%s-%s", PATHS, NUMBERS, TEXTS) | st.just(b"--"),
    ),
    "heading": (b"a.c\n1:x", HEADED),
    "heading with columns": (b"a.c\n1:1:x", HEADED | lines(b"%s:%s%s", NUMBERS, COLUMNS, TEXTS)),
    "rg json": (b'{"type":"begin","data":{}}', one_of(SAMPLES["rg json"].encode().splitlines())),
    "json document": (
        b'[\n{"file": "a.c",',
        one_of([b'"a": [', b"],", b'"b": "]\\"",', b"{", b"}", b"]", b'"c": "\\\\"']),
    ),
    "opengrok": (
        b"Lines Matching refs:f",
        lines(b"%s %s%s", NUMBERS, TEXTS, TAILS)
        | lines(b"%s %s%sin %s()%s", NUMBERS, TEXTS, one_of([b"  ", b"  ", b" "]), NAMES_, TAILS)
        | one_of(PAGE_LINES),
    ),
}


@given(st.lists(ANY_LINE, max_size=25), CHUNKS, st.none() | one_of(NAMES))
@settings(max_examples=200)
def test_no_bytes_crash_a_parser_and_lines_keep_their_numbers(parts, chunk, format):
    data = b"first\n" + b"\n".join(parts) + b"\n?\n"
    reading = check_any_input(data, chunk, format)
    assert all(number == data.count(b"\n") for number, text in reading.report.skipped[-1:] if text == "?")


@given(data=st.data())
@settings(max_examples=300)
def test_a_damaged_sample_of_any_producer_gives_rows_or_a_reason(data):
    parts = data.draw(one_of(list(FIELD_SAMPLES.values()))).encode().split(b"\n")[:60]
    for at in data.draw(st.lists(st.integers(0, len(parts) - 1), max_size=4)):
        cut = data.draw(st.integers(0, 60))
        parts[at] = data.draw(one_of([b"", parts[at][cut:], parts[at][:cut], parts[at - 1]]) | ANY_LINE)
    reading = check_any_input(b"\n".join(parts), data.draw(one_of([64, 300])))
    assert reading.rows or reading.error or not reading.report.skipped_count or reading.report.formats


@given(st.binary(), one_of([b"", b"\x1f\x8b\x08", b"\xff\xfe", b"<html>", b'{"results":']), CHUNKS)
def test_arbitrary_bytes_give_rows_or_a_reason(data, head, chunk):
    reading = check_any_input(head + data, chunk)
    assert reading.rows or reading.error or not reading.report.skipped_count


@pytest.mark.parametrize("name", BIG_FORMATS)
@given(data=st.data())
def test_scans_read_what_the_line_reader_does(name, data):
    first, line = BIG_FORMATS[name]
    parts = data.draw(st.lists(st.one_of(*[line] * 9, ANY_LINE), min_size=8, max_size=30))
    repeats = data.draw(one_of([1, 2]))
    listing = b"\n".join([first, *(part for part in parts for _ in range(repeats)), b""])
    check_any_input(listing, data.draw(one_of([1, 150, 1000])))


def test_groups_stay_exact_when_every_hash_collides(monkeypatch):
    listing = b"".join(b"%c.c f%d 1 x;\n" % (97 + at % 2, at % 5) for at in range(40))
    expected = read(listing)
    monkeypatch.setattr(grouping, "_hash", lambda block, path, *_: np.zeros(len(path), np.uint64))
    with smallest_block(1):
        assert read(listing) == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "form",
    [
        "d/{0}.c\n1-a b\n2:é();\n--\n",
        "d/{0}.c-1-é\nd/{0}.c:2:é();\n--",
        "./d/{0}.c f{0} {0} é();",
        "d/é{0}.c:{0}:\té();",
        "xref: /{0}.c\nLines Matching refs:é\n{0} é();  in f{0}()",
    ],
)
def test_a_clean_chunk_is_scanned_and_not_copied(monkeypatch, form, newline):
    chunk = "".join(form.format(at) + "\n" for at in range(1, 500)).replace("\n", newline).encode()
    parser = Parser()
    parser.feed(chunk)
    monkeypatch.delattr(Reader, "push")
    [batch] = parser.feed(chunk)
    assert len(batch) == 499 and batch.data is chunk


@pytest.mark.parametrize(
    ("module", "absent"), [("formats", "numpy"), ("report", "numpy"), ("parser", "selectolax"), ("parser", "html")]
)
def test_imports_stay_light(module, absent):
    code = f"import sys, xreftui.listing.{module}; sys.exit({absent!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
