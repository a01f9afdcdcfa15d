"""Finds the few invocations that may make a name, by the words that the index keeps."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import combinations

from xreftui.languages.c.meaning.macros.fragments import ENDINGS
from xreftui.languages.c.meaning.macros.invocations import Invocation, declaring, invocation_at
from xreftui.languages.c.meaning.written import head_of, lowered, row_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.program import Role
from xreftui.syntax.tree import NOWHERE, Sort, Trait

Site = tuple[File, Invocation]
IsWanted = Callable[[str], bool]  # of a path

# Where pasting may have joined two parts of a name.
_SEAM = re.compile(r"(?<=_)|(?=_)|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\D)(?=\d)|(?<=\d)(?=\D)")
_MOST_SEAMS = 24
_NAMES_KEPT = 4096
_FEW = 8  # files, which are read sooner than ruled out


@lru_cache(_NAMES_KEPT)
def parts_of_name(name: str) -> tuple[str, ...]:
    """The words that an invocation may give for it, the longest first: all that lies between two of its seams."""
    seams = sorted({0, len(name), *(seam.start() for seam in _SEAM.finditer(name))})
    seams = seams if len(seams) <= _MOST_SEAMS else [*seams[: _MOST_SEAMS // 2], *seams[-_MOST_SEAMS // 2 :]]
    parts = dict.fromkeys(name[start:end] for start, end in combinations(seams, 2))
    return tuple(sorted((part for part in parts if part.strip("_") and part.isidentifier()), key=len, reverse=True))


class Search:
    def __init__(self, semantics: Semantics) -> None:
        self._semantics, self._program = semantics, semantics.program

    def declaring(self, name: str, is_wanted: IsWanted) -> Iterator[list[Site]]:
        """In rounds, by the part of the name that they are given. The likeliest come first."""
        program, parts = self._program, parts_of_name(name)
        program.look_up(parts, Role.ARGUMENT)
        for part in parts:
            paths = [path for path in program.having(part, Role.ARGUMENT) if is_wanted(path)]
            is_enough = part == name or self._can_be_made(name, {part})
            if len(paths) > _FEW and not is_enough:
                paths = [path for path in paths if self._can_be_made(name, self._given_in(path, parts))]
            yield [(file, i) for file, i in self._invocations(paths) if part in i.words]
            if is_enough:
                yield list(self._of_lists(part, is_wanted))
        if re.search(r"\d", name):  # numbers are no words of the index
            paths = sorted({path for part in parts for path in program.having(part, Role.PASTED) if is_wanted(path)})
            yield [(f, i) for f, i in self._invocations(paths) if any(w.isdigit() and w in name for w in i.words)]

    def of_macros_defining(self, name: str) -> Iterator[Site]:
        """The invocations of the macros whose bodies define a function of that name, and of those that invoke them."""
        macros: dict[str, None] = {}
        for file in self._program.files_among(self._program.having(name, Role.PASTED), "c"):
            words = [name]
            for word in words:
                calls = (use for use in map(lowered(file).used, file.syntax.using(word)) if use.arguments is not None)
                holders = (file.holder(call.at) for call in calls if not call.is_pasted)
                words += {h.name: None for h in holders if h and h.sort is Sort.MACRO and h.name not in words}
            macros.update(dict.fromkeys(words[1:]))
        paths = sorted({path for macro in macros for path in self._program.having(macro)})
        sites = ((file, invocation) for file, invocation in self._invocations(paths) if invocation.enum is None)
        # A list that is included may invoke the macros of its includer.
        return ((f, i) for f, i in sites if i.name in macros or (i.is_include and any(map(f.named, macros))))

    def files_pasting(self, piece: str) -> list[str]:
        """Those that have a macro which pastes the piece on, be it through other macros of the same file."""
        macros: set[str] = set()
        for pasted in filter(str.isidentifier, {piece, piece.strip("_")}):
            for file in self._program.files_among(self._program.having(pasted, Role.PASTED), "c"):
                words = [pasted]
                for word in words:
                    holders = filter(None, map(file.holder, file.syntax.using(word)))
                    words += {h.name: None for h in holders if h.sort is Sort.MACRO and h.name not in words}
                macros.update(words[1:])
        return sorted({path for macro in macros for path in self._program.having(macro)})

    def given(self, word: str, own_path: str) -> Iterator[Site]:
        paths = dict.fromkeys([own_path, *self._program.having(word, Role.ARGUMENT)])
        return ((file, invocation) for file, invocation in self._invocations(paths) if word in invocation.words)

    def _invocations(self, paths: Iterable[str]) -> Iterator[Site]:
        return ((file, i) for file in self._program.files_among(paths, "c") for i in declaring(self._semantics, file))

    def _given_in(self, path: str, parts: Iterable[str]) -> set[str]:
        return {part for part in parts if path in self._program.having(part, Role.ARGUMENT)}

    def _can_be_made(self, name: str, given: set[str]) -> bool:
        parts = parts_of_name(name)
        self._program.look_up(parts, Role.PASTED)
        pasted = frozenset(part for part in parts if self._program.having(part, Role.PASTED))
        return _is_row_of(name, frozenset(given), pasted)

    # Lists

    def _of_lists(self, item: str, is_wanted: IsWanted) -> Iterator[Site]:
        """The invocations of the macros and fragments that list a word."""
        for listing in sorted({*self._macros_listing(item), *self._fragments_listing(item)}):
            for file, invocation in self._invocations(filter(is_wanted, self._program.having(listing))):
                if listing in invocation.words or invocation.name.rpartition("/")[2] == listing:
                    yield file, invocation

    def _macros_listing(self, item: str) -> Iterator[str]:
        for file in self._program.files_among(self._program.having(item, Role.ARGUMENT), "c"):
            for call in (file.uses[at].target for at in file.syntax.using(item)):
                macro = file.holder(call) if call != NOWHERE else None
                if macro and macro.sort is Sort.MACRO and _is_item(macro, call):
                    yield macro.name

    def _fragments_listing(self, item: str) -> Iterator[str]:
        fragments = self._fragments
        if len(fragments) > _FEW:
            fragments = fragments.intersection(self._program.having(item, Role.DEFINED))
        texts = ((path, self._program.manifest(path, bytes) or b"") for path in fragments)
        return (path.rpartition("/")[2] for path, text in texts if item.encode() in text)

    @cached_property
    def _fragments(self) -> set[str]:
        return {path for path in self._program.paths if path.endswith(ENDINGS)}

    # Uses

    def pasting_in(self, file: File, name: str) -> Iterator[Site]:
        """Those in one file that are given a part of the name, of which pasting can make the whole."""
        written = {part for part in parts_of_name(name)[1:] if file.syntax.using(part)}
        sites = (
            [(file, i) for i in declaring(self._semantics, file) if not written.isdisjoint(i.words)] if written else []
        )
        sites += _calls_given(file, written, None)
        return (site for site in sites if self._can_be_made(name, written & site[1].words))

    def pasting_in_bodies(self, name: str, is_wanted: IsWanted, *, is_thorough: bool) -> Iterator[Site]:
        """Those of the macros that paste its beginning or its end on."""
        program = self._program
        ends = [part for part in parts_of_name(name)[1:] if name.startswith(part) or name.endswith(part)]
        program.look_up(ends, Role.PASTED)
        ends = [
            end
            for end in ends
            if program.having(end, Role.PASTED) and (is_thorough or self._has_rest(name, end, is_wanted))
        ]
        pasted = dict.fromkeys(self._macros_pasting(name, ends))
        for macro, argument in (pair for pair in pasted if pair[1].isidentifier()):
            paths = set(program.having(macro)).intersection(program.having(argument))
            for file in program.files_among(sorted(filter(is_wanted, paths)), "c"):
                yield from _calls_given(file, {argument}, macro)

    def pasting_number(self, name: str) -> Iterator[str]:
        """The macros that make the name of a number, where a file that names them has that number."""
        program, ends = self._program, [part for part in parts_of_name(name) if part != name]
        for macro, argument in dict.fromkeys(self._macros_pasting(name, ends) if re.search(r"\d", name) else ()):
            given = re.compile(rb"[(,]\s*%b\s*[,)]" % argument.encode())
            if argument[0].isdigit() and any(given.search(program.catalog.text(p)) for p in program.having(macro)):
                yield macro

    def _has_rest(self, name: str, end: str, is_wanted: IsWanted) -> bool:
        """Whether a wanted file has all the rest of the name as one word."""
        rest = name.removeprefix(end) if name.startswith(end) else name.removesuffix(end)
        return rest.isidentifier() and any(map(is_wanted, self._program.having(rest)))

    def _macros_pasting(self, name: str, ends: list[str]) -> Iterator[tuple[str, str]]:
        """Each with the argument of which it makes the name."""
        for end in ends:
            for file in self._program.files_among(self._program.having(end, Role.PASTED), "c"):
                holders = dict.fromkeys(file.holder(at) for at in file.syntax.using(end))
                for macro in (holder for holder in holders if holder and holder.sort is Sort.MACRO):
                    yield from ((macro.name, argument) for argument in _arguments_for(macro, end, name))


@lru_cache(_NAMES_KEPT)
def _is_row_of(name: str, given: frozenset[str], pasted: frozenset[str]) -> bool:
    """Whether it is a row of such words, with an argument among them. Numbers and underscores may come between."""
    with_argument, without = set[int](), {0}  # the lengths of the beginnings that are
    for start in range(len(name)):
        fillers = [name[start]] if name[start] in "_0123456789" else []
        for word in (*given, *pasted, *fillers) if start in with_argument or start in without else ():
            if name.startswith(word, start):
                (with_argument if word in given or start in with_argument else without).add(start + len(word))
    return len(name) in with_argument


def _is_item(macro: Entity, call: int) -> bool:
    """Of `#define COLOURS(each) each(RED)`, or of a macro that is nothing but lines of invocations."""
    is_parameter = any(macro.file.entity(at).is_local for at in macro.file.syntax.defining(macro.file.uses[call].name))
    return is_parameter or (not macro.has(Trait.CALLABLE) and row_of(macro).last_line > row_of(macro).first_line)


def _arguments_for(macro: Entity, end: str, name: str) -> Iterator[str]:
    """What a parameter must be for a chain of `##` in a macro's body, which has the word `end`, to give the name."""
    head = head_of(macro)
    parameters = {head.words[parameter.start] for parameter in head.parameters}
    for chain in re.findall(r"\w+(?: ## \w+)+", " ".join(head.words)) if end not in parameters else ():
        pieces = chain.split(" ## ")
        pattern = "".join(r"(\w+)" if piece in parameters else re.escape(piece) for piece in pieces)
        is_simple = end in pieces and sum(piece in parameters for piece in pieces) <= 3
        if is_simple and (match := re.fullmatch(pattern, name)):
            yield from match.groups()


def _calls_given(file: File, words: set[str], callee: str | None) -> Iterator[Site]:
    """Those in functions and initialisers that have one of the words for an argument. Their scope is their holder."""
    for at in (at for word in sorted(words) for at in file.syntax.using(word)):
        use, holder = file.uses[at], file.holder(at)
        if (
            use.target == NOWHERE
            or lowered(file).used(at).is_local
            or holder is None
            or holder.sort not in (Sort.FUNCTION, Sort.VARIABLE)
        ):
            continue
        call = file.uses[use.target]
        is_wanted = (
            call.arguments is not None and callee in (None, call.name) and call.offset > holder.definition.offset
        )
        if is_wanted and (invocation := invocation_at(file, call.offset, holder.at)):
            yield file, invocation._replace(specifiers="", body=0, is_initialised=False)
