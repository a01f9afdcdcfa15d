"""When a command line that names no search stands for all of a checkout's functions."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from xreftui.checkout.paths.root import Checkout
from xreftui.listing.parser import Parser
from xreftui.model.errors import XreftuiError
from xreftui.model.languages import language_of
from xreftui.runtime.files import current_directory, is_within

GLANCE_FILES, GLANCE_BYTES = 5000, 1 << 16


def checkout_to_list(arguments: Namespace) -> str | None:
    """The root, for no source at a terminal in a repository, or for a folder that holds source and no listing."""
    if arguments.searches or arguments.command or arguments.demo or arguments.no_root or arguments.format:
        return None
    if arguments.remote:
        return None
    match arguments.listings:
        case [] if not arguments.headless and sys.stdin and os.isatty(0):
            here = Checkout(Path(arguments.root or current_directory() or "/"))
            top = here.root if arguments.root else here.top
            is_home = is_within(os.path.expanduser("~"), top)
            return str(top) if (arguments.root or (here.in_repository and not is_home)) and _has_source(top) else None
        case [str(folder)] if os.path.isdir(folder) and not (arguments.root or arguments.follow or arguments.since):
            with suppress(OSError):
                others = (file for file in Path(folder).iterdir() if not language_of(file.name).grammar)
                return folder if _has_source(Path(folder)) and not any(map(_begins_as_listing, others)) else None
    return None


def _has_source(folder: Path) -> bool:
    return any(language_of(name).grammar for name in islice(_file_names(folder), GLANCE_FILES))


def _file_names(folder: Path) -> Iterator[str]:
    for step in os.walk(folder):
        step[1][:] = [name for name in step[1] if not name.startswith(".")]
        yield from step[2]


def _begins_as_listing(file: Path) -> bool:
    with suppress(OSError, XreftuiError):
        if file.is_file():
            with file.open("rb") as opened:
                parser = Parser()
                return any(map(len, parser.feed(opened.read(GLANCE_BYTES)))) or any(map(len, parser.finish()))
    return False
