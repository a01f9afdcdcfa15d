import gzip
import random

import psutil
import pytest

from xreftui.listing import pipeline
from xreftui.listing.parser import Parser
from xreftui.listing.report import ListingError

ROWS = b"".join(
    b"src/f%d.c fn%d %d grow(%d);\n" % (n // 50, n // 7, n + 1, n) + b"what?\n" * (n % 400 == 9) for n in range(3000)
)


@pytest.fixture(autouse=True)
def everything_is_large(monkeypatch):
    monkeypatch.setattr(pipeline, "CORES", 2)
    monkeypatch.setattr(pipeline, "LARGE", 3000)
    monkeypatch.setattr(pipeline, "SLOT", 7000)


def read(data, seed, here):
    rng, at, chunks = random.Random(seed), 0, []
    while at < len(data):
        chunks.append(data[at : (at := at + rng.choice([10, 900, 20_000]))])
    parser, rows = Parser(), []
    try:
        for batches in pipeline.parse_stream(iter(chunks), None, parser, here):
            rows += [row for batch in batches for row in batch.rows()]
    except ListingError as error:
        rows.append(str(error))
    return rows, parser.report


@pytest.mark.parametrize(
    ("seed", "data"),
    list(enumerate([ROWS, ROWS[:-1], gzip.compress(ROWS), gzip.compress(ROWS)[:-2000], b"Some words.\n" * 900])),
    ids=["plain", "no last newline", "gzip", "cut gzip", "prose"],
)
def test_a_second_process_gives_the_same_rows_report_and_errors(seed, data):
    there = read(data, seed, here=False)
    assert there[0] and there == read(data, seed, here=True)


def test_a_second_process_that_dies_is_an_error_and_no_hang():
    def chunks():
        yield ROWS
        for child in psutil.Process().children():
            if "xreftui.listing.pipeline" in " ".join(child.cmdline()):
                child.kill()
        yield ROWS

    with pytest.raises(ListingError, match="ended early"):
        list(pipeline.parse_stream(chunks(), None, Parser()))


def test_where_no_process_can_start_parsing_goes_on_here(monkeypatch):
    monkeypatch.setattr("sys.executable", "/nonesuch")
    assert len(read(ROWS, 1, here=False)[0]) == 3000
