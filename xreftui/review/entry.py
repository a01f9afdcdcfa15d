"""One line of a marks file: a verdict, the reference that it is about, and the lines that its author had seen.

A line is never changed. It is known by its digest, and an edit is a new line that names all that it replaces. Two
lines about one reference that do not replace each other were therefore written apart, whatever their order.
"""

import json
import re
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from json.encoder import encode_basestring as _string
from typing import Any, NamedTuple

from xreftui.model.reference import Mark, Signature, Verdict

_MARK_WORDS = {Mark.NONE: "todo", Mark.DONE: "done", Mark.FLAGGED: "flagged", Mark.RECHECK: "recheck"}
_DRIFTING = re.compile(r"(?:(?<=line)|(?<=lines)|(?<=[A-Za-z]:))\d+(?::\d+)?|\d+(?=>\d|/\d+\)|exceeds)")
_MARKS = {word: mark for mark, word in _MARK_WORDS.items()}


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


def digest(line: str) -> str:
    return blake2b(line.encode("utf-8", "backslashreplace"), digest_size=8).hexdigest()


def new_entry(identity: Identity, verdict: Verdict, replaced: Iterable[Entry] = ()) -> Entry:
    """The line is put together by hand, which is four times as fast as encoding a dictionary."""
    place, function, text, order, alike, file_order, file_alike, listed_as, rows, before, after, *_ = identity
    line = (
        f'{{"path": {_json(place.path)}, "function": {_json(function)}, "text": {_string(identity.spaced or text)}'
        f'{_verdict_fields(verdict)}, "near": ["{before}", "{after}", {rows}], "line": {identity.line}'
        f"{_source_fields(place, listed_as, identity.verified, identity.partial, identity.symbols)}"
    )
    if identity.finding:
        line += _fields(finding=identity.finding)
    if file_alike > 1:
        line += f', "in_function": [{order}, {alike}], "in_file": [{file_order}, {file_alike}]'
    replaces = tuple({id: None for entry in replaced for id in (*entry.replaces, entry.id)}) if replaced else ()
    line += f', "replaces": {json.dumps(replaces)}}}' if replaces else "}"
    return Entry(identity, verdict, replaces, digest(line), line)


@lru_cache(64)
def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _fields(**fields: object) -> str:
    return "".join(f', "{name}": {_json(value)}' for name, value in fields.items() if value)


@lru_cache(64)
def _verdict_fields(verdict: Verdict) -> str:
    return _fields(mark=_MARK_WORDS[verdict.mark], note=verdict.note, marked=verdict.marked, noted=verdict.noted)


@lru_cache(64)
def _source_fields(place: Place, function: str | None, verified: bool, partial: bool, symbols: tuple[str, ...]) -> str:
    listed = _fields(symbols=symbols, from_top=place.from_top, listed_path=place.listed, listed_function=function)
    return listed + _fields(verified=verified, partial=partial)


def parse_entry(line: str, fields: dict[str, Any]) -> Entry | None:
    """The entry of a line whose JSON is `fields`. None if any is wrong or unknown, which may be a typing slip."""
    take = fields.pop
    try:
        place = Place(take("path"), take("listed_path", None), take("from_top", False))
        function, listed_function, note = take("function", None), take("listed_function", None), take("note", None)
        spaced, mark, number = take("text"), _MARKS[take("mark")], take("line", 0)
        order, alike = take("in_function", (1, 1))
        file_order, file_alike = take("in_file", (order, alike))
        before, after, rows = take("near", ("", "", 0))
        verified, partial = take("verified", False), take("partial", False)
        symbols, replaces, marked, noted = (take(name, []) for name in ("symbols", "replaces", "marked", "noted"))
        finding = Finding(*take("finding")) if "finding" in fields else None
        sound = (
            not fields
            and {type(value) for value in (*place[:2], function, listed_function, note)} <= {str, type(None)}
            and {type(value) for value in (spaced, *(finding or ())[:3], *symbols, *replaces, *marked, *noted)} == {str}
            and type(symbols) is type(replaces) is type(marked) is type(noted) is list
            and type(order) is type(alike) is type(file_order) is type(file_alike) is type(rows) is type(number) is int
            and type(verified) is type(partial) is type(place.from_top) is bool
            and f"{before}0".isalnum() and f"{after}0".isalnum() and type(before) is type(after) is str
            and 1 <= order <= alike and 1 <= file_order <= file_alike < 1 << 30 and 0 <= number < 1 << 30
        )  # fmt: skip
        signatures = Signature(*marked) if marked else None, Signature(*noted) if noted else None
    except (ValueError, KeyError, TypeError):
        return None
    if not sound:
        return None
    counts, context = (order, alike, file_order, file_alike), (listed_function, rows, before, after, verified, partial)
    text = gist("".join(spaced.split())) if finding else "".join(spaced.split())
    identity = Identity(place, function, text, *counts, *context, tuple(symbols), spaced, number, finding)
    return Entry(identity, Verdict(mark, note or None, *signatures), tuple(replaces), digest(line), line)
