"""One source file's text together with its facts: what each line does with a name, and what holds that line."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from xreftui.checkout.paths.words import is_binary, occurrences
from xreftui.languages.table import facts_of, syntax_of
from xreftui.model.languages import language_of
from xreftui.model.reference import Function, Kind
from xreftui.runtime.spans import Ints, as_array
from xreftui.syntax.facts import NO_FACTS, DefinitionRow, Facts
from xreftui.syntax.hashing import among
from xreftui.syntax.tree import Access, Link, Sort, Syntax, Trait

MAX_BYTES = 32 << 20
MAX_PARSED_BYTES = 12 << 20  # for tree-sitter, whose trees are many times the size of the text
C_GRAMMARS = ("c", "cpp")
_MOST_TELLING_FIRST = (
    *(Kind.OVERRIDE, Kind.DEFINITION, Kind.DERIVED, Kind.DECLARATION, Kind.CALL, Kind.REFERENCE),
    *(Kind.STRING, Kind.COMMENT, Kind.UNKNOWN),
)
_KINDS, _ACCESSES = list(Kind), list(Access)
_OF_OBJECT = (Link.MEMBER.value, Link.SELF.value)
_INCLUDE = re.compile(rb"#[ \t]*(?:include|import)\b")
_CALLED = re.compile(rb"\s*\(")


class Mention(NamedTuple):
    """One whole-word occurrence of a name."""

    name: str
    role: Kind  # never OVERRIDE: an override is a definition or a declaration too
    column: int
    definition: DefinitionRow | None = None  # where it is one
    is_local: bool = False
    access: Access = Access.NONE
    is_member: bool = False

    @property
    def kind(self) -> Kind:
        return Kind.OVERRIDE if self.definition and bool(self.definition.traits & Trait.OVERRIDES) else self.role


def rank_of(kind: Kind) -> int:
    """The most telling is the least."""
    return _MOST_TELLING_FIRST.index(kind)


def most_telling(kinds: Iterable[Kind]) -> Kind:
    return min(kinds, key=rank_of, default=Kind.UNKNOWN)


def grammar_for(path: str, data: bytes) -> str:
    """Empty for an unknown language, and for a file that is binary or too large."""
    grammar = language_of(path).grammar
    fits = len(data) <= (MAX_BYTES if grammar in C_GRAMMARS else MAX_PARSED_BYTES)
    return grammar if fits and not is_binary(data, path) else ""


def read_facts(files: Sequence[tuple[str, bytes]], only: Collection[str] | None = None) -> list[Facts | None]:
    """The facts of each path and text; None where it has no grammar. Many at once are quicker than one by one.

    With `only`, the insides of functions that have none of those words may be left out.
    """
    grammars = [(grammar_for(path, data), path.endswith(".h")) for path, data in files]
    found: list[Facts | None] = [None] * len(files)
    for grammar, is_header in {pair for pair in grammars if pair[0]}:
        places = [at for at, other in enumerate(grammars) if other == (grammar, is_header)]
        texts = [files[at][1] for at in places]
        read = facts_of(grammar, texts, is_header=is_header, only=only)
        for at, facts in zip(places, read, strict=True):
            found[at] = facts
    return found


class Source:
    """Without `facts`, the text is read when it is first asked about."""

    def __init__(self, path: str, data: bytes, facts: Facts | None = None, *, has_grammar: bool = True) -> None:
        self.path, self.data = path, data
        self.has_grammar = has_grammar and (facts is not None or bool(grammar_for(path, data)))
        self.is_read = facts is not None or not self.has_grammar  # whether it came with all that it needs
        if self.is_read:
            self.facts = facts or NO_FACTS
        self._mentions: dict[str, dict[int, list[Mention]]] = {}
        self._line_starts: dict[int, int] = {}  # of the lines with mentions

    @cached_property
    def facts(self) -> Facts:
        return read_facts([(self.path, self.data)])[0] or NO_FACTS

    def syntax(self) -> Syntax | None:
        """What the resolver reads. None if the file has no grammar, or could not be read."""
        if not self.has_grammar or self.facts.unread or self.facts is NO_FACTS:
            return None
        return syntax_of(self.path, self.facts, lambda: self.data)

    @cached_property
    def functions(self) -> list[Function]:
        """In order of their start, outer before inner."""
        return [self.facts.function(at) for at in self.facts.functions.tolist()]

    def function_at(self, line: int) -> Function | None:
        """The innermost named function that holds `line`."""
        return self._functions.at(line)

    def holder_at(self, line: int) -> Function | None:
        """The innermost macro, type or variable that holds `line`, for a line in no function."""
        return self._holders.at(line)

    def scoped_at(self, line: int) -> bool:
        """Whether `function_at(line)` is known, be it None."""
        return self.has_grammar and (not self.is_broken_at(line) or self.function_at(line) is not None)

    def is_import_at(self, line: int) -> bool:
        return line in self._import_lines

    @cached_property
    def _import_lines(self) -> Collection[int]:
        if language_of(self.path).grammar not in C_GRAMMARS:
            return set(self.facts.import_lines)
        includes = (found.start() for found in _INCLUDE.finditer(self.data))
        return {bisect_right(self.line_offsets, offset) for offset in includes}

    def is_broken_at(self, line: int) -> bool:
        return any(first <= line <= last for first, last in self.facts.broken)

    def mentions(self, name: str) -> dict[int, list[Mention]]:
        """By line, in order. Where there is no grammar their role is UNKNOWN."""
        if name not in self._mentions:
            self._mentions[name] = self._find(name) if name and "\n" not in name else {}
        return self._mentions[name]

    def mentions_at(self, line: int, names: Sequence[str]) -> list[Mention]:
        return [mention for name in names for mention in self.mentions(name).get(line, ())]

    def kind_at(self, line: int, names: Sequence[str]) -> Kind:
        """The most telling kind among the whole-word occurrences of `names` on `line`."""
        return most_telling(mention.kind for mention in self.mentions_at(line, names))

    def text_at(self, line: int) -> bytes:
        if (start := self._line_starts.get(line)) is None:
            start = self.line_offsets[line - 1] if 0 < line < len(self.line_offsets) else len(self.data)
        end = self.data.find(b"\n", start)
        return self.data[start : end if end >= 0 else None].rstrip()

    def first_line_of_comment_above(self, line: int) -> int:
        """`line` itself, if no comment ends right above it."""
        while line > 1 and (text := self.text_at(line - 1)):
            indentation = len(text) - len(text.lstrip())
            if self.literal_at(self.line_offsets[line - 2] + indentation) is not Kind.COMMENT:
                break
            line -= 1
        return line

    def _find(self, name: str) -> dict[int, list[Mention]]:
        known, found = self.in_code(name) if self.has_grammar else {}, dict[int, list[Mention]]()
        line, line_start, reached = 1, 0, 0
        word = name.encode("utf-8", "surrogateescape")
        for start in occurrences(word, self.data):
            if passed := self.data.count(b"\n", reached, start):
                line, line_start = line + passed, self.data.rfind(b"\n", reached, start) + 1
            reached, column, self._line_starts[line] = start, start - line_start, line_start
            mention = known.get((line, column)) or Mention(name, self._role(line, start, start + len(word)), column)
            found.setdefault(line, []).append(mention)
        return found

    def in_code(self, name: str) -> dict[tuple[int, int], Mention]:
        """What the facts say of `name`, by line and column. JavaScript's `#name` is found by its word."""
        facts, known = self.facts, {}
        for shift, spelling in enumerate((name, "#" + name) if b"#" in facts.words else (name,)):
            if (number := facts.number(spelling)) < 0:
                continue
            for at in (facts.uses["name"] == number).nonzero()[0].tolist():
                _, line, column, kind, _, access, _, link, _, _, local, _, _ = facts.uses.item(at)
                told = None, bool(local), _ACCESSES[access], link in _OF_OBJECT
                known[line, column + shift] = Mention(name, _KINDS[kind], column + shift, *told)
            for one in map(facts.definition, (facts.definitions["name"] == number).nonzero()[0].tolist()):
                known[one.line, one.column + shift] = Mention(name, one.kind, one.column + shift, one)
        return known

    def literal_at(self, offset: int) -> Kind | None:
        """Says whether that byte is in a comment or in a string."""
        literals = self.facts.literals
        at = bisect_right(literals["start"], offset) - 1
        return _KINDS[int(literals["kind"][at])] if at >= 0 and offset < literals["end"][at] else None

    def _role(self, line: int, start: int, end: int) -> Kind:
        """Of a word that is neither defined nor used there: one in a literal, a keyword, or a part of a name."""
        if not self.has_grammar:
            return Kind.UNKNOWN
        if kind := self.literal_at(start):
            return kind
        if self.is_broken_at(line):
            return Kind.UNKNOWN
        is_call = language_of(self.path).grammar in C_GRAMMARS and _CALLED.match(self.data, end)
        return Kind.CALL if is_call else Kind.REFERENCE

    @cached_property
    def line_offsets(self) -> list[int]:
        """The offset of each line, and one past the last."""
        offsets: list[int] = (as_array(b"\n%b\n" % self.data) == ord("\n")).nonzero()[0].tolist()
        return offsets

    @cached_property
    def _functions(self) -> "_Nesting":
        return _Nesting(self.facts, self.facts.functions)

    @cached_property
    def _holders(self) -> "_Nesting":
        table = self.facts.definitions
        holds = among(table["sort"], bytes([Sort.MACRO, Sort.TYPE, Sort.VARIABLE]))
        return _Nesting(self.facts, self.facts.by_start(holds & (table["kind"] == Kind.DEFINITION.value)))


class _Nesting:
    """Finds the innermost of some definitions, which are in order of their start, that holds a line."""

    def __init__(self, facts: Facts, definitions: Ints) -> None:
        self._facts, self._definitions = facts, definitions
        self._starts: list[int] = facts.definitions["first_line"][definitions].tolist()
        self._ends: list[int] = facts.definitions["last_line"][definitions].tolist()
        self._reach = list(accumulate(self._ends, max))
        self._made: dict[int, Function] = {}

    def at(self, line: int) -> Function | None:
        at = bisect_right(self._starts, line) - 1
        if at < 0 or self._reach[at] < line:
            return None
        while self._ends[at] < line:
            at -= 1
        if at not in self._made:
            self._made[at] = self._facts.function(int(self._definitions[at]))
        return self._made[at]
