"""What paths, line numbers and code look like: the evidence that all formats share."""

import re
from typing import Any, cast

from xreftui.model.languages import language_of


class _LazyPattern:
    def __init__(self, source: bytes) -> None:
        self._source = source

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(self._source, re.DOTALL), name)
        setattr(self, name, value)
        return value


def pattern(source: bytes) -> re.Pattern[bytes]:
    """A regular expression that is compiled on first use, so that start-up pays only for the format at hand."""
    return cast("re.Pattern[bytes]", _LazyPattern(source))


NUMBER = rb"[1-9]\d{0,8}"  # fits int32
PATH_BYTES = 1024
EVIDENCE_BYTES = 400  # heuristics read no further into a text, which bounds their cost

_EXTENSION = pattern(rb"\.[A-Za-z][\w+-]{0,15}\Z")
_SIMPLE_PATH = pattern(rb"(?!\xef\xbb\xbf)[\d./\\+@~,_-]*+[A-Za-z\x80-\xff][\w./\\+@~,\x80-\xff-]*+")
_NEVER_IN_PATH = pattern(rb'[\x00-\x1f"<>|*?;]|:\s|\d\d:\d\d|://|\.[A-Za-z]\w*:|\.\w++ \S++ \d++ |\s[\s=]|\s//|\s\Z')
_CODE = pattern(
    rb"[;{}]\s*(?:/[/*].*)?\Z|\w\(|\w\[|->|::|\w_\w|[a-z]{2}[A-Z][a-z]|\s[-+*/|&!=<>:]?=\s|&&|\|\|"
    rb"|\A\s*(?:/[/*]|\*|#\s*[a-z]|@\w|(?:import|from|class|def|return|struct|enum|case|using|package|use)\s)"
)
_FILE_URI = pattern(rb"file:(?://[^/]*+)?(?:/(?=[A-Za-z](?::|%3[Aa])))?")
_ENCODED = pattern(rb"(?:[!$&-~]|%[\dA-Fa-f]{2})*+\Z")  # some tools do not encode, and leave spaces, `#` or `%` bare
_FIRST_VIM_ENTRIES = pattern(rb"[1-9] ((?:[A-Za-z]:[\\/])?[^\s:][^:]{0,1024}+):%s:(?: \S|\Z)" % NUMBER)


def has_extension(path: bytes) -> bool:
    return bool(_EXTENSION.search(path[-17:]))


def is_source_file(path: str | None) -> bool:
    """Whether `path` is in a language that cscope, global or ctags commonly index."""
    return bool(path and language_of(path).tagged)


def is_simple_path(text: bytes) -> bool:
    """Whether `text` has a letter and only the characters that paths commonly have. A plain word qualifies."""
    return len(text) <= PATH_BYTES and bool(_SIMPLE_PATH.fullmatch(text))


def could_be_path(text: bytes) -> bool:
    """Whether `text` may stand where a path is due. Spaces, colons and brackets need an extension or a folder."""
    if is_simple_path(text):
        return True
    if len(text) > PATH_BYTES or _NEVER_IN_PATH.search(text):
        return False
    return has_extension(text) or is_simple_path(text.replace(b"\\", b"/").rpartition(b"/")[2])


def names_a_file(text: bytes) -> bool:
    """Whether `text` is recognisable as a path with nothing else to go on."""
    return could_be_path(text) and (has_extension(text) or (b"/" in text and b" " not in text))


def is_padded_vim_entry(text: bytes, indent: int) -> bool:
    """Whether a line is one of the first nine of vim's `:clist`, which pads their numbers with a space."""
    entry = _FIRST_VIM_ENTRIES.match(text) if indent else None
    return entry is not None and could_be_path(entry[1])


def looks_like_code(text: bytes) -> bool:
    return bool(_CODE.search(text[:EVIDENCE_BYTES]))


def path_in_uri(uri: bytes) -> bytes:
    """The path that a `file:` URI or a relative one spells. One that was plainly never encoded is left as it is."""
    from urllib.parse import unquote_to_bytes

    if scheme := _FILE_URI.match(uri):
        return unquote_to_bytes(uri[scheme.end() :])
    return unquote_to_bytes(uri) if _ENCODED.match(uri) else uri


def path_of(raw: bytes) -> str:
    """`raw` as a path that can still be opened, whatever its encoding, with no leading `./`."""
    while raw.startswith((b"./", b".\\")) and len(raw) > 2:
        raw = raw[2:]
    return raw.decode("utf-8", "surrogateescape")
