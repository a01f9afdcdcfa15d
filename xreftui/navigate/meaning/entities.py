"""Files and definitions as objects that are equal only to themselves, and what a use may mean among them."""

import re
from bisect import bisect
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from xreftui.model.languages import language_of
from xreftui.model.reference import Kind, Symbol
from xreftui.navigate.meaning.dialects import DIALECTS, NO_DIALECT
from xreftui.navigate.places import character
from xreftui.source.source import Source
from xreftui.syntax.facts import MANY, UseRow
from xreftui.syntax.tree import Access, Flow, Sort, Trait

_LOCAL = UseRow._fields.index("local")
_LINES_OF_PARAMETERS = 24
_BRACKETED = re.compile(rb"\([^()]*\)|\{[^{}]*\}|/\*.*?\*/|//[^\n]*", re.DOTALL)
_NO_PART_OF_TYPE = re.compile(
    rb"\b(?:const|struct|class|enum|final|typename|volatile)\b|\w*::|@\w+|=.*|^\s*\w+\s*:(?!:)"
)
_CONSTRUCTED = re.compile(rb"(?:<.*>)?(\s+\w+)?\s*([({;])")
_PARAMETER_NAME = re.compile(rb"(?<=[\w>*&\].])(?:\s+|(?<=[>*&]))\w+\s*$")


class File:
    def __init__(self, source: Source) -> None:
        self.source, self.path = source, source.path
        self.folder = self.path.rpartition("/")[0]
        self.dialect = DIALECTS.get(language_of(self.path).grammar, NO_DIALECT)
        self.is_c = self.dialect.family == "c"
        self._entities: dict[int, Entity] = {}
        self._named: dict[str, list[Entity]] = {}
        self._uses: dict[int, UseRow] = {}
        self._places: dict[str, dict[tuple[int, int], int]] = {}
        self._ordered: dict[str, list[tuple[int, int, int]]] = {}
        self._using: dict[str, list[int]] = {}

    def entity(self, at: int) -> "Entity":
        return self._entities.get(at) or self._entities.setdefault(at, Entity(self, at))

    def named(self, word: str) -> list["Entity"]:
        if word not in self._named:
            self._named[word] = [self.entity(at) for at in self.source.facts.defining(word)]
        return self._named[word]

    def use(self, at: int) -> UseRow:
        return self._uses.get(at) or self._uses.setdefault(at, self.source.facts.use(at))

    def using(self, word: str) -> list[int]:
        if word not in self._using:
            self._using[word] = self.source.facts.using(word)
        return self._using[word]

    def spelling(self, word: str) -> list[int]:
        """The uses of a word, and those of JavaScript's `#word`."""
        return self.using(word) + (self.using(f"#{word}") if self.dialect.family == "script" else [])

    def use_at(self, word: str, line: int, column: int) -> int | None:
        if word not in self._places:
            uses = ((at, self.use(at)) for at in self.spelling(word))
            self._places[word] = {(use.line, use.column + len(use.name) - len(word)): at for at, use in uses}
        return self._places[word].get((line, column))

    def nearest_use(self, word: str, line: int, column: int) -> int | None:
        """A local counts only if there is no other."""
        if word not in self._ordered:
            rows = [(at, self.source.facts.uses.item(at)) for at in self.using(word)]
            others = [(at, row) for at, row in rows if not row[_LOCAL]] or rows
            self._ordered[word] = [(row[1], row[2], at) for at, row in others]
        after = bisect(uses := self._ordered[word], (line, column))
        near = uses[max(after - 1, 0) : after + 1]
        return min(near, key=lambda use: (abs(use[0] - line), abs(use[1] - column)))[2] if near else None

    def holder(self, use: UseRow) -> "Entity | None":
        at = use.holder
        # Variables that are declared together share their span.
        while at > 0 and (one := self.entity(at)).is_data and (one.line, one.column) > (use.line, use.column):
            if (
                not (earlier := self.entity(at - 1)).is_data
                or earlier.first_line != one.first_line
                or earlier.type != one.type
            ):
                break
            at -= 1
        return self.entity(at) if at >= 0 else None

    def arguments(self, at: int) -> int | None:
        """How many a call gives, or None. C++ also calls a constructor by `Pool pool;` and `: Pool(1)`."""
        if (use := self.use(at)).kind is Kind.CALL:
            return use.arguments
        if not (self.is_c and self.dialect.overloads and use.kind is Kind.REFERENCE and use.name[:1].isupper()):
            return None
        found = _CONSTRUCTED.match(self.after(use))
        holder = self.holder(use) if found and (found[1] or use.access is Access.WRITE) else None
        return None if not (found and holder and holder.is_function) else 0 if found[2] == b";" else MANY

    def held_by(self, entity: "Entity") -> list[int]:
        found: list[int] = (self.source.facts.uses["holder"] == entity.at).nonzero()[0].tolist()
        return found

    def within(self, entity: "Entity") -> list["Entity"]:
        """The definitions whose scope it is."""
        scope = self._scopes.get("\t".join(entity.path), -1)
        return [self.entity(at) for at in (self.source.facts.definitions["scope"] == scope).nonzero()[0].tolist()]

    @cached_property
    def _scopes(self) -> dict[str, int]:
        facts = self.source.facts
        return {facts.text(number): number for number in set(facts.definitions["scope"].tolist())}

    @cached_property
    def stored(self) -> dict[int, int]:
        """For each use that a value is stored in, the use that ends the value."""
        uses = self.source.facts.uses
        values = ((uses["flow"] == Flow.STORED.value) & (uses["target"] != 0)).nonzero()[0]
        return dict(zip((values - uses["target"][values]).tolist(), values.tolist(), strict=True))

    def before(self, use: UseRow) -> bytes:
        """The end of the code before a use, without white space."""
        text = self.source.text_at(use.line)[max(use.column - 80, 0) : use.column]
        return b"".join((self.source.text_at(use.line - 1)[-20:] * (len(text.strip()) < 3) + text).split())

    def after(self, use: UseRow) -> bytes:
        start = use.column + len(use.name.encode())
        return self.source.text_at(use.line)[start : start + 200]

    def character(self, line: int, column: int) -> int:
        return character(self.source, line, column)


class Entity:
    """A `Definition` in its file."""

    def __init__(self, file: File, at: int) -> None:
        self.file, self.at = file, at
        one = file.source.facts.definition(at)
        self.name, self.sort, self.line, self.column, self.first_line, self.last_line, self.kind, self.traits = one[:8]
        self.prefix, self.scope, self.bases, self.type, self.least, self.most = one[8:]
        self.path = (*self.scope, self.name)
        self.is_defined = self.kind is Kind.DEFINITION
        self.is_function = self.sort is Sort.FUNCTION
        self.is_type = self.sort in (Sort.TYPE, Sort.ALIAS)
        self.is_data = self.sort in (Sort.FIELD, Sort.VARIABLE)
        self.is_code = self.is_function or self.sort is Sort.MACRO  # it can have callers and callees

    def __repr__(self) -> str:
        return f"{self.prefix}{self.name}@{self.file.path}:{self.line}"

    def has(self, trait: Trait) -> bool:
        return bool(self.traits & trait)

    def is_like(self, other: "Entity") -> bool:
        return (self.path, self.sort, self.most) == (other.path, other.sort, other.most)

    def takes(self, arguments: int) -> bool:
        return not self.is_function or arguments == MANY or self.least <= arguments <= self.most

    @cached_property
    def qualified(self) -> str:
        is_c_member = self.file.is_c and self.sort is Sort.FIELD and self.file.path.endswith((".c", ".h"))
        is_plain_c = is_c_member and not re.search(
            rb"\b(?:namespace|class) \w+[^;\n]*\{|\bpublic:", self.file.source.data
        )
        return (self.prefix.replace("::", ".") if is_plain_c else self.prefix) + self.name

    @cached_property
    def symbol(self) -> Symbol:
        return Symbol(self.qualified, self.file.path, self.line, self.file.character(self.line, self.column))

    @cached_property
    def signature(self) -> tuple[bytes, ...]:
        """The types of its parameters, as written, which tell overloads apart."""
        text_at = self.file.source.text_at
        lines = range(self.line, min(self.last_line, self.line + _LINES_OF_PARAMETERS) + 1)
        text = b"\n".join(map(text_at, lines))[self.column :][:4000].partition(b"(")[2]
        for _ in range(3):
            text = _BRACKETED.sub(b" ", text)
        parameters = (_NO_PART_OF_TYPE.sub(b"", b" ".join(one.split())) for one in text.partition(b")")[0].split(b","))
        return tuple(b"".join(_PARAMETER_NAME.sub(b"", one).split()) for one in parameters if self.most)


class Sureness(IntEnum):
    ANY = 0  # any member of that name, for nothing is known of what it is a member of
    FOREIGN = 1  # a member of a type from outside the checkout, which one inside may implement
    SOME = 2  # one of the candidates
    OVERLOADS = 3  # one of the candidates, which have one name in one scope
    ONE = 4  # the candidates are one thing, which may be defined anew for each configuration


class Meaning(NamedTuple):
    candidates: tuple[Entity, ...] = ()  # a declaration stands for its definitions
    sureness: Sureness = Sureness.ONE
    classes: tuple[Entity, ...] = ()  # of the object, where its own class decides which override runs
    replacements: tuple[Entity, ...] = ()  # candidates that are only possible, as some builds use them instead

    @property
    def is_open(self) -> bool:
        return self.sureness <= Sureness.FOREIGN

    @classmethod
    def of(cls, candidates: "list[Entity]", *, sure: bool = True) -> "Meaning":
        """With the sureness that their scopes and parameters allow."""
        functions = [one for one in candidates if one.is_function and one.file.dialect.overloads]
        if not sure or len({one.scope for one in candidates if one.sort is not Sort.MACRO}) > 1:
            return cls(tuple(candidates), Sureness.SOME)
        differ = len(functions) > 1 and len({one.signature for one in functions}) > 1
        return cls(tuple(candidates), Sureness.OVERLOADS if differ else Sureness.ONE)


NOTHING = Meaning()  # a local, or something from outside the checkout
ANY_MEMBER = Meaning((), Sureness.ANY)


class Type(NamedTuple):
    """Where a type is not known at all, None stands for it."""

    name: str
    classes: tuple[Entity, ...] = ()  # none if it is from outside the checkout
    argument: "Type | None" = None  # what it points to or holds
