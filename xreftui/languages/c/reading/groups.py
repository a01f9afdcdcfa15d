"""Reorders tokens so that what stands between two brackets lies together, with each inner pair as a single token.

`f(a[1], b);` becomes `n(;$`, `n[,n)` and `0]`. A *group* is one of those: it ends with its closing bracket, and its
opening bracket is a token of the group around it. So no pattern has to count brackets.
"""

import re

import numpy as np

from xreftui.languages.c.reading.tokens import Tokens, covered
from xreftui.runtime.spans import Bytes, Ints, as_array
from xreftui.syntax.hashing import among

_NOT_BRACKETS = bytes(set(range(256)) - set(b"()[]{}$"))
_DEEPEST = 40  # beyond this, a unit's brackets are checked one by one
_IN_ARGUMENTS = rb"""[-nMu0"bVzqiSEdTj*&,(\[~_rt.]++|w(?=[>,_])"""


def _angles(plain: bytes, depth: int) -> bytes:
    """`a < b && c > d` compares, so `&&` and `||` pass only after an inner list."""
    inner = rb"|(?<=[nMuT])%b(?:[jnMu(]*+[w|])?+" % _angles(plain, depth - 1) if depth else b""
    return rb"<(?:%b%b)*+>" % (plain, inner)


_TEMPLATE = re.compile(
    rb"""<(?<=T<)%b|<(?<=[nMu]<)%b(?![0">])""" % (_angles(rb"[^<>;})\]$]++", 6)[1:], _angles(_IN_ARGUMENTS, 6)[1:])
)


class Groups:
    """`letter`, `start`, `word`, `group` and `inner` are per token; `opener`, `first` and `last` per group."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.unclosed: list[int] = []  # the offsets of braces in code that have no partner
        self.unopened: list[int] = []
        self.unpaired: list[int] = []  # the offset of each file whose code has any bracket with no partner
        self._repair()
        letter = tokens.letter
        contextual = (letter == ord("o")).nonzero()[0]
        is_keyword = among(letter[contextual - 1], b")qoa&wM") | among(letter[contextual + 1], b"{:")
        letter[contextual[~is_keyword]] = ord("n")
        order = _by_depth(letter, b"([{", b")]}")
        if (angles := among(letter, b"<>")).any():
            spans = np.array([match.span() for match in _TEMPLATE.finditer(letter.take(order).tobytes())], np.intp)
            paired = np.empty(len(order), np.bool_)
            paired[order] = covered(len(order), *spans.reshape(-1, 2).T)
            letter[angles & ~paired] = ord("-")
            order = _by_depth(letter, b"([{<", b")]}>")
        self.letter, self.start, self.word = letter.take(order), tokens.start.take(order), tokens.word.take(order)
        self.is_code = order < tokens.code_end
        self.is_dropped = (order < tokens.branches_end) & ~self.is_code
        self.last = among(self.letter, b")]}>$").nonzero()[0]
        self.first = np.concatenate([[0], self.last[:-1] + 1])
        self.group = np.arange(len(self.last)).repeat(self.last - self.first + 1)
        openers = among(self.letter, b"([{<").nonzero()[0]
        self.units = len(self.last) - len(openers)  # the groups that no bracket opens come first
        self.opener = np.concatenate([np.full(self.units, -1), openers])
        self.inner = np.zeros(len(order), np.intp)  # the group that a token opens
        self.inner[openers] = np.arange(self.units, len(self.last))
        self.before, self.after = np.roll(self.letter, 1), np.roll(self.letter, -1)

    def end_of(self, tokens: Ints) -> Ints:
        """The offset of each token, or of the bracket that closes it."""
        inner = self.inner[tokens]
        return self.start[np.where(inner, self.last[inner], tokens)]

    def count(self, letters: bytes, groups: Ints) -> Ints:
        """How many of those letters each group has."""
        places = among(self.letter, letters).nonzero()[0]
        return np.bincount(self.group.take(places), minlength=len(self.last))[groups]

    def _repair(self) -> None:
        """Make the brackets of each unit pair up, by taking some for other marks."""
        left = self.tokens.letter.tobytes().translate(None, _NOT_BRACKETS)
        for _ in range(_DEEPEST):
            size, left = len(left), left.replace(b"()", b"").replace(b"[]", b"").replace(b"{}", b"")
            if len(left) == size:
                break
        is_end = as_array(left) == ord("$")
        if not is_end.all():
            ends = np.concatenate([[-1], (self.tokens.letter == ord("$")).nonzero()[0]])
            for unit in set(is_end.cumsum()[~is_end].tolist()):
                self._repair_unit(ends[unit] + 1, ends[unit + 1])

    def _repair_unit(self, low: int, high: int) -> None:
        letter, start, text = self.tokens.letter, self.tokens.start, self.tokens.text
        letters = letter[low:high].tobytes()
        surplus = letters.count(b"{") - letters.count(b"}")
        braces: list[int] = []
        others: list[list[int]] = [[]]  # outside all braces, then inside each
        lone: list[int] = []
        for match in re.finditer(rb"[][(){}]", letters):
            at, mark = match.start(), match[0]
            if mark == b"{":
                braces.append(at)
                others.append([])
            elif mark in b"([":
                others[-1].append(at)
            elif mark != b"}":
                if others[-1] and letters[others[-1][-1]] == b"(["[mark == b"]"]:
                    others[-1].pop()
                else:
                    lone.append(at)
            elif not braces:
                lone.append(at)
            else:
                # Where a macro or a slip leaves a brace open, one in the first column is taken to end the function.
                depth = len(braces) - 1
                if surplus > 0 and text[start[low + at] - 1] == ord("\n"):
                    bodies = (level for level, brace in enumerate(braces[:_DEEPEST]) if letters[brace - 1] in b")qo")
                    depth = next(bodies, depth)
                surplus -= len(braces) - 1 - depth
                lone += [*braces[depth + 1 :], *(other for level in others[depth + 1 :] for other in level)]
                del braces[depth:], others[depth + 1 :]
        if low < self.tokens.code_end and (lone or braces or any(others)):
            self.unpaired.append(int(start[low]))
            self.unclosed += [int(start[low + at]) for at in braces]
            self.unopened += [int(start[low + at]) for at in lone if letters[at] == ord("}")]
        for at in [*lone, *braces, *(other for level in others for other in level)]:
            letter[low + at] = ord(";" if letters[at] in b"{}" else "-")


def _by_depth(letter: Bytes, opening: bytes, closing: bytes) -> Ints:
    steps = among(letter, opening).view(np.int8) - among(letter, closing).view(np.int8)
    depth: Ints = steps.cumsum(dtype=np.int32) - steps
    return depth.astype(np.min_scalar_type(depth.max())).argsort(kind="stable")
