"""Makes a rename in memory, resolves the result, and finds each use whose meaning it would change."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from operator import add
from typing import NamedTuple

from xreftui.analysis.by_meaning import SIGNS
from xreftui.analysis.catalogs import Overlay
from xreftui.analysis.context import Context
from xreftui.analysis.rename.family import Family
from xreftui.analysis.rename.occurrence import Move, Occurrence
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.resolution import Resolution
from xreftui.semantics.symbols import symbol_of
from xreftui.semantics.usages import files_to_search, usages_by_file
from xreftui.source.source import Source

_Identity = tuple[str, int, bool]  # of a definition before the rename: its file, its offset, and whether it is a member


class Fault(NamedTuple):
    """A use that would mean something else. Its place is that before the rename."""

    path: str
    line: int
    column: int
    would_mean: Entity | None  # in the renamed code; None for nothing in the checkout
    is_renamed: bool  # or else it has the new name already, and the symbol would capture it


class _Edited:
    """A file's new text, and the way from an offset in that to the same place in the old."""

    def __init__(self, source: Source, occurrences: Sequence[Occurrence], old: str, new: str) -> None:
        self.path, occurrences = source.path, sorted(occurrences, key=lambda occurrence: occurrence[:2])
        old_lengths = [len((occurrence.other_word or old).encode()) for occurrence in occurrences]
        spans = sorted(
            (source.line_offsets[o.line - 1] + o.column, o.form.format(old=old, new=new).encode()) for o in occurrences
        )
        self.starts = [start for start, _ in spans]
        gaps = zip([0, *map(add, self.starts, old_lengths)], [*self.starts, len(source.data)], strict=True)
        kept = [source.data[start:end] for start, end in gaps]
        self.text = kept[0] + b"".join(text + rest for (_, text), rest in zip(spans, kept[1:], strict=True))
        self._growth = [
            0,
            *accumulate(len(text) - length for (_, text), length in zip(spans, old_lengths, strict=True)),
        ]
        self.respellings = {o.other_word: o.form.format() for o in occurrences if o.other_word}
        self._new_starts = [start + grown for start, grown in zip(self.starts, self._growth, strict=False)]
        self._lengths = [len(text) for _, text in spans]

    def has_changed(self, offset: int) -> bool:
        """Whether the name at an offset of the new text is a new one. It may begin with a sign."""
        return not {self.old_offset(offset), self.old_offset(offset + 1)}.isdisjoint(self.starts)

    def old_offset(self, offset: int) -> int:
        """An offset within a new name becomes the start of the old one."""
        before = bisect_right(self._new_starts, offset)
        if before and offset < self._new_starts[before - 1] + self._lengths[before - 1]:
            return self.starts[before - 1]
        return offset - self._growth[before]


class Trial:
    def __init__(
        self,
        before: Context,
        family: Family,
        names: tuple[str, str],
        changes: Mapping[str, Sequence[Occurrence]],
        moves: Sequence[Move],
    ) -> None:
        """`names` are the old word and the new."""
        self._before, self._family, (self._old, self._new), self._new_paths = before, family, names, dict(moves)
        edited = (_Edited(before.source(path), changes.get(path, ()), *names) for path in {*changes, *self._new_paths})
        self._edited = {self._new_paths.get(file.path, file.path): file for file in edited}
        texts = {path: file.text for path, file in self._edited.items()}
        self._after = Context(Overlay(before.catalog, texts, self._new_paths.keys()), before.inquiry)
        self._renamed = {_identity(entity) for entity in family}

    def broken_files(self) -> Iterator[tuple[str, int]]:
        """Those that would no longer parse, each with the line."""
        for path, edited in self._edited.items():
            spans = set(self._after.source(path).facts.broken) - set(self._before.source(edited.path).facts.broken)
            yield from [(edited.path, min(spans)[0])] if spans else []

    def merged_definitions(self) -> Iterator[Entity]:
        """Those that have the new name already, and that would become one symbol with what is renamed."""
        for path in self._edited:
            file = self._after.program.file(path)
            for entity in filter(self._is_renamed, file.named(self._new) if file else ()):
                parts = symbol_of(self._after.resolver, entity)
                yield from (part for part in parts if part.name == self._new and self._was_written_so(part))

    def lost_uses(self, *, is_whole: bool) -> Iterator[Fault]:
        """Unless the rename `is_whole`, a use may be left behind, or come to mean nothing, by the user's own choice."""
        for _, usages in usages_by_file(self._before.resolver, list(self._family), self._before.cancelled):
            for file, at, _, match in usages:
                use, edited = file.uses[at], self._edited.get(self._new_paths.get(file.path, file.path))
                is_changed = edited is not None and any(use.offset + sign in edited.starts for sign in (0, 1))
                is_left = not is_changed and use.is_spelled and use.name.lstrip("".join(SIGNS)) == self._old
                if is_left or not (match.is_certain or is_changed):
                    continue
                meant = self._meaning_after(file, at)
                other = next((entity for entity in meant.certain if not self._got_new_name(entity)), None)
                is_kept = any(map(self._is_renamed, meant.entities))
                was_alone = set(self._before.resolver.resolve(file, at).entities) <= self._family.keys()
                if (other and (was_alone or not is_kept)) or (is_whole and match.is_certain and not is_kept):
                    yield Fault(file.path, use.line, use.column, other, is_renamed=True)

    def captured_uses(self) -> Iterator[Fault]:
        """Those that have the new name already, and that would come to mean the symbol."""
        program, resolver = self._after.program, self._before.resolver
        searched = {path for entity in self._family for path in files_to_search(resolver, entity, entity.name)}
        is_confined = all(entity.is_local and not entity.is_member for entity in self._family)
        reaches = [resolver.rules(entity.file).reach(entity) for entity in self._family]
        paths = searched if is_confined or None not in reaches else self._before.program.having(self._new)
        families = {entity.file.dialect.family for entity in self._family}
        for file in (file for family in families for file in self._before.program.files_among(sorted(paths), family)):
            for at in (at for sign in SIGNS for at in file.syntax.using(sign + self._new)):
                if program.file(self._new_paths.get(file.path, file.path)):
                    meant = self._meaning_after(file, at)
                    if captor := next((entity for entity in meant.entities if self._is_renamed(entity)), None):
                        yield Fault(file.path, file.uses[at].line, file.uses[at].column, captor, is_renamed=False)

    def _meaning_after(self, file: File, at: int) -> Resolution:
        use, path = file.uses[at], self._new_paths.get(file.path, file.path)
        after, edited = self._after.program.file(path), self._edited.get(path)
        respelled = edited.respellings.get(use.name, use.name) if edited else use.name
        names = dict.fromkeys([use.name.replace(self._old, self._new), respelled, use.name])
        for other in (other for name in names for other in (after.syntax.using(name) if after else ())):
            assert after
            twin = after.uses[other]
            if (edited.old_offset(twin.offset) if edited else twin.offset) == use.offset and twin.link is use.link:
                return self._after.resolver.resolve(after, other)
        return Resolution()

    def _got_new_name(self, entity: Entity) -> bool:
        """It is renamed, or a definition in doubt that the trial has changed as well."""
        edited = None if entity.file.is_prelude else self._edited.get(entity.file.path)
        is_changed = edited is not None and edited.has_changed(entity.definition.offset)
        return self._is_renamed(entity) or (is_changed and entity.name.endswith(self._new))

    def _was_written_so(self, entity: Entity) -> bool:
        """Whether its file spelled that name before the rename too. Of one that a macro makes, that is not known."""
        return entity.file is self._after.program.file(entity.file.path) and not self._got_new_name(entity)

    def _is_renamed(self, entity: Entity) -> bool:
        """Of a definition in the renamed code."""
        edited = None if entity.file.is_prelude else self._edited.get(entity.file.path)
        if edited is None:
            return _identity(entity) in self._renamed
        return (edited.path, edited.old_offset(entity.definition.offset), entity.is_member) in self._renamed


def _identity(entity: Entity) -> _Identity:
    return entity.file.path, entity.definition.offset, entity.is_member
