"""Finds what C and C++ files declare: types and namespaces by their heads, and the rest by statements' shapes."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xreftui.languages.c.reading import shapes
from xreftui.languages.c.reading.groups import Groups
from xreftui.languages.c.reading.shapes import Declared, Local
from xreftui.languages.c.reading.tokens import NAMES
from xreftui.model.reference import Kind
from xreftui.runtime.spans import Bytes, Ints, as_array
from xreftui.syntax.hashing import among
from xreftui.syntax.tree import Sort, Trait

NAME, TYPE, FIRST, LAST, PARAMETERS, SORT, KIND, TRAITS = range(len(Declared._fields))

_OPERATOR = re.compile(rb"O(?:\((?=\()|[^(;{})$]*+)(?=\()")
_BODY = re.compile(
    rb"""[ESNx](?![nM][*n][,;)=])
    (?:(?<=[ES])S?+(?:[Mu]*+\[|[Mu]*[aMu][LAW]|a\()*+([nMuQ]*+)(?:[au][LAW])*+o?+(:[^;{}=)$:]*+)?+
    |(?<=N)([nMuQi]*+)(?:a?[(LAW])*+|(?<=x)")\{""",
    re.VERBOSE,
)
_STATEMENT = re.compile(rb"([^;{}$]*+(?:\{(?:[:c][^;{}$]*+\{)*+|[;}$]))")
_OLD_STYLE = re.compile(rb"[nMu]A(?:[bVqiSEnMu](?:[bVqiSEnMu*,\[]|p[(A])++;)++\{")
_PARAMETER = re.compile(rb"([^,)]*+[,)])")
_LOCAL = re.compile(
    rb"""(?<=[;{})\]>$])((?:[sixyq]|u(?![(LAW])|a[(LAW])*+
    (?:(?:ES?|S)[nMuQ]?+B?+|[bV][bq]*+|[nMQz]|d[(LAW]|(?<=u))
    (?:[*&wqsi]|[Mu](?=[*&nM]))*+(?:[nMu](?=[;,=\[(LAI{:ua])|p)(?:[^;:=})\]>$]*+:|[^;})\]>$]*+;|=))""",
    re.VERBOSE,
)


class Body(NamedTuple):
    """The braces of a type or a namespace. The fields are tokens, and -1 for none."""

    brace: int
    keyword: int
    name: int
    bases: list[int]
    is_unnamed: bool = False  # `name` is then what is declared with it: `typedef struct { } name;`


class Declarations:
    """`found` has a row of `Declared` for each, with tokens for places. Each row of `local` has its scope's end."""

    def __init__(self, groups: Groups) -> None:
        self._groups = groups
        self.bodies: list[Body] = []  # outer before inner
        self.operators: dict[int, int] = {}  # the token `operator` -> its parameters
        self._shape, self._token, self._group = self._shapes()
        self.is_scope = np.arange(len(groups.last)) < len(groups.tokens.file_starts) - 1  # per group
        self._find_bodies()
        found = self._read_scopes()
        local = self._read(_LOCAL, ~self.is_scope, shapes.in_function)
        found = np.concatenate([found, local])
        found = np.concatenate([found, self._read_parameters(found), *self._listed()])
        is_local = (found[:, SORT] == Sort.OTHER.value) & (found[:, KIND] != Kind.REFERENCE.value)
        self.initialised = found[found[:, KIND] == Kind.REFERENCE.value, NAME]
        self.local = found[is_local]
        self.found = found[
            (found[:, SORT] != Sort.OTHER.value) & groups.is_code[found[:, NAME]] | (found[:, SORT] == Sort.MACRO.value)
        ]

    def _shapes(self) -> tuple[Bytes, Ints, Ints]:
        """The letters of all shapes, and the token and group of each."""
        groups = self._groups
        letter, before, after = groups.letter, groups.before, groups.after
        shape, token = letter.copy(), np.arange(len(letter))
        is_name = among(letter, NAMES)
        hidden = among(letter, b"<j")
        colons = (letter == ord("j")).nonzero()[0]
        qualifiers = colons - 1 - (before[colons] == ord("<"))
        hidden[qualifiers[is_name[qualifiers]]] = True
        shape[colons[is_name[colons + 1]] + 1] = ord("Q")
        tildes = ((letter == ord("~")) & among(after, NAMES) & ~among(before, b"=-,|&(r")).nonzero()[0]
        tildes = tildes[letter[tildes + 2] == ord("(")]
        shape[tildes], hidden[tildes + 1] = ord("Z"), True
        for match in _OPERATOR.finditer(letter.tobytes()):
            self.operators[match.start()] = match.end()
            hidden[match.start() + 1 : match.end()] = True
        is_initialiser = (before == ord("=")) | (among(before, b"nM<") & among(after, b",{"))
        shape[(letter == ord("{")) & is_initialiser] = ord("I")

        opening = (letter == ord("(")).nonzero()[0]
        inner = groups.inner[opening]
        first, last = groups.first[inner], groups.last[inner]
        typed = among(letter, b"bVzqSE_<") | (among(before, b"nMu(") & among(letter, b"nMu*&w"))
        is_plain = (first < last) & ~np.logical_or.reduceat(typed, groups.first)[inner]
        shape[opening[is_plain]] = ord("A")
        shape[opening[among(letter[first], b'0"r-~&{')]] = ord("L")
        shape[opening[(letter[first] == ord("(")) & (last == first + 1)]] = ord("W")

        # `(*name)(int)`, `(*name[2])(int)`, `(*name(int))(int)` and `int (name)(int)` are read by their name.
        wrapped = among(after[opening], b"([") & among(before[opening], b"nMubVq*&<") & (first < last)
        for at, low, high in zip(*(a[wrapped].tolist() for a in (opening, first, last)), strict=True):
            if not (inside := _WRAPPED.fullmatch(letter[low:high].tobytes())):
                continue
            if inside[1] or before[at] in b"bV*":
                token[at] = low + inside.start(2)
                shape[at] = ord("p" if inside[1] and not inside[3] else "n")
                if inside[3]:
                    token[at + 1], shape[at + 1] = high - 1, ord("(")
        self.wrappers = (token != np.arange(len(letter))).nonzero()[0]
        kept = (~hidden).nonzero()[0]
        return shape.take(kept), token.take(kept), groups.group.take(kept)

    def _find_bodies(self) -> None:
        shape, token, groups = self._shape, self._token, self._groups
        letters = shape.tobytes()
        for match in _BODY.finditer(letters):
            start, end = match.span()
            brace = int(token[end - 1])
            if not groups.is_code[brace]:
                continue
            is_type = match[1] is not None
            shape[end - 1] = ord("B" if is_type else ";")
            self.is_scope[groups.inner[brace]] = letters[start] != ord("E")
            if is_type:
                words = match[1].rstrip(b"u") or match[1]
                name = match.start(1) + len(words) - 1 if words else -1
                if not words and (declared := _DECLARED_WITH.match(letters, end)):
                    name = declared.start(1)
                listed = range(*match.span(2)) if letters[start] != ord("E") else ()
                bases = [int(token[at]) for at in listed if letters[at] in b"nMuQ"]
                body = Body(brace, int(token[start]), int(token[name]) if name >= 0 else -1, bases, not words)
            else:
                body = Body(brace, int(token[start]), int(token[match.start(3)]) if match[3] else -1, [])
            self.bodies.append(body)

    def _read_scopes(self) -> Ints:
        groups, shape = self._groups, self._shape
        class_name = np.full(len(groups.last), -1)
        for body in self.bodies:
            if body.name >= 0 and groups.letter[body.keyword] == ord("S"):
                class_name[groups.inner[body.brace]] = groups.word[body.name]
        is_named = groups.word.take(self._token) == class_name.take(self._group)
        shape[is_named & among(shape, b"nM") & among(np.roll(shape, -1), b"(A")] = ord("C")
        in_scope = self.is_scope.take(self._group).nonzero()[0]
        if b";{" in (letters := shape.take(in_scope).tobytes()):
            for match in _OLD_STYLE.finditer(letters):
                places = in_scope[slice(*match.span())]
                shape[places[shape[places] == ord(";")]] = ord("K")
        return self._read(_STATEMENT, self.is_scope, shapes.in_scope)

    def _read(self, pattern: re.Pattern[bytes], groups: NDArray[np.bool_], read: Callable[[bytes], bytes]) -> Ints:
        """What is declared by each match of `pattern` in those groups."""
        places = groups.take(self._group).nonzero()[0]
        parts = pattern.split(self._shape.take(places).tobytes())
        starts = np.fromiter(map(len, parts), np.intp, len(parts)).cumsum()[:-1:2]
        packed = list(map(read, parts[1::2]))
        found = as_array(b"".join(packed)).view(np.int32).reshape(-1, len(Declared._fields)).astype(np.intp)
        counts = np.fromiter(map(len, packed), np.intp, len(packed)) // (4 * len(Declared._fields))
        within = found[:, :SORT]
        found[:, :SORT] = np.where(within < 0, -1, self._token[places[within + starts.repeat(counts)[:, None]]])
        return found

    def _read_parameters(self, found: Ints) -> Ints:
        """Those of functions, lambdas and handlers."""
        groups = self._groups
        letter, listed = groups.letter, found[found[:, PARAMETERS] >= 0]
        doubled = groups.first[groups.inner[listed[:, PARAMETERS]]]
        found[found[:, PARAMETERS] >= 0, PARAMETERS] = opening = np.where(
            letter[doubled] == ord("("), doubled, listed[:, PARAMETERS]
        )
        is_list, owner_end = np.zeros(len(groups.last), np.bool_), np.full(len(groups.last), -1)
        is_list[groups.inner[opening]] = True
        has_body = (listed[:, SORT] == Sort.FUNCTION.value) & (listed[:, KIND] == Kind.DEFINITION.value)
        owner_end[groups.inner[opening]] = np.where(has_body, listed[:, LAST], opening)
        is_prototype = is_list.copy()
        is_prototype[groups.inner[opening[has_body]]] = False
        unnamed = (letter == ord("(")) & among(groups.before, b"[c") & among(groups.after, b"{.ia")
        is_list[groups.inner[unnamed]] = True
        rows = self._read(_PARAMETER, is_list, shapes.in_function)
        group = groups.group[rows[:, FIRST]]
        rows[:, LAST], rows[rows[:, SORT] == Sort.OTHER.value, TRAITS] = owner_end[group], Local.PARAMETER
        rows[is_prototype[group], KIND] = Kind.DECLARATION.value
        return rows

    def _listed(self) -> list[Ints]:
        """What is declared by its place alone."""
        groups = self._groups
        letter, before, after, group = groups.letter, groups.before, groups.after, groups.group

        def rows(names: Ints, sort: Sort, last: Ints | int = -1, local: Local = Local.NONE) -> Ints:
            made = np.empty((len(names), len(Declared._fields)), np.intp)
            made[:] = Declared(-1, -1, -1, -1, -1, sort, Kind.DEFINITION, local)
            made[:, NAME], made[:, FIRST], made[:, LAST] = names, names, last
            return made

        def items(openers: Ints) -> Ints:
            chosen = np.zeros(len(groups.last), np.bool_)
            chosen[groups.inner[openers]] = True
            return leading[chosen[leading_group]]

        names = among(letter, NAMES)
        leading = (names & among(before, b",)]}>$") & among(after, b",=)]}>a[_Mu")).nonzero()[0]
        leading_group = group[leading]
        defined = (letter == ord("D")).nonzero()[0]
        macros = rows(defined, Sort.MACRO, groups.last[group[defined]])
        text = as_array(groups.tokens.text)
        takes = (after[defined] == ord("(")) & (text[groups.start[defined + 1] - 1] > ord(" "))
        macros[takes, PARAMETERS], macros[takes, TRAITS] = defined[takes] + 1, Trait.CALLABLE
        taken = items(defined[takes] + 1)

        enums = np.array([body.brace for body in self.bodies if letter[body.keyword] == ord("E")], np.intp)
        enumerators = items(enums)
        bound = (letter == ord("[")) & (
            (before == ord("z")) | (among(before, b"&w") & (np.roll(before, 1) == ord("z")))
        )
        unpacked = rows(items(bound.nonzero()[0]), Sort.OTHER, local=Local.VARIABLE)
        unpacked[:, FIRST] = groups.opener[group[unpacked[:, NAME]]]
        generic = (names & among(before, b"Sib_") & among(after, b",=>")).nonzero()[0]
        generic = generic[before[groups.opener[group[generic]]] == ord("T")]
        labels = (names & (after == ord(":")) & among(before, b";{}")).nonzero()[0]
        labels = labels[~self.is_scope[group[labels]] & (letter[groups.last[group[labels]]] == ord("}"))]
        return [
            *(macros, rows(taken, Sort.OTHER, groups.last[group[groups.opener[group[taken]]]], Local.PARAMETER)),
            *(rows(enumerators, Sort.ENUMERATOR, enumerators), unpacked),
            *(rows(generic, Sort.OTHER, local=Local.TYPE_PARAMETER), rows(labels, Sort.OTHER, labels, Local.LABEL)),
        ]


_WRAPPED = re.compile(rb"(?:[nMu]j?+(?=\*))?+([*&][*qu]*+)?([nMu])(?:\[*+|(\())")
_DECLARED_WITH = re.compile(rb"(?:[au][LAW]|[u*q])*+([nM])")
