"""The one class that the rest of a rewrite asks."""

from collections.abc import Callable, Collection, Mapping

from xreftui.index.index import Index
from xreftui.model.question import Hit, Inquiry, Place, Question
from xreftui.model.reference import Kind, Symbol
from xreftui.navigate.meaning.linker import Linker, without_index
from xreftui.navigate.meaning.occurrences import MOST_BYTES_UNINDEXED
from xreftui.navigate.meaning.program import Program
from xreftui.navigate.places import hit_at
from xreftui.rewrite.meanings.collisions import collisions
from xreftui.rewrite.meanings.subject import Subject
from xreftui.rewrite.meanings.verdicts import Judge
from xreftui.rewrite.occurrence import Occurrence


class Meanings:
    """Ask for `symbols` first. The other methods speak of the symbols that it gave."""

    def __init__(self, index: Index, word: str, inquiry: Inquiry) -> None:
        finder = index.finder(inquiry)
        linker = None if finder.is_ready else without_index(finder, [], MOST_BYTES_UNINDEXED)
        if linker is None:  # with only some of the files, the resolver would judge differently
            index.complete(inquiry)
            finder, linker = index.finder(inquiry), Linker(Program(index))
        self._word, self._finder, self._program = word, finder, linker.program
        self._subject = Subject(linker, word, inquiry)
        self._judge = Judge(self._subject)

    def symbols(
        self, question: Question | None, lines: Mapping[str, Collection[int]], admits: Callable[[Kind], bool]
    ) -> list[Symbol]:
        """Those that the question means, or for a bare name those that stand on `lines`. A family counts as one."""
        return self._subject.choose(question, lines, admits)

    def paths(self) -> list[str]:
        """The files in which the symbols may be named."""
        subject = self._subject
        if subject.locals and not any(map(subject.is_passed_by_keyword, subject.locals)):
            return list(dict.fromkeys(local.file.path for local in subject.locals))
        return list(self._finder.paths([self._word]))

    def occurrences(self, path: str) -> list[Occurrence]:
        file = self._program.file(path)
        return [
            Occurrence(line, mention.column, mention.kind, *self._judge.judge(file, line, mention))
            for line, mentions in file.source.mentions(self._word).items()
            for mention in mentions
        ]

    def hit(self, path: str, line: int, kind: Kind) -> Hit:
        """That line as a row, for a query to judge."""
        return hit_at(self._program.file(path).source, line, kind)

    def collision(self, name: str, lines: Mapping[str, Collection[int]]) -> Place | None:
        """Where `name` already stands for something that the symbols would meet, if they took it on `lines`."""
        for file, line, column in collisions(self._subject, name, lines):
            return Place(file.path, line, file.character(line, column))
        return None
