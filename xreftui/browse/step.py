"""One place in the user's path through listings: a session, how it is viewed, and where the cursors are.

The selection is held by reference, since rows move as data arrives.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from xreftui.browse.source_cursor import SourceCursor
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Question, Relation
from xreftui.model.reference import Change, Reference, Symbol
from xreftui.outline.excerpt import Excerpt
from xreftui.outline.findings import innermost_frame
from xreftui.outline.groups import Grouping
from xreftui.outline.outline import Order, Outline
from xreftui.outline.shapes import tree_of
from xreftui.outline.tree import Folds, Level, Node, Tree
from xreftui.outline.view import Criteria, View
from xreftui.query.language import NAME_TESTS, clause_texts, parse
from xreftui.runtime.spans import Ints
from xreftui.session.feeds import Feed
from xreftui.session.hierarchy import WalkFeed
from xreftui.session.indexing import FunctionsFeed
from xreftui.session.session import Session
from xreftui.session.viewing import connect_viewer
from xreftui.store.listing import Listing

if TYPE_CHECKING:
    from xreftui.browse.draft import Draft


@dataclass
class Cursor:
    row: int = 0
    top: int = 0  # the first row on screen
    page: int = 20  # how many rows are on screen

    def hold(self, row: int) -> None:
        """Go to `row` without moving on screen."""
        self.row, self.top = row, max(self.top + row - self.row, 0)


class Step:
    def __init__(self, session: Session, query: str = "", criteria: Criteria | None = None) -> None:
        self.session = session
        self.query_text = query
        self.is_hierarchy = isinstance(self.feed, WalkFeed)
        self.pruned_by: str | None = None  # the terms that a hierarchy was walked with
        self.source: SourceCursor | None = None  # while the keys are in the source
        self.lists_functions = isinstance(self.feed, FunctionsFeed)
        self.criteria = criteria or Criteria(
            parse(query),
            self.groupings[0],
            near_misses=True,
            by_class=True,
            by_finding=True,
            by_folder=self.lists_functions,
        )
        self.uses: Step | None = None  # shown in the pane, where this lists functions
        self.uses_of: int | None = None  # the function that they are wanted for
        self.sort = (
            Order.PLACE if self.criteria.order is Order.MATCH else self.criteria.order
        )  # when no name is asked for
        self.folds = Folds()
        self.tree_cursor, self.pane_cursor = Cursor(), Cursor()
        self.in_pane = False
        self.reloaded = False
        self.draft: Draft | None = None  # rows that were edited as text, and not applied
        self.sideways = 0  # characters that the pane is scrolled by
        self.word: tuple[int, int] | None = None  # the span of the chosen identifier in the current row
        self.untouched = True  # the user has not moved since the filter last changed
        # Puts the cursor where it is wanted as rows arrive, until it returns True or the user moves.
        self.landing: Callable[[Step], bool] | None = None
        self.offered: set[str | None] = set()  # the choices that have been put to the user unasked
        self.held = Node(Level.ROOT, 0, 0, 0, 0)  # what the user last moved the tree's cursor to
        self.ref: int | None = None  # under the pane's cursor, or last there
        self.is_grouped = criteria is not None  # by the user's choice, or as the first rows suggested
        self.suggest_grouping()
        connect_viewer(session)
        self.view = session.viewer.view(self.criteria, session.functions_pending)
        self.tree = self._tree()
        self.excerpt: Excerpt | None = None
        self._restore(requeried=True)

    @property
    def outline(self) -> Outline:
        return self.view.outline

    @property
    def feed(self) -> Feed | None:
        """What fills this step, if it is one thing."""
        return next(iter(self.session.runs)) if len(self.session.runs) == 1 else None

    @property
    def groupings(self) -> list[Grouping]:
        """Those that can tell something of these references, the usual one first."""
        details = self.session.store.details[:]
        by_rule = [Grouping.RULE] * any(detail.rule or detail.severity for detail in details)
        by_trace = [Grouping.TRACE] * any(detail.trace for detail in details)
        usual = [Grouping.FUNCTION, *by_rule, *by_trace, Grouping.FILE, Grouping.DIRECTORY, Grouping.TEXT]
        return [Grouping.CALLS] * self.is_hierarchy + usual

    @property
    def is_current(self) -> bool:
        """Whether the view has all that the store has."""
        return self.outline.groups.snapshot.version == self.session.store.version

    @property
    def called(self) -> Symbol | None:
        """The function under the tree's cursor, in a hierarchy."""
        calls, node = self.outline.groups.calls, self.node
        return calls.nodes[node.id].symbol if calls and node and node.level is not Level.ROOT and node.id >= 0 else None

    def symbols_of(self, ref: int) -> tuple[str, ...]:
        """The words that a row is listed for. In a hierarchy they differ from row to row."""
        store = self.session.store
        detail = store.detail_of(ref)
        if self.is_hierarchy and detail.symbol:
            return tuple(
                re.findall(r"[\w$]+(?=\W*$)", name)[0]
                for name in (detail.symbol, detail.via)
                if name and re.search(r"\w", name)
            )
        return store.listing_of(store.file_of(ref)).symbols

    @property
    def question(self) -> Question | None:
        return self.feed.question if self.feed else None

    @property
    def relation(self) -> Relation | None:
        return self.question.relation if self.question else None

    @property
    def edits(self) -> Counter[str]:
        """How many definitions were added, modified and deleted, if that is what this lists."""
        details = self.session.store.details[:] if self.relation is Relation.AFFECTED else []
        return Counter(detail.edit for detail in details if detail.edit)

    @property
    def listing(self) -> Listing:
        """That of the reference last under the cursor."""
        return self.session.store.listing_of(self.session.store.file_of(self.ref or 0))

    @property
    def marks_file(self) -> Path:
        return self.session.marking.file_for(None if self.ref is None else self.listing)

    @property
    def title(self) -> str:
        listings = [listing for listing in self.session.store.listings if listing.count and not listing.earlier]
        if self.feed:
            return self.feed.name
        return listings[0].name if len(listings) == 1 else f"{len(listings)} listings" if listings else ""

    @property
    def symbols(self) -> tuple[str, ...]:
        listings = self.session.store.listings
        return tuple(dict.fromkeys(symbol for listing in listings if listing.count for symbol in listing.symbols))

    @property
    def node(self) -> Node | None:
        return self.excerpt.node if self.excerpt else None

    @property
    def current(self) -> int | None:
        """The reference under the pane's cursor."""
        return self.ref if self.excerpt else None

    @property
    def function(self) -> int | None:
        """The named function under the tree's cursor."""
        node = self.node
        if node and node.level is Level.LEAF and self.outline.groups.grouping is Grouping.FUNCTION:
            return node.id if self.outline.groups.snapshot.named[node.id] else None
        return None

    def fresh_reference(self) -> Reference:
        """The current reference, once its file has been placed again if that has changed on disk."""
        if (ref := self.current) is None:
            raise XreftuiError("no reference is selected")
        self.session.freshen(self.session.store.file_of(ref))
        return self.session.store.reference(ref)

    def markable(self) -> Ints:
        """What a mark applies to: the pane's row, or all that the tree's row holds."""
        if node := self.node:
            refs: Ints = np.array([self.ref]) if self.in_pane else self.outline.refs(node.low, node.high)
            refs = refs.compress(self.session.store.change[refs] != Change.FIXED)
            if len(refs):
                return refs
        raise XreftuiError("nothing here can be marked")

    def visible_files(self) -> list[int]:
        """The files of the current reference and of the tree's rows on screen."""
        shown = range(self.tree_cursor.top, min(self.tree_cursor.top + self.tree_cursor.page, len(self.tree)))
        refs = [self.ref or 0, *(self.outline.leaf_refs(self.tree.node(row).low)[0] for row in shown)]
        return list(dict.fromkeys(map(self.session.store.file_of, refs)))

    def suggest_grouping(self) -> None:
        """A listing that starts with a frame is shown by trace."""
        store = self.session.store
        if not self.is_grouped and store.count:
            self.is_grouped = True
            if store.detail_of(0).trace:
                self.criteria = self.criteria._replace(grouping=Grouping.TRACE)

    def set_query(self, text: str) -> None:
        self.query_text, query = text, parse(text)
        if query != self.criteria.query:
            self.session.marking.settle()
            ranked = query.wanted(*NAME_TESTS) != self.criteria.query.wanted(*NAME_TESTS)
            order = self.sort if not query.wanted(*NAME_TESTS) else Order.MATCH if ranked else self.criteria.order
            self.criteria = self.criteria._replace(query=query, order=order)

    def adopt(self, view: View) -> None:
        earlier, self.view = self.view, view
        if view.outline is earlier.outline:
            self.land()
            return
        requeried = view.criteria.query.clauses != earlier.criteria.query.clauses
        if view.criteria.grouping is not earlier.criteria.grouping or (requeried and view.criteria.query.clauses):
            self.folds = Folds()
        if view.criteria.grouping is not earlier.criteria.grouping:
            self.held = self.held._replace(id=-1)
        self.tree = self._tree()
        if requeried and self.folds.all is None and (position := self._held_position()) is not None:
            self.folds = self.folds._replace(exceptions=self.tree.revealing(position).exceptions)
            self.tree = self._tree()
        self._restore(requeried)
        self.land()

    def close(self) -> None:
        self.drop_uses()
        self.session.close()

    def drop_uses(self) -> None:
        if self.uses:
            self.uses.close()
        self.uses = self.uses_of = None

    def land(self) -> None:
        final = self.session.settled and self.is_current
        if self.landing and (self.landing(self) or final):
            self.landing = None

    def take_over(self) -> None:
        """The user has moved, so from now on nothing else moves the cursor."""
        self.untouched, self.landing = False, None

    def row_at(self, level: Level, position: int) -> int:
        """The row of the innermost node at `level` that covers `position`, or of the nearest one around it."""
        return next(row for row in reversed(self.tree.rows_over(position)) if self.tree.node(row).level <= level)

    def _held_position(self) -> int | None:
        """That of the leaf which the cursor was on, unless a new filter is about to move it."""
        is_held = self.held.level is Level.LEAF and not self.view.criteria.query.clauses
        return self.outline.position_of(self.ref) if is_held and self.ref is not None else None

    def _held_row(self) -> int | None:
        """The row of the node that the cursor was on, or of the one that stands for it now."""
        if self.ref is None or self.held.level is Level.ROOT:
            return None if self.ref is None else 0
        row = None if self.held.level is Level.LEAF else self.tree.row_of(self.held)
        position = self.outline.position_of(self.ref) if row is None else None
        return row if position is None else self.row_at(self.held.level, position)

    def _tree(self) -> Tree:
        return tree_of(self.outline, self.folds, sectioned=bool(self.feed and self.feed.sections))

    def _restore(self, requeried: bool) -> None:
        """Put the cursors back on what they were on; or on the best match, until the user moves from it."""
        if not len(self.tree):
            self.excerpt = None
            self.untouched |= requeried
            return
        if requeried:
            self.untouched = bool(self.view.criteria.query.clauses) or self.ref is None
        seeks_name = self.outline.groups.calls and self.view.criteria.query.wanted(*NAME_TESTS)
        if self.untouched and (self.outline.order is Order.MATCH or seeks_name):
            self.tree_cursor.top = 0
            self.select(self.row_at(Level.LEAF, 0))
            return
        row = self._held_row()
        if row is None:
            lost = self.row_at(Level.LEAF, 0) if requeried else min(self.tree_cursor.row, len(self.tree) - 1)
            self.select(0 if self.ref is None else lost)
        else:
            self.tree_cursor.hold(row)
            is_placing_frames = self.untouched and self.outline.groups.grouping is Grouping.TRACE
            self._show(row, None if is_placing_frames else self.ref)

    def select(self, row: int) -> None:
        """Move the tree's cursor."""
        if len(self.tree):
            self.tree_cursor.row = max(min(row, len(self.tree) - 1), 0)
            self.held = self.tree.node(self.tree_cursor.row)
            self.sideways = 0
            self._show(self.tree_cursor.row, None)

    def _show(self, row: int, ref: int | None) -> None:
        self.excerpt = Excerpt(self.outline, node := self.tree.node(row))
        if ref is None and self.outline.groups.grouping is Grouping.TRACE and node.low < node.high:
            ref = innermost_frame(self.session.store, self.outline.leaf_refs(node.low))
        held = None if ref is None else self.excerpt.row_of(ref)
        if held is None:
            self.pane_cursor.top = 0
        else:
            self.pane_cursor.hold(held)
        self.point(held or 0)

    def point(self, row: int, step: int = 1) -> None:
        """Move the pane's cursor, passing over a header in the direction of `step`."""
        if excerpt := self.excerpt:
            row = max(min(row, len(excerpt) - 1), 0)
            if excerpt.entry(row).ref is None:
                row += step if row else 1
            ref = excerpt.entry(row).ref
            if ref != self.ref:
                self.word = self.source = None
            self.pane_cursor.row, self.ref = row, ref

    def toggle(self, node: Node) -> None:
        """Fold or unfold it, fetching its children the first time. The name that it was found by would hide those."""
        if node.unfetched:
            if self.criteria.query.wanted(*NAME_TESTS):
                clauses = clause_texts(self.query_text)
                self.set_query(" ".join(clause for clause in clauses if not parse(clause).wanted(*NAME_TESTS)))
            self.session.open_node(node.id)
        if not node.unfetched or self.tree.folds.all:
            self.fold(self.folds.toggled(node))

    def fold(self, folds: Folds) -> None:
        self.folds = folds
        self.tree = self._tree()
        if len(self.tree) and (row := self._held_row()) is not None:
            self.tree_cursor.hold(row)
            self._show(row, self.ref)

    def open_leaf(self, position: int) -> None:
        self.folds = self.tree.revealing(position)
        self.tree = self._tree()
        self.select(self.row_at(Level.LEAF, position))

    def reveal(self, ref: int) -> None:
        """Bring both cursors to `ref`, if the view has it."""
        position = self.outline.position_of(ref)
        if position is None:
            return
        if not (self.in_pane and self.node and self.node.low <= position < self.node.high):
            self.open_leaf(position)
        if self.excerpt:
            self.point(self.excerpt.row_of(ref) or 0)
