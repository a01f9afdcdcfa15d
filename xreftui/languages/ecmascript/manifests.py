"""Reads `package.json` and `tsconfig.json` as data. Each raises ValueError for a text that is broken."""

import json
from typing import Any, NamedTuple

_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_ENTRY_FIELDS = ("source", "types", "typings", "module", "main")


class PackageJson(NamedTuple):
    name: str
    entries: list[str]  # the files that its name may stand for, if it has no `exports`
    exports: dict[str, list[str]] | None  # the targets of each subpath, under any conditions
    imports: dict[str, list[str]]
    dependencies: dict[str, str]
    workspaces: list[str]  # globs


class TsConfig(NamedTuple):
    extends: list[str]
    references: list[str]
    folders: dict[str, str]  # those of `baseUrl`, `outDir`, `declarationDir` and `rootDir` that it sets
    paths: dict[str, list[str]] | None


def read_package(text: bytes) -> PackageJson:
    package = _object(json.loads(text.decode("utf-8-sig")))
    exports, workspaces = package.get("exports"), package.get("workspaces")
    if exports is not None and not any(key.startswith(".") for key in _table(exports)):
        exports = {".": exports}
    return PackageJson(
        "".join(_strings(package.get("name"))),
        [entry for key in _ENTRY_FIELDS for entry in _strings(package.get(key))],
        None if exports is None else _targets(exports),
        _targets(package.get("imports")),
        {name: str(version) for key in _DEPENDENCIES for name, version in _table(package.get(key)).items()},
        _strings(_table(workspaces).get("packages", workspaces)),
    )


def read_tsconfig(text: bytes) -> TsConfig:
    config = _object(_json_with_comments(text.decode("utf-8-sig").strip() or "{}"))
    options, references = _table(config.get("compilerOptions")), config.get("references")
    folders = {key: options.get(key) for key in ("baseUrl", "outDir", "declarationDir", "rootDir")}
    return TsConfig(
        _strings(config.get("extends")),
        [
            path
            for item in (references if isinstance(references, list) else [])
            for path in _strings(_table(item).get("path"))
        ],
        {key: folder for key, folder in folders.items() if isinstance(folder, str)},
        _targets(options["paths"]) if "paths" in options else None,
    )


def _json_with_comments(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        import json5

        return json5.loads(text)


def _object(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("it holds no JSON object")
    return value


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _strings(value: Any) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def _targets(table: Any) -> dict[str, list[str]]:
    return {key: _leaves(value) for key, value in _table(table).items()}


def _leaves(value: Any) -> list[str]:
    """The strings in lists and objects within one another, in order."""
    if isinstance(value, dict | list):
        return [leaf for part in (value.values() if isinstance(value, dict) else value) for leaf in _leaves(part)]
    return _strings(value)
