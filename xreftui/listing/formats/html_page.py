"""Saved HTML pages. Which producer wrote one shows only in its markup, so they share a format."""

from xreftui.listing import limits
from xreftui.listing.formats.document import Document
from xreftui.listing.lines import Line, Window
from xreftui.listing.report import ListingError
from xreftui.listing.shapes import pattern

_START = pattern(rb"(?i)<(?:!doctype\s+html|\?xml|!--|(?:html|head|body|meta|div|table|pre|h1|a)(?:[\s>]|\Z))")
_END = pattern(rb"(?i)</html\s*+>")
_TAG = pattern(rb"<(/?)([A-Za-z][^\s/<>]*+)")
# Tags that need no end tag, and so do not pile up.
_UNNESTED = pattern(rb"area|base|br|col|hr|img|input|link|meta|source|wbr|p|li|dd|dt|option|tr|td|th|tbody|html|body")


class HtmlPage(Document):
    @property
    def limit(self) -> int:
        return limits.PAGE_BYTES

    def opens(self, line: Line, window: Window) -> bool:
        return bool(_START.match(line.text))

    def ends(self, line: Line) -> bool:
        return bool(_END.search(line.text[-200:]))

    def parse(self, document: bytes) -> bool:
        from xreftui.listing.formats.html_hits import read_page

        _check_nesting(document)
        if read_page(document, self.sink, self.name if self.forced else None):
            return True
        self.sink.cause = (
            "no references: this HTML page has no OpenGrok or Kythe hits; it may be a login or source page"
        )
        return False


def _check_nesting(document: bytes) -> None:
    """Refuse before the HTML parser starts, since its time grows with the square of the depth."""
    unclosed: list[bytes] = []
    for tag in _TAG.finditer(document):
        name = tag[2].lower()
        if not tag[1] and not _UNNESTED.fullmatch(name):
            unclosed.append(name)
            if len(unclosed) > limits.NESTING:
                raise ListingError(f"the HTML is nested deeper than the limit of {limits.NESTING} levels")
        elif tag[1] and name in unclosed:
            del unclosed[len(unclosed) - 1 - unclosed[::-1].index(name) :]
