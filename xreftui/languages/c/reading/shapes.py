"""Says what a statement declares, from its *shape*: the letters of its tokens, without what its brackets hold.

A checkout's millions of declarations have a few thousand shapes, so each shape is read once. A shape has these
letters beside those of tokens.py, and has no qualifiers or template arguments:

    Q  a qualified name      C  a constructor      Z  a destructor      O  an operator      p  `(*name)`
    (  what may be parameters      A  what are only arguments      L  arguments that begin with a literal
    W  `((...))`      B  a type's body      I  an initialiser      K  the `;` of an old-style parameter

Macros are told by their spelling and their place: a declaration has one type and one name, and the rest is theirs.
"""

import re
import struct
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from xreftui.model.reference import Kind
from xreftui.syntax.tree import Sort, Trait

FRIEND, BY_MACRO = 1 << 8, 1 << 9  # beside the traits


class Local(IntEnum):
    """The values of the column `local`. Only where a local is introduced does it say which sort that is."""

    NONE = 0
    VARIABLE = 1
    PARAMETER = 2
    TYPE_PARAMETER = 3
    LABEL = 4


class Declared(NamedTuple):
    """Places in a shape, or -1, and then what is declared. Sort.OTHER is a local, or with REFERENCE `: name(1)`.

    The traits of a local are a `Local`.
    """

    name: int
    type: int
    first: int
    last: int
    parameters: int
    sort: int
    kind: int
    traits: int


_PACKED = struct.Struct(f"={len(Declared._fields)}i")
_FEW = 40
_SHAPES = 1 << 15
_LABELS = re.compile(r"(?:[^=(]{0,40}?P[nM]?:|(?:[Mn][(LAW]|M){0,40}?P[nM]?:|M?[nM]:(?!0))*+")
_BASES = re.compile(r"([SE][^SE:=B]*+)(:[^B:]*+)(?=B)")
_HEAD = re.compile(r"[^=,;{}$:IK.)]*+")
_CALLS = re.compile(r"[nMuQCZO][(LAW]")
_TYPED = re.compile(r"(?:[bVznMuQB*&w]|d[(LAW])(?:[qisxv\[]|[aMu][LW]|a[(A])*+\Z")
_AFTER_PARAMETERS = re.compile(r"[qoaerMu&w(LAW\[]*+\Z")
_LEADING_MACROS = re.compile(r"(?:[Mnu][(LAW]|M(?=[sixybVSETvqUf]|[nMQ][*&nQ]))*+")
_ANNOTATION = re.compile(r"[aMun][(LAW]|a|x\"")
_NOT_DECLARING = re.compile(r"[-|+%\"0rketc~#jD]")
_FORWARD = re.compile(r"[Tf]*+(?:ES?|S)[Mu ]*?([nMuQ])\Z")
_NEXT = re.compile(r",[*&wqu]*([nMup])(?=[,;=\[(LAWI{:Kua])")
_INITIALISED = re.compile(r"[:,]([nM])(?=[(LAWI])")
_TRAITS = {"s": Trait.STATIC, "v": Trait.VIRTUAL, "f": FRIEND}


@lru_cache(_SHAPES)
def in_scope(shape: bytes) -> bytes:
    """What a statement of a file, namespace or class declares, as packed rows of `Declared`."""
    return _packed(_statement(shape.decode()))


@lru_cache(_SHAPES)
def in_function(shape: bytes) -> bytes:
    """What a parameter or a statement of a function declares."""
    text = shape.decode()
    return in_scope(shape) if "x" in text else _packed(_locals(text, 0))


def _packed(found: Iterator[Declared]) -> bytes:
    return b"".join(_PACKED.pack(*one) for one in found)


def _end(pattern: re.Pattern[str], shape: str, start: int, end: int | None = None) -> int:
    match = pattern.match(shape, start, len(shape) if end is None else end)
    return match.end() if match else start


def _statement(shape: str) -> Iterator[Declared]:
    shape = _BASES.sub(lambda bases: bases[1] + " " * len(bases[2]), shape)
    start = _end(_LABELS, shape, 0)
    end = _end(_HEAD, shape, start)
    first, last = _end(_LEADING_MACROS, shape, start, end), len(shape) - 1
    if shape[end] == "=" and shape[end - 2 : end] in ("Un", "UM", "Nn", "NM"):
        yield Declared(end - 1, _type_in(shape, end, last), first, last, -1, Sort.ALIAS, Kind.DEFINITION, 0)
    elif "U" in shape[start:end] or "N" in shape[start:end]:
        return
    elif (name := _function_name(shape, start, end)) >= 0:
        yield from _function(shape, start, name, end)
    elif forward := _FORWARD.match(shape, first, end):
        yield Declared(forward.start(1), -1, first, last, -1, Sort.TYPE, Kind.DECLARATION, 0)
    elif shape[first] != "T" or shape[first + 1] not in "SE":
        head = shape[start:end]
        sort = Sort.ALIAS if "y" in head else Sort.VARIABLE
        kind = Kind.DECLARATION if "x" in head and shape[end] != "=" else Kind.DEFINITION
        for name, type_, parameters in _variables(shape, start, end):
            traits = Trait.STATIC * ("s" in head) | Trait.CALLABLE * (parameters >= 0)
            yield Declared(name, type_, min(first, name), last, parameters, sort, kind, traits)


def _function_name(shape: str, start: int, end: int) -> int:
    """The place of the name if the head is a function's, or -1."""
    has_body = shape[-1] == "{" and shape[end] != "="
    calls = [match.start() for match in _CALLS.finditer(shape, start, end) if match[0][1] != "L" or has_body]
    is_defined = has_body or shape.endswith("=r;")
    if not calls or "p(" in shape[start:end].replace("A", "(")[: calls[0] - start]:
        return -1
    typed = [at for at in calls if _TYPED.search(shape, max(start, at - 12), at) and shape[at + 1] != "L"]
    if special := [
        at for at in calls if shape[at] in "CZO" or (shape[at] == "Q" and (is_defined or at in typed[:_FEW]))
    ]:
        return special[0]
    if plain := [at for at in typed if shape[at] == "n"]:
        return plain[0 if shape[end] == "K" else -1]
    for at in typed:
        # `int size GUARDED_BY(lock);` and `int grow __P((int));` have had their name by now.
        named = shape[at - 1] in "n[" and _TYPED.search(shape, max(start, at - 12), at - 1)
        if named and shape[at + 1] == "W":
            return at - 1
        if has_body or ((shape[at + 1] == "(" or not named) and shape[end : end + 2] != "=I"):
            return at
    if has_body:
        ending = [at for at in calls[-_FEW:] if shape[end] == "K" or _AFTER_PARAMETERS.match(shape, at + 2, end)]
        likely = [at for at in ending if shape[at] == "n"] or [at for at in ending if shape[at] == "M"] or ending
        return likely[-1] if likely else -1
    # `EXPORT(int) grow(int);`, and not one macro after another.
    return calls[-1] if len(calls) > 1 and shape[calls[-1] : calls[-1] + 2] == "n(" else -1


def _function(shape: str, start: int, name: int, end: int) -> Iterator[Declared]:
    first, last = _end(_LEADING_MACROS, shape, start, name), len(shape) - 1
    if first == name > start and shape[name] == "n" and shape[name - 1] in "(LAW":
        first -= 2  # that macro holds the type
    head, has_body = shape[first:name], shape[-1] == "{"
    type_ = _type_in(shape, end, _end(_HEAD, shape, end + 1)) if shape[end] == "." else _type_in(shape, first, name)
    traits = sum(trait for letter, trait in _TRAITS.items() if letter in head)
    if "o" in shape[name:]:
        traits |= Trait.VIRTUAL | Trait.OVERRIDES
    parameters = name + 1 + (shape[name + 1] in "Mu")
    # `SYSCALL_DEFINE3(open, ...) {` and `int PREFIXED(open)(...) {`: only the macro knows the real name.
    if shape[name] != "O" and shape[parameters + 1] in "(A":
        traits, parameters = traits | BY_MACRO, parameters + 1
    elif shape[name] == "M" and not head.strip("six"):
        traits, parameters = traits | BY_MACRO, -1
    if "y" in head:
        yield Declared(name, type_, first, last, parameters, Sort.ALIAS, Kind.DEFINITION, Trait.CALLABLE)
    elif has_body or not traits & BY_MACRO:
        traits |= Trait.DEFAULTED * shape.endswith("=r;")
        kind = Kind.DEFINITION if has_body or traits & Trait.DEFAULTED else Kind.DECLARATION
        yield Declared(name, type_, first, last, parameters, Sort.FUNCTION, kind, traits)
    if not has_body and shape[end] == ",":
        for other in re.finditer(r",[*&]*+(n)[(A]", shape):
            yield Declared(other.start(1), type_, first, last, other.end(1), Sort.FUNCTION, Kind.DECLARATION, traits)
    if has_body and ":" in shape[end:]:
        for member in _INITIALISED.finditer(shape, end):
            yield Declared(member.start(1), -1, first, last, -1, Sort.OTHER, Kind.REFERENCE, 0)
    if "K" in shape:
        for old in re.compile(r"[^K]*+K").finditer(shape, parameters + 1):
            yield from (one._replace(last=last) for one in _locals(shape[: old.end()], old.start()))


def _locals(shape: str, start: int) -> Iterator[Declared]:
    for name, type_, parameters in _variables(shape, start, _end(_HEAD, shape, start)):
        yield Declared(name, type_, start, -1, parameters, Sort.OTHER, Kind.DEFINITION, Local.VARIABLE)


def _variables(shape: str, start: int, end: int) -> Iterator[tuple[int, int, int]]:
    """The name, type and parameters of each variable, of which the first is declared between `start` and `end`."""

    def blank(call: re.Match[str]) -> str:
        """`Pool pool(1)` keeps its name, and `LIST_OF(int) *list` its type."""
        is_last = call.end() == end - start and call[0][0] in "nM"
        is_name = is_last and re.fullmatch(r"[^nMQbz]*+(?:[nMQz]|b++)[*&wq]*+", call.string[: call.start()])
        is_first = call[0][0] in "nM" and not call.string[: call.start()].strip("sixyq")
        is_type = is_first and re.fullmatch(r"[*&q]*+[nM]\[*+", call.string[call.end() :])
        return call[0][0] + " " if is_name or is_type or call[0] == "nL" else " " * len(call[0])

    head = " " * start + _ANNOTATION.sub(blank, shape[start:end])
    if _NOT_DECLARING.search(head):
        return
    words = [at for at in range(start, end) if head[at] in "nMuQpbVzdB"]
    pointed = max(map(head.rfind, "*&wBbVzd"))
    # A name follows a type, and is not the tag of `struct tag`.
    names = [at for at in words[1:] if at > pointed and head[at] in "nMuQp" and head[at - 1] not in "SE"]
    if "B" in head and "y" not in head:
        names = [at for at in names if head[at] != "u"]
    if names:
        name = next(
            (at for at in reversed(names) if head[at] in "npQ"), names[-1] if head[names[-1]] == "M" else names[0]
        )
        type_ = _type_in(head, start, name)
        for at in [name, *(other.start(1) for other in _NEXT.finditer(shape, end))]:
            yield at, type_, at + 1 if shape[at] == "p" and shape[at + 1] in "(A" else -1


def _type_in(shape: str, start: int, end: int) -> int:
    if "z" in shape[start:end]:
        return -1
    return next(
        (at for letters in ("nQbV", "M", "u") if (at := max(shape.rfind(c, start, end) for c in letters)) >= 0), -1
    )
