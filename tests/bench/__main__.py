"""Rerun the race against fzf, the responsiveness figures and the ranking comparison.

usage: python -m tests.bench CORPUS        (tests/bench/corpus builds CORPUS)
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.bench import ranking, responsiveness

BY_NAME = ["--query", "ext4filewr", "--expect", "ext4_file_write_iter"]
BY_PATH = ["--query", "path:ext4/file.c", "--fzf-query", "'ext4/file.c", "--expect", "file.c"]

if len(sys.argv) != 2:
    sys.exit(__doc__)
corpus = Path(sys.argv[1]).resolve()
with tempfile.TemporaryDirectory() as home:
    os.environ.update(PATH=f"{corpus}/bin:{os.environ['PATH']}", XDG_STATE_HOME=home, XDG_CACHE_HOME=home)
    for form, query in (("cscope", BY_NAME), ("opengrok", BY_NAME), ("grep", BY_PATH)):
        print(f"struct.{form}", flush=True)
        race = [sys.executable, "-m", "tests.bench.race", corpus / f"struct.{form}", "--refs", "1989141"]
        subprocess.run([*race, *query, "--runs", "5", "--xreftui", responsiveness.PROGRAM], check=True)
    responsiveness.main(corpus)
    ranking.main(corpus)
