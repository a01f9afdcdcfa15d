"""Keys, pastes and resizes at random, with only the terminal to go by."""

import random

import pytest

from tests.building import LOCKS
from tests.e2e.terminal import PROGRAM, Terminal

ARROWS = [f"\x1b[{code}" for code in ("A", "B", "C", "D", "H", "F", "5~", "6~", "3~", "Z", "1;2A", "1;2B")]
# Every key but those that can quit, suspend or change the source.
KEYS = [
    *(key for key in map(chr, range(32, 127)) if key not in "q:%E"),
    *"\r\r\r\r\t\t\x7f\x04\x15\x0f\x0f\x17gGjk",
    *ARROWS,
]
KEYS += ["\x1b[27u"] * 8  # escape, in a spelling that no later key can join
PASTES = [
    LOCKS,
    "run",
    "kind:call !mu",
    "名前 é\t'",
    "\x1b[31mq\x1b(B\x1b[m",
    "server.cpp:9999:\x1b]8;;x\x1b\\q",
    "\0",
    "",
]
SIZES = [(20, 5), (20, 40), (200, 5), (80, 6), (33, 9), (80, 24), (140, 50)]


def act(terminal, chance):
    kind = chance.random()
    if kind < 0.05:
        terminal.resize(*chance.choice([*SIZES, (chance.randint(20, 120), chance.randint(5, 30))]))
    elif kind < 0.07:
        terminal.send(f"\x1b[200~{chance.choice(PASTES)}\x1b[201~")
        terminal.read(0.1)
    elif kind < 0.14:
        x, y = chance.randint(1, terminal.screen.columns), chance.randint(1, 4)  # never the footer, which has quit
        place = f"{chance.choice([0, 0, 64, 65])};{x};{y}"
        terminal.send(f"\x1b[<{place}M\x1b[<{place}m")
    else:
        terminal.send(chance.choice(KEYS))
    terminal.read(0.01)


@pytest.mark.parametrize(("seed", "source"), [(0, "."), (1, "run.kythe.txt --no-root"), (2, "-s run --root src")])
def test_nothing_that_a_user_does_breaks_the_screen(demo, private_home, seed, source):
    chance = random.Random(seed)
    (private_home / "config.toml").write_text('[keys]\nexport = "f2"')  # a name typed at random could be anywhere
    env = {"XREFTUI_CONFIG": str(private_home / "config.toml")}
    # No editor is found: while one ran, the terminal would echo the keys into the drawing.
    with Terminal(f"PATH={private_home} exec {PROGRAM} {source}", demo, env=env) as terminal:
        terminal.expect(" refs")
        for _ in range(400):
            act(terminal, chance)
            assert terminal.process.poll() is None, terminal.output[-3000:].decode(errors="replace")
        terminal.resize(120, 32)
        terminal.send("\x1b[27u" * 3 + "/\x15still-here")
        terminal.expect("/ still-here")
        terminal.send("\x03")
        assert terminal.status() == 130
    assert b"internal error" not in terminal.output
    assert [log.read_text() for log in private_home.rglob("*.log")] == []


def test_jumping_about_on_a_tiny_screen_while_the_checkout_is_read(tmp_path):
    for number in range(1500):
        (tmp_path / f"{number}.c").write_text(f"void f{number}(void) {{ lock(); }}\n")
    (tmp_path / "list").write_text("".join(f"{number}.c:1:lock();\n" for number in range(1500)))
    with Terminal(f"exec {PROGRAM} list", tmp_path, size=(80, 6)) as terminal:
        terminal.expect("checking sources")
        terminal.send("g")
        terminal.read(1)
        terminal.send("/still-here")
        terminal.expect(lambda: "/ still-here" in terminal.text or terminal.process.poll() is not None)
        assert terminal.process.poll() is None
