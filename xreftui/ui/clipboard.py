"""Copying by a program, beside the terminal's own way (OSC 52), which tmux and some terminals drop."""

import os
import shutil
import subprocess
import sys


def copy_by_program(text: str) -> bool:
    """Returns whether one took it."""
    candidates = [
        (os.environ.get("TMUX"), ["tmux", "load-buffer", "-w", "-"]),
        (os.environ.get("WAYLAND_DISPLAY"), ["wl-copy"]),
        (os.environ.get("DISPLAY"), ["xclip", "-selection", "clipboard"]),
        (os.environ.get("DISPLAY"), ["xsel", "--clipboard", "--input"]),
        (sys.platform == "darwin", ["pbcopy"]),
    ]
    quiet, taken = subprocess.DEVNULL, False
    for applies, command in candidates:
        if applies and shutil.which(command[0]):
            try:
                done = subprocess.run(command, input=os.fsencode(text), stdout=quiet, stderr=quiet, timeout=1)
            except (OSError, subprocess.TimeoutExpired):
                continue
            taken |= done.returncode == 0
    return taken
