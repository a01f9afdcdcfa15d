"""One level of callers or callees from a code-search server.

The server finds the files that have a name, and each is resolved by itself. So only what one file settles is certain.
"""

from collections.abc import Iterator
from functools import partial

from xreftui.analysis.catalogs import TextCatalog
from xreftui.analysis.context import Context
from xreftui.analysis.hits import call_hit, definition_hit
from xreftui.analysis.names import Name
from xreftui.analysis.remote.answerer import Search
from xreftui.analysis.remote.client import awaited, begun
from xreftui.analysis.remote.engine import Sought
from xreftui.analysis.remote.remote import Remote
from xreftui.analysis.subject import named
from xreftui.checkout.paths.words import occurrences
from xreftui.model.question import Hit, Inquiry, Question, Relation
from xreftui.model.reference import CERTAIN, POSSIBLE, Detail, Symbol
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.graph import Call
from xreftui.semantics.matching import Match
from xreftui.source.source import Source
from xreftui.syntax.tree import Link, Trait

_MOST_CANDIDATES = 4  # definitions of a callee's name; with more, it is shown by its name alone
_UNSEEN = "the files that were not fetched"


class _Alone(Context):
    def __init__(self, source: Source, inquiry: Inquiry) -> None:
        super().__init__(TextCatalog.of_some([source]), inquiry)
        self.file = self.program.file(source.path)

    def functions(self, name: Name) -> list[Entity]:
        return [entity for entity in named(self.resolver, name) if entity.is_code and not entity.has(Trait.DECLARATION)]

    def settled(self, file: File, at: int) -> tuple[Entity, ...]:
        """What a use means, if no other file can change that."""
        meant = self.resolver.resolve(file, at).certain if file.uses[at].link is Link.NONE else ()
        return meant if all(entity.file is file and self.is_private(entity) for entity in meant) else ()

    def is_private(self, entity: Entity) -> bool:
        is_out_of_reach = self.resolver.rules(entity.file).reach(entity) is not None and not entity.is_member
        is_included = entity.file.path.rpartition(".")[2].lower().startswith(("h", "in"))
        return entity.is_local or (is_out_of_reach and not is_included)


def roots(remote: Remote, question: Question, inquiry: Inquiry) -> list[Hit]:
    """The definitions of the functions that a question names: in the file of its place, if that has one."""
    search, names = Search(remote, inquiry, Sought.CODE), [Name.parse(text) for text in question.names]
    words, place = [name.word for name in names], question.place
    attempts = [search.read([place.path] if place else []), *(search.sources(words, way) for way in Search.DEFINING)]
    for sources in attempts:
        files = [_Alone(source, inquiry) for source in sources]
        hits = [definition_hit(file, function) for file in files for name in names for function in file.functions(name)]
        if hits:
            break
    search.conclude()
    return [hit for hit in hits if place and hit[:2] == place[:2]] or hits


def level(remote: Remote, question: Question, inquiry: Inquiry) -> list[Hit]:
    search, (word,), place = Search(remote, inquiry, Sought.CODE), question.names, question.place
    assert place
    one_way = _callers if question.relation is Relation.CALLERS else _callees
    hits = [
        hit
        for home in (_Alone(source, inquiry) for source in search.read([place.path]))
        for function in home.functions(Name(word))
        if function.definition.first_line <= place.line <= function.definition.last_line
        for hit in one_way(search, home, function)
    ]
    search.conclude()
    return hits


def _callers(search: Search, home: _Alone, callee: Entity) -> Iterator[Hit]:
    others = [] if home.is_private(callee) else search.sources([callee.name], Sought.CODE)
    for context in [home, *(_Alone(source, search.inquiry) for source in others if source.path != callee.file.path)]:
        for at in context.file.syntax.using(callee.name) if context.file else ():
            assert context.file
            use, settled = context.file.uses[at], context.settled(context.file, at)
            is_call = use.arguments is not None
            is_handed_on = use.link is Link.NONE and not use.is_import
            if (is_call or is_handed_on) and (callee in settled or not settled):
                hit = call_hit(context, Call(context.file, at, None, Match(False), is_call), Relation.CALLERS)
                yield hit._replace(detail=_detail(home.symbol(callee), is_certain=bool(settled)))


def _callees(search: Search, home: _Alone, caller: Entity) -> Iterator[Hit]:
    file = caller.file
    calls = sorted(
        (at for at in file.syntax.held_by(caller.at) if file.uses[at].arguments is not None),
        key=lambda at: file.uses[at].offset,
    )
    near = {name: home.functions(Name(name)) for name in (file.uses[at].name for at in calls)}
    far = {name: begun(partial(_tagged, search.remote, name, search.inquiry)) for name in near if not near[name]}
    for at in calls:
        name, settled = file.uses[at].name, home.settled(file, at)
        hit = call_hit(home, Call(file, at, None, Match(False)), Relation.CALLEES)
        for callee in list(map(home.symbol, near[name])) or awaited(far[name], search.inquiry):
            is_certain = len(near[name]) == 1 and near[name][0] in settled
            yield hit._replace(detail=_detail(callee, is_certain=is_certain), leads_to=callee)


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


def _detail(meant: Symbol, *, is_certain: bool) -> Detail:
    if is_certain:
        return Detail(symbol=meant.name, symbol_path=meant.path, symbol_line=meant.line, certainty=CERTAIN)
    return Detail(symbol=meant.name, certainty=POSSIBLE, because=_UNSEEN)
