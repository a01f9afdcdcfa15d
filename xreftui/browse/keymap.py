"""Which key means which action: the commands' own keys, and the config's `[keys]` over them."""

import re

from xreftui.session.config import ConfigError, unknown

Keys = dict[str, tuple[str, ...]]  # by action

_NAMED_KEY = re.compile(
    r"((ctrl|alt|shift)\+)*(space|enter|escape|tab|backspace|delete|insert|up|down|left|right|home|end|pageup|pagedown"
    r"|f[1-9]|f1[0-2])|((ctrl|alt)\+)+[a-z]|\S"
)
_SHOWN = {"escape": "esc", "down": "↓", "up": "↑", "left": "←", "right": "→"}


class Keymap:
    def __init__(self, defaults: Keys, configured: Keys) -> None:
        """`configured` replaces the keys of the actions that it names, and takes those keys from the others."""
        taken: dict[str, str] = {}
        for name, keys in configured.items():
            if name not in defaults:
                raise unknown("action", name, list(defaults))
            for key in keys:
                if not _NAMED_KEY.fullmatch(key):
                    raise ConfigError(f"keys.{name}: {key!r} is not a key; write one such as x, ctrl+x, space or f2")
                if taken.setdefault(key, name) != name:
                    raise ConfigError(f"keys.{name}: {key!r} is also given to {taken[key]}")
        self._keys = {name: tuple(key for key in keys if key not in taken) for name, keys in defaults.items()}
        self._keys |= configured
        self._actions = {key: name for name, keys in self._keys.items() for key in keys}

    def action(self, key: str) -> str | None:
        return self._actions.get(key)

    def shown(self, name: str) -> list[str]:
        return ["+".join(_SHOWN.get(part, part) for part in key.split("+")) for key in self._keys[name]]

    def first(self, name: str) -> str:
        """The key to name in a message."""
        return next(iter(self.shown(name)), f"(no key for {name})")
