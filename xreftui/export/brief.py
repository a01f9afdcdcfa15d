"""Forms for a reader with little room: the rows in brief, and the source of the functions that hold them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from xreftui.checkout.lines import source_lines
from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError
from xreftui.model.reference import POSSIBLE, Reference, Status, decode
from xreftui.outline.groups import NO_PATH
from xreftui.runtime.printable import plural, printable, printable_path

_LONGEST_TEXT = 160
_CAUSES_NAMED = 3
_STALE = (Status.CHANGED, Status.AMBIGUOUS, Status.GONE)


def write_brief(references: Iterable[Reference], left_out: Sequence[str], out: TextIO) -> None:
    """A line that has several rows is written once, and is marked only if all of them are possible."""
    files: dict[str, dict[str | None, dict[tuple[int, str], list[Reference]]]] = {}
    for reference in references:
        functions = files.setdefault(reference.best_path or NO_PATH, {})
        lines = functions.setdefault(reference.qualified_function, {})
        lines.setdefault((reference.best_line, reference.text), []).append(reference)
    count, function_count, causes = 0, 0, Counter[str]()
    for path, functions in files.items():
        out.write(f"{printable_path(path)}\n")
        for function, lines in sorted(functions.items(), key=lambda item: item[0] is not None):
            out.write(f" {printable(function)}\n" if function else "")
            function_count += bool(function)
            for rows in lines.values():
                is_possible = all(row.detail.certainty == POSSIBLE for row in rows)
                out.write(f"{'  ' if function else ' '}{'? ' * is_possible}{_line(rows[0])}\n")
                count += 1
                causes.update([rows[0].detail.because or ""] * is_possible)
    counts = f"{plural(count, 'row')} in {plural(function_count, 'function')} and {plural(len(files), 'file')}"
    out.write(printable("; ".join([counts, *_doubts(causes), *left_out])) + "\n")


def _line(row: Reference) -> str:
    text, detail = row.text.strip(), row.detail
    text = text[:_LONGEST_TEXT] + "…" * (len(text) > _LONGEST_TEXT)
    remarks = [detail.edit, row.status.label if row.status in _STALE and not detail.edit else None]
    remarks.append(f"via {detail.via}" if detail.via and " " not in detail.via else detail.via)
    said = ", ".join(filter(None, remarks))
    return printable(f"{row.best_line}: {text}" + f"  [{said}]" * bool(said))


def _doubts(causes: Counter[str]) -> list[str]:
    if not causes:
        return []
    named = [cause for cause, _ in causes.most_common(_CAUSES_NAMED) if cause]
    unknown = f" (not known: {', '.join(named)}{', …' * (len(causes) > _CAUSES_NAMED)})" if named else ""
    return [f"{causes.total():,} with ? only possible{unknown}"]


def write_source(references: Iterable[Reference], root: Path | None, out: TextIO) -> None:
    """A row in no function is its own line. What lies within something that is written is not written again."""
    if root is None:
        raise XreftuiError("the form `source` reads a checkout; give one with --root")
    spans: dict[str, set[tuple[int, int]]] = {}
    for reference in references:
        if reference.detail.is_deleted:
            _write_deleted(reference, out)
        elif reference.current_path and (line := reference.current_line):
            spans.setdefault(reference.current_path, set()).add(reference.function_lines or (line, line))
    checkout = Checkout(root)
    for path, own in spans.items():
        write_spans(checkout, path, own, out)


def _write_deleted(reference: Reference, out: TextIO) -> None:
    out.write(f"{printable_path(reference.path or '')}:{reference.line} [deleted]\n")
    out.writelines(printable(line, "\t") + "\n" for line in decode(reference.detail.old_text or b"").splitlines())
    out.write("\n")


def write_spans(checkout: Checkout, path: str, spans: Iterable[tuple[int, int]], out: TextIO) -> None:
    lines, reached = source_lines(checkout, path), 0
    for first, last in sorted(spans, key=lambda span: (span[0], -span[1])):
        if last > reached:
            out.write(f"{printable_path(path)}:{first}-{last}\n")
            out.writelines(printable(lines[number], "\t") + "\n" for number in range(first, min(last, len(lines)) + 1))
            out.write("\n")
            reached = last
