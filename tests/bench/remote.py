"""Stand-ins for each kind of server, over linux/fs: their rows against `rg -nw`, and how soon the first ones show."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.analysis.remote.stand_ins import KINDS, files_of
from tests.building import XREFTUI
from tests.e2e.terminal import PROGRAM, Terminal

LATENCY = 0.1
RUNS = 5


def rows(*arguments):
    done = subprocess.run([*XREFTUI, *map(str, arguments), "--print", "json"], capture_output=True, check=True)
    sys.stderr.buffer.write(done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines()]


def described(row, folder=""):
    path = row["path"].partition(f"{folder}/")[2] if folder else row["path"]
    return path, row["line"], row["text"], row["qualified_function"], row["kind"]


def first_rows(arguments):
    with Terminal(f"{PROGRAM} {arguments}") as terminal:
        terminal.expect(lambda: "▌" in terminal.text)
        return time.perf_counter() - terminal.started


def main(folder, name):
    search = subprocess.run(["rg", "-nw", name, "."], cwd=folder, capture_output=True, text=True, errors="replace")
    hits = (line.split(":", 2) for line in search.stdout.split("\n")[:-1])
    by_rg = sorted((path[2:], int(line), text.rstrip()) for path, line, text in hits)
    local = sorted(map(described, rows("--root", folder, "-s", name)))
    print(f"{name}: rg has {len(by_rg):,} rows in {len({path for path, *_ in by_rg})} files")
    files = files_of(folder)
    for label, kind in KINDS.items():
        with kind(files) as server:
            arguments = ["--remote", server.url, "--no-root", "-s", name]
            found = sorted(described(row, folder.name) for row in rows(*arguments))
            same = [row[:3] for row in found] == by_rg, found == local
            print(f"{label}: {len(found):,} rows; as rg: {same[0]}; functions and kinds as a checkout: {same[1]}")
            print(f"  {len(server.requests)} requests")
            times = {0.0: [], LATENCY: []}
            for _ in range(RUNS):
                for server.latency, taken in times.items():
                    taken.append(first_rows(" ".join(arguments)))
            at_once, late = (min(taken) for taken in times.values())
            demo = min(first_rows("--demo") for _ in range(RUNS))
            print(f"  first rows: {late:.2f} s; with no latency {at_once:.2f} s; the demo's {demo:.2f} s")
            print(f"  that is {(late - demo) / LATENCY:.1f} round trips after start-up; {server.busiest} at once")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update({f"XDG_{name}_HOME": home for name in ("STATE", "CACHE", "CONFIG")})
        main(Path(sys.argv[1], "linux/fs"), sys.argv[2] if len(sys.argv) > 2 else "mutex_lock")
