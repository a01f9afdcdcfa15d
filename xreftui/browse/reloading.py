"""Reading a step's feeds again. The old rows stay, and can be worked on, until the new ones begin."""

import asyncio

from xreftui.analysis.names import is_particular
from xreftui.browse.bookmark import Bookmark
from xreftui.browse.browser import Browser
from xreftui.browse.dialog import Dialog, Text
from xreftui.browse.step import Step
from xreftui.model.errors import XreftuiError
from xreftui.runtime.printable import plural
from xreftui.runtime.threads import start_thread
from xreftui.session.drift import drift
from xreftui.session.feeds import Feed
from xreftui.session.session import Session

PATIENCE_SECONDS = 0.4  # keys wait this long for a reload, so that after a quick one they act on the new rows


async def reload(browser: Browser) -> None:
    await asyncio.to_thread(begin(browser).wait, timeout=PATIENCE_SECONDS)
    attend(browser)


def begin(browser: Browser, *more: Feed) -> Session:
    old = browser.step.session
    if not old.rereads:
        raise XreftuiError("a pipe or a paste cannot be reloaded; start with --command 'CMD' to run it again")
    _abandon(browser)
    if old.remote:
        old.remote.forget(texts=True)
    session = Session(old.workspace, [*more, *old.runs], old.options._replace(checkout=old.checkout))
    session.on_change = old.on_change
    browser.successor = browser.step, session.start()
    return session


def attend(browser: Browser) -> None:
    """Begin a reload that a followed file calls for, and finish one unless a line or a choice is half made."""
    if browser.successor and browser.successor[0] not in browser.steps:
        _abandon(browser)
    if browser.step.session.restarted and not browser.successor:
        begin(browser)
    if not browser.successor or browser.is_asking:
        return
    old, session = browser.successor
    if old is not browser.step or not (session.store.count or session.settled):
        return
    if session.came_to_nothing and session.errors and not old.session.restarted:
        browser.say(f"not reloaded: {session.errors[0]}", error=True)
        _abandon(browser)
        return
    if old.feed and old.question and is_particular(old.question):
        if not session.loaded:
            return
        if why := drift(old.feed, old.session, session):
            _ask_first(browser, old, session, why)
            return
    _take_over(browser, old, session)


def _ask_first(browser: Browser, old: Step, session: Session, why: str) -> None:
    def keep() -> None:
        _abandon(browser)
        browser.say("the list is kept, and checked against the files as they are now")
        start_thread(old.session.freshen_all)

    def option(verb: str, of: Session) -> Text:
        answered = next(iter(of.runs.values())).answered
        return [(f"{verb} {plural(of.store.count, 'row')}", "text"), (f", answered {answered}", "muted")]

    rows = [option("Keep the work list of", old.session), option("Replace it with", session)]
    browser.say(why, error=True)
    browser.dialog = Dialog(
        "The list would change its meaning",
        rows,
        lambda at: _take_over(browser, old, session) if at else keep(),
        cancel=keep,
    )


def _take_over(browser: Browser, old: Step, session: Session) -> None:
    browser.successor = None
    step = Step(session, old.query_text, old.criteria)
    step.pruned_by = old.pruned_by
    step.reloaded = old.reloaded or old.session.store.count > 0
    step.landing = old.landing if isinstance(old.landing, Bookmark) else Bookmark(old)
    session.marking.succeed(old.session.marking)
    browser.replace_step(step)
    counts = f": {plural(session.store.count, 'row')}, of {old.session.store.count:,} before" * session.loaded
    browser.say("the file began anew, and was read again" if old.session.restarted else f"reloaded{counts}")
    step.land()


def _abandon(browser: Browser) -> None:
    if browser.successor:
        browser.successor[1].close()
        browser.successor = None
