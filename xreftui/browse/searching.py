"""Typing a name to search for: earlier searches are offered first, and then every definition that fits."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from xreftui.browse.asking import ask, searched_checkout
from xreftui.browse.browser import Browser
from xreftui.browse.dialog import Dialog, Text
from xreftui.browse.prompt import Prompt
from xreftui.model.question import Question, Relation
from xreftui.runtime.files import replacing
from xreftui.runtime.folders import user_path

MOST_REMEMBERED = 200  # searches, over all checkouts

_completing = ThreadPoolExecutor(1, "completing")


def search(browser: Browser) -> None:
    choose_name(
        browser, "search for:", lambda name: browser.push_step(ask(browser, Question((name,), Relation.RELATED)))
    )


def choose_name(browser: Browser, label: str, chosen: Callable[[str], None]) -> None:
    checkout = searched_checkout(browser)
    root, history = str(checkout and checkout.root), _history()
    earlier = [name for folder, name in history if folder == root]

    def accept(text: str) -> None:
        if name := text.strip():
            _remember([[root, name], *(entry for entry in history if entry != [root, name])])
            chosen(name)

    def offer(text: str, defined: list[str]) -> None:
        """What was typed comes first, so that Enter never depends on how soon the other names arrive."""
        if browser.prompt is prompt and prompt.text == text:
            again = [name for name in earlier if text.lower() in name.lower()][: 3 if text else None]
            names = list(dict.fromkeys(filter(None, [text.strip(), *again, *defined])))
            about = dict.fromkeys(again, "searched before") | dict.fromkeys({text.strip()} - {*defined}, "as typed")
            rows: list[Text] = [[(name, "text"), (f"  {about.get(name, '')}", "muted")] for name in names]
            cursor, browser.dialog = browser.dialog and browser.dialog.cursor, None
            if text or names:
                browser.dialog = Dialog(
                    "Definitions" if text else "Earlier searches", rows, lambda at: accept(names[at])
                )
                browser.dialog.move(cursor.row if cursor and defined else 0)

    def change(text: str) -> None:
        offer(text, [])
        if checkout and text.strip():
            complete = browser.workspace.completer_of(checkout).complete
            found = _completing.submit(lambda: complete(text) if prompt.text == text else [])
            browser.when_done(found, lambda defined: offer(text, defined))

    prompt = browser.prompt = Prompt(label, "", accept, change, placeholder="a name, such as grow or Pool::grow")
    if checkout:
        browser.workspace.index_of(checkout).start()
        _completing.submit(browser.workspace.completer_of(checkout).prepare)
    offer("", [])


def _file() -> Path:
    return user_path("state", "searches.json")


def _history() -> list[list[str]]:
    """Each search's root and name, newest first. It is only a convenience, so a damaged file is no history."""
    with suppress(OSError, ValueError, TypeError):
        return [[str(root), str(name)] for root, name in json.loads(_file().read_bytes())]
    return []


def _remember(history: list[list[str]]) -> None:
    with suppress(OSError):
        _file().parent.mkdir(parents=True, exist_ok=True)
        with replacing(_file()) as out:
            out.write(json.dumps(history[:MOST_REMEMBERED]).encode())
