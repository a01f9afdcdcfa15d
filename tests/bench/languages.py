"""How many of the functions that Universal Ctags finds in a project are found here, and how fast, by language.

python -m tests.bench.languages PROJECT_DIR ...
"""

import json
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from xreftui.model.languages import language_of
from xreftui.source.source import read_facts
from xreftui.syntax.tree import Sort

# Grammar -> ctags' language, and its kinds of function.
CTAGS = {
    "python": ("Python", "fm"),
    "java": ("Java", "m"),
    "rust": ("Rust", "fP"),
    "go": ("Go", "f"),
    "javascript": ("JavaScript", "fmgGS"),
    "typescript": ("TypeScript", "fmG"),
    "csharp": ("C#", "m"),
    "kotlin": ("Kotlin", "m"),
    "ruby": ("Ruby", "fS"),
    "php": ("PHP", "f"),
    "lua": ("Lua", "f"),
    "shell": ("Sh", "f"),
}
FEWEST = 50  # functions, for a language to be reported
SHOWN = 10


def tagged(root, paths, language, kinds):
    """The path, line and last word of each function to which the source gives a name."""
    options = [f"--language-force={language}", f"--kinds-{language}={kinds}", "--fields=+n", "--extras=-{anonymous}"]
    options.append("--languages=-RSpec")  # its descriptions are given as Ruby's tags
    command = ["ctags", "--output-format=json", "--sort=no", *options, "-f", "-", "-L", "-"]
    tags = subprocess.run(command, cwd=root, input="\n".join(paths).encode(), capture_output=True, check=True).stdout
    found = {(tag["path"], tag["line"], last_word(tag["name"])) for tag in map(json.loads, tags.splitlines())}
    return sorted(tag for tag in found if not tag[2].startswith(("<", "anonymousFunction", "AnonymousFunction")))


def last_word(name):
    return name.replace("operator ", "operator").strip("`=# []\"'").replace(":", ".").rpartition(".")[2]


def compare(root, grammar, paths):
    expected = tagged(root, paths, *CTAGS[grammar])
    files = [(path, (root / path).read_bytes()) for path in paths]
    lines = {path: data.decode(errors="replace").split("\n") for path, data in files}
    if grammar == "kotlin":  # ctags takes the parameters of lambdas for methods
        expected = [tag for tag in expected if "fun " in lines[tag[0]][tag[1] - 1]]
    if len(expected) < FEWEST:
        return
    start = time.process_time()
    facts = read_facts(files)
    seconds = time.process_time() - start
    found = defaultdict(list)
    for path, one in zip(paths, facts, strict=True):
        for definition in map(one.definition, range(len(one.definitions))) if one else ():
            if definition.sort is Sort.FUNCTION:
                found[path, last_word(definition.name)].append(range(definition.first_line, definition.line + 2))
    missed = [tag for tag in expected if not any(tag[1] in head for head in found.get(tag[::2], ()))]
    kept, size = len(expected) - len(missed), sum(len(data) for _, data in files) / 1e6
    print(
        f"{root.name}, {grammar}: {kept:,} of {len(expected):,} ({kept / len(expected):.1%}), "
        f"{sum(map(len, found.values())):,} in all; {size:.1f} MB at {size / seconds:.1f} MB/s a core; "
        f"{sum(bool(one and one.broken) for one in facts)} of {len(files)} files have syntax errors"
    )
    for path, line, name in missed[:: len(missed) // SHOWN + 1]:
        print(f"  {path}:{line}: {name}: {lines[path][line - 1].strip()[:80]}")


if __name__ == "__main__":
    for root in map(Path, sys.argv[1:]):
        by_grammar = defaultdict(list)
        for path in sorted(root.rglob("*")):
            if path.is_file() and (grammar := language_of(path.name).grammar) in CTAGS:
                by_grammar[grammar].append(str(path.relative_to(root)))
        for grammar, paths in by_grammar.items():
            compare(root, grammar, paths)
