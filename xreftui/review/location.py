"""Where marks are kept when the user names no file: somewhere that the same command finds again."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

from xreftui.store.listing import Listing
from xreftui.store.store import Store

LONGEST_NAME = 50  # characters; even at four bytes each, the file's name stays under the usual 255


def default_marks_file(store: Store, listing: Listing, root: Path | None) -> Path | None:
    """One file per listing path, else per checkout and symbols. None where no symbol can be told."""
    if listing.file is not None:
        return _named(listing.file.name, [os.path.realpath(listing.file)])
    try:
        folder = Path(os.path.realpath(root or Path.cwd()))
    except OSError:  # the working directory has been removed
        return None

    def for_symbols(symbols: Iterable[str]) -> Path:
        names = sorted(set(symbols))
        return _named("-".join([folder.name, *names]), [str(folder), *names])

    if listing.symbols:
        return for_symbols(listing.symbols)
    # The last few rows of a migration share many words. The one that was marked before is the symbol.
    known = [path for word in listing.shared_words if os.path.exists(path := for_symbols([word]))]
    return known[0] if len(known) == 1 else None


def _named(label: str, identity: list[str]) -> Path:
    from platformdirs import user_state_path

    readable = re.sub(r"[^\w.-]+", "_", label).strip("._-")[:LONGEST_NAME] or "listing"
    digest = hashlib.sha256("\0".join(identity).encode("utf-8", "backslashreplace")).hexdigest()[:12]
    return user_state_path("xreftui", appauthor=False) / "marks" / f"{readable}-{digest}.marks"
