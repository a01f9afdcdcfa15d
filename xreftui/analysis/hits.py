"""Turns findings into hits: the line, the function around it, and what the name there means."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from xreftui.analysis.context import Context
from xreftui.analysis.findings import Finding, at_call, at_definition
from xreftui.analysis.places import TOP_LEVEL, character, hit_at
from xreftui.model.question import Hit, Relation
from xreftui.model.reference import CERTAIN, NO_DETAIL, POSSIBLE, Detail, Function, Symbol
from xreftui.semantics.entities import Entity
from xreftui.semantics.graph import Call
from xreftui.semantics.matching import Match
from xreftui.semantics.symbols import definitions_of
from xreftui.source.source import rank_of
from xreftui.syntax.tree import NOWHERE, Access

_ACCESSES = ("write", "address", "read", None)  # of those on one line, the first counts


def describe(context: Context, meant: Sequence[Entity], match: Match, *, is_sole: bool = True) -> Detail:
    """A symbol's place is given if it has just one definition, and nothing else may be meant in its stead."""
    if not meant:
        return NO_DETAIL
    definitions = definitions_of(context.resolver, meant)
    first, because = definitions[0], None if match.is_certain else match.because
    is_one_name = all(definition.qualified == first.qualified for definition in definitions)
    detail = Detail(
        symbol=first.qualified if is_one_name else first.name,
        certainty=CERTAIN if match.is_certain else POSSIBLE,
        because=because,
        via=match.via,
    )
    if len(definitions) > 1 or not is_sole:
        return detail
    return detail._replace(symbol_path=first.file.path, symbol_line=first.definition.line or 1)


def hit_of(context: Context, finding: Finding) -> Hit:
    source = context.source(finding.file.path)
    column = character(source, finding.line, finding.column + finding.word.startswith("#"))
    detail = _detail_of(context, finding)
    hit = hit_at(source, finding.line, finding.kind, answered_by=context.answered_by, column=column, detail=detail)
    holder = finding.file.holder(finding.use) if finding.use != NOWHERE else None
    if holder and holder.is_function and hit.function and holder.name != hit.function.name:
        return hit._replace(function=function_of(holder))  # several share the line
    return hit


def function_of(entity: Entity) -> Function:
    lines = entity.definition.first_line, entity.definition.last_line, entity.definition.line
    return Function(entity.name, entity.qualified, *lines)


def _detail_of(context: Context, finding: Finding) -> Detail:
    match, meant, is_sole = finding.match, finding.meant, True
    if finding.use != NOWHERE and not match.via:
        resolution = context.resolver.resolve(finding.file, finding.use)
        is_sole = match.is_certain or not (resolution.unknown or len(resolution.entities) > 1)
        if meant and meant[0] in resolution.certain:
            meant = resolution.certain
    if meant:
        detail = describe(context, meant, match, is_sole=is_sole)
    else:
        name = finding.word if finding.use == NOWHERE else finding.file.uses[finding.use].name
        certainty, because = (CERTAIN, None) if match.is_certain else (POSSIBLE, match.because)
        detail = Detail(symbol=name, certainty=certainty, because=because, via=match.via)
    if finding.use == NOWHERE:
        is_defined_here = bool(meant) and meant[0].file is finding.file and meant[0].definition.line == finding.line
        return detail._replace(is_public=is_defined_here and context.resolver.rules(finding.file).is_public(meant[0]))
    return detail._replace(access=access_of(finding.access), is_import=finding.file.uses[finding.use].is_import)


def access_of(access: Access) -> str | None:
    return access.name.lower() if access else None


def definition_hit(context: Context, entity: Entity) -> Hit:
    return hit_of(context, at_definition(entity))._replace(leads_to=context.symbol(entity))


def step_hit(context: Context, finding: Finding) -> Hit:
    """Of a hierarchy that is not of calls."""
    hit = hit_of(context, finding)
    return hit._replace(leads_to=context.symbol(finding.leads_to) if finding.leads_to else Symbol(finding.word, ""))


def call_hit(context: Context, call: Call, relation: Relation) -> Hit:
    """It leads to the caller among callers, and to the callee among callees."""
    caller, callee = call.caller, call.callee
    if relation is Relation.CALLEES:
        leads_to = context.symbol(callee) if callee else Symbol(call.file.uses[call.at].name)
    elif caller and caller.is_code:
        leads_to = context.symbol(caller)
    else:
        leads_to = Symbol(caller.qualified if caller else TOP_LEVEL, call.file.path)
    overloads = tuple(map(context.symbol, definitions_of(context.resolver, call.match.overloads)))
    return hit_of(context, at_call(call))._replace(leads_to=leads_to, overloads=overloads)


def one_for_each_line(hits: Iterable[Hit]) -> list[Hit]:
    """Of one file's: the surest on each line, and among those the most telling, with the line's strongest access."""
    lines = []
    for _, same in groupby(sorted(hits, key=lambda hit: (hit.line, *_rank(hit))), lambda hit: hit.line):
        best, *others = same
        access = min((hit.detail.access for hit in (best, *others)), key=_ACCESSES.index)
        lines.append(
            best if access == best.detail.access else best._replace(detail=best.detail._replace(access=access))
        )
    return lines


def one_for_each_use(hits: Iterable[Hit]) -> list[Hit]:
    surest: dict[tuple[int, int], Hit] = {}
    for hit in sorted(hits, key=lambda hit: (hit.line, hit.column, *_rank(hit))):
        surest.setdefault((hit.line, hit.column), hit)
    return list(surest.values())


def _rank(hit: Hit) -> tuple[int, bool, int, int, int]:
    sureness = (CERTAIN, POSSIBLE, None).index(hit.detail.certainty)
    is_indirect = sureness > 0 and bool(hit.detail.via)
    return sureness, is_indirect, rank_of(hit.kind), _ACCESSES.index(hit.detail.access), hit.column


def one_for_each_call(context: Context, hits: Iterable[Hit]) -> Iterator[list[Hit]]:
    """A file at a time, in path order: on each line, the surest hit that leads to each function."""
    surest: dict[object, Hit] = {}
    for hit in sorted(hits, key=lambda hit: (hit.path.split("/"), hit.line, *_rank(hit)[:2])):
        surest.setdefault((hit.path, hit.line, context.inquiry.every_use and hit.column, hit.leads_to), hit)
    return (list(same) for _, same in groupby(surest.values(), lambda hit: hit.path))
