"""One level of callers or callees from a code-search server. They are found by name, so few are certain."""

from collections.abc import Iterator
from functools import partial

from xreftui.checkout.paths.words import occurrences
from xreftui.model.question import Hit, Inquiry, Question, Relation
from xreftui.model.reference import CERTAIN, POSSIBLE, Detail, Kind, Symbol
from xreftui.navigate.calls.level import TOP_LEVEL
from xreftui.navigate.names import Name
from xreftui.navigate.places import character, hit_at
from xreftui.navigate.remote.answerer import Search
from xreftui.navigate.remote.client import awaited, begun
from xreftui.navigate.remote.engine import Sought
from xreftui.navigate.remote.remote import Remote
from xreftui.source.source import Source
from xreftui.syntax.facts import DefinitionRow
from xreftui.syntax.tree import Link, Sort, Trait

_CODE = (Sort.FUNCTION, Sort.MACRO)
_MOST_CANDIDATES = 4  # definitions of a callee's name; with more, it is shown by its name alone


def roots(remote: Remote, question: Question, inquiry: Inquiry) -> list[Hit]:
    """The definitions of the functions that a question names: in the file of its place, if that has one."""
    search, names = Search(remote, inquiry, Sought.CODE), [Name.parse(text) for text in question.names]
    words, place = [name.word for name in names], question.place
    attempts = [search.read([place.path] if place else []), *(search.sources(words, way) for way in Search.DEFINING)]
    for sources in attempts:
        found = [
            _hit(source, one.line, one.column, Kind.DEFINITION, symbol, True, symbol)
            for source in sources
            for name in names
            for one in _defined(source, name.word)
            if name.fits(source.path, one.scope) and (symbol := _symbol(source, one))
        ]
        if found:
            break
    search.conclude()
    return [hit for hit in found if place and hit[:2] == place[:2]] or found


def level(remote: Remote, question: Question, inquiry: Inquiry) -> list[Hit]:
    search, (word,), place = Search(remote, inquiry, Sought.CODE), question.names, question.place
    assert place
    one_way = _callers if question.relation is Relation.CALLERS else _callees
    hits = [
        hit
        for home in search.read([place.path])
        for one in _defined(home, word)
        if one.first_line <= place.line <= one.last_line
        for hit in one_way(search, home, one)
    ]
    search.conclude()
    return hits


def _callers(search: Search, home: Source, callee: DefinitionRow) -> Iterator[Hit]:
    is_private, symbol = _is_private(home, callee), _symbol(home, callee)
    for source in [home] if is_private else search.sources([callee.name], Sought.CODE):
        if source.path != home.path and any(_is_private(source, one) for one in _defined(source, callee.name)):
            continue
        for use in map(source.facts.use, source.facts.using(callee.name)):
            # A plain name that is not called is the function being passed or stored.
            if not use.local and (use.kind is Kind.CALL or (use.kind is Kind.REFERENCE and use.link is Link.NONE)):
                caller = _symbol(source, source.facts.definition(use.holder) if use.holder >= 0 else None)
                is_certain = is_private and use.link is Link.NONE
                yield _hit(source, use.line, use.column, use.kind, symbol, is_certain, caller)


def _callees(search: Search, home: Source, caller: DefinitionRow) -> Iterator[Hit]:
    facts = home.facts
    inside = (facts.uses["line"] >= caller.first_line) & (facts.uses["line"] <= caller.last_line)
    uses = [use for use in map(facts.use, inside.nonzero()[0].tolist()) if use.kind is Kind.CALL]
    near = {use.name: _defined(home, use.name) for use in uses}
    far = {
        name: begun(partial(_tagged, search.remote, name, search.inquiry)) for name, here in near.items() if not here
    }
    for use in uses:
        here = near[use.name]
        callees = [_symbol(home, one) for one in here] or awaited(far[use.name], search.inquiry)
        is_certain = len(here) == 1 and _is_private(home, here[0]) and use.link is Link.NONE and not use.local
        for callee in callees:
            yield _hit(home, use.line, use.column, Kind.CALL, callee, is_certain, callee)


def _tagged(remote: Remote, name: str, inquiry: Inquiry) -> list[Symbol]:
    """Where the server's own tags have a name defined. No file is fetched."""
    page = next(remote.search(name, Sought.DEFINITIONS, inquiry))
    found = [
        Symbol(name, file.path, line, column + 1)
        for file in page
        for line, text in file.lines
        if not text.endswith(b";") and (column := next(occurrences(name.encode(), text), -1)) >= 0
    ]
    return found if 0 < len(found) <= _MOST_CANDIDATES else [Symbol(name)]


def _defined(source: Source, name: str) -> list[DefinitionRow]:
    found = map(source.facts.definition, source.facts.defining(name))
    return [one for one in found if one.sort in _CODE and one.kind is Kind.DEFINITION]


def _is_private(source: Source, one: DefinitionRow) -> bool:
    """Whether it is a `static` function that no other file includes."""
    is_header = source.path.rpartition(".")[2].lower() not in ("c", "cc", "cpp", "cxx")
    return one.traits & (Trait.STATIC | Trait.METHOD) == Trait.STATIC and not is_header


def _symbol(source: Source, one: DefinitionRow | None) -> Symbol:
    if one is None or one.sort not in _CODE:
        return Symbol(one.prefix + one.name if one else TOP_LEVEL, source.path)
    return Symbol(one.prefix + one.name, source.path, one.line, character(source, one.line, one.column))


def _hit(source: Source, line: int, column: int, kind: Kind, meant: Symbol, is_certain: bool, to: Symbol) -> Hit:
    detail = Detail(symbol=meant.name, certainty=CERTAIN if is_certain else POSSIBLE)
    detail = detail._replace(symbol_path=meant.path, symbol_line=meant.line) if is_certain else detail
    return hit_at(source, line, kind, column=character(source, line, column), detail=detail)._replace(leads_to=to)
