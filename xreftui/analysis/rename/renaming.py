"""One rename: which symbol it is about, where that stands, which files move, and what forbids the new name."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache

from xreftui.analysis.by_meaning import SIGNS, is_private_to_function
from xreftui.analysis.context import Context
from xreftui.analysis.names import is_particular
from xreftui.analysis.places import character, hit_at
from xreftui.analysis.rename.collisions import rivals
from xreftui.analysis.rename.family import Family, family
from xreftui.analysis.rename.identifiers import why_case_matters, why_no_name
from xreftui.analysis.rename.occurrence import Certainty, Move, Occurrence
from xreftui.analysis.rename.spellings import respelled, respellings
from xreftui.analysis.rename.trial import Trial
from xreftui.analysis.rename.verdicts import Judge, is_alias
from xreftui.analysis.sought import sought
from xreftui.languages.table import conventions_of
from xreftui.model.question import Hit, Question
from xreftui.model.reference import Kind, Symbol
from xreftui.semantics.entities import Entity, File
from xreftui.syntax.tree import Link, Sort, Trait

Lines = Mapping[str, Collection[int]]  # by path
Changes = Mapping[str, Sequence[Occurrence]]


class Renaming:
    """It is about what `question` means, or failing that, about what bears the word on `lines`.

    `admits` says which kinds of occurrence on those lines count. If they are several symbols, `symbols` lists them.
    """

    def __init__(
        self,
        context: Context,
        word: str,
        new: str,
        question: Question | None,
        lines: Lines | None = None,
        admits: Callable[[Kind], bool] = lambda kind: True,
    ) -> None:
        self._context, self._word, self._new, self._alias = context, word, new, None
        listed = list(self._on_lines(lines or {}, admits))
        if question and is_particular(question):
            entities = sought(context, question._replace(names=question.names[:1])).targets
            entities = [entity for entity in entities if entity in listed] or entities
            self._alias = self._alias_at(question, entities)
        else:
            entities = [entity for entity in listed if not is_private_to_function(entity)]
            entities = entities or ([] if self._has_outside_uses(lines or {}) else listed)
        families = self._families(entities, joins_overloads=not (question and question.place))
        self._family: Family = {entity: None for members in families for entity in members}
        self.symbols = sorted(map(self._symbol_of, families), key=lambda symbol: symbol[1:])
        self._judge = Judge(context, self._family, word, new, self._alias)
        self._respellings = {} if self._alias else respellings(context, self._family, word, new)
        self._other_judges = {old: Judge(context, self._family, old, to) for old, to in self._respellings.items()}
        self.occurrences = cache(self._occurrences)

    def _occurrences(self, path: str) -> list[Occurrence]:
        occurrences = self._judge.occurrences(path)
        for old, judge in self._other_judges.items():
            occurrences += respelled(judge.occurrences(path), old, self._respellings[old])
        return sorted(occurrences, key=lambda occurrence: occurrence[:2])

    def paths(self) -> list[str]:
        """The files in which the symbols may be named. What cannot be read of those is reported."""
        words = [self._word, *self._respellings]
        confined = [self._alias] if self._alias and not self._family else list(self._family)
        if confined and all(map(self._is_confined_to_file, confined)):
            paths = list(dict.fromkeys(entity.file.path for entity in confined))
        else:
            paths = self._context.paths_with(words)
        self._context.report_hidden_words(words, paths)
        return list(dict.fromkeys([*paths, *self._judge.in_longer_names]))

    def hit(self, path: str, line: int, kind: Kind) -> Hit:
        """That line as a row, for a query to judge."""
        return hit_at(self._context.source(path), line, kind)

    def moves(self) -> list[Move]:
        rules = self._context.resolver.rules
        paths = (path for e in self._family if not self._alias for path in rules(e.file).files_named_after(e))
        last_name = rf"(?<![^/]){re.escape(self._word)}(?=[./])(?!.*/{re.escape(self._word)}[./])"
        return [Move(path, re.sub(last_name, lambda _: self._new, path)) for path in dict.fromkeys(paths)]

    def objections(self, changes: Changes, *, is_whole: bool = True) -> list[str]:
        """Why definitions must not get that name. Unless the rename `is_whole`, the user has left some of it out."""
        certain = [
            path for path, some in changes.items() if any(o.certainty is Certainty.CERTAIN or o.defines for o in some)
        ]
        for conventions in dict.fromkeys(map(conventions_of, certain)):
            why = why_no_name(self._new, conventions) or why_case_matters(self._word, self._new, conventions, changes)
            if why:
                return [why]
        if len(self.symbols) > 1:
            return []
        return [*self._of_files()][:1] or [*self._of_rivals(changes)][:1] or self._of_trial(changes, is_whole)

    # Which symbol

    def _on_lines(self, lines: Lines, admits: Callable[[Kind], bool]) -> Iterator[Entity]:
        resolver = self._context.resolver
        for file, numbers in self._files(lines):
            for name in (sign + self._word for sign in SIGNS):
                for entity in file.named(name):
                    kind = Kind.DECLARATION if entity.has(Trait.DECLARATION) else Kind.DEFINITION
                    is_symbol = entity.sort not in (Sort.IMPORT, Sort.EXTENSION) and not entity.has(Trait.UNSPELLED)
                    if is_symbol and entity.definition.line in numbers and (admits(kind) or admits(Kind.OVERRIDE)):
                        yield entity
                for at in file.syntax.using(name):
                    if file.uses[at].line in numbers and admits(file.uses[at].kind):
                        resolution = resolver.resolve(file, at)
                        meant = resolution.entities if resolution.are_overloads else resolution.certain
                        yield from (entity for entity in meant if not entity.file.is_prelude)

    def _has_outside_uses(self, lines: Lines) -> bool:
        """Then a local of the same name is only a namesake."""
        return any(
            (use := file.uses[at]).line in numbers
            and use.link is not Link.LABEL
            and not any(not entity.file.is_prelude for entity in self._context.resolver.resolve(file, at).entities)
            for file, numbers in self._files(lines)
            for at in file.syntax.using(self._word)
        )

    def _files(self, lines: Lines) -> Iterator[tuple[File, Collection[int]]]:
        for path, numbers in lines.items():
            self._context.inquiry.progress("")
            if file := self._context.program.file(path):
                yield file, numbers

    def _alias_at(self, question: Question, entities: list[Entity]) -> Entity | None:
        """The import that gives the word to what the question means, if that has another name."""
        file = self._context.program.file(question.place.path) if question.place else None
        if file is None or any(entity.name.lstrip("".join(SIGNS)) == self._word for entity in entities):
            return None
        return next(filter(is_alias, file.named(self._word)), None)

    def _families(self, entities: list[Entity], *, joins_overloads: bool) -> list[Family]:
        if self._alias:
            return [dict.fromkeys(entities)] if entities else []
        families: list[Family] = []
        seen: set[Entity] = set()
        for entity in entities:
            self._context.inquiry.progress("")
            if entity in seen:
                continue
            members = family(self._context, [entity], joins_overloads=joins_overloads)
            for earlier in [e for e in families if not e.keys().isdisjoint(members)] if seen & members.keys() else ():
                families.remove(earlier)
                members = earlier | members
            families.append(members)
            seen.update(members)
        return families

    def _symbol_of(self, members: Family) -> Symbol:
        entity = min(members, key=lambda member: member.has(Trait.DECLARATION))
        symbol, function = self._context.symbol(entity), entity.parent
        is_local = function is not None and is_private_to_function(entity)
        return symbol._replace(name=f"{entity.name} in {function.qualified}") if is_local and function else symbol

    def _is_confined_to_file(self, entity: Entity) -> bool:
        has_label = entity.sort is Sort.PARAMETER and conventions_of(entity.file.path).labels
        return entity is self._alias or (is_private_to_function(entity) and not has_label)

    # What forbids the new name

    def _of_files(self) -> Iterator[str]:
        moves, program = self.moves(), self._context.program
        yield from (f"{move.new_path} exists already" for move in moves if move.new_path in program.paths)
        is_folder = any(posixpath.dirname(move.path) != posixpath.dirname(move.new_path) for move in moves)
        if is_folder or any(entity.sort is Sort.MODULE and not self._alias for entity in self._family):
            yield f"`{self._word}` is a module, whose files and imports would have to be renamed by hand"

    def _of_rivals(self, changes: Changes) -> Iterator[str]:
        bindings = (
            entity
            for path, occurrences in changes.items()
            if (file := self._context.program.file(path))
            for entity in file.named(self._word)
            if entity.sort is Sort.IMPORT and any(o.line == entity.definition.line for o in occurrences)
        )
        for entity in [*(() if self._alias else self._family), *bindings]:
            for rival in rivals(self._context.resolver, entity, entity.name.replace(self._word, self._new)):
                yield f"`{self._new}` would collide with {self._describe(rival)}"

    def _of_trial(self, changes: Changes, is_whole: bool) -> list[str]:
        is_whole = is_whole and all(o.certainty is Certainty.CERTAIN for some in changes.values() for o in some)
        trial = Trial(self._context, self._family, (self._word, self._new), changes, self.moves())
        for path, line in trial.broken_files():
            return [f"{path}:{line} would no longer parse"]
        for rival in trial.merged_definitions():
            return [f"`{self._new}` would collide with {self._describe(rival)}"]
        for fault in (*trial.captured_uses(), *trial.lost_uses(is_whole=is_whole)) if self._family else ():
            place = self._place(fault.path, fault.line, fault.column)
            if not fault.is_renamed:
                return [f"`{self._new}` would collide with the `{self._new}` at {place}, which would come to mean it"]
            if fault.would_mean:
                return [f"`{self._new}` would collide with {self._describe(fault.would_mean)}, as seen from {place}"]
            return [f"the use at {place} would no longer mean it"]
        return []

    def _describe(self, entity: Entity) -> str:
        if entity.file.is_prelude:
            return f"`{entity.qualified}`, which is outside the checkout"
        return (
            f"the `{entity.name}` at {self._place(entity.file.path, entity.definition.line, entity.definition.column)}"
        )

    def _place(self, path: str, line: int, column: int) -> str:
        return f"{path}:{line}:{character(self._context.source(path), line, column)}"
