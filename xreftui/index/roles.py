"""Made-up words that the index keeps beside a file's own, to find the few files that give a common name a role."""

import posixpath

import numpy as np

from xreftui.languages.c.reading.invocations import declaring_arguments, members_given_to_macros, pasted_words
from xreftui.model.reference import Kind
from xreftui.source.source import Source
from xreftui.syntax.facts import Facts
from xreftui.syntax.roles import Role
from xreftui.syntax.tree import Flow, Link, Sort


def roles_in(source: Source) -> bytes:
    """A reader that gives a tree has noted them. For C and C++ they are read off the columns."""
    facts = source.facts
    return facts.roles if facts.tree else _roles_in_code(facts) + _roles_in_macros(facts, source.data)


def _roles_in_code(facts: Facts) -> bytes:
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

    included = (posixpath.basename(imported.module) for imported in facts.imports if not imported.module.endswith(".h"))
    return _words(facts, numbers) + "".join(f" {Role.INCLUDED}{name}" for name in included).encode("utf-8", "replace")


def _roles_in_macros(facts: Facts, data: bytes) -> bytes:
    numbers = {
        Role.ARGUMENT: facts.uses["name"][declaring_arguments(facts)],
        Role.CALLED: members_given_to_macros(facts),
    }
    return _words(facts, numbers) + b"".join(b" " + Role.PASTED.encode() + word for word in pasted_words(data))


def _words(facts: Facts, numbers: dict[Role, np.ndarray]) -> bytes:
    return "".join(
        [f" {role}{facts.text(one)}" for role, some in numbers.items() for one in set(some.tolist())]
    ).encode()
