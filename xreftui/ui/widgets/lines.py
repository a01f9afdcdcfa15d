"""Building one line of the screen. Text goes in as segments, never as markup."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style

from xreftui.runtime.printable import printable

Line: TypeAlias = list[Segment]
Span: TypeAlias = tuple[int, int, Style]


def plain(text: str, style: Style) -> Line:
    return [Segment(printable(text), style)]


def width_of(line: Line) -> int:
    return sum(cell_len(segment.text) for segment in line)


def overlaid(line: Line, style: Style) -> Line:
    return [Segment(text, under + style if under else style) for text, under, _ in line]


def spanned(text: str, base: Style, spans: Iterable[Span]) -> Line:
    """`text` with each span's style laid over what is already there. Tabs reach the next multiple of four."""
    styles = [base] * len(text)
    cuts = {0, len(text)}
    for start, end, style in spans:
        start, end = max(start, 0), min(end, len(text))
        if start < end:
            under = styles[start]
            whole = styles[end - 1] is under
            styles[start:end] = [under + style] * (end - start) if whole else [s + style for s in styles[start:end]]
            cuts.update((start, end))
    edges, line, column = sorted(cuts), [], 0
    for start, end in zip(edges, edges[1:], strict=False):  # noqa: RUF007
        piece = printable(text[start:end], "\t")
        if "\t" in piece:
            piece = (" " * (column % 4) + piece).expandtabs(4)[column % 4 :]
        column += len(piece)
        line.append(Segment(piece, styles[start]))
    return line


def cut(line: Line, width: int) -> Line:
    """`line`, ending in an ellipsis if it is wider than `width`."""
    if width_of(line) <= width:
        return line
    kept, room = [], width - 1
    for text, style, _ in line if width > 0 else ():
        if cell_len(text) > room:
            kept.append(Segment(set_cell_size(text, room) + "…", style))
            break
        kept.append(Segment(text, style))
        room -= cell_len(text)
    return kept


def cut_front(line: Line, width: int) -> Line:
    """The same from the other end, for paths."""
    if width_of(line) <= width:
        return line
    kept: Line = []
    room = width - 1
    for text, style, _ in reversed(line) if width > 0 else ():
        if cell_len(text) > room:
            text = text[len(text) - room :] if len(text) > room else text
            while cell_len(text) > room:
                text = text[1:]
            return [Segment("…" + text, style), *kept]
        kept.insert(0, Segment(text, style))
        room -= cell_len(text)
    return kept


def cut_middle(line: Line, width: int, head: int = 0) -> Line:
    """For names, which often differ only at their end. At least `head` cells of the start are kept, if they fit."""
    if width_of(line) <= width or width < 8:
        return cut(line, width)
    start = cut(line, min(max(head + 1, width // 3), width - 3))
    end = cut_front(line, width - width_of(start) + 1)
    return [*start, Segment(end[0].text[1:], end[0].style), *end[1:]]


def spread(left: Line, right: Line, width: int, fill: Style, filler: str = " ") -> Line:
    """Exactly `width` cells, with `right` at the far end. `left` gives way first."""
    right = cut(right, width)
    room = width - width_of(right)
    left = cut(left, room - bool(right))
    return [*left, Segment(filler * (room - width_of(left)), fill), *right]


def joined(parts: Sequence[Line], separator: Segment) -> Line:
    return [segment for part in parts if part for segment in (separator, *part)][1:]
