"""The language server once it is warm, beside one search by ripgrep. The tree's index has to be built.

python -m tests.bench.editor TREE FILE... [--edits N]

It asks for the definitions and the callers of seeded calls in the files, as they are and straight after an edit.
"""

import argparse
import random
import re
import subprocess
import time
from collections import Counter
from pathlib import Path

import psutil

from tests.serve.client import editor_of

CALL = re.compile(r"^\t.*?\b([a-z]\w+_\w+)\(")
PLACES = 20  # in each file
MOST_CALLERS = 500


def seconds(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def calls_in(path, text, rng):
    matches = ((number, CALL.search(line)) for number, line in enumerate(text.split("\n"), 1))
    places = [(path, number, match.start(1)) for number, match in matches if match]
    return rng.sample(places, min(PLACES, len(places)))


def edited(text, line, count):
    """With something typed at the end of a line."""
    lines = text.split("\n")
    lines[line - 1] += f" /* {count} */ (void)0;" if lines[line - 1].endswith(";") else f" /* {count} */"
    return "\n".join(lines)


def with_few_uses(root, places, texts):
    names = {place: re.match(r"\w+", texts[place[0]].split("\n")[place[1] - 1][place[2] :])[0] for place in places}
    search = ["rg", "-owI", *(f"-e{name}" for name in names.values()), "."]
    counts = Counter(subprocess.run(search, cwd=root, capture_output=True, text=True).stdout.split())
    return [place for place, name in names.items() if counts[name] < MOST_CALLERS]


def incoming(editor, place):
    items = editor.at("prepareCallHierarchy", *place) or ()
    return [call for item in items[:1] for call in editor.request("callHierarchy/incomingCalls", item=item)]


def report(label, times, ripgrep):
    ratios = sorted(time / ripgrep for time in times)
    print(
        f"{label}: median {ratios[len(ratios) // 2]:.3f}x, nine in ten {ratios[len(ratios) * 9 // 10]:.3f}x", flush=True
    )


def main(root, paths, edits):
    search = ["rg", "-nw", "mutex_lock", "."]
    ripgrep = min(seconds(lambda: subprocess.run(search, cwd=root, capture_output=True))[0] for _ in range(2))
    print(f"rg -nw: {ripgrep:.2f} s")
    texts, rng = {path: (root / path).read_text() for path in paths}, random.Random(0)
    places = [place for path, text in texts.items() for place in calls_in(path, text, rng)]
    with editor_of(root) as editor:
        for path, text in texts.items():
            editor.open(path, text)
        editor.at("definition", *places[0])

        def timed(ask, places, *, after_edit=False):
            for count, place in enumerate(places):
                if after_edit:
                    editor.change(place[0], edited(texts[place[0]], place[1], count))
                yield seconds(lambda place=place: ask(place))[0]

        def definition(place):
            return editor.at("definition", *place)

        report("definitions, each asked for the first time", timed(definition, places), ripgrep)
        report("definitions, straight after an edit", timed(definition, places, after_edit=True), ripgrep)
        few = with_few_uses(root, places[::2], texts)
        for label, after_edit in (("for the first time", False), ("again", False), ("straight after an edit", True)):
            times = timed(lambda place: incoming(editor, place), few, after_edit=after_edit)
            report(f"incoming calls of {len(few)} functions, {label}", times, ripgrep)
        for done in range(0, edits, step := max(edits // 5, 1)):
            sum(timed(definition, rng.choices(places, k=step), after_edit=True))
            print(f"after {done + step} edits: {psutil.Process().memory_info().rss >> 20} MB", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--edits", type=int, default=5000)
    arguments = parser.parse_args()
    main(arguments.tree.resolve(), arguments.files, arguments.edits)
