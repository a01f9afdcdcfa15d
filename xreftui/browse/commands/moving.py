"""Moving and folding."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from xreftui.browse import uses
from xreftui.browse.browser import Browser
from xreftui.browse.command import Command, Section, with_rows
from xreftui.browse.source_cursor import SourceCursor
from xreftui.browse.target import row_target
from xreftui.model.errors import XreftuiError
from xreftui.outline.tree import Folds, Level

SIDEWAYS = 8
FAR = 1 << 40

SECTION = Section("Move")
command = SECTION.command


def _move(distance: Callable[[int], int], browser: Browser) -> None:
    """`distance` gives the rows to move by, from the height of a page."""
    step = browser.step
    if browser.dialog:
        browser.dialog.move(distance(browser.dialog.cursor.page))
        return
    if step.source:
        step.source.move(distance(browser.source_cursor.page))
        return
    cursor = step.pane_cursor if step.in_pane else step.tree_cursor
    if abs(rows := distance(cursor.page)) > 1:
        cursor.top = max(cursor.top + rows, 0)
    if step.in_pane:
        step.point(cursor.row + rows, 1 if rows > 0 else -1)
    else:
        step.select(cursor.row + rows)


_DISTANCES: list[tuple[str, str, str, Callable[[int], int]]] = [
    ("down", "j down ctrl+n", "next row", lambda page: 1),
    ("up", "k up ctrl+p", "previous row", lambda page: -1),
    ("top", "g home", "first row", lambda page: -FAR),
    ("bottom", "G end", "last row", lambda page: FAR),
    ("half_down", "ctrl+d", "half a page down", lambda page: max(page // 2, 1)),
    ("half_up", "ctrl+u", "half a page up", lambda page: -max(page // 2, 1)),
    ("page_down", "pagedown ctrl+f", "a page down", lambda page: page),
    ("page_up", "pageup ctrl+b", "a page up", lambda page: -page),
]
BY_ROWS = [name for name, *_ in _DISTANCES]  # these also work in a dialog, and while a filter is typed
SECTION += [
    Command(name, tuple(keys.split()), help, partial(_move, distance), None, on_rows=False, moves=True)
    for name, keys, help, distance in _DISTANCES
]


@command("]", "next function", moves=True)
def next_function(browser: Browser) -> None:
    _to_leaf(browser, 1)


@command("[", "previous function", moves=True)
def previous_function(browser: Browser) -> None:
    _to_leaf(browser, -1)


def _to_leaf(browser: Browser, by: int) -> None:
    step = browser.step
    if not (step.excerpt and step.node):
        return
    position = step.excerpt.entry(step.pane_cursor.row).position + by
    is_inner = step.node.level is Level.ROOT or (step.node.level is not Level.LEAF and step.node.folded is not None)
    if is_inner and not step.in_pane:
        position = step.node.low - (by < 0)
    if 0 <= position < len(step.outline.leaves):
        step.reveal(int(step.outline.leaf_refs(position)[0]))


@command("h left", "fold; in the references, scroll left", moves=True)
def left(browser: Browser) -> None:
    step, node = browser.step, browser.step.node
    if step.source:
        step.source.step(-1)
    elif step.in_pane:
        step.sideways = max(step.sideways - SIDEWAYS, 0)
    elif node and node.folded is False:
        step.toggle(node)
    elif node:
        step.select(max((row for row in step.tree.rows_over(node.low) if row < step.tree_cursor.row), default=0))


def _unfold_hint(browser: Browser) -> object:
    return browser.step.node and browser.step.node.folded and "unfold"


@command("l right", "unfold; in the references, scroll right", _unfold_hint, moves=True)
async def right(browser: Browser) -> None:
    step, node = browser.step, browser.step.node
    if step.source:
        step.source.step(1)
    elif step.in_pane and step.excerpt:
        cursor, texts = step.pane_cursor, step.session.store.texts
        refs = (step.excerpt.entry(row).ref for row in range(len(step.excerpt))[cursor.top :][: cursor.page])
        longest = max((len(texts[ref].strip()) for ref in refs if ref is not None), default=0)
        step.sideways += SIDEWAYS * (longest - step.sideways > browser.width // 5)
    elif node and node.folded:
        step.toggle(node)
        await browser.await_answer(lambda: node.unfetched and not (step.session.loaded and step.is_current))
    elif node and (node.folded is False or node.level is Level.ROOT):
        step.select(step.tree_cursor.row + 1)
    else:
        switch(browser)


@command("z", "fold or unfold all")
def fold_all(browser: Browser) -> None:
    browser.step.fold(Folds(all=not browser.step.tree.folds.all))


@command("tab", "on to the references, the source, the tree", with_rows("source", in_pane=True), moves=True)
def switch(browser: Browser) -> None:
    step = browser.step
    if step.source or (step.in_pane and not _enter_source(browser)):
        step.in_pane, step.word, step.source = False, None, None
    elif not step.in_pane and not uses.enter(browser):
        step.in_pane = step.current is not None


@command("shift+tab", "between the tree and the references", moves=True)
def switch_back(browser: Browser) -> None:
    step = browser.step
    if step.source:
        step.source = None
    elif step.in_pane:
        step.in_pane, step.word = False, None
    else:
        switch(browser)


def _enter_source(browser: Browser) -> bool:
    step = browser.step
    if step.current is not None and step.session.store.detail_of(step.current).is_deleted:
        return False
    with suppress(XreftuiError):
        if browser.wants_preview and len(lines := step.session.lines(reference := step.fresh_reference(), wait=False)):
            place = None
            with suppress(XreftuiError):
                place = row_target(step)[1]
            step.source = SourceCursor(lines, reference.best_line, place.column if place else 0)
    return step.source is not None
