"""The uses that a server leaves out with no sign: past a limit of its own, or in code that it does not build.

Syntax finds them. It also finds namesakes, so the server is asked what each one means, and the rest are `possible`.
"""

from collections.abc import Callable, Sequence

from xreftui.analysis.lsp.positions import Spot, UnaskableError, occurrences
from xreftui.analysis.lsp.relations import Relations, Subject
from xreftui.model.blind_spots import BlindSpot
from xreftui.model.languages import language_of
from xreftui.model.question import Answerer, Hit, Inquiry, Question, Relation
from xreftui.model.reference import CERTAIN, POSSIBLE, Kind, decode
from xreftui.runtime.printable import plural

_MOST_CHECKS = 300  # lines
_MOST_PARSES = 8  # files, for clangd, which takes seconds over each
_NOT_CODE = (Kind.COMMENT, Kind.STRING, Kind.UNKNOWN)


def in_code(by_syntax: Answerer, question: Question, serves: Callable[[str], bool], inquiry: Inquiry) -> list[Hit]:
    """The answer in code. A symbol at a place is sought only in its own language, and its definition not at all."""
    if question.place and (not question.names or question.relation in (Relation.DEFINITIONS, Relation.DECLARATIONS)):
        return []
    hits = [hit for hits in by_syntax.answer(question, inquiry) for hit in hits if hit.kind not in _NOT_CODE]
    if not question.place:
        return hits
    language = language_of(question.place.path)
    # The config may give a server only some of a language's extensions.
    return [
        hit for hit in hits if serves(hit.path) or language_of(hit.path) == language or hit.detail.certainty == CERTAIN
    ]


def omitted(
    relations: Relations,
    question: Question,
    given: list[Hit],
    known: list[Hit],
    names: Sequence[str],
    serves: Callable[[str], bool],
) -> list[Hit]:
    """Those of `known` that are not among the server's own hits, and that it does not take for another symbol."""
    is_callees, server = question.relation is Relation.CALLEES, relations.session
    places = {(hit.path, hit.line, is_callees and hit.column) for hit in given}
    missing = [hit for hit in known if (hit.path, hit.line, is_callees and hit.column) not in places]
    if question.relation in (Relation.CALLERS, Relation.CALLEES):  # a hierarchy adds the indirect calls itself
        missing = [hit for hit in missing if not hit.detail.via]
    doubtful = [hit for hit in missing if serves(hit.path) and not _stands(hit, question.relation, names)]
    if server.is_clangd and len({hit.path for hit in doubtful}) > _MOST_PARSES:
        dropped = set(doubtful)  # its index has no limit, so nearly all of them are namesakes
        unchecked = (
            f"{plural(len(dropped), 'line')} with that name that {server.name} did not give are left out unchecked"
        )
        relations.blind_spots.add(BlindSpot(None, unchecked))
    else:
        is_of_others = question.place and question.relation in (Relation.OVERRIDES, Relation.DERIVED)
        dropped = _namesakes(relations, [] if is_of_others else relations.subjects, doubtful[:_MOST_CHECKS], names)
    kept = [hit._replace(detail=hit.detail._replace(certainty=POSSIBLE)) for hit in missing if hit not in dropped]
    if kept and not is_callees:
        relations.warnings.append(f"{plural(len(kept), 'line')} that {server.name} did not give, shown as possible")
    return kept


def _stands(hit: Hit, relation: Relation, names: Sequence[str]) -> bool:
    """Whether it needs no check. Syntax also gives a method's kin, which a server rightly keeps apart."""
    if relation is Relation.CALLEES or not any(occurrences(decode(hit.text), name) for name in names):
        return True  # a line without the name is one such as a function's that is stored in the pointer asked about
    is_own_use = hit.kind in (Kind.CALL, Kind.REFERENCE) and not hit.detail.via
    return hit.detail.certainty == CERTAIN and (is_own_use or relation is Relation.FAMILY)


def _namesakes(relations: Relations, subjects: list[Subject], hits: list[Hit], names: Sequence[str]) -> set[Hit]:
    if not hits:
        return set()
    meant = {one for subject in subjects for one in (subject.spot, *relations.identity(subject))}

    def is_another(hit: Hit) -> bool:
        mentions = [(name, column) for name in names for column in occurrences(decode(hit.text), name)]
        identities = (relations.identity(Subject(name, Spot(hit.path, hit.line, at))) for name, at in mentions)
        try:
            return all(identity and meant.isdisjoint(identity) for identity in identities)
        except UnaskableError:
            return False

    return set(filter(is_another, hits))
