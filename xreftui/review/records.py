"""Reads the lines of a marks file, which `entry.py` writes."""

import json
from functools import lru_cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from xreftui.model.marks_header import HEADER_KEY
from xreftui.model.reference import Signature, Verdict
from xreftui.review.entry import MARK_WORDS, Entry, Finding, Identity, Place, digest, gist

_MARKS = {word: mark for mark, word in MARK_WORDS.items()}
_Count = Annotated[int, Meta(ge=1, lt=1 << 30)]
_Texts = tuple[str, ...]


class _Fields(Struct, forbid_unknown_fields=True, gc=False):
    """An unknown field may be a typing slip, so it spoils its line."""

    path: str | None
    text: str
    mark: str
    listed_path: str | None = None
    from_top: bool = False
    function: str | None = None
    listed_function: str | None = None
    note: str | None = None
    line: Annotated[int, Meta(ge=0, lt=1 << 30)] = 0
    in_function: tuple[_Count, _Count] = (1, 1)
    in_file: tuple[_Count, _Count] | None = None
    near: tuple[str, str, int] = ("", "", 0)
    verified: bool = False
    partial: bool = False
    symbols: _Texts = ()
    replaces: _Texts = ()
    marked: _Texts = ()
    noted: _Texts = ()
    finding: Finding | None = None


_DECODER = msgspec.json.Decoder(_Fields)
_MALFORMED = (msgspec.DecodeError, ValueError, RecursionError)
_place = lru_cache(64)(Place)


def parse_record(line: str) -> Entry | dict[str, Any] | int | None:
    """An entry, a search, or a header's version. None if the line is none of these."""
    try:
        return _entry(line, _DECODER.decode(line))
    except _MALFORMED:  # also for the lone surrogates that stand for a path's stray bytes
        return _other_record(line)


def _other_record(line: str) -> Entry | dict[str, Any] | int | None:
    try:
        match fields := json.loads(line):
            case {"search": dict(search)} if len(fields) == 1:
                return search
            case dict() if type(version := fields.get(HEADER_KEY)) is int and version > 0:
                return version
        return _entry(line, msgspec.convert(fields, _Fields))
    except _MALFORMED:
        return None


def _entry(line: str, fields: _Fields) -> Entry | None:
    """None if the fields do not agree."""
    (order, alike), (before, after, rows) = fields.in_function, fields.near
    file_order, file_alike = fields.in_file or fields.in_function
    verdict = _verdict(fields.mark, fields.note, fields.marked, fields.noted)
    if verdict is None or order > alike or file_order > file_alike or not f"{before}{after}0".isalnum():
        return None
    place, text = _place(fields.path, fields.listed_path, fields.from_top), "".join(fields.text.split())
    identity = tuple.__new__(Identity, (  # in a third of the time that its own constructor takes
        place, fields.function, gist(text) if fields.finding else text, order, alike, file_order, file_alike,
        fields.listed_function, rows, before, after, fields.verified, fields.partial, fields.symbols, fields.text,
        fields.line, fields.finding,
    ))  # fmt: skip
    return tuple.__new__(Entry, (identity, verdict, fields.replaces, digest(line), line))


@lru_cache(1024)
def _verdict(word: str, note: str | None, marked: _Texts, noted: _Texts) -> Verdict | None:
    try:
        return Verdict(_MARKS[word], note or None, *(Signature(*parts) if parts else None for parts in (marked, noted)))
    except (KeyError, TypeError):
        return None
