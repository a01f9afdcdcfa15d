"""Following a symbol. Each answer is a new step, in the same two panes."""

import contextlib
import re
import time
from pathlib import Path

from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Answerer, Place, Question, Relation
from xreftui.model.reference import Kind, Status
from xreftui.outline.groups import Grouping
from xreftui.session.session import Session
from xreftui.store.symbol import IDENTIFIER, KEYWORDS, LONGEST_TEXT
from xreftui.ui.actions.base import Actions
from xreftui.ui.highlights import word_pattern
from xreftui.ui.prompt import Prompt
from xreftui.ui.step import Step

TYPE_AHEAD_SECONDS = 2.0
Target = tuple[str, Place | None]


class Following(Actions):
    _arriving: Step | None = None  # an answer whose cursor has yet to be put on its first caller

    def _words(self) -> tuple[str, list[tuple[int, int]], int]:
        """The current row's text, its identifiers, and which of them is meant until the user steps."""
        store = self.step.session.store
        text, symbols = store.reference(self.ref).text, store.listing_of(store.file_of(self.ref)).symbols
        words = [
            word for word in IDENTIFIER.finditer(text, 0, LONGEST_TEXT) if word[0] in symbols or word[0] not in KEYWORDS
        ]
        if not words:
            raise XreftuiError("this row has no identifier")
        meant = next((at for at, word in enumerate(words) if word[0] in symbols), 0)
        return text, [word.span() for word in words], meant

    def do_word(self) -> None:
        step = self.step
        text, words, meant = self._words()
        step.word = words[(words.index(step.word) + 1) % len(words) if step.word in words else meant]
        step.in_pane, step.sideways = True, 0
        first = self.browser.keymap.first
        self.browser.say(
            f"{text[slice(*step.word)]}: {first('definition')} definition, {first('references')} references"
        )

    def _target(self) -> Target:
        step, store = self.step, self.step.session.store
        file = store.file_of(self.ref)
        if not step.in_pane and (function := step.function) is not None:
            name, line = store.functions.bare_name(function) or "", int(store.functions.line[function])
            if re.fullmatch(r"(?!operator\b)\w+\(.*\)", name):
                raise XreftuiError(f"{name} is defined by a macro, so its callers do not name it")
            return store.functions.name(function), self._place(file, line, name, 0)
        text, words, meant = self._words()
        start, end = step.word or words[meant]
        name = text[start:end]
        if not step.in_pane and name not in step.symbols:
            raise XreftuiError(f"choose a function, or an identifier with {self.browser.keymap.first('word')}")
        line = int(store.current_line[self.ref]) if store.status[self.ref] != Status.AMBIGUOUS else 0
        return name, self._place(file, line, name, len(word_pattern(name).findall(text, 0, start)))

    def _place(self, file: int, line: int, name: str, ordinal: int) -> Place | None:
        """Where the `ordinal`th `name` on a line stands in the source, whose spacing may not be the listing's."""
        from xreftui.checkout.lines import source_lines

        session = self.step.session
        if session.checkout and line and (path := session.store.current_paths.get(file)):
            with contextlib.suppress(XreftuiError, IndexError):
                found = list(word_pattern(name).finditer(source_lines(session.checkout, path)[line]))
                return Place(path, line, found[min(ordinal, len(found) - 1)].start() + 1)
        return None

    def do_definition(self) -> None:
        self._follow(Relation.DEFINITIONS)

    def do_references(self) -> None:
        self._follow(Relation.RELATED)

    def _follow(self, relation: Relation) -> None:
        self.browser.freshen()
        name, place = self._target()
        checkout, own = self._onward_checkout(), self.step.session.checkout
        if place and own and checkout is not own:
            place = place._replace(path=own.prefix + place.path)
        server = self.browser.launch.server_for(checkout, place.path) if checkout and place else None
        self.browser.push_step(self._ask(Question((name,), relation, place), checkout, server))

    def _onward_checkout(self) -> Checkout | None:
        """The whole repository, unless the user has named a root."""
        checkout, first = self.step.session.checkout, self.browser.steps[0].session
        if checkout is None and not first.store.count and first.options.find_root:
            checkout = Checkout(Path.cwd())
        named = self.browser.launch.arguments.root or self.browser.launch.arguments.demo
        return Checkout(checkout.top) if checkout and checkout.prefix and not named else checkout

    def do_search(self) -> None:
        def accept(text: str) -> None:
            if name := re.sub(r"^(struct|union|enum|class)\s+", "", text.strip()):
                self.browser.push_step(self._ask(Question((name,), Relation.RELATED), self._onward_checkout(), None))

        self.browser.prompt = Prompt("search for:", "", accept, placeholder="a name, such as grow or Pool::grow")

    def _server_for(self, question: Question) -> Answerer | None:
        checkout = self.step.session.checkout
        path = question.place.path if question.place else None
        return self.browser.launch.server_for(checkout, path) if checkout else None

    @property
    def can_ask_other(self) -> bool:
        feed = self.step.feed
        return bool(feed and feed.question and self.browser.launch.servers_used)

    def do_other_answer(self) -> None:
        feed = self.step.feed
        if not (feed and feed.question):
            raise XreftuiError("this is a listing, not an answer, so there is no other way to ask")
        server = self._server_for(feed.question)
        if server is None:
            raise XreftuiError("no language server here: clangd needs a compile_commands.json; others, the config")
        answered = self.step.session.runs[feed].answered
        self.browser.replace_step(
            self._ask(feed.question, self.step.session.checkout, None if answered == server.label else server)
        )

    def _ask(self, question: Question, checkout: Checkout | None, server: Answerer | None) -> Step:
        from xreftui.session.answers import CheckoutFeed, LoadedFeed

        session, first = self.step.session, self.browser.steps[0].session
        store, ref = session.store, self.step.ref
        marks = session.marking.file_for(None if ref is None else store.listing_of(store.file_of(ref)))
        feed = CheckoutFeed(question, checkout, server) if checkout else LoadedFeed(question, first.store)
        options = first.options._replace(
            checkout=checkout, find_root=False, file=None, since=(), marks_file=marks, commands=()
        )
        step = self._arriving = Step(Session([feed], options).start())
        return step

    def arrive(self) -> None:
        """As an answer comes in, put the cursor where the next key is wanted: on a definition, or on a caller."""
        from xreftui.session.answers import USES

        step = self._arriving
        if step is not self.step or step is None or not (step.feed and step.feed.question):
            return
        store, outline = step.session.store, step.outline
        if step.session.loaded and outline.groups.snapshot.version == store.version:
            self._arriving = None
        if not step.excerpt:
            return
        if step.untouched and step.feed.question.relation is Relation.DEFINITIONS:
            step.in_pane = True
        elif step.untouched and step.feed.sections and outline.groups.grouping is Grouping.FUNCTION:
            snapshot = outline.groups.snapshot
            uses = snapshot.file_listing[snapshot.function_file[snapshot.function]] == step.feed.sections.index(USES)
            calls = uses & snapshot.named[snapshot.function] & (store.kind[: snapshot.count] != Kind.COMMENT)
            if not calls.any():
                return
            step.reveal(int(calls.argmax()))
        self._arriving = None

    async def await_arrival(self) -> None:
        """Hold a key that was typed ahead of an answer, for a while, so that it acts on that answer."""
        deadline = time.monotonic() + TYPE_AHEAD_SECONDS
        while self._arriving is self.step and self.step.untouched and time.monotonic() < deadline:
            await self.browser.updates.poll()
            self.arrive()

    def do_back(self) -> None:
        if len(self.browser.steps) > 1:
            self.browser.pop_step()
