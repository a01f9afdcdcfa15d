"""The one table of keys. Dispatch, the footer, the help and the config's `[keys]` all read it."""

import re
from typing import NamedTuple

from xreftui.session.config import ConfigError, unknown


class Action(NamedTuple):
    name: str
    keys: tuple[str, ...]
    help: str
    hint: str = ""  # its word in the footer
    on_rows: bool = False  # it acts on what a filter keeps, so it waits for a filter that is still running


def _action(name: str, keys: str, help: str, hint: str = "", on_rows: bool = False) -> Action:
    return Action(name, tuple(keys.split()), help, hint, on_rows)


SECTIONS = {
    "Move": [
        _action("down", "j down ctrl+n", "next row", "move"),
        _action("up", "k up ctrl+p", "previous row"),
        _action("top", "g home", "first row"),
        _action("bottom", "G end", "last row"),
        _action("half_down", "ctrl+d", "half a page down"),
        _action("half_up", "ctrl+u", "half a page up"),
        _action("page_down", "pagedown ctrl+f", "a page down"),
        _action("page_up", "pageup ctrl+b", "a page up"),
        _action("next_function", "]", "next function"),
        _action("previous_function", "[", "previous function"),
        _action("left", "h left", "fold; in the references, scroll left"),
        _action("right", "l right", "unfold; in the references, scroll right"),
        _action("fold_all", "z", "fold or unfold all", "fold"),
        _action("switch", "tab shift+tab", "switch pane", "pane"),
    ],
    "Filter and arrange": [
        _action("filter", "/", "filter as you type; enter keeps it", "filter"),
        _action("escape", "escape", "clear the filter, or go back", "clear"),
        _action("regroup", "b", "group by function, file, directory or text", "group"),
        _action("sort", "s", "sort by place, name or count", "sort"),
    ],
    "Open": [
        _action("enter", "enter", "into the references; there, open or pick", "open", True),
        _action("edit", "e", "open in the editor", "edit", True),
        _action("preview", "p", "show or hide the source", "preview"),
        _action("zoom", "P", "give the source more room, or less"),
        _action("preview_down", "J shift+down", "scroll the source down"),
        _action("preview_up", "K shift+up", "scroll the source up"),
        _action("copy", "y", "copy path:line", "copy", True),
        _action("choose_file", "F", "choose the file of a listing that names none", "choose file"),
    ],
    "Follow a symbol": [
        _action("word", "w", "step through the row's identifiers", "word", True),
        _action("definition", "d", "its definition", "definition", True),
        _action("references", "r", "its references and other relations", "references", True),
        _action("search", "S", "the same for a name that you type", "search"),
        _action("other_answer", "A", "ask the other way: language server or by name", "ask other"),
        _action("back", "ctrl+o backspace", "back", "back"),
    ],
    "Work through": [
        _action("done", "space", "mark done, or undone, and advance", "done", True),
        _action("flag", "!", "flag, or unflag", "flag", True),
        _action("note", "c", "write a note", "note", True),
        _action("undo", "u", "undo a mark or note", "undo"),
        _action("next_todo", "n", "next to do", "next", True),
        _action("previous_todo", "N", "previous to do", "", True),
        _action("hide_done", "H", "hide or show what is done"),
        _action("review", "M", "the whole review, with every marked row"),
        _action("export", ">", "export what the filter keeps", "export", True),
        _action("reload", "R", "reload, or run the command again", "reload"),
    ],
    "Other": [
        _action("warnings", "W", "warnings, skipped lines, root and marks file", "warnings"),
        _action("theme", "T", "dark or light theme"),
        _action("help", "? f1", "this help", "help"),
        _action("quit", "q", "quit", "quit"),
        _action("interrupt", "ctrl+c", "quit with status 130"),
        _action("suspend", "ctrl+z", "suspend to the shell"),
    ],
}
ACTIONS = {action.name: action for section in SECTIONS.values() for action in section}

_NAMED_KEY = re.compile(
    r"((ctrl|alt|shift)\+)*(space|enter|escape|tab|backspace|delete|insert|up|down|left|right|home|end|pageup|pagedown"
    r"|f[1-9]|f1[0-2])|((ctrl|alt)\+)+[a-z]|\S"
)
_SHOWN = {
    "escape": "esc",
    "down": "↓",
    "up": "↑",
    "left": "←",
    "right": "→",
    "shift+down": "shift+↓",
    "shift+up": "shift+↑",
}


class Keymap:
    def __init__(self, configured: dict[str, tuple[str, ...]]) -> None:
        """`configured` replaces the keys of the actions that it names, and takes those keys from the others."""
        taken: dict[str, str] = {}
        for name, keys in configured.items():
            if name not in ACTIONS:
                raise unknown("action", name, list(ACTIONS))
            for key in keys:
                if not _NAMED_KEY.fullmatch(key):
                    raise ConfigError(f"keys.{name}: {key!r} is not a key; write one such as x, ctrl+x, space or f2")
                if taken.setdefault(key, name) != name:
                    raise ConfigError(f"keys.{name}: {key!r} is also given to {taken[key]}")
        self._keys = {name: tuple(key for key in action.keys if key not in taken) for name, action in ACTIONS.items()}
        self._keys |= configured
        self._actions = {key: ACTIONS[name] for name, keys in self._keys.items() for key in keys}

    def action(self, key: str) -> Action | None:
        return self._actions.get(key)

    def shown(self, name: str) -> list[str]:
        return [_SHOWN.get(key, key) for key in self._keys[name]]

    def first(self, name: str) -> str:
        """The key to name in a message."""
        return next(iter(self.shown(name)), f"(no key for {name})")
