"""Builds small checkouts for tests."""

import os

from xreftui.anchor import place as placing
from xreftui.checkout.paths.root import Checkout
from xreftui.index.index import Index


def tree(root, files):
    """A checkout at `root` of `files`: a list of names, or names with their text or bytes."""
    os.makedirs(root, exist_ok=True)
    for name in files:
        content = files[name] if isinstance(files, dict) else ""
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Checkout(root)


def place(root, path, rows, names):
    return placing.place(Index(Checkout(root)).source(path), rows, names)
