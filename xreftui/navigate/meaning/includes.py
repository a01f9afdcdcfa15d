"""Which definitions a C or C++ file can mean, by what it includes and what can be linked with it.

No compiler flags are known. An include is sought in each folder above the file, and in `include` there. A folder
that has an `include` of its own is a *part* of the checkout, such as one architecture, and is seen whole only from
inside.
"""

import os
import posixpath
import re
from collections import defaultdict
from functools import cache

from xreftui.model.reference import decode
from xreftui.navigate.meaning.dialects import EXPORTING
from xreftui.navigate.meaning.entities import Entity, File, Meaning, Sureness
from xreftui.navigate.meaning.program import Program
from xreftui.syntax.tree import Flow, Sort, Trait

_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*[<"]([^<>"\n]+)')
_UNITS = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cu")
_COPIES = 4  # headers of the same names, by which two parts are known to be built apart
_WEAK = re.compile(rb"(?i)(?<![a-z])weak(?![a-z])")


class Includes:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._bits: dict[str, int] = {}  # for each path, and each spelling that leads to no file
        self._reach: dict[str, int] = {}
        self._lost: dict[str, int] = defaultdict(int)  # the bits of such spellings, by their folders
        self._are_apart, self._headers = cache(self._have_copies), cache(self._list_headers)
        self._direct, self._find, self._part = cache(self._read), cache(self._seek), cache(self._part_of)

    def visible(self, file: File, entities: list[Entity]) -> Meaning:
        """Which of some namesakes outside any class a name in `file` means."""
        own = [one for one in entities if one.file is file]
        if (defined := [one for one in own if one.is_defined]) and not any(map(_leaves_room, own)):
            return _meaning(file, [*defined, *self._beside(file, defined, entities)])
        if not (near := [one for one in entities if not self._is_hidden(file, one.file)]):
            return Meaning.of([one for one in entities if one.is_defined and not self.is_private(one)], sure=False)
        entities = near
        entities = [one for one in entities if not self.is_private(one) or self._share_unit(file, one.file)] or [
            one for one in entities if one.file.folder == file.folder and self._is_included(file)
        ]
        defined = [one for one in entities if one.is_defined]
        if len({one.file for one in defined or entities}) > 1 or (
            len({one.file for one in entities}) > 1 and not all(map(_is_linked, defined))
        ):
            return self._choose(file, entities)
        return _meaning(file, defined or entities)

    def _beside(self, file: File, own: list[Entity], entities: list[Entity]) -> list[Entity]:
        """What the file's headers add to its own functions: a stub for another configuration, or an overload."""
        scopes = {one.scope for one in own if one.is_function}

        def can_stand_beside(one: Entity) -> bool:
            if one.sort is not Sort.MACRO and not (one.is_function and one.scope in scopes):
                return False
            return not _is_linked(one) or (
                file.dialect.overloads and all(one.signature != each.signature for each in own)
            )

        others = [one for one in entities if scopes and one.file is not file and can_stand_beside(one)]
        seen = [one for one in others if not one.file.path.endswith(_UNITS) and self.sees(file.path, one.file.path)]
        declared = {one.signature for one in seen if not one.is_defined}
        linked = [one for one in others if one not in seen and _is_linked(one) and one.signature in declared]
        return [one for one in (*seen, *linked) if one.is_defined]

    def _choose(self, file: File, entities: list[Entity]) -> Meaning:
        seen = [one for one in entities if self.sees(file.path, one.file.path) or self._is_own_header(file, one.file)]
        rest = [one for one in entities if one not in seen]
        if (part := self._part(file.folder)) and any(
            one.is_defined and one.file.path.startswith(part) for one in entities
        ):
            rest = [one for one in rest if self._is_inside(file, one.file)]
        inline, declared = [one for one in seen if one.is_defined], [one for one in seen if not one.is_defined]
        # Another part's headers are included by flags, so any of them may be.
        abroad = [one for one in rest if "/include/" in one.file.path and not self._is_inside(file, one.file)]
        has_room = not inline or any(map(_leaves_room, (*seen, *abroad)))
        linked = [one for one in rest if one.is_defined and _is_linked(one)] if has_room else []
        linked = self._narrowed(linked, declared, [one for one in rest if not one.is_defined])
        others = [one for one in (abroad if seen else rest) if one.is_defined and one not in linked]
        unanswered = [] if linked or any(one.is_function for one in inline) else list(filter(_leaves_room, declared))
        found = [*inline, *linked, *others, *unanswered[:1]] or declared or entities
        if self._are_variants(file, [*linked, *others], declared) and not (inline and others):
            return _meaning(file, found)
        # As with a virtual method, the shared definition is the one that is named, and others may replace it.
        shared = [one for one in linked if self._is_inside(file, one.file)]
        shared = [one for one in shared if _is_exported(one)] or shared
        usual = [*(one for one in inline if "include/" in one.file.path), *shared]
        if not (usual and seen and self._are_variants(file, shared, declared)):
            return _meaning(file, found, sure=False)
        replacements = tuple(one for one in found if one not in usual)
        return _meaning(file, usual)._replace(candidates=(*usual, *replacements), replacements=replacements)

    def _are_variants(self, file: File, definitions: list[Entity], prototypes: list[Entity]) -> bool:
        """Whether they are one for each overload, or all that one folder has for a prototype."""
        places: dict[object, set[object]] = defaultdict(set)
        for one in definitions:
            is_variant = len(definitions) > 1 and _is_linked(one) and self._answers(one, prototypes)
            overload = file.dialect.overloads and one.is_function and one.signature
            places[overload].add(one.file.folder if is_variant else one.file)
        return all(len(some) == 1 for some in places.values())

    def _answers(self, one: Entity, prototypes: list[Entity]) -> bool:
        return any(other.file is not one.file and self.sees(one.file.path, other.file.path) for other in prototypes)

    def _narrowed(self, linked: list[Entity], seen: list[Entity], unseen: list[Entity]) -> list[Entity]:
        """Without the definitions that answer to some other header's prototype than those that are seen."""
        headers = [one for one in seen if not one.file.path.endswith(_UNITS)]
        if len(linked) < 2 or not headers:
            return linked
        return [one for one in linked if self._answers(one, headers) or not self._answers(one, unseen)] or linked

    def sees(self, path: str, other: str) -> bool:
        reach, bits = self._reached(path), self._bits
        ends = (other[match.end() :] for match in re.finditer("/", other) if "/include/" not in other)
        return any(name in bits and reach >> bits[name] & 1 for name in (other, *ends))

    def is_private(self, one: Entity) -> bool:
        """Whether only its own unit can name it."""
        return one.file.path.endswith(_UNITS) and not (one.is_defined and _is_linked(one))

    def may_share_unit(self, path: str, unit: str) -> bool:
        """A quick test, that reads the file at `path` only if it must."""
        if posixpath.dirname(path) == posixpath.dirname(unit) or path in self._direct(unit):
            return True
        is_header = not path.endswith(_UNITS)
        return self.sees(unit, path) if is_header else path in self._program.paths(posixpath.basename(unit))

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

    def _is_hidden(self, file: File, other: File) -> bool:
        """Whether it is in a part that has its own copy of the file's headers, or is such a copy itself."""
        _, is_public, spelling = f"/{other.path}".rpartition("/include/")
        if is_public and self._find(file.folder, spelling) not in (other.path, None):
            return True
        return self._are_apart(self._part(file.folder), self._part(other.folder))

    def _have_copies(self, own: str, other: str) -> bool:
        if own.startswith(other):
            return False
        around = [own[:end] for end in range(len(own) + 1) if own[:end] == self._part(own[:end].rstrip("/"))]
        shared = max(len(self._headers(other) & self._headers(part)) for part in around)
        return shared >= _COPIES or self._are_apart(own, self._part(posixpath.dirname(other.rstrip("/"))))

    def _list_headers(self, part: str) -> set[str]:
        """Those that are one or two levels down."""
        top = f"{self._program.index.checkout.root}/{part}include"
        found = set(names := _listed(top))
        found.update(f"{name}/{inner}" for name in names if "." not in name for inner in _listed(f"{top}/{name}"))
        return {name for name in found if "." in name}

    def _is_inside(self, file: File, other: File) -> bool:
        return file.path.startswith(self._part(other.folder))

    def _is_own_header(self, file: File, other: File) -> bool:
        """Whether shared headers may lead back to it, in the file's own part, by a spelling that each part answers."""
        part = self._part(other.folder)
        is_own = bool(part) and file.path.startswith(part) and other.path.startswith(f"{part}include/")
        return is_own and self._is_spelled(file.path, other.folder.removeprefix(f"{part}include/") + "/")

    def _is_spelled(self, path: str, folder: str) -> bool:
        """Whether some include that leads to no file, in all that the file includes, starts with that folder."""
        return bool(self._reached(path) & self._lost.get(folder, 0))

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
        if known := self._program.files.get(path):
            spellings = [one.module for one in known.source.facts.imports]
        else:
            text = self._program.index.text(path) if self._program.exists(path) else b""
            spellings = [decode(one) for one in _INCLUDE.findall(text)]
        found = {spelling: self._find(posixpath.dirname(path), spelling) for spelling in spellings}
        for spelling in (spelling for spelling, other in found.items() if not other):
            self._lost[spelling.rpartition("/")[0] + "/"] |= 1 << self._bits.setdefault(spelling, len(self._bits))
        return [other or spelling for spelling, other in found.items()]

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


def _listed(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _is_linked(one: Entity) -> bool:
    is_inline = (
        not one.file.path.endswith(_UNITS) and one.is_function and b"inline" in one.file.source.text_at(one.first_line)
    )
    return one.sort in (Sort.FUNCTION, Sort.VARIABLE) and not one.has(Trait.STATIC) and not is_inline


def _is_exported(one: Entity) -> bool:
    uses = (use for use in map(one.file.use, one.file.using(one.name)) if use.flow is Flow.PASSED)
    return any(re.fullmatch(EXPORTING, one.file.use(use.target).name) for use in uses)


def _leaves_room(one: Entity) -> bool:
    """Whether it says that a definition elsewhere may be the one."""
    if one.is_defined:
        return one.is_function and bool(_WEAK.search(one.file.source.text_at(one.line)[: one.column]))
    return _is_linked(one) and not one.file.path.endswith(_UNITS)
