"""The places that answer a question, in the resolver's terms. `hits.py` turns them into plain data."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xreftui.model.reference import Kind
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.graph import Call, runs
from xreftui.semantics.matching import CERTAIN, Match
from xreftui.semantics.usages import Usage
from xreftui.syntax.tree import NOWHERE, Access, Trait


class Finding(NamedTuple):
    """One name in code that belongs to an answer."""

    file: File
    line: int
    column: int  # in bytes from 0
    word: str  # empty where the name does not stand there
    kind: Kind
    meant: tuple[Entity, ...]  # the definitions that it means or may mean; none if that lies outside the checkout
    match: Match
    access: Access = Access.NONE
    use: int = NOWHERE
    call: Call | None = None
    leads_to: Entity | None = None  # in a hierarchy that is not of calls: the next node


Findings = Iterator[tuple[str, list[Finding]]]  # by file. A file may come twice, and with none if it only has the word


def at_definition(entity: Entity, kind: Kind | None = None, match: Match = CERTAIN) -> Finding:
    definition = entity.definition
    own_kind = Kind.DECLARATION if entity.has(Trait.DECLARATION) else Kind.DEFINITION
    word = "" if entity.has(Trait.UNSPELLED) else entity.name
    return Finding(entity.file, definition.line, definition.column, word, kind or own_kind, (entity,), match)


def at_use(semantics: Semantics, usage: Usage) -> Finding:
    file, at, target, match = usage
    use, resolution = file.uses[at], semantics.resolve(file, at)
    is_run = (
        target.is_code
        and use.kind is Kind.REFERENCE
        and target.has(Trait.PROPERTY)
        and runs(semantics, file, at, target)
    )
    meant = resolution.entities if target in resolution.entities else (target,)
    access = semantics.rules(file).access(file, at) if target.is_data else Access.NONE
    word = use.name if use.is_spelled else ""
    return Finding(file, use.line, use.column, word, Kind.CALL if is_run else use.kind, meant, match, access, at)


def at_call(call: Call) -> Finding:
    use = call.file.uses[call.at]
    kind, meant = Kind.CALL if call.is_call else Kind.REFERENCE, (call.callee,) if call.callee else ()
    word = use.name if use.is_spelled else ""
    return Finding(call.file, use.line, use.column, word, kind, meant, call.match, use=call.at, call=call)


def by_file(findings: Iterable[Finding]) -> Findings:
    """In the order in which the files first come."""
    grouped: dict[str, list[Finding]] = {}
    for finding in findings:
        grouped.setdefault(finding.file.path, []).append(finding)
    return iter(grouped.items())


def in_path_order(findings: Iterable[Finding]) -> Findings:
    return by_file(sorted(findings, key=lambda finding: finding.file.path.split("/")))
