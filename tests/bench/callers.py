"""The callers of every function with two calls or more, against those that a compiler found.

python -m tests.bench.callers PROJECT TRUTH [--show missed,wrong,possible] [--causes]

TRUTH is what one of the programs in oracles/ printed for PROJECT. The unit is a line. A row with a `via` counts as
found, and as neither right nor wrong; a row at a place that the oracle does not know counts as nothing.
"""

import argparse
import time
from collections import Counter, defaultdict
from pathlib import Path

from tests.meaning.asking import findings, resolver_of
from xreftui.checkout.paths.root import Checkout
from xreftui.model.question import Place, Question, Relation
from xreftui.model.reference import Kind, decode

FIGURES = ("found", "certain", "right, of the certain", "right, of all listed")


def texts_of(root):
    files = {path: root / path for path in Checkout(root).files()}
    return {path: file.read_bytes() for path, file in files.items() if file.stat().st_size < 4 << 20}


def read_truth(text):
    """The functions by their places, the lines that call each, and the target of the call at each place."""
    functions, calls, sites = {}, defaultdict(set), {}
    for sort, path, line, column, name, *rest in (row.split("\t") for row in sorted(set(text.splitlines()))):
        place = Place(path, int(line), int(column))
        if sort == "D":
            functions[place] = name, rest[0]
        else:
            sites[place] = rest[3]
            if rest[0]:
                calls[Place(rest[0], int(rest[1]), int(rest[2]))].add(place)
    return functions, calls, sites


def judge(texts, truth):
    """Yields (verdict, function's label, path, line, finding) for each line that is listed, or that should be."""
    functions, calls, sites = read_truth(truth)
    resolver, lines = resolver_of(texts), {}

    def line_of(path, number):
        return (lines.get(path) or lines.setdefault(path, texts[path].split(b"\n")))[number - 1]

    for place, (name, label) in functions.items():
        if len(calls[place]) < 2 or place.path not in texts:
            continue
        in_bytes = len(decode(line_of(*place[:2]))[: place.column - 1].encode()) + 1
        question = Question((name.lstrip("#"),), Relation.CALLERS, place._replace(column=in_bytes))
        try:
            listed = {}
            for row in sorted(findings(resolver, question)[0], key=lambda row: row.match.rank):
                listed.setdefault((row.file.path, row.line), row)
        except AssertionError:
            listed = {}
        wanted = {call[:2] for call in calls[place]}
        for path, number in sorted(wanted | listed.keys()):
            row, is_true = listed.get((path, number)), (path, number) in wanted
            if row is None or (row.kind is not Kind.CALL and is_true):
                verdict = "missed" if row is None else "indirect"
            elif row.match.via:
                verdict = "indirect" if is_true else "other"
            elif is_true:
                verdict = "certain" if row.match.is_certain else "possible"
            elif Place(path, number, len(decode(line_of(path, number)[: row.column])) + 1) in sites:
                verdict = "wrong-certain" if row.match.is_certain else "wrong"
            else:
                verdict = "other"
            yield verdict, label, path, number, row


def figures(counts):
    true = counts["certain"] + counts["possible"] + counts["indirect"] + counts["missed"]
    right = counts["certain"] + counts["possible"]
    shares = [
        (true - counts["missed"], true),
        (counts["certain"], true),
        (counts["certain"], counts["certain"] + counts["wrong-certain"]),
        (right, right + counts["wrong"] + counts["wrong-certain"]),
    ]
    return {name: part / max(whole, 1) for name, (part, whole) in zip(FIGURES, shares, strict=True)}, true


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("truth", type=Path)
    parser.add_argument("--show", default="", help="verdicts: missed, wrong, wrong-certain, possible, indirect, other")
    parser.add_argument("--causes", action="store_true", help="count the rows that are possible by what is not known")
    arguments = parser.parse_args()
    texts, counts, causes = texts_of(arguments.project.resolve()), Counter(), Counter()
    start = time.process_time()
    for verdict, label, path, line, row in judge(texts, arguments.truth.read_text()):
        counts[verdict] += 1
        because = row.match.because if row else ""
        causes[verdict, because] += verdict in ("possible", "wrong")
        if verdict in arguments.show.split(","):
            text = decode(texts[path].split(b"\n")[line - 1].strip()[:100])
            print(verdict, label, f"{path}:{line}", because, text, sep="\t")
    for (verdict, because), count in causes.most_common(30) if arguments.causes else ():
        print(f"{count:6} {verdict}: {because}")
    shares, true = figures(counts)
    print(f"{true:,} true calls:", "; ".join(f"{name} {share:.2%}" for name, share in shares.items()))
    print(dict(counts), f"in {time.process_time() - start:.1f} s")


if __name__ == "__main__":
    main()
