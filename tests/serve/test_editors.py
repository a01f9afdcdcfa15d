"""The recipes of docs/editors.md, in the real editors."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.checkout.trees import committed
from tests.conftest import PROJECT, require

FILES = {
    "my lib/pool.py": "class Heap:\n    def grow(self): ...\n\nclass Pool:\n    def grow(self): ...\n",
    "my lib/app.py": "from pool import Pool\n\ndef run():\n    print('é', Pool().grow())\n",
}


def recipe(language):
    return re.search(rf"```{language}\n(.*?)```", (PROJECT / "docs/editors.md").read_text(), re.DOTALL)[1]


@pytest.fixture
def run(tmp_path):
    """Runs an editor in the project with a script, and returns the lines that the script wrote to `../said`."""
    root = committed(tmp_path / "project", FILES)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}

    def run(*command, script, name):
        (tmp_path / name).write_text(script)
        subprocess.run([*command, f"../{name}"], cwd=root, env=environment, stdin=subprocess.DEVNULL, timeout=200)
        return (tmp_path / "said").read_text().splitlines()

    return run


def test_vim_jumps_to_the_tag_that_is_meant_and_back(run):
    steps = r"""
        let said = []
        command Say call add(said, expand('%:t') . ':' . line('.') . ':' . col('.'))
        edit my\ lib/app.py
        call search('grow')
        execute "normal \<C-]>"
        Say
        Callers
        Say
        execute "normal \<C-T>"
        Say
        tag Heap
        Say
        call writefile(said, '../said')
        qa!
    """
    said = run(
        require("vim"), "-u", "NONE", "-i", "NONE", "-N", "-es", "-S", script=recipe("vim") + steps, name="a.vim"
    )
    assert said == ["pool.py:5:9", "app.py:4:24", "app.py:4:24", "pool.py:1:7"]


def test_neovim_finds_a_definition_and_renames_in_an_unsaved_buffer(run):
    steps = r"""
        vim.cmd('filetype on | edit my\\ lib/app.py')
        vim.wait(100000, function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
        vim.api.nvim_buf_set_lines(0, 1, 1, false, { 'Pool().grow()' })
        vim.fn.search([[é.*\zsgrow]])
        vim.lsp.buf.definition()
        vim.wait(100000, function() return vim.fn.expand('%:t') == 'pool.py' end)
        local said = { vim.fn.line('.') .. ':' .. vim.fn.col('.') }
        vim.lsp.buf.rename('swell')
        vim.wait(100000, function() return vim.bo.modified end)
        for _, name in ipairs({ 'pool.py', 'app.py' }) do
          vim.list_extend(said, vim.fn.getbufline(vim.fn.bufnr(name), 1, '$'))
        end
        vim.fn.writefile(said, '../said')
    """
    said = run(require("nvim"), "--clean", "--headless", "-l", script=recipe("lua") + steps, name="a.lua")
    assert [line for line in said if re.search("^5|grow|swell", line)] == [
        "5:9",
        "    def grow(self): ...",
        "    def swell(self): ...",
        "Pool().swell()",
        "    print('é', Pool().swell())",
    ]
