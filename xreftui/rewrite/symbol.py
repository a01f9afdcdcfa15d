"""Planning to replace a symbol at the occurrences that mean it."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from xreftui.checkout.paths.words import occurrences, plain_text
from xreftui.checkout.syntax.source import Source
from xreftui.index.index import Index
from xreftui.model.errors import XreftuiError
from xreftui.model.languages import language_of
from xreftui.model.reference import Kind, decode
from xreftui.rewrite.plan import Edit, Plan, Splice, listed_lines, possible_among, with_detail
from xreftui.rewrite.text import SourceFile
from xreftui.runtime.printable import plural
from xreftui.runtime.spans import Ints
from xreftui.store.store import Store

_PROSE = (Kind.COMMENT, Kind.STRING)
_DOLLAR_IS_A_LETTER = ("java", "javascript", "typescript", "tsx")

# For an edit, the offsets in its line that mean the symbol or may, each with whether that is certain.
Meaning = Callable[[Edit], Mapping[int, bool]]


@dataclass
class Replacement:
    store: Store
    index: Index
    word: str
    text: str
    admits: Callable[[Kind], bool]  # whether the filter keeps that kind
    meaning: Meaning | None  # where the rows answer a question about one particular symbol
    is_about_all: bool  # they answer one about all that bear the name
    check: Callable[[], None]  # raises to abandon the work

    def plan(self, refs: Ints) -> Plan:
        if "\n" in self.text or "\r" in self.text or "\0" in self.text:
            raise XreftuiError("the new text must be one line")
        if self.text == self.word:
            raise XreftuiError(f"the new text is {self.word} again, so nothing would change")
        self._spared, self._possible = 0, possible_among(self.store, refs)
        if self.meaning:  # a comment, or a file in an unknown language, has only the word to go by
            self._possible |= with_detail(self.store, refs, lambda one: not one.certainty and one.answered_by)
        self._foreign = self._about_other_words(refs)
        edits: list[Edit] = []
        for file, lines in listed_lines(self.store, self.index.checkout, refs[self.store.kind[refs] != Kind.EXIT]):
            self.check()
            self._source: Source | None = None
            for line in lines:
                try:
                    edits += self._edits(file, line) if file and not line.fault else [line]
                except XreftuiError as error:
                    edits.append(replace(line, fault=str(error)))
        spared = f"left as a namesake, comment or string: {plural(self._spared, 'other mention')} on these lines"
        title = f"{self.word} → {self.text}"
        return Plan(self.index.checkout, title, edits, [*self._scope(refs), *[spared] * bool(self._spared)])

    def _scope(self, refs: Ints) -> Iterator[str]:
        """A search by a bare name may cover more than its user thinks."""
        store = self.store
        defined = store.references(refs[store.kind[refs] == Kind.DEFINITION])
        if self.is_about_all and len(names := {one.qualified_function for one in defined} - {None}) > 1:
            yield f"{len(names):,} symbols have this name, and all are changed"

    def _about_other_words(self, refs: Ints) -> set[int]:
        """Rows that tell nothing of the word, as the deeper ones of a hierarchy do."""
        store, word = self.store, self.word.lstrip("~")
        is_other = np.array([self.word not in listing.symbols for listing in store.listings])
        listed = refs[is_other[store.file_listing[store.files_of(refs)]]]
        named = with_detail(store, refs, lambda one: one.symbol and word not in re.findall(r"[\w$]+", one.symbol)[-1:])
        return named.union(listed.tolist())

    def _edits(self, file: SourceFile, edit: Edit) -> Iterator[Edit]:
        """One for what is certain on the line, and one for what is only possible."""
        old, word, text = edit.old, file.spelling(self.word), file.spelling(self.text)
        starts = list(occurrences(word, old))
        if b"$" in old and language_of(edit.path).grammar in _DOLLAR_IS_A_LETTER:
            starts = [at for at in starts if b"$" not in (old[at - 1 : at], old[at + len(word) :][:1])]
        if not starts:
            raise XreftuiError(f"{self.word} is not a word of the line")
        meant = self._meant(file, edit, starts)
        if not meant:
            raise XreftuiError(f"no {self.word} on the line is one that the list is about")
        self._spared += len(starts) - len(meant)
        edit.splices = [Splice(at, at + len(word), text) for at, is_certain in meant.items() if is_certain]
        if edit.splices:
            yield edit
        if len(edit.splices) < len(meant):
            possible = [Splice(at, at + len(word), text) for at, is_certain in meant.items() if not is_certain]
            yield replace(edit, splices=possible, doubts=(*edit.doubts, "possible"))

    def _meant(self, file: SourceFile, edit: Edit, starts: list[int]) -> dict[int, bool]:
        """Each with whether it is certain. A row vouches for the only one on its line; among several, syntax tells."""
        is_foreign = self._foreign.issuperset(edit.refs)
        if len(starts) == 1 and not is_foreign:
            return {starts[0]: self._is_certain(edit, starts[0])}
        if self._source is None:
            known, data = self.index.source(edit.path), plain_text(file.raw)
            self._source = known if known and known.data == data else Source(edit.path, data)
        mentions = {mention.column: mention for mention in self._source.mentions(self.word).get(edit.line, ())}
        if not all(at in mentions and mentions[at].kind for at in starts):
            return self._by_rows(edit, starts, are_code=self.admits(Kind.UNKNOWN) and not self._source.has_grammar)
        code = [at for at in starts if mentions[at].kind not in _PROSE]
        if all(self.store.kind[ref] in _PROSE for ref in edit.refs) or not (code or is_foreign):
            return {at: not self.meaning for at in starts if at not in code and self.admits(mentions[at].kind)}
        meant = self._by_rows(
            edit, code if self.meaning else [at for at in code if not mentions[at].is_local] or code, are_code=True
        )
        if self.meaning:
            vouched = {at: True for at, is_certain in meant.items() if is_certain and not is_foreign}
            meant = {at: is_certain for at, is_certain in self.meaning(edit).items() if at in code} | vouched
        return {at: meant[at] for at in code if at in meant and self.admits(mentions[at].kind)}

    def _by_rows(self, edit: Edit, starts: list[int], are_code: bool) -> dict[int, bool]:
        """As far as the rows tell. Those about one symbol vouch for their own column, or for as many as they count."""
        store = self.store
        if self._foreign.issuperset(edit.refs) and not self.meaning:
            return dict.fromkeys(starts, are_code)
        if not any(map(self._is_particular, edit.refs)):
            return {at: are_code and self._is_certain(edit, at) for at in starts}
        certain = [ref for ref in edit.refs if ref not in self._possible]
        is_each_listed = are_code and any(store.repeats[ref] + 1 >= len(starts) for ref in certain)
        columns = {store.column[ref] for ref in certain}
        return {at: is_each_listed or len(decode(edit.old[:at])) + 1 in columns for at in starts}

    def _is_certain(self, edit: Edit, at: int) -> bool:
        """Where all that bear the name are replaced, it does not matter which is meant, unless none of them may be."""
        if not self._possible.issuperset(edit.refs):
            return True
        return self.is_about_all and not edit.old[:at].rstrip().endswith((b".", b"->"))

    def _is_particular(self, ref: int) -> bool:
        listing, detail = self.store.listing_of(self.store.file_of(ref)), self.store.detail_of(ref)
        return not self.is_about_all and bool(self.meaning or detail.certainty or "kythe" in listing.report.formats)
