import re
import subprocess

import pytest

from tests.building import xreftui
from tests.conftest import require

COMPLETING = {
    "bash": 'source ./script; COMP_WORDS=(xreftui --print qu); COMP_CWORD=2; _shtab_xreftui; echo "${COMPREPLY[@]}"',
    "fish": "source ./script; complete -C 'xreftui --print qu'",
    "zsh": "zsh -n script && grep -o quickfix script",
}


@pytest.mark.parametrize("shell", COMPLETING)
def test_each_shell_completes_a_flags_values(shell, tmp_path):
    (tmp_path / "script").write_text(xreftui("--completion", shell).stdout)
    done = subprocess.run([require(shell), "-c", COMPLETING[shell]], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split()[:1] == ["quickfix"], done.stderr


def test_the_man_page_has_every_flag_and_the_examples():
    source = xreftui("--man").stdout
    done = subprocess.run(
        [require("groff"), "-man", "-Tascii", "-P-cbou"], input=source, capture_output=True, text=True
    )
    flags = set(re.findall(r"--[a-z-]+", xreftui("--help").stdout))
    assert {flag for flag in flags if flag not in done.stdout} <= {"--help"}
    assert "xreftui --demo" in done.stdout
