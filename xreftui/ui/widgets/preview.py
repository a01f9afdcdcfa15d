"""The source around the current reference. Files are read off the screen's thread."""

from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style

from xreftui.browse.previewing import KEPT, REMOVED, Comparison, Replacement, previewed
from xreftui.browse.step import Cursor
from xreftui.checkout.lines import Lines
from xreftui.model.reference import Change, Reference, Status
from xreftui.runtime.failures import explain
from xreftui.runtime.threads import start_thread
from xreftui.session.session import Session
from xreftui.ui.colouring import family_of, openings, tokens
from xreftui.ui.widgets.highlights import symbol_spans
from xreftui.ui.widgets.lines import Line, Span, overlaid, plain, spanned, spread
from xreftui.ui.widgets.rows import RowList

WIDEST = 1000  # characters of a line that can be scrolled to


class _Target(NamedTuple):
    session: Session
    file: int
    reference: Reference
    replacement: Replacement | None
    is_callee: bool
    symbols: tuple[str, ...]
    is_settled: bool  # until then, a file that is not found may still be

    def has_text_of(self, other: "_Target") -> bool:
        return (self.reference.best_path, self.replacement) == (other.reference.best_path, other.replacement)


class Preview(RowList):
    reading = False
    _wanted: _Target | None = None
    _shown: _Target | None = None
    _source: Lines | str = ""  # or why there is none
    _comparison: Comparison | None = None  # that `_source` is the lines of
    _centred: object = None

    @property
    def cursor(self) -> Cursor:
        return self.browser.source_cursor

    @property
    def active(self) -> bool:
        return self.browser.step.source is not None

    def draw(self, width: int, height: int) -> list[Line]:
        self._follow()
        if self._shown:
            line = self._shown.reference.best_line
            if self._centred != (place := (self._shown.reference.best_path, line, height, self.row_count())):
                self._centred, self.cursor.top = place, self._top_for(self._shown, height - 2)
        if source := self.browser.step.source:
            self.cursor.row = source.line - 1
        self.has_cursor = source is not None
        return super().draw(width, height)

    def _top_for(self, target: _Target, page: int) -> int:
        """A line is shown in the middle, but a function or a change from its start."""
        row = target.reference.best_line - 1
        if self._comparison and target.replacement:
            if not target.reference.detail.edit:  # of a diff: its own line, under as much of the old text as fits
                return max(self._comparison.first_change - 2, self._row_of(row + 1) + 3 - page)
            return max(target.replacement.lines.start - 1, self._comparison.first_change - page // 2)
        return row - 1 if target.is_callee else row - (page - 1) // 2

    def _row_of(self, line: int) -> int:
        numbers = self._comparison.numbers if self._comparison else []
        return numbers.index(line) if line in numbers else line - 1

    def _follow(self) -> None:
        step = self.browser.step
        if step.current is None:
            self._wanted = self._shown = None
            return
        store = step.session.store
        file = store.file_of(step.current)
        wanted = _Target(
            step.session,
            file,
            *previewed(step, step.current),
            step.symbols_of(step.current),
            step.session.settled,
        )
        if wanted != self._wanted:
            self._wanted = wanted
            if self._shown and self._shown.has_text_of(wanted):
                self._shown = wanted
            self.reread()

    def reread(self) -> None:
        if self._wanted and not self.reading:
            self.reading = True
            start_thread(self._read, self._wanted)

    def _read(self, target: _Target) -> None:
        session, path = target.session, target.reference.current_path
        source: Lines | str
        comparison = None
        try:
            if target.reference.detail.is_deleted:
                source = Lines(b"") if target.replacement else f"{target.reference.path} is deleted"
            elif (session.checkout and path) or session.is_on_server(target.reference):
                session.freshen(target.file)
                source = session.lines(target.reference)
            elif target.reference.change is Change.FIXED:
                source = "Fixed: this line is no longer listed"
            elif target.reference.status is Status.GONE or (target.reference.detail.trace and session.settled):
                source = f"{target.reference.path or target.reference.function} is not in the checkout"
            else:
                source = "Which file this is has not been found" if session.settled else "Finding the file…"
            if isinstance(source, Lines):
                comparison = Comparison(source, target.replacement) if target.replacement else None
                source = comparison.lines if comparison else source
                openings(source.data, family_of(target.reference.best_path))  # so that drawing finds it done
        except Exception as error:
            source = explain(error)
        self.call_later(self._arrive, target, source, comparison)

    def _arrive(self, target: _Target, source: Lines | str, comparison: Comparison | None) -> None:
        self.reading = False
        if self._wanted and self._wanted.has_text_of(target):
            self._comparison = comparison
            self._shown, self._source = self._wanted, self._source if source == self._source else source
            self.redraw()
        else:
            self.reread()

    def row_count(self) -> int:
        return len(self._source) if self._shown and isinstance(self._source, Lines) and not self._is_lost else 0

    @property
    def _is_lost(self) -> bool:
        row = self._shown and self._shown.reference
        is_nowhere = row and row.status is Status.GONE and not (row.current_line or row.detail.is_deleted)
        return bool(is_nowhere and not self.browser.step.source)

    def when_empty(self) -> list[str]:
        if isinstance(self._source, Lines):
            return ["", "The listed line is gone, and it is not known where it was."] if self._is_lost else []
        return ["", self._source] if self._shown else []

    def state(self) -> object:
        return (
            self._shown,
            self._source,
            self.browser.step.sideways,
            (source := self.browser.step.source) and (source.line, source.word),
        )

    def captions(self) -> tuple[Line, Line]:
        palette = self.palette
        is_on_server = self._shown and self._shown.session.is_on_server(self._shown.reference)
        if not (self._shown and (self._shown.reference.current_path or is_on_server)):
            return plain("Source", palette.muted), []
        reference = self._shown.reference
        if reference.detail.is_deleted:
            return plain(reference.best_path or "", palette.muted), plain(
                "deleted; this is its old text", palette.muted
            )
        doubts = {
            Status.GONE: "" if self._is_lost else "the listed line is gone; it was about here",
            Status.CHANGED: "the line has changed; this is the closest match",
            Status.AMBIGUOUS: "several lines fit; this is the likeliest",
        }
        placer = self._shown.session.placer
        guess = "the file is a guess" if placer and self._shown.file in placer.guesses else ""
        words = " · ".join(filter(None, (guess, doubts.get(reference.status))))
        doubt = plain(words, palette.warning) if words else []
        if self._shown.is_callee and not words:
            doubt = plain("its definition", palette.faint)
        doubt = plain("on the server", palette.faint) if is_on_server else doubt
        source = self.browser.step.source
        place = f"{reference.best_path}" + f":{source.line if source else reference.best_line}" * (not self._is_lost)
        return plain(place, palette.heading if source else palette.muted), doubt

    def draw_rows(self, rows: list[int], width: int) -> Iterable[Line]:
        assert self._shown and isinstance(self._source, Lines)
        palette, reference, sideways = self.palette, self._shown.reference, self.browser.step.sideways
        if (source := self.browser.step.source) and source.word:  # keep the chosen word in sight
            sideways = max(len(source.lines[source.line][: source.word[1]].expandtabs(4)) + 12 - width, 0)
        family = family_of(reference.best_path)
        opening, first = openings(self._source.data, family).get(rows[0]), rows[0] - 1
        texts = ["" if opening is None else self._source[opening + 1]]  # it stands for all the lines above
        texts += [self._source[row + 1][:WIDEST] for row in range(rows[0], rows[-1] + 1)]
        spans = self._colours(texts, family)
        for row in rows:
            text, comparison = texts[row - first], self._comparison
            sign, line_number = (comparison.signs[row], comparison.numbers[row]) if comparison else (KEPT, row + 1)
            own_line = reference.current_line if reference.current_path else reference.line
            marked = line_number == own_line and not reference.detail.is_deleted
            changed = palette.error + Style(bold=False) if sign == REMOVED else palette.good
            found, ends = spans[row - first] if sign == KEPT else [(0, len(text), changed)], []
            for symbol in self._shown.symbols if marked else ():
                places = symbol_spans(text, symbol)
                found += [(*span, self.symbol_style(symbol)) for span in places]
                ends += [end for _, end in places[:1]]
            if source and source.word and source.line == row + 1:
                found.append((*source.word, palette.caret))
            start = sideways
            if marked and not (source or comparison or self._shown.is_callee):  # keep the symbol in sight
                start += max(len(text[: min(ends, default=0)].expandtabs(4)) + 12 - width, 0)
            shifted = [(low - start, high - start, style) for low, high, style in found]
            number = f"{'▸' if marked else ' '} {line_number or '':>{len(str(len(self._source)))}}{sign}"
            number += "…" if text[:start].strip() else " "
            gutter = Segment(number, changed if sign != KEPT else palette.heading if marked else palette.faint)
            line = spread(
                [gutter, *spanned(text[start : start + width], palette.text, shifted)], [], width, palette.text
            )
            yield overlaid(line, palette.resting_cursor) if marked else line

    def _colours(self, texts: list[str], family: str | None) -> list[list[Span]]:
        palette, starts = self.palette, [0, *accumulate(len(text) + 1 for text in texts)]
        spans: list[list[Span]] = [[] for _ in texts]
        at = 0
        for low, high, role in tokens("\n".join(texts), family):
            while starts[at + 1] <= low:
                at += 1
            for line in range(at, len(texts)):
                if starts[line] >= high:
                    break
                spans[line].append((low - starts[line], high - starts[line], palette.syntax[role]))
        return spans
