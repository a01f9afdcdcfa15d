"""Unified diffs: a row for each added line, and a message where lines were only removed."""

from xreftui.listing.formats.base import Format
from xreftui.listing.formats.grep_fields import Header, file_of
from xreftui.listing.lines import NO_BREAK_SPACE, Line, Window
from xreftui.listing.shapes import pattern
from xreftui.listing.sink import Sink
from xreftui.model.reference import Detail, Row

_COMMIT = pattern(rb"commit [\da-f]{7,64}(?: |\Z)|From [\da-f]{40,64} Mon Sep 17|diff -|Index: \S")
_FILE = pattern(rb"(?:---|\+\+\+) ([^\t]++)")
_HUNK = pattern(rb"@(@++) -\d++(?:,(\d{1,9}))?(?: -\S++)*+ \+(\d{1,9})(?:,(\d{1,9}))? @++ ?(.*)")
_SIDE = pattern(rb'\A("?)[abciow12]/')
_BINARY = pattern(rb"Binary files .* and (.*) differ\Z")
_ADDED, _REMOVED = Detail(guesses_function=True), Detail(is_message=True, guesses_function=True)
_CONTEXT = 3  # lines that may end a hunk, be blank, and so be lost without harm


class Diff(Format):
    def __init__(self, name: str, sink: Sink, forced: bool) -> None:
        super().__init__(name, sink, forced)
        self._header = Header()
        self._in_prose = False  # in a commit's message, or the lines that lead to a file's hunks
        self._names = [b"", b""]  # the old and the new
        self._path: str | None = None
        self._parents = self._stride = 1  # input lines to a line of the diff: 2 if it was saved double-spaced
        self._indent = self._read = 0  # of the hunk's header; the last input line
        self._line = self._old = self._new = 0  # the next line's number; how many each side has left
        self._removed: list[bytes] = []
        self._added = _ADDED  # of the run of added lines that is being read

    def opens(self, line: Line, window: Window) -> bool:
        if line.text.startswith(b"--- "):
            return window.following().startswith(b"+++ ")
        if line.text.startswith((b"diff -", b"Index: ")):
            return window.following().startswith((b"index ", b"--- ", b"====", b"new ", b"deleted ", b"simil", b"old "))
        return bool(_COMMIT.match(line.text))

    def read(self, line: Line, window: Window) -> bool:
        text, gap = line.text, line.number - self._read
        if self.in_document:
            self._read = line.number
            for _ in range(min(gap // self._stride - 1, self._new)):  # blank lines are not passed on
                self._take(b" " * self._parents, b"")
            body = line.raw.replace(NO_BREAK_SPACE, b" ")[self._indent :].rstrip()
            if self.in_document and self._take(body[: self._parents], body[self._parents :]):
                return True
            self.close()
        if text.startswith(b"--- ") and window.following().startswith(b"+++ ") and (file := _FILE.match(text)):
            self._names[0], self._in_prose = file[1], False
        elif text.startswith(b"+++ ") and not self._in_prose and (file := _FILE.match(text)):
            self._names[1], self._stride = file[1], gap
            self._path = _path(*self._names)
        elif self._path and not self._in_prose and (hunk := _HUNK.match(text)):
            self._parents, self._old, self._new = len(hunk[1]), int(hunk[2] or 1), int(hunk[4] or 1)
            self._line, self._indent, self.in_document = int(hunk[3]) + (not self._new), line.indent, True
            self._header.set(self._path, hunk[5])
        elif _COMMIT.match(text) or text == b"--":  # the last starts a mail's signature
            self._in_prose = True
            self.sink.cause = "no references: no line was added or removed; for git log, add -p"
        elif self._in_prose and (binary := _BINARY.match(text)):
            self.sink.warn(f"The binary file {_path(b'a/', binary[1])} differs, and has no lines to show.")
        elif not (self._in_prose or text.startswith((b"\\ ", b"Only in "))):
            return False
        self._read = line.number
        return True

    def close(self) -> None:
        self._end_removal(max(self._line - 1, 1))
        if self.in_document and not self._old == self._new <= _CONTEXT:
            self.sink.incomplete(f"A hunk of {self._path} is cut short.")
        self.in_document, self._added = False, _ADDED

    def _take(self, signs: bytes, text: bytes) -> bool:
        """Whether this is a line of the hunk. A merge has a sign for each parent."""
        if signs.strip(b"+- "):
            return signs.startswith(b"\\")  # "No newline at end of file"
        self._old -= signs[:1] == b"-" or (signs[:1] != b"+" and b"-" not in signs)
        if b"-" in signs:
            self._removed.append(text)
            self._added = _ADDED
        else:
            function = self._header.function_of(self._path, text)
            if b"+" in signs:
                if self._removed:
                    self._added, self._removed = _ADDED._replace(old_text=b"\n".join(self._removed)), []
                self.sink.add(Row(self._path, max(self._line, 1), text, function, detail=self._added))
            else:
                self._added = _ADDED
            self._end_removal(max(self._line, 1))
            if text.startswith((b"}", b"@")):
                self._header.function = None
            self._line, self._new = self._line + 1, self._new - 1
        if self._old <= 0 and self._new <= 0:
            self.in_document = False
            self.close()
        return True

    def _end_removal(self, line: int) -> None:
        if removed := self._removed:
            first = next(filter(None, map(bytes.strip, removed)), b"")
            text = b"removed %d line%s: %s" % (len(removed), b"s" * (len(removed) > 1), first)
            detail = _REMOVED._replace(old_text=b"\n".join(removed), new_lines=(self._line, self._line - 1))
            self.sink.add(Row(self._path, line, text.rstrip(b": "), self._header.function, detail=detail))
        self._removed = []


def _path(old: bytes, new: bytes) -> str | None:
    """The file's name after the change, less the `b/` that git gives it."""
    sides = [name for name in (old, new) if name != b"/dev/null"] or [new]
    has_sides = all(map(_SIDE.match, sides)) and old[:3] != new[:3]
    name = _SIDE.sub(rb"\1", sides[-1]) if has_sides else sides[-1]
    return file_of(name) or name.decode("utf-8", "surrogateescape")
