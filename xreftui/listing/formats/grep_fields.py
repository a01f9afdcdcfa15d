"""The fields that every form of grep, rg and git grep output shares: paths, columns and function headers."""

import codecs
from collections.abc import Iterable
from itertools import chain, islice

from xreftui.listing.formats import quickfix
from xreftui.listing.shapes import EVIDENCE_BYTES, NUMBER, could_be_path, path_of, pattern
from xreftui.listing.sink import Sink
from xreftui.model.reference import decode

_REVISION = pattern(
    rb"(?:(?:\w+_)?HEAD|[0-9a-f]{7,40}|main|master|develop|(?:origin|upstream|refs)/[\w./-]++|v\d[\w.-]*+)[~^\d]*+:"
)
_QUOTED = pattern(rb'"((?:[^"\\]|\\[abfnrtv"\\]|\\[0-3][0-7]{2})++)"\Z')
_BINARY = pattern(rb"Binary file (.+) matches\Z|(?:grep: )?(.+?): (?:binary file matches|WARNING: stopped searching)")
_COLUMN = pattern(rb"(%s):" % NUMBER)
_CLOCK_REST = pattern(rb"\d\d(?!\w)")
_WORD_START = pattern(rb"(?<![A-Za-z0-9])\w")
_NAME = pattern(rb"[A-Za-z_]\w++")
_BARE_NAME = pattern(rb"\w*(?:file|config|build|Log)|README|LICEN[CS]E|COPYING|MAINTAINERS|BUILD|TODO|NEWS")
_STANDARD_INPUT = (b"(standard input)", b"<stdin>")
_ROWS_WEIGHED = 8

_CALLED = pattern(rb"(operator\s*+(?:\(\)|[^\s(]++(?: \w++)?)|(?<![\w$])~?[A-Za-z_$][\w$]*+)\s*+(?:<[^<>()]*+>)?\(")
_NOT_NAMES = (b"func", b"function", b"__attribute__", b"__declspec", b"decltype", b"alignas", b"pub", b"__printf")
_NOT_FUNCTIONS = pattern(rb"\s*+(?:if|for|while|switch|return|class|typedef|using|import|from|#|/[/*]|\*)(?!\w)")
_LABEL = pattern(rb"\w++:(?!:)")


def file_of(field: bytes) -> str | None:
    """The path in a row's first field, less git's revision and quoting. None if it cannot be one."""
    if revision := b":" in field and _REVISION.match(field):
        field = field[revision.end() :]
    if quoted := field.startswith(b'"') and _QUOTED.match(field):
        return path_of(codecs.escape_decode(quoted[1])[0])
    return path_of(field) if could_be_path(field) or field in _STANDARD_INPUT else None


def is_bare_name(path: str) -> bool:
    """Whether `path` is one of the usual names that have no extension."""
    return bool(_BARE_NAME.fullmatch(path.encode(errors="replace")))


def note_binary_match(text: bytes, sink: Sink) -> bool:
    """Whether `text` says that a binary file matched, whose lines the listing then lacks."""
    if binary := b"inary file" in text and _BINARY.match(text[: 4 * EVIDENCE_BYTES]):
        warn_of_binary(path_of(binary[1] or binary[2]), sink)
    return bool(binary)


def warn_of_binary(path: str, sink: Sink) -> None:
    sink.warn(f"The binary file {path} matches, and its lines may be missing.")
    sink.cause = "no references: only binary files matched; add -a to search them as text"


class Columns:
    """Whether hits have a column before their text, as under --vimgrep. Text may start with `12:` too."""

    present: bool | None = None

    def strip(self, path: str | None, rest: bytes, later: Iterable[bytes]) -> bytes:
        """The text in `rest`, which follows a hit's line number. `later` gives the same for the next hits."""
        column = self.present is not False and _COLUMN.match(rest)
        if not column:
            self.present = False
            return rest
        if self.present is None:
            self.present = _has_columns(rest, later, path is None or path.lower().endswith((".s", ".asm")))
        if not self.present:
            return rest
        return quickfix.restored(rest[2:]) if column[1] == b"1" else rest[column.end() :]


def _has_columns(first: bytes, later: Iterable[bytes], is_assembly: bool) -> bool:
    """True if every row has a number that points into its text; one that points at a word settles it."""
    clocks, names = True, []
    for rest in islice(chain([first], later), _ROWS_WEIGHED):
        column = _COLUMN.match(rest)
        if not column or int(column[1]) > len(rest) - column.end() + 1:
            return False
        text, at = rest[column.end() :], int(column[1]) - 1
        clocks &= bool(_CLOCK_REST.match(text))
        # `2: mov` is an assembler's label.
        is_label = is_assembly and at <= 1 and text[:1].isspace()
        if not clocks and not is_label and _WORD_START.match(text, at):
            return True
        names.append({*_NAME.findall(text[:EVIDENCE_BYTES])} if at == 0 else set())
    # Rows that share a name were found by it, and would not all have the label `1:`.
    return not clocks and (not is_label or (len(names) > 1 and bool(set.intersection(*names))))


class Header:
    """The function named by the last header of `git grep -p`, for the hits under it."""

    path: str | None = None
    function: str | None = None
    active = False

    def set(self, path: str | None, text: bytes) -> None:
        self.active, self.path, self.function = True, path, _function_in(text)

    def function_of(self, path: str | None, text: bytes) -> str | None:
        """A hit that git would take for a header stands under the one before, and replaces it."""
        if not self.active:
            return None
        if text[:1].isalpha() or text[:1] in (b"_", b"$"):
            self.set(path, text)
        return self.function if path == self.path else None


def _function_in(header: bytes) -> str | None:
    """The function that a source line starts to define; None for a label, a type, a prototype or a variable."""
    if header.endswith(b";") or _LABEL.match(header) or _NOT_FUNCTIONS.match(header):
        return None
    header = header[:EVIDENCE_BYTES]
    for called in _CALLED.finditer(header):
        if b"=" in header[: called.start()]:
            break
        if called[1] not in _NOT_NAMES:
            # `DEFINE_THING(name)` is a macro at work: what it defines is not in view.
            return None if called.start() == 0 and called[1].isupper() else decode(called[1])
    return None
