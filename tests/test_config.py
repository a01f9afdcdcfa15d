import pytest

from tests.conftest import PROJECT
from xreftui.browse.keyboard import COMMANDS
from xreftui.browse.keymap import Keymap
from xreftui.session.config import ConfigError, config_path, load_config


def configured(text):
    config_path().parent.mkdir(parents=True, exist_ok=True)
    config_path().write_text(text)
    config = load_config()
    return config, Keymap({name: command.keys for name, command in COMMANDS.items()}, config.keys)


def test_every_setting_is_read():
    config, keymap = configured(
        'editor = "ed --at {line} {file}"\ntheme = "light"\n[keys]\ndone = ["x", "j"]\n'
        '[servers.py]\ncommand = ["pylsp"]\nextensions = ["py"]\n'
    )
    assert (config.editor, config.theme, config.servers[0].command) == (
        ("ed", "--at", "{line}", "{file}"),
        "light",
        ("pylsp",),
    )
    assert (keymap.action("j"), keymap.action("space"), keymap.first("down")) == ("done", None, "↓")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("editor = ", "not valid TOML"),
        ('editr = "vi"', "did you mean editor"),
        ("editor = 3", "editor must be"),
        ('editor = "vi {files}"', "did you mean {file}"),
        ('editor = "vi \'"', "closing quotation"),
        ("theme = 1", "theme must be a string"),
        ('[keys]\ndown = "ctlr+j"', "is not a key"),
        ('[keys]\ndwon = "x"', "did you mean down"),
        ('[keys]\ndown = "x"\nup = "x"', "also given to down"),
        ('[servers.x]\ncommand = "x"', "needs extensions"),
        ("[servers.gopl]", "only gopls, pyright"),
        ("[remotes.x]", "needs url"),
        ('[remotes.x]\nurl = "code.example"', "has the form https://"),
        ('[remotes.x]\nurl = "https://me:secret@code.example"', "takes no user, password"),
        ('[remotes.x]\nurl = "https://code.example"\ntoken = "t"', "did you mean token_env"),
        ('[remotes.x]\nurl = "https://code.example"\ntimeout = "5"', "number of seconds"),
    ],
)
def test_a_mistake_is_named_with_the_file(text, cause):
    with pytest.raises(ConfigError) as raised:
        configured(text)
    assert cause in str(raised.value) and "config.toml" in str(raised.value)


def test_the_manual_names_every_action():
    manual = (PROJECT / "docs/configuration.md").read_text()
    assert [name for name in COMMANDS if f"`{name}`" not in manual] == []
