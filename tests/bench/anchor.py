"""How well stale rows are placed: `python -m tests.bench.anchor CORPUS_DIR NEWER_LINUX [FOLDER [SYMBOL ...]]`.

Listings are made from FOLDER (net) of the corpus's Linux by cscope and by ripgrep, and placed in the newer tree. A
reference survives if `git diff --histogram` leaves its line unchanged, in a function of the same name by Universal
Ctags. It is placed if it is called exact or moved, and right if that is at the line the diff gives.
"""

import re
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from tests.checkout.trees import place
from xreftui.model.reference import Row, Status

SYMBOLS = ["mutex_lock", "spin_lock_bh", "rcu_read_lock", "kfree", "kfree_skb", "EINVAL", "list_for_each_entry", "len"]
HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


def output(command, folder, given=None):
    return subprocess.run(command, cwd=folder, input=given, capture_output=True).stdout


def c_files(root, folder):
    return sorted(str(path.relative_to(root)) for path in (root / folder).rglob("*.[ch]"))


def functions(root, folder):
    """Per file, the name of the function at each line."""
    command = ["ctags", "-L", "-", "-x", "--kinds-c=f", "--language-force=C", "--_xformat=%F\t%n\t%e\t%N"]
    names = defaultdict(dict)
    for tag in output(command, root, "\n".join(c_files(root, folder)).encode()).decode().splitlines():
        path, first, last, name = tag.split("\t")
        names[path].update(dict.fromkeys(range(int(first), int(last or first) + 1), name))
    return names


@cache
def unchanged_lines(old, new):
    """The new number of each line of `old` that the diff keeps."""
    if not new.is_file():
        return {}
    diff = output(["git", "diff", "--no-index", "--histogram", "-U0", old, new], "/")
    kept, line, shift = {}, 1, 0
    for hunk in HUNK.finditer(diff):
        removed, added = int(hunk[2] or 1), int(hunk[4] or 1)
        start = int(hunk[1]) + (removed == 0)
        kept.update((number, number + shift) for number in range(line, start))
        line, shift = start + removed, shift + added - removed
    kept.update((number, number + shift) for number in range(line, old.read_bytes().count(b"\n") + 2))
    return kept


def cscope_rows(root, database, symbol):
    for hit in output(["cscope", "-d", "-f", database, "-L", "-0", symbol], root).splitlines():
        path, function, line, text = hit.split(b" ", 3)
        yield Row(path.decode(), int(line), text.rstrip(), None if function == b"<global>" else function.decode())


def grep_rows(root, folder, symbol):
    for hit in output(["rg", "--no-config", "-nw", "-tc", symbol, folder], root).splitlines():
        path, line, text = hit.split(b":", 2)
        yield Row(path.decode(), int(line), text.rstrip())


def by_file(rows):
    files = defaultdict(list)
    for row in dict.fromkeys(rows):
        files[row.path].append(row)
    return files


def judge(old, new, names, rows, symbol):
    """Each row with its placement, and the line at which it survives or None."""
    old_names, new_names = names
    for path, listed in by_file(rows).items():
        kept = unchanged_lines(old / path, new / path)
        for row, placement in zip(listed, place(new, path, listed, [symbol]), strict=True):
            line, name = kept.get(row.line), old_names[path].get(row.line)
            yield row, placement, line if name and new_names[path].get(line) == name else None


def report(form, verdicts, names):
    count = Counter()
    for row, placement, line in verdicts:
        sure = placement.status in (Status.EXACT, Status.MOVED)
        if line:
            count.update(surviving=1, same=line == row.line, placed=sure, right=sure and placement.line == line)
        elif name := names[0][row.path].get(row.line):
            count[placement.status] += 1
            count["strayed"] += sure and names[1][row.path].get(placement.line) != name
    print(
        f"{form}: {count['surviving']:,} surviving, {count['same'] / count['surviving']:.1%} at the same line;",
        f"placed {count['placed'] / count['surviving']:.2%}, of which right {count['right'] / count['placed']:.3%}",
    )
    others = ", ".join(f"{count[status]:,} {status.label}" for status in Status if count[status])
    print(f"  not surviving: {others}; {count['strayed']:,} called exact or moved in a function of another name")


def main(corpus, newer, folder="net", *symbols):
    old, new = Path(corpus, "linux").resolve(), Path(newer).resolve()
    names = functions(old, folder), functions(new, folder)
    with tempfile.TemporaryDirectory() as scratch:
        database = f"{scratch}/cscope.out"
        output(["cscope", "-b", "-k", "-i", "-", "-f", database], old, "\n".join(c_files(old, folder)).encode())
        for form, rows_of, source in (("cscope", cscope_rows, database), ("grep", grep_rows, folder)):
            start = time.process_time()
            verdicts = [
                verdict
                for symbol in symbols or SYMBOLS
                for verdict in judge(old, new, names, rows_of(old, source, symbol), symbol)
            ]
            report(form, verdicts, names)
            print(f"  {len(verdicts):,} rows in {time.process_time() - start:.0f} s of CPU time")


if __name__ == "__main__":
    main(*sys.argv[1:])
