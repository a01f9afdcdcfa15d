"""Turns definitions and calls into hits: a level of callers or callees, a family, and what a pointer holds."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from xreftui.model.languages import language_of
from xreftui.model.question import Hit, Inquiry, Question, Relation
from xreftui.model.reference import CERTAIN, POSSIBLE, Detail, Kind, Symbol
from xreftui.navigate.calls.graph import Call, Graph
from xreftui.navigate.meaning.entities import Entity, File
from xreftui.navigate.meaning.linker import Linker
from xreftui.navigate.meaning.occurrences import describe
from xreftui.navigate.meaning.pointers import Pointer
from xreftui.navigate.names import Name
from xreftui.navigate.places import hit_at
from xreftui.syntax.tree import Sort

TOP_LEVEL = "(top level)"
_CALL_INSTRUCTION = re.compile(rb"\s*(?:\w+:\s*)?(?:call\w*|j\w{1,4}|b[a-z.]{0,4}|tail)\s")


def functions_of(linker: Linker, question: Question, inquiry: Inquiry) -> list[Entity]:
    """What can be called among that which a question is about. A class stands for its constructors."""
    sought = linker.sought(question, inquiry)
    if not (sought and question.place):  # a definition may have been missed
        for word in (Name.parse(text).word for text in question.names):
            linker.program.index.report_hidden_words(linker.program.paths(word), [word], inquiry)
    made = (each for one in sought for each in linker.kinship.constructors(one) or [one])
    found = list(dict.fromkeys(each for one in made for each in linker.kinship.definitions(one)))
    code = [one for one in found if one.is_code and not linker.scopes.is_marker(one)]
    return code or [one for one in found if one.sort is not Sort.NAMESPACE and (one.is_defined or not one.is_type)]


def roots(linker: Linker, question: Question, inquiry: Inquiry) -> list[Hit]:
    """What has callers but no definition has a hit with no line."""
    functions = functions_of(linker, question, inquiry)
    called = dict.fromkeys(call.file.use(call.at).name for call in _outside_calls(linker, question, inquiry, functions))
    undefined = [Hit("", 0, b"", Kind.UNKNOWN, None, leads_to=Symbol(word)) for word in called]
    return [*map(definition_hit, functions), *undefined]


def _outside_calls(linker: Linker, question: Question, inquiry: Inquiry, functions: list[Entity]) -> Iterator[Call]:
    """The calls of a bare name that mean none of `functions`, as C's `free(p)` means no method named `free`."""
    if question.relation is not Relation.CALLERS or (question.place and functions):
        return
    for name in map(Name.parse, question.names):
        if not (name.qualifier or (functions and name.is_particular)):
            yield from Graph(linker, inquiry).calls_of_undefined(name.word, linker.called(name, inquiry))


def level(linker: Linker, question: Question, inquiry: Inquiry) -> Iterator[list[Hit]]:
    """A question with no place is about a function that has no definition in the checkout, if any such is called."""
    graph, functions = Graph(linker, inquiry), functions_of(linker, question, inquiry)
    if hits := [call_hit(call, question.relation) for call in _outside_calls(linker, question, inquiry, functions)]:
        return by_file(hits)
    for one in functions:
        if question.relation is Relation.CALLERS:
            hits += [call_hit(call, question.relation) for call in graph.callers(one)]
            hits += _in_unread_files(linker, one)
        else:
            hits += [call_hit(call, question.relation) for call in graph.callees(one)]
    return by_file(hits)


def family(linker: Linker, question: Question, inquiry: Inquiry) -> Iterator[list[Hit]]:
    """Methods are kin by overriding, and functions by the member that they are stored in."""
    kinship, graph, sought = linker.kinship, Graph(linker, inquiry), functions_of(linker, question, inquiry)
    members, hits = list(sought), list[Hit]()
    for one in sought:
        for call in graph.uses(one) if one.is_function else ():
            pointer = linker.pointers.holding(call.file, call.at) if not call.is_call and call.tie.is_certain else None
            members += [each for each in (pointer.entities if pointer else ()) if each.sort is Sort.FIELD]
    for one in members:  # it grows
        if one.is_data:
            more = [each.function for each in linker.pointers.stored_in(Pointer.of(one))]
        else:
            more = [
                each for base in kinship.overridden(one) for each in kinship.definitions(base)
            ] + kinship.overriders(one)
        members += [each for each in dict.fromkeys(more) if each not in members]
    known = set(members)
    for done, one in enumerate(members := list(dict.fromkeys(members)), 1):
        inquiry.progress(f"reading the family: {done:,} of {len(members):,}")
        is_override = (
            one not in sought
            and one.is_function
            and (bool(kinship.overridden(one)) or not linker.scopes.is_member(one))
        )
        hits.append(definition_hit(one, Kind.OVERRIDE if is_override else one.kind))
        declared = (each for each in linker.declarations(one) if each is not one)
        hits += [definition_hit(each)._replace(detail=describe([one], True)) for each in declared]
        for call in graph.callers(one) if one.is_data else graph.uses(one):
            is_certain = call.tie.is_certain or (bool(call.tie.overloads) and known.issuperset(call.tie.overloads))
            hits.append(call_hit(call._replace(tie=call.tie._replace(is_certain=is_certain)), Relation.CALLERS))
    return by_file(hits, once=True)


def stored_functions(linker: Linker, fields: Iterable[Entity]) -> list[Hit]:
    """The definitions of the functions that are stored in some members, each by way of its tables."""
    tables: dict[Entity, dict[str, bool]] = {}
    for field in (one for one in fields if one.is_data):
        for function, file, at, is_certain in linker.pointers.stored_in(Pointer.of(field)):
            holder = file.holder(file.use(at))
            name = holder.qualified if holder else field.qualified
            tables.setdefault(function, {})[name] = is_certain or tables.get(function, {}).get(name, False)
    return [
        definition_hit(one, Kind.OVERRIDE)._replace(
            detail=describe([one], any(named.values()))._replace(via=", ".join(named))
        )
        for one, named in tables.items()
    ]


def by_file(hits: Iterable[Hit], *, once: bool = False) -> Iterator[list[Hit]]:
    """With `once`, a line keeps only its surest hit."""
    best: dict[object, Hit] = {}
    for hit in sorted(
        hits, key=lambda hit: (hit.path.split("/"), hit.line, hit.detail.certainty != CERTAIN, bool(hit.detail.via))
    ):
        best.setdefault(hit[:2] if once else (*hit[:2], hit.leads_to), hit)
    return (list(some) for _, some in groupby(best.values(), lambda hit: hit.path))


def definition_hit(one: Entity, kind: Kind | None = None) -> Hit:
    return _hit(one.file, one.line, one.column, kind or one.kind, describe([one], True))._replace(leads_to=one.symbol)


def call_hit(call: Call, relation: Relation) -> Hit:
    file, use, callee, caller = call.file, call.file.use(call.at), call.callee, call.caller
    if callee:
        detail = describe([callee] * (1 if call.tie.is_sole or call.via else 2), call.tie.is_certain)._replace(
            via=call.via
        )
    else:
        detail = Detail(symbol=use.name, certainty=CERTAIN if call.tie.is_certain else POSSIBLE)
    if relation is Relation.CALLEES:
        leads_to = callee.symbol if callee else Symbol(use.name)
    else:
        leads_to = (
            caller.symbol if caller and caller.is_code else Symbol(caller.qualified if caller else TOP_LEVEL, file.path)
        )
    hit = _hit(file, use.line, use.column, Kind.CALL if call.is_call else Kind.REFERENCE, detail)
    if caller and caller.is_function and hit.function:  # several may share a line, as where lines end in CR
        hit = hit._replace(function=file.source.facts.function(caller.at))
    return hit._replace(leads_to=leads_to, overloads=tuple(one.symbol for one in call.tie.overloads))


def _in_unread_files(linker: Linker, target: Entity) -> Iterator[Hit]:
    """What looks like a call in assembly, or in a fragment of C that only macros give a meaning."""
    if not target.file.is_c or not target.name.isidentifier() or linker.scopes.includes.is_private(target):
        return
    paths = (path for path in linker.program.paths(target.name) if language_of(path).colours == "c")
    called = re.compile(rb"\b%b\s*\(" % re.escape(target.name.encode()))
    detail = describe([target, target], False)
    for file in (file for file in map(linker.program.file, paths) if not file.source.has_grammar):
        for line, (mention, *_) in file.source.mentions(target.name).items():
            text = file.source.text_at(line)
            if not text.lstrip().startswith((b"*", b"/")) and (called.search(text) or _CALL_INSTRUCTION.match(text)):
                yield _hit(file, line, mention.column, Kind.UNKNOWN, detail)._replace(
                    leads_to=Symbol(TOP_LEVEL, file.path)
                )


def _hit(file: File, line: int, column: int, kind: Kind, detail: Detail) -> Hit:
    return hit_at(file.source, line, kind, answered_by="index", column=file.character(line, column), detail=detail)
