"""Finds a language's parts, and imports each only when it is needed.

The row of a language in `model/languages.py` names its grammar, which is also the name of its folder here unless it
shares one. Such a folder has:

    conventions.py CONVENTIONS: a `Conventions` for each grammar
    reader.py      READERS: a `Reader` for each grammar
    rules.py       DIALECTS: a `Dialect` for each grammar, whose family is the folder's name. RULES: its `Rules`
    testing.py     TEST_NAMES: for each grammar, a function as `test_names` is
    prelude.txt    declarations of its commonest outside types, in the language itself. `== PATH` starts each file
"""

import importlib
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xreftui.languages.conventions import Conventions
from xreftui.model.languages import language_of
from xreftui.model.test_paths import is_test

if TYPE_CHECKING:
    from xreftui.semantics.contracts import Rules, Semantics
    from xreftui.semantics.entities import Dialect, Entity
    from xreftui.syntax.facts import Facts
    from xreftui.syntax.tree import Syntax

MOST_FILES_EXPANDED = 300  # to list all that their macros define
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


def conventions_of(path: str) -> Conventions:
    grammar = language_of(path).grammar
    conventions: Conventions = _part(grammar, ".conventions", "CONVENTIONS") if grammar else Conventions()
    return conventions


def has_macros(family: str) -> bool:
    return family == "c"


def few_with_macros(paths: Iterable[str]) -> list[str] | None:
    """Those in a language that has macros. None if they are too many to expand."""
    few = list(islice(filter(KnownLanguages().has_macros, paths), MOST_FILES_EXPANDED + 1))
    return sorted(few) if len(few) <= MOST_FILES_EXPANDED else None


def facts_of(
    grammar: str, texts: Sequence[bytes], *, is_header: bool = False, only: Collection[str] | None = None
) -> "list[Facts]":
    """With `only`, the insides of functions that have none of those words may be left out."""
    if _SHARED_FOLDERS.get(grammar, grammar) == "c":
        from xreftui.languages.c.reading.reader import read_c

        return read_c(texts, cpp=None if is_header else grammar == "cpp")
    words = [re.escape(word.encode("utf-8", "surrogateescape")) for word in only or ()]
    pattern = None if only is None else re.compile(b"|".join(words) or rb"\A\Z")
    ends_line = _part(grammar, ".conventions", "CONVENTIONS").lone_cr_ends_line
    return [_part(grammar, ".reader", "READERS").facts_of(text, pattern, lone_cr_ends_line=ends_line) for text in texts]


def syntax_of(path: str, facts: "Facts", text: Callable[[], bytes]) -> "Syntax":
    """Where a reader gives only the columns of facts, the rest is made from those and the text."""
    from xreftui.syntax.tree import Syntax

    if facts.tree:
        return Syntax.unpack(facts.tree)
    syntax: Syntax = _part(language_of(path).grammar, ".lowering", "LOWERINGS")(path, facts, text)
    return syntax


def read_syntax(path: str, data: bytes) -> "Syntax":
    """Of a file in a known language."""
    (facts,) = facts_of(language_of(path).grammar, [data], is_header=path.endswith(".h"))
    return syntax_of(path, facts, lambda: data)


def test_names(semantics: "Semantics", entity: "Entity") -> list[str]:
    """How a test runner is told to run a function, or the tests that a class inherits. None for anything else."""
    path = entity.file.path
    if not (is_test(path) or conventions_of(path).has_tests_anywhere):
        return []
    names: list[str] = _part(language_of(path).grammar, ".testing", "TEST_NAMES")(semantics, entity)
    return names


class KnownLanguages:
    """The `Languages` of `semantics/program.py`."""

    def __init__(self) -> None:
        self._rules: dict[Dialect, type[Rules]] = {}

    def dialect_of(self, path: str) -> "Dialect | None":
        if not (grammar := language_of(path).grammar):
            return None
        dialect: Dialect = _part(grammar, ".rules", "DIALECTS")
        self._rules[dialect] = _part(grammar, ".rules", "RULES")
        return dialect

    def family_of(self, path: str) -> str:
        """Without importing anything. Empty for a file in no known language."""
        grammar = language_of(path).grammar
        return _SHARED_FOLDERS.get(grammar, grammar)

    def has_macros(self, path: str) -> bool:
        return has_macros(self.family_of(path))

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
    return read_syntax(path, _prelude(family)[path].encode())
