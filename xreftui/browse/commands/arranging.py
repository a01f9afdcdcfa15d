"""Filtering, grouping and sorting."""

from xreftui.browse import exits
from xreftui.browse.browser import Browser
from xreftui.browse.command import Section
from xreftui.browse.prompt import Prompt
from xreftui.model.errors import XreftuiError
from xreftui.outline.groups import Grouping
from xreftui.outline.outline import Order

SECTION = Section("Filter and arrange")
command = SECTION.command


@command("/", "filter as you type; enter keeps it", lambda browser: browser.step.session.store.count and "filter")
def filter_(browser: Browser) -> None:
    browser.step.in_pane, browser.step.source = False, None
    browser.prompt = Prompt(
        "/",
        browser.step.query_text,
        accept=lambda text: None,
        change=lambda text: browser.step.set_query(text),
        cancel=lambda: browser.step.set_query(""),
        placeholder="function name, or path: text: kind: has: is:",
        moves_rows=True,
    )


@command("escape", "clear the filter, or go back", lambda browser: browser.step.query_text and "clear")
def escape(browser: Browser) -> None:
    step = browser.step
    if step.word or step.source:
        step.word = step.source = None
    elif step.query_text:
        step.set_query("")
    elif len(browser.steps) > 1:
        browser.pop_step()
    elif (step.question and not step.session.loaded) or (step.session.fetcher and step.session.fetcher.activity):
        step.session.cancel()
    else:
        step.in_pane = False


@command("b", "group by function, file, directory or text; also by rule or trace")
def regroup(browser: Browser) -> None:
    step, groupings = browser.step, browser.step.groupings
    step.is_grouped, now = True, step.criteria.grouping  # which a reload may have left with nothing to tell
    grouping = groupings[(groupings.index(now) + 1) % len(groupings) if now in groupings else 0]
    step.criteria = step.criteria._replace(grouping=grouping)
    browser.say(f"grouped by {'identical text' if grouping is Grouping.TEXT else grouping}")


@command("s", "sort by place, name or count")
def sort(browser: Browser) -> None:
    step = browser.step
    if step.criteria.grouping is Grouping.CALLS:
        raise XreftuiError(f"a hierarchy keeps its order; {browser.keymap.first('regroup')} gives a list to sort")
    orders = [order for order in Order if order is not Order.MATCH or step.outline.selection.penalty is not None]
    now = step.criteria.order if step.criteria.order in orders else Order.PLACE
    order = orders[(orders.index(now) + 1) % len(orders)]
    step.criteria = step.criteria._replace(order=order)
    step.sort = step.sort if order is Order.MATCH else order
    browser.say(f"sorted by {order}")


command("x", "show or hide the functions' exits", on_rows=True)(exits.exits)
