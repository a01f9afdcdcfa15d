"""Zoekt's JSON API. It has no pages: one reply is all, and counters tell whether that is whole."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import urlencode

import msgspec

from xreftui.model.question import Inquiry
from xreftui.navigate.remote.client import Client, RemoteError
from xreftui.navigate.remote.engine import Found, Sought, decoded
from xreftui.runtime.printable import plural


class _Line(msgspec.Struct, rename="pascal"):
    line: bytes | None = None
    line_number: int = 0


class _File(msgspec.Struct, rename="pascal"):
    file_name: str
    repository: str = ""
    line_matches: list[_Line] | None = None
    content: bytes | None = None

    @property
    def path(self) -> str:
        return f"{self.repository}/{self.file_name}" if self.repository else self.file_name


class _Result(msgspec.Struct, rename="pascal"):
    files: list[_File] | None = None
    file_count: int = 0
    files_skipped: int = 0
    shards_skipped: int = 0
    crashes: int = 0


class _Reply(msgspec.Struct, rename="pascal"):
    result: _Result


class Zoekt:
    """A path is the repository's name and then the file's. Both may hold slashes."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._repositories: set[str] = set()  # those that it has named

    def search(self, word: str, sought: Sought, inquiry: Inquiry) -> Iterator[list[Found]]:
        start, end = (r"\b" if re.match(r"\w", edge, re.ASCII) else "" for edge in (word[0], word[-1]))
        field = "sym" if sought is Sought.DEFINITIONS else "content"
        within = f" repo:{_one_of(projects)}" if (projects := self._client.spec.projects) else ""
        try:
            result = self._ask(f"{field}:{start}{_escaped(word)}{end}{within}", {}, inquiry)
        except RemoteError as error:
            if sought is not Sought.DEFINITIONS or error.status != 400:
                raise
            result = _Result()  # it knows no symbols
        given = result.files or []
        files = {file.path: file for file in reversed(given)}
        self._repositories.update(file.repository for file in given)
        yield [_found(files[path]) for path in sorted(files, key=lambda path: path.split("/"))]
        lacks = [
            (result.file_count - len(given), "held back {} that match", "file"),
            (result.files_skipped, "stopped at its limit with {} unsearched", "file"),
            (result.shards_skipped, "skipped {}", "shard"),
            (result.crashes, "failed in {}", "shard"),
            (len(given) - len(files), "has {} on other branches too, which are left out", "file"),
        ]
        if said := [form.format(plural(number, noun)) for number, form, noun in lacks if number > 0]:
            inquiry.warn(f"{self._client.spec.name} {' and '.join(said)}")

    def read(self, path: str, inquiry: Inquiry) -> bytes:
        return self._file(path, inquiry).content or b""

    def link(self, path: str, line: int) -> str:
        repository, file = self._readings(path)[0]
        return f"{self._client.spec.url}/print?{urlencode({'r': repository, 'f': file}, errors='replace')}#l{line}"

    def _file(self, path: str, inquiry: Inquiry) -> _File:
        repositories, files = zip(*self._readings(path), strict=True)
        result = self._ask(f"repo:{_one_of(repositories)} file:{_one_of(files)}", {"Whole": True}, inquiry)
        if not (file := next((file for file in result.files or () if file.path == path), None)):
            raise self._client.error("has no such file")
        self._repositories.add(file.repository)
        return file

    def _readings(self, path: str) -> list[tuple[str, str]]:
        """As a repository and a file."""
        splits = [(path[: slash.start()], path[slash.end() :]) for slash in re.finditer("/", path)]
        return [split for split in splits if split[0] in self._repositories] or splits or [("", path)]

    def _ask(self, query: str, options: dict[str, bool], inquiry: Inquiry) -> _Result:
        body = {"Q": f"case:yes {query}".encode(errors="replace").decode(), "Opts": options}
        return decoded(self._client, self._client.request("/api/search", inquiry, body), _Reply).result


def _found(file: _File) -> Found:
    matches = file.line_matches or ()
    lines = {match.line_number: (match.line or b"").rstrip() for match in matches if 0 < match.line_number < 1 << 31}
    return Found(file.path, sorted(lines.items()), not any(b"\n" in text for text in lines.values()), bool(lines))


def _escaped(text: str) -> str:
    """For a regular expression inside a query, where a space, a quote or a bracket has a meaning of its own."""
    text = re.sub(r"[.^$*+?{}\[\]|\\]", r"\\\g<0>", text)
    return re.sub(r"""[\0- "'()]""", lambda sign: f"\\x{ord(sign[0]):02x}", text)


def _one_of(texts: Iterable[str]) -> str:
    return "|".join(f"^{_escaped(text)}$" for text in texts)
