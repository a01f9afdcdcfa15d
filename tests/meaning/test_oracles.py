"""A small program in each language, judged as in the benchmark: by what its compiler says that each call means."""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.bench.callers import judge, texts_of
from tests.checkout.trees import tree
from tests.conftest import PROJECT, require

ORACLES = PROJECT / "tests/bench/oracles"


def java(root):
    return [require("java"), ORACLES / "Calls.java", root, ""], {}


def go(root):
    settings = {"GO111MODULE": "off", "GOPATH": str(root.parents[2]), "CGO_ENABLED": "0"}
    settings["GOCACHE"] = str(PROJECT / ".pytest_cache/go")  # or each run would compile the standard library
    return [require("go"), "run", ORACLES / "calls.go", root, "example.invalid/shop"], settings


def typescript(root):
    (root.parent / "node_modules").symlink_to(Path(require("tsc")).resolve().parents[2])
    return [require("node"), ORACLES / "calls.js", root], {}


def python(root):
    require("pyright-langserver")
    return [sys.executable, ORACLES / "calls_python.py", root, sys.executable], {}


@pytest.mark.parametrize("oracle", [java, go, typescript, python])
def test_every_call_is_certain_and_no_other_is_listed(oracle, tmp_path):
    sample = (Path(__file__).parent / "samples" / f"{oracle.__name__}.txt").read_text()
    _, *parts = re.split(r"^== (\S+)\n", sample, flags=re.MULTILINE)
    root = tree(tmp_path / "src/example.invalid/shop", dict(zip(parts[::2], parts[1::2], strict=True))).root
    command, settings = oracle(root)
    truth = subprocess.run(command, env=os.environ | settings, stdout=subprocess.PIPE, text=True, check=True).stdout
    verdicts = [(verdict, label, path, line) for verdict, label, path, line, _ in judge(texts_of(root), truth)]
    assert [row for row in verdicts if row[0] not in ("certain", "other")] == []
    assert Counter(row[0] for row in verdicts)["certain"] >= 10
