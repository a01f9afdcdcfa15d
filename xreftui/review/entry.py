"""One line of a marks file: a verdict, the reference that it is about, and the lines that its author had seen.

A line is never changed. It is known by its digest, and an edit is a new line that names all that it replaces. Two
lines about one reference that do not replace each other were therefore written apart, whatever their order.
"""

import json
import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from hashlib import blake2b
from json.encoder import encode_basestring as _string
from typing import NamedTuple

from xreftui.model.reference import Mark, Verdict

MARK_WORDS = {Mark.NONE: "todo", Mark.DONE: "done", Mark.FLAGGED: "flagged", Mark.RECHECK: "recheck"}
_DRIFTING = re.compile(r"(?:(?<=line)|(?<=lines)|(?<=[A-Za-z]:))\d+(?::\d+)?|\d+(?=>\d|/\d+\)|exceeds)")
_HASHER = blake2b(digest_size=8)


class Place(NamedTuple):
    """What is known of a source file's name."""

    path: str | None  # the best known
    listed: str | None = None  # the listing's own path where that differs; `<listing name>` where it gives none
    from_top: bool = False  # `path` starts at the top of a repository, so it means no other file of that repository


class Finding(NamedTuple):
    """What a marked message has beside its words. Each is empty if unknown."""

    rule: str
    severity: str
    source: str  # the line that it is about, with single spaces
    is_alone: bool = True  # no other message of its function has those words and such a line


def gist(message: str) -> str:
    """A message that has no white space, less the line numbers and lengths in it, which edits elsewhere change."""
    return _DRIFTING.sub("#", message)


class Identity(NamedTuple):
    """What was known of a reference when it was marked. Orders count from 1."""

    place: Place
    function: str | None
    text: str  # without white space
    order: int  # among the rows of the function that have this text
    alike: int  # how many those are
    file_order: int  # the same within the file, for when one side knows no functions
    file_alike: int
    listed_function: str | None  # the producer's name for the function, where that differs
    rows: int  # in the file
    before: str  # the tags of the rows before it, nearest first
    after: str
    verified: bool  # the checkout held this very text
    partial: bool  # the listing was still being read, so the counts may be low
    symbols: tuple[str, ...]  # that it was listed for
    spaced: str  # the text as people read it
    line: int  # 0 if unknown; it places the reference only where no listing holds it
    finding: Finding | None = None


class Entry(NamedTuple):
    identity: Identity
    verdict: Verdict
    replaces: tuple[str, ...]  # every ancestor, since a merge can bring any of them back
    id: str
    line: str

    @property
    def blank(self) -> bool:
        """Whether it only takes other entries back."""
        return not (self.verdict.mark or self.verdict.note)


def sorting_key(identity: Identity) -> tuple[str, str, int]:
    """Among the lines about one path."""
    return identity.function or "", identity.text, identity.order


def digest(line: str) -> str:
    hasher = _HASHER.copy()  # in half the time that making one takes
    hasher.update(line.encode("utf-8", "backslashreplace"))
    return hasher.hexdigest()


def new_entry(identity: Identity, verdict: Verdict, replaced: Iterable[Entry] = ()) -> Entry:
    replaces = tuple({id: None for entry in replaced for id in (*entry.replaces, entry.id)})
    return new_entries([identity], verdict, replaces)[0]


def new_entries(identities: Collection[Identity], verdict: Verdict, replaces: tuple[str, ...] = ()) -> list[Entry]:
    made = zip(identities, entry_lines(identities, verdict, replaces), strict=True)
    return [tuple.__new__(Entry, (identity, verdict, replaces, digest(line), line)) for identity, line in made]


def entry_lines(identities: Iterable[Identity], verdict: Verdict, replaces: tuple[str, ...] = ()) -> list[str]:
    """They are put together by hand, which is several times as fast as encoding dictionaries."""
    said, end = _verdict_fields(verdict), f', "replaces": {_list(replaces)}}}' if replaces else "}"
    lines, source, path, about = list[str](), None, "", ""
    for identity in identities:
        (place, function, text, order, alike, file_order, file_alike, listed_as, rows, before, after, verified, partial,
         symbols, spaced, number, finding) = identity  # fmt: skip
        if source != (now := (place, listed_as, verified, partial, symbols)):
            source, path, about = now, "null" if place.path is None else _string(place.path), _source_fields(*now)
        counts = (
            f', "in_function": [{order}, {alike}], "in_file": [{file_order}, {file_alike}]' if file_alike > 1 else ""
        )
        if finding:
            counts = f', "finding": {json.dumps(finding, ensure_ascii=False)}{counts}'
        lines.append(
            f'{{"path": {path}, "function": {"null" if function is None else _string(function)}, "text": '
            f'{_string(spaced or text)}{said}, "near": ["{before}", "{after}", {rows}], "line": {number}'
            f"{about}{counts}{end}"
        )
    return lines


def _list(texts: Iterable[str]) -> str:
    return f"[{', '.join(map(_string, texts))}]"


@lru_cache(64)
def _verdict_fields(verdict: Verdict) -> str:
    fields = verdict._asdict() | {"mark": MARK_WORDS[verdict.mark]}
    return "".join(f', "{name}": {json.dumps(value, ensure_ascii=False)}' for name, value in fields.items() if value)


def _source_fields(place: Place, function: str | None, verified: bool, partial: bool, symbols: tuple[str, ...]) -> str:
    return (
        (f', "symbols": {_list(symbols)}' if symbols else "")
        + ', "from_top": true' * place.from_top
        + (f', "listed_path": {_string(place.listed)}' if place.listed else "")
        + (f', "listed_function": {_string(function)}' if function else "")
        + ', "verified": true' * verified
        + ', "partial": true' * partial
    )
