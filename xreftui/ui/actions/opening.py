"""Taking a reference elsewhere: the preview, the editor, the clipboard, standard output, a file."""

import os
import signal
from pathlib import Path

from xreftui.export import FORMS
from xreftui.model.errors import XreftuiError, reason
from xreftui.model.reference import Reference, Status
from xreftui.outline.groups import Grouping
from xreftui.outline.outline import Outline
from xreftui.outline.view import Viewer
from xreftui.runtime.failures import explain
from xreftui.runtime.printable import plural
from xreftui.runtime.programs import program_environment
from xreftui.runtime.threads import start_thread
from xreftui.ui.actions.base import Actions
from xreftui.ui.lines import plain
from xreftui.ui.loop import restoring_signals
from xreftui.ui.prompt import Prompt

_ABOUT_FORMS = {
    "markdown": "a checklist, with notes",
    "quickfix": "for vim -q, at today's lines",
    "csv": "for a spreadsheet",
    "json": "every field; reads back as a listing",
    "functions": "count, path and function",
}


class Opening(Actions):
    def _fresh(self) -> Reference:
        ref = self.ref
        self.browser.freshen()
        return self.step.session.store.reference(ref)

    def _location(self) -> str:
        from xreftui.export.forms import reachable_path

        reference = self._fresh()
        if (path := reachable_path(reference, self.step.session.root)) is None:
            raise XreftuiError("this listing names no file; give --root or --file")
        return f"{path}:{reference.best_line}"

    def do_enter(self) -> None:
        if not self.step.in_pane:
            self.step.in_pane = self.step.current is not None
        elif self.browser.picking:
            self.browser.picked = self._location()
            self.browser.exit()
        else:
            self.do_edit()

    def do_copy(self) -> None:
        from xreftui.ui.clipboard import copy_by_program

        location = self._location()
        self.browser.copy_to_clipboard(location.encode("utf-8", "replace").decode())
        taken = copy_by_program(location, self.step.session.root)
        self.browser.say(f"copied {location}" + ("" if taken else " (through the terminal)"))

    def do_preview(self) -> None:
        if self.step.session.checkout is None:
            raise XreftuiError("no checkout to show source from; start with --root DIR")
        self.browser.wants_preview = not self.browser.wants_preview

    def do_zoom(self) -> None:
        browser = self.browser
        browser.wants_preview = False
        self.do_preview()
        browser.screen.toggle_class("-zoomed")

    def do_preview_down(self) -> None:
        self.browser.preview.cursor.top += 3

    def do_preview_up(self) -> None:
        self.browser.preview.cursor.top -= 3

    def do_edit(self) -> None:
        from xreftui.ui.editor import editor_command

        reference = self._fresh()
        command, goes_to_line = editor_command(
            self.browser.launch.config.editor, self._file(reference), reference.best_line, self.step.session.root
        )
        self._run(command)
        self.browser.freshen()
        self.browser.preview.reread()
        if not goes_to_line:
            self.browser.say(f"it is line {reference.best_line}; an editor template in the config would go there")
        elif reference.status is Status.GONE:
            self.browser.say("that line is gone, so the editor opened where it was", error=True)

    def _file(self, reference: Reference) -> Path:
        checkout = self.step.session.checkout
        if reference.best_path is None:
            raise XreftuiError("this listing names no file; give --root or --file")
        if checkout is None and os.path.isfile(reference.best_path):
            return Path(reference.best_path).absolute()
        if checkout and reference.current_path and (file := checkout.absolute(reference.current_path)):
            return file
        where = f"in {checkout.root}" if checkout else "here; start with --root DIR"
        raise XreftuiError(f"{reference.best_path} is not {where}")

    def _run(self, command: list[str]) -> None:
        import subprocess

        from textual.app import SuspendNotSupported

        failure = ""
        try:
            # Nothing may be raised inside, or the screen would not come back.
            with self.browser.suspend(), restoring_signals(signal.SIGINT):
                signal.signal(signal.SIGINT, lambda number, frame: None)  # ctrl+c is the editor's
                try:
                    if status := subprocess.call(command, env=program_environment(self.step.session.root)):
                        failure = f"{command[0]} ended with status {status}"
                except OSError as error:
                    failure = f"cannot run {command[0]}: {reason(error)}"
        except SuspendNotSupported:
            failure = "this terminal cannot be handed to an editor"
        if failure:
            self.browser.say(failure, error=True)

    def do_export(self) -> None:
        outline, palette = self.step.outline, self.browser.palette
        if not outline.total or outline.selection.near:
            raise XreftuiError("nothing matches, so there is nothing to export")
        forms = list(_ABOUT_FORMS)
        rows = [
            plain(f"{form:<11}", palette.strong) + plain(about, palette.muted) for form, about in _ABOUT_FORMS.items()
        ]

        def name_it(chosen: int) -> None:
            form = forms[chosen]
            names = (f"xrefs{f'-{number}' * (number > 1)}.{FORMS[form]}" for number in range(1, 1 << 30))
            free = next(name for name in names if not os.path.lexists(name))
            self._ask_name(form, outline, free)

        self.browser.dialog.open(f"Export {plural(outline.total, 'reference')}", rows, 48, name_it)

    def _ask_name(self, form: str, outline: Outline, name: str) -> None:
        self.browser.prompt = Prompt("export to:", name, lambda typed: self._export(form, outline, typed.strip()))

    def _export(self, form: str, outline: Outline, name: str, confirmed: bool = False) -> None:
        path, palette = Path(os.path.expanduser(name)), self.browser.palette
        if not name:
            return
        if os.path.lexists(path) and not confirmed:

            def answer(chosen: int) -> None:
                if chosen:
                    self._export(form, outline, name, confirmed=True)

            rows = [plain("Keep it", palette.text), plain("Replace it", palette.warning)]
            self.browser.dialog.open(f"{name[-50:]} exists", rows, 24, answer)
            return
        criteria, root = self.step.view.criteria, self.step.session.root

        def work() -> None:
            from xreftui.export.file import write_file

            try:
                kept = outline
                if form in ("functions", "markdown") and criteria.grouping is not Grouping.FUNCTION:
                    kept = Viewer(outline.store).view(criteria._replace(grouping=Grouping.FUNCTION)).outline
                write_file(form, kept, root, path)
                said, failed = f"wrote {plural(kept.total, 'reference')} to {name}", False
            except Exception as error:
                said, failed = explain(error), True
            self.browser.call_later(finish, said, failed)

        def finish(said: str, failed: bool) -> None:
            if failed and not self.browser.prompt:
                self._ask_name(form, outline, name)
            self.browser.announce(said, failed)

        self.browser.say(f"writing {name}…")
        self.browser.launch.cleanup.callback(start_thread(work).join)
