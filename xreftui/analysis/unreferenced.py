"""Functions that can be deleted: nothing uses them, but for other such functions.

Doubt counts as a use. A possible call is one, and so are a string with the name, a line that could not be parsed, and
a file with no grammar, unless it is prose. An import or an export is none.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from fnmatch import fnmatchcase
from itertools import chain, groupby
from typing import NamedTuple

from xreftui.analysis.by_meaning import unrecorded
from xreftui.analysis.by_name import unclassified_warning
from xreftui.analysis.context import Context
from xreftui.analysis.entry_points import is_mere_export, registering_annotation, why_called_unnamed
from xreftui.analysis.findings import at_definition
from xreftui.analysis.hits import hit_of
from xreftui.analysis.reflection import computing
from xreftui.checkout.paths.ignore import why_no_files
from xreftui.index.index import Index
from xreftui.languages.table import conventions_of, test_names
from xreftui.languages.testing import head_of
from xreftui.model.blind_spots import ABSENT_SUBMODULE, BlindSpot
from xreftui.model.errors import XreftuiError
from xreftui.model.languages import is_code, is_prose, language_of
from xreftui.model.question import Hit, Inquiry
from xreftui.model.reference import Detail, Kind
from xreftui.model.test_paths import is_test
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.overrides import overridden, overriders
from xreftui.semantics.symbols import symbol_of
from xreftui.semantics.usages import Usage, usages_by_file, usages_in
from xreftui.source.unread import hiding_words
from xreftui.syntax.tree import Sort, Trait

Lend = Callable[[], AbstractContextManager[Context | None]]


class _Function(NamedTuple):
    """One that outlasts the resolver which found it."""

    path: str
    at: int


def unreferenced(
    index: Index, lend: Lend, under: str, inquiry: Inquiry, excepted: Sequence[str]
) -> Iterator[list[Hit]]:
    """A hit for each at or below `under`, a file at a time. `excepted` are globs of names that count as used."""
    paths = index.checkout.files(under)
    if not paths:
        raise XreftuiError(why_no_files(index.checkout.root, under) or f"{under} is outside the checkout")
    readable = [path for path in paths if language_of(path).grammar]
    if not readable:
        inquiry.warn(unclassified_warning(paths, "searched"))
    sweep = _Sweep(lend, inquiry, readable, excepted)
    try:
        sweep.note_one_user_of_each()
        sweep.note_all_users_of_the_rest()
        if unseen := _unseen_parts(index):
            sweep.revive_what_other_files_may_use(unseen)
        hits = list(sweep.hits())
        index.report_hidden_functions(under, inquiry)
    finally:
        inquiry.progress("")
    for _, same in groupby(hits if not inquiry.cancelled.is_set() else (), lambda hit: hit.path):
        yield list({hit.line: hit for hit in same}.values())


def _unseen_parts(index: Index) -> list[BlindSpot]:
    """Those in which not even a word can be sought. A submodule is a project of its own, and does not use this one."""
    unreadable = (index.why_unreadable(path) for path in index.partly_read() if is_code(path))
    spots = (*index.checkout.blind_spots(), *filter(None, unreadable))
    return [spot for spot in spots if spot.cause != ABSENT_SUBMODULE]


class _Sweep:
    """Most functions are settled by their first user, so all the users are sought only for those that are not."""

    def __init__(self, lend: Lend, inquiry: Inquiry, paths: list[str], excepted: Sequence[str]) -> None:
        self._lend, self._inquiry, self._paths, self._excepted = lend, inquiry, dict.fromkeys(paths), excepted
        self._dead: dict[_Function, str] = {}  # as far as is known, with their names
        self._live: set[_Function] = set()
        self._used_by: dict[_Function, set[_Function]] = defaultdict(set)  # what each one uses
        self._first_user: dict[_Function, str] = {}
        self._exported: set[_Function] = set()

    def note_one_user_of_each(self) -> None:
        for context, file in self._files(list(self._paths), "reading functions"):
            for function in map(file.entity, _functions_in(file)):
                self._dead[_key(function)] = function.name
                if self._is_entry_point(context, function):
                    self._revive(_key(function))
                elif (user := next(self._users(context, function), function)) is not function:
                    self._note_use(function, user)

    def note_all_users_of_the_rest(self) -> None:
        for context, function in self._dead_functions("seeking their uses"):
            for user in chain(self._users(context, function), _doubts(context, function)):
                self._note_use(function, user)
                if _key(function) not in self._dead:
                    break

    def revive_what_other_files_may_use(self, unseen: list[BlindSpot]) -> None:
        for spot in unseen:
            self._inquiry.report_blind_spot(spot)
        for _, function in self._dead_functions("weighing what was not read"):
            if not _is_confined_to_its_file(function):
                self._revive(_key(function))

    def hits(self) -> Iterator[Hit]:
        for context, function in self._dead_functions("listing"):
            is_public = _key(function) in self._exported or context.resolver.rules(function.file).is_public(function)
            user = self._first_user.get(_key(function))
            detail = Detail(via=user and f"used only by {user}", is_public=is_public)
            yield hit_of(context, at_definition(function))._replace(detail=detail)

    def _files(self, paths: Sequence[str], activity: str) -> Iterator[tuple[Context, File]]:
        """A context is taken anew for each, so that a resolver which has grown large can be dropped."""
        for done, path in enumerate(paths, 1):
            self._inquiry.progress(f"{activity}: {done:,} of {len(paths):,} files")
            with self._lend() as context:
                if context is None or context.cancelled.is_set():
                    return
                if file := context.program.file(path):
                    yield context, file

    def _dead_functions(self, activity: str) -> Iterator[tuple[Context, Entity]]:
        by_path: dict[str, list[_Function]] = defaultdict(list)
        for function in self._dead:
            by_path[function.path].append(function)
        for context, file in self._files(list(by_path), activity):
            yield from ((context, file.entity(key.at)) for key in by_path[file.path] if key in self._dead)

    def _is_entry_point(self, context: Context, function: Entity) -> bool:
        names = function.name, function.qualified.replace("::", ".")
        if any(fnmatchcase(name, pattern.replace("::", ".")) for name in names for pattern in self._excepted):
            return True
        if function.is_constructor or function.has(Trait.UNSPELLED) or registering_annotation(function):
            return True
        if context.resolver.rules(function.file).is_expression(function) or _is_kept_by_linker(context, function):
            return True
        if function.name == "main" or test_names(context.resolver, function):
            return True
        if is_test(function.file.path) and function.name.startswith("test"):  # a runner may be generated from the text
            return True
        owner = function.parent if function.is_member else None
        may_fit_outside_interface = function.file.dialect.structural and not function.file.dialect.dynamic
        if owner and (not owner.name or (may_fit_outside_interface and not function.name[:1].islower())):
            return True
        return bool(why_called_unnamed(context.resolver, function))

    def _users(self, context: Context, function: Entity) -> Iterator[Entity | None]:
        """The other functions that need it, with None for code outside any. Its own file comes first."""
        resolver, symbol = context.resolver, symbol_of(context.resolver, function)
        in_own_file = usages_in(resolver, function.file, function.name, dict.fromkeys(symbol))
        elsewhere = (usage for _, some in usages_by_file(resolver, symbol, context.cancelled) for usage in some)
        for usage in chain(in_own_file, elsewhere):
            if self._is_use(context, usage, function) and (user := _function_around(usage)) not in symbol:
                yield user
        yield from (twin for twin in symbol if twin is not function and not twin.has(Trait.DECLARATION))
        for relative in (*overridden(resolver, function), *overriders(resolver, function)):
            bodies = [entity for entity in symbol_of(resolver, relative) if not entity.has(Trait.DECLARATION)]
            yield from bodies if bodies else [None]

    def _is_use(self, context: Context, usage: Usage, function: Entity) -> bool:
        use = usage.file.uses[usage.at]
        if use.kind is Kind.COMMENT:
            return False
        if not is_mere_export(context.resolver, usage.file, usage.at):
            return True
        if not use.is_import:
            self._exported.add(_key(function))
        return False

    def _note_use(self, function: Entity, user: Entity | None) -> None:
        if user is None or not user.is_function or user.file.path not in self._paths or _key(user) in self._live:
            self._revive(_key(function))
        else:
            self._used_by[_key(user)].add(_key(function))
            self._first_user.setdefault(_key(function), user.qualified)

    def _revive(self, function: _Function) -> None:
        pending = [function]
        while pending:
            self._live.add(function := pending.pop())
            self._dead.pop(function, None)
            pending += self._used_by.pop(function, ())


def _key(function: Entity) -> _Function:
    return _Function(function.file.path, function.at)


def _is_kept_by_linker(context: Context, function: Entity) -> bool:
    """Its declaration may be the one that says so."""
    resolver, mark = context.resolver, conventions_of(function.file.path).kept_by_linker
    return bool(mark) and any(re.search(mark, head_of(resolver, twin)) for twin in symbol_of(resolver, function))


def _is_confined_to_its_file(function: Entity) -> bool:
    path = function.file.path
    is_static = conventions_of(path).links_by_name and function.has(Trait.STATIC) and not function.is_member
    is_in_header = path.rpartition(".")[2].startswith(("h", "i"))
    return function.is_local or function.has(Trait.PRIVATE) or (is_static and not is_in_header)


def _functions_in(file: File) -> list[int]:
    definitions = file.syntax.definitions
    return [
        at
        for at, d in enumerate(definitions)
        if d.sort is Sort.FUNCTION and d.name and not d.traits & Trait.DECLARATION
    ]


def _function_around(usage: Usage) -> Entity | None:
    holder = usage.file.holder(usage.at)
    return holder if holder and holder.is_function and not holder.has(Trait.DECLARATION) else None


def _doubts(context: Context, function: Entity) -> Iterator[None]:
    """One for each place that may compute its name, and each file that has it where the resolver does not read it."""
    yield from (None for _ in computing(context.resolver, function, in_any_object=False))
    word = function.name.lstrip("#")
    reach = [function.file.path] if function.is_local else context.resolver.rules(function.file).reach(function)
    for path in context.paths_with([word]) if reach is None else reach:
        source = context.catalog.source(path)
        if source is None or hiding_words(source, [word]):
            context.report_hidden_words([word], [path])
            yield None
        elif not is_prose(path):
            roles = {mention.role for _, mention in unrecorded(source, context.program.file(path), word)}
            yield from [None] if roles - {Kind.COMMENT} else []
