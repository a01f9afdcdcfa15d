"""Finds the file that `require` loads."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from xreftui.model.reference import decode
from xreftui.semantics.entities import File
from xreftui.semantics.program import Program
from xreftui.semantics.values import Foreign, Module, Unknown, Value

_ROOTS = ("", "lua", "src", "lib")  # those of LuaRocks, Busted and Neovim
_ENTRY = re.compile(r"""(?:\[\s*["']([^"'\n]+)["']\s*\]|\b(\w+))\s*=\s*["']([^"'\n]+\.lua)["']""")


def _listed_modules(rockspec: bytes) -> dict[str, str]:
    """A rockspec is code, so only the entries that are written out are read."""
    return {quoted or bare: path for quoted, bare, path in _ENTRY.findall(decode(rockspec))}


class Modules:
    def __init__(self, program: Program) -> None:
        self._program = program

    def find(self, file: File, name: str) -> Value:
        """By a rockspec, or else from a root around `file`. `package.path` may add any other root."""
        stem = name.replace(".", "/")
        endings = (f"{stem}.lua", f"{stem}/init.lua")
        for folder in _folders_around(file.path):
            paths = self._listed.get((folder, name)) or {
                posixpath.join(folder, root, ending) for root in _ROOTS for ending in endings
            }
            modules = list(self._program.files_among(sorted(paths & self._program.paths), "lua"))
            if modules:
                return Module(modules[0].entity(0)) if len(modules) == 1 else Unknown(f"which file `{name}` is")
        elsewhere = (path for ending in endings for path in self._program.paths_named(posixpath.basename(ending)))
        may_be_own = any(path.endswith(tuple(f"/{ending}" for ending in endings)) for path in elsewhere)
        is_own_prefix = "." in name and name.partition(".")[0] in self._rocks
        if may_be_own or is_own_prefix or not self._program.catalog.is_whole:
            return Unknown(f"whether `package.path` leads to `{name}`")
        return Foreign(name, is_module=True)

    @cached_property
    def _rockspecs(self) -> list[str]:
        return sorted(path for path in self._program.paths if path.endswith(".rockspec"))

    @cached_property
    def _rocks(self) -> set[str]:
        return {posixpath.basename(path).partition("-")[0] for path in self._rockspecs}

    @cached_property
    def _listed(self) -> dict[tuple[str, str], set[str]]:
        """By a rock's folder and a module's name, the files that its rockspecs give."""
        listed: dict[tuple[str, str], set[str]] = {}
        for rockspec in self._rockspecs:
            folder = re.sub(r"(?:^|/)rock(?:spec)?s$", "", posixpath.dirname(rockspec))
            for name, path in (self._program.manifest(rockspec, _listed_modules) or {}).items():
                if (whole := posixpath.normpath(posixpath.join(folder, path))) in self._program.paths:
                    listed.setdefault((folder, name), set()).add(whole)
        return listed


def _folders_around(path: str) -> Iterator[str]:
    """From the outermost, since a program is run from its top, and `a/util.lua` is `a.util` even to its neighbours."""
    parts = path.split("/")[:-1]
    return ("/".join(parts[:count]) for count in range(len(parts) + 1))
