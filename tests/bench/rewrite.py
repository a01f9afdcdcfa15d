"""Replacing beside `sed -i`, and marking and --since beside the first release.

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

import psutil

from tests.conftest import PROJECT
from tests.e2e.terminal import PROGRAM, Terminal
from tests.rewrite.projects import read, rewriter, write
from xreftui.runtime.pace import start_collecting

RELEASE = "9f7e6c7"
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


def sources(work):
    if not (work / "release").exists():
        archive = subprocess.check_output(["git", "archive", "--prefix=release/", RELEASE, "xreftui"], cwd=PROJECT)
        subprocess.run(["tar", "x"], input=archive, cwd=work, check=True)
        subprocess.run([sys.executable, "-m", "compileall", "-q", work / "release"], check=True)
    return {"ours": PROJECT, "release": work / "release"}.items()


def beside_release(label, work, *arguments, runs=RUNS):
    times, printed = {"ours": [], "release": []}, set()
    for _ in range(runs):
        for name, source in sources(work):
            (marks := work / "run.marks").unlink(missing_ok=True)
            command = [sys.executable, "-m", "xreftui", "--no-root", "--marks", marks, *arguments]
            with timed(times[name]):
                printed.add(subprocess.check_output(command, cwd=source))
    assert len(printed) == 1
    report(label, **times)


def mark(corpus, work):
    with open(corpus / "struct.cscope", "rb") as rows:
        (work / "first").write_bytes(b"".join(islice(rows, 100_000)))
    beside_release("marking 100,000 rows, whole process", work, work / "first", "--mark", "done")
    times = {"ours": [], "release": []}
    for name, source in [*sources(work)] * RUNS:
        (marks := work / "run.marks").unlink(missing_ok=True)
        with Terminal(f"exec {PROGRAM} --no-root --marks {marks} {work / 'first'}", source) as terminal:
            terminal.expect("100,000 refs")
            terminal.read(1)
            process, start = psutil.Process(terminal.process.pid), time.perf_counter()
            used = sum(process.cpu_times()[:2])
            terminal.send(" ")
            terminal.expect("100,000 done")
            times[name].append((time.perf_counter() - start, sum(process.cpu_times()[:2]) - used))
    report("marking 100,000 rows on the screen, from the key to the count", **times)


def since(corpus, work):
    with open(corpus / "struct.cscope", "rb") as rows, open(work / "earlier", "wb") as earlier:
        earlier.writelines(row for at, row in enumerate(rows) if at % 100)
    arguments = corpus / "struct.cscope", "--since", work / "earlier", "-q", "is:new", "--print", "functions"
    beside_release("--since, every hundredth row new, whole process", work, *arguments, runs=1)


if __name__ == "__main__":
    start_collecting()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_STATE_HOME=folder, XDG_CACHE_HOME=folder)
        for part in (replace, small, mark, since):
            if part.__name__ in (sys.argv[2:] or [part.__name__]):
                part(Path(sys.argv[1]).resolve(), Path(folder))
