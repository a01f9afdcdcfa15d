"""Which files a C or C++ file includes, directly or not.

No compiler flags are known. An include is sought in each folder above the file, and in `include` there. A folder
that has an `include` of its own is a *part* of the checkout, such as one architecture, and is seen whole only from
inside.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from xreftui.model.reference import decode
from xreftui.semantics.program import Program

UNITS = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cu")  # the endings of the files that are compiled
_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*([<"])([^<>"\n]+)')
_COPIES = 4  # headers of the same names, by which two parts are known to be built apart


class Include(NamedTuple):
    spelling: str
    is_quoted: bool


def is_unit(path: str) -> bool:
    return path.endswith(UNITS)


def _includes_in(text: bytes) -> list[Include]:
    """Reading a file's text is quicker than unpacking its facts."""
    return [Include(decode(spelling), mark == b'"') for mark, spelling in _INCLUDE.findall(text)]


class Includes:
    """A set of files is a number with a bit for each path, and for each spelling that leads to no file."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._bits: dict[str, int] = {}
        self._closures: dict[str, int] = {}
        self._lost_by_folder: dict[str, int] = defaultdict(int)  # the spellings that lead to no file
        self._lost_quoted = self._lost_angled = 0
        self.direct, self.part_of = cache(self._direct), cache(self._part_of)
        self._find, self._spellings = cache(self._seek), cache(self._spellings_of)
        self._are_apart = cache(self._have_copies)

    def sees(self, path: str, header: str) -> bool:
        closure, bits = self.closure(path), self._bits
        return any(name in bits and closure >> bits[name] & 1 for name in self._spellings(header))

    def _spellings_of(self, header: str) -> list[str]:
        """A flag may add any folder to those that are searched, so each end of its path may mean it."""
        ends = [header[slash.end() :] for slash in re.finditer("/", header)]
        return [header] if "/include/" in header else [header, *ends]

    def may_lack_own_header(self, path: str) -> bool:
        """Whether a name that the checkout lacks may come from a header that its build generates."""
        closure = self.closure(path)
        return bool(closure & self._lost_quoted) or not closure & self._lost_angled

    def is_reached_in_own_part(self, path: str, header: str) -> bool:
        """Whether shared headers may lead back into the file's own part, by a spelling that each part answers."""
        folder = posixpath.dirname(header)
        part = self.part_of(folder)
        if not (part and path.startswith(part) and header.startswith(f"{part}include/")):
            return False
        return bool(self.closure(path) & self._lost_by_folder.get(folder.removeprefix(f"{part}include/") + "/", 0))

    def is_hidden(self, path: str, other: str) -> bool:
        """Whether `other` is in a part that has its own copy of the file's headers, or is such a copy itself."""
        folder = path.rpartition("/")[0]
        _, is_public, spelling = f"/{other}".rpartition("/include/")
        if is_public and self._find(folder, spelling) not in (other, None):
            return True
        return self._are_apart(self.part_of(folder), self.part_of(other.rpartition("/")[0]))

    def is_in_part_of(self, path: str, other: str) -> bool:
        return path.startswith(self.part_of(other.rpartition("/")[0]))

    # Parts

    def _part_of(self, folder: str) -> str:
        """With a final slash. The whole checkout is the empty path."""
        if not folder:
            return ""
        return f"{folder}/" if f"{folder}/" in self._headers_by_part else self.part_of(posixpath.dirname(folder))

    @cached_property
    def _headers_by_part(self) -> dict[str, set[str]]:
        """The spellings of those that are one or two levels below its `include`."""
        headers: dict[str, set[str]] = defaultdict(set)
        for path in [path for path in self._program.paths if "include/" in path]:
            part, is_public, spelling = f"/{path}".rpartition("/include/")
            if is_public:
                headers[f"{part}/"[1:]].update([spelling] if spelling.count("/") < 2 else [])
        return dict(headers)

    def _have_copies(self, own: str, other: str) -> bool:
        if own.startswith(other):
            return False
        headers = self._headers_by_part
        around = [spellings for part, spellings in headers.items() if own.startswith(part)]
        if any(len(headers[other] & spellings) >= _COPIES for spellings in around):
            return True
        return self._are_apart(own, self.part_of(posixpath.dirname(other.rstrip("/"))))

    # The graph

    def _seek(self, folder: str, spelling: str) -> str | None:
        for start in (f"{folder}/", f"{folder}/include/") if folder else ("", "include/"):
            path = posixpath.normpath(start + spelling) if "./" in spelling else start + spelling
            if path in self._program.paths:
                return path
        return self._find(folder.rpartition("/")[0], spelling) if folder else None

    def _only_file_spelled(self, include: Include) -> str | None:
        """A flag must lead to it, if it is the checkout's own and no other file's path ends so."""
        if not include.is_quoted:
            return None
        namesakes = self._program.paths_named(include.spelling.rpartition("/")[2])
        fitting = [path for path in namesakes if path.endswith(f"/{include.spelling}")]
        return fitting[0] if len(fitting) == 1 else None

    def path_of(self, path: str, spelling: str, *, is_quoted: bool = True) -> str | None:
        """The file that an include in the file at `path` leads to."""
        return self._find(path.rpartition("/")[0], spelling) or self._only_file_spelled(Include(spelling, is_quoted))

    def listed(self, path: str, text: bytes) -> Iterator[tuple[int, str, tuple[str, ...]]]:
        """The line and the spelling of each include, with the files that it may mean."""
        for include in _INCLUDE.finditer(text):
            spelling = decode(include[2])
            header = self.path_of(path, spelling, is_quoted=include[1] == b'"')
            namesakes = () if header else self._program.paths_named(spelling.rpartition("/")[2])
            fitting = [header] if header else [other for other in namesakes if other.endswith(f"/{spelling}")]
            yield text.count(b"\n", 0, include.start()) + 1, spelling, tuple(fitting)

    def _direct(self, path: str) -> list[str]:
        """The paths that a file includes, and the spellings that lead to no file."""
        included = []
        for include in self._program.manifest(path, _includes_in) or ():
            header = self.path_of(path, include.spelling, is_quoted=include.is_quoted)
            if header is None:
                self._note_lost(include)
            included.append(header or include.spelling)
        return included

    def _note_lost(self, include: Include) -> None:
        bit = self._bit(include.spelling)
        self._lost_by_folder[include.spelling.rpartition("/")[0] + "/"] |= bit
        if include.is_quoted:
            self._lost_quoted |= bit
        else:
            self._lost_angled |= bit

    def _bit(self, name: str) -> int:
        return 1 << self._bits.setdefault(name, len(self._bits))

    def closure(self, path: str) -> int:
        """The file and all that it includes."""
        if path not in self._closures:
            for header in self.direct(path) if is_unit(path) else ():
                if not is_unit(header):  # other units include it too, so it is worth remembering
                    self.closure(header)
            self._closures[path] = self._walk(path)
        return self._closures[path]

    def _walk(self, start: str) -> int:
        closure, pending, met = 0, [start], {start}
        while pending:
            path = pending.pop()
            closure |= self._closures.get(path) or self._bit(path)
            if path not in self._closures:
                new = [header for header in self.direct(path) if header not in met]
                pending += new
                met.update(new)
        return closure
