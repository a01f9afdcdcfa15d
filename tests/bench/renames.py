"""Renames seeded symbols of a real project, one at a time, and has the project's own compiler or tests judge each.

python -m tests.bench.renames PROJECT 'CHECK COMMAND' [--seed N] [--count N] [--under FOLDER] [-- XREFTUI ARGUMENTS]

The check is a shell command that is run in a copy of the project. The exit status is 1 if any rename broke it.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from tests.building import xreftui
from xreftui.analysis.places import character
from xreftui.checkout.paths.root import Checkout
from xreftui.model.reference import Kind
from xreftui.source.source import Source
from xreftui.syntax.tree import Access, Trait


def definitions(source):
    """Each with its kind of symbol, its name, its line and its column in bytes."""
    facts = source.facts
    for definition in map(facts.definition, range(len(facts.definitions))):
        kind = "method" if bool(definition.traits & Trait.METHOD) else definition.sort.name.lower()
        yield kind, definition.name, definition.line, definition.column
    for use in map(facts.use, range(len(facts.uses))):
        if use.local and use.kind in (Kind.DEFINITION, Kind.DECLARATION):
            yield "local" if use.access is Access.WRITE else "parameter", use.name, use.line, use.column


def seeded_symbols(root, under, seed, count):
    """The kinds take turns, so that the rare ones are tried too."""
    by_kind = defaultdict(list)
    for path in sorted(path for path in Checkout(root).files() if path.startswith(under)):
        source = Source(path, (root / path).read_bytes())
        for kind, name, line, column in definitions(source):
            if name.isidentifier():
                by_kind[kind].append((kind, name, f"{path}:{line}:{character(source, line, column)}"))
    chooser, kinds = random.Random(seed), sorted(by_kind)
    for kind in kinds:
        chooser.shuffle(by_kind[kind])
    turns = [(turn, symbol) for kind in kinds for turn, symbol in enumerate(by_kind[kind])]
    return [symbol for _, symbol in sorted(turns)[:count]]


def contents(root):
    return {path: (root / path).read_bytes() for path in Checkout(root).files()}


def check(command, root):
    """What the command printed if it failed, and otherwise None."""
    done = subprocess.run(command, shell=True, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return done.stdout if done.returncode else None


def rename(root, command, name, place, more):
    """The outcome, and what was said of it. The project is left as it was."""
    before = contents(root)
    new_name = name + ("_RENAMED" if name.isupper() else "Renamed")
    done = xreftui("--root", root, "--at", place, "--replace", new_name, "--write", *more, cwd=root)
    is_untouched = contents(root) == before
    if done.returncode == 2 and is_untouched and "nothing was changed" in done.stderr:
        return "refused", done.stderr
    failure = check(command, root) if done.returncode == 0 and not is_untouched else f"no rename: {done.stderr}"
    for path, data in before.items():
        if not (root / path).exists() or (root / path).read_bytes() != data:
            (root / path).write_bytes(data)
    return ("passed", done.stderr) if failure is None else ("broke", failure)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("check")
    parser.add_argument("more", nargs="*", help="further arguments for each rename")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--under", default="", help="choose symbols that are defined in this folder")
    arguments = parser.parse_intermixed_args() if "--" not in sys.argv else parser.parse_args()
    outcomes = Counter(passed=0, refused=0, broke=0)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_STATE_HOME=folder, XDG_CACHE_HOME=folder, PYTHONDONTWRITEBYTECODE="1")
        root = Path(shutil.copytree(arguments.project, Path(folder, "project"), symlinks=True))
        if (failure := check(arguments.check, root)) is not None:
            sys.exit(f"the check fails before any rename:\n{failure}")
        for kind, name, place in seeded_symbols(root, arguments.under, arguments.seed, arguments.count):
            outcome, said = rename(root, arguments.check, name, place, arguments.more)
            outcomes[outcome] += 1
            print(f"{outcome:8}{kind:11}{name} at {place}", flush=True)
            causes = [line for line in said.splitlines() if re.match(r"xreftui: (left \S+:\d+:|nothing was)", line)]
            shown = {"passed": [], "refused": causes[:1], "broke": said.splitlines()[-12:]}[outcome]
            for line in shown:
                print(f"        {line}")
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()))
    return 1 if outcomes["broke"] else 0


if __name__ == "__main__":
    sys.exit(main())
