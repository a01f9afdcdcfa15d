"""The calls into a function, and those out of it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xreftui.model.languages import language_of
from xreftui.model.question import Inquiry
from xreftui.model.reference import Kind
from xreftui.navigate.calls.unread_languages import unread_callers
from xreftui.navigate.meaning.dialects import EXPORTING
from xreftui.navigate.meaning.entities import Entity, File, Sureness
from xreftui.navigate.meaning.linker import Linker, Tie
from xreftui.navigate.meaning.pointers import Pointer, is_called
from xreftui.source.unread import hiding_lines
from xreftui.syntax.tree import Flow, Link, Sort, Trait

MOST_GUESSES = 12  # callees of a call on an object of unknown type; if there are more, none is named
_MOST_FILES_GUESSED_FROM = 60
_NAME = re.compile(r"#?[\w$][\w$:.-]*[?!]?")
_IMPORT = re.compile(rb"\s*(?:from|import|use|using|export|pub use)\b")
_PROPERTY = re.compile(rb"@(?:\w+\.)?(?:cached_)?property\b|\bget\s+$")


class Call(NamedTuple):
    file: File
    at: int  # the use
    callee: Entity | None  # None if it is outside the checkout, or if too many may be meant
    tie: Tie
    via: str | None = None
    is_call: bool = True  # or else the function is only handed to something that may call it

    @property
    def caller(self) -> Entity | None:
        return self.file.holder(self.file.use(self.at))


class Indirect(NamedTuple):
    """One half of some indirect calls: a call through a pointer, or with `stored`, a function put in one."""

    pointer: Pointer
    file: File
    at: int
    stored: Entity | None = None

    def calling(self, function: Entity) -> list[Call]:
        """The call, unless its arguments do not fit."""
        use = self.file.use(self.at)
        fits = not self.file.is_c or use.kind is not Kind.CALL or not function.most or function.takes(use.arguments)
        return [Call(self.file, self.at, function, Tie(False, is_sole=True), self.pointer.name)] * fits


class Graph:
    """Without `guesses`, it has only the calls that are certain."""

    def __init__(self, linker: Linker, inquiry: Inquiry, *, guesses: bool = True) -> None:
        self._linker, self._program, self._inquiry, self._guesses = linker, linker.program, inquiry, guesses
        self.put_off: list[Indirect] | None = None  # if it is a list, indirect calls are noted there and not followed

    def through(self, half: Indirect) -> list[Call]:
        if self.put_off is not None:
            self.put_off.append(half)
            return []
        pointers, pointer = self._linker.pointers, half.pointer
        if half.stored:
            sites = (Indirect(pointer, file, at) for file, at in pointers.calls_through(pointer))
            return [call for site in sites for call in site.calling(half.stored)]
        stored = dict.fromkeys(one.function for one in pointers.stored_in(pointer))
        return [call for function in stored for call in half.calling(function)]

    def callers(self, target: Entity) -> Iterator[Call]:
        paths = self._program.paths(target.name)
        for spot in unread_callers(self._program.index, paths, language_of(target.file.path).grammar):
            self._inquiry.report_blind_spot(spot)
        if target.is_data:
            self._report_hidden(target.name, paths)
            through = self._linker.pointers.calls_through(Pointer.of(target))
            yield from (
                Call(file, at, target, self._linker.tie(file, at, target) or Tie(False)) for file, at in through
            )
            return
        for call in self.uses(target):
            if call.is_call:
                yield call
            elif self._guesses:
                yield from self._handed_on(call.file, call.at, target, call.tie)

    def uses(self, target: Entity) -> Iterator[Call]:
        """All that may name a function, be they calls or not."""
        for file, word in self._places(target):
            if self._inquiry.cancelled.is_set():
                return
            for at in file.using(word):
                if (use := file.use(at)).local or not (tie := self._linker.tie(file, at, target)):
                    continue
                is_call = use.kind is Kind.CALL or self._runs(file, at, target)
                # Of an unknown object, a member that is not handed on is far likelier a field.
                is_field = use.flow is Flow.NONE or (file.is_c and use.link is not Link.SCOPE)
                if is_call or not (is_field and self._linker.resolver.meaning(file, at).is_open):
                    yield Call(file, at, target, tie, tie.via_name, is_call)

    def _places(self, target: Entity) -> Iterator[tuple[File, str]]:
        """The files that may name it, each with the name."""
        linker, program, own = self._linker, self._program, target.file
        words = [target.name]
        if owner := linker.kinship.constructed(target):
            heirs = linker.kinship.heirs(owner, target)
            words += ["new"] if own.dialect.family == "ruby" else [one.name for one in heirs]
        for word in filter(_NAME.fullmatch, dict.fromkeys(words)):
            paths = [path for path in program.paths(word.lstrip("#")) if self.may_name(path, target)]
            self._report_hidden(word.lstrip("#"), paths)
            yield from ((file, word) for file in program.of_family(paths, own.dialect.family))
        if not own.is_c and not linker.scopes.is_member(named := owner or target):
            yield from linker.scopes.modules.other_names(named)

    def _report_hidden(self, word: str, paths: list[str]) -> None:
        self._program.index.report_hidden_words(paths, [word], self._inquiry)

    def may_name(self, path: str, target: Entity) -> bool:
        """False where the path alone rules it out."""
        includes = self._linker.scopes.includes
        return not (target.file.is_c and includes.is_private(target)) or includes.may_share_unit(path, target.file.path)

    def calls_of_undefined(self, word: str, namesakes: Sequence[Entity] = ()) -> Iterator[Call]:
        """Of a function from outside the checkout, or of one that a macro makes. The checkout has `namesakes`."""
        for file in self._program.of_family(self._program.paths(word), ""):
            rivals = [namesake for namesake in namesakes if namesake.file.dialect.family == file.dialect.family]
            for at in file.using(word):
                if (use := file.use(at)).kind is not Kind.CALL or use.local:
                    continue
                meaning = self._linker.resolver.meaning(file, at)
                if not rivals or (use.link is Link.NONE and not meaning.is_open and not meaning.candidates):
                    yield Call(file, at, None, Tie(not meaning.is_open))

    def _runs(self, file: File, at: int, target: Entity) -> bool:
        """Whether a use with no parentheses runs it: a decorator, a property, or a macro that renames it."""
        use, holder = file.use(at), file.holder(file.use(at))
        if target.sort is Sort.MACRO:
            return not target.has(Trait.CALLABLE) and not file.source.text_at(use.line).lstrip().startswith(
                (b"#if", b"#un", b"#el")
            )
        if holder and holder.sort is Sort.MACRO:
            return not holder.has(Trait.CALLABLE) and file.held_by(holder) == [at]
        if not file.dialect.dynamic:
            return file.arguments(at) is not None and self._linker.kinship.constructed(target) is not None
        if use.link is not Link.NONE and _is_property(target):
            return True
        return bool(re.search(rb"@(?:\w+\.)*$", file.source.text_at(use.line)[: use.column])) and use.flow is Flow.NONE

    def _handed_on(self, file: File, at: int, target: Entity, tie: Tie) -> Iterator[Call]:
        """The calls through where a use stores a function; failing those, the use itself."""
        use, pointers = file.use(at), self._linker.pointers
        if not target.is_function or (_IMPORT.match(file.source.text_at(use.line)) and use.flow is not Flow.PASSED):
            return
        if (pointer := pointers.holding(file, at)) and (through := self.through(Indirect(pointer, file, at, target))):
            yield from through
            return
        other = file.use(use.target).name if use.target >= 0 else ""
        if use.flow is Flow.PASSED:
            via = None if re.fullmatch(EXPORTING, other) else f"passed to {other}"
        elif (holder := file.holder(use)) or pointer:
            name = pointer.name if pointer else other
            via = f"stored in {name}" if name else "named" if holder and holder.is_code else None
        else:
            via = None
        if via:
            yield Call(file, at, target, tie._replace(is_certain=False, overloads=()), via, is_call=False)

    def callees(self, caller: Entity) -> Iterator[Call]:
        file, linker = caller.file, self._linker
        if spot := hiding_lines(file.source, caller.first_line, caller.last_line):
            self._inquiry.report_blind_spot(spot)
        uses = [at for at in file.held_by(caller) if not file.use(at).local]
        calls = [at for at in uses if is_called(file, at)]
        self._program.look_up({file.use(at).name for at in calls}, defining=True)
        for at in uses:
            if self._inquiry.cancelled.is_set():
                return
            if at in calls:
                yield from self._called(file, at)
            elif (count := file.arguments(at)) is not None:
                for one in linker.kinship.targets(linker.resolver.meaning(file, at), called=True, arguments=count):
                    if linker.kinship.constructed(one):
                        yield Call(file, at, one, linker.tie(file, at, one) or Tie(False))
            elif (caller.sort is Sort.MACRO and len(uses) == 1) or file.dialect.dynamic:
                meaning = linker.resolver.meaning(file, at)
                for one in linker.kinship.targets(meaning, called=False):
                    if one.is_code and self._runs(file, at, one):
                        yield Call(file, at, one, linker.tie(file, at, one) or Tie(False))

    def _called(self, file: File, at: int) -> Iterator[Call]:
        linker, use = self._linker, file.use(at)
        meaning = linker.resolver.meaning(file, at)
        if use.name.endswith("_cast") and not meaning.candidates:
            return
        if not self._guesses and meaning.sureness is not Sureness.ONE:
            return
        if meaning.sureness is not Sureness.ONE or not meaning.candidates:  # its definition may have been missed
            self._report_hidden(use.name, self._program.paths(use.name, defining=True))
        is_common = meaning.is_open and len(self._program.paths(use.name, defining=True)) > _MOST_FILES_GUESSED_FROM
        found = [] if is_common else linker.candidates(file, at, called=True)
        direct = [one for one in found if not one.is_data]
        if meaning.is_open and len(direct) > MOST_GUESSES:
            direct = []
        calls = [
            Call(file, at, one, linker.tie(file, at, one) or Tie(not meaning.is_open and one.is_type)) for one in direct
        ]
        if self._guesses:
            for base in meaning.candidates if meaning.classes else ():
                others = (one for one in linker.kinship.overriders(base) if linker.kinship.may_run(one, meaning))
                calls += [Call(file, at, one, Tie(False, is_sole=True), base.qualified) for one in others]
            if not is_common and (pointer := linker.pointers.at(file, at)):
                calls += self.through(Indirect(pointer, file, at))
        if not calls and use.kind is Kind.CALL:
            sole = found[0] if len(found) == 1 else None
            calls = [Call(file, at, sole, Tie(not meaning.is_open and len(found) < 2, is_sole=True))]
        yield from calls


def _is_property(one: Entity) -> bool:
    text_at = one.file.source.text_at
    head = b"\n".join(
        [*map(text_at, range(min(one.first_line, one.line - 1), one.line)), text_at(one.line)[: one.column]]
    )
    return bool(_PROPERTY.search(head))
