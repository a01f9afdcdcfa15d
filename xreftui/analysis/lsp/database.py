"""The compilation database that clangd is given.

clangd's index silently loses the references of a file that the database names through a symbolic link to the
checkout, as CMake does when run there. Such a database is copied to the cache with the real paths.
"""

import hashlib
import json
import os
import re
import shlex
from pathlib import Path
from typing import Any

import platformdirs

from xreftui.analysis.lsp.programs import compile_commands_folder
from xreftui.model.errors import XreftuiError, reason
from xreftui.runtime.files import replacing

_NAME = "compile_commands.json"


def database_folder(root: Path) -> Path | None:
    folder = compile_commands_folder(root)
    if folder is None:
        return None
    try:
        entries = json.loads((folder / _NAME).read_bytes().decode("utf-8", "surrogateescape"))
        if not (aliases := _aliases(entries, root)):
            return folder
        alias = re.compile(f"(?:{'|'.join(map(re.escape, aliases))})(?=/|$)")
        entries = [_respelt(entry, alias, root) for entry in entries]
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return folder  # clangd is the judge of what it can read
    copy = platformdirs.user_cache_path("xreftui") / "clangd" / hashlib.sha256(os.fsencode(root)).hexdigest()[:32]
    try:
        copy.mkdir(parents=True, exist_ok=True)
        with replacing(copy / _NAME) as file:
            file.write(json.dumps(entries, ensure_ascii=False).encode("utf-8", "surrogateescape"))
    except OSError as error:
        raise XreftuiError(f"cannot write {copy / _NAME}: {reason(error)}") from error
    return copy


def _aliases(entries: Any, root: Path) -> list[str]:
    """The other spellings of `root` that the entries use, longest first."""
    folders = {os.path.dirname(os.path.join(entry["directory"], entry["file"])) for entry in entries}
    prefixes = {prefix for folder in map(Path, folders) if folder.is_absolute() for prefix in (folder, *folder.parents)}
    aliases = (prefix for prefix in prefixes if os.path.realpath(prefix) == str(root))
    return sorted((str(alias) for alias in aliases if os.path.normpath(alias) != str(root)), key=len, reverse=True)


def _respelt(entry: Any, alias: re.Pattern[str], root: Path) -> dict[str, object]:
    def real(word: str) -> str:
        start = word.find("/")  # of the path, after any option such as `-I`
        match = alias.match(word, start) if word.startswith(("/", "-")) and start >= 0 else None
        return f"{word[:start]}{root}{word[match.end() :]}" if match else word

    arguments = entry["arguments"] if "arguments" in entry else shlex.split(entry["command"])
    return {"directory": real(entry["directory"]), "file": real(entry["file"]), "arguments": list(map(real, arguments))}
