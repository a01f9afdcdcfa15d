"""The callers in C and C++ against libclang's: the true calls that are found and certain, and the false ones.

python -m tests.bench.meaning linux TREE BUILD   (make O=BUILD defconfig prepare)
python -m tests.bench.meaning llvm TREE UNPACKED (Debian's llvm-19-dev and libclang-common-19-dev, by dpkg-deb -x)
python -m tests.bench.meaning other TREE 'FLAGS'   (the compiler's, in one argument, with {} for the tree)

Files are drawn by --seed from those that the compiler reads without an error. A true call is found if asking for the
callers of its callee would list it: each is judged as that search judges it, without reading all other files.
"""

import argparse
import pickle
import random
import re
import time
from collections import Counter
from pathlib import Path

from tests.bench import compilers
from xreftui.analysis.catalogs import IndexCatalog
from xreftui.analysis.context import new_resolver
from xreftui.checkout.paths.root import Checkout
from xreftui.index.index import Index
from xreftui.model.question import Inquiry
from xreftui.semantics.matching import match
from xreftui.semantics.symbols import definitions_of, symbol_of, with_declarations
from xreftui.semantics.usages import files_to_search
from xreftui.syntax.tree import Sort, Trait

BUILT = re.compile(r"(?!arch/(?!x86)|arch/x86/(boot|um)|tools/|scripts/|samples/).*\.c")  # into an x86 kernel
LINUX = ("kernel/", "mm/", "fs/", "net/", "block/", "drivers/", "security/", "lib/", "arch/x86/", "sound/")
KINDS = {
    "linux": (LINUX, (".c",), compilers.linux_flags),
    "llvm": (("lib/",), (".cpp",), compilers.llvm_flags),
    "other": (("",), (".c", ".cc", ".cpp"), compilers.given_flags),
}


def indexed_resolver(root):
    (index := Index(Checkout(root))).complete(Inquiry())
    return new_resolver(IndexCatalog(index))


def truths(arguments, root):
    folders, endings, flags = KINDS[arguments.kind]
    paths = [path for path in Checkout(root).files() if path.startswith(folders) and path.endswith(endings)]
    paths = [path for path in paths if 8_000 < (root / path).stat().st_size < 120_000]
    random.Random(arguments.seed).shuffle(paths)
    by_path = {}
    turns = [[path for path in paths if path.startswith(folder)] for folder in folders]  # each folder in turn
    for path in (some[at] for at in range(len(paths)) for some in turns if at < len(some)):
        truth = compilers.by_clang(root, path, flags(root, arguments.generated))
        if not truth.errors and len(truth.calls) >= 10:
            by_path[path] = truth
        if len(by_path) == arguments.files:
            break
    return by_path


class Judge:
    def __init__(self, resolver, is_linux, shows):
        self.resolver, self.program, self.is_linux, self.shows = resolver, resolver.program, is_linux, shows
        self.counts = Counter()

    def callees(self, asking, call):
        """Our definitions for the compiler's callee. Of a function in another unit it has only seen a prototype."""
        file = self.program.file(call.path)
        there = self.defined_at(file.named(call.word) if file else [], call)
        there = there or self.defined_at(
            self.resolver.rules(asking).macros.generated.in_file(file, call.word, True) if file else [], call
        )
        if call.is_defined or not self.is_linux:
            return definitions_of(self.resolver, there)
        functions = [entity for entity in self.program.definitions(call.word, "c") if entity.is_function]
        linked = [entity for entity in functions if not entity.has(Trait.STATIC | Trait.DECLARATION)]
        return [entity for entity in linked if BUILT.fullmatch(entity.file.path)] or there

    def defined_at(self, namesakes, call):
        code = [entity for entity in namesakes if entity.is_code and entity.file.path == call.path]
        there = [e for e in code if e.definition.first_line <= call.defined_at <= e.definition.last_line]
        nearest = sorted(there, key=lambda entity: abs(entity.definition.line - call.defined_at))[:1]
        return [entity for entity in there if entity.definition.line == nearest[0].definition.line]  # a macro's several

    def is_shared(self, call):
        """Whether it is a method whose name another class has too."""
        methods = [entity for entity in self.program.definitions(call.word, "c") if entity.has(Trait.METHOD)]
        return call.owner not in ("", "#") and len({method.parent.name for method in methods if method.parent}) > 1

    def matches(self, file, call, targets):
        resolver = self.resolver
        uses = [at for at in file.syntax.using(call.word) if file.uses[at].line == call.line]
        targets = [
            e for e in with_declarations(resolver, targets) if file.path in files_to_search(resolver, e, call.word)
        ]
        pairs = ((at, target) for at in uses for target in targets)
        judged = [match(resolver, file, file.uses[at], resolver.resolve(file, at), target) for at, target in pairs]
        return list(filter(None, judged)), [resolver.resolve(file, at) for at in uses]

    def score_true_call(self, file, call, targets):
        if not targets:
            self.counts["callee not found"] += 1
            self.show("NO CALLEE", file, call.line, call.word, f"{call.path}:{call.defined_at}")
            return
        matches, resolutions = self.matches(file, call, targets)
        is_sure = any(found.is_certain for found in matches)
        is_named = is_sure or any(found.overloads for found in matches)
        for group in ("all", *["shared"] * self.is_shared(call)):
            verdicts = {"true": True, "found": bool(matches), "certain": is_named, "overload": is_sure}
            self.counts.update({(group, what): int(verdict) for what, verdict in verdicts.items()})
        if not is_sure:
            said = [(way.entities[:3], way.because) for way in resolutions[:1]]
            verdict = "overload" if is_named else "possible" if matches else "MISSED"
            self.show(verdict, file, call.line, call.word, targets[:2], *said)

    def score_certain_call(self, file, at, true_calls):
        use, resolution = file.uses[at], self.resolver.resolve(file, at)
        named = resolution.candidates if resolution.are_overloads else resolution.certain
        ours = [entity for entity in named if entity.is_code and not entity.file.is_prelude]
        is_macro = all(e.sort is Sort.MACRO for e in ours) and all(call.owner == "#" for call, _ in true_calls)
        if not ours or is_macro or any(not targets for _, targets in true_calls):
            return
        ours = {part for e in ours for part in (symbol_of(self.resolver, e) if e.is_member else [e])}
        is_right = any(ours.intersection(targets) for _, targets in true_calls)
        self.counts.update({"said certain": 1, "right": int(is_right)})
        if not is_right:
            self.show("WRONG", file, use.line, use.name, list(ours)[:2], [call[2:5] for call, _ in true_calls])

    def score(self, path, truth):
        file, by_place = self.program.file(path), {}
        for call in (call for call in truth.calls if not call.word.startswith("__builtin_")):
            targets = self.callees(file, call)
            by_place.setdefault((call.line, call.word), []).append((call, targets))
            if call.owner != "#":
                self.score_true_call(file, call, targets)
        for line, word in sorted(truth.seen):
            calls = [
                at
                for at in file.syntax.using(word)
                if file.uses[at].line == line and file.uses[at].arguments is not None
            ]
            true_calls = by_place.get((line, word), [])
            # Within a macro's arguments libclang tells of only one call of a name on a line.
            for at in calls if len(calls) == 1 or len(true_calls) > 1 else ():
                self.score_certain_call(file, at, true_calls)

    def score_made(self, made):
        """Some definitions that macros make in the files and their headers, each asked for by its name alone."""
        for name, path, line in made:
            file = self.program.file_with_macros
            namesakes = [*self.program.definitions(name, "c"), *self.resolver.rules(file).generated(name)]
            spans = ((e.definition.first_line, e.definition.last_line) for e in namesakes if e.file.path == path)
            is_found = any(first <= line <= last for first, last in spans)
            is_found = is_found or any(self.stands_at_include(entity, path) for entity in namesakes)
            self.counts.update({"made": 1, "made and found": int(is_found)})
            if not is_found and (there := self.program.file(path)):
                self.show("NOT MADE", there, line, name)

    def stands_at_include(self, entity, fragment):
        """What a list in a file of its own defines is placed at the line that includes the list."""
        file = self.program.file(entity.file.path)
        includes = self.resolver.rules(file).included(file) if file else ()
        return any(line == entity.definition.line and fragment in paths for line, _, paths in includes)

    def show(self, verdict, file, line, *more):
        if self.shows:
            text = self.program.catalog.text(file.path).split(b"\n")[line - 1].strip()[:90].decode(errors="replace")
            print(verdict, f"{file.path}:{line}", text, "|", *more)

    def report(self):
        counts = self.counts
        for group in (group for group in ("all", "shared") if counts[group, "true"]):
            total = counts[group, "true"]
            shares = (f"{what} {counts[group, what] / total:.1%}" for what in ("found", "certain", "overload"))
            print(f"{group}: {total} true calls;", ", ".join(shares))
        print(f"certain: {counts['said certain']}, of which true {counts['right'] / counts['said certain']:.1%}")
        if made := counts["made"]:
            print(f"defined by macros: {made}, of which found {counts['made and found'] / made:.1%}")
        print(f"callee not found: {counts['callee not found']}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("tree", type=Path)
    parser.add_argument("generated", nargs="?", default="")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--files", type=int, default=12)
    parser.add_argument("--made", type=int, default=0, help="how many definitions that macros make are sought")
    parser.add_argument("--keep", type=Path, help="a file that keeps the compiler's answers from one run to the next")
    parser.add_argument("--show", action="store_true", help="print each call that is missed, unsure or wrong")
    arguments = parser.parse_args()
    root, keep = arguments.tree.resolve(), arguments.keep
    by_path = pickle.loads(keep.read_bytes()) if keep and keep.exists() else truths(arguments, root)
    if keep:
        keep.write_bytes(pickle.dumps(by_path))
    judge = Judge(indexed_resolver(root), arguments.kind == "linux", arguments.show)
    start = time.process_time()
    for path, truth in by_path.items():
        judge.score(path, truth)
    made = sorted({definition for truth in by_path.values() for definition in truth.made})
    judge.score_made(random.Random(arguments.seed).sample(made, min(arguments.made, len(made))))
    print(f"{len(by_path)} files in {time.process_time() - start:.0f} s:", *by_path)
    judge.report()


if __name__ == "__main__":
    main()
