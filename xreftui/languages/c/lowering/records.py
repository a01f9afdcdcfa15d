"""Definitions and uses whose fields are worked out when they are first read, since those need the file's text."""

# Here a cached property stands in for a field, which mypy takes for a fault.
# mypy: disable-error-code="override, misc"

import re
from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

from xreftui.languages.c.lowering.columns import LOCALS, Columns, Lazy
from xreftui.languages.c.lowering.expressions import Parser
from xreftui.languages.c.lowering.heads import Head, Parameter
from xreftui.languages.c.lowering.tokens import spelled
from xreftui.languages.c.lowering.types import SCALAR_WORDS, Names
from xreftui.languages.c.reading.shapes import Local
from xreftui.model.reference import Kind
from xreftui.syntax import terms
from xreftui.syntax.facts import MANY, DefinitionRow
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import NOWHERE, Definition, Link, Sort, Syntax, Trait, Use, Want

_TAG = re.compile(r"(?<![\w$])(?:struct|union|enum|class)\Z")
_AFTER_TYPE = re.compile(r"\s*+(?:<[^;(){}]*>\s*+)?::|[ \t]++(?!and\b|or\b)[A-Za-z_]")
_CALLED_ELEMENT = re.compile(r"\s*\[[^;]*?\]\s*\)?\s*\(")
_UNNAMED = Trait.UNBOUND | Trait.UNSPELLED


class Using(NamedTuple):
    """`using namespace a::b;` has a `namespace`. `using a::b;`, and an alias in a function, have a `definition`."""

    scope: int
    namespace: tuple[str, ...] = ()
    definition: int = NOWHERE


class Source(Syntax, Names, ABC):
    """What the records need of the file that they belong to."""

    columns: Columns
    definitions: Lazy[Definition]
    uses: Lazy[Use]

    @abstractmethod
    def head(self, at: int) -> Head: ...

    @abstractmethod
    def is_imported(self, at: int) -> bool:
        """Whether a use is the name in `using a::name;`."""

    @abstractmethod
    def is_namespace(self, name: str) -> bool:
        """Whether the file itself shows that."""


class Declared(Definition, dict=True, gc=True):
    """One that has a row."""

    def adopt(self, source: Source, at: int, row: DefinitionRow) -> "Declared":
        self.source, self.at, self.row = source, at, row
        return self

    @property
    def head(self) -> Head:
        return self.source.head(self.at)

    @cached_property
    def offset(self) -> int:
        return self.source.columns.text.offset(self.row.line, self.row.column)

    @cached_property
    def scope(self) -> int:
        columns = self.source.columns
        container = columns.container(self.at)
        if container is None:
            return 0 if self.source.is_namespace(self.row.scope[-1]) else self._extension()
        if container and columns.row(container).sort in (Sort.FIELD, Sort.VARIABLE):
            return unnamed_type(self.source, container)
        return container

    def _extension(self) -> int:
        """Stands for the `Pool::` of `Pool::grow`."""
        outer = self.source.columns.around(self.row.line, self.row.column)
        outer = outer if outer and self.source.columns.row(outer).sort is Sort.NAMESPACE else 0
        extension = Extension(self.row.scope[-1], Sort.EXTENSION, outer, 0, self.line, self.column, traits=_UNNAMED)
        return self.source.definitions.add(("extension", self.at), lambda at: extension.adopt(self, at))

    @cached_property
    def type(self) -> Term:
        source, row = self.source, self.row
        if self.sort is Sort.ENUMERATOR:
            return source.type_name(row.type, self.offset, self.scope, None) if row.type else terms.Builtin("int")
        if self.sort in (Sort.TYPE, Sort.NAMESPACE, Sort.MACRO) or self.traits & Trait.CONSTRUCTOR:
            return None
        if (first := self._declared_with_type()) is None:
            return self.head.type
        is_alias = source.columns.row(first).sort is Sort.ALIAS
        written = terms.Defined(first if is_alias else unnamed_type(source, first))
        after = next((at for at in self.head.tokens.backward(self.head.name) if self.head.words[at] == "}"), 0)
        return self.head.parser.declarator(written, after + 1, self.head.name)

    def _declared_with_type(self) -> int | None:
        """In `struct { } a, *b;` the type goes by the name `a`."""
        columns, at = self.source.columns, self.at
        while at > 1 and not columns.row(at).type and columns.row(at - 1).first_line == self.row.first_line:
            at -= 1
        return at if columns.has_unnamed_type(at) else None

    @cached_property
    def value(self) -> Term:
        if self.sort not in (Sort.FUNCTION, Sort.VARIABLE, Sort.FIELD) or not self.head.has_specifier("auto"):
            return None
        tokens = self.source.columns.whole_tokens(self.at)
        parser, name = Parser(tokens, self.source, self.head.parser.scope), tokens.at(self.offset)
        if self.sort is Sort.FUNCTION:
            return parser.first_returned(tokens.find(name, None, "{"))
        return parser.initialiser_of(name)

    @cached_property
    def parameters(self) -> tuple[int, ...]:
        if self.sort is not Sort.FUNCTION:
            return ()
        if "(" in self.name and self.row.most == MANY:  # only a macro knows them
            unknown = Definition("", Sort.PARAMETER, self.at, self.offset, traits=_UNNAMED | Trait.VARIADIC)
            return (self.source.definitions.add(("parameters", self.at), lambda _: unknown),)
        return tuple(self._numbered(parameter, Sort.PARAMETER) for parameter in self.head.parameters)

    @cached_property
    def type_parameters(self) -> tuple[int, ...]:
        if self.body == NOWHERE or not self.source.columns.has_templates:
            return ()
        return tuple(self._numbered(parameter, Sort.TYPE_PARAMETER) for parameter in self.head.template_parameters)

    def _numbered(self, parameter: Parameter, sort: Sort) -> int:
        head, source = self.head, self.source
        offset = head.tokens.offsets[parameter.start if parameter.name is None else parameter.name]
        if parameter.name is not None and source.introduces_local(offset):
            return LOCALS + (source.columns.use_at(offset) or 0)
        name = "" if parameter.name is None else spelled(head.words[parameter.name])
        line, column = source.columns.text.place(offset)
        traits = parameter.traits | (0 if name else _UNNAMED)
        written = head.parser.type_in(parameter.start, parameter.default) if sort is Sort.PARAMETER else None
        made = Definition(name, sort, self.at, offset, line, column, line, line, traits, written)
        return source.definitions.add((sort, offset), lambda _: made)

    @cached_property
    def bases(self) -> tuple[Term, ...]:
        return self.head.bases if self.row.bases and self.row.sort is Sort.TYPE else ()


def declared(source: Source, at: int) -> Declared:
    columns = source.columns
    row = columns.row(at)
    sort = Sort.TYPE if row.sort is Sort.ALIAS and columns.has_unnamed_type(at) else row.sort
    traits = row.traits | Trait.DECLARATION * (row.kind is Kind.DECLARATION)
    if row.traits & Trait.METHOD and row.scope[-1:] == (row.name,):
        traits |= Trait.CONSTRUCTOR
    prefix = row.prefix.replace("::", ".") if row.prefix and not columns.is_cpp else row.prefix
    body = NOWHERE if sort in (Sort.FIELD, Sort.VARIABLE, Sort.ENUMERATOR) else at
    lines = row.line, row.column, row.first_line, row.last_line
    return Declared(row.name, sort, 0, 0, *lines, traits, prefix=prefix, body=body).adopt(source, at, row)


def unnamed_type(source: Source, variable: int) -> int:
    """That of `struct { } variable;`."""
    named = source.definitions[variable]

    def make(at: int) -> Definition:
        lines = named.line, named.column, named.first_line, named.last_line
        return Definition("", Sort.TYPE, named.scope, named.offset, *lines, _UNNAMED, body=at)

    return source.definitions.add(("type", variable), make)


class Extension(Definition, dict=True, gc=True):
    def adopt(self, member: Declared, at: int) -> "Extension":
        self.member, self.body = member, at
        return self

    @cached_property
    def receiver(self) -> Term:
        head = self.member.head
        return Parser(head.tokens, self.member.source, self.scope).qualifier_of(head.name)


class LocalDefinition(Definition, dict=True, gc=True):
    """A variable, parameter or label, which has a row among the uses."""

    def adopt(self, source: Source, row: int) -> "LocalDefinition":
        self.source, self.row = source, source.columns.facts.use(row)
        return self

    @cached_property
    def offset(self) -> int:
        return self.source.columns.text.offset(self.row.line, self.row.column)

    @cached_property
    def scope(self) -> int:
        columns, holder = self.source.columns, self.row.holder + 1
        before = columns.definitions_before(self.row.line, self.row.column)
        if self.sort is Sort.TYPE_PARAMETER:
            return min(before + 1, len(columns.facts.definitions))
        return holder if holder and columns.row(holder).sort in (Sort.FUNCTION, Sort.MACRO) else before

    @cached_property
    def traits(self) -> int:
        if self.sort not in (Sort.PARAMETER, Sort.TYPE_PARAMETER) or not self.scope:
            return 0
        head = self.source.head(self.scope)
        listed = head.parameters if self.sort is Sort.PARAMETER else head.template_parameters
        return next((p.traits for p in listed if p.name and head.tokens.offsets[p.name] == self.offset), 0)

    @cached_property
    def _parser(self) -> Parser:
        columns = self.source.columns
        tokens = self.source.head(self.scope).tokens if self.sort is Sort.PARAMETER and self.scope else None
        if tokens is None or not tokens.start <= self.offset < tokens.end:
            tokens = columns.tokens_around(self.offset, self.row.holder + 1)
        return Parser(tokens, self.source, self.scope)

    @cached_property
    def type(self) -> Term:
        if self.sort not in (Sort.PARAMETER, Sort.VARIABLE):
            return None
        return self._parser.declared(self._parser.tokens.at(self.offset), self.row.type.partition("<")[0])

    @cached_property
    def value(self) -> Term:
        if self.sort is not Sort.VARIABLE or self.type is not None or self.row.type:
            return None
        return self._parser.initialiser_of(self._parser.tokens.at(self.offset))


_LOCAL_SORTS = {Local.PARAMETER: Sort.PARAMETER, Local.TYPE_PARAMETER: Sort.TYPE_PARAMETER, Local.LABEL: Sort.OTHER}


def local_definition(source: Source, row: int) -> LocalDefinition:
    facts = source.columns.facts
    name, line, column, *_, local, _, _ = facts.uses.item(row)
    sort = _LOCAL_SORTS.get(Local(local), Sort.VARIABLE)
    return LocalDefinition(facts.text(name), sort, 0, 0, line, column, line, line).adopt(source, row)


class Named(Use, dict=True, gc=True):
    """Any use in C or C++. One that has no row is a name in a type that has been parsed."""

    is_local = False

    def adopt(self, source: Source) -> "Named":
        self.source = source
        return self

    @property
    def is_tag(self) -> bool:
        return bool(_TAG.search(self.source.columns.text.before(self.offset)[-12:]))

    @property
    def end(self) -> int:
        return self.offset + len(self.name.encode("utf-8", "surrogateescape"))

    @cached_property
    def parser(self) -> Parser:
        tokens = self.source.columns.tokens_around(self.offset, self.holder)
        return Parser(tokens, self.source, self.scope)

    @property
    def token(self) -> int:
        return self.parser.tokens.at(self.offset)

    @property
    def argument_list(self) -> int:
        """The token that follows the name and its template's arguments."""
        tokens, at = self.parser.tokens, self.token + 1
        return tokens.partner[at] + 1 if tokens.words[at] == "<" else at + (tokens.words[at] == ")")


class Used(Named, dict=True, gc=True):
    """One that has a row."""

    at = NOWHERE

    @cached_property
    def offset(self) -> int:
        return self.source.columns.text.offset(self.line, self.column)

    @cached_property
    def scope(self) -> int:
        if self.holder == NOWHERE:
            return self.source.columns.around(*self.source.columns.text.place(self.offset))
        holder: Definition = self.source.definitions[self.holder]
        return holder.scope if holder.body == NOWHERE else self.holder

    @cached_property
    def want(self) -> Want:
        if self.kind is Kind.CALL or self.link in (Link.MEMBER, Link.SELF):
            return Want.VALUE
        is_before_name = _AFTER_TYPE.match(self.source.columns.text.code, self.end, self.end + 200)
        return Want.TYPE if self.kind is Kind.DERIVED or is_before_name or self.is_tag else Want.VALUE

    @cached_property
    def receiver(self) -> Term:
        if self.link is Link.SCOPE:
            return self.parser.qualifier_of(self.token)
        if self.link is Link.NONE:
            return None
        return self._plain_receiver() or self.parser.receiver_of(self.token, has_operators=self.source.columns.is_cpp)

    @cached_property
    def written_tag(self) -> tuple[str, int] | None:
        """In C: the struct that the reader has found a member to be of, and an offset at which that is a tag."""
        columns = self.source.columns
        row = columns.facts.use(self.at)
        if (
            row.link is not Link.MEMBER
            or columns.is_cpp
            or (row.holder >= 0 and columns.row(row.holder + 1).sort is Sort.MACRO)
        ):
            return None
        receiver = columns.facts.use(row.receiver) if row.receiver >= 0 else None
        is_local = receiver is not None and receiver.local and receiver.kind is not Kind.CALL
        tag = receiver.type if receiver and is_local else "" if receiver else row.type
        start = columns.text.data.rfind(b"struct %b " % tag.encode(), 0, self.offset) if tag and tag.isascii() else -1
        return (
            (tag, start + len("struct ")) if start >= 0 and columns.use_at(start + len("struct ")) is not None else None
        )

    def _plain_receiver(self) -> Term:
        """In C, `a->name` and the `.name` of a table need no parsing."""
        columns = self.source.columns
        if tag := self.written_tag:
            return terms.New(self.source.type_name(*tag, self.scope, None))
        if columns.is_cpp or not self.at or columns.introduces(self.at - 1):
            return None
        before: Used = self.source.uses[self.at - 1]
        is_next = columns.text.data[before.end : self.offset] in (b"->", b".")
        return self.source.value_name(before.offset) if is_next else None

    @cached_property
    def type_arguments(self) -> tuple[Term, ...]:
        if self.arguments is None or not self.source.columns.is_cpp:
            return ()
        has_some = self.source.columns.text.after(self.end).startswith("<") and self.parser.tokens.opens(self.token + 1)
        return self.parser.type_arguments(self.token + 1) if has_some else ()

    @property
    def is_pasted(self) -> bool:
        """Beside a `##` in a macro's body, it is only a part of a name."""
        columns = self.source.columns
        if self.holder == NOWHERE or columns.row(self.holder).sort is not Sort.MACRO:
            return False
        return columns.text.after(self.end).startswith("##") or columns.text.before(self.offset).endswith("##")

    @property
    def is_head_in_macro(self) -> bool:
        """Whether it is the name of a function that a macro's body defines."""
        if (
            self.arguments is None
            or self.holder == NOWHERE
            or self.source.columns.row(self.holder).sort is not Sort.MACRO
        ):
            return False
        parser, before = self.parser, self.parser.start_of_name(self.token) - 1
        is_after_type = parser.words[before] in ("*", "&", ">", *SCALAR_WORDS) or parser.is_plain_name(before)
        is_in_body = parser.tokens.offsets[before] > self.source.definitions[self.holder].offset
        return is_after_type and is_in_body and parser.words[parser.partner[self.argument_list] + 1] in ("{", "const")

    @cached_property
    def is_import(self) -> bool:
        return self.link is Link.SCOPE and self.arguments is None and self.source.is_imported(self.at)

    @cached_property
    def assigned(self) -> Term:
        return self.source.columns.stored.get(self.at)

    @cached_property
    def is_called_element(self) -> bool:
        data = self.source.columns.text.data
        return self.arguments is None and data[self.end : self.end + 1] == b"[" and self._is_followed_by_call()

    def _is_followed_by_call(self) -> bool:
        return bool(_CALLED_ELEMENT.match(self.source.columns.text.after(self.end)))
