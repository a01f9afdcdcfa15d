"""What a finding's own words say about it: its severity and its rule."""

from functools import lru_cache

from xreftui.listing.shapes import pattern
from xreftui.model.reference import Detail, Row, decode

_SEVERITIES = {
    word: severity
    for severity, words in (
        ("error", "error|fatal error|fatal|sorry, unimplemented|internal compiler error"),
        ("warning", "warning|warn|check|style|performance|portability"),
        ("note", "note|remark|help|hint|info|information|notice"),
    )
    for word in words.split("|")
}
SEVERITY = b"(?i:%s)" % "|".join(_SEVERITIES).encode()
CODE = rb"[A-Z]{1,6}\d{2,5}"  # F401, TS2339, C4101
NAME = rb"(?:[a-z][a-z\d]*+(?:-[a-z\d]++)++|assert|debugger|eval|exec|glob|p?print)(?=: | \[\*\])"  # of a rule of ruff

_LEADING_SEVERITY = pattern(rb"\(?(%s)(?:[:)\[]|  | %s ?:)|(ERROR|WARNING) " % (SEVERITY, CODE))
_LEADING_RULE = pattern(rb"%s(?:\[([\w:/-]++)\]:| (%s) ?:|:([A-Z_\d]++):)|(%s)[: ]|(%s)" % (SEVERITY, CODE, CODE, NAME))
_TRAILING_RULE = pattern(rb" \[(-W[\w+=#-]++|[A-Za-z][\w./-]{2,}+)(?:,[\w.,=-]++)?\]\Z| \((%s)\)\Z" % CODE)
_SENTENCE = pattern(
    rb"(?!(?:static|extern|inline|const|unsigned|struct|enum|typedef|template|class|def|async|import|from|export|pub|fn"
    rb"|func|function|type|var|let|if|for|while|with|return|public|private|package|using|namespace)\b)"
    rb"[A-Za-z'\"`](?!.* = ).*?(?<![\w.])[A-Za-z]{2,}+:? (?:[a-z]{2,}+\b|['\"`]|\xe2\x80\x98)"
)
_TAIL = 200


def finding(
    path: str | None,
    line: int,
    column: int,
    message: bytes,
    rule: str = "",
    severity: str = "",
    function: str | None = None,
) -> Row:
    """A row whose text is `message`. A rule or severity that is not given is sought in the message."""
    if not severity and (word := _LEADING_SEVERITY.match(message)):
        severity = decode(word[1] or word[2])
    if not rule and (found := _LEADING_RULE.match(message) or _TRAILING_RULE.search(message[-_TAIL:])):
        rule = decode(found[found.lastindex or 0]).replace("-Werror=", "-W")
    text = b" ".join(filter(None, map(bytes.strip, message.split(b"\n"))))
    return Row(path, line, text, function, column=column, detail=_detail(rule, severity))


def as_note(row: Row, depth: int = 2) -> Row:
    """`row` as a note or a step, which stands under the finding before it."""
    return row._replace(detail=row.detail._replace(rule=None, severity="note", depth=depth))


@lru_cache(1024)
def _detail(rule: str, severity: str) -> Detail:
    return Detail(is_message=True, rule=rule or None, severity=_SEVERITIES.get(severity.lower()))


def reads_like_a_message(text: bytes) -> bool:
    """Whether `text` could be a tool's words and not a line of code. Only a checkout can say that it is."""
    is_graded = _LEADING_SEVERITY.match(text := text.removeprefix(b" ")) or _LEADING_RULE.match(text)
    return bool(is_graded or _SENTENCE.match(text[:_TAIL])) and not text.endswith((b";", b"{", b"}", b",", b"\\"))
