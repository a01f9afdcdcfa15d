"""What is known of Go apart from its grammar and its rules."""

from xreftui.languages.conventions import Conventions

_KEYWORDS = """_ break case chan const continue default defer else fallthrough for func go goto if import interface map
    package range return select struct switch type var"""

CONVENTIONS = {
    "go": Conventions(
        language="Go",
        keywords=_KEYWORDS,
        capitals="exports",
        lone_cr_ends_line=False,
        exits=r"return|goto|panic(?=\()",
        called_unasked=r"main|init|String|GoString|Error|Unwrap|(?:Unm|M)arshal(?:JSON|Text|Binary|XML|YAML)",
        called_by_test_runner="(?:Test|Benchmark|Example|Fuzz).*",
        bound_by_name=r"^func \w+\([^{]*[\w)]\s*$",  # with no body, it is written in assembly
        runs_at_import=True,
        test_prefixes="(?:Test|Benchmark|Fuzz)(?!Main$|[a-z])",
        reflection="MethodByName|FieldByName",
    )
}
