"""Gives a session's filter what it needs beside the store."""

from typing import TYPE_CHECKING

from xreftui.query.bodies import Bodies
from xreftui.session.session import Session

if TYPE_CHECKING:
    from xreftui.index.index import Index


def connect_viewer(session: Session) -> None:
    """Let `has:` and `uses:` read the checkout. With no screen, a filter that cannot be judged is an error."""

    def index() -> "Index | None":
        return session.workspace.index_of(session.checkout) if session.checkout else None

    session.viewer.bodies = Bodies(index)
    session.viewer.raises_refusals = session.options.patient
