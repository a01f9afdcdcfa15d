"""Made-up words that the index keeps beside a file's own, to find the few files that give a common name a role."""

from enum import StrEnum

import numpy as np

from xreftui.model.reference import Kind
from xreftui.syntax.facts import Facts
from xreftui.syntax.tree import Flow, Link, Sort


class Role(StrEnum):
    """Such a word is one of these and then the name."""

    TYPE = "_typed_"  # it defines a type or an alias of that name
    CALLED = "_called_"  # it calls a member of that name
    STORED = "_stored_"  # it stores what may be a function in such a member
    LISTED = "_listed_"  # it fills a table of that type by position


def roles_in(facts: Facts) -> bytes:
    uses, defined = facts.uses, facts.definitions
    is_type = (defined["sort"] == Sort.TYPE.value) | (defined["sort"] == Sort.ALIAS.value)
    is_call, is_member = uses["kind"] == Kind.CALL.value, uses["link"] != Link.NONE.value
    values = ((uses["flow"] == Flow.STORED.value) & ~is_call & (uses["local"] == 0)).nonzero()[0]
    targets = values - uses["target"][values]
    holders = uses["holder"][(uses["flow"] == Flow.LISTED.value) & (uses["holder"] >= 0)]
    numbers: dict[Role, np.ndarray] = {
        Role.TYPE: defined["name"][is_type & (defined["kind"] == Kind.DEFINITION.value)],
        Role.CALLED: uses["name"][is_call & is_member],
        Role.STORED: uses["name"][targets[is_member[targets]]],
        Role.LISTED: defined["type"][holders[defined["sort"][holders] == Sort.VARIABLE.value]],
    }
    return "".join(
        [f" {role}{facts.text(one)}" for role, some in numbers.items() for one in set(some.tolist())]
    ).encode()
