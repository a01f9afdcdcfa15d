"""Reads a block through its format's scan, handing each line that the scan cannot vouch for to the line reader."""

from collections.abc import Callable
from typing import Any

import numpy as np

from xreftui.listing.batch import Batch
from xreftui.listing.bulk.block import Block, Workspace
from xreftui.listing.bulk.cscope import CscopeScan
from xreftui.listing.bulk.grep import GrepScan, HeadingScan
from xreftui.listing.bulk.opengrok import OpenGrokScan
from xreftui.listing.bulk.scan import Scan
from xreftui.listing.formats.cscope import Cscope
from xreftui.listing.formats.grep import Grep
from xreftui.listing.formats.grep_heading import GrepHeading
from xreftui.listing.formats.opengrok import OpenGrok
from xreftui.listing.reader import Reader
from xreftui.listing.sink import Sink
from xreftui.model.reference import Row

SMALLEST_BLOCK = 4096  # below this, numpy's fixed costs outweigh the line reader's
_SHORTEST_MEAN_LINE = 8  # a scan needs some hundred bytes a line, too many for a flood of nearly empty ones
_SCANS: dict[type, Callable[[Block, Any], Scan]] = {
    Cscope: CscopeScan,
    Grep: GrepScan,
    GrepHeading: HeadingScan,
    OpenGrok: OpenGrokScan,
}


class BulkReader:
    def __init__(self, reader: Reader, sink: Sink) -> None:
        self._reader = reader
        self._sink = sink
        self._workspace = Workspace()

    def read(self, data: bytes, batches: list[Batch]) -> None:
        """Add the rows of `data`, which is whole lines, to `batches`. The last few may stay in the sink."""
        at, step = 0, SMALLEST_BLOCK
        while at < len(data):
            if len(data) - at >= SMALLEST_BLOCK and type(self._reader.current) in _SCANS:
                at += self._read_scanned(data[at:], batches)
            elif len(data) - at >= SMALLEST_BLOCK:
                at += self._reader.absorb(data[at:])
            # Line by line until a format shows. The stretch doubles, so that failed scans cost little in all.
            stop = data.find(b"\n", min(at + step, len(data)) - 1) + 1
            self._reader.push_all(data[at:stop])
            at, step = stop, step * 2

    def _read_scanned(self, data: bytes, batches: list[Batch]) -> int:
        """Returns how many bytes were read before the format changed, or the scan could not go on."""
        reader, sink = self._reader, self._sink
        block = Block(data, self._workspace)
        if len(block) * _SHORTEST_MEAN_LINE > max(len(data), 1 << 16):
            reader.push_all(data)
            return len(data)
        scan = _SCANS[type(reader.current)](block, reader.current)
        switches, first_number = reader.switches, reader.line_count + 1
        taken = np.zeros(len(block), np.bool_)
        patches: list[tuple[int, Row]] = []
        at, started = 0, False
        try:
            for stop in [*np.flatnonzero(~scan.regular).tolist(), len(block)]:
                while at <= stop and at < len(block):
                    if reader.switches != switches or scan.is_outdated():
                        return int(block.start[at])
                    if at == stop or not reader.idle or not scan.fits(at):
                        reader.push(data[block.start[at] : block.newline[at]])
                        at += 1
                        continue
                    if started and len({number for number, _ in sink.rows}) < len(sink.rows):
                        return int(block.start[at])  # a line gave several rows, and the scan's columns hold one
                    if started:
                        patches += [(number - first_number, row) for number, row in sink.rows]
                        sink.rows.clear()
                    batches += sink.take()
                    reader.count(stop - at, bool(scan.is_row[at:stop].any()), scan.is_blank(stop - 1))
                    scan.advance(at, stop)
                    taken[at:stop] = True
                    at, started = stop, True
        finally:
            if started and (batch := scan.batch(taken, patches)):
                batches.append(batch)
        return len(data)
