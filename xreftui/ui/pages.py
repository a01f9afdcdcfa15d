"""The pages that are read in a dialog: the help, and the warnings."""

import textwrap

from xreftui.runtime.printable import plural
from xreftui.session.session import Session
from xreftui.ui.keys import SECTIONS, Keymap
from xreftui.ui.lines import Line, plain, spread
from xreftui.ui.palette import Palette

COLUMN = 70

_QUERY = [
    ("gocir", "functions by abbreviation; capitals match case"),
    ("'exact ^prefix end$", "functions by a part of the name"),
    ("path:fs/ text:NULL", "by file, and by the text of the line"),
    ("kind:call", "or definition, declaration, override, comment…"),
    ("has:lock !has:unlock", "whole functions, by the words in their rows"),
    ("uses:lock", "the same, leaving out comments and strings"),
    ("is:todo", "or done, flagged, moved, gone, new, fixed…"),
    ('a b   a | b   !a  "a b"', "and, or, not, a term with spaces"),
]
_SIGNS = [
    ("✓  !  ?  ✎", "done, flagged, to recheck, has a note"),
    ("↕  ~  ≈  ✗", "moved, changed, ambiguous, gone in the checkout"),
    ("×2", "the symbol is twice on the line"),
]


def help_page(keymap: Keymap, palette: Palette, room: int) -> tuple[list[Line], int]:
    """The rows and their width: two columns if there is room."""
    sections = {
        title: [("  ".join(keymap.shown(action.name)), action.help) for action in actions]
        for title, actions in SECTIONS.items()
    }
    blocks = [
        [plain(title, palette.strong)]
        + [plain(f"{keys:<23}", palette.heading) + plain(words, palette.text) for keys, words in entries]
        + [[]]
        for title, entries in (sections | {"Filter terms": _QUERY, "Signs": _SIGNS}).items()
    ]
    if room < 2 * COLUMN + 7:
        return [line for block in blocks for line in block][:-1], COLUMN
    left, right = ([line for block in half for line in block][:-1] for half in (blocks[:4], blocks[4:]))
    left += [[]] * (len(right) - len(left))
    right += [[]] * (len(left) - len(right))
    return [spread(a, [], COLUMN + 3, palette.text) + b for a, b in zip(left, right, strict=True)], 2 * COLUMN + 3


def warnings_page(session: Session, palette: Palette, width: int) -> list[Line]:
    rows: list[Line] = []

    def section(title: str, paragraphs: list[str]) -> None:
        if paragraphs:
            rows.append(plain(title, palette.strong))
            for paragraph in paragraphs:
                rows.extend(
                    plain(text, palette.text) for text in textwrap.wrap(paragraph, width, subsequent_indent="  ")
                )
            rows.append([])

    listings = [listing for listing in session.store.listings if listing.count and not listing.earlier]
    section("Errors", session.errors)
    section("Warnings", session.warnings or ["None: every line was understood."])
    section(
        "Checkout",
        [str(session.checkout.root) if session.checkout else "None; give one with --root DIR.", *session.guesses],
    )
    files = dict.fromkeys(str(session.marking.file_for(listing)) for listing in listings)
    section("Marks", [*files, *session.marking.remarks])
    for listing in listings:
        report = listing.report
        if report.skipped:
            some = f"; the first {len(report.skipped):,}" if len(report.skipped) < report.skipped_count else ""
            rows.append(plain(f"{listing.name}: {plural(report.skipped_count, 'line')} skipped{some}", palette.strong))
            rows += [plain(f"{line:>7}  ", palette.muted) + plain(text, palette.text) for line, text in report.skipped]
            rows.append([])
    return rows[:-1]
