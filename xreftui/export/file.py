"""Exporting to a file: whole, or not at all."""

from io import TextIOWrapper
from pathlib import Path

from xreftui.export.forms import write
from xreftui.model.errors import XreftuiError, reason
from xreftui.outline.outline import Outline
from xreftui.runtime.files import replacing


def write_file(form: str, outline: Outline, root: Path | None, path: Path) -> None:
    try:
        with replacing(path) as file, TextIOWrapper(file, "utf-8", "surrogateescape", "") as out:
            write(form, outline, root, out)
    except OSError as error:
        raise XreftuiError(f"{reason(error)}: cannot write {path}") from error
