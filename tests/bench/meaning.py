"""Callers against a compiler's: the true calls that are found and certain, and the certain ones that are true.

python -m tests.bench.meaning linux TREE BUILD   (make O=BUILD defconfig prepare)
python -m tests.bench.meaning llvm TREE UNPACKED (Debian's llvm-19-dev and libclang-common-19-dev, by dpkg-deb -x)
python -m tests.bench.meaning python TREE

Files are drawn by --seed from those that the compiler reads without an error. A true call is found if asking for the
callers of its callee would list it: each is judged as that search judges it, without reading all other files.
"""

import argparse
import pickle
import random
import re
from collections import Counter
from pathlib import Path

from tests.bench import compilers
from xreftui.checkout.paths.root import Checkout
from xreftui.index.index import Index
from xreftui.model.question import Inquiry
from xreftui.model.reference import Kind
from xreftui.navigate.calls.graph import Graph
from xreftui.navigate.meaning.entities import Sureness
from xreftui.navigate.meaning.linker import Linker
from xreftui.navigate.meaning.program import Program
from xreftui.syntax.tree import Sort, Trait

BUILT = re.compile(r"(?!arch/(?!x86)|arch/x86/(boot|um)|tools/|scripts/|samples/).*\.c")  # into an x86 kernel
KINDS = {
    "linux": (
        ("kernel/", "mm/", "fs/", "net/", "block/", "drivers/", "security/", "lib/", "arch/x86/", "sound/"),
        ".c",
    ),
    "llvm": (("lib/",), ".cpp"),
    "python": (("",), ".py"),
}


def truths(arguments, root):
    folders, ending = KINDS[arguments.kind]
    paths = [path for path in Checkout(root).files() if path.startswith(folders) and path.endswith(ending)]
    paths = [path for path in paths if 8_000 < (root / path).stat().st_size < 120_000]
    random.Random(arguments.seed).shuffle(paths)
    flags = {"linux": compilers.linux_flags, "llvm": compilers.llvm_flags}.get(arguments.kind, lambda *_: None)
    read, found = compilers.by_jedi if ending == ".py" else compilers.by_clang, {}
    turns = [[path for path in paths if path.startswith(folder)] for folder in folders]  # each folder in turn
    for path in (some[at] for at in range(len(paths)) for some in turns if at < len(some)):
        truth = read(root, path, flags(root, arguments.generated))
        if not truth.errors and len(truth.calls) >= 10:
            found[path] = truth
        if len(found) == arguments.files:
            break
    return found


def callees_of(linker, call, in_linux):
    """Our definitions for the compiler's callee. Of a function in another unit it has only seen a prototype."""
    named = linker.program.file(call.path).named(call.word)
    there = [one for one in named if one.first_line <= call.defined_at <= one.last_line and one.is_code]
    there = sorted(there, key=lambda one: abs(one.line - call.defined_at))[:1]
    if call.is_defined or not in_linux:
        return [each for one in there for each in linker.declared_by(one)]
    linked = [one for one in linker.program.named(call.word) if one.is_function and one.is_defined]
    return [one for one in linked if not one.has(Trait.STATIC) and BUILT.fullmatch(one.file.path)] or there


def is_shared(linker, call):
    owners = {
        one.scope[-1] for one in linker.program.named(call.word) if one.is_function and linker.scopes.is_member(one)
    }
    return call.owner not in ("", "#") and len(owners) > 1


def score(linker, path, truth, counts, show):
    file, graph, meant = linker.program.file(path), Graph(linker, Inquiry()), {}
    for call in truth.calls:
        targets = callees_of(linker, call, path.endswith(".c"))
        meant.setdefault((call.line, call.word), []).append((call, targets))
        if call.owner == "#":
            continue
        if not targets:
            counts["callee made by a macro"] += 1
            continue
        uses = [at for at in file.using(call.word) if file.use(at).line == call.line and not file.use(at).local]
        ties = [linker.tie(file, at, one) for at in uses for one in targets if graph.may_name(path, one)]
        is_found = any(ties)
        is_sure = any(tie and tie.is_certain for tie in ties)
        is_named = is_sure or any(tie and tie.overloads for tie in ties)
        for group in ("all", *["shared"] * (not path.endswith(".c") and is_shared(linker, call))):
            counts.update(
                {
                    (group, "true"): 1,
                    (group, "found"): is_found,
                    (group, "certain"): is_named,
                    (group, "overload"): is_sure,
                }
            )
        if not is_named:
            show(
                "possible" if is_found else "MISSED",
                file,
                call.line,
                call.word,
                targets[:2],
                [linker.resolver.meaning(file, at)[:2] for at in uses[:1]],
            )
    for at in (file.source.facts.uses["kind"] == Kind.CALL).nonzero()[0].tolist():
        use, meaning = file.use(at), linker.resolver.meaning(file, at)
        ours = [
            one
            for one in linker.kinship.targets(meaning, called=False)
            if one.is_code and one not in meaning.replacements
        ]
        true = meant.get((use.line, use.name), [])
        is_macro = all(one.sort is Sort.MACRO for one in ours) and all(call.owner == "#" for call, _ in true)
        if ours and not is_macro and meaning.sureness >= Sureness.OVERLOADS and (use.line, use.name) in truth.seen:
            is_right = any(set(targets) & set(ours) for _, targets in true)
            counts.update(
                {
                    "said certain": 1,
                    "right": is_right,
                    "of several configurations": is_right and len(ours) > 1 and meaning.sureness is Sureness.ONE,
                }
            )
            if not is_right:
                show("WRONG", file, use.line, use.name, ours[:2], [call[2:5] for call, _ in true])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("tree", type=Path)
    parser.add_argument("generated", type=Path, nargs="?")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--files", type=int, default=12)
    parser.add_argument("--keep", type=Path, help="a file that keeps the compiler's answers from one run to the next")
    parser.add_argument("--show", action="store_true", help="print each call that is missed, unsure or wrong")
    arguments = parser.parse_args()
    root, keep = arguments.tree.resolve(), arguments.keep
    found = pickle.loads(keep.read_bytes()) if keep and keep.exists() else truths(arguments, root)
    if keep:
        keep.write_bytes(pickle.dumps(found))

    def show(what, file, line, *more):
        if arguments.show:
            print(
                what, f"{file.path}:{line}", file.source.text_at(line).strip()[:90].decode(errors="replace"), "|", *more
            )

    (index := Index(Checkout(root))).complete(Inquiry())
    linker, counts = Linker(Program(index)), Counter()
    for path, truth in found.items():
        score(linker, path, truth, counts, show)
    print(f"{len(found)} files:", *found)
    for group in (group for group in ("all", "shared") if counts[group, "true"]):
        shares = (
            f"{what} {counts[group, what] / counts[group, 'true']:.1%}" for what in ("found", "certain", "overload")
        )
        print(f"{group}: {counts[group, 'true']} true calls;", ", ".join(shares))
    print(f"certain: {counts['said certain']}, of which true {counts['right'] / counts['said certain']:.1%}")
    print(*(f"{what}: {counts[what]}" for what in ("of several configurations", "callee made by a macro")), sep="; ")


if __name__ == "__main__":
    main()
