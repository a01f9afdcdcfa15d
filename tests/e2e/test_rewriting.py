from tests.conftest import require
from tests.e2e.terminal import PROGRAM, Terminal
from tests.rewrite.projects import POOL, read, write


def test_rows_are_edited_in_real_vim_shown_as_a_diff_applied_and_undone(tmp_path):
    before = {"pool.c": POOL.replace(b"\n", b"\r\n").replace(b"again", b"\xe9")}
    env = {"EDITOR": f"{require('vim')} -u NONE -i NONE --cmd 'set encoding=utf-8'"}
    with Terminal(f"{PROGRAM} -s grow -q kind:call", write(tmp_path, before), env=env) as terminal:
        terminal.expect("3 of 5 refs", "answered")
        terminal.send("E")
        terminal.expect("pool.c:6:", "pool.c:8:")
        terminal.send(":%s/(\\(.\\))/(\\1, FAST)/\r:2d\r:wq\r")
        terminal.expect("2 lines in 1 file", "+ grow(n, FAST); /* grow é */", "+ return grow(0, FAST);")
        assert read(tmp_path) == before
        terminal.send("\r")
        terminal.expect("2 done")
        after = before["pool.c"].replace(b"\tgrow(n)", b"\tgrow(n, FAST)").replace(b"(0)", b"(0, FAST)")
        assert read(tmp_path) == {"pool.c": after}
        terminal.send("u")
        terminal.expect("undone in 1 file")
        assert read(tmp_path) == before
