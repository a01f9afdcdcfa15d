"""Search results as editors and the less common search tools show them."""

from itertools import takewhile

from xreftui.listing.formats import table
from xreftui.listing.formats.table import COLUMN, FILE, LINE, PATH, TEXT, Fields, Table, context, furniture, head, row
from xreftui.listing.lines import Line, Window
from xreftui.listing.shapes import has_extension, path_of, pattern
from xreftui.model.languages import UNKNOWN, language_of

_CSV_ESCAPE = pattern(rb'"(")|\\([\\"])')
_CSV_PLACE = b'"' + PATH + b'",' + LINE + rb"(?:,%s)?," % COLUMN
_PLACE = pattern(FILE + rb":(?P<line>\d++)(?P<column>:\d++)?:?")


def _csv_text(fields: Fields) -> Fields:
    return {"text": _CSV_ESCAPE.sub(rb"\1\2", fields["text"]).rstrip()}


def _callee_dropped(fields: Fields) -> Fields:
    """As in cscope's rows, a name that stands in the text may be the symbol or a callee."""
    name = fields.get("function", b"")
    return {"function": b""} if name in fields["text"] or name in (b"GLOBAL", b"<global>", b"<unknown>") else {}


class VsCode(Table):
    """Its search editor and "Copy All", and Sublime Text's results."""

    rules = (
        row(LINE + rb",%s:(?: %s)?" % (COLUMN, TEXT)),
        furniture(rb"# (?:Query|Flags|Including|Excluding|ContextLines):.*|\d++ results? - \d++ files?"),
        furniture(rb"Searching \d++ files? for .*|\d++ match(?:es)? (?:across|in) \d++ files?"),
        head(FILE),
    )


class Sublime(Table):
    rules = (
        row(LINE + rb":(?: %s)?" % TEXT),
        *VsCode.rules[1:3],
        context(rb"\d++(?:  .*)?|\.++"),
        head(PATH + b":"),
    )


class NotepadPlusPlus(Table):
    rules = (
        row(rb"Line ++%s:(?: %s)?" % (LINE, TEXT)),
        furniture(rb'Search ".*" \(\d++ hits? in .*'),
        head(PATH + rb" \(\d++ hits?\).*"),
    )


class VisualStudio(Table):
    rules = (
        row(FILE + rb"\(%s(?:, ?%s)?\):%s" % (LINE, COLUMN, TEXT), logged=False),
        furniture(rb'Find all ".*|Matching lines: \d.*'),
    )


class JetBrains(Table):
    """ "Find Usages", exported as text: a tree of the kind of use, module, folders, file and function."""

    rules = (
        furniture(rb"(?P<node>.+?) ++\(\d++ usages? found\)", sure=True),
        row(rb"\(?%s(?:: %s\))?(?: %s)?" % (LINE, COLUMN, TEXT), sure=False),
        furniture(rb"Targets|Function|Method|Class|Field|Variable|Constant", rb" .*"),
    )
    _nodes: tuple[tuple[int, bytes], ...] = ()

    def take(self, role: str, fields: Fields) -> None:
        if "node" in fields:
            above = (node for node in self._nodes if node[0] < self.indent)
            self._nodes = (*above, (self.indent, fields["node"]))
            names = [name for _, name in self._nodes if name not in (b"Production", b"Test")]
            folders = list(takewhile(lambda name: language_of(path_of(name)) is UNKNOWN, names))
            file = names[len(folders) : len(folders) + 1]
            folders = folders[3:] or [name for name in folders[1:] if b"/" in name]
            self.known = {"path": b"/".join(folders + file)} if file else {}
            self.sink.cause = "no references: the usages name no files; group them by file structure and directory"
        super().take(role, fields)


class Elixir(Table):
    """An identifier's page in the Elixir cross-referencer."""

    rules = (
        row(PATH + rb", line %s(?: \(as an? (?P<tag>[\w ]++)\))?" % LINE, sure=False),
        row(rb"line %s(?: \(as an? (?P<tag>[\w ]++)\))?" % LINE, sure=False),
        furniture(rb"(?:Defined|Referenced|Documented) in \d++ files?(?: as an? [\w ]++)?:", sure=True),
        furniture(FILE + rb"(?:, \d++ times)?"),
    )

    def take(self, role: str, fields: Fields) -> None:
        super().take("head" if role == "furniture" else role, fields)


class CscopeScreen(Table):
    """cscope's own screen, and the table that vim's `:cscope find` shows."""

    rules = (
        row(rb"\d++ ++%s  %s <<(?P<function>.*)>>" % (LINE, PATH), b" " + TEXT, mend=_callee_dropped),
        furniture(rb"File ++(?:Function ++)?Line|# ++line  filename / context / line", sure=True),
        furniture(rb"(?:C symbol|Cscope tag|Global definition|Functions calling this function): (?P<symbol>\w++)"),
        furniture(
            rb"(?:Find|Change|Functions called by|Text string|Egrep pattern)[\w #]*+:.*|Type number and .*|\* .* \*"
        ),
        row(rb"\w %s ++(?:(?P<function>[^\s\d]\S*+) ++)?%s %s" % (FILE, LINE, TEXT), sure=False, mend=_callee_dropped),
    )

    def add(self, fields: Fields) -> None:
        found = table.row_of(fields)  # the screen shows only the ends of paths
        self.sink.add(found._replace(detail=found.detail._replace(other_paths=(f"**/{found.path}",))))


class Ackmate(Table):
    rules = (
        row(LINE + rb";\d++ \d++(?:,\d++ \d++)*+:" + TEXT),
        context(rb"\d++:.*|--"),
        head(b":" + PATH),
    )


class AstGrep(Table):
    rules = (row(LINE + rb" *+\xe2\x94\x82" + TEXT), context(rb"\xe2\x94\x88.*|--"), head(FILE))


class OtherGreps(Table):
    """`grep -T`, `ugrep --csv`, and the figures of `rg --stats`."""

    rules = (
        row(PATH + rb": ++%s:(?:\t%s|\Z)" % (LINE, TEXT)),
        row(PATH + rb":%s:\t%s" % (LINE, TEXT), sure=False),
        furniture(PATH + rb"- *+\d++-(?:\t.*)?|--"),
        row(_CSV_PLACE + rb'"(?P<text>.*(?:\w\(|;|\{| = |\t).*)"', mend=_csv_text),
        row(_CSV_PLACE + b'"%s"' % TEXT, sure=False, mend=_csv_text),
        furniture(rb"(?:(?P<none>0)|\d++) matches", rb"\d++ matched lines", sure=True),
        context(rb"[\d.]++ (?:files contained matches|files searched|bytes \w++|seconds(?: spent searching)?)"),
    )


class Places(Table):
    """Rows of only `path:line`, which must be told from the counts of `grep -c` and from `host:port`."""

    rules = (row(table.PLACE + rb"(?::%s)?" % COLUMN),)

    def opens(self, line: Line, window: Window) -> bool:
        if (
            not (first := _PLACE.fullmatch(line.text))
            or line.text.endswith(b":")
            or _PLACE.fullmatch(self.sink.just_skipped)
        ):
            return False
        if language_of(path_of(first["path"])) is UNKNOWN and not (b"/" in line.text and has_extension(first["path"])):
            return False
        rows = [first]
        for later in () if first["column"] else window.ahead():
            if not (found := _PLACE.fullmatch(later.text)):
                break
            if any(found["path"] == other["path"] for other in rows):  # a count names each file once
                return True
            rows.append(found)
        return min(int(found["line"][:9]) for found in rows) > 2 * (len(rows) > 1)
