"""One level of callers or callees."""

from collections.abc import Iterator

from xreftui.checkout.syntax.facts import Definition, Sort
from xreftui.checkout.syntax.source import Source
from xreftui.index.index import Finder
from xreftui.model.question import Hit, Question, Relation
from xreftui.model.reference import Detail, Kind, Symbol
from xreftui.navigate.names import Name


def roots(finder: Finder, question: Question) -> list[Hit]:
    """The definitions of the functions that a question names."""
    names = [Name.parse(text) for text in question.names]
    found = [
        _hit(source, one.line, Kind.DEFINITION)._replace(leads_to=_symbol(source, one))
        for source in finder.sources([name.word for name in names], defining=True)
        for name in names
        for one in map(source.facts.definition, source.facts.defining(name.word))
        if one.sort in (Sort.FUNCTION, Sort.MACRO) and one.kind is Kind.DEFINITION and name.fits(source.path, one.scope)
    ]
    return [hit for hit in found if question.place and hit[:2] == question.place[:2]] or found


def level(finder: Finder, question: Question) -> Iterator[list[Hit]]:
    (word,), place = question.names, question.place
    assert place
    if question.relation is Relation.CALLERS:
        detail = Detail(symbol=word, certainty="certain")
        for source in finder.sources([word]):
            yield [
                _hit(source, use.line, use.kind)._replace(
                    detail=detail, leads_to=_symbol(source, source.facts.definition(use.holder))
                )
                for use in map(source.facts.use, source.facts.using(word))
                if use.kind is Kind.CALL and use.holder >= 0
            ]
    elif source := finder.index.source(place.path):
        facts = source.facts
        holders = [at for at in facts.defining(word) if facts.definition(at).line == place.line]
        uses = [facts.use(at) for holder in holders for at in (facts.uses["holder"] == holder).nonzero()[0].tolist()]
        yield [
            _hit(source, use.line, use.kind)._replace(
                detail=Detail(symbol=use.name, certainty="certain" if len(found) == 1 else "possible"), leads_to=symbol
            )
            for use in uses
            if use.kind is Kind.CALL
            for found in [[hit.leads_to for hit in roots(finder, Question((use.name,), Relation.DEFINITIONS))]]
            for symbol in found[:4] or [Symbol(use.name)]
        ]


def _symbol(source: Source, one: Definition) -> Symbol:
    return Symbol(one.prefix + one.name, source.path, one.line, one.column + 1)


def _hit(source: Source, line: int, kind: Kind) -> Hit:
    return Hit(source.path, line, source.text_at(line), kind, source.function_at(line), source.holder_at(line), "index")
