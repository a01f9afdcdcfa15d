"""How each language's syntax tree is read: one table entry each, in the terms of rules.py. Imports no tree-sitter."""

from xreftui.checkout.syntax.grammars.ecmascript import JAVASCRIPT, TSX, TYPESCRIPT
from xreftui.checkout.syntax.grammars.go import GO
from xreftui.checkout.syntax.grammars.java import JAVA
from xreftui.checkout.syntax.grammars.python import PYTHON
from xreftui.checkout.syntax.grammars.rust import RUST
from xreftui.checkout.syntax.rules import Grammar
from xreftui.model.languages import language_of

GRAMMARS = {
    "python": PYTHON,
    "java": JAVA,
    "rust": RUST,
    "go": GO,
    "javascript": JAVASCRIPT,
    "typescript": TYPESCRIPT,
    "tsx": TSX,
}


def grammar_of(path: str) -> Grammar | None:
    return GRAMMARS.get(language_of(path).grammar)
