"""What a reference shows, given the entries that belong to it."""

from collections.abc import Sequence

from xreftui.model.reference import Mark, Verdict
from xreftui.review.matching import Link


def shown(links: Sequence[Link]) -> tuple[Mark, str | None, tuple[Verdict, ...]]:
    """The mark, the note, and the verdicts behind them. Verdicts that were made apart stand only if they agree."""
    if len(links) == 1 and links[0].sure:
        verdict = links[0].entry.verdict
        return verdict.mark, verdict.note, (verdict,)
    links = [link for link in links if not link.entry.blank]
    verdicts = tuple(link.entry.verdict for link in links)
    sure = [link.entry.verdict for link in links if link.sure]
    marks = {verdict.mark for verdict in sure if verdict.mark or verdict.marked}  # a bare note takes no side
    # A verdict on today's code outranks a doubtful one, unless that is a flag.
    if len(sure) < len(links) and (not marks or (holds_flag(links) and marks != {Mark.FLAGGED})):
        marks.add(Mark.RECHECK)
    notes = dict.fromkeys(verdict.note for verdict in verdicts if verdict.note)
    return Mark.RECHECK if len(marks) > 1 else next(iter(marks), Mark.NONE), " | ".join(notes) or None, verdicts


def holds_flag(links: Sequence[Link]) -> bool:
    return any(link.entry.verdict.mark is Mark.FLAGGED for link in links)
