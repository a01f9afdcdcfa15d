"""Says of each occurrence of a name whether it means the symbol that was asked about."""

from collections import defaultdict
from typing import NamedTuple

from xreftui.index.index import Index
from xreftui.model.languages import language_of
from xreftui.model.question import Hit, Inquiry, Question, Relation
from xreftui.model.reference import CERTAIN, NO_DETAIL, POSSIBLE, Detail, Kind, decode
from xreftui.navigate.meaning.entities import Entity, File, Sureness
from xreftui.navigate.meaning.linker import Linker, without_index
from xreftui.navigate.meaning.program import Program
from xreftui.navigate.names import Name
from xreftui.source.source import Mention
from xreftui.syntax.tree import Access, Sort

MOST_BYTES_UNINDEXED = 2 << 20  # of a checkout that is read whole, for want of an index
_DEFINING = (Kind.DEFINITION, Kind.DECLARATION)
_NOT_CODE = (Kind.COMMENT, Kind.STRING, Kind.UNKNOWN)


class Occurrence(NamedTuple):
    column: int  # in bytes from 0
    detail: Detail
    role: Kind

    @property
    def certainty(self) -> str | None:
        """None in a comment or a string."""
        return self.detail.certainty


class Occurrences:
    """A bare name with no place asks about whatever bears it, so each occurrence is then told for what it is."""

    def __init__(self, index: Index, question: Question, inquiry: Inquiry, linker: Linker | None = None) -> None:
        names = [Name.parse(text) for text in question.names]
        self._words, self._relation = list(dict.fromkeys(name.word for name in names)), question.relation
        if linker is None:
            finder = index.finder(inquiry)
            linker = None if finder.is_ready else without_index(finder, self._words, MOST_BYTES_UNINDEXED)
        self._linker = linker or Linker(Program(index))
        self.targets = self._linker.sought(question, inquiry) if is_particular(question) else []
        self._bare = {name.word for name in names if not (question.place or name.is_particular)}
        self._local: tuple[File, int] | None = None  # the holder of the local that is asked about
        self.is_sure = True  # that the question is about all of `targets`
        if place := question.place:
            file, found = self._linker.program.file(place.path), self._linker.at_place(place, question.names[0])
            self.is_sure = found is None or found[1]
            uses = [use for use in map(file.use, file.using(self._words[0])) if use.line == place.line]
            nearest = min(uses, key=lambda use: abs(file.character(use.line, use.column) - place.column), default=None)
            self._local = (file, nearest.holder) if nearest and nearest.local and not self.targets else None

    def on_line(self, path: str, line: int) -> list[Occurrence]:
        """Without those that certainly mean a namesake."""
        file = self._linker.program.file(path)
        return self._among(file, line, file.source.mentions_at(line, self._words))

    def _among(self, file: File, line: int, mentions: list[Mention]) -> list[Occurrence]:
        judged = ((one, self._judge(file, line, one)) for one in mentions)
        return [Occurrence(one.column, detail, one.role) for one, detail in judged if detail]

    def judged(self, hits: list[Hit]) -> list[Hit]:
        """One file's, with what each means, and without the lines on which only namesakes stand."""
        if not hits or not language_of(hits[0].path).grammar:
            return hits
        file, in_code = self._linker.program.file(hits[0].path), defaultdict(list)
        for word in self._words:  # from the facts alone, which spares reading the text again
            for (line, _), mention in file.source.in_code(word).items():
                in_code[line].append(mention)
        judged = (
            self._judged(hit, self._among(file, hit.line, in_code[hit.line])) if hit.line in in_code else hit
            for hit in hits
        )
        return list(filter(None, judged))

    def _judged(self, hit: Hit, found: list[Occurrence]) -> Hit | None:
        is_same = [one for one in found if one.role in (_DEFINING if hit.kind is Kind.OVERRIDE else (hit.kind,))]
        if not (is_same or (found and self._relation in (Relation.REFERENCES, Relation.RELATED))):
            return None
        best = min(is_same or found, key=_rank)
        access = min((one.detail.access for one in found), key=_ACCESSES.index)
        return hit._replace(
            kind=hit.kind if is_same or not (self.targets or self._local) else best.role,
            column=len(decode(hit.text[: best.column])) + 1,
            detail=best.detail if best.detail.access == access else best.detail._replace(access=access),
        )

    def _judge(self, file: File, line: int, mention: Mention) -> Detail | None:
        if mention.role in _NOT_CODE:
            return NO_DETAIL
        word, column = mention.name, mention.column
        is_free = word in self._bare or not (self.targets or self._local)
        if mention.definition:
            named = (*file.named(word), *file.named(f"#{word}"))
            one = next(one for one in named if (one.line, one.column) == mention.definition[2:4])
            return describe(self._linker.declared_by(one), True) if is_free else self._judge_definition(one)
        if (at := file.use_at(word, line, column)) is None:
            return NO_DETAIL if is_free else Detail(symbol=self._name, certainty=POSSIBLE)
        use = file.use(at)
        access = use.access.name.lower() if use.access is not Access.NONE else None
        if use.local or (self._local and not is_free):
            is_meant = is_free or (use.local and self._local == (file, use.holder))
            return Detail(symbol=word, certainty=CERTAIN, access=access) if is_meant else None
        if is_free:
            return self._describe_use(file, at, access)
        ties = [(one, tie) for one in self.targets if (tie := self._linker.tie(file, at, one))]
        if not ties:
            return None
        one, tie = max(ties, key=lambda pair: (pair[1].is_certain, not pair[1].via))
        is_certain = tie.is_certain or (bool(tie.overloads) and set(tie.overloads) <= set(self.targets))
        detail = describe([one] if tie.is_sole or tie.via else [one, one], is_certain and self.is_sure)
        return detail._replace(via=tie.via_name, access=access if one.is_data else None)

    def _describe_use(self, file: File, at: int, access: str | None) -> Detail:
        meaning, use = self._linker.resolver.meaning(file, at), file.use(at)
        if meaning.is_open:
            is_data = use.access is Access.WRITE or any(one.is_data for one in self._linker.program.named(use.name))
            return Detail(symbol=use.name, certainty=POSSIBLE, access=access if is_data else None)
        targets = self._linker.kinship.targets(meaning, called=False)
        is_data = any(one.is_data for one in targets) if targets else use.access is Access.WRITE
        detail = describe(targets, meaning.sureness >= Sureness.OVERLOADS) if targets else NO_DETAIL
        return detail._replace(access=access if is_data else None)

    def _judge_definition(self, one: Entity) -> Detail | None:
        linker, targets = self._linker, self.targets
        defined = linker.declared_by(one)
        if meant := [each for each in defined if each in targets]:
            return describe(defined, self.is_sure and (len(meant) == len(defined) or one.file.is_c))
        if not one.is_function:
            is_same = one.sort is Sort.FIELD and any(one.is_like(each) and one.file is each.file for each in targets)
            return describe([one], True) if is_same else None
        if base := next((each for each in targets if linker.kinship.overrides(one, each)), None):
            return describe(defined, self.is_sure)._replace(via=base.qualified)
        is_overridden = self._relation is not Relation.OVERRIDES and any(
            linker.kinship.overrides(each, one) for each in targets
        )
        return describe(defined, self.is_sure) if is_overridden else None

    @property
    def _name(self) -> str:
        return describe(self.targets, False).symbol or self._words[0]


_ACCESSES = ["write", "address", "read", None]  # of those on one line, the first counts


def _rank(one: Occurrence) -> tuple[bool, int, int]:
    return one.certainty != CERTAIN, _ACCESSES.index(one.detail.access), one.column


def is_particular(question: Question) -> bool:
    """Whether it is about one symbol, and not about all that bear a name."""
    return question.place is not None or any(Name.parse(text).is_particular for text in question.names)


def describe(candidates: list[Entity], is_certain: bool) -> Detail:
    if not candidates:
        return NO_DETAIL
    first, certainty = candidates[0], CERTAIN if is_certain else POSSIBLE
    if len(candidates) == 1:
        return Detail(symbol=first.qualified, symbol_path=first.file.path, symbol_line=first.line, certainty=certainty)
    is_one_name = all(one.qualified == first.qualified for one in candidates)
    return Detail(symbol=first.qualified if is_one_name else first.name, certainty=certainty)
