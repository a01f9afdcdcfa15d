"""A name finds its symbol as the language writes it, and under the names that imports give it."""

import pytest

from tests.analysis.asking import rows


def lines_of(root, files, name):
    for path, text in files.items():
        (root / path).write_text(text)
    return sorted(rows(root, "-s", name, fields="path line"))


def test_a_default_export_is_found_under_the_name_of_its_import(tmp_path):
    files = {"a.ts": "export default class Pool {}\n", "b.ts": "import Heap from './a';\nlet heap: Heap;\n"}
    assert lines_of(tmp_path, files, "Pool") == [("a.ts", 1), ("b.ts", 1), ("b.ts", 2)]


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [
        ("a.php", "<?php class Pool { static $all; }\nPool::$all;\n$all = 1;\n", "Pool::$all"),
        ("a.js", "class Pool { $el = 1; }\nnew Pool().$el;\nconst $el = 1;\n", "Pool.$el"),
    ],
)
def test_a_member_may_be_written_with_a_dollar(tmp_path, path, text, name):
    assert lines_of(tmp_path, {path: text}, name) == [(path, 1), (path, 2)]
