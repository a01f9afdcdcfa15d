"""Rust."""

from xreftui.languages.conventions import Conventions

CONVENTIONS = {
    "rust": Conventions(
        exits="return|(?:panic|bail|ensure|unreachable|unimplemented|todo)(?=!)", exit_signs=r"(?<=[\w)\]])\?"
    )
}
