"""cscope's `file function line text`, which `global --result=cscope` writes too.

For some queries the second field is the symbol or the callee. It is then a word of the text on every row, which is
how such a listing is told from one that names enclosing functions.
"""

import re

from xreftui.listing.formats.base import Format
from xreftui.listing.lines import Line, Window
from xreftui.listing.shapes import (
    EVIDENCE_BYTES,
    NUMBER,
    could_be_path,
    has_extension,
    is_simple_path,
    is_source_file,
    looks_like_code,
    path_of,
    pattern,
)
from xreftui.model.reference import Row, decode

NO_FUNCTION = (b"<global>", b"<unknown>")
_ROW = pattern(rb"([^\t]{1,1024}?) (operator [^ \d]++|[^ ]++) (%s)(?: (.*))?\Z" % NUMBER)
_NAME = pattern(rb"[A-Za-z_~$\x80-\xff][\w:~$.\x80-\xff]*+\Z|operator|<(?:global|unknown)>\Z")
_PROMPT = pattern(rb">>\Z|cscope: (\d++) lines?\Z|Unable to search database")
_BEFORE_DEFINED_NAME = pattern(rb"(?!(?:return|else|new|throw|case|do|delete)\b)\w[\w:<>,*&~\s]*+\Z")
_GLOBAL_ROW = pattern(rb"\w++ (?:\w++ )?\d++ \S++\Z")  # how rows of global -x and ctags -x start
_REGEX = pattern(rb"\.[*+]|\[[^\]]|\A\^")
_WORD = pattern(rb"\w++")
_ROWS_WEIGHED = 12


class Cscope(Format):
    enclosing: bool | None = None  # whether field 2 is the enclosing function; None until the rows show it

    def opens(self, line: Line, window: Window) -> bool:
        if prompt := _PROMPT.match(line.text):
            return bool(prompt[1])
        row = self._row(line.text)
        if not row or not (_NAME.match(row[2]) or _REGEX.search(row[2])):
            return False
        return (
            row[2] in NO_FUNCTION
            or is_source_file(path_of(row[1]))
            or (has_extension(row[1]) and not row[2].isupper() and looks_like_code(row[4] or b""))
        )

    def read(self, line: Line, window: Window) -> bool:
        if prompt := _PROMPT.match(line.text):
            self.enclosing = None
            self.sink.no_hits |= prompt[1] == b"0"
            return True
        row = self._row(line.text)
        if not row:
            return False
        path, name, number, text = row.groups(b"")
        function = decode(name) if self._encloses(name, text, window) and name not in NO_FUNCTION else None
        self.sink.add(Row(path_of(path), int(number), text, function))
        return True

    def _row(self, text: bytes) -> re.Match[bytes] | None:
        row = _ROW.match(text)
        if not row or is_plain_path(row[1]):
            return row
        if not could_be_path(row[1]) or _GLOBAL_ROW.match(row[1]):
            return None
        # Prose has this shape too: "see main.c line 3 for more".
        is_code = row[2] in NO_FUNCTION or looks_like_code(row[4] or b"") or text.endswith((b",", b")"))
        return row if self.forced or (is_code and (b" " not in row[1] or has_extension(row[1]))) else None

    def _encloses(self, name: bytes, text: bytes, window: Window) -> bool:
        if self.enclosing or name in NO_FUNCTION:
            self.enclosing = True
        elif _REGEX.search(name):  # the query itself, under -1
            return False
        elif not _mentions(text, name):
            self.enclosing = True
        elif _defines(text, name):
            return True
        elif self.enclosing is None:
            self._weigh(name, window)
        return bool(self.enclosing)

    def _weigh(self, name: bytes, window: Window) -> None:
        names = [name]
        for line in window.ahead():
            if not (row := self._row(line.text)):
                break
            if not _mentions(row[4] or b"", row[2]):
                self.enclosing = True
                return
            names.append(row[2])
            if len(names) == _ROWS_WEIGHED:
                break
        self.enclosing = False
        if len(names) > 1 and len(set(names)) == 1:
            self.sink.symbol(name)


def is_plain_path(path: bytes) -> bool:
    """Whether a row that starts with `path` needs no other evidence."""
    return is_simple_path(path) and (b"/" in path or has_extension(path))


def _mentions(text: bytes, name: bytes) -> bool:
    return name in _WORD.findall(text) if _WORD.fullmatch(name) else name in text


def _defines(text: bytes, name: bytes) -> bool:
    """Whether `text` starts the definition of the function `name`, which then encloses it under any query."""
    before, found, _ = text[:EVIDENCE_BYTES].replace(b" (", b"(").partition(name + b"(")
    if not found or text.endswith(b";") or not _BEFORE_DEFINED_NAME.match(before):
        return False
    return before.endswith((b" ", b"*", b"&", b"::")) and not before.endswith((b", ", b"&& ", b"<< ", b" > ", b" < "))
