"""What is known of Java and Kotlin apart from its grammar and its rules."""

from xreftui.languages.conventions import Conventions

_JAVA_KEYWORDS = """_ abstract assert boolean break byte case catch char class const continue default do double else
    enum extends false final finally float for goto if implements import instanceof int interface long native new null
    package private protected public return short static strictfp super switch synchronized this throw throws transient
    true try void volatile while"""
_KOTLIN_KEYWORDS = """_ as break class continue do else false for fun if in interface is null object package return
    super this throw true try typealias typeof val var when while"""

_JAVA = Conventions(
    language="Java",
    keywords=_JAVA_KEYWORDS,
    dollar_is_a_letter=True,
    called_unasked="main|toString|equals|hashCode|clone|finalize|readObjectNoData"
    "|(?:read|write)(?:Object|Resolve|Replace)",
    called_by_test_runner="test.*|setUp|tearDown|suite",
    plain_annotations="Override|Deprecated|SuppressWarnings|Suppress|SafeVarargs|Nullable|No[nt][Nn]ull|Jvm.*|Throws"
    "|CanIgnoreReturnValue|CheckReturnValue|VisibleForTesting|Contract",
    not_names=r"\b(?:var|record|yield|sealed|permits|when|module|open|requires|exports|uses|provides|with|to)\b",
    reads_members=r"Json(?!Ignore$)\w+|Xml\w+|Expose|Serializable|Entity|Embeddable|ConfigurationProperties"
    "|Data|Value|Getter|Setter|With|(?:Super)?Builder",
    nameless_annotations=r"(?:Parameterized|Repeated)?Test|(?:Before|After)\w*|Ignore|Disabled\w*|Enabled\w*|DisplayName"
    r"|Timeout|Tag|(?:Value|Csv|Enum|Null|Empty|NullAndEmpty)Source|Benchmark|Beta|Gwt\w+|InlineMe|Inject|Composable",
    read_unasked="serialVersionUID|serialPersistentFields|CREATOR",
    bound_by_name=r"\b(?:native|external)\b.*\(",
    computed_look_up=r"""(?:(?P<own>(?<!\.)getClass\(\))|\b\w++\.class)?\.get(?:Declared)?Methods?\("""
    r"""(?!"\w+"[,)])(?:"(?P<start>\w+))?""",
    reflection=r"\bget(?:Declared)?(?:Method|Field)\b|forName|MethodSource|\.valueOf\(|Updater|MethodHandles",
)

CONVENTIONS = {
    "java": _JAVA,
    "kotlin": _JAVA._replace(
        language="Kotlin",
        keywords=_KOTLIN_KEYWORDS,
        dollar_is_a_letter=False,
        build_scripts=r".*\.gradle\.kts",
        not_names=r"\b(?:by|get|set|init|data|value|enum|open|inner|out|field|file|where|constructor|expect|actual)\b",
        labels=True,
    ),
}
