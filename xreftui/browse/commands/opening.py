"""Taking a reference elsewhere: the preview, the editor, the clipboard and standard output."""

import os
import subprocess
from dataclasses import replace
from pathlib import Path

from xreftui.browse import pages
from xreftui.browse.browser import Browser
from xreftui.browse.command import Section
from xreftui.browse.commands.moving import switch
from xreftui.browse.dialog import Dialog
from xreftui.browse.editor import editor_command
from xreftui.browse.expanding import expand_macros
from xreftui.browse.source_cursor import SourceCursor
from xreftui.browse.step import Step
from xreftui.checkout.paths.root import Checkout
from xreftui.export.forms import reachable_path
from xreftui.model.errors import XreftuiError, reason
from xreftui.model.reference import Reference, Status
from xreftui.runtime.programs import program_environment
from xreftui.store.whereabouts import with_whereabouts

SCROLL = 3
SHIFT = 4  # columns
NO_FILE = "this listing names no file; give --root or --file"

SECTION = Section("Open")
command = SECTION.command


def _about_hint(browser: Browser) -> object:
    step = browser.step
    row = step.session.store.reference(step.ref) if step.in_pane and step.ref is not None else None
    return row and (row.note or row.detail.is_message) and "read it all"


def _enter_hint(browser: Browser) -> object:
    return browser.step.excerpt and ("rows" if not browser.step.in_pane else "pick" if browser.picking else "open")


@command("enter", "into the references; there, open or pick", _enter_hint, on_rows=True)
def enter(browser: Browser) -> None:
    if not browser.step.in_pane:
        switch(browser)
    elif browser.picking:
        browser.picked = _location(browser.step)
        browser.screen.leave()
    else:
        edit(browser)


@command("e", "open in the editor", on_rows=True)
def edit(browser: Browser) -> None:
    step = browser.step
    reference = _pointed_at(step)
    if reference.detail.is_deleted:
        raise XreftuiError(f"{reference.detail.symbol} is deleted, so there is nothing to edit")
    ending, goes_to_line = run_editor(browser, _file(step, reference), reference.best_line)
    step.fresh_reference()
    if step.source:
        step.source = SourceCursor(step.session.lines(reference), step.source.line)
    if ending:
        browser.say(ending, error=True)
    elif not goes_to_line:
        browser.say(f"it is line {reference.best_line}; an editor template in the config would go there")
    elif reference.status is Status.GONE:
        known = "about where it was" if reference.current_line else "at its old number, which may be far off"
        browser.say(f"that line is gone, so the editor opened {known}", error=True)


def _pointed_at(step: Step) -> Reference:
    reference = step.fresh_reference()
    if step.source:
        return reference._replace(current_line=step.source.line, status=Status.EXACT)
    return reference if step.ref is None else with_whereabouts(step.session.store, step.ref)


def run_editor(browser: Browser, file: Path, line: int, wait: bool = False) -> tuple[str, bool]:
    """How it ended, if that was badly; and whether it went to the line."""
    root = browser.step.session.root
    words, goes_to_line = editor_command(browser.workspace.config.editor, file, line, root, wait)
    try:
        status = browser.screen.hand_over(lambda: subprocess.call(words, env=program_environment(root)))
    except OSError as error:
        raise XreftuiError(f"cannot run {words[0]}: {reason(error)}") from error
    return f"{words[0]} ended with status {status}" * bool(status), goes_to_line


def _file(step: Step, reference: Reference) -> Path:
    checkout = step.session.checkout
    if reference.best_path is None:
        raise XreftuiError(NO_FILE)
    if checkout is None and step.session.remote:
        raise XreftuiError(f"this file is on {step.session.remote.spec.name}; to edit it, start with --root DIR")
    if checkout is None and os.path.isfile(reference.best_path):
        return Path(reference.best_path).absolute()
    if checkout and reference.current_path and (file := checkout.absolute(reference.current_path)):
        return file
    where = f"in {checkout.root}" if checkout else "here; start with --root DIR"
    raise XreftuiError(f"{reference.best_path} is not {where}")


@command("p", "show or hide the source")
def preview(browser: Browser) -> None:
    if not (session := browser.step.session).has_source:
        if not (session.options.find_root and None in session.store.paths):
            raise XreftuiError("no checkout to show source from; start with --root DIR")
        session.use_checkout(Checkout(Path.cwd()))
        browser.wants_preview = False
    browser.wants_preview, browser.step.source = not browser.wants_preview, None


@command("P", "give the source more room, or less")
def zoom(browser: Browser) -> None:
    if not (browser.wants_preview and browser.step.session.has_source):
        preview(browser)
    browser.zoomed = not browser.zoomed


@command("+ =", "give the tree more room")
def widen(browser: Browser) -> None:
    browser.split = min(browser.split + SHIFT, browser.width // 2)


@command("-", "give the tree less room")
def narrow(browser: Browser) -> None:
    browser.split = max(browser.split - SHIFT, -browser.width // 3)


@command("i", "all about this row: its whole note, its macro expanded", _about_hint, on_rows=True)
def about(browser: Browser) -> None:
    reference, width = browser.step.fresh_reference(), max(min(browser.width - 8, 100), 20)
    dialog = browser.dialog = Dialog("This row", pages.about_page(reference, width))

    def add(expansions: list[str]) -> None:
        if browser.dialog is dialog:
            rows = [*dialog.rows, *pages.expansions_page(expansions, width)]
            browser.dialog = replace(dialog, rows=rows, footnote="")

    if expanding := expand_macros(browser, reference):
        dialog.footnote = "expanding macros…"
        browser.when_done(expanding, add)


@command("J shift+down", "scroll the source down")
def preview_down(browser: Browser) -> None:
    browser.source_cursor.top += SCROLL


@command("K shift+up", "scroll the source up")
def preview_up(browser: Browser) -> None:
    browser.source_cursor.top -= SCROLL


@command("y", "copy path:line", on_rows=True)
def copy(browser: Browser) -> None:
    if browser.step.session.is_on_server(browser.step.fresh_reference()):
        copy_link(browser)
    else:
        _copy(browser, _location(browser.step))


@command("Y", "copy its link on the code-search server", on_rows=True)
def copy_link(browser: Browser) -> None:
    reference, remote = browser.step.fresh_reference(), browser.step.session.remote
    if not (remote and reference.path):
        raise XreftuiError(NO_FILE if remote else "only a code-search server has links; start with --remote")
    below = _pointed_at(browser.step).best_line - reference.best_line
    _copy(browser, remote.link(reference.path, reference.line + below))


def _copy(browser: Browser, location: str) -> None:
    from xreftui.browse.clipboard import copy_by_program

    browser.screen.copy_to_clipboard(location.encode("utf-8", "replace").decode())
    taken = copy_by_program(location, browser.step.session.root)
    browser.say(f"copied {location}" + ("" if taken else " (through the terminal)"))


def _location(step: Step) -> str:
    reference = _pointed_at(step)
    if (path := reachable_path(reference, step.session.root)) is None:
        raise XreftuiError(NO_FILE)
    return f"{path}:{reference.best_line}"


def _choose_hint(browser: Browser) -> object:
    return (placer := browser.step.session.placer) and placer.choices and "choose file"


@command("F", "choose the file of a listing that names none", _choose_hint)
def choose_file(browser: Browser) -> None:
    session = browser.step.session
    if not (session.placer and session.placer.choices):
        raise XreftuiError("there is no file to choose")
    choices, here = session.placer.choices, session.store.file_of(browser.step.ref or 0)
    file = here if here in choices else min(choices, key=session.placer.guesses.__contains__)
    fits = choices[file]
    rows = [[(f"{fit.found:>4}/{fit.total} rows  ", "muted"), (fit.path, "text")] for fit in fits]
    title = f"Which file is {session.store.listing_of(file).name} about?"
    browser.dialog = Dialog(title, rows, lambda at: session.choose_file(file, fits[at].path))
