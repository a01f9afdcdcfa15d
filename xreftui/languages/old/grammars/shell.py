"""Shell scripts, as Bash reads them."""

from xreftui.languages.old.rules import (
    COMMENT,
    NEVER,
    STRING,
    Call,
    Declare,
    Define,
    Grammar,
    Imports,
    Literal,
    When,
    Word,
)
from xreftui.syntax.tree import Sort

_CODE = ":simple_expansion :expansion :command_substitution :arithmetic_expansion"

SHELL = Grammar(
    "tree_sitter_bash.language",
    ".",
    {
        "variable_name": Word(),
        "word": Word(local=False, form=r"[A-Za-z_][\w:.+-]*"),
        "comment": COMMENT,
        "raw_string ansi_c_string": STRING,
        "string heredoc_body": Literal(code=_CODE),
        "function_definition": Define(Sort.FUNCTION),
        "declaration_command": When(r"local|declare|typeset", Declare(":variable_name :variable_assignment/name")),
        "variable_assignment": Declare("name", after="value", local=False),
        "for_statement": Declare("variable", local=False),
        "command": [
            Call("name", "argument", local=False),
            When(r"(source|\.)\s", Imports(r"""^\S+\s+["']?(?P<module>[^"'\s]+)""", "*")),
        ],
    },
    through={"command_name subscript": "0"},
    patterns={},
    constructors="main",
    selves=NEVER,
    supers=NEVER,
    overriding=NEVER,
)
