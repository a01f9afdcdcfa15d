"""The files that differ between a revision and the working tree, with their old texts."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.paths.words import plain_text
from xreftui.model.errors import XreftuiError
from xreftui.runtime.git import plumbing, plumbing_bytes

_SUBMODULE = "160000"


class Difference(NamedTuple):
    old_texts: dict[str, bytes | None]  # by path from the root; None for a file that is new
    submodules: list[str]  # those that are at another commit, or have changes of their own
    outside_root: int  # files that differ, and that the root does not hold


def difference(checkout: Checkout, revision: str, searched: Collection[str]) -> Difference:
    """A file that git does not track counts as new if it is among those that are `searched`."""
    top, prefix = checkout.top, checkout.prefix
    if not os.path.exists(top / ".git"):
        raise XreftuiError(f"--affected compares with git, and {checkout.root} is in no git repository")
    compare = ("diff-index", "--raw", "-z", "--no-renames", "--ignore-submodules=dirty", _commit(top, revision), "--")
    fields = plumbing(top, *_without_filters(top), *compare).split("\0")
    entries = {path: status.removeprefix(":").split() for status, path in zip(fields[::2], fields[1::2], strict=False)}
    inside = {path.removeprefix(prefix): entry for path, entry in entries.items() if path.startswith(prefix)}
    submodules = [path for path, entry in inside.items() if _SUBMODULE in entry[:2]]
    blobs = {path: entry[2] for path, entry in inside.items() if path not in submodules and int(entry[0])}
    old_texts: dict[str, bytes | None] = {path: None for path in inside if path not in submodules}
    untracked = plumbing(top, "ls-files", "-z", "--others", "--exclude-standard").split("\0")
    old_texts |= {
        new: None for path in untracked if path.startswith(prefix) and (new := path[len(prefix) :]) in searched
    }
    old_texts |= zip(blobs, map(plain_text, _contents(top, list(blobs.values()))), strict=True)
    return Difference(dict(sorted(old_texts.items())), submodules, len(entries) - len(inside))


def _commit(top: Path, revision: str) -> str:
    """A branch stands for where HEAD left it."""
    try:
        commit = plumbing(top, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()
    except XreftuiError as error:
        raise XreftuiError(f"--affected: {revision} is no commit or branch of {top} ({error})") from error
    name = plumbing(top, "rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", revision)
    if revision == "HEAD" or not name.startswith(("refs/heads/", "refs/remotes/")):
        return commit
    try:
        return plumbing(top, "merge-base", commit, "HEAD").strip()
    except XreftuiError as error:
        raise XreftuiError(f"--affected: {revision} and HEAD share no commit; a shallow clone may lack it") from error


def _without_filters(top: Path) -> list[str]:
    """Git would run a repository's filters on a file whose time stamp leaves it in doubt."""
    keys = (line.partition("\n")[0] for line in plumbing(top, "config", "--list", "-z").split("\0"))
    names = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
    if any("=" in name for name in names):
        raise XreftuiError("--affected: this repository has a filter that cannot be turned off")
    settings = (f"{name}.{setting}" for name in sorted(names) for setting in ("clean=", "process=", "required=false"))
    return [word for setting in settings for word in ("-c", setting)]


def _contents(top: Path, blobs: list[str]) -> list[bytes]:
    output, start, texts = plumbing_bytes(top, "cat-file", "--batch", given="\n".join([*blobs, ""])), 0, []
    for blob in blobs:
        end_of_header = output.index(b"\n", start)
        if not (size := output[start:end_of_header].rpartition(b" ")[2]).isdigit():
            raise XreftuiError(f"--affected: the repository lacks the old text {blob}; a partial clone may not have it")
        texts.append(output[end_of_header + 1 : end_of_header + 1 + int(size)])
        start = end_of_header + int(size) + 2
    return texts
