"""The index as a catalog."""

from collections.abc import Collection, Sequence

from xreftui.index.index import Index
from xreftui.languages.table import KnownLanguages, read_syntax, syntax_of
from xreftui.semantics.program import Role
from xreftui.syntax.tree import Syntax


class IndexCatalog:
    """The index has to be whole and fresh."""

    is_whole = True

    def __init__(self, index: Index) -> None:
        self._index = index

    def paths(self) -> Collection[str]:
        return self._index.checkout.files()

    def having(self, words: Sequence[str], role: Role) -> list[Collection[str]]:
        is_defining = role in (Role.DEFINED, Role.DEFINED_IN_ANY_CASE)
        is_plain = is_defining or role in (Role.ANY, Role.ANY_CASE)
        keys = [word if is_plain or not (word.isascii() and word.isidentifier()) else role + word for word in words]
        found = self._index.files_by_word(keys, defining=is_defining)
        if found is None and len(words) > 1:
            return [paths for word in words for paths in self.having([word], role)]
        return [*found] if found is not None else [[]]

    def syntax(self, path: str) -> Syntax | None:
        if KnownLanguages().family_of(path) != "c":
            return read_syntax(path, self.text(path))
        facts = self._index.facts(path)
        return facts and syntax_of(path, facts, lambda: self.text(path))

    def text(self, path: str) -> bytes:
        return self._index.text(path)
