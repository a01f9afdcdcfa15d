"""Fills in from the checkout what a listing leaves out, before its rows are stored: a file, a line, or a text.

The rows can then be searched, marked and compared like any others.
"""

import posixpath
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from xreftui.checkout.lines import Lines, source_lines
from xreftui.checkout.paths.root import Checkout
from xreftui.index.index import Index
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Inquiry
from xreftui.model.reference import CERTAIN, POSSIBLE, Row
from xreftui.runtime.pace import paced

_TAB_STOP = 8


class _Definition(NamedTuple):
    path: str
    line: int


class GapFiller:
    def __init__(self, index: Index, inquiry: Inquiry) -> None:
        self._index, self._checkout, self._inquiry = index, index.checkout, inquiry
        self._definitions: dict[str, list[_Definition]] = {}
        self._lines = lru_cache(16)(self._read)
        self._path = lru_cache(1024)(self._first_found)

    def fill(self, rows: list[Row]) -> list[Row]:
        self._lines.cache_clear()  # a followed log outlives edits
        rows = [self._with_path(row) for row in paced(rows)]
        self._checkout.learn(row.path for row in rows if row.path)
        self._seek({row.function for row in rows if not row.line and row.function} - self._definitions.keys())
        return [
            self._with_text(row if row.line else self._at_definition(rows, at)) for at, row in paced(enumerate(rows))
        ]

    def _with_path(self, row: Row) -> Row:
        if not (row.path and row.detail.other_paths):
            return row
        path = self._path(row.path, row.detail.other_paths)
        return row._replace(path=path, detail=row.detail._replace(other_paths=()))

    def _first_found(self, listed: str, others: tuple[str, ...]) -> str:
        for path in (listed, *others):
            if path.startswith("**/"):
                named = self._by_name.get(posixpath.basename(path), ())
                if len(found := [file for file in named if f"/{file}".endswith(path[2:])]) == 1:
                    return found[0]
            elif Checkout(self._checkout.root).resolve(path):  # a new one, which learns nothing from a wrong guess
                return path
        return listed

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for path in paced(self._checkout.files()):
            files.setdefault(posixpath.basename(path), []).append(path)
        return files

    def _seek(self, names: set[str]) -> None:
        self._definitions |= {name: [] for name in names}
        for source in self._index.finder(self._inquiry).sources(sorted(names), defining=True) if names else ():
            for function in source.functions:
                if function.name in names:
                    self._definitions[function.name].append(_Definition(source.path, function.name_line))

    def _at_definition(self, rows: list[Row], at: int) -> Row:
        """Of several definitions, the one that lies nearest to those of the frames around it."""
        row = rows[at]
        found = self._definitions.get(row.function or "", [])
        if row.path:  # the linker names the file too
            found = [one for one in found if posixpath.basename(one.path) == posixpath.basename(row.path)]
        if not found:
            return row
        around = (self._definitions.get(other.function or "", []) for other in rows[max(at - 2, 0) : at + 3])
        sure = [definitions[0].path for definitions in around if len(definitions) == 1]
        path, line = max(found, key=lambda one: _nearness(one.path, sure))
        detail = row.detail._replace(certainty=row.detail.certainty or (POSSIBLE if found[1:] else CERTAIN))
        if not detail.is_message:
            row, detail = row._replace(text=b""), detail._replace(borrows_text=True)
        return row._replace(path=path, line=line, detail=detail)

    def _with_text(self, row: Row) -> Row:
        detail = row.detail
        if not row.path or not (detail.borrows_text or (detail.column_in_cells and row.column > 1)):
            return row
        lines = self._lines(row.path)
        source = lines[row.line] if 0 < row.line <= len(lines) else ""
        if detail.borrows_text:
            return row._replace(text=source.encode())
        return row._replace(column=_in_characters(source, row.column))

    def _read(self, listed: str) -> Lines:
        with suppress(XreftuiError, OSError):
            if path := self._checkout.resolve(listed):
                return source_lines(self._checkout, path)
        return Lines(b"")


def _nearness(path: str, others: Iterable[str]) -> int:
    return sum(len(posixpath.commonpath([path, other])) for other in others)


def _in_characters(source: str, cell: int) -> int:
    """A column that counts to tab stops. If no character starts there, it was not counted so."""
    if "\t" not in source[:cell]:
        return cell
    width = 0
    for at, character in enumerate(source[:cell] + " ", 1):
        if width + 1 == cell:
            return at
        width += _TAB_STOP - width % _TAB_STOP if character == "\t" else 1
    return cell
