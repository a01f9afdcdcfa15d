"""Runs the parser as its callers do, and states what must hold for any input."""

from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from xreftui.listing.bulk import reader as bulk
from xreftui.listing.parser import Parser
from xreftui.listing.report import ListingError, Report
from xreftui.model.reference import Row
from xreftui.runtime.spans import offsets

PAGES = Path(__file__).parent / "pages"
FIELD = Path(__file__).parent / "field"
NEVER = 1 << 40


class Reading(NamedTuple):
    rows: list[Row]
    report: Report
    error: str | None

    @property
    def places(self):
        return [(row.path, row.line) for row in self.rows]

    @property
    def functions(self):
        return [row.function for row in self.rows]

    @property
    def texts(self):
        return [row.text.decode() for row in self.rows]


def rows_of(batches):
    return [row for batch in batches for row in batch.rows()]


def read(data, format=None, chunk=NEVER):
    data = data.encode() if isinstance(data, str) else data
    parser, batches, error = Parser(format), [], None
    try:
        for at in range(0, len(data), chunk):
            batches += parser.feed(data[at : at + chunk])
        while last := parser.finish():
            batches += last
    except ListingError as fault:
        error = str(fault)
    for batch in batches:
        check_batch(batch)
    return Reading(rows_of(batches), parser.report, error)


def clean(data, format=None):
    """The reading of input that has no fault and no line to skip."""
    reading = read(data, format)
    assert (reading.error, reading.report.skipped) == (None, [])
    return reading


def published(data):
    """The rows given out for `data` while more input may come."""
    return rows_of(Parser().feed(data.encode()))


@contextmanager
def smallest_block(size):
    """Scan blocks from this size on; NEVER leaves everything to the line reader."""
    usual, bulk.SMALLEST_BLOCK = bulk.SMALLEST_BLOCK, size
    try:
        yield
    finally:
        bulk.SMALLEST_BLOCK = usual


def check_batch(batch):
    assert len(batch) > 0
    assert (batch.text_start <= batch.text_end).all() and (batch.text_end[:-1] <= batch.text_start[1:]).all()
    assert (batch.line >= 0).all()
    for numbers, count in ((batch.group, len(batch.group_path)), (batch.group_path, len(batch.paths))):
        assert list(dict.fromkeys(numbers.tolist())) == list(range(count))
    names = [name.tobytes() for name in np.split(batch.names, offsets(batch.name_length)[1:-1])]
    assert len(set(zip(batch.group_path.tolist(), names, strict=True))) == len(names)
    assert len(set(batch.paths)) == len(batch.paths)


def check_any_input(data, chunk, format=None):
    """No crash; no line skipped twice; and neither chunking nor the scans change the reading."""
    with smallest_block(NEVER):
        plain = read(data, format)
    skipped = [number for number, _ in plain.report.skipped]
    assert skipped == sorted(set(skipped))
    assert "\n" not in (plain.error or "")
    assert not any(b"\n" in row.text or row.text != row.text.rstrip() for row in plain.rows)
    with smallest_block(1):
        assert read(data, format) == plain
        assert read(data, format, chunk) == plain
    return plain
