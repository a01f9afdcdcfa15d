"""What is known of JavaScript and TypeScript apart from its grammar and its rules."""

from xreftui.languages.conventions import Conventions

_KEYWORDS = """arguments await break case catch class const continue debugger default delete do else enum eval export
    extends false finally for function if implements import in instanceof interface let new null package private
    protected public return static super switch this throw true try typeof var void while with yield"""
_SOFT_KEYWORDS = """abstract accessor any as assert asserts async bigint boolean declare exports from get global
    infer is keyof meta module namespace never number object of out override readonly require satisfies set string
    symbol target type undefined unique unknown using"""

_TYPESCRIPT = Conventions(
    language="TypeScript",
    keywords=_KEYWORDS,
    soft_keywords=_SOFT_KEYWORDS,
    dollar_is_a_letter=True,
    called_unasked=r"constructor|toString|toJSON|valueOf|then|\[.*\]",
    called_by_test_runner="",
    computed_look_up=r"""(?:(?P<own>\bthis)|\b\w++)\[(?!\d|["']\w+["']\])(?:["'`](?P<start>\w+))?[^\]\n]*\](?:\?\.)?\(""",
    computed_import=r"""\b(?:require|import)\((?!\s*["'][^"']*["']\s*[,)])|import\.meta\.glob""",
    runs_at_import=True,
    script_guard=r"if \((?:require\.main|import\.meta\.main)",
    build_scripts=r"(?:jest|vitest|vite|babel)[.\w-]*\.\w+|setupTests\.\w+",
    not_names=r"\b(?:abstract|accessor|any|as|asserts?|async|boolean|declare|from|get|global|infer|is|keyof|meta|module"
    r"|namespace|never|number|object|of|override|readonly|satisfies|set|string|symbol|target|type|unique|unknown)\b",
    read_unasked="displayName|defaultProps|propTypes|contextType|observedAttributes",
    bound_by_name=r"^\s*declare\s+(?:const|let|var|function|class)\b",
    shorthand="{key}: {value}",
    reflection=r"""spyOn|\bmock|Reflect\.|\w\[["'`]""",
    before_plain_string=r"\b(?:from|import|(?:require|import|describe|it|test|suite|mock)(?:\.\w+)?\("
    r"|typeof \S+ [!=]==?)",
    strings_name_members=True,
    code_in_page=r"""(?is)(?<=\s)on[a-z]+=(?:"[^"]*"|'[^']*')|<script(?![^>]*\bsrc=)[^>]*>.*?(?:</script|\Z)""",
)

CONVENTIONS = {
    "javascript": _TYPESCRIPT._replace(language="JavaScript"),
    "typescript": _TYPESCRIPT,
    "tsx": _TYPESCRIPT,
}
