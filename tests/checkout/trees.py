"""Builds small checkouts for tests."""

import os
import subprocess

from tests.conftest import require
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


def git(folder, *arguments):
    settings = ["-c", "user.name=t", "-c", "user.email=t@example.invalid", "-c", "protocol.file.allow=always"]
    subprocess.run([require("git"), *settings, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def committed(root, files):
    """A repository at `root` whose branch `main` has `files`."""
    tree(root, files)
    git(root, "init", "-q", "-b", "main")
    git(root, "add", "-Af")
    git(root, "commit", "-qm", "all")
    return root


def place(root, path, rows, names):
    return placing.place(Index(Checkout(root)).source(path), rows, names)
