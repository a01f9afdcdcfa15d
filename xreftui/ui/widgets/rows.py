"""A framed list of any length, with a cursor, a scroll bar and the mouse. Only visible rows are drawn."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass

from rich.segment import Segment
from textual import events
from textual.message import Message

from xreftui.browse.step import Cursor
from xreftui.ui.widgets.canvas import Canvas
from xreftui.ui.widgets.lines import Line, cut, cut_front, overlaid, plain, spread, width_of

MARGIN = 2  # rows kept in sight beyond the cursor
WHEEL_ROWS = 3


class RowList(Canvas):
    @dataclass
    class Pointed(Message):
        """The mouse chose a row: by a click, or by scrolling the cursor out of sight."""

        rows: "RowList"
        row: int
        clicks: int = 0
        x: int = 0

    has_cursor = True
    _dragging = False
    _foot_height = 0
    _cache: tuple[object, dict[int, Line]] = None, {}

    @property
    def cursor(self) -> Cursor:
        raise NotImplementedError

    @property
    def active(self) -> bool:
        """Whether the keys act here."""
        return False

    def row_count(self) -> int:
        raise NotImplementedError

    def draw_rows(self, rows: list[int], width: int) -> Iterable[Line]:
        raise NotImplementedError

    def state(self) -> object:
        """All that `draw_rows` depends on. Rows are kept for as long as it is equal."""
        raise NotImplementedError

    def captions(self) -> tuple[Line, Line]:
        """The text in the top and the bottom of the frame."""
        raise NotImplementedError

    def when_empty(self) -> list[str]:
        """A heading and paragraphs."""
        return []

    def foot(self, width: int) -> list[Line]:
        """Lines that stay under the rows, inside the frame."""
        return []

    @property
    def page(self) -> int:
        return max(self.size.height - 2 - self._foot_height, 1)

    def draw(self, width: int, height: int) -> list[Line]:
        palette = self.palette
        if width < 8 or height < 3:
            return [[Segment(" " * width, palette.text)]] * height
        foot = self.foot(width - 2)[: height - 3]
        count, page, cursor = self.row_count(), height - 2 - len(foot), self.cursor
        cursor.page, self._foot_height = page, len(foot)
        if self.has_cursor:
            margin = min(MARGIN, (page - 1) // 2)
            cursor.top = min(max(cursor.top, cursor.row + margin + 1 - page), cursor.row - margin)
        cursor.top = max(min(cursor.top, count - page), 0)
        body = self._body(range(cursor.top, min(cursor.top + page, count)), width - 2)
        body = body or self._notice(width - 2, page)
        body += [[Segment(" " * (width - 2), palette.text)]] * (page - len(body))
        body += [spread(line, [], width - 2, palette.text) for line in foot]
        frame = palette.primary if self.active else palette.faint
        side, thumb = Segment("│", frame), Segment("┃", palette.heading if self.active else palette.muted)
        on_thumb = _thumb(count, page, cursor.top)
        title, footnote = self.captions()

        def edge(left: str, caption: Line, right: str) -> Line:
            space = Segment(" ", frame)
            caption = [space, *caption, space] if caption else []
            return [Segment(left + "─", frame), *spread(caption, [], width - 3, frame, "─"), Segment(right, frame)]

        return [
            edge("╭", cut_front(title, width - 6), "╮"),
            *([side, *line, thumb if y in on_thumb else side] for y, line in enumerate(body)),
            edge("╰", cut(footnote, width - 6), "╯"),
        ]

    def _body(self, rows: range, width: int) -> list[Line]:
        palette = self.palette
        key = self.state(), width, palette
        known = self._cache[1] if key == self._cache[0] else {}
        if missing := [row for row in rows if row not in known]:
            known.update(zip(missing, self.draw_rows(missing, width - 2), strict=True))
        self._cache = key, {row: known[row] for row in rows}
        space = Segment(" ", palette.text)
        lines = [[space, *known[row], space] for row in rows]
        if self.has_cursor and self.cursor.row in rows:
            at = self.cursor.row - rows.start
            pointer = Segment("▌" if self.active else "▏", palette.primary if self.active else palette.muted)
            lines[at] = overlaid([pointer, *lines[at][1:]], palette.cursor if self.active else palette.resting_cursor)
        return lines

    def _notice(self, width: int, height: int) -> list[Line]:
        palette, lines = self.palette, list[Line]()
        for number, paragraph in enumerate(self.when_empty()):
            style = palette.strong if number == 0 else palette.primary if paragraph.startswith(" ") else palette.muted
            lines += [plain(text, style) for text in textwrap.wrap(paragraph, min(width - 2, 72)) or [""]]
        margin = plain(" " * ((width - max(map(width_of, lines), default=0)) // 2), palette.text)
        lines = [[]] * ((height - len(lines)) // 3) + lines
        return [spread(margin + line, [], width, palette.text) for line in lines[:height]]

    def scroll_rows(self, top: int) -> None:
        cursor, margin = self.cursor, min(MARGIN, (self.page - 1) // 2)
        cursor.top = max(min(top, self.row_count() - self.page), 0)
        first = cursor.top + margin if cursor.top else 0
        last = cursor.top + self.page - 1 - (margin if cursor.top + self.page < self.row_count() else 0)
        if self.has_cursor and not first <= cursor.row <= last:
            cursor.row = min(max(cursor.row, first), last)
            self.post_message(self.Pointed(self, cursor.row))
        else:
            self.redraw()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.scroll_rows(self.cursor.top + WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.scroll_rows(self.cursor.top - WHEEL_ROWS)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.x == self.size.width - 1 and self.row_count() > self.page:
            self._dragging = True
            self.capture_mouse()
            self.on_mouse_move(event)

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        if self._dragging:
            self.scroll_rows((self.row_count() - self.page) * (event.y - 1) // max(self.page - 1, 1))

    def on_mouse_up(self) -> None:
        self._dragging = False
        self.release_mouse()

    def on_click(self, event: events.Click) -> None:
        row = self.cursor.top + event.y - 1
        if self.has_cursor and 0 < event.y <= self.page and event.x < self.size.width - 1 and row < self.row_count():
            self.post_message(self.Pointed(self, row, event.chain, event.x - 2))


def _thumb(count: int, page: int, top: int) -> range:
    if count <= page:
        return range(0)
    length = max(page * page // count, 1)
    start = round(top * (page - length) / (count - page))
    return range(start, start + length)
