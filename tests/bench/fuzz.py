"""Fuzzes the parsers with atheris (`pip install atheris`): `python -m tests.bench.fuzz FOLDER -max_total_time=600`.

FOLDER is seeded with a sample of each format and collects what the fuzzer finds. Other arguments go to libFuzzer.
"""

import sys
from importlib import import_module
from pathlib import Path

import atheris

READERS = ("html_hits", "json_records", "opengrok_rest", "own_json", "rg_json", "sarif")  # imported when needed

with atheris.instrument_imports(include=["xreftui"]):
    from tests.listing.reading import check_any_input
    from tests.listing.samples import FIELD_SAMPLES, SAMPLES
    from xreftui.listing.formats import FORMATS, NAMES

    for module in (*READERS, *(module for _, module, _ in FORMATS)):
        import_module(f"xreftui.listing.formats.{module}")


def check(data):
    """The length picks the chunk size and, now and then, a format to force."""
    forced = len(data) % (4 * len(NAMES))
    check_any_input(data, 1 + len(data) // 3, NAMES[forced] if forced < len(NAMES) else None)


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in (SAMPLES | FIELD_SAMPLES).items():
        (folder / name.replace(" ", "-")).write_text(text)
    # atheris's instrumentation leaks some kilobytes a run, and would pass the default limit within ten minutes.
    limits = ["-max_len=3000", "-timeout=5", "-rss_limit_mb=8192", "-malloc_limit_mb=1024"]
    atheris.Setup([*sys.argv, *limits, f"-artifact_prefix={folder}/"], check)
    atheris.Fuzz()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
