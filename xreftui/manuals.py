"""Shell completion and the man page. Libraries write both from the arguments, so they cannot fall behind."""

import argparse
from collections.abc import Sequence
from typing import Any

from xreftui import __version__

SHELLS = ("bash", "zsh", "fish")
_FILES = ("LISTING", "FILE", "PATH", "PATH:LINE:COLUMN")


class Completion(argparse.Action):
    def __call__(
        self, parser: argparse.ArgumentParser, _: object, shell: str | Sequence[Any] | None, *rest: object
    ) -> None:
        import shtab

        for action in parser._actions:
            if kind := shtab.DIRECTORY if action.metavar == "DIR" else shtab.FILE if action.metavar in _FILES else None:
                vars(action)["complete"] = kind
        print(shtab.complete(parser, str(shell)))
        parser.exit()


class ManPage(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *rest: object, **more: object) -> None:
        from argparse_manpage.manpage import Manpage  # type: ignore[import-untyped]

        page = Manpage(parser)
        page.source, page.manual = f"xreftui {__version__}", "User Commands"
        page.description = "browse and work through code cross-references"
        print(page)
        parser.exit()
