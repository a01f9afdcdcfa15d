"""How the room is shared among the tree, the references and the source. It goes to what is there, and to the keys."""

from xreftui.browse.browser import Browser

NARROW = 110  # columns; below this the tree gives way while the keys are on the right
NARROWEST_TREE = 16


def tree_width(browser: Browser, width: int) -> int:
    step = browser.step
    share = 0.35 if width >= NARROW else 0.24 if step.in_pane else 0.48 if step.is_hierarchy else 0.4
    least = min(NARROWEST_TREE, width // 2)
    return max(min(round(width * share) + browser.split, width - least), least)


def pane_height(browser: Browser, height: int, foot: int) -> int:
    """Of the references, above the source. They get their rows, foot and frame, up to a share of `height`."""
    excerpt = browser.pane_step.excerpt
    most = height * (20 if browser.zoomed else 30 if browser.step.source else 60) // 100
    return max(min(len(excerpt or ()) + foot + 2, most), 3 + foot)
