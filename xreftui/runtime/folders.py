"""Where the user's config and marks are. They must not move with a library's version, so no library is asked."""

import os
import sys
from pathlib import Path
from typing import Literal

_USUAL = {"config": "~/.config", "state": "~/.local/state"}


def user_path(kind: Literal["config", "state"], name: str) -> Path:
    """On macOS the XDG variables count only for what lies there already, as it may with some platformdirs versions."""
    is_macos, named = sys.platform == "darwin", os.environ.get(f"XDG_{kind.upper()}_HOME", "")
    if os.path.isabs(named) and (not is_macos or os.path.exists(Path(named, "xreftui", name))):
        return Path(named, "xreftui", name)
    return Path(os.path.expanduser("~/Library/Application Support" if is_macos else _USUAL[kind]), "xreftui", name)
