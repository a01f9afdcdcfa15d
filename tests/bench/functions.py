"""How often the inferred enclosing function is the one that Universal Ctags reports.

python -m tests.bench.functions CORPUS_DIR [TREE:WORD ...]
"""

import json
import re
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from xreftui.source.source import Source

CASES = ("linux:mutex_lock", "llvm:getReg")
MACRO_NAME = re.compile(r"_*[A-Z][A-Z0-9_]+")
SHOWN = 15


def ripgrep(root, word):
    """Path -> the lines that hold `word`."""
    found = subprocess.run(["rg", "-nwF0", "--", word, "."], cwd=root, capture_output=True, check=False).stdout
    lines = defaultdict(list)
    for row in found.split(b"\n")[:-1]:
        path, _, rest = row.partition(b"\0")
        lines[path.decode().removeprefix("./")].append(int(rest.split(b":")[0]))
    return lines


def ctags(root, paths, *options):
    command = ["ctags", "--output-format=json", "--sort=no", "--languages=C,C++", *options, "-f", "-", "-L", "-"]
    tags = subprocess.run(command, cwd=root, input="\n".join(paths).encode(), capture_output=True, check=True).stdout
    return [json.loads(tag) for tag in tags.splitlines()]


def compare(root, word):
    lines = ripgrep(root, word)
    spans = defaultdict(list)
    start = time.perf_counter()
    tags = ctags(root, lines, "--kinds-C=f", "--kinds-C++=f", "--fields=+ne", "--extras=-{anonymous}")
    ctags_seconds = time.perf_counter() - start
    for tag in tags:
        if "end" in tag and not tag["name"].startswith("__anon"):
            spans[tag["path"]].append((tag["line"], tag["end"], tag["name"]))
    placed, differing, seconds, size = 0, [], 0.0, 0
    for path in spans:
        data = (root / path).read_bytes()
        source = Source(path, data)
        start = time.process_time()
        found = [(line, source.function_at(line), source.kind_at(line, [word])) for line in lines[path]]
        seconds += time.process_time() - start
        size += len(data)
        for line, function, _ in found:
            expected = max((span for span in spans[path] if span[0] <= line <= span[1]), default=None)
            if expected and not MACRO_NAME.fullmatch(expected[2]):
                placed += 1
                if not function or function.name.replace(" ", "") != expected[2].replace(" ", ""):
                    differing.append(f"  {path}:{line}: ctags {expected[2]}, here {function and function.qualified}")
    agreed = placed - len(differing)
    print(f"{word} in {root.name}: {agreed:,} of {placed:,} agree ({agreed / placed:.3%})")
    print(f"  functions and kinds: {size / seconds / 1e6:.1f} MB/s a core, {seconds / ctags_seconds:.2f}x ctags' time")
    for row in differing[:: len(differing) // SHOWN + 1]:
        print(row)


if __name__ == "__main__":
    for case in sys.argv[2:] or CASES:
        tree, word = case.split(":")
        compare(Path(sys.argv[1]) / tree, word)
