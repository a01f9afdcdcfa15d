"""Asks about files in memory."""

from xreftui.analysis.catalogs import TextCatalog
from xreftui.analysis.context import new_resolver
from xreftui.analysis.names import Name
from xreftui.analysis.relations import RELATIONS
from xreftui.analysis.subject import Subject, at_place, named
from xreftui.model.question import Inquiry


def catalog_of(files):
    return TextCatalog.of({path: text if isinstance(text, bytes) else text.encode() for path, text in files.items()})


def resolver_of(files):
    return new_resolver(catalog_of(files))


def findings(resolver, question):
    if place := question.place:
        subject = at_place(resolver, resolver.program.file(place.path), question.names[0], place.line, place.column - 1)
    else:
        subject = Subject(named(resolver, Name.parse(question.names[0])))
    assert subject and subject.targets, f"{question} is about nothing"
    answer = RELATIONS[question.relation](resolver, subject, Inquiry().cancelled)
    return [finding for _, some in answer for finding in some], subject


def rows(resolver, question):
    found, subject = findings(resolver, question)
    assert all(each.match.is_certain or each.match.because for each in found), "a possible row has to say why"
    return [
        (each.file.path, each.line, each.match.is_certain and not subject.because, each.match.via) for each in found
    ]
