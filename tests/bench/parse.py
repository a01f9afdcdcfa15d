"""Parsing speed, in CPU time: the parser against its own line reader and against only finding the newlines."""

import sys
import time
from pathlib import Path

import numpy as np

from xreftui.listing.bulk import reader as bulk
from xreftui.listing.parser import Parser

CHUNK = 4 << 20
REPEATS = 3


def chunks(path):
    """Whole lines, as a file is fed to the parser."""
    with path.open("rb") as file:
        while data := file.read(CHUNK):
            yield data + file.readline()


def parse(pieces):
    parser = Parser()
    rows = sum(len(batch) for piece in pieces for batch in parser.feed(piece))
    return rows + sum(map(len, parser.finish()))


def parse_by_line(pieces):
    smallest, bulk.SMALLEST_BLOCK = bulk.SMALLEST_BLOCK, 1 << 40
    try:
        return parse(pieces)
    finally:
        bulk.SMALLEST_BLOCK = smallest


def find_newlines(pieces):
    return sum(len(np.flatnonzero(np.frombuffer(piece, np.uint8) == ord("\n"))) for piece in pieces)


def best(work, pieces, repeats=REPEATS):
    """The least CPU time of `work`, and its result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work(pieces)
        times.append(time.process_time() - start)
    return min(times), result


def main(corpus):
    print(f"{'listing':22}{'rows':>11}{'CPU':>8}{'to newlines alone':>19}{'to line reader':>16}{'10x input':>11}")
    for form in ("cscope", "opengrok", "grep"):
        small = list(chunks(corpus / f"small.{form}"))
        by_line, small_rows = best(parse_by_line, small, 1)
        in_bulk, _ = best(parse, small)
        pieces = list(chunks(corpus / f"struct.{form}"))
        for label in ("", ", CRLF"):
            seconds, rows = best(parse, pieces)
            floor, _ = best(find_newlines, pieces)
            per_row = seconds / rows * small_rows
            print(
                f"{'struct.' + form + label:22}{rows:11,}{seconds:7.2f}s{seconds / floor:18.1f}x"
                f"{per_row / by_line:15.3f}x{10 * per_row / in_bulk:10.1f}x"
            )
            pieces = [piece.replace(b"\n", b"\r\n") for piece in pieces]


if __name__ == "__main__":
    main(Path(sys.argv[1]))
