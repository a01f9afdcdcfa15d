"""The line at the top: the way that the user has come, and the symbols or who answered."""

from rich.segment import Segment

from xreftui.ui.widgets.canvas import Canvas
from xreftui.ui.widgets.lines import Line, cut, cut_front, joined, overlaid, plain, spread, width_of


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
