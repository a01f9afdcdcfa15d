"""Exporting to a file: choosing a form and a name, and writing it in the background."""

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

from xreftui.browse.browser import Browser
from xreftui.browse.dialog import Dialog
from xreftui.browse.prompt import Prompt
from xreftui.export import FORMS
from xreftui.export.file import write_file
from xreftui.model.errors import XreftuiError
from xreftui.outline.groups import Grouping
from xreftui.outline.view import Viewer
from xreftui.runtime.failures import explain
from xreftui.runtime.printable import plural

_ABOUT_FORMS = {
    "markdown": "a checklist, with notes",
    "quickfix": "for vim -q, at today's lines",
    "csv": "for a spreadsheet",
    "json": "every field; reads back as a listing",
    "sarif": "for code scanning and SARIF viewers",
    "brief": "for a person or an agent with little room",
    "functions": "count, path and function",
}


def export(browser: Browser) -> None:
    view, root = browser.step.view, browser.step.session.root
    if not view.outline.total or view.outline.selection.near:
        raise XreftuiError("nothing matches, so there is nothing to export")

    def choose(chosen: int) -> None:
        form = list(_ABOUT_FORMS)[chosen]
        names = (f"xrefs{f'-{number}' * (number > 1)}.{FORMS[form]}" for number in count(1))
        ask_name(form, next(name for name in names if not os.path.lexists(name)))

    def ask_name(form: str, name: str) -> None:
        browser.prompt = browser.prompt or Prompt("export to:", name, lambda typed: confirm(form, typed.strip()))

    def confirm(form: str, name: str) -> None:
        if os.path.lexists(os.path.expanduser(name)):
            rows = [[("Keep it", "text")], [("Replace it", "warning")]]
            browser.dialog = Dialog(f"{name[-50:]} exists", rows, lambda chosen: start(form, name) if chosen else None)
        elif name:
            start(form, name)

    def start(form: str, name: str) -> None:
        browser.say(f"writing {name}…")
        browser.workspace.enter_context(ThreadPoolExecutor(1)).submit(write, form, name)

    bodies = browser.step.session.viewer.bodies

    def write(form: str, name: str) -> None:
        try:
            outline = view.outline
            is_plain = view.criteria.grouping is Grouping.FUNCTION and outline.groups.findings is None
            if form in ("functions", "markdown") and not is_plain:
                criteria = view.criteria._replace(grouping=Grouping.FUNCTION, by_finding=False)
                outline = Viewer(outline.store, bodies).view(criteria).outline
            write_file(form, outline, root, Path(os.path.expanduser(name)))
            browser.soon(lambda: browser.say(f"wrote {plural(outline.total, 'reference')} to {name}"))
        except Exception as error:
            failure = explain(error)
            browser.soon(lambda: ask_name(form, name))
            browser.soon(lambda: browser.say(failure, error=True))

    rows = [[(f"{form:<11}", "strong"), (about, "muted")] for form, about in _ABOUT_FORMS.items()]
    browser.dialog = Dialog(f"Export {plural(view.outline.total, 'reference')}", rows, choose)
