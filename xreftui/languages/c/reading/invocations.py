"""The words of a file from which macros may make names. The index keeps them, to find the few invocations to expand."""

import re

import numpy as np
from numpy.typing import NDArray

from xreftui.model.reference import Kind
from xreftui.syntax.facts import Facts
from xreftui.syntax.tree import Flow, Sort, Trait

Numbers = NDArray[np.int32]  # of words
_MACRO = re.compile(rb"define[ \t]++\w++\(([^)]*+)\)((?:[^\n\\]++|\\\r?\n?)*+)")
_CHAIN = re.compile(rb"\b\w++(?:[\s\\]*+##[\s\\]*+\w++)++")
_FUNCTION = re.compile(rb"(?<=[\s*&:])(\w++)\((?:[^(){};]++|\([^(){};]*+\))*+\)[\s\\]*+(?:const[\s\\]*+)?\{")
_WORD = re.compile(rb"\w+")
_STATEMENTS = (b"if", b"while", b"for", b"switch")


def pasted_words(data: bytes) -> set[bytes]:
    """What the macros of a file make names of: the words beside a `##` that are no parameters, and the whole names of
    the functions that they define."""
    words: set[bytes] = set()
    for listed, body in _MACRO.findall(data):
        made = _FUNCTION.findall(body) if b"{" in body else []
        for chain in _CHAIN.findall(body) if b"##" in body else ():
            made += _WORD.findall(chain)
        words.update(set(made).difference(_WORD.findall(listed), _STATEMENTS) if made else ())
    return words


def declaring_arguments(facts: Facts) -> NDArray[np.intp]:
    """The rows of the arguments of what may declare something: an invocation outside any function's body, and an item
    of a list that is a macro."""
    uses, defined = facts.uses, facts.definitions
    passed: NDArray[np.intp] = (uses["flow"] == Flow.PASSED.value).nonzero()[0]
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
    """The names in small letters that end an argument of a name in capitals, which may call them as members."""
    uses = facts.uses
    passed = ((uses["flow"] == Flow.PASSED.value) & (uses["local"] == 0) & (uses["kind"] != Kind.CALL.value)).nonzero()[
        0
    ]
    names, callees = uses["name"][passed], uses["name"][passed - uses["target"][passed]]
    names = names[np.isin(callees, [name for name in set(callees.tolist()) if facts.text(name).isupper()])]
    return np.array([name for name in set(names.tolist()) if not facts.text(name).isupper()], np.int32)
