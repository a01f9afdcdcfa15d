"""Mean reciprocal rank of the intended name, against `fzf --filter` over the same names.

usage: python -m tests.bench.ranking CORPUS [SEED]
"""

import random
import re
import statistics
import subprocess
import sys
from pathlib import Path

from tests.building import store_of_names
from xreftui.outline.view import Criteria, Viewer
from xreftui.query.language import parse

QUERIES = 150  # of each kind, for each set of names
WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+")


def initials(name, rng):
    return "".join(word[0] for word in WORD.findall(name))


def prefixes(name, rng):
    return "".join(word[: rng.randint(2, 4)] for word in WORD.findall(name)[: rng.randint(3, 5)])


def fragment(name, rng):
    length = rng.randint(6, 12)
    start = rng.randrange(max(len(name) - length, 0) + 1)
    return name[start : start + length]


def typo(name, rng):
    at, letter = rng.randrange(1, len(name) - 1), rng.choice("abcdefghijklmnopqrstuvwxyz")
    head, here, following, tail = name[:at], name[at], name[at + 1], name[at + 2 :]
    return head + rng.choice([following + here, following, letter + following, letter + here + following]) + tail


def names_in(corpus):
    linux = {row.split(b" ", 2)[1].decode() for row in (corpus / "struct.cscope").open("rb")}
    tags = ["ctags", "-R", "-x", "--sort=no", "--languages=C++", "--kinds-c++=f", "--_xformat=%N", "llvm"]
    llvm = set(subprocess.run(tags, cwd=corpus, capture_output=True, text=True, check=True).stdout.splitlines())
    return {
        source: sorted(name for name in names if re.fullmatch(r"\w+", name) and not name.startswith("__anon"))
        for source, names in (("Linux", linux), ("LLVM", llvm))
    }


def reciprocal_rank(order, wanted):
    return 1 / (order.index(wanted) + 1) if wanted in order else 0


def main(corpus, seed=1):
    totals = []
    for source, names in names_in(corpus).items():
        rng = random.Random(seed)
        rng.shuffle(names)
        viewer, listed = Viewer(store_of_names(names)), "\n".join(names).encode()
        wordy = [at for at, name in enumerate(names) if len(WORD.findall(name)) >= 3 and len(name) >= 8]
        for kind in (initials, prefixes, fragment, typo):
            ranks = []
            for at in rng.sample(wordy, QUERIES):
                query = kind(names[at], rng).lower()
                ours = viewer.view(Criteria(parse(query), near_misses=True)).outline.by_merit.tolist()
                theirs = subprocess.run([corpus / "bin/fzf", "--filter", query], input=listed, capture_output=True)
                ranks.append((reciprocal_rank(ours, at), reciprocal_rank(theirs.stdout.split(), names[at].encode())))
            totals += ranks
            report(f"{source} ({len(names):,} names), {kind.__name__}", ranks)
    report("overall", totals)


def report(what, ranks):
    ours, theirs = (statistics.mean(column) for column in zip(*ranks, strict=True))
    print(f"{what:36} xreftui {ours:.3f}  fzf {theirs:.3f}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), *map(int, sys.argv[2:]))
