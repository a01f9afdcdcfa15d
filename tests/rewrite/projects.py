"""Small checkouts, as bytes by path."""

import subprocess
from contextlib import closing, contextmanager

import numpy as np

from tests.conftest import require
from xreftui.arguments import parse_arguments
from xreftui.outline.view import Criteria
from xreftui.query.language import parse
from xreftui.session import replacing, rewriting
from xreftui.session.launch import open_session
from xreftui.session.workspace import Workspace

POOL = b"""\
/* grow makes room */
int grow(int n);

int fill(int n)
{
	grow(n); /* grow again */
	log("grow", grow(grow(n)), regrow(n));
	return grow(0);
}
"""
FILLED = b"""\
/* grow makes room */
int grow(int n);

int fill(int n)
{
	expand(n); /* grow again */
	log("grow", expand(expand(n)), regrow(n));
	return expand(0);
}
"""


def write(root, files):
    for path, data in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(data)
    return root


def read(root):
    paths = (path for path in root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def git(root, *arguments, stdin=None):
    return subprocess.run([require("git"), *arguments], cwd=root, input=stdin, check=True, capture_output=True).stdout


class Rewriter:
    """A session with no screen, and the steps of a rewrite one by one."""

    def __init__(self, session, query):
        self.session, self.query = session, parse(query)
        self.refs = np.flatnonzero(session.viewer.view(Criteria(self.query)).outline.kept)

    def replacing(self, word, text):
        return replacing.plan_replacement(self.session, self.refs, self.query, word, text)

    def as_text(self):
        return replacing.rows_as_text(self.session, self.refs, lambda: None)

    def apply(self, plan):
        return self.session.marking.submit(lambda review: rewriting.apply(self.session, plan, review)).result()

    def undo(self):
        return self.session.marking.submit(lambda review: rewriting.undo_last(self.session, review)).result()


@contextmanager
def rewriter(*arguments):
    arguments = parse_arguments([*map(str, arguments), "--print", "json"])
    with closing(Workspace()) as workspace, closing(open_session(arguments, workspace).start()) as session:
        session.wait()
        yield Rewriter(session, arguments.query)
