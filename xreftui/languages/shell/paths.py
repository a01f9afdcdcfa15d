"""Works out which file a `source` names, as far as its text tells."""

import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple

from xreftui.semantics.program import Program

SCRIPT = "<script>"  # in a spelling: the path of the script itself
ANYTHING = "*"  # at the start of a spelling: text that is not known

_LONGEST = 500
_PLAIN = r"([^\s$`()]+)"
_OWN_PATH = r"(?:0|BASH_SOURCE(?:\[0\])?)(?::-\$0)?"
_STEPS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[\"']", ""),
        (r"`([^`]*)`", r"$(\1)"),
        (rf"\$\{{{_OWN_PATH}%/\*\}}", f"{SCRIPT}/.."),
        (rf"\$\{{{_OWN_PATH}\}}|\$(?:0|BASH_SOURCE)\b", SCRIPT),
        (rf"\$\(\s*(?:readlink|realpath)(?: -[\w-]+)* {_PLAIN}\s*\)", r"\1"),
        (rf"\$\(\s*dirname(?: --)? {_PLAIN}\s*\)", r"\1/.."),
        (rf"\$\(\s*(?:CDPATH= )?cd(?: -[\w-]+)* {_PLAIN}(?: *[&\d]?> *\S+)* *(?:&&|;) *pwd(?: -P)?\s*\)", r"\1"),
    )
]
_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|(\w+))")
_UP_TO_LAST_EXPANSION = re.compile(r".*(?:\$\w+|[)}*?~\]$])", re.DOTALL)


def expanded(text: str, variables: Mapping[str, str]) -> str:
    """A word with the expansions done that need no run: of the script's own path, and of `variables`."""
    if len(text) > _LONGEST:
        return ANYTHING
    text, before = _VARIABLE.sub(lambda name: variables.get(name[1] or name[2], name[0]), text), None
    while text != before:
        before = text
        for pattern, replacement in _STEPS:
            text = pattern.sub(replacement, text)
    return _UP_TO_LAST_EXPANSION.sub(ANYTHING, text, count=1)


class Sourced(NamedTuple):
    paths: list[str]
    is_certain: bool


def sourced(program: Program, script: str, spelling: str) -> Sourced:
    """A relative path starts at the current folder, which is taken to be the script's own or the checkout's."""
    if spelling.startswith(SCRIPT):
        tried = [script + spelling.removeprefix(SCRIPT)]
    else:
        tried = [posixpath.join(posixpath.dirname(script), spelling), spelling]
    paths = [path for path in dict.fromkeys(map(posixpath.normpath, tried)) if path in program.paths]
    if paths:
        return Sourced(paths, is_certain=len(paths) == 1)
    return Sourced(program.paths_named(posixpath.basename(spelling)), is_certain=False)
