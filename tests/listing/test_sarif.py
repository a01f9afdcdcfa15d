import json

import pytest

from tests.listing.reading import clean, read


def at(uri="a.c", line=3, **artifact):
    return {"physicalLocation": {"artifactLocation": {"uri": uri, **artifact}, "region": {"startLine": line}}}


def log(*results, tool=None, **run):
    results = [{"message": {"text": "m"}, "locations": [at()], **result} for result in results]
    return json.dumps({"runs": [{"results": results, "tool": tool or {"driver": {"name": "t"}}, **run}]}) + "\n"


@pytest.mark.parametrize(
    ("place", "path"),
    [
        (at("file:///w/sub%20dir/%C3%A9%231.c"), "/w/sub dir/é#1.c"),
        (at("file:///C:/w/a.c"), "C:/w/a.c"),
        (at("sub dir/é#1%20.c"), "sub dir/é#1%20.c"),
        (at("sub%20dir/a.c", uriBaseId="%SRCROOT%"), "sub dir/a.c"),
        (at(uriBaseId="SRC"), "/w/src/a.c"),
        (at(uriBaseId="LOOP"), "a.c"),
        (at("", index=0), "/w/listed.c"),
    ],
)
def test_paths(place, path):
    bases = {"TOP": {"uri": "file:///w/"}, "SRC": {"uri": "src/", "uriBaseId": "TOP"}, "LOOP": {"uriBaseId": "LOOP"}}
    artifacts = [{"location": {"uri": "listed.c", "uriBaseId": "TOP"}}]
    assert clean(log({"locations": [place]}, originalUriBaseIds=bases, artifacts=artifacts)).places == [(path, 3)]


def test_rules_levels_and_messages_are_looked_up():
    rule = {"id": "R1", "defaultConfiguration": {"level": "error"}, "messageStrings": {"m": {"text": "{{{0}}} {9}"}}}
    tool = {
        "driver": {"rules": [{"id": "R0"}, rule], "globalMessageStrings": {"g": {"text": "global"}}},
        "extensions": [{"rules": [{"id": "X", "defaultConfiguration": {"level": "note"}}]}],
    }
    results = (
        {"ruleIndex": 1, "message": {"id": "m", "arguments": ["a"]}},
        {"ruleId": "R1", "ruleIndex": -1, "level": "warning", "message": {"id": "g"}},
        {"rule": {"index": 0, "toolComponent": {"index": 0}}, "message": {"text": "{0}\nmore"}},
        {"ruleIndex": -1},
    )
    assert [(row.text, row.detail.rule, row.detail.severity) for row in clean(log(*results, tool=tool)).rows] == [
        (b"{a} {9}", "R1", "error"),
        (b"global", "R1", "warning"),
        (b"{0} more", "X", "note"),
        (b"m", None, "warning"),
    ]


def test_only_live_results_are_rows_and_the_others_are_accounted_for():
    live = ({"suppressions": None}, {"suppressions": []}, {"suppressions": [{"status": "rejected"}]})
    dead = ({"suppressions": [{"kind": "inSource"}]}, {"kind": "pass"}, {"baselineState": "absent"}, {"locations": []})
    reading = clean(log(*live, *dead))
    assert len(reading.rows) == 3
    assert reading.report.warnings == ["1 suppressed result of t left out."]
    assert reading.report.incomplete == ["A finding with no line is left out: m"]


def test_steps_are_notes_and_further_locations_are_not_rows():
    flow = {"threadFlows": [{"locations": [{"location": at(line=1)}, {"index": 0}]}]}
    result = {"locations": [at(), at(line=4)], "codeFlows": [flow], "relatedLocations": [at(line=9)]}
    rows = clean(log(result, threadFlowLocations=[{"location": at(line=2)}])).rows
    assert [(row.line, row.detail.is_note) for row in rows] == [(3, False), (9, True), (1, True), (2, True)]


def test_a_clean_run_a_failed_one_and_a_wrong_one():
    assert clean(log()).rows == []
    assert "t failed" in read(log(results=None)).error
    assert "$.runs[0].results[0].locations" in read(log({"locations": 3})).error


def test_text_may_follow_the_log():
    assert read(f"\n{log({})}2 warnings generated.\n").places == [("a.c", 3)]
