"""A list laid over the panes: something to read, or a choice to make."""

from collections.abc import Callable, Iterable, Sequence

from xreftui.ui.lines import Line, plain, spread
from xreftui.ui.rows import RowList
from xreftui.ui.step import Cursor


class Dialog(RowList):
    def __init__(self) -> None:
        super().__init__()
        self.display = False
        self._cursor = Cursor()
        self._title = ""
        self._rows: Sequence[Line] = ()
        self._choose: Callable[[int], None] | None = None
        self._wanted_width = 0

    def open(self, title: str, rows: Sequence[Line], width: int, choose: Callable[[int], None] | None = None) -> None:
        """`width` is the most that the rows need. With `choose`, they are options."""
        self._title, self._rows, self._choose, self._cursor = title, rows, choose, Cursor()
        self.has_cursor, self._wanted_width = choose is not None, max(width, len(title) + 2)
        self.display = True
        self.centre()

    def centre(self) -> None:
        room = self.app.size
        width, height = min(self._wanted_width + 4, room.width), max(min(len(self._rows) + 2, room.height - 2), 3)
        self.styles.width, self.styles.height = width, height
        self.styles.offset = (room.width - width) // 2, max((room.height - height - 1) // 2, 0)

    def move(self, rows: int) -> None:
        if self.has_cursor:
            self._cursor.row = max(min(self._cursor.row + rows, len(self._rows) - 1), 0)
        else:
            self._cursor.top += rows

    def close(self, chosen: bool = False) -> None:
        self.display = False
        if chosen and self._choose:
            self._choose(self._cursor.row)

    @property
    def cursor(self) -> Cursor:
        return self._cursor

    @property
    def active(self) -> bool:
        return True

    def row_count(self) -> int:
        return len(self._rows)

    def state(self) -> object:
        return id(self._rows), self._title

    def captions(self) -> tuple[Line, Line]:
        palette, more = self.browser.palette, self._cursor.top + self.page < len(self._rows)
        return plain(self._title, palette.heading), plain("more ↓", palette.muted) if more else []

    def draw_rows(self, rows: list[int], width: int) -> Iterable[Line]:
        return [spread(self._rows[row], [], width, self.browser.palette.text) for row in rows]
