"""Moving, folding, filtering and arranging."""

from xreftui.outline.groups import Grouping
from xreftui.outline.outline import Order
from xreftui.outline.tree import Folds, Level
from xreftui.ui.actions.base import Actions
from xreftui.ui.prompt import Prompt

SIDEWAYS = 8
FAR = 1 << 40


def distance(action: str, page: int) -> int | None:
    """How many rows an action moves by; None if it is no such action."""
    half = max(page // 2, 1)
    down = {"down": 1, "half_down": half, "page_down": page, "bottom": FAR}
    return (down | {"up": -1, "half_up": -half, "page_up": -page, "top": -FAR}).get(action)


class Moving(Actions):
    def move(self, rows: int) -> None:
        step = self.step
        cursor = step.pane_cursor if step.in_pane else step.tree_cursor
        if abs(rows) > 1:
            cursor.top = max(cursor.top + rows, 0)
        if step.in_pane:
            step.point(cursor.row + rows, 1 if rows > 0 else -1)
        else:
            step.select(cursor.row + rows)

    def do_switch(self) -> None:
        self.step.in_pane = not self.step.in_pane and self.step.current is not None
        self.step.word = None

    def do_next_function(self) -> None:
        self.to_leaf(1)

    def do_previous_function(self) -> None:
        self.to_leaf(-1)

    def to_leaf(self, by: int) -> None:
        step = self.step
        if not (step.excerpt and step.node):
            return
        position = step.excerpt.entry(step.pane_cursor.row).position + by
        if not step.in_pane and (step.node.level is Level.ROOT or step.node.folded is not None):
            position = step.node.low - (by < 0)
        if 0 <= position < len(step.outline.leaves):
            step.reveal(int(step.outline.leaf_refs(position)[0]))

    def do_left(self) -> None:
        step, node = self.step, self.step.node
        if step.in_pane:
            step.sideways = max(step.sideways - SIDEWAYS, 0)
        elif node and node.folded is False:
            step.fold(step.folds.toggled(node))
        elif node and node.level is not Level.ROOT:
            step.select(step.tree.row_at(Level(node.level - 1), node.low))

    def do_right(self) -> None:
        step, node = self.step, self.step.node
        if step.in_pane:
            step.sideways += SIDEWAYS * self.browser.pane.overflows
        elif node and node.folded:
            step.fold(step.folds.toggled(node))
        elif node and (node.folded is False or node.level is Level.ROOT):
            step.select(step.tree_cursor.row + 1)
        else:
            self.do_switch()

    def do_fold_all(self) -> None:
        self.step.fold(Folds(all=not self.step.folds.all))

    def do_filter(self) -> None:
        step = self.step
        step.in_pane = False
        self.browser.prompt = Prompt(
            "/",
            step.query_text,
            accept=lambda text: None,
            change=self._filter,
            cancel=lambda: self._filter(""),
            placeholder="function name, or path: text: kind: has: is:",
            moves_rows=True,
        )

    def _filter(self, text: str) -> None:
        self.step.set_query(text)

    def do_escape(self) -> None:
        step = self.step
        if step.word:
            step.word = None
        elif step.query_text:
            self._filter("")
        elif len(self.browser.steps) > 1:
            self.browser.following.do_back()
        elif step.feed and step.feed.question and not step.session.loaded:
            step.session.cancel()
        else:
            step.in_pane = False

    def do_regroup(self) -> None:
        step, groupings = self.step, list(Grouping)
        grouping = groupings[(groupings.index(step.criteria.grouping) + 1) % len(groupings)]
        step.criteria = step.criteria._replace(grouping=grouping)
        self.browser.say(f"grouped by {'identical text' if grouping is Grouping.TEXT else grouping}")

    def do_sort(self) -> None:
        step = self.step
        orders = [order for order in Order if order is not Order.MATCH or step.outline.selection.penalty is not None]
        now = step.criteria.order if step.criteria.order in orders else Order.PLACE
        order = orders[(orders.index(now) + 1) % len(orders)]
        step.criteria = step.criteria._replace(order=order)
        step.sort = step.sort if order is Order.MATCH else order
        self.browser.say(f"sorted by {order}")
