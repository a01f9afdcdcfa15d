import subprocess
import sys

import pytest

from tests.checkout.trees import tree
from tests.serve.client import Refusal, editor_of, server_process

POOL = '''class Base:
    def grow(self, by): ...


class Pool(Base):
    def grow(self, by):
        """Make room."""
        log(by)


def log(text): ...
'''
APP = """from pool import Pool


def guess(thing):
    thing.grow(1)


def run(pool: Pool):
    print("é😀", pool.grow(2))
"""
WITH_DECLARATION = {"context": {"includeDeclaration": True}}


@pytest.fixture
def root(tmp_path):
    return tree(tmp_path / "a folder", {"pool.py": POOL, "app.py": APP}).root


@pytest.fixture
def editor(root):
    with editor_of(root) as editor:
        yield editor


@pytest.mark.parametrize(("encoding", "character"), [("utf-16", 22), ("utf-8", 25), ("utf-32", 21)])
def test_columns_count_in_the_encoding_that_was_agreed(root, encoding, character):
    with editor_of(root, general={"positionEncodings": [encoding]}) as editor:
        assert editor.capabilities["positionEncoding"] == encoding
        assert editor.places(editor.at("definition", "app.py", 9, character)) == [("pool.py", 6, 8)]
        found = editor.at("references", "pool.py", 6, 8, context={"includeDeclaration": False})
        assert editor.places(found)[0] == ("app.py", 9, character)


def test_certain_references_come_first_and_the_user_is_told_of_the_rest(editor):
    found = editor.at("references", "pool.py", 6, 8, context={"includeDeclaration": False})
    assert editor.places(found) == [("app.py", 9, 22), ("app.py", 5, 10)]
    assert editor.messages() == ["xreftui: the last 1 of 2 are only possible: the type of `thing` is not known"]


def test_a_possible_caller_is_labelled(editor):
    (item,) = editor.at("prepareCallHierarchy", "pool.py", 6, 8)
    callers = [call["from"] for call in editor.request("callHierarchy/incomingCalls", item=item)]
    assert [(caller["name"], caller["detail"]) for caller in callers] == [
        ("run", "app.py"),
        ("guess", "possible: the type of `thing` is not known · app.py"),
    ]
    (call,) = editor.request("callHierarchy/outgoingCalls", item=item)
    assert (call["to"]["name"], call["fromRanges"][0]["start"]) == ("log", {"line": 7, "character": 8})


def test_classes_and_overrides(editor):
    (pool,) = editor.at("prepareTypeHierarchy", "app.py", 8, 14)
    (base,) = editor.request("typeHierarchy/supertypes", item=pool)
    assert base["name"] == "Base"
    assert [item["name"] for item in editor.request("typeHierarchy/subtypes", item=base)] == ["Pool"]
    assert editor.places(editor.at("implementation", "pool.py", 2, 8)) == [("pool.py", 6, 8)]
    assert editor.places(editor.at("implementation", "pool.py", 1, 6))[0][:2] == ("pool.py", 5)


def test_a_declaration_is_told_from_a_definition(tmp_path):
    files = {
        "a.h": "int area(int);\n",
        "a.c": '#include "a.h"\nint area(int s) { return s; }\nint f() { return area(1); }\n',
    }
    with editor_of(tree(tmp_path, files).root) as editor:
        assert editor.places(editor.at("declaration", "a.c", 3, 17)) == [("a.h", 1, 4)]
        assert editor.places(editor.at("definition", "a.c", 3, 17)) == [("a.c", 2, 4)]


def test_symbols_and_hover(editor):
    outline = editor.request("textDocument/documentSymbol", textDocument=editor.document("pool.py"))
    assert [(top["name"], [child["name"] for child in top["children"]]) for top in outline] == [
        ("Base", ["grow"]),
        ("Pool", ["grow"]),
        ("log", []),
    ]
    found = editor.request("workspace/symbol", query="grow")
    assert {(symbol["containerName"], symbol["name"]) for symbol in found} == {("Base", "grow"), ("Pool", "grow")}
    hover = editor.at("hover", "app.py", 9, 22)["contents"]["value"]
    assert hover == "```python\ndef grow(self, by):\n```\n\nMake room.\n\npool.py:6"
    assert editor.at("hover", "app.py", 5, 10)["contents"]["value"].startswith("Only possible: the type of `thing`")


def test_a_buffer_counts_until_it_is_closed_and_so_does_a_file_that_is_not_saved_yet(editor):
    def uses_of_log():
        return editor.places(editor.at("references", "pool.py", 11, 4, context={"includeDeclaration": False}))

    editor.open("app.py", APP)
    editor.change("app.py", "import pool\npool.log(1)\n")
    editor.open("new.py", "from pool import log\n")
    assert uses_of_log() == [("app.py", 2, 5), ("new.py", 1, 17), ("pool.py", 8, 8)]
    for path in ("app.py", "new.py"):
        editor.notify("textDocument/didClose", textDocument=editor.document(path))
    assert uses_of_log() == [("pool.py", 8, 8)]
    (editor.root / "app.py").write_text("\nfrom pool import log\n")
    assert uses_of_log() == [("app.py", 2, 17), ("pool.py", 8, 8)]


def test_a_rename_edits_every_use_or_refuses_with_the_cause(editor):
    assert editor.at("prepareRename", "pool.py", 8, 9)["placeholder"] == "log"
    ((uri, edits),) = editor.at("rename", "pool.py", 8, 9, newName="note")["changes"].items()
    assert editor.path(uri) == "pool.py"
    assert [(edit["range"]["start"]["line"], edit["newText"]) for edit in edits] == [(7, "note"), (10, "note")]
    for line, character, name, cause in [
        (8, 9, "class", "keyword"),
        (8, 9, "Pool", "collide"),
        (6, 8, "swell", "app.py:5: the type of `thing` is not known"),
    ]:
        with pytest.raises(Refusal, match=cause):
            editor.at("rename", "pool.py", line, character, newName=name)
    with pytest.raises(Refusal, match="not defined in this checkout"):
        editor.at("prepareRename", "app.py", 9, 5)


def test_a_file_outside_the_root_is_an_error_and_is_not_read(editor):
    (editor.root.parent / "secret.py").write_text("def hidden(): ...\n")
    (editor.root / "link.py").symlink_to("../secret.py")
    for path in ("../secret.py", "link.py"):
        with pytest.raises(Refusal, match="is outside"):
            editor.at("hover", path, 1, 5)


def test_a_place_past_the_end_or_in_no_file_has_no_answer(editor):
    assert editor.at("definition", "app.py", 900, 900) == []
    assert editor.at("definition", "gone.py", 1, 0) == []


def test_a_cancelled_request_is_answered_and_the_next_is_right(editor):
    position = {"line": 5, "character": 8}
    number = editor.start(
        "textDocument/references", textDocument=editor.document("pool.py"), position=position, **WITH_DECLARATION
    )
    editor.notify("$/cancelRequest", id=number)
    try:
        assert len(editor.reply_to(number)) == 4
    except Refusal as refusal:
        assert "cancel" in str(refusal).lower()
    assert len(editor.at("references", "pool.py", 6, 8, **WITH_DECLARATION)) == 4


def test_malformed_messages_do_not_stop_it_and_it_exits_when_asked(root):
    with server_process(root) as (process, editor):
        with pytest.raises(Refusal):
            editor.at("definition", "app.py", 9, 22)
        editor.begin()
        for body in (b"{", b"[]", b"\xff", b'{"jsonrpc": "2.0"}', b"7"):
            editor.send(body)
        for method, params in [("textDocument/definition", {"position": 3}), ("no/such", {})]:
            with pytest.raises(Refusal):
                editor.request(method, **params)
        assert editor.places(editor.at("definition", "app.py", 9, 22)) == [("pool.py", 6, 8)]
        editor.request("shutdown")
        editor.notify("exit")
        assert process.wait(60) == 0


def test_it_exits_when_its_input_ends_within_a_message(root):
    with server_process(root) as (process, editor):
        editor.begin()
        editor.sending.write(b"Content-Length: 900\r\n\r\n{")
        editor.sending.close()
        assert process.wait(60) == 1


def test_it_exits_when_the_editor_dies_and_another_process_holds_the_pipe(root):
    owner = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with owner, server_process(root) as (process, editor):
        editor.begin(process=owner.pid)
        editor.at("definition", "app.py", 9, 22)
        owner.kill()
        owner.wait()
        assert process.wait(60) == 1
