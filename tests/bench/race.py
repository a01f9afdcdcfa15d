"""Race xreftui against fzf on one listing, in a real pseudo-terminal, from outside.

usage: python -m tests.bench.race LISTING --refs N --query TEXT --expect NAME [--xreftui COMMAND] [--runs 3]
needs: fzf on PATH

  first   start -> a count of references above zero is on screen (the pattern is --first)
  loaded  start -> the total (N for xreftui, the line count for fzf; commas allowed) is on screen
  key     one key of the query -> the screen's text stops changing (mean and worst)
  answer  loaded + the whole query typed at once -> the screen stops changing, with NAME on it
  memory  each process's peak resident size, summed over the process tree, with those that end while loading

Prints each figure's median over the runs, then the ratios xreftui/fzf as one line of JSON.
"""

import argparse
import fcntl
import json
import os
import pty
import re
import select
import shlex
import signal
import statistics
import struct
import termios
import time

import psutil
import pyte

COLUMNS, ROWS = 160, 48
IDLE_SECONDS = 0.4
SAMPLE_SECONDS = 0.005


class Terminal:
    """A program on a pty. Output is recorded with its time and interpreted afterwards."""

    def __init__(self, command: str) -> None:
        self.started = time.perf_counter()
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
            env = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
            os.execvpe("sh", ["sh", "-c", f"exec {command}"], env | {"TERM": "xterm-256color"})
        self.process = psutil.Process(self.pid)
        self.output: list[tuple[float, bytes]] = []
        self.peaks: dict[int, int] = {}
        self.screen = pyte.Screen(COLUMNS, ROWS)
        self.stream = pyte.ByteStream(self.screen)
        self.replayed = 0

    def read(self, seconds: float) -> None:
        if select.select([self.fd], [], [], seconds)[0]:
            try:
                self.output.append((time.perf_counter(), os.read(self.fd, 1 << 20)))
            except OSError:
                self.replay()
                raise SystemExit("the program ended early:\n" + self.text().rstrip()) from None

    def cpu_seconds(self) -> float:
        """Of the whole tree. It also notes each process's peak memory."""
        total = 0.0
        for process in [self.process, *self.process.children(recursive=True)]:
            try:
                total += sum(process.cpu_times()[:4])
                with open(f"/proc/{process.pid}/status") as status:
                    if peak := re.search(r"VmHWM:\s+(\d+)", status.read()):
                        self.peaks[process.pid] = int(peak[1])
            except (OSError, psutil.Error):
                continue
        return total

    def seconds_until(self, pattern: bytes, limit: float = 60, weighing: bool = False) -> float:
        """`weighing` notes the memory of processes that may not last, and spoils the time."""
        seen, tail = 0, b""
        while time.perf_counter() - self.started < limit:
            for at, data in self.output[seen:]:
                seen, tail = seen + 1, tail[-256:] + data
                if re.search(pattern, re.sub(rb"\x1b\[[0-9;?]*[a-zA-Z]", b"", tail)):
                    return at - self.started
            if weighing:
                self.cpu_seconds()
            self.read(SAMPLE_SECONDS if weighing else 0.05)
        raise SystemExit(f"{pattern!r} never appeared")

    def wait_until_idle(self, limit: float = 60) -> None:
        deadline = time.perf_counter() + limit
        while time.perf_counter() < deadline:
            before, until = self.cpu_seconds(), time.perf_counter() + IDLE_SECONDS
            while (left := until - time.perf_counter()) > 0:
                self.read(left)
            if self.cpu_seconds() - before <= 0.1 * IDLE_SECONDS:
                return
        raise SystemExit("the program never went idle")

    def text(self) -> str:
        return "\n".join(self.screen.display)

    def replay(self) -> float | None:
        """Apply new output to the screen; return when its text last changed."""
        changed, text = None, self.text()
        for at, data in self.output[self.replayed :]:
            self.stream.feed(data)
            if (now := self.text()) != text:
                changed, text = at, now
        self.replayed = len(self.output)
        return changed

    def type(self, keys: str) -> float:
        """Send keys; return the seconds until the screen's text last changed."""
        self.replay()
        sent = time.perf_counter()
        os.write(self.fd, keys.encode())
        self.wait_until_idle()
        return (self.replay() or float("inf")) - sent

    def close(self) -> None:
        os.killpg(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        os.close(self.fd)


def measure(command: str, total: int, opener: str, query: str, args: argparse.Namespace) -> dict[str, float]:
    """Two fresh starts, so that the typed-at-once query finds no cache from the slow one, where memory is weighed."""
    figures = {}
    for slowly in (False, True):
        terminal = Terminal(command)
        try:
            first = terminal.seconds_until(args.first.encode(), weighing=slowly)
            loaded = terminal.seconds_until(f"{total:,}".replace(",", ",?").encode(), weighing=slowly)
            if slowly:
                terminal.wait_until_idle()
                if opener:
                    terminal.type(opener)
                keys = [terminal.type(key) for key in query]
                figures |= {"key": statistics.mean(keys), "key_worst": max(keys)}
                figures["memory_mb"] = sum(terminal.peaks.values()) / 1024
            else:
                os.write(terminal.fd, (opener + query).encode())
                sent = time.perf_counter()
                terminal.wait_until_idle()
                answer = loaded + max((terminal.replay() or sent) - sent, 0)
                figures |= {"first": first, "loaded": loaded, "answer": answer}
            if args.expect not in terminal.text():
                raise SystemExit(f"{args.expect} is not on screen after the query:\n{terminal.text()}")
        finally:
            terminal.close()
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("listing")
    parser.add_argument("--refs", type=int, required=True)
    parser.add_argument("--query", required=True)
    parser.add_argument("--fzf-query", help="where fzf needs other words than --query")
    parser.add_argument("--expect", required=True)
    parser.add_argument("--first", default=r"[1-9][\d,]*( refs|/[1-9])")
    parser.add_argument("--xreftui", default="xreftui")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    with open(args.listing, "rb") as listing:
        lines = sum(1 for _ in listing)
    path = shlex.quote(args.listing)
    contenders = {
        "fzf": (f"fzf <{path}", lines, "", args.fzf_query or args.query),
        "xreftui": (f"{args.xreftui} {path}", args.refs, "/", args.query),
    }
    runs: dict[str, list[dict[str, float]]] = {name: [] for name in contenders}
    for _ in range(args.runs):
        for name, contender in contenders.items():
            runs[name].append(measure(*contender, args))
    medians = {name: {k: statistics.median(r[k] for r in rows) for k in rows[0]} for name, rows in runs.items()}
    for name, figures in medians.items():
        print(f"{name:8}", "  ".join(f"{k} {v:.3f}" for k, v in figures.items()))
    print(json.dumps({k: round(v / medians["fzf"][k], 2) for k, v in medians["xreftui"].items()}))


if __name__ == "__main__":
    main()
