"""What is known of Lua apart from its grammar and its rules."""

from xreftui.languages.conventions import Conventions

_KEYWORDS = (
    "and break do else elseif end false for function goto if in local nil not or repeat return then true until while"
)

CONVENTIONS = {
    "lua": Conventions(
        language="Lua",
        keywords=_KEYWORDS,
        is_ascii=True,
        exits=r"return|goto|error(?=\()",
        called_unasked=r"__\w+",
        runs_at_import=True,
        read_unasked=r"__\w+",
        reflection=r"""\b_G\b|rawget|\w\[["']""",
        strings_name_members=True,
    )
}
