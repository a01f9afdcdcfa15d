"""Tells pasted text from keys in a terminal's input. Nothing between a paste's brackets is ever a key.

Pasted text may itself hold the closing bracket. So a paste ends only when the input pauses, at the last closing
bracket by then.
"""

import re
from typing import NamedTuple

ESCAPE, START, END = "\x1b", "\x1b[200~", "\x1b[201~"
ESCAPE_SECONDS = 0.025  # an escape that nothing follows for this long is the key
PAUSE_SECONDS = 0.08
STUCK_SECONDS = 1.0

_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])")


class Input(NamedTuple):
    text: str
    pasted: bool = False


class PasteSplitter:
    def __init__(self) -> None:
        self._opening = ""  # the last input, as far as it could be the beginning of START
        self._given = 0  # how much of that was given as keys, since the rest was slow to come
        self._paste: list[str] | None = None
        self._tail = ""  # of the paste, for a bracket that is split between reads
        self._closed = False
        self._heard = 0.0

    def feed(self, text: str, now: float) -> list[Input]:
        """What is settled by `text`, which is empty if nothing came for a while."""
        silence = now - self._heard
        if text:
            self._heard = now
        if self._paste is None:
            return self._keys(text) if text else self._overdue(silence)
        if text == "\x03" and silence > STUCK_SECONDS:  # the way out of a paste that is never closed
            self._paste, self._closed = None, False
            return [Input(text)]
        if text:
            self._paste.append(text)
            self._closed |= END in self._tail + text
            self._tail = (self._tail + text)[-len(END) :]
        elif self._closed and silence >= PAUSE_SECONDS:
            pasted, _, rest = "".join(self._paste).rpartition(END)
            self._paste, self._closed = None, False
            return [
                Input(pasted.replace(END + START, "\r").replace(END, "").replace(START, ""), True),
                *self._keys(rest),
            ]
        return []

    @property
    def waiting(self) -> bool:
        """Whether silence would settle anything."""
        return self._closed or len(self._opening) > self._given

    def _keys(self, text: str) -> list[Input]:
        keys, start, pasted = (self._opening + text).partition(START)
        held = 0 if start else next(size for size in reversed(range(len(START))) if keys.endswith(START[:size]))
        cut, given = len(keys) - held, self._given
        self._opening, self._given = keys[cut:], 0 if start else max(given - cut, 0)
        if start:
            self._paste, self._tail, self._closed = [pasted], pasted[-len(END) :], END in pasted
        return [Input(keys[given:cut])] if cut > given else []

    def _overdue(self, silence: float) -> list[Input]:
        held = self._opening[self._given :]
        patience = ESCAPE_SECONDS if held == ESCAPE else PAUSE_SECONDS if self._given else STUCK_SECONDS
        if not held or silence < patience or held.startswith(START[:3]):  # no key sends that much and stops
            return []
        self._given = len(self._opening)
        return [Input(held)]


def as_one_line(pasted: str) -> str:
    """What a prompt takes of a paste: its text without colours or links."""
    return " ".join(_SEQUENCE.sub("", pasted).splitlines())
