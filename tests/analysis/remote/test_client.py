"""Faults of HTTP, and where a token goes. Another origin and a proxy are second stand-ins on loopback."""

import base64
import gzip
import socket
import ssl
import subprocess
import time
from email.utils import formatdate

import pytest

from tests.analysis.lsp.project import write
from tests.analysis.remote.asking import Answer, many_files
from tests.building import xreftui
from tests.conftest import require
from xreftui.analysis.remote import client, opengrok
from xreftui.analysis.remote.credentials import Credentials
from xreftui.analysis.remote.spec import RemoteSpec
from xreftui.session.config import config_path

TOKEN = "s3cret-of-the-test"
LOGIN = b"<html><form>Sign in</form></html>"


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(client, "RETRY_SECONDS", 0.01)
    monkeypatch.setattr(client, "LARGEST_REPLY", 1 << 20)
    monkeypatch.setenv("CODE_TOKEN", TOKEN)


def endless(chunk, pause, after_headers=True):
    def reply(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\n" + b"\r\n" * after_headers)
        for _ in range(3000):
            request.wfile.write(chunk)
            time.sleep(pause)

    return reply


def cut_short(request):
    request.begin(200, {"Content-Length": 999})
    request.wfile.write(b'{"resultCount": 1')
    return request.drop()


def tokens_seen(server):
    return {request.headers.get("Authorization") for request in server.requests}


FAULTS = {
    "login page": (lambda request: request.reply(200, LOGIN, "text/html"), "a web page, perhaps to log in"),
    "401": (lambda request: request.reply(401), "HTTP 401: it needs a token"),
    "404": (lambda request: request.reply(404, LOGIN, "text/html"), "HTTP 404"),
    "500": (lambda request: request.reply(500, {"message": "index\nlost"}), "HTTP 500: index␊lost"),
    "dropped": (lambda request: request.drop(), "dropped the connection"),
    "cut short": (cut_short, "dropped the connection"),
    "silent": (lambda request: time.sleep(9) or True, "no whole reply in 2 s"),
    "dribbling": (endless(b" ", 0.01), "no whole reply in 2 s"),
    "dribbling headers": (endless(b"x", 0.01, after_headers=False), "no whole reply in 2 s"),
    "endless": (endless(b" " * 65536, 0), "a reply of over 1 MB"),
    "packed": (lambda request: request.reply(200, gzip.compress(bytes(9 << 20)), Content_Encoding="gzip"), "over 1 MB"),
    "other JSON": (lambda request: request.reply(200, {"results": 7}), "is not search results"),
    "deep JSON": (lambda request: request.reply(200, b'{"a":' + b"[" * 100_000), "is not search results"),
    "circle": (lambda request: request.reply(302, Location=request.path), "redirects in a circle"),
    "long wait": (lambda request: request.reply(429, Retry_After=3600), "asks to wait 3,600 s"),
}


@pytest.mark.parametrize("pages", [0, 1])
@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_one_line_and_the_rows_so_far_are_kept(name, pages, serve, monkeypatch):
    monkeypatch.setattr(opengrok, "PAGE", 5)
    (fault, said), server = FAULTS[name], serve("new", many_files(12))
    server.fault = lambda request: len(server.requests) > pages and fault(request)
    answer = Answer(server, timeout=2 if "2 s" in said else 60)
    assert said in answer.error and answer.error.startswith("code ") and "\n" not in answer.error
    assert (len(answer.hits), answer.blind_spots) == (5 * pages, []) and len(server.requests) <= 6


def test_a_script_gets_the_rows_so_far_and_status_2(serve):
    server = serve("new", many_files(opengrok.PAGE + 1))
    server.fault = lambda request: request.query.get("start", ["0"]) != ["0"] and request.reply(500)
    done = xreftui("--remote", server.url, "-s", "grow", "--print", "functions")
    assert (done.returncode, len(done.stdout.splitlines()), done.stderr.count("\n")) == (2, opengrok.PAGE, 1)


def test_a_server_that_is_down():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        answer = Answer(f"http://127.0.0.1:{unheard.getsockname()[1]}")
    assert answer.error == "code cannot be reached: connection refused"


@pytest.mark.parametrize("wait", [lambda: 1, lambda: formatdate(time.time() + 2, usegmt=True)])
def test_retry_after_is_honoured(wait, serve):
    server = serve()
    server.fault = lambda request: len(server.requests) == 1 and request.reply(503, Retry_After=wait())
    assert len(Answer(server).hits) == 4 and server.requests[1].came - server.requests[0].came >= 0.99


def test_a_connection_that_drops_once_costs_nothing(serve):
    server = serve("zoekt")
    server.fault = lambda request: len(server.requests) == 2 and cut_short(request)
    assert len(Answer(server).hits) == 4


def test_a_redirect_is_followed_only_within_the_origin(serve):
    server, other = serve(), serve()
    server.fault = lambda request: "/old/" in request.path and request.reply(302, Location=request.path[4:])
    assert len(Answer(server.url.replace("/source", "/old/source"), token_env="CODE_TOKEN").hits) == 4
    assert tokens_seen(server) == {f"Bearer {TOKEN}"}
    server.fault = lambda request: request.reply(307, Location=f"{other.url}/login?ticket={TOKEN}")
    error = Answer(server, token_env="CODE_TOKEN").error
    assert f"redirects to {other.url.removesuffix('/source')}," in error and TOKEN not in error
    assert other.requests == []


def test_netrc_gives_a_token_only_for_its_own_machine(serve, private_home):
    server = serve()
    write(private_home, {".netrc": f"machine elsewhere password other\ndefault login me password {TOKEN}\n"})
    assert Answer(server).hits and tokens_seen(server) == {None}
    write(private_home, {".netrc": f"machine 127.0.0.1 login me password {TOKEN}\n"})
    assert Answer(server).hits and tokens_seen(server) == {None, f"Bearer {TOKEN}"}
    basic = f"Basic {base64.b64encode(f'me:{TOKEN}'.encode()).decode()}"
    server.fault = lambda request: (
        request.headers["Authorization"] != basic and request.reply(401, WWW_Authenticate='Basic realm="code"')
    )
    assert len(Answer(server).hits) == 4


@pytest.mark.parametrize(
    ("url", "is_sent"),
    [
        *((url, True) for url in ("https://code.example", "http://localhost:8080", "http://[::1]", "http://127.0.0.2")),
        *((url, False) for url in ("http://code.example", "http://127.0.0.1.example", "http://localhost.example")),
    ],
)
def test_a_token_is_only_for_https_or_loopback(url, is_sent):
    """Nothing is contacted."""
    credentials = Credentials(RemoteSpec("code", url, "CODE_TOKEN"))
    assert (credentials.header is not None, "was not sent" in credentials.advice) == (is_sent, not is_sent)


def test_a_token_is_in_no_message_log_export_or_marks_file(serve, tmp_path, private_home, monkeypatch):
    server = serve()
    write(config_path().parent, {"config.toml": f'[remotes.code]\nurl = "{server.url}/"\ntoken_env = "CODE_TOKEN"\n'})
    runs = []

    def run(remote="code"):
        log = ["--log", tmp_path / "log"]
        runs.append(xreftui("--remote", remote, "-s", "grow", "--mark", "done", "--print", "json", *log))
        return runs[-1].returncode

    assert run() == run(server.url) == 0 and tokens_seen(server) == {f"Bearer {TOKEN}"}
    server.fault = lambda request: request.reply(400, {"message": f"bad {request.headers['Authorization']}"})
    assert run() == run(server.url.replace("//", f"//me:{TOKEN}@")) == 2
    monkeypatch.setenv("CODE_TOKEN", f"{TOKEN}\nX: y")
    assert run() == 2
    write(private_home, {".netrc": f"machine 127.0.0.1 {TOKEN}\n"})
    assert run(server.url + "/other") == 2
    (private_home / ".netrc").unlink()
    files = [file.read_text() for folder in (tmp_path, private_home) for file in folder.rglob("*") if file.is_file()]
    assert len(files) >= 3 and not any(TOKEN in text for text in files + [one.stdout + one.stderr for one in runs])


def test_a_proxy_is_used_but_never_shown_a_token(serve, monkeypatch):
    server, proxy = serve(), serve()
    monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/source").replace("//", "//me:p%40ss@"))
    assert len(Answer(server).hits) == 4 and not server.requests
    assert proxy.requests[0].path.startswith(server.url)
    assert proxy.requests[0].headers["Proxy-Authorization"] == f"Basic {base64.b64encode(b'me:p@ss').decode()}"
    proxy.requests.clear()
    assert Answer(server, token_env="CODE_TOKEN").hits
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert Answer(server).hits and not proxy.requests


def test_https_trusts_the_systems_certificates_and_tunnels_through_a_proxy(serve, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    making = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=t -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([require("openssl"), *making.split(), "-keyout", key, "-out", certificate], capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    server, proxy = serve(tls=tls), serve()
    assert "cannot be reached securely: self" in Answer(server, token_env="CODE_TOKEN").error and not server.requests
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert len(Answer(server, token_env="CODE_TOKEN").hits) == 4
    monkeypatch.setenv("https_proxy", proxy.url.removesuffix("/source"))
    assert "through the proxy" in Answer(server, token_env="CODE_TOKEN").error
    assert proxy.requests[0].command == "CONNECT" and tokens_seen(proxy) == {None}
