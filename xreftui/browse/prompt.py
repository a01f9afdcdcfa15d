"""One line of text being typed.

Textual's `Input` takes keys through the focus, which moves a moment after `/`, and hands editing keys round through
bindings. Keys that arrive in a burst then land in the wrong place or order. Here each key applies at once.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Prompt:
    label: str
    text: str
    accept: Callable[[str], object]
    change: Callable[[str], None] = lambda text: None
    cancel: Callable[[], object] = lambda: None
    placeholder: str = ""
    moves_rows: bool = False  # arrows still move in the tree
    switch: Callable[[], None] | None = None  # what the key that switches panes does here

    def __post_init__(self) -> None:
        self.at = len(self.text)

    def insert(self, text: str) -> None:
        self._replace(self.at, self.at, text)

    def press(self, key: str) -> bool:
        """Apply an editing key. Returns whether it was one."""
        at, end = self.at, len(self.text)
        word_start = len(re.sub(r"\S*\s*$", "", self.text[:at], count=1))
        word_end = end - len(re.sub(r"^\s*\S*", "", self.text[at:]))
        moves = {"left": at - 1, "ctrl+b": at - 1, "right": at + 1, "ctrl+f": at + 1, "home": 0, "ctrl+a": 0}
        moves |= {"end": end, "ctrl+e": end, "ctrl+left": word_start, "ctrl+right": word_end}
        deletions = {"backspace": (at - 1, at), "ctrl+h": (at - 1, at), "delete": (at, at + 1), "ctrl+d": (at, at + 1)}
        deletions |= {
            "ctrl+w": (word_start, at),
            "alt+backspace": (word_start, at),
            "ctrl+u": (0, at),
            "ctrl+k": (at, end),
        }
        if len(key) == 1 or key == "space":
            self.insert(" " if key == "space" else key)
        elif key in moves:
            self.at = max(min(moves[key], end), 0)
        elif key in deletions:
            self._replace(max(deletions[key][0], 0), deletions[key][1], "")
        else:
            return False
        return True

    def _replace(self, start: int, end: int, text: str) -> None:
        self.text, self.at = self.text[:start] + text + self.text[end:], start + len(text)
        self.change(self.text)
