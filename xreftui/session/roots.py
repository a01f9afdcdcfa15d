"""Which folder a question is about, and what a path on the command line means in it."""

import os
from pathlib import Path

from xreftui.checkout.paths.ignore import is_left_out
from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.paths.tracked import Repository
from xreftui.model.blind_spots import BlindSpot
from xreftui.model.errors import XreftuiError
from xreftui.runtime.files import current_directory, is_within
from xreftui.runtime.programs import repositories_around


def root_for(folder: Path) -> Path:
    """The root of a question that is asked in `folder`, which is a real path."""
    return repository_of(folder) or indexed_folder_around(folder) or folder


def root_for_here() -> Path:
    if (here := current_directory()) is None:
        raise XreftuiError("the current directory has been deleted")
    return root_for(here)


def repository_of(folder: Path) -> Path | None:
    """The nearest one's top. A repository of the home folder's dotfiles does not own every project below it."""
    top = next(iter(repositories_around(folder)), None)
    if top and top != folder and is_within(os.path.expanduser("~"), top):
        return top if Repository(os.path.join(top, "")).tracks(str(folder)) else None
    return top


def indexed_folder_around(folder: Path) -> Path | None:
    from xreftui.index.folder import nearest_indexed

    return nearest_indexed(folder)


def blind_spot_here(checkout: Checkout) -> BlindSpot | None:
    """None unless the current folder lies in the checkout, and a search passes over it."""
    if checkout.here and is_left_out(checkout.root, checkout.here):
        return BlindSpot(checkout.here, "is hidden or ignored, so it is searched only with --root .")
    return None


def path_in(checkout: Checkout, path: str, flag: str, may_be_folder: bool = False) -> str:
    """`path`, given from the current folder or else from the root, relative to the root. An empty one is the root."""
    readings = [Path(path), checkout.root / path] if path else [checkout.root]
    for reading in readings:
        if os.path.isfile(reading) or (may_be_folder and os.path.isdir(reading)):
            real = Path(os.path.realpath(reading))
            if real.is_relative_to(checkout.root):
                return "/".join(real.relative_to(checkout.root).parts)
    raise XreftuiError(f"{flag}: no such {'file or folder' if may_be_folder else 'file'} in {checkout.root}: {path}")
