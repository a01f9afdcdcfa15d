"""Whether a question about one symbol, asked again after edits, is still answered about that symbol."""

from contextlib import suppress

import numpy as np

from xreftui.analysis.names import Name
from xreftui.checkout.lines import source_lines
from xreftui.model.errors import XreftuiError
from xreftui.model.reference import POSSIBLE, Kind
from xreftui.session.feeds import Feed
from xreftui.session.session import Session
from xreftui.store.symbol import IDENTIFIER


def drift(feed: Feed, old: Session, new: Session) -> str:
    """What has changed, if `new` may list other things than `old` did. With no rows on either side, nothing can."""
    assert feed.question
    if not (old.store.count and new.store.count and old.checkout):
        return ""
    name, place = feed.question.names[0], feed.question.place
    if _defined(old) and not _defined(old) & _defined(new):
        return f"{name} is no longer defined where it was, so the new rows may be a namesake's"
    with suppress(XreftuiError, IndexError):
        if place and Name.parse(name).word not in IDENTIFIER.findall(
            source_lines(old.checkout, place.path)[place.line]
        ):
            return f"{name} is no longer at {place.path}:{place.line}, where it was asked about"
    was, now = old.runs[feed].answered, new.runs[feed].answered
    return "" if was == now else f"it was answered {was}, and now {now}"


def _defined(session: Session) -> set[tuple[str | None, str]]:
    """The definitions among its rows that are not merely possible, each by its file and function."""
    store = session.store
    found = store.references(np.flatnonzero(store.kind[: store.count] == Kind.DEFINITION))
    return {(one.path, one.qualified_function or "") for one in found if one.detail.certainty != POSSIBLE}
