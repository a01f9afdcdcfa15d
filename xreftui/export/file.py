"""Exporting to a file: whole, or not at all."""

import os
import shutil
from pathlib import Path

from xreftui.export.forms import write
from xreftui.model.errors import XreftuiError, reason
from xreftui.outline.outline import Outline


def write_file(form: str, outline: Outline, root: Path | None, path: Path) -> None:
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise XreftuiError(f"not a regular file: {path}")
    draft = target.with_name(f".{target.name[:100]}.{os.getpid()}")
    try:
        with open(draft, "x", encoding="utf-8", errors="surrogateescape", newline="") as out:
            try:
                write(form, outline, root, out)
                out.flush()
                if target.exists():
                    shutil.copymode(target, draft)
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise XreftuiError(f"{reason(error)}: cannot write {path}") from error
