"""A bare start on the screen, with the tree's index in the usual cache folder and with none.

python -m tests.bench.bare_start TREE FUNCTION
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from tests.bench.responsiveness import FIRST, PROGRAM, Keys, running

BARE = f"{PROGRAM} --root ."  # the tree need not be a repository
FUNCTIONS = rb"[1-9][\d,]* functions"


def ripgrep(name):
    started = time.perf_counter()
    subprocess.run(["rg", "-nw", name, "."], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def until(command, pattern):
    with running(command) as terminal:
        return terminal.seconds_until(pattern)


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
        keys, times, end = Keys(terminal), [], time.perf_counter() + 30
        while time.perf_counter() < end:
            times.append(keys.press())
        median, most = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        print(f"keys in the next 30 s: median {median:.3f} s, 95% within {most:.3f} s, worst {max(times):.3f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
