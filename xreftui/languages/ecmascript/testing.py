"""Tests as the arguments of Jest and Vitest."""

import re
import shlex

from xreftui.languages.testing import lines_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity

_TEST = re.compile(r"[fx]?(?:it|test|specify)\b[\w.]*\(.*\)")
_GROUP = re.compile(r"[fx]?(?:describe|context|suite)\b[\w.]*\(.*\)")
_TITLE = re.compile(r"""[\w.]+\(\s*(["'`])((?:(?!\1)[^\\%$])*)\1\s*,""")  # one with no placeholder and no escape
_SIGNS = re.compile(r"[\\^$.*+?()[\]{}|]")


def _names(semantics: Semantics, entity: Entity) -> list[str]:
    """The pattern has the titles of the test and its groups, as far as they are plain. With none, the file is run."""
    if not _TEST.fullmatch(entity.name):
        return []
    groups = [owner for owner in entity.file.owners_around(entity.definition.scope) if _GROUP.fullmatch(owner.name)]
    titles = [_title(semantics, call) for call in (*reversed(groups), entity)]
    pattern = " ".join(".*" if title is None else _SIGNS.sub(r"\\\g<0>", title) for title in titles)
    return [shlex.join([entity.file.path, *(["-t", pattern] if any(titles) else [])])]


def _title(semantics: Semantics, call: Entity) -> str | None:
    definition = call.definition
    text = "\n".join(lines_of(semantics, call.file)[definition.line - 1 : definition.line + 2])
    title = _TITLE.match(text.encode()[definition.column :].decode(errors="replace"))
    return title[2] if title else None


TEST_NAMES = dict.fromkeys(("javascript", "typescript", "tsx"), _names)
