"""Says what each name in C and C++ code does, from the tokens around it."""

import numpy as np
from numpy.typing import NDArray

from xreftui.languages.c.reading.declarations import FIRST, KIND, LAST, NAME, TRAITS, TYPE, Declarations
from xreftui.languages.c.reading.groups import Groups
from xreftui.languages.c.reading.tokens import NAMES
from xreftui.model.reference import Kind
from xreftui.runtime.spans import Ints, as_array
from xreftui.syntax.facts import MANY
from xreftui.syntax.hashing import among
from xreftui.syntax.tree import Access, Flow, Link

_GROUP_START = b")]}>$"  # what precedes a group is the end of another
_NESTED_INITIALISERS = 4
_SHADOWS = 6  # locals of one name, out of scope, that are passed over to find one in scope


class Uses:
    """One value per use, in order of place. `receiver`, `target` and `type` are tokens, or -1."""

    def __init__(self, groups: Groups, declarations: Declarations, defined: Ints) -> None:
        """`defined` are the tokens that are no uses."""
        self._groups = groups
        letter = groups.letter
        self._is_name = among(letter, NAMES)
        is_use = self._is_name.copy()
        is_use[defined] = False
        token = is_use.nonzero()[0]
        self.token = token = token.take(groups.start.take(token).argsort(kind="stable"))
        self.start = groups.start.take(token)
        self.number = np.full(len(letter) + 1, -1)  # of each token's use
        self.number[token] = np.arange(len(token))
        self._declared_type = np.full(len(letter) + 1, -2)  # per token; -2 where nothing is declared
        for rows in (declarations.found, declarations.local):
            self._declared_type[rows[:, NAME]] = rows[:, TYPE]
        self.kind = np.full(len(token), Kind.REFERENCE.value, np.uint8)
        self.receiver, self.target, self.type = np.full((3, len(token)), -1)
        self.arguments, self.link, self.flow, self.local = np.zeros((4, len(token)), np.uint8)
        self._before, self._after = groups.before.take(token), groups.after.take(token)
        self._find_calls(declarations)
        self._find_links()
        self._find_access_and_flow()
        self._find_locals(declarations.local)
        members = self._uses_of(declarations.initialised)
        self.kind[members], self.access[members] = Kind.REFERENCE.value, Access.WRITE.value
        self.local[members] = False  # in `size(size)` only the second is the parameter
        bases = np.array([base for body in declarations.bodies for base in body.bases], np.intp)
        self.kind[self._uses_of(bases)] = Kind.DERIVED.value

    def _uses_of(self, tokens: Ints) -> Ints:
        numbers = self.number[tokens]
        return numbers[numbers >= 0]

    def _skip(self, tokens: Ints, letters: bytes, step: int) -> Ints:
        """From each token, the first in that direction that is none of `letters`."""
        tokens, letter = tokens.copy(), self._groups.letter
        moving = among(letter.take(tokens), letters).nonzero()[0]
        for _ in range(16):
            if not len(moving):
                break
            tokens[moving] += step
            moving = moving[among(letter[tokens[moving]], letters)]
        return tokens

    def _find_calls(self, declarations: Declarations) -> None:
        groups, token = self._groups, self.token
        opens = groups.letter == ord("(")
        opens[declarations.wrappers] = False
        following = token + 1 + (self._after == ord("<"))
        # `(*a->name)(x)`
        ending = (self._after == ord(")")).nonzero()[0]
        group = groups.group[token[ending]]
        opener = groups.opener[group]
        through = (groups.letter[groups.first[group]] == ord("*")) & opens[opener] & (groups.before[opener] != ord("k"))
        following[ending[through]] = opener[through] + 1
        calls = (opens.take(following) & (self._before != ord("S"))).nonzero()[0]
        calls = calls[~((self._before[calls] == ord("~")) & among(groups.before[token[calls] - 1], b"j.;{}v:"))]
        inner = groups.inner[following[calls]]
        self.kind[calls] = Kind.CALL.value
        self.arguments[calls] = (groups.count(b",", inner) + (groups.first[inner] < groups.last[inner])).clip(max=MANY)
        generic = calls[self._after[calls] == ord("<")]
        self.type[generic] = first_argument(groups, token[generic] + 1)
        self._called = np.full(len(groups.last), -1)  # per group: the name whose arguments it is
        self._called[inner] = token[calls]

    def _find_links(self) -> None:
        groups, letter = self._groups, self._groups.letter
        linked = among(self._before, b".j").nonzero()[0]
        token = self.token[linked]
        self.link[linked] = np.where(self._before[linked] == ord("j"), Link.SCOPE.value, Link.MEMBER.value)
        previous = self._skip(token - 2, b"([<", -1)
        self.link[linked[letter[previous] == ord("t")]] = Link.SELF.value
        named = self._is_name[previous] & (self.number[previous] >= 0)
        self.receiver[linked[named]] = previous[named]
        # `auto f() -> name` has no receiver, and is no member.
        self.link[linked[self._is_name[previous] & ~named]] = Link.NONE.value
        self._head_before = self.token - 1  # the token before each use's whole chain
        self._head_before[linked] = np.where(letter[previous] == ord("t"), previous - 1, previous)

        # `((struct a *)b)->name`, `(*a).name` and `(a->b)->name`
        wrapped = ~named & (letter[previous + 1] == ord("("))
        uses, inner = linked[wrapped], groups.inner[previous[wrapped] + 1]
        first, last = groups.first[inner], self._skip(groups.last[inner] - 1, b"([<", -1)
        is_cast = (letter[first] == ord("(")) & among(groups.after[first], b"nMu(&")
        self.type[uses[is_cast]] = self._type_in(groups.inner[first[is_cast]])
        is_chain = ~is_cast & (last >= first) & self._is_name[last] & (groups.count(b"-|,=:w", inner) == 0)
        self.receiver[uses[is_chain]] = last[is_chain]

        designated = among(letter[previous], b"," + _GROUP_START) & ~wrapped & (self._before[linked] == ord("."))
        self._find_initialised(linked[designated], groups.group[token[designated]])

    def _type_in(self, casts: Ints) -> Ints:
        groups = self._groups
        last = self._skip(groups.last[casts] - 1, b"*&qu<", -1)
        return np.where((last >= groups.first[casts]) & self._is_name[last], last, -1)

    def _find_initialised(self, uses: Ints, group: Ints) -> None:
        """Say whose member the `.name` of an initialiser is."""
        groups, letter = self._groups, self._groups.letter
        for level in range(_NESTED_INITIALISERS):
            brace = groups.opener[group]
            uses, brace = uses[letter[brace] == ord("{")], brace[letter[brace] == ord("{")]
            is_literal = groups.before[brace] == ord("(")
            self.type[uses[is_literal]] = self._type_in(groups.inner[brace[is_literal] - 1])
            owner = self._skip(brace - 1 - (groups.before[brace] == ord("=")), b"[", -1)
            for _ in range(2):  # `name[] __annotation = {`
                annotated = (
                    (self._declared_type[owner] == -2)
                    & among(letter[owner], b"uM")
                    & (groups.before[owner] != ord("."))
                )
                owner[annotated] = self._skip(owner[annotated] - 1, b"[", -1)
            declared = self._declared_type[owner]
            # Braces inside a variable's are of its own type only in an array.
            typed = (declared >= 0) & ((groups.after[owner] == ord("[")) | (level == 0))
            self.type[uses[typed]] = declared[typed]
            member = self._is_name[owner] & (groups.before[owner] == ord("."))
            self.receiver[uses[member]] = owner[member]
            element = among(letter[owner], b"," + _GROUP_START)
            uses, group = uses[element], groups.group[brace[element]]

    def _find_access_and_flow(self) -> None:
        groups, letter, token = self._groups, self._groups.letter, self.token
        head = np.arange(len(token))
        chained = ((self.receiver >= 0) & (self.receiver == self._head_before)).nonzero()[0]
        head[chained] = self.number[self.receiver[chained]]
        while len(chained := chained[head[chained] != head[head[chained]]]):
            head[chained] = head[head[chained]]
        previous: Ints = self._head_before.take(head)
        following = self._skip(token + 1, b"([<", 1)
        before, after = letter.take(previous), letter.take(following)
        is_last, is_call = ~among(after, b".j"), self.kind == Kind.CALL.value
        earlier = groups.before.take(previous)
        is_address = (before == ord("&")) & ~among(earlier, b'nMu0"[+<bVzq*t')
        cast = (is_address & (earlier == ord("("))).nonzero()[0]
        is_address[cast] = among(letter[groups.last[groups.inner[previous[cast] - 1]] - 1], b"*b")
        is_written = (among(after, b"=%") & (before != ord("*"))) | (after == ord("+")) | (before == ord("+"))
        self.access = np.full(len(token), Access.READ.value, np.uint8)
        self.access[is_last & is_address] = Access.ADDRESS.value
        self.access[is_last & is_written] = Access.WRITE.value
        self._reach_wholes()
        self.access[is_call] = Access.NONE.value

        whole = among(after, b",;)}$").nonzero()[0]
        previous = self._skip(previous[whole] - is_address[whole], b"(", -1)
        stored = letter[previous] == ord("=")
        target = self._skip(previous[stored] - 1, b"[", -1)
        known = self.number[target] >= 0
        self.flow[whole[stored]] = np.where(
            known, Flow.STORED.value, Flow.LISTED.value * (letter[target + 1] == ord("["))
        )
        self.target[whole[stored][known]] = target[known]
        items = whole[among(letter[previous], b"," + _GROUP_START) & (letter[following[whole]] != ord(";"))]
        group = groups.group[token[items]]
        callee = self._called[group]
        self.flow[items[callee >= 0]], self.target[items] = Flow.PASSED.value, callee
        is_list = (letter[groups.last[group]] == ord("}")) & (letter[groups.last[group] - 1] != ord(";"))
        self.flow[items[is_list]] = Flow.LISTED.value

    def _reach_wholes(self) -> None:
        """To write `a->b.c`, or to take its address, is to do that to `b`."""
        groups = self._groups
        parts = (self.access != Access.READ.value).nonzero()[0]
        while len(parts := parts[(self.receiver[parts] >= 0) & (self.receiver[parts] < self.token[parts])]):
            is_dot = as_array(groups.tokens.text)[groups.start[self.token[parts] - 1]] == ord(".")
            parts = parts[is_dot & (self.receiver[parts] == self._head_before[parts])]
            wholes = self.number[self.receiver[parts]]
            self.access[wholes], parts = self.access[parts], wholes

    def _find_locals(self, local: Ints) -> None:
        groups = self._groups
        local = local[self.number[local[:, NAME]] >= 0]
        if not len(local):
            return
        # Of two readings of one name, the later stands.
        keys = groups.word[local[:, NAME]].astype(np.int64) << 32 | groups.start[local[:, NAME]]
        order = keys.argsort(kind="stable")
        local, keys = local[order], keys[order]
        ends = self._scope_ends(local)
        has_local = np.zeros(len(groups.tokens.word_starts), np.bool_)
        has_local[keys >> 32] = True
        word = groups.word.take(self.token)
        uses = (has_local.take(word) & ~among(self._before, b".jSE") & (self._after != ord("j"))).nonzero()[0]
        nearest = keys.searchsorted(word[uses].astype(np.int64) << 32 | self.start[uses], "right") - 1
        for _ in range(_SHADOWS):
            same = (nearest >= 0) & (keys[nearest] >> 32 == word[uses])
            uses, nearest = uses[same], nearest[same]
            inside = self.start[uses] <= ends[nearest]
            self.local[uses[inside]] = True
            heads = inside & among(self._after[uses], b".[(")
            self.type[uses[heads]] = local[nearest[heads], TYPE]
            uses, nearest = uses[~inside], nearest[~inside] - 1
        introduced = self.number[local[:, NAME]]
        self.local[introduced], self.kind[introduced] = local[:, TRAITS], local[:, KIND]
        self.type[introduced], self.flow[introduced], self.target[introduced] = local[:, TYPE], Flow.NONE.value, -1
        is_set = among(groups.letter[self._skip(local[:, NAME] + 1, b"[", 1)], b"=({")
        self.access[introduced] = Access.WRITE.value * is_set

    def _scope_ends(self, local: Ints) -> Ints:
        """A local lasts to the end of its block, or from parentheses, to the end of the statement after them."""
        groups = self._groups
        group = groups.group[local[:, FIRST]]
        last = groups.last[group]
        stops = among(groups.letter, b"{;" + _GROUP_START) & (groups.after != ord("e"))
        stops[-1] = True
        places, heading = stops.nonzero()[0], among(groups.letter[last], b")>")
        last[heading] = places[places.searchsorted(groups.opener[group[heading]])]
        return groups.end_of(np.where(local[:, LAST] >= 0, local[:, LAST], last))


def first_argument(groups: Groups, angles: Ints) -> NDArray[np.intp]:
    """The token that names the first type in each `<...>`, or -1."""
    token = groups.first[groups.inner[angles]]
    for _ in range(8):
        token += among(groups.letter[token], b"qiSj") | (
            among(groups.letter[token], NAMES) & (groups.after[token] == ord("j"))
        )
    return np.where(among(groups.letter[token], NAMES), token, -1)
