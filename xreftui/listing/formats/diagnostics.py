"""Findings as compilers, linkers and linters print them. They share one table, since a build's log mixes them."""

import posixpath
from urllib.parse import unquote_to_bytes

from xreftui.listing.formats import table
from xreftui.listing.formats.messages import CODE, NAME, SEVERITY, as_note
from xreftui.listing.formats.signatures import bare_name
from xreftui.listing.formats.table import COLUMN, FILE, LINE, PATH, PLACE, Fields, Rule, context, furniture, head, row
from xreftui.listing.lines import Line, Window
from xreftui.listing.shapes import is_padded_vim_entry, path_of, pattern
from xreftui.listing.sink import Sink
from xreftui.model.reference import Row

_RANGE = rb"(?::%s(?::\d++:\d++|-\d++)?)?" % COLUMN  # mypy's end, and Coccinelle's
_MESSAGE = rb"(?P<message>\S.*)"
_GRADED = rb"(?P<message>%s(?:[:\[]| %s ?:).*|(?:ERROR|WARNING) .*)" % (SEVERITY, CODE)
_CODED = rb"(?P<message>%s:? [A-Za-z'\"`\[].*)" % CODE
_SENTENCE = rb"(?P<message>[A-Za-z'\"`]\S*+ (?![-+*/|&:]?= ).*[^;{},\\])"
_TOOL = rb"(?:(?:\S*[/-])?(?:ld|ld\.\w++|vet): )?"
_EXCERPT = rb"(?![^\s:]+\.\w++:).*", rb" ?[~^][~^ ]*+"  # clang, javac and others quote code with no margin
_ABSOLUTE = pattern(rb"[/\\<]|[A-Za-z]:")


def _from_zero(fields: Fields) -> Fields:
    return {"column": b"%d" % (int(fields["column"]) + 1)}


def _unquoted(fields: Fields) -> Fields:
    return {name: unquote_to_bytes(fields[name]) for name in ("path", "message")}


_SCOPES = (
    furniture(PLACE + rb"(?::\d++)?: {2,}(?:(?:recursively )?required (?:from|by|for)|in .{0,16} expansion of).*"),
    furniture(
        rb"(?P<gcc>)(?:(?P<scope>.{1,1024}?): )?(?:In (?:(?:(?:static |virtual )?member |lambda )?function"
        rb"|(?:copy )?(?:con|de)structor|instantiation of)(?: (?:\xe2\x80\x98|['`\x91])(?P<signature>.*))?"
        rb"|In substitution of.*|At (?:top level|global scope))[:,]",
        sure=True,
    ),
    furniture(rb".{1,2048}?: in function [`'](?P<linked>)(?P<signature>.*)':", sure=True),
    furniture(
        rb"\S*(?:make|ninja)\S*: (?P<move>Entering|Leaving) directory \W{1,3}?(?P<folder>[\w/.].*?)\W++", sure=True
    ),
    furniture(rb"In file included from \S.*|\S+: note: in included file\b.*", sure=True),
)
_ROWS = (
    row(PLACE + rb":%s: (?P<message>[CRWEFI]\d{4}: .*)" % COLUMN, mend=_from_zero),  # pylint
    row(PLACE + rb":%s-\d++: " % COLUMN + _MESSAGE, mend=_from_zero),  # Coccinelle
    row(_TOOL + PLACE + _RANGE + rb"(?::| -) " + _GRADED),  # gcc, clang, mypy, javac, sparse, tsc --pretty
    row(PLACE + _RANGE + b": " + _CODED),  # flake8, ruff
    row(PLACE + rb":1:(?:\[gone\] )?(?=%s[:\[]|%s:? [A-Za-z'`\[])" % (SEVERITY, CODE) + _MESSAGE),  # --print quickfix
    row(_TOOL + PLACE + rb"(?::\(\S++)?: (?P<message>(?:undefined reference|multiple definition) .*)(?P<linked>)"),
    row(_TOOL + PATH + rb":\(\.\S++ (?P<message>(?:undefined reference|multiple definition) .*)(?P<linked>)"),
    row(_TOOL + FILE + b":" + LINE + b":" + COLUMN + b": " + _SENTENCE),  # go vet, and most other linters
    row(PLACE + rb" (?P<function>\w++)\(\) " + _GRADED),  # smatch
    row(PLACE + rb" \(null\)\(\) " + _GRADED),
    row(PATH + rb"\(%s(?:,%s)?[\d,]*+\) ?: " % (LINE, COLUMN) + _GRADED),  # MSVC, tsc
    row(FILE + rb":\[%s,%s\] " % (LINE, COLUMN) + _MESSAGE),  # Maven
    row(rb"(?:\[[^]]++\] -> )*+\[" + PLACE + rb"\]: (?P<message>\(%s\b.*)" % SEVERITY),  # cppcheck's old form
    row(
        rb"::(?P<severity>error|warning|notice) (?=(?:[^:]*,)?file=(?P<path>[^,:]++))(?=(?:[^:]*,)?line=%s)"
        rb"(?:(?=(?:[^:]*,)?col=%s))?.*?::(?:[^:]++:\d++:\d++: )?" % (LINE, COLUMN) + _MESSAGE,
        mend=_unquoted,
    ),  # GitHub's annotations
    row(
        rb"(?P<message>(?:%s(?:\[[\w:/-]++\])?:|%s:?|%s:?) .*)" % (SEVERITY, CODE, NAME),
        rb" ?--> " + PATH + rb"(?P<cell>:cell \d++)?:" + LINE + b":" + COLUMN,
    ),  # rustc, ruff
    row(rb"(?P<message>(?:ERROR|WARNING|CHECK):.*)", rb"#\d++: FILE: " + PLACE + b":"),  # checkpatch
    row(rb"(?:\xe2\x80\xa2|\*) (?P<nested>)" + _MESSAGE, b" " + PLACE + b":" + COLUMN + b":", sure=False),  # GCC 16
    row(PLACE + b":" + COLUMN, rb" \d++ .*", rb" [~ ]++", rb" (?P<nested>)" + _MESSAGE, sure=False),  # tsc's related
    row(LINE + rb":%s +(?P<message>(?:error|warning) .*?(?:  (?P<rule>[\w@/-]++))?)" % COLUMN),  # ESLint
    row(LINE + rb":%s +(?=%s |%s)" % (COLUMN, CODE, NAME) + _MESSAGE),  # ruff, grouped
    row(rb"referenced by (?:\S++ \()?" + PLACE + rb"\)?"),  # lld
    row(rb"(?=[^:]*\.(?:[ch]|cc|[ch]pp|py|go|rs|java|[jt]sx?|rb|sh):)" + PLACE + b": " + _SENTENCE, logged=False),
    row(PLACE + _RANGE + b": " + _MESSAGE, sure=False, logged=False),  # make
    head(rb"\S*lld\S*: (?P<message>error: .*)"),
)
_FURNITURE = (
    furniture(rb"(?P<none>All checks passed!|Success: no issues found.*|total: 0 errors, 0 warnings.*)", sure=True),
    furniture(
        rb"(?:Found |\xe2\x9c\x96 |total: )?\d++ (?:warning|error|problem)s?\b.*|\[\*\] \d++ fixable.*"
        rb"|\d++ fixable with.*|No fixes available.*|\*{13} Module .*|# [\w./\[\] -]++|-{20,}"
        rb"|Your code has been rated.*|compilation terminated.*|cc1\w*+: (?:all|some) warnings.*"
        rb"|For more information about .*"
        rb"|Some errors have detailed .*|(?:warning|error): (?:aborting|could not compile|.*\d++ warnings?\b).*"
        rb"|collect2: .*|.* has style problems, please review\.|Errors  Files"
    ),
    furniture(rb"NOTE: (?:For some of the reported|If any of the errors).*", b" .*"),
    furniture(
        rb"(?:\d++|\+\+\+|\.{3,})? *+\|.*|(?:from|inlined from) \S.*[:,]|<?\xe2\x94.*|\.{3,}|\S+: events? \d.*"
    ),  # margins
    context(rb"[~^ ]++|[-+].*|= .*|::: .*|--> .*|\d++ ++[-+~](?: .*)?|(?:help|note|info|symbol|location): .*"),
    context(rb"(?:\xe2\x80\xa2|\*) .*|\d++  \S+:\d++"),
    head(FILE + b":?"),
    context(*_EXCERPT, rb" [^:]{1,80}"),  # with a suggested fix
    context(*_EXCERPT),
)


class Diagnostics(table.Table):
    rules = (*_SCOPES, *_ROWS, *_FURNITURE)
    prefix = table.LOG_PREFIX
    in_logs = True

    def __init__(self, name: str, sink: Sink, forced: bool) -> None:
        super().__init__(name, sink, forced)
        self._scope: Fields = {}  # from gcc's "In function", or the linker's
        self._folders: list[bytes] = []  # that make has entered and not left
        self._finding: Row | None = None
        self._is_gcc = False

    def read(self, line: Line, window: Window) -> bool:
        if not (self.forced or self.in_document) and is_padded_vim_entry(line.text, line.indent):
            return False
        return super().read(line, window)

    def applies(self, rule: Rule, fields: Fields) -> bool:
        # A link error with no line can be placed only by its function, and a notebook's lines are not its file's.
        if rule.role == "row" and ("cell" in fields or not ("line" in fields or "linked" in self._scope)):
            return False
        return super().applies(rule, fields)

    def take(self, role: str, fields: Fields) -> None:
        if role == "furniture" and ("gcc" in fields or "linked" in fields):
            self._scope = fields
        elif fields.get("move") == b"Entering":
            self._folders.append(fields["folder"])
        elif "move" in fields and fields["folder"] in self._folders:
            self._folders.remove(fields["folder"])
        self._is_gcc |= "gcc" in fields or b"\xe2\x80\x98" in fields.get("message", b"")
        super().take(role, fields)

    def add(self, fields: Fields) -> None:
        if level := next((word for word in (b"ERROR", b"WARNING") if b"[%s]" % word in fields["prefix"]), None):
            fields.setdefault("severity", level)
        found = table.row_of(fields)
        if self._finding and ("nested" in fields or _is_note_on(self._finding, found)):
            # A note points elsewhere as often as not, say at a declaration, and gcc names no function for it.
            found = as_note(found)
        else:
            scope = self._scope
            if scope.get("scope", fields["path"]) == fields["path"] and ("linked" in scope) == ("linked" in fields):
                found = found._replace(function=found.function or bare_name(scope.get("signature", b"")))
            self._finding = found
        detail = found.detail._replace(column_in_cells=True) if self._is_gcc else found.detail
        if self._folders and not _ABSOLUTE.match(fields["path"]):
            # Under `make -j` the last folder entered may be another job's. The checkout can tell.
            folders = [*reversed(self._folders[-16:]), *[b""] * (len(self._folders) == 1)]
            path, *others = (path_of(posixpath.normpath(posixpath.join(at, fields["path"]))) for at in folders)
            found, detail = found._replace(path=path), detail._replace(other_paths=tuple(others))
        self.sink.add(found._replace(detail=detail))


def _is_note_on(finding: Row, note: Row) -> bool:
    if not note.text.startswith((b"note: ", b"help: ")):
        return False
    # mypy's notes may stand alone.
    return not (note.path or "").endswith((".py", ".pyi")) or note[:2] == finding[:2] or b" here" in note.text
