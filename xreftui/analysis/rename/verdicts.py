"""Whether each occurrence of the word in code means what is being renamed."""

import re
from collections import defaultdict
from functools import cache, cached_property
from typing import NamedTuple

from xreftui.analysis.by_meaning import NOT_CODE, NOT_UNDERSTOOD, SIGNS, is_in_sight, is_private_to_function
from xreftui.analysis.catalogs import Overlay
from xreftui.analysis.context import Context
from xreftui.analysis.rename.examples import same_family_in, with_examples
from xreftui.analysis.rename.family import Family, member_names
from xreftui.analysis.rename.fixed_names import why_name_is_fixed
from xreftui.analysis.rename.keywords import MAY_BECOME_KEYWORD
from xreftui.analysis.rename.linkage import is_linked, is_only_declared
from xreftui.analysis.rename.occurrence import CERTAIN, NAMESAKE, Certainty, Occurrence, Verdict, doubt
from xreftui.analysis.rename.text import IN_TESTED_DOCUMENT, TextJudge
from xreftui.languages.table import KnownLanguages, conventions_of
from xreftui.model.reference import Kind
from xreftui.semantics.bindings import imported
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.matching import match
from xreftui.semantics.overrides import class_of_member
from xreftui.semantics.resolution import Resolution
from xreftui.semantics.symbols import symbol_of
from xreftui.source.source import Mention, Source
from xreftui.syntax.tree import Link, Sort, Trait, Use, Want


class _Record(NamedTuple):
    """A use or a definition. A shorthand has two at one place."""

    verdict: Verdict
    is_key: bool


def _not_known(because: str) -> Verdict:
    return doubt(f"{because} is not known")


class Judge:
    """With an empty `family`, what is replaced lies outside the checkout. With an `alias`, it is that import's name."""

    def __init__(
        self,
        context: Context,
        family: Family,
        word: str,
        new: str,
        alias: Entity | None = None,
        *,
        reads_examples: bool = True,
    ) -> None:
        self._new, self._reads_examples = new, reads_examples
        self._context, self._semantics, self._family, self._word = context, context.resolver, family, word
        self._alias, self._text = alias, TextJudge(context, family, word)
        self._families = {entity.file.dialect.family for entity in family}
        self._is_defined_outside = all(is_linked(e) and is_only_declared(self._semantics, e) for e in family)
        self._why_fixed = cache(lambda entity: why_name_is_fixed(context, entity, new))

    def occurrences(self, path: str) -> list[Occurrence]:
        source, file = self._context.source(path), self._context.program.file(path)
        records = self._records(file) if file else {}
        occurrences = []
        for line, mentions in source.mentions(self._word).items():
            for mention in (mention for mention in mentions if not _is_in_longer_name(source, line, mention)):
                here = records.get((line, mention.column))
                verdict = _together(here, path) if here else self._unrecorded(source, line, mention)
                kind = Kind.REFERENCE if here and mention.role in NOT_CODE else mention.kind
                occurrences.append(self._with_tail(Occurrence(line, mention.column, kind, *verdict), path))
        occurrences += self.in_longer_names.get(path, ())
        return sorted(self._with_examples(source, occurrences), key=lambda o: o[:2])

    @cached_property
    def in_longer_names(self) -> dict[str, set[Occurrence]]:
        """By path. A search for the word does not find these."""
        by_path = defaultdict(set)
        for entity in self._family if not self._alias else ():
            for other, before in self._semantics.rules(entity.file).named_after(entity):
                line, column = other.definition.line, other.definition.column + before
                by_path[other.file.path].add(Occurrence(line, column, Kind.REFERENCE, Certainty.CERTAIN))
        return by_path

    def _with_tail(self, occurrence: Occurrence, path: str) -> Occurrence:
        """The long form of a shorthand such as Ruby's `size:` takes the place of its colon too."""
        tail = conventions_of(path).shorthand_tail
        if not tail or "{old}" not in occurrence.form:
            return occurrence
        long_form = occurrence.form.format(old=self._word, new=self._new)
        return occurrence._replace(form=long_form, other_word=self._word + tail)

    def _with_examples(self, source: Source, occurrences: list[Occurrence]) -> list[Occurrence]:
        """What documentation has as code that is run as a test is judged as code."""
        home = next((entity.file for entity in self._family if not is_private_to_function(entity)), None)
        if home is None or not self._reads_examples:
            return occurrences
        is_source = KnownLanguages().family_of(source.path) == home.dialect.family
        in_text = {o.line for o in occurrences if o.kind in NOT_CODE and (is_source or o.cause == IN_TESTED_DOCUMENT)}
        examples = self._semantics.rules(home).examples(source.path) if in_text else None
        if examples is None or in_text.isdisjoint(examples.lines):
            return occurrences
        context = Context(Overlay(self._context.catalog, {examples.path: examples.text}), self._context.inquiry)
        judge = Judge(context, same_family_in(context, self._family), self._word, self._new, reads_examples=False)
        return with_examples(occurrences, source, examples, judge.occurrences(examples.path), home.dialect)

    def _records(self, file: File) -> dict[tuple[int, int], list[_Record]]:
        records = defaultdict(list)
        for sign in SIGNS:
            for entity in file.named(sign + self._word):
                if entity.sort is not Sort.EXTENSION and not entity.has(Trait.UNSPELLED):
                    place = entity.definition.line, entity.definition.column + len(sign)
                    records[place].append(_Record(self._of_definition(entity), entity.is_member))
            for at in file.syntax.using(sign + self._word):
                use = file.uses[at]
                if use.is_spelled and ((verdict := self._of_use(file, at)) is CERTAIN or use.kind is not Kind.COMMENT):
                    records[use.line, use.column + len(sign)].append(_Record(verdict, use.link is not Link.NONE))
        return records

    def _unrecorded(self, source: Source, line: int, mention: Mention) -> Verdict:
        if mention.role is Kind.UNKNOWN and source.has_grammar:
            return doubt("the line could not be parsed")
        if mention.role in NOT_CODE:
            return self._text.judge(source, line, mention)
        conventions = conventions_of(source.path)
        if conventions.soft_keywords and self._word in f"{conventions.keywords} {conventions.soft_keywords}".split():
            return NAMESAKE
        is_in_family = not self._family or KnownLanguages().family_of(source.path) in self._families
        is_seen = not self._family or is_in_sight(self._family, source, line)
        may_name_it = is_in_family and is_seen and not _is_no_name(source, line, mention)
        return _not_known(NOT_UNDERSTOOD) if may_name_it else NAMESAKE

    # Definitions

    def _of_definition(self, entity: Entity) -> Verdict:
        if entity is self._alias:
            return CERTAIN._replace(defines=True)
        if entity in self._family:
            cause = self._why_fixed(entity)
            return (doubt(cause) if cause else CERTAIN)._replace(defines=True)
        if entity.sort is Sort.IMPORT:
            return self._of_import(entity)
        if self._may_be_given_as_its_type(entity):
            return doubt("this object may be given as one that has the member")
        return NAMESAKE

    def _of_import(self, binding: Entity) -> Verdict:
        """Uses see through an import, so one that gives the symbol its own name changes with them."""
        source = binding.definition.value
        if isinstance(source, int) and binding.file.uses[source].name == binding.name:
            return self._of_use(binding.file, source)
        resolution = imported(self._semantics, binding, Want.ANY)
        return self._of_resolution(resolution) or NAMESAKE if resolution and self._family else NAMESAKE

    def _may_be_given_as_its_type(self, member: Entity) -> bool:
        """Where types are shapes, a literal of no known type may be a part of an object that has the symbol."""
        dialect, cls = member.file.dialect, class_of_member(self._semantics, member)
        if not (dialect.structural and dialect.finds_members_by_name):
            return False
        if cls is None or cls.name or cls.has(Trait.INTERFACE):
            return False
        alike = (entity for entity in self._family if self._semantics.rules(member.file).may_stand_for(member, entity))
        owners = filter(None, (class_of_member(self._semantics, entity) for entity in alike))
        own = member_names(self._semantics, cls).keys()
        return any(own <= member_names(self._semantics, owner).keys() for owner in owners)

    # Uses

    def _of_use(self, file: File, at: int) -> Verdict:
        use, resolution = file.uses[at], self._semantics.resolve(file, at)
        if self._alias and not self._is_through_alias(file, at):
            return NAMESAKE
        if not self._family:
            return self._of_use_of_outside(file, at)
        if file.dialect.family not in self._families:
            may_call = any(entity.is_function and is_linked(entity) for entity in self._family)
            return doubt("another language may call it") if may_call and not resolution.entities else NAMESAKE
        if resolution.is_outside and use.link is Link.NONE and self._is_defined_outside:
            return CERTAIN
        if resolution.unknown and (verdict := self._of_member_in_macro(file, at)):
            return verdict
        if verdict := self._of_resolution(resolution):
            return verdict
        if use.link is Link.LABEL and _fills_mapping(file, use) and self._text.is_given_by_mapping:
            return doubt(MAY_BECOME_KEYWORD)
        if not (file.dialect.dynamic or resolution.unknown) and all(e.file.is_prelude for e in resolution.entities):
            return NAMESAKE  # whether the symbol overrides that is asked at its definition
        matches = (match(self._semantics, file, use, resolution, entity) for entity in self._family)
        return _not_known(found.because) if (found := next(filter(None, matches), None)) else NAMESAKE

    def _of_member_in_macro(self, file: File, at: int) -> Verdict | None:
        """By the invocations. A macro that nothing invokes is for the types of the file that it stands in."""
        if not any(entity.is_member for entity in self._family):
            return None
        meanings = self._semantics.rules(file).meanings_when_expanded(file, at)
        if meanings is None:
            return None
        verdicts = {self._of_resolution(meaning) or (None if meaning.unknown else NAMESAKE) for meaning in meanings}
        members = [e for e in self._context.program.definitions(self._word, file.dialect.family) if e.is_member]
        if not verdicts:
            verdicts = {CERTAIN if member in self._family else NAMESAKE for member in members if member.file is file}
        elif {CERTAIN, NAMESAKE} <= verdicts:
            return doubt("the macro is used with several types that have such a member")
        elif CERTAIN in verdicts and all(member in self._family for member in members):
            return CERTAIN
        return verdicts.pop() if len(verdicts) == 1 else None

    def _of_resolution(self, resolution: Resolution) -> Verdict | None:
        """None if it lists none of the family."""
        own = [entity for entity in resolution.entities if entity in self._family]
        if not own:
            return None
        if other := next((entity for entity in resolution.entities if entity not in self._family), None):
            return (
                doubt(f"it means the `{other.qualified}` of {other.file.path} too")
                if other in resolution.certain
                else _not_known(resolution.because or "which of several it means")
            )
        is_among_several = len(own) > len(symbol_of(self._semantics, own[0])) or resolution.are_overloads
        is_closed = not resolution.unknown and resolution.value is None
        return CERTAIN if resolution.certain or (is_among_several and is_closed) else _not_known(resolution.because)

    def _of_use_of_outside(self, file: File, at: int) -> Verdict:
        use, resolution = file.uses[at], self._semantics.resolve(file, at)
        own = [entity for entity in resolution.entities if not entity.file.is_prelude]
        if self._alias:
            return NAMESAKE if own else CERTAIN
        if own:
            return NAMESAKE if resolution.certain else _not_known(resolution.because)
        if use.link is Link.NONE or (resolution.receiver is None and not resolution.unknown):
            return CERTAIN
        return _not_known(resolution.because) if resolution.unknown else doubt("several types may have such a member")

    def _is_through_alias(self, file: File, at: int) -> bool:
        """Another file has the alias only by importing it, and not where it makes one of its own."""
        if self._alias and file is self._alias.file:
            return file.uses[at].link is Link.NONE or bool(self._family)
        return bool(self._family) and not any(is_alias(entity) for entity in file.named(self._word))


def _fills_mapping(file: File, label: Use) -> bool:
    return isinstance(label.receiver, int) and file.uses[label.receiver].name in ("dict", "update")


def _is_in_longer_name(source: Source, line: int, mention: Mention) -> bool:
    """As `size` is in `$size`, where that sign is a letter."""
    text, end = source.text_at(line), mention.column + len(mention.name.encode())
    is_beside_sign = text[: mention.column].endswith(b"$") or text[end:].startswith(b"$")
    return (
        is_beside_sign
        and mention.role not in (Kind.COMMENT, Kind.STRING)
        and conventions_of(source.path).dollar_is_a_letter
    )


def _is_no_name(source: Source, line: int, mention: Mention) -> bool:
    """Of a word in code that is neither a use nor a definition: whether it is a keyword, or the like."""
    conventions = conventions_of(source.path)
    stretches = re.finditer(conventions.not_names.encode(), source.text_at(line))
    return mention.name in conventions.keywords.split() or any(s.start() <= mention.column < s.end() for s in stretches)


def is_alias(entity: Entity) -> bool:
    """Whether it is an import that gives something a name other than its own."""
    source = entity.definition.value
    return entity.sort is Sort.IMPORT and not (isinstance(source, int) and entity.file.uses[source].name == entity.name)


def _together(records: list[_Record], path: str) -> Verdict:
    """Of all that one word does. In a shorthand, the half that is not the symbol keeps the old name."""
    changing = [record for record in records if record.verdict is not NAMESAKE]
    if not changing:
        return NAMESAKE
    verdict = max((record.verdict for record in changing), key=lambda verdict: verdict.certainty is Certainty.POSSIBLE)
    verdict = verdict._replace(defines=any(record.verdict.defines for record in changing))
    staying = [record for record in records if record.verdict is NAMESAKE]
    if not staying:
        return verdict
    shorthand = conventions_of(path).shorthand
    if not shorthand or changing[0].is_key == staying[0].is_key:
        cause = verdict.cause or "this word stands for something else too"
        return verdict._replace(certainty=Certainty.POSSIBLE, cause=cause)
    key, value = ("{new}", "{old}") if changing[0].is_key else ("{old}", "{new}")
    return verdict._replace(form=shorthand.format(key=key, value=value))
