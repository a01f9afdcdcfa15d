"""What is known of Rust apart from its grammar and its rules."""

from xreftui.languages.conventions import Conventions

_KEYWORDS = """_ Self abstract as async await become box break const continue crate do dyn else enum extern false final
    fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super trait
    true try type typeof unsafe unsized use virtual where while yield"""

CONVENTIONS = {
    "rust": Conventions(
        language="Rust",
        keywords=_KEYWORDS,
        lone_cr_ends_line=False,
        exits="return|(?:panic|bail|ensure|unreachable|unimplemented|todo)(?=!)",
        exit_signs=r"(?<=[\w)\]])\?",
        called_by_test_runner="",
        plain_annotations="inline|cold|must_use|allow|expect|warn|deny|cfg|cfg_attr|doc|deprecated|track_caller",
        build_scripts=r"build\.rs",
        has_tests_anywhere=True,
        not_names=r"'\w+|\$\w+(?::\w+)?|\b(?:union|default|raw|bool|char|str)\b",
        tests_document=r"(?:doc\s*=\s*include_str|doctest)!\(.*{name}",
        nameless_annotations="test|bench|should_panic|ignore|rstest|quickcheck|instrument|async_recursion|skip",
        shorthand="{key}: {value}",
        reflection=r"#\[(?:serde|cfg_attr|clap|arg)\b",
        reads_members=r"Serialize|Deserialize|Parser|Args|Subcommand|ValueEnum|FromRow|\w*Builder|Getters|Enum\w+|AsRefStr",
    )
}
