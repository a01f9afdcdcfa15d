"""The single lines around the panes: title, prompt and messages, status, and keys."""

import re
from dataclasses import dataclass

from rich.segment import Segment
from textual import events
from textual.message import Message

from xreftui.browse import notices
from xreftui.outline.groups import Grouping
from xreftui.runtime.printable import plural
from xreftui.ui.widgets.canvas import Canvas
from xreftui.ui.widgets.lines import Line, cut, cut_front, joined, overlaid, plain, spanned, spread, width_of


class TitleBar(Canvas):
    def draw(self, width: int, height: int) -> list[Line]:
        browser, palette = self.browser, self.palette
        step, space = browser.step, Segment(" ", palette.text)
        crumbs = [plain(each.title, palette.strong if each is step else palette.muted) for each in browser.steps]
        left = joined([crumb for crumb in crumbs if crumb[0].text], Segment(" › ", palette.faint))
        right = [] if step.question else self._symbols(width // 2)
        if answered := next((run.answered for run in step.session.runs.values() if run.answered), ""):
            right = plain(f"answered {answered}", palette.warning if "by name" in answered else palette.good)
        badge = plain(" pick " if browser.picking else " xreftui ", palette.badge)
        room = width - width_of(badge)
        left = [space, *cut_front(left, room - width_of(right) - 4)]
        return [cut(badge, width) + overlaid(spread(left, [*right, space], max(room, 0), palette.text), palette.bar)]

    def _symbols(self, room: int) -> Line:
        browser, palette = self.browser, self.palette
        stated = {name for each in browser.step.session.store.listings if not each.inferred for name in each.symbols}
        parts = []
        for guessed in (False, True):
            names = [name for name in browser.step.symbols if (name not in stated) == guessed][:8]
            words = [plain(name, palette.text + self.symbol_style(name)) for name in names]
            label = plain(" (inferred)", palette.muted) if guessed and names else []
            parts.append(cut(joined(words, Segment(" ", palette.text)), room - width_of(label)) + label)
        return cut_front(joined(parts, Segment(" · ", palette.faint)), room)


class PromptBar(Canvas):
    """What is being typed, or the filter in force; and beside it the most pressing thing there is to say."""

    def draw(self, width: int, height: int) -> list[Line]:
        browser, palette = self.browser, self.palette
        message, space = self._message(), Segment(" ", palette.text)
        left: Line = []
        if prompt := browser.prompt:
            label = plain(f" {prompt.label} ", palette.heading)
            start = max(prompt.at - max(width - width_of(label) - 2, 1) // (1 if prompt.text.isascii() else 2), 0)
            text, style = (
                (prompt.text[start:] + " ", palette.text) if prompt.text else (prompt.placeholder + " ", palette.faint)
            )
            caret = prompt.at - start
            left = label + spanned(text[:width], style, [(caret, caret + 1, palette.text + palette.text_caret)])
        elif browser.step.query_text and not (browser.message and width_of(message) > width // 2):
            left = cut(plain(" / ", palette.primary) + plain(browser.step.query_text, palette.text), width * 2 // 3)
        if not left:
            return [spread([space, *message], [], width, palette.text)]
        room = width - width_of(left) - 3
        return [spread(left, [*cut(message, room), space] if message and room > 10 else [], width, palette.text)]

    def _message(self) -> Line:
        browser, palette = self.browser, self.palette
        step, session = browser.step, browser.step.session
        if browser.message:
            fits = len(browser.message) < self.size.width - (40 if browser.prompt else 2)
            text = browser.message if fits else re.sub(r"(?<!\S)/\S+/", "…/", browser.message)  # its cause comes last
            return plain(text, palette.error if browser.message_is_error else palette.good)
        if said := [*step.criteria.query.problems, *step.outline.selection.remarks]:
            return plain(said[0], palette.warning)
        if browser.prompt:
            return []
        said = [f"⚠ {warning}" for warning in ((session.errors if session.store.count else []) + session.warnings)[:1]]
        if verdict := notices.verdict(step, browser.keymap):
            said.insert(0, verdict)
        if said:
            return plain("  ".join(said), palette.warning)
        if session.guesses and step.untouched:
            return plain(session.guesses[0], palette.muted)
        if idle := not session.store.verdicts and notices.idle_server(step):
            return plain(idle, palette.muted)
        if step.current is None or not session.marking.attached:
            return []
        if step.listing.earlier or (step.query_text and self.size.width < 100):
            return []
        file = notices.short_path(step.marks_file)
        return plain("marks: ", palette.faint) + cut_front(plain(file, palette.faint), 60)


class StatusBar(Canvas):
    def draw(self, width: int, height: int) -> list[Line]:
        browser, palette = self.browser, self.palette
        step, session = browser.step, browser.step.session
        criteria, totals = step.view.criteria, step.view.tally.totals
        kept = f"{step.outline.total:,} of " if criteria.query.clauses or criteria.hide_done else ""
        formats = dict.fromkeys(name for each in session.store.listings if each.count for name in each.report.formats)
        looks = {"done": palette.good, "flagged": palette.error, "gone": palette.error, "fixed": palette.good}
        looks |= dict.fromkeys(("recheck", "possible", "changed", "ambiguous", "new"), palette.warning)
        problems = len(session.errors) + len(session.warnings)
        incomplete = any(listing.report.incomplete for listing in session.store.listings)
        activity = "filtering…" if browser.behind else session.activity or browser.workspace.activity
        activity = "reloading…" if browser.successor else activity
        right = [
            plain(activity, palette.primary) if activity else [],
            plain("incomplete", palette.warning) if incomplete else [],
            plain(f"⚠ {problems} ({browser.keymap.first('warnings')})", palette.warning) if problems else [],
        ]
        # Each part has a rank: in a narrow terminal the highest go first.
        count = plural(session.store.count, "function" if step.lists_functions else "ref")
        parts = [(0, plain(f"{kept}{count}", palette.strong))]
        parts += [(4 + at, plain(size, palette.muted)) for at, size in enumerate(self._sizes())]
        parts += [(2, plain(" + ".join(formats), palette.muted))] if formats else []
        if "fixed" in totals:
            parts.append((0, plain(f"{totals.get('new', 0) + totals.get('remaining', 0):,} left", palette.strong)))
        for label, total in totals.items():
            if label == "exact" and not formats:  # what comes from the checkout is in place by its nature
                continue
            rank = 3 if label in ("exact", "remaining") else 1
            parts.append((rank, plain(f"{total:,} {label}", looks.get(label, palette.muted))))
        if session.marking.absent and session.settled and len(browser.steps) == 1:
            absent = f"{plural(session.marking.absent, 'mark')} gone or elsewhere ({browser.keymap.first('review')})"
            parts.append((1, plain(absent, palette.muted)))
        parts += [(1, plain("done hidden", palette.primary))] if criteria.hide_done else []
        dot, space = Segment(" · ", palette.faint), Segment(" ", palette.text)
        tail = cut(joined(right, dot), width // 2)
        while len(parts) > 1 and sum(width_of(part) + 3 for _, part in parts) + width_of(tail) > width:
            parts.remove(max(reversed(parts), key=lambda part: part[0]))
        line = spread([space, *joined([part for _, part in parts], dot)], [*tail, space], width, palette.text)
        return [overlaid(line, palette.bar)]

    def _sizes(self) -> list[str]:
        outline = self.browser.step.outline
        grouping = outline.groups.grouping
        if (
            self.browser.step.tree.shows_listings or outline.groups.calls
        ):  # a function may be in several, so no count would be true
            return []
        if grouping is not Grouping.FUNCTION:
            nouns = {Grouping.TEXT: "distinct line", Grouping.RULE: "rule", Grouping.TRACE: "trace"}
            return [plural(len(outline.leaves), nouns.get(grouping, "file"))]
        sizes = (
            [plural(outline.function_count, "function")]
            if outline.function_count and not self.browser.step.lists_functions
            else []
        )
        return sizes + ([plural(len(outline.branches), "file")] if len(outline.branches) > 1 else [])


class KeyBar(Canvas):
    """The keys that apply now, most useful first, for as many as fit. Each can be clicked."""

    @dataclass
    class Clicked(Message):
        action: str

    _ends: tuple[tuple[int, str], ...] = ()

    def draw(self, width: int, height: int) -> list[Line]:
        palette, keymap = self.palette, self.browser.keymap

        hints = [
            (name, plain(f" {keymap.first(name)}", palette.heading) + plain(f" {word} ", palette.muted))
            for name, word in self.keyboard.hints().items()
            if keymap.shown(name)
        ]
        kept = 1 if self.browser.is_asking else 2  # the last, which say how to leave
        while len(hints) > kept and sum(width_of(line) for _, line in hints) > width:
            del hints[-kept - 1]
        line, ends = [], []
        for name, part in hints:
            line += part
            ends.append((width_of(line), name))
        self._ends = tuple(ends)
        return [spread(line, [], width, palette.text)]

    def on_click(self, event: events.Click) -> None:
        if action := next((name for end, name in self._ends if event.x < end), None):
            self.post_message(self.Clicked(action))
