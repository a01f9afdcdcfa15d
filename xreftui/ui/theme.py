"""The themes, and every style that is drawn with, derived from the current theme."""

from functools import cache

from rich.style import Style
from textual.color import Color
from textual.theme import BUILTIN_THEMES, Theme

from xreftui.session.config import unknown

# The backgrounds are near grey so that they stay apart in a 256-colour terminal.
DARK = Theme(
    "dark",
    primary="#7cb4f8",
    secondary="#c59df5",
    accent="#f4c069",
    success="#8fd08a",
    warning="#f0a35e",
    error="#f47f86",
    foreground="#d9dce3",
    background="#1b1c20",
)
LIGHT = Theme(
    "light",
    primary="#1b5fc1",
    secondary="#8239c4",
    accent="#a35700",
    success="#25753a",
    warning="#b24c00",
    error="#c4283b",
    foreground="#24272e",
    background="#fbfbfb",
    dark=False,
)
THEMES = {"dark": DARK, "light": LIGHT} | {name: theme for name, theme in BUILTIN_THEMES.items() if "ansi" not in name}


class Theming:
    """The configured theme's palette, and the one that `T` switches to. Textual's own theme is slow to change."""

    def __init__(self, name: str | None, no_color: bool) -> None:
        if name and name not in THEMES:
            raise unknown("theme", name, list(THEMES))
        own = THEMES[name or "dark"]
        self.palette = cache(lambda other: Palette((LIGHT if own.dark else DARK) if other else own, no_color))


class Palette:
    def __init__(self, theme: Theme, no_color: bool) -> None:
        paper = Color.parse(theme.background or ("#121212" if theme.dark else "#f0f0f0"))
        ink = Color.parse(theme.foreground) if theme.foreground else paper.inverse

        def hue(name: str) -> Color:
            color = Color.parse(getattr(theme, name) or theme.primary)
            return color if abs(color.brightness - paper.brightness) > 0.3 else color.blend(ink, 0.45)

        def style(color: Color, on: Color = paper, **attributes: bool) -> Style:
            return Style(color=color.rich_color, bgcolor=on.rich_color, **attributes)  # type: ignore[arg-type]

        def shade(amount: float) -> Style:
            return Style(bgcolor=paper.blend(ink, amount).rich_color)

        primary, accent = hue("primary"), hue("accent")
        self.text = style(ink)
        self.strong = style(ink, bold=True)
        self.muted = style(paper.blend(ink, 0.62))
        self.faint = style(paper.blend(ink, 0.3))
        self.primary = style(primary)
        self.heading = style(primary, bold=True)
        self.good = style(hue("success"))
        self.warning = style(hue("warning"))
        self.error = style(hue("error"), bold=True)
        self.aside = self.warning
        self.removed = style(hue("error"), paper.blend(ink, 0.1), bold=True, underline=no_color)
        self.added = style(hue("success"), paper.blend(ink, 0.1), bold=True, underline=no_color)
        self.badge = style(paper, primary, bold=True) + Style(reverse=no_color)
        self.syntax = {
            "comment": style(paper.blend(ink, 0.58), italic=True),
            "string": self.good,
            "number": self.warning,
            "keyword": style(hue("secondary")),
            "call": self.primary,
        }
        # The rest are laid over another style.
        colours = (accent, hue("success"), hue("secondary"), hue("error"))
        self._symbols = [Style(color=color.rich_color, bold=True, underline=no_color) for color in colours]
        self.match = Style(color=accent.rich_color, bold=True, underline=True)
        self.caret = Style(reverse=not no_color, underline=no_color, bold=no_color)
        self.text_caret = Style(reverse=True)
        self.cursor = style(ink, reverse=True) if no_color else shade(0.16)  # one ink, or the bar is patchy
        self.resting_cursor = Style(bold=True) if no_color else shade(0.07)
        self.bar = Style() if no_color else shade(0.07)

    def symbol(self, number: int) -> Style:
        return self._symbols[number % len(self._symbols)]
