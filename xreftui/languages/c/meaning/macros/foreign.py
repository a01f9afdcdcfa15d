"""The names that C uses and other kinds of file define: symbols in assembly, and the options of Kconfig."""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from xreftui.languages.c.lowering.tokens import TOKEN
from xreftui.languages.c.meaning.macros.expanded import Expansion, Site
from xreftui.languages.c.meaning.macros.expansion import Extent, Token
from xreftui.languages.c.meaning.macros.library import Library
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.program import Program

_ASSEMBLY = (".S", ".s", ".asm")
_EMPTY = "empty.c"  # in the prelude: it lends its language to what is made here
_FEW = 50
_OPTION = "CONFIG_"  # what Kconfig puts before the name of an option


class Foreign:
    def __init__(self, program: Program, library: Library) -> None:
        self._program, self._library = program, library
        self.definitions = cache(self._definitions)

    def _definitions(self, name: str) -> list[Entity]:
        if not name.isascii():
            return []
        files = (self._as_c(site, name, form) for site, form in (*self._in_assembly(name), *self._in_kconfig(name)))
        return [entity for file in files if file for entity in file.named(name)]

    @cached_property
    def _assembly(self) -> set[str]:
        return {path for path in self._program.paths if path.endswith(_ASSEMBLY)}

    @cached_property
    def _kconfigs(self) -> set[str]:
        return {path for path in self._program.paths if "Kconfig" in path and "Kconfig" in path.rpartition("/")[2]}

    def _having(self, word: str, paths: set[str]) -> list[str]:
        """A few are just read."""
        return sorted(paths if len(paths) <= _FEW else paths.intersection(self._program.having(word)))

    def _in_assembly(self, name: str) -> Iterator[tuple[Site, str]]:
        """A label, written out or made by a macro that is given its name first."""
        pattern = re.compile(
            rb"^[ \t]*+(?:(\w++)\([ \t]*+)?(%b)\b(?(1)[^\n]*|:)" % re.escape(name.encode()), re.MULTILINE
        )
        for path in self._having(name, self._assembly):
            text = self._program.manifest(path, bytes) or b""
            for match in pattern.finditer(text):
                if not match[1] or self._makes_label(path, match[0].decode("latin-1"), name):
                    yield _site(path, text, match.start(2)), "void {} ( ... ) {{ }}"

    def _makes_label(self, path: str, invocation: str, name: str) -> bool:
        tokens = [Token(word, 0) for word in TOKEN.findall(invocation)]
        context = self._as_c(Site(path, 1, 0, 1), name, "")
        variants = self._library.expanded(context, tokens, Extent.ALL) if context else []
        return any(f" {name} : " in f" {' '.join(token.text for token in variant)} " for variant in variants)

    def _in_kconfig(self, name: str) -> Iterator[tuple[Site, str]]:
        if not name.startswith(_OPTION):
            return
        option = name.removeprefix(_OPTION)
        pattern = re.compile(rb"^[ \t]*+(?:menu)?config[ \t]++%b\b" % re.escape(option.encode()), re.MULTILINE)
        for path in self._having(option, self._kconfigs):
            text = self._program.manifest(path, bytes) or b""
            for match in pattern.finditer(text):
                yield _site(path, text, match.end() - len(option)), "# define {} 1"

    def _as_c(self, site: Site, name: str, form: str) -> File | None:
        """A file that has the definition as C would write it. The name stands at the site only if it is a label."""
        like = self._program.prelude("c", _EMPTY)
        tokens = [
            Token(word, 0 if word == name and form.startswith("void") else -1) for word in form.format(name).split()
        ]
        return Expansion(like, site, tokens, {0: (site.line, site.column)}) if like else None


def _site(path: str, text: bytes, offset: int) -> Site:
    line = text.count(b"\n", 0, offset) + 1
    return Site(path, line, offset - text.rfind(b"\n", 0, offset) - 1, line)
