"""The invocations in a file that may declare something: those outside the bodies of functions and macros."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xreftui.languages.c.lowering.tokens import spelled, without_directives
from xreftui.languages.c.meaning.macros.fragments import ENDINGS
from xreftui.languages.c.meaning.written import lowered
from xreftui.model.reference import Kind, decode
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import File
from xreftui.semantics.memo import query
from xreftui.syntax.tree import Link, Sort

_NAME = re.compile(r"[\w$]+\s*+(\(?)")
_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*[<"]([^<>"\n]+)')
_ENUM = re.compile(r"\benum\b\s*+(class\b|struct\b)?\s*+(\w*)[\w\s:]*\Z")
_WORD = re.compile(r"[\w$]+")
_BRACKET = re.compile(r"[()]")
_SPECIFIERS = re.compile(r"(?:\b(?:static|extern|const|inline|virtual|friend)\b(?:\s+__\w+)*\s*)+\Z")
_INITIALISER = re.compile(r"\s*+(?:__\w++\s*+)*+(\{|=)?")


class Invocation(NamedTuple):
    name: str
    start: int
    end: int
    words: frozenset[str]  # of its arguments
    scope: int
    specifiers: str = ""  # such as the `static` before it
    body: int = 0  # the definition that the reader made of it, if a function's body follows
    is_initialised: bool = False
    enum: str | None = None  # the name of the enum that it stands in, which may be empty
    is_include: bool = False  # of a fragment, whose spelling is the name


@query(in_cycle=[])
def declaring(semantics: Semantics, file: File) -> list[Invocation]:
    """In order. A name is among them before it is known to be a macro's."""
    invocations: list[Invocation] = []
    for start, scope in sorted(_candidates(file)):
        if not invocations or start >= invocations[-1].end:
            invocations += filter(None, [invocation_at(file, start, scope)])
    return [_with_enum(file, invocation) for invocation in (*invocations, *_included_fragments(file))]


def _with_enum(file: File, invocation: Invocation) -> Invocation:
    """The enumerators of a plain enum stand in the scope around it."""
    code, start = lowered(file).columns.text.code, invocation.start
    before = without_directives(code[code.rfind("\n", 0, max(code.rfind(";", 0, start) - 200, 0)) + 1 : start])
    brace = before.rfind("{")
    if brace < max(before.rfind("}"), before.rfind(";"), 0) or not (
        enum := _ENUM.search(before[max(brace - 200, 0) : brace])
    ):
        return invocation
    is_plain = enum[2] and not enum[1] and invocation.scope
    return invocation._replace(
        enum=enum[2], scope=file.entity(invocation.scope).definition.scope if is_plain else invocation.scope
    )


def _included_fragments(file: File) -> Iterator[Invocation]:
    columns = lowered(file).columns
    if not any(included.module.endswith(ENDINGS) for included in columns.facts.imports):
        return
    for include in _INCLUDE.finditer(columns.text.data):
        place = columns.text.place(include.start())
        if decode(include[1]).endswith(ENDINGS) and not columns.around(*place, is_function=True):
            yield Invocation(decode(include[1]), *include.span(), frozenset(), columns.around(*place), is_include=True)


def _candidates(file: File) -> list[tuple[int, int]]:
    """Each offset, with its scope."""
    columns = lowered(file).columns
    uses, defined = columns.facts.uses, columns.facts.definitions
    is_outer = uses["holder"] < 0
    if len(defined):
        holders = defined[uses["holder"]]
        is_in_head = (uses["line"] < holders["line"]) | (
            (uses["line"] == holders["line"]) & (uses["column"] <= holders["column"])
        )
        is_outer |= (holders["sort"] == Sort.TYPE.value) | (is_in_head & (holders["sort"] != Sort.MACRO.value))
    is_outer &= (uses["link"] == Link.NONE.value) & (uses["local"] == 0)
    rows = is_outer.nonzero()[0]
    named = zip(rows.tolist(), uses["name"][rows].tolist(), uses["kind"][rows].tolist(), strict=True)
    rows_wanted = [row for row, name, kind in named if kind == Kind.CALL or columns.facts.text(name).isupper()]
    places = [int(columns.use_offsets[row]) for row in rows_wanted]
    is_prototype = (defined["sort"] == Sort.FUNCTION.value) & (defined["kind"] == Kind.DECLARATION.value)
    is_misread = is_prototype | (defined["sort"] == Sort.ENUMERATOR.value)
    misread = zip(is_misread.nonzero()[0].tolist(), defined["name"][is_misread].tolist(), strict=True)
    places += [int(columns.definition_offsets[row]) for row, name in misread if columns.facts.text(name).isupper()]
    places = [start for start in places if _may_begin_declaration(columns.text.code, start)]
    return [(start, columns.around(*columns.text.place(start))) for start in places]


def _may_begin_declaration(code: str, offset: int) -> bool:
    """Not in a directive or an expression. A name with no bracket has to stand alone."""
    before = code[max(code.rfind("\n", 0, offset) + 1, offset - 200) : offset].strip()
    if before.startswith("#") or before.endswith(tuple("=(<[+-|&?")) or (name := _NAME.match(code, offset)) is None:
        return False
    is_alone = before[-1:] in ";{}:" and ("\n" in name[0] or code[name.end() : name.end() + 1] in ";}")
    return bool(name[1]) or is_alone


def invocation_at(file: File, start: int, scope: int) -> Invocation | None:
    """None if its bracket is never closed."""
    columns = lowered(file).columns
    code = columns.text.code
    if (name := _NAME.match(code, start)) is None:
        return None
    end, depth = name.end(), len(name[1])
    for bracket in _BRACKET.finditer(code, end) if depth else ():
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            end = bracket.end()
            break
    if depth:
        return None
    specifiers = _SPECIFIERS.search(code[max(start - 100, 0) : start])
    following = (_INITIALISER.match(code, end) or [None, None])[1]
    body = columns.definition_at(start) if following == "{" else None
    words = frozenset(map(spelled, _WORD.findall(code, name.end(), end)))
    written = spelled(name[0].rstrip("( \t\r\n"))
    return Invocation(
        written, start, end, words, scope, specifiers[0] if specifiers else "", body or 0, following == "="
    )
