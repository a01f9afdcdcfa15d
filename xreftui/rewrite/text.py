"""A source file's lines, and the same file with some of them changed and every other byte as it was."""

import codecs
import os
from collections.abc import Mapping
from functools import cached_property

from xreftui.checkout.lines import LARGEST_FILE
from xreftui.checkout.paths.words import is_binary
from xreftui.model.errors import XreftuiError, reason
from xreftui.runtime.spans import as_array

_WIDE = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class FileText:
    """Lines count from 1 and end at `\\n`, so a `\\r` is part of its line. Those of UTF-16 are given as UTF-8."""

    def __init__(self, raw: bytes, path: str = "") -> None:
        """Raises XreftuiError unless `raw` is text that can be written back exactly."""
        self.raw, self.wide = raw, _WIDE.get(raw[:2])
        try:
            self.data = raw.decode(self.wide, "surrogatepass").encode("utf-8", "surrogatepass") if self.wide else raw
        except UnicodeError as error:
            raise XreftuiError("its UTF-16 is damaged") from error
        if is_binary(self.data, path):
            raise XreftuiError("it is a binary file")
        self._ends = (as_array(self.data) == ord("\n")).nonzero()[0]

    def __len__(self) -> int:
        return len(self._ends) + (self.data[-1:] not in b"\n")

    def offset(self, line: int) -> int:
        """In `data`, of the start of `line`; a byte order mark belongs to the first."""
        return 0 if line <= 1 else self._ends.item(line - 2) + 1 if line - 2 < len(self._ends) else len(self.data)

    def span(self, line: int) -> tuple[int, int]:
        end = self._ends.item(line - 1) if line <= len(self._ends) else len(self.data)
        return self.offset(line) or len(codecs.BOM_UTF8) * self.data.startswith(codecs.BOM_UTF8), end

    def __getitem__(self, line: int) -> bytes:
        start, end = self.span(line)
        return self.data[start:end]

    def changed(self, lines: Mapping[int, bytes]) -> bytes:
        """The whole file, with these lines in place of its own."""
        parts, reached = list[bytes](), 0
        for line in sorted(lines):
            start, end = self.span(line)
            parts += self.data[reached:start], lines[line]
            reached = end
        data = b"".join([*parts, self.data[reached:]])
        return data.decode("utf-8", "surrogatepass").encode(self.wide, "surrogatepass") if self.wide else data

    def spelling(self, typed: str) -> bytes:
        """The bytes for `typed`. Which encoding a file has that is not UTF-8 cannot be told, so none is guessed."""
        if typed.isascii() or self._strays is None:
            return typed.encode("utf-8", "surrogatepass")
        if foreign := [letter for letter in typed if not letter.isascii() and letter not in self._strays]:
            raise XreftuiError(f"the file is not UTF-8, and how it would write {foreign[0]} is not known")
        return typed.encode("latin-1")

    @cached_property
    def _strays(self) -> set[str] | None:
        """The characters that are shown for its bytes that are not UTF-8; None if there are none."""
        letters = set("" if self.wide else self.data.decode("utf-8", "surrogateescape"))
        return {chr(ord(letter) - 0xDC00) for letter in letters if "\udc80" <= letter <= "\udcff"} or None


class SourceFile(FileText):
    """A file inside the root, as it was read."""

    def __init__(self, real: str | None) -> None:
        """`real` is what `Checkout.finder` gives."""
        if real is None:
            raise XreftuiError("the file is not in the checkout")
        try:
            with open(real, "rb", buffering=0) as file:
                self.real, self.status = real, os.fstat(file.fileno())
                if self.status.st_size > LARGEST_FILE:
                    raise XreftuiError(f"the file is over {LARGEST_FILE >> 20} MB")
                super().__init__(file.readall(), real)
        except OSError as error:
            raise XreftuiError(reason(error)) from error
