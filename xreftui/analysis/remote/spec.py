"""A server as the user names it. Imports nothing heavy."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from xreftui.model.errors import XreftuiError

TIMEOUT_SECONDS = 30.0


@dataclass(frozen=True)
class RemoteSpec:
    name: str
    url: str  # from `address`
    token_env: str | None = None  # the environment variable that holds its token
    projects: tuple[str, ...] = ()
    timeout: float = TIMEOUT_SECONDS  # for one whole reply


def address(text: str) -> str:
    """A server's URL in one spelling, with no slash at the end. The error never quotes it, as it may hold a secret."""
    if any(sign in text for sign in "@?#"):
        raise XreftuiError("a server's URL takes no user, password or query; put a token in .netrc or the config")
    try:
        parts = urlsplit(text.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"
    except ValueError:
        pass
    raise XreftuiError("a server's URL has the form https://HOST[:PORT][/PATH]")
