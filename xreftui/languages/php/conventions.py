"""What is known of PHP apart from its grammar and its rules."""

from xreftui.languages.conventions import Conventions

_KEYWORDS = """abstract and array as break callable case catch class clone const continue declare default die do echo
    else elseif empty enddeclare endfor endforeach endif endswitch endwhile eval exit extends false final finally fn for
    foreach function global goto if implements include include_once instanceof insteadof interface isset list match
    namespace new null or parent print private protected public readonly require require_once return self static switch
    this throw trait true try unset use var while xor yield"""

CONVENTIONS = {
    "php": Conventions(
        language="PHP",
        keywords=_KEYWORDS,
        ignores_case=True,
        has_sigils=True,
        exits="return|goto|throw|exit|die",
        called_unasked=r"__\w+",
        plain_annotations="Override|ReturnTypeWillChange|Pure|Deprecated",
        computed_look_up=r"""(?:(?P<own>\$this)|\w)->(?:\$\w+|\{(?:["'](?P<start>\w+))?[^}\n]*\})\(""",
        labels=True,
        reflection=r"call_user_func|_exists\(|compact\(|\[\$this,|::class,|array_map|usort|Reflection|->\$|->\{",
    )
}
