"""Start-up, pipes, scaling, and how soon a key repaints while heavy work goes on.

usage: python -m tests.bench.responsiveness CORPUS [PART ...]
"""

import contextlib
import os
import re
import shlex
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.bench.race import Terminal

PROGRAM = f"{shlex.quote(sys.executable)} -m xreftui"
FIRST, TOTAL = rb"[1-9][\d,]* ref", b"1,989,141 refs"
RUNS = 9
EMPTY_APP = """\
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("1 refs")
Empty().run()
"""


def running(command):
    return contextlib.closing(Terminal(command))


def medians(*trials):
    """The median seconds until each (command, pattern) shows, taking turns so that all meet the same machine."""
    times = [[] for _ in trials]
    for _ in range(RUNS):
        for (command, pattern), seconds in zip(trials, times, strict=True):
            with running(command) as terminal:
                seconds.append(terminal.seconds_until(pattern))
    return map(statistics.median, times)


def first(corpus):
    names = ["small.cscope", "struct.cscope", "struct.opengrok"]
    trials = [(f"{PROGRAM} {corpus}/{name}", FIRST) for name in names]
    empty, *ours = medians((f"{shlex.quote(sys.executable)} -c {shlex.quote(EMPTY_APP)}", FIRST), *trials)
    for name, seconds in zip(names, ours, strict=True):
        print(f"first references, {name}: {seconds / empty:.2f}x an empty Textual app ({empty:.2f} s)")


def loading(corpus):
    def of(form):
        return (f"{PROGRAM} {corpus}/struct.{form}", TOTAL)

    def piped(form):
        return (f"sh -c {shlex.quote(f'cat {corpus}/struct.{form} | {PROGRAM}')}", TOTAL)

    small = (f"{PROGRAM} {corpus}/small.cscope", b"200,000 refs")
    cscope, opengrok, grep, *pipes, tenth = medians(
        *map(of, ("cscope", "opengrok", "grep")), *map(piped, ("cscope", "opengrok")), small
    )
    print(f"a pipe against a file: cscope {pipes[0] / cscope:.2f}x, opengrok {pipes[1] / opengrok:.2f}x")
    print(f"struct.grep against struct.cscope ({cscope:.2f} s): {grep / cscope:.2f}x")
    peaks = []
    for command, pattern in (of("cscope"), small):
        with running(command) as terminal:
            terminal.seconds_until(pattern, weighing=True)
            terminal.wait_until_idle()
            peaks.append(sum(terminal.peaks.values()) / 1024)
    print(f"ten times the input: {cscope / tenth:.1f}x the time, {peaks[0] / peaks[1]:.1f}x the memory")


class Keys:
    """Moves the cursor down and up, timing each key until the cursor is next painted."""

    def __init__(self, terminal):
        self.terminal, self.sent = terminal, 0

    def press(self):
        terminal = self.terminal
        self.pause(0.015)
        seen, started = len(terminal.output), time.perf_counter()
        os.write(terminal.fd, (b"\x0e", b"\x10")[self.sent % 2])
        self.sent += 1
        while not any("▌".encode() in data for _, data in terminal.output[seen:]):
            if time.perf_counter() > started + 5:
                raise SystemExit("a key never repainted")
            terminal.read(0.05)
        return terminal.output[-1][0] - started

    def pause(self, seconds):
        until = time.perf_counter() + seconds
        while (left := until - time.perf_counter()) > 0:
            self.terminal.read(left)

    def idle(self):
        self.terminal.wait_until_idle()
        return statistics.median(self.press() for _ in range(40))

    def until(self, pattern):
        times, seen = [], len(self.terminal.output)
        while not re.search(pattern, b"".join(data for _, data in self.terminal.output[seen:])):
            seen = max(seen, len(self.terminal.output) - 2)
            times.append(self.press())
        return times + [self.press() for _ in range(self.sent % 2)]


def streaming(corpus):
    ratios = []
    for _ in range(RUNS):
        with running(f"{PROGRAM} {corpus}/struct.cscope") as terminal:
            terminal.seconds_until(FIRST)
            keys = Keys(terminal)
            times = keys.until(TOTAL)
            idle = keys.idle()
            ratios += [seconds / idle for seconds in times]
    print(f"95% of {len(ratios)} keys while loading: {percentile(ratios):.1f}x idle ({idle * 1000:.1f} ms)")


def percentile(values):
    return sorted(values)[int(0.95 * (len(values) - 1))]


def heavy(corpus):
    with running(f"{PROGRAM} {corpus}/struct.cscope") as terminal:
        terminal.seconds_until(TOTAL)
        keys = Keys(terminal)
        idle = keys.idle()
        for what, sent, undo in (
            ("end", b"Gk", b"g"),
            ("fold all", b"z", b"zG"),
            ("selecting the root", b"g", b"g"),
            ("text:e over everything", b"/text:e", b"\x1b"),
            ("text:inode over everything", b"/text:inode", b"\x1b"),
        ):
            os.write(terminal.fd, sent)
            keys.sent = 0
            times = [keys.press() / idle for _ in range(20)]
            print(f"{what}: 95% of keys {percentile(times):.1f}x idle ({idle * 1000:.1f} ms), worst {max(times):.1f}x")
            os.write(terminal.fd, undo)
            terminal.wait_until_idle()
        before = terminal.cpu_seconds()
        keys.pause(5)
        print(f"idle: {(terminal.cpu_seconds() - before) / 5:.1%} of a core")


def marking(corpus):
    with tempfile.TemporaryDirectory() as folder:
        rows = (corpus / "small.cscope").read_bytes().splitlines(keepends=True)[:100_000]
        Path(folder, "rows").write_bytes(b"".join(rows))
        with running(f"{PROGRAM} {folder}/rows --marks {folder}/marks") as terminal:
            terminal.seconds_until(b"100,000 refs")
            keys = Keys(terminal)
            idle = keys.idle()
            no_marks = rb"100,000 refs(?:(?!done)[^\n])*? {40}"  # the status line, up to the blank after its parts
            for what, sent, done in (("marking 100,000", b" ", b"100,000 done"), ("undoing it", b"u", no_marks)):
                os.write(terminal.fd, sent)
                started = time.perf_counter()
                times = [seconds / idle for seconds in keys.until(done)]
                took = time.perf_counter() - started
                print(f"{what} ({took:.1f} s): 95% of keys {percentile(times):.1f}x idle, worst {max(times):.1f}x")


def joining(corpus):
    with running(f"{PROGRAM} {corpus}/struct.cscope --no-root") as terminal:
        terminal.seconds_until(TOTAL)
        idle = Keys(terminal).idle()
    trials = [(f"{PROGRAM} {corpus}/struct.cscope {root}", TOTAL) for root in ("--no-root", f"--root {corpus}/linux")]
    alone, joined = medians(*trials)
    with running(trials[1][0]) as terminal:
        terminal.seconds_until(b"checking sources")
        keys = Keys(terminal)
        times = [keys.press() / idle for _ in range(300)]
    print(
        f"with a checkout: loads in {joined / alone:.2f}x; 95% of keys while it is parsed {percentile(times):.1f}x idle"
    )


def searching(corpus):
    with tempfile.TemporaryDirectory() as folder:
        rg, start, ours = medians(
            (f"sh -c 'rg -nw getRegInfo {corpus}/llvm >/dev/null; echo finished; sleep 1'", b"finished"),
            (f"{PROGRAM} --no-root", b"No listing yet"),
            (f"sh -c 'XDG_CACHE_HOME={folder}/$$ exec {PROGRAM} --root {corpus}/llvm -s getRegInfo'", FIRST),
        )
    print(f"-s getRegInfo, first on screen: start-up ({start:.2f} s) plus {(ours - start) / rg:.1f}x rg ({rg:.2f} s)")


PARTS = [first, loading, streaming, heavy, marking, joining, searching]


def main(corpus, names=()):
    os.environ["PATH"] = f"{corpus}/bin:{os.environ['PATH']}"
    for part in PARTS:
        if part.__name__ in names or not names:
            part(corpus)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
