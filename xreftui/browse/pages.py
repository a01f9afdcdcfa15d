"""The pages that are read in a dialog: the help, a row in full, and the warnings."""

import textwrap
from itertools import accumulate, zip_longest

from xreftui.browse.dialog import Text
from xreftui.export.forms import FIELDS, values_of
from xreftui.model.reference import Reference
from xreftui.runtime.printable import plural
from xreftui.session.session import Session

COLUMN = 70

_QUERY = [
    ("gocir", "functions by abbreviation; capitals match case"),
    ("'exact ^prefix end$", "functions by a part of the name"),
    ("path:fs/ text:NULL", "by file, and by the text of the line"),
    ("path:*.h re:^#\\s*if", "the same by a glob, and by a regular expression"),
    ("kind:call", "or definition, declaration, override, comment…"),
    ("has:lock !has:unlock", "whole functions, by the words in them"),
    ("uses:lock", "the same, leaving out comments and strings"),
    ("is:certain is:possible", "by whether the row surely means the symbol"),
    ("is:import is:public", "import lines; definitions that others may use"),
    ("access:write", "or read, address: of a variable or a field"),
    ("rule:E* severity:note", "the findings of a compiler or a linter"),
    ("is:todo", "or done, flagged, moved, gone, new, test…"),
    ('a b   a | b   !a  "a b"', "and, or, not, a term with spaces"),
]
_SIGNS = [
    ("✓  !  ?  ✎", "done, flagged, to recheck, has a note"),
    ("↕  ~  ≈  ✗", "moved, changed, ambiguous, gone in the checkout"),
    ("name?  ↺  ↑", "only possible; recursion; shown above"),
    ("+  ~  -", "added, modified, deleted, with --affected"),
    ("×2", "the symbol is twice on the line"),
]

_MAY_REPEAT = {"qualified_function": "function", "current_path": "path", "current_line": "line"}

TOUR = [
    ("G", "the last rows are the stack trace of a crash"),
    ("/ severity:warning", "a compiler's findings; esc clears the filter"),
    ("/ 'to_stream enter  (", "C: its callers, through a function pointer"),
    ("l   then ctrl+o", "the callers of a caller; then back"),
    ("S SlowAlert.describe", "Python: press enter for its uses, and for why each is only possible"),
    ("S Job enter  {", "C++: the classes below it; } gives those above"),
    ("S Panel.render enter", "TypeScript: now % renames it, and spares a namesake. You approve a diff; u undoes it"),
    ("q", "then run xreftui --demo --affected, to see a change and the test that it reaches"),
]


def help_page(sections: dict[str, list[tuple[str, str]]], room: int) -> list[Text]:
    """`sections` are keys and their words, by title. There are two columns if there is room."""
    blocks: list[list[Text]] = [
        [
            [(title.ljust(COLUMN), "strong")],
            *(
                [(f"{keys * (not at):<23}", "heading"), (line.ljust(COLUMN - 23), "text")]
                for keys, words in entries
                for at, line in enumerate(textwrap.wrap(words, COLUMN - 23))
            ),
            [(" " * COLUMN, "text")],
        ]
        for title, entries in (sections | {"Filter terms": _QUERY, "Signs": _SIGNS}).items()
    ]
    lines = [line for block in blocks for line in block]
    if room < 2 * COLUMN + 7:
        return lines[:-1]
    ends = list(accumulate(map(len, blocks)))
    middle = min(ends, key=lambda end: abs(2 * end - ends[-1]))
    left, right = lines[:middle], lines[middle:]
    return [[*a, ("   ", "text"), *b] for a, b in zip_longest(left, right, fillvalue=lines[-1])][:-1]


def about_page(reference: Reference, width: int) -> list[Text]:
    """Every field that `--print json` would give, where it is known and does not repeat another."""
    rows: list[Text] = []
    values = dict(zip(FIELDS, values_of(reference, None), strict=True))
    for field, value in values.items():
        if (field in _MAY_REPEAT and value == values[_MAY_REPEAT[field]]) or (field, value) == ("occurrences", 1):
            continue
        label = "not known" if field == "because" else field.replace("_", " ")
        text = " to ".join(map(str, value)) if isinstance(value, tuple | list) else str(value).strip()[:20_000]
        for at, line in enumerate(textwrap.wrap(text, max(width - 20, 10)) if value is not None else ()):
            rows.append([(f"{label * (not at):<20}", "muted"), (line, "text")])
    return rows


def expansions_page(expansions: list[str], width: int) -> list[Text]:
    """To go under `about_page`. There are several where `#if` decides what the macro is."""
    rows: list[Text] = []
    for number, expansion in enumerate(expansions):
        lines = textwrap.wrap(expansion[:20_000] or "nothing", max(width - 20, 10))
        label = "or to" if number else "macro expands to"
        rows += ([(f"{label * (not at):<20}", "muted"), (line, "text")] for at, line in enumerate(lines))
    return rows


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
