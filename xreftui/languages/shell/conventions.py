"""What is known of the shell apart from its grammar and its rules."""

from xreftui.languages.conventions import Conventions

_KEYWORDS = "case coproc do done elif else esac fi for function if in select then time until while"

CONVENTIONS = {
    "shell": Conventions(
        language="the shell",
        keywords=_KEYWORDS,
        is_ascii=True,
        has_sigils=True,
        lone_cr_ends_line=False,
        exits="return|exit",
        called_unasked="command_not_found_handle",
        runs_at_import=True,
        reflection=r"\b(?:eval|trap|declare)\b|\$\{!",
    )
}
