import csv
import io
import subprocess

import pytest
from markdown_it import MarkdownIt

from tests.building import LOCKS, outline_of, printed, store_of, store_of_rows, xreftui
from tests.conftest import DEMO, require
from xreftui.export import FORMS
from xreftui.export.file import write_file
from xreftui.export.forms import write
from xreftui.model.errors import XreftuiError
from xreftui.model.reference import Mark, Row


def written(form, store, query=""):
    out = io.StringIO()
    write(form, outline_of(store, query), None, out)
    return out.getvalue()


def of_texts(*texts, path="a.c"):
    return store_of_rows([Row(path, line, text.encode(), "f") for line, text in enumerate(texts, 1)])


def test_functions_come_best_first_without_the_rows_in_none():
    assert (
        written("functions", store_of(LOCKS), "ci")
        == "1\tsrc/net/socket.c\tcircuit\n3\tsrc/net/socket.c\tgetOrCreateConnInfoRecord\n"
    )
    assert len(written("functions", store_of(LOCKS)).splitlines()) == 4


def test_no_cell_is_a_formula():
    texts = ["=1+1", "\t+x", "-y", "@z", 'a, "b"']
    cells = [row["text"] for row in csv.DictReader(io.StringIO(written("csv", of_texts(*texts))))]
    assert cells == ["'=1+1", "'\t+x", "'-y", "'@z", 'a, "b"']


def test_markdown_is_a_checklist_whose_text_stays_text():
    store = of_texts("a `b` <i>*c*</i>", "done();")
    store.mark[:2], store.notes[0] = [Mark.FLAGGED, Mark.DONE], "# <b>see</b> [x](y) *now*"
    text = written("markdown", store)
    html = MarkdownIt().render(text)
    assert "- [x] 2: `done();`" in text
    assert "<code>a `b` &lt;i&gt;*c*&lt;/i&gt;</code> <strong>flagged</strong>" in html
    assert "<li># &lt;b&gt;see&lt;/b&gt; [x](y) *now*</li>" in html


@pytest.mark.parametrize("form", ["source", "tests"])
def test_no_form_lets_a_control_of_the_checkout_through(form, tmp_path):
    (tmp_path / "test_\x1b.py").write_text("def test_a():\n    grow()  # \x1b[2J\x9b\u202e\n")
    text = xreftui("--root", tmp_path, "-s", "grow", "--print", form).stdout
    assert "test_a" in text and not set(text) & set("\x1b\x9b\u202e")


@pytest.mark.parametrize("form", [form for form in FORMS if form not in ("source", "tests")])
def test_no_form_lets_a_control_through(form):
    text = written(form, of_texts("a\x1b[2Jb\rc\x00\x9b\u202e", path="x\x1b\ny.c"))
    assert not set(text) & set("\x1b\r\x00\x9b\u202e")


def test_json_reads_back_as_a_listing():
    first = xreftui(DEMO, "--no-root", "--print", "json").stdout
    same = [{**row, "listing": "stdin"} for row in printed(DEMO, "--no-root")]
    assert printed("--no-root", stdin=first) == same


def test_quickfix_needs_a_file():
    with pytest.raises(XreftuiError, match="names no file"):
        written("quickfix", of_texts("x", path=None))


def test_vim_takes_every_quickfix_entry_at_its_file_and_line(demo):
    tricky = 'src/pool.cpp:3:x = c ? "abc" + 1: 2;\nsrc/pool.cpp:4:12:34: y();\nsrc/pool.cpp:5:z("a", 7): w;\n'
    (demo / "tricky.txt").write_text(tricky)
    (demo / "list.qf").write_text(xreftui(demo, "--print", "quickfix", cwd=demo).stdout)
    dump = "call writefile(map(getqflist(), {_, e -> e.valid .. ' ' .. bufname(e.bufnr) .. ' ' .. e.lnum}), 'seen')"
    subprocess.run(
        [require("vim"), "-Nu", "NONE", "-i", "NONE", "-es", "-c", "cgetfile list.qf", "-c", dump, "-c", "qa!"],
        cwd=demo,
    )
    (demo / "list.qf").unlink()
    seen = (demo / "seen").read_text().splitlines()
    (demo / "seen").unlink()
    assert seen == [f"1 {r['current_path'] or r['path']} {r['current_line'] or r['line']}" for r in printed(demo)]


def test_a_failed_export_leaves_the_old_file_and_no_draft(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(XreftuiError):
        write_file("quickfix", outline_of(of_texts("x", path=None)), None, tmp_path / "out")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out", "old")]
