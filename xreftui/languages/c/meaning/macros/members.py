"""Which members a macro's body names. That depends on the types of the arguments at each invocation."""

import threading

from xreftui.languages.c.meaning.macros.inline import Inline
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity
from xreftui.semantics.resolution import Resolution
from xreftui.semantics.usages import usages
from xreftui.syntax.tree import Sort

_MOST_INVOCATIONS = 2000


def members_at_invocations(semantics: Semantics, inline: Inline, macro: Entity, name: str) -> list[Resolution] | None:
    """None if there are too many. Where another macro's body invokes it, that macro's invocations decide."""
    macros, meanings, count = [macro], list[Resolution](), 0
    for invoked in macros:
        for file, at, _, _ in usages(semantics, invoked, threading.Event()):
            if (count := count + 1) > _MOST_INVOCATIONS:
                return None
            here = [semantics.resolve(file, member) for member in inline.members_in_body(file, at, name)]
            holder = file.holder(at)
            if holder and holder.sort is Sort.MACRO and any(meaning.unknown for meaning in here):
                macros += [] if holder in macros else [holder]
            else:
                meanings += here
    return meanings
