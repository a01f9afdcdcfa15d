"""Formats whose unit is a whole document, however it is broken into lines."""

from xreftui.listing.formats.base import Format
from xreftui.listing.limits import MIB
from xreftui.listing.lines import Line, Window
from xreftui.listing.report import ListingError


class Document(Format):
    """Collects lines until `ends`, then calls `parse`. The lines of a document that is no listing count as skipped."""

    named_on_opening = False
    _parts: list[tuple[int, bytes]]  # runs of lines, each with the number of its first
    _size = 0

    @property
    def limit(self) -> int:
        raise NotImplementedError

    def ends(self, line: Line) -> bool:
        raise NotImplementedError

    def parse(self, document: bytes) -> bool:
        """Give the rows to the sink, and the format's name. False if `document` is something else."""
        raise NotImplementedError

    def read(self, line: Line, window: Window) -> bool:
        if not self.in_document:
            if not self.opens(line, window):
                return False
            self.in_document, self._parts, self._size = True, [], 0
        self.keep(line.number, line.raw)
        if self.ends(line):
            self.close()
        return True

    def keep(self, number: int, lines: bytes) -> None:
        self._size += len(lines) + 1
        if self._size > self.limit:
            raise ListingError(f"a page or reply is larger than the limit of {self.limit // MIB} MiB")
        self._parts.append((number, lines))

    def close(self) -> None:
        if not self.in_document:
            return
        parts, self._parts, self.in_document = self._parts, [], False
        if not self.parse(b"\n".join(lines for _, lines in parts)):
            for first, lines in parts:
                for number, raw in enumerate(lines.split(b"\n"), first):
                    if (line := Line(number, raw, False)).text:
                        self.sink.skip(line)
