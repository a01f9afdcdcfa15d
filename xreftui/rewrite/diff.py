"""A plan as a unified diff, with paths from the top of the repository, as git writes them."""

import os
import re
from collections.abc import Iterator

from xreftui.model.errors import XreftuiError
from xreftui.rewrite.plan import Plan, new_lines
from xreftui.rewrite.text import FileText, SourceFile
from xreftui.rewrite.writer import still_standing

CONTEXT = 3
_QUOTED = re.compile(rb'[\0-\x1f"\\\x7f]')


def diffs(plan: Plan) -> Iterator[bytes]:
    """One for each file. An edit that no longer fits is given its fault."""
    find = plan.checkout.finder()
    for path, edits in plan.by_file().items():
        try:
            file = SourceFile(find(path))
        except XreftuiError as error:
            for edit in edits:
                edit.leave(str(error))
            continue
        paths = plan.checkout.prefix + path, plan.checkout.prefix + plan.new_path(path)
        if lines := new_lines(still_standing(file, edits)):
            yield b"".join([_head(*paths), _sides(*paths), *_hunks(file, lines)])
        elif not edits:
            yield _head(*paths)


def _head(path: str, new_path: str) -> bytes:
    move = b"rename from %b\nrename to %b\n" % (_name(path), _name(new_path)) if new_path != path else b""
    return b"diff --git %b %b\n%b" % (_name(f"a/{path}"), _name(f"b/{new_path}"), move)


def _sides(path: str, new_path: str) -> bytes:
    end = b"\t" * (" " in path)
    return b"--- %b%b\n+++ %b%b\n" % (_name(f"a/{path}"), end, _name(f"b/{new_path}"), end)


def _name(path: str) -> bytes:
    name = os.fsencode(path)
    return b'"%b"' % _QUOTED.sub(lambda odd: b"\\%03o" % ord(odd[0]), name) if _QUOTED.search(name) else name


def _hunks(file: FileText, lines: dict[int, bytes]) -> Iterator[bytes]:
    if file.wide:  # its lines of bytes are not its lines of text
        yield _hunk(1, [(b"-", file.raw), (b"+", file.changed(lines))])
        return
    runs: list[list[int]] = []
    for line in lines:
        if not runs or line - runs[-1][-1] > 2 * CONTEXT + 1:
            runs.append([])
        runs[-1].append(line)
    for run in runs:
        first = max(run[0] - CONTEXT, 1)
        parts, reached = list[tuple[bytes, bytes]](), file.offset(first)
        for line in run:
            (start, end), low, high = file.span(line), file.offset(line), file.offset(line + 1)
            new = file.data[low:start] + lines[line] + file.data[end:high]
            parts += (b" ", file.data[reached:low]), (b"-", file.data[low:high]), (b"+", new)
            reached = high
        yield _hunk(first, [*parts, (b" ", file.data[reached : file.offset(run[-1] + CONTEXT + 1)])])


def _hunk(first: int, parts: list[tuple[bytes, bytes]]) -> bytes:
    counts, body = {b" ": 0, b"-": 0, b"+": 0}, list[bytes]()
    for sign, text in parts:
        if text:
            lines = text.removesuffix(b"\n")
            counts[sign] += lines.count(b"\n") + 1
            body += sign, lines.replace(b"\n", b"\n" + sign), b"\n"
            body += [b"\\ No newline at end of file\n"] * (lines == text)
    old, new = counts[b" "] + counts[b"-"], counts[b" "] + counts[b"+"]
    return b"@@ -%d,%d +%d,%d @@\n%b" % (first, old, first if new else 0, new, b"".join(body))
