"""Turns the texts of C and C++ files into tokens, each of which is one letter, so that patterns can be matched on them.

    n  a name      M  one in CAPITALS    u  one like __this    D  the name in a #define    0  a number    "  a string
    .  . ->        j  ::                 w  &&                 |  || ?                     +  ++ --       %  += <<= ...
    _  ...         -  other operators    $  the end of a unit  ( ) [ ] { } < > , ; : = * & ~  themselves

Keywords have the letters in `_C` and `_CPP`. A *unit* is a stretch whose brackets should pair up: a file's code, a
directive, or a branch of an `#if` that cannot stand beside the others. All files' code comes first.
"""

import re
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from xreftui.runtime.spans import OVERRUN, Bytes, Ints, as_array, offsets, pack_spans
from xreftui.syntax.hashing import PADDING, among, hashes, hashes_of, runs

NAMES = b"nMu"
GAP = b"\n\n\n"  # between files: for a last backslash, to end a directive, and to end the file

_C = {
    "b": "char short int long float double signed unsigned _Bool _Complex __signed__",
    "V": "void",
    "z": "auto __auto_type",
    "q": "const volatile restrict __restrict __restrict__ __volatile__ _Atomic",
    "s": "static",
    "x": "extern",
    "i": "inline __inline __inline__ register _Noreturn _Thread_local __extension__",
    "y": "typedef",
    "S": "struct union",
    "E": "enum",
    "a": "__attribute__ __attribute __declspec _Alignas alignas asm __asm __asm__ _Pragma",
    "d": "typeof __typeof __typeof__",
    "k": "if while switch for",
    "e": "else do",
    "r": "return sizeof case default goto break continue _Alignof __alignof__ _Static_assert _Generic",
}
_CPP = {
    "b": "bool wchar_t char8_t char16_t char32_t",
    "i": "constexpr consteval constinit explicit mutable thread_local typename",
    "v": "virtual",
    "f": "friend",
    "S": "class",
    "N": "namespace",
    "U": "using concept",
    "T": "template",
    "O": "operator",
    "P": "public protected private",
    "o": "override final",
    "a": "noexcept requires",
    "d": "decltype",
    "c": "catch",
    "e": "try",
    "t": "this",
    "r": "new delete throw alignof static_assert co_await co_return co_yield",
    "0": "true false nullptr",
}
_PAIRS = {"->": ".", "::": "j", "&&": "w", "||": "|", "++": "+", "--": "+", "..": "_"}
_PAIRS |= dict.fromkeys(("==", "!=", "<=", ">=", "<<", "##"), "-") | {f"{sign}=": "%" for sign in "+-*/%&|^"}
_WORD_BYTES = bytes(byte for byte in range(256) if byte > 127 or re.match(rb"[\w$]", bytes([byte])))
LITERAL_PATTERN = re.compile(
    rb"""/(?:/(?:[^\n\\]++|\\\r?\n?)*+|\*(?:[^*]++|\*(?!/))*+(?:\*/)?)
    |"(?:(?<=R")(?<![^\WLuU8]R")([^\s()\\"]{0,16})\((?s:.*?)(?:\)\1"|\Z)|(?:[^"\\\n]++|\\\r?(?s:.))*+"?)
    |'(?:(?<![0-9a-fA-F]')|(?<=u8'))(?:[^'\\\n]|\\.){1,10}+'""",
    re.VERBOSE,
)
_INCLUDED = re.compile(rb'[ \t]*+(?:<([^>\n]*+)>|"([^"\n]*+)")')
# What C never has, in a file read with C++'s keywords.
_ONLY_CPP = re.compile(rb"j(?<=[nM]j)[nM~O]|N[nM]?\{|UN|U[nM]=|T<|P(?<=[;{}:]P):|P(?<=:P)[nM]|v[bVqnM~]|O[-=(\[<b]")
_MANY_TOKENS = 1 << 20
_CODE, _BRANCH, _DIRECTIVE, _UNREAD = range(4)


def _two_byte_table() -> tuple[Bytes, NDArray[np.bool_]]:
    """By a token's first two bytes, as a little-endian number: its letter, and whether it is an operator of both."""
    letters = np.full((256, 256), ord("-"), np.uint8)
    letters[:, list(_WORD_BYTES)] = ord("n")
    letters[:, list(b"0123456789")] = ord("0")
    letters[:, list(b"()[]{}<>,;:=*&~.#\\\n\"'?")] = list(b'()[]{}<>,;:=*&~.#\\\n""|')
    both = np.zeros((256, 256), np.bool_)
    for (first, second), letter in ((pair.encode(), letter) for pair, letter in _PAIRS.items()):
        letters[second, first], both[second, first] = ord(letter), True
    return letters.ravel(), both.ravel()


def _keyword_table() -> tuple[NDArray[np.uint64], Bytes, NDArray[np.bool_]]:
    """In order of their hashes: those, their letters, and whether only C++ has them."""
    rows = [(word, letter, t is _CPP) for t in (_C, _CPP) for letter, words in t.items() for word in words.split()]
    keys = hashes_of([word.encode() for word, _, _ in rows])
    order = keys.argsort()
    letters = np.array([ord(letter) for _, letter, _ in rows], np.uint8)
    return keys[order], letters[order], np.array([only for _, _, only in rows])[order]


_LETTERS, _IS_PAIR = _two_byte_table()
_KEYWORDS, _KEYWORD_LETTERS, _IS_CPP_KEYWORD = _keyword_table()


def covered(size: int, starts: Ints, ends: Ints) -> NDArray[np.bool_]:
    """Which of `size` places lie in one of the spans, which rise and do not overlap."""
    edges = np.empty(2 * len(starts) + 2, np.intp)
    edges[0], edges[1:-1:2], edges[2:-1:2], edges[-1] = 0, starts, ends, size
    inside = np.zeros(len(edges) - 1, np.bool_)
    inside[1::2] = True
    return inside.repeat(edges[1:] - edges[:-1])


class Tokens:
    """`letter`, `start` and `word` are per token. A word is a number that no two files share; 0 is none."""

    letter: Bytes
    start: Ints
    word: Ints

    def __init__(self, texts: Sequence[bytes], *, cpp: bool | None) -> None:
        """If `cpp` is None, each file is read as C++ if it has anything that C has not."""
        unmarked = (b"   " + text[3:] if text.startswith(b"\xef\xbb\xbf") else text for text in texts)
        self.text = GAP.join([b"", *unmarked, PADDING + b" " * OVERRUN])
        self.file_starts = offsets(np.array([len(text) + len(GAP) for text in texts])) + len(GAP)
        self.file_ends = self.file_starts[1:] - len(GAP)
        self.includes: list[tuple[int, int]] = []  # the span of each included name
        self.dropped: list[tuple[int, int]] = []  # the spans of branches that are left out, and hold a brace
        self._split()
        self._name_words(cpp)
        self._set_directives_aside()

    def spelling(self, word: int) -> bytes:
        return self.words[self.word_starts[word - 1] : self.word_starts[word] - 1] if word else b""

    def _split(self) -> None:
        bounds = self.file_starts.tolist()
        matches = (LITERAL_PATTERN.finditer(self.text, low, high - len(GAP)) for low, high in pairwise(bounds))
        spans = np.fromiter(chain.from_iterable(map(re.Match.span, chain.from_iterable(matches))), np.intp)
        self.literal_starts, self.literal_ends = spans[::2], spans[1::2]
        data = as_array(self.text)
        is_comment = data[self.literal_starts] == ord("/")
        is_code = ~covered(len(data), self.literal_starts, self.literal_ends)
        in_word = among(data, _WORD_BYTES) & is_code
        begins = ((data > ord(" ")) | (data == ord("\n"))) & is_code & ~in_word
        starts, lengths = runs(in_word)
        begins[starts] = begins[self.literal_starts[~is_comment]] = True
        named = ~among(data[starts], b"0123456789")
        self._name_starts, self._name_lengths = starts[named], lengths[named]
        start = begins.nonzero()[0]
        two = np.ndarray(len(data) - 1, "<u2", self.text, strides=(1,))[start].astype(np.intp)
        letter, kept = _LETTERS.take(two), np.ones(len(start), np.bool_)
        kept[1:] = ~_IS_PAIR.take(two[:-1])
        shifts = among(letter, b"->").nonzero()[0]
        shifts = shifts[(data[start[shifts] + 2] == ord("=")) & np.isin(two[shifts], (0x3C3C, 0x3E3E))]
        letter[shifts], kept[shifts + 1] = ord("%"), False
        continued = (letter == ord("\\")).nonzero()[0]
        kept[continued], kept[continued + 1] = False, letter[continued + 1] != ord("\n")
        if len(letter) > _MANY_TOKENS:  # the middle of a table of numbers tells nothing
            rows = np.array([match.span() for match in re.finditer(rb"0,(?:[-0,\n]){600,}0,", letter.tobytes())])
            kept &= ~covered(len(letter), *rows.reshape(-1, 2).T)
        places = kept.nonzero()[0]
        self.letter, self.start = letter.take(places), start.take(places)
        self._ends = self.start.searchsorted(self.file_starts[1:] - 1)  # each file's last token, a line's end

    def _name_words(self, cpp: bool | None) -> None:
        """Number each file's distinct words in the order of their first use, and give them their letters."""
        starts, lengths = self._name_starts, self._name_lengths
        keys = hashes(self.text, starts, lengths)
        counts = np.diff(starts.searchsorted(self.file_starts))
        salted = keys + np.arange(len(counts), dtype=np.uint64).repeat(counts)
        order = salted.argsort()
        salted = salted.take(order)
        is_new = np.ones(len(keys), np.bool_)
        is_new[1:] = salted[1:] != salted[:-1]
        bounds = is_new.nonzero()[0]
        earliest = np.minimum.reduceat(order, bounds) if len(bounds) else bounds
        is_first = np.zeros(len(keys), np.bool_)
        is_first[earliest] = True
        firsts, number = is_first.nonzero()[0], np.empty(len(keys), np.intp)
        number[firsts] = np.arange(len(firsts))
        number[order] = number.take(earliest).repeat(np.diff(bounds, append=len(keys)))
        starts, lengths, keys = starts[firsts], lengths[firsts], keys[firsts]
        self.file_words = starts.searchsorted(self.file_starts)  # how many words earlier files have
        self.word_starts = offsets(lengths + 1)
        words = np.empty(self.word_starts[-1] + OVERRUN, np.uint8)
        pack_spans(as_array(self.text), starts, lengths, words, self.word_starts[:-1])
        words[self.word_starts[1:] - 1] = ord("\n")
        self.words = words[: self.word_starts[-1]].tobytes()

        plain = np.full(len(firsts), ord("n"), np.uint8)
        if len(firsts):
            has_lower = np.logical_or.reduceat(among(self.words, bytes(range(97, 123))), self.word_starts[:-1])
            plain[~has_lower & (lengths > 1)] = ord("M")
            plain[has_lower & (words[self.word_starts[:-1]] == 95) & (words[self.word_starts[:-1] + 1] == 95)] = ord(
                "u"
            )
        near = _KEYWORDS.searchsorted(keys).clip(max=len(_KEYWORDS) - 1)
        is_keyword = _KEYWORDS[near] == keys
        names = (self.letter == ord("n")).nonzero()[0]
        self.word = np.zeros(len(self.letter), np.int32)
        self.word[names] = number + 1
        is_cpp = np.full(len(counts), bool(cpp))
        if cpp is None:
            self.letter[names] = np.where(is_keyword, _KEYWORD_LETTERS[near], plain).take(number)
            letters, ends = self.letter.tobytes(), self._ends.tolist()
            spans = zip([0, *ends], ends, strict=False)
            is_cpp[:] = [
                self._is_cpp(letters[low:high].replace(b"\n", b""), at) for at, (low, high) in enumerate(spans)
            ]
        is_keyword &= ~_IS_CPP_KEYWORD[near] | is_cpp.repeat(np.diff(self.file_words))
        self.letter[names] = np.where(is_keyword, _KEYWORD_LETTERS[near], plain).take(number)
        in_c = ~is_cpp.repeat(np.diff(self._ends, prepend=-1))
        self.letter[among(self.letter, b"<>") & in_c] = ord("-")

    def _is_cpp(self, letters: bytes, file: int) -> bool:
        if _ONLY_CPP.search(letters):
            return True
        low, high = self.file_starts[file : file + 2]
        has_class = b"\nclass\n" in b"\n" + self.words[slice(*self.word_starts[self.file_words[file : file + 2]])]
        is_likely = has_class or b"o" in letters or b"t." in letters or b"e{" in letters
        return is_likely and bool(_CPP_TEXT.search(self.text, low, high))

    def _set_directives_aside(self) -> None:
        letter, start, data = self.letter, self.start, as_array(self.text)
        line_ends = (letter == ord("\n")).nonzero()[0]
        lines = (letter[line_ends[:-1] + 1] == ord("#")).nonzero()[0]
        firsts, lasts = line_ends[lines] + 1, line_ends[lines + 1]
        verbs = data[start[firsts + 1]].astype(np.uint16) << 8 | data[start[firsts + 1] + 1]

        def starting(*prefixes: bytes) -> NDArray[np.bool_]:
            return np.isin(verbs, [int.from_bytes(prefix) for prefix in prefixes])

        unit = covered(len(letter), firsts, lasts + 1) * np.uint8(_DIRECTIVE)
        unit[line_ends] = unit[firsts] = unit[firsts + 1] = _UNREAD
        silent = ~starting(b"de", b"if", b"el", b"un")
        unit[covered(len(letter), firsts[silent], lasts[silent])] = _UNREAD
        unit[lasts[~silent]], letter[lasts] = _DIRECTIVE, ord("$")
        defined = firsts[starting(b"de") & (lasts > firsts + 2)] + 2
        letter[defined[self.word[defined] > 0]] = ord("D")
        for at in start[firsts[starting(b"in", b"im")] + 1].tolist():
            if match := _INCLUDED.match(self.text, at + (7 if self.text[at + 1] == ord("n") else 6)):
                self.includes.append(match.span(match.lastindex or 0))
        conditional = starting(b"if", b"el", b"en")
        tested = covered(len(letter), firsts[conditional], lasts[conditional])
        letter[tested & (letter == ord("n")) & (np.roll(letter, -1) == ord("("))] = ord("r")  # `defined(...)`
        self._drop_clashing(unit, firsts[conditional], lasts[conditional])
        unit[self._ends], letter[self._ends] = _CODE, ord("$")
        parts = [(unit == which).nonzero()[0] for which in (_CODE, _BRANCH, _DIRECTIVE)]
        order = np.concatenate(parts)
        self.code_end, self.branches_end = len(parts[0]), len(parts[0]) + len(parts[1])
        self.letter, self.start, self.word = letter.take(order), start.take(order), self.word.take(order)

    def _drop_clashing(self, unit: Bytes, firsts: Ints, lasts: Ints) -> None:
        """Keep every branch if they can stand one after another, and otherwise the first that can be compiled."""
        code = bytearray(self.letter * (unit == _CODE))
        stack: list[list[tuple[int, int, bool]]] = []  # per open `#if`: its directives' ends, and whether `#if 0`
        file_now, text = 0, self.text
        rows = zip(
            *(a.tolist() for a in (firsts, lasts, self.start[firsts + 1], self._ends.searchsorted(firsts))), strict=True
        )
        for first, last, at, file in rows:
            if file != file_now:
                file_now, stack = file, []
            if text[at] == ord("i"):
                never = last == first + 3 and text[self.start[first + 2]] == ord("0")
                stack.append([(first, last, never)])
            elif stack:
                stack[-1].append((first, last, False))
                if text[at + 1] == ord("n") and (len(directives := stack.pop()) > 2 or directives[0][2]):
                    has_one = False
                    for (_, low, never), (high, _, _) in pairwise(directives):
                        branch = bytes(code[low:high]).replace(b"\0", b"")
                        if branch and (has_one or never) and not _is_whole(branch):
                            code[low:high] = bytes(high - low)
                            unit[low:high][unit[low:high] == _CODE] = _BRANCH
                            unit[high], self.letter[high] = _BRANCH, ord("$")
                            if b"{" in branch:
                                self.dropped.append((int(self.start[low]) + 1, int(self.start[high]) - 1))
                        has_one |= bool(branch) and not never


_CPP_TEXT = re.compile(
    rb"class\s++(?:\w++\s++){0,2}\w++\s*+[{:;](?<!\*class)|\)\s*+(?:const\s++)?(?:override|final)\b|this->|catch\s*+\("
)


def _is_whole(branch: bytes) -> bool:
    balanced = branch.count(b"{") == branch.count(b"}") and branch.count(b"(") == branch.count(b")")
    return balanced and (branch.endswith((b"}", b",", b":")) or b";" in branch)
