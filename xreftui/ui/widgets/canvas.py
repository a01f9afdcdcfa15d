"""The base of every widget: lines are drawn in one go, and only those that changed are painted."""

from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from xreftui.browse.keyboard import Keyboard
from xreftui.ui.theme import Palette, Theming
from xreftui.ui.widgets.lines import Line


class Box(Widget):
    """Holds canvases, which cover it."""

    BLANK = True


class Canvas(Widget):
    ALLOW_SELECT = False

    def __init__(self, keyboard: Keyboard, theming: Theming) -> None:
        super().__init__()
        self.keyboard, self.browser, self._theming = keyboard, keyboard.browser, theming
        self.auto_links = False
        self._lines: list[Line] = []
        self._strips: list[Strip] = []
        self._drawn_size = (0, 0)

    @property
    def palette(self) -> Palette:
        return self._theming.palette(self.browser.other_theme)

    def symbol_style(self, symbol: str) -> Style:
        symbols = self.browser.pane_step.symbols
        return self.palette.symbol(symbols.index(symbol) if symbol in symbols else 0)

    def draw(self, width: int, height: int) -> list[Line]:
        """`height` lines of exactly `width` cells."""
        raise NotImplementedError

    def redraw(self) -> None:
        if self.display and (changed := self._update()):
            self.refresh(*(Region(0, y, self._drawn_size[0], 1) for y in changed))

    def _update(self) -> list[int]:
        width, height = size = self.size
        if size != self._drawn_size:
            self._drawn_size, self._lines, self._strips = size, [[]] * height, [Strip.blank(width)] * height
        if not (width and height):
            return []
        lines = self.draw(width, height)
        changed = [y for y in range(height) if lines[y] != self._lines[y]]
        for y in changed:
            self._strips[y] = Strip([segment for segment in lines[y] if segment.text], width)
        self._lines = lines
        return changed

    def render_lines(self, crop: Region) -> list[Strip]:
        # There is no border or padding, so Textual's passes over each line to add them are left out.
        if self.size != self._drawn_size:
            self._update()
        strips = self._strips[crop.y : crop.bottom]
        if self.app.no_color:
            for line_filter in self.get_line_filters():
                strips = [strip.apply_filter(line_filter, self.background_colors[1]) for strip in strips]
        return [strip.crop(crop.x, crop.right) for strip in strips]
