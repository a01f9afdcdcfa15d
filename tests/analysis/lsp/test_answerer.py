"""A server's life and failures, with a scripted server."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from tests.analysis.lsp.project import Answer, until, write
from tests.conftest import PROJECT
from xreftui.analysis.analysis import Analysis
from xreftui.analysis.lsp.answerer import ServerAnswerer
from xreftui.analysis.lsp.servers import ServerSpec
from xreftui.analysis.lsp.trust import trust
from xreftui.checkout.paths.root import Checkout
from xreftui.index.index import Index
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Place, Relation

SOURCE = 'class A:\n    def run(self): ...\nclass B(A):\n    def run(self): ...\nprint("😀é", A().run())\n'
CALL = Place("a.py", 5, 17)
DEFINITION = "textDocument/definition"


class Fake:
    def __init__(self, folder):
        self.root = write(folder / "root", {"a.py": SOURCE})
        trust(self.root)
        self.file = folder / "script"
        self.command = (sys.executable, str(Path(__file__).with_name("fake_server.py")), str(self.file))
        self.answerers = []

    def location(self, line, character=8, path="a.py"):
        start = {"line": line - 1, "character": character}
        return {"uri": (self.root / path).as_uri(), "range": {"start": start, "end": start}}

    def script(self, steps=(), **capabilities):
        capabilities = {"definitionProvider": True, "referencesProvider": {}, **capabilities}
        usual = {"initialize": {"capabilities": capabilities}, DEFINITION: self.location(2)}
        self.file.write_text(json.dumps(usual | dict(steps)))

    def answerer(self, command=None, **options):
        spec = ServerSpec("fake", self.command if command is None else command, (".py",))
        self.answerers.append(ServerAnswerer(Analysis(Index(Checkout(self.root))), spec, **options))
        return self.answerers[-1]

    def received(self, method):
        log = Path(f"{self.file}.log")
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        return [message for message in map(json.loads, lines) if message.get("method") == method]

    def hung_processes(self):
        child = self.file.with_name("child")
        until(child.exists)
        return [self.received("initialize")[-1]["pid"], int(child.read_text())]


@pytest.fixture
def fake(tmp_path, monkeypatch):
    monkeypatch.setattr("xreftui.analysis.lsp.session._GAP_SECONDS", 0)
    fake = Fake(tmp_path)
    fake.script()
    yield fake
    for answerer in fake.answerers:
        answerer.close()


def define(answerer, **inquiry):
    return Answer(answerer, "run", Relation.DEFINITIONS, CALL, **inquiry)


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_one_server_starts_on_first_use_and_stays_off_the_terminal(fake, capfd):
    answerer = fake.answerer()
    assert (answerer.label, answerer.indexing, fake.received("initialize")) == ("by fake", None, [])
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda _: define(answerer).lines, range(4))) == [["a.py:2 definition"]] * 4
    answerer.close()
    (start,) = fake.received("initialize")
    assert gone(start["pid"])
    assert capfd.readouterr() == ("", "")
    with pytest.raises(XreftuiError, match="fake was stopped"):
        define(answerer)


@pytest.mark.parametrize(("encoding", "character"), [(None, 17), ("utf-8", 20), ("utf-32", 16)])
def test_columns_are_sent_in_the_encoding_of_the_server(fake, encoding, character):
    fake.script(positionEncoding=encoding)
    define(fake.answerer())
    assert fake.received(DEFINITION)[0]["params"]["position"] == {"line": 4, "character": character}


def test_implementations_are_derived_types_or_overrides(fake):
    link = {"targetUri": fake.location(3)["uri"], "targetSelectionRange": fake.location(3, 6)["range"]}
    steps = {"textDocument/implementation": [link], DEFINITION: fake.location(1, 6)}
    steps["textDocument/references"] = [fake.location(5, 13)]
    fake.script(steps, implementationProvider=True)
    answer = Answer(fake.answerer(), "A", Relation.RELATED, Place("a.py", 1, 7))
    assert answer.lines == ["a.py:1 definition", "a.py:3 derived", "a.py:5 call"]
    steps = {"textDocument/implementation": [fake.location(4, 4)], "textDocument/references": [fake.location(5, 17)]}
    fake.script(steps, implementationProvider=True)
    answer = Answer(fake.answerer(), "run", Relation.RELATED, CALL)
    assert answer.lines == ["a.py:2 definition", "a.py:4 override", "a.py:5 call"]


def test_a_use_in_a_file_that_the_server_is_not_given_is_possible(fake):
    write(fake.root, {"b.pyw": "def go(x):\n    x.run()\n"})
    fake.script({"textDocument/references": [fake.location(5, 17)]})
    hits = Answer(fake.answerer(), "run", Relation.REFERENCES, CALL).hits
    assert [(hit.line, hit.detail.certainty) for hit in hits if hit.path == "b.pyw"] == [(2, "possible")]


def test_what_cannot_be_shown_is_counted(fake):
    write(fake.root.parent, {"outside.py": "run\n"})
    (fake.root / "link.py").symlink_to("../outside.py")
    beyond = [fake.location(1, path="../outside.py"), fake.location(1, path="link.py")]
    fake.script({DEFINITION: [*beyond, {**fake.location(1), "uri": "jar:a.py"}, fake.location(99), fake.location(2)]})
    answer = define(fake.answerer())
    assert answer.lines == ["a.py:2 definition"]
    assert answer.blind_spots == [
        "a.py cannot be read at a line that fake gave",
        "fake gave 3 lines outside the checkout",
    ]


@pytest.mark.parametrize(
    ("method", "mishap", "message"),
    [
        ("initialize", "exit", "fake exited with status 1: out of cheese"),
        ("initialize", [], "fake sent a reply that does not follow the protocol"),
        (DEFINITION, "exit", "fake exited with status 1: out of cheese"),
        (DEFINITION, "garble", "fake sent a message that is not JSON-RPC"),
        (DEFINITION, [{"uri": 7}], "fake sent a reply that does not follow the protocol"),
    ],
)
def test_a_failure_is_one_line_and_the_next_question_gets_a_fresh_server(fake, capfd, method, mishap, message):
    fake.script({method: mishap})
    answerer = fake.answerer()
    with pytest.raises(XreftuiError) as caught:
        define(answerer)
    assert str(caught.value) == message
    fake.script()
    assert define(answerer).lines == ["a.py:2 definition"]
    assert capfd.readouterr() == ("", "")


def test_a_question_that_cannot_be_answered_says_why(fake):
    fake.script({DEFINITION: None, "textDocument/references": "refuse"})
    answerer = fake.answerer()
    for relation, place, message in [
        (Relation.DEFINITIONS, CALL, "fake knows no symbol at a.py:5:17"),
        (Relation.REFERENCES, CALL, "fake refused textDocument/references: not today"),
        (Relation.OVERRIDES, CALL, "fake cannot find overrides or derived types"),
        (Relation.DECLARATIONS, CALL, "fake cannot find declarations"),
        (Relation.FAMILY, CALL, "fake cannot find overrides"),
        (Relation.DEFINITIONS, Place("a.py", 99, 1), "run is not at a.py:99:1"),
        (Relation.DEFINITIONS, Place("none.py", 1, 1), "none.py is not a file of the checkout"),
    ]:
        with pytest.raises(XreftuiError) as caught:
            Answer(answerer, "run", relation, place)
        assert str(caught.value) == message
    with pytest.raises(XreftuiError, match="fake cannot find a symbol by its name alone"):
        Answer(answerer, "print", Relation.DEFINITIONS)


def test_the_position_of_a_name_comes_from_syntax(fake):
    fake.script({DEFINITION: fake.location(4)}, workspaceSymbolProvider=True)
    assert Answer(fake.answerer(), "B.run", Relation.DEFINITIONS).lines == ["a.py:4 definition"]
    assert [message["params"]["position"] for message in fake.received(DEFINITION)] == [{"line": 3, "character": 8}]
    assert not fake.received("workspace/symbol")


@pytest.mark.parametrize("command", [(), ("no-such-server",), ("a\0",), ("/dev/null",)])
def test_a_command_that_cannot_run(fake, command):
    with pytest.raises(XreftuiError, match=r"^cannot start fake: "):
        define(fake.answerer(command))


def test_no_module_is_imported_from_the_checkout(fake, monkeypatch):
    monkeypatch.chdir(write(fake.root, {"planted.py": ""}))
    with pytest.raises(XreftuiError, match="No module named planted"):
        define(fake.answerer((sys.executable, "-m", "planted")))


def test_flags_that_an_old_clangd_refuses_are_dropped(fake, tmp_path):
    program = write(tmp_path, {"clangd-12": "#!/bin/sh\nexec '{}' '{}' '{}' \"$@\"\n".format(*fake.command)})
    (program / "clangd-12").chmod(0o755)
    fake.script({"unknown flags": ["--limit-references=0", "--background-index-priority=normal"]})
    assert define(fake.answerer((str(program / "clangd-12"), "-log=info"))).lines == ["a.py:2 definition"]
    flags = fake.received("initialize")[0]["flags"]
    assert flags == ["-log=info", "--limit-results=0", "--background-index", "--pch-storage=memory"]


def test_a_hung_server_is_stopped_with_its_children(fake):
    fake.script({DEFINITION: "hang"})
    with pytest.raises(XreftuiError, match=r"^fake did not answer in \d+ s"):
        define(fake.answerer(timeout=1.5))
    until(lambda: all(map(gone, fake.hung_processes())))


def test_a_server_that_answers_pings_is_busy_rather_than_hung_and_can_be_cancelled(fake):
    fake.script({DEFINITION: "ignore"})
    answerer, cancelled = fake.answerer(timeout=1.5), threading.Event()
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(define, answerer, cancelled=cancelled)
        until(lambda: len(fake.received("$/ping")) > 5 or asking.done())
        cancelled.set()
        assert (asking.result().hits, asking.result().progress[-1]) == ([], "")
    (cancel,) = until(lambda: fake.received("$/cancelRequest"))
    assert cancel["params"]["id"] == fake.received(DEFINITION)[0]["id"]


def test_only_a_patient_question_waits_for_the_index(fake, monkeypatch):
    monkeypatch.setattr("xreftui.analysis.lsp.session.GRACE_SECONDS", 0.05)
    fake.script({"indexes": True})
    answerer, shown = fake.answerer(), []
    with ThreadPoolExecutor() as pool:
        patient = pool.submit(define, answerer, progress=shown.append)
        try:
            until(lambda: "fake is indexing: 12/340" in shown)
            hasty = define(answerer, patient=False)
            assert hasty.lines == ["a.py:2 definition"]
            assert hasty.blind_spots == ["fake is still indexing"]
            assert (answerer.indexing, patient.done()) == ("fake is indexing: 12/340", False)
        finally:
            fake.file.with_name("indexed").touch()
        assert (patient.result().lines, patient.result().blind_spots) == (["a.py:2 definition"], [])
    assert (answerer.indexing, shown[-1]) == (None, "")


def test_closing_ends_a_hung_handshake(fake):
    fake.script({"initialize": "hang"})
    answerer = fake.answerer()
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(define, answerer)
        processes = fake.hung_processes()
        answerer.close()
        assert str(asking.exception()) == "fake was stopped"
    until(lambda: all(map(gone, processes)))


def test_a_hung_server_does_not_outlive_a_killed_client(fake):
    fake.script({"initialize": "hang"})
    client = """if True:
        import pathlib, sys
        from xreftui.checkout.paths.root import Checkout
        from xreftui.analysis.lsp.servers import Servers, ServerSpec
        from xreftui.model.question import *
        from xreftui.index.index import Index
        from xreftui.analysis.analysis import Analysis
        index = Index(Checkout(pathlib.Path(sys.argv[1])))
        servers = Servers(Analysis(index), [ServerSpec("fake", tuple(sys.argv[2:]), ("py",))])
        answerer = servers.for_path("a.py")
        assert not {"pygls", "tree_sitter"} & set(sys.modules)
        list(answerer.answer(Question(("run",), Relation.DEFINITIONS), Inquiry()))
    """
    with subprocess.Popen([sys.executable, "-c", client, fake.root, *fake.command], cwd=PROJECT) as process:
        try:
            fake.hung_processes()
            family = [child.pid for child in psutil.Process(process.pid).children(recursive=True)]
        finally:
            process.kill()
    assert set(family) > set(fake.hung_processes())
    until(lambda: all(map(gone, family)))


def test_a_cancellation_from_the_server_costs_it_nothing(fake):
    fake.script({"cancels": True})
    answerer = fake.answerer()
    assert define(answerer).lines == define(answerer).lines == ["a.py:2 definition"]
    assert len(fake.received("initialize")) == 1


def test_a_refusal_to_seek_subtypes_or_overrides_does_not_end_the_answer(fake):
    steps = dict.fromkeys(["textDocument/implementation", "textDocument/prepareTypeHierarchy"], "refuse")
    steps["textDocument/references"] = [fake.location(5, 17)]
    fake.script(steps, implementationProvider=True, typeHierarchyProvider=True)
    assert {"a.py:2 definition", "a.py:5 call"} <= set(Answer(fake.answerer(), "run", Relation.RELATED, CALL).lines)


@pytest.mark.parametrize(
    ("task", "said"),
    [
        ({"title": "Error loading workspace", "message": "no\nmodule"}, "fake reports an error: no module"),
        ({"title": "Loading"}, "fake has stopped reporting its progress"),
    ],
)
def test_progress_that_never_ends_is_not_waited_out(fake, task, said, monkeypatch):
    monkeypatch.setattr("xreftui.analysis.lsp.session._GAP_SECONDS", 0.5)
    fake.script({"stuck": task})
    answer = define(fake.answerer(timeout=2))
    assert (answer.lines, answer.blind_spots) == (["a.py:2 definition"], [said])
