"""Look-ups in the columns of a file's facts, and the numbering of the records that are made from them.

Definition 0 is the file, and the rows of definitions follow it. A scope has the number of the definition that owns it.
A use has the number of its row, and a local has that of the row that introduces it, after `LOCALS`. What has no row,
such as a parameter with no name, is numbered from `MADE` as it is met.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

from xreftui.languages.c.lowering.tokens import Text, Tokens
from xreftui.languages.c.reading.shapes import Local
from xreftui.model.reference import Kind
from xreftui.runtime.spans import Ints
from xreftui.syntax.facts import DefinitionRow, Facts, has_body
from xreftui.syntax.tree import Flow, Link, Sort, Trait

LOCALS, MADE = 1 << 26, 1 << 28
_CONTAINERS = (Sort.TYPE, Sort.NAMESPACE)
Record = TypeVar("Record")


class Lazy(Sequence[Record], Generic[Record]):
    """Its length counts only the records that have rows."""

    def __init__(self, length: int, make: Callable[[int], Record]) -> None:
        self._length, self._make = length, make
        self._records: dict[int, Record] = {}
        self._numbers: dict[Hashable, int] = {}

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Record]:
        return (self[at] for at in range(self._length))

    def __getitem__(self, at: Any) -> Any:
        record = self._records.get(at)
        if record is None:
            record = self._records[at] = self._make(at)
        return record

    def add(self, key: Hashable, make: Callable[[int], Record]) -> int:
        """The number of a record that has no row. It is made once for each key."""
        if key not in self._numbers:
            at = self._numbers[key] = MADE + len(self._numbers)
            self._records[at] = make(at)
        return self._numbers[key]


class Columns:
    def __init__(self, path: str, facts: Facts, read: Callable[[], bytes]) -> None:
        self.path, self.facts = path, facts
        self.text = Text(read, facts.literals, has_templates=not path.endswith(".c"))
        self._rows: dict[int, DefinitionRow] = {}
        self._named: dict[str, tuple[list[int], list[int], list[int]]] = {}

    @cached_property
    def is_cpp(self) -> bool:
        """False for a header that has nothing that C has not."""
        if self.path.endswith((".c", ".h")):
            defined, links = self.facts.definitions, self.facts.uses["link"]
            is_only_cpp = (defined["sort"] == Sort.NAMESPACE.value) | (defined["traits"] & Trait.METHOD.value > 0)
            has_templates = (self.facts.uses["local"] == Local.TYPE_PARAMETER.value).any()
            is_qualified = (links == Link.SCOPE.value) & (self.facts.uses["receiver"] > 0)
            is_derived = self.facts.uses["kind"] == Kind.DERIVED.value
            is_shown = has_templates or is_only_cpp.any() or (is_qualified | is_derived).any()
            return self.path.endswith(".h") and bool(is_shown)
        return True

    @cached_property
    def has_templates(self) -> bool:
        return self.is_cpp and self.has_word("template")

    def has_word(self, word: str) -> bool:
        return b"\n%b\n" % word.encode("utf-8", "surrogateescape") in self.facts.words

    def row(self, at: int) -> DefinitionRow:
        """Of the definition with that number."""
        if at not in self._rows:
            self._rows[at] = self.facts.definition(at - 1)
        return self._rows[at]

    def named(self, name: str) -> tuple[list[int], list[int], list[int]]:
        """The numbers of its definitions, and the rows that introduce it as a local and that use it."""
        if name not in self._named:
            number, uses = self.facts.number(name), self.facts.uses
            defined = (self.facts.definitions["name"] == number).nonzero()[0] + 1
            rows = (uses["name"] == number).nonzero()[0]
            introduces = self._introduces.take(rows)
            self._named[name] = defined.tolist(), rows[introduces].tolist(), rows[~introduces].tolist()
        return self._named[name]

    @cached_property
    def _introduces(self) -> Any:
        kinds = self.facts.uses["kind"]
        return (kinds == Kind.DEFINITION.value) | (kinds == Kind.DECLARATION.value)

    def introduces(self, row: int) -> bool:
        return bool(self._introduces[row])

    def held_by(self, at: int) -> list[int]:
        rows: list[int] = ((self.facts.uses["holder"] == at - 1) & ~self._introduces).nonzero()[0].tolist()
        return rows

    @cached_property
    def stored(self) -> dict[int, int]:
        """For each row that a value is stored in, the row that ends the value."""
        uses = self.facts.uses
        values = ((uses["flow"] == Flow.STORED.value) & (uses["target"] != 0)).nonzero()[0]
        return dict(zip((values - uses["target"][values]).tolist(), values.tolist(), strict=True))

    # Places

    def _offsets(self, table: Any) -> Ints:
        offsets: Ints = self.text.line_starts.take(table["line"] - 1, mode="clip") + table["column"]
        return offsets

    @cached_property
    def use_offsets(self) -> Ints:
        return self._offsets(self.facts.uses)

    @cached_property
    def definition_offsets(self) -> Ints:
        return self._offsets(self.facts.definitions)

    def use_at(self, offset: int) -> int | None:
        row = int(self.use_offsets.searchsorted(offset))
        return row if row < len(self.use_offsets) and self.use_offsets[row] == offset else None

    def definition_at(self, offset: int) -> int | None:
        row = int(self.definition_offsets.searchsorted(offset))
        return row + 1 if row < len(self.definition_offsets) and self.definition_offsets[row] == offset else None

    def definitions_before(self, line: int, column: int) -> int:
        """How many have their names before a place, which is the number of the last of them."""
        return int(self._definition_places.searchsorted(line << 32 | column))

    @cached_property
    def _definition_places(self) -> Ints:
        table = self.facts.definitions
        places: Ints = table["line"].astype("i8") << 32 | table["column"]
        return places

    # What stands in what

    def holder(self, holder_row: int, line: int, column: int) -> int:
        """Variables that are declared together share their span, so the column gives the last of them."""
        at = holder_row + 1
        while at > 1 and (row := self.row(at)).sort is Sort.VARIABLE and (row.line, row.column) > (line, column):
            earlier = self.row(at - 1)
            if (earlier.sort, earlier.first_line, earlier.type) != (row.sort, row.first_line, row.type):
                break
            at -= 1
        return at

    def around(self, line: int, column: int, *, is_function: bool = False) -> int:
        """The innermost type or namespace, or else function, that opens before a place and holds its line."""
        table = self.facts.definitions[: self.definitions_before(line, column)]
        if is_function:
            holds = has_body(table) & (table["last_line"] > line)
        else:
            is_container = (table["sort"] == Sort.TYPE.value) | (table["sort"] == Sort.NAMESPACE.value)
            holds = is_container & (table["kind"] == Kind.DEFINITION.value) & (table["last_line"] >= line)
        rows = holds.nonzero()[0]
        return int(rows[-1]) + 1 if len(rows) else 0

    def container(self, at: int) -> int | None:
        """The type or namespace in whose braces a definition stands. None if it is written with a qualifier."""
        row = self.row(at)
        if not row.scope:
            is_type = row.sort is Sort.TYPE and row.kind is Kind.DEFINITION
            return self.around(row.line, row.column, is_function=True) if is_type else 0
        namesakes = self.named(row.scope[-1])[0]
        holding = [other for other in namesakes if self.row(other).first_line <= row.line <= self.row(other).last_line]
        defining = [other for other in holding if self.row(other).kind is Kind.DEFINITION]
        named = [other for other in defining if other < at and self.row(other).sort in _CONTAINERS]
        unnamed = [other for other in defining if other > at and self.has_unnamed_type(other)]
        if unnamed and (not named or (*self.row(unnamed[0]).scope, row.scope[-1]) == row.scope):
            return unnamed[0]
        is_beside = named and row.prefix and self.row(named[-1]).last_line == row.line
        if named and not (is_beside and self.text.before(self.text.offset(row.line, row.column)).endswith("::")):
            return named[-1]
        return None if row.prefix else 0

    def has_unnamed_type(self, at: int) -> bool:
        """As in `struct { } name;`. The members of that type then have the name for their scope."""
        row = self.row(at)
        if row.type != row.name or row.sort in (Sort.TYPE, Sort.FUNCTION):
            return False
        tags = (self.row(other) for other in self.named(row.name)[0])
        if any(tag.sort is Sort.TYPE and tag.kind is Kind.DEFINITION and tag.scope == row.scope for tag in tags):
            return False
        return bool(self.in_scope((*row.scope, row.name)))

    def in_scope(self, scope: tuple[str, ...]) -> list[int]:
        """The definitions whose scope ends so."""
        numbers = [number for parts, number in self._scopes.get(scope[-1], ()) if parts[-len(scope) :] == scope]
        column = self.facts.definitions["scope"]
        return [at for number in numbers for at in ((column == number).nonzero()[0] + 1).tolist()]

    @cached_property
    def _scopes(self) -> dict[str, list[tuple[tuple[str, ...], int]]]:
        by_name: dict[str, list[tuple[tuple[str, ...], int]]] = {}
        for number in set(self.facts.definitions["scope"].tolist()):
            parts = tuple(self.facts.text(number).split("\t"))
            by_name.setdefault(parts[-1], []).append((parts, number))
        return by_name

    # Tokens

    def head_tokens(self, at: int) -> Tokens:
        row = self.row(at)
        if row.sort is Sort.MACRO:
            return self.whole_tokens(at)
        return self.text.head(self.text.offset(row.line, row.column), row.first_line)

    def whole_tokens(self, at: int) -> Tokens:
        row, text = self.row(at), self.text
        return text.tokens(text.offset(row.first_line), text.offset(row.last_line + 1), is_macro=row.sort is Sort.MACRO)

    def tokens_around(self, offset: int, holder: int) -> Tokens:
        """Enough to parse the expression or declaration at an offset. `holder` is 0 if nothing holds it."""
        if holder > 0 and self.row(holder).sort is not Sort.TYPE:
            return self.whole_tokens(holder)
        return self.text.head(offset, self.text.place(offset)[0])
