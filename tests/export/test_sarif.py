"""`--print sarif` keeps the rules of SARIF 2.1.0 and of GitHub, and reads back as the same rows."""

import json

import pytest

from tests.building import printed, xreftui
from tests.checkout.trees import tree
from tests.listing.reading import clean
from tests.listing.test_sarif import log

FILES = {"a.c": "int f(void) {\n\n\tint n[1][1] = {{0}};\n}\n"}
LISTING = (
    "a.c:1:int f(void) {\na.c:2:\na.c:3:\tint n[1][1] = {{0}};\n"
    "$ cc\na.c:3:6: warning: use {0} or {{0}}\na.c:1:1: note: in {}\na.c:4:1: error: stray }\na.c:3: error: {{\n"
    "$ dmesg\nCall Trace:\n f+0x1a/0x40\n sluice_open+0x10/0x20\n"
    "$ node\nError: no\n    at run (node:internal/main:7:3)\n"
)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    tree(folder := tmp_path_factory.mktemp("sarif"), FILES)
    return folder


@pytest.fixture(scope="module")
def written(root):
    return xreftui("--root", root, "-", "--print", "sarif", stdin=LISTING).stdout


@pytest.fixture(scope="module")
def results(written):
    return {result["message"]["text"]: result for result in json.loads(written)["runs"][0]["results"]}


def physical(result):
    (location,) = result["locations"]
    return location["physicalLocation"]


def test_messages_are_never_empty_and_double_their_braces(results):
    assert list(results)[:3] == ["int f(void) {{", "(no text)", "\tint n[1][1] = {{{{0}}}};"]
    assert results["warning: use {{0}} or {{{{0}}}}"]["relatedLocations"][0]["message"] == {"text": "note: in {{}}"}
    assert physical(results["int f(void) {{"])["region"]["snippet"] == {"text": "int f(void) {"}


def test_a_frame_with_no_file_has_a_physical_location(results):
    frame = results["sluice_open+0x10/0x20"]
    assert physical(frame)["artifactLocation"] == {"uri": "xreftui-unknown-file"}
    assert physical(frame)["region"]["startLine"] == 1
    assert frame["locations"][0]["logicalLocations"][0]["name"] == "sluice_open"


def test_only_a_region_that_is_part_of_its_line_has_a_context(results):
    with_context = {text: physical(result) for text, result in results.items() if "contextRegion" in physical(result)}
    assert list(with_context) == ["warning: use {{0}} or {{{{0}}}}"]
    (place,) = with_context.values()
    assert place["region"] == {"startLine": 3, "startColumn": 6}
    assert place["contextRegion"] == {"startLine": 3, "snippet": {"text": "\tint n[1][1] = {{0}};"}}
    assert physical(results["error: stray }}"])["region"] == {
        "startLine": 4,
        "startColumn": 1,
        "snippet": {"text": "}"},
    }


def test_it_reads_back_as_the_same_rows(root, written):
    def rows(listing):
        fields = ("current_path", "line", "column", "text", "function", "message", "severity", "depth", "source")
        return [[row[name] for name in fields] for row in printed("--root", root, "-", stdin=listing)]

    assert rows(written) == rows(LISTING)


def test_a_finding_keeps_its_source_line_with_no_checkout(written):
    sources = [row.detail.source for row in clean(written).rows if row.detail.is_message]
    assert sources == [b"\tint n[1][1] = {{0}};", b"int f(void) {", b"}", b"\tint n[1][1] = {{0}};"]


@pytest.mark.parametrize(
    ("text", "meant"),
    [("a {{b}}", "a {b}"), ("{{{{0}}}}", "{{0}}"), ("a {b}", "a {b}"), ("{1: {2: 3}}", "{1: {2: 3}}")],
)
def test_other_tools_braces_are_single_or_doubled(text, meant):
    assert clean(log({"message": {"text": text}, "properties": {"depth": "deep", "trace": [1]}})).texts == [meant]
