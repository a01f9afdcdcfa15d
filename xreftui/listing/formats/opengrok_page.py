"""What an OpenGrok page says about itself, in any of its forms: the query, the tags, and what it leaves out."""

from xreftui.listing.shapes import pattern
from xreftui.listing.sink import Sink
from xreftui.reference import Kind

_TERM = pattern(rb'(?<![\w-])(?:refs|defs|full|symbol):"?([A-Za-z_~$\x80-\xff][\w$\x80-\xff]*+)(?![*?~.:])')
_RESULTS = pattern(rb"\(Results\s++(\d{1,9})\D{1,9}?(\d{1,9})\s++of\s++(\d[\d,]{0,11})\)")
NO_HITS = pattern(rb"Your search .{0,400}did not match any files")


def kind_of(tag: bytes | None) -> Kind:
    if not tag:
        return Kind.UNKNOWN
    return Kind.DECLARATION if tag.startswith((b"prototype", b"externvar")) else Kind.DEFINITION


def note_title(title: bytes, sink: Sink) -> None:
    """Take the symbols and the range of files from `Lines Matching …` or `Searched …`."""
    for symbol in _TERM.findall(title):
        sink.symbol(symbol)
    if results := _RESULTS.search(title):
        first, last, total = (int(number.replace(b",", b"")) for number in results.groups())
        note_files(last - first + 1, total, sink)


def note_files(shown: int, total: int, sink: Sink) -> None:
    if shown < total:
        sink.incomplete(f"The page shows {shown:,} of {total:,} files.")


def note_more_hits(path: str | None, sink: Sink) -> None:
    sink.incomplete(f"{path or 'A file'} has more hits than the page shows.")
