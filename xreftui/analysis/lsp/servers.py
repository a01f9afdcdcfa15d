"""Which language server answers for a file. Imports nothing heavy, and starts nothing."""

import os
import threading
from collections import deque
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from xreftui.analysis.lsp.answerer import ServerAnswerer
from xreftui.analysis.lsp.programs import KNOWN, ServerSpec, compile_commands_folder, find_clangd
from xreftui.model.languages import LANGUAGES
from xreftui.runtime.programs import optional_program

if TYPE_CHECKING:
    from xreftui.analysis.analysis import Analysis

C_FAMILY = tuple(extension for language in LANGUAGES if language.clangd for extension in language.extensions.split())
_GLANCE = 5000  # names that are looked at to learn a checkout's languages


class Servers:
    """The servers of one checkout. Safe to share among threads."""

    def __init__(self, by_syntax: "Analysis", configured: Sequence[ServerSpec]) -> None:
        self._by_syntax, self._checkout = by_syntax, by_syntax.index.checkout
        self._configured = tuple(configured)
        self._answerers: dict[ServerSpec, ServerAnswerer] = {}
        self._lock = threading.Lock()
        self._closed = False

    def for_path(self, relative: str | None) -> ServerAnswerer | None:
        """Who answers for that file, or with None for the checkout as a whole. After `close`, nobody."""
        spec = self._for_checkout() if relative is None else self._for_file(relative)
        if spec is None:
            return None
        with self._lock:
            if self._closed:
                return None
            if spec not in self._answerers:
                self._answerers[spec] = ServerAnswerer(self._by_syntax, spec)
            return self._answerers[spec]

    def turned_off(self, relative: str) -> str | None:
        """The name of a known server that is installed and would answer for that file, where none does."""
        return None if self._for_file(relative) else next((s.name for s in self._installed if s.serves(relative)), None)

    def close(self) -> None:
        """Stop every server that was started."""
        with self._lock:
            self._closed = True
        for answerer in self._answerers.values():
            answerer.close()

    def _for_file(self, relative: str) -> ServerSpec | None:
        if configured := next((spec for spec in self._configured if spec.serves(relative)), None):
            return configured
        clangd = self._clangd
        return clangd if clangd and clangd.serves(relative) and compile_commands_folder(self._checkout.root) else None

    def _for_checkout(self) -> ServerSpec | None:
        if compile_commands_folder(self._checkout.root) and (spec := self._for_file(".cpp")):
            return spec
        return self._commonest

    @cached_property
    def _installed(self) -> list[ServerSpec]:
        return [spec for spec in KNOWN.values() if optional_program(spec.command[0], self._checkout.root)]

    @cached_property
    def _clangd(self) -> ServerSpec | None:
        program = find_clangd(self._checkout.root)
        return ServerSpec("clangd", (program,), C_FAMILY) if program else None

    @cached_property
    def _commonest(self) -> ServerSpec | None:
        """The configured server with the most files near the top of the checkout."""
        if not self._configured:
            return None
        names = _names_near_top(self._checkout.root)
        counts = {spec: sum(map(spec.serves, names)) for spec in self._configured}
        best = max(counts, key=counts.__getitem__)
        return best if counts[best] else None


def _names_near_top(root: Path) -> list[str]:
    names: list[str] = []
    folders = deque([str(root)])
    while folders and len(names) < _GLANCE:
        try:
            with os.scandir(folders.popleft()) as scan:
                entries = [entry for entry in scan if not entry.name.startswith(".")]
            folders += [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
        except OSError:
            continue
        names += [entry.name for entry in entries]
    return names
