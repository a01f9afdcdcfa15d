"""Finding a pathless listing's file: `python -m tests.bench.locate CORPUS_DIR [NEWER_LINUX]`.

First the five LLVM listings, each timed against one `rg -l` in the same run. Then, given a newer Linux, pastes cut at
random from the corpus's net/ and looked for in the newer one's, with and without their function names, and again
with their file taken away.
"""

import random
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from pathlib import Path

from tests.bench.anchor import c_files, functions
from tests.checkout.trees import place
from tests.conftest import PROJECT
from tests.listing.reading import rows_of
from xreftui.anchor.locate import locate
from xreftui.checkout.paths.root import Checkout
from xreftui.listing.parser import Parser
from xreftui.model.reference import Row

NEVER = threading.Event()
PASTES = 150


def fastest(work, *arguments, **options):
    times = []
    for _ in range(5):
        start = time.perf_counter()
        result = work(*arguments, **options)
        times.append(time.perf_counter() - start)
    return min(times), result


def llvm_listings(root):
    for listing in sorted((PROJECT.parent / "shared/listings/llvm").iterdir()):
        parser = Parser()
        batches = [*parser.feed(listing.read_bytes()), *parser.finish()]
        rows = rows_of(batches)
        symbol = listing.stem.split("-")[0]
        baseline, _ = fastest(subprocess.run, ["rg", "--no-config", "-l", symbol, root], capture_output=True)
        seconds, found = fastest(locate, Checkout(root), rows, NEVER)
        placements = place(root, found.leader, rows, [symbol]) if found.leader else []
        statuses = Counter(placement.status.label for placement in placements)
        print(f"{listing.name}: {found.leader}, {seconds / baseline:.1f}x rg -l, {dict(statuses)}")


def pastes(root):
    """The rows of one identifier that stands on 4 to 40 lines of a file."""
    chance = random.Random(1)
    names = functions(root, "net")
    for path in chance.sample(c_files(root, "net"), PASTES):
        rows = defaultdict(list)
        for line, text in enumerate((root / path).read_bytes().split(b"\n"), 1):
            for word in set(re.findall(rb"[A-Za-z_]\w{3,}", text)):
                rows[word].append(Row(None, line, text.rstrip(), names[path].get(line)))
        if words := sorted(word for word in rows if 4 <= len(rows[word]) <= 40):
            yield path.removeprefix("net/"), rows[chance.choice(words)]


def verdict(found, path):
    if found.leader:
        return "right" if found.leader == path else "wrong"
    return "offered" if path in [candidate.path for candidate in found.candidates] else "no leader"


def other_revision(old, new):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(shutil.copytree(new / "net", f"{scratch}/net"))
        counts = defaultdict(Counter)
        for path, rows in pastes(old):
            if (root / path).exists():
                forms = {"with functions": rows, "text only": [row._replace(function=None) for row in rows]}
                for state in ("present", "absent"):
                    for form, listing in forms.items():
                        counts[form, state][verdict(locate(Checkout(root), listing, NEVER), path)] += 1
                    (root / path).unlink(missing_ok=True)
                shutil.copy(new / "net" / path, root / path)
    for (form, state), count in counts.items():
        print(f"{form}, file {state}: {dict(count)}")


def main(corpus, newer=None):
    llvm_listings(Path(corpus, "llvm").resolve())
    if newer:
        other_revision(Path(corpus, "linux"), Path(newer))


if __name__ == "__main__":
    main(*sys.argv[1:])
