"""Puts the declarations and uses of C and C++ files together as their facts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xreftui.languages.c.reading.brackets import with_paired_brackets
from xreftui.languages.c.reading.declarations import (
    FIRST,
    KIND,
    LAST,
    NAME,
    PARAMETERS,
    SORT,
    TRAITS,
    TYPE,
    Declarations,
)
from xreftui.languages.c.reading.groups import Groups
from xreftui.languages.c.reading.shapes import BY_MACRO, FRIEND, Declared
from xreftui.languages.c.reading.tokens import GAP, NAMES, Tokens
from xreftui.languages.c.reading.uses import Uses, first_argument
from xreftui.model.reference import Kind, decode
from xreftui.runtime.spans import Ints, as_array
from xreftui.syntax.facts import DEFINITION, FARTHEST, LITERAL, MANY, USE, Facts, Import, Span, Table
from xreftui.syntax.hashing import among
from xreftui.syntax.prepare import prepared
from xreftui.syntax.recovery import lines_of
from xreftui.syntax.tree import Sort, Trait

BYTES_AT_ONCE = 2 << 20  # enough to spread numpy's cost per call, and little enough to stay in the processor's cache
_DEEPEST_SCOPE = 32
_COMMENT = re.compile(rb"/\*.*?\*/|//[^\n]*", re.DOTALL)


def read_c(texts: Sequence[bytes], *, cpp: bool | None) -> list[Facts]:
    """`cpp` is None for headers that may be in either language."""
    found: list[Facts] = []
    size = 0
    for end, text in enumerate(texts, 1):
        size += len(text)
        if size >= BYTES_AT_ONCE or end == len(texts):
            found += _read_together(texts[len(found) : end], cpp)
            size = 0
    return found


def _read_together(texts: Sequence[bytes], cpp: bool | None) -> list[Facts]:
    """A file whose brackets do not pair up is read again, mended, unless that would lose it functions."""
    shown = [prepared(text) for text in texts]
    reader = _Reader(texts, shown, cpp)
    found = list(reader.facts())
    for file in reader.unpaired_files():
        mended = with_paired_brackets(shown[file])
        (facts,) = _Reader([texts[file]], [mended.text], cpp).facts()
        best = max(facts, found[file], key=lambda facts: len(facts.functions))
        found[file] = replace(best, broken=[*best.broken, *lines_of(texts[file], mended.blanked + mended.doubtful)])
    return found


class _Scope(NamedTuple):
    parts: tuple[bytes, ...] = ()
    prefix: bytes = b""
    bases: bytes = b""
    is_class: bool = False
    is_private: bool = False  # a namespace with no name


class _Reader:
    """A text has the number of its word, or if it is no single word, one that counts down from -1 in each file."""

    def __init__(self, texts: Sequence[bytes], shown: Sequence[bytes], cpp: bool | None) -> None:
        """`shown` are read, and lines are counted in `texts`, which have the same offsets."""
        self._tokens = tokens = Tokens(shown, cpp=cpp)
        self._groups = groups = Groups(tokens)
        self._declarations = declarations = Declarations(groups)
        self._letters = groups.letter.tobytes()
        self._texts: list[dict[bytes, int]] = [{b"": 0} for _ in texts]
        self._newlines = (as_array(GAP.join([b"", *texts, b""])) == ord("\n")).nonzero()[0]
        self._lines_before = self._newlines.searchsorted(tokens.file_starts) - 1
        sorts = {ord("N"): Sort.NAMESPACE}
        bodies = [
            Declared(
                body.name,
                -1,
                body.keyword,
                body.brace,
                -1,
                sorts.get(self._letters[body.keyword], Sort.TYPE),
                Kind.DEFINITION,
                0,
            )
            for body in declarations.bodies
            if body.name >= 0 and not body.is_unnamed
        ]
        found = np.concatenate([declarations.found, np.array(bodies, np.intp).reshape(-1, len(Declared._fields))])
        self._found = found = found[groups.start[found[:, NAME]].argsort(kind="stable")]
        self._starts, self._ends = groups.start[found[:, FIRST]], groups.end_of(found[:, LAST])
        self._places = groups.start[found[:, NAME]]
        self._files = self._file_of(self._places)
        self._ends = np.minimum(self._ends, tokens.file_ends[self._files])
        self._is_function = (found[:, SORT] == Sort.FUNCTION.value) & (groups.letter[found[:, LAST]] == ord("{"))

    def facts(self) -> Iterator[Facts]:
        tokens, starts = self._tokens, self._tokens.file_starts
        definitions = self._definitions()
        defined_bounds = self._places.searchsorted(starts)
        uses, used_bounds = self._uses(defined_bounds)
        literals, literal_bounds = self._literals()
        imports: list[list[Import]] = [[] for _ in self._texts]
        includes = np.array(tokens.includes, np.intp).reshape(-1, 2)
        for file, (start, end) in zip(self._file_of(includes[:, 0]).tolist(), tokens.includes, strict=True):
            imports[file].append(Import(decode(tokens.text[start:end])))
        broken = self._broken()
        word_bounds = tokens.word_starts[tokens.file_words]
        spans = zip(
            *(pairwise(b.tolist()) for b in (word_bounds, defined_bounds, used_bounds, literal_bounds)), strict=True
        )
        for file, (words, defined, used, literal) in enumerate(spans):
            joined = b"\n\n" + tokens.words[slice(*words)] + b"\n".join([*self._texts[file], b""])[1:]
            tables = definitions[slice(*defined)], uses[slice(*used)], literals[slice(*literal)]
            yield Facts(joined, *tables, imports[file], broken[file])

    def unpaired_files(self) -> list[int]:
        return list(self._file_of(np.array(self._groups.unpaired, np.intp)).tolist())

    def _file_of(self, offsets: Ints) -> Ints:
        return self._tokens.file_starts.searchsorted(offsets, "right") - 1

    def _line_of(self, offsets: Ints, files: Ints) -> Ints:
        return np.asarray(self._newlines.searchsorted(offsets) - self._lines_before.take(files))

    def _place(self, table: Table, offsets: Ints, files: Ints) -> None:
        lines = self._newlines.searchsorted(offsets)
        table["line"], table["column"] = (
            lines - self._lines_before.take(files),
            offsets - self._newlines.take(lines - 1) - 1,
        )

    def _text(self, file: int, text: bytes) -> int:
        texts = self._texts[file]
        return texts.setdefault(text, -len(texts))

    def _numbered(self, texts: Ints, files: Ints) -> Ints:
        """Their places in their own files' words."""
        before = self._tokens.file_words
        numbers, some = np.zeros(len(texts), np.int32), texts.nonzero()[0]
        texts, files = texts.take(some), files.take(some)
        numbers[some] = np.where(texts > 0, texts, before.take(files + 1) - texts) - before.take(files)
        return numbers

    def _spelling(self, token: int) -> bytes:
        return self._tokens.spelling(self._groups.word[token])

    def _types(self, tokens: Ints, files: Ints) -> Ints:
        groups = self._groups
        texts = np.where(tokens < 0, 0, groups.word.take(tokens))
        generic = ((tokens >= 0) & (groups.after.take(tokens) == ord("<"))).nonzero()[0]
        arguments = first_argument(groups, tokens[generic] + 1)
        generic, arguments = generic[arguments >= 0], arguments[arguments >= 0]
        pairs = list(
            zip(files[generic].tolist(), texts[generic].tolist(), groups.word[arguments].tolist(), strict=True)
        )
        spelling = self._tokens.spelling
        made = {
            pair: self._text(pair[0], b"%b<%b" % (spelling(pair[1]), spelling(pair[2])))
            for pair in dict.fromkeys(pairs)
        }
        texts[generic] = [made[pair] for pair in pairs]
        return texts

    def _qualifiers(self, name: int) -> tuple[bytes, ...]:
        letters, found = self._letters, []
        while letters[name - 1] == ord("j") and letters[name := name - 2 - (letters[name - 2] == ord("<"))] in NAMES:
            found.append(self._spelling(name))
        return tuple(found[::-1])

    def _name(self, row: int) -> bytes:
        groups, text = self._groups, self._tokens.text
        token = self._found[row, NAME]
        if self._letters[token] == ord("~"):
            return b"~" + self._spelling(token + 1)
        if self._letters[token] == ord("O"):
            written = text[groups.start[token] : groups.start[self._declarations.operators.get(token, token + 1)]]
            return re.sub(rb"\s+(?!\w)|(?<!\w)\s+", b"", b" ".join(_COMMENT.sub(b" ", written).split()))
        if self._found[row, TRAITS] & BY_MACRO:
            # `(Suite, Case)` whole; of a longer list, which goes on to parameters, the first.
            opening = token + 1 + (self._letters[token + 1] != ord("("))
            written = text[groups.start[opening] + 1 : groups.start[groups.last[groups.inner[opening]]]]
            arguments = [b" ".join(argument.split()) for argument in written.split(b",")]
            both = len(arguments) == 2 and decode(arguments[1]).isidentifier()
            return b"%b(%b)" % (self._spelling(token), b", ".join(arguments[: 2 if both else 1]))
        return self._spelling(token)

    def _scopes(self) -> dict[int, _Scope]:
        """For the groups that are the body of a type or a namespace."""
        groups, letters = self._groups, self._letters
        rows = self._is_function.nonzero()[0]
        functions = dict(zip(self._found[rows, LAST].tolist(), rows.tolist(), strict=True))
        scopes: dict[int, _Scope] = {}

        def around(token: int) -> _Scope:
            """A class in a function has that for its scope."""
            function = None
            for _ in range(_DEEPEST_SCOPE):
                if (group := int(groups.group[token])) in scopes or group < groups.units:
                    break
                token = int(groups.opener[group])
                function = functions.get(token, function)
            outer = scopes.get(group, _Scope())
            if function is None:
                return outer
            name = (*self._qualifiers(self._found[function, NAME]), self._name(function))
            return _Scope(name[-1:], outer.prefix + b"::".join([*name, b""]))

        for body in self._declarations.bodies:
            scope, keyword = around(body.brace), letters[body.keyword : body.keyword + 2]
            name = (*self._qualifiers(body.name), self._spelling(body.name)) if body.name >= 0 else ()
            parts = (*scope.parts, *name)[-_DEEPEST_SCOPE:]
            if keyword[0] == ord("S"):
                prefix = scope.prefix + b"::".join([*name, b""]) if len(parts) < _DEEPEST_SCOPE else scope.prefix
                scope = _Scope(parts, prefix, b"\t".join(map(self._spelling, body.bases)), True, scope.is_private)
            elif keyword[0] == ord("N") and letters[body.keyword - 1] != ord("i"):  # an inline one adds no scope
                scope = scope._replace(parts=parts, is_private=scope.is_private or not name)
            elif keyword == b"ES":
                scope = scope._replace(parts=parts)
            scopes[int(groups.inner[body.brace])] = scope
        return scopes

    def _definitions(self) -> Table:
        groups, found, files = self._groups, self._found, self._files
        names, sort, traits = found[:, NAME], found[:, SORT].copy(), found[:, TRAITS].copy()
        scopes = self._scopes()
        # Per scope, after one for none: its texts, and whether it is a class, and private.
        described = np.zeros((len(scopes) + 1, 5), np.intp)
        scope_files = self._file_of(groups.start[groups.opener[list(scopes)]]).tolist()
        described[1:] = np.array(
            [
                [*(self._text(file, text) for text in (b"\t".join(scope.parts), *scope[1:3])), *scope[3:]]
                for file, scope in zip(scope_files, scopes.values(), strict=True)
            ]
        ).reshape(-1, 5)
        numbers = np.zeros(len(groups.last), np.intp)
        numbers[list(scopes)] = np.arange(1, len(scopes) + 1)
        group = groups.group[found[:, FIRST]]
        scope, prefix, bases, in_class, is_private = described[numbers[group]].T
        is_function = sort == Sort.FUNCTION.value
        sort[(in_class > 0) & (sort == Sort.VARIABLE.value)] = Sort.FIELD.value
        traits[is_function & (in_class > 0)] |= Trait.METHOD.value
        traits[(is_private > 0) & (in_class == 0)] |= Trait.STATIC.value
        bases *= is_function
        is_type = (sort == Sort.TYPE.value) & (groups.inner[found[:, LAST]] > 0)
        bases[is_type] = described[numbers[groups.inner[found[is_type, LAST]]], 2] * (
            groups.letter[found[is_type, FIRST]] == ord("S")
        )

        name = groups.word[names].astype(np.intp)
        for row in (among(groups.letter[names], b"~O") | (traits & BY_MACRO > 0)).nonzero()[0].tolist():
            name[row] = self._text(files[row], self._name(row))
        for row in ((groups.before[names] == ord("j")) | (traits & FRIEND > 0)).nonzero()[0].tolist():
            outer, written = scopes.get(group[row], _Scope()), self._qualifiers(names[row])
            if traits[row] & FRIEND:  # it is not of its class
                outer, bases[row] = _Scope(outer.parts[: len(outer.parts) - outer.prefix.count(b"::")]), 0
            traits[row] = traits[row] & ~Trait.METHOD.value | Trait.METHOD.value * bool(written and is_function[row])
            scope[row] = self._text(files[row], b"\t".join([*outer.parts, *written]))
            prefix[row] = self._text(files[row], outer.prefix + b"::".join([*written, b""]))

        body_names = np.full(len(groups.last), -1)
        for body in self._declarations.bodies:
            body_names[groups.inner[body.brace]] = body.name
        types = np.where(sort == Sort.ENUMERATOR.value, body_names[group], found[:, TYPE])
        unnamed = [body.name for body in self._declarations.bodies if body.is_unnamed]
        types = np.where(np.isin(names, unnamed), names, types)

        table = np.zeros(len(found), DEFINITION)
        texts = {"name": name, "scope": scope, "prefix": prefix, "bases": bases, "type": self._types(types, files)}
        for column, values in texts.items():
            table[column] = self._numbered(values, files)
        table["sort"], table["kind"], table["traits"] = sort, found[:, KIND], traits & 0xFF
        self._place(table, self._places, files)
        table["first_line"], table["last_line"] = self._line_of(self._starts, files), self._line_of(self._ends, files)
        table["least"], table["most"] = self._arities()
        return table

    def _arities(self) -> tuple[Ints, Ints]:
        groups, opening = self._groups, self._found[:, PARAMETERS]
        inner = groups.inner[opening]
        first, last = groups.first[inner], groups.last[inner]
        has_some = (opening >= 0) & (last > first + (groups.letter[first] == ord("V")))
        count, is_open = (groups.count(b",", inner) + 1) * has_some, (groups.count(b"_", inner) > 0) & has_some
        least = count - groups.count(b"=", inner) * has_some - is_open
        is_unknown = (opening < 0) & (self._found[:, SORT] == Sort.FUNCTION.value)
        return least.clip(0, MANY), np.where(is_open | is_unknown, MANY, count.clip(max=MANY))

    def _uses(self, defined_bounds: Ints) -> tuple[Table, Ints]:
        groups, found = self._groups, self._found
        uses = Uses(groups, self._declarations, found[found[:, TRAITS] & BY_MACRO == 0, NAME])
        bounds = uses.start.searchsorted(self._tokens.file_starts)
        files = np.arange(len(self._texts)).repeat(np.diff(bounds))
        table = np.zeros(len(files), USE)
        word, holder = groups.word.take(uses.token), self._holders(uses.start)
        table["name"] = word - self._tokens.file_words.take(files)
        table["type"] = self._numbered(self._types(uses.type, files), files)
        table["holder"] = np.where(holder < 0, -1, holder - defined_bounds.take(files))
        self._place(table, uses.start, files)
        # A branch that is left out may have its own head for the function that it is in.
        heads = (groups.is_dropped.take(uses.token) & (holder >= 0)).nonzero()[0]
        heads = heads[(word[heads] == groups.word[found[holder[heads], NAME]]) & (uses.kind[heads] == Kind.CALL.value)]
        uses.kind[heads[among(groups.before[uses.token[heads]], b"bVnMu*&j")]] = Kind.DEFINITION.value
        for column in ("kind", "access", "arguments", "link", "local", "flow"):
            table[column] = getattr(uses, column)
        for column, tokens in (("receiver", uses.receiver), ("target", uses.target)):
            some = (tokens >= 0).nonzero()[0]
            other = uses.number.take(tokens.take(some))
            table[column][some] = (some - other) * ((other >= 0) & (abs(some - other) <= FARTHEST))
        return table, bounds

    def _holders(self, offsets: Ints) -> Ints:
        """The innermost function around each offset, or else the innermost macro, type or variable; or -1."""
        found = self._found
        holder = self._innermost(self._is_function.nonzero()[0], offsets)
        others = np.isin(found[:, SORT], (Sort.MACRO, Sort.TYPE, Sort.VARIABLE, Sort.ALIAS))
        others &= (found[:, KIND] == Kind.DEFINITION.value) & (
            self._groups.group[found[:, FIRST]] < self._groups.units
        ) | (found[:, SORT] == Sort.TYPE.value)
        outside = (holder < 0).nonzero()[0]
        holder[outside] = self._innermost(others.nonzero()[0], offsets[outside])
        return holder

    def _innermost(self, rows: Ints, offsets: Ints) -> Ints:
        rows = rows[np.lexsort((-self._ends[rows], self._starts[rows]))]
        starts, ends = self._starts[rows], np.append(self._ends[rows], len(self._tokens.text))

        def climb(at: Ints, reach: Ints) -> None:
            short = (ends.take(at) < reach).nonzero()[0]
            while len(short):
                at[short] = outer[at[short]]
                short = short[ends[at[short]] < reach[short]]

        outer = np.arange(len(rows)) - 1
        climb(outer, ends[:-1])
        at = np.arange(-1, len(rows)).repeat(np.diff(offsets.searchsorted(starts), prepend=0, append=len(offsets)))
        climb(at, offsets)
        return np.append(rows, -1).take(at)

    def _literals(self) -> tuple[Table, Ints]:
        tokens, text = self._tokens, self._tokens.text
        angled = np.array([span for span in tokens.includes if text[span[0] - 1] == ord("<")], np.intp).reshape(-1, 2)
        starts = np.concatenate([tokens.literal_starts, angled[:, 0]])
        order = starts.argsort(kind="stable")
        starts, table = starts[order], np.zeros(len(order), LITERAL)
        base = tokens.file_starts[self._file_of(starts)]
        table["start"], table["end"] = starts - base, np.concatenate([tokens.literal_ends, angled[:, 1]])[order] - base
        table["kind"] = np.where(as_array(text)[starts] == ord("/"), Kind.COMMENT.value, Kind.STRING.value)
        return table, starts.searchsorted(tokens.file_starts)

    def _broken(self) -> list[list[Span]]:
        file_starts, function_ends = self._tokens.file_starts, np.sort(self._ends[self._is_function])
        spans = [*self._tokens.dropped]
        spans += [
            (at, self._tokens.file_ends[file_starts.searchsorted(at, "right") - 1]) for at in self._groups.unclosed
        ]
        for at in self._groups.unopened:
            earlier = function_ends[: function_ends.searchsorted(at)][-1:]
            spans.append((max([file_starts[file_starts.searchsorted(at, "right") - 1], *earlier]), at))
        broken: list[list[Span]] = [[] for _ in self._texts]
        ends = np.array(spans, np.intp).reshape(-1, 2)
        files = self._file_of(ends[:, 0])
        for file, (first, last) in zip(files.tolist(), self._line_of(ends, files[:, None]).tolist(), strict=True):
            broken[file].append((first, last))
        return broken
