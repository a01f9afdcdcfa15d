"""Plans a change to the lines of a session's rows. `rewriting.py` applies it."""

from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from xreftui.model.errors import XreftuiError
from xreftui.model.question import Inquiry
from xreftui.model.reference import CERTAIN
from xreftui.navigate.meaning.occurrences import Occurrences, is_particular
from xreftui.navigate.names import Name
from xreftui.query.language import Query
from xreftui.rewrite.plan import Edit, Plan
from xreftui.rewrite.rows_as_text import RowsAsText
from xreftui.rewrite.symbol import Replacement
from xreftui.runtime.pace import building
from xreftui.runtime.spans import Ints
from xreftui.session.rewriting import checkout_of
from xreftui.session.session import Session


def symbols_of(session: Session, refs: Ints) -> list[str]:
    """What the listings of `refs` are about. Raises XreftuiError if that is not known."""
    store = session.store
    listings = np.unique(store.file_listing[store.files_of(refs)]).tolist()
    if symbols := list(dict.fromkeys(symbol for at in listings for symbol in store.listings[at].symbols)):
        return symbols
    raise XreftuiError("these rows name no symbol to replace; give it with --highlight NAME")


@building()
def plan_replacement(
    session: Session, refs: Ints, query: Query, word: str, text: str, check: Callable[[], None] = lambda: None
) -> Plan:
    index = session.workspace.index_of(checkout_of(session))
    names = [
        (Name.parse(name), feed.question) for feed in session.runs if feed.question for name in feed.question.names
    ]
    name, question = next(((name, question) for name, question in names if name.word == word), (Name(word), None))
    if name.qualifier and Name.parse(text).qualifier == name.qualifier:
        text = Name.parse(text).word  # `Pool::grow` is to become `Pool::expand`
    is_one_symbol = question is not None and is_particular(question)

    @cache
    def occurrences() -> Occurrences:
        assert question
        return Occurrences(index, question, Inquiry())

    def meaning(edit: Edit) -> Mapping[int, bool]:
        return {one.column: one.certainty == CERTAIN for one in occurrences().on_line(edit.path, edit.line)}

    _freshen(session, refs, check)
    about = meaning if is_one_symbol else None, question is not None and not is_one_symbol
    return Replacement(session.store, index, word, text, query.admits, *about, check).plan(refs)


def rows_as_text(session: Session, refs: Ints, check: Callable[[], None]) -> RowsAsText:
    _freshen(session, refs, check)
    return RowsAsText(session.store, checkout_of(session), refs, check)


def _freshen(session: Session, refs: Ints, check: Callable[[], None]) -> None:
    store = session.store
    for file in np.unique(store.files_of(refs)).tolist():
        check()
        session.freshen(file)
