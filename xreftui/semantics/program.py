"""The files of a checkout and of the preludes, loaded when first needed, and found by the words that they have."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Protocol, TypeVar

from xreftui.semantics.entities import Dialect, Entity, File
from xreftui.syntax.roles import Role as Role
from xreftui.syntax.tree import Sort, Syntax

Parsed = TypeVar("Parsed")


class Catalog(Protocol):
    """Where the files come from: the index, or texts in memory."""

    is_whole: bool  # if not, there are files that it does not know

    def paths(self) -> Collection[str]: ...

    def having(self, words: Sequence[str], role: Role) -> list[Collection[str]]:
        """For each word, the files that give it that role, and perhaps others."""

    def syntax(self, path: str) -> Syntax | None: ...

    def text(self, path: str) -> bytes:
        """Empty if it cannot be read."""


class Languages(Protocol):
    def dialect_of(self, path: str) -> Dialect | None: ...

    def family_of(self, path: str) -> str: ...

    def has_macros(self, path: str) -> bool:
        """Whether its language may define a name that no file's facts have."""

    def prelude_paths(self, family: str, word: str = "") -> Collection[str]:
        """The files of a family's prelude; with a word, those that have it."""

    def prelude_syntax(self, family: str, path: str) -> tuple[Dialect, Syntax]: ...


class Program:
    def __init__(self, catalog: Catalog, languages: Languages) -> None:
        self.catalog, self._languages = catalog, languages
        self.files: dict[str, File | None] = {}  # None for one with no syntax
        self.manifests: dict[str, dict[object, Any]] = {}  # what has been made of each other file that was read
        self.broken_manifests: dict[str, str] = {}  # each with what is wrong with it
        self._preludes: dict[tuple[str, str], File] = {}
        self._having: dict[tuple[str, Role], list[str]] = {}
        self._definitions: dict[tuple[str, str, Role], list[Entity]] = {}
        self.asked: set[tuple[str, Role]] = set()  # the words whose files have been asked for, since it was cleared
        self._sought: set[str] = set()  # the names whose definitions have been asked for

    @cached_property
    def paths(self) -> frozenset[str]:
        """Of all files, in any language or none."""
        return frozenset(self.catalog.paths())

    @cached_property
    def folders(self) -> dict[str, list[str]]:
        """The files directly in each folder that has any below it. The root is the empty path."""
        folders: dict[str, list[str]] = {"": []}
        for path in sorted(self.paths):
            folder = above = path.rpartition("/")[0]
            while above not in folders:
                folders[above] = []
                above = above.rpartition("/")[0]
            folders[folder].append(path)
        return folders

    def paths_named(self, name: str) -> list[str]:
        """The files of that name, in any folder."""
        return self._paths_by_name.get(name, [])

    @cached_property
    def _paths_by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in sorted(self.paths):
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name

    def file(self, path: str) -> File | None:
        if path not in self.files:
            dialect = self._languages.dialect_of(path)
            syntax = self.catalog.syntax(path) if dialect else None
            self.files[path] = File(path, dialect, syntax) if dialect and syntax else None
        return self.files[path]

    def files_among(self, paths: Iterable[str], family: str) -> Iterator[File]:
        """Those of one family, or if that is empty, of any."""
        for path in paths:
            if family in ("", self._languages.family_of(path)) and (file := self.file(path)):
                yield file

    @cached_property
    def file_with_macros(self) -> File | None:
        """Any file whose rules can be asked what macros define."""
        return next(self.files_among(filter(self._languages.has_macros, self.paths), ""), None)

    def prelude(self, family: str, path: str) -> File | None:
        if (family, path) not in self._preludes and path in self._languages.prelude_paths(family):
            self._preludes[family, path] = File(path, *self._languages.prelude_syntax(family, path), is_prelude=True)
        return self._preludes.get((family, path))

    def prelude_definitions(self, name: str, family: str) -> list[Entity]:
        files = (self.prelude(family, path) for path in self._languages.prelude_paths(family, name))
        return [entity for file in files if file for entity in file.named(name) if _is_shared(entity)]

    def having(self, word: str, role: Role = Role.ANY) -> list[str]:
        """In order: the files that give a word that role, and perhaps others."""
        self.asked.add((word, role))
        if (word, role) not in self._having:
            self.look_up([word], role)
        return self._having[word, role]

    def look_up(self, words: Iterable[str], role: Role) -> None:
        """Prepare for `having`. Many words at once are quicker than one by one."""
        self.asked.update(keys := dict.fromkeys((word, role) for word in words))
        wanted = [word for word, _ in keys if (word, role) not in self._having]
        for word, paths in zip(wanted, self.catalog.having(wanted, role) if wanted else (), strict=True):
            self._having[word, role] = sorted(paths, key=lambda path: path.split("/"))

    def definitions(self, name: str, family: str, role: Role = Role.DEFINED) -> list[Entity]:
        """All in the checkout that has a name, but for imports, parameters and local variables."""
        self.asked.add((name, role))
        if (key := (name, family, role)) not in self._definitions:
            self._sought.add(name)
            entities = _shared_in(self.files_among(self.having(name, role), family), name)
            is_wanted = (Sort.TYPE, Sort.ALIAS, Sort.EXTENSION) if role is Role.TYPE else tuple(Sort)
            self._definitions[key] = [entity for entity in entities if entity.sort in is_wanted]
        return self._definitions[key]

    def definitions_in_any_case(self, name: str, family: str) -> list[Entity]:
        lower = name.lower()
        if (key := (lower, family, Role.DEFINED_IN_ANY_CASE)) not in self._definitions:
            self._sought.add(lower)
            files = self.files_among(self.having(lower, Role.DEFINED_IN_ANY_CASE), family)
            spellings = {d.name for file in files for d in file.syntax.definitions if d.name.lower() == lower}
            self._definitions[key] = [e for word in sorted({name, *spellings}) for e in self.definitions(word, family)]
        return self._definitions[key]

    def definitions_among(self, name: str, family: str, is_wanted: Callable[[str], bool]) -> list[Entity]:
        """The same, in some files alone, which spares loading the others. `is_wanted` is given their paths."""
        self._sought.add(name)
        return _shared_in(self.files_among(filter(is_wanted, self.having(name, Role.DEFINED)), family), name)

    def manifest(self, path: str, parse: Callable[[bytes], Parsed]) -> Parsed | None:
        """What `parse` makes of a file. None if there is no such file, or if `parse` finds it broken.

        It says so by raising ValueError, and the file is then among `broken_manifests`.
        """
        if path not in self.paths:
            return None
        made = self.manifests.setdefault(path, {})
        if parse not in made:
            try:
                made[parse] = parse(self.catalog.text(path))
            except (ValueError, RecursionError) as error:
                made[parse], self.broken_manifests[path] = None, str(error)
        parsed: Parsed | None = made[parse]
        return parsed

    def take_edit(self, path: str) -> bool:
        """Take in the new text of a file. False if that may change what other files mean."""
        self._having.clear()
        self._definitions.clear()
        if any(not self._is_unchanged(path, parse, made) for parse, made in self.manifests.get(path, {}).items()):
            return False
        syntax = self.catalog.syntax(path) if self._languages.dialect_of(path) else None
        if path not in self.files:
            names = {definition.name for definition in syntax.definitions} if syntax else set()
            return self._sought.isdisjoint([*names, *map(str.lower, names)])
        file = self.files[path]
        if file is None or syntax is None:
            return file is None and syntax is None
        if syntax.outline() != file.syntax.outline():
            return False
        file.replace_bodies(syntax)
        return True

    def _is_unchanged(self, path: str, parse: Any, made: object) -> bool:
        try:
            return bool(parse(self.catalog.text(path)) == made)
        except (ValueError, RecursionError):
            return False


def _shared_in(files: Iterable[File], name: str) -> list[Entity]:
    return [entity for file in files for entity in file.named(name) if _is_shared(entity)]


def _is_shared(entity: Entity) -> bool:
    if entity.sort in (Sort.IMPORT, Sort.PARAMETER, Sort.TYPE_PARAMETER):
        return False
    return entity.sort is not Sort.VARIABLE or not entity.is_local
