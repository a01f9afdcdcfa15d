import gzip

import pytest

from tests.listing.reading import clean, read
from tests.listing.samples import SAMPLES
from xreftui.listing import limits
from xreftui.listing.parser import Parser
from xreftui.listing.report import ListingError


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.split("\n")[:-1])


FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "trailing spaces": each_line(lambda line: line + "  \t"),
    "blank rows": each_line(lambda line: f"\n{line}\n "),
    "no last newline": str.rstrip,
    "title": lambda text: "Uses of grow, from Monday\n\n" + text,
    "one-word title": lambda text: "Results\n" + text,
    "prompt": lambda text: f"me@box:~/demo$ search -n grow a.c\n{text}me@box:~/demo$ \n",
    "powershell prompt": lambda text: "PS C:\\demo> search grow\n" + text,
    "fence": lambda text: f"```text\n{text}```\n",
    "indented": each_line(lambda line: "    " + line),
    "tab-indented": each_line(lambda line: "\t" + line),
    "coloured": each_line(lambda line: f"\x1b[38:5:208m{line}\x1b[0m"),
    "tput sgr0": each_line(lambda line: f"{line}\x1b(B\x1b[m"),
    "tput sgr0 in tmux": each_line(lambda line: f"{line}\x1b[m\x0f"),
    "hyperlinks": each_line(lambda line: f"\x1b]8;id=1;file:///a.c\x1b\\{line}\x1b]8;;\x07"),
    "recorded terminal": lambda text: f"\x1b]0;a title\x07\x1b[H\x1b[2J\x1b[?2004l\r{text}\x1b[?2004h\x1b=",
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip members": lambda text: gzip.compress(text.encode()[:20]) + gzip.compress(text.encode()[20:]) + b"\0\0",
    "gzipped utf-16": lambda text: gzip.compress(text.encode("utf-16")),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_saved_forms_read_like_the_clean_one(name):
    expected = clean(SAMPLES[name])
    assert expected.rows
    for form, change in FORMS.items():
        if form == "no-break spaces" and name == "xreftui":
            continue  # JSON strings are exact
        for chunk in (1, 1 << 20):
            reading = read(change(SAMPLES[name]), chunk=chunk)
            assert (form, reading.rows, reading.error) == (form, expected.rows, None)
            assert (form, reading.report.formats) == (form, expected.report.formats)
            assert (form, reading.report.skipped_count) == (form, int("title" in form))


def test_listings_of_every_format_can_follow_each_other():
    texts = [f"$ search\n{text}" for text in SAMPLES.values()]
    assert clean("".join(texts)).rows == [row for text in texts for row in clean(text).rows]


def test_pages_pasted_together_need_nothing_between_them():
    names = [
        "opengrok page",
        "opengrok search",
        "kythe",
        "opengrok html",
        "kythe html",
        "opengrok rest",
        "cscope",
        "grep",
    ]
    reading = clean("".join(SAMPLES[name] for name in names))
    assert reading.rows == [row for name in names for row in clean(SAMPLES[name]).rows]
    assert reading.report.formats == ["opengrok", "kythe", "cscope", "grep"]


def test_odd_bytes_stay_in_the_text():
    texts = [b"a\rb", b"a\x0cb", "a\u2028b".encode(), b"caf\xe9", b"\x1b[31mred", b"a\0b", b"x" * (3 << 20)]
    assert [row.text for row in clean(b"".join(b"a.c:1:%s\n" % text for text in texts)).rows] == texts


def test_a_latin1_path_can_still_be_opened():
    assert clean(b"caf\xe9.c:1:x\n").rows[0].path.encode("utf-8", "surrogateescape") == b"caf\xe9.c"


@pytest.mark.parametrize("data", ["", "\n \n\t", "\ufeff", gzip.compress(b"", mtime=0)])
def test_blank_input_is_no_error(data):
    assert clean(data).rows == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("src/a.c:  grow(1);\nsrc/b.c:x = n ? 1:2:3;\n", "add -n"),
        ("src/a.c\nsrc/b.c\n", "file names only"),
        ("src/a.c:3\nsrc/b.c:0\n", "without -c"),
        ("  grow(1);\nint grow(int n) {\n", "source code"),
        ("id,name,when\n1,ann,2026-01-02 10:30:45\n2,bo,2026-01-02 11:30:45\n", "no references"),
        ("id,name,size\n1,pool.c,12\n2,job.c,13\n", "CSV"),
        ("2026-03-03 10:30:45 INFO started\n2026-03-03 10:30:46 WARN grow(3) failed\n", "log"),
        ("2026-03-03T10:30:45Z started\n2026-03-03T10:31:45Z stopped\n", "log"),
        ("Mar  3 10:30:45 box cron[12]: started\nMar  3 10:30:46 box cron[12]: done\n", "log"),
        ("10:30:45 started job_a\n10:30:46 called grow(3);\n", "log"),
        ("[10:30:45] started\n[10:30:46] stopped\n", "log"),
        ("2026/03/03 10:30:45 main.go:12: started\n", "log"),
        ('10.0.0.1 - - [03/Mar/2026:10:30:45 +0000] "GET /a.c HTTP/1.1" 200 12\n', "log"),
        ("1772533845 job_a started;\n1772533846 job_b started;\n", "no references"),
        ("2 eggs\n3 cups of flour\n12 minutes in the oven\n", "do not look like code"),
        ("1: Introduction\n2: Getting started\n", "no references"),
        ("1 Introduction\n2 Using grow() safely\n3 The end\n", "no references"),
        ("  12 a.c\n  30 b_c.c\n  42 total\n", "no references"),
        ("ERROR:404:no such page\napp.log INFO 200 handle_request ok\n", "no references"),
        ("9:30 standup\n12:15 lunch\n", "no references"),
        ("See pool.c line 12 for more.\nWe sold 12 units.\nIt was 3:2 at half time.\n", "no line has the form"),
        ("root:x:0:0:root:/root:/bin/sh\nann:x:1000:1000::/home/ann:/bin/sh\n", "no references"),
        ("example.com GET 200 fine\nlocalhost:8080: connection refused\n", "no references"),
        ('{"name": "demo"}', "not from OpenGrok"),
        ('{"resultCount": 1, "results": {', "cut short"),
        ("<html><body><form>Log in</form></body></html>", "login"),
        ("Binary file a.o matches\n", "only binary files"),
        (b"\x7fELF\x02\x01\x01\0\0\0\nmore", "binary data"),
        (b"PK\x03\x04abc", "zip"),
    ],
)
def test_other_input_is_refused_with_its_likely_cause(data, cause):
    reading = read(data)
    assert reading.rows == []
    assert cause in reading.error


def test_skipped_lines_are_counted_and_the_first_ones_kept():
    report = read("a.c:1:x\n" + "what is this " * 100 + "\n" + "noise\n" * 10_000).report
    assert (report.skipped_count, len(report.skipped)) == (10_001, 10_000)
    assert report.skipped[0][0] == 2 and report.skipped[0][1].endswith("…")


def test_a_named_format_needs_no_evidence_and_excludes_the_others():
    assert clean("2 eggs\n", "opengrok").texts == ["eggs"]
    assert clean("10:30:45 started\n", "grep").places == [(None, 10)]
    assert "cscope format" in read(SAMPLES["grep"], "cscope").error
    with pytest.raises(ListingError, match="unknown format"):
        Parser("yaml")


@pytest.mark.parametrize("name", SAMPLES)
def test_naming_the_detected_format_changes_nothing(name):
    detected = clean(SAMPLES[name])
    assert read(SAMPLES[name], detected.report.formats[0]) == detected


@pytest.mark.parametrize(("tail", "cause"), [(b"", "cut short"), (b"\xff" * 8, "damaged")])
def test_rows_before_a_gzip_fault_are_kept(tail, cause):
    reading = read(gzip.compress(SAMPLES["grep"].encode())[:-8] + tail)
    assert reading.rows == clean(SAMPLES["grep"]).rows
    assert cause in reading.error


@pytest.mark.parametrize(
    ("limit", "data", "cause"),
    [
        ("LINE_BYTES", "a.c:1:" + "x" * 2000, "line is longer"),
        ("LINE_BYTES", b"\0" * 2000, "binary"),
        ("TOTAL_BYTES", "a.c:1:x\n" * 200, "larger than the limit"),
        ("JSON_BYTES", "[\n" + "{},\n" * 300, "page or reply is larger"),
        ("PAGE_BYTES", "<html>\n" + "<p>x\n" * 300, "page or reply is larger"),
        ("SKIPPED_LINES", "started\n" * 1100, "(gave up after 1,000 lines"),
        ("SKIPPED_LOG_LINES", "2026-03-03 10:30:45 started\n" * 1100, "log with timestamps (gave up after 1,000 lines"),
        ("GZIP_RATIO_FROM", gzip.compress(b"\n" * 1_000_000), "expands more than"),
    ],
    ids=["line", "zeros", "total", "json", "page", "skipped", "log", "gzip"],
)
def test_passing_a_limit_is_refused(monkeypatch, limit, data, cause):
    monkeypatch.setattr(limits, limit, 1000)
    assert cause in read(data, chunk=500).error


@pytest.mark.parametrize("data", ["[" * 50_000, '{"data":' * 50_000, "<html>" + "<div></x>" * 50_000], ids=range(3))
def test_deep_nesting_is_refused(data):
    assert "nested deeper than the limit of 200" in read(data).error
