"""The nouns that every layer shares. Imports nothing heavy.

In each enum 0 means "not known", so a column of zeros is a column of unknowns.
"""

import codecs
from enum import IntEnum
from typing import NamedTuple


class _Labelled(IntEnum):
    @property
    def label(self) -> str | None:
        """The word used in output and queries; None for 0."""
        return self.name.lower() if self else None


class Kind(_Labelled):
    """What a line does with the symbol."""

    UNKNOWN = 0
    DEFINITION = 1
    DECLARATION = 2
    CALL = 3
    REFERENCE = 4
    COMMENT = 5
    STRING = 6
    DERIVED = 7
    OVERRIDE = 8
    EXIT = 9  # not of the symbol: a way out of its function, or a label that one leads to


class Status(_Labelled):
    """How a listed line relates to the checkout."""

    UNKNOWN = 0
    EXACT = 1
    MOVED = 2
    CHANGED = 3
    AMBIGUOUS = 4
    GONE = 5


class Mark(_Labelled):
    """The user's verdict on a reference."""

    NONE = 0
    DONE = 1
    FLAGGED = 2
    RECHECK = 3


class Change(_Labelled):
    """How a reference relates to an earlier listing."""

    UNKNOWN = 0
    NEW = 1
    REMAINING = 2
    FIXED = 3


class Signature(NamedTuple):
    by: str
    at: str  # in ISO 8601


class Verdict(NamedTuple):
    """What someone said of a reference, and who last set each half of it."""

    mark: Mark = Mark.NONE
    note: str | None = None
    marked: Signature | None = None
    noted: Signature | None = None


class Symbol(NamedTuple):
    """A definition, by the place of its name: line and character, both from 1."""

    name: str  # qualified
    path: str = ""
    line: int = 0  # 0 if there is no one definition in the checkout, or if it stands for a file's top level
    column: int = 0

    @classmethod
    def of_file(cls, path: str) -> "Symbol":
        """A file as a module. It alone has a line and no column."""
        return cls(path, path, 1, 0)

    @property
    def is_file(self) -> bool:
        return self.is_defined and not self.column

    @property
    def is_defined(self) -> bool:
        return self.line > 0


CERTAIN, POSSIBLE = "certain", "possible"


class Detail(NamedTuple):
    """What only some references carry. Equal details are stored once, so a value should be shared by many rows."""

    is_message: bool = False  # the text is about the line, as a compiler's is, and does not quote it
    answered_by: str | None = None  # of a row that answers a question: `name`, `index`, or a server's name
    symbol: str | None = None  # what the row refers to, qualified as far as is known; for a call, the callee
    symbol_path: str | None = None  # its definition, if there is just one candidate
    symbol_line: int | None = None
    certainty: str | None = None  # CERTAIN or POSSIBLE: whether the row means that symbol
    because: str | None = None  # of a possible row: what is not known
    via: str | None = None  # what an indirect call goes through
    access: str | None = None  # of a variable or field: `read`, `write` or `address`
    edit: str | None = None  # of a definition that differs from a revision: `added`, `modified` or `deleted`
    old_text: bytes | None = None  # the same: all of it as it was. Of a diff's row: the lines that were removed there
    new_lines: tuple[int, int] | None = None  # the first and the last that stand in their place
    is_import: bool = False
    is_public: bool = False  # of a definition: code outside the checkout may use it
    depth: int | None = None  # from 1, in a hierarchy, a chain or a trace; a message that has one is a note
    node: int | None = None  # in its listing's CallTree: the one that the call leads to
    rule: str | None = None
    severity: str | None = None  # one of SEVERITIES
    trace: str | None = None  # the message of the stack trace that it is a frame of
    source: bytes | None = None  # the line that a message is about, as the listing or else the checkout first gave it
    # What a listing leaves for the checkout to supply.
    borrows_text: bool = False  # the text is the checkout's, and so says nothing of whether the line has moved
    column_in_cells: bool = False  # as gcc counts, with tab stops
    guesses_function: bool = False  # as a diff's header does, so that the checkout's counts for more
    other_paths: tuple[str, ...] = ()  # to try if the path is not there; `**/` stands for any folder

    @property
    def has_gaps(self) -> bool:
        return self.borrows_text or self.column_in_cells or bool(self.other_paths)

    @property
    def is_deleted(self) -> bool:
        return self.edit == "deleted"

    @property
    def is_note(self) -> bool:
        return self.is_message and self.depth is not None


NO_DETAIL = Detail()
NO_TEXT = Detail(borrows_text=True)
SEVERITIES = ("error", "warning", "note")


class Row(NamedTuple):
    """One hit as a listing states it. `text` keeps its indentation and has no trailing white space."""

    path: str | None
    line: int  # 0 for a row that names only its function
    text: bytes
    function: str | None = None
    kind: Kind = Kind.UNKNOWN
    occurrences: int = 1
    column: int = 0  # in characters from 1; 0 if the listing gives none
    detail: Detail = NO_DETAIL


class Function(NamedTuple):
    """A function defined in a source file. Lines count from 1, and both ends are inside it."""

    name: str  # bare: `grow`, `~Pool`, `operator==`
    qualified: str  # ends with `name`: `Pool::grow`, `Pool.grow`
    first_line: int
    last_line: int
    name_line: int


class Placement(NamedTuple):
    """Where a row is in the checkout today. `line` is 0 when it is nowhere.

    `function` encloses `line`. `scoped` says that the file was parsed there, so that None means "in no function";
    otherwise the listing's own function stands.
    """

    status: Status
    line: int = 0
    function: Function | None = None
    kind: Kind = Kind.UNKNOWN
    scoped: bool = False
    holder: Function | None = None  # outside any function: the macro, type or table around the line
    detail: Detail | None = None  # in place of the row's own, where the checkout tells more


class Reference(NamedTuple):
    """One reference, made for output or for a visible row."""

    listing: str
    path: str | None
    line: int
    text: str
    function: str | None
    qualified_function: str | None
    occurrences: int
    kind: Kind
    status: Status
    current_path: str | None  # its file in the checkout, even if the line is gone
    current_line: int | None
    mark: Mark
    note: str | None
    change: Change
    column: int | None
    detail: Detail
    verdicts: tuple[Verdict, ...]  # that `mark` and `note` sum up
    function_lines: tuple[int, int] | None  # the first and the last, today

    @property
    def best_path(self) -> str | None:
        return self.current_path or self.path

    @property
    def code(self) -> str:
        """The source line, as far as the reference holds it."""
        return decode(self.detail.source or b"") if self.detail.is_message else self.text

    @property
    def best_line(self) -> int:
        return self.current_line or self.line


def _as_latin1(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("latin-1"), error.end


codecs.register_error("xreftui.latin1", _as_latin1)


def decode(data: bytes) -> str:
    """Source text as UTF-8, with each stray byte read as Latin-1. Never fails."""
    return data.decode("utf-8", "xreftui.latin1")
