"""The parts of this package, as the look-ups use them."""

from collections.abc import Callable

from xreftui.languages.c.meaning.linkage import Linkage
from xreftui.languages.c.meaning.macros.expanded import Expansion
from xreftui.languages.c.meaning.macros.foreign import Foreign
from xreftui.languages.c.meaning.macros.generated import Generated
from xreftui.languages.c.meaning.macros.inline import Inline
from xreftui.languages.c.meaning.macros.library import Library
from xreftui.languages.c.meaning.written import has_row
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.syntax.tree import Trait


class Preprocessor:
    def __init__(self, semantics: Semantics, linkage: Linkage) -> None:
        self._linkage = linkage
        self.library = Library(semantics.program, linkage)
        self.generated, self.inline = Generated(semantics, self.library), Inline(semantics, self.library)
        self._foreign = Foreign(semantics.program, self.library)

    def definitions(self, name: str) -> list[Entity]:
        """All that no file's facts have: what macros make, and what assembly and Kconfig define."""
        return [*self.generated.definitions(name), *self._foreign.definitions(name)]

    def seen_by(self, file: File, name: str) -> list[Entity]:
        """The same, for a name that nothing else declares, and that so must be declared by what the file includes."""
        sees = self._linkage.includes.sees
        made = self.generated.in_file(file, name, True) or self.generated.definitions(
            name, lambda path: path == file.path or sees(file.path, path)
        )
        return made or self._foreign.definitions(name)

    def expansions_using(self, target: Entity, name: str) -> list[Expansion]:
        if not has_row(target) or target.file.is_prelude:
            return []
        return list(self.generated.expansions_using(name, target.file, self._may_name(target)))

    def _may_name(self, target: Entity) -> Callable[[str], bool]:
        if target.has(Trait.METHOD) or target.is_member or not self._linkage.is_private(target):
            return lambda _: True
        return lambda path: self._linkage.may_share_unit(path, target.file.path)
