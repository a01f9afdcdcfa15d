"""Made-up words that the index keeps beside a file's own, to find the few files that give a common name a role."""

from enum import StrEnum

import numpy as np

from xreftui.languages.c.reading.invocations import declaring_arguments, members_given_to_macros, pasted_words
from xreftui.model.reference import Kind
from xreftui.syntax.facts import Facts
from xreftui.syntax.tree import Flow, Link, Sort


class Role(StrEnum):
    """Such a word is one of these and then the name."""

    TYPE = "_typed_"  # it defines a type or an alias of that name
    CALLED = "_called_"  # it calls a member of that name
    STORED = "_stored_"  # it stores what may be a function in such a member
    LISTED = "_listed_"  # it fills a table of that type by position
    ARGUMENT = "_argument_"  # it gives the word to a macro that may declare something
    PASTED = "_pasted_"  # one of its macros makes the word a part of a name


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

    return _words(facts, numbers)


def roles_in_macros(facts: Facts, data: bytes) -> bytes:
    """For a language that has a preprocessor."""
    numbers = {
        Role.ARGUMENT: facts.uses["name"][declaring_arguments(facts)],
        Role.CALLED: members_given_to_macros(facts),
    }
    return _words(facts, numbers) + b"".join(b" " + Role.PASTED.encode() + word for word in pasted_words(data))


def _words(facts: Facts, numbers: dict[Role, np.ndarray]) -> bytes:
    return "".join(
        [f" {role}{facts.text(one)}" for role, some in numbers.items() for one in set(some.tolist())]
    ).encode()
