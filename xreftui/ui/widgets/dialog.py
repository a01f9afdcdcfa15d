"""The browser's dialog, laid over the panes."""

from collections.abc import Iterable

from rich.cells import cell_len
from rich.segment import Segment

from xreftui.browse.dialog import ASIDE, Dialog
from xreftui.browse.step import Cursor
from xreftui.runtime.printable import printable
from xreftui.ui.widgets.lines import Line, plain, spread
from xreftui.ui.widgets.rows import RowList


class DialogBox(RowList):
    active = True
    _shown = Dialog("", ())
    _room: object = None

    def redraw(self) -> None:
        dialog, room = self.browser.dialog, self.app.size
        self.display = dialog is not None
        if dialog and (dialog, room) != (self._shown, self._room):
            self._shown, self._room, self.has_cursor = dialog, room, dialog.choose is not None
            widths = (sum(cell_len(printable(text)) for text, _ in row) for row in dialog.rows)
            width = room.width if dialog.covers_panes else min(max(len(dialog.title) + 2, 24, *widths) + 4, room.width)
            height = max(min(len(dialog.rows) + 2, room.height - 2), 3)
            left, top = (room.width - width) // 2, (room.height - height - 1) // 2
            if dialog.covers_panes:
                height, top = max(room.height - 3, 3), 1
            elif self.browser.prompt:  # it lists what the line may mean, so it stands on that line and keeps its shape
                width, height = room.width, max(min(12, room.height - 4), 3)
                left, top = 0, room.height - 2 - height
            self.styles.width, self.styles.height, self.styles.offset = width, height, (left, max(top, 0))
        super().redraw()

    @property
    def cursor(self) -> Cursor:
        return self._shown.cursor

    def row_count(self) -> int:
        return len(self._shown.rows)

    def state(self) -> object:
        return self._shown, self._shown.version

    def captions(self) -> tuple[Line, Line]:
        palette, more = self.palette, self.cursor.top + self.page < self.row_count()
        footnote = self._shown.footnote or "more ↓" * more
        return plain(self._shown.title, palette.heading), plain(footnote, palette.muted) if footnote else []

    def draw_rows(self, rows: list[int], width: int) -> Iterable[Line]:
        for row in rows:
            parts = self._shown.rows[row]
            line = [Segment(printable(text), getattr(self.palette, style)) for text, style in parts]
            aside = [line.pop()] if parts and parts[-1][1] == ASIDE else []
            yield spread(line, aside, width, self.palette.text)
