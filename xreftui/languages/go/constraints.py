"""The package that a file is in, and the builds that have it, by its header and its name."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

from xreftui.model.reference import decode

_UNIX = {"aix", "android", "darwin", "dragonfly", "freebsd", "hurd", "illumos", "ios", "linux", "netbsd", "openbsd"}
_SYSTEMS = _UNIX | {"solaris", "js", "nacl", "plan9", "wasip1", "windows", "zos"}
_IMPLIED_SYSTEMS = {"android": "linux", "illumos": "solaris", "ios": "darwin"}
_ARCHITECTURE = re.compile(
    r"386|amd64(p32)?|arm(64)?(be)?|loong64|mips(64(p32)?)?(le)?|ppc(64(le)?)?|riscv(64)?|s390x?|sparc(64)?|wasm"
)
_MOST_FREE_TAGS = 8
_MOST_TOKENS = 200

_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?((?:\s+|//[^\n]*|/\*.*?\*/)*+)package\s+([\w\x80-\xff]+)", re.DOTALL)


class Header(NamedTuple):
    package: str  # empty if the clause is missing
    constraint: str  # as a `//go:build` line has it


def read_header(text: bytes) -> Header:
    if not (header := _HEADER.match(text)):
        return Header("", "")
    comments = decode(header[1])
    if line := re.search(r"^//go:build\s(.*)", comments, re.MULTILINE):
        return Header(decode(header[2]), line[1].strip())
    older = re.findall(r"^// ?\+build\s(.*)", comments, re.MULTILINE)
    return Header(decode(header[2]), all_of(*(" || ".join(line.split()).replace(",", " && ") for line in older)))


def constraint_in_name(path: str) -> str:
    """`a_linux.go`, `a_arm64.go` and `a_linux_arm64_test.go` have one. The go command passes over `_a.go`."""
    name = posixpath.basename(path)
    if name.startswith(("_", ".")):
        return "ignore"
    words = name.partition(".")[0].removesuffix("_test").split("_")[1:]
    architecture = words.pop() if words and _ARCHITECTURE.fullmatch(words[-1]) else ""
    return all_of(words[-1] if words and words[-1] in _SYSTEMS else "", architecture)


def all_of(*constraints: str) -> str:
    return " && ".join(f"({constraint})" for constraint in constraints if constraint)


def is_ignored(constraint: str) -> bool:
    """Whether the file is left out of its folder's package, as a generator's is."""
    return "ignore" in constraint and not can_hold(all_of(constraint, "!ignore"))


@cache
def can_hold(constraint: str) -> bool:
    """Whether any build meets it. True also where it is too large to tell."""
    tokens = re.findall(r"[\w.]+|&&|\|\||[!()]", constraint)
    tags = {token for token in tokens if token[0].isalnum()}
    architectures = {tag for tag in tags if _ARCHITECTURE.fullmatch(tag)}
    free = tags - architectures - _SYSTEMS - {"unix"}
    if not tokens or len(free) > _MOST_FREE_TAGS or len(tokens) > _MOST_TOKENS:
        return True
    return any(_any_of(tokens[::-1], build) for build in _builds(architectures, free))


def _builds(architectures: set[str], free: set[str]) -> Iterator[set[str]]:
    """The tags of each. A build is for one system and one architecture."""
    choices = [chosen for count in range(len(free) + 1) for chosen in combinations(free, count)]
    for system, architecture, chosen in product(_SYSTEMS, ("", *architectures), choices):
        is_unix = system in _UNIX or system == "solaris"
        yield {system, _IMPLIED_SYSTEMS.get(system, ""), "unix" if is_unix else "", architecture, *chosen}


# These evaluate an expression, and take its tokens off the end of the list.


def _any_of(tokens: list[str], build: set[str]) -> bool:
    holds = _each_of(tokens, build)
    while _take(tokens, "||"):
        holds |= _each_of(tokens, build)
    return holds


def _each_of(tokens: list[str], build: set[str]) -> bool:
    holds = _operand(tokens, build)
    while _take(tokens, "&&"):
        holds &= _operand(tokens, build)
    return holds


def _operand(tokens: list[str], build: set[str]) -> bool:
    if _take(tokens, "!"):
        return not _operand(tokens, build)
    if _take(tokens, "("):
        holds = _any_of(tokens, build)
        _take(tokens, ")")
        return holds
    return not tokens or tokens.pop() in build


def _take(tokens: list[str], sign: str) -> bool:
    return tokens[-1:] == [sign] and bool(tokens.pop())
