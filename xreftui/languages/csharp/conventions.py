"""What is known of C# apart from its grammar and its rules."""

from xreftui.languages.conventions import Conventions

_KEYWORDS = """abstract as base bool break byte case catch char checked class const continue decimal default delegate do
    double else enum event explicit extern false finally fixed float for foreach goto if implicit in int interface
    internal is lock long namespace new null object operator out override params private protected public readonly ref
    return sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof uint ulong
    unchecked unsafe ushort using virtual void volatile while"""

CONVENTIONS = {
    "csharp": Conventions(
        language="C#",
        keywords=_KEYWORDS,
        exits="return|goto|throw|yield break",
        called_unasked=r"Main|~.*|operator\b.*|this\[\]|Get(?:Async)?Enumerator|MoveNext|Deconstruct"
        "|GetAwaiter|PrintMembers",
        plain_annotations="(?:Obsolete|MethodImpl|Pure|Conditional|SuppressMessage|Debugger.*|.*NotNull.*)(?:Attribute)?",
        reads_members=r"(?:Serializable|DataContract|Json\w+|Xml\w+|Table)(?:Attribute)?",
        bound_by_name=r"\bextern\b",
        not_names=r"^\s*#.*|\b(?:add|remove|get|set|init|var|record|when|where|from|select|group|by|into|join|on|with)\b",
        nameless_annotations="Fact|Theory|InlineData|Test(?:Case|Method)?|SetUp|TearDown|Benchmark",
        labels=True,
        shorthand="{key} = {value}",
        reflection=r"\bGet(?:Method|Property|Field|Member|Type)\b|MemberData|TestCaseSource",
    )
}
