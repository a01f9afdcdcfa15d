"""Turns the occurrences of a symbol on listed lines into edits."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache

from xreftui.analysis.rename.occurrence import Certainty, Occurrence
from xreftui.analysis.rename.renaming import Renaming
from xreftui.checkout.paths.words import occurrences
from xreftui.languages.table import conventions_of
from xreftui.model.errors import XreftuiError
from xreftui.model.languages import is_prose
from xreftui.model.reference import Kind, decode
from xreftui.rewrite.plan import Edit, Splice
from xreftui.rewrite.text import SourceFile


class Replacement:
    def __init__(
        self,
        renaming: Renaming,
        word: str,
        text: str,
        admits: Callable[[Kind], bool],
        vouched: Mapping[int, int],
        check: Callable[[], None],
    ) -> None:
        """`admits` says whether the filter keeps a kind. `vouched` has the column, or 0, of each row that a compiler
        has resolved. `check` raises to abandon the work."""
        self.renaming, self.check, self.occurrences = renaming, check, renaming.occurrences
        self.namesakes = 0  # that have been left on the lines so far
        self.word, self.text, self._admits, self._vouched = word, text, admits, vouched
        self._by_line = cache(self._find_by_line)
        self._planned: set[tuple[str, int]] = set()  # by real path, since a link lists a file twice

    def edits(self, files: Iterable[tuple[SourceFile | None, list[Edit]]]) -> list[Edit]:
        """`files` is what `listed_lines` gives."""
        edits: list[Edit] = []
        for file, lines in files:
            self.check()
            by_line = self._by_line(lines[0].path)
            for line in lines:
                if file is None or line.fault:
                    edits += self._unchangeable(line, by_line[line.line])
                elif (file.real, line.line) not in self._planned:
                    self._planned.add((file.real, line.line))
                    edits += self._edits_of_line(file, line, by_line[line.line])
        return edits

    def objections_to_name(self, edits: list[Edit], *, is_whole: bool) -> list[str]:
        """Any text may replace a use, so there are none unless one of `edits` renames a definition."""
        if not any(edit.defines for edit in edits):
            return []
        changes: dict[str, list[Occurrence]] = defaultdict(list)
        for edit in (edit for edit in edits if not edit.prose):
            columns = {splice.start for splice in edit.splices}
            on_line = self._by_line(edit.path).get(edit.line, ())
            changes[edit.path] += [o for o in on_line if o.column in columns or (edit.fault and self._is_wanted(o))]
        return self.renaming.objections(changes, is_whole=is_whole)

    def _find_by_line(self, path: str) -> dict[int, list[Occurrence]]:
        by_line = defaultdict(list)
        for occurrence in self.occurrences(path):
            by_line[occurrence.line].append(occurrence)
        return by_line

    def _unchangeable(self, line: Edit, known: list[Occurrence]) -> Iterator[Edit]:
        """A line that cannot be changed is in the way only if it would have been."""
        wanted = [occurrence for occurrence in known if self._is_wanted(occurrence)]
        if known and not wanted:
            return
        is_code = any(occurrence.certainty is not Certainty.PROSE for occurrence in wanted)
        if is_code or not (known or is_prose(line.path)):
            yield replace(line, defines=any(occurrence.defines for occurrence in wanted))
        else:
            yield replace(line, prose=_prose_of(wanted[0]) if wanted else "comments")

    def _edits_of_line(self, file: SourceFile, line: Edit, known: list[Occurrence]) -> Iterator[Edit]:
        """One for what is certain, one for what is possible, and one each for its comments and its strings."""
        try:
            word = file.spelling(self.word)
        except XreftuiError as error:
            yield replace(line, fault=str(error))
            return
        on_line = self._on_line(line, word, known)
        if not on_line and line.doubts and line.doubts != ("linked",):
            yield replace(line, fault=f"{self.word} is no longer on the line")
        self.namesakes += sum(occurrence.certainty is Certainty.NAMESAKE for occurrence in on_line)
        alike: dict[tuple[Certainty, str], list[Occurrence]] = defaultdict(list)
        for occurrence in filter(self._is_wanted, on_line):
            alike[occurrence.certainty, _prose_of(occurrence)].append(occurrence)
        for (certainty, prose), some in alike.items():
            edit = replace(line, prose=prose, cause=some[0].cause, defines=any(o.defines for o in some))
            edit.doubts += ("possible",) if certainty is Certainty.POSSIBLE else ()
            try:
                edit.splices = [self._splice(file, occurrence, len(word)) for occurrence in some]
            except XreftuiError as error:
                edit.fault = str(error)
            yield edit

    def _on_line(self, line: Edit, word: bytes, known: list[Occurrence]) -> list[Occurrence]:
        """Each place where the line, as it is to be written, has the word."""
        starts = list(occurrences(word, line.old))
        if conventions_of(line.path).dollar_is_a_letter:
            starts = [at for at in starts if b"$" not in (line.old[at - 1 : at], line.old[at + len(word) :][:1])]
        certain = (o.column for o in known if o.certainty is Certainty.CERTAIN)  # which may be parts of longer names
        respelled = (o.column for o in known if o.other_word and line.old.startswith(o.other_word.encode(), o.column))
        starts = sorted({*starts, *respelled, *(column for column in certain if line.old.startswith(word, column))})
        unknown = Occurrence(line.line, 0, Kind.UNKNOWN, Certainty.POSSIBLE, "the line could not be classified")
        if is_prose(line.path):
            unknown = unknown._replace(certainty=Certainty.PROSE, cause="")
        by_column = {occurrence.column: occurrence for occurrence in known}
        on_line = [by_column.get(start) or unknown._replace(column=start) for start in starts]
        return [self._with_compilers_word(line, occurrence, len(on_line) == 1) for occurrence in on_line]

    def _with_compilers_word(self, line: Edit, occurrence: Occurrence, is_alone: bool) -> Occurrence:
        """A compiler settles what a use means. Where it contradicts the syntax, the user does."""
        columns = [self._vouched[ref] for ref in line.refs if ref in self._vouched]
        if not (columns and (is_alone or len(decode(line.old[: occurrence.column])) + 1 in columns)):
            return occurrence
        if occurrence.certainty is Certainty.NAMESAKE:
            return occurrence._replace(certainty=Certainty.POSSIBLE, cause="by syntax it means a namesake")
        is_plain_use = not (occurrence.defines or _prose_of(occurrence)) and occurrence.form == "{new}"
        return occurrence._replace(certainty=Certainty.CERTAIN, cause="") if is_plain_use else occurrence

    def _is_wanted(self, occurrence: Occurrence) -> bool:
        return occurrence.certainty is not Certainty.NAMESAKE and self._admits(occurrence.kind)

    def _splice(self, file: SourceFile, occurrence: Occurrence, length: int) -> Splice:
        text = occurrence.form.format(old=self.word, new=self.text)
        length = len(file.spelling(occurrence.other_word)) if occurrence.other_word else length
        return Splice(occurrence.column, occurrence.column + length, file.spelling(text))


def _prose_of(occurrence: Occurrence) -> str:
    if occurrence.kind is Kind.STRING:
        return "strings"
    return "comments" if occurrence.certainty is Certainty.PROSE else ""
