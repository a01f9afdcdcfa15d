"""Warnings, help, the palette, the theme and leaving."""

from xreftui.browse import pages
from xreftui.browse.browser import Browser
from xreftui.browse.command import Command, Section
from xreftui.browse.commands import arranging, following, moving, opening, reviewing, rewriting
from xreftui.browse.dialog import Dialog, Text
from xreftui.browse.prompt import Prompt

INTERRUPTED = 130

SECTION = Section("Other")
SECTIONS = (*(each.SECTION for each in (moving, arranging, opening, following, reviewing, rewriting)), SECTION)
command = SECTION.command


@command("W", "warnings, skipped lines, root and marks file")
def warnings(browser: Browser) -> None:
    browser.dialog = Dialog("Warnings", pages.warnings_page(browser.step.session, max(min(browser.width - 8, 120), 10)))


@command("T", "dark or light theme")
def theme(browser: Browser) -> None:
    browser.other_theme = not browser.other_theme


@command(":", "every command, by name", lambda browser: "commands")
def palette(browser: Browser) -> None:
    found: list[Command] = []

    def row(command: Command) -> Text:
        keys = " ".join(browser.keymap.shown(command.name)[:1])
        return [
            (f"{command.name.replace('_', ' '):<19}", "strong"),
            (f"{keys:<10}", "heading"),
            (command.help, "muted"),
        ]

    def narrow(text: str) -> None:
        found[:] = _matching(text.lower().split())
        browser.dialog = Dialog("Commands", [*map(row, found)], lambda at: found[at])

    browser.prompt = Prompt(":", "", lambda text: None, narrow, placeholder="a command, or a word about it")
    narrow("")


def _matching(words: list[str]) -> list[Command]:
    """Commands that have all the words, those that are named by them first; failing that, the most alike."""
    from rapidfuzz import fuzz

    about = {each: f"{each.name.replace('_', ' ')} {each.help}" for section in SECTIONS[::-1] for each in section}
    typed = " ".join(words)
    found = [each for each, text in about.items() if all(word in text for word in words)]
    found = found or [each for each, text in about.items() if fuzz.partial_ratio(typed, text) > 75]
    return sorted(found, key=lambda each: (each.name != typed, not about[each].startswith(typed)))


@command("? f1", "this help", lambda browser: "tour and help" if browser.workspace.is_demo else "help")
def help_(browser: Browser) -> None:
    keys = {
        section.title: [("  ".join(browser.keymap.shown(each.name)), each.help) for each in section]
        for section in SECTIONS
    }
    tour = {"A tour of the demo": pages.TOUR} if browser.workspace.is_demo else {}
    browser.dialog = Dialog("Help", pages.help_page(tour | keys, browser.width))


@command("q", "quit", lambda browser: "quit")
def quit_(browser: Browser) -> None:
    browser.screen.leave()


@command("ctrl+c", "quit with status 130")
def interrupt(browser: Browser) -> None:
    browser.screen.leave(INTERRUPTED)


@command("ctrl+z", "suspend to the shell")
def suspend(browser: Browser) -> None:
    browser.screen.suspend_to_shell()
