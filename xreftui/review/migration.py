"""All that is known of marks files of version 1. They are read as today's, and need never be converted.

A line of version 1 is a valid entry today, with the same id. But it does not name the lines that it replaces: within
version 1, a later line about a reference replaced an earlier one.
"""

from xreftui.model.marks_header import HEADER_KEY
from xreftui.review.entry import Entry, Identity
from xreftui.review.records import parse_record
from xreftui.runtime.pace import paced


def current_lines(lines: list[str]) -> list[str]:
    """The stripped `lines` of a file, with each one that version 1 no longer counted left empty.

    An edit appends today's header, and a merge may interleave the versions, so a header holds until the next one.
    """
    if not any(HEADER_KEY in line and parse_record(line) == 1 for line in lines):
        return lines
    current, version = list(lines), 0
    latest: dict[Identity, tuple[int, Entry]] = {}  # with the index of its line
    for index, line in enumerate(paced(lines)):
        record = parse_record(line)
        if isinstance(record, int):
            version = record
        elif version == 1 and isinstance(record, Entry) and not _is_signed(record):
            if record.identity in latest:
                earlier_index, earlier = latest[record.identity]
                if not _written_apart(earlier, record):
                    current[earlier_index] = ""
            if record.blank:
                current[index] = ""
            latest[record.identity] = index, record
    return current


def _is_signed(entry: Entry) -> bool:
    """Such a line is today's, even if a merge has put it under the old header."""
    return bool(entry.verdict.marked or entry.verdict.noted or entry.replaces)


def _written_apart(earlier: Entry, later: Entry) -> bool:
    """No edit of version 1 changed both the mark and the note, so two such lines were brought together by a merge."""
    old, new = earlier.verdict, later.verdict
    return old.mark != new.mark and old.note != new.note and not (earlier.blank or later.blank)
