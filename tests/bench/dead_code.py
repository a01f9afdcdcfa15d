"""Deletes the functions that `--unreferenced` lists in a real project, and has its own compiler or tests judge.

python -m tests.bench.dead_code PROJECT 'CHECK COMMAND' [--under FOLDER]

PROJECT is a git repository, and is not changed. The check is a shell command that is run in a copy. All the claims are
deleted at once, each with the imports and exports that name it. If the check then fails, halves of them are put back
until the false ones are found.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.analysis.asking import rows, session_of

_EMPTY_IMPORT = re.compile(r"\s*from \S+ import\s*(#.*)?")


class Claim(NamedTuple):
    path: str
    name: str
    first_line: int
    last_line: int
    imports: tuple[tuple[str, int], ...]  # the paths and lines of those that name it


def claims_in(root, under):
    with session_of(root, "--unreferenced", root / under) as session:
        listed = list(session.store.references(np.arange(session.store.count)))
    for row in listed:
        place = f"{root / row.path}:{row.line}:{row.column}"
        is_importable = row.function == row.qualified_function and row.path.endswith((".py", ".js", ".ts"))
        imports = rows(root, "--at", place, fields="path line", query="is:import") if is_importable else []
        yield Claim(row.path, row.function, *row.function_lines, tuple(imports))


def delete(root, claims):
    """Lines are emptied and not removed, so that the others keep their numbers."""
    paths = {path for claim in claims for path in (claim.path, *dict(claim.imports))}
    texts = {path: (root / path).read_text().split("\n") for path in paths}
    for claim in claims:
        for path, line in claim.imports:
            rest = re.sub(rf"\b{claim.name}\b( as \w+)?\s*,?(?!.*\bimport\b)", "", texts[path][line - 1], count=1)
            texts[path][line - 1] = "" if _EMPTY_IMPORT.fullmatch(rest) else re.sub(r"^(from [^(]*),\s*$", r"\1", rest)
        lines = texts[claim.path]
        indent = re.match(r"\s*", lines[claim.first_line - 1])[0]
        lines[claim.first_line - 1 : claim.last_line] = [""] * (claim.last_line - claim.first_line + 1)
        lines[claim.first_line - 1] = f"{indent}pass" if claim.path.endswith(".py") else ""
    for path, lines in texts.items():
        (root / path).write_text("\n".join(lines))


def fault_without(root, command, claims):
    """What the check printed if it failed, and otherwise None."""
    subprocess.run(["git", "checkout", "-q", "."], cwd=root, check=True)
    delete(root, claims)
    done = subprocess.run(command, shell=True, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return done.stdout if done.returncode else None


def needed(passes_with, kept, suspects):
    """The fewest of `suspects` that must stay beside `kept`."""
    if passes_with(kept):
        return []
    if len(suspects) == 1:
        return suspects
    first, second = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
    of_second = needed(passes_with, kept + first, second)
    return needed(passes_with, kept + of_second, first) + of_second


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("check")
    parser.add_argument("--under", default="")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "copy")
        subprocess.run(["git", "clone", "-q", options.project, root], check=True)
        os.environ.update(XDG_CACHE_HOME=f"{scratch}/cache", XDG_STATE_HOME=f"{scratch}/state")
        claims, false = list(claims_in(root, options.under)), []
        print(f"{len(claims)} claims:", *(claim.name for claim in claims), flush=True)
        if fault := fault_without(root, options.check, claims):
            print(fault[-2000:], flush=True)
            if fault := fault_without(root, options.check, []):
                sys.exit(f"the check fails with nothing deleted:\n{fault[-2000:]}")

            def passes_with(kept):
                return not fault_without(root, options.check, [claim for claim in claims if claim not in kept])

            false = needed(passes_with, [], claims)
    for claim in false:
        print(f"false: {claim.path}:{claim.first_line} {claim.name}")
    print(f"{len(claims) - len(false)} of {len(claims)} claims are true")


if __name__ == "__main__":
    main()
