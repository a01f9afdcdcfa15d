"""The user's optional config file. Nothing is ever read from a checkout."""

import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from xreftui.analysis.lsp.programs import KNOWN, ServerSpec
from xreftui.analysis.remote.spec import TIMEOUT_SECONDS, RemoteSpec, address
from xreftui.model.errors import XreftuiError, reason
from xreftui.runtime.folders import user_path


@dataclass(frozen=True)
class Config:
    editor: tuple[str, ...] = ()  # a command, with {file} and {line} in its words
    theme: str | None = None
    keys: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by action
    servers: tuple[ServerSpec, ...] = ()
    remotes: tuple[RemoteSpec, ...] = ()

    def remote(self, given: str) -> RemoteSpec:
        """By its name or its URL. A URL that is also a named remote's gets that one's token."""
        url = address(given) if "://" in given else None
        if named := next((spec for spec in self.remotes if given == spec.name or url == spec.url), None):
            return named
        if url:
            return RemoteSpec(url.split("/")[2], url)
        if self.remotes:
            raise unknown("remote", given, [spec.name for spec in self.remotes])
        raise XreftuiError(f"--remote {given}: give a URL with http:// or https://, or a name from {config_path()}")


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
        table = _table(tomllib.loads(text), "", ("editor", "theme", "keys", "servers", "remotes"))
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
        tuple(_remote(name, spec) for name, spec in _table(table.get("remotes", {}), "remotes").items()),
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
    if known := KNOWN.get(name):
        table = {"command": list(known.command), "extensions": list(known.extensions)} | table
    if missing := {"command", "extensions"} - set(table):
        raise ConfigError(f"{where} needs {' and '.join(sorted(missing))}; only {', '.join(KNOWN)} need none")
    extensions = _strings(table["extensions"], f"{where}.extensions")
    return ServerSpec(name, _command(table["command"], f"{where}.command"), extensions)


def _remote(name: str, spec: Any) -> RemoteSpec:
    where = f"remotes.{name}"
    table = _table(spec, where, ("url", "token_env", "projects", "timeout"))
    url, variable, timeout = table.get("url"), table.get("token_env", ""), table.get("timeout", TIMEOUT_SECONDS)
    if not isinstance(url, str):
        raise ConfigError(f"{where} needs url, as a string")
    if not isinstance(variable, str):
        raise ConfigError(f"{where}.token_env must be the name of an environment variable")
    if type(timeout) not in (int, float) or not 0 < timeout <= 3600:
        raise ConfigError(f"{where}.timeout must be a number of seconds, up to 3600")
    projects = _strings(table.get("projects", []), f"{where}.projects")
    try:
        return RemoteSpec(name, address(url), variable or None, projects, timeout)
    except XreftuiError as error:
        raise ConfigError(f"{where}: {error}") from None
