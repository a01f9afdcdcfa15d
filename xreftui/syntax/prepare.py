"""Turns a file's bytes into those that a reader is shown. Every byte keeps its offset.

A reader takes its structure from the prepared bytes, and its line numbers from the file's own. So a line ends at LF
alone, as it does for grep, git and a rewrite, even where a lone CR ends a comment or a statement.
"""

import re

_LONE_CRS = re.compile(rb"\r(?<!\r\r)\r*+(?!\n)")
_CONFLICT_MARKER = re.compile(rb"^(?:(<{7,}+|\|{7,}+|>{7,}+)(?: [^\r\n]*+)?|={7,}+)(?=\r?$)", re.MULTILINE)
# Encodings in which the second byte of a character may look like punctuation, each with such characters.
_DOUBLE_BYTE = {
    "cp932": re.compile(rb"[\x81-\x9f\xe0-\xfc]."),  # Shift-JIS
    "gbk": re.compile(rb"[\x81-\xfe]."),
    "cp950": re.compile(rb"[\x81-\xfe]."),  # Big5
}
_PUNCTUATION = b"@[\\]^`{|}~"
_ESCAPE = re.compile(rb"\\.")


def prepared(data: bytes, lone_cr_ends_line: bool = True) -> bytes:
    """`data` without what would derail a reader, and of the same length."""
    data = data.replace(b"\0", b" ")
    if lone_cr_ends_line or b"\n" not in data:
        data = _LONE_CRS.sub(lambda run: b"\n" * len(run[0]), data)
    data = _without_conflict_markers(data)
    return _without_false_punctuation(data)


def _without_conflict_markers(data: bytes) -> bytes:
    """The sides of each conflict are left to stand one after the other."""
    if b"<<<<<<<" not in data:
        return data
    in_conflict = False

    def blanked(marker: re.Match[bytes]) -> bytes:
        nonlocal in_conflict
        is_marker = in_conflict or marker[0].startswith(b"<")
        in_conflict = is_marker and not marker[0].startswith(b">")
        return b" " * len(marker[0]) if is_marker else marker[0]

    return _CONFLICT_MARKER.sub(blanked, data)


def _without_false_punctuation(data: bytes) -> bytes:
    """In Shift-JIS the second byte of 表 is that of a backslash, and would escape the quote after it."""
    if data.isascii() or _decodes(data, "utf-8"):
        return data
    for encoding, character in _DOUBLE_BYTE.items():
        if _decodes(data, encoding):
            return b"\n".join(_line_without_false_punctuation(line, character) for line in data.split(b"\n"))
    return data


def _line_without_false_punctuation(line: bytes, character: re.Pattern[bytes]) -> bytes:
    changed = character.sub(lambda pair: pair[0][:1] + b"_" if pair[0][1] in _PUNCTUATION else pair[0], line)
    # Latin-1 may pass for such an encoding. There the backslash in "\"café\"" is a real one.
    return line if _quotes_pair_up(line) and not _quotes_pair_up(changed) else changed


def _quotes_pair_up(line: bytes) -> bool:
    return _ESCAPE.sub(b"", line).count(b'"') % 2 == 0


def _decodes(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True
