"""Asking whether to trust a checkout. The risk is explained first, and the answer under the cursor is no."""

import textwrap
from collections.abc import Callable

from xreftui.analysis.answerers import Withheld
from xreftui.analysis.lsp.trust import trust
from xreftui.browse.browser import Browser
from xreftui.browse.dialog import Dialog, Text
from xreftui.browse.step import Cursor
from xreftui.runtime.printable import printable

_WIDEST = 68
_MARGINS = 8


def offer_trust(browser: Browser, withheld: Withheld, then: Callable[[], None]) -> None:
    """`then` is called once the user has trusted the checkout."""
    width = max(min(browser.width - _MARGINS, _WIDEST), 10)

    def paragraph(text: str, style: str) -> list[Text]:
        return [*([(line, style)] for line in textwrap.wrap(text, width, break_on_hyphens=False)), []]

    risk = (
        f"{withheld.server} knows types, so it can tell namesakes apart. But a language server obeys the checkout's "
        "own settings and build files, and those can make it run any program as you. Trust the checkout only if you "
        "would build it."
    )
    rows = [
        *paragraph(printable(str(withheld.folder)), "heading"),
        *paragraph(risk, "warning"),
        *paragraph("The choice is kept until `xreftui --distrust`.", "muted"),
        [("Do not trust it", "text")],
        [("Trust it, and ask the server", "text")],
    ]
    no, yes = len(rows) - 2, len(rows) - 1

    def answer(chosen: int) -> None:
        if chosen == yes:
            browser.say(trust(withheld.folder))
            then()

    browser.dialog = Dialog("Trust this checkout?", rows, answer, Cursor(row=no))
