"""Help, warnings, theme and leaving."""

from contextlib import suppress

from textual.app import SuspendNotSupported

from xreftui.ui.actions.base import Actions
from xreftui.ui.loop import suspend_to_shell
from xreftui.ui.pages import help_page, warnings_page
from xreftui.ui.palette import THEMES

INTERRUPTED = 130


class General(Actions):
    def do_help(self) -> None:
        browser = self.browser
        browser.dialog.open("Help", *help_page(browser.keymap, browser.palette, browser.size.width))

    def do_warnings(self) -> None:
        browser = self.browser
        width = max(min(browser.size.width - 8, 120), 10)
        browser.dialog.open("Warnings", warnings_page(self.step.session, browser.palette, width), width)

    def do_theme(self) -> None:
        browser = self.browser
        own = browser.launch.config.theme
        to_dark = not browser.palette.dark
        browser.use_theme(own if own and THEMES[own].dark == to_dark else "dark" if to_dark else "light")

    def do_quit(self) -> None:
        self.browser.exit()

    def do_interrupt(self) -> None:
        self.browser.exit(return_code=INTERRUPTED)

    def do_suspend(self) -> None:
        with suppress(SuspendNotSupported):
            suspend_to_shell(self.browser)
