"""Whether the checkout declares a name for only some builds, so that the others must get it from outside."""

import re
import threading
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from xreftui.languages.c.meaning.written import has_row, lowered
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.memo import query
from xreftui.semantics.symbols import symbol_of
from xreftui.semantics.usages import usages

_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(if|elif|else|endif)\w*(.*)", re.MULTILINE)
_GUARD = re.compile(r"\s*(?:!\s*defined)?[\s(]*(\w+)[\s)]*#\s*define\s+\1[ \t\d\r]*\n")


class _Conditional(NamedTuple):
    starts: list[int]  # the offset of each branch, and last that of the `#endif`
    condition: str  # of the first branch
    has_else: bool


def why_supplied_from_outside(semantics: Semantics, entity: Entity) -> str:
    """As with a `#define snprintf` for one compiler: all builds use the name, and not all see this definition."""
    if entity.is_local or entity.is_member or not has_row(entity):
        return ""
    parts = [part for part in symbol_of(semantics, entity) if has_row(part)]
    conditional = [part for part in parts if not _is_in_every_build(semantics, part, parts)]
    if not conditional:
        return ""
    always = {part.file for part in parts if part not in conditional}
    if any(not file.path.endswith((".c", ".cc", ".cpp", ".cxx")) for file in always):
        return ""
    for file, at, _, _ in usages(semantics, entity, threading.Event()):
        use, code = file.uses[at], lowered(file).columns.text.code
        is_in_directive = code[code.rfind("\n", 0, use.offset) + 1 : use.offset].lstrip().startswith("#")
        if not (file in always or is_in_directive or _around(semantics, file, use.offset)):
            return f"only some builds have it, and all use the name at {file.path}:{use.line}"
    return ""


def _is_in_every_build(semantics: Semantics, part: Entity, parts: Iterable[Entity]) -> bool:
    """An `#if` that tests the name itself, or that has a definition in each branch, leaves no build without one."""
    offsets = [other.definition.offset for other in parts if other.file is part.file]
    for starts, condition, has_else in _around(semantics, part.file, part.definition.offset):
        is_covered = has_else and all(any(low < at < high for at in offsets) for low, high in pairwise(starts))
        if not (is_covered or part.name in re.findall(r"\w+", condition)):
            return False
    return True


def _around(semantics: Semantics, file: File, offset: int) -> list[_Conditional]:
    return [around for around in _conditionals(semantics, file) if around.starts[0] < offset < around.starts[-1]]


@query(in_cycle=[])
def _conditionals(semantics: Semantics, file: File) -> list[_Conditional]:
    """All but the guards against a second inclusion."""
    code = lowered(file).columns.text.code
    closed: list[_Conditional] = []
    pending: list[list[re.Match[str]]] = []  # the directives so far of each that is open
    for directive in _DIRECTIVE.finditer(code):
        if directive[1] == "if":
            pending.append([])
        if pending:
            pending[-1].append(directive)
        if pending and directive[1] == "endif":
            directives = pending.pop()
            opening, has_else = directives[0], directives[-2][1] == "else"
            if not _GUARD.match(code, opening.start(2)):
                closed.append(_Conditional([part.start() for part in directives], opening[2], has_else))
    return closed
