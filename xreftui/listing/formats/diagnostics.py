"""gcc and clang diagnostics. The text is the message, and gcc's "In function" gives the function."""

import re

from xreftui.listing.formats.base import Format
from xreftui.listing.formats.grep_fields import file_of
from xreftui.listing.lines import Line, Window, without_escapes
from xreftui.listing.shapes import NUMBER, has_extension, pattern
from xreftui.model.reference import Detail, Row, decode

_PLACE = rb"([^\0]{1,1024}?):(%s):" % NUMBER
_SEVERITY = rb"(?:fatal error|error|warning|note|remark|sorry, unimplemented): "
_COLUMN = rb"(?:(?:(\d{1,9}):)? |1:(?:\[gone\] )?(?=%s))" % _SEVERITY  # the second as --print quickfix has it
_DIAGNOSTIC = pattern(_PLACE + _COLUMN + rb"(%s.*)" % _SEVERITY)
_MESSAGE = pattern(_PLACE + _COLUMN + rb"(\S.*)")  # once they have begun: make and linters give no severity
_TRACE = pattern(_PLACE + rb"(?:\d++:)?\s{2,}((?:recursively )?required (?:from|by|for)|in .{0,16} expansion of)")
_SCOPE = pattern(
    rb"(?:(.{1,1024}?): )?(?:In (?:(?:static |virtual )?member |lambda )?function|In (?:copy )?(?:con|de)structor"
    rb"|In (instantiation|substitution) of|At (?:top level|global scope))(?: (?:\xe2\x80\x98|['`\x91])(.*))?[:,]\Z"
)
_INCLUDE = pattern(rb"In file included from \S")
_CONTEXT = pattern(
    rb"from \S.*\d[:,]\Z|inlined from |(?:\d++|\+\+\+|\.{3,})? *+\||[~^ ]++\Z|compilation terminated"
    rb"|\d++ (?:warning|error)s?(?: and \d++ errors?)? generated|cc1\w*+: (?:all|some) warnings"
)
_CARET = pattern(rb"[~ ]*+\^[~^ ]*+\Z")
_TEMPLATE_ARGUMENTS = pattern(rb"<[^<>]*+>")
_OPERATOR = pattern(rb"(?<!\w)(operator(?:\(\)|(?!\w)[^(]++))\(")
_FUNCTION = pattern(rb"(?<![\w$])(~?[\w$\x80-\xff]++)\((?![*&])")
_END_OF_NAME = pattern(rb" \[with .*|(?:\xe2\x80\x99|['\x92])\Z")
_SIGNATURE_BYTES = 2000


class Diagnostics(Format):
    _path: str | None = None  # the file that the function is in
    _function: str | None = None
    _after_caret = False

    def opens(self, line: Line, window: Window) -> bool:
        text = without_escapes(line.text)
        if b": " not in text and not text.startswith(b"In "):
            return False
        return bool(_INCLUDE.match(text) or _SCOPE.match(text) or _row(_DIAGNOSTIC.match(text)))

    def read(self, line: Line, window: Window) -> bool:
        text = without_escapes(line.text)  # a message quotes no source, so all of them are the producer's
        if row := _row(_MESSAGE.match(text)):
            # A note points elsewhere as often as not, say at a declaration, and gcc names no function for it.
            inside = self._path in (None, row.path) and not row.text.startswith(b"note: ")
            self.sink.add(row._replace(function=self._function if inside else None))
        elif (scope := _SCOPE.match(text)) and not (scope[1] and _TRACE.match(text)):
            self._path = file_of(scope[1]) if scope[1] else None
            self._function = _bare_name(scope[3]) if scope[3] and scope[2] != b"substitution" else None
        elif not (_INCLUDE.match(text) or _CONTEXT.match(text) or _TRACE.match(text)):
            # clang quotes code with no margin: above a caret, and below it as a suggested fix.
            is_fix = self._after_caret and line.indent > 0
            if not is_fix and (_looks_like_hit(text) or not _CARET.match(window.following())):
                return False
        self._after_caret = bool(_CARET.match(text))
        return True


def _row(found: re.Match[bytes] | None) -> Row | None:
    if not found or not (path := file_of(found[1])) or not (has_extension(found[1]) or b" " not in found[1]):
        return None
    return Row(path, int(found[2]), found[4], column=int(found[3] or 0), detail=Detail(is_message=True))


def _looks_like_hit(text: bytes) -> bool:
    return has_extension(text.partition(b":")[0]) and b":" in text


def _bare_name(quoted: bytes) -> str | None:
    """`m` from `int A<T>::m(char) const [with T = int]’`."""
    signature = _END_OF_NAME.sub(b"", quoted[:_SIGNATURE_BYTES])
    if operator := _OPERATOR.search(signature):
        return decode(operator[1].strip())
    while (shorter := _TEMPLATE_ARGUMENTS.sub(b"", signature)) != signature:
        signature = shorter
    if b" " not in signature:  # C, where the name stands alone
        signature += b"("
    names = (name for name in _FUNCTION.findall(signature) if name != b"decltype")
    return decode(next(names, b"")) or None


FORMAT = Diagnostics
