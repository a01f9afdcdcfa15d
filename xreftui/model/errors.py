"""The one error that reaches users."""


class XreftuiError(Exception):
    """A fault in the input or the environment. Its message is one line that names the cause."""


def reason(error: OSError) -> str:
    """The operating system's words for `error`, fit to follow a colon."""
    words = error.strerror or str(error)
    return words[:1].lower() + words[1:]
