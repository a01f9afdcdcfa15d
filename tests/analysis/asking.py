"""Runs a search as the command line would, in this process."""

import io
import json
from contextlib import closing, contextmanager

from xreftui.arguments import parse_arguments
from xreftui.outline.view import Criteria
from xreftui.query.language import parse
from xreftui.session.launch import open_session
from xreftui.session.printing import print_outline
from xreftui.session.workspace import Workspace


@contextmanager
def session_of(root, *flags):
    with closing(Workspace()) as workspace:
        session = open_session(parse_arguments(["--root", str(root), *map(str, flags)]), workspace)
        with closing(session.start()):
            session.wait()
            assert not session.errors
            yield session


def written(root, form, *flags, query=""):
    with session_of(root, *flags, "-q", query, "--print", form) as session:
        print_outline(form, session, session.viewer.view(Criteria(parse(query))).outline, out := io.StringIO())
        return out.getvalue()


def rows(root, *flags, fields, query=""):
    """Those fields of each row; a single field stands bare."""
    found = [
        [json.loads(line)[field] for field in fields.split()]
        for line in written(root, "json", *flags, query=query).splitlines()
    ]
    return [tuple(row) if len(row) > 1 else row[0] for row in found]
