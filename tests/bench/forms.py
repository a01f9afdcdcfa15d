"""How fast each form of one search loads against plain `rg -n`, and what a huge SARIF log or a flat page costs."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.bench.parse import best, chunks, parse

SEARCH = ["-w", "struct", "fs", "kernel", "mm", "block", "crypto", "security", "ipc", "lib"]
FORMS = {"-n": ["-n"], "--heading": ["-n", "--heading"], "-C2": ["-n", "-C2"], "--json": ["--json"]}


def load(path):
    """Wall seconds and peak bytes of the whole command, which reads every row and prints none."""
    command = [sys.executable, "-m", "xreftui", "--no-root", "--print", "json", "-q", "path:nowhere", path]
    start = time.perf_counter()
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = psutil.Process(process.pid)
            peak = max(peak, sum(member.memory_info().rss for member in (family, *family.children(recursive=True))))
        time.sleep(0.01)
    assert process.returncode == 1
    return time.perf_counter() - start, peak


def sarif(path, indent):
    def result(n):
        region = {"startLine": n % 900 + 1, "startColumn": 5, "endLine": n % 900 + 1, "endColumn": 9}
        place = {"physicalLocation": {"artifactLocation": {"uri": f"src/part{n // 40}.py"}, "region": region}}
        return {"ruleId": f"R{n % 90}", "level": "error", "message": {"text": f"Unused 😀 {n}"}, "locations": [place]}

    def log(count):
        run = {"results": [result(n) for n in range(count)], "tool": {"driver": {"name": "bench"}}}
        return json.dumps({"version": "2.1.0", "runs": [run]}, indent=indent, ensure_ascii=False).encode()

    count = 100_000_000 * 10_000 // len(log(10_000))
    path.write_bytes(log(count))
    return count


def main(corpus):
    rg = shutil.which("rg", path=f"{corpus / 'bin'}{os.pathsep}{os.environ['PATH']}")
    print(f"{'rg':12}{'rows':>9}{'MB':>6}{'command':>9}{'bytes/s to -n':>15}{'parser CPU':>12}{'bytes/s to -n':>15}")
    with tempfile.TemporaryDirectory() as folder:
        path, plain = Path(folder, "listing"), None
        for name, flags in FORMS.items():
            with path.open("wb") as out:
                subprocess.run([rg, *flags, *SEARCH], cwd=corpus / "linux", stdout=out, check=True)
            size, wall = path.stat().st_size, min(load(path)[0] for _ in range(3))
            cpu, rows = best(parse, list(chunks(path)))
            plain = plain or (size / wall, size / cpu)
            ratios = size / wall / plain[0], size / cpu / plain[1]
            print(f"{name:12}{rows:9,}{size / 1e6:6.0f}{wall:8.2f}s{ratios[0]:15.2f}{cpu:11.2f}s{ratios[1]:15.2f}")
        for name, indent in (("on one line", None), ("indented", 2)):
            count = sarif(path, indent)
            seconds, peak = load(path)
            print(f"100 MB of SARIF, {name}: {count:,} results in {seconds:.1f} s and {peak / 1e6:.0f} MB")
    page = " ".join(f"{n} if (size > {n % 70} && grow(pool, {n * 7})) {{" for n in range(1, 32_000)).encode() + b"\n"
    seconds, rows = best(parse, [page], 1)
    print(f"{len(page) / 1e6:.1f} MB with its newlines lost: {rows:,} rows in {seconds:.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
