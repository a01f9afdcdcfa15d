"""Answers by name on the corpus, against Universal Ctags and ripgrep, with no index.

python -m tests.bench.relations CORPUS_DIR
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.bench.functions import ctags, ripgrep
from xreftui.analysis.analysis import Analysis
from xreftui.analysis.unreferenced import unreferenced
from xreftui.checkout.paths.root import Checkout
from xreftui.index.index import Index
from xreftui.model.question import Inquiry, Question, Relation

PLANTED = "ext4_planted_and_never_called"


def timed(batches):
    """The hits, and the seconds to the first and to the last."""
    start = time.perf_counter()
    hits, first = [], None
    for batch in batches:
        first = first or time.perf_counter() - start
        hits += batch
    return hits, first, time.perf_counter() - start


def ripgrep_seconds(root, word):
    start = time.perf_counter()
    ripgrep(root, word)
    return time.perf_counter() - start


def ask(root, name, relation):
    return timed(Analysis(Index(Checkout(root))).answer(Question((name,), relation), Inquiry(warn=print)))


def references(root, name):
    expected = {(path, line) for path, lines in ripgrep(root, name).items() for line in lines}
    rg = ripgrep_seconds(root, name)
    hits, first, whole = ask(root, name, Relation.REFERENCES)
    print(f"{name}: {len(hits):,} lines, the same as rg -nw: {expected == {(hit.path, hit.line) for hit in hits}}")
    print(f"  kinds: {dict(Counter(hit.kind.label for hit in hits))}")
    print(f"  against rg's {rg:.2f} s: first hit {first / rg:.1f}x, all {whole / rg:.0f}x")


def derived(root, name):
    direct = re.compile(rf"(^|,)\s*(\w*::)*{name}\s*(<|,|$)")
    tags = ctags(root, ripgrep(root, name), "--kinds-C++=cs", "--fields=+ni")
    classes = {(tag["path"], tag["line"]) for tag in tags if direct.search(str(tag.get("inherits", "")))}
    hits = {(hit.path, hit.line) for hit in ask(root, name, Relation.DERIVED)[0]}
    # The base may stand a few lines below the name of the class.
    pairs = {(one, hit) for one in classes for hit in hits if one[0] == hit[0] and 0 <= hit[1] - one[1] <= 4}
    missed, extra = classes - {one for one, _ in pairs}, hits - {hit for _, hit in pairs}
    print(f"derived from {name}: {len(classes) - len(missed)} of ctags' {len(classes)}, and {len(extra)} others")
    for label, places in (("missed", missed), ("other", extra)):
        for path, line in sorted(places)[:10]:
            print(f"  {label}: {path}:{line}")


def dead(corpus_root, under, scratch):
    """Plants a function in a copy of the tree."""
    root = Path(shutil.copytree(corpus_root, scratch / "tree", symlinks=True))
    with (root / under / "super.c").open("a") as file:
        file.write(f"\n/* {PLANTED} */\nint {PLANTED}(int n)\n{{\n\treturn n;\n}}\n")
    ripgrep(root, PLANTED)
    rg = ripgrep_seconds(root, PLANTED)
    hits, _, whole = timed(unreferenced(Index(Checkout(root)), under, Inquiry(warn=print)))
    names = sorted({hit.function.name for hit in hits})
    print(f"unreferenced in {under}: {len(hits)}, planted found: {PLANTED in names}, {whole / rg:.1f}x rg's {rg:.2f} s")
    print("every line that holds one of them:", flush=True)
    subprocess.run(["rg", "-nwF", "-f", "-", "."], input="\n".join(names).encode(), cwd=root, check=False)


if __name__ == "__main__":
    corpus = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        references(corpus / "llvm", "getRegInfo")
        derived(corpus / "llvm", "MachineFunctionPass")
        dead(corpus / "linux", "fs/ext4", Path(scratch))
