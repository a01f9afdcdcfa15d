"""The user's token for one server. No message from here quotes it."""

import ipaddress
import netrc
import os
from base64 import b64encode
from contextlib import suppress
from urllib.parse import urlsplit

from xreftui.analysis.remote.spec import RemoteSpec
from xreftui.model.errors import XreftuiError, reason


class Credentials:
    def __init__(self, spec: RemoteSpec) -> None:
        self._login, self._token, self._origin = _find(spec)
        if not (self._token.isascii() and self._token.isprintable()):
            raise XreftuiError(f"the token in {self._origin} has characters that HTTP cannot carry")
        self._basic = b64encode(f"{self._login}:{self._token}".encode()).decode()
        self.header = f"Bearer {self._token}" if self._token and is_private(spec.url) else None

    def switch_to_basic(self, challenge: str) -> None:
        """A web server in front may ask for the login and password of `.netrc`."""
        if self.header and self._login and challenge.lower().startswith("basic"):
            self.header = f"Basic {self._basic}"

    @property
    def advice(self) -> str:
        """For a server that does not let the user in."""
        if not self._token:
            return "it needs a token, from token_env in the config or from .netrc"
        if not self.header:
            return f"the token in {self._origin} was not sent, since the address is not HTTPS"
        return f"it did not take the token in {self._origin}"

    def hidden_in(self, text: str) -> str:
        """A server may quote the request that it got."""
        return text.replace(self._token, "…").replace(self._basic, "…") if self._token else text


def is_private(url: str) -> bool:
    """Whether what is sent there is hidden from the network."""
    parts = urlsplit(url)
    with suppress(ValueError):
        if ipaddress.ip_address(parts.hostname or "").is_loopback:
            return True
    return parts.scheme == "https" or parts.hostname == "localhost"


def _find(spec: RemoteSpec) -> tuple[str, str, str]:
    """The login, the token and where they are from."""
    if spec.token_env:
        if not (token := os.environ.get(spec.token_env, "").strip()):
            raise XreftuiError(f"the environment variable that remotes.{spec.name}.token_env names is not set")
        return "", token, f"${spec.token_env}"
    file = os.environ.get("NETRC") or os.path.expanduser("~/.netrc")
    try:
        hosts = netrc.netrc(file).hosts
    except FileNotFoundError:
        hosts = {}
    except OSError as error:
        raise XreftuiError(f"{file}: {reason(error)}") from None
    except (netrc.NetrcParseError, UnicodeError):
        raise XreftuiError(f"{file} is not in the form `machine HOST login NAME password TOKEN`") from None
    # Its `default` entry is left alone, since that would go to any server.
    login, _, token = hosts.get(urlsplit(spec.url).hostname or "") or ("", "", "")
    return login, token or "", file
