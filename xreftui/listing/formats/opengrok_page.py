"""What an OpenGrok page says about itself, in any of its forms: the query, the tags, and what it leaves out."""

import re

from xreftui.listing.shapes import pattern
from xreftui.listing.sink import Sink
from xreftui.model.reference import Kind, decode

_TERM = pattern(rb'(?<![\w-])(?:refs|defs|full|symbol):"?([A-Za-z_~$\x80-\xff][\w$\x80-\xff]*+)(?![*?~.:])')
_RESULTS = pattern(rb"\(Results\s++(\d{1,9})\D{1,9}?(\d{1,9})\s++of\s++(\d[\d,]{0,11})\)")
_SURROGATES = pattern(rb"&#(5[56]\d{3});&#(5[67]\d{3});")
_ENDLESS_REFERENCE = pattern(rb"&#\d{100,}")  # more digits than int() takes
ERROR = pattern(rb"Error\Z|There was an error!|Error: File not found")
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


def note_no_line(path: str | None, sink: Sink) -> None:
    sink.incomplete(f"{path} matched, but not every line of it is shown.")
    sink.cause = "no references: the page names files but shows none of their lines; search for a symbol"


def note_error(words: bytes, sink: Sink) -> None:
    sink.cause = f"no references: this is OpenGrok's error page, which says: {decode(words[:200])}"


def join_surrogates(markup: bytes) -> bytes:
    """OpenGrok escapes each UTF-16 unit apart, which HTML parsers reject. Make each pair one reference."""

    def joined(pair: re.Match[bytes]) -> bytes:
        high, low = int(pair[1]) - 0xD800, int(pair[2]) - 0xDC00
        return b"&#%d;" % (0x10000 + (high << 10) + low) if 0 <= high < 1024 and 0 <= low < 1024 else pair[0]

    return _SURROGATES.sub(joined, markup)


def unescape(markup: bytes) -> bytes:
    import html

    markup = _ENDLESS_REFERENCE.sub(b"?", join_surrogates(markup))
    return html.unescape(decode(markup)).encode()
