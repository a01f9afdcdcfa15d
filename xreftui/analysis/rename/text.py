"""Whether the name in a string, a comment or a file with no grammar means anything to the program."""

import posixpath
import re
from functools import cached_property

from xreftui.analysis.by_meaning import is_in_sight, is_private_to_function
from xreftui.analysis.context import Context
from xreftui.analysis.rename.family import Family
from xreftui.analysis.rename.keywords import MAY_BECOME_KEYWORD, is_given_by_mapping
from xreftui.analysis.rename.occurrence import NAMESAKE, PROSE, Verdict, doubt
from xreftui.languages.table import KnownLanguages, conventions_of
from xreftui.model.languages import is_prose, language_of
from xreftui.model.reference import Kind
from xreftui.model.test_paths import is_test
from xreftui.semantics.classes import ancestry, class_of
from xreftui.semantics.entities import Entity
from xreftui.semantics.values import Instance
from xreftui.source.source import Mention, Source
from xreftui.syntax.tree import Sort, Trait

IN_TESTED_DOCUMENT = "it is in a document whose examples are run"
_TEMPLATE = re.compile(rb"\{\{|\{%|<%")
_FIELD_OF_ARGUMENT = re.compile(rb"\{[\w.]*\.\Z")  # as in `{0.size}`
_OPENING = rb"""\s*["'`][^"'`]*\Z"""  # of a string, up to the name
_DOCUMENTATION = re.compile(r"(?:^|/)(?:javadoc|site|changes|changelog|history|release.?notes)[/.]", re.IGNORECASE)
_NAME_OF_CLASS = re.compile(rb"(?:\)|__class__|cls)\.__(?:qual)?name__|getSimpleName|(?:constructor|class)\.name\b")
_LOCALS = re.compile(rb"\b(?:locals|globals|vars)\(\)")
_UNPACKING = re.compile(rb"\*\*|kwargs\s*=")
_ASSERTION = re.compile(rb"""^[^"'`]*(?:assert|expect|match=)""", re.IGNORECASE)


class TextJudge:
    def __init__(self, context: Context, family: Family, word: str) -> None:
        self._context, self._family, self._word = context, family, word
        self._shared = [entity for entity in family if not is_private_to_function(entity)]
        self._families = {entity.file.dialect.family for entity in family}

    def judge(self, source: Source, line: int, mention: Mention) -> Verdict:
        if not language_of(source.path).grammar:
            return self._without_grammar(source, line, mention) if self._shared or not self._family else NAMESAKE
        is_in_family = KnownLanguages().family_of(source.path) in self._families
        cause = self._why_string_names(source, line, mention) if mention.role is Kind.STRING and is_in_family else ""
        if cause:
            return doubt(cause)
        return PROSE if not self._family or is_in_sight(self._family, source, line) else NAMESAKE

    def _why_string_names(self, source: Source, line: int, mention: Mention) -> str:
        text, conventions = source.text_at(line), conventions_of(source.path)
        before, after = text[: mention.column], text[mention.column + len(mention.name.encode()) :]
        is_whole_string = re.search(rb"""["'`:](?:[\w.$/\\]+[.:#/$@])?\Z""", before) and re.match(rb"""["'`]""", after)
        if not (is_whole_string or re.search(rb"(?<![:\w]):\Z", before)):
            return self._why_text_depends(source, line, before)
        if conventions.before_plain_string and re.search(conventions.before_plain_string.encode() + _OPENING, before):
            return ""
        is_key = re.match(rb"""["']\s*[:\]]""", after) or re.search(rb"(?:setdefault|pop|get)\(.\Z", before)
        if is_key and self.is_given_by_mapping:
            return MAY_BECOME_KEYWORD
        if not self._shared:
            is_labelled = conventions.labels and any(entity.sort is Sort.PARAMETER for entity in self._family)
            return MAY_BECOME_KEYWORD if is_labelled and is_key and _UNPACKING.search(source.data) else ""
        if conventions.strings_name_members and self._has_members:
            return "the string may name a member"
        if conventions.reflection and re.search(conventions.reflection.encode(), source.data):
            return "the string may be looked up as a name"
        return "the string may be looked up as a name" if self._is_qualified(before) else ""

    def _why_text_depends(self, source: Source, line: int, before: bytes) -> str:
        """Of a string that has more in it than the name."""
        if self._has_members and (_is_in_template(before) or _FIELD_OF_ARGUMENT.search(before)):
            return "the string may be a template"
        is_variable = any(entity.is_data and entity.file.path == source.path for entity in self._family)
        if is_variable and before.endswith((b"{", b"%(")) and _LOCALS.search(source.data):
            return "the string may be filled from the locals"
        is_expected = is_test(source.path) and (
            self._reads_own_name or (_ASSERTION.search(before) and self._prints_own_name)
        )
        return "a test may expect the name in what is printed" if is_expected else ""

    @cached_property
    def _reads_own_name(self) -> bool:
        """Whether it is a class whose own code, or that of a class above, asks an object for its class's name."""
        types = (Instance(entity) for entity in self._shared if entity.sort is Sort.TYPE)
        classes = (class_of(above) for own in types for above in ancestry(self._context.resolver, own))
        return any(
            _NAME_OF_CLASS.search(self._context.source(cls.file.path).text_at(line))
            for cls in classes
            if cls and not cls.file.is_prelude
            for line in range(cls.definition.first_line, cls.definition.last_line + 1)
        )

    @cached_property
    def is_given_by_mapping(self) -> bool:
        return is_given_by_mapping(self._context, self._family)

    @cached_property
    def _prints_own_name(self) -> bool:
        """A type or a member of an enum may. If its file has the name in a string, that is the likelier source."""
        sources = (self._context.source(e.file.path) for e in self._shared if _knows_own_name(e))
        roles = {m.role for source in sources for on_line in source.mentions(self._word).values() for m in on_line}
        return bool(roles) and Kind.STRING not in roles

    def _is_tested_example(self, source: Source, line: int) -> bool:
        """Of a line of a document."""
        fences = sum(source.text_at(above).lstrip().startswith(b"```") for above in range(1, line))
        if not (self._shared and (fences % 2 or source.text_at(line).lstrip().startswith((b">>> ", b"... ")))):
            return False
        pattern = conventions_of(self._shared[0].file.path).tests_document
        running = re.compile(pattern.format(name=re.escape(posixpath.basename(source.path))).encode())
        paths = self._paths_about_doctests if pattern else ()
        return any(running.search(self._context.catalog.text(path)) for path in paths)

    @cached_property
    def _paths_about_doctests(self) -> list[str]:
        return [path for path in self._context.paths_with(["doctest", "include_str"]) if not is_prose(path)]

    @property
    def _has_members(self) -> bool:
        return any(entity.is_member and not entity.has(Trait.PRIVATE) for entity in self._shared)

    def _without_grammar(self, source: Source, line: int, mention: Mention) -> Verdict:
        """Such a file counts as prose, unless its language can name the symbol, or it qualifies the name."""
        if is_prose(source.path):
            return doubt(IN_TESTED_DOCUMENT) if self._is_tested_example(source, line) else PROSE
        before = source.text_at(line)[: mention.column]
        can_name_it = any(self._context.can_name_unread(source.path, entity) for entity in self._shared)
        if (
            not self._family
            or can_name_it
            or (self._is_qualified(before) and not _DOCUMENTATION.search(source.path))
            or self._is_in_code_of_page(source, line, mention)
            or (self._has_members and _is_in_template(before))
        ):
            return doubt("the file has no grammar, and may use the name")
        return PROSE

    def _is_in_code_of_page(self, source: Source, line: int, mention: Mention) -> bool:
        pattern = conventions_of(self._shared[0].file.path).code_in_page if self._shared else ""
        end = source.line_offsets[line - 1] + mention.column
        stretches = re.finditer(pattern.encode(), source.data) if pattern else ()
        return any(stretch.start() <= end < stretch.end() for stretch in stretches)

    def _is_qualified(self, before: bytes) -> bool:
        """Whether the name follows its own class, module or package, as in `tool.cli:main`."""
        qualifier = re.search(rb"(\w+)(?:[.:#/$@\\]|::|\[[\x22'])\Z", before)
        for entity in self._shared if qualifier else ():
            rules = self._context.resolver.rules(entity.file)
            names = (
                rules.qualifiers_of(entity)[-1:]
                if entity.is_member
                else [*rules.qualifiers_of(entity)[-1:], *entity.file.path.rpartition(".")[0].split("/")]
            )
            if qualifier and qualifier[1].decode() in names:
                return True
        return False


def _knows_own_name(entity: Entity) -> bool:
    return entity.sort is Sort.TYPE or (entity.sort is Sort.ENUMERATOR and not entity.file.dialect.erases_types)


def _is_in_template(before: bytes) -> bool:
    return before.endswith(b".") and bool(_TEMPLATE.search(before))
