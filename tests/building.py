"""Making indexes, views and sessions from listing text."""

import json
import subprocess
import sys

from xreftui.batch import Batch
from xreftui.index.index import Index
from xreftui.listing.parser import Parser
from xreftui.outline.view import Criteria, Viewer
from xreftui.query.language import parse
from xreftui.reference import Row

LOCKS = """\
src/pool.c pool_grow 10 lock(&p->guard);
src/pool.c pool_grow 14 unlock(&p->guard);
src/pool.c <global> 3 void lock(struct guard *);
src/pool.c pool_drain 31 lock(&p->guard);
src/net/socket.c getOrCreateConnInfoRecord 7 lock(&table);
src/net/socket.c getOrCreateConnInfoRecord 9 unlock(&table);
src/net/socket.c getOrCreateConnInfoRecord 12 unlock(&table);
src/net/socket.c circuit 40 relock(&Table);
"""
XREFTUI = [sys.executable, "-m", "xreftui"]


def index_of(*texts):
    """A listing for each text, named a, b and so on."""
    index = Index()
    for name, text in zip("abcdef", texts, strict=False):
        listing, parser = index.add_listing(name), Parser()
        for batch in parser.feed(text.encode()) + parser.finish():
            index.append(listing, batch)
    return index


def index_of_rows(*batches):
    index = Index()
    listing = index.add_listing("a")
    for rows in batches:
        index.append(listing, Batch.from_rows(rows))
    return index


def index_of_names(names):
    return index_of_rows([Row("a.c", line, b"x", name) for line, name in enumerate(names, 1)])


def outline_of(index, query="", **criteria):
    return Viewer(index).view(Criteria(parse(query), **criteria)).outline


def lines_kept(index, query, **criteria):
    return sorted(index.line[outline_of(index, query, **criteria).in_listing_order()].tolist())


def ranked(names, query, **criteria):
    outline = outline_of(index_of_names(names), query, **criteria)
    return [outline.groups.leaf_label(leaf) for leaf in outline.by_merit]


def xreftui(*arguments, stdin="", cwd=None):
    """Run the real command, with no terminal."""
    command = [*XREFTUI, *map(str, arguments)]
    return subprocess.run(command, input=stdin, cwd=cwd, capture_output=True, text=True, start_new_session=True)


def printed(*arguments, **options):
    done = xreftui(*arguments, "--print", "json", **options)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]
