"""Finds a language's parts, and imports each only when it is needed.

The row of a language in `model/languages.py` names its grammar, which is also the name of its folder here unless it
shares one. Such a folder has:

    __init__.py    CONVENTIONS: a `Conventions` for each grammar
    reader.py      READERS: a `Reader` for each grammar
    rules.py       DIALECTS: a `Dialect` for each grammar, whose family is the folder's name. RULES: its `Rules`
    prelude.txt    declarations of its commonest outside types, in the language itself. `== PATH` starts each file
"""

import importlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xreftui.languages.conventions import Conventions
from xreftui.model.languages import language_of

if TYPE_CHECKING:
    from xreftui.semantics.contracts import Rules
    from xreftui.semantics.entities import Dialect
    from xreftui.syntax.facts import Facts
    from xreftui.syntax.tree import Syntax

_SHARED_FOLDERS = {
    "cpp": "c",
    "java": "jvm",
    "kotlin": "jvm",
    "javascript": "ecmascript",
    "typescript": "ecmascript",
    "tsx": "ecmascript",
}


@cache
def _part(grammar: str, module: str, table: str) -> Any:
    folder = _SHARED_FOLDERS.get(grammar, grammar)
    return getattr(importlib.import_module(f"xreftui.languages.{folder}{module}"), table)[grammar]


@cache
def _is_there(folder: str) -> bool:
    return (Path(__file__).parent / folder / "rules.py").exists()


def conventions_of(path: str) -> Conventions:
    grammar = language_of(path).grammar
    conventions: Conventions = _part(grammar, "", "CONVENTIONS") if grammar else Conventions()
    return conventions


def read_syntax(path: str, data: bytes) -> "Syntax | None":
    """None for a file in no known language."""
    from xreftui.syntax.prepare import prepared
    from xreftui.syntax.tree import Syntax

    if not (grammar := language_of(path).grammar):
        return None
    if _SHARED_FOLDERS.get(grammar, grammar) == "c":
        from xreftui.languages.c.reading.reader import read_c

        facts = read_c([data], cpp=None if path.endswith(".h") else grammar == "cpp")[0]
        return syntax_of(path, facts, lambda: data)
    reader = _part(grammar, ".reader", "READERS")(prepared(data, grammar))
    reader.read_file(reader.parser.parse_file().root)
    return Syntax(reader.tree())


def syntax_of(path: str, facts: "Facts", text: Callable[[], bytes]) -> "Syntax":
    """Of a language whose reader gives only the columns of facts. The rest is made from those and the text."""
    syntax: Syntax = _part(language_of(path).grammar, ".lowering", "LOWERINGS")(path, facts, text)
    return syntax


class KnownLanguages:
    """The `Languages` of `semantics/program.py`."""

    def __init__(self) -> None:
        self._rules: dict[Dialect, type[Rules]] = {}

    def dialect_of(self, path: str) -> "Dialect | None":
        if not (grammar := language_of(path).grammar) or not _is_there(self.family_of(path)):
            return None
        dialect: Dialect = _part(grammar, ".rules", "DIALECTS")
        self._rules[dialect] = _part(grammar, ".rules", "RULES")
        return dialect

    def family_of(self, path: str) -> str:
        """Without importing anything. Empty for a file in no known language."""
        grammar = language_of(path).grammar
        return _SHARED_FOLDERS.get(grammar, grammar)

    def has_macros(self, path: str) -> bool:
        return self.family_of(path) == "c"

    def rules_of(self, dialect: "Dialect") -> "type[Rules]":
        return self._rules[dialect]

    def prelude_paths(self, family: str, word: str = "") -> list[str]:
        return _prelude_words(family).get(word, []) if word else list(_prelude(family))

    def prelude_syntax(self, family: str, path: str) -> "tuple[Dialect, Syntax]":
        dialect = self.dialect_of(path)
        assert dialect, path
        return dialect, _read_prelude(family, path)


@cache
def _prelude(family: str) -> dict[str, str]:
    texts = [file.read_text(encoding="utf-8") for file in sorted(Path(__file__).parent.glob(f"{family}/*prelude.txt"))]
    parts = [re.split(r"^== (\S+)\n", text, flags=re.MULTILINE)[1:] for text in texts]
    return {path: text for some in parts for path, text in zip(some[::2], some[1::2], strict=True)}


@cache
def _prelude_words(family: str) -> dict[str, list[str]]:
    paths: dict[str, list[str]] = {}
    for path, text in _prelude(family).items():
        for word in set(re.findall(r"\w+", text)):
            paths.setdefault(word, []).append(path)
    return paths


@cache
def _read_prelude(family: str, path: str) -> "Syntax":
    syntax = read_syntax(path, _prelude(family)[path].encode())
    assert syntax, path
    return syntax
