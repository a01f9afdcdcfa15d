"""Rows as `path:line:text` for an editor, and the plan that the edited text amounts to."""

import re
from collections.abc import Callable
from dataclasses import replace

from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError
from xreftui.model.reference import decode
from xreftui.rewrite.plan import Edit, Plan, Splice, listed_lines, possible_among
from xreftui.rewrite.text import SourceFile
from xreftui.runtime.printable import printable
from xreftui.runtime.spans import Ints
from xreftui.store.store import Store

MOST_ROWS = 200_000
_END_OF_PLACE = re.compile(r":\d+:")


class MisplacedRowError(XreftuiError):
    def __init__(self, number: int, why: str) -> None:
        super().__init__(f"line {number} of the edited text {why}")
        self.number = number


class RowsAsText:
    """The texts are the lines as they are today, without the white space at their ends, which stays as it is."""

    def __init__(self, store: Store, checkout: Checkout, refs: Ints, check: Callable[[], None]) -> None:
        if len(refs) > MOST_ROWS:
            raise XreftuiError(f"at most {MOST_ROWS:,} rows can be edited as text; filter them first")
        self._checkout, self._lines = checkout, list[Edit]()
        for _, lines in listed_lines(store, checkout, refs):
            check()
            self._lines += lines
        possible = possible_among(store, refs)
        for line in self._lines:
            if possible.issuperset(line.refs):
                line.doubts += ("possible",)
        self._shown = {_place(line): decode(line.old.rstrip()) for line in self._lines if not line.fault}
        if not self._shown:
            raise XreftuiError(f"no row can be edited; {self._lines[0]}" if self._lines else "no row can be edited")

    @property
    def text(self) -> bytes:
        return "".join(f"{place}{text}\n" for place, text in self._shown.items()).encode()

    def plan(self, edited: bytes) -> Plan:
        """Raises MisplacedRowError. A row that is deleted, or as it was, has no edit."""
        typed, edits, find = self._read(edited), list[Edit](), self._checkout.finder()
        file: tuple[str, SourceFile] | None = None
        for line in self._lines:
            if line.fault:
                edits.append(replace(line, is_declined=True))  # it was never offered
            elif (new := typed.get(place := _place(line))) is not None and new != self._shown[place]:
                try:
                    file = file if file and file[0] == line.path else (line.path, SourceFile(find(line.path)))
                    edits.append(replace(line, splices=_splices(line.old.rstrip(), new, file[1]), is_typed=True))
                except XreftuiError as error:
                    edits.append(replace(line, fault=str(error), is_typed=True))
        return Plan(self._checkout, "edited rows", edits)

    def _read(self, edited: bytes) -> dict[str, str]:
        typed: dict[str, str] = {}
        for number, data in enumerate(edited.removeprefix("\ufeff".encode()).split(b"\n"), 1):
            if not data.strip():
                continue
            row = decode(data)
            places = (row[: found.end()] for found in _END_OF_PLACE.finditer(row, 0, 5000))
            place = next((place for place in places if place in self._shown), None)
            if "\0" in row and "\0" not in self._shown.get(place or "", ""):
                raise MisplacedRowError(number, "has a NUL byte; save it as UTF-8")
            if place is None:
                raise MisplacedRowError(number, f"does not begin with a listed path:line: {row[:60]}")
            if place in typed:
                raise MisplacedRowError(number, f"is a second row for {place[:-1]}")
            typed[place] = decode(data.rstrip())[len(place) :]
        return typed


def _place(line: Edit) -> str:
    return f"{printable(line.path)}:{line.line}:"


def _splices(old: bytes, new: str, file: SourceFile) -> list[Splice]:
    """Word by word, so that what was not retyped keeps its bytes."""
    from rapidfuzz.distance import Indel

    was, now = (re.findall(r"\w+|.", text, re.DOTALL) for text in (decode(old), new))
    exact, splices, at, start = old.decode("utf-8", "surrogateescape"), list[Splice](), 0, 0
    for tag, low, high, new_low, new_high in Indel.opcodes(was, now).as_list():
        length = sum(map(len, was[low:high]))
        end = start + len(exact[at : at + length].encode("utf-8", "surrogateescape"))
        if tag != "equal":
            before = splices.pop() if splices and splices[-1].end == start else Splice(start, start, b"")
            splices.append(Splice(before.start, end, before.text + file.spelling("".join(now[new_low:new_high]))))
        at, start = at + length, end
    return splices
