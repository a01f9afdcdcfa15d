"""Making outside text safe to show. Everything bound for a terminal passes through `printable`."""

import re

# Controls, invisible marks that reorder or break a line, and the stand-ins for bytes that were not UTF-8.
_UNSAFE = re.compile(
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)


def _picture(match: re.Match[str]) -> str:
    code = ord(match[0])
    if code < 0x20 or code == 0x7F:
        return chr(0x2400 + min(code, 0x21))  # ␛ and its kin
    return "�" if 0xD800 <= code <= 0xDFFF else f"<U+{code:04X}>"


def printable(text: str, tab: str = " ") -> str:
    """`text` on one line, with whatever a terminal would act on made visible."""
    return text if text.isprintable() else _UNSAFE.sub(_picture, text).replace("\t", tab)


def printable_lines(data: bytes) -> bytes:
    lines = data.decode("utf-8", "replace").replace("\r\n", "\n").split("\n")
    return "\n".join(printable(line, "\t") for line in lines).encode()


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def printable_path(path: str) -> str:
    """The same, but bytes that were not UTF-8 stay, so that the path still opens. For output that encodes them back."""
    return "".join(part if at % 2 else printable(part) for at, part in enumerate(re.split("([\udc80-\udcff]+)", path)))
