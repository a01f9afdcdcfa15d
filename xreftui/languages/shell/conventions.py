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
        computed_look_up=r"""(?m)(?:^|[;&|]|\$\(|\b(?:then|do|else|if)\s)[ \t]*"?(?P<start>\w+_)"?\$""",
        runs_at_import=True,
        read_unasked=r"IFS|(?:CD)?PATH|HOME|LANG|LC_\w+|TZ|TMPDIR|PS\d|OPT(?:IND|ARG|ERR)|REPLY|COMPREPLY|BASH\w*|SECONDS",
        bound_by_name=r"\bexport\b|\bdeclare\s+-\w*x",
        reflection=r"\b(?:eval|trap|declare)\b|\$\{!",
    )
}
