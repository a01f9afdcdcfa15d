"""What the macros on a row's line expand to. That may take a second, so it is done on another thread."""

from concurrent.futures import Future
from typing import TYPE_CHECKING

from xreftui.browse.asking import located
from xreftui.browse.browser import Browser
from xreftui.model.question import Inquiry, Place, Question, Relation
from xreftui.model.reference import Reference
from xreftui.runtime.threads import start_thread
from xreftui.store.symbol import IDENTIFIER

if TYPE_CHECKING:
    from xreftui.analysis.analysis import Analysis

MOST_WORDS = 40  # of a line, that are tried


def expand_macros(browser: Browser, reference: Reference) -> Future[list[str]] | None:
    """None for a row that is not in the checkout, or whose language has no macros."""
    from xreftui.languages.table import KnownLanguages

    path, line = reference.current_path, reference.current_line
    if not (path and line and KnownLanguages().has_macros(path)):
        return None
    asked, checkout = located(browser, Question((), Relation.DEFINITIONS, Place(path, line, reference.column or 0)))
    if not (checkout and (place := asked.place)):
        return None
    analysis, session, future = browser.workspace.analysis_of(checkout), browser.step.session, Future[list[str]]()

    def work() -> None:
        try:
            future.set_result(_expansions(analysis, place, session.lines(reference)[line]))
        except Exception as error:
            future.set_exception(error)

    start_thread(work)
    return future


def _expansions(analysis: "Analysis", place: Place, text: str) -> list[str]:
    """Of the macro at the row's column; or else of the nearest before it, which may have it for an argument."""
    starts = [word.start() + 1 for word in IDENTIFIER.finditer(text)]
    columns = [start for start in reversed(starts) if start <= place.column] if place.column else starts
    for column in columns[:MOST_WORDS]:
        if expansions := analysis.expansions(place._replace(column=column), Inquiry(patient=False)):
            return expansions
    return []
