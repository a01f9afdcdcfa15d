"""A catalog of files that are few enough to be held in memory, and so need no index."""

from collections.abc import Collection, Mapping, Sequence

from xreftui.checkout.paths.words import occurrences
from xreftui.languages.table import conventions_of, read_syntax
from xreftui.model.languages import language_of
from xreftui.semantics.program import Role
from xreftui.syntax.tree import Syntax


class TextCatalog:
    """A file is parsed when it is first needed. `texts` may read each one when it is first asked for."""

    def __init__(self, texts: Mapping[str, bytes], *, is_whole: bool = True) -> None:
        self.texts, self.is_whole = texts, is_whole

    def paths(self) -> Collection[str]:
        return self.texts.keys()

    def having(self, words: Sequence[str], role: Role) -> list[Collection[str]]:
        sources = [path for path in self.texts if language_of(path).grammar]
        if role is Role.UNSPELLED:
            return [sources for _ in words]
        spellings = (word.lstrip("#").encode("utf-8", "surrogateescape") for word in words)
        if role in (Role.ANY_CASE, Role.DEFINED_IN_ANY_CASE):
            lowered = {path: self.texts[path].lower() for path in sources if conventions_of(path).ignores_case}
            return [[path for path, text in lowered.items() if _has(text, spelling)] for spelling in spellings]
        return [[path for path in sources if _has(self.texts[path], spelling)] for spelling in spellings]

    def syntax(self, path: str) -> Syntax | None:
        return read_syntax(path, self.texts[path]) if path in self.texts else None

    def text(self, path: str) -> bytes:
        return self.texts.get(path, b"")


def _has(text: bytes, word: bytes) -> bool:
    return bool(word) and any(True for _ in occurrences(word, text))
