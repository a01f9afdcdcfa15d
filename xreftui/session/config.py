"""The user's optional config file. Nothing is ever read from a checkout."""

import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from xreftui.model.errors import XreftuiError, reason
from xreftui.navigate.lsp.programs import ServerSpec
from xreftui.runtime.folders import user_path


@dataclass(frozen=True)
class Config:
    editor: tuple[str, ...] = ()  # a command, with {file} and {line} in its words
    theme: str | None = None
    keys: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by action
    servers: tuple[ServerSpec, ...] = ()


class ConfigError(XreftuiError):
    def __init__(self, mistake: str) -> None:
        super().__init__(f"{config_path()}: {mistake}")


def config_path() -> Path:
    return Path(os.environ.get("XREFTUI_CONFIG") or user_path("config", "config.toml"))


def load_config() -> Config:
    try:
        text = config_path().read_text("utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return Config()
    except (OSError, UnicodeError) as error:
        raise ConfigError(reason(error) if isinstance(error, OSError) else "it is not UTF-8") from error
    import tomllib

    try:
        table = _table(tomllib.loads(text), "", ("editor", "theme", "keys", "servers"))
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"not valid TOML: {error}") from error
    if not isinstance(table.get("theme", ""), str):
        raise ConfigError("theme must be a string")
    editor = _command(table["editor"], "editor") if "editor" in table else ()
    _check_template(editor)
    return Config(
        editor,
        table.get("theme"),
        {action: _strings(keys, f"keys.{action}") for action, keys in _table(table.get("keys", {}), "keys").items()},
        tuple(_server(name, spec) for name, spec in _table(table.get("servers", {}), "servers").items()),
    )


def unknown(what: str, name: str, known: list[str]) -> ConfigError:
    import difflib

    close = difflib.get_close_matches(name, known, 1)
    hint = f"did you mean {close[0]}?" if close else f"known: {', '.join(known)}"
    return ConfigError(f"unknown {what} {name!r}; {hint}")


def _table(value: Any, where: str, known: tuple[str, ...] = ()) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ConfigError(f"{where} must be a table")
    for key in value:
        if known and key not in known:
            raise unknown(f"{where} setting".strip(), key, list(known))
    return value


def _strings(value: Any, where: str) -> tuple[str, ...]:
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(each, str) and each for each in values):
        raise ConfigError(f"{where} must be a string or a list of strings")
    return tuple(values)


def _command(value: Any, where: str) -> tuple[str, ...]:
    try:
        words = _strings(shlex.split(value) if isinstance(value, str) else value, where)
    except ValueError as error:
        raise ConfigError(f"{where}: {str(error).lower()}") from error
    if not words:
        raise ConfigError(f"{where} is empty")
    return words


def _check_template(editor: tuple[str, ...]) -> None:
    fields = re.findall(r"\{\w+\}", " ".join(editor))
    for name in fields:
        if name not in ("{file}", "{line}"):
            raise unknown("editor field", name, ["{file}", "{line}"])
    if fields and "{file}" not in fields:
        raise ConfigError("editor has {line} but no {file}")


def _server(name: str, spec: Any) -> ServerSpec:
    where = f"servers.{name}"
    table = _table(spec, where, ("command", "extensions"))
    if missing := {"command", "extensions"} - set(table):
        raise ConfigError(f"{where} needs {' and '.join(sorted(missing))}")
    extensions = _strings(table["extensions"], f"{where}.extensions")
    return ServerSpec(name, _command(table["command"], f"{where}.command"), extensions)
