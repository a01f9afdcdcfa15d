"""Answers from the files that have a word, and their facts. It resolves nothing: a name is a name."""

from collections.abc import Iterator, Sequence
from functools import partial

from xreftui.analysis.files import Files
from xreftui.analysis.names import Name
from xreftui.analysis.places import hit_at
from xreftui.checkout.paths.words import Words
from xreftui.languages.table import KnownLanguages
from xreftui.model.languages import is_code
from xreftui.model.question import Hit, Question, Relation
from xreftui.model.reference import Detail, Kind, decode
from xreftui.source.source import Mention, Source, most_telling
from xreftui.syntax.tree import Access, Sort, Trait

_KIND_OF = {
    Relation.DEFINITIONS: Kind.DEFINITION,
    Relation.DECLARATIONS: Kind.DECLARATION,
    Relation.DERIVED: Kind.DERIVED,
    Relation.OVERRIDES: Kind.OVERRIDE,
}
_DEFINING = (Kind.DEFINITION, Kind.DECLARATION)

_DATA = (Sort.FIELD, Sort.VARIABLE)
_ACCESSES = {
    Access.NONE: 0,
    Access.READ: 1,
    Access.ADDRESS: 2,
    Access.WRITE: 3,
}  # of those on a line, the highest counts
_DETAILS = {
    (access, is_import): Detail(access=access.name.lower() if access else None, is_import=is_import)
    for access in Access
    for is_import in (False, True)
}

_Line = tuple[Hit, list[Mention]]  # its kind is still to be judged


class NameSearch:
    """Gives the hits among the files that `finder` has, in its order, a file at a time."""

    def __init__(self, question: Question, finder: Files) -> None:
        self._finder, self._judge = finder, _Judge(question, [Name.parse(text) for text in question.names])
        self.matched = 0  # files that had a name
        self.has_other_names = False  # some file imports one of the names under another
        self.families: set[str] = set()  # of the languages of those files
        self.roles: set[Kind] = set()  # that the names have in those files, but for locals

    def __iter__(self) -> Iterator[list[Hit]]:
        finder, judge, inquiry = self._finder, self._judge, self._finder.inquiry
        held: list[list[_Line]] = []  # for one who waits anyway: by then it is known whether the name is a variable's
        unclassified = []
        for lines, is_renamed in finder.map(
            partial(_lines, Words(judge.words)), judge.words, defining=judge.skips_locals
        ):
            if not lines:
                continue
            self.matched += 1
            self.has_other_names |= is_renamed
            self.roles.update(mention.role for _, mentions in lines for mention in mentions if not mention.is_local)
            if family := KnownLanguages().family_of(lines[0][0].path):
                self.families.add(family)
            else:
                unclassified.append(lines[0][0].path)
            judge.learn(lines)
            if inquiry.patient and (held or judge.awaits_definition(lines)):
                held.append(lines)
            elif hits := judge.hits(lines, finder.answered_by):
                yield hits
        for lines in held:
            if not inquiry.cancelled.is_set() and (hits := judge.hits(lines, finder.answered_by)):
                yield hits
        if len(unclassified) < self.matched:  # beside code, prose and data are no loss
            unclassified = list(filter(is_code, unclassified))
        if unclassified and judge.kind and not inquiry.cancelled.is_set():
            inquiry.warn(unclassified_warning(unclassified, "matching"))


def unclassified_warning(paths: Sequence[str], what: str) -> str:
    files = f"1 {what} file" if len(paths) == 1 else f"{len(paths):,} {what} files"
    listed = ", ".join(paths[:3]) + (", …" if len(paths) > 3 else "")
    return f"{files} could not be classified (no grammar): {listed}"


def _lines(words: Words, source: Source) -> tuple[list[_Line], bool]:
    """With whether the file gives one of the words another name."""
    names = sorted(word.decode("utf-8", "surrogateescape") for word in words.among(source.data))
    lines = sorted({line for name in names for line in source.mentions(name)})
    is_renamed = any(imported.alias and imported.name in names for imported in source.facts.imports)
    return [(hit_at(source, line, Kind.UNKNOWN), source.mentions_at(line, names)) for line in lines], is_renamed


class _Judge:
    """Decides which lines answer a question, and the kind of each."""

    def __init__(self, question: Question, names: list[Name]) -> None:
        self.words = list(dict.fromkeys(name.word for name in names))
        self.kind = _KIND_OF.get(question.relation)  # None where every kind answers
        # Seen from a known place, the variables of other functions cannot be meant.
        self.skips_locals = question.place is not None and self.kind in _DEFINING
        self._names = names
        self._sorts: set[tuple[str, bool]] = set()  # of the definitions so far: the name, and whether it is data

    def learn(self, lines: list[_Line]) -> None:
        self._sorts.update((m.name, m.definition.sort in _DATA) for _, some in lines for m in some if m.definition)

    def hits(self, lines: list[_Line], answered_by: str) -> list[Hit]:
        found = []
        for (path, line, text, _, function, holder, _, _, detail, *_), mentions in lines:
            if (kind := self._line_kind(path, mentions)) is not None:
                telling = mentions[0] if len(mentions) == 1 else min(mentions, key=lambda one: one.kind is not kind)
                column = 1 + (telling.column if text.isascii() else len(decode(text[: telling.column])))
                access = max(map(self._access, mentions), key=_ACCESSES.__getitem__) if telling.access else Access.NONE
                found.append(
                    Hit(
                        path,
                        line,
                        text,
                        kind,
                        function,
                        holder,
                        answered_by,
                        column,
                        _DETAILS[access, detail.is_import],
                    )
                )
        return found

    def awaits_definition(self, lines: list[_Line]) -> bool:
        return any(mention.access and not mention.is_local for _, mentions in lines for mention in mentions)

    def _access(self, mention: Mention) -> Access:
        """Syntax has the names of types and functions read too."""
        is_data, is_other = ((mention.name, sort) in self._sorts for sort in (True, False))
        is_variable = (is_data or not is_other) if mention.is_member else (is_data and not is_other)
        return (
            mention.access
            if is_variable or mention.is_local or (mention.access is Access.WRITE and not is_other)
            else Access.NONE
        )

    def _line_kind(self, path: str, mentions: list[Mention]) -> Kind | None:
        kinds = [kind for mention in mentions if (kind := self._kind(path, mention)) is not None]
        if self.kind:
            return self.kind if self.kind in kinds else None
        return most_telling(kinds) if kinds else None

    def _kind(self, path: str, mention: Mention) -> Kind | None:
        """None for a definition or declaration of some other thing of that name."""
        if mention.role not in _DEFINING:
            return mention.role
        if mention.is_local and self.skips_locals:
            return None
        if not any(_fits(name, path, mention) for name in self._names if name.word == mention.name):
            return None
        return mention.kind if self.kind in (None, Kind.OVERRIDE) else mention.role


def _fits(name: Name, path: str, mention: Mention) -> bool:
    if not (one := mention.definition):
        return not mention.is_local or not (name.qualifier or name.only)
    is_member = one.sort is Sort.FIELD or bool(one.traits & Trait.METHOD)
    is_sort = {"": True, "type": one.sort is Sort.TYPE, "member": is_member}[name.only]
    return is_sort and (name.fits(path, one.scope) or (one.sort is Sort.ENUMERATOR and name.qualifier[-1] == one.type))
