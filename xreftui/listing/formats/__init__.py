"""The formats. To add one, subclass `table.Table` with rules, or `base.Format` by hand, and list it here."""

# The name for --format and the status line, the module, and the class. Detection asks them in this order.
_PARTICULAR = (
    *((name, "json_any", "Json") for name in ("rg-json", "xreftui", "opengrok", "sarif", "json")),
    ("opengrok", "html_page", "HtmlPage"),
    ("kythe", "html_page", "HtmlPage"),
    ("diff", "diff", "Diff"),
    ("editor", "vim", "NumberedEntries"),
    ("trace", "traces", "Traces"),
    ("trace", "traces", "Pytest"),
    ("diagnostics", "diagnostics", "Diagnostics"),
    *(("editor", "editors", name) for name in ("VsCode", "Sublime", "NotepadPlusPlus", "VisualStudio")),
    ("editor", "vim", "QuickfixWindow"),
    *(("editor", "editors", name) for name in ("JetBrains", "Elixir")),
    *(("grep", "editors", name) for name in ("Ackmate", "AstGrep", "OtherGreps")),
    ("cscope", "editors", "CscopeScreen"),
    ("places", "editors", "Places"),
)
PLAIN = (
    ("grep", "grep", "Grep"),
    ("cscope", "cscope", "Cscope"),
    ("grep", "grep_heading", "GrepHeading"),
    ("kythe", "kythe", "Kythe"),
    ("opengrok", "opengrok", "OpenGrok"),
    ("ctags", "ctags", "Ctags"),
    ("global", "gnu_global", "Global"),
)
FORMATS = (*_PARTICULAR, *PLAIN)

NAMES = tuple(sorted({name for name, _, _ in FORMATS}))
