"""vim's quickfix and location lists: their window, and what `:clist` and `:llist` print."""

from xreftui.listing.formats import table
from xreftui.listing.formats.messages import CODE, SEVERITY
from xreftui.listing.formats.table import COLUMN, FILE, LINE, PATH, TEXT, Fields, Table, context, furniture, row
from xreftui.listing.lines import Line, Window
from xreftui.listing.shapes import NUMBER, could_be_path, is_padded_vim_entry, names_a_file, path_of, pattern

_PLACE = LINE + rb"(?:-\d++)?(?: col %s(?:-\d++)?)?" % COLUMN
_TYPE = rb" (?P<severity>error|warning|info|note|[A-Za-z])(?: ++\d++)?"
_MESSAGE_OR_TEXT = rb"(?:(?P<message>(?:%s[:\[]|%s:? [A-Za-z'\"`\[]).*)|%s)" % (SEVERITY, CODE, TEXT)

_ENTRY = rb"(?P<entry>%s) (?P<path>(?:[A-Za-z]:[\\/])?[^\s:][^:]{0,1024}+):" % NUMBER + _PLACE
# vim drops a text's indentation, so one space at most follows the colon.
_ENTRY_START = pattern(_ENTRY + rb"(?:%s)?:(?: \S|\Z)" % _TYPE)
_LEAST_YEAR = 1000


class QuickfixWindow(Table):
    rules = (
        row(PATH + rb"\|" + _PLACE + _TYPE + rb"\| *+(?P<message>.*)"),
        row(FILE + rb"\|" + _PLACE + rb"\| *+" + _MESSAGE_OR_TEXT),
        row(PATH + rb"\|" + _PLACE + rb"\| *+" + _MESSAGE_OR_TEXT, sure=False),
        furniture(rb"\|\|(?: .*)?"),
    )


class NumberedEntries(Table):
    """` 2 src/a.c:14: go();`, which must be told from a row of grep or a compiler about `2 src/a.c`."""

    rules = (
        row(_ENTRY + _TYPE + rb": *+(?P<message>.*)"),
        row(_ENTRY + rb":(?: ++|\Z|(?=\D))" + _MESSAGE_OR_TEXT),
        context(rb"\d++:(?: .*)?"),  # a line of the tool's output that names no place
    )
    _is_certain = False  # the list has shown something that only vim writes

    def opens(self, line: Line, window: Window) -> bool:
        entry = _ENTRY_START.match(line.text)
        if not entry or not could_be_path(entry["path"]):
            return False
        if entry["column"] or entry["severity"] or is_padded_vim_entry(line.text, line.indent):
            return True
        number, following = int(entry["entry"]), window.following()
        if next_entry := _ENTRY_START.match(following):
            return int(next_entry["entry"]) > number
        shares_folder = following.startswith(entry["entry"] + b" ")
        return not shares_folder and number < _LEAST_YEAR and names_a_file(entry["path"])

    def add(self, fields: Fields) -> None:
        self._is_certain |= self.indent > 0 or "column" in fields or "severity" in fields
        entry = table.row_of(fields)
        if not self._is_certain:  # the number may start a folder's name after all, which the checkout can tell
            numbered_path = path_of(b"%s %s" % (fields["entry"], fields["path"]))
            entry = entry._replace(detail=entry.detail._replace(other_paths=(numbered_path,)))
        self.sink.add(entry)
