"""What may be a name in a language."""

import posixpath
from collections.abc import Iterable

from xreftui.languages.conventions import Conventions
from xreftui.languages.table import conventions_of


def why_no_name(text: str, conventions: Conventions) -> str:
    """Empty if `text` may name something in that language."""
    if (text.lower() if conventions.ignores_case else text) in conventions.keywords.split():
        return f"`{text}` is a keyword of {conventions.language}"
    letters = text[:-1] if text.endswith(tuple(conventions.endings)) else text
    if conventions.dollar_is_a_letter:
        letters = letters.replace("$", "_")
    if letters.isidentifier() and (letters.isascii() or not conventions.is_ascii):
        return ""
    return f"`{text}` is not an identifier" if text else "the new name is empty"


def why_case_matters(old: str, new: str, conventions: Conventions, paths: Iterable[str]) -> str:
    """Empty unless the case of the first letter changes what the name is, in the files at `paths`."""
    was_capital, is_capital = old[:1].isupper(), new[:1].isupper()
    if conventions.capitals == "constants" and was_capital != is_capital:
        return f"only one of `{old}` and `{new}` is a constant in {conventions.language}"
    packages = {posixpath.dirname(path) for path in paths if conventions_of(path) is conventions}
    if conventions.capitals == "exports" and was_capital and not is_capital and len(packages) > 1:
        return f"{conventions.language} would not export `{new}` to the other packages that use it"
    return ""
