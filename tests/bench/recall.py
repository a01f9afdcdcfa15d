"""How many of the functions that Universal Ctags finds in C and C++ are in `--functions`.

python -m tests.bench.recall TREE [EVERY_NTH_FILE]

Left out are lambdas, and what ctags names after a macro: a name in capitals, or one that the tree `#define`s with
parameters and that is not found here as a function. A function counts as found if its name and line are the same.
"""

import re
import sys
from collections import Counter
from pathlib import Path

from tests.bench.functions import MACRO_NAME, ctags
from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.paths.search import search
from xreftui.index.index import Index
from xreftui.model.languages import language_of
from xreftui.model.question import Inquiry
from xreftui.source.source import C_GRAMMARS

SHOWN = 40


def spelling(name):
    return "operator" if re.match(r"operator\b", name) else name.replace(" ", "")


def main(root, step):
    checkout = Checkout(root)
    paths = [path for path in checkout.files() if language_of(path).grammar in C_GRAMMARS][::step]
    tags = ctags(root, paths, "--kinds-C=f", "--kinds-C++=f", "--fields=+n", "--extras=-{anonymous}")
    theirs = {(tag["path"], tag["line"], spelling(tag["name"])) for tag in tags if "line" in tag}
    theirs = {tag for tag in theirs if not MACRO_NAME.fullmatch(tag[2]) and not tag[2].startswith("__anon")}
    sources = Index(checkout).sources(paths, Inquiry(warn=print))
    ours = {(source.path, one.name_line, spelling(one.name)) for source in sources for one in source.functions}
    missed = theirs - ours
    lines = search(checkout, sorted({name for _, _, name in missed}), Inquiry().cancelled)
    macros = {
        found[1].decode()
        for _, hits in lines
        for _, text in hits
        if (found := re.match(rb"\s*#\s*define\s+(\w+)\(", text))
    }
    after_macros = {tag for tag in missed if tag[2] in macros}
    missed, total = missed - after_macros, len(theirs - after_macros)
    print(f"{root.name}: {total - len(missed):,} of {total:,} ({1 - len(missed) / total:.3%})")
    print(f"  left out, as named after a macro that is not in capitals: {len(after_macros):,}")
    extra = {one for one in ours - theirs if not MACRO_NAME.match(one[2]) and "(" not in one[2]}
    for label, places in (("missed", missed), ("only here", extra)):
        print(f"  {label}: {len(places):,}, most in {Counter(path for path, _, _ in places).most_common(3)}")
        for path, line, name in sorted(places)[:: len(places) // SHOWN + 1]:
            print(f"    {path}:{line} {name}: {checkout.read(path).splitlines()[line - 1].strip()[:90]}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1)
