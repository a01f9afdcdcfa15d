"""Answers from a code-search server: it finds the files that have a word, and their text is judged as a checkout's."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from xreftui.analysis.by_name import NameSearch
from xreftui.analysis.files import Result
from xreftui.analysis.names import Name
from xreftui.analysis.remote.engine import Found, Sought
from xreftui.analysis.remote.remote import Remote, Unfetched
from xreftui.checkout.paths.words import Words
from xreftui.model.blind_spots import BlindSpot
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Hit, Inquiry, Question, Relation
from xreftui.model.reference import Kind
from xreftui.source.source import Source

_MENTIONS = (Relation.REFERENCES, Relation.RELATED)


class RemoteAnswerer:
    """An `Answerer`, but a file's hits may come in two parts, and a failure may follow some hits."""

    def __init__(self, remote: Remote) -> None:
        self._remote = remote
        self.label = f"by {remote.spec.name}"

    def answer(self, question: Question, inquiry: Inquiry) -> Iterator[list[Hit]]:
        search = Search(self._remote, inquiry, Sought.TEXT if question.relation in _MENTIONS else Sought.CODE)
        names = [Name.parse(text) for text in question.names]
        if question.relation is Relation.REFERENCES and names == [Name(names[0].word)]:
            yield from search.lines(names[0].word)
        elif question.relation is Relation.DEFINITIONS:
            yield from self._definitions(question, search)
        elif question.relation is Relation.OVERRIDES:
            yield from self._overrides(question, search)
        else:
            yield from NameSearch(question, search)
        if question.relation in _MENTIONS:
            yield search.as_listed(Words(name.word for name in names))
        search.conclude()

    def _definitions(self, question: Question, search: "Search") -> Iterator[list[Hit]]:
        from xreftui.analysis.by_meaning import about_local

        place = question.place
        data = self._remote.held(place.path) if place else None
        if place and data is not None and (hits := about_local(Source(place.path, data), question, search.inquiry)):
            yield hits
            return
        for search.sought in Search.DEFINING:
            is_found = False
            for hits in NameSearch(question, search):
                is_found = True
                yield hits
            if is_found:
                return

    def _overrides(self, question: Question, search: "Search") -> Iterator[list[Hit]]:
        """From the files that have the name. A method whose bases are in other files is only possible."""
        from xreftui.analysis import by_meaning
        from xreftui.analysis.catalogs import TextCatalog
        from xreftui.analysis.context import Context

        sources = search.sources([Name.parse(text).word for text in question.names], Sought.CODE)
        return by_meaning.answer(Context(TextCatalog.of_some(sources), search.inquiry), question)


class Search:
    """The files of one question. A failure is held until `conclude`, so that what came before it is kept."""

    DEFINING = (Sought.DEFINITIONS, Sought.CODE)  # the server's own tags may lack a definition

    def __init__(self, remote: Remote, inquiry: Inquiry, sought: Sought) -> None:
        self.inquiry, self.sought, self.answered_by = inquiry, sought, remote.spec.name
        self.remote, self._unfetched = remote, Unfetched()
        self._pending: dict[str, Found] = {}  # the files of which nothing has been given yet
        self._failure: XreftuiError | None = None
        remote.forget(texts=False)

    def lines(self, word: str) -> Iterator[list[Hit]]:
        """Those that have `word`: from the pages, and then from the text of each file that a page may have cut."""
        words, doubtful, given = Words([word]), list[str](), dict[str, Counter[bytes]]()
        for page in self._pages([word], self.sought):
            hits = []
            for found in page:
                if found.is_exact and (found.is_whole or not self.inquiry.patient):
                    hits += (listed := _hits(self._pending.pop(found.path), words))
                    given[found.path] = Counter(hit.text for hit in listed)
                if not (found.is_exact and found.is_whole):
                    doubtful.append(found.path)
            yield hits
        for done, (path, data) in enumerate(self.remote.texts(doubtful, self.inquiry, self._unfetched), 1):
            self.inquiry.progress(f"fetching what the search cut: {done:,} of {len(doubtful):,} files")
            self._pending.pop(path, None)
            before, hits = given.get(path, Counter()), []
            for line, text in words.lines(data):
                before[text] -= 1  # by text, as the file may be newer than the server's index
                hits += [Hit(path, line, text, Kind.UNKNOWN, None)] * (before[text] < 0)
            yield hits

    def map(self, work: Callable[[Source], Result], words: Sequence[str], *, defining: bool) -> Iterator[Result]:
        return map(work, self.sources(words, self.sought))

    def sources(self, words: Sequence[str], sought: Sought) -> Iterator[Source]:
        """The files that have one of `words`."""
        wanted, paths = Words(words), set[str]()

        def worth_fetching() -> Iterator[str]:
            for page in self._pages(words, sought):
                # A definition mostly starts at the margin, so such files go first.
                for found in sorted(page, key=lambda found: all(text[:1].isspace() for _, text in found.lines)):
                    hits = _hits(found, wanted)
                    if found.path not in paths and (hits or not (found.is_whole and found.is_exact)):
                        paths.add(found.path)
                        yield found.path

        return self.read(worth_fetching())

    def read(self, paths: Iterable[str]) -> Iterator[Source]:
        for done, source in enumerate(self.remote.sources(paths, self.inquiry, self._unfetched), 1):
            self.inquiry.progress(f"reading {done:,} of {max(len(self._pending), done):,} files")
            yield source

    def as_listed(self, words: Words) -> list[Hit]:
        """What the pages showed of the files that could not be fetched."""
        return [hit for path in self._unfetched if path in self._pending for hit in _hits(self._pending[path], words)]

    def conclude(self) -> None:
        if self.inquiry.cancelled.is_set():
            return
        if self._failure:
            raise self._failure
        if self._unfetched:
            self.inquiry.report_blind_spot(BlindSpot(None, self._unfetched.summary("rows may be cut or missing")))

    def _pages(self, words: Sequence[str], sought: Sought) -> Iterator[list[Found]]:
        try:
            for word in words if not self._failure else ():
                for page in self.remote.search(word, sought, self.inquiry):
                    self._pending.update((found.path, found) for found in page)
                    yield page
        except XreftuiError as error:
            self._failure = error


def _hits(found: Found, words: Words) -> list[Hit]:
    """A server's own idea of a match may be looser."""
    return [Hit(found.path, line, text, Kind.UNKNOWN, None) for line, text in found.lines if words.occur_in(text)]
