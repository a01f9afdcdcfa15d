"""The fields that every form of grep, rg and git grep output shares: paths, columns and function headers."""

import codecs
from collections.abc import Iterable
from itertools import chain, islice

from xreftui.listing.formats import quickfix
from xreftui.listing.shapes import EVIDENCE_BYTES, NUMBER, could_be_path, path_of, pattern
from xreftui.listing.sink import Sink
from xreftui.model.reference import NO_DETAIL, NO_TEXT, Kind, Row, decode

_REVISION = pattern(
    rb"(?:(?:\w+_)?HEAD|[0-9a-f]{7,40}|main|master|develop|(?:origin|upstream|refs)/[\w./-]++|v\d[\w.-]*+)[~^\d]*+:"
)
_QUOTED = pattern(rb'"((?:[^"\\]|\\[abfnrtv"\\]|\\[0-3][0-7]{2})++)"\Z')
_BINARY = pattern(rb"Binary file (.+) matches\Z|(?:grep: )?(.+?): (?:binary file matches|WARNING: stopped searching)")
_COLUMN = pattern(rb"(0|%s)[:\0]" % NUMBER)
# What rg --max-columns leaves in place of a long line, or of its end.
OMISSION = pattern(
    rb"(?-s:(?:\[Omitted long (?:matching line|line with \d++ matches)"
    rb"| \[\.\.\. (?:omitted end of long line|\d++ more match(?:es)?))\](?!.))"
)
_CLOCK_REST = pattern(rb"\d\d(?!\w)")
_WORD_START = pattern(rb"(?<![A-Za-z0-9])\w")
_NAME = pattern(rb"[A-Za-z_]\w++")
_BARE_NAME = pattern(rb"\w*(?:file|config|build|Log)|README|LICEN[CS]E|COPYING|MAINTAINERS|BUILD|TODO|NEWS")
_STANDARD_INPUT = (b"(standard input)", b"<stdin>")
_ROWS_WEIGHED = 8
_WIDEST_MEAN_LINE = 500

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


def characters(text: bytes, column: int) -> int:
    """A column that counts bytes, in characters. 0 if it points at no match, like the 1 of a quickfix list."""
    if not 0 < column <= len(text) or (column == 1 and text[:1] <= b" "):
        return 0
    return column if text.isascii() else len(decode(text[: column - 1])) + 1


class Columns:
    """What stands between the line number and the text: a column, as under --vimgrep, or a byte offset, as under -b.

    Text may start with `12:` too, so the first rows decide.
    """

    present: bool | None = None
    are_offsets = False

    def row(self, path: str | None, line: int, rest: bytes, later: Iterable[tuple[int, bytes]]) -> Row:
        """The hit that has `rest` after its line number. `later` gives those two for the next hits."""
        number = _COLUMN.match(rest)
        if self.present is None:
            self._weigh(path, chain([(line, rest)], later))
        elif not number:
            self.present = False
        text, column = (rest[number.end() :], int(number[1])) if number and self.present else (rest, 0)
        if column == 1:
            text = quickfix.restored(text)
        if cut := text.endswith(b"]") and OMISSION.search(text[-40:]):
            text = text[: -len(cut[0])] + "…".encode() * (len(text) > len(cut[0]))
        column = 0 if self.are_offsets else characters(text, column)
        return Row(path, line, text, None, Kind.UNKNOWN, 1, column, NO_TEXT if cut and not text else NO_DETAIL)

    def _weigh(self, path: str | None, rows: Iterable[tuple[int, bytes]]) -> None:
        """Columns all point into their texts, and one that points at a word settles it. Offsets outgrow them."""
        is_assembly = path is None or path.lower().endswith((".s", ".asm"))
        fit = clocks = offsets = True
        names = []
        for line, rest in islice(rows, _ROWS_WEIGHED):
            if not (number := _COLUMN.match(rest)):
                self.present = False
                return
            text, at = rest[number.end() :], int(number[1]) - 1
            fit &= 0 <= at <= len(text) or bool(OMISSION.search(text[-40:]))
            offsets &= line - 2 <= at < (line - 1) * _WIDEST_MEAN_LINE + len(text)
            clocks &= bool(_CLOCK_REST.match(text))
            is_label = is_assembly and at <= 1 and text[:1].isspace()  # `2: mov`
            if fit and not (clocks or is_label) and _WORD_START.match(text, at):
                break
            names.append({*_NAME.findall(text[:EVIDENCE_BYTES])} if at == 0 else set())
        # Rows that share a name were found by it, and would not all have the label `1:`.
        is_label &= not (len(names) > 1 and set.intersection(*names))
        self.present, self.are_offsets = not clocks and (not is_label if fit else offsets), not fit


class Header:
    """The function named by the last header of `git grep -p`, for the hits under it."""

    path: str | None = None
    function: str | None = None
    active = False

    def set(self, path: str | None, text: bytes) -> None:
        self.active, self.path, self.function = True, path, _function_in(text)

    def scoped(self, hit: Row) -> Row:
        return hit._replace(function=self.function_of(hit.path, hit.text)) if self.active else hit

    def function_of(self, path: str | None, text: bytes) -> str | None:
        """A hit that git would take for a header stands under the one before, and replaces it."""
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
