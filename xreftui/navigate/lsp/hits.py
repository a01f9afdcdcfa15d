"""A server's places as hits. It says where a symbol stands, and the file's facts say what holds it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from xreftui.checkout.syntax.source import Source, most_telling
from xreftui.model.question import Hit, Question, Relation
from xreftui.model.reference import CERTAIN, Detail, Function, Kind, Symbol
from xreftui.navigate.lsp.positions import Spot, occurrences
from xreftui.navigate.lsp.relations import Found, Relations, Subject
from xreftui.navigate.lsp.waiting import Waiter
from xreftui.navigate.places import hit_at
from xreftui.runtime.printable import plural


class Hits:
    """`known` is the same question's answer by syntax, which has details that a server does not give."""

    def __init__(
        self, relations: Relations, question: Question, names: Sequence[str], known: list[Hit], waiter: Waiter
    ) -> None:
        self._relations, self._question, self._names, self._waiter = relations, question, names, waiter
        self._known = {(hit.path, hit.line): hit for hit in known}

    def of_lines(self, found: Found) -> list[Hit]:
        kinds: dict[tuple[str, int], list[Kind]] = defaultdict(list)
        for spot, kind in found:
            kinds[spot.path, spot.line].append(kind)
        hits: dict[tuple[str, int], Hit] = {}
        for spot, source in self._readable([spot for spot, _ in found]):
            line, kind = spot[:2], most_telling(kinds[spot.path, spot.line])
            if self._question.relation is Relation.FAMILY and line in self._known:
                kind = self._known[line].kind
            hits.setdefault(line, self._hit(spot, source, kind))
        return list(hits.values())

    def of_callers(self, found: Found) -> list[Hit]:
        hits = []
        for spot, source in self._readable([spot for spot, _ in found]):
            hit, known = self._hit(spot, source, Kind.REFERENCE), self._known.get(spot[:2])
            caller = known.leads_to if known else _symbol(source, hit.function or source.holder_at(spot.line))
            hits.append(hit._replace(leads_to=caller))
        return hits

    def of_callees(self, calls: list[tuple[Spot, Subject]]) -> list[Hit]:
        hits, sources = [], dict(self._readable([site for site, _ in calls]))
        for site, (name, target) in dict.fromkeys(call for call in calls if call[0] in sources):
            callee = Symbol(name)
            if source := self._relations.source(target.path) if target.inside else None:
                defined = (one.definition for one in source.mentions_at(target.line, [name]))
                prefix = next((one.prefix for one in defined if one), "")
                callee = Symbol(prefix + name, *target[:3])
            path, line = callee.path or None, callee.line or None
            detail = Detail(symbol=callee.name, symbol_path=path, symbol_line=line, certainty=CERTAIN)
            hits.append(self._hit(site, sources[site], Kind.CALL)._replace(detail=detail, leads_to=callee))
        return hits

    def _readable(self, spots: list[Spot]) -> Iterator[tuple[Spot, Source]]:
        """In order. Warns of the others."""
        relations, gone = self._relations, set()
        if outside := len({spot[:2] for spot in spots if not spot.inside}):
            relations.warnings.append(f"left out: {plural(outside, 'line')} outside the checkout")
        for spot in sorted({spot for spot in spots if spot.inside}):
            self._waiter.tick()
            if relations.positions.text(spot.path, spot.line) is not None and (source := relations.source(spot.path)):
                yield spot, source
            else:
                gone.add(spot[:2])
        if gone:
            named = f"{plural(len(gone), 'line')} that {relations.session.name} named"
            relations.warnings.append(f"left out: {named} but that cannot be read")

    def _hit(self, spot: Spot, source: Source, kind: Kind) -> Hit:
        path, line, column, _ = spot
        if kind is Kind.REFERENCE and any(use.role is Kind.CALL for use in source.mentions_at(line, self._names)):
            kind = Kind.CALL
        detail = known.detail if (known := self._known.get((path, line))) else Detail()
        # Some servers count a call through an interface as one of each method that implements it.
        if not detail.via:
            detail = detail._replace(symbol=detail.symbol or next(iter(self._question.names), None), certainty=CERTAIN)
        return hit_at(source, line, kind, column=column, detail=detail)


def _symbol(source: Source, function: Function | None) -> Symbol:
    if function is None:
        return Symbol(source.path, source.path)
    columns = occurrences(source.text_at(function.name_line).decode(errors="replace"), function.name)
    return Symbol(function.qualified, source.path, function.name_line, min(columns, default=1))
