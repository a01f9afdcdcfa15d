"""The formats, one module each. To add one, write a module whose `FORMAT` is a `base.Format` and list it here."""

# The name for --format and the status line, then the module. Detection asks them in this order.
FORMATS = (
    ("grep", "grep"),
    ("cscope", "cscope"),
    ("kythe", "kythe"),
    ("opengrok", "opengrok"),
)

NAMES = tuple(sorted({name for name, _ in FORMATS}))
