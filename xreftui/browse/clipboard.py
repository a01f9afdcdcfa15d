"""Copying by a program, beside the terminal's own way (OSC 52), which tmux and some terminals drop."""

import os
import subprocess
import sys
from pathlib import Path

from xreftui.runtime.programs import optional_program, program_environment


def copy_by_program(text: str, root: Path | None) -> bool:
    """Returns whether one took it."""
    candidates = [
        (os.environ.get("TMUX"), ["tmux", "load-buffer", "-w", "-"]),
        (os.environ.get("WAYLAND_DISPLAY"), ["wl-copy"]),
        (os.environ.get("DISPLAY"), ["xclip", "-selection", "clipboard"]),
        (os.environ.get("DISPLAY"), ["xsel", "--clipboard", "--input"]),
        (sys.platform == "darwin", ["pbcopy"]),
    ]
    quiet, taken = subprocess.DEVNULL, False
    for applies, (name, *options) in candidates:
        if applies and (program := optional_program(name, root)):
            try:
                done = subprocess.run(
                    [program, *options],
                    input=os.fsencode(text),
                    env=program_environment(root),
                    stdout=quiet,
                    stderr=quiet,
                    timeout=1,
                )
            except (OSError, subprocess.TimeoutExpired):
                continue
            taken |= done.returncode == 0
    return taken
