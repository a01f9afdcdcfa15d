"""A server's places as hits. It says where a symbol stands, and the file's facts say what holds it.

A place is believed only if the name stands there. Any other is shown as `possible`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from xreftui.analysis.lsp.positions import Spot, occurrences
from xreftui.analysis.lsp.relations import Found, Relations, Subject
from xreftui.analysis.lsp.waiting import Waiter
from xreftui.analysis.places import hit_at
from xreftui.model.blind_spots import BlindSpot
from xreftui.model.question import Hit, Question, Relation
from xreftui.model.reference import CERTAIN, POSSIBLE, Detail, Function, Kind, Symbol
from xreftui.runtime.printable import plural
from xreftui.source.source import Source, most_telling


class Hits:
    """`known` is the same question's answer by syntax, which has details that a server does not give."""

    def __init__(
        self, relations: Relations, question: Question, names: Sequence[str], known: list[Hit], waiter: Waiter
    ) -> None:
        self._relations, self._question, self._names, self._waiter = relations, question, names, waiter
        self._known = {(hit.path, hit.line): hit for hit in known}
        self.doubted: set[tuple[str, int]] = set()  # lines where the name does not stand as the server says

    def of_lines(self, found: Found) -> list[Hit]:
        """One hit for each line. Where the name stands at any of a line's spots, the others add nothing."""
        kinds: dict[Spot, list[Kind]] = defaultdict(list)
        for spot, kind in found:
            kinds[spot].append(kind)
        hits = []
        for line, readable in groupby(self._readable(list(kinds)), lambda pair: pair[0][:2]):
            sources = dict(readable)
            believed = [spot for spot in sources if self._is_believed(spot, kinds[spot])]
            spots = believed or list(sources)
            kind = most_telling(kind for spot in spots for kind in kinds[spot])
            if self._question.relation is Relation.FAMILY and line in self._known:
                kind = self._known[line].kind
            hit = self._hit(spots[0], sources[spots[0]], kind)
            hits.append(hit if believed else self._doubted(hit))
        return hits

    def of_callers(self, found: Found) -> list[Hit]:
        hits = []
        for spot, source in self._readable([spot for spot, _ in found]):
            hit, known = self._hit(spot, source, Kind.REFERENCE), self._known.get(spot[:2])
            caller = known.leads_to if known else _symbol(source, hit.function or source.holder_at(spot.line))
            hit = hit._replace(leads_to=caller)
            hits.append(hit if self._is_believed(spot) else self._doubted(hit))
        return hits

    def of_callees(self, calls: list[tuple[Spot, Subject]]) -> list[Hit]:
        positions = self._relations.positions
        hits, sources = [], dict(self._readable([site for site, _ in calls]))
        for site, (name, target) in dict.fromkeys(call for call in calls if call[0] in sources):
            callee = Symbol(name)
            if source := self._relations.source(target.path) if target.inside else None:
                defined = (one.definition for one in source.mentions_at(target.line, [name]))
                prefix = next((one.prefix for one in defined if one), "")
                callee = Symbol(prefix + name, *target[:3])
            path, line = callee.path or None, callee.line or None
            detail = Detail(symbol=callee.name, symbol_path=path, symbol_line=line, certainty=CERTAIN)
            hit = self._hit(site, sources[site], Kind.CALL)._replace(detail=detail, leads_to=callee)
            is_believed = positions.holds(site, name) and (positions.holds(target, name) or not target.inside)
            hits.append(hit if is_believed else self._doubted(hit))
        return hits

    def _is_believed(self, spot: Spot, kinds: Sequence[Kind] = ()) -> bool:
        if Kind.DERIVED in kinds and self._relations.defines_a_name(spot):
            return True
        return any(self._relations.positions.holds(spot, name) for name in self._names)

    def _doubted(self, hit: Hit) -> Hit:
        """The server may be right, as about an alias or a macro, or may have counted in another text."""
        self.doubted.add((hit.path, hit.line))
        return hit._replace(detail=hit.detail._replace(certainty=POSSIBLE))

    def _readable(self, spots: list[Spot]) -> Iterator[tuple[Spot, Source]]:
        """In order. The others are blind spots."""
        relations, server = self._relations, self._relations.session.name
        if outside := len({spot[:2] for spot in spots if not spot.inside}):
            relations.blind_spots.add(BlindSpot(None, f"{server} gave {plural(outside, 'line')} outside the checkout"))
        for spot in sorted({spot for spot in spots if spot.inside}):
            self._waiter.tick()
            if relations.positions.text(spot.path, spot.line) is not None and (source := relations.source(spot.path)):
                yield spot, source
            else:
                relations.blind_spots.add(BlindSpot(spot.path, f"cannot be read at a line that {server} gave"))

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
