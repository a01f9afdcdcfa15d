"""Keys, marks and a checkout, with a server."""

import threading

import pytest

from tests.analysis.lsp.project import until, write
from tests.analysis.remote.asking import many_files
from tests.analysis.remote.conftest import POOL
from tests.analysis.remote.stand_ins import KINDS
from tests.browse.keys import User, using
from tests.building import printed, xreftui
from tests.e2e.terminal import PROGRAM, Terminal


def places(step):
    rows = map(step.session.store.reference, range(step.session.store.count))
    return sorted((row.line, row.function, row.kind.label) for row in rows)


@pytest.mark.parametrize("kind", KINDS)
async def test_symbols_are_followed_with_no_checkout(kind, serve, monkeypatch):
    server, copied = serve(kind), []
    monkeypatch.setattr(User, "copy_to_clipboard", copied.append, raising=False)
    async with using("--remote", server.url, "-s", "grow", "-q", "fill") as user:
        await user.press("r")
        assert places(user.step) == [(7, "fill", "definition"), (15, "start", "call")]
        await user.press("ctrl+o", "tab", "d")
        assert places(user.step) == [(2, "grow", "definition")]
        await user.press("y")
        links = f"{server.url}/xref/garden/src/pool.c#2", f"{server.url}/print?r=team%2Fgarden&f=src%2Fpool.c#l2"
        assert copied == [links[kind == "zoekt"]]
        await user.press("e")
        assert "to edit it, start with --root" in user.browser.message
        await user.press("ctrl+o", "w", "w", "d")
        assert places(user.step) == [(7, "fill", "definition")]  # the parameter
        await user.press("S", *"oil", "enter")
        assert places(user.step) == [(1, "oil", "definition")]
        assert sum(request.is_fetch for request in server.requests) == 2
        server.files["shed/tools.c"] = b"\n" + server.files["shed/tools.c"]
        await user.press("R")
        assert places(user.step) == [(2, "oil", "definition")]


@pytest.mark.parametrize("kind", ["new", "zoekt"])
def test_rows_are_re_anchored_to_a_checkout_that_has_some_of_the_files(kind, serve, tmp_path):
    server, root = serve(kind), write(tmp_path / "mine", {"src/pool.c": b"\n\n" + POOL})
    for rows in (printed("--remote", server.url, "-s", "grow", *how, cwd=root) for how in ([], ["--root", root])):
        assert sorted((row["line"], row["current_line"], row["status"], row["function"]) for row in rows) == [
            *((1, 3, "moved", None), (2, 4, "moved", "grow"), (3, None, "gone", "oil"), (10, 12, "moved", "fill")),
        ]


def test_a_listing_from_the_server_gets_its_functions_there(serve):
    rows = printed("--remote", serve("zoekt").url, stdin="team/shed/tools.c:2:\tgrow(0);\n")
    assert [(row["function"], row["current_line"]) for row in rows] == [("oil", 3)]


def test_marks_belong_to_the_server_and_their_file_contacts_nobody(serve, tmp_path):
    server = serve()
    asking = ("--remote", server.url, "-s", "grow")
    assert xreftui(*asking, "-q", "fill", "--mark", "done").returncode == 0
    assert [row["line"] for row in printed(*asking, cwd=tmp_path) if row["mark"]] == [10]
    assert xreftui(*asking, "-q", "oil", "--mark", "flagged", "--marks", "review.marks").returncode == 0
    server.requests.clear()
    done = xreftui("review.marks", "--print", "markdown")
    assert "3: `grow(0);` **flagged**\n" in done.stdout and server.url in done.stderr and not server.requests
    rows = printed("review.marks", "--remote", server.url)
    assert [(row["function"], row["mark"]) for row in rows if row["mark"]] == [("oil", "flagged")] and len(rows) == 4


def test_rows_stream_in_with_their_source_and_escape_stops_them(serve):
    server, released = serve("new", many_files(450) | {"garden/a.c": b"grow();\n" * 11}), threading.Event()
    server.fault = lambda request: request.query.get("start") == ["200"] and not released.wait(60)
    with Terminal(f"{PROGRAM} --remote {server.url} -s grow") as terminal:
        terminal.expect("210 refs", "bed3", "on the server")
        terminal.send("\x1b")
        terminal.expect("stopped before the end", lambda: "asking" not in terminal.text)
        released.set()
        terminal.send("q")
        assert terminal.status() == 0
    assert not any(request.query.get("start") == ["400"] for request in server.requests)


def test_the_files_on_screen_are_fetched_first(serve):
    server, released = serve("zoekt", many_files(300), latency=0.02), threading.Event()
    server.fault = lambda request: request.is_fetch and not released.wait(60)
    with Terminal(f"{PROGRAM} --remote {server.url} -s grow") as terminal:
        terminal.expect("300 refs", "fetching")
        terminal.send("G")
        terminal.expect("bed0299.c")
        released.set()
        fetched = until(lambda: len(asked := [r.body["Q"] for r in server.requests if r.is_fetch]) > 40 and asked)
    assert any("bed0295" in query for query in fetched[:40])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--remote", "nowhere"], "give a URL"),
        (["--remote", "ftp://127.0.0.1"], "has the form"),
        (["--remote", "http://127.0.0.1:port"], "has the form"),
        (["--project", "garden"], "needs --remote"),
    ],
)
def test_a_wrong_command_line_is_one_line(arguments, cause):
    done = xreftui(*arguments, "-s", "grow", "--print", "json")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and cause in done.stderr


async def test_callers_open_in_place_and_the_source_has_a_cursor(serve):
    async with using("--remote", serve("zoekt").url, "-s", "grow", "-q", "^grow") as user:
        await user.press("(")
        assert user.step.called.name == "fill"
        await user.press("l", "j")
        assert (user.step.called.name, user.reference.line) == ("start", 15)
        await user.press("tab", "tab", *"kkkkk")
        assert (user.step.source.line, user.step.source.name) == (10, "grow")
        await user.press("d")
        assert places(user.step) == [(2, "grow", "definition")]
        await user.press("f")
        assert "needs the index of a checkout" in user.browser.message
