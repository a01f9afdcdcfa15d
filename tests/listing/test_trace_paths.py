"""Frames whose paths hold spaces, brackets or a URL's escapes."""

import subprocess

import pytest

from tests.checkout.trees import tree
from tests.conftest import require
from tests.listing.reading import clean

MODULES = {
    "a (old)/b.js": (
        "async function inner() { await 1;\n"
        "  [1].map(() => eval('null.x')); }\n"
        "module.exports = [async () => { await inner(); }];\n"
    ),
    "d)e/c.js": "module.exports = async function named() { await require('../a (old)/b.js')[0](); };\n",
    "b c/m é.mjs": "import named from '../d)e/c.js';\nawait named();\n",
}


def test_real_node(tmp_path):
    tree(tmp_path, MODULES)
    trace = subprocess.run([require("node"), "b c/m é.mjs"], cwd=tmp_path, capture_output=True).stderr
    reading = clean(trace)
    places = [("a (old)/b.js", 2), ("a (old)/b.js", 2), ("a (old)/b.js", 3), ("d)e/c.js", 1), ("b c/m é.mjs", 2)]
    assert reading.places == [(str(tmp_path.resolve() / path), line) for path, line in places]
    assert [row.detail.depth for row in reading.rows] == [1, 2, 3, 4, 5]
    assert reading.rows[0].detail.trace.startswith("TypeError")


@pytest.mark.parametrize(
    ("frame", "path", "function"),
    [
        ("at async /srv/a (old)/b.js:3:9", "/srv/a (old)/b.js", None),
        ("at /srv/my app/bin/run:3:9 {", "/srv/my app/bin/run", None),
        ("at my app/b.test.ts:3:9", "my app/b.test.ts", None),
        (r"at C:\Program Files (x86)\b.js:3:9", r"C:\Program Files (x86)\b.js", None),
        (r"at get size (C:\Program Files (x86)\b.js:3:9)", r"C:\Program Files (x86)\b.js", "size"),
        ("at async Pool.grow (/srv/a (old/b.js:3:9)", "/srv/a (old/b.js", "grow"),
        ("at grow (app/(shop)/page.js:3:9)", "app/(shop)/page.js", "grow"),
        ("at grow (file:///C:/a%20b/c.mjs?v=2:3:9)", "C:/a b/c.mjs", "grow"),
        ("at /srv/100%20/b.js:3:9", "/srv/100%20/b.js", None),
        ("#0 0x4f in grow(int, char) /srv/a (old)/b.cc:3:9", "/srv/a (old)/b.cc", "grow"),
        ("#0 grow /srv/my app/b.c:3:9 (a.out+0x4f)", "/srv/my app/b.c", "grow"),
    ],
)
def test_frames(frame, path, function):
    (row,) = clean(f"    {frame}\n").rows
    assert (row.path, row.line, row.column, row.function, row.detail.depth) == (path, 3, 9, function, 1)
