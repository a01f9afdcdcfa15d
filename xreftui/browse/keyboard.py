"""From keys, pastes and clicks to commands. Each is finished before the next begins."""

import inspect

from xreftui.browse import hierarchies, reloading, uses
from xreftui.browse.asking import first_landing
from xreftui.browse.browser import Browser, Screen
from xreftui.browse.command import Command
from xreftui.browse.commands.general import SECTIONS
from xreftui.browse.commands.moving import BY_ROWS
from xreftui.browse.commands.opening import choose_file
from xreftui.browse.commands.rewriting import offer_recovery
from xreftui.browse.dialog import Dialog
from xreftui.browse.keymap import Keymap
from xreftui.browse.step import Step
from xreftui.listing.sources import CommandSource, TextSource
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Relation
from xreftui.runtime.failures import explain
from xreftui.runtime.printable import printable
from xreftui.session.feeds import ListingFeed
from xreftui.session.session import Session

COMMANDS = {command.name: command for section in SECTIONS for command in section}
# The footer offers the first few of these that apply: in a listing to work through, and in an answer about the code.
_WORKING = "choose_file escape back filter enter about done next_todo note references callers replace search"
_EXPLORING = "escape back definition callers callees filter references word switch enter other_answer replace search"
_AMONG_CLASSES = "escape back right derived bases references filter enter"
_AMONG_FILES = "escape back right importers imports filter enter"
_IN_TREE_OF = {
    Relation.CALLERS: "escape back right callers callees references filter enter other_answer",
    Relation.CALLEES: "escape back right chains callers references filter enter other_answer",
    Relation.DERIVED: _AMONG_CLASSES,
    Relation.BASES: _AMONG_CLASSES,
    Relation.IMPORTERS: _AMONG_FILES,
    Relation.IMPORTS: _AMONG_FILES,
    Relation.AFFECTED: "escape right done next_todo filter enter references",
}
_MOST_HINTS = 6


class Keyboard:
    def __init__(self, step: Step, picking: bool = False) -> None:
        defaults = {name: command.keys for name, command in COMMANDS.items()}
        self.browser = Browser(step, Keymap(defaults, step.session.workspace.config.keys), picking)
        self._pastes = 0
        step.landing = first_landing(step)

    def start(self, screen: Screen) -> None:
        self.browser.start(screen, self._attend)

    def hints(self) -> dict[str, str]:
        """The actions to offer now, most useful first, each with its word."""
        browser, prompt, dialog = self.browser, self.browser.prompt, self.browser.dialog
        if dialog and dialog.keys:
            return {name: word for name, (word, _) in dialog.keys.items() if word} | {"escape": "cancel"}
        if dialog and not prompt:
            return ({"down": "move", "enter": "choose"} if dialog.choose else {"down": "scroll"}) | {"escape": "close"}
        if prompt:
            return (
                {"enter": "keep", "escape": "clear"} if prompt.moves_rows else {"enter": "accept", "escape": "cancel"}
            )

        def apply(names: str) -> list[tuple[str, str]]:
            hints = ((name, COMMANDS[name].hint) for name in names.split())
            return [(name, str(word)) for name, hint in hints if hint and (word := hint(browser))]

        step = browser.step
        offered = _EXPLORING if step.question or step.lists_functions or step.source else _WORKING
        if step.relation and step.is_hierarchy and not step.in_pane:
            offered = _IN_TREE_OF.get(step.relation, offered)
        return dict(apply(offered)[:_MOST_HINTS] + apply("palette help quit"))

    async def press(self, key: str) -> None:
        browser = self.browser
        browser.message, name = "", browser.keymap.action(key)
        if name is None and key[:-1] == "alt+":  # how a terminal reports esc with a key hard on its heels
            await self.press("escape")
            await self.press(key[-1])
        elif browser.prompt and browser.prompt.press(key):
            self._after_input()
        elif name := key if browser.prompt and key in ("enter", "escape") else name:
            await self.act(name)

    def paste(self, text: str) -> None:
        """A prompt takes it as typed; otherwise it is a listing."""
        browser = self.browser
        if browser.prompt:
            browser.prompt.insert(text)
        elif text.strip():
            while len(browser.steps) > 1 and not isinstance(next(iter(browser.step.session.runs)), ListingFeed):
                browser.pop_step()
            self._pastes += 1
            name = "paste" if self._pastes == 1 else f"paste {self._pastes}"
            feed, session = ListingFeed(TextSource(name, text)), browser.step.session
            if browser.step.lists_functions:  # a listing would be lost among them
                browser.push_step(Step(Session(session.workspace, [feed], session.options).start()))
            else:
                session.add(feed)
        self._after_input()

    async def point(self, side: str, row: int, clicks: int, x: int) -> None:
        """The mouse chose a row of the "tree", the "pane" or the "dialog": by clicks, or by scrolling."""
        browser, step, opens = self.browser, self.browser.step, clicks > 1
        if browser.dialog and side == "dialog":
            browser.dialog.cursor.row, opens = row, clicks > 0 and not browser.dialog.keys
        elif browser.dialog:
            await self.act("escape")
            return
        elif side == "pane" and not clicks and step is not browser.pane_step:
            browser.pane_step.point(row)
        else:
            if side == "pane" and step is not browser.pane_step and uses.enter(browser):
                step = browser.step
            step.take_over()
            step.point(row) if side == "pane" else step.select(row)
            if clicks:
                step.in_pane, step.source = side == "pane", None
                browser.prompt = None if browser.prompt and browser.prompt.moves_rows else browser.prompt
            node = step.node
            if clicks and side == "tree" and node and node.folded is not None and (opens or x <= node.depth + 1):
                step.toggle(node)
                opens = False
        await self.act("enter") if opens and (browser.dialog or not browser.prompt) else self._after_input()

    async def act(self, name: str) -> None:
        browser, prompt, dialog = self.browser, self.browser.prompt, self.browser.dialog
        try:
            if name in ("interrupt", "suspend") or (dialog and name in BY_ROWS):
                COMMANDS[name].run(browser)
            elif browser.is_asking and name in ("enter", "escape"):
                await self._answer(name == "enter")
            elif dialog and (run := dialog.keys.get(name, ("", None))[1]):
                run()
            elif prompt and prompt.switch and name == "switch":
                prompt.switch()
            elif dialog and prompt and name == "switch":
                dialog.move(1)
            elif dialog and not prompt and name in ("quit", "help", "warnings", "back"):
                await self._answer(False)
            elif not browser.is_asking or (prompt and prompt.moves_rows and name in (*BY_ROWS, "switch")):
                browser.prompt = None if name == "switch" else prompt
                await self._run(COMMANDS[name])
        except (XreftuiError, OSError) as error:
            browser.say(explain(error), error=True)
        self._after_input()

    async def _answer(self, accepted: bool) -> None:
        """End the prompt or the dialog. Where both are open, the dialog lists what the prompt may mean."""
        browser, prompt, dialog = self.browser, self.browser.prompt, self.browser.dialog
        browser.prompt, browser.dialog = None, None
        result: object = None
        if accepted and dialog and dialog.choose and dialog.rows:
            result = dialog.choose(dialog.cursor.row)
        elif prompt:
            result = prompt.accept(prompt.text) if accepted else prompt.cancel()
        elif dialog:
            dialog.cancel()
        if isinstance(result, Command):
            await self._run(result)
        elif inspect.isawaitable(result):
            await result

    async def _run(self, command: Command) -> None:
        browser = self.browser
        await browser.await_answer(
            lambda: (
                (command.on_rows or (command.moves and browser.step.is_hierarchy))
                and browser.step.landing
                and browser.step.untouched
            )
        )
        if command.on_rows or browser.instant:
            await browser.catch_up()
        if command.moves:
            browser.step.take_over()
        if inspect.isawaitable(result := command.run(browser)):
            await result

    def _after_input(self) -> None:
        self._attend()
        self.browser.follow_criteria()
        self.browser.screen.redraw()

    def _attend(self) -> None:
        """Act on what the session has come to."""
        browser, step, session = self.browser, self.browser.step, self.browser.step.session
        began_so = not (self._pastes or step.landing or step.reloaded or session.options.commands)
        if session.came_to_nothing and began_so and len(browser.steps) == 1:
            browser.came_to_nothing = True
            browser.screen.leave()
            return
        hierarchies.attend(browser)
        reloading.attend(browser)
        uses.attend(browser)
        for rewrite in session.cut_short:
            if rewrite.journal.name not in step.offered and not browser.is_asking:
                step.offered.add(rewrite.journal.name)
                offer_recovery(browser, rewrite)
        undecided = session.placer and session.placer.choices.keys() - session.placer.guesses.keys()
        for matter in (*session.options.commands, *([None] if undecided else [])):
            if step is browser.step and matter not in step.offered and not browser.is_asking:
                step.offered.add(matter)
                _offer_command(browser, matter) if matter else choose_file(browser)


def _offer_command(browser: Browser, command: str) -> None:
    """A reopened review's command is shown whole, and the answer under the cursor is no."""
    session, text, width = browser.step.session, printable(command), max(browser.width - 8, 10)
    quoted = [[(text[at : at + width], "warning")] for at in range(0, len(text), width)]

    def answer(chosen: int) -> None:
        if chosen > len(quoted):
            session.options = session.options._replace(commands=tuple({*session.options.commands} - {command}))
            reloading.begin(browser, ListingFeed(CommandSource(command)))

    rows = [[("Do not run it:", "text")], *quoted, [("Run it", "text")]]
    browser.dialog = Dialog("This review was made with a command", rows, answer)
