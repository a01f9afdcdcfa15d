"""The right pane: the references of whatever the tree's cursor is on."""

import textwrap
from collections.abc import Iterable

import numpy as np
from rich.segment import Segment
from rich.style import Style

from xreftui.browse import notices
from xreftui.browse.status import style_of
from xreftui.browse.step import Cursor
from xreftui.model.reference import POSSIBLE, Change, Detail, Kind, Mark, Reference, Status, decode
from xreftui.outline.groups import NO_PATH, Grouping
from xreftui.outline.tree import Level
from xreftui.query.language import NAME_TESTS, Test
from xreftui.ui.colouring import family_of, tokens
from xreftui.ui.widgets.highlights import literal_spans, symbol_spans
from xreftui.ui.widgets.labels import leaf_label, node_label, path_label
from xreftui.ui.widgets.lines import Line, Span, cut, cut_front, joined, overlaid, plain, spanned, spread, width_of
from xreftui.ui.widgets.rows import RowList

MARK_SIGNS = {Mark.NONE: " ", Mark.DONE: "✓", Mark.FLAGGED: "!", Mark.RECHECK: "?"}
STATUS_SIGNS = {Status.MOVED: "↕", Status.CHANGED: "~", Status.AMBIGUOUS: "≈", Status.GONE: "✗"}
CONTEXT = 400  # characters before the visible part of a line that are still read for its colours
ROOMY = 70  # a pane this wide has room to say what a call goes through, and for a frame's line
LEAST_CODE = 20  # characters; fewer tell nothing, so a message has the row to itself
FOOT_LINES = 3
MOST_MEASURED = 100  # rows, for the height of the foot
EVIDENT = (Kind.CALL, Kind.REFERENCE, Kind.COMMENT, Kind.STRING)  # from the line itself


class ReferencePane(RowList):
    _digits = 1
    _measured: tuple[object, int] = None, 0

    @property
    def cursor(self) -> Cursor:
        return self.browser.pane_step.pane_cursor

    @property
    def active(self) -> bool:
        return self.browser.step.in_pane and not self.browser.step.source

    def row_count(self) -> int:
        excerpt = self.browser.pane_step.excerpt
        return len(excerpt) if excerpt else 0

    def when_empty(self) -> list[str]:
        return notices.when_empty(self.browser.pane_step, self.browser.keymap)

    def state(self) -> object:
        step = self.browser.pane_step
        store, word = step.session.store, step.word and (step.word, step.ref)
        self._digits = len(str(step.excerpt.last_line(self.cursor.top, self.page))) if step.excerpt else 1
        return step.excerpt, store.marks_version, step.sideways, word, step.symbols, self._digits

    def captions(self) -> tuple[Line, Line]:
        step, palette = self.browser.pane_step, self.palette
        if step.node is None or step.ref is None:
            return [], []
        reference = step.session.store.reference(step.ref)
        title, groups = node_label(step, step.node, palette, self.size.width - 6), step.outline.groups
        one_file = groups.grouping in (Grouping.FUNCTION, Grouping.CALLS) and step.node.level is Level.LEAF
        is_named_so = step.called and step.called.name == reference.best_path
        if reference.best_path and not is_named_so and (one_file or len(groups.snapshot.file_listing) == 1):
            title = path_label(step, reference.best_path, palette) + plain(" › ", palette.faint) + title
        return title, joined(self._remarks(reference, fully=True), Segment(" · ", palette.faint))

    def foot_height(self, width: int) -> int:
        """Enough for any of the rows, so that the pane keeps its height as the cursor passes over them."""
        step = self.browser.pane_step
        store = step.session.store
        if not (step.excerpt and step.ref is not None and store.detail.written):
            return 0
        key = step.excerpt, width
        if key != self._measured[0]:
            node = step.excerpt.node
            refs = step.outline.refs(node.low, min(node.high, node.low + MOST_MEASURED))[:MOST_MEASURED].tolist()
            self._measured = key, max((len(self._explanation(ref, width)) for ref in refs), default=0)
        return max(self._measured[1], len(self._explanation(step.ref, width)))

    def foot(self, width: int) -> list[Line]:
        ref = self.browser.pane_step.current
        return (
            [] if ref is None else [plain(f" {line}", self.palette.warning) for line in self._explanation(ref, width)]
        )

    def _explanation(self, ref: int, width: int) -> list[str]:
        """Why a row is only possible, or a message that is too long to stand beside its code."""
        store = self.browser.pane_step.session.store
        text = _doubt(detail := store.detail_of(ref))
        if detail.is_message and len(message := decode(store.texts[ref][:500])) > (width - 12) * 3 // 5:
            text = message
        return textwrap.wrap(text, max(width - 2, 10), max_lines=FOOT_LINES, placeholder=" …")

    def draw_rows(self, rows: list[int], width: int) -> Iterable[Line]:
        step = self.browser.pane_step
        assert step.excerpt
        entries = [step.excerpt.entry(row) for row in rows]
        references = step.session.store.references(np.array([entry.ref for entry in entries if entry.ref is not None]))
        for position, ref in entries:
            if ref is None:
                yield self._header(position, width)
                continue
            reference, refs = next(references), step.outline.leaf_refs(position)
            at = int(np.searchsorted(refs, ref))
            if reference.note and at and step.session.store.notes.get(int(refs[at - 1])) == reference.note:
                reference = reference._replace(note="the same")
            yield self._row(ref, reference, width)

    def _header(self, position: int, width: int) -> Line:
        step, palette = self.browser.pane_step, self.palette
        groups, leaf = step.outline.groups, int(step.outline.leaves[position])
        label = overlaid(leaf_label(step, leaf, palette, width - 2), Style(bold=True))
        where: Line = []
        if groups.calls:
            path, room = groups.calls.nodes[leaf].symbol.path, width - width_of(label) - 4
            is_said = path == groups.calls.nodes[leaf].symbol.name or leaf in groups.call_order.namesakes
            where = cut_front(plain(f" {path}", palette.muted), room) if room > 8 and not is_said else []
        elif groups.grouping is Grouping.FUNCTION and step.node and step.node.level < Level.BRANCH:
            file = int(groups.leaf_branch[leaf])
            names = [groups.branch_label(file)] if len(groups.branch_listing) > 1 else []
            if step.tree.shows_listings and step.node.level is Level.ROOT and step is self.browser.step:
                names.append(step.session.store.listing_of(file).name)
            room = width - width_of(label) - 4
            where = cut_front(plain(" " + " · ".join(names), palette.muted), room) if names and room > 8 else []
        return spread(label + plain(" ", palette.text), where, width, palette.faint, "╌")

    def _row(self, ref: int, reference: Reference, width: int) -> Line:
        step, palette = self.browser.pane_step, self.palette
        number = f" {reference.best_line or '':>{self._digits}}"
        gutter = [
            Segment(MARK_SIGNS[reference.mark], self._style_of(reference.mark)),
            Segment(number, palette.muted),
            Segment(STATUS_SIGNS.get(_status_of(reference), " ") + " ", self._style_of(reference.status)),
        ]
        repeats = plain(f" ×{reference.occurrences}", palette.warning) if reference.occurrences > 1 else []
        remarks = self._remarks(reference, fully=False, roomy=width >= ROOMY)
        grouping = step.outline.groups.grouping
        is_message = reference.detail.is_message
        if grouping is Grouping.TRACE and width < ROOMY and reference.detail.trace:
            return self._dimmed(reference, self._frame(reference, gutter, remarks, width))
        if grouping not in (Grouping.FUNCTION, Grouping.CALLS) and reference.qualified_function and not is_message:
            remarks.append(plain(reference.qualified_function, palette.muted))
        findings, store = step.outline.groups.findings, step.session.store
        is_elsewhere = findings is not None and store.file_of(findings[ref]) != store.file_of(ref)
        if names_file := is_elsewhere or grouping in (Grouping.TEXT, Grouping.RULE, Grouping.TRACE):
            path = reference.best_path or (NO_PATH if reference.line else "")
            remarks += [cut_front(plain(path, palette.primary), width // 3)] if path else []
        tail = joined(remarks, Segment(" · ", palette.faint))
        tail = (cut_front if names_file else cut)(tail, width * (3 if names_file and not is_message else 2) // 5)
        room = width - width_of(gutter) - width_of(repeats) - width_of(tail) - bool(tail)
        body = self._finding(ref, reference, room) if is_message else self._code(ref, reference, room, step.sideways)
        return self._dimmed(reference, spread(gutter + cut(body, room) + repeats, tail, width, palette.text))

    def _frame(self, reference: Reference, gutter: Line, remarks: list[Line], width: int) -> Line:
        """Its function and its file."""
        palette, room = self.palette, width - width_of(gutter)
        name = plain(reference.qualified_function or reference.code.strip(), palette.text)
        label = cut(joined([cut_front(name, room * 2 // 3), *remarks], Segment(" · ", palette.faint)), room * 2 // 3)
        path = cut_front(plain(reference.best_path or "", palette.primary), room - width_of(label) - 1)
        return spread(gutter + label, path, width, palette.text)

    def _dimmed(self, reference: Reference, line: Line) -> Line:
        """If it is a frame outside the checkout."""
        is_outside = reference.detail.trace and self.browser.pane_step.session.checkout and not reference.current_path
        return line[:1] + overlaid(line[1:], Style(color=self.palette.faint.color)) if is_outside else line

    def _finding(self, ref: int, reference: Reference, room: int) -> Line:
        """The source line and then the message, which is what scrolls. The message has most of the room."""
        step, palette, detail = self.browser.pane_step, self.palette, reference.detail
        style = {"error": palette.error, "note": palette.muted}.get(detail.severity or "", palette.warning)
        if reference.mark is Mark.DONE or reference.change is Change.FIXED:
            style = palette.muted + Style(strike=reference.change is Change.FIXED)
        seen = reference.text[step.sideways : step.sideways + room + 1]
        wanted = step.view.criteria.query.wanted(Test.TEXT, *(NAME_TESTS if step.outline.selection.by_text else ()))
        message = spanned(seen, style, [(*span, palette.match) for span in literal_spans(seen, wanted)])
        lead = plain("└ " * detail.is_note, palette.muted)
        share = max(room - width_of(lead + message) - 3, room * 2 // 5)
        if not (code := reference.code.strip()) or share < min(len(code), LEAST_CODE):
            return lead + message
        return lead + cut(self._code(ref, reference, share, 0), share) + plain(" ◂ ", palette.muted) + message

    def _code(self, ref: int, reference: Reference, room: int, sideways: int) -> Line:
        step, palette = self.browser.pane_step, self.palette
        text, own = reference.code, step.symbols_of(ref)
        word = step.word if ref == step.ref else None
        indent = len(text) - len(text.lstrip())
        start = indent + sideways
        focus = word or next((span for symbol in own for span in symbol_spans(text, symbol)[:1]), None)
        if focus and focus[1] - indent >= room:  # bring what matters into sight
            start += max(min(focus[0] - 2, focus[1] + room // 4 - room) - indent, 0)
        origin = max(start - CONTEXT, 0)
        seen = text[origin : start + room + 1]
        struck = reference.status is Status.GONE or reference.change is Change.FIXED
        quiet = struck or reference.mark is Mark.DONE
        base = palette.syntax["comment"] if reference.kind is Kind.COMMENT else palette.text
        spans: list[Span] = []
        if quiet:
            base = palette.muted + Style(strike=struck)
        elif reference.kind is not Kind.COMMENT:
            spans += [
                (low, high, palette.syntax[role]) for low, high, role in tokens(seen, family_of(reference.best_path))
            ]
        for symbol in own:
            style = Style(bold=True) if quiet else self.symbol_style(symbol)
            spans += [(*span, style) for span in symbol_spans(seen, symbol)]
        tests = (Test.TEXT, Test.REGEX, *(NAME_TESTS if step.outline.selection.by_text else ()))
        spans += [(*span, palette.match) for span in literal_spans(seen, step.view.criteria.query.wanted(*tests))]
        spans += [(word[0] - origin, word[1] - origin, palette.caret)] if word else []
        shift = start - origin
        line = spanned(seen[shift:], base, [(low - shift, high - shift, style) for low, high, style in spans])
        return plain("…", palette.muted) + line if start > indent else line

    def _remarks(self, reference: Reference, fully: bool, roomy: bool = True) -> list[Line]:
        """What there is to say of a row beside its text: all of it under the pane, the notable beside the row."""
        palette, status, step = self.palette, _status_of(reference), self.browser.pane_step
        noted = reference.note and (not fully or self.active)
        remarks = [plain(f"✎ {reference.note}", palette.warning)] if noted else []
        if fully and reference.mark:
            remarks.append(plain(reference.mark.label or "", self._style_of(reference.mark)))
        if fully and (credits := _credits(reference)):
            remarks.append(plain(credits, palette.muted))
        if fully and (rule := reference.detail.rule or reference.detail.severity):
            remarks.append(plain(rule, palette.text))
        if reference.change and (fully or reference.change is not Change.REMAINING):
            remarks.append(plain(reference.change.label or "", self._style_of(reference.change)))
        if status and fully and not (status is Status.EXACT and reference.detail.answered_by):
            was = f", listed at {reference.line}" if reference.best_line != reference.line else ""
            remarks.append(plain(f"{status.label}{was}", self._style_of(status)))
        detail = reference.detail
        if detail.edit:
            is_news = not fully and step.node and step.node.level is not Level.LEAF  # or else the tree's row says it
            return remarks + [plain(detail.edit, getattr(palette, style_of(detail.edit)))] * bool(is_news)
        is_in_name = step.is_hierarchy and not roomy  # which ends in a question mark
        if (detail.certainty == POSSIBLE and not is_in_name) or (fully and detail.certainty):
            meaning = f" {detail.symbol}" if fully and detail.symbol else ""
            remarks.append(
                plain(detail.certainty + meaning, palette.warning if detail.certainty == POSSIBLE else palette.good)
            )
        remarks += [plain(f"via {detail.via}", palette.muted)] if detail.via and (fully or roomy) else []
        is_evident = step.lists_functions or step.is_hierarchy or (detail.is_message and not roomy)
        if detail.access and (fully or detail.access != "read"):
            remarks.append(plain(detail.access, palette.syntax["keyword"]))
        elif reference.kind and (fully or not (reference.kind in EVIDENT or is_evident)):
            style = palette.muted if reference.kind in EVIDENT else palette.syntax["keyword"]
            remarks.append(plain(reference.kind.label or "", style))
        return remarks

    def _style_of(self, state: Mark | Status | Change) -> Style:
        style: Style = getattr(self.palette, style_of(state.label))
        return style


def _doubt(detail: Detail) -> str:
    return f"not known: {detail.because}" if detail.certainty == POSSIBLE and detail.because else ""


def _status_of(reference: Reference) -> Status:
    """That a deleted definition is gone is no news."""
    return Status.UNKNOWN if reference.detail.is_deleted else reference.status


def _credits(reference: Reference) -> str:
    """Who said what and when; the mark's own word is left out where the row shows it."""
    credits = {}
    for verdict in reference.verdicts:
        word = "" if verdict.mark is reference.mark else f"{verdict.mark.label or 'to do'} "
        if verdict.marked and (verdict.mark or reference.mark):
            credits[f"{word}by {verdict.marked.by}"] = verdict.marked.at
        if verdict.note and verdict.noted and (not verdict.marked or verdict.noted.by != verdict.marked.by):
            credits[f"note by {verdict.noted.by}"] = verdict.noted.at
    return ", ".join(
        f"{who} {at[:16].replace('T', ' ') if len(credits) == 1 else at[:10]}" for who, at in credits.items()
    )
