"""Breaks seeded functions of a real project, one at a time, and sees whether `--print tests` names the tests that fail.

python -m tests.bench.selection {python,java,go} PROJECT [--seed N] [--count N] [--under FOLDER] [--kept FILE]

PROJECT is a git repository, and is not changed. A function is broken by a first statement that throws. So that the
project is built only once, each such statement waits for its number in the variable BROKEN. Java needs JUnit's console
launcher, and the project's libraries, in CLASSPATH. `--kept` names a file that keeps the suite's results for next time.
"""

import argparse
import json
import os
import posixpath
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import tree_sitter
import tree_sitter_go
import tree_sitter_java
import tree_sitter_python

from tests.analysis.asking import rows, written
from xreftui.model.test_paths import is_test


class Function(NamedTuple):
    path: str
    start: int  # the offset of its first statement
    name: str


def run(command, folder, broken=-1, **variables):
    environment = os.environ | {"BROKEN": str(broken), **variables}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace")


def build(command, folder):
    if (done := run(command, folder)).returncode:
        sys.exit(done.stdout + done.stderr)


def cases_in(reports):
    """Of JUnit's XML: each case that ran, and whether it passed."""
    for case in (case for report in reports for case in ElementTree.parse(report).iter("testcase")):
        if case.find("skipped") is None:
            yield case, case.find("failure") is None and case.find("error") is None


class Python:
    grammar, ending, functions, shares_folder = tree_sitter_python, ".py", ("function_definition",), False

    def statement(self, number, indent):
        return f'assert __import__("os").environ["BROKEN"] != "{number}"\n{indent}'

    def build(self, root):
        pass

    def results(self, root, broken):
        options = "-q --tb=no -o addopts= -o junit_family=xunit1 --junitxml=report.xml --continue-on-collection-errors"
        (root / "report.xml").unlink(missing_ok=True)
        command = [sys.executable, "-m", "pytest", *options.split()]
        run(command, root, broken, PYTHONPATH=f"{root}:{root}/src", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
        for case, passed in cases_in(root.glob("report.xml")):
            parts = case.get("classname").split(".")
            paths = (("/".join(parts[:count]) + ".py", parts[count:]) for count in range(len(parts), 0, -1))
            if known := next(((path, classes) for path, classes in paths if (root / path).exists()), None):
                yield "::".join([known[0], *known[1], case.get("name").partition("[")[0]]), passed

    def place_of(self, test):
        return test.partition("::")[0]


class Java:
    grammar, ending, functions, shares_folder = tree_sitter_java, ".java", ("method_declaration",), True

    def statement(self, number, indent):
        return f'if ("{number}".equals(System.getenv("BROKEN"))) throw new Error();\n{indent}'

    def build(self, root):
        sources = [path for path in root.glob("src/*/java/**/*.java") if path.name != "module-info.java"]
        build(["javac", "-nowarn", "-proc:none", "-encoding", "UTF-8", "-d", "classes", *sources], root)

    def results(self, root, broken):
        launcher = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC org.junit.platform.console.ConsoleLauncher"
        options = "--scan-classpath classes --details none --reports-dir reports"
        classes = f"classes:src/main/resources:src/test/resources:{os.environ['CLASSPATH']}"
        run(["java", *launcher.split(), *options.split()], root, broken, CLASSPATH=classes)
        for case, passed in cases_in(root.glob("reports/*.xml")):
            yield "{}#{}".format(case.get("classname"), re.match(r"\w*", case.get("name"))[0]), passed

    def place_of(self, test):
        return "src/test/java/" + re.split("[#$]", test)[0].replace(".", "/") + ".java"


class Go:
    grammar, ending, shares_folder = tree_sitter_go, ".go", True
    functions = "function_declaration", "method_declaration"

    def statement(self, number, indent):
        return f'breakIf("{number}")\n{indent}'

    def build(self, root):
        helper = 'package {}\nimport "os"\nfunc breakIf(n string) {{ if os.Getenv("BROKEN") == n {{ panic(n) }} }}\n'
        listed = run(["go", "list", "-f", "{{.Name}} {{.Dir}}", "./..."], root).stdout.splitlines()
        packages = [line.split(" ", 1) for line in listed]
        for name, folder in packages:
            Path(folder, "break_if.go").write_text(helper.format(name))
        for _, folder in packages:
            build(["go", "test", "-vet=off", "-c", "-o", "suite.test"], folder)

    def results(self, root, broken):
        """A panic ends the whole program, so the tests that it kept from running are run again."""
        for suite in root.rglob("suite.test"):
            package = "." if suite.parent == root else f"./{suite.parent.relative_to(root)}"
            pending = run([suite, "-test.list", "^(Test|Example|Fuzz)"], suite.parent, broken).stdout.split()
            while pending:
                command = [suite, "-test.v", "-test.timeout=60s", "-test.run", f"^({'|'.join(pending)})$"]
                output = run(command, suite.parent, broken).stdout
                ended = {name: verdict for verdict, name in re.findall(r"--- (PASS|FAIL|SKIP): (\w+) ", output)}
                ended = ended or dict.fromkeys(re.findall(r"=== RUN +(\w+)", output)[:1] or pending, "FAIL")
                yield from ((f"{package} -run ^{name}$", verdict != "FAIL") for name, verdict in ended.items())
                pending = [name for name in pending if name not in ended]

    def place_of(self, test):
        return posixpath.normpath(test.split()[0] + "/_test.go")


def functions_in(language, root, path):
    """By tree-sitter alone, so that the sample does not depend on what xreftui reads."""
    parser = tree_sitter.Parser(tree_sitter.Language(language.grammar.language()))
    pending = [parser.parse((root / path).read_bytes()).root_node]
    for node in pending:
        pending += node.named_children
        body = node.child_by_field_name("body") if node.type in language.functions else None
        statements = [child for child in body.named_children if child.type != "comment"] if body else []
        statements = [s for s in statements if not s.text.lstrip(b"r").startswith(b'"""')]
        if statements and statements[0].start_point.row > node.child_by_field_name("name").start_point.row:
            yield Function(path, statements[0].start_byte, node.child_by_field_name("name").text.decode())


def break_function(language, root, function, number):
    text = (root / function.path).read_bytes()
    before, after = text[: function.start], text[function.start :]
    statement = language.statement(number, before.rpartition(b"\n")[2].decode())
    (root / function.path).write_bytes(before + statement.encode() + after)


def passing(language, root, broken):
    """A test with parameters passes if all its cases do."""
    results = list(language.results(root, broken))
    return {test for test, _ in results} - {test for test, passed in results if not passed}


def failures(language, root, functions):
    """The tests that pass as the project stands, and those of them that do not with each function broken."""
    for number, function in sorted(enumerate(functions), key=lambda pair: -pair[1].start):
        break_function(language, root, function, number)
    language.build(root)
    if not (suite := passing(language, root, -1)):
        sys.exit("no test passes")
    return sorted(suite), [sorted(suite - passing(language, root, number)) for number in range(len(functions))]


@cache
def importing(language, root, path):
    """The files that import one, at any depth. In Java and Go a file has its own package with no import."""
    paths = {path, *rows(root, "-s", path, "--relation", "importers", "--depth", "all", fields="path")}
    return {package_or_file(language, path) for path in paths}


def package_or_file(language, path):
    return posixpath.dirname(path.replace("src/test/", "src/main/")) if language.shares_folder else path


def score(language, root, functions, suite, failed):
    counts = Counter()
    for number, (function, failing) in enumerate(zip(functions, map(set, failed), strict=True)):
        break_function(language, root, function, number)
        named = set(written(root, "tests", "--affected").splitlines()).intersection(suite)
        build(["git", "checkout", "-q", "."], root)
        reached = importing(language, root, function.path)
        by_imports = {test for test in suite if package_or_file(language, language.place_of(test)) in reached}
        counts.update(failed=len(failing), named=len(failing & named), chosen=len(named))
        counts.update(named_by_imports=len(failing & by_imports), chosen_by_imports=len(by_imports))
        missed = sorted(failing - named)
        print(f"{function.path} {function.name}: {len(failing)} fail, {len(named)} chosen", *missed[:3], flush=True)
    runs, failed = len(suite) * len(functions), counts["failed"]
    print(f"{len(suite)} tests, {failed} failures, which is {failed / runs:.1%} of all runs")
    for way in ("", "_by_imports"):
        named, chosen = counts[f"named{way}"], counts[f"chosen{way}"]
        print(f"named{way}: {named} ({named / failed:.2%}); share of the suite: {chosen / runs:.1%}")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("language", choices=["python", "java", "go"])
    parser.add_argument("project", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--under", default="")
    parser.add_argument("--kept", type=Path)
    options = parser.parse_args()
    language = {"python": Python, "java": Java, "go": Go}[options.language]()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_CACHE_HOME=f"{scratch}/cache", XDG_STATE_HOME=f"{scratch}/state")
        built, asked = Path(scratch, "built"), Path(scratch, "asked")
        for copy in (built, asked):
            build(["git", "clone", "-q", options.project.resolve(), copy], scratch)
        paths = run(["git", "ls-files", f"{options.under}*{language.ending}"], asked).stdout.splitlines()
        functions = [f for path in paths if not is_test(path) for f in functions_in(language, asked, path)]
        functions = random.Random(options.seed).sample(functions, options.count)
        kept = options.kept or Path(scratch, "results.json")
        if not kept.exists():
            kept.write_text(json.dumps(failures(language, built, functions)))
        score(language, asked, functions, *json.loads(kept.read_text()))


if __name__ == "__main__":
    main()
