"""The programs that are servers: those that the user names, and clangd with the database that it needs."""

import contextlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from xreftui.runtime.programs import optional_program, trusted_path

CLANGD = re.compile(r"clangd(?:-(\d+)(?:\.\d+)*)?")


@dataclass(frozen=True)
class ServerSpec:
    """A server that speaks LSP on its standard streams. An extension's dot and case do not matter."""

    name: str
    command: tuple[str, ...]
    extensions: tuple[str, ...]

    def serves(self, path: str) -> bool:
        return path.lower().endswith(tuple("." + extension.lower().lstrip(".") for extension in self.extensions))


# Off until the config names them, since some run a project's build scripts.
KNOWN = {
    name: ServerSpec(name, tuple(command.split()), tuple(extensions.split()))
    for name, command, extensions in (
        ("gopls", "gopls", "go"),
        ("pyright", "pyright-langserver --stdio", "py pyi"),
        ("jedi", "jedi-language-server", "py pyi"),
        ("typescript-language-server", "typescript-language-server --stdio", "ts tsx mts cts js jsx mjs cjs"),
        ("rust-analyzer", "rust-analyzer", "rs"),
    )
}


def initial_options(command: Sequence[str]) -> dict[str, object] | None:
    """Left to itself, tsserver answers from one file's syntax while it loads the project, and downloads typings."""
    if any(os.path.basename(word) == "typescript-language-server" for word in command):
        return {"tsserver": {"useSyntaxServer": "never"}, "disableAutomaticTypingAcquisition": True}
    return None


def find_clangd(root: Path) -> str | None:
    """Plain `clangd` if it is on PATH, or else the one with the highest version in its name."""
    versions: dict[str, float] = {}
    for folder in trusted_path(root):
        with contextlib.suppress(OSError):
            matches = filter(None, map(CLANGD.fullmatch, os.listdir(folder)))
            versions |= {match[0]: float(match[1] or "inf") for match in matches}
    names = sorted(versions, key=versions.__getitem__, reverse=True)
    return next(filter(None, (optional_program(name, root) for name in names)), None)


def compile_commands_folder(root: Path) -> Path | None:
    folders = (root, root / "build")
    return next((folder for folder in folders if os.path.isfile(folder / "compile_commands.json")), None)
