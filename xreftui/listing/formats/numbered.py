"""Rows of the form `12 text`, which OpenGrok and Kythe share with recipes and tables of contents."""

from itertools import chain, islice

from xreftui.listing.lines import Line, Window
from xreftui.listing.shapes import EVIDENCE_BYTES, NUMBER, looks_like_code, pattern
from xreftui.listing.sink import Sink

ROW = pattern(rb"(%s)(?: (.*))?\Z" % NUMBER)
SCOPE_BYTES = 200

_SCOPE_NAME = pattern(rb"[^ ]{1,%d}|operator(?: [^ ]{1,40}){1,4}" % SCOPE_BYTES)
_SCOPED = pattern(rb"(?:  |[;{}] )in (?:operator )?[^ ]{1,200}\(\)(?:  ?[a-z]+(?: in \S+)?)?\Z")
_DATE_OR_CLOCK = pattern(rb"[\w ,/-]{0,16}\d\d:\d\d:\d\d")
_NAME = pattern(rb"[a-z_][a-z\d_]++")
_ROWS_WEIGHED = 4
_LONGEST_FILE = 5_000_000  # a greater number is a timestamp or an identifier


def has_scope(text: bytes) -> bool:
    """Whether `text` ends in what can only be an OpenGrok scope."""
    return b"()" in text and bool(_SCOPED.search(text[-600:]))


def is_mostly_scoped(rows: list[tuple[int, bytes]]) -> bool:
    return 3 * sum(has_scope(text) for _, text in rows) > len(rows)


def cut_scope(text: bytes) -> tuple[bytes, bytes | None]:
    """`text` less what may be a scope and one space, and the name in that scope."""
    text = text.removesuffix(b" ")
    code, found, name = text[:-2].rpartition(b" in ") if text.endswith(b"()") else (b"", b"", b"")
    return (code, name) if found and _SCOPE_NAME.fullmatch(name) else (text, None)


def code_rows(first: Line, window: Window) -> list[Line]:
    """The rows from `first` on that show it to be a hit: rising numbers before mostly code. Empty if there are none."""
    rows: list[Line] = []
    previous = code = 0
    for line in chain([first], (line for line in window.ahead() if line.number > first.number)):
        row = ROW.match(line.text)
        if not row or not row[2] or not previous <= int(row[1]) <= _LONGEST_FILE or _DATE_OR_CLOCK.match(row[2]):
            break
        previous = int(row[1])
        rows.append(line)
        code += looks_like_code(row[2])
        if has_scope(line.text) or (2 * code > len(rows) and (code > 1 or line.text.endswith((b";", b"{")))):
            return rows
    return rows if 2 * code > len(rows) else []


def is_search(first: Line, window: Window, sink: Sink) -> bool:
    """Whether rows with no path are hits, and not an excerpt: they have scopes, or share a name and leave lines out."""
    numbers, names = [], []
    for line in islice(chain([first], window.ahead()), _ROWS_WEIGHED):
        row = ROW.match(line.text)
        if not row or not row[2]:
            break
        if has_scope(line.text):
            return True
        if sink.doubts_numbers or row[2].lstrip().startswith((b"| ", b"+ ", b"- ", b"= ")):  # a margin, or a legend
            return False
        numbers.append(int(row[1]))
        names.append({*_NAME.findall(row[2][:EVIDENCE_BYTES].lower())})
    before = ROW.match(sink.just_skipped)  # the end of a run is no better evidence than its start was
    if len(numbers) == 1:
        return not before and (first.text.endswith((b";", b"{")) or (first.after_blank and not window.following()))
    is_excerpt = numbers[0] == int(before[1]) + 1 if before else numbers == [*range(1, _ROWS_WEIGHED + 1)]
    return not is_excerpt and bool(set.intersection(*names))
