"""Marks and comparison on real rows: `python -m tests.bench.marks CORPUS_DIR [accuracy|speed]`.

Accuracy: mark 1,000 `mutex_lock` rows of linux/fs, edit a copy of the sources, list them again, and check every row
against what was done to its line. Speed: times on the 2M-row listing, and how late a thread that stands for the
screen is woken meanwhile.
"""

import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from tests.checkout.trees import place
from tests.review.listings import absent, review, tidy
from xreftui.listing.parser import Parser
from xreftui.model.reference import Change, Mark
from xreftui.review.compare import compare
from xreftui.runtime.pace import Pace
from xreftui.store.store import Store

SYMBOL = "mutex_lock"


def parse(data):
    store, parser = Store(), Parser(None)
    listing = store.add_listing("listing")
    for start in range(0, len(data), 1 << 22):
        for batch in parser.feed(data[start : start + (1 << 22)]):
            store.append(listing, batch)
    for batch in parser.finish():
        store.append(listing, batch)
    listing.complete = True
    return store


def search(root, checkout):
    store = parse(subprocess.run(["grep", "-rnwI", SYMBOL, "."], cwd=root, capture_output=True, check=True).stdout)
    store.listings[0].symbols = (SYMBOL,)
    members = store.by_file()
    for file, path in enumerate(store.paths if checkout else ()):
        refs = members.of(file)
        store.place(file, path, refs, place(root, path, store.rows(refs), (SYMBOL,)))
    return store


def lines_of(store):
    return [(store.paths[store.file_of(ref)], int(store.line[ref])) for ref in range(store.count)]


def edit(source, target, listed, share):
    """Copy the listed files with lines inserted, and `share` each of their rows removed and changed."""
    rng, origins = random.Random(1), {}
    for path in sorted({path for path, _ in listed}):
        lines = []
        for number, line in enumerate((source / path).read_bytes().split(b"\n"), 1):
            if rng.random() < 0.1 and not (lines and lines[-1].endswith(b"\\")):
                lines.append(b"")
            luck = rng.random() if (path, number) in listed and b"mutex_lock(&" in line else 1
            if luck >= share:
                lines.append(line.replace(b"mutex_lock(&", b"mutex_lock(&up->") if luck < 2 * share else line)
                origins[path, len(lines)] = (path, number), luck < 2 * share
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        (target / path).write_bytes(b"\n".join(lines))
    return origins


def accuracy(corpus, work):
    source = corpus / "linux" / "fs"
    before = {checkout: search(source, checkout) for checkout in (False, True)}
    listed = lines_of(before[False])
    chosen = random.Random(0).sample(range(len(listed)), 1000)
    marked = {listed[ref] for ref in chosen}
    for checkout, store in before.items():
        review(store, work / f"{checkout}.marks").set_mark(np.array(chosen), Mark.DONE)
    print(f"{len(listed):,} rows, 1,000 marked")
    for share in (0, 0.05):
        origins = edit(source, work / "fs", set(listed), share)
        print(f"lines inserted; {share:.0%} of rows removed and {share:.0%} changed")
        for made, read in ((True, True), (True, False), (False, True), (False, False)):
            store = search(work / "fs", read)
            lost = absent(review(store, work / f"{made}.marks"))
            tally, wrong = Counter(), 0
            rows = [origins[line] for line in lines_of(store)]
            compare(store, before[made])
            for ref, (origin, changed) in enumerate(rows):
                wrong += (store.change[ref] == Change.NEW) != changed
                if origin in marked or store.mark[ref]:
                    was = ("changed" if changed else "kept") if origin in marked else "unmarked"
                    tally[f"{was}>{Mark(store.mark[ref]).label or 'todo'}"] += 1
            print(f"  checkout {made}>{read}: {dict(sorted(tally.items()))}, absent {lost}, misjudged as new {wrong}")
        shutil.rmtree(work / "fs")


@contextmanager
def timed(label, base):
    """Print the body's time, and the time that 2 ms of Python takes meanwhile in another thread."""
    delays, stop = [], threading.Event()

    def screen():
        while not stop.is_set():
            asked = time.perf_counter() + 0.01
            time.sleep(0.01)
            busy = time.thread_time() + 0.002
            while time.thread_time() < busy:
                pass
            delays.append(1000 * (time.perf_counter() - asked))

    thread = threading.Thread(target=screen)
    thread.start()
    start, cpu = time.perf_counter(), time.thread_time()
    yield
    start, cpu = time.perf_counter() - start, time.thread_time() - cpu
    stop.set()
    thread.join()
    frames = f"frame median {statistics.median(delays):.1f} ms, worst {max(delays):.0f} ms"
    print(f"{label}: {start:.3f} s, {cpu:.3f} s CPU, {cpu / base:.3f}x reading; {frames}")


def speed(corpus, work):
    data, path, start = (corpus / "struct.cscope").read_bytes(), work / "big.marks", time.thread_time()
    store = parse(data)
    base = time.thread_time() - start
    print(f"reading {store.count:,} rows: {base:.2f} s CPU")
    Pace.enabled = True
    with timed("idle", base):
        time.sleep(0.5)
    with timed("attach, no marks", base):
        opened = review(store, path)
    with timed("first mark", base):
        opened.set_mark(np.array([store.count - 1]), Mark.DONE)
    for label in ("mark 100,000", "undo", "mark 100,000 again"):
        with timed(label, base):
            opened.undo() if label == "undo" else opened.set_mark(np.arange(100_000), Mark.DONE)
    singles = []
    for ref in random.Random(0).sample(range(200_000), 200):
        start = time.perf_counter()
        opened.set_mark(np.array([ref]), Mark.FLAGGED)
        singles.append(1000 * (time.perf_counter() - start))
    print(f"one mark: median {statistics.median(singles):.1f} ms, worst {max(singles):.0f} ms")
    with timed("attach again", base):
        opened.attach()
    with timed("close", base):
        tidy(opened)
    del opened
    with timed(f"attach, {path.stat().st_size / 1e6:.0f} MB of marks", base):
        opened = review(store, path)
    del opened
    earlier = parse(b"\n".join(line for at, line in enumerate(data.split(b"\n")) if at % 100))
    with timed("compare, every hundredth row new", base):
        compare(store, earlier)
    print(
        {Change(change).label: count for change, count in enumerate(np.bincount(store.change[: store.count]).tolist())}
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for part in (accuracy, speed):
            if part.__name__ in (sys.argv[2:] or [part.__name__]):
                part(Path(sys.argv[1]), Path(folder))
