"""The formats, one module each. To add one, write a module whose `FORMAT` is a `base.Format` and list it here."""

# The name for --format and the status line, then the module. Detection asks them in this order.
FORMATS = (
    ("rg-json", "rg_json"),
    ("xreftui", "own_json"),
    ("opengrok", "opengrok_rest"),
    ("opengrok", "html_page"),
    ("kythe", "html_page"),
    ("diagnostics", "diagnostics"),
    ("grep", "grep"),
    ("cscope", "cscope"),
    ("grep", "grep_heading"),
    ("kythe", "kythe"),
    ("opengrok", "opengrok"),
    ("ctags", "ctags"),
    ("global", "gnu_global"),
)

NAMES = tuple(sorted({name for name, _ in FORMATS}))
