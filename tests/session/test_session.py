import os

import numpy as np
import pytest

from xreftui.checkout.paths.root import Checkout
from xreftui.index.sources import sources_at
from xreftui.listing import sources
from xreftui.listing.sources import CommandSource, PipeSource, open_sources
from xreftui.session.feeds import ListingFeed
from xreftui.session.session import Options, Session
from xreftui.session.workspace import Workspace


@pytest.fixture
def start(monkeypatch):
    monkeypatch.setattr(sources, "POLL_SECONDS", 0.01)
    sessions = []

    def start(*given, **options):
        sessions.append(
            Session(Workspace(), [ListingFeed(source, **options) for source in given], Options(find_root=False))
        )
        return sessions[-1].start()

    yield start
    for session in sessions:
        session.close()


def reach(session, condition):
    with session._state:
        assert session._state.wait_for(condition, 20)


def texts(session):
    return session.store.texts.many(np.arange(session.store.count))


def test_a_row_is_published_while_its_pipe_is_still_open(start):
    out, into = os.pipe()
    session = start(PipeSource("stdin", out))
    os.write(into, b"a.c:1:one();\na.c:2:tw")
    reach(session, lambda: session.store.count == 1)
    assert not session.loaded
    os.write(into, b"o();")
    os.close(into)
    session.wait()
    assert texts(session) == [b"one();", b"two();"]


def test_a_kept_pipe_can_be_read_again_while_it_is_open(start):
    out, into = os.pipe()
    source = PipeSource("stdin", out)
    source.keep = True
    first = start(source)
    os.write(into, b"a.c:1:one();\n")
    reach(first, lambda: first.store.count == 1)
    second = start(source)
    first.close()
    os.write(into, b"a.c:2:two();\n")
    os.close(into)
    second.wait()
    assert texts(second) == [b"one();", b"two();"]


def test_following_reads_what_is_appended(start, tmp_path):
    file = tmp_path / "log"
    file.write_text("a.c:1:one();\n")
    session = start(*open_sources([str(file)], follow=True))
    session.wait()
    with file.open("a") as more:
        more.write("a.c:2:two();\n")
    reach(session, lambda: session.store.count == 2)
    assert texts(session) == [b"one();", b"two();"] and not session.restarted


@pytest.mark.parametrize("how", ["truncated", "rewritten", "replaced"])
def test_following_notices_a_file_that_began_anew(start, tmp_path, how):
    file = tmp_path / "log"
    file.write_text("a.c:1:one();\n")
    session = start(*open_sources([str(file)], follow=True))
    session.wait()
    if how == "replaced":
        (tmp_path / "new").write_text("a.c:1:one();\n")
        (tmp_path / "new").replace(file)
    else:
        file.write_text("" if how == "truncated" else "b.c:1:other();\nb.c:2:other();\n")
    reach(session, lambda: session.restarted)
    assert texts(session) == [b"one();"]


def test_a_command_that_matches_nothing_is_no_error_and_its_complaints_are_kept(start):
    silent, noisy = start(CommandSource("exit 1")), start(CommandSource("echo 'a.c:1:x();'; echo careful >&2"))
    silent.wait()
    noisy.wait()
    assert (silent.errors, noisy.errors) == ([], [])
    assert noisy.warnings[0].endswith("the command said: careful")


def test_closing_stops_a_command(start):
    session = start(CommandSource("echo 'a.c:1:x();'; sleep 600"))
    reach(session, lambda: session.store.count == 1)
    session.close()
    reach(session, lambda: session.loaded)
    assert session.store.count == 1


@pytest.mark.parametrize(
    ("text", "highlight", "symbols", "inferred"),
    [
        ("a.c:1:grow(a);\na.c:2:b = grow;\n", None, ("grow",), True),
        ("a.c:1:grow(a);\na.c:2:b = grow;\n", "b", ("b",), False),
        ("xref: /a.c\nLines Matching refs:a\n1 grow(a);\n2 a = grow;\n", None, ("a",), False),
    ],
)
def test_a_stated_symbol_beats_an_inferred_one(start, text, highlight, symbols, inferred):
    session = start(sources.TextSource("paste", text), highlight=highlight)
    session.wait()
    assert (session.store.listings[0].symbols, session.store.listings[0].inferred) == (symbols, inferred)


def test_jobs_share_a_workspace_index_however_often_it_is_asked_for(tmp_path):
    with Workspace() as workspace:
        index = workspace.index_of(Checkout(tmp_path))
        opened = sources_at(index.checkout.root)
        assert workspace.index_of(Checkout(tmp_path)) is index
        assert sources_at(index.checkout.root) is opened
