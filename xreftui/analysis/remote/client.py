"""HTTP with one server and no other. Every request ends, in a reply of bounded size or in one line on why not."""

import json
import math
import re
import ssl
import threading
import time
import urllib.request
from collections.abc import Callable
from concurrent import futures
from contextlib import suppress
from typing import NamedTuple, TypeVar
from urllib.parse import unquote, urljoin

import truststore
import urllib3
from urllib3 import exceptions

from xreftui import __version__
from xreftui.analysis.remote.credentials import Credentials
from xreftui.analysis.remote.spec import RemoteSpec
from xreftui.model.errors import XreftuiError, reason
from xreftui.model.question import Inquiry
from xreftui.runtime.printable import printable
from xreftui.runtime.threads import start_thread

LARGEST_REPLY = 64 << 20  # once unpacked
CONNECTIONS = 6
ATTEMPTS = 3
RETRY_SECONDS = 0.25  # doubled each time, unless the server names a time
LONGEST_WAIT = 30
_REDIRECTS = 5
_PASSING = (429, 500, 502, 503, 504)
_POLL_SECONDS = 0.02

Result = TypeVar("Result")


class RemoteError(XreftuiError):
    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status  # 0 if no reply came


class Reply(NamedTuple):
    status: int
    headers: urllib3.HTTPHeaderDict
    data: bytes

    @property
    def is_page(self) -> bool:
        return "html" in self.headers.get("Content-Type", "").lower()


class Client:
    """Safe to share among threads."""

    def __init__(self, spec: RemoteSpec) -> None:
        self.spec = spec
        self._credentials = Credentials(spec)
        self._pools = _pools(spec.url, has_token=self._credentials.header is not None)
        self._turns = threading.Semaphore(CONNECTIONS)
        self._not_before = 0.0  # a server that asks for a pause gets it from every thread

    def request(self, target: str, inquiry: Inquiry, body: object = None) -> Reply:
        """GET what lies at `target` under the server's URL, or POST `body` there as JSON."""
        url = self.spec.url + target
        for _ in range(_REDIRECTS):
            sent = self._credentials.header
            reply = self._retrying(url, body, inquiry)
            if reply.status == 200:
                return reply
            if reply.status == 401:
                self._credentials.switch_to_basic(reply.headers.get("WWW-Authenticate", ""))
            if reply.status // 100 == 3 and "Location" in reply.headers:
                url = self._redirected(url, reply)
            elif sent == self._credentials.header:
                raise self._refusal(reply)
        raise self.error("redirects in a circle, as it may to a login page")

    def error(self, what: str, status: int = 0) -> RemoteError:
        return RemoteError(printable(self._credentials.hidden_in(f"{self.spec.name} {what}"))[:400], status)

    def close(self) -> None:
        self._pools.clear()

    def _redirected(self, url: str, reply: Reply) -> str:
        try:
            url = urljoin(url, reply.headers["Location"])
            there, here = _origin(url), _origin(self.spec.url)
        except ValueError:
            raise self.error("redirects to something that is no address") from None
        if there != here:
            raise self.error(f"redirects to {there}, perhaps to log in; only the address that you gave is contacted")
        return url

    def _retrying(self, url: str, body: object, inquiry: Inquiry) -> Reply:
        for attempt in range(ATTEMPTS):
            while (pause := self._not_before - time.monotonic()) > 0 and not inquiry.cancelled.wait(pause):
                pass
            wait, is_last = RETRY_SECONDS * 2**attempt, attempt == ATTEMPTS - 1
            try:
                reply = self._in_time(url, body, inquiry)
            except exceptions.HTTPError as error:
                if is_last or not isinstance(error, exceptions.ProtocolError):
                    raise self._failure(error) from None
            else:
                if is_last or reply.status not in _PASSING:
                    break
                with suppress(exceptions.InvalidHeader, ValueError, OverflowError):
                    wait = urllib3.Retry().parse_retry_after(reply.headers.get("Retry-After", ""))
                    inquiry.progress(f"{self.spec.name} is busy, and asks for {wait:.0f} s")
                if wait > LONGEST_WAIT:
                    raise self.error(f"is busy (HTTP {reply.status}), and asks to wait {wait:,.0f} s", reply.status)
            self._not_before = max(self._not_before, time.monotonic() + wait)
        return reply

    def _in_time(self, url: str, body: object, inquiry: Inquiry) -> Reply:
        """A socket's timeout starts afresh with each byte, so the whole reply is timed from outside."""
        while not self._turns.acquire(timeout=_POLL_SECONDS):
            _check(inquiry)
        unwanted = threading.Event()
        try:
            _check(inquiry)
            return awaited(begun(lambda: self._once(url, body, unwanted)), inquiry, self.spec.timeout)
        except TimeoutError:
            raise self.error(f"gave no whole reply in {self.spec.timeout:g} s") from None
        finally:
            unwanted.set()
            self._turns.release()

    def _once(self, url: str, body: object, unwanted: threading.Event) -> Reply:
        headers = {"User-Agent": f"xreftui/{__version__}", "Accept-Encoding": "gzip"}
        headers |= {"Authorization": header} if (header := self._credentials.header) else {}
        data = bytearray()
        response = self._pools.request(
            "GET" if body is None else "POST",
            url,
            json=body,
            headers=headers,
            timeout=self.spec.timeout,
            retries=False,
            redirect=False,
            preload_content=False,
        )
        try:
            while not unwanted.is_set() and (chunk := response.read1(1 << 16, decode_content=True)):
                data += chunk
                if len(data) > LARGEST_REPLY:
                    raise self.error(f"sent a reply of over {LARGEST_REPLY >> 20} MB")
        finally:
            response.close()  # only a connection that was read to its end has gone back to the pool
        return Reply(response.status, response.headers, bytes(data))

    def _refusal(self, reply: Reply) -> RemoteError:
        said = self._credentials.advice if reply.status in (401, 403) else ""
        with suppress(ValueError, AttributeError, RecursionError):
            fields = json.loads(reply.data)
            said = said or str(fields.get("Error") or fields.get("message") or "")
        return self.error(f"answered HTTP {reply.status}" + (f": {said}" if said else ""), reply.status)

    def _failure(self, error: exceptions.HTTPError) -> RemoteError:
        through = " through the proxy" if isinstance(self._pools, urllib3.ProxyManager) else ""
        cause = error.original_error if isinstance(error, exceptions.ProxyError) else error
        if isinstance(cause, exceptions.NewConnectionError) and isinstance(cause.__cause__, OSError):
            return self.error(f"cannot be reached{through}: {reason(cause.__cause__)}")
        if isinstance(cause, exceptions.TimeoutError):
            return self.error(f"gave no whole reply in {self.spec.timeout:g} s")
        if isinstance(cause, exceptions.ProtocolError):
            return self.error(f"dropped the connection{through}")
        if isinstance(cause, exceptions.SSLError):
            why = getattr(cause.args[0], "verify_message", cause)
            return self.error(f"cannot be reached securely{through}: {why}")
        return self.error(f"cannot be read{through}: {cause}")


def begun(work: Callable[[], Result]) -> futures.Future[Result]:
    """In a thread of its own, so that nobody has to wait for a socket."""
    future: futures.Future[Result] = futures.Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    start_thread(run)
    return future


def awaited(future: futures.Future[Result], inquiry: Inquiry, seconds: float = math.inf) -> Result:
    deadline = time.monotonic() + seconds
    while not futures.wait([future], _POLL_SECONDS).done:
        _check(inquiry)
        if time.monotonic() > deadline:
            raise TimeoutError
    return future.result()


def _check(inquiry: Inquiry) -> None:
    if inquiry.cancelled.is_set():
        raise XreftuiError("stopped")


def _origin(url: str) -> str:
    parts = urllib3.util.parse_url(url)
    return f"{parts.scheme}://{parts.host}:{parts.port or (443 if parts.scheme == 'https' else 80)}"


def _pools(url: str, has_token: bool) -> urllib3.PoolManager:
    scheme, _, host = _origin(url).partition("://")
    proxies, trust = urllib.request.getproxies(), truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    proxy = proxies.get(scheme) or proxies.get("all")
    # A token goes by plain HTTP only to this machine, and a proxy would read it.
    if not proxy or urllib.request.proxy_bypass(host) or (has_token and scheme == "http"):
        return urllib3.PoolManager(maxsize=CONNECTIONS, ssl_context=trust)
    try:
        parts = urllib3.util.parse_url(proxy if re.match(r"\w+://", proxy) else f"http://{proxy}")
        login = urllib3.make_headers(proxy_basic_auth=parts.auth and unquote(parts.auth))
        address = parts._replace(auth=None).url
        return urllib3.ProxyManager(address, proxy_headers=login, maxsize=CONNECTIONS, ssl_context=trust)
    except ValueError:
        raise XreftuiError(f"the proxy that the environment names for {scheme} is not an HTTP or HTTPS URL") from None
