import json
import time

import pytest

from tests.building import LOCKS, printed
from tests.e2e.terminal import PROGRAM, Terminal

START, END = "\x1b[200~", "\x1b[201~"
GREP = (
    "\x1b[35m\x1b[K{0}\x1b[m\x1b[K\x1b[36m\x1b[K:\x1b[m\x1b[K\x1b[32m\x1b[K{1}\x1b[m\x1b[K\x1b[36m\x1b[K:\x1b[m\x1b[K"
)
GREP += "\x1b[01;31m\x1b[Klock\x1b[m\x1b[K(&Search, &quit);\r"
LINKED = "\x1b]8;;file://box/home/me/code/{0}\x1b\\\x1b[0m\x1b[35m{0}\x1b[0m\x1b]8;;\x1b\\:\x1b[0m\x1b[32m{1}\x1b[0m:"
LINKED += "\x1b[0m\x1b[1m\x1b[31mlock\x1b[0m(&Search, &quit);\r"
HEADED = "\x1b[1mlocks\x1b(B\x1b[m !  to see\r{0}:{1}:lock(&Search, &quit);\r"


def rows(form):
    return form.format("new.c", 5) + form.format("new.c", 9)


@pytest.fixture
def terminal(tmp_path):
    """Afterwards, checks that no key had any lasting effect."""
    (tmp_path / "locks").write_text(LOCKS)
    with Terminal(f"{PROGRAM} locks --marks marks", tmp_path) as terminal:
        terminal.expect("8 refs")
        yield terminal
        assert terminal.process.poll() is None and not (tmp_path / "marks").exists()


@pytest.mark.parametrize("form", [GREP, LINKED, HEADED], ids=["grep", "links", "sgr0"])
def test_a_paste_with_escape_sequences_reads_like_the_file(terminal, tmp_path, form):
    (tmp_path / "saved").write_text(rows(form).replace("\r", "\n"))
    terminal.send(START + rows(form) + END)
    terminal.expect("10 refs", limit=20)
    terminal.send("/path:new\r>jjj\r\r")
    terminal.expect("wrote 2 references")
    (export,) = tmp_path.glob("xrefs.*")
    pasted = [json.loads(line) | {"listing": "saved"} for line in export.read_text().splitlines()]
    assert pasted == printed("saved", cwd=tmp_path)
    assert [(row["path"], row["text"]) for row in pasted] == [("new.c", "lock(&Search, &quit);")] * 2


def test_a_paste_that_comes_slowly_is_split_anywhere(terminal):
    for piece in ("\x1b[20", "0~a.c:1:lock(); \x1b", "!q  \x1b[", "31m q\ra.c:2:lock();\r\x1b[2", "01~"):
        terminal.send(piece)
        time.sleep(0.15)  # longer than any escape sequence is waited for
    terminal.expect("10 refs", limit=20)


def test_a_closing_bracket_in_the_text_does_not_end_the_paste(terminal):
    terminal.send(f"{START}a.c:1:lock();{END} !q\ra.c:2:lock();\r{END}")
    terminal.expect("10 refs", limit=20)


def test_a_prompt_takes_the_text_of_a_coloured_paste(terminal):
    terminal.send(f"/{START}\x1b]8;;file://box/home/me/code/src/pool.c\x1b\\\x1b[01;31m\x1b[Kdra\x1b(B\x1b[min\r{END}")
    terminal.expect("/ drain ", "1 of 8 refs", limit=20)
