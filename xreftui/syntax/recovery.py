"""Mends a text that has syntax errors, so that a slip in one line does not cost the functions after it.

Indentation says how the author meant the code to nest. Each block is tried by itself, between the heads and ends of
the blocks around it. One that does not parse is opened, and what is inside it is tried in turn. What is left at last
is a few lines, and they are blanked. Every byte keeps its offset.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from xreftui.syntax.facts import Span

# A `#` starts a comment or a directive, but for Rust's attributes and JavaScript's private members.
_CODE_LINE = re.compile(rb"^([ \t]*+)(?!//|--|#(?!\[|(?<=[ \t]#)\w++ ?[(=;]))(\S.*)", re.MULTILINE)
_LAST_COMMENT = re.compile(rb"\s(?://|/\*|# |-- )")
_OPENS = re.compile(rb"(?:[{(\[]|\bdo|\bthen)$")
_CLOSES = re.compile(rb"[)\]}]|(?:end|fi|done|esac|until)\b")
_ENDS_BLOCK = re.compile(rb"(?:[)\]}]|end|fi|done|esac)[)\]};,]*")
_GOES_ON = re.compile(
    rb"\{$|\w+:$|(?:else|elif|elsif|elseif|except|catch|rescue|finally|ensure|case|default|when|where|then)\b|do$"
)
_LEADS_ON = re.compile(rb"#?\[.*\]|@[\w.]+(?:\(.*\))?")  # an attribute or a decorator
_TOKEN = re.compile(rb"\w+|\S")
_BLOCK_ENDS = (b"}", b" end", b"})", b")", b";fi", b";done")
_HEAD_ENDS = (b"{", b":", b"", b"){", b"):", b")")
_MOST_HEAD_LINES = 12
_MOST_HEAD_TOKENS = 24
_MOST_JOINED = 3  # blocks that may turn out to be one
_DEEPEST = 60


class Mended(NamedTuple):
    text: bytes
    blanked: list[Span]
    doubtful: list[Span]  # the blocks whose head was cut short, which may have cost them their name or a parameter


class _Line(NamedTuple):
    """One that holds code. The comments and blank lines after it are a part of it."""

    start: int
    end: int
    indent: int
    code: bytes


class _Context(NamedTuple):
    """The heads and the ends of the blocks around some lines."""

    before: bytes
    after: bytes = b""
    depth: int = 0


_Block = Sequence[_Line]


def mend(text: bytes, parses: Callable[[bytes], bool], unbroken: Sequence[Span] = ()) -> Mended:
    """`parses` says whether a text is free of errors. Each of `unbroken`, which are in order, counts as one line."""
    mender = _Mender(text, parses)
    lines = _lines(text, unbroken)
    # PHP is code only after its opening tag.
    prologue = b"<?php\n" if lines and lines[0].code.startswith(b"<?php") else b""
    mender.mend_blocks(lines[1:] if prologue else lines, _Context(prologue))
    return Mended(bytes(mender.text), mender.blanked, mender.doubtful)


def lines_of(text: bytes, stretches: Sequence[Span]) -> list[Span]:
    """The first and last line of each."""
    line_ends = [match.start() for match in re.finditer(b"\n", text)]
    return [(bisect_left(line_ends, start) + 1, bisect_left(line_ends, end - 1) + 1) for start, end in stretches]


def _lines(text: bytes, unbroken: Sequence[Span]) -> list[_Line]:
    matches, ahead = [], list(reversed(unbroken))
    for match in _CODE_LINE.finditer(text):
        while ahead and ahead[-1][1] <= match.start():
            ahead.pop()
        if not (ahead and ahead[-1][0] < match.start()):
            matches.append(match)
    spans = pairwise([*(match.start() for match in matches), len(text)])
    return [
        _Line(start, end, len(match[1].expandtabs()), _LAST_COMMENT.split(match[2], 1)[0].rstrip())
        for match, (start, end) in zip(matches, spans, strict=True)
    ]


def _blocks(lines: Sequence[_Line]) -> list[_Block]:
    """Each is a line with all that is indented under it, and with its `else` and its closing line."""
    blocks: list[list[_Line]] = []
    for line in lines:
        if blocks and _belongs_to(blocks[-1], line):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    return list(blocks)


def _with_bodies_indented(lines: Sequence[_Line]) -> list[_Line]:
    """A body that is level with its braces, as a namespace's often is, counts as indented."""
    indented, open_bodies, at = list(lines), list[int](), 0
    for block in _blocks(lines):
        if _CLOSES.match(block[0].code) and open_bodies:
            start = open_bodies.pop()
            if lines[start - 1].indent == block[0].indent:
                indented[start:at] = [line._replace(indent=line.indent + 1) for line in indented[start:at]]
        at += len(block)
        if _OPENS.search(block[-1].code) and block[-1].indent == block[0].indent:
            open_bodies.append(at)
    return indented


def _belongs_to(block: _Block, line: _Line) -> bool:
    head, last = block[0], block[-1]
    ends_parameters = last.code.endswith(b",") and line.code.count(b")") > line.code.count(b"(")
    if ends_parameters or _GOES_ON.match(line.code):
        return True
    if last.indent > head.indent:
        return line.indent > head.indent or bool(_CLOSES.match(line.code))
    if _ENDS_BLOCK.fullmatch(last.code):
        return False
    is_closed_at_once = _OPENS.search(last.code) and _CLOSES.match(line.code)
    return line.indent > head.indent or bool(is_closed_at_once or _LEADS_ON.fullmatch(last.code))


class _Mender:
    def __init__(self, text: bytes, parses: Callable[[bytes], bool]) -> None:
        self.text, self._parses = bytearray(text), parses
        self.blanked: list[Span] = []
        self.doubtful: list[Span] = []

    def mend_blocks(self, lines: Sequence[_Line], context: _Context) -> None:
        blocks, at = _blocks(_with_bodies_indented(lines)), 0
        while at < len(blocks):
            if sound_count := self._count_sound(blocks[at : at + _MOST_JOINED], context):
                at += sound_count
                continue
            block, at = blocks[at], at + 1
            if context.depth >= _DEEPEST or not self._mend_inside(block, context):
                self._blank(block[0].start, block[-1].end)

    def _count_sound(self, blocks: Sequence[_Block], context: _Context) -> int:
        """How many of the first blocks it takes to make something that parses; 0 if none do."""
        for count, last in enumerate(blocks, 1):
            if self._fits(self.text[blocks[0][0].start : last[-1].end], context):
                return count
        return 0

    def _mend_inside(self, block: _Block, context: _Context) -> bool:
        """False if no frame of it can be made to parse: the lines that open it, divide it and close it."""
        if len(block) == 1:
            return False
        frame = next((frame for frame in _frames(block) if self._fits(self._joined(frame), context)), None)
        has_end = block[-1].indent <= block[0].indent and _CLOSES.match(block[-1].code)
        if not (frame or has_end) and (closed := self._closed(block, context)):
            block, frame = closed
        if not frame and (frame := self._frame_with_shorter_head(block, context)):
            self.doubtful.append((block[0].start, self._code_end(block[-1])))
        if not frame:
            return False
        in_frame = set(frame)
        bounds = [at for at, line in enumerate(block) if line in in_frame]
        for count, (opening, closing) in enumerate(pairwise([*bounds, len(block)]), 1):
            before = context.before + self._joined(frame[:count])
            after = self._joined(frame[count:]) + context.after
            self.mend_blocks(block[opening + 1 : closing], _Context(before, after, context.depth + 1))
        return True

    def _closed(self, block: _Block, context: _Context) -> tuple[_Block, _Block] | None:
        """A block that lacks its end, with one, and its frame. The end goes after the last line, or else over it."""
        last = block[-1]
        for cut in (self._code_end(last) + 1, self._code_end(last), last.start):
            kept = [*block[:-1], last._replace(end=cut)] if cut > last.start else block[:-1]
            end = _Line(cut, last.end, block[0].indent, b"")
            for block_end, frame in product(_BLOCK_ENDS, _frames(kept)):
                if self._rewrite_line([*frame, end], end, cut, block_end, context):
                    return [*kept, end], [*frame, end]
        return None

    def _frame_with_shorter_head(self, block: _Block, context: _Context) -> _Block | None:
        """For a head that is being typed. As much of it is kept as will parse, and so most often its name."""
        frame = next(_frames(block))
        head = next((line for line in frame if not _LEADS_ON.fullmatch(line.code)), frame[0])
        cuts = [token.end() for token in _TOKEN.finditer(bytes(self.text[head.start : head.end]))]
        for cut, head_end in product(reversed(cuts[1:_MOST_HEAD_TOKENS]), _HEAD_ENDS):
            if self._rewrite_line(frame, head, head.start + cut, head_end, context):
                return frame
        return None

    def _rewrite_line(self, frame: _Block, line: _Line, cut: int, ending: bytes, context: _Context) -> bool:
        """Put `ending` in place of a line's bytes from `cut` on, if there is room and the frame then parses."""
        at = frame.index(line)
        trial = self._joined(frame[:at]) + self.text[line.start : cut] + ending + b"\n" + self._joined(frame[at + 1 :])
        if cut + len(ending) >= line.end or not self._fits(trial, context):
            return False
        self._blank(cut, line.end)
        self.text[cut : cut + len(ending)] = ending
        return True

    def _blank(self, start: int, end: int) -> None:
        lost = self.text[start:end]
        if lost.strip():
            self.blanked.append((start, start + len(lost.rstrip())))
        self.text[start:end] = re.sub(rb"[^\n]", b" ", lost)

    def _code_end(self, line: _Line) -> int:
        return line.start + len(self.text[line.start : line.end].rstrip())

    def _joined(self, lines: Sequence[_Line]) -> bytes:
        return b"".join(self.text[line.start : line.end] for line in lines)

    def _fits(self, piece: bytes | bytearray, context: _Context) -> bool:
        return self._parses(b"%b%b%b\n" % (context.before, bytes(piece), context.after))


def _frames(block: _Block) -> Iterator[_Block]:
    """The lines at the block's own indentation; then with more and more of its first lines, for a head on several."""
    indent = block[0].indent
    for count in range(1, min(len(block), _MOST_HEAD_LINES) + 1):
        if count == 1 or block[count - 1].indent > indent:
            yield [*block[:count], *(line for line in block[count:] if line.indent <= indent)]
