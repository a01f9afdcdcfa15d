"""The left pane: listings, files and functions, with counts and progress."""

from collections.abc import Iterable

import numpy as np
from rich.segment import Segment

from xreftui.browse.status import style_of
from xreftui.browse.step import Cursor
from xreftui.model.question import Relation
from xreftui.model.reference import Mark, decode
from xreftui.outline.groups import Grouping
from xreftui.outline.outline import Order
from xreftui.outline.tree import Level, Node
from xreftui.query.text import word_pattern
from xreftui.ui.widgets.labels import name_width, node_label
from xreftui.ui.widgets.lines import Line, cut, joined, plain, spread, width_of
from xreftui.ui.widgets.rows import RowList

MOST_SYMBOLS = 6  # with more, a count for each would crowd out the names
TITLES = {
    Relation.DERIVED: "Derived classes",
    Relation.BASES: "Base classes",
    Relation.AFFECTED: "Changes, and what they reach",
}
EDIT_SIGNS = {"added": "+", "modified": "~", "deleted": "-"}
NAMES_WIDTH = 20  # columns that the names keep, or those counts go


class TreePane(RowList):
    @property
    def cursor(self) -> Cursor:
        return self.browser.step.tree_cursor

    @property
    def active(self) -> bool:
        return not self.browser.step.in_pane

    def row_count(self) -> int:
        return len(self.browser.step.tree)

    def state(self) -> object:
        step = self.browser.step
        calls = step.outline.groups.calls
        return calls and len(calls.opened), step.tree, step.view.tally, step.title, step.symbols

    def captions(self) -> tuple[Line, Line]:
        step, palette = self.browser.step, self.palette
        grouping, order = step.outline.groups.grouping, step.outline.order
        names = {Grouping.FUNCTION: "Functions", Grouping.FILE: "Files", Grouping.DIRECTORY: "Directories"}
        names |= {Grouping.RULE: "Rules", Grouping.TRACE: "Traces"}
        if calls := step.outline.groups.calls:
            names[grouping] = "Chains" if calls.goal else TITLES.get(calls.relation, calls.relation.capitalize())
        title = plain(names.get(grouping, "Distinct lines"), palette.heading if self.active else palette.muted)
        if step.outline.selection.near:
            title += plain(" · near misses", palette.warning)
        elif order is not Order.PLACE:
            title += plain(" · best first" if order is Order.MATCH else f" · by {order}", palette.muted)
        legend = [plain(symbol, palette.text + palette.symbol(at)) for at, symbol in enumerate(self._counted_symbols())]
        return cut(title, self.size.width - 6), joined(legend, Segment("·", palette.faint))

    def _counted_symbols(self) -> tuple[str, ...]:
        step = self.browser.step
        by_function = step.outline.groups.grouping is Grouping.FUNCTION
        has_room = self.size.width >= NAMES_WIDTH + 2 * len(step.symbols)
        return step.symbols if by_function and has_room and 1 < len(step.symbols) <= MOST_SYMBOLS else ()

    def draw_rows(self, rows: list[int], width: int) -> Iterable[Line]:
        step, palette, symbols = self.browser.step, self.palette, self._counted_symbols()
        for row in rows:
            node = step.tree.node(row)
            arrow = "▸ " if node.folded else "▾ " if node.folded is False else " " * (node.level is not Level.ROOT)
            arrow += " " * (arrow == " " and node.level is Level.LEAF and (node.depth > 0 or step.is_hierarchy))
            lead = plain(" " * min(node.depth, width // 3) + arrow, palette.muted)
            parent = step.tree.node(step.tree.rows_over(node.low)[node.depth])
            room, figures = width - width_of(lead), self._figures(node, symbols)
            if (step.is_hierarchy or symbols) and name_width(step, node) + width_of(figures) >= room:
                figures = self._figures(node, symbols, is_terse=True)
            label = node_label(step, node, palette, room - width_of(figures) - bool(figures), parent)
            yield spread(lead + label, figures, width, palette.text)

    def _figures(self, node: Node, symbols: tuple[str, ...], *, is_terse: bool = False) -> Line:
        """Where they would cut a name, they are terse: only the signs are left."""
        step, palette = self.browser.step, self.palette
        total, tally = step.outline.count(node.low, node.high), step.view.tally
        done = tally.marked(Mark.DONE, node.low, node.high)
        parts = [
            plain("!", palette.error) if tally.marked(Mark.FLAGGED, node.low, node.high) else [],
            plain("?", palette.warning) if tally.marked(Mark.RECHECK, node.low, node.high) else [],
            plain("✓", palette.good) if done == total else [],
        ]
        if step.is_hierarchy and node.level is Level.LEAF and not node.depth:
            edit = step.session.store.detail_of(int(step.outline.leaf_refs(node.low)[0])).edit
            parts += [plain(EDIT_SIGNS[edit] if is_terse else edit, getattr(palette, style_of(edit)))] if edit else []
        if is_terse:
            return joined(parts, Segment(" ", palette.text))
        is_function = symbols and node.level is Level.LEAF and step.outline.groups.snapshot.named[node.id]
        each = self._count_each(node.id, symbols) if is_function else []
        if 0 < done < total:
            parts.append(plain(f"{done:,}", palette.good) + plain(f"/{total:,}", palette.muted))
        elif not each and not (total == 1 and node.level is Level.LEAF and (step.lists_functions or step.is_hierarchy)):
            parts.append(plain(f"{total:,}", palette.muted))
        return joined([*parts, each], Segment(" ", palette.text))

    def _count_each(self, function: int, symbols: tuple[str, ...]) -> Line:
        """How many of the function's loaded lines, in any listing, hold each symbol."""
        view, palette = self.browser.step.view, self.palette
        store, members = view.outline.store, view.outline.groups.members
        refs = np.concatenate([members.of(twin) for twin in view.twins.get(function, [function])])
        lines = np.where(store.current_line[refs], store.current_line[refs], store.line[refs])
        texts = [decode(text) for text in dict(zip(lines.tolist(), store.texts.many(refs), strict=True)).values()]
        counts = [sum(1 for text in texts if word_pattern(symbol).search(text)) for symbol in symbols]
        parts = [
            plain(str(n), palette.text + palette.symbol(at) if n else palette.faint) for at, n in enumerate(counts)
        ]
        return joined(parts, Segment("·", palette.faint)) if any(counts) else []
