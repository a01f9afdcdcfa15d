"""Resolves every use in a project that no compiler judges, and counts the outcomes.

python -m tests.bench.resolving PROJECT [--show unknown,candidates,outside,unread]

`unread` is a word in code that is defined somewhere in the project, and that the reader noted as no use or definition.
"""

import argparse
import re
import time
from collections import Counter
from pathlib import Path

from tests.bench.callers import texts_of
from tests.meaning.asking import resolver_of
from xreftui.model.reference import decode
from xreftui.source.source import Source


def outcomes(resolver, file, names):
    for at, use in enumerate(file.uses):
        found = resolver.resolve(file, at)
        state = (
            "certain"
            if found.certain
            else "unknown"
            if found.unknown
            else "candidates"
            if found.candidates
            else "outside"
        )
        if use.name in names:
            yield state, use.line, f"{use.name}: {found.because}"
    data = resolver.program.catalog.text(file.path)
    noted, source = {record.offset for record in (*file.uses, *file.syntax.definitions)}, Source(file.path, data)
    for word in re.finditer(rb"\w+", data):
        is_noted = word.start() in noted or word.start() - 1 in noted
        if not is_noted and decode(word[0]) in names and not source.literal_at(word.start()):
            yield "unread", data.count(b"\n", 0, word.start()) + 1, decode(word[0])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("--show", default="")
    arguments = parser.parse_args()
    texts, counts = texts_of(arguments.project.resolve()), Counter()
    resolver, start = resolver_of(texts), time.process_time()
    files = list(resolver.program.files_among(sorted(texts), ""))
    read = time.process_time()
    names = {entity.name for file in files for entity in map(file.entity, file.syntax.items()) if not entity.is_local}
    for file in files:
        for state, line, what in outcomes(resolver, file, names):
            counts[state] += 1
            if state in arguments.show.split(","):
                text = decode(texts[file.path].split(b"\n")[line - 1].strip()[:100])
                print(state, f"{file.path}:{line}", what, text, sep="\t")
    print(
        f"{len(files)} files read in {read - start:.1f} s, resolved in {time.process_time() - read:.1f} s:",
        dict(counts),
    )


if __name__ == "__main__":
    main()
