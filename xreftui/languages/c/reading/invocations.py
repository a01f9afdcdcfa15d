"""The words of a file from which macros may make names. The index keeps them, to find the few invocations to expand."""

import re

import numpy as np
from numpy.typing import NDArray

from xreftui.model.reference import Kind
from xreftui.syntax.facts import Facts
from xreftui.syntax.tree import Flow, Link, Sort, Trait

Numbers = NDArray[np.int32]  # of words
_WORD_BYTES = bytes(byte for byte in range(128) if chr(byte).isalnum() or chr(byte) == "_")
_PASTE = re.compile(rb"##[\s\\]*(\w*)")
_LONGEST_WORD = 80


def pasted_words(data: bytes) -> set[bytes]:
    """Those on either side of a `##`."""
    words = set()
    for paste in _PASTE.finditer(data):
        before = data[max(paste.start() - _LONGEST_WORD, 0) : paste.start()].rstrip(b" \t\r\n\\")
        words.update((paste[1], before[len(before.rstrip(_WORD_BYTES)) :]))
    return words - {b""}


def declaring_arguments(facts: Facts) -> NDArray[np.intp]:
    """The rows of the arguments of what may declare something: an invocation outside any function's body, and an item
    of a list that is a macro."""
    uses, defined = facts.uses, facts.definitions
    passed = (uses["flow"] == Flow.PASSED.value).nonzero()[0]
    arguments, calls = uses[passed], uses[passed - uses["target"][passed]]
    if not len(defined):
        return passed
    holders = defined[arguments["holder"]]
    is_outer = (arguments["holder"] < 0) | (holders["sort"] == Sort.TYPE.value)
    is_head = (holders["line"] == calls["line"]) & (holders["column"] == calls["column"])
    is_list = (holders["traits"] & Trait.CALLABLE.value == 0) & (holders["last_line"] > holders["first_line"])
    is_item = (holders["sort"] == Sort.MACRO.value) & (is_list | (calls["local"] > 0))
    return np.concatenate([passed[is_outer | is_head | is_item], _in_seeming_prototypes(facts)])


def _in_seeming_prototypes(facts: Facts) -> NDArray[np.intp]:
    """`static __aligned DEFINE_LOCK(name);` is read as the prototype of a function in capitals."""
    defined, uses = facts.definitions, facts.uses
    prototypes = defined[(defined["sort"] == Sort.FUNCTION.value) & (defined["kind"] == Kind.DECLARATION.value)]
    lines = [line for name, line in prototypes[["name", "line"]].tolist() if facts.text(name).isupper()]
    return np.isin(uses["line"], lines).nonzero()[0] if lines else np.zeros(0, np.intp)


def members_given_to_macros(facts: Facts) -> Numbers:
    """Those that are the whole argument of a name in capitals, which may call them."""
    uses = facts.uses
    passed = ((uses["flow"] == Flow.PASSED.value) & (uses["link"] == Link.MEMBER.value)).nonzero()[0]
    callees = uses["name"][passed - uses["target"][passed]]
    in_capitals = [name for name in set(callees.tolist()) if facts.text(name).isupper()]
    names: Numbers = uses["name"][passed[np.isin(callees, in_capitals)]]
    return names
