import re
import shlex
import subprocess

import pytest

from tests.building import xreftui
from tests.conftest import require
from xreftui.arguments import parse_arguments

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


def test_the_help_opens_with_examples():
    text = xreftui("--help").stdout
    assert text.index("xreftui --demo") < text.index("--version")


def test_every_example_is_a_command_line_that_parses_and_stands_alone_in_the_man_page():
    examples = xreftui("--help").stdout.split("examples:\n")[1].split("\n\n")[0]
    commands = [line.strip().split("  ")[0] for line in examples.splitlines()]
    page = xreftui("--man").stdout.replace("\\-", "-").splitlines()
    assert len(commands) > 3
    for command in commands:
        parse_arguments(shlex.split(command.partition("xreftui")[2]))
        assert f"\\fB{command}\\fR" in page


def test_relations_are_completed(tmp_path):
    (tmp_path / "script").write_text(xreftui("--completion", "bash").stdout)
    script = COMPLETING["bash"].replace("--print qu", "--relation calle")
    done = subprocess.run([require("bash"), "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["callers", "callees"], done.stderr
