"""Formats whose unit is a whole document, however it is broken into lines."""

from xreftui.listing import limits
from xreftui.listing.formats.base import Format
from xreftui.listing.lines import Line, Window
from xreftui.listing.report import ListingError


class Document(Format):
    """Collects lines until `ends`, then calls `parse`. The lines of a document that is no listing count as skipped."""

    named_on_opening = False
    _lines: list[Line]
    _size = 0

    def ends(self, line: Line) -> bool:
        raise NotImplementedError

    def parse(self, document: bytes) -> bool:
        """Give the rows to the sink, and the format's name. False if `document` is something else."""
        raise NotImplementedError

    def read(self, line: Line, window: Window) -> bool:
        if not self.in_document:
            if not self.opens(line, window):
                return False
            self.in_document, self._lines, self._size = True, [], 0
        self._size += len(line.raw) + 1
        if self._size > limits.DOCUMENT_BYTES:
            raise ListingError(f"a page or reply is larger than the limit of {limits.DOCUMENT_BYTES // limits.MIB} MiB")
        ends = self.ends(line)
        self._lines.append(line)
        if ends:
            self.close()
        return True

    def close(self) -> None:
        if not self.in_document:
            return
        lines, self._lines, self.in_document = self._lines, [], False
        if not self.parse(b"\n".join(line.raw for line in lines)):
            for line in lines:
                self.sink.skip(line)
