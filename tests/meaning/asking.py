"""Asks about files in memory."""

import threading

from xreftui.analysis.relations import RELATIONS
from xreftui.analysis.subject import Subject, at_place, named
from xreftui.analysis.texts import TextCatalog
from xreftui.languages.table import KnownLanguages
from xreftui.navigate.names import Name
from xreftui.semantics.program import Program
from xreftui.semantics.resolver import Resolver


def resolver_of(files):
    languages = KnownLanguages()
    texts = {path: text if isinstance(text, bytes) else text.encode() for path, text in files.items()}
    return Resolver(Program(TextCatalog(texts), languages), languages.rules_of)


def findings(resolver, question):
    if place := question.place:
        subject = at_place(resolver, resolver.program.file(place.path), question.names[0], place.line, place.column - 1)
    else:
        subject = Subject(named(resolver, Name.parse(question.names[0])))
    assert subject and subject.targets, f"{question} is about nothing"
    answer = RELATIONS[question.relation](resolver, subject, threading.Event())
    return [finding for _, some in answer for finding in some], subject


def rows(resolver, question):
    found, subject = findings(resolver, question)
    assert all(each.match.is_certain or each.match.because for each in found), "a possible row has to say why"
    return [
        (each.file.path, each.line, each.match.is_certain and not subject.because, each.match.via) for each in found
    ]
