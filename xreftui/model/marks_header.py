"""How a marks file is told from other files. It quotes source, but is neither source nor a listing."""

import json
import re

from xreftui.model.reference import decode

HEADER_KEY = "xreftui-marks"
ENDING = ".marks"
_HEADER = re.compile(rf'(?:\s|<<<<<<<.*)*+\{{\s*"{HEADER_KEY}"')


def saved_text(data: bytes) -> str:
    """JSON lines in whichever encoding an editor saved them."""
    encoding = json.detect_encoding(data)
    return decode(data).removeprefix("\ufeff") if encoding.startswith("utf-8") else data.decode(encoding, "replace")


def holds_marks(data: bytes) -> bool:
    return _HEADER.match(saved_text(data[:256])) is not None
