"""A stored mark, and its line in a marks file. No field is a line number."""

import json
from typing import Any, NamedTuple, TypeAlias

from xreftui.model.reference import Mark

Key: TypeAlias = tuple[Any, ...]

LINE_START = b'{"path": '
_MARK_WORDS = {Mark.NONE: "todo", Mark.DONE: "done", Mark.FLAGGED: "flagged", Mark.RECHECK: "recheck"}
_MARKS = {word: mark for mark, word in _MARK_WORDS.items()}
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class Place(NamedTuple):
    """What is known of a source file's name."""

    path: str | None  # the best known
    listed: str | None = None  # the listing's own path where that differs; `<listing name>` where it gives none


class Entry(NamedTuple):
    """What was known of a reference when it was marked, then the verdict. Orders count from 1."""

    place: Place
    function: str | None
    text: str  # without white space
    order: int  # among the rows of the function that have this text
    alike: int  # how many those are
    file_order: int  # the same within the file, for when one side knows no functions
    file_alike: int
    listed_function: str | None  # the producer's name for the function, where that differs
    rows: int  # in the file
    before: str  # the tags of the rows before it, nearest first
    after: str
    verified: bool  # the checkout held this very text
    partial: bool  # the listing was still being read, so the counts may be low
    mark: Mark
    note: str | None

    @property
    def key(self) -> Key:
        """Tells the entries of one place apart."""
        return self[1:-2]

    @property
    def blank(self) -> bool:
        return not self.mark and not self.note

    def retired(self) -> "Entry":
        """The entry that cancels this one."""
        return Entry._make((*self[:-2], Mark.NONE, None))

    def line(self) -> bytes:
        fields: dict[str, object] = {
            "path": self.place.path,
            "function": self.function,
            "text": self.text,
            "mark": _MARK_WORDS[self.mark],
        }
        if self.note:
            fields["note"] = self.note
        if self.file_alike > 1:
            fields["in_function"] = (self.order, self.alike)
            fields["in_file"] = (self.file_order, self.file_alike)
        if self.place.listed is not None:
            fields["listed_path"] = self.place.listed
        if self.listed_function is not None:
            fields["listed_function"] = self.listed_function
        if self.verified:
            fields["verified"] = True
        if self.partial:
            fields["partial"] = True
        fields["near"] = (self.before, self.after, self.rows)
        # A lone surrogate, from a file name that is not UTF-8, becomes the JSON escape that reads back as it.
        return _encode(fields).encode("utf-8", "backslashreplace") + b"\n"

    @classmethod
    def parse(cls, line: bytes) -> "Entry | None":
        """The inverse of `line`. None for anything else, unknown fields included: tidying the file would lose them."""
        try:
            fields = json.loads(line.decode())
            take = fields.pop
            place = Place(take("path"), take("listed_path", None))
            function, listed_function, note = take("function", None), take("listed_function", None), take("note", None)
            text, mark = take("text"), _MARKS[take("mark")]
            order, alike = take("in_function", (1, 1))
            file_order, file_alike = take("in_file", (order, alike))
            before, after, rows = take("near", ("", "", 0))
            verified, partial = take("verified", False), take("partial", False)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            return None
        sound = (
            not fields
            and {type(value) for value in (*place, function, listed_function, note)} <= {str, type(None)}
            and type(text) is type(before) is type(after) is str
            and type(order) is type(alike) is type(file_order) is type(file_alike) is type(rows) is int
            and type(verified) is type(partial) is bool
            and 1 <= order <= alike
            and 1 <= file_order <= file_alike
        )
        if not sound:
            return None
        identity = (function, text, order, alike, file_order, file_alike, listed_function, rows, before, after)
        return cls(place, *identity, verified, partial, mark, note or None)
