"""When a command line that names no search stands for all of a checkout's functions."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from xreftui.checkout.paths.ignore import is_left_out
from xreftui.checkout.paths.root import prefix_of
from xreftui.model.errors import XreftuiError
from xreftui.model.languages import language_of
from xreftui.runtime.files import current_directory, is_within
from xreftui.session.roots import indexed_folder_around, repository_of, root_for

GLANCE_FILES, GLANCE_BYTES = 5000, 1 << 16


class FunctionsToList(NamedTuple):
    root: Path
    folder: Path


def functions_to_list(arguments: Namespace) -> FunctionsToList | None:
    """For no source at a terminal in a checkout, or for a folder that holds source and no listing."""
    if arguments.searches or arguments.command or arguments.demo or arguments.no_root or arguments.format:
        return None
    if arguments.remote or arguments.starts_from_rows:
        return None
    match arguments.listings:
        case [] if not arguments.headless and sys.stdin and os.isatty(0):
            root = Path(arguments.root).resolve() if arguments.root else _checkout_around_here()
            return FunctionsToList(root, root) if root and _has_source(root) else None
        case [str(name)] if os.path.isdir(name) and not (arguments.root or arguments.follow or arguments.since):
            folder = Path(name).resolve()
            if _holds_source_and_no_listing(folder):
                root = root_for(folder)
                return FunctionsToList(folder if is_left_out(root, prefix_of(folder, root)) else root, folder)
    return None


def _checkout_around_here() -> Path | None:
    """None for a plain folder, and for a home folder with no index: nobody has asked for all of that to be read."""
    if (here := current_directory()) is None:
        return None
    top = repository_of(here)
    if top and not is_within(os.path.expanduser("~"), top):
        return top
    return indexed_folder_around(here)


def _holds_source_and_no_listing(folder: Path) -> bool:
    with suppress(OSError):
        others = (file for file in folder.iterdir() if not language_of(file.name).grammar)
        return _has_source(folder) and not any(map(_begins_as_listing, others))
    return False


def _has_source(folder: Path) -> bool:
    return any(language_of(name).grammar for name in islice(_file_names(folder), GLANCE_FILES))


def _file_names(folder: Path) -> Iterator[str]:
    for step in os.walk(folder):
        step[1][:] = [name for name in step[1] if not name.startswith(".")]
        yield from step[2]


def _begins_as_listing(file: Path) -> bool:
    from xreftui.listing.parser import Parser

    with suppress(OSError, XreftuiError):
        if file.is_file():
            with file.open("rb") as opened:
                parser = Parser()
                return any(map(len, parser.feed(opened.read(GLANCE_BYTES)))) or any(map(len, parser.finish()))
    return False
