"""A plan's diff, laid over the panes, where single changes can be left out or taken in."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from xreftui.browse.dialog import ASIDE, Dialog, Text
from xreftui.model.reference import decode
from xreftui.rewrite.plan import Edit, Plan

LEAD = 24  # characters that are shown before a change that is far along its line


class _Rows(Sequence[Text]):
    """A heading for each file, and two rows for each edit. They are drawn only when asked for."""

    def __init__(self, edits: list[Edit], width: int) -> None:
        self.stops: list[int] = []  # the first row of each heading and edit
        self.edits: list[list[Edit]] = []  # what each of those stands for
        self._headings: set[int] = set()
        self._length, self._width = 0, width
        self._digits = len(str(max(edit.line for edit in edits)))
        for _, same in groupby(edits, lambda edit: edit.path):
            self._headings.add(self._length)
            self._add(own := list(same), 1)
            for edit in own:
                self._add([edit], 2)

    def _add(self, edits: list[Edit], rows: int) -> None:
        self.stops.append(self._length)
        self.edits.append(edits)
        self._length += rows

    def __len__(self) -> int:
        return self._length

    def stop_at(self, row: int) -> int:
        return bisect_right(self.stops, row) - 1

    def is_edit(self, stop: int) -> bool:
        return self.stops[stop] not in self._headings

    def __getitem__(self, row: Any) -> Any:
        edit, *_ = edits = self.edits[stop := self.stop_at(row)]
        if row in self._headings:
            taken = sum(edit.taken for edit in edits)
            count = f"{taken} of {len(edits)}" if taken < len(edits) else taken
            return [(edit.path, "heading" if taken else "muted"), (f"  {count}", "muted")]
        sign = ("✓", "good") if edit.taken else ("✗", "error") if edit.fault else ("·", "muted")
        number = f" {edit.line:>{self._digits}} "
        if row == self.stops[stop]:
            return [sign, (number, "muted"), *self._line(edit, new=False)]
        margin = (" " * (len(number) + 1), "text")
        if edit.fault:
            return [margin, (f"  {edit.fault}", "warning")]
        return [margin, *self._line(edit, new=True), (", ".join(edit.doubts), ASIDE)]

    def _line(self, edit: Edit, new: bool) -> Text:
        old, splices = edit.old.rstrip(), edit.splices
        reached = len(old) - len(old.lstrip())
        if splices and splices[0].start <= reached:  # the indentation may be what changes
            reached = 0 if splices[0].start < reached or splices[0].text[:1].isspace() else reached
        far = bool(splices) and splices[0].end - reached > self._width - LEAD
        reached = max(splices[0].start - LEAD, reached) if far else reached
        plain, changed = ("text", "added" if new else "removed") if edit.taken else ("muted", "strong")
        sign = "  " if edit.fault else "+ " if new else "- "
        parts: Text = [(sign + "…" * far, ("good" if new else "error") if edit.taken else "muted")]
        for start, end, text in splices:
            parts += (decode(old[reached:start]), plain), (decode(text if new else old[start:end]), changed)
            reached = end
        return [(text.replace("\t", "    "), style) for text, style in (*parts, (decode(old[reached:][:2000]), plain))]


class DiffView(Dialog):
    def __init__(self, plan: Plan, width: int, accept: Callable[[], object]) -> None:
        self._plan, self._rows = plan, _Rows(plan.edits, width - 24)
        self._doubtful = [edit for edit in plan.edits if edit.doubts and not edit.fault]
        super().__init__(plan.title, self._rows, lambda row: accept(), covers_panes=True)
        self.keys = {"enter": ("apply", None), "done": ("leave out or take in", self._toggle)}
        if self._doubtful:
            self.keys["flag"] = ("all doubtful", lambda: self._switch(self._doubtful))
        self.keys |= {
            "next_todo": ("next left out", lambda: self._to_left(1)),
            "previous_todo": ("", lambda: self._to_left(-1)),
        }
        self._go(1)
        self._count()

    def move(self, rows: int) -> None:
        stops, row = self._rows.stops, self.cursor.row + rows
        self._go(bisect_left(stops, row) if rows > 0 else self._rows.stop_at(row), 1 if rows > 0 else -1)

    def _go(self, stop: int, by: int = 1) -> None:
        """The heading of a file with one edit is passed over."""
        stop = max(min(stop, len(self._rows.stops) - 1), 0)
        if not self._rows.is_edit(stop) and len(self._rows.edits[stop]) == 1:
            stop += by if stop else 1
        self.cursor.row = self._rows.stops[stop]
        self._explain()

    def _toggle(self) -> None:
        """On a file's heading, the doubtful changes are not taken in with the rest."""
        edits = self._rows.edits[stop := self._rows.stop_at(self.cursor.row)]
        self._switch([edit for edit in edits if edit.taken or not edit.doubts] or edits)
        self._go(stop + 1 + len(edits) * (not self._rows.is_edit(stop)))

    def _switch(self, edits: list[Edit]) -> None:
        taken = not any(edit.taken for edit in edits)
        for edit in edits:
            edit.taken = taken and not edit.fault
        self._count()

    def _to_left(self, by: int) -> None:
        here, every = self._rows.stop_at(self.cursor.row), self._rows.edits
        stops = ((here + by * step) % len(every) for step in range(1, len(every) + 1))
        self._go(next((at for at in stops if self._rows.is_edit(at) and not every[at][0].taken), here))

    def _count(self) -> None:
        left = len(self._plan.left)
        self.title = f"{self._plan.title}: {self._plan.size}" + f", {left:,} left out" * bool(left)
        self.version += 1
        self._explain()

    def _explain(self) -> None:
        edit = self._rows.edits[stop := self._rows.stop_at(self.cursor.row)][0]
        doubt = edit.doubts and not edit.fault and self._rows.is_edit(stop)
        self.footnote = str(edit) if doubt else " · ".join([*self._plan.remarks, edit.path])
