"""What the status line says: how much there is, and what is going on. Each stretch has the name of its style."""

from collections.abc import Iterator

from xreftui.browse.browser import Browser
from xreftui.browse.step import Step
from xreftui.outline.groups import Grouping
from xreftui.runtime.printable import plural

_STYLES = {
    **dict.fromkeys(("done", "fixed", "added"), "good"),
    **dict.fromkeys(("flagged", "gone", "deleted"), "error"),
    **dict.fromkeys(("recheck", "possible", "changed", "ambiguous", "new", "modified"), "warning"),
}
_LEAVES = {"text": "distinct line", "rule": "rule", "trace": "trace"}


def style_of(state: str | None) -> str:
    """For a mark, a status or a change, by its label."""
    return _STYLES.get(state or "", "muted")


def figures(browser: Browser) -> Iterator[tuple[int, tuple[str, str]]]:
    """Each with a rank, where 0 matters most."""
    if browser.dialog and browser.dialog.figures:
        yield from enumerate(browser.dialog.figures)
        return
    step, session = browser.step, browser.step.session
    criteria, totals = step.view.criteria, step.view.tally.totals
    kept = f"{step.outline.total:,} of " if criteria.query.clauses or criteria.hide_done else ""
    yield 0, (kept + plural(session.store.count, "function" if step.lists_functions else "ref"), "strong")
    yield from ((rank, (size, "muted")) for rank, size in enumerate(_sizes(step), 4))
    if formats := dict.fromkeys(name for each in session.store.listings if each.count for name in each.report.formats):
        yield 2, (" + ".join(formats) if len(formats) < 4 else f"{len(formats)} formats", "muted")
    if "fixed" in totals:
        yield 0, (f"{totals.get('new', 0) + totals.get('remaining', 0):,} left", "strong")
    if edits := step.edits:
        yield from ((0, (f"{count:,} {edit}", style_of(edit))) for edit, count in edits.items())
        totals = totals | {"gone": max(totals.get("gone", 0) - edits["deleted"], 0)}
    for label, total in totals.items():
        if total and (label != "exact" or formats):  # what comes from the checkout is in place by its nature
            yield 3 if label in ("exact", "remaining") else 1, (f"{total:,} {label}", style_of(label))
    is_work_list = len(browser.steps) == 1 and not step.lists_functions and set(formats) != {"trace"}
    if session.marking.absent and session.settled and is_work_list:
        yield (
            1,
            (f"{plural(session.marking.absent, 'mark')} gone or elsewhere ({browser.keymap.first('review')})", "muted"),
        )
    if criteria.hide_done:
        yield 1, ("done hidden", "primary")


def activities(browser: Browser) -> Iterator[tuple[str, str]]:
    session = browser.step.session
    waiting = "reloading…" if browser.successor else "filtering…" if browser.behind else ""
    if activity := waiting or session.activity or browser.workspace.activity:
        yield activity, "primary"
    if session.blind_spots or any(listing.report.incomplete for listing in session.store.listings):
        yield "incomplete", "warning"
    if problems := len(session.errors) + len(session.warnings):
        yield f"⚠ {problems} ({browser.keymap.first('warnings')})", "warning"


def _sizes(step: Step) -> list[str]:
    outline, grouping = step.outline, step.outline.groups.grouping
    if step.tree.shows_listings or outline.groups.calls:  # a function may be there twice, so no count would be true
        return []
    if grouping is not Grouping.FUNCTION:
        return [plural(len(outline.leaves), _LEAVES.get(grouping, "file"))]
    sizes = [plural(outline.function_count, "function")] if outline.function_count and not step.lists_functions else []
    return sizes + ([plural(len(outline.branches), "file")] if len(outline.branches) > 1 else [])
