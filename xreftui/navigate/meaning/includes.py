"""Which definitions a C or C++ file can mean, by what it includes and what can be linked with it.

No compiler flags are known. An include is sought in each folder above the file, and in `include` there. A folder
that has an `include` of its own is a *part* of the checkout, such as one architecture, and is seen whole only from
inside.
"""

import posixpath
import re
from collections import defaultdict
from functools import cache

from xreftui.checkout.syntax.facts import Sort, Trait
from xreftui.navigate.meaning.entities import Entity, File, Meaning, Sureness
from xreftui.navigate.meaning.program import Program

_INCLUDE = re.compile(rb'include[ \t]*[<"]([^<>"\n]+)')
_UNITS = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cu")
_WEAK = re.compile(rb"(?i)(?<![a-z])weak(?![a-z])")


class Includes:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._bits: dict[str, int] = {}  # for each path, and each spelling that leads to no file
        self._reach: dict[str, int] = {}
        self._direct, self._find, self._part = cache(self._read), cache(self._seek), cache(self._part_of)

    def visible(self, file: File, entities: list[Entity]) -> Meaning:
        """Which of some namesakes outside any class a name in `file` means."""
        own = [one for one in entities if one.file is file]
        if any(one.is_defined for one in own) and not any(map(_leaves_room, own)):
            return _meaning(file, [one for one in own if one.is_defined])
        entities = [one for one in entities if not self._is_hidden(file, one.file.path)] or entities
        entities = [one for one in entities if not self.is_private(one) or self._share_unit(file, one.file)] or [
            one for one in entities if one.file.folder == file.folder and self._is_included(file)
        ]
        defined = [one for one in entities if one.is_defined]
        if len({one.file for one in defined or entities}) > 1 or any(one.has(Trait.STATIC) for one in defined):
            return self._choose(file, entities)
        return _meaning(file, defined or entities)

    def _choose(self, file: File, entities: list[Entity]) -> Meaning:
        is_alone = len({one.file for one in entities}) == 1
        seen = [one for one in entities if is_alone or self.sees(file.path, one.file.path)]
        rest = [one for one in entities if one not in seen]
        inline, declared = [one for one in seen if one.is_defined], [one for one in seen if not one.is_defined]
        # Another part's headers are included by flags, so any of them may be.
        abroad = [one for one in rest if "/include/" in one.file.path and not self._is_inside(file, one.file)]
        if seen and self._is_inside_part(file, seen):
            abroad = []
        linked = [one for one in rest if one.is_defined and _is_linked(one)]
        if inline and not any(map(_leaves_room, (*seen, *abroad))):
            linked = []
        linked = self._narrowed(file, linked, declared, [one for one in rest if not one.is_defined])
        others = [one for one in abroad if one.is_defined and one not in linked]
        if not (inline or declared):
            others = [one for one in rest if one.is_defined and one not in linked]
        if len(near := [*linked, *others]) > 1 and self._is_inside_part(file, near):
            linked, others = ([one for one in some if self._is_inside(file, one.file)] for some in (linked, others))
        if not (found := [*inline, *linked, *others]):
            return _meaning(file, declared or entities)
        # What one unit includes twice is chosen by its configuration, as is a stub that stands beside a prototype.
        rivals: dict[object, set[File | None]] = defaultdict(set)
        for one in (*linked, *others):
            rivals[file.dialect.overloads and one.is_function and one.signature].add(one.file)
        return _meaning(file, found, sure=all(len(files) == 1 for files in rivals.values()) and not (inline and others))

    def _narrowed(self, file: File, linked: list[Entity], seen: list[Entity], unseen: list[Entity]) -> list[Entity]:
        """Without the definitions that answer to some other header's prototype than the one that `file` sees."""

        def answers(one: Entity, prototypes: list[Entity]) -> bool:
            return any(other.file is not one.file and self.sees(one.file.path, other.file.path) for other in prototypes)

        headers = [one for one in seen if not one.file.path.endswith(_UNITS)]
        if len(linked) < 2 or not headers:
            return linked
        same = [one for one in linked if answers(one, headers)]
        doubtful = [one for one in linked if one not in same and not answers(one, unseen)]
        return (
            same + [one for one in doubtful if not any(self._is_hidden(one.file, h.file.path) for h in headers)]
            or linked
        )

    def sees(self, path: str, other: str) -> bool:
        reach, bits = self._reached(path), self._bits
        ends = (other[match.end() :] for match in re.finditer("/", other) if "/include/" not in other)
        return any(name in bits and reach >> bits[name] & 1 for name in (other, *ends))

    def is_private(self, one: Entity) -> bool:
        """Whether only its own unit can name it."""
        return one.file.path.endswith(_UNITS) and not (one.is_defined and _is_linked(one))

    def may_share_unit(self, path: str, unit: str, including: list[str]) -> bool:
        """A quick test, by paths as far as it can be. `including` are the files that have the name of `unit`."""
        if path == unit or path in including or posixpath.dirname(path) == posixpath.dirname(unit):
            return True
        return path in self._direct(unit) or (not path.endswith(_UNITS) and self.sees(unit, path))

    def _share_unit(self, file: File, unit: File) -> bool:
        if file is unit or any(path.endswith(_UNITS) for path in self._direct(file.path)):
            return self.sees(file.path, unit.path)
        if file.path.endswith(_UNITS):
            return file.path in self._direct(unit.path)
        return self.sees(unit.path, file.path) or self.sees(file.path, unit.path)

    def _is_included(self, file: File) -> bool:
        """Whether some file includes this one, which may then use what its other includes define."""
        name = posixpath.basename(file.path)
        return not name.endswith(_UNITS) or any(file.path in self._direct(path) for path in self._program.paths(name))

    def _is_hidden(self, file: File, header: str) -> bool:
        """Whether the way to include that header leads from `file` to another."""
        _, is_public, spelling = f"/{header}".rpartition("/include/")
        return bool(is_public) and self._find(file.folder, spelling) not in (header, None)

    def _is_inside(self, file: File, other: File) -> bool:
        return file.path.startswith(self._part(other.folder))

    def _is_inside_part(self, file: File, entities: list[Entity]) -> bool:
        """Whether one of them is in the very part that `file` is in, and that is not the whole checkout."""
        part = self._part(file.folder)
        return bool(part) and any(self._part(one.file.folder) == part for one in entities)

    def _part_of(self, folder: str) -> str:
        is_part = folder and (self._program.index.checkout.root / folder / "include").is_dir()
        return f"{folder}/" if is_part else self._part(posixpath.dirname(folder)) if folder else ""

    def _seek(self, folder: str, spelling: str) -> str | None:
        for start in (folder, posixpath.join(folder, "include")):
            path = posixpath.normpath(posixpath.join(start, spelling))
            if self._program.exists(path):
                return path
        return self._find(posixpath.dirname(folder), spelling) if folder else None

    def _read(self, path: str) -> list[str]:
        """What a file includes. Reading its text is quicker than unpacking its facts."""
        known = self._program.files.get(path)
        text = known.source.data if known else self._program.index.text(path) if self._program.exists(path) else b""
        spellings = (one.decode("utf-8", "surrogateescape") for one in _INCLUDE.findall(text))
        return [self._find(posixpath.dirname(path), spelling) or spelling for spelling in spellings]

    def _reached(self, path: str) -> int:
        """A bit for the file and for each that it includes, directly or not."""
        if path not in self._reach:
            if path.endswith(_UNITS):  # its headers are worth remembering
                for header in self._direct(path):
                    if not header.endswith(_UNITS):
                        self._reached(header)
            reach, pending, met = 0, [path], {path}
            while pending:
                one = pending.pop()
                reach |= self._reach.get(one) or 1 << self._bits.setdefault(one, len(self._bits))
                if one not in self._reach:
                    pending += (new := [other for other in self._direct(one) if other not in met])
                    met.update(new)
            self._reach[path] = reach
        return self._reach[path]


def _meaning(file: File, entities: list[Entity], *, sure: bool = True) -> Meaning:
    meaning = Meaning.of(entities, sure=sure)
    has_no_overloads = meaning.sureness is Sureness.OVERLOADS and not file.dialect.overloads
    return meaning._replace(sureness=Sureness.ONE) if has_no_overloads else meaning


def _is_linked(one: Entity) -> bool:
    is_inline = (
        not one.file.path.endswith(_UNITS) and one.is_function and b"inline" in one.file.source.text_at(one.first_line)
    )
    return one.sort in (Sort.FUNCTION, Sort.VARIABLE) and not one.has(Trait.STATIC) and not is_inline


def _leaves_room(one: Entity) -> bool:
    """Whether it says that a definition elsewhere may be the one."""
    if one.is_defined:
        return one.is_function and bool(_WEAK.search(one.file.source.text_at(one.line)[: one.column]))
    return _is_linked(one) and not one.file.path.endswith(_UNITS)
