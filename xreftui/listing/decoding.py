"""Turns bytes as they were saved into blocks of whole lines: ASCII-compatible, each ending in LF.

Each stage is a generator of pieces. An empty piece says that the input so far is used up, and is passed on.
Every decision rests on a fixed prefix of the input, so it does not depend on how the bytes were chunked.
"""

import codecs
import zlib
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from itertools import chain, takewhile

from xreftui.listing import limits
from xreftui.listing.report import ListingError

BLOCK_BYTES = 8 * limits.MIB
_NEWLINE_PROBE = 1 << 16
_BYTE_ORDER_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}
_PACKED = {
    b"PK\x03\x04": "a zip archive or an office document",
    b"\xfd7zX": "xz data",
    b"\x28\xb5\x2f\xfd": "zstd data",
    b"BZh9": "bzip2 data",
    b"%PDF": "a PDF",
}
BINARY = "this is binary data, not a listing"

Pieces = Iterator[bytes]


class Decoder:
    def __init__(self) -> None:
        self._pieces: deque[bytes | None] = deque()
        self._blocks = _whole_lines(_with_line_feeds(_as_utf8(_inflated(iter(self._pieces.popleft, None)))))

    def blocks(self, data: bytes, *, final: bool) -> Pieces:
        """The lines that `data` completes. A chunk of whole, plain lines comes back as the same object."""
        self._pieces.extend(data[at : at + BLOCK_BYTES] for at in range(0, len(data), BLOCK_BYTES))
        self._pieces.append(None if final else b"")
        return takewhile(bool, self._blocks)


def _peek(pieces: Pieces, enough: Callable[[bytes], bool]) -> Generator[bytes, None, tuple[bytes, Pieces]]:
    """Waits for enough of the input's head. Returns that, and the pieces from the start."""
    head = b""
    for piece in pieces:
        if enough(head := head + piece):
            break
        if not piece:
            yield piece
    return head, chain([head] if head else [], pieces)


def _inflated(pieces: Pieces) -> Pieces:
    head, pieces = yield from _peek(pieces, lambda head: len(head) >= 2)
    if not head.startswith(b"\x1f\x8b"):
        yield from pieces
        return
    member, read, written = None, 0, 0
    for packed in pieces:
        if not packed:
            yield packed
        while member or (packed := packed.lstrip(b"\0")):  # zeros may pad the space after a member
            member = member or zlib.decompressobj(zlib.MAX_WBITS | 16)
            before = member.copy()
            try:
                plain = member.decompress(packed, BLOCK_BYTES)
            except zlib.error:
                with suppress(zlib.error):  # zlib discards the output of a call that fails, hence a byte at a time
                    yield from filter(None, (before.decompress(packed[at : at + 1]) for at in range(len(packed))))
                raise ListingError("the gzip data is damaged") from None
            rest = member.unused_data if member.eof else member.unconsumed_tail
            read, written = read + len(packed) - len(rest), written + len(plain)
            if written > max(limits.GZIP_RATIO_FROM, read * limits.GZIP_RATIO):
                raise ListingError(f"the gzip data expands more than {limits.GZIP_RATIO} times, which is the limit")
            member, packed = None if member.eof else member, rest
            if plain:
                yield plain
            elif not packed:
                break
    if member:
        raise ListingError("the gzip data is cut short")


def _as_utf8(pieces: Pieces) -> Pieces:
    head, pieces = yield from _peek(pieces, lambda head: len(head) >= 4)
    if packed := _PACKED.get(head[:4]):
        raise ListingError(f"this is binary data ({packed}), not a listing; pipe its text in instead")
    marked = next((name for name, marks in _BYTE_ORDER_MARKS.items() if head.startswith(marks)), None)
    # With no mark, UTF-16 shows as ASCII characters that alternate with zeros.
    shape = "".join("0" if byte == 0 else "a" if 9 <= byte < 127 else "?" for byte in head[:4])
    if not (encoding := marked or {"a0a0": "utf-16-le", "0a0a": "utf-16-be"}.get(shape)):
        yield from pieces
        return
    decode = codecs.getincrementaldecoder(encoding)("replace").decode
    yield from (text.encode() for piece in pieces if (text := decode(piece)) or not piece)
    yield from filter(None, [decode(b"", True).encode()])


def _with_line_feeds(pieces: Pieces) -> Pieces:
    """CR ends lines only in input that has no LF; elsewhere it is part of the source text."""
    head, pieces = yield from _peek(pieces, lambda head: b"\n" in head or len(head) >= _NEWLINE_PROBE)
    has_only_cr = head.find(b"\n", 0, _NEWLINE_PROBE) < 0 <= head.find(b"\r", 0, _NEWLINE_PROBE)
    yield from (piece.replace(b"\r", b"\n") for piece in pieces) if has_only_cr else pieces


def _whole_lines(pieces: Pieces) -> Pieces:
    partial, total = bytearray(), 0
    for piece in pieces:
        if (total := total + len(piece)) > limits.TOTAL_BYTES:
            raise ListingError(f"the listing is larger than the limit of {limits.TOTAL_BYTES // limits.MIB:,} MiB")
        cut = piece.rfind(b"\n") + 1
        limit = limits.JSON_BYTES if b'{"' in (partial or piece)[:8] else limits.LINE_BYTES
        if len(partial) + (piece.find(b"\n") if cut else len(piece)) > limit:
            too_long = f"a line is longer than the limit of {limit // limits.MIB} MiB"
            raise ListingError(BINARY if 0 in (partial or piece)[:limit] else too_long)
        if cut and partial:
            block, partial = b"".join((partial, memoryview(piece)[:cut])), bytearray()
            yield block
        elif cut or not piece:
            yield piece[:cut]
        partial += piece[cut:]
    if partial:
        yield bytes(partial) + b"\n"
