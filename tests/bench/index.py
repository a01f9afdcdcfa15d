"""The index beside cscope, GNU Global and one search by ripgrep, on a copy of a tree.

python -m tests.bench.index TREE RARE_NAME COMMON_NAME [--no-peers] [--no-build]

With --no-build, the tree's index in the usual cache folder is used, and ten of the tree's files are touched.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil

from xreftui.analysis.analysis import Analysis
from xreftui.analysis.completion import Completer
from xreftui.checkout.paths.root import Checkout
from xreftui.index.index import Index
from xreftui.model.languages import language_of
from xreftui.model.question import Inquiry, Place, Question, Relation
from xreftui.source.source import C_GRAMMARS
from xreftui.store.store import Store

XREFTUI = [sys.executable, "-P", "-m", "xreftui"]


def watched(command, root):
    """Seconds, processor seconds, and the peak of the memory of all its processes."""
    start, peak, used = time.perf_counter(), 0, {}
    process = psutil.Popen(command, cwd=root, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
            used.update({each.pid: sum(each.cpu_times()[:2]) for each in family})
        time.sleep(0.1)
    assert process.returncode == 0
    return time.perf_counter() - start, sum(used.values()), peak


def build(label, command, root, output):
    seconds, processor, peak = watched(command, root)
    size = sum(file.stat().st_size for file in output.rglob("*") if file.is_file())
    print(f"{label}: {seconds:.1f} s, {processor:.0f} s of processor, {size / 1e6:,.0f} MB, peak {peak / 1e6:,.0f} MB")
    return seconds, size


def median(work, runs=5):
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def build_all(root, sources, scratch, peers):
    os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
    ours = build("xreftui --index", [*XREFTUI, "--index"], root, scratch / "cache")
    (names := scratch / "files").write_text("\n".join(sources))
    for label, command in (
        ("cscope", ["cscope", "-bqk", "-i", names, "-f", scratch / "cscope" / "out"]),
        ("gtags", ["gtags", "-f", names, scratch / "gtags"]),
    )[: 2 * peers]:
        (scratch / label).mkdir()
        theirs = build(label, command, root, scratch / label)
        print(f"  the index takes {ours[0] / theirs[0]:.2f}x its time and {ours[1] / theirs[1]:.2f}x its size")
        shutil.rmtree(scratch / label)


def ask(root, sources, rare, common):
    def run(*command):
        return lambda: subprocess.run(command, cwd=root, stdout=subprocess.DEVNULL, check=True)

    def report(label, work):
        rg, seconds = median(run("rg", "-nw", rare, "."), 3), median(work)
        print(f"{label}: {seconds:.3f} s, {seconds / rg:.2f}x rg's {rg:.2f} s", flush=True)

    def refresh():
        for path in sources[:: len(sources) // 10][:10]:
            os.utime(root / path, ns=((status := os.stat(root / path)).st_atime_ns, status.st_mtime_ns))
        run(*XREFTUI, "--index")()

    def load():
        store = Store()
        with closing(Index(Checkout(root))) as index:
            listing = store.add_listing("functions")
            for rows in index.functions("", Inquiry(patient=False)):
                store.append_functions(listing, rows)

    for name in (rare, common):
        report(f"-s {name} --print json", run(*XREFTUI, "-s", name, "--print", "json"))
    report("--functions --print functions, one name", run(*XREFTUI, "--functions", "-q", rare, "--print", "functions"))
    report("all functions into a store", load)
    report("--index after ten files changed", refresh)
    with closing(Index(Checkout(root))) as index:
        index.start()
        for key, relation in (("d", Relation.DEFINITIONS), ("r", Relation.RELATED)):
            question = Question((rare,), relation, Place(sources[0], 1, 1))
            report(f"the answer to {key}", lambda question=question: list(Analysis(index).answer(question, Inquiry())))
        completer = Completer(index)
        print(f"loading the names to complete: {median(completer.prepare, 1):.2f} s")
        for text in (rare, rare.replace("_", "")[::2]):
            keys = [
                median(lambda end=end, text=text: completer.complete(text[:end]), 1) for end in range(1, len(text) + 1)
            ]
            print(f"completing {text}: {statistics.mean(keys) * 1000:.0f} ms a key, at worst {max(keys) * 1000:.0f}")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    for name in ("tree", "rare", "common"):
        parser.add_argument(name)
    for flag in ("--no-peers", "--no-build"):
        parser.add_argument(flag, action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(arguments.tree).resolve()
        sources = [path for path in Checkout(root).files() if language_of(path).grammar in C_GRAMMARS]
        if not arguments.no_build:
            root = Path(shutil.copytree(root, Path(scratch, "tree"), symlinks=True))
            build_all(root, sources, Path(scratch), not arguments.no_peers)
        ask(root, sources, arguments.rare, arguments.common)


if __name__ == "__main__":
    main()
