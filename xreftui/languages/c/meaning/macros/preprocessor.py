"""The parts of this package, as the look-ups use them."""

from collections.abc import Callable, Iterator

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
        self._semantics, self._linkage = semantics, linkage
        self.library = Library(semantics.program, linkage)
        self.generated, self.inline = Generated(semantics, self.library), Inline(semantics, self.library)
        self._foreign = Foreign(semantics.program, self.library)

    def definitions(self, name: str) -> list[Entity]:
        """All that no file's facts have: what macros make, and what assembly and Kconfig define."""
        return [*self.generated.anywhere(name), *self._foreign.definitions(name)]

    def overloads(self, name: str) -> list[Entity]:
        """The functions that a macro's body defines by this very name, once for each invocation."""
        return self.generated.written_in_macros(name)

    def seen_by(self, file: File, name: str) -> list[Entity]:
        """The same, for a name that nothing else declares, and that so must be declared by what the file includes."""
        sees = self._linkage.includes.sees
        made = self.generated.definitions(name, lambda path: path == file.path or sees(file.path, path))
        return made or self._foreign.definitions(name)

    def expansions_using(self, target: Entity, name: str, *, is_thorough: bool) -> list[Expansion]:
        """Those that paste its name together. Unless it is thorough, in other files only of one argument in a body."""
        if not has_row(target) or target.file.is_prelude:
            return []
        elsewhere = self.generated.pasting(name, self._may_name(target), is_thorough=is_thorough)
        return list(dict.fromkeys([*self.generated.pasting_in(target.file.path, name), *elsewhere]))

    def why_name_is_fixed(self, entity: Entity) -> str:
        """A name that no file spells cannot be replaced."""
        where = f"{entity.file.path}:{entity.definition.line}"
        if self.generated.names_of_body(entity) or (isinstance(entity.file, Expansion) and entity.has(Trait.UNSPELLED)):
            return f"the name is not written out at {where}, where it is defined"
        for file, at, made in self._names_made_of(entity):
            return f"a macro makes the name `{made}` of it at {file.path}:{file.uses[at].line}"
        uses = (
            (file, at)
            for file in self.expansions_using(entity, entity.name, is_thorough=True)
            for at in file.syntax.using(entity.name)
        )
        for file, at in uses:
            if entity in self._semantics.resolve(file, at).entities:
                return f"a macro pastes the name together at {file.path}:{file.uses[at].line}"
        macro = self.generated.pasting_number(entity.name)
        return f"`{macro}` may paste the name together" if macro else ""

    def _names_made_of(self, entity: Entity) -> Iterator[tuple[File, int, str]]:
        """The uses that a macro pastes into another name, which some file spells."""
        program = self._semantics.program
        paths = filter(self._may_name(entity), program.having(entity.name)) if has_row(entity) else [entity.file.path]
        for file in program.files_among(paths, "c"):
            for at in file.syntax.using(entity.name):
                names = [
                    name for name in self.inline.pasted_from(file, at) if name != entity.name and program.having(name)
                ]
                if names and entity in self._semantics.resolve(file, at).entities:
                    yield file, at, names[0]

    def _may_name(self, target: Entity) -> Callable[[str], bool]:
        if target.has(Trait.METHOD) or target.is_member or not self._linkage.is_private(target):
            return lambda _: True
        return lambda path: self._linkage.may_share_unit(path, target.file.path)
