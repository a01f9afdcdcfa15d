"""methods_rust.py HTML: prints xreftui/languages/rust/methods.txt, from the `std` folder of Rust's documentation."""

import re
import sys
from collections import defaultdict
from pathlib import Path

METHOD = re.compile(r'<section id="method\.(\w+)[^"]*" class="method">(.*?)</section>(<span class="item-info">.{99})?')
RENAMED = {"slice": "Slice", "array": "Array", "pointer": "Pointer"}


def methods_in(page):
    """The stable inherent ones, each after the sign for how it takes `self`."""
    inherent = page.partition('<h2 id="implementations"')[2].partition('<h2 id="deref-')[0]
    for name, heading, note in METHOD.findall(inherent.partition('<h2 id="trait-implementations"')[0]):
        takes = re.search(r"\(\s*(&amp;)?(?:'\w+ )?(?:mut )?self\b(?!:)", re.sub("<[^>]*>", "", heading))
        if "stab unstable" not in note:
            yield ("::" if takes is None else "&" if takes[1] else "") + name


methods = defaultdict(set)
for path in Path(sys.argv[1]).rglob("*.html"):
    kind, name = path.name.split(".")[:2]
    if kind in ("struct", "enum", "union", "primitive") and "os" not in path.parts[-4:]:
        page = path.read_text(encoding="utf-8").replace("\n", " ")
        name = re.sub(r"^f\d+$", "Float", re.sub(r"^[iu](\d+|size)$", "Integer", RENAMED.get(name, name)))
        methods[name].update(methods_in(page))
print("The names of the stable inherent methods of the standard library's types, which hide those of any trait.")
print("`name` takes `self`, `&name` a reference to it, and `::name` neither. Types of one name are taken together.\n")
for name, names in sorted(methods.items()):
    if names:
        print(f"{name}:", *sorted(names, key=lambda spelling: (spelling.lstrip("&:"), spelling)))
