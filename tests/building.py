"""Making stores, views and sessions from listing text."""

import json
import subprocess
import sys

from xreftui.listing.batch import Batch
from xreftui.listing.parser import Parser
from xreftui.model.reference import Row
from xreftui.outline.view import Criteria, Viewer
from xreftui.query.language import parse
from xreftui.store.store import Store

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


def store_of(*texts):
    """A listing for each text, named a, b and so on."""
    store = Store()
    for name, text in zip("abcdef", texts, strict=False):
        listing, parser = store.add_listing(name), Parser()
        for batch in parser.feed(text.encode()) + parser.finish():
            store.append(listing, batch)
    return store


def store_of_rows(*batches):
    store = Store()
    listing = store.add_listing("a")
    for rows in batches:
        store.append(listing, Batch.from_rows(rows))
    return store


def store_of_names(names):
    return store_of_rows([Row("a.c", line, b"x", name) for line, name in enumerate(names, 1)])


def outline_of(store, query="", **criteria):
    return Viewer(store).view(Criteria(parse(query), **criteria)).outline


def lines_kept(store, query, **criteria):
    return sorted(store.line[outline_of(store, query, **criteria).in_listing_order()].tolist())


def ranked(names, query, **criteria):
    outline = outline_of(store_of_names(names), query, **criteria)
    return [outline.groups.leaf_label(leaf) for leaf in outline.by_merit]


def xreftui(*arguments, stdin="", cwd=None):
    """Run the real command, with no terminal."""
    command = [*XREFTUI, *map(str, arguments)]
    return subprocess.run(command, input=stdin, cwd=cwd, capture_output=True, text=True, start_new_session=True)


def printed(*arguments, **options):
    done = xreftui(*arguments, "--print", "json", **options)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]
