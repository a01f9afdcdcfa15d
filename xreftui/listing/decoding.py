"""Turns bytes as they were saved into blocks of whole lines: ASCII-compatible, each ending in LF.

Every decision rests on a fixed prefix of the input, so it does not depend on how the bytes were chunked.
"""

import codecs
import zlib
from collections.abc import Iterable, Iterator

from xreftui.listing import limits
from xreftui.listing.report import ListingError

BLOCK_BYTES = 8 * limits.MIB
_GZIP_PIECE = 1 << 18
_NEWLINE_PROBE = 1 << 16
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_PACKED = {
    b"PK\x03\x04": "a zip archive or an office document",
    b"\xfd7zX": "xz data",
    b"\x28\xb5\x2f\xfd": "zstd data",
    b"BZh9": "bzip2 data",
    b"%PDF": "a PDF",
}
BINARY = "this is binary data, not a listing"


class Decoder:
    """The whole chain: gzip, then UTF-16 and UTF-32, then line ends."""

    def __init__(self) -> None:
        self._stages = (_Gunzip(), _Transcode(), _CarriageReturns(), _WholeLines())

    def blocks(self, data: bytes, *, final: bool) -> Iterable[bytes]:
        """The lines that `data` completes. A chunk of whole, plain lines comes back as the same object."""
        pieces: Iterable[bytes] = (data[at : at + BLOCK_BYTES] for at in range(0, len(data), BLOCK_BYTES))
        for stage in self._stages:
            pieces = stage.run(pieces, final)
        return pieces


class _Stage:
    """Holds the input's head back until `decide` has seen enough of it, then converts piece by piece."""

    def __init__(self) -> None:
        self._head: bytes | None = b""

    def run(self, pieces: Iterable[bytes], final: bool) -> Iterator[bytes]:
        for piece in pieces:
            if self._head is not None:
                piece = self._head + piece
                self._head = None if self.decide(piece, False) else piece
            if piece and self._head is None:
                yield from self.convert(piece)
        if final:
            if self._head:
                self.decide(self._head, True)
                yield from self.convert(self._head)
            yield from self.flush()

    def decide(self, head: bytes, final: bool) -> bool:
        return True

    def convert(self, piece: bytes) -> Iterator[bytes]:
        raise NotImplementedError

    def flush(self) -> Iterable[bytes]:
        return ()


class _Gunzip(_Stage):
    def __init__(self) -> None:
        super().__init__()
        self._active = False
        self._member: zlib._Decompress | None = None
        self._read = self._written = 0

    def decide(self, head: bytes, final: bool) -> bool:
        self._active = head.startswith(b"\x1f\x8b")
        return len(head) >= 2

    def convert(self, piece: bytes) -> Iterator[bytes]:
        if not self._active:
            yield piece
            return
        for at in range(0, len(piece), _GZIP_PIECE):
            yield from self._inflate(piece[at : at + _GZIP_PIECE])

    def _inflate(self, packed: bytes) -> Iterator[bytes]:
        # Zeros may pad the space after a member.
        while self._member or (packed := packed.lstrip(b"\0")):
            member = self._member or zlib.decompressobj(zlib.MAX_WBITS | 16)
            before = member.copy()
            try:
                plain = member.decompress(packed, BLOCK_BYTES)
            except zlib.error:
                yield _salvage(before, packed)
                raise ListingError("the gzip data is damaged") from None
            rest = member.unused_data if member.eof else member.unconsumed_tail
            self._read += len(packed) - len(rest)
            self._written += len(plain)
            if self._written > max(limits.GZIP_RATIO_FROM, self._read * limits.GZIP_RATIO):
                raise ListingError(f"the gzip data expands more than {limits.GZIP_RATIO} times, which is the limit")
            yield plain
            self._member, packed = None if member.eof else member, rest
            if not packed and len(plain) < BLOCK_BYTES:
                return

    def flush(self) -> Iterable[bytes]:
        if self._member:
            raise ListingError("the gzip data is cut short")
        return ()


def _salvage(member: "zlib._Decompress", packed: bytes) -> bytes:
    """What inflates before the fault. zlib discards the output of a call that fails, hence a byte at a time."""
    plain = bytearray()
    try:
        for at in range(len(packed)):
            plain += member.decompress(packed[at : at + 1])
    except zlib.error:
        pass
    return bytes(plain)


class _Transcode(_Stage):
    _wide: codecs.IncrementalDecoder | None = None

    def decide(self, head: bytes, final: bool) -> bool:
        if len(head) < 4:
            return False
        if packed := _PACKED.get(head[:4]):
            raise ListingError(f"this is binary data ({packed}), not a listing; pipe its text in instead")
        encoding = next((name for mark, name in _BYTE_ORDER_MARKS if head.startswith(mark)), None)
        # With no mark, UTF-16 shows as ASCII characters that alternate with zeros.
        shape = tuple("0" if byte == 0 else "a" if 9 <= byte < 127 else "?" for byte in head[:4])
        if encoding := encoding or {"a0a0": "utf-16-le", "0a0a": "utf-16-be"}.get("".join(shape)):
            self._wide = codecs.getincrementaldecoder(encoding)("replace")
        return True

    def convert(self, piece: bytes) -> Iterator[bytes]:
        yield self._wide.decode(piece).encode() if self._wide else piece

    def flush(self) -> Iterable[bytes]:
        return [self._wide.decode(b"", True).encode()] if self._wide else []


class _CarriageReturns(_Stage):
    """CR ends lines only in input that has no LF; elsewhere it is part of the source text."""

    _active = False

    def decide(self, head: bytes, final: bool) -> bool:
        if head.find(b"\n", 0, _NEWLINE_PROBE) >= 0:
            return True
        if not final and len(head) < _NEWLINE_PROBE:
            return False
        self._active = head.find(b"\r", 0, _NEWLINE_PROBE) >= 0
        return True

    def convert(self, piece: bytes) -> Iterator[bytes]:
        yield piece.replace(b"\r", b"\n") if self._active else piece


class _WholeLines(_Stage):
    def __init__(self) -> None:
        super().__init__()
        self._partial = bytearray()
        self._total = 0

    def convert(self, piece: bytes) -> Iterator[bytes]:
        self._total += len(piece)
        if self._total > limits.TOTAL_BYTES:
            raise ListingError(f"the listing is larger than the limit of {limits.TOTAL_BYTES // limits.MIB:,} MiB")
        cut = piece.rfind(b"\n") + 1
        if len(self._partial) + (piece.find(b"\n") if cut else len(piece)) > limits.LINE_BYTES:
            too_long = f"a line is longer than the limit of {limits.LINE_BYTES // limits.MIB} MiB"
            raise ListingError(BINARY if 0 in (self._partial or piece)[: limits.LINE_BYTES] else too_long)
        if cut:
            yield b"".join((self._partial, memoryview(piece)[:cut])) if self._partial else piece[:cut]
            self._partial.clear()
        self._partial += piece[cut:]

    def flush(self) -> Iterable[bytes]:
        return [bytes(self._partial) + b"\n"] if self._partial else []
