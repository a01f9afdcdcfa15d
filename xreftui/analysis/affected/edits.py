"""Which definitions differ between two texts of a file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from xreftui.model.reference import Kind
from xreftui.semantics.entities import Entity, File
from xreftui.source.source import Source
from xreftui.syntax.tree import Sort, Trait

ADDED, MODIFIED, DELETED = "added", "modified", "deleted"
_NO_UNITS = (Sort.IMPORT, Sort.PARAMETER, Sort.TYPE_PARAMETER, Sort.NAMESPACE, Sort.MODULE)
_PUNCTUATION = b" \t\r,;{}()"


class Edit(NamedTuple):
    """Of one definition. The file's module stands for the code outside all of them."""

    old: Entity | None
    new: Entity | None

    @property
    def label(self) -> str:
        return ADDED if self.old is None else DELETED if self.new is None else MODIFIED


class Version:
    """A text, divided among the definitions that hold it: each has what none inside it has."""

    def __init__(self, file: File, source: Source) -> None:
        self.file, self._source = file, source
        entities = map(file.entity, range(len(file.syntax.definitions)))
        units = sorted(filter(_is_unit, entities), key=lambda entity: entity.definition.offset)
        self.texts: dict[Entity, list[bytes]] = {entity: [] for entity in (file.entity(0), *units)}
        self._import_lines = {use.line for use in file.uses if use.is_import} | {
            line for line, _ in file.syntax.modules
        }
        holders: dict[int, Entity] = {}
        named: dict[int, list[Entity]] = defaultdict(list)
        for unit in sorted(units, key=lambda unit: unit.definition.first_line - unit.definition.last_line):
            holders |= dict.fromkeys(range(unit.definition.first_line, unit.definition.last_line + 1), unit)
        for unit in units:
            named[unit.definition.line].append(unit)
        for line in range(1, len(source.line_offsets)):
            self._divide(line, holders.get(line, file.entity(0)), named.get(line, []))

    def _divide(self, line: int, holder: Entity, named: list[Entity]) -> None:
        """Where several are named on a line, each has the text from its name to the next."""
        text = self._source.text_at(line)
        if len(named) > 1:
            columns = [0, *(unit.definition.column for unit in named[1:]), len(text)]
            for unit, start, end in zip(named, columns, columns[1:], strict=False):
                self.texts[unit].append(text[start:end].strip(_PUNCTUATION))
        elif holder.is_code or holder.is_data:
            self.texts[holder].append(text.rstrip(b",") if holder.is_data else text)
        elif (code := self._without_comments(line).strip(_PUNCTUATION)) and line not in self._import_lines:
            self.texts[holder].append(code)

    def _without_comments(self, line: int) -> bytes:
        start, text = self._source.line_offsets[line - 1], self._source.text_at(line)
        words = re.finditer(rb"\S+", text)
        return b" ".join(w[0] for w in words if self._source.literal_at(start + w.start()) is not Kind.COMMENT)

    def imports(self) -> set[tuple[str, ...]]:
        """Each name that is imported, with where it comes from."""
        chains: set[tuple[str, ...]] = {(term.spelling,) for _, term in self.file.syntax.modules}
        for use in (use for use in self.file.uses if use.is_import):
            alias = self.file.entity(use.initialises).name if use.initialises >= 0 else ""
            source = (
                self.file.uses[use.receiver].name
                if isinstance(use.receiver, int)
                else getattr(use.receiver, "spelling", "")
            )
            chains.add((source, use.name, alias))
        return chains


def _is_unit(entity: Entity) -> bool:
    """A function inside another is a part of that, unless it is a test in a group."""
    if not entity.name or entity.sort in _NO_UNITS or entity.has(Trait.IMPLIED):
        return False
    around = (owner for owner in entity.file.owners_around(entity.definition.scope) if owner.is_code)
    return all(owner.has(Trait.UNBOUND) and owner.name for owner in around) and (entity.is_code or not entity.is_local)


def edits(old: Version | None, new: Version | None) -> Iterator[Edit]:
    """Namesakes, such as overloads, are paired by their texts first, and then by their order."""
    before, after = _by_name(old), _by_name(new)
    for name in {**before, **after}:
        olds, news = before.get(name, {}), after.get(name, {})
        changed_olds = [entity for entity, text in olds.items() if text not in news.values()]
        changed_news = [entity for entity, text in news.items() if text not in olds.values()]
        for position in range(max(len(changed_olds), len(changed_news))):
            edit = Edit(*(some[position] if position < len(some) else None for some in (changed_olds, changed_news)))
            if name[1] is not Sort.MODULE or edit.new is None or news[edit.new] or edit.old:
                yield edit
    is_same_at_top = old and new and old.texts[old.file.entity(0)] == new.texts[new.file.entity(0)]
    if old and new and is_same_at_top and not old.imports() <= new.imports():  # one more import changes no old code
        yield Edit(old.file.entity(0), new.file.entity(0))


def _by_name(version: Version | None) -> dict[tuple[str, Sort], dict[Entity, list[bytes]]]:
    named: dict[tuple[str, Sort], dict[Entity, list[bytes]]] = defaultdict(dict)
    for entity, text in version.texts.items() if version else ():
        named[entity.qualified, entity.sort][entity] = text
    return named
