"""What is known of Python apart from its grammar and its rules."""

from xreftui.languages.conventions import Conventions

_KEYWORDS = """False None True and as assert async await break class continue def del elif else except finally for from
    global if import in is lambda nonlocal not or pass raise return try while with yield"""

CONVENTIONS = {
    "python": Conventions(
        language="Python",
        keywords=_KEYWORDS,
        exits="return|raise",
        called_unasked=r"__\w+__|_[a-z]\w*[a-z]_|(?:un)?load_ipython_extension",
        called_by_test_runner=r"(?i:test.*|set_?up.*|tear_?down.*)|pytest_\w+",
        plain_annotations="(?:static|class|abstract)method|(?:cached_|abstract)?property|[sg]etter|deleter|overload|override"
        "|final|(?:lru_)?cache|wraps|(?:async)?contextmanager|dataclass|total_ordering|deprecated|no_type_check",
        computed_look_up=r"(?:\bgetattr\(\s*(?P<own>(?:self|cls),)"
        r"|(?P<here>\bglobals\(\)(?:\[|\.get\()|\bgetattr\(sys\.modules\[__name__\],)|\bgetattr\([^,]+,)"
        r"""\s*+(?!["']\w+["']\s*[,)\]])(?:f?["'](?P<start>\w+))?""",
        computed_import=r"\b(?:import_module|__import__|spec_from_file_location|run_module|run_path|entry_points)\(",
        runs_at_import=True,
        script_guard="if __name__ ==",
        loaded_for_folder=r"__init__\.py|conftest\.py",
        build_scripts=r"setup\.py",
        fixtures="fixture",
        not_names=r"^\s*(?:match|case|type)\b",
        mere_wrapper=r"(?!.*(?:__name__|__qualname__|__code__|inspect\.|signature|kwargs\[|kwargs\.))"
        r".*(?:\bwraps\(|\n\s+(?:async )?def \w+\((?:self, )?\*)",
        nameless_annotations="parametrize|skip|skip[Ii]f|skipUnless|xfail|filterwarnings|usefixtures|asyncio|patch",
        read_unasked=r"__\w+__|_[a-z]\w*[a-z]_|pytestmark|pytest_plugins|collect_ignore\w*",
        tests_document=r"doctest[-_]glob|(?:testfile|DocFileSuite)\(.*{name}",
        labels=True,
        reflection=r"(?:get|set|has|del)attr\b|\bpatch\b|attrgetter|methodcaller|__dict__|__slots__|__match_args__"
        r"|\b(?:vars|globals|locals)\(|usefixtures|getfixturevalue",
    )
}
