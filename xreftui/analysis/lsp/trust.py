"""Which checkouts the user has allowed language servers in. A server may run what a checkout's files tell it to.

Each choice is a file in the user's state folder, named after the real path of one root. It covers no other root, above
or below, so nothing that is cloned or unpacked inside a trusted checkout comes by it.
"""

import hashlib
import os
import re
from pathlib import Path

from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError, reason
from xreftui.runtime.files import is_within, replacing
from xreftui.runtime.folders import user_path
from xreftui.runtime.programs import repositories_around

_SUBMODULE_PATH = re.compile(rb"^\s*path\s*=\s*(.*?)\s*$", re.MULTILINE)


def is_trusted(root: Path) -> bool:
    record = _record_of(root)
    return os.path.isfile(record) and not _could_forge(root, record)


def untrusted_clone(checkout: Checkout, path: str) -> Path | None:
    """The repository inside `checkout` that holds `path`, if it is neither trusted by itself nor a submodule.

    A server that is shown a file reads the settings beside it, such as a `.clangd`.
    """
    owner = checkout.root
    for repository in reversed(repositories_around((checkout.root / path).parent)):
        if repository != owner and repository.is_relative_to(owner):
            if not (is_trusted(repository) or _is_submodule(repository, owner)):
                return repository
            owner = repository
    return None


def trust(root: Path) -> str:
    """Allow language servers in `root`. Returns what to tell the user."""
    record = _record_of(root)
    if _could_forge(root, record):
        raise XreftuiError(f"cannot trust {root}: the choice would be kept inside it, in {record.parent}")
    try:
        record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(record) as file:
            file.write(_real_path(root) + b"\n")  # for whoever looks through the folder
    except OSError as error:
        raise XreftuiError(f"cannot keep the choice in {record.parent}: {reason(error)}") from error
    return f"trusted {root}: language servers may start there, and may run its code"


def distrust(root: Path) -> str:
    """Take back `trust`. Returns what to tell the user."""
    record = _record_of(root)
    try:
        record.unlink()
    except (FileNotFoundError, NotADirectoryError):
        return f"{root} was not trusted: no language server starts there"
    except OSError as error:
        raise XreftuiError(f"{root} is still trusted: cannot remove {record}: {reason(error)}") from error
    return f"{root} is no longer trusted: no language server starts there"


def _is_submodule(repository: Path, owner: Path) -> bool:
    """By the word of `owner` alone, since what lies in `repository` may be a stranger's."""
    declared = _SUBMODULE_PATH.findall(Checkout(owner).read(".gitmodules") or b"")
    return os.fsencode(repository.relative_to(owner)) in declared


def _record_of(root: Path) -> Path:
    return user_path("state", "trusted") / hashlib.sha256(_real_path(root)).hexdigest()


def _real_path(root: Path) -> bytes:
    return os.fsencode(os.path.realpath(root))


def _could_forge(root: Path, record: Path) -> bool:
    """Whether the checkout could have brought the record with it. A folder that holds the user's home is the user's."""
    return is_within(record.parent, root) and not is_within(os.path.expanduser("~"), root)
