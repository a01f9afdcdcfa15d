"""A list laid over the panes: something to read, or a choice to make."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from xreftui.browse.step import Cursor

Text: TypeAlias = list[tuple[str, str]]  # stretches, each with the name of its style in the theme
ASIDE = "aside"  # the style of a row's last stretch, if that is to stand at the far end


@dataclass(eq=False)
class Dialog:
    title: str
    rows: Sequence[Text]
    choose: Callable[[int], object] | None = None  # given a row; without it, the rows are only read
    cursor: Cursor = field(default_factory=Cursor)
    cancel: Callable[[], object] = lambda: None
    keys: dict[str, tuple[str, Callable[[], object] | None]] = field(default_factory=dict)  # by action, with a hint
    covers_panes: bool = False
    footnote: str = ""
    figures: Text = field(default_factory=list)  # for the status line, in the place of those of the panes
    version: int = 0  # raised when its rows change

    def move(self, rows: int) -> None:
        if self.choose:
            self.cursor.row = max(min(self.cursor.row + rows, len(self.rows) - 1), 0)
        else:
            self.cursor.top += rows
