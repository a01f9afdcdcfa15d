"""Which of some namesakes a file means, by what it includes and by what can be linked with it.

No configuration is assumed. Definitions that `#if` chooses between are *variants* of one symbol, and so are those that
one folder has for one prototype.
"""

import posixpath
import re
from functools import cache

from xreftui.languages.c.meaning.includes import Includes, is_unit
from xreftui.languages.c.meaning.written import is_defined, lowered, row_of
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.program import Program, Role
from xreftui.semantics.resolution import Resolution, one_of, one_symbol
from xreftui.syntax.tree import Flow, Sort, Trait

_WEAK = re.compile(r"(?i)(?<![a-z])weak(?![a-z])")
_EXPORTING = re.compile(r"\w*EXPORT_\w*")  # a macro that only makes a function known to other modules


def is_export(file: File, at: int) -> bool:
    use = file.uses[at]
    return use.flow is Flow.PASSED and use.target >= 0 and bool(_EXPORTING.fullmatch(file.uses[use.target].name))


def _specifiers(entity: Entity) -> str:
    definition, text = entity.definition, lowered(entity.file).columns.text
    return text.data[text.offset(row_of(entity).first_line) : definition.offset].decode("latin-1")


class Units:
    """Some files, arranged so that those which may share a unit with one are found without a look at each."""

    def __init__(self, paths: list[str]) -> None:
        self.order = {path: at for at, path in enumerate(paths)}
        self.headers = [path for path in paths if not is_unit(path)]
        self.by_folder: dict[str, list[str]] = {}
        for path in paths:
            self.by_folder.setdefault(posixpath.dirname(path), []).append(path)


def _is_undefined_first(entity: Entity) -> bool:
    """An `#undef` before a macro puts an end to the one that a header has."""
    if entity.sort is not Sort.MACRO:
        return False
    undefining = re.compile(rb"#[ \t]*undef[ \t]+%b\b" % re.escape(entity.name.encode("utf-8", "surrogateescape")))
    return bool(undefining.search(lowered(entity.file).columns.text.data, 0, entity.definition.offset))


class Linkage:
    def __init__(self, program: Program) -> None:
        self._program, self.includes = program, Includes(program)
        self.is_linked, self._leaves_room = cache(self._is_linked), cache(self._may_be_replaced)
        self.is_exported = cache(self._is_named_in_export)
        self._in_headers: dict[str, bool] = {}

    def _is_linked(self, entity: Entity) -> bool:
        """Whether the linker joins it with its namesakes in other units."""
        if entity.sort not in (Sort.FUNCTION, Sort.VARIABLE) or entity.has(Trait.STATIC):
            return False
        if is_unit(entity.file.path) or not entity.is_function:
            return True
        return not re.search("inline|constexpr|template", _specifiers(entity))

    def is_private(self, entity: Entity) -> bool:
        """Whether only its own unit can name it."""
        return is_unit(entity.file.path) and not (is_defined(entity) and self.is_linked(entity))

    def _may_be_replaced(self, entity: Entity) -> bool:
        """A weak definition, and a header's prototype, say that a definition elsewhere may be the one."""
        if is_defined(entity):
            return entity.is_function and bool(_WEAK.search(_specifiers(entity)))
        return self.is_linked(entity) and not is_unit(entity.file.path)

    def _is_named_in_export(self, entity: Entity) -> bool:
        return any(is_export(entity.file, at) for at in entity.file.syntax.using(entity.name))

    def is_seen(self, file: File, entity: Entity) -> bool:
        if entity.file.path == file.path or entity.file.is_prelude:
            return True
        if is_unit(entity.file.path):
            return self._share_unit(file, entity.file)
        path, header = file.path, entity.file.path
        return self.includes.sees(path, header) or self.includes.is_reached_in_own_part(path, header)

    def reachable(self, file: File, namesakes: list[Entity]) -> list[Entity]:
        """Without those that other units keep to themselves."""
        shared = [e for e in namesakes if not self.is_private(e) or self._share_unit(file, e.file)]
        return shared or [e for e in namesakes if e.file.folder == file.folder and self.is_included(file)]

    def meaning(self, file: File, namesakes: list[Entity]) -> Resolution | None:
        """They stand in one namespace, and are no overloads. None if the file can mean none of them."""
        own = [entity for entity in namesakes if entity.file.path == file.path]
        if any(map(is_defined, own)) and not any(map(self._leaves_room, own)):
            return one_symbol([*filter(is_defined, own), *self._stubs_beside(file, own, namesakes)])
        near = [entity for entity in namesakes if not self.includes.is_hidden(file.path, entity.file.path)]
        if not near:
            far = [entity for entity in namesakes if is_defined(entity) and not self.is_private(entity)]
            return one_of(far, f"whether `{far[0].file.path}` is built with this file") if far else None
        if not (reachable := self.reachable(file, near)):
            return None
        defined = list(filter(is_defined, reachable))
        is_one_file = len(_files(defined or reachable)) == 1
        if is_one_file and (len(_files(reachable)) == 1 or all(map(self.is_linked, defined))):
            # A macro may stand, in one configuration, for a function that is defined outside the checkout.
            is_only_macro = all(entity.sort is Sort.MACRO for entity in defined)
            return one_symbol(reachable if is_only_macro else defined)
        return self._choose(file, reachable)

    def _stubs_beside(self, file: File, own: list[Entity], namesakes: list[Entity]) -> list[Entity]:
        """What the file's headers put in the place of its own function or macro in another configuration."""
        if not any(entity.is_code for entity in own) or _is_undefined_first(own[0]):
            return []
        others = (e for e in namesakes if e.file.path != file.path and e.is_code and not is_unit(e.file.path))
        stubs = (entity for entity in others if is_defined(entity) and not self.is_linked(entity))
        return [entity for entity in stubs if self.includes.sees(file.path, entity.file.path)]

    def _choose(self, file: File, namesakes: list[Entity]) -> Resolution:
        """Among the definitions of several files."""
        includes, path = self.includes, file.path
        seen = [
            entity
            for entity in namesakes
            if includes.sees(path, entity.file.path) or includes.is_reached_in_own_part(path, entity.file.path)
        ]
        unseen = [entity for entity in namesakes if entity not in seen]
        part = includes.part_of(file.folder)
        if part and any(is_defined(entity) and entity.file.path.startswith(part) for entity in namesakes):
            unseen = [entity for entity in unseen if includes.is_in_part_of(path, entity.file.path)]
        inline, prototypes = list(filter(is_defined, seen)), [entity for entity in seen if not is_defined(entity)]
        # Another part's headers are included by flags, so any of them may be.
        abroad = [e for e in unseen if "/include/" in e.file.path and not includes.is_in_part_of(path, e.file.path)]
        has_room = not inline or any(map(self._leaves_room, (*seen, *abroad)))
        linked = self._linked_with(prototypes, unseen) if has_room else []
        others = [entity for entity in (abroad if seen else unseen) if is_defined(entity) and entity not in linked]
        is_answered = linked or any(entity.is_function for entity in inline)
        unanswered = [] if is_answered else list(filter(self._leaves_room, prototypes))[:1]
        meant = [*inline, *linked, *others, *unanswered] or prototypes or namesakes
        if self._are_variants([*linked, *others], prototypes) and not (inline and others):
            return one_symbol(meant)
        because = f"which `{meant[0].name}` is built with this file"
        usual = self._usual(file, inline, linked, prototypes) if seen else []
        return Resolution(tuple(usual), tuple(entity for entity in meant if entity not in usual), because=because)

    def _usual(self, file: File, inline: list[Entity], linked: list[Entity], prototypes: list[Entity]) -> list[Entity]:
        """As with a virtual method, the shared definition is the one that is named, and a part's may replace it."""
        shared = [entity for entity in linked if self.includes.is_in_part_of(file.path, entity.file.path)]
        shared = list(filter(self.is_exported, shared)) or shared
        public = [entity for entity in inline if "include/" in entity.file.path]
        return [*public, *shared] if self._are_variants(shared, prototypes) else []

    def _linked_with(self, prototypes: list[Entity], unseen: list[Entity]) -> list[Entity]:
        """The definitions in other units, without those that answer to some other header's prototype."""
        linked = [entity for entity in unseen if is_defined(entity) and self.is_linked(entity)]
        in_headers = [prototype for prototype in prototypes if not is_unit(prototype.file.path)]
        if len(linked) < 2 or not in_headers:
            return linked
        other_prototypes = [entity for entity in unseen if not is_defined(entity)]
        return [e for e in linked if self._answers(e, in_headers) or not self._answers(e, other_prototypes)] or linked

    def _are_variants(self, definitions: list[Entity], prototypes: list[Entity]) -> bool:
        if len(_files(definitions)) < 2:
            return True
        is_one_folder = len({entity.file.folder for entity in definitions}) == 1
        return is_one_folder and all(self.is_linked(e) and self._answers(e, prototypes) for e in definitions)

    def _answers(self, definition: Entity, prototypes: list[Entity]) -> bool:
        """Whether its file includes one of them."""
        headers = (prototype.file.path for prototype in prototypes if prototype.file.path != definition.file.path)
        return any(self.includes.sees(definition.file.path, header) for header in headers)

    # Units

    def may_share_unit(self, path: str, unit: str) -> bool:
        """A quick test, which reads the file at `path` only if it must."""
        if posixpath.dirname(path) == posixpath.dirname(unit) or path in self.includes.direct(unit):
            return True
        if is_unit(path):
            return path in self._including(unit) or self._includes_by_header(path, unit)
        return self.includes.sees(unit, path)

    def sharing_unit(self, files: Units, unit: str) -> list[str]:
        """Those of which `may_share_unit` holds."""
        beside = set(files.by_folder.get(posixpath.dirname(unit), ()))
        if len(beside) < len(files.order):
            linked = [*self.includes.direct(unit), *self._including(unit), *files.headers]
            linked += files.order if self._is_in_header(unit) else ()
            beside.update(path for path in linked if path in files.order and self.may_share_unit(path, unit))
        return sorted(beside, key=files.order.__getitem__)

    def _share_unit(self, file: File, unit: File) -> bool:
        includes = self.includes
        if file.path == unit.path:
            return True
        if any(map(is_unit, includes.direct(file.path))) and includes.sees(file.path, unit.path):
            return True
        if is_unit(file.path):
            return file.path in includes.direct(unit.path) or self._includes_by_header(file.path, unit.path)
        return includes.sees(unit.path, file.path) or includes.sees(file.path, unit.path)

    def _including(self, unit: str) -> list[str]:
        """The files that include one of its name, and perhaps others."""
        return self._program.having(posixpath.basename(unit), Role.INCLUDED)

    def _includes_by_header(self, path: str, unit: str) -> bool:
        return self._is_in_header(unit) and self.includes.sees(path, unit)

    def _is_in_header(self, unit: str) -> bool:
        """Whether a header includes it, as that of a test suite may, to reach what is static."""
        if unit not in self._in_headers:
            headers = (path for path in self._including(unit) if not is_unit(path))
            self._in_headers[unit] = any(unit in self.includes.direct(header) for header in headers)
        return self._in_headers[unit]

    def is_included(self, file: File) -> bool:
        """Whether some file includes this one, which may then use what that file's other includes define."""
        naming = self._including(file.path) if is_unit(file.path) else None
        return naming is None or any(file.path in self.includes.direct(path) for path in naming)


def _files(entities: list[Entity]) -> set[str]:
    return {entity.file.path for entity in entities}
