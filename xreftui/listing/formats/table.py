"""The engine for producers that are a table of rules. A rule is a regular expression whose groups name the fields.

`row` gives a reference. `head` gives fields to the rows after it. `furniture` is known and says nothing, and so is
`context`, which is too vague to count unless the line before it was understood. The first rule that fits is taken.

A producer opens on a `sure` rule, or on lines that all fit its rules and lead to one. A rule may go on over the next
lines, one shape each. Such a line starts with a space if it is indented deeper than the first.

The groups are `path`, `line`, `column`, and `text` for quoted source or `message` for words about it. A row with
neither takes its text from the checkout. `function`, `tag`, `rule` and `severity` add to a row; `symbol` is what was
searched for, and `none` says that nothing was found. Subclasses give meaning to further groups.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property, lru_cache
from typing import ClassVar, NamedTuple

from xreftui.listing.formats.base import Format
from xreftui.listing.formats.messages import finding
from xreftui.listing.formats.opengrok_page import kind_of
from xreftui.listing.lines import Line, Window, without_escapes
from xreftui.listing.shapes import NUMBER, path_of, pattern
from xreftui.listing.sink import Sink
from xreftui.model.reference import NO_DETAIL, NO_TEXT, Row, decode

Fields = dict[str, bytes]

_NAME = rb'(?:[A-Za-z]:[\\/])?[^\0\t:"<>|*?;= ]'
_SPACED = _NAME + rb'[^\0\t:"<>|*?;=]{0,1024}?\.[A-Za-z][\w+]{0,9}'  # a path with spaces needs an extension
PATH = rb"(?P<path>%s{1,1024}?|%s|<[\w -]++>)" % (_NAME, _SPACED)
FILE = rb"(?P<path>%s|%s{0,1024}/[\w.-]++)" % (_SPACED, _NAME)  # a path that is recognisable by itself
LINE = rb"(?P<line>%s)" % NUMBER
PLACE = rb"(?=[^:]*+:[\d\\/])(?P<path>(?>%s{1,1024}+(?=:)|%s(?=:)|<[\w -]++>)):%s" % (_NAME, _SPACED, LINE)
COLUMN = rb"(?P<column>\d{1,9})"
TEXT = rb"(?P<text>.*)"

# What a log, a build or a CI service puts before each line.
LOG_PREFIX = (
    rb"(?:[^\t]++\t[^\t]++\t(?=\d{4}-))?(?:\d{4}[-/]\d\d[-/]\d\d[T ]|\d\d-\d\d |[A-Z][a-z]{2} [ \d]\d )?\d\d:\d\d:\d\d"
    rb"(?:[.,]\d++)?(?:Z|[+-]\d\d:?\d\d)?(?: [\w.-]++ kernel:|(?: [\w.-]++)? [\w./-]++\[\d++\]:|[ \d]++[EWID] \S+:)?"
    rb"(?: |\Z)|\[(?![^]]*\.\w++:\d++\])[^]]{1,80}+\](?: |\Z|(?=\[))|##\[\w++\]|<\d>|\d{1,3}>|#\d++ \d++\.\d++(?: |\Z)"
    rb"|[\w.-]*[A-Za-z][\w.-]*+ ++\|(?: |\Z)|(?:ERROR|WARN|WARNING|INFO|DEBUG|std(?:out|err) F|remote:) "
)
_END_BYTES = 1000
_GROUP_NAME = pattern(rb"\?P<\w++>")


class Rule(NamedTuple):
    role: str
    shapes: tuple[bytes, ...]
    sure: bool
    logged: bool = True  # it may follow a log's prefix
    mend: Callable[[Fields], Fields] | None = None  # gives the fields that the producer escaped or counts otherwise


def row(*shapes: bytes, sure: bool = True, logged: bool = True, mend: Callable[[Fields], Fields] | None = None) -> Rule:
    return Rule("row", shapes, sure, logged, mend)


def head(*shapes: bytes, sure: bool = False) -> Rule:
    return Rule("head", shapes, sure)


def furniture(*shapes: bytes, sure: bool = False) -> Rule:
    return Rule("furniture", shapes, sure)


def context(*shapes: bytes) -> Rule:
    return Rule("context", shapes, False)


class _Fit(NamedTuple):
    rule: Rule
    fields: Fields
    last: int  # the number of the last input line that it covers


class Table(Format):
    rules: ClassVar[tuple[Rule, ...]]
    prefix: ClassVar[bytes] = b""  # what may come before any line, repeatedly

    def __init__(self, name: str, sink: Sink, forced: bool) -> None:
        super().__init__(name, sink, forced)
        self.known: Fields = {}  # from the last head
        self.indent = 0  # of the line being read
        self._inside = False  # the last line was understood
        self._last = 0

    def opens(self, line: Line, window: Window) -> bool:
        fit = self._fit(line, window, inside=False)
        return fit is not None and self._leads_on(fit, window)

    def read(self, line: Line, window: Window) -> bool:
        if line.number > self._last and self._bare(line)[0]:
            fit = self._fit(line, window, self._inside)
            if fit is None or (fit.rule.role == "head" and not self._leads_on(fit, window)):
                self.interrupt()
                return False
            self._last, self._inside, self.indent = fit.last, "last" not in fit.fields, line.indent
            self.take(fit.rule.role, fit.fields | fit.rule.mend(fit.fields) if fit.rule.mend else fit.fields)
        self.in_document = line.number < self._last
        return True

    def interrupt(self) -> None:
        """A line is none of this producer's."""
        self._inside = False

    def close(self) -> None:
        self.interrupt()

    def applies(self, rule: Rule, fields: Fields) -> bool:
        """Whether a rule that fits makes sense here."""
        return rule.role != "row" or "path" in fields or "path" in self.known

    def take(self, role: str, fields: Fields) -> None:
        if "symbol" in fields:
            self.sink.symbol(fields["symbol"])
        self.sink.no_hits |= "none" in fields
        if role == "head":
            self.known = fields
        elif role == "row":
            self.add(self.known | fields)

    def add(self, fields: Fields) -> None:
        self.sink.add(row_of(fields))

    @cached_property
    def _any_rule(self) -> re.Pattern[bytes]:
        """Its nth group matches where the nth rule does, so that a line costs one match and not thirty."""
        return _compiled(b"|".join(b"(%s)" % _GROUP_NAME.sub(b"?:", rule.shapes[0]) for rule in self.rules))

    def _leads_on(self, fit: _Fit, window: Window) -> bool:
        """Whether the rule is sure, or the lines after it all fit until one is."""
        if fit.rule.sure:
            return True
        for line in window.ahead():
            if line.number > fit.last and self._bare(line)[0]:
                later = self._fit(line, window, inside=True, ahead=True)
                if later is None or (later.rule.role == fit.rule.role == "head" and later.rule is fit.rule):
                    return False
                if later.rule.sure and (later.rule.role == "row" or fit.rule.role != "head"):
                    return True
        return False

    def _fit(self, line: Line, window: Window, inside: bool, ahead: bool = False) -> _Fit | None:
        text, indent, prefix = self._bare(line)
        first = text and self._any_rule.fullmatch(_ends(text))
        for rule in self.rules[(first.lastindex or 1) - 1 :] if first else ():
            if rule.role == "context" and (not inside or (ahead and rule.shapes[1:])):
                continue
            if prefix and not rule.logged:
                continue
            if (fields := _fields(rule.shapes[0], text)) is None:
                continue
            last, after = line.number, self._after(line, indent, window)
            for shape in rule.shapes[1:]:
                last, following = next(after, (0, b""))
                if (found := _fields(shape, following)) is None:
                    break
                fields |= found
            else:
                if ahead or self.applies(rule, fields):
                    return _Fit(rule, fields | {"prefix": prefix}, last)
        return None

    def _after(self, first: Line, indent: int, window: Window) -> Iterator[tuple[int, bytes]]:
        for line in window.ahead():
            if line.number > first.number and (bare := self._bare(line))[0]:
                yield line.number, b" " * (bare[1] > indent) + bare[0]

    def _bare(self, line: Line) -> tuple[bytes, int, bytes]:
        """The text after any prefix, its indentation, and the prefix."""
        if not self.prefix:
            return line.text, line.indent, b""
        return _after_prefix(self.prefix, line.text, line.indent)


@lru_cache(4)  # a line is asked about several times running
def _after_prefix(shape: bytes, text: bytes, indent: int) -> tuple[bytes, int, bytes]:
    text = without_escapes(text).strip()  # these producers quote little source, and colour freely
    if not (prefix := _compiled(b"(?:%s){1,8}+" % shape).match(text, 0, _END_BYTES)):
        return text, indent, b""
    rest = text[prefix.end() :]
    return rest.lstrip(), len(rest) - len(rest.lstrip()), prefix[0]


def row_of(fields: Fields) -> Row:
    path = path_of(fields["path"]) if "path" in fields else None
    line, column = int(fields.get("line", 0)), int(fields.get("column", 0))
    function = decode(fields.get("function", b"")) or None
    if "message" in fields:
        rule, severity = (decode(fields.get(name, b"")) for name in ("rule", "severity"))
        return finding(path, line, column, fields["message"], rule, severity, function)
    text, detail = fields.get("text", b""), NO_DETAIL if "text" in fields else NO_TEXT
    return Row(path, line, text, function, kind_of(fields.get("tag")), column=column, detail=detail)


def _ends(text: bytes) -> bytes:
    return text if len(text) <= 2 * _END_BYTES else text[:_END_BYTES] + text[-_END_BYTES:]


def _fields(shape: bytes, text: bytes) -> Fields | None:
    """A long line is matched by its ends alone, which bounds the cost. A field that spans both gets the middle back."""
    if not (found := _compiled(shape).fullmatch(ends := _ends(text))):
        return None
    fields = {name: value for name, value in found.groupdict().items() if value is not None}
    for name in fields.keys() & ("text", "message") if ends is not text else ():
        start, end = found.span(name)
        fields[name] = text[start : end + len(text) - len(ends)] if start <= _END_BYTES <= end else fields[name]
    return fields


@cache
def _compiled(shape: bytes) -> re.Pattern[bytes]:
    return re.compile(shape, re.DOTALL)
