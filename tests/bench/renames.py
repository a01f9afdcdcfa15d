"""Renames seeded symbols of every kind in a real project, and has the project's own compiler or tests judge.

python -m tests.bench.renames PROJECT 'CHECK COMMAND' [--seed N] [--count N] [--under REGEX]

The check is a shell command that is run in a copy of the project. Renames are worked out one by one, with the
defaults, and are checked together; a set that fails is halved until the culprits are found. The exit status is 1 if
any rename broke the check.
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
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from tests.rewrite.applying import independent_batches, new_name, renamed
from xreftui.analysis.contexts import Need
from xreftui.checkout.paths.root import Checkout
from xreftui.languages.table import conventions_of
from xreftui.model.question import Inquiry, Place, Question, Relation
from xreftui.session.workspace import Workspace
from xreftui.syntax.tree import Sort, Trait

NO_SYMBOLS = (Sort.OTHER, Sort.IMPORT, Sort.EXTENSION, Sort.MODULE, Sort.NAMESPACE)
FIXED = re.compile("calls it by itself|look for this name|it overrides a method outside|it implements `")


class Seed(NamedTuple):
    kind: str
    word: str
    place: Place

    def __str__(self):
        return f"{self.kind:15}{self.word} at {':'.join(map(str, self.place))}"


def kind_of(entity):
    if entity.is_function and (entity.is_member or entity.has(Trait.METHOD)):
        return "method"
    return "local" if entity.sort is Sort.VARIABLE and entity.is_local else entity.sort.name.lower()


def seeds(context, under, seed, count):
    """The kinds take turns, so that the rare ones are tried too."""
    by_kind = defaultdict(list)
    paths = sorted(path for path in context.program.paths if re.match(under, path))
    for file in context.program.files_among(paths, ""):
        words = dict.fromkeys(re.findall(r"\w+", context.catalog.text(file.path).decode(errors="replace")))
        for entity in (entity for word in words for entity in file.named(word)):
            is_named = entity.name.isidentifier() and entity.name not in conventions_of(file.path).keywords.split()
            if is_named and entity.sort not in NO_SYMBOLS and not entity.has(Trait.UNSPELLED | Trait.CONSTRUCTOR):
                _, *place = context.symbol(entity)
                by_kind[kind_of(entity)].append(Seed(kind_of(entity), entity.name, Place(*place)))
    chooser = random.Random(seed)
    for kind in sorted(by_kind):
        chooser.shuffle(by_kind[kind])
    turns = [turn for symbols in by_kind.values() for turn in enumerate(symbols)]
    return [symbol for _, symbol in sorted(turns)[:count]]


def work_out(root, arguments):
    """The rename of each seeded symbol."""
    with closing(Workspace()) as workspace:
        analysis, renames = workspace.analysis_of(Checkout(root)), {}
        with analysis.context(Inquiry(), Need.WHOLE) as context:
            chosen = seeds(context, arguments.under, arguments.seed, arguments.count)
        for number, seed in enumerate(chosen):
            question = Question((seed.word,), Relation.REFERENCES, seed.place)
            renames[seed] = analysis.rename(question, new_name(seed.word, number), Inquiry())
            if renames[seed].refusal:
                print(f"refused {seed}\n        {renames[seed].refusal}", flush=True)
    return renames


class Judge:
    def __init__(self, root, command, renames):
        self._root, self._command, self._renames = root, command, renames

    def failure(self, batch):
        """What the check prints if it fails after those renames, and otherwise None."""
        renames = [(seed.word, self._renames[seed]) for seed in batch]
        paths = {place.path for _, rename in renames for place, _ in rename.changes}
        paths |= {move.path for _, rename in renames for move in rename.moves}
        before = {path: (self._root / path).read_bytes().decode(errors="surrogateescape") for path in paths}
        after = renamed(before, renames)
        self._replace(before, after)
        done = subprocess.run(f"exec 2>&1; {self._command}", shell=True, cwd=self._root, stdout=subprocess.PIPE)
        self._replace(after, before)
        return done.stdout.decode(errors="replace") if done.returncode else None

    def culprits(self, batch):
        """Prints them too. Where only the whole of a batch fails, all of it is blamed."""
        if (failure := self.failure(batch)) is None:
            return []
        half = len(batch) // 2
        within = self.culprits(batch[:half]) + self.culprits(batch[half:]) if half else []
        if not within:
            print(*(f"broke   {seed}" for seed in batch), *failure.splitlines()[:12], sep="\n        ", flush=True)
        return within or batch

    def _replace(self, old, new):
        for path in old.keys() - new.keys():
            (self._root / path).unlink()
        for path, text in new.items():
            (self._root / path).write_bytes(text.encode(errors="surrogateescape"))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("check")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--under", default="", help="choose among the files whose paths begin so")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_STATE_HOME=folder, XDG_CACHE_HOME=folder, PYTHONDONTWRITEBYTECODE="1")
        root = Path(shutil.copytree(arguments.project, Path(folder, "project"), symlinks=True))
        if (failure := Judge(root, arguments.check, {}).failure([])) is not None:
            sys.exit(f"the check fails before any rename:\n{failure}")
        renames = work_out(root, arguments)
        made = {seed: rename for seed, rename in renames.items() if not rename.refusal}
        judge = Judge(root, arguments.check, made)
        broken = [seed for batch in independent_batches(made) for seed in judge.culprits(batch)]
    print(", ".join(f"{count} {kind}" for kind, count in sorted(Counter(seed.kind for seed in renames).items())))
    refused, fixed = len(renames) - len(made), sum(bool(FIXED.search(rename.refusal)) for rename in renames.values())
    print(f"{len(made) - len(broken)} passed, {refused} refused ({fixed} must keep the name), {len(broken)} broke")
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
