"""Names the likely reason why input holds no references."""

import re

from xreftui.listing.report import Report

_SAMPLE = 200
_FILE = r"[^\s:]+\.[A-Za-z]\w*"
# The first shape that most lines have wins.
_CAUSES = (
    (r"[^\s:]+:\d+\Z", "these look like counts, so run the search without -c; if they are lines, use --format places"),
    (
        r"[-+] |[-+](?![-+\d])|@@ ",
        "this looks like part of a diff; it needs the ---, +++ and @@ lines, as git diff gives them",
    ),
    (r"[<>] |---\Z|\d+(?:,\d+)?[acd]\d|\*\*\* \S|! ", "this diff is not unified; run diff with -u"),
    (
        r"\S+ +\| +\d+ [-+]*\Z|\d+ files? changed",
        "this is a diff's summary, with no lines; run git diff without --stat",
    ),
    (r"(?:-->|.*: (?:error|warning)\b|(?:error|warning|ERROR|WARNING):)", "these messages name no file and line"),
    (
        r"(?!\S+\.\w+:).{0,40}?\b\d\d:\d\d:\d\d|.{0,12}\d{4}-\d\d-\d\d",
        "no findings or stack traces are in this log with timestamps",
    ),
    (rf"(?:{_FILE}|[^\s:]*/[^\s:]+):(?!//)", "the lines have no line numbers; add -n to rg or grep"),
    (rf"{_FILE}\Z|\S*/\S+\Z", "these are file names only; run the search with -n and without -l, or global with -x"),
    (r"[^,;\t]*([,;\t])(?! )[^,;\t]*(?:\1|(?<![);{])\Z)", "this looks like a table (CSV)"),
    (r"\d+ ", "the numbered lines do not look like code; if they are hits, use --format opengrok"),
    (r".*(?:[;{}]\Z|\w\()", "this looks like source code, or hits with no line numbers; add -n to rg or grep"),
)


def likely_cause(report: Report, forced: str | None) -> str:
    """One line that starts with "no references"."""
    if forced:
        return f"no references in the {forced} format; without --format it is detected"
    lines = [text for _, text in report.skipped[:_SAMPLE]]
    if report.formats and not lines:
        return f"no references: this is {report.formats[0]} output with no hits in it"
    for shape, cause in _CAUSES:
        if 2 * sum(bool(re.match(shape, line)) for line in lines) > len(lines):
            return f"no references: {cause}"
    return "no references: no line has the form of a listing, such as path:line:text"
