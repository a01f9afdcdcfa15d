"""A plan's diff, laid over the panes, where single changes can be left out or taken in."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from xreftui.browse.dialog import ASIDE, Dialog, Text
from xreftui.model.reference import decode
from xreftui.rewrite.plan import PROSE, Edit, Plan
from xreftui.runtime.printable import plural

LEAD = 24  # characters that are shown before a change that is far along its line


def _sign(edit: Edit) -> tuple[str, str]:
    if edit.is_open:
        return ("✗", "error") if edit.fault else ("?", "warning")
    return ("✓", "good") if edit.taken else ("·", "muted")


class _Group(NamedTuple):
    heading: str
    edits: list[Edit]
    names_files: bool = False  # each of its edits does, as the heading is no file's


def _groups(plan: Plan) -> list[_Group]:
    """Doubts come first, those of one cause together. Then come the files, and last what is left of the prose."""
    by_cause: dict[str, list[Edit]] = {}
    for edit in (edit for edit in plan.edits if edit.doubts or edit.fault):
        by_cause.setdefault(edit.why_left, []).append(edit)
    doubts = [_Group(cause, edits, names_files=True) for cause, edits in by_cause.items()]
    certain = groupby((edit for edit in plan.edits if not (edit.doubts or edit.fault)), lambda edit: edit.path)
    files = [
        _Group(f"{path} → {plan.moves[path]}" if path in plan.moves else path, list(same)) for path, same in certain
    ]
    edited = {edit.path for edit in plan.edits if not (edit.doubts or edit.fault)}
    moves = [_Group(f"{path} → {new_path}", []) for path, new_path in plan.moves.items() if path not in edited]
    prose = [_Group(f"▸ {plan.prose_left}", [])] if plan.prose else []
    return [*sorted(doubts, key=lambda group: -len(group.edits)), *files, *moves, *prose]


def _heading(group: _Group) -> Text:
    taken, count = sum(edit.taken for edit in group.edits), len(group.edits)
    style = "warning" if any(edit.is_open for edit in group.edits) else "heading" if taken else "muted"
    said = f"  {taken} of {count}" if 0 < taken < count else f"  {count}" * bool(count)
    return [(group.heading, style), (said, "muted")]


def _figures(plan: Plan) -> Text:
    """What may lie below the rows that are in sight."""
    causes = {edit.why_left for edit in plan.open}
    state = (f"{plural(len(causes), 'cause')} to settle", "warning") if causes else ("ready to apply", "good")
    moves = [(f"moves {plural(len(plan.moves), 'file')}", "strong")] if plan.moves else []
    return [state, *moves, *([(f"leaves {plan.prose_left}", "muted")] if plan.prose else [])]


class _Rows(Sequence[Text]):
    """A heading for each group, and two rows for each edit. They are drawn only when asked for."""

    def __init__(self, plan: Plan, width: int) -> None:
        self.stops: list[int] = []  # the first row of each heading and edit
        self.edits: list[list[Edit]] = []  # what each of those stands for
        self._groups: list[_Group] = []  # and the group that it is in
        self._headings: set[int] = set()
        self._length, self._width = 0, width
        self._digits = len(str(max(edit.line for edit in plan.edits)))
        for group in _groups(plan):
            self._headings.add(self._length)
            self._add(group.edits, 1)
            for edit in group.edits:
                self._add([edit], 2)
            self._groups += [group] * (len(group.edits) + 1)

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
        group, edits = self._groups[stop := self.stop_at(row)], self.edits[stop]
        if row in self._headings:
            return _heading(group)
        (edit,) = edits
        number = f" {edit.line:>{self._digits}} "
        if row == self.stops[stop]:
            place = [(edit.path, ASIDE)] if group.names_files else []
            return [_sign(edit), (number, "muted"), *self._line(edit, new=False), *place]
        margin = (" " * (len(number) + 1), "text")
        return [margin, ("  cannot be changed", "warning")] if edit.fault else [margin, *self._line(edit, new=True)]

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
    """It opens on the first change that the user must settle."""

    def __init__(self, plan: Plan, width: int, accept: Callable[[], object]) -> None:
        self._plan, self._width = plan, width - 24
        self._rows = _Rows(plan, self._width)
        self._taken_together: list[Edit] = []  # the doubtful changes that one key took in, and may leave out again
        super().__init__(plan.title, self._rows, lambda row: accept(), covers_panes=True)
        self._go(1)
        self.go_to_open()
        self._count()

    def go_to_open(self) -> None:
        """Or to the heading above it, if none of its group is settled, so that one key settles them all."""
        self._seek(lambda edit: edit.is_open, steps=range(len(self._rows.stops)))
        above = self._stop - 1
        if above >= 0 and not self._rows.is_edit(above) and all(edit.is_open for edit in self._rows.edits[above]):
            self._go(above)

    def move(self, rows: int) -> None:
        stops, row = self._rows.stops, self.cursor.row + rows
        self._go(bisect_left(stops, row) if rows > 0 else self._rows.stop_at(row), 1 if rows > 0 else -1)

    def _go(self, stop: int, by: int = 1) -> None:
        """The heading of a group with one edit is passed over."""
        stop = max(min(stop, len(self._rows.stops) - 1), 0)
        if not self._rows.is_edit(stop) and len(self._rows.edits[stop]) == 1:
            stop += by if stop else 1
        self.cursor.row = self._rows.stops[stop]
        self._explain()

    def _toggle(self) -> None:
        if edits := self._rows.edits[self._stop]:
            self._settle(edits, take=not any(edit.taken or edit.fault for edit in edits))
        elif self._is_on_prose:
            self._take_prose()

    def _decline(self) -> None:
        self._settle(self._rows.edits[self._stop], take=False)

    def _settle(self, edits: list[Edit], take: bool) -> None:
        """The cursor goes on: from a change that was open to the next such, and otherwise to the next row."""
        stop, was_open = self._stop, any(edit.is_open for edit in edits)
        for edit in edits:
            edit.settle(take)
        self._taken_together = [edit for edit in self._taken_together if all(edit is not other for other in edits)]
        self._go(stop + 1 + len(self._rows.edits[stop]) * (not self._rows.is_edit(stop)))
        if was_open:
            self.go_to_open()
        self._count()

    def _settle_doubts(self) -> None:
        """Take in all that are still in doubt; or, when there are none, turn that choice round."""
        self._taken_together = [edit for edit in self._plan.open if not edit.fault] or self._taken_together
        take = not any(edit.taken for edit in self._taken_together)
        for edit in self._taken_together:
            edit.settle(take)
        self._count()

    def _take_prose(self) -> None:
        self._plan.take_in(PROSE)
        self.rows = self._rows = _Rows(self._plan, self._width)
        self._go(1)
        self._count()

    def _to_left(self, by: int) -> None:
        """Among the open changes, for as long as there are any."""
        has_open, count = bool(self._plan.open), len(self._rows.stops)
        self._seek(lambda edit: edit.is_open if has_open else not edit.taken, range(by, by * (count + 1), by))

    def _seek(self, is_wanted: Callable[[Edit], bool], steps: range) -> None:
        here, every = self._stop, self._rows.edits
        stops = ((here + step) % len(every) for step in steps)
        self._go(next((stop for stop in stops if self._rows.is_edit(stop) and is_wanted(every[stop][0])), here))

    @property
    def _stop(self) -> int:
        return self._rows.stop_at(self.cursor.row)

    @property
    def _is_on_prose(self) -> bool:
        return bool(self._plan.prose) and self._stop == len(self._rows.stops) - 1

    def _count(self) -> None:
        plan = self._plan
        unsettled, declined = len(plan.open), len(plan.left) - len(plan.open)
        self.title = f"{plan.title}: {plan.size}"
        self.title += f", {unsettled:,} to settle" * bool(unsettled) + f", {declined:,} left out" * bool(declined)
        self.figures = _figures(plan)
        self.version += 1
        self._offer_keys()
        self._explain()

    def _offer_keys(self) -> None:
        """The footer drops hints from the end, so the most needed come first."""
        unsettled = self._plan.open
        if any(not edit.fault for edit in unsettled):
            for_all = "take all"
        elif self._taken_together:
            for_all = "leave doubts" if self._taken_together[0].taken else "take doubts"
        else:
            for_all = ""
        self.keys |= {
            "enter": ("apply", None),
            "done": ("take in" if unsettled else "in or out", self._toggle),
            "exits": ("leave out" * bool(unsettled), self._decline),
            "flag": (for_all, self._settle_doubts),
            "note": ("comments" * bool(self._plan.prose), self._take_prose),
            "next_todo": ("next" * bool(self._plan.left), lambda: self._to_left(1)),
            "previous_todo": ("", lambda: self._to_left(-1)),
        }

    def _explain(self) -> None:
        edit = next(iter(self._rows.edits[self._stop]), None)
        if edit and edit.doubts and not edit.fault:
            self.footnote = edit.why_left if self._rows.is_edit(self._stop) else "one key settles all of this cause"
        elif self._is_on_prose:
            self.footnote = "these stay as they are, unless you take them in"
        else:
            self.footnote = " · ".join([*self._plan.remarks, *([edit.path] if edit else [])])
