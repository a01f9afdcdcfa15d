"""A bare start on the screen, with the tree's index in the usual cache folder and with none.

python -m tests.bench.bare_start TREE FUNCTION
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from tests.bench.responsiveness import FIRST, PROGRAM, running

BARE = f"{PROGRAM} --root ."  # the tree need not be a repository
FUNCTIONS = rb"[1-9][\d,]* functions"


def ripgrep(name):
    started = time.perf_counter()
    subprocess.run(["rg", "-nw", name, "."], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def until(command, pattern):
    with running(command) as terminal:
        return terminal.seconds_until(pattern)


def first_change(terminal, key):
    """For a screen that never goes idle."""
    terminal.read(0.2)
    seen, sent = len(terminal.output), time.perf_counter()
    os.write(terminal.fd, key)
    while len(terminal.output) == seen:
        terminal.read(1)
    return terminal.output[seen][0] - sent


def main(tree, name):
    os.chdir(tree)
    total = subprocess.check_output(f"{PROGRAM} --functions --print quickfix | wc -l", shell=True)
    peer = statistics.median(ripgrep(name) for _ in range(5))
    print(f"rg -nw: {peer:.2f} s")

    def report(what, seconds):
        print(f"{what}: {seconds:.3f} s, {seconds / peer:.2f}x", flush=True)

    everything = f"{int(total):,} functions".encode()
    report("all functions on screen", statistics.median(until(BARE, everything) for _ in range(3)))
    with running(BARE) as terminal:
        terminal.seconds_until(everything)
        terminal.wait_until_idle()
        terminal.type("/")
        report("mean key", statistics.mean(terminal.type(key) for key in name))
        terminal.type("\r")
        for key in "rd(":
            times = []
            for _ in range(3):
                times.append(terminal.type(key))
                terminal.type("\x0f")
            report(f"{key}, the first time", times[0])
            report(f"{key}, again", statistics.mean(times[1:]))
    demo = statistics.median(until(f"{PROGRAM} --demo", FIRST) for _ in range(3))
    with tempfile.TemporaryDirectory() as cache, running(f"env XDG_CACHE_HOME={cache} {BARE}") as terminal:
        seconds = terminal.seconds_until(FUNCTIONS)
        print(f"first functions with no index: {seconds:.2f} s, {seconds / demo:.2f}x the demo's first frame")
        keys = [first_change(terminal, b"j") for _ in range(40)]
        print(f"keys meanwhile: median {statistics.median(keys):.3f} s, worst {max(keys):.3f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
