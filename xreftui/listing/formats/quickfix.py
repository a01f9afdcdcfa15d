"""Undoes what `--print quickfix` does to a text. Its rows read `path:line:1:text`, like those of `rg --vimgrep`."""

import re

from xreftui.listing.shapes import pattern

# Every text that `restored` would change holds one of these.
TRACES = pattern(rb"\[(?:changed|ambiguous|gone)\]|:\t|\xe2\x90|<U\+")

_DOUBT = pattern(rb"\A\[(?:changed|ambiguous|gone)\](?: |\Z)")
_TAB_FOR_VIM = pattern(rb"(?<=\d:)\t")
_PICTURE = pattern(rb"\xe2\x90([\x80-\x88\x8b-\x9f\xa1])|<U\+(00[89][\dA-F]|061C|20[026][\dA-F]|FEFF)>")


def restored(text: bytes) -> bytes:
    """`text` with no `[changed]` before it, no tab put in for vim, and controls in place of their pictures."""
    text = _PICTURE.sub(_control, _DOUBT.sub(b"", text))
    return (_TAB_FOR_VIM.sub(b" ", text) if b'"' in text else text).rstrip()


def _control(picture: re.Match[bytes]) -> bytes:
    if picture[2]:
        character = chr(int(picture[2], 16))
        return picture[0] if character.isprintable() else character.encode()
    return b"\x7f" if picture[1] == b"\xa1" else bytes([picture[1][0] - 0x80])
