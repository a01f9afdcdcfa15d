"""Plans a change to the lines of a session's rows. `rewriting.py` applies it."""

import shlex
import threading
from collections.abc import Callable, Iterator
from itertools import groupby

import numpy as np

from xreftui.analysis.names import Name
from xreftui.analysis.rename.occurrence import Certainty
from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.paths.search import files_with
from xreftui.model.blind_spots import BlindSpot, describe
from xreftui.model.errors import XreftuiError
from xreftui.model.languages import is_prose
from xreftui.model.question import Hit, Inquiry, Place, Question, Relation
from xreftui.model.reference import CERTAIN, Kind, Symbol
from xreftui.outline.view import Criteria, Viewer
from xreftui.query.language import Query, Test
from xreftui.query.pruning import leaves_out
from xreftui.rewrite.plan import Edit, Plan, in_order, listed_lines
from xreftui.rewrite.rows_as_text import RowsAsText
from xreftui.rewrite.symbol import Replacement
from xreftui.runtime.pace import building
from xreftui.runtime.printable import plural
from xreftui.runtime.spans import Ints
from xreftui.session.rewriting import checkout_of
from xreftui.session.session import Session
from xreftui.store.store import Store

_LIST_EVERY_USE = (Relation.REFERENCES, Relation.RELATED, Relation.FAMILY)
_PROSE_OF_KIND = {"comment": "comments", "string": "strings"}
_BY_SYNTAX = (None, "name", "index")  # of `Detail.answered_by`

Lines = dict[str, set[int]]  # by path


def symbols_of(session: Session, refs: Ints) -> list[str]:
    """What the listings of `refs` are about. Raises XreftuiError if that is not known."""
    store = session.store
    listings = np.unique(store.file_listing[store.files_of(refs)]).tolist()
    if symbols := list(dict.fromkeys(symbol for at in listings for symbol in store.listings[at].symbols)):
        return symbols
    raise XreftuiError("these rows name no symbol to replace; give it with --highlight NAME")


@building()
def plan_replacement(
    session: Session,
    refs: Ints,
    query: Query,
    word: str,
    text: str,
    check: Callable[[], None] = lambda: None,
    chosen: Symbol | None = None,
) -> Plan:
    """`refs` are some or all of the rows that `query` keeps. `chosen` is one of an earlier plan's `choices`."""
    store, checkout = session.store, checkout_of(session)
    question = _question_about(session, word)
    lists_every_use = question is not None and question.relation in _LIST_EVERY_USE
    if question and (qualifier := Name.parse(question.names[0]).qualifier) and Name.parse(text).qualifier == qualifier:
        text = Name.parse(text).word  # `Pool::grow` is to become `Pool::expand`
    if chosen:
        question = Question((word,), Relation.REFERENCES, Place(chosen.path, chosen.line, chosen.column))
    if "\n" in text or "\r" in text or "\0" in text:
        raise XreftuiError("the new text must be one line")
    if text == word:
        raise XreftuiError(f"the new text is {word} again, so nothing would change")

    _freshen(session, refs, check)
    refs = refs[store.kind[refs] != Kind.EXIT]
    blind_spots: set[BlindSpot] = set(session.blind_spots)
    inquiry = Inquiry(progress=lambda message: check(), report_blind_spot=blind_spots.add)
    analysis = session.workspace.analysis_of(checkout)
    with analysis.renaming(word, text, question, inquiry, store.lines_by_path(refs), query.admits) as renaming:
        replacement = Replacement(renaming, word, text, query.admits, _vouched(store, refs, word), check)
        plan = _plan(store, checkout, refs, query, replacement, lists_every_use)
    is_left_out = leaves_out(query) or (lambda path: False)
    if unseen := [spot for spot in blind_spots if not (spot.path and is_left_out(spot.path))]:
        plan.objections.append(f"some uses may be unseen: {describe(unseen)}")
    if any(edit.defines for edit in plan.edits):
        plan.objections += _uses_beyond_root(session, checkout, word)
    return plan


def _uses_beyond_root(session: Session, checkout: Checkout, word: str) -> list[str]:
    """A listing's root may be a subfolder, but a definition in it can be used from all of the repository."""
    repository = session.workspace.whole(checkout)
    paths = files_with(repository, [word], threading.Event()) if repository.root != checkout.root else ()
    if beyond := next((path for path in paths if not (path.startswith(checkout.prefix) or is_prose(path))), None):
        remedy = f"--root {shlex.quote(str(repository.root))} takes it into account"
        return [f"{beyond} has the name too, and is outside the listing's root; {remedy}"]
    return []


def _plan(
    store: Store, checkout: Checkout, refs: Ints, query: Query, replacement: Replacement, lists_every_use: bool
) -> Plan:
    edits, lines = replacement.edits(listed_lines(store, checkout, refs)), store.lines_by_path(refs)
    remarks, dropped, symbols = [], 0, replacement.renaming.symbols
    is_renaming = any(edit.defines for edit in edits)
    if is_renaming or lists_every_use:
        kept = store.lines_by_path(_kept(store, query))
        is_whole = lists_every_use and all(numbers <= lines[path] for path, numbers in kept.items())
        others, dropped = _other_rows(store, replacement, query, lines, kept)
        if is_whole or is_renaming:
            for edit in replacement.edits(listed_lines(others, checkout, np.arange(others.count))):
                edit.refs = []  # they are not the session's
                edit.doubts += () if is_whole or edit.prose else ("unlisted",)
                edits.append(edit)
        if is_renaming and dropped:
            remarks.append(f"the query leaves the old name on {plural(dropped, 'line')} of code")
    if replacement.namesakes:
        remarks.append(f"left {plural(replacement.namesakes, 'namesake')} on these rows")

    code, prose = _set_prose_aside(in_order(edits))
    plan = Plan(checkout, f"{replacement.word} → {replacement.text}", code, remarks, prose)
    plan.take_in(_PROSE_OF_KIND.get(term.value, "") for term in query.wanted(Test.KIND))
    if len(symbols) > 1:
        plan.choices = symbols
        plan.objections.append(f"{replacement.word} means {len(symbols):,} symbols; choose one")
    plan.objections += replacement.objections_to_name(code, is_whole=not dropped and not query.clauses)
    plan.moves = dict(replacement.renaming.moves())
    return plan


def _question_about(session: Session, word: str) -> Question | None:
    """What the session asked about that word, without its other names."""
    for question in filter(None, (feed.question for feed in session.runs)):
        if names := tuple(name for name in question.names if Name.parse(name).word == word):
            return question._replace(names=names)
    return None


def _kept(store: Store, query: Query) -> Ints:
    kept = np.flatnonzero(Viewer(store).view(Criteria(query, near_misses=False)).outline.kept)
    return np.compress(store.kind[kept] != Kind.EXIT, kept)


def _vouched(store: Store, refs: Ints, word: str) -> dict[int, int]:
    """The rows that a compiler has resolved, as a language server's and Kythe's are, each with its column."""
    vouched = {}
    for ref in refs.tolist():
        listing, detail = store.listing_of(store.file_of(ref)), store.detail_of(ref)
        is_from_server = detail.certainty == CERTAIN and detail.answered_by not in _BY_SYNTAX and not detail.depth
        if word in listing.symbols and (is_from_server or "kythe" in listing.report.formats):
            vouched[ref] = int(store.column[ref])
    return vouched


def _other_rows(store: Store, replacement: Replacement, query: Query, lines: Lines, kept: Lines) -> tuple[Store, int]:
    """The lines beyond `lines` that may name the symbol and that the query keeps, and how many of code it drops.

    A list lacks some of what a rename must change, such as the other overrides of a method.
    """
    listed, hits = store.lines_by_path(np.arange(store.count)), list(_rows_naming(replacement))
    every = _store_of(hits)
    passing = every.lines_by_path(_kept(every, query)) if hits else {}
    others, dropped = [], 0
    for hit in hits:
        if hit.line in lines[hit.path]:
            continue
        judged = kept if hit.line in listed[hit.path] else passing  # only the session's own rows have their marks
        if hit.line in judged[hit.path]:
            others.append(hit)
        elif hit.kind not in (Kind.COMMENT, Kind.STRING, Kind.UNKNOWN):
            dropped += 1
    return _store_of(others), dropped


def _rows_naming(replacement: Replacement) -> Iterator[Hit]:
    for path in replacement.renaming.paths():
        replacement.check()
        naming = (o for o in replacement.occurrences(path) if o.certainty is not Certainty.NAMESAKE)
        for line, on_line in groupby(naming, lambda occurrence: occurrence.line):
            first_in_code = min(on_line, key=lambda occurrence: occurrence.certainty is Certainty.PROSE)
            yield replacement.renaming.hit(path, line, first_in_code.kind)


def _store_of(hits: list[Hit]) -> Store:
    store = Store()
    listing = store.add_listing("")
    if hits:
        store.append_hits(listing, hits, "name")
    return store


def _set_prose_aside(edits: list[Edit]) -> tuple[list[Edit], list[Edit]]:
    """A string that the program may use as a name stays with the code."""
    code, prose = list[Edit](), list[Edit]()
    for edit in edits:
        (prose if edit.prose and "possible" not in edit.doubts else code).append(edit)
    return code, prose


def rows_as_text(session: Session, refs: Ints, check: Callable[[], None]) -> RowsAsText:
    _freshen(session, refs, check)
    return RowsAsText(session.store, checkout_of(session), refs, check)


def _freshen(session: Session, refs: Ints, check: Callable[[], None]) -> None:
    store = session.store
    for file in np.unique(store.files_of(refs)).tolist():
        check()
        session.freshen(file)
