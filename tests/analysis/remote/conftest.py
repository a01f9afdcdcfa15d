import os
from contextlib import ExitStack

import pytest

from tests.analysis.remote.stand_ins import KINDS

POOL = b"""\
/* grow() makes room. */
int grow(struct pool *pool)
{
\treturn pool->size < 9 && pool->name != "<b>&amp;";
}

static int fill(struct pool *pool)
{
\tint Grow = 0, regrow = 0;
\treturn grow(pool) < 1 && pool->name != "<b>&amp;";
}

int start(void)
{
\treturn fill(0);
}
"""
SMALL = {"garden/src/pool.c": POOL, "shed/tools.c": b"void oil(void)\n{\n\tgrow(0);\n}\n"}


@pytest.fixture(autouse=True)
def alone(tmp_path, monkeypatch):
    """With no checkout around, and none of the user's proxies or tokens."""
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or name == "NETRC"]:
        monkeypatch.delenv(name)


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda kind="new", files=SMALL, **options: servers.enter_context(KINDS[kind](dict(files), **options))
