"""The two lines at the bottom: the figures, and under them a line being typed, a message, or the keys that matter."""

import re
import textwrap
from dataclasses import dataclass

from rich.segment import Segment
from textual import events
from textual.message import Message

from xreftui.browse import notices
from xreftui.browse.dialog import Text
from xreftui.browse.prompt import Prompt
from xreftui.browse.status import activities, figures
from xreftui.ui.widgets.canvas import Canvas
from xreftui.ui.widgets.lines import Line, cut, joined, overlaid, plain, spanned, spread, width_of

ROOM_FOR_KEYS = 44  # columns that a notice must leave, or it gets lines of its own
LEAST_HEIGHT = 12  # of a screen that has room for those


class Footer(Canvas):
    @dataclass
    class Clicked(Message):
        action: str

    _keys: tuple[tuple[range, str], ...] = ()  # the columns of each hint

    def height_for(self, width: int, screen_height: int) -> int:
        return 2 + len(self._long_notice(width)) * (screen_height >= LEAST_HEIGHT)

    def _long_notice(self, width: int) -> list[Line]:
        """One that nobody asked for must not take the place of the keys."""
        text, style = notices.most_pressing(self.browser)
        if self.browser.message or self.browser.is_asking or len(text) <= max(width - ROOM_FOR_KEYS, 0):
            return []
        parts = textwrap.wrap(_shortened(text, 2 * (width - 2)), max(width - 2, 8), max_lines=2, placeholder=" …")
        return [spread(plain(f" {part}", getattr(self.palette, style)), [], width, self.palette.text) for part in parts]

    def draw(self, width: int, height: int) -> list[Line]:
        browser, palette = self.browser, self.palette
        if height > 2:
            notice = [*self._long_notice(width), *[plain(" " * width, palette.text)] * height][: height - 2]
            return [*notice, self._status(width), self._with_keys([], width)]
        text, style = notices.most_pressing(browser)
        text = _shortened(text, (width - 2) * (1 if browser.prompt else 2))
        # What a key has just brought is worth the figures' line, if it needs that.
        parts = textwrap.wrap(text, max(width - 2, 8), max_lines=2) if browser.message and text[width - 2 :] else [text]
        said = [plain(f" {part}", getattr(palette, style)) for part in parts if part]
        if browser.prompt:
            said = [plain(f" {text}", getattr(palette, style))] * bool(text) + [self._typing(browser.prompt, width)]
        upper = spread(said[0], [], width, palette.text) if len(said) > 1 else self._status(width)
        return [upper, self._with_keys(said[-1] if said else [], width)][-height:]

    def _typing(self, prompt: Prompt, width: int) -> Line:
        palette = self.palette
        label = plain(f" {prompt.label} ", palette.heading)
        start = max(prompt.at - max(width - width_of(label) - 2, 1) // (1 if prompt.text.isascii() else 2), 0)
        text, style = (prompt.text[start:], palette.text) if prompt.text else (prompt.placeholder, palette.faint)
        caret = prompt.at - start
        return label + spanned(f"{text} "[:width], style, [(caret, caret + 1, palette.text + palette.text_caret)])

    def _status(self, width: int) -> Line:
        """In a narrow terminal the figures of the highest rank go first."""
        palette, query = self.palette, self.browser.step.query_text
        dot, space = Segment(" · ", palette.faint), Segment(" ", palette.text)
        parts = [(rank, self._line([text])) for rank, text in figures(self.browser)]
        if query and not (self.browser.prompt and self.browser.prompt.moves_rows):
            parts.insert(0, (0, cut(self._line([("/ ", "primary"), (query, "text")]), width // 2)))
        tail = cut(joined([self._line([text]) for text in activities(self.browser)], dot), width // 2)
        while len(parts) > 1 and sum(width_of(part) + 3 for _, part in parts) + width_of(tail) > width:
            parts.remove(max(reversed(parts), key=lambda part: part[0]))
        line = spread([space, *joined([part for _, part in parts], dot)], [*tail, space], width, palette.text)
        return overlaid(line, palette.bar)

    def _with_keys(self, said: Line, width: int) -> Line:
        """The keys stand alone, or in the room that `said` leaves. The last ones, which say how to get out, go last."""
        keymap = self.browser.keymap
        hints = [
            (name, self._line([(f" {keymap.first(name)}", "heading"), (f" {word} ", "muted")]))
            for name, word in self.keyboard.hints().items()
            if keymap.shown(name)
        ]
        while hints and sum(width_of(line) for _, line in hints) + width_of(said) + bool(said) > width:
            del hints[max(len(hints) - 3, 0)]
        keys, columns = Line(), []
        start = width - sum(width_of(line) for _, line in hints) if said else 0
        for name, line in hints:
            columns.append((range(start + width_of(keys), start + width_of(keys + line)), name))
            keys += line
        self._keys = tuple(columns)
        return spread(said or keys, keys if said else [], width, self.palette.text)

    def _line(self, text: Text) -> Line:
        return [segment for words, style in text for segment in plain(words, getattr(self.palette, style))]

    def on_click(self, event: events.Click) -> None:
        if event.y == self.size.height - 1 and (
            action := next((name for columns, name in self._keys if event.x in columns), None)
        ):
            self.post_message(self.Clicked(action))


def _shortened(text: str, room: int) -> str:
    """If it is too long, its folders go, since the cause comes after the path."""
    return re.sub(r"(?<!\S)/\S+/", "…/", text) if len(text) > room else text
