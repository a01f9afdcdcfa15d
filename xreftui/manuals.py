"""The prose of --help, the man page and shell completion. Libraries write the last two from the arguments."""

import argparse
from collections.abc import Sequence
from typing import Any

from xreftui import __version__

_SUMMARY = """\
Browse, filter and work through places in code: the uses and callers of a
symbol, or the output of grep, cscope, a compiler or a stack trace.
Press ? inside for the keys."""
_EXAMPLES = {
    "xreftui --demo": "try it",
    "xreftui": "every function of this repository",
    "xreftui -s old_api": "every use of a name",
    "rg -n old_api | xreftui": "another tool's output",
    "make 2>&1 | xreftui": "a compiler's warnings",
    "xreftui -s Pool::grow --relation callers": "the tree of its callers",
    "xreftui -s old_api --replace new_api": "a diff that renames it",
    "xreftui -s old_api -q is:todo --print json": "what is left, for a script",
}
_STATUSES = {
    "0": "something was found, or you quit",
    "1": "nothing was found",
    "2": "an error",
    "130": "interrupted, or nothing was picked",
}


def _table(title: str, rows: dict[str, str]) -> str:
    width = max(map(len, rows))
    return "\n".join([f"{title}:", *(f"  {left:<{width}}  {right}" for left, right in rows.items())])


OPENING = f"{_SUMMARY}\n\n{_table('examples', _EXAMPLES)}"
CLOSING = _table("exit status", _STATUSES)

SHELLS = ("bash", "zsh", "fish")
_FILES = ("LISTING", "FILE", "PATH", "PATH:LINE:COLUMN")


class Completion(argparse.Action):
    def __call__(
        self, parser: argparse.ArgumentParser, _: object, shell: str | Sequence[Any] | None, *rest: object
    ) -> None:
        import shtab

        for action in parser._actions:
            action.choices = getattr(action, "offered", action.choices)
            if kind := shtab.DIRECTORY if action.metavar == "DIR" else shtab.FILE if action.metavar in _FILES else None:
                vars(action)["complete"] = kind
        print(shtab.complete(parser, str(shell)))
        parser.exit()


class ManPage(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *rest: object, **more: object) -> None:
        from argparse_manpage.manpage import Manpage, bold  # type: ignore[import-untyped]

        parser.description, parser.epilog = _SUMMARY, None  # roff would run the tables' lines together
        page = Manpage(parser)
        for heading, rows in {"examples": _EXAMPLES, "exit status": _STATUSES}.items():
            entries = (f".TP\n{bold(left)}\n{page.format_text(right)}" for left, right in rows.items())
            page.add_section(heading, "=", "\n".join(entries))
        page.source, page.manual = f"xreftui {__version__}", "User Commands"
        page.description = "browse and work through code cross-references"
        print(page)
        parser.exit()
