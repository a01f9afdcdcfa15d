"""The pages that are read in a dialog: the help, and the warnings."""

import textwrap
from itertools import zip_longest

from xreftui.browse.dialog import Text
from xreftui.runtime.printable import plural
from xreftui.session.session import Session

COLUMN = 70

_QUERY = [
    ("gocir", "functions by abbreviation; capitals match case"),
    ("'exact ^prefix end$", "functions by a part of the name"),
    ("path:fs/ text:NULL", "by file, and by the text of the line"),
    ("path:*.h re:^#\\s*if", "the same by a glob, and by a regular expression"),
    ("kind:call", "or definition, declaration, override, comment…"),
    ("has:lock !has:unlock", "whole functions, by the words in their rows"),
    ("uses:lock", "the same, leaving out comments and strings"),
    ("is:todo", "or done, flagged, moved, gone, new, test…"),
    ('a b   a | b   !a  "a b"', "and, or, not, a term with spaces"),
]
_SIGNS = [
    ("✓  !  ?  ✎", "done, flagged, to recheck, has a note"),
    ("↕  ~  ≈  ✗", "moved, changed, ambiguous, gone in the checkout"),
    ("name?  ↺  ↑", "only possibly called; recursion; shown above"),
    ("×2", "the symbol is twice on the line"),
]


def help_page(sections: dict[str, list[tuple[str, str]]], room: int) -> list[Text]:
    """`sections` are keys and their words, by title. There are two columns if there is room."""
    blocks: list[list[Text]] = [
        [
            [(title.ljust(COLUMN), "strong")],
            *([(f"{keys:<23}", "heading"), (words.ljust(COLUMN - 23), "text")] for keys, words in entries),
            [(" " * COLUMN, "text")],
        ]
        for title, entries in (sections | {"Filter terms": _QUERY, "Signs": _SIGNS}).items()
    ]
    if room < 2 * COLUMN + 7:
        return [line for block in blocks for line in block][:-1]
    left, right = ([line for block in half for line in block] for half in (blocks[:4], blocks[4:]))
    return [[*a, ("   ", "text"), *b] for a, b in zip_longest(left, right, fillvalue=left[-1])][:-1]


def warnings_page(session: Session, width: int) -> list[Text]:
    listings = [listing for listing in session.store.listings if listing.count and not listing.earlier]
    sections = {
        "Errors": session.errors,
        "Warnings": session.warnings or ["None: every line was understood."],
        "Checkout": [str(session.root or "None; give one with --root DIR."), *session.guesses],
        "Marks": [*{str(session.marking.file_for(each)): 0 for each in listings}, *session.marking.remarks],
    }
    rows: list[Text] = []
    for title, paragraphs in sections.items():
        lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, width, subsequent_indent="  ")]
        rows += [[(title, "strong")], *([(line, "text")] for line in lines), []] if lines else []
    for listing in listings:
        if (report := listing.report).skipped:
            some = f"; the first {len(report.skipped):,}" if len(report.skipped) < report.skipped_count else ""
            rows.append([(f"{listing.name}: {plural(report.skipped_count, 'line')} skipped{some}", "strong")])
            rows += [*([(f"{line:>7}  ", "muted"), (text[:width], "text")] for line, text in report.skipped), []]
    return rows[:-1]
