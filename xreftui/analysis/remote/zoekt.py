"""Zoekt's JSON API. It has no pages: one reply is all, and counters tell whether that is whole."""

import re
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import urlencode

import msgspec

from xreftui.analysis.remote.client import Client, RemoteError
from xreftui.analysis.remote.engine import Found, Sought, decoded
from xreftui.checkout.paths.words import plain_text
from xreftui.model.blind_spots import BlindSpot
from xreftui.model.languages import LANGUAGES
from xreftui.model.question import Inquiry
from xreftui.model.reference import decode
from xreftui.runtime.printable import plural

MOST_MATCHES = 50_000  # a reply with these stays well under the largest that is read
_MOST_NOT_INDEXED = 1000  # files that are asked for

# In place of the text of a file that it skips, Zoekt indexes this and the reason, with no line end.
_PLACEHOLDER = "NOT-INDEXED: "
_TOO_SMALL = re.compile("too few trigrams|smaller than")  # under three bytes, so it holds no use of a name
_EXTENSIONS = [re.escape(extension) for language in LANGUAGES for extension in language.extensions.split()]
_CODE_FILES = rf"file:(?i)\.(?:{'|'.join(_EXTENSIONS)})$"  # even if they count as binary, as those in UTF-16 do
_TEXT_FILES = "-content:binary"


class _Line(msgspec.Struct, rename="pascal"):
    line: bytes | None = None
    line_number: int = 0
    line_fragments: list[msgspec.Raw] | None = None  # one for each match in the line


class _File(msgspec.Struct, rename="pascal"):
    file_name: str
    repository: str = ""
    line_matches: list[_Line] | None = None
    content: bytes | None = None

    @property
    def path(self) -> str:
        return f"{self.repository}/{self.file_name}" if self.repository else self.file_name

    @property
    def why_not_indexed(self) -> str:
        """Empty unless what matched is a placeholder."""
        matches = self.line_matches or []
        return _why_not_indexed(matches[0].line or b"") if [match.line_number for match in matches] == [1] else ""


class _Result(msgspec.Struct, rename="pascal"):
    files: list[_File] | None = None
    file_count: int = 0
    match_count: int = 0
    files_skipped: int = 0
    shards_skipped: int = 0
    crashes: int = 0


class _Reply(msgspec.Struct, rename="pascal"):
    result: _Result


class Zoekt:
    """A path is the repository's name and then the file's. Both may hold slashes."""

    def __init__(self, client: Client) -> None:
        self._client, self._name = client, client.spec.name
        self._repositories: set[str] = set()  # those that it has named
        self._not_indexed_among: dict[str, list[BlindSpot]] = {}

    def search(self, word: str, sought: Sought, inquiry: Inquiry) -> Iterator[list[Found]]:
        start, end = (r"\b" if re.match(r"\w", edge, re.ASCII) else "" for edge in (word[0], word[-1]))
        field = "sym" if sought is Sought.DEFINITIONS else "content"
        try:
            result = self._search(f"{field}:{start}{_escaped(word)}{end}", MOST_MATCHES, inquiry)
        except RemoteError as error:
            if sought is not Sought.DEFINITIONS or error.status != 400:
                raise
            result = _Result()  # it knows no symbols
        given = [file for file in result.files or () if not file.why_not_indexed]
        files = {file.path: file for file in reversed(given)}
        yield [_found(files[path]) for path in sorted(files, key=lambda path: path.split("/"))]
        gaps = _gaps(result, MOST_MATCHES)
        if repeated := len(given) - len(files):
            gaps.append(f"has {plural(repeated, 'file')} on other branches too, which are left out")
        if gaps:
            inquiry.report_blind_spot(BlindSpot(None, f"{self._name} {' and '.join(gaps)}"))
        for among in (_CODE_FILES, _TEXT_FILES) if sought is Sought.TEXT else (_CODE_FILES,):
            for blind_spot in self._not_indexed(among, inquiry):
                inquiry.report_blind_spot(blind_spot)

    def has_project(self, name: str, inquiry: Inquiry) -> bool:
        if name not in self._repositories:
            self._ask(f"repo:{_one_of([name])}", _limited_to(1), inquiry)
        return name in self._repositories

    def read(self, path: str, inquiry: Inquiry) -> bytes:
        content = self._file(path, inquiry).content or b""
        if why := _why_not_indexed(content):
            raise self._client.error(f"has not indexed it: {why}", 404)
        return content

    def link(self, path: str, line: int) -> str:
        repository, file = self._readings(path)[0]
        return f"{self._client.spec.url}/print?{urlencode({'r': repository, 'f': file}, errors='replace')}#l{line}"

    def _file(self, path: str, inquiry: Inquiry) -> _File:
        repositories, files = zip(*self._readings(path), strict=True)
        result = self._ask(f"repo:{_one_of(repositories)} file:{_one_of(files)}", {"Whole": True}, inquiry)
        if not (file := next((file for file in result.files or () if file.path == path), None)):
            raise self._client.error("has no such file")
        return file

    def _readings(self, path: str) -> list[tuple[str, str]]:
        """As a repository and a file."""
        splits = [(path[: slash.start()], path[slash.end() :]) for slash in re.finditer("/", path)]
        return [split for split in splits if split[0] in self._repositories] or splits or [("", path)]

    def _not_indexed(self, among: str, inquiry: Inquiry) -> list[BlindSpot]:
        """Any of the files that it has skipped may have any name. `among` is a term of a query."""
        if among not in self._not_indexed_among:
            result = self._search(f"content:{_escaped(_PLACEHOLDER)} {among}", _MOST_NOT_INDEXED, inquiry)
            blind_spots = [
                BlindSpot(file.path, f"is not indexed by {self._name} ({why})")
                for file in result.files or ()
                if (why := file.why_not_indexed) and not _TOO_SMALL.search(why)
            ]
            if result.match_count >= _MOST_NOT_INDEXED:
                blind_spots.append(BlindSpot(None, f"{self._name} has more files that it has not indexed"))
            self._not_indexed_among[among] = blind_spots
        return self._not_indexed_among[among]

    def _search(self, query: str, most_matches: int, inquiry: Inquiry) -> _Result:
        within = f" repo:{_one_of(projects)}" if (projects := self._client.spec.projects) else ""
        return self._ask(query + within, _limited_to(most_matches), inquiry)

    def _ask(self, query: str, options: Mapping[str, int], inquiry: Inquiry) -> _Result:
        body = {"Q": f"case:yes {query}".encode(errors="replace").decode(), "Opts": options}
        result = decoded(self._client, self._client.request("/api/search", inquiry, body), _Reply).result
        self._repositories.update(file.repository for file in result.files or ())
        return result


def _limited_to(matches: int) -> dict[str, int]:
    """The search stops only after the file or shard that passes its limit, so the reply is given a limit too."""
    return {"ShardMaxMatchCount": matches, "TotalMaxMatchCount": matches, "MaxMatchDisplayCount": matches}


def _gaps(result: _Result, most_matches: int) -> list[str]:
    """How the reply is short of the whole answer, each fit to follow the server's name."""
    files = result.files or []
    shown = sum(len(match.line_fragments or ()) for file in files for match in file.line_matches or ())
    # No counter tells of the shards that it never began, nor of matches that it cut from the reply.
    if max(result.match_count, shown) >= most_matches:
        return [f"stopped at the limit of {most_matches:,} matches, so narrow the search with --project"]
    counted = [
        (result.file_count - len(files), "held back {} that match", "file"),
        (result.files_skipped, "stopped at its limit with {} unsearched", "file"),
        (result.shards_skipped, "skipped {}", "shard"),
        (result.crashes, "failed in {}", "shard"),
    ]
    return [form.format(plural(number, noun)) for number, form, noun in counted if number > 0]


def _why_not_indexed(text: bytes) -> str:
    is_placeholder = text.startswith(_PLACEHOLDER.encode()) and b"\n" not in text
    return decode(text[len(_PLACEHOLDER) :][:100]) if is_placeholder else ""


def _found(file: _File) -> Found:
    matches = file.line_matches or ()
    lines = {match.line_number: (match.line or b"").rstrip() for match in matches if 0 < match.line_number < 1 << 31}
    if 1 in lines:
        lines[1] = plain_text(lines[1])  # Zoekt keeps a byte order mark
    return Found(file.path, sorted(lines.items()), not any(b"\n" in text for text in lines.values()), bool(lines))


def _escaped(text: str) -> str:
    """For a regular expression inside a query, where a space, a quote or a bracket has a meaning of its own."""
    text = re.sub(r"[.^$*+?{}\[\]|\\]", r"\\\g<0>", text)
    return re.sub(r"""[\0- "'()]""", lambda sign: f"\\x{ord(sign[0]):02x}", text)


def _one_of(texts: Iterable[str]) -> str:
    return "|".join(f"^{_escaped(text)}$" for text in texts)
