import threading

import pytest

from tests.checkout.trees import tree
from xreftui.anchor.locate import Candidate, Located, locate
from xreftui.checkout.paths.root import Checkout
from xreftui.model.reference import Row

NEVER = threading.Event()


@pytest.fixture(autouse=True, params=["as installed", "without ripgrep"])
def engine(request, monkeypatch):
    if request.param == "without ripgrep":
        monkeypatch.setenv("PATH", "")


def cut(path, word, shift=0):
    """The rows of `path` that hold `word`, as a paste would give them."""
    lines = enumerate(path.read_bytes().split(b"\n"), 1 + shift)
    return [Row(None, line, text) for line, text in lines if word in text]


@pytest.mark.parametrize(
    ("path", "word"), [("src/pool.cpp", b"grow"), ("src/job.cpp", b"run"), ("src/server.cpp", b"mutex_lock")]
)
def test_a_paste_finds_its_file_from_another_revision(demo, path, word):
    rows = cut(demo / path, word, shift=7)
    found = locate(Checkout(demo), rows, NEVER)
    assert (found.leader, found.candidates[0]) == (path, Candidate(path, len(rows), len(rows)))


def test_function_names_tell_apart_files_with_the_same_text(demo):
    rows = [Row(None, 100 + at, b"mutex_lock(&lock_);", name) for at, name in enumerate(["push", "pop", "backlog"])]
    assert locate(Checkout(demo), rows, NEVER).leader == "src/queue.cpp"


def test_line_numbers_tell_apart_files_with_the_same_text(demo):
    assert locate(Checkout(demo), cut(demo / "src/queue.cpp", b"mutex_lock"), NEVER).leader == "src/queue.cpp"


def test_copies_are_offered_and_none_leads(demo):
    (demo / "copy.cpp").write_bytes((demo / "src/pool.cpp").read_bytes())
    found = locate(Checkout(demo), cut(demo / "src/pool.cpp", b"grow"), NEVER)
    assert (found.leader, [candidate.path for candidate in found.candidates]) == (None, ["copy.cpp", "src/pool.cpp"])


def test_a_weak_fit_is_offered_but_does_not_lead(demo):
    rows = cut(demo / "src/job.cpp", b"grow(a[i])") + [Row(None, n, b"other.grow(%d);" % n) for n in (40, 50, 60)]
    assert locate(Checkout(demo), rows, NEVER) == Located(None, [Candidate("src/job.cpp", 1, 4)])


def test_shared_boilerplate_does_not_make_a_leader(tmp_path):
    checkout = tree(tmp_path, {"a.c": "close_socket(sock);\n\nflush_socket(sock);\n"})
    texts = {10: b"flush_socket(sock);", 30: b"close_socket(sock);", 50: b"bind_socket(sock);"}
    rows = [Row(None, line, text) for line, text in texts.items()]
    assert locate(checkout, rows, NEVER) == Located(None, [Candidate("a.c", 2, 3)])


def test_the_saved_listing_is_not_its_own_source(demo):
    rows = cut(demo / "src/pool.cpp", b"grow")
    (demo / "paste.txt").write_bytes(b" ".join(b"%d %b" % (row.line, row.text) for row in rows))
    assert [candidate.path for candidate in locate(Checkout(demo), rows, NEVER).candidates] == ["src/pool.cpp"]


def test_spacing_and_cuts_do_not_hide_a_file(tmp_path):
    long = "report(" + ", ".join(f"argument_number_{n}" for n in range(9)) + ");"
    checkout = tree(tmp_path, {"a.c": f"\tint   total = report(first_value);  /* é */\n\t{long}\n", "b.c": "report();"})
    rows = [Row(None, 5, b"int total = report(first_value);"), Row(None, 6, f"{long[:90]}…".encode())]
    assert locate(checkout, rows, NEVER) == Located("a.c", [Candidate("a.c", 2, 2)])


@pytest.mark.parametrize("rows", [[], [Row(None, 1, b"")], [Row(None, 3, b"nothing_like_this(grow);")]])
def test_no_file_fits(demo, rows):
    assert locate(Checkout(demo), rows, NEVER) == Located(None, [])


def test_a_cancelled_search_claims_nothing(demo):
    cancelled = threading.Event()
    cancelled.set()
    assert locate(Checkout(demo), cut(demo / "src/pool.cpp", b"grow"), cancelled) == Located(None, [])
