"""What the screen says in words about a step: empty states, and how to read an answer."""

from xreftui.browse.browser import Browser
from xreftui.browse.keymap import Keymap
from xreftui.browse.step import Step
from xreftui.model.languages import is_prose
from xreftui.model.question import Relation
from xreftui.model.reference import Kind
from xreftui.query.language import NAME_TESTS
from xreftui.runtime.printable import plural


def when_empty(step: Step, keys: Keymap) -> list[str]:
    """A heading and paragraphs. An indented paragraph is a command."""
    session = step.session
    if not session.runs:
        where = session.remote.spec.name if session.remote else "the current directory"
        return [
            *("No listing yet", "", "Paste one here, or quit and start with one:", ""),
            *("  rg -n old_api | xreftui", "  xreftui results.txt", "  xreftui --functions", "  xreftui --demo", ""),
            f"Or press {keys.first('search')} to search {where} for a name.",
        ]
    if session.store.count and step.outline.groups.snapshot.count:
        if step.view.criteria.hide_done and not step.view.criteria.query.clauses:
            return ["All done", "", f"{keys.first('hide_done')} shows what is done."]
        advice = "A bare word matches function names; text:word and path:word match the rest."
        if not step.view.criteria.query.wanted(*NAME_TESTS):
            advice = "No row passes all of the filter's terms."
        still = "" if session.settled else " yet"
        return [f"Nothing matches{still}", "", advice, "", f"{keys.first('escape')} clears the filter."]
    if not session.loaded or session.store.count:
        heading = f"{session.activity.capitalize() or 'Reading'}…"
        if heading.startswith("Indexing") and step.question:
            back, define, refer = map(keys.first, ("back", "definition", "references"))
            return [
                heading,
                "",
                f"This needs the whole index. {back} goes back; {define} and {refer} do not wait.",
            ]
        return [heading, "", "Rows appear here as they arrive."]
    if step.reloaded and not session.errors:
        return ["Nothing left", "", "It has no references any more."]
    said = session.errors or [session.why_empty, *session.warnings[:3]]
    again = f"{keys.first('reload')} tries again; {keys.first('search')} searches for a name."
    return ["Could not read it" if session.errors else "Nothing found", "", *said, "", again]


def most_pressing(browser: Browser) -> tuple[str, str]:
    """The one thing to say at the bottom, and its style. Warnings give way to the keys once the user has moved."""
    step, session = browser.step, browser.step.session
    if browser.message:
        return browser.message, "error" if browser.message_is_error else "good"
    if said := [*step.criteria.query.problems, *step.outline.selection.remarks]:
        return said[0], "warning"
    if browser.is_asking or not session.store.count:
        return "", "text"
    if answer := _verdict(step, browser.keymap):
        return answer, "warning"
    if said := session.errors or (session.warnings if step.untouched else []):
        return _offer_of_trust(browser, said[0]) or f"⚠ {said[0].removeprefix(f'{step.title}: ')}", "warning"
    if not step.untouched:
        return "", "text"
    return session.guesses[0] if session.guesses else idle_server(step), "muted"


def _offer_of_trust(browser: Browser, warning: str) -> str:
    """If `warning` says that a server was withheld: a form that names the key, and leaves room for the hints."""
    for answerers in list(browser.workspace.answerers.values()):
        if answerers.told and warning.endswith(answerers.told.notice):
            return f"no language server until trusted ({browser.keymap.first('other_answer')})"
    return ""


def _verdict(step: Step, keys: Keymap) -> str:
    """What a whole answer amounts to, where that is more than its rows."""
    session, question = step.session, step.question
    store = session.store
    if not (question and question.names and session.loaded and 0 < store.count < 1000):
        return ""
    name = question.names[0]
    if question.relation is Relation.DEFINITIONS and store.count > 1:
        return f"{plural(store.count, 'definition')} of {name}: choose one, and {keys.first('enter')} opens it"
    if question.relation is Relation.RELATED and session.checkout and not (session.remote or session.warnings):
        kinds = store.kind[: store.count].tolist()
        uses = (ref for ref, kind in enumerate(kinds) if kind not in (Kind.DEFINITION, Kind.DECLARATION, Kind.COMMENT))
        if Kind.DEFINITION in kinds and all(is_prose(store.paths[store.file_of(ref)] or "") for ref in uses):
            return f"{name} is unreferenced: no code in the checkout names it"
    return ""


def idle_server(step: Step) -> str:
    """For an answer that a language server could have given."""
    session = step.session
    if step.question and step.current is not None and session.checkout and not session.remote:
        answerers, path = (
            session.workspace.answerers.get(session.checkout.root),
            session.store.reference(step.current).path,
        )
        if answerers and path and (name := answerers.servers.turned_off(path)):
            return f"turn on [servers.{name}] in the config"
    return ""
