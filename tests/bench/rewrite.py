"""Replacing beside `sed -i`, and marking and --since beside loading alone.

python -m tests.bench.rewrite CORPUS [replace] [small] [mark] [since]
"""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from tests.rewrite.projects import read, rewriter, write
from xreftui.runtime.pace import start_collecting

FILES, RUNS = 5000, 3


def processor_seconds():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


@contextmanager
def timed(into):
    start = time.perf_counter(), processor_seconds()
    yield
    into.append((time.perf_counter() - start[0], processor_seconds() - start[1]))


def report(label, **times):
    """The first is ours."""
    (ours, *others) = [(name, *map(statistics.median, zip(*runs, strict=True))) for name, runs in times.items()]
    print(f"{label}: {ours[1]:.2f} s, {ours[2]:.2f} s of processor", flush=True)
    for name, wall, processor in others:
        print(f"  {name}: {wall:.2f} s, {processor:.2f} s; ours is {ours[1] / wall:.2f}x, {ours[2] / processor:.2f}x")


def beside_sed(root, work, runs):
    before, ours, sed = read(root), [], []
    for run in range(runs):
        with rewriter("--root", root, "-s", "kfree", "--marks", work / f"{root.name}{run}.marks") as user:
            user.session.marking.unwatch()
            with timed(ours):
                user.apply(plan := user.replacing("kfree", "release"))
                user.session.workspace.marks.tidy()
            after = read(root)
            user.undo()
        assert read(root) == before
        with timed(sed):
            subprocess.run(["sed", "-i", r"s/\bkfree\b/release/g", *before], cwd=root, check=True)
        unlike = sum(data != after[path] for path, data in read(root).items())
        write(root, before)
    report(f"replacing on {plan.size} ({unlike} files unlike sed's)", ours=ours, sed=sed)


def replace(corpus, work):
    """The first files of Linux that name `kfree`."""
    found = subprocess.check_output(["grep", "-rlw", "--include=*.c", "kfree", "."], cwd=corpus / "linux", text=True)
    for path in sorted(found.split())[:FILES]:
        (work / "linux" / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(corpus / "linux" / path, work / "linux" / path)
    beside_sed(work / "linux", work, runs=1)  # each needs a search of its own


def small(corpus, work):
    """Files of a few lines, where sed has least to do."""
    text = "".join(f"void f{at}(char *p)\n{{\n\tkfree(p + {at});\n}}\n" for at in range(4)).encode()
    beside_sed(write(work / "small", {f"d{at // 100}/f{at}.c": text for at in range(FILES)}), work, runs=1)


def beside_loading(label, work, listing, *arguments, keeps_marks=False):
    """The peer is a run that only reads the listing."""
    times, marks = {"ours": [], "loading alone": []}, work / "run.marks"
    command = [sys.executable, "-P", "-m", "xreftui", "--no-root", listing]
    for _ in range(RUNS):
        if not keeps_marks:
            marks.unlink(missing_ok=True)
        for name, flags in zip(
            times, (["--marks", marks, *arguments], ["-q", "is:done", "--print", "json"]), strict=True
        ):
            with timed(times[name]):
                subprocess.run([*command, *flags], stdout=subprocess.DEVNULL)
    report(label, **times)


def mark(corpus, work):
    with open(corpus / "struct.cscope", "rb") as rows:
        (work / "first").write_bytes(b"".join(islice(rows, 100_000)))
    beside_loading("marking 100,000 rows", work, work / "first", "--mark", "done")
    beside_loading("opening those marks", work, work / "first", "-q", "is:todo", "--print", "json", keeps_marks=True)


def since(corpus, work):
    with open(corpus / "struct.cscope", "rb") as rows, open(work / "earlier", "wb") as earlier:
        earlier.writelines(row for at, row in enumerate(rows) if at % 100)
    flags = "--since", work / "earlier", "-q", "is:new", "--print", "functions"
    beside_loading("--since, every hundredth row new", work, corpus / "struct.cscope", *flags)


if __name__ == "__main__":
    start_collecting()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_STATE_HOME=folder, XDG_CACHE_HOME=folder)
        for part in (replace, small, mark, since):
            if part.__name__ in (sys.argv[2:] or [part.__name__]):
                part(Path(sys.argv[1]).resolve(), Path(folder))
