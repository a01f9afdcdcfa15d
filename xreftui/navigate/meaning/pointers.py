"""Joins the functions that are stored in a member or a variable with the calls that go through it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from xreftui.index.roles import Role
from xreftui.model.reference import Kind
from xreftui.navigate.meaning.entities import Entity, File, Meaning, Sureness
from xreftui.navigate.meaning.kinship import Kinship
from xreftui.navigate.meaning.resolver import Resolver
from xreftui.syntax.facts import UseRow
from xreftui.syntax.tree import Flow, Link, Sort, Trait

_PLAIN = r"u?int\w*|long|short|char|unsigned|bool|float|double|[Ss]tr(?:ing)?"
_CALLED_ELEMENT = re.compile(rb"\s*\[[^;]*?\]\s*\)?\s*\(")
_NO_ITEM = re.compile(
    rb"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|\([^(){}]*\)|\{[^{}]*\}""", re.DOTALL
)


class Pointer(NamedTuple):
    """Something that holds a function."""

    word: str
    family: str
    entities: tuple[Entity, ...] = ()  # none if it may be any member of that name

    @classmethod
    def of(cls, one: Entity) -> "Pointer":
        return cls(one.name, one.file.dialect.family, (one,))

    def may_be(self, other: "Pointer") -> bool:
        is_open = not (self.entities and other.entities)
        return self[:2] == other[:2] and (is_open or not set(self.entities).isdisjoint(other.entities))

    @property
    def name(self) -> str:
        return self.entities[0].qualified if len({one.qualified for one in self.entities}) == 1 else self.word


class Stored(NamedTuple):
    function: Entity
    file: File
    at: int  # the use that names it
    is_certain: bool


class Pointers:
    def __init__(self, resolver: Resolver, kinship: Kinship) -> None:
        self._resolver, self._kinship, self._program = resolver, kinship, resolver.program
        self.stored_in, self.calls_through = cache(self._stored_in), cache(self._calls_through)

    def at(self, file: File, at: int) -> Pointer | None:
        """What a use means, if that can hold a function."""
        meaning = self._resolver.meaning(file, at)
        data = tuple(one for one in meaning.candidates if one.is_data)
        return (
            Pointer(file.use(at).name, file.dialect.family, data) if data or meaning.sureness is Sureness.ANY else None
        )

    def can_hold(self, one: Entity) -> bool:
        """False for a member or variable whose type shows that it holds no function."""
        type_ = self._resolver.scopes.type_of(one) if one.is_data and not one.has(Trait.CALLABLE) else None
        is_plain = type_ and (type_.classes or re.fullmatch(_PLAIN, type_.name))
        return one.is_data and (not is_plain or self._is_function_type(one))

    def _is_function_type(self, one: Entity) -> bool:
        return any(each.has(Trait.CALLABLE) for each in self._program.types(one.type))

    def holding(self, file: File, at: int) -> Pointer | None:
        """Where the function that a use names is stored."""
        use = file.use(at)
        if file.is_c and use.flow is Flow.PASSED and file.use(use.target).flow is Flow.STORED:  # `.stop = wrapped(f)`
            is_macro = any(one.sort is Sort.MACRO for one in self._resolver.meaning(file, use.target).candidates)
            use = file.use(use.target) if is_macro else use
        if use.flow is Flow.STORED and use.target >= 0:
            return self.at(file, use.target)
        if not (holder := file.holder(use)) or not holder.is_data or use.flow is Flow.PASSED:
            return None
        field = self._field_at(file, use, holder) if use.flow is Flow.LISTED and file.is_c else None
        return Pointer.of(field or holder)

    def _field_at(self, file: File, use: UseRow, table: Entity) -> Entity | None:
        """The member that an initialiser fills by position."""
        if not (type_ := self._resolver.scopes.type_of(table)) or not type_.classes:
            return None
        lines = [*map(file.source.text_at, range(max(table.line, use.line - 200), use.line))]
        text, count = b"\n".join([*lines, file.source.text_at(use.line)[: use.column]]), 1
        while count:
            text, count = _NO_ITEM.subn(b" ", text)
        fields = [one for one in type_.classes[0].file.within(type_.classes[0]) if one.sort is Sort.FIELD]
        return next(iter(fields[text.rpartition(b"{")[2].count(b",") :]), None)

    def _stored_in(self, pointer: Pointer) -> list[Stored]:
        found = []
        for file, at, is_certain in self._values(pointer):
            if (value := file.use(at)).local or value.kind is Kind.CALL or (file.is_c and value.link is Link.MEMBER):
                continue
            if not value.name.isupper() or file.named(value.name):
                meaning = self._resolver.meaning(file, at)
                functions = [one for one in self._kinship.targets(meaning, called=False) if one.is_code]
                functions = [one for one in functions if one.is_function or self._is_alias(one)]
                found += [
                    Stored(
                        one,
                        file,
                        at,
                        is_certain and meaning.sureness is Sureness.ONE and one not in meaning.replacements,
                    )
                    for one in functions
                ]
        return found

    def _is_alias(self, macro: Entity) -> bool:
        """Whether it stands for a function's name."""
        body = macro.file.held_by(macro)
        return len(body) == 1 and any(one.is_function for one in self._resolver.meaning(macro.file, body[0]).candidates)

    def _values(self, pointer: Pointer) -> Iterator[tuple[File, int, bool]]:
        for file, at in self._uses(pointer, Role.STORED):
            if at in file.stored and (is_certain := self._means(file, at, pointer)) is not None:
                yield file, file.stored[at], is_certain
        for one in pointer.entities:
            paths = self._program.paths(one.scope[-1], role=Role.LISTED) if one.file.is_c and one.scope else []
            for file in dict.fromkeys([one.file, *map(self._program.file, paths)]):
                uses, defined = file.source.facts.uses, file.source.facts.definitions
                is_table = defined["type"] == (file.source.facts.number(one.scope[-1]) if one.scope else -1)
                is_table[[one.at] if file is one.file else []] = True
                given = (uses["link"] != Link.MEMBER.value) & (uses["target"] == 0) & (uses["holder"] >= 0)
                for at in given.nonzero()[0][is_table[uses["holder"][given]]].tolist():
                    if (holding := self.holding(file, at)) and one in holding.entities:
                        yield file, at, True

    def _calls_through(self, pointer: Pointer) -> list[tuple[File, int]]:
        uses = self._uses(pointer, Role.CALLED)
        return [(file, at) for file, at in uses if is_called(file, at) and self._means(file, at, pointer) is not None]

    def cost(self, pointer: Pointer, role: Role) -> int:
        """About how many files it takes to find what is stored in it, or what calls through it."""
        is_member = all(one.sort is Sort.FIELD for one in pointer.entities)
        return len(self._program.paths(pointer.word, role=role if is_member else None))

    def _uses(self, pointer: Pointer, role: Role) -> Iterator[tuple[File, int]]:
        program, is_member = self._program, all(one.sort is Sort.FIELD for one in pointer.entities)
        paths = list(program.paths(pointer.word, role=role if is_member else None))
        for one in pointer.entities if is_member else ():
            owner = self._resolver.scopes.parent(one)
            if owner and one.file.dialect.implicit_self and any(each.is_function for each in one.file.within(owner)):
                paths += filter(set(program.paths(owner.name)).__contains__, program.paths(pointer.word))
        files = program.of_family(dict.fromkeys(paths), pointer.family)
        return ((file, at) for file in files for at in file.using(pointer.word))

    def _means(self, file: File, at: int, pointer: Pointer) -> bool | None:
        """Whether a use certainly means it; None if it certainly does not."""
        if self._is_of_other_struct(file, at, pointer):
            return None
        meaning: Meaning = self._resolver.meaning(file, at)
        if meaning.sureness is Sureness.ANY:
            fields = [one for one in pointer.entities if one.sort is Sort.FIELD]
            return (
                False
                if not pointer.entities or any(one.file.dialect.family == file.dialect.family for one in fields)
                else None
            )
        if not pointer.entities:
            return False if any(one.sort is Sort.FIELD for one in meaning.candidates) else None
        return meaning.sureness is Sureness.ONE if set(meaning.candidates) & set(pointer.entities) else None

    def _is_of_other_struct(self, file: File, at: int, pointer: Pointer) -> bool:
        """In C, a struct's tag often tells that with no look at another file."""
        use = file.use(at)
        tag = (file.use(use.receiver).type if use.receiver >= 0 else use.type) if file.path.endswith(".c") else ""
        if not (tag and pointer.entities) or any(tag in one.scope for one in pointer.entities):
            return False
        return (use.receiver < 0 or file.use(use.receiver).local) and b"struct %b " % tag.encode() in file.source.data


def is_called(file: File, at: int) -> bool:
    """Also where it is a table, of which an element is called."""
    use = file.use(at)
    return use.kind is Kind.CALL or (use.kind is Kind.REFERENCE and bool(_CALLED_ELEMENT.match(file.after(use))))
