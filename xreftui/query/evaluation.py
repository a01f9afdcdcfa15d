"""Applying a query to a snapshot.

A term selects whole functions or single references. Selections stay per function for as long as they can, since
there are several times fewer of those.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from xreftui.model.languages import is_prose, language_of
from xreftui.model.reference import CERTAIN, POSSIBLE, Change, Kind, Mark, decode
from xreftui.model.test_paths import is_test
from xreftui.query.alignment import align
from xreftui.query.bodies import Bodies
from xreftui.query.language import CHANGES, KINDS, NAME_TESTS, STATUSES, Query, Term, Test
from xreftui.query.names import Matches, Names, holds
from xreftui.query.text import Needle, TextSearch
from xreftui.runtime.pace import Pace, paced
from xreftui.runtime.printable import plural
from xreftui.runtime.spans import Bools, Ints
from xreftui.store.snapshot import Snapshot
from xreftui.store.store import Store

UNRANKED = 40  # the penalty of a function that a clause keeps for something other than its name


@dataclass
class Selection:
    """A reference is kept if both masks keep it; None keeps all."""

    functions: Bools | None = None
    refs: Bools | None = None
    penalty: Ints | None = None  # per function, where names were matched: the best has the least
    near: bool = False  # a term matched nothing, and near misses stand in
    by_text: bool = False  # bare terms matched the text, for want of functions
    no_functions: bool = False  # has: was asked where no function is known
    no_certainty: bool = False  # is:certain or is:possible was asked of rows that are neither
    kindless: tuple[str, ...] = ()  # kind: was asked, and these files have references of no known kind
    unjudged: list[str] = field(default_factory=list)  # what has: and uses: could not tell, for want of source
    refusal: str | None = None  # one of them could tell nothing at all

    @property
    def remarks(self) -> list[str]:
        """How the query was read, where that is not as written."""
        near = [self.refusal] if self.refusal else [*self.unjudged]
        near += ["no name matches, so these are near misses"] * self.near
        near += ["no functions are known, so has: keeps nothing; a checkout (--root) gives them"] * self.no_functions
        near += [
            "these rows were found by name alone; a qualified name, --at or callers tell what each means"
        ] * self.no_certainty
        if files := self.kindless:
            which = files[0] + (f" and {plural(len(files) - 1, 'other file')}" if files[1:] else "")
            near.append(f"kind: cannot judge the references in {which}: the language is not one that xreftui reads")
        return near + ["no functions here, so the filter matches the text"] * self.by_text

    def keep_only(self, refs: Bools) -> None:
        self.refs = refs if self.refs is None else self.refs & refs

    def mask(self, snapshot: Snapshot) -> Bools:
        """Per reference: whether it is kept."""
        kept = np.ones(snapshot.count, np.bool_) if self.functions is None else self.functions[snapshot.function]
        return kept if self.refs is None else kept & self.refs


class _Kept(NamedTuple):
    mask: Bools
    per_ref: bool = False
    matches: Matches | None = None


class Searches:
    """What evaluation keeps from one query to the next."""

    def __init__(self, store: Store) -> None:
        self.names = Names(store.functions)
        self.texts = TextSearch(store.texts)
        self.lower_paths: list[str] = []
        self.is_test = cache(is_test)


def to_do(marks: Ints, changes: Ints) -> Bools:
    """Which references are still to be dealt with."""
    return np.asarray(((marks == Mark.NONE) | (marks == Mark.RECHECK)) & (changes != Change.FIXED))


@dataclass
class Evaluation:
    snapshot: Snapshot
    searches: Searches
    near_misses: bool = False
    functions_pending: bool = False  # a checkout may yet give functions to listings that have none
    check: Callable[[], None] = lambda: None  # raises to abandon the work
    labels: tuple[Ints, list[str]] | None = (
        None  # each reference's label, if names are to match those and not functions
    )
    bodies: Bodies = field(default_factory=Bodies)

    def select(self, query: Query) -> Selection:
        selection = Selection()
        for clause in sorted(query.clauses, key=_may_read_source):  # last, when there is least to read
            parts = [self._term(term, selection) for term in clause]
            if self.near_misses and not any(part.mask.any() for part in parts):
                parts = [self._near(term) or part for term, part in zip(clause, parts, strict=True)]
                selection.near |= any(part.mask.any() for part in parts)
            self._rank(selection, [part.matches for part in parts if part.matches])
            kept = reduce(self._either, parts)
            if kept.per_ref:
                selection.keep_only(kept.mask)
            else:
                selection.functions = kept.mask if selection.functions is None else selection.functions & kept.mask
        return selection

    def _rank(self, selection: Selection, found: list[Matches]) -> None:
        if found:
            penalty = np.full(len(self.snapshot.function_file), UNRANKED, np.int32)
            for ids, penalties in found:
                penalty[ids] = np.minimum(penalty[ids], penalties) if len(found) > 1 else penalties
            selection.penalty = penalty if selection.penalty is None else selection.penalty + penalty

    def _either(self, one: _Kept, other: _Kept) -> _Kept:
        if one.per_ref == other.per_ref:
            return _Kept(one.mask | other.mask, one.per_ref)
        return _Kept(self._per_ref(one) | self._per_ref(other), True)

    def _per_ref(self, kept: _Kept) -> Bools:
        return kept.mask if kept.per_ref else kept.mask[self.snapshot.function]

    def _term(self, term: Term, selection: Selection) -> _Kept:
        snapshot = self.snapshot
        if term.test in (Test.HAS, Test.USES):
            selection.no_functions = not (self.functions_pending or snapshot.has_functions.any())
            return _Kept(self._by_words_in_function(term, selection))
        if term.test in NAME_TESTS:
            kept = self._named(term, selection)
        elif term.test is Test.PATH:
            kept = _Kept(self._in_path(term)[snapshot.function_file])
        elif term.test is Test.TEXT or (term.test is Test.REGEX and re.fullmatch(r"\w+", term.value)):
            kept = _Kept(self._holding(Needle(term.value, term.ignores_case)), True)
        elif pattern := term.pattern:
            kept = _Kept(self.searches.texts.holding(pattern, snapshot.count, self.check), True)
        elif term.test is Test.IS and term.value == "test":
            kept = _Kept(self._files_where(self.searches.is_test)[snapshot.function_file])
        elif term.test is Test.IS and term.value == "import":
            kept = _Kept(snapshot.where(lambda detail: detail.is_import), True)
        elif term.test is Test.IS and term.value == "public":
            kept = _Kept(snapshot.where(lambda detail: detail.is_public), True)
        elif term.test is Test.ACCESS:
            kept = _Kept(snapshot.where(lambda detail: detail.access == term.value), True)
        elif term.test is Test.IS and term.value in (CERTAIN, POSSIBLE):
            kept = _Kept(snapshot.where(lambda detail: detail.certainty == term.value), True)
            selection.no_certainty = snapshot.count > 0 and not any(one.certainty for one in snapshot.details)
        elif term.test is Test.KIND:
            kept = _Kept(snapshot.kind == KINDS[term.value], True)
            selection.kindless = self._kindless()
        elif term.test is Test.RULE:
            kept = _Kept(snapshot.where(lambda detail: _is_rule(term, detail.rule)), True)
        elif term.test is Test.SEVERITY:
            kept = _Kept(snapshot.where(lambda detail: detail.severity == term.value), True)
        else:
            kept = _Kept(self._in_state(term.value), True)
        return _Kept(~kept.mask, kept.per_ref) if term.negated else kept

    def _kindless(self) -> tuple[str, ...]:
        snapshot, store = self.snapshot, self.snapshot.store
        files = np.zeros(len(snapshot.file_listing), np.bool_)
        files[snapshot.function_file[snapshot.function[snapshot.kind == Kind.UNKNOWN.value]]] = True
        paths = dict.fromkeys(filter(None, map(store.best_path, files.nonzero()[0].tolist())))
        return tuple(path for path in paths if not language_of(path).grammar and not is_prose(path))

    def _holding(self, needle: Needle) -> Bools:
        return self.searches.texts.holding(needle, self.snapshot.count, self.check)

    def _of(self, matches: Matches) -> _Kept:
        mask = np.zeros(len(self.snapshot.function_file), np.bool_)
        mask[matches.ids] = True
        return _Kept(mask, matches=matches)

    def _near(self, term: Term) -> _Kept | None:
        if term.test is not Test.FUZZY or term.negated or self.labels:
            return None
        return self._of(self.searches.names.near_misses(term, len(self.snapshot.function_file), self.check))

    def _named(self, term: Term, selection: Selection) -> _Kept:
        snapshot = self.snapshot
        if self.labels:
            return _Kept(
                np.array([_fits(term, label) for label in self.labels[1]], np.bool_).take(self.labels[0]), True
            )
        kept = self._of(self.searches.names.search(term, len(snapshot.function_file), self.check))
        bare = ~snapshot.has_functions & np.array([listing.count > 0 for listing in snapshot.listings], np.bool_)
        if snapshot.has_functions.any():  # the sections of one answer count as one listing
            bare &= ~np.array([listing.placed for listing in snapshot.listings], np.bool_)
        if self.functions_pending or not bare.any():
            return kept
        in_text = self._holding(Needle(term.value, term.ignores_case)) & snapshot.of_listings(bare)[snapshot.function]
        if term.test not in (Test.FUZZY, Test.SUBSTRING):
            pace = Pace()
            for ref in np.flatnonzero(in_text).tolist():
                text = decode(snapshot.store.texts[ref]).strip()
                in_text[ref] = holds(term.test, term.value, text.lower() if term.ignores_case else text)
                pace.breathe()
        selection.by_text |= bool(in_text.any() or not snapshot.has_functions.any())
        return _Kept(self._per_ref(kept) | in_text, True, kept.matches)

    def _in_path(self, term: Term) -> Bools:
        paths, lower = self.snapshot.store.paths[: len(self.snapshot.file_listing)], self.searches.lower_paths
        lower += [(path or "").lower() for path in paths[len(lower) :]]
        value = term.value
        found = np.array([value in (path or "") for path in (lower if term.ignores_case else paths)], np.bool_)
        for file, path in self.snapshot.current_paths.items():
            if path != paths[file] and value in (path.lower() if term.ignores_case else path):
                found[file] = True
        return found | self._files_where(glob.is_in) if (glob := term.pattern) else found

    def _files_where(self, test: Callable[[str], bool]) -> Bools:
        """Per file, by its best known path."""
        snapshot = self.snapshot
        paths = enumerate(snapshot.store.paths[: len(snapshot.file_listing)])
        return np.array([test(snapshot.current_paths.get(file) or path or "") for file, path in paced(paths)], np.bool_)

    def _in_state(self, state: str) -> Bools:
        snapshot = self.snapshot
        if state in STATUSES:
            return np.asarray(snapshot.status == STATUSES[state])
        if state in CHANGES:
            return np.asarray(snapshot.change == CHANGES[state])
        if state == "noted":
            return np.isin(np.arange(snapshot.count), snapshot.noted)
        if state == "todo":
            return to_do(snapshot.mark, snapshot.change)
        return np.asarray(snapshot.mark == Mark[state.upper()])

    def _by_words_in_function(self, term: Term, selection: Selection) -> Bools:
        """Per function. Rows show that it has a word, but that it lacks one only if the word's uses are listed."""
        snapshot = self.snapshot
        having = self._having(term)
        unknown = np.zeros_like(having)
        if not self._is_listed(term):
            still_kept = np.zeros_like(having)
            still_kept[snapshot.function[selection.mask(snapshot)]] = True
            undecided = still_kept & snapshot.is_function & ~having
            in_source, unknown = self.bodies.search(snapshot, term, np.flatnonzero(undecided), self.check)
            is_in_some_row = bool(self._holding(Needle(term.value, term.ignores_case, whole_word=True)).any())
            if unknown.any() and not self.functions_pending:
                _remark_on_unknown(selection, term, unknown, undecided, is_in_some_row)
            if is_in_some_row:  # as in a listing of `grep -E 'lock|unlock'`, which does not say what it sought
                unknown = np.zeros_like(having)
            having |= in_source
        return (~having & ~unknown if term.negated else having) & snapshot.is_function

    def _is_listed(self, term: Term) -> bool:
        """Whether the word was searched for. A listing's inferred symbol may be only a word that its rows share."""
        listings = [listing for listing in self.snapshot.listings if not (listing.inferred or listing.calls)]
        return any(term.value in listing.symbols for listing in listings)

    def _having(self, term: Term) -> Bools:
        """Per function: whether it, or the same function in another listing, has a reference with the word."""
        snapshot = self.snapshot
        having = np.zeros(len(snapshot.function_file), np.bool_)
        refs = np.flatnonzero(self._holding(Needle(term.value, term.ignores_case, whole_word=True)))
        if term.test is Test.USES:
            refs = refs[~np.isin(snapshot.kind[refs], (Kind.COMMENT, Kind.STRING))]
        having[snapshot.function[refs]] = True
        if len(snapshot.listings) > 1:
            for namesakes in twins(snapshot):
                having[namesakes] = having[namesakes].any()
        return having


def _may_read_source(clause: tuple[Term, ...]) -> bool:
    return any(term.test in (Test.HAS, Test.USES) for term in clause)


def _remark_on_unknown(selection: Selection, term: Term, unknown: Bools, asked: Bools, by_rows: bool) -> None:
    spelt, functions = f"{'!' * term.negated}{term.test.value}:{term.value}", plural(int(unknown.sum()), "function")
    if by_rows:
        selection.unjudged.append(f"{spelt} goes by the listed rows for {functions} whose source is not at hand")
    elif term.negated and np.array_equal(unknown, asked):
        selection.refusal = (
            f"{spelt} cannot be judged: no row has {term.value}, and the functions' source is not at hand; "
            f"give --root, or list the uses of {term.value} too"
        )
    else:
        selection.unjudged.append(f"{spelt} leaves out {functions} whose source is not at hand")


def _fits(term: Term, name: str) -> bool:
    if term.test is Test.FUZZY:
        return align(term.value, name, 0) is not None
    name = name.lower() if term.ignores_case else name
    return any(holds(term.test, term.value, part) for part in (name, re.split(r"::|\.", name)[-1]))


def _is_rule(term: Term, rule: str | None) -> bool:
    """The whole rule in any case, or a glob such as `F4*`. gcc's `-W` may be left out."""
    names = (rule.lower(), rule.removeprefix("-W").lower()) if rule else ()
    return any(fnmatchcase(name, term.value.lower()) for name in names)


def twins(snapshot: Snapshot) -> list[list[int]]:
    """The sets of ids that stand for one function of one file, seen in different listings."""
    store, pace = snapshot.store, Pace()
    by_path: dict[str | None, list[int]] = {}
    for file in range(len(snapshot.file_listing)):
        by_path.setdefault(store.best_path(file), []).append(file)
    shared = np.zeros(len(snapshot.file_listing), np.bool_)
    shared[[file for files in by_path.values() if len(files) > 1 for file in files]] = True
    functions = store.functions
    same: dict[tuple[str | None, str | None, int], list[int]] = {}
    for function in np.flatnonzero(shared[snapshot.function_file] & snapshot.named).tolist():
        path = store.best_path(int(snapshot.function_file[function]))
        same.setdefault((path, functions.bare_name(function), int(functions.line[function])), []).append(function)
        pace.breathe()
    return [ids for ids in same.values() if len(ids) > 1]
