"""The marked cases, asked through each front end. An answer is its lines, each with whether it is certain."""

import re
from contextlib import closing

import pytest

from tests.analysis.asking import rows
from tests.checkout.trees import tree
from tests.meaning.marked import all_cases
from tests.serve.client import editor_of
from xreftui.analysis.names import is_particular
from xreftui.model.question import Relation
from xreftui.serve.mcp import Tools
from xreftui.session.workspace import Workspace

CASES = all_cases()


def symbol_of(question):
    return ":".join(map(str, question.place)) if question.place else question.names[0]


def surest(answer):
    return dict(sorted(answer, key=lambda row: row[1]))


def through_command_line(root, question):
    flags = ["--at" if question.place else "-s", symbol_of(question), "--relation", question.relation]
    found = rows(root, *flags, fields="path line certainty")
    return surest(((path, line), certainty == "certain") for path, line, certainty in found if certainty)


def through_mcp(tools, question):
    answer, path = [], None
    replies = (
        tools.find(symbol_of(question), question.relation, query=f"is:{word}") for word in ("certain", "possible")
    )
    for text in "\n".join(replies).splitlines():
        if row := re.match(r" +(\? )?(\d+): ", text):
            answer.append(((path, int(row[2])), not row[1]))
        elif not text.startswith(" "):
            path = text
    return surest(answer)


def references_through_lsp(editor, path, line, column):
    places = editor.places(editor.at("references", path, line, column - 1, context={"includeDeclaration": True}))
    possible = sum(int(count) for message in editor.messages() for count in re.findall(r"the last (\d+)", message))
    return surest((place[:2], at < len(places) - possible) for at, place in enumerate(places))


def callers_through_lsp(editor, path, line, column):
    """A caller is as sure as its surest call, so this gives only the lines."""
    items = editor.at("prepareCallHierarchy", path, line, column - 1) or ()
    calls = (call for item in items for call in editor.request("callHierarchy/incomingCalls", item=item))
    return {
        (editor.path(call["from"]["uri"]), span["start"]["line"] + 1) for call in calls for span in call["fromRanges"]
    }


@pytest.mark.parametrize("case", CASES, ids=[case.title for case in CASES])
def test_every_front_end_gives_what_is_marked(case, tmp_path):
    """A bare name asks for its namesakes too."""
    checkout = tree(tmp_path, case.files)
    with closing(Workspace()) as workspace, editor_of(tmp_path, general={"positionEncodings": ["utf-32"]}) as editor:
        for label, question in case.questions.items():
            expected = {place: verdict == "certain" for place, verdict in case.expected[label].items()}
            printed = through_command_line(tmp_path, question)
            assert printed == expected if is_particular(question) else printed.keys() >= expected.keys(), label
            assert through_mcp(Tools(workspace, checkout), question) == printed, label
            if question.place and question.relation is Relation.REFERENCES:
                assert references_through_lsp(editor, *question.place) == expected, label
            elif question.place and question.relation is Relation.CALLERS:
                assert callers_through_lsp(editor, *question.place) == expected.keys(), label
